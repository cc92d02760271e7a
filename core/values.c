#include "core/values.h"

// Every empty string that the world holds, so that none is NULL and none allocates.
static const char empty[] = "";

static Ranges *ranges_for(const evecs_type *type) {
    return type->kind == EVECS_LIST_OF ? ((const ListType *)type)->stored : NULL;
}

static bool is_overaligned(const evecs_type *type) {
    return type->item && type->item->alignment > _Alignof(uint64_t);
}

// Room for a string's text or a list's items.
static void *take(Arena *arena, const evecs_type *type, size_t size) {
    if (arena) return evecs__arena_take(arena, size);
    void *memory = is_overaligned(type) ? evecs_aligned_new(size) : evecs_realloc(NULL, size);
    if (ranges_for(type))
        evecs__add_range(ranges_for(type), (Range){(uintptr_t)memory, size, .items = type->item});
    return memory;
}

static void free_items(const evecs_type *type, evecs_list list) {
    if (ranges_for(type))
        evecs__remove_range(ranges_for(type), list.items, (size_t)list.capacity * type->item->size);
    evecs_free(is_overaligned(type) ? evecs_aligned_block(list.items) : list.items);
}

// The parts that may hold strings or lists.
static uint32_t owning_parts(const evecs_type *type, const void *value) {
    return (type->item ? type->item : type)->owns_memory ? evecs_part_count(type, value) : 0;
}

void evecs_copy_owned(const evecs_type *type, const void *value, void *to, evecs_copy_fn *copy,
                      void *memory) {
    const evecs_type *flat = evecs_flat_type(type);
    uint32_t count = owning_parts(type, value);
    if (type->kind == EVECS_STRING) {
        const char *text = evecs_text_at(type, value);
        size_t length = evecs_length_at(type, value);
        text = length ? copy(memory, type, text, length + 1) : empty;
        if (to) evecs_put_text(type, to, text, text ? length : 0);
    } else if (type->kind == EVECS_LIST_OF) {
        evecs_list original = evecs_items_at(type, value);
        size_t size = (size_t)evecs_part_count(type, value) * type->item->size;
        evecs_list list = {size ? copy(memory, type, original.items, size) : NULL, 0, 0};
        if (list.items) list.count = list.capacity = original.count;
        if (to) memcpy(to, &list, sizeof list);
        for (size_t at = 0; count; count--, at += type->item->size)
            evecs_copy_owned(type->item, (char *)original.items + at,
                             to && list.items ? (char *)list.items + at : NULL, copy, memory);
    }
    for (uint32_t i = 0; i < count; i++) {
        evecs_part part = evecs_part_at(type, value, i);
        evecs_copy_owned(part.type, part.value, to ? evecs_part_at(flat, to, i).value : NULL, copy,
                         memory);
    }
}

static void *duplicate(void *arena, const evecs_type *type, const void *bytes, size_t size) {
    return memcpy(take(arena, type, size), bytes, size);
}

void evecs__copy(const evecs_type *type, void *to, const void *from, Arena *arena) {
    memmove(to, from, type->size);
    evecs_copy_owned(type, from, to, duplicate, arena);
}

static void drop(const evecs_type *type, void *value) {
    for (uint32_t i = 0, count = owning_parts(type, value); i < count; i++) {
        evecs_part part = evecs_part_at(type, value, i);
        drop(part.type, part.value);
    }
    if (type->kind == EVECS_LIST_OF) free_items(type, evecs_list_at(value));
    if (type->kind == EVECS_STRING && *(char **)value != empty) evecs_free(*(char **)value);
}

// Room for a value that waits while the one that it replaces is dropped.
typedef struct Spare {
    _Alignas(EVECS_MAX_ALIGNMENT) char small[256];
    void *large;
} Spare;

static void *spare_room(Spare *spare, size_t size) {
    spare->large = size > sizeof spare->small ? evecs_aligned_new(size) : NULL;
    return spare->large ? spare->large : spare->small;
}

