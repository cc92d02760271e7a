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
static Edit begin_edit(Store *store, evecs_id id, evecs_id component_id, const char *path,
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
    if (id & EVENT_BIT && edit.type->owns_memory)
        edit.arena = store->hooks->event_storage(store, id, component);
    if (edit.arena) edit.at = evecs__member(core, component, value, path, edit.arena, &edit.type);
    return edit;
}

evecs_status evecs_set_member(evecs_world *world, evecs_id entity, evecs_id component,
                              const char *path, const void *value) {
    if (!value)
        return evecs__error(core_of(world), EVECS_INVALID, "a member's value cannot be NULL");
    Edit edit = begin_edit(store_of(world), entity, component, path, EVECS_STRUCT);
    if (edit.at) evecs__assign(edit.type, edit.at, value, edit.arena);
    return edit.status;
}

evecs_status evecs_set_string(evecs_world *world, evecs_id entity, evecs_id component,
                              const char *path, const char *text) {
    Edit edit = begin_edit(store_of(world), entity, component, path, EVECS_STRING);
    if (edit.at) evecs__assign(edit.type, edit.at, &text, edit.arena);
    return edit.status;
}

static evecs_status resize(const Core *core, Edit edit, size_t count, const void *item) {
    if (count > EVECS_MAX_LIST_BYTES / edit.type->item->size)
        return evecs__error(core, EVECS_LIMIT, "a list cannot grow past %d bytes",
                            EVECS_MAX_LIST_BYTES);
    evecs__list_resize(core, edit.type, edit.at, (uint32_t)count, item, edit.arena);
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
