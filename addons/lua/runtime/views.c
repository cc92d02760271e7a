#include "addons/lua/runtime/views.h"

#include <evecs/containers.h>

enum { FEWEST_VIEWS = 16 };

// No address and no serial has both of the top bits.
#define VIEW_MARK (UINT64_C(3) << 62)

static inline uint32_t *bucket_of(const view_table *views, const view *one) {
    return bucket_for(views, one->whole ? key_of_part((part_of){one->whole, one->index})
                                        : key_of_value(one->value));
}

static inline void enter(view_table *views, view *one) {
    uint32_t *bucket = bucket_of(views, one);
    one->next_alike = *bucket;
    *bucket = (uint32_t)one->handle;
    views->parts += one->whole != 0;
}

static inline void leave(view_table *views, const view *one) {
    uint32_t *link = bucket_of(views, one);
    while (*link != (uint32_t)one->handle) link = &views->all[*link].next_alike;
    *link = one->next_alike;
    views->parts -= one->whole != 0;
}

EVECS_NOINLINE void evecs__lua_grow_views(view_table *views) {
    views->capacity = views->capacity ? 2 * views->capacity : FEWEST_VIEWS;
    views->all = evecs_realloc(views->all, views->capacity * sizeof(view));
    evecs_free(views->buckets);
    views->buckets = evecs_zalloc(views->capacity * sizeof *views->buckets);
    views->parts = 0;
    if (!views->count) views->all[views->count++] = (view){.handle = VIEW_MARK};
    for (uint32_t i = 1; i < views->count; i++) enter(views, &views->all[i]);
}

view *evecs__lua_add_view(view_table *views, const field *value, part_of place, view_chain *owned) {
    uint32_t at = views->first_free;
    if (at) {
        views->first_free = views->all[at].next_owned;
    } else {
        if (views->count == views->capacity) evecs__lua_grow_views(views);
        at = views->count++;
    }
    view *made = &views->all[at];
    uint64_t depth = owned ? owned->depth & UINT8_MAX : depth_of(place.whole);
    uint32_t *chain = owned ? &owned->first : &views->all[(uint32_t)place.whole].next_owned;
    *made = (view){VIEW_MARK | (depth << 22 | ++views->stamp % (1 << 22)) << 32 | at,
                   {value->data, value->type, value->entity},
                   place.whole,
                   place.index,
                   .next_owned = *chain};
    *chain = at;
    enter(views, made);
    return made;
}

void evecs__lua_move_view(view_table *views, view *moved, part_of place, char *loose) {
    leave(views, moved);
    moved->value.data = loose;
    moved->value.entity = loose ? LOOSE_VALUE : 0;
    moved->whole = place.whole;
    moved->index = place.index;
    moved->twin = 0;
    enter(views, moved);
    if (loose) return;
    evecs__lua_free_blocks(moved->blocks);
    moved->blocks = NULL;
}

void *evecs__lua_view_memory(view *owner, size_t size) {
    void **block = evecs_realloc(NULL, EVECS_MAX_ALIGNMENT + size);
    *block = owner->blocks;
    owner->blocks = block;
    uintptr_t start = (uintptr_t)(block + 1);
    return (char *)(block + 1) + (evecs_align_for(start, size) - start);
}

void evecs__lua_free_blocks(void *blocks) {
    for (void *next; blocks; blocks = next) {
        next = *(void **)blocks;
        evecs_free(blocks);
    }
}

void evecs__lua_end_views(view_table *views, view_chain *owned) {
    for (uint32_t at; (at = owned->first);) {
        view *ended = &views->all[at];
        leave(views, ended);
        if (ended->blocks) evecs__lua_free_blocks(ended->blocks);
        ended->handle = 0;
        owned->first = ended->next_owned;
        ended->next_owned = views->first_free;
        views->first_free = at;
    }
}

void evecs__lua_free_views(view_table *views) {
    for (uint32_t i = 1; i < views->count; i++)
        if (views->all[i].handle) evecs__lua_free_blocks(views->all[i].blocks);
    evecs_free(views->all);
    evecs_free(views->buckets);
}