void evecs__assign(const evecs_type *type, void *to, const void *from, Arena *arena) {
    if (arena || !type->owns_memory) {
        evecs__copy(type, to, from, arena);
        return;
    }
    Spare spare;
    void *old = memcpy(spare_room(&spare, type->size), to, type->size);
    evecs__copy(type, to, from, NULL);
    drop(type, old);
    evecs_aligned_free(spare.large);
}

void evecs__value_copy(const Component *component, void *to, const void *from, Arena *arena) {
    const evecs_component_info *info = &component->info;
    if (!info->size) return;
    const void *source = from ? from : info->default_value;
    if (info->has_hooks) component->info.hooks.copy(to, source, component->info.hooks.user);
    else if (component->managed) evecs__copy(info->type, to, source, arena);
    else copy_bytes(to, source, info->size);
}

void evecs__value_drop(const Component *component, void *value) {
    if (component->info.has_hooks) component->info.hooks.drop(value, component->info.hooks.user);
    else if (component->managed) drop(component->info.type, value);
}

void evecs__value_assign(const Component *component, void *to, const void *from, Arena *arena) {
    const evecs_component_info *info = &component->info;
    if (!info->size || to == from) return;
    if (!component->managed) {
        evecs__value_copy(component, to, from, NULL);
    } else if (!info->has_hooks) {
        evecs__assign(info->type, to, from ? from : info->default_value, arena);
    } else {
        Spare spare;
        void *copy = spare_room(&spare, info->size);
        evecs__value_copy(component, copy, from, NULL);
        evecs__value_drop(component, to);
        evecs__values_move(component, to, copy, 1);
        evecs_aligned_free(spare.large);
    }
}

void evecs__values_move(const Component *component, void *to, void *from, size_t count) {
    size_t size = component->info.size;
    if (!count || to == from) return;
    if (!component->info.hooks.move) memmove(to, from, count * size);
    for (size_t i = 0; component->info.hooks.move && i < count; i++)
        component->info.hooks.move((char *)to + i * size, (char *)from + i * size,
                                   component->info.hooks.user);
}

static bool encode_alike(const evecs_component_info *info, const void *a, const void *b) {
    Arena arena = {0};
    const void *first = evecs_flatten(info, a, duplicate, &arena);
    const void *second = evecs_flatten(info, b, duplicate, &arena);
    bool same = first && second && evecs_equal(info->encoded, first, second);
    evecs__arena_free(&arena);
    return same;
}

bool evecs__values_equal(const Component *component, const void *a, const void *b) {
    const evecs_component_info *info = &component->info;
    if (!info->size) return true;
    if (component->info.hooks.equal)
        return component->info.hooks.equal(a, b, component->info.hooks.user);
    if (info->encoded) return encode_alike(info, a, b);
    return info->type ? evecs_equal(info->type, a, b) : !memcmp(a, b, info->size);
}

void *evecs__copy_into(Arena *arena, const Component *component, const void *from, size_t count) {
    size_t size = component->info.size;
    char *copies = evecs__arena_take(arena, count * size);
    for (size_t i = 0; i < count; i++) {
        evecs__value_copy(component, copies + i * size, i ? (const char *)from + i * size : from,
                          arena);
        if (component->info.has_hooks) evecs__arena_defer(arena, component, copies + i * size);
    }
    return copies;
}

size_t evecs__outside_bytes(const evecs_type *type, const void *value, const Arena *only_in) {
    size_t bytes = 0;
    if (type->kind == EVECS_STRING) {
        const char *text =
            type->container ? evecs_text_at(type, value) : *(const char *const *)value;
        if (text && (!only_in || evecs__arena_holds(only_in, text)))
            bytes = evecs_length_at(type, value) + 1;
    } else if (type->kind == EVECS_LIST_OF) {
        if (!only_in || evecs__arena_holds(only_in, evecs_items_at(type, value).items))
            bytes = (size_t)evecs_part_count(type, value) * type->item->size;
    }
    for (uint32_t i = 0, count = owning_parts(type, value); i < count; i++) {
        evecs_part part = evecs_part_at(type, value, i);
        bytes += evecs__outside_bytes(part.type, part.value, only_in);
    }
    return bytes;
}

