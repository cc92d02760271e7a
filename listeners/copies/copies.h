// Copies of a world. Each is a sum of parts, one for each folder that has state, in one Stash.
//
// Another thread may read a copy or free it. So it reads nothing that the world changes, and what
// it holds of the world is let go on the world's thread, at the next *sweep*.
#pragma once

#include "archetype/entities/copies.h"
#include "listeners/systems/systems.h"
#include "listeners/timers/timers.h"

#include <evecs/threads.h>

typedef struct KnownPrefab {
    evecs_id id;
    evecs_prefab_key key;
} KnownPrefab;

// What was registered at a capture. Copies share one until that changes.
typedef struct Catalog {
    uint32_t users;
    uint64_t names_version;
    Stash stash;
    STASHED(Component) components;      // by id, with no defaults
    const evecs_component_info **shown; // by id, as evecs_component_of gave them
    uint32_t *ranks;                    // by id, in the order of birth
    STASHED(KnownPrefab) prefabs;       // by index
    STASHED(evecs_mod_info) mods;
    Mod **held; // whose hooks its components have
} Catalog;

typedef struct QueueCopy {
    ComponentId component;
    bool busy, overflowing;
    uint64_t first, count;
    char *items;
    STASHED(Mark) marks;
} QueueCopy;

typedef struct ReaderCopy {
    evecs_rule system;
    Reader reader; // with no positions
    STASHED(ReadPosition) positions;
} ReaderCopy;

typedef struct QueuesCopy {
    STASHED(QueueCopy) queues; // that have ever had an event, by component
    STASHED(ReaderCopy) readers;
    STASHED(Stowed) stowed;
    uint64_t turn, tick_turn;
    evecs_rule last_rule;
} QueuesCopy;

typedef struct TimersCopy {
    STASHED(Timer) all;
    STASHED(Spoke) spokes;
    STASHED(uint32_t) by_entity;
    uint32_t first_free;
    uint64_t last_order;
} TimersCopy;

typedef struct SystemsCopy {
    uint64_t tick;
    double alpha;
    bool started;
    STASHED(const char *) setups_done;
    STASHED(evecs_rule) pending; // setup and start systems
    evecs_rule last_rule;
} SystemsCopy;

typedef struct SeenCopy {
    STASHED(evecs_seen) all;
} SeenCopy;

struct evecs_copy {
    Stash stash;
    Catalog *catalog;
    StoreCopy store;
    QueuesCopy queues;
    TimersCopy timers;
    SystemsCopy systems;
    SeenCopy seen;
    void *kept; // the keeper's part

    // Only the world's thread may touch the next three.
    void (*release_kept)(evecs_world *world, void *kept);
    Rule **bound;  // listeners, which it keeps from being freed
    bool outdated; // by a change of mods

    evecs_world *world; // whose remains last as long as any of its copies
    evecs_mutex *busy;  // held while it is captured into or shown
    bool freed;         // under Copies.lock
};

typedef struct Copies {
    evecs_copy **all;
    Catalog *catalog;  // the latest, while some copy has it
    evecs_mutex *lock; // for the next two
    size_t alive;      // of `all`, those that have not been freed
    bool orphaned;     // evecs_world_free has been called
} Copies;

// copies.c
void evecs__capture(evecs_world *world, evecs_copy *copy); // into an empty one
void evecs__empty_copy(evecs_world *world, evecs_copy *copy);
void evecs__announce_restored(evecs_world *world);

// lives.c
void evecs__copies_init(Copies *copies);
void evecs__copies_free(evecs_world *world);
evecs_copy *evecs__new_copy(evecs_world *world);
void evecs__sweep_copies(evecs_world *world);
void evecs__outdate_copies(evecs_world *world);
bool evecs__leave_to_copies(evecs_world *world); // its remains, if it has any copies

// catalog.c
Catalog *evecs__take_catalog(evecs_world *world);
void evecs__let_go_of_catalog(evecs_world *world, Catalog *catalog);
bool evecs__catalog_holds(const evecs_world *world, const Catalog *catalog);

// queues.c. What is shown is in the arena.
void evecs__capture_queues(evecs_world *world, Stash *stash, QueuesCopy *copy);
void evecs__restore_queues(evecs_world *world, const QueuesCopy *copy);
void evecs__show_queues_of(const evecs_copy *copy, Arena *arena, evecs_snapshot *snapshot);

// seen.c. With no copy, a restore leaves every entity new to every simulation system.
void evecs__capture_seen(evecs_world *world, Stash *stash, SeenCopy *copy);
void evecs__restore_seen(evecs_world *world, const SeenCopy *copy);

// timers.c. A restore comes before that of the store, and evecs__show_timers_again after it.
void evecs__capture_timers(const Timers *timers, Stash *stash, TimersCopy *copy);
void evecs__restore_timers(Timers *timers, const TimersCopy *copy);
void evecs__show_timers_again(evecs_world *world);

// rules.c. Listeners are unbound before the store is restored, and bound after it.
void evecs__capture_systems(evecs_world *world, Stash *stash, SystemsCopy *copy);
void evecs__restore_systems(evecs_world *world, const SystemsCopy *copy);
void evecs__remove_started_rule(evecs_world *world, Rule *rule); // that a start system added
void evecs__hold_listeners(evecs_world *world, Rule ***bound);
void evecs__let_go_of_listeners(evecs_world *world, Rule **bound);
void evecs__unbind_all_but(evecs_world *world, Rule **bound);
void evecs__bind_again(evecs_world *world, Rule **bound);
