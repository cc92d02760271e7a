// The Fire structs of a world: one for each depth of callback.
#include "listeners/world.h"

void evecs__fires_init(Fires *fires) {
    fires->last_event = EVENT_BIT;
    fires->last_unheard = EVENT_BIT | PREFAB_BIT >> 1;
    evecs__memo_clear(&fires->scratch_copies);
}

void evecs__fires_free(Fires *fires) {
    while (arrlenu(fires->by_depth)) evecs__free_fire(arrpop(fires->by_depth));
    arrfree(fires->by_depth);
    evecs_free(fires->scratch_copies.entries);
}

static void widen(Fire *fire, size_t width) {
    fire->ctx.starts[ROLE_EVENT] = fire->values =
        evecs_realloc(fire->values, width * sizeof(void *));
    fire->values[EVECS_SOURCE] = &fire->ctx.source;
    fire->values[EVECS_TARGET] = &fire->ctx.target;
    fire->values[NO_LINK] = &fire->nobody;
    fire->own_entity = EVECS_WORLD_ENTITY;
    fire->values[EVECS_WORLD] = &fire->own_entity;
}

Fire *evecs__new_fire(evecs_world *world) {
    Fire *fire = evecs_zalloc(sizeof *fire);
    fire->ctx.world = world;
    fire->ctx.entities = &fire->ctx.event;
    fire->ctx.count = 1;
    init_bases(&fire->ctx);
    widen(fire, world->fires.width);
    return fire;
}

void evecs__free_fire(Fire *fire) {
    evecs__arena_free(&fire->storage);
    evecs__arena_free(&fire->last_storage);
    evecs__free_attic(fire->attic);
    evecs__arena_free(&fire->sealed_values);
    arrfree(fire->seals);
    evecs_free(fire->values);
    arrfree(fire->attached);
    arrfree(fire->removed);
    arrfree(fire->old_turns);
    arrfree(fire->staged_starts);
    arrfree(fire->dry_loans);
    arrfree(fire->links);
    arrfree(fire->originals);
    arrfree(fire->handled);
    evecs__arena_free(&fire->original_bytes);
    evecs_free(fire);
}

Fire *evecs__fire_for(evecs_world *world) {
    Fires *fires = &world->fires;
    while (UNLIKELY(arrlenu(fires->by_depth) <= world->store.core.depth)) {
        arrput(fires->by_depth, evecs__new_fire(world));
        evecs__review_shortcuts(world);
    }
    return fires->by_depth[world->store.core.depth];
}

void evecs__widen_fires(evecs_world *world) {
    Fires *fires = &world->fires;
    if (arrlenu(world->store.core.components) <= fires->width) return;
    fires->width = 2 * arrlenu(world->store.core.components);
    for (size_t i = 0; i < arrlenu(fires->by_depth); i++) widen(fires->by_depth[i], fires->width);
}
