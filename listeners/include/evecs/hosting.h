// What mod loaders are built on. Most programs use the add-ons instead.
// Include <evecs.h> rather than this file.
#pragma once

#include <evecs/rules.h>

// A place in the order of mods. It lasts as long as its world.
typedef struct evecs_seat evecs_seat;

// Makes one just after `previous`, or with NULL after all that is registered so far.
EVECS_API const evecs_seat *evecs_seat_after(evecs_world *world, const evecs_seat *previous);

// One version of a mod's code. Whatever it or its rules register belongs to it, and goes with it.
typedef struct evecs_mod_desc {
    const char *name; // no colon, and not "host"
    const char *version;

    // Registers components, prefabs, queries and rules, and may disable rules; every other change
    // is refused. It sees only what the host and the mods before it have registered. The load fails
    // if this returns false or an error reaches the handler meanwhile.
    bool (*load)(evecs_world *world, void *user);

    // Called exactly once, even if the load fails or is refused: when this version is unloaded or
    // replaced, none of its code is running and no component's hooks are its own. Must not change
    // the world, but may free queries; the version's other queries are freed afterwards.
    void (*release)(void *user);
    void *user;

    // The rest is optional. Lists are as EVECS_NAMES makes them, and are copied.
    const char *const *depends, *const *optional_depends; // whose names it may write bare
    const char *const *formerly;                          // mods whose data it takes over

    // NULL: a new one at the end. But a mod that is running, or that others have depended on, keeps
    // its own, unless a mod that it depends on sits later.
    const evecs_seat *seat;
    bool scripted; // no layout is compiled into it

    // Calls evecs_mod_load for the same code, afresh. That is asked for when a save is loaded into
    // a running world, and when something that `load` looked at has changed. Without it, the mod
    // runs on, and its edits to prefabs stand as the values that it left.
    evecs_status (*restart)(evecs_world *world, void *user);

    // Told why, when the engine unloads the mod of its own accord.
    void (*stopped)(evecs_world *world, const char *reason, void *user);
} evecs_mod_desc;

// Loads a mod, or replaces the loaded one of that name, keeping its systems' read positions and the
// ids of its components and prefabs. A failure leaves things as they were and returns EVECS_FAILED;
// evecs_last_error is then the load's first error. After evecs_mod_changes_begin, a migration
// without a component runs at the end, so only `stopped` hears of its failure. Not inside
// callbacks.
EVECS_API evecs_status evecs_mod_load(evecs_world *world, const evecs_mod_desc *desc);

// The mod, or "host", whose hold on an old layout made the latest evecs_mod_load fail; else NULL.
EVECS_API const char *evecs_mod_in_the_way(const evecs_world *world);

// Removes the mod's rules and prefabs, and lifts what it disabled. Its components lie dormant.
// Allowed in callbacks: the rules then go at once, and the rest before the next tick.
EVECS_API evecs_status evecs_mod_unload(evecs_world *world, const char *name);

// Between these two, loads and unloads count as one change: mods that they concern restart once,
// and start systems run at the end. Load in the order of seats. Pairs nest.
EVECS_API void evecs_mod_changes_begin(evecs_world *world);
EVECS_API void evecs_mod_changes_end(evecs_world *world);

// Inside the outermost pair: restarts and migrates now, which may stop mods, and goes on.
EVECS_API void evecs_mod_changes_settle(evecs_world *world);

// Rises whenever a name may have come to mean something else, or a component has another layout.
EVECS_API uint64_t evecs_names_version(const evecs_world *world);

typedef struct evecs_mod_info {
    const char *name, *version;
    const char *const *formerly; // ends with NULL
} evecs_mod_info;

// Loaded mods in load order, without the host. Past the last, `name` is NULL.
EVECS_API evecs_mod_info evecs_mod_at(const evecs_world *world, size_t index);

// The same by name, or all NULL. To a mod that is loading, those after it are not there yet.
EVECS_API evecs_mod_info evecs_mod_named(const evecs_world *world, const char *name);

// The mod that is loading or whose rule is running, else "host".
EVECS_API const char *evecs_current_mod(const evecs_world *world);

// Private.
typedef struct evecs_actor {
    const char *mod;
    const void *within;
} evecs_actor;

// Makes a loaded mod, or "host", the current one for the caller's own calls: it owns what they
// register, and names mean what they mean to it. Give the result to evecs_act_end. Pairs nest.
EVECS_API evecs_actor evecs_act_as(evecs_world *world, const char *mod);
EVECS_API void evecs_act_end(evecs_world *world, evecs_actor outer);

// Whether any callback is running, a mod's `load` included.
EVECS_API bool evecs_in_callback(const evecs_world *world);

// Whether the caller is a mod's `load`, or something that it has called.
EVECS_API bool evecs_is_loading(const evecs_world *world);

// Calls `run` as a callback that may read the world but not change it.
EVECS_API void evecs_watch(evecs_world *world, void (*run)(void *user), void *user);

// Keeps an add-on's state with its world, for the current mod. `destroy` runs just before that
// version is released, or else at the start of evecs_world_free, latest first, while the world
// still works. Setting NULL forgets the state without destroying it.
EVECS_API void evecs_addon_set(evecs_world *world, const char *key, void *state,
                               void (*destroy)(void *state));
EVECS_API void *evecs_addon_get(const evecs_world *world, const char *key);
