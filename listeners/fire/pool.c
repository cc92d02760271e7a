// The Fire structs of a world: one for each depth of callback, and another for lifecycle events.
#include "listeners/world.h"

void evecs__fires_init(Fires *fires) {
    fires->last_event = EVENT_BIT;
    fires->last_unheard = EVENT_BIT | PREFAB_BIT >> 1;
    evecs__memo_clear(&fires->scratch_copies);
}

void evecs__fires_free(Fires *fires) {
    for (size_t pool = 0; pool < 2; pool++) {
        while (arrlenu(fires->pools[pool])) evecs__free_fire(arrpop(fires->pools[pool]));
        arrfree(fires->pools[pool]);
    }
    free(fires->scratch_copies.entries);
}

static void widen(Fire *fire, size_t width) {
    fire->ctx.starts[ROLE_EVENT] = fire->values =
        evecs_realloc(fire->values, width * sizeof(void *));
    fire->values[EVECS_SOURCE] = &fire->ctx.source;
    fire->values[EVECS_TARGET] = &fire->ctx.target;
    fire->values[NO_LINK] = &fire->nobody;
}

Fire *evecs__new_fire(evecs_world *world, bool announced) {
    Fire *fire = evecs_zalloc(sizeof *fire);
    fire->ctx.world = world;
    fire->ctx.entities = &fire->ctx.event;
    fire->ctx.count = 1;
    fire->announced = announced;
    init_bases(&fire->ctx);
    widen(fire, world->fires.width);
    return fire;
}

void evecs__free_fire(Fire *fire) {
    evecs__arena_free(&fire->storage);
    evecs__arena_free(&fire->last_storage);
    free(fire->values);
    arrfree(fire->attached);
    arrfree(fire->added);
    arrfree(fire->removed);
    arrfree(fire->old_turns);
    arrfree(fire->staged_starts);
    arrfree(fire->dry_loans);
    arrfree(fire->links);
    free(fire);
}

Fire *evecs__fire_for(evecs_world *world, bool announced) {
    Fires *fires = &world->fires;
    uint32_t depth = world->store.core.depth;
    while (UNLIKELY(arrlenu(fires->pools[0]) <= depth)) {
        for (size_t pool = 0; pool < 2; pool++)
            arrput(fires->pools[pool], evecs__new_fire(world, pool));
        evecs__review_shortcuts(world);
    }
    return fires->pools[announced][depth];
}

void evecs__widen_fires(evecs_world *world) {
    Fires *fires = &world->fires;
    if (arrlenu(world->store.core.components) <= fires->width) return;
    fires->width = 2 * arrlenu(world->store.core.components);
    for (size_t pool = 0; pool < 2; pool++)
        for (size_t i = 0; i < arrlenu(fires->pools[pool]); i++)
            widen(fires->pools[pool][i], fires->width);
}
