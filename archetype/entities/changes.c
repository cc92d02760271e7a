// Changing one entity's components.
#include "archetype/entities/entities.h"

bool evecs__may_change(Store *store, evecs_id id, const char *call, evecs_status *status) {
    *status = EVECS_OK;
    uint32_t mode = store->core.mode;
    if (LIKELY(!mode && record_of(store, id))) return true;

    evecs_access access = evecs_access_to(world_of(store), id);
    bool barred = mode & (MODE_PARALLEL | MODE_WATCHING) || access == EVECS_SKIP_WRITE;
    if (!barred && access == EVECS_MAY_WRITE &&
        (id & EVENT_BIT || evecs_alive(world_of(store), id)))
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
    else if (id & PREFAB_BIT) store->hooks->prefab_used(store, id);
    return component;
}

static bool has(const Store *store, evecs_id id, const Component *component) {
    return archetype_has(locate(store, id).archetype, component->info.id);
}

static void replace_and_announce(Store *store, evecs_id id, const Component *component,
                                 const void *value) {
    _Alignas(EVECS_MAX_ALIGNMENT) char room[128];
    Location location = locate(store, id);
    const void *now = value_at(store, &location, component->info.id);
    void *old = !now                                  ? NULL
                : component->info.size <= sizeof room ? room
                                                      : evecs_aligned_new(component->info.size);
    if (old) evecs__value_copy(component, old, now, NULL);
    evecs__put(store, id, component, value);
    hold(store);
    store->lifecycle->replaced = (evecs_value){component->info.id, old};
    announce(store, component->events[CHANGE_SET], id, EVERYONE);
    store->lifecycle->replaced.component = 0;
    if (old) evecs__value_drop(component, old);
    if (old != room) evecs_aligned_free(old);
    let_go(store);
}

// Those who hear Leaving may despawn the entity, or what the value points at.
static bool put_after_leaving(Store *store, evecs_id id, const Component *component,
                              const void *value) {
    if (!record_of(store, id)) return false;
    evecs_id target = component->info.link ? *(const evecs_id *)value : 0;
    if (target && evecs__check_link(store, id, component, target)) return false;
    evecs__put(store, id, component, value);
    return true;
}

static evecs_status put_and_announce(Store *store, evecs_id id, const Component *component,
                                     const void *value, bool setting) {
    bool adding = !has(store, id, component);
    ComponentId added = adding ? component->events[CHANGE_ADDED] : 0;
    Audience crossers = adding ? crossing_audience(store, component, id) : 0;
    ComponentId set = setting ? component->events[CHANGE_SET] : 0;
    if (may_be_too_deep(store) &&
        (audience_for(store, added, id) | audience_for(store, set, id) | crossers) & LISTENERS) {
        evecs_status status = store->hooks->may_announce(store, "change a component");
        if (status) return status;
    }
    if (set && !adding && component->originals) {
        replace_and_announce(store, id, component, value);
        return EVECS_OK;
    }
    uint32_t depth = store->core.depth;
    size_t crossing = NO_CROSSING;
    bool put = true;
    if (UNLIKELY(crossers)) {
        if (evecs__is_crossing(store, id, (ComponentId)component->info.id)) return EVECS_OK;
        if (value && (component->managed || component->info.link)) {
            value = evecs__copy_into(&store->staging, component, value, 1);
            unsettle(store);
        }
        crossing = evecs__begin_crossing(store, id, (ComponentId)component->info.id);
        put = put_after_leaving(store, id, component, value);
        evecs__make_crossing(store, crossing);
    } else {
        evecs__put(store, id, component, value);
    }
    evecs_status status = put || !record_of(store, id) ? EVECS_OK : store->core.error.status;
    hold(store);
    if (put) announce(store, added, id, EVERYONE);
    // Those listeners may have added the first one for this.
    if (setting && put && has(store, id, component))
        announce(store, component->events[CHANGE_SET], id, EVERYONE);
    evecs__end_crossing(store, crossing);
    end_call(store, depth);
    return status;
}

NOINLINE evecs_status put_checked(Store *store, evecs_id id, evecs_id component_id,
                                  const void *value, bool setting) {
    evecs_status status;
    const Component *component = begin_change(
        store, id, component_id, setting ? "set a component" : "add a component", &status);
    if (!component || (!setting && has(store, id, component))) return status;
    if (component->info.link)
        status = evecs__check_link(store, id, component, value ? *(const evecs_id *)value : 0);
    if (status) return status;
    if (id & PREFAB_BIT) count_prefab_set(store, id, component);
    if (is_heard(component, CHANGE_ADDED) || is_heard(component, CHANGE_SET))
        return put_and_announce(store, id, component, value, setting);
    evecs__put(store, id, component, value);
    settle_if_due(store);
    return EVECS_OK;
}

// The record of an ordinary entity that is in its table, if the component is one whose change takes
// no more than moving bytes and that has none of these `cares`. Else NULL.
INLINE Record *plain_change(const Store *store, evecs_id id, evecs_id component, uint32_t cares) {
    Component *const *components = store->core.components;
    Record *record = record_in(&store->entities, id);
    bool plain = record && record->table >= ROOT && !store->core.mode &&
                 component - 1 < stbds_header(components)->length - 1 &&
                 !(components[component]->cares & (cares | SPECIAL));
    return LIKELY(plain) ? record : NULL;
}

