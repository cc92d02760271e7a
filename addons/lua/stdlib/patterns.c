#include "patterns.h"

#include <ctype.h>

enum { MOST_REPEATS = 200, WORK_PER_STEP = 4, WORK_PER_PAYMENT = 4096 };

typedef enum piece_kind {
    LETTER,
    ANY,
    CLASS, // %a
    SET,   // [a-z]
    OPEN,  // (
    CLOSE, // )
    WHERE, // ()
    REPEAT_OF,
    BALANCE,
    FRONTIER,
    TEXT_END,
    DONE,
} piece_kind;

typedef struct piece {
    piece_kind kind;
    char repeat;            // one of * + - ? for the first four kinds, or 0
    unsigned char argument; // the letter, the class, or a capture's number
    const char *set, *set_end;
} piece;

// ---- Compiling. A zero byte follows the pattern, so looking one byte ahead is safe.

typedef struct compiler {
    lua_State *L;
    const char *at, *end;
    int captures, repeats, open_count;
    unsigned char open[MOST_CAPTURES];
} compiler;

static void read_set(compiler *from, piece *into) {
    const char *at = into->set = from->at + 1;
    if (*at == '^') at++;
    do {
        if (at >= from->end) evecs__lua_raise(from->L, "malformed pattern (missing ']')");
        at += *at == '%' && at + 1 < from->end ? 2 : 1;
    } while (*at != ']');
    into->set_end = at;
    from->at = at + 1;
}

static piece read_escape(compiler *from) {
    lua_State *L = from->L;
    if (from->at + 1 == from->end) evecs__lua_raise(L, "malformed pattern (ends with '%%')");
    piece made = {.kind = CLASS, .argument = (unsigned char)from->at[1]};
    from->at += 2;
    if (made.argument == 'b') {
        if (from->end - from->at < 2)
            evecs__lua_raise(L, "malformed pattern (missing arguments to '%%b')");
        made = (piece){.kind = BALANCE, .set = from->at};
        from->at += 2;
    } else if (made.argument == 'f') {
        if (*from->at != '[') evecs__lua_raise(L, "missing '[' after '%%f' in pattern");
        made.kind = FRONTIER;
        read_set(from, &made);
    } else if (isdigit(made.argument)) {
        int number = made.argument - '1';
        if (number < 0 || number >= from->captures ||
            memchr(from->open, number, (size_t)from->open_count))
            evecs__lua_raise(L, "invalid capture index %%%d in pattern", number + 1);
        made = (piece){.kind = REPEAT_OF, .argument = (unsigned char)number};
    }
    return made;
}

static piece read_piece(compiler *from) {
    char letter = *from->at;
    if (letter == '%') return read_escape(from);
    piece made = {.kind = letter == '.' ? ANY : LETTER, .argument = (unsigned char)letter};
    if (letter == '[') {
        made.kind = SET;
        read_set(from, &made);
        return made;
    }
    from->at++;
    if (letter == '(') {
        if (from->captures == MOST_CAPTURES) evecs__lua_raise(from->L, "too many captures");
        made.argument = (unsigned char)from->captures++;
        made.kind = *from->at == ')' ? WHERE : OPEN;
        if (made.kind == WHERE) from->at++;
        else from->open[from->open_count++] = made.argument;
    } else if (letter == ')') {
        if (from->open_count == 0) evecs__lua_raise(from->L, "invalid pattern capture");
        made = (piece){.kind = CLOSE, .argument = from->open[--from->open_count]};
    } else if (letter == '$' && from->at == from->end) {
        made.kind = TEXT_END;
    }
    return made;
}

void evecs__lua_matcher_open(lua_State *L, matcher *search, int text, int pattern,
                             bool may_anchor) {
    size_t text_length, length;
    search->text = luaL_checklstring(L, text, &text_length);
    search->end = search->text + text_length;
    compiler from = {.L = L, .at = luaL_checklstring(L, pattern, &length)};
    from.end = from.at + length;
    search->anchored = may_anchor && *from.at == '^';
    from.at += search->anchored;

    evecs__lua_scratch_open(L, &search->memory);
    piece *each = evecs__lua_scratch_take(&search->memory, (length + 1) * sizeof *each);
    search->pieces = each;
    for (; from.at < from.end; each++) {
        *each = read_piece(&from);
        char after = *from.at;
        if (each->kind > SET || (after != '*' && after != '+' && after != '-' && after != '?'))
            continue;
        each->repeat = *from.at++;
        if (++from.repeats > MOST_REPEATS) evecs__lua_raise(L, "pattern too complex");
    }
    *each = (piece){.kind = DONE};
    if (from.open_count) evecs__lua_raise(L, "unfinished capture");
    search->capture_count = from.captures;
    search->work = length;
}

