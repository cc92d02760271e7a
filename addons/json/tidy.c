#include "addons/json/tidy.h"

#include "addons/common/plain_json.h"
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

static bool overflows(const char *at, const char *end) {
    enum { ALWAYS_FITS = 18 };
    if (end - at <= ALWAYS_FITS && strspn(at, "0123456789-.") == (size_t)(end - at)) return false;
    json_error_t error;
    json_t *number = plain_load(at, (size_t)(end - at), JSON_DECODE_ANY, &error);
    json_decref(number);
    return !number && json_error_code(&error) == json_error_numeric_overflow &&
           error.position == end - at;
}

// An integer that jansson cannot hold becomes a real. Outside typed text, a u64 becomes the string
// that such a member takes, and so does what no real holds, for its member to refuse.
static const char *copy_number(char **out, const char *at, bool typed) {
    size_t start = arrlenu(*out);
    const char *end = at + strspn(at, "0123456789+-.eE");
    append(out, at, end);
    if (!overflows(at, end)) return end;
    char *after_digits;
    errno = 0;
    bool is_u64 = strtoull(at, &after_digits, 10) && !errno && *at != '-' && after_digits == end;
    if (after_digits == end && (typed || !is_u64)) {
        evecs_printf(out, ".0");
        if (!overflows(*out + start, *out + arrlenu(*out))) return end;
    }
    if (typed) return end;
    arrtrim(*out, start);
    evecs_printf(out, "\"%.*s\"", (int)(end - at), at);
    return end;
}

char *evecs__json_tidy(const char *text, size_t size, bool typed) {
    char *out = NULL, last = '['; // outside comments and white space
    size_t comma = 0;             // where `last` is, if it is a comma after a value
    for (const char *at = text, *end = text + size; at < end;) {
        const char *after = typed ? past_comment(at, end) : at;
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
        comma = typed && *at == ',' && !strchr("[{,:", last) ? arrlenu(out) : 0;
        last = *at;
        if (*at == '"') at = copy_string(&out, at, end);
        else if (strchr("-0123456789", *at)) at = copy_number(&out, at, typed);
        else arrput(out, *at++);
    }
    return out;
}

json_t *evecs_json_read_text(const char *text, size_t length, json_error_t *error) {
    char *copy = memcpy(evecs_zalloc(length + 1), text, length);
    char *tidy = evecs__json_tidy(copy, length, false);
    json_t *json = plain_load(tidy ? tidy : "", arrlenu(tidy),
                              JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, error);
    arrfree(tidy);
    evecs_free(copy);
    return json;
}
