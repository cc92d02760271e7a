// Seeing why: observers, traces, explanations and timings.
#pragma once

#include "listeners/fire/fire.h"
#include "listeners/mods/mods.h"

typedef struct Observer {
    evecs_observer handle;
    evecs_observer_desc desc;
    Mod *mod;
    Listener *listener; // for `fired`; it is in no list and no order
    const Fire *fire;   // whose trace it has chosen and waits for
} Observer;

typedef struct Profile {
    struct {
        const char *key; // a mod's name, so that its total outlasts its rules and versions
        Timing value;    // without `whole`
    } * mods;
    uint64_t ticks;
    uint64_t counted; // nanoseconds that have become some rule's own; never cleared
} Profile;

typedef struct Inspection {
    Observer *observers;
    evecs_observer last_observer;
    bool tracing, profiling;
    uint32_t fire_observers, open_traces;
    struct Tracing **tracings; // those that are open, outermost first, and then spare ones
    struct evecs_recording *spare_recording;
    Profile profile;
} Inspection;

// A trace that has begun takes in its nested fires, even if its observers have left.
static inline bool is_tracing(const Inspection *inspection) {
    return inspection->tracing || inspection->open_traces;
}

// observers.c. Callbacks between the first two may only read, and count as that mod's (NULL: as
// they would anyway).
typedef struct Watch {
    uint32_t mode;
    Mod *watcher;
} Watch;

Watch evecs__watch_begin(evecs_world *world, Mod *watcher);
void evecs__watch_end(evecs_world *world, Watch outer);
void evecs__tell_error(Core *core, evecs_error_fn *handler, const evecs_error *error);
void evecs__remove_observers_of(evecs_world *world, const Mod *mod);
bool evecs__is_observed(const evecs_world *world, const Archetype *event); // by any `fired`
void evecs__tell_of_fire(evecs_world *world, Fire *fire);
void evecs__inspection_free(Inspection *inspection);

// profile.c
void evecs__find_total(Profile *profile, Mod *mod);

typedef struct Stopwatch {
    uint64_t start, counted;
} Stopwatch;

INLINE Stopwatch start_timing(const Profile *profile) {
    return (Stopwatch){evecs_nanoseconds(), profile->counted};
}

INLINE void stop_timing(Profile *profile, Stopwatch watch, Rule *rule) {
    uint64_t whole = evecs_nanoseconds() - watch.start;
    uint64_t own = whole - (profile->counted - watch.counted);
    profile->counted += own;
    rule->timing.calls++;
    rule->timing.own += own;
    rule->timing.whole += whole;
    if (UNLIKELY(!rule->mod->total)) evecs__find_total(profile, rule->mod);
    Timing *total = &profile->mods[rule->mod->total - 1].value;
    total->calls++;
    total->own += own;
}

// trace.c. The first gives the fire a `tracing` if anyone wants it. `type` is 0 for the event's
// own.
bool evecs__choose_to_trace(evecs_world *world, Fire *fire, const evecs_event *event,
                            evecs_id type);
void evecs__trace_begin(evecs_world *world, Fire *fire);
void evecs__trace_before(evecs_world *world, Fire *fire);
void evecs__trace_after(evecs_world *world, Fire *fire);
void evecs__trace_failure(Fire *fire, const char *message);
void evecs__trace_end(evecs_world *world, Fire *fire);
void evecs__trace_refusal(evecs_world *world, Fire *fire, const evecs_event *event);
void evecs__free_tracings(Inspection *inspection);