// ---- Matching.

static bool in_class(unsigned char letter, unsigned char class) {
    bool inside;
    switch (class | 0x20) {
    case 'a': inside = isalpha(letter); break;
    case 'c': inside = iscntrl(letter); break;
    case 'd': inside = isdigit(letter); break;
    case 'g': inside = isgraph(letter); break;
    case 'l': inside = islower(letter); break;
    case 'p': inside = ispunct(letter); break;
    case 's': inside = isspace(letter); break;
    case 'u': inside = isupper(letter); break;
    case 'w': inside = isalnum(letter); break;
    case 'x': inside = isxdigit(letter); break;
    case 'z': inside = letter == 0; break;
    default: return letter == class;
    }
    return inside == (class >= 'a');
}

static bool in_set(matcher *search, unsigned char letter, const piece *of) {
    const unsigned char *at = (const unsigned char *)of->set;
    const unsigned char *end = (const unsigned char *)of->set_end;
    bool negated = *at == '^', found = false;
    search->work += (size_t)(end - at) / WORK_PER_STEP;
    for (at += negated; at < end && !found;) {
        bool range = *at != '%' && at + 2 < end && at[1] == '-';
        found = range        ? at[0] <= letter && letter <= at[2]
                : *at == '%' ? in_class(letter, at[1])
                             : *at == letter;
        at += range ? 3 : *at == '%' ? 2 : 1;
    }
    return found != negated;
}

static inline bool accepts(matcher *search, const piece *one, const char *at) {
    search->work++;
    if (at == search->end) return false;
    unsigned char letter = (unsigned char)*at;
    if (one->kind == LETTER) return letter == one->argument;
    if (one->kind == CLASS) return in_class(letter, one->argument);
    return one->kind == ANY || in_set(search, letter, one);
}

static void pay(matcher *search) {
    spend(search->memory.L, search->work / WORK_PER_STEP);
    search->work = 0;
}

static const char *skip_balanced(matcher *search, const char *at, const char *pair) {
    if (at == search->end || *at != pair[0]) return NULL;
    for (size_t depth = 1; ++at < search->end; search->work++) {
        if (*at != pair[1]) depth += *at == pair[0];
        else if (--depth == 0) return at + 1;
    }
    return NULL;
}

static const char *skip_repetition(matcher *search, const char *at, capture earlier) {
    if (!earlier.end || earlier.end - earlier.start > search->end - at) return NULL;
    size_t length = (size_t)(earlier.end - earlier.start);
    search->work += length / BYTES_PER_STEP;
    return memcmp(at, earlier.start, length) == 0 ? at + length : NULL;
}

// For a piece that matches in one way or not at all: where it ends, or NULL.
static const char *advance(matcher *search, const piece *one, const char *at) {
    if (one->kind <= SET) return accepts(search, one, at) ? at + 1 : NULL;
    search->work++;
    switch (one->kind) {
    case OPEN:
    case WHERE: search->captures[one->argument] = (capture){at, NULL}; return at;
    case CLOSE: return search->captures[one->argument].end = at;
    case REPEAT_OF: return skip_repetition(search, at, search->captures[one->argument]);
    case BALANCE: return skip_balanced(search, at, one->set);
    case FRONTIER:
        if (in_set(search, at == search->text ? 0 : (unsigned char)at[-1], one)) return NULL;
        return in_set(search, (unsigned char)*at, one) ? at : NULL;
    default: return at == search->end ? at : NULL;
    }
}

// Where the pieces from `one` on end, or NULL. It recurses once for each piece that repeats.
static const char *match(matcher *search, const piece *one, const char *at) {
    if (++search->work >= WORK_PER_PAYMENT) pay(search);
    for (; at && one->kind != DONE && !one->repeat; one++) at = advance(search, one, at);
    if (!at || one->kind == DONE) return at;

    const char *end;
    if (one->repeat == '-') {
        while (!(end = match(search, one + 1, at)) && accepts(search, one, at)) at++;
        return end;
    }
    size_t most = one->repeat == '?' ? 1 : SIZE_MAX, count = 0;
    while (count < most && accepts(search, one, at + count)) count++;
    for (count++; count-- > (one->repeat == '+');)
        if ((end = match(search, one + 1, at + count))) return end;
    return NULL;
}

capture evecs__lua_search(matcher *search, const char *from, const char *not_ending) {
    capture found = {NULL, NULL};
    for (const char *last = search->anchored ? from : search->end; from <= last; from++) {
        const char *end = match(search, search->pieces, from);
        if (!end || end == not_ending) continue;
        found = (capture){from, end};
        break;
    }
    pay(search);
    return found;
}
