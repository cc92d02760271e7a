// Versions as people type them, ordered as semantic versions: "v1.2", "1.2.3.4", "2.0.0-rc.1+abc".
// Missing numbers are 0. One letter, as in "1.5.2b", is a revision that follows 1.5.2, and any
// other word, as in "1.5.2rc1", is a pre-release.
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define ALPHANUMERIC DIGITS LETTERS

enum { VERSION_NUMBERS = 8 };

typedef struct semantic_version {
    unsigned long long numbers[VERSION_NUMBERS];
    size_t count;           // of the numbers that were given
    int revision;           // a small letter, or 0
    const char *prerelease; // within the text
    bool attached;          // it has no hyphen, so "rc10" is "rc.10"
    bool valid;
} semantic_version;

// Takes a pre-release's or a build's label, and returns whether there was one.
static inline bool skip_version_label(const char **text) {
    size_t length = strspn(*text, ALPHANUMERIC ".-_");
    *text += length;
    return length;
}

// Reads as much of `*text` as is a version.
static inline semantic_version take_version(const char **text) {
    semantic_version parsed = {0};
    const char *at = *text + (**text == 'v' || **text == 'V');
    for (;; at++) {
        size_t digits = strspn(at, DIGITS);
        if (digits == 0 || digits > 18 || parsed.count == VERSION_NUMBERS) return parsed;
        parsed.numbers[parsed.count++] = strtoull(at, NULL, 10);
        at += digits;
        if (*at != '.' || !strspn(at + 1, DIGITS)) break;
    }
    if (strspn(at, LETTERS) == 1 && !strspn(at + 1, DIGITS ".")) parsed.revision = *at++ | 0x20;
    parsed.attached = strspn(at, LETTERS);
    if (parsed.attached || *at == '-') {
        parsed.prerelease = at += !parsed.attached;
        if (!skip_version_label(&at)) return parsed;
    }
    if (*at == '+') {
        at++;
        if (!skip_version_label(&at)) return parsed;
    }
    *text = at;
    parsed.valid = true;
    return parsed;
}

// NULL, and text that is no version, count as the numbers that they start with.
static inline semantic_version parse_version(const char *text) {
    if (!text) text = "";
    semantic_version parsed = take_version(&text);
    parsed.valid &= *text == '\0';
    return parsed;
}

typedef struct version_identifier {
    const char *text; // a number's is without leading zeros
    size_t length;
    enum { NO_IDENTIFIER, NUMERIC_IDENTIFIER, WORD_IDENTIFIER } kind; // in their order
} version_identifier;

static inline version_identifier take_identifier(semantic_version *version) {
    const char *at = version->prerelease;
    size_t length = strspn(at, ALPHANUMERIC "-_"), letters = strspn(at, LETTERS);
    if (!length && *at != '.') return (version_identifier){at, 0, NO_IDENTIFIER};
    if (version->attached && letters) length = letters;
    version->prerelease += length + (at[length] == '.');
    if (strspn(at, DIGITS) < length) return (version_identifier){at, length, WORD_IDENTIFIER};
    size_t zeros = strspn(at, "0");
    return (version_identifier){at + zeros, length - zeros, NUMERIC_IDENTIFIER};
}

static inline int compare_prereleases(semantic_version a, semantic_version b) {
    for (;;) {
        version_identifier left = take_identifier(&a), right = take_identifier(&b);
        if (left.kind != right.kind || !left.kind) return (int)left.kind - (int)right.kind;
        int by_length = (left.length > right.length) - (left.length < right.length);
        if (left.kind == NUMERIC_IDENTIFIER && by_length) return by_length;
        int order = memcmp(left.text, right.text, by_length < 0 ? left.length : right.length);
        if (order || by_length) return order ? order : by_length;
    }
}

// As strcmp.
static inline int compare_versions(semantic_version a, semantic_version b) {
    for (size_t i = 0; i < VERSION_NUMBERS; i++)
        if (a.numbers[i] != b.numbers[i]) return a.numbers[i] < b.numbers[i] ? -1 : 1;
    if (a.revision != b.revision) return a.revision - b.revision;
    if (!a.prerelease || !b.prerelease) return !a.prerelease - !b.prerelease;
    return compare_prereleases(a, b);
}

static inline bool version_is_older(const char *text, const char *than) {
    return compare_versions(parse_version(text), parse_version(than)) < 0;
}
