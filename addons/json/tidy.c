#include "addons/json/tidy.h"

#include "addons/json/codec.h"

static void append(char **out, const char *from, const char *to) {
    size_t count = (size_t)(to - from);
    memcpy(arraddnptr(*out, count), from, count);
}

// `at` itself if no comment starts there, and NULL if it is never closed.
static const char *past_comment(const char *at, const char *end) {
    if (at[0] == '/' && at[1] == '/') return at + strcspn(at, "\r\n");
    if (at[0] != '/' || at[1] != '*') return at;
    for (const char *close = at + 2; close < end; close++)
        if (close[0] == '*' && close[1] == '/') return close + 2;
    return NULL;
}

// What an escape such as \u00e9 stands for, or -1 if there is none.
static long code_unit(const char *at) {
    char digits[5] = {0};
    if (at[0] != '\\' || at[1] != 'u' || evecs_strnlen(at + 2, 4) < 4) return -1;
    memcpy(digits, at + 2, 4);
    return strspn(digits, "0123456789abcdefABCDEF") == 4 ? strtol(digits, NULL, 16) : -1;
}

// C text cannot hold a zero, nor UTF-8 half a surrogate pair, so they become U+FFFD.
static const char *copy_string(char **out, const char *at, const char *end) {
    static const char replacement[] = "\\ufffd";
    enum { ESCAPE = sizeof replacement - 1, HALF = 0xfc00, HIGH = 0xd800, LOW = 0xdc00 };
    arrput(*out, *at++);
    while (at < end && *at != '"') {
        long unit = code_unit(at);
        bool pair = (unit & HALF) == HIGH && (code_unit(at + ESCAPE) & HALF) == LOW;
        bool unfit = !pair && (unit == 0 || (unit & HALF) == HIGH || (unit & HALF) == LOW);
        size_t length = pair ? 2 * ESCAPE : unfit ? ESCAPE : *at == '\\' && at + 1 < end ? 2 : 1;
        const char *from = unfit ? replacement : at;
        append(out, from, from + length);
        at += length;
    }
    if (at < end) arrput(*out, *at++);
    return at;
}

// An integer beyond 64 bits becomes a real.
static const char *copy_number(char **out, const char *at) {
    const char *end = at + strspn(at, "0123456789+-.eE");
    append(out, at, end);
    char *after_digits;
    errno = 0;
    bool too_large = strtoll(at, &after_digits, 10) && errno == ERANGE;
    if (too_large && after_digits == end) memcpy(arraddnptr(*out, 2), ".0", 2);
    return end;
}

char *evecs__json_tidy(const char *text, size_t size) {
    char *out = NULL, last = '['; // outside comments and white space
    size_t comma = 0;             // where `last` is, if it is a comma after a value
    for (const char *at = text, *end = text + size; at < end;) {
        const char *after = past_comment(at, end);
        if (!after) {
            append(&out, at, end);
            break;
        }
        if (after > at || strchr(" \t\r\n", *at)) {
            if (after == at) arrput(out, *at++);
            for (; at < after; at++)
                if ((*at & 0xc0) != 0x80) arrput(out, *at == '\n' ? '\n' : ' ');
            continue;
        }
        if (comma && (*at == ']' || *at == '}')) out[comma] = ' ';
        comma = *at == ',' && !strchr("[{,:", last) ? arrlenu(out) : 0;
        last = *at;
        if (*at == '"') at = copy_string(&out, at, end);
        else if (strchr("-0123456789", *at)) at = copy_number(&out, at);
        else arrput(out, *at++);
    }
    return out;
}
