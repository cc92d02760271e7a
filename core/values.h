// Copying, dropping, reaching into and printing values.
//
// Strings and lists live on the heap and go with their value. Given an arena, they live there
// instead, and what they replace is left alone: that is how a lent value is edited.
#pragma once

#include "core/core.h"

#include <evecs/values.h>

INLINE void copy_words(void *to, const void *from, size_t count) {
    uint32_t words[4];
    for (size_t i = 0; i < count; i++)
        memcpy(&words[i], (const char *)from + 4 * i, 4), keep_apart(words[i]);
    for (size_t i = 0; i < count; i++) memcpy((char *)to + 4 * i, &words[i], 4);
}

// Small values move in the 4-byte pieces that callers have usually just stored them in, since a
// wider load would wait for those stores to finish. `to` may be `from`.
INLINE void copy_bytes(void *to, const void *from, size_t size) {
    if (size == 8) copy_words(to, from, 2);
    else if (size == 4) copy_words(to, from, 1);
    else if (size == 12) copy_words(to, from, 3);
    else if (size == 16) copy_words(to, from, 4);
    else memmove(to, from, size);
}

// As strcmp, for a string member and a text with no zero byte.
INLINE int compare_with_text(const evecs_type *type, const void *member, const char *text) {
    int order = strcmp(evecs_text_at(type, member), text);
    return order || !type->counted ? order : evecs_length_at(type, member) > strlen(text);
}

// A flat copy, into raw memory. `to` may be `from`, which makes a borrowed value an owned one.
void evecs__copy(const evecs_type *type, void *to, const void *from, Arena *arena);

// Gives a zeroed value the defaults of the components in it, whose strings and lists it only
// borrows: from `lender`, where a default has to be made flat.
void *evecs__borrow_defaults(const Core *core, const evecs_type *type, void *value, Arena *lender);
void evecs__make_default(const Core *core, const evecs_type *type, void *to, Arena *arena); // owned

// Over a live value, of which `from` may be a part.
void evecs__assign(const evecs_type *type, void *to, const void *from, Arena *arena);

// The same for a whole component, with its hooks. A NULL `from` is the default.
void evecs__value_copy(const Component *component, void *to, const void *from, Arena *arena);
void evecs__value_drop(const Component *component, void *value);
void evecs__value_assign(const Component *component, void *to, const void *from, Arena *arena);

// Into raw memory, which leaves `from` raw. The two may overlap if `to` is lower.
void evecs__values_move(const Component *component, void *to, void *from, size_t count);

// By its `equal` hook, else member by member, its own or its codec's, else by the bytes.
bool evecs__values_equal(const Component *component, const void *a, const void *b);

// Whether that comes to one memcmp.
static inline bool compares_as_bytes(const Component *component) {
    const evecs_type *type = component->info.type;
    return !component->info.hooks.equal && !component->info.encoded &&
           !(type && (type->owns_memory || type->padded));
}

// Copies of `count` values, which go with the arena. NULL `from` is one default.
void *evecs__copy_into(Arena *arena, const Component *component, const void *from, size_t count);

// The bytes of the value's strings and lists: all of them, or only those inside an arena.
size_t evecs__outside_bytes(const evecs_type *type, const void *value, const Arena *only_in);

// New items are copies of `item`, or else defaults.
void evecs__list_resize(const Core *core, const evecs_type *type, void *list, uint32_t count,
                        const void *item, Arena *arena);

// Follows "drops[2].name" from a component's value. Returns NULL after reporting an error. Given an
// arena, it first moves each list on the way there, since a lent list may be shared with its owner.
void *evecs__member(const Core *core, const Component *component, void *value, const char *path,
                    Arena *arena, const evecs_type **type);

// flat.c. Gives a live value of a type with hooks or containers all that a flat one holds, which
// must be no part of it. Returns false if a container fails.
bool evecs__fill(const evecs_type *type, void *to, const void *flat);

// A type outlasts the version of a mod that described it, so it takes the next one's containers.
void evecs__point_at_containers(const Component *component);

void evecs__print_value(const Core *core, char **text, const evecs_type *type, const void *value);
