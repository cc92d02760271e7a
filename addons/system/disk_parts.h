// What disk.c and each system's own disk.c share.
#pragma once

#include "addons/system/disk.h"

// On the scale of file_facts.settled_at.
double evecs__time_of_day(void);

// Waits until what has been flushed is on the disk, and then renames the file, which stays open.
bool evecs__disk_sync_and_move(FILE *file, const char *from, const char *to);

// A file system's clock ticks in milliseconds, or else in up to two seconds.
static inline double settling_time(bool has_fractions) { return has_fractions ? 0.05 : 2.05; }

// All 64 bits count, however wide size_t is.
static inline uint64_t hash_of_words(const uint64_t *words, size_t count) {
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++) {
        hash = (hash ^ words[i]) * 0x9e3779b97f4a7c15U;
        hash = (hash ^ hash >> 32) * 0xbf58476d1ce4e5b9U;
        hash ^= hash >> 29;
    }
    return hash;
}
