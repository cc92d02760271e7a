// What a save format is built on: snapshots, and looking after data while mods change. Most
// programs use the json add-on instead. Include <evecs.h> rather than this file.
#pragma once

#include <evecs/copies.h>
#include <evecs/hosting.h>
#include <evecs/timers.h>

// ---- Snapshots.

typedef struct evecs_read_position {
    const char *system;
    uint64_t unread; // more than the queue holds, if it has lost some
    bool unasked;    // the system has never read this queue, and has one more run in which to begin
} evecs_read_position;

typedef struct evecs_queue_state {
    evecs_id component;
    const void *items; // oldest first
    size_t count;
    uint64_t first; // the number of the oldest, counting all that were ever sent
    const evecs_read_position *positions;
    size_t position_count;
    const void *const *scattered; // for evecs_queue_put, in place of `items`: where each one is
} evecs_queue_state;

// What a simulation system with Changed has seen of one component. Of each entity that is not
// listed, it has seen the value as it is.
typedef struct evecs_seen {
    const char *system, *match;
    evecs_id component;
    const evecs_id *entities;
    const void *const *values; // as it last saw them; NULL for one that is new to it
    size_t count;
} evecs_seen;

typedef struct evecs_shown_column {
    const evecs_component_info *info; // with no default
    const void *values;               // NULL for a tag
    bool kept, dormant;               // it is a keeper's, or its mod is absent
} evecs_shown_column;

// The entities that have one set of components, in the order of a snapshot's `entities`.
typedef struct evecs_shown_table {
    const evecs_id *entities;
    size_t count;
    const evecs_shown_column *columns; // in the order of evecs_components_of, and then the rest
    size_t column_count;
    const char *const *names; // or NULL; also NULL for one that has none
    const uint64_t *orders;   // of scheduling, from 1; NULL unless they are scheduled events
} evecs_shown_table;

// All that a save needs.
typedef struct evecs_snapshot {
    uint64_t tick;
    const evecs_id *entities; // every ordinary entity, in an order that reproduces iteration
    size_t entity_count;
    const evecs_id *free_ids; // that the next spawns get, last first
    size_t free_count;
    const char *const *setups; // full names of the setup systems that have run
    size_t setup_count;

    // For a restore, and optional: called once the snapshot is known to be sound. Returns whether
    // the mods must restart even if nothing has run yet.
    bool (*accepted)(evecs_world *world, void *user);
    bool again; // it has just been restored, so evecs_clock.restores stays as it is

    // Likewise: called once each mod has been handed its data, before any of their code runs on it.
    void (*filled)(evecs_world *world, void *user);

    // The rest is only shown, and a restore does not read it.
    const evecs_copy *copy; // for the calls below
    const evecs_shown_table *tables;
    const evecs_queue_state *queues; // that have any events or readers
    const evecs_mod_info *mods;      // without `formerly`
    const evecs_seen *seen;
    size_t table_count, queue_count, mod_count, seen_count;
} evecs_snapshot;

typedef void evecs_snapshot_fn(const evecs_snapshot *snapshot, void *user);

// Calls `use` with a snapshot; it may read the world but not change it. Not inside callbacks.
EVECS_API evecs_status evecs_snapshot_take(evecs_world *world, evecs_snapshot_fn *use, void *user);

// The same for the world as it was captured. On any thread, as are all calls that only read a copy.
EVECS_API void evecs_copy_show(const evecs_copy *copy, evecs_snapshot_fn *use, void *user);

// What evecs_component_of (but for the default) and evecs_alive (for no prefab) gave at the
// capture.
EVECS_API const evecs_component_info *evecs_copy_component_of(const evecs_copy *copy, evecs_id id);
EVECS_API bool evecs_copy_alive(const evecs_copy *copy, evecs_id entity);

// Checks the snapshot's ids, and changes nothing if they are unsound. Otherwise empties the world
// of entities, queued events and bound listeners, restarts the mods, and makes the snapshot's
// entities, bare. `fill` then names them, sets their components and puts queues back; it must not
// fail, spawn or despawn, and raises no lifecycle events. Last, each mod is handed its data, and
// start systems run. Not inside callbacks.
EVECS_API evecs_status evecs_snapshot_restore(evecs_world *world, const evecs_snapshot *snapshot,
                                              void (*fill)(evecs_world *world, void *user),
                                              void *user);

// Shows the queue of one component, or with 0 of each, if it has any events or readers.
EVECS_API void evecs_queues_take(evecs_world *world, evecs_id component,
                                 void (*use)(const evecs_queue_state *queue, void *user),
                                 void *user);

// Replaces a queue's events, which are copied, and its read positions. Returns the number that the
// oldest has now. For `fill` and a keeper's `apply`.
EVECS_API uint64_t evecs_queue_put(evecs_world *world, const evecs_queue_state *queue);

