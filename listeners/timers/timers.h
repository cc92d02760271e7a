// Scheduled events. Each is an entity, and a Timer beside it.
//
// The Timer is the truth and the entity's Scheduled only shows it, so a write through a pointer can
// spoil nothing.
#pragma once

#include "listeners/rules/rules.h"

#include <evecs/timers.h>

typedef struct Timer {
    evecs_scheduled shown; // it owns the key, unless that is ""; the mod is one of Timers.owners
    uint64_t order;        // of scheduling; 0 while it is free
    evecs_id entity, target;
    uint32_t spoke, previous, next; // see wheel.c; `next` also chains the free ones
    uint32_t hash, next_keyed;      // see keys.c
} Timer;

// The heads of two unrelated chains, whose tables grow together.
typedef struct Spoke {
    uint64_t soonest; // no timer of the chain from `first` is due earlier
    uint32_t first, first_keyed;
} Spoke;

// The spoke of those that are due, but wait for a mod.
enum { PARKED = 0 };

typedef struct Due {
    uint64_t order;
    uint32_t timer;
} Due;

typedef struct Timers {
    Spoke *spokes; // PARKED, and then `mask` + 1, which is no fewer than the timers
    size_t mask;
    Timer *all; // index 0 ends a chain
    uint32_t first_free;
    uint32_t *by_entity; // by its index
    uint64_t last_order;
    struct {
        char *key;  // the name of a mod
        bool value; // some timer may have it
    } * owners;

    const char *firing; // the mod whose event is in flight, or NULL
    Due *due;           // scratch, as are the rest
    evecs_value *draft;
    evecs_value *values;
    Arena copies;
} Timers;

INLINE Timer *timer_of(const Timers *timers, evecs_id entity) {
    return &timers->all[timers->by_entity[(uint32_t)entity]];
}

INLINE uint32_t index_of_timer(const Timers *timers, const Timer *timer) {
    return (uint32_t)(timer - timers->all);
}

INLINE Spoke *spoke_for(const Timers *timers, uint64_t number) {
    return &timers->spokes[1 + (number & timers->mask)];
}

// Stops at what a script's integers can hold.
INLINE uint64_t ticks_later(uint64_t tick, uint64_t ticks) {
    return MIN(MIN(tick, INT64_MAX) + MIN(ticks, INT64_MAX), INT64_MAX);
}

// Puts it at the head of a spoke's chain.
INLINE void hang(Timers *timers, Timer *timer, Spoke *spoke) {
    uint32_t index = index_of_timer(timers, timer);
    timer->spoke = (uint32_t)(spoke - timers->spokes);
    timer->previous = 0;
    timer->next = spoke->first;
    timers->all[spoke->first].previous = index;
    spoke->first = index;
    spoke->soonest = MIN(spoke->soonest, timer->shown.due);
}

// One that is late fires in the next tick.
INLINE void wind(Timers *timers, Timer *timer, uint64_t now) {
    hang(timers, timer, spoke_for(timers, MAX(timer->shown.due, now + 1)));
}

INLINE void unhang(Timers *timers, const Timer *timer) {
    timers->all[timer->next].previous = timer->previous;
    if (timer->previous) timers->all[timer->previous].next = timer->next;
    else timers->spokes[timer->spoke].first = timer->next;
}

INLINE evecs_scheduled *shown_by(const Store *store, const Timer *timer) {
    Location location = locate(store, timer->entity);
    return value_at(store, &location, EVECS_SCHEDULED);
}

// timers.c
void evecs__describe_scheduled(evecs_world *world);
void evecs__timers_init(Timers *timers);
void evecs__timers_free(Timers *timers);
const char *evecs__timer_owner(Timers *timers, const char *mod); // lasts as long as the world
void evecs__review_timers(evecs_world *world);                   // after mods have changed
void evecs__mend_timers(evecs_world *world); // whose Scheduled was written through a pointer

// schedule.c
void evecs__unschedule(Store *store, evecs_id entity); // which is about to go

// wheel.c
void evecs__grow_wheel(Timers *timers, uint64_t now);
void evecs__sort_due(Due *due, size_t count);
void evecs__list_due(Timers *timers, uint64_t now); // in Timers.due, in the order of firing

// keys.c. The first two are for a timer that has a key.
void evecs__index_key(Timers *timers, Timer *timer, uint32_t hash);
void evecs__unindex_key(Timers *timers, const Timer *timer);
uint32_t evecs__hash_key(const char *mod, const char *key, evecs_id target);
Timer *evecs__find_key(const evecs_world *world, uint32_t hash, const char *mod, const char *key,
                       evecs_id target);
void evecs__rekey(Timers *timers, Timer *timer, const char *mod, evecs_id target);
void evecs__retarget(Store *store, evecs_id entity, evecs_id target);

// firing.c
void evecs__fire_due(evecs_world *world);

INLINE void release_timer(Store *store, Timers *timers, uint32_t index) {
    Timer *timer = &timers->all[index];
    unhang(timers, timer);
    if (*timer->shown.key) {
        evecs__unindex_key(timers, timer);
        if (store->core.depth) free_when_settled(store, (char *)timer->shown.key);
        else evecs_free((char *)timer->shown.key);
    }
    timer->order = 0;
    timer->next = timers->first_free;
    timers->first_free = index;
    store->scheduled--;
}
