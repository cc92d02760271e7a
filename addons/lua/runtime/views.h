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

typedef struct view_table {
    view *all; // by a handle's low half; the first is none
    uint32_t *buckets;
    uint32_t count, capacity, first_free, parts;
    uint32_t stamp;
} view_table;

// NULL if the handle is no view's, or its view has ended. Making a view may move the others.
static inline view *view_of(const view_table *views, uint64_t handle) {
    uint32_t at = (uint32_t)handle;
    return at < views->count && views->all[at].handle == handle ? &views->all[at] : NULL;
}

// Each finds a view or makes it. `owned` starts the chain of an invocation's, and a part joins its
// whole in that. With no chain, a component's is not made.
view *evecs__lua_component_view(view_table *views, field value, uint32_t *owned);
view *evecs__lua_part_view(view_table *views, part_of place, const evecs_type *type);

view *evecs__lua_find_part(const view_table *views, part_of place);

// Makes a part's view, or a loose one, show another place, or with none `loose`.
void evecs__lua_move_view(view_table *views, view *moved, part_of place, char *loose);

// Lasts until that view ends or moves to a place.
void *evecs__lua_view_memory(view *owner, size_t size);
void evecs__lua_free_blocks(void *blocks); // each starts with a pointer to the next

void evecs__lua_end_views(view_table *views, uint32_t *owned);
void evecs__lua_free_views(view_table *views);