// For `fill`, in place of evecs_set of EVECS_SCHEDULED. An `order` of 0 is after all so far.
EVECS_API evecs_status evecs_scheduled_put(evecs_world *world, evecs_id entity,
                                           const evecs_scheduled *value, uint64_t order);

// For `filled`. A system that gets none finds every entity new.
EVECS_API evecs_status evecs_seen_put(evecs_world *world, const evecs_seen *seen);

// For a keeper's `finish`: makes every value of the component new to every simulation system.
EVECS_API void evecs_seen_forget(evecs_world *world, evecs_id component);

// ---- Names that hold from run to run.

typedef struct evecs_heir {
    evecs_id id;     // a component or a prefab, or 0
    const char *mod; // that has that name, or says that it had
} evecs_heir;

// What stands now for a full name in a save. A bare name may have several heirs: count `index` up.
EVECS_API evecs_heir evecs_heir_of(const evecs_world *world, const char *name, size_t index);

// A named prefab has just a full name. A nameless one is known by its parent, if it has one, and
// its place among the nameless children that its owner gave that.
typedef struct evecs_prefab_key {
    const char *name; // the full one, or else the owner's; NULL if the id is no prefab's
    bool nameless;
    evecs_id parent;
    uint32_t place;
} evecs_prefab_key;

EVECS_API evecs_prefab_key evecs_key_of(const evecs_world *world, evecs_id prefab);
EVECS_API evecs_prefab_key evecs_copy_key_of(const evecs_copy *copy, evecs_id prefab);
EVECS_API evecs_id evecs_nameless_prefab(const evecs_world *world, evecs_id parent,
                                         const char *owner, uint32_t place);

// ---- Keepers.

// The component in which a keeper stores, as a `const char *`, an entity's value of the one with
// that name. It is invisible but to the calls that are given its id, and in snapshots. Returns 0
// past the limit of components.
EVECS_API evecs_id evecs_kept_component(evecs_world *world, const char *name);

// Shows each ordinary entity's value of any component, in the order of iteration. In `prepare`, a
// value is still as it was before the change.
EVECS_API void evecs_each_value(const evecs_world *world, evecs_id component,
                                void (*each)(evecs_id entity, const void *value, void *user),
                                void *user);

// One change of mods.
typedef struct evecs_handover {
    const char *mod;              // that starts, or "host"
    const char *previous_version; // of the running one that it replaces, or NULL
    const evecs_id *components;   // that it has registered
    size_t component_count;

    // As they were: the components that fall dormant, and those that have another layout now.
    const evecs_component_info *outgoing;
    size_t outgoing_count;

    const evecs_id *lost_prefabs; // that go, or get another key
    size_t lost_prefab_count;
} evecs_handover;

// A world without one leaves dormant values where they are, and refuses to change their layout.
typedef struct evecs_keeper {
    // May only read. Reports an error and returns false to keep the mod from starting.
    bool (*prepare)(evecs_world *world, const evecs_handover *change, void *user);

    // Follows a `prepare` that succeeded, once the change is made. Values with another layout have
    // become defaults, or are gone if just one of the two is a link. It takes off their entities
    // the dormant ones that it can keep. Its changes raise no lifecycle events.
    void (*apply)(evecs_world *world, const evecs_handover *change, void *user);

    // Runs as a setup system of that mod would, before any does. If the mod goes before this has
    // succeeded, `undo` is called as `apply` is, and unless evecs_mod_unload took it away, the
    // version that ran before is restarted.
    bool (*finish)(evecs_world *world, const char *mod, void *user);
    void (*undo)(evecs_world *world, const char *mod, void *user);
    void *user;

    // Optional: its own part of each copy of the world. These three may only read the world.
    // `restore` gets NULL if the copy has no such part, and `release` no world once that is freed.
    void *(*capture)(evecs_world *world, void *user);
    void (*restore)(evecs_world *world, const void *kept, void *user);
    void (*release)(evecs_world *world, void *kept);

    // Optional. Does for evecs_restore when a copy no longer fits.
    evecs_status (*load)(evecs_world *world, const evecs_copy *copy, void *user);

    // Optional. An entity that stays is losing a component: see evecs_keeper_follow. It must not
    // call into the world.
    void (*removing)(evecs_id entity, evecs_id component, void *user);
} evecs_keeper;

// From now on, the keeper is told of that component's removals, which take a little longer.
EVECS_API void evecs_keeper_follow(evecs_world *world, evecs_id component);

// The part that a keeper with that `release` gave the copy, or NULL.
EVECS_API const void *evecs_copy_kept(const evecs_copy *copy,
                                      void (*release)(evecs_world *world, void *kept));

// Forgets which setups of an absent mod have run, and where its systems had read to.
EVECS_API void evecs_forget_mod(evecs_world *world, const char *mod);

// `keeper` is copied, and NULL takes it away.
EVECS_API void evecs_keeper_set(evecs_world *world, const evecs_keeper *keeper);