// Outside callbacks.
INLINE evecs_status toggle_plain(Store *store, evecs_id id, Record *record,
                                 const Component *component, bool adding, const void *value) {
    Archetype *from = store->archetypes[record->table];
    if (UNLIKELY(from->parents || from->moves)) evecs__toggle(store, id, component, value);
    else
        move_row(store, &store->entities, id, record, from,
                 toggled(store, from, (ComponentId)component->info.id), adding ? component : NULL,
                 value);
    settle_if_due(store);
    return EVECS_OK;
}

// Calls of their own, so that the checks before them need save no registers.
NOINLINE evecs_status add_plain(Store *store, evecs_id id, Record *record,
                                const Component *component, const void *value) {
    return toggle_plain(store, id, record, component, true, value);
}

NOINLINE evecs_status remove_plain(Store *store, evecs_id id, Record *record,
                                   const Component *component) {
    return toggle_plain(store, id, record, component, false, NULL);
}

INLINE evecs_status put_elsewhere(Store *store, evecs_id id, evecs_id component, const void *value,
                                  bool setting) {
    return id & EVENT_BIT ? store->hooks->event_put(store, id, component, value, setting)
                          : put_checked(store, id, component, value, setting);
}

INLINE evecs_status put(Store *store, evecs_id id, evecs_id component_id, const void *value,
                        bool setting) {
    Record *record = plain_change(store, id, component_id, 0);
    if (UNLIKELY(!record)) return put_elsewhere(store, id, component_id, value, setting);
    const Component *component = store->core.components[component_id];
    const Archetype *table = store->archetypes[record->table];
    uint16_t slot = slot_of(table, component_id);
    bool set_is_heard = setting && is_heard(component, CHANGE_SET);
    if (slot == ABSENT)
        return UNLIKELY(set_is_heard || is_heard(component, CHANGE_ADDED))
                   ? put_checked(store, id, component_id, value, setting)
               : store->core.depth ? evecs__stage_toggle(store, id, record, component, value)
                                   : add_plain(store, id, record, component, value);
    if (UNLIKELY(set_is_heard) && (component->originals || may_be_too_deep(store)))
        return put_checked(store, id, component_id, value, setting);
    if (setting && slot != TAG)
        copy_bytes(cell(&table->columns[slot], record->row),
                   value ? value : component->info.default_value, component->info.size);
    if (UNLIKELY(set_is_heard)) announce(store, component->events[CHANGE_SET], id, EVERYONE);
    return EVECS_OK;
}

evecs_status evecs_add(evecs_world *world, evecs_id entity, evecs_id component) {
    return put(store_of(world), entity, component, NULL, false);
}

evecs_status evecs_set(evecs_world *world, evecs_id entity, evecs_id component, const void *value) {
    return put(store_of(world), entity, component, value, true);
}

NOINLINE evecs_status remove_checked(Store *store, evecs_id id, evecs_id component_id) {
    static const char call[] = "remove a component";
    if (id & EVENT_BIT) return store->hooks->event_remove(store, id, component_id);
    evecs_status status;
    const Component *component = begin_change(store, id, component_id, call, &status);
    if (!component || !has(store, id, component)) return status;
    if (may_be_too_deep(store) && (audience_for(store, component->events[CHANGE_REMOVING], id) |
                                   crossing_audience(store, component, id)) &
                                      LISTENERS)
        status = store->hooks->may_announce(store, call);
    if (!status) evecs__remove(store, id, component);
    return status;
}

evecs_status evecs_remove(evecs_world *world, evecs_id entity, evecs_id component) {
    Store *store = store_of(world);
    Record *record = plain_change(store, entity, component, 1U << CHANGE_REMOVING);
    // A removal that is under way is left to finish.
    if (UNLIKELY(!record || (store->core.depth && arrlenu(store->lifecycle->removals))))
        return remove_checked(store, entity, component);
    if (slot_of(store->archetypes[record->table], component) == ABSENT) return EVECS_OK;
    const Component *removed = store->core.components[component];
    return store->core.depth ? evecs__stage_toggle(store, entity, record, removed, NULL)
                             : remove_plain(store, entity, record, removed);
}

evecs_status evecs_set_name(evecs_world *world, evecs_id entity, const char *name) {
    static const char call[] = "name an entity";
    Store *store = store_of(world);
    evecs_status status;
    if (!evecs__may_change(store, entity, call, &status)) return status;
    if (entity & EVENT_BIT) return evecs__stale(store, entity, call);
    if (entity == EVECS_WORLD_ENTITY)
        return evecs__error(&store->core, EVECS_INVALID, "cannot name the world's own entity");
    if (entity & PREFAB_BIT) return store->hooks->name_prefab(store, entity, name);
    if (name && evecs_find_entity(world, name) == entity) return EVECS_OK;
    status = evecs__check_entity_name(store, name);
    if (!status) evecs__name_entity(store, entity, name);
    return status;
}

evecs_status evecs__check_entity_name(const Store *store, const char *name) {
    evecs_status status = name ? evecs__check_name(&store->core, name, "an entity") : EVECS_OK;
    if (status || !evecs_find_entity(world_of(store), name)) return status;
    return evecs__error(&store->core, EVECS_TAKEN, "the name '%s' is taken by an entity", name);
}

void evecs__name_entity(Store *store, evecs_id entity, const char *name) {
    evecs__name(&store->core, entity, name);
    edit_details(store, entity)->traits |= NAMED;
}
