// A set of blocks of memory, which says of any address whether it is in one of them.
#pragma once

#include "core/platform.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct Range {
    uintptr_t start;
    size_t size;
    const struct evecs_type *items; // of a list
    const void *table;              // or else
} Range;

// Starts zeroed, but for the lock.
typedef struct Ranges {
    struct {
        uint64_t key;
        Range value;
    } * by_cell;
    uint64_t scales;   // a bit for each power of two that a size has been rounded down to
    uintptr_t end;     // of the highest block there has been
    evecs_mutex *lock; // parallel callbacks copy the lists that they send
} Ranges;

// An empty block is ignored.
void evecs__add_range(Ranges *ranges, Range range);
void evecs__remove_range(Ranges *ranges, const void *start, size_t size);

// NULL if it is in none. Not while other threads run.
const Range *evecs__range_at(const Ranges *ranges, const void *address);
