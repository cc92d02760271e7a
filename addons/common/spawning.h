// Spawning from values that a script or a request gave.
#pragma once

#include <evecs.h>

// Stops early if a listener despawns the entity.
static inline bool set_values(evecs_world *world, evecs_id entity, const evecs_value *values,
                              size_t count) {
    for (size_t i = 0; i < count && evecs_alive(world, entity); i++)
        if (evecs_set(world, entity, values[i].component, values[i].data) != EVECS_OK) return false;
    return true;
}

// `prefab` and `name` are optional. Returns 0 after an error, and then leaves no entity. One that
// it returns may have been despawned by a listener.
static inline evecs_id spawn_named(evecs_world *world, evecs_id prefab, const char *name,
                                   const evecs_value *values, size_t count) {
    if (name && evecs_lookup(world, name)) {
        evecs_report(world, EVECS_TAKEN, "the name '%s' is taken", name);
        return 0;
    }
    evecs_id entity =
        prefab ? evecs_spawn_from(world, prefab) : evecs_spawn_with(world, values, count);
    if (!entity) return 0;
    bool named = !name || !evecs_alive(world, entity) || !evecs_set_name(world, entity, name);
    if (named && (!prefab || set_values(world, entity, values, count))) return entity;
    evecs_despawn(world, entity);
    return 0;
}
