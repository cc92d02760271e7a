#include "core/arena.h"

#include "core/values.h"

enum { FIRST_BLOCK = 256 };

void *evecs__arena_grow(Arena *arena, size_t size) {
    if (arena->last.size) arrput(arena->full, arena->last);
    size_t room = MAX(MAX(2 * arena->last.size, size), FIRST_BLOCK);
    arena->last = (ArenaBlock){evecs_aligned_new(room), room};
    arena->used = size;
    return arena->last.start;
}

char *evecs__arena_text(Arena *arena, const char *text, size_t length) {
    char *copy = evecs__arena_take(arena, length + 1);
    memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

const char *evecs__arena_string(Arena *arena, const char *text) {
    return text ? evecs__arena_text(arena, text, strlen(text)) : NULL;
}

bool evecs__arena_holds(const Arena *arena, const void *address) {
    for (size_t i = 0; i < arrlenu(arena->full); i++)
        if (within(address, arena->full[i].start, arena->full[i].size)) return true;
    return within(address, arena->last.start, arena->last.size);
}

void evecs__arena_defer(Arena *arena, const Component *component, void *memory) {
    arrput(arena->cleanups, ((Cleanup){component, memory}));
}

void evecs__arena_clean_up(Arena *arena) {
    for (size_t i = 0; i < arrlenu(arena->cleanups); i++) {
        Cleanup cleanup = arena->cleanups[i];
        if (cleanup.component) evecs__value_drop(cleanup.component, cleanup.memory);
        else evecs_free(cleanup.memory);
    }
    arrclear(arena->cleanups);
}

static size_t free_blocks(Arena *arena) {
    size_t total = arena->last.size;
    evecs_aligned_free(arena->last.start);
    arena->last = (ArenaBlock){0};
    while (arrlenu(arena->full)) {
        total += arrlast(arena->full).size;
        evecs_aligned_free(arrpop(arena->full).start);
    }
    return total;
}

void evecs__arena_reset(Arena *arena) {
    evecs__arena_clean_up(arena);
    if (arrlenu(arena->full)) evecs__arena_grow(arena, free_blocks(arena));
    arena->used = 0;
}

void evecs__arena_free(Arena *arena) {
    evecs__arena_clean_up(arena);
    free_blocks(arena);
    arrfree(arena->full);
    arrfree(arena->cleanups);
    arena->used = 0;
}