// `other` is the type itself or its flat one.
static bool hold_the_same(const evecs_type *type, const void *a, const evecs_type *other,
                          const void *b) {
    if (!type->owns_memory && !type->padded) return !memcmp(a, b, type->size);
    if (type->counted)
        return evecs_length_at(type, a) == evecs_length_at(other, b) &&
               !memcmp(evecs_text_at(type, a), evecs_text_at(other, b), evecs_length_at(type, a));
    if (type->kind == EVECS_STRING) return !strcmp(evecs_text_at(type, a), evecs_text_at(other, b));
    uint32_t count = evecs_part_count(type, a);
    if (count != evecs_part_count(other, b)) return false;
    for (uint32_t i = 0; i < count; i++) {
        evecs_part first = evecs_part_at(type, a, i), second = evecs_part_at(other, b, i);
        if (type->item && !type->item->owns_memory && !type->padded)
            return !memcmp(first.value, second.value, (size_t)count * type->item->size);
        if (!hold_the_same(first.type, first.value, second.type, second.value)) return false;
    }
    return true;
}

bool evecs_equal(const evecs_type *type, const void *a, const void *b) {
    return hold_the_same(type, a, type, b);
}

bool evecs_equal_to_flat(const evecs_type *type, const void *value, const void *flat) {
    return hold_the_same(type, value, evecs_flat_type(type), flat);
}

void *evecs__borrow_defaults(const Core *core, const evecs_type *type, void *value, Arena *lender) {
    const Component *known = component_at(core, type->component);
    if (known) memcpy(value, known->info.default_value, type->size);
    if (known && known->info.has_hooks && !type->flat)
        evecs_copy_owned(known->info.type, known->info.default_value, value, duplicate, lender);
    if (known) return value;
    for (uint32_t i = 0, count = type->depth > 1 ? evecs_part_count(type, value) : 0; i < count;
         i++) {
        evecs_part part = evecs_part_at(type, value, i);
        evecs__borrow_defaults(core, part.type, part.value, lender);
    }
    return value;
}

void evecs__make_default(const Core *core, const evecs_type *type, void *to, Arena *arena) {
    Arena lender = {0};
    evecs__borrow_defaults(core, type, memset(to, 0, type->size), &lender);
    evecs__copy(type, to, to, arena);
    evecs__arena_free(&lender);
}

void evecs__list_resize(const Core *core, const evecs_type *type, void *list, uint32_t count,
                        const void *item, Arena *arena) {
    evecs_list old = evecs_list_at(list), new = old;
    old.count = evecs_part_count(type, list);
    size_t size = type->item->size;
    // Spare capacity in a lent list is the firer's business.
    if (arena && !evecs__arena_holds(arena, old.items)) new.capacity = 0;
    if (count > old.count && count > new.capacity) {
        new.capacity = (uint32_t)MIN(MAX(2 * (uint64_t)old.count, count), UINT32_MAX);
        new.items = take(arena, type, size * new.capacity);
        if (old.count) memcpy(new.items, old.items, old.count * size);
    }
    char *items = new.items;
    for (size_t i = old.count; i < count; i++)
        if (item) evecs__copy(type->item, items + i * size, item, arena);
        else evecs__make_default(core, type->item, items + i * size, arena);
    for (size_t i = count; i < old.count && !arena; i++) drop(type->item, items + i * size);
    // Only now, since `item` may be one of the old ones.
    if (!arena && new.items != old.items) free_items(type, old);
    new.count = count;
    memcpy(list, &new, sizeof new);
}
