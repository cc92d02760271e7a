// What an id names, and the values that it has.
#include "archetype/storage/storage.h"

#include <inttypes.h>

evecs_range evecs_range_of(evecs_id id) {
    if (id & EVENT_BIT) return EVECS_EVENT_ID;
    if (id & PREFAB_BIT) return EVECS_PREFAB_ID;
    if (id >= GENERATION_STEP) return EVECS_ENTITY_ID;
    return id ? EVECS_COMPONENT_ID : EVECS_NO_ID;
}

bool evecs_alive(const evecs_world *world, evecs_id entity) {
    const Store *store = store_of(world);
    return locate(store, entity).archetype->index != NOWHERE && !is_hidden(store, entity);
}

// A component that is not there may not be a component at all.
INLINE void check_absent(const Store *store, evecs_id component, const char *call) {
    if (UNLIKELY(component - 1 >= arrlenu(store->core.components) - 1))
        evecs__component(&store->core, component, call);
}

NOINLINE bool has_anywhere(const Store *store, evecs_id entity, evecs_id component) {
    check_absent(store, component, "test for a component");
    look_at(store, entity);
    return archetype_has(locate(store, entity).archetype, component);
}

bool evecs_has(const evecs_world *world, evecs_id entity, evecs_id component) {
    const Store *store = store_of(world);
    const Record *record = record_in(&store->entities, entity);
    if (UNLIKELY(!record || !component_at(&store->core, component)))
        return has_anywhere(store, entity, component);
    const Archetype *archetype = archetype_of(store, record);
    prefetch_archetype(archetype, -2, 2);
    return archetype_has(archetype, component);
}

NOINLINE void *get_anywhere(const Store *store, evecs_id entity, evecs_id component) {
    look_at(store, entity);
    Location location = locate(store, entity);
    void *value = value_at(store, &location, component);
    if (!value) return check_absent(store, component, "get a component"), NULL;
    if (LIKELY(!store->core.mode)) return value;
    // The caller may write through the pointer.
    if (evecs_access_to(world_of(store), entity) == EVECS_SKIP_WRITE)
        return store->hooks->scratch_copy((Store *)store, store->core.components[component], value);
    return value;
}

LINE_ALIGNED void *evecs_get(const evecs_world *world, evecs_id entity, evecs_id component) {
    const Store *store = store_of(world);
    if (LIKELY((uint32_t)entity < store->entities.readable)) {
        const Record *record = &store->entities.records[(uint32_t)entity];
        const Archetype *table = store->archetypes[record->table];
        const Slot *slot = slot_at(table, (size_t)component);
        if (LIKELY(record->generation == (uint32_t)(entity >> 32) &&
                   slot->component == component)) {
            // By number, since a tag's column is NULL.
            const Column *column = &table->columns[slot->column];
            uintptr_t value = (uintptr_t)column->data + (size_t)record->row * column->size;
            return (void *)value; // NOLINT(performance-no-int-to-ptr)
        }
    }
    return get_anywhere(store, entity, component);
}

size_t evecs_components_of(const evecs_world *world, evecs_id entity, evecs_id *out,
                           size_t capacity) {
    look_at(store_of(world), entity);
    const Archetype *archetype = locate(store_of(world), entity).archetype;
    ComponentId few[64], *ids = few;
    size_t count = archetype->component_count;
    if (count > sizeof few / sizeof *few) ids = evecs_realloc(NULL, count * sizeof *ids);
    count = evecs__list_by_birth(core_of(world), archetype->components, count, ids);
    for (size_t i = 0; out && i < MIN(capacity, count); i++) out[i] = ids[i];
    if (ids != few) evecs_free(ids);
    return count;
}

evecs_status evecs__stale(const Store *store, evecs_id id, const char *call) {
    const Core *core = &store->core;
    if (!id) return evecs__error(core, EVECS_STALE, "cannot %s: the id is 0, which is none", call);
    if (component_at(core, id))
        return evecs__error(core, EVECS_INVALID, "cannot %s: %s is a component, not an entity",
                            call, component_at(core, id)->info.name);
    if (id & EVENT_BIT && evecs_alive(world_of(store), id))
        return evecs__error(core, EVECS_INVALID, "cannot %s: it is an event in flight", call);
    return evecs__error(core, EVECS_STALE, "cannot %s: %s #%" PRIu64 " %s", call,
                        id & EVENT_BIT ? "event" : "entity", id,
                        id & EVENT_BIT ? "is over" : "is not alive");
}

evecs_access evecs_access_to(const evecs_world *world, evecs_id entity) {
    const Store *store = store_of(world);
    uint32_t mode = store->core.mode;
    if (mode & MODE_WATCHING) return EVECS_REFUSE_WRITE;
    if (entity & EVENT_BIT) return store->hooks->event_access(store, entity);
    if (mode & MODE_DRY) return EVECS_SKIP_WRITE;
    return mode & MODE_LOADING && !(entity & PREFAB_BIT) ? EVECS_REFUSE_WRITE : EVECS_MAY_WRITE;
}
