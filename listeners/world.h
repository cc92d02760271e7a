// The whole world: the sum of what each folder owns.
#pragma once

#include "listeners/copies/copies.h"
#include "listeners/fire/fire.h"
#include "listeners/inspect/inspect.h"
#include "listeners/mods/prefabs.h"
#include "listeners/systems/systems.h"
#include "listeners/timers/timers.h"

struct evecs_world {
    Store store;
    Fires fires;
    Matching matching;
    Rules rules;
    Queues queues;
    Systems systems;
    Mods mods;
    Inspection inspection;
    Timers timers;
    Copies copies;
};

_Static_assert(offsetof(evecs_world, store.core) == 0,
               "the lower layers cast a world to its start");

const Rule *evecs__running_rule(const evecs_world *world);
void evecs__free_remains(evecs_world *world); // all that its copies needed

// Makes the event an entity.
INLINE void enter_fire(evecs_world *world, Fire *fire, evecs_id event) {
    fire->ctx.event = event;
    fire->outer = world->fires.current;
    world->fires.current = fire;
    hold(&world->store);
}

// The caller settles the world, if anything changed.
INLINE void leave_fire(evecs_world *world, const Fire *fire) {
    world->fires.current = fire->outer;
    world->store.core.depth--;
}

// For a fire whose outcome has nothing to say but `ran`.
INLINE const evecs_outcome *end_uneventful(evecs_world *world, Fire *fire, uint32_t ran) {
    leave_fire(world, fire);
    fire->uneventful.ran = ran;
    return &fire->uneventful;
}
