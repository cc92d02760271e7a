// The event as an entity: reading and changing its components.
#include "listeners/world.h"

INLINE Fire *fire_of(const Store *store, evecs_id event) {
    Fire *fire = world_of(store)->fires.current;
    while (fire && fire->ctx.event != event) fire = fire->outer;
    return fire;
}

Archetype *evecs__event_archetype(const Store *store, evecs_id event) {
    const Fire *fire = fire_of(store, event);
    return fire ? fire->archetype : NULL;
}

void *evecs__event_value(const Store *store, evecs_id event, ComponentId component) {
    return fire_of(store, event)->values[component];
}

Archetype *evecs__without_dead_links(Store *store, const Fire *fire) {
    Archetype *archetype = fire->archetype;
    FOR_COLUMNS(column, fire->archetype) {
        ComponentId id = column->component;
        if (store->core.components[id]->info.link &&
            !record_of(store, *(evecs_id *)fire->values[id]))
            archetype = toggled(store, archetype, id);
    }
    return archetype;
}

evecs_access evecs__event_access(const Store *store, evecs_id event) {
    const Fire *fire = fire_of(store, event);
    if (store->core.mode & MODE_DRY && !(fire && fire->ctx.dry_run)) return EVECS_SKIP_WRITE;
    return is_being_edited(fire) ? EVECS_MAY_WRITE : EVECS_REFUSE_WRITE;
}

Arena *evecs__event_storage(Store *store, evecs_id event, const Component *component) {
    return evecs__storage_for(world_of(store), fire_of(store, event), component);
}

// A copy that lasts as long as the outcome.
void *evecs__keep_value(Fire *fire, const Component *component, const void *value) {
    fire->leftovers |= LEFT_VALUES;
    return evecs__copy_into(&fire->storage, component, value, 1);
}

static void forget_attached(Fire *fire, evecs_id component) {
    for (size_t i = arrlenu(fire->attached); i--;)
        if (fire->attached[i].component == component) arrdel(fire->attached, i);
}

// Returns whether the event had the component when it was fired.
INLINE bool toggle(Store *store, Fire *fire, ComponentId id) {
    if (!fire->as_fired) fire->as_fired = fire->archetype;
    fire->archetype = toggled(store, fire->archetype, id);
    return archetype_has(fire->as_fired, id);
}

NOINLINE void forget_removed(Fire *fire, evecs_id component) {
    for (size_t i = arrlenu(fire->removed); i--;)
        if (fire->removed[i] == component) arrdel(fire->removed, i);
}

INLINE void attach(Store *store, Fire *fire, const Component *component, const void *value) {
    ComponentId id = (ComponentId)component->info.id;
    void *data = component->info.size ? evecs__keep_value(fire, component, value) : NULL;
    if (UNLIKELY(id <= EVECS_TARGET && data)) memcpy(fire->values[id], data, sizeof(evecs_id));
    else fire->values[id] = data;
    arrput(fire->attached, ((evecs_value){id, data}));
    matches_may_have_changed(store);
}

NOINLINE void replace(Store *store, Fire *fire, const Component *component, const void *value) {
    // Not in place: the firer may have lent an entity's own link.
    if (component->info.link) {
        forget_attached(fire, component->info.id);
        attach(store, fire, component, value);
        return;
    }
    Arena *arena =
        owns_memory(component) ? evecs__storage_for(world_of(store), fire, component) : NULL;
    evecs__value_assign(component, fire->values[component->info.id], value, arena);
}

evecs_status evecs__event_put(Store *store, evecs_id event, evecs_id id, const void *value,
                              bool setting) {
    const char *call = setting ? "set a component" : "add a component";
    evecs_status status;
    Fire *fire = fire_of(store, event);
    if (!may_edit(store, fire, event, call, &status)) return status;
    const Component *component = component_at(&store->core, id);
    if (UNLIKELY(!component || component->reserved))
        return evecs__ordinary_component(&store->core, id, call), EVECS_INVALID;
    bool present = archetype_has(fire->archetype, id);
    if (present && !setting) return EVECS_OK;
    if (UNLIKELY(component->info.link) &&
        (status = evecs__check_link(store, event, component, value ? *(const evecs_id *)value : 0)))
        return status;

    if (present) {
        replace(store, fire, component, value);
    } else {
        if (UNLIKELY(toggle(store, fire, (ComponentId)id))) forget_removed(fire, id);
        attach(store, fire, component, value);
    }
    return EVECS_OK;
}

evecs_status evecs__event_remove(Store *store, evecs_id event, evecs_id id) {
    static const char call[] = "remove a component";
    evecs_status status;
    Fire *fire = fire_of(store, event);
    if (!may_edit(store, fire, event, call, &status)) return status;
    if (!evecs__ordinary_component(&store->core, id, call)) return EVECS_INVALID;
    if (!archetype_has(fire->archetype, id)) return EVECS_OK;
    if (id <= EVECS_TARGET) *(evecs_id *)fire->values[id] = 0;
    if (toggle(store, fire, (ComponentId)id)) arrput(fire->removed, id);
    forget_attached(fire, id);
    matches_may_have_changed(store);
    return EVECS_OK;
}
