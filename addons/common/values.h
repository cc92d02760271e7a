// Work on components' values that several add-ons need.
#pragma once

#include <evecs.h>
#include <string.h>

static inline bool is_compound(const evecs_type *type) { return type->kind >= EVECS_ARRAY; }

// The parts of a compound value are its members or its items.
static inline size_t part_count(const evecs_type *type, const void *data) {
    return type->kind == EVECS_LIST_OF ? ((const evecs_list *)data)->count : type->count;
}

static inline const evecs_type *part_type(const evecs_type *type, size_t index) {
    return type->kind == EVECS_STRUCT ? type->members[index].type : type->item;
}

static inline char *part_data(const evecs_type *type, const void *data, size_t index) {
    if (type->kind == EVECS_STRUCT) return (char *)data + type->members[index].offset;
    if (type->kind == EVECS_LIST_OF) data = ((const evecs_list *)data)->items;
    return (char *)data + index * type->item->size;
}

// No type is aligned more strictly than its size allows.
static inline size_t alignment_for(size_t size) {
    return (size | EVECS_MAX_ALIGNMENT) & -(size | EVECS_MAX_ALIGNMENT);
}

// Returns a copy of the bytes, or NULL if it only measures them or has no room.
typedef void *copy_bytes_fn(void *memory, const void *bytes, size_t size);

// Copies the strings and lists of `value` into `memory`, and points `to` at the copies. `to` holds
// the same bytes as `value`, and may be `value` itself or NULL.
__attribute__((nonnull(2))) static inline void
copy_owned(const evecs_type *type, const void *value, void *to, copy_bytes_fn *copy, void *memory) {
    if (!type->owns_memory) return;
    if (type->kind == EVECS_STRING) {
        const char *text = *(const char *const *)value;
        text = text && *text ? copy(memory, text, strlen(text) + 1) : "";
        if (to) *(const char **)to = text;
        return;
    }
    evecs_list list;
    if (type->kind == EVECS_LIST_OF) {
        list = *(const evecs_list *)value;
        value = &list;
        size_t size = (size_t)list.count * type->item->size;
        void *items = size ? copy(memory, list.items, size) : NULL;
        if (to) *(evecs_list *)to = (evecs_list){items, items ? list.count : 0, 0};
        if (!items) to = NULL;
    }
    if (type->kind != EVECS_STRUCT && !type->item->owns_memory) return;
    for (size_t i = 0; i < part_count(type, value); i++)
        copy_owned(part_type(type, i), part_data(type, value, i),
                   to ? part_data(type, to, i) : NULL, copy, memory);
}

// Stops early if a listener despawns the entity.
static inline bool set_values(evecs_world *world, evecs_id entity, const evecs_value *values,
                              size_t count) {
    for (size_t i = 0; i < count && evecs_alive(world, entity); i++)
        if (evecs_set(world, entity, values[i].component, values[i].data) != EVECS_OK) return false;
    return true;
}

// `prefab` and `name` are optional. Returns 0 after an error, and then leaves no entity. One that
// it returns may have been despawned by a listener.
static inline evecs_id spawn_named(evecs_world *world, evecs_id prefab, const char *name,
                                   const evecs_value *values, size_t count) {
    if (name && evecs_lookup(world, name)) {
        evecs_report(world, EVECS_TAKEN, "the name '%s' is taken", name);
        return 0;
    }
    evecs_id entity =
        prefab ? evecs_spawn_from(world, prefab) : evecs_spawn_with(world, values, count);
    if (!entity) return 0;
    bool named = !name || !evecs_alive(world, entity) || !evecs_set_name(world, entity, name);
    if (named && (!prefab || set_values(world, entity, values, count))) return entity;
    evecs_despawn(world, entity);
    return 0;
}
