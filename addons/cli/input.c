// Standard input as lines, of which those that have come can be seen before their turn.
#include "cli.h"

#include "addons/system/process.h"

#include <evecs/containers.h>

// An overlong line is refused under its id, which clients write last.
enum { LONGEST_LINE = 16 * EVECS_MAX_REQUEST, MOST_AHEAD = 64, INPUT_PIECE = 16 << 10 };

static char **whole_lines, *partial_line;
static bool input_ended;

static void end_line(void) {
    if (!partial_line) return;
    arrput(partial_line, '\0');
    arrpop(partial_line);
    arrput(whole_lines, partial_line);
    partial_line = NULL;
}

static void read_more_input(void) {
    char piece[INPUT_PIECE];
    size_t count = evecs__process_read_input(piece, sizeof piece);
    for (const char *at = piece; at < piece + count; at++) {
        bool leading_space = !partial_line && (*at == ' ' || *at == '\t' || *at == '\r');
        if (*at == '\n') end_line();
        else if (!leading_space && arrlenu(partial_line) < LONGEST_LINE) arrput(partial_line, *at);
    }
    input_ended = !count;
    if (input_ended) end_line();
}

char *evecs__cli_take_line(void) {
    while (!arrlenu(whole_lines) && !input_ended) read_more_input();
    if (!arrlenu(whole_lines)) return NULL;
    char *line = whole_lines[0];
    arrdel(whole_lines, 0);
    return line;
}

const char *evecs__cli_look_ahead(size_t index, void *user) {
    (void)user;
    while (index >= arrlenu(whole_lines) && index < MOST_AHEAD && !input_ended &&
           evecs__process_has_input())
        read_more_input();
    return index < arrlenu(whole_lines) ? whole_lines[index] : NULL;
}
