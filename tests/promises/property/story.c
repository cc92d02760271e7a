#include "story.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

bool telling;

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
    print_line("FAILED: ", format, arguments);
    va_end(arguments);
    _exit(1);
}
