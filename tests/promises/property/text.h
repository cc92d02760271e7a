// Short text by value, which the test and its native mod build names with.
#pragma once

#include <evecs.h>
#include <stdarg.h>
#include <stdio.h>

typedef struct Text {
    char chars[256];
} Text;

static inline Text formatted(const char *format, ...) EVECS_PRINTF(1, 2);

static inline Text formatted(const char *format, ...) {
    Text text;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text.chars, sizeof text.chars, format, arguments);
    va_end(arguments);
    return text;
}

// Lasts until the end of the block.
#define TEXT(...) ((Text[]) { formatted(__VA_ARGS__) } -> chars)
