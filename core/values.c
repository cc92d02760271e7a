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
    evecs_list original;
    if (type->kind == EVECS_STRING) {
        const char *text = *(const char *const *)value;
        text = text && *text ? copy(memory, type, text, strlen(text) + 1) : empty;
        if (to) *(const char **)to = text;
    } else if (type->kind == EVECS_LIST_OF) {
        original = evecs_list_at(value);
        value = &original;
        size_t size = (size_t)evecs_part_count(type, value) * type->item->size;
        evecs_list list = {size ? copy(memory, type, original.items, size) : NULL, 0, 0};
        if (list.items) list.count = list.capacity = original.count;
        if (to) memcpy(to, &list, sizeof list);
        if (!list.items) to = NULL;
    }
    for (uint32_t i = 0, count = owning_parts(type, value); i < count; i++) {
        evecs_part part = evecs_part_at(type, value, i);
        evecs_copy_owned(part.type, part.value, to ? evecs_part_at(type, to, i).value : NULL, copy,
                         memory);
    }
}

static void *duplicate(void *arena, const evecs_type *type, const void *bytes, size_t size) {
    return memcpy(take(arena, type, size), bytes, size);
}

void evecs__copy(const evecs_type *type, void *to, const void *from, Arena *arena) {
    memmove(to, from, type->size);
    evecs_copy_owned(type, to, to, duplicate, arena);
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
    if (info->has_hooks) component->hooks.copy(to, source, component->hooks.user);
    else if (component->managed) evecs__copy(info->type, to, source, arena);
    else copy_bytes(to, source, info->size);
}

void evecs__value_drop(const Component *component, void *value) {
    if (component->info.has_hooks) component->hooks.drop(value, component->hooks.user);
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
    if (!component->hooks.move) memmove(to, from, count * size);
    for (size_t i = 0; component->hooks.move && i < count; i++)
        component->hooks.move((char *)to + i * size, (char *)from + i * size,
                              component->hooks.user);
}

bool evecs__values_equal(const Component *component, const void *a, const void *b) {
    const evecs_component_info *info = &component->info;
    if (!info->size) return true;
    if (component->hooks.equal) return component->hooks.equal(a, b, component->hooks.user);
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
        const char *text = *(const char *const *)value;
        if (text && (!only_in || evecs__arena_holds(only_in, text))) bytes = strlen(text) + 1;
    } else if (type->kind == EVECS_LIST_OF) {
        if (!only_in || evecs__arena_holds(only_in, evecs_list_at(value).items))
            bytes = (size_t)evecs_part_count(type, value) * type->item->size;
    }
    for (uint32_t i = 0, count = owning_parts(type, value); i < count; i++) {
        evecs_part part = evecs_part_at(type, value, i);
        bytes += evecs__outside_bytes(part.type, part.value, only_in);
    }
    return bytes;
}

bool evecs_equal(const evecs_type *type, const void *a, const void *b) {
    if (!type->owns_memory && !type->padded) return !memcmp(a, b, type->size);
    if (type->kind == EVECS_STRING) {
        const char *first = *(const char *const *)a, *second = *(const char *const *)b;
        return !strcmp(first ? first : empty, second ? second : empty);
    }
    uint32_t count = evecs_part_count(type, a);
    bool same = count == evecs_part_count(type, b);
    for (uint32_t i = 0; same && i < count; i++)
        same = evecs_equal(evecs_part_at(type, a, i).type, evecs_part_at(type, a, i).value,
                           evecs_part_at(type, b, i).value);
    return same;
}

void *evecs__borrow_defaults(const Core *core, const evecs_type *type, void *value) {
    const Component *known = component_at(core, type->component);
    if (known) return memcpy(value, known->info.default_value, type->size);
    for (uint32_t i = 0, count = type->depth > 1 ? evecs_part_count(type, value) : 0; i < count;
         i++) {
        evecs_part part = evecs_part_at(type, value, i);
        evecs__borrow_defaults(core, part.type, part.value);
    }
    return value;
}

static void fill_item(const Core *core, const evecs_type *type, void *to, const void *from,
                      Arena *arena) {
    evecs__copy(type, to,
                from ? from : evecs__borrow_defaults(core, type, memset(to, 0, type->size)), arena);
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
        fill_item(core, type->item, items + i * size, item, arena);
    for (size_t i = count; i < old.count && !arena; i++) drop(type->item, items + i * size);
    // Only now, since `item` may be one of the old ones.
    if (!arena && new.items != old.items) free_items(type, old);
    new.count = count;
    memcpy(list, &new, sizeof new);
}
