// Text that every add-on reads or writes in the same way.
#pragma once

#include <errno.h>
#include <evecs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// By evecs_stage and by evecs_phase. Each ends with NULL.
#define STAGE_NAMES EVECS_NAMES("edit", "effect", "monitor")
#define PHASE_NAMES EVECS_NAMES("simulation", "frame", "setup", "start")

// Whether all of `text` is decimal digits that fit.
static inline bool read_digits(const char *text, uint64_t *number) {
    if (*text < '0' || *text > '9') return false;
    char *end;
    errno = 0;
    *number = strtoull(text, &end, 10);
    return !*end && !errno;
}

static inline int lower_case(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

// Only ASCII has cases here.
static inline bool starts_in_any_case(const char *text, const char *start) {
    for (; *start; text++, start++)
        if (lower_case(*text) != lower_case(*start)) return false;
    return true;
}

// Holds no memory, so Lua may raise an error past it.
typedef struct name_hint {
    char text[512];
} name_hint;

// The end of a message about an unknown name: the nearest known one, or else all that fit.
static inline name_hint hint_for(const char *name, const char *const *known, size_t count) {
    name_hint hint = {"; there are none"};
    const char *nearest = evecs_nearest_name(name, known, count);
    if (nearest) {
        snprintf(hint.text, sizeof hint.text, "; did you mean '%s'?", nearest);
        return hint;
    }
    bool fits = true;
    for (size_t i = 0, used = 0; i < count && fits; i++) {
        const char *before = i ? ", " : "; expected one of: ";
        fits = used + strlen(before) + strlen(known[i]) + sizeof ", ..." <= sizeof hint.text;
        used += (size_t)snprintf(hint.text + used, sizeof hint.text - used, "%s%s", before,
                                 fits ? known[i] : "...");
    }
    return hint;
}
