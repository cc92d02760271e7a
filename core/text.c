#include <evecs/containers.h>

#include <stdio.h>

void evecs_vprintf(char **text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int measured = vsnprintf(NULL, 0, format, again);
    va_end(again);
    size_t length = measured > 0 ? (size_t)measured : 0;
    char *end = arraddnptr(*text, length + 1);
    vsnprintf(end, length + 1, format, arguments);
    (void)arrpop(*text);
}

void evecs_printf(char **text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    evecs_vprintf(text, format, arguments);
    va_end(arguments);
}

// The bytes in the printable character at `at`, or 0 for a control character or broken UTF-8.
static size_t printable_length(const unsigned char *at) {
    if (at[0] < 0x80) return at[0] >= 0x20 && at[0] != 0x7f;
    if (at[0] < 0xc2 || at[0] > 0xf4) return 0;
    size_t length = at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : 4;
    unsigned low = at[0] == 0xc2 || at[0] == 0xe0 ? 0xa0 : at[0] == 0xf0 ? 0x90 : 0x80;
    unsigned high = at[0] == 0xed ? 0x9f : at[0] == 0xf4 ? 0x8f : 0xbf;
    if (at[1] < low || at[1] > high) return 0;
    for (size_t i = 2; i < length; i++)
        if ((at[i] & 0xc0) != 0x80) return 0;
    return length;
}

void evecs_print_safely(char **text, const char *raw, bool keep_newlines) {
    for (const unsigned char *at = (const unsigned char *)raw; *at;) {
        size_t length = keep_newlines && *at == '\n' ? 1 : printable_length(at);
        if (length) memcpy(arraddnptr(*text, length), at, length);
        else evecs_printf(text, "\\x%02x", *at);
        at += length ? length : 1;
    }
    arrput(*text, '\0');
    (void)arrpop(*text);
}

void evecs_vprintf_safely(char **text, bool keep_newlines, const char *format, va_list arguments) {
    char *raw = NULL;
    evecs_vprintf(&raw, format, arguments);
    evecs_print_safely(text, raw, keep_newlines);
    arrfree(raw);
}
