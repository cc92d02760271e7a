// Systems, and the clock that runs them.
#pragma once

#include "listeners/queues/queues.h"
#include "listeners/rules/rules.h"

enum { PHASE_COUNT = STAGE_COUNT - STAGE_SETUP };

typedef struct System {
    Rule rule;
    evecs_query *query; // owns the rule's pattern
    uint32_t every, offset;
    uint64_t disabled_in; // that tick
    Reader reader;
    char *former_name;
    bool failed; // a setup system, in this run
    bool waits;  // a setup or a start system that has had its turn
} System;

_Static_assert(offsetof(System, rule) == 0, "as_system casts");

static inline System *as_system(const Rule *rule) { return (System *)rule; }

// A simulation system's sight of one component.
typedef struct Viewing {
    const char *system, *match; // the first is its reader's name
    Sight *sight;
} Viewing;

static inline bool is_viewing(const Viewing *viewing, const char *system, const char *match,
                              evecs_id component) {
    return viewing->sight->component->info.id == component && !strcmp(viewing->system, system) &&
           !strcmp(viewing->match, match);
}

typedef struct Systems {
    RuleList phases[PHASE_COUNT];
    System *running;
    NameSet *setups_done;
    evecs_rule *due_setups, *due_starts, *failed_setups; // some may have gone, or come twice
    bool started;                                        // the world has had a frame or a load
    Viewing *stowed_sights;                              // until the next tick
    evecs_clock clock;
} Systems;

// systems.c
void evecs__systems_init(Systems *systems, double tick_rate);
void evecs__systems_free(Systems *systems);
void evecs__system_switched(evecs_world *world, System *system); // on or off
void evecs__system_discarded(System *system);
void evecs__run_system(evecs_world *world, System *system, double dt); // the world is held
void evecs__run_stage(evecs_world *world, int stage, double dt);

// seen.c
void evecs__stow_sights(evecs_world *world, const Mod *mod);
void evecs__unstow_sights(evecs_world *world);           // and drops those that no system wants
Viewing *evecs__list_viewings(const evecs_world *world); // that have seen anything; to arrfree
Sight *evecs__sight_for(evecs_world *world, const char *system, const char *match,
                        Component *component);

// starting.c
const System *evecs__running_start(const evecs_world *world);
System *evecs__running_setup(const evecs_world *world); // unless a listener is running within it
void evecs__make_due(Systems *systems, System *system); // a setup or a start system
void evecs__retry_setups(evecs_world *world);
void evecs__set_setups_done(Systems *systems, const char *const *names, size_t count);
void evecs__rewind_starts(evecs_world *world);
void evecs__take_back_spawns(Store *store, size_t first_staged);
void evecs__run_pending(evecs_world *world); // setup systems, and then start systems
