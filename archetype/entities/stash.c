// Putting values into a copy of a world, and getting them back.
#include "archetype/entities/copies.h"

void *evecs__stash(Stash *stash, const void *bytes, size_t size) {
    if (stash->borrows && size) return (void *)bytes;
    void *room = evecs__arena_take(&stash->arena, size);
    return size ? memcpy(room, bytes, size) : room;
}

const char *evecs__stash_text(Stash *stash, const char *text) {
    return text ? evecs__stash(stash, text, strlen(text) + 1) : NULL;
}

static void *stash_owned(void *stash, const evecs_type *type, const void *bytes, size_t size) {
    (void)type;
    return evecs__stash(stash, bytes, size);
}

// A member at a time, so that its type is looked at once for all the rows.
static void stash_parts(Stash *stash, const evecs_type *type, char *first, size_t stride,
                        size_t count) {
    if (type->kind == EVECS_STRING || type->kind == EVECS_LIST_OF) {
        for (char *part = first; count--; part += stride)
            evecs_copy_owned(type, part, part, stash_owned, stash);
        return;
    }
    for (uint32_t i = 0; type->owns_memory && i < type->count; i++) {
        evecs_part part = evecs_part_at(type, first, i);
        stash_parts(stash, part.type, part.value, stride, count);
    }
}

void *evecs__stash_values(Stash *stash, evecs_id id, const void *values, size_t count) {
    const Component *component = &stash->components[id];
    size_t size = component->info.size;
    if (!size || !count) return NULL;
    if (stash->borrows) return (void *)values;
    if (component->info.has_hooks) return evecs__copy_into(&stash->arena, component, values, count);
    char *copies = evecs__stash(stash, values, count * size);
    if (component->managed) stash_parts(stash, component->info.type, copies, size, count);
    return copies;
}

// evecs_equal would miss the bytes of a list's items that are no member's.
INLINE bool is_identical(const evecs_type *type, const void *a, const void *b) {
    if (type->kind == EVECS_STRING && !type->counted)
        return !strcmp(evecs_text_at(type, a), evecs_text_at(type, b));
    return !type->padded && evecs_equal(type, a, b);
}

// Gives the values at `next`, whose strings and lists are borrowed, those of the values at `old`,
// after making them the same. Few change between a capture and its restore, so few are allocated.
static void pass_on_parts(const evecs_type *type, char *next, char *old, size_t stride,
                          size_t count) {
    if (type->kind == EVECS_STRING || type->kind == EVECS_LIST_OF) {
        for (size_t at = 0; count--; at += stride) {
            if (!is_identical(type, old + at, next + at))
                evecs__assign(type, old + at, next + at, NULL);
            copy_bytes(next + at, old + at, type->size);
        }
        return;
    }
    for (uint32_t i = 0; type->owns_memory && i < type->count; i++) {
        evecs_part part = evecs_part_at(type, next, i);
        pass_on_parts(part.type, part.value, old + (part.value - next), stride, count);
    }
}

static void overwrite_values(const evecs_type *type, char *to, const char *from, size_t count) {
    enum { BLOCK = 4096 };
    size_t size = type->size, most = BLOCK / size + 1;
    char *old = evecs_aligned_new(MIN(most, count) * size);
    for (size_t rows; count; count -= rows, to += rows * size, from += rows * size) {
        rows = MIN(most, count);
        memcpy(old, to, rows * size);
        memcpy(to, from, rows * size);
        pass_on_parts(type, to, old, size, rows);
    }
    evecs_aligned_free(old);
}

void evecs__unstash_values(const Component *component, char *to, size_t live, const char *from,
                           size_t count) {
    size_t size = component->info.size, done = 0;
    if (!component->managed) {
        memcpy(to, from, count * size);
        return;
    }
    if (owns_memory(component)) overwrite_values(component->info.type, to, from, done = live);
    for (size_t row = done; row < count; row++) {
        if (row < live) evecs__value_drop(component, to + row * size);
        evecs__value_copy(component, to + row * size, from + row * size, NULL);
    }
}
