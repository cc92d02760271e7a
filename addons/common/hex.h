// Bytes as pairs of lower-case hex digits.
#pragma once

#include <evecs/containers.h>
#include <jansson.h>

#define HEX_DIGITS "0123456789abcdef"

static inline json_t *json_of_hex(const char *prefix, const void *bytes, size_t size) {
    char *text = NULL;
    evecs_printf(&text, "%s", prefix);
    for (const unsigned char *at = bytes; size--; at++) {
        arrput(text, HEX_DIGITS[*at >> 4]);
        arrput(text, HEX_DIGITS[*at & 15]);
    }
    json_t *json = json_stringn_nocheck(text, arrlenu(text));
    arrfree(text);
    return json;
}

static inline char byte_of_hex(const char *pair) {
    return (char)strtoul((const char[]){pair[0], pair[1], '\0'}, NULL, 16);
}
