// The calls that change entities: their checks, and the lifecycle events that they raise.
#pragma once

#include "archetype/links/links.h"
#include "archetype/storage/rows.h"

typedef struct Removal {
    evecs_id entity;
    ComponentId component;
} Removal;

typedef struct Lifecycle {
    uint32_t listeners;         // patterns that name a lifecycle event
    uint32_t removal_listeners; // those of them that a despawn could concern
    uint32_t max_depth;         // of nested events
    bool quiet;                 // no lifecycle events for now

    evecs_id *doomed;    // by despawn_later
    Removal *announcing; // removals that listeners are being told of
    struct Doom *cascade;
    Edge *found_edges; // scratch
} Lifecycle;

// Whether a change can skip staging, guards and lifecycle events.
INLINE bool is_idle(const Store *store) {
    return !(store->core.depth | store->core.mode | store->lifecycle->listeners);
}

// Whether a lifecycle event about that entity would be heard.
static inline bool is_heard(const Store *store, ComponentId kind, evecs_id entity) {
    return store->lifecycle->listeners && kind && store->core.components[kind]->listeners &&
           !store->lifecycle->quiet && evecs_range_of(entity) == EVECS_ENTITY_ID;
}

static inline void announce(Store *store, ComponentId kind, evecs_id entity) {
    if (is_heard(store, kind, entity) && record_of(store, entity))
        store->hooks->announce(store, kind, entity);
}

// changes.c. False when the call must not go on: *status then says why, or is OK in a dry run.
bool evecs__may_change(Store *store, evecs_id id, const char *call, evecs_status *status);

// spawn.c
evecs_id evecs__spawn_unannounced(Store *store, Archetype *table, const evecs_value *values,
                                  size_t count);
evecs_status evecs__may_spawn(Store *store, const Archetype *table, size_t entities);
void evecs__announce_spawn(Store *store, evecs_id id, const evecs_value *values, size_t count);

// despawn.c
void evecs__remove(Store *store, evecs_id id, const Component *component);
void evecs__despawn(Store *store, evecs_id id);
void evecs__destroy(Store *store, evecs_id id); // with no announcement and no cascade
void evecs__despawn_doomed(Store *store);
void evecs__lifecycle_free(Lifecycle *lifecycle);

// prefabs.c. `name` is free, or NULL.
evecs_id evecs__new_prefab(Store *store, const char *name);

// snapshots.c
evecs_status evecs__check_ids(const Store *store, const evecs_id *ids, size_t count,
                              const evecs_id *free_ids, size_t free_count);
void evecs__list_entities(const Store *store, evecs_id **ids);
void evecs__restore_ids(Store *store, const evecs_id *ids, size_t count, const evecs_id *free_ids,
                        size_t free_count);
void evecs__restore_order(Store *store, const evecs_id *ids, size_t count);
