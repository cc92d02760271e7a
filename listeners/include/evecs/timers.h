// Events that wait for a tick. Include <evecs.h> rather than this file.
#pragma once

#include <evecs/events.h>

// Every member is optional.
typedef struct evecs_timing {
    uint64_t after;  // ticks from the clock's; 0 is `every`, or else 1
    uint64_t every;  // ticks between fires; 0 fires once
    const char *key; // copied
} evecs_timing;

// The value of EVECS_SCHEDULED. It is there to be read: only evecs_schedule changes it, and
// the next save undoes any other write with a warning.
typedef struct evecs_scheduled {
    uint64_t due; // a tick, at most INT64_MAX
    uint64_t every;
    const char *key; // "" for none
    const char *mod; // that scheduled it, or "host"
} evecs_scheduled;

// Returns an entity with copies of the event's components and links, or 0. It fires at the start of
// its tick, and despawning it cancels it. If the current mod has one with that key and target, that
// one gets the new values and time; but a start system leaves it alone if its `every` is the same.
// `timing` may be NULL.
//
// An event that is scheduled again keeps its id and counts as scheduled last; one that repeats
// keeps its place. If a new target gives two events one key, that names the later. An event goes
// before its despawned target's Leaving and Removing. It waits while any of its values is kept, and
// late ones fire first. It goes without a fire if those values are dropped, or if nothing is left
// of it but its source and target, as after a load if its components are transient.
EVECS_API evecs_id evecs_schedule(evecs_world *world, const evecs_event *event,
                                  const evecs_timing *timing);

// The current mod's event with that key and target (0: none), or 0 and no error.
EVECS_API evecs_id evecs_find_scheduled(const evecs_world *world, const char *key, evecs_id target);
