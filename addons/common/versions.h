// Semantic versions, except that "1" and "1.0" may stand for "1.0.0".
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define ALPHANUMERIC DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

typedef struct semantic_version {
    unsigned long long numbers[3];
    const char *prerelease; // within the text
    size_t prerelease_length;
    bool valid;
} semantic_version;

static inline semantic_version parse_version(const char *text) {
    semantic_version parsed = {0};
    if (!text) return parsed;
    for (size_t i = 0; i < 3; i++) {
        size_t digits = strspn(text, DIGITS);
        if (digits == 0 || digits > 18) return parsed;
        parsed.numbers[i] = strtoull(text, NULL, 10);
        text += digits;
        if (*text != '.' || i == 2) break;
        text++;
    }
    for (const char *mark = "-+"; *mark; mark++) {
        if (*text != *mark) continue;
        size_t length = strspn(++text, ALPHANUMERIC ".-");
        if (length == 0) return parsed;
        if (*mark == '-') parsed.prerelease = text, parsed.prerelease_length = length;
        text += length;
    }
    parsed.valid = *text == '\0';
    return parsed;
}

// Runs of digits compare as numbers.
static inline bool prerelease_is_older(semantic_version a, semantic_version b) {
    const char *left = a.prerelease, *left_end = left + a.prerelease_length;
    const char *right = b.prerelease, *right_end = right + b.prerelease_length;
    for (; left < left_end && right < right_end; left++, right++) {
        size_t left_digits = strspn(left, DIGITS), right_digits = strspn(right, DIGITS);
        if (left_digits && right_digits && left_digits != right_digits)
            return left_digits < right_digits;
        if (*left != *right) return *left < *right;
    }
    return right < right_end;
}

// NULL, and text that is no version, count as 0.
static inline bool version_is_older(const char *text, const char *than) {
    semantic_version a = parse_version(text), b = parse_version(than);
    for (size_t i = 0; i < 3; i++)
        if (a.numbers[i] != b.numbers[i]) return a.numbers[i] < b.numbers[i];
    if (!a.prerelease || !b.prerelease) return a.prerelease;
    return prerelease_is_older(a, b);
}
