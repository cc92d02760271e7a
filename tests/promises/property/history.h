// One server's life. Each step has dice of its own, so that a history can do without any of them.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { STEPS = 48 };

typedef struct History {
    uint64_t seed;
    bool skipped[STEPS];
} History;

// Once in a process, in an empty working folder. Returns only if both promises held.
void play_history(const History *history);
