// What scripts' handles stand for, other than a callback's own fields. One place has one
// view, so a loop takes no memory for what it has seen before. A view ends with an invocation.
#pragma once

#include <evecs.h>

// A value as a script was given it.
typedef struct field {
    char *data;
    const evecs_type *type;
    evecs_id entity; // or one of these, or 0 for a linked entity's plain data
} field;

// Events that are never in flight, so the engine allows no write to them.
#define ORIGINAL_VALUE UINT64_MAX
#define QUEUED_VALUE (UINT64_MAX - 1)
#define LOOSE_VALUE (UINT64_MAX - 2) // a part that was replaced, and that only its view still has

// A member or an item of what a view shows.
typedef struct part_of {
    uint64_t whole; // that view's handle, or 0 for none
    uint32_t index;
} part_of;

typedef struct view {
    uint64_t handle; // 0 while it is free
    field value;     // of a part, only the type. With no data, it is looked up at each use.
    uint64_t whole;  // with `index`, where a part is
    uint32_t index, twin_index;
    union {
        uint64_t twin; // with `twin_index`, where a part was last assigned
        char *swapped; // a component's value before evecs.set gave it a handle's, and then after
    };
    void *blocks; // of evecs__lua_view_memory
    uint32_t next_alike, next_owned;
} view;

// The views that end with one invocation.
typedef struct view_chain {
    uint32_t first, depth; // among the invocations of all scripts
} view_chain;

// A handle is two set bits, its chain's depth, a stamp, and its view's index.
static inline uint32_t depth_of(uint64_t handle) { return handle >> 54 & UINT8_MAX; }

typedef struct view_table {
    view *all; // by a handle's low half; the first is none
    uint32_t *buckets;
    uint32_t count, capacity, first_free, parts, stamp, depth;
} view_table;

// NULL if the handle is no view's, or its view has ended. Making a view may move the others.
static inline view *view_of(const view_table *views, uint64_t handle) {
    uint32_t at = (uint32_t)handle;
    return at < views->count && views->all[at].handle == handle ? &views->all[at] : NULL;
}

// Neighbours get neighbouring buckets, so that a long loop stays in the cache.
static inline uint32_t *bucket_for(const view_table *views, uint64_t key) {
    uint32_t mask = views->capacity - 1;
    return &views->buckets[(key + ((key & ~(uint64_t)mask) * 0x9e3779b97f4a7c15U >> 32)) & mask];
}

static inline uint64_t key_of_part(part_of place) {
    return (uint32_t)place.whole * UINT64_C(0x9e3779b1) + place.index;
}

static inline uint64_t key_of_value(field value) {
    return value.data ? (uintptr_t)value.data / 4 : value.entity;
}

void evecs__lua_grow_views(view_table *views); // for a new table, or while none is free

// A part joins its whole's chain.
view *evecs__lua_add_view(view_table *views, const field *value, part_of place, view_chain *owned);

// Finds it, or with a chain makes it.
static inline view *component_view(view_table *views, field value, view_chain *owned) {
    for (uint32_t at = *bucket_for(views, key_of_value(value)); at;
         at = views->all[at].next_alike) {
        const field *shown = &views->all[at].value;
        if (shown->data == value.data && shown->type == value.type && shown->entity == value.entity)
            return &views->all[at];
    }
    field made = {value.data, value.type, value.entity};
    return owned ? evecs__lua_add_view(views, &made, (part_of){0}, owned) : NULL;
}

// Finds it, or with a type makes it.
static inline view *part_view(view_table *views, part_of place, const evecs_type *type) {
    for (uint32_t at = *bucket_for(views, key_of_part(place)); at; at = views->all[at].next_alike)
        if (views->all[at].whole == place.whole && views->all[at].index == place.index)
            return &views->all[at];
    return type ? evecs__lua_add_view(views, &(field){.type = type}, place, NULL) : NULL;
}

// Makes a part's view, or a loose one, show another place, or with none `loose`.
void evecs__lua_move_view(view_table *views, view *moved, part_of place, char *loose);

// Lasts until that view ends or moves to a place.
void *evecs__lua_view_memory(view *owner, size_t size);
void evecs__lua_free_blocks(void *blocks); // each starts with a pointer to the next

void evecs__lua_end_views(view_table *views, view_chain *owned);
void evecs__lua_free_views(view_table *views);
