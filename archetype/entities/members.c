// Editing one member of an entity's or an event's component.
#include "archetype/entities/entities.h"

typedef struct Edit {
    void *at; // NULL when the call must not go on
    const evecs_type *type;
    Arena *arena;
    evecs_status status;
} Edit;

static const char *kind_text(evecs_kind kind) { return kind == EVECS_STRING ? "string" : "list"; }

// `kind` is EVECS_STRING or EVECS_LIST_OF to insist on that, or EVECS_STRUCT for any.
INLINE Edit begin_edit(Store *store, evecs_id id, evecs_id component_id, const char *path,
                       evecs_kind kind) {
    static const char call[] = "edit a member";
    const Core *core = &store->core;
    Edit edit = {0};
    if (!evecs__may_change(store, id, call, &edit.status)) return edit;
    const Component *component = evecs__ordinary_component(core, component_id, call);
    if (!component) return (Edit){.status = EVECS_INVALID};
    const char *name = component->info.name;
    if (id & PREFAB_BIT) store->hooks->prefab_used(store, id);
    Location location = locate(store, id);
    if (!archetype_has(location.archetype, component_id))
        return (Edit){.status = evecs__error(core, EVECS_INVALID, "cannot %s: the %s has no %s",
                                             call, id & EVENT_BIT ? "event" : "entity", name)};

    void *value = value_at(store, &location, component_id);
    edit.at = evecs__member(core, component, value, path, NULL, &edit.type);
    if (!edit.at) return (Edit){.status = core->error.status};
    if (kind != EVECS_STRUCT && edit.type->kind != kind)
        return (Edit){.status = evecs__error(core, EVECS_INVALID, "%s.%s is not a %s", name, path,
                                             kind_text(kind))};
    if (id & EVENT_BIT && edit.type->owns_memory && !edit.type->flat)
        edit.arena = store->hooks->event_storage(store, id, component);
    if (edit.arena) edit.at = evecs__member(core, component, value, path, edit.arena, &edit.type);
    return edit;
}

static evecs_status container_failed(const Core *core) {
    return evecs__error(core, EVECS_FAILED, "cannot edit a member: its container has refused");
}

// A caller gives a string or a list in the C form, though a container's has more room, flat or not.
static size_t given_size(const evecs_type *type) {
    if (type->kind == EVECS_STRING) return sizeof(const char *);
    return type->kind == EVECS_LIST_OF ? sizeof(evecs_list) : type->size;
}

// For a member with hooks or containers. `flat` may point into it, so that is copied first.
static void *set_aside(Arena *arena, const evecs_type *type, const void *flat) {
    void *copy = memset(evecs__arena_take(arena, type->size), 0, type->size);
    evecs__copy(evecs_flat_type(type), copy, memcpy(copy, flat, given_size(type)), arena);
    return copy;
}

static evecs_status assign_member(const Core *core, Edit edit, const void *value) {
    if (!edit.type->flat && given_size(edit.type) == edit.type->size)
        return evecs__assign(edit.type, edit.at, value, edit.arena), EVECS_OK;
    Arena arena = {0};
    value = set_aside(&arena, edit.type, value);
    if (!edit.type->flat) evecs__assign(edit.type, edit.at, value, edit.arena);
    bool filled = !edit.type->flat || evecs__fill(edit.type, edit.at, value);
    evecs__arena_free(&arena);
    return filled ? EVECS_OK : container_failed(core);
}

static evecs_status resize_container(const Core *core, Edit edit, size_t count, const void *item) {
    Arena arena = {0};
    const evecs_type *type = edit.type;
    if (item) item = set_aside(&arena, type->item, item);
    bool filled =
        type->container->resize(edit.at, count) &&
        (!item || evecs__fill(type->item, evecs_part_at(type, edit.at, count - 1).value, item));
    evecs__arena_free(&arena);
    return filled ? EVECS_OK : container_failed(core);
}

evecs_status evecs_set_member(evecs_world *world, evecs_id entity, evecs_id component,
                              const char *path, const void *value) {
    if (!value)
        return evecs__error(core_of(world), EVECS_INVALID, "a member's value cannot be NULL");
    Edit edit = begin_edit(store_of(world), entity, component, path, EVECS_STRUCT);
    return edit.at ? assign_member(core_of(world), edit, value) : edit.status;
}

evecs_status evecs_set_string(evecs_world *world, evecs_id entity, evecs_id component,
                              const char *path, const char *text) {
    Edit edit = begin_edit(store_of(world), entity, component, path, EVECS_STRING);
    return edit.at ? assign_member(core_of(world), edit, (const void *)&text) : edit.status;
}

static evecs_status resize(const Core *core, Edit edit, size_t count, const void *item) {
    if (count > EVECS_MAX_LIST_BYTES / edit.type->item->size)
        return evecs__error(core, EVECS_LIMIT, "a list cannot grow past %d bytes",
                            EVECS_MAX_LIST_BYTES);
    if (edit.type->container) return resize_container(core, edit, count, item);
    Arena arena = {0};
    const evecs_type *type = edit.type->item;
    if (item && given_size(type) < type->size) item = set_aside(&arena, type, item);
    evecs__list_resize(core, edit.type, edit.at, (uint32_t)count, item, edit.arena);
    evecs__arena_free(&arena);
    return EVECS_OK;
}

evecs_status evecs_append(evecs_world *world, evecs_id entity, evecs_id component, const char *path,
                          const void *item) {
    Edit edit = begin_edit(store_of(world), entity, component, path, EVECS_LIST_OF);
    if (!edit.at) return edit.status;
    return resize(core_of(world), edit, (size_t)evecs_part_count(edit.type, edit.at) + 1, item);
}

evecs_status evecs_resize(evecs_world *world, evecs_id entity, evecs_id component, const char *path,
                          size_t count) {
    Edit edit = begin_edit(store_of(world), entity, component, path, EVECS_LIST_OF);
    return edit.at ? resize(core_of(world), edit, count, NULL) : edit.status;
}
