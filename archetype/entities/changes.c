// Changing one entity's components.
#include "archetype/entities/entities.h"

evecs_access evecs_access_to(const evecs_world *world, evecs_id entity) {
    const Store *store = store_of(world);
    uint32_t mode = store->core.mode;
    if (mode & MODE_WATCHING) return EVECS_REFUSE_WRITE;
    if (entity & EVENT_BIT) return store->hooks->event_access(store, entity);
    if (mode & MODE_DRY) return EVECS_SKIP_WRITE;
    return mode & MODE_LOADING && !(entity & PREFAB_BIT) ? EVECS_REFUSE_WRITE : EVECS_MAY_WRITE;
}

bool evecs__may_change(Store *store, evecs_id id, const char *call, evecs_status *status) {
    *status = EVECS_OK;
    uint32_t mode = store->core.mode;
    if (LIKELY(!mode && record_of(store, id))) return true;

    evecs_access access = evecs_access_to(world_of(store), id);
    bool barred = mode & (MODE_PARALLEL | MODE_WATCHING) || access == EVECS_SKIP_WRITE;
    if (!barred && access == EVECS_MAY_WRITE && (id & EVENT_BIT || record_of(store, id)))
        return true;
    if (!barred && !evecs_alive(world_of(store), id)) *status = evecs__stale(store, id, call);
    else if (barred || !(id & EVENT_BIT)) *status = evecs__refuse(&store->core, call);
    else
        *status = evecs__error(&store->core, EVECS_READ_ONLY,
                               "cannot %s: only the edit stage may change an event, and none may "
                               "change a lifecycle event",
                               call);
    return false;
}

// The component that `call` may go on to change, or NULL.
static const Component *begin_change(Store *store, evecs_id id, evecs_id component_id,
                                     const char *call, evecs_status *status) {
    if (!evecs__may_change(store, id, call, status)) return NULL;
    const Component *component = evecs__ordinary_component(&store->core, component_id, call);
    if (!component) *status = EVECS_INVALID;
    else if (id & PREFAB_BIT) store->hooks->prefab_changing(store, id);
    return component;
}

static evecs_status put(Store *store, evecs_id id, const Component *component, const void *value,
                        bool setting) {
    if (component->info.link) {
        evecs_status status =
            evecs__check_link(store, id, component, value ? *(const evecs_id *)value : 0);
        if (status) return status;
    }
    if (id & EVENT_BIT) {
        store->hooks->event_set(store, id, component, value);
        return EVECS_OK;
    }
    bool adding =
        store->lifecycle->listeners && !evecs_has(world_of(store), id, component->info.id);
    ComponentId added = adding ? component->events[CHANGE_ADDED] : 0;
    if (!is_heard(store, added, id) &&
        !(setting && is_heard(store, component->events[CHANGE_SET], id))) {
        evecs__put(store, id, component, value);
        settle_if_due(store);
        return EVECS_OK;
    }
    evecs_status status = store->hooks->may_announce(store, "change a component");
    if (status) return status;
    evecs__put(store, id, component, value);
    hold(store);
    announce(store, added, id);
    if (setting && evecs_has(world_of(store), id, component->info.id))
        announce(store, component->events[CHANGE_SET], id);
    let_go(store);
    return EVECS_OK;
}

NOINLINE evecs_status put_checked(Store *store, evecs_id id, evecs_id component_id,
                                  const void *value, bool setting) {
    evecs_status status;
    const Component *component = begin_change(
        store, id, component_id, setting ? "set a component" : "add a component", &status);
    if (!component) return status;
    if (!setting && archetype_has(locate(store, id).archetype, component_id)) return EVECS_OK;
    return put(store, id, component, value, setting);
}

// Whether it is a component whose changes take no more than moving bytes.
INLINE const Component *plain_component(const Store *store, evecs_id id) {
    const Component *component = component_at(&store->core, id);
    return component && !(component->managed | component->reserved | component->info.link)
               ? component
               : NULL;
}

INLINE evecs_status put_quickly(Store *store, evecs_id id, evecs_id component_id, const void *value,
                                bool setting) {
    Record *record = record_in(&store->entities, id);
    const Component *component = plain_component(store, component_id);
    if (UNLIKELY(!record || record->table < ROOT || !component ||
                 store->core.mode | store->lifecycle->listeners))
        return put_checked(store, id, component_id, value, setting);

    Archetype *from = store->archetypes[record->table];
    uint16_t slot = slot_of(from, component_id);
    if (slot == ABSENT && !store->core.depth) {
        Archetype *to = toggled(store, from, (ComponentId)component_id);
        move_row(store, id, record, from, to, component, value);
        settle_if_due(store);
    } else if (slot == ABSENT) {
        evecs__attach(store, id, component, value);
    } else if (setting && slot != TAG) {
        void *to = cell(&from->columns[slot], record->row);
        if (to != value)
            copy_bytes(to, value ? value : component->info.default_value, component->info.size);
    }
    return EVECS_OK;
}

evecs_status evecs_add(evecs_world *world, evecs_id entity, evecs_id component) {
    return put_quickly(store_of(world), entity, component, NULL, false);
}

evecs_status evecs_set(evecs_world *world, evecs_id entity, evecs_id component, const void *value) {
    return put_quickly(store_of(world), entity, component, value, true);
}

NOINLINE evecs_status remove_checked(Store *store, evecs_id id, evecs_id component_id) {
    static const char call[] = "remove a component";
    evecs_status status;
    const Component *component = begin_change(store, id, component_id, call, &status);
    if (!component) return status;
    if (!archetype_has(locate(store, id).archetype, component_id)) return EVECS_OK;
    if (id & EVENT_BIT) {
        store->hooks->event_remove(store, id, component);
        return EVECS_OK;
    }
    if (is_heard(store, component->events[CHANGE_REMOVING], id))
        status = store->hooks->may_announce(store, call);
    if (!status) evecs__remove(store, id, component);
    return status;
}

evecs_status evecs_remove(evecs_world *world, evecs_id entity, evecs_id component) {
    Store *store = store_of(world);
    Record *record = record_in(&store->entities, entity);
    if (UNLIKELY(!record || record->table < ROOT || !plain_component(store, component) ||
                 !is_idle(store)))
        return remove_checked(store, entity, component);
    Archetype *from = store->archetypes[record->table];
    if (!archetype_has(from, component)) return EVECS_OK;
    move_row(store, entity, record, from, toggled(store, from, (ComponentId)component), NULL, NULL);
    settle_if_due(store);
    return EVECS_OK;
}

evecs_status evecs_set_name(evecs_world *world, evecs_id entity, const char *name) {
    static const char call[] = "name an entity";
    Store *store = store_of(world);
    evecs_status status;
    if (!evecs__may_change(store, entity, call, &status)) return status;
    if (entity & EVENT_BIT) return evecs__stale(store, entity, call);
    if (name && evecs_lookup(world, name) == entity) return EVECS_OK;
    if (entity & PREFAB_BIT) status = store->hooks->may_discard_prefab(store, entity, call);
    if (!status && name) status = evecs__check_name(&store->core, name, "an entity");
    if (!status && name) status = evecs__check_name_free(&store->core, name);
    if (status) return status;
    evecs__name(&store->core, entity, name);
    edit_details(store, entity)->traits |= NAMED;
    return EVECS_OK;
}
