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
} System;

_Static_assert(offsetof(System, rule) == 0, "as_system casts");

static inline System *as_system(const Rule *rule) { return (System *)rule; }

typedef struct Systems {
    RuleList phases[PHASE_COUNT];
    System *running;
    NameSet *setups_done;
    bool setups_due;
    evecs_clock clock;
} Systems;

// systems.c
void evecs__systems_init(Systems *systems, double tick_rate);
void evecs__systems_free(Systems *systems);
void evecs__system_switched(evecs_world *world, System *system); // on or off
void evecs__system_discarded(System *system);
void evecs__run_stage(evecs_world *world, int stage, double dt);
