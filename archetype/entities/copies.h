// The entities' part of a copy of a world: tables, ids, links and names.
#pragma once

#include "archetype/entities/entities.h"

// Where a copy keeps what it has captured.
typedef struct Stash {
    Arena arena;
    const Component *components; // by id, as they were at the capture
    bool borrows;                // it points into the world instead, which must not change
} Stash;

// `count` items of T, in a Stash.
#define STASHED(T)                                                                                 \
    struct {                                                                                       \
        T *items; /* NOLINT(bugprone-macro-parentheses) */                                         \
        size_t count;                                                                              \
    }

// Both take a STASHED and an stb_ds array.
#define stash_array(stash, to, array)                                                              \
    ((to).count = arrlenu(array),                                                                  \
     (to).items = evecs__stash(stash, array, (to).count * sizeof *(to).items))
#define unstash_array(array, from)                                                                 \
    do {                                                                                           \
        arrsetlen(array, (from).count);                                                            \
        if ((from).count) memcpy(array, (from).items, (from).count * sizeof *(from).items);        \
    } while (0)

// Makes an empty STASHED with room for that many.
#define stash_room(stash, to, most)                                                                \
    ((to).count = 0, (to).items = evecs__arena_take(&(stash)->arena, (most) * sizeof *(to).items))

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_STASHED(T, item, stashed)                                                              \
    for (T * (item) = (stashed).items; (item) < (stashed).items + (stashed).count; (item)++)
// NOLINTEND(bugprone-macro-parentheses)

typedef struct TableCopy {
    uint64_t key;
    uint32_t index; // which holds until archetypes are collected
    uint32_t count, component_count;
    Descents descents;
    const ComponentId *components;
    const evecs_id *ids;
    const char **values; // one column for each of `components`; NULL for a tag
} TableCopy;

typedef struct NameCopy {
    evecs_id entity;
    const char *text;
} NameCopy;

typedef struct PoolCopy {
    STASHED(Record) records;
    STASHED(Details) details;
    STASHED(uint32_t) parents;
    STASHED(evecs_id) free_ids;
} PoolCopy;

typedef struct StoreCopy {
    STASHED(TableCopy) tables;
    PoolCopy entities, own;
    STASHED(Details) prefab_details;
    STASHED(Edge) edges;
    STASHED(NameCopy) names;
    uint32_t free_edge, scheduled;
    uint64_t collections;
} StoreCopy;

// stash.c
NEVER_NULL void *evecs__stash(Stash *stash, const void *bytes, size_t size);
const char *evecs__stash_text(Stash *stash, const char *text);
void *evecs__stash_values(Stash *stash, evecs_id id, const void *values, size_t count);

// Makes the `count` values at `to` copies of those at `from`. The first `live` are values already.
void evecs__unstash_values(const Component *component, char *to, size_t live, const char *from,
                           size_t count);

// copies.c. The world is settled. A restore announces nothing, and leaves prefabs as they are.
void evecs__capture_store(const Store *store, Stash *stash, StoreCopy *copy);
void evecs__restore_store(Store *store, const StoreCopy *copy);
