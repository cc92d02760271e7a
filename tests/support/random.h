// Seeded choices for the property tests.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

// A number from 0 to `bound` - 1, by SplitMix64.
static inline int random_below(uint64_t *state, int bound) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return (int)((bits ^ bits >> 31) % (uint64_t)bound);
}

// For a file with a `uint64_t dice`.
#define roll(bound) random_below(&dice, bound)
#define one_in(bound) (roll(bound) == 0)

// EVECS_SEEDS=50 runs fifty times the usual number of seeds, and 0.1 a tenth.
static inline uint64_t seed_count(uint64_t usual) {
    const char *factor = getenv("EVECS_SEEDS");
    uint64_t count = factor ? (uint64_t)((double)usual * strtod(factor, NULL)) : usual;
    return count ? count : 1;
}
