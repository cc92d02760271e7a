// Walking any value by its type, for bindings and file formats. Include <evecs.h> rather than this.
#pragma once

#include <evecs/components.h>
#include <string.h>

// Arrays, lists and structs are compound: their parts are their items or their members.
static inline bool evecs_is_compound(const evecs_type *type) { return type->kind >= EVECS_ARRAY; }

typedef struct evecs_part {
    const evecs_type *type;
    char *value;
} evecs_part;

// A list is read by copy, since its C type varies with its items.
static inline evecs_list evecs_list_at(const void *value) {
    evecs_list list;
    memcpy(&list, value, sizeof list);
    return list;
}

// A list or a string in whichever form its type has. The text is never NULL.
static inline evecs_list evecs_items_at(const evecs_type *type, const void *value) {
    return type->container ? type->container->items(value) : evecs_list_at(value);
}

static inline const char *evecs_text_at(const evecs_type *type, const void *value) {
    const char *text;
    if (type->container) text = type->container->text(value);
    else memcpy((void *)&text, value, sizeof text);
    return text ? text : "";
}

static inline size_t evecs_length_at(const evecs_type *type, const void *value) {
    evecs_counted_text flat = {NULL, 0};
    if (type->counted && type->container) return type->container->length(value);
    if (type->counted) memcpy(&flat, value, sizeof flat);
    return flat.length ? flat.length : strlen(evecs_text_at(type, value));
}

// Points a flat string at `length` bytes, which a zero byte follows.
static inline void evecs_put_text(const evecs_type *type, void *value, const char *text,
                                  size_t length) {
    evecs_counted_text flat = {text, length};
    if (type->counted) memcpy(value, &flat, sizeof flat);
    else memcpy(value, (const void *)&text, sizeof text);
}

static inline const evecs_type *evecs_flat_type(const evecs_type *type) {
    return type->flat ? type->flat : type;
}

static inline uint32_t evecs_part_count(const evecs_type *type, const void *value) {
    if (type->kind != EVECS_LIST_OF) return evecs_is_compound(type) ? type->count : 0;
    evecs_list list = evecs_items_at(type, value);
    return list.items ? list.count : 0;
}

static inline const evecs_type *evecs_part_type(const evecs_type *type, size_t index) {
    return type->item ? type->item : type->members[index].type;
}

static inline evecs_part evecs_part_at(const evecs_type *type, const void *value, size_t index) {
    char *start = (char *)(type->kind == EVECS_LIST_OF ? evecs_items_at(type, value).items : value);
    size_t offset = type->item ? index * type->item->size : type->members[index].offset;
    evecs_part part = {evecs_part_type(type, index), start + offset};
    return part;
}

// Compares strings and lists by what they hold, and other members by their bytes.
EVECS_API bool evecs_equal(const evecs_type *type, const void *a, const void *b);
EVECS_API bool evecs_equal_to_flat(const evecs_type *type, const void *value, const void *flat);

// The strictest alignment that a value of that size can have.
static inline size_t evecs_alignment_for(size_t size) {
    size |= EVECS_MAX_ALIGNMENT;
    return size & (~size + 1);
}

// The first offset or address from `at` on that suits any values of that size.
static inline size_t evecs_align_for(size_t at, size_t size) {
    size_t mask = evecs_alignment_for(size) - 1;
    return (at + mask) & ~mask;
}

// Returns a copy of a string's or a list's bytes, or NULL if it only measures them or has no room.
typedef void *evecs_copy_fn(void *memory, const evecs_type *type, const void *bytes, size_t size);

// Copies the strings and lists of `value` with `copy`, and points `to` at the copies. `to` holds
// the same bytes as `value`, and then has the flat type. It may be NULL, or `value` itself if that
// is flat. Empty ones take no memory.
EVECS_API void evecs_copy_owned(const evecs_type *type, const void *value, void *to,
                                evecs_copy_fn *copy, void *memory);

// Only its hooks can make a value of a component with hooks or a codec, so bindings build a flat
// one. That has this type, and is plain data. NULL if the component has no members and no codec.
static inline const evecs_type *evecs_flat_type_of(const evecs_component_info *info) {
    return info->type ? evecs_flat_type(info->type) : info->encoded;
}

// The flat form of a value, all made with `copy`. NULL if that gives NULL, or `encode` fails.
EVECS_API void *evecs_flatten(const evecs_component_info *info, const void *value,
                              evecs_copy_fn *copy, void *memory);

// For a component with hooks or a codec: a copy of `base` (NULL: the default) that has been given
// all that `flat` (NULL: nothing) holds, or NULL if a hook fails. Free it while the hooks' code is
// there.
EVECS_API void *evecs_unflatten(const evecs_component_info *info, const void *flat,
                                const void *base);
EVECS_API void evecs_value_free(void *value);
