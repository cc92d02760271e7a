// Copies of an event's values as they were fired, for the terms that ask for them.
#include "listeners/world.h"

void evecs__keep_originals(evecs_world *world, Fire *fire) {
    const Core *core = &world->store.core;
    arrclear(fire->originals);
    if (UNLIKELY(fire->original_bytes.full)) evecs__arena_reset(&fire->original_bytes);
    fire->original_bytes.used = 0;
    fire->originals_of = fire->ctx.event;
    for (uint32_t i = 0; i < fire->archetype->component_count; i++) {
        const Component *own = core->components[fire->archetype->components[i]];
        const Component *wanted = original_wanted_by(core, own);
        if (!wanted) continue;
        evecs_value original = {wanted->info.id, NULL};
        if (wanted != own) {
            if (world->store.lifecycle->replaced.component != wanted->info.id) continue;
            original = world->store.lifecycle->replaced;
            world->store.lifecycle->replaced.component = 0;
        } else if (own->managed) {
            original.data = evecs__keep_value(fire, own, fire->values[own->info.id]);
        } else if (own->info.size) {
            original.data = evecs__arena_take(&fire->original_bytes, own->info.size);
            copy_bytes(original.data, fire->values[own->info.id], own->info.size);
        }
        arrput(fire->originals, original);
    }
}

const evecs_value *evecs__event_original(const Store *store, evecs_id event,
                                         ComponentId component) {
    const Fire *fire = world_of(store)->fires.current;
    while (fire && fire->ctx.event != event) fire = fire->outer;
    return fire ? original_in(fire, component) : NULL;
}
