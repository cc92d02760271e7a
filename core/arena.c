#include "core/arena.h"

#include "core/values.h"

enum { FIRST_BLOCK = 256 };

static void add_block(Arena *arena, size_t size) {
    arrput(arena->blocks, ((ArenaBlock){evecs_realloc(NULL, size), size}));
    arena->used = 0;
}

void *evecs__arena_take(Arena *arena, size_t size) {
    size = round_up(size ? size : 1, EVECS_MAX_ALIGNMENT);
    size_t last = arrlenu(arena->blocks) ? arrlast(arena->blocks).size : 0;
    if (!last || size > last - arena->used) add_block(arena, MAX(MAX(2 * last, size), FIRST_BLOCK));
    char *memory = arrlast(arena->blocks).start + arena->used;
    arena->used += size;
    return memory;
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
    for (size_t i = 0; i < arrlenu(arena->blocks); i++)
        if (within(address, arena->blocks[i].start, arena->blocks[i].size)) return true;
    return false;
}

void evecs__arena_defer(Arena *arena, const Component *component, void *memory) {
    arrput(arena->cleanups, ((Cleanup){component, memory}));
}

static void clean_up(Arena *arena) {
    for (size_t i = 0; i < arrlenu(arena->cleanups); i++) {
        Cleanup cleanup = arena->cleanups[i];
        if (cleanup.component) evecs__value_drop(cleanup.component, cleanup.memory);
        else free(cleanup.memory);
    }
    arrclear(arena->cleanups);
}

static size_t free_blocks(Arena *arena) {
    size_t total = 0;
    for (size_t i = 0; i < arrlenu(arena->blocks); i++) {
        total += arena->blocks[i].size;
        free(arena->blocks[i].start);
    }
    arrclear(arena->blocks);
    return total;
}

void evecs__arena_reset(Arena *arena) {
    clean_up(arena);
    if (arrlenu(arena->blocks) > 1) add_block(arena, free_blocks(arena));
    arena->used = 0;
}

void evecs__arena_free(Arena *arena) {
    clean_up(arena);
    free_blocks(arena);
    arrfree(arena->blocks);
    arrfree(arena->cleanups);
    arena->used = 0;
}
