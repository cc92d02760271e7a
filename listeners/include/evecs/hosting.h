// What mod loaders and save formats are built on. Most programs use the add-ons instead.
// Include <evecs.h> rather than this file.
#pragma once

#include <evecs/rules.h>

// One version of a mod's code. Whatever it or its rules register belongs to it.
typedef struct evecs_mod_desc {
    const char *name; // no colon, and not "host"
    const char *version;

    // Registers components, prefabs, queries and rules, and may disable rules; every other change
    // is refused. The load fails if this returns false or an error reaches the handler meanwhile.
    bool (*load)(evecs_world *world, void *user);

    // Called exactly once, even if the load fails or is refused: when this version is unloaded or
    // replaced, none of its code is running and no component's hooks are its own. Must not change
    // the world, but may free queries; the version's other queries are freed afterwards.
    void (*release)(void *user);
    void *user;
} evecs_mod_desc;

// Loads a mod, or replaces the loaded one of that name, keeping its place in the order, its
// systems' read positions and its prefabs' ids. A failure leaves things as they were and returns
// EVECS_FAILED; evecs_last_error is then the load's first error. Not inside callbacks.
EVECS_API evecs_status evecs_mod_load(evecs_world *world, const evecs_mod_desc *desc);

// Removes the mod's rules and lifts what it disabled. Components and prefabs stay. Allowed in
// callbacks.
EVECS_API evecs_status evecs_mod_unload(evecs_world *world, const char *name);

typedef struct evecs_mod_info {
    const char *name, *version;
} evecs_mod_info;

// Loaded mods in load order, without the host. Past the last, `name` is NULL.
EVECS_API evecs_mod_info evecs_mod_at(const evecs_world *world, size_t index);

// The mod that is loading or whose rule is running, else "host".
EVECS_API const char *evecs_current_mod(const evecs_world *world);

// Whether any callback is running, a mod's `load` included.
EVECS_API bool evecs_in_callback(const evecs_world *world);

// Keeps an add-on's state with its world. `destroy` runs at the start of evecs_world_free, latest
// first, while the world still works. Setting NULL forgets the state without destroying it.
EVECS_API void evecs_addon_set(evecs_world *world, const char *key, void *state,
                               void (*destroy)(void *state));
EVECS_API void *evecs_addon_get(const evecs_world *world, const char *key);

// All that a save needs besides the entities' names and components.
typedef struct evecs_snapshot {
    uint64_t tick;
    const evecs_id *entities; // every ordinary entity, in an order that reproduces iteration
    size_t entity_count;
    const evecs_id *free_ids; // that the next spawns get, last first
    size_t free_count;
    const char *const *setups; // full names of the setup systems that have run
    size_t setup_count;
} evecs_snapshot;

// Calls `use` with a snapshot; it may read the world but not change it. Not inside callbacks.
EVECS_API evecs_status evecs_snapshot_take(evecs_world *world,
                                           void (*use)(const evecs_snapshot *snapshot, void *user),
                                           void *user);

// Checks the snapshot's ids, and changes nothing if they are unsound. Otherwise replaces all
// ordinary entities with the snapshot's, bare, and empties the queues. `fill` then names them and
// sets their components, finishing each entity before the next, in order; it must not fail, spawn
// or despawn. Raises no lifecycle events. Links from prefabs to entities, and bound listeners, stay
// where their entity's id does. Not inside callbacks.
EVECS_API evecs_status evecs_snapshot_restore(evecs_world *world, const evecs_snapshot *snapshot,
                                              void (*fill)(evecs_world *world, void *user),
                                              void *user);
