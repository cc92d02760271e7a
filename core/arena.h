// Memory that stays put until it is all let go at once, and the clean-ups that wait for that
// moment.
#pragma once

#include "core/platform.h"

#include <evecs/values.h>

typedef struct Component Component;

enum { ARENA_GRAIN = 16 };

typedef struct ArenaBlock {
    char *start;
    size_t size;
} ArenaBlock;

typedef struct Cleanup {
    const Component *component; // whose value to drop, or NULL to free `memory`
    void *memory;
} Cleanup;

typedef struct Arena {
    ArenaBlock last; // the one in use
    size_t used;     // of that
    ArenaBlock *full;
    Cleanup *cleanups;
} Arena;

NEVER_NULL void *evecs__arena_grow(Arena *arena, size_t size); // and takes that

// Aligned to ARENA_GRAIN and for any values of that size, and not cleared.
NEVER_NULL INLINE void *evecs__arena_take(Arena *arena, size_t size) {
    size = (size + !size + ARENA_GRAIN - 1) & ~(size_t)(ARENA_GRAIN - 1);
    size_t start = evecs_align_for(arena->used, size);
    if (UNLIKELY(start + size > arena->last.size)) return evecs__arena_grow(arena, size);
    arena->used = start + size;
    return arena->last.start + start;
}

char *evecs__arena_text(Arena *arena, const char *text, size_t length);
const char *evecs__arena_string(Arena *arena, const char *text); // NULL stays NULL
bool evecs__arena_holds(const Arena *arena, const void *address);

void evecs__arena_defer(Arena *arena, const Component *component, void *memory);
void evecs__arena_clean_up(Arena *arena); // runs those now, and keeps the memory

// Runs the clean-ups. Keeps room for as much again, so that a steady state allocates nothing.
void evecs__arena_reset(Arena *arena);
void evecs__arena_free(Arena *arena);
