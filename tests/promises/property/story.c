#include "story.h"

#include "text.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

bool telling;
char whereabouts[64];

static void print_line(const char *start, const char *format, va_list arguments) EVECS_PRINTF(2, 0);

static void print_line(const char *start, const char *format, va_list arguments) {
    fputs(start, stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void tell(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (telling) print_line("", format, arguments);
    va_end(arguments);
}

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line(TEXT("FAILED: %s", whereabouts), format, arguments);
    va_end(arguments);
    _exit(1);
}

enum { EXCERPT = 200 };

static Text excerpt(const char *text) {
    size_t length = strcspn(text, "\n");
    return formatted("%.*s", length < EXCERPT ? (int)length : EXCERPT, text);
}

void require_same_text(const char *left, const char *right, const char *promise) {
    size_t at = 0, from = 0;
    int line = 1;
    for (; left[at] && left[at] == right[at]; at++) {
        if (left[at] == '\n') from = at + 1, line++;
        else if (at - from > EXCERPT / 2) from++;
    }
    require(left[at] == right[at], "%s, but line %d differs\n  %s\n  %s", promise, line,
            excerpt(left + from).chars, excerpt(right + from).chars);
}
