// Between a value that only its hooks can make, and its flat form, which anyone can.
#include "core/values.h"

struct evecs_scratch {
    Arena arena;
};

void *evecs_scratch_take(evecs_scratch *scratch, size_t size) {
    return evecs__arena_take(&scratch->arena, size);
}

static void *copy_whole(const evecs_type *type, const void *value, evecs_copy_fn *copy,
                        void *memory) {
    void *flat = copy(memory, type, value, type->size);
    if (type->owns_memory) evecs_copy_owned(type, value, flat, copy, memory);
    return flat;
}

void *evecs_flatten(const evecs_component_info *info, const void *value, evecs_copy_fn *copy,
                    void *memory) {
    const evecs_type *type = info->encoded;
    if (!type) return copy_whole(info->type, value, copy, memory);
    evecs_scratch scratch = {0};
    void *encoded = memset(evecs_scratch_take(&scratch, type->size), 0, type->size);
    bool done = info->hooks.encode(value, encoded, &scratch, info->hooks.user);
    void *flat = done ? copy_whole(type, encoded, copy, memory) : NULL;
    evecs__arena_free(&scratch.arena);
    return flat;
}

bool evecs__fill(const evecs_type *type, void *to, const void *flat) {
    if (!type->flat) return memmove(to, flat, type->size), true;
    if (type->kind == EVECS_STRING)
        return type->container->set_text(to, evecs_text_at(type->flat, flat),
                                         evecs_length_at(type->flat, flat));
    uint32_t count = evecs_part_count(type->flat, flat);
    bool filled = type->kind != EVECS_LIST_OF || type->container->resize(to, count);
    for (uint32_t i = 0; filled && i < count; i++)
        filled = evecs__fill(evecs_part_type(type, i), evecs_part_at(type, to, i).value,
                             evecs_part_at(type->flat, flat, i).value);
    return filled;
}

// It lies just before a value of evecs_unflatten's, which may outlast its world.
typedef union Disposal {
    struct {
        void (*drop)(void *value, void *user);
        void *user;
    };
    char room[EVECS_MAX_ALIGNMENT];
} Disposal;

void *evecs_unflatten(const evecs_component_info *info, const void *flat, const void *base) {
    const evecs_hooks *hooks = &info->hooks;
    Disposal *disposal = evecs_aligned_new(sizeof *disposal + info->size);
    disposal->drop = hooks->drop;
    disposal->user = hooks->user;
    void *value = disposal + 1;
    if (!base) base = info->default_value;
    if (hooks->copy) hooks->copy(value, base, hooks->user);
    else memcpy(value, base, info->size);
    if (!flat || (info->encoded ? hooks->decode(value, flat, hooks->user)
                                : evecs__fill(info->type, value, flat)))
        return value;
    evecs_value_free(value);
    return NULL;
}

void evecs_value_free(void *value) {
    if (!value) return;
    Disposal *disposal = (Disposal *)value - 1;
    if (disposal->drop) disposal->drop(value, disposal->user);
    evecs_aligned_free(disposal);
}

static void repoint(const evecs_type *type, const evecs_container *container) {
    for (; type && container; type = type->item) {
        if (!type->container) continue;
        ((evecs_type *)type)->container = container;
        container = container->item;
    }
}

void evecs__point_at_containers(const Component *component) {
    const evecs_type *type = component->info.type;
    for (uint32_t i = 0; component->containers && type && i < type->count; i++)
        repoint(type->members[i].type, component->containers[i]);
}
