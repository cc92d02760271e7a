// Ending a fire in which listeners did more than edit values.
#include "listeners/world.h"

// Settling may collect the event's archetype, so what it links to is noted first.
static void note_links(const Core *core, Fire *fire) {
    arrclear(fire->links);
    FOR_COLUMNS(column, fire->archetype) {
        if (core->components[column->component]->info.link)
            arrput(fire->links, *(evecs_id *)fire->values[column->component]);
    }
}

static bool any_gone(const Store *store, const evecs_id *ids) {
    for (size_t i = 0; i < arrlenu(ids); i++)
        if (!record_of(store, ids[i])) return true;
    return false;
}

// What the outcome points at stays as it is until the next fire at this depth writes there.
INLINE void clear(Fire *fire) {
    fire->progress = UNEVENTFUL;
    fire->cancelled = fire->failed = fire->bereft = false;
    fire->skipped = 0;
    fire->reason = fire->cancelled_by = NULL;
    arrclear(fire->attached);
    fire->as_fired = NULL;
    arrclear(fire->removed);
    arrclear(fire->old_turns);
    if (!(fire->leftovers & LEFT_VALUES)) fire->storage.used = 0;
}

const evecs_outcome *evecs__conclude(evecs_world *world, Fire *fire, uint32_t ran) {
    Store *store = &world->store;
    if (UNLIKELY(world->inspection.fire_observers) && !fire->ctx.dry_run)
        evecs__tell_of_fire(world, fire);
    if (UNLIKELY(fire->watched)) evecs__end_watching(world, fire);
    bool may_despawn = store->pending & PENDING_CHORES;
    if (UNLIKELY(may_despawn)) note_links(&store->core, fire);
    fire->outcome = (evecs_outcome){.cancelled = fire->cancelled,
                                    .failed = fire->failed,
                                    .ran = ran - fire->skipped,
                                    .attached_count = (uint16_t)arrlenu(fire->attached),
                                    .removed_count = (uint16_t)arrlenu(fire->removed),
                                    .reason = fire->reason,
                                    .cancelled_by = fire->cancelled_by,
                                    .attached = fire->attached,
                                    .removed = fire->removed};
    clear(fire);
    leave_fire(world, fire);
    if (UNLIKELY(world->fires.overflow) && !world->fires.current) {
        arrfree(world->fires.overflow);
        evecs__review_shortcuts(world);
    }
    settle_if_due(store);
    if (UNLIKELY(may_despawn)) fire->outcome.participant_gone = any_gone(store, fire->links);
    return &fire->outcome;
}

const evecs_value *evecs_attached(const evecs_outcome *outcome, evecs_id component) {
    for (size_t i = 0; i < outcome->attached_count; i++)
        if (outcome->attached[i].component == component) return &outcome->attached[i];
    return NULL;
}
