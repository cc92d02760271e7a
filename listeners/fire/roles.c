// The entities in a fire's roles that its inlined lookup has no answer for.
#include "listeners/fire/matches.h"
#include "listeners/world.h"

// The values of an entity that gained or lost some in a callback are not just those of one row.
void evecs__point_at_staged(Fire *fire, size_t role, const Staged *staged) {
    const Matching *matching = &fire->ctx.world->matching;
    arrreach(fire->staged_starts, RESOLVED * matching->start_stride);
    void **starts = fire->staged_starts + role * matching->start_stride;
    memset(starts, 0, matching->start_stride * sizeof *starts);
    if (staged->home) {
        FOR_COLUMNS(column, staged->home) {
            if (archetype_has(staged->archetype, column->component))
                starts[matching->keyed[column->component]->start] = cell(column, staged->row);
        }
    }
    for (StagedValue *value = staged->values; value; value = value->next)
        starts[matching->keyed[value->component]->start] = value->data;
    fire->ctx.starts[role] = starts;
    fire->ctx.rows[role] = 0;
}

Participant evecs__look_up_role(Fire *fire, const Route *route, size_t role, evecs_id id) {
    evecs_world *world = fire->ctx.world;
    Store *store = &world->store;
    Record *record = record_of(store, id);
    // An event keeps a link whose entity has gone, but matches as if it had none.
    if (!record && id && !fire->bereft) {
        fire->bereft = true;
        matches_may_have_changed(store);
    }
    if (!record) record = store->entities.records, id = 0;
    Archetype *archetype = archetype_of(store, record);
    Participant found = {.id = id, .record = record};
    for (size_t sieve = 0; sieve < sieves_of(route); sieve++)
        found.masks[sieve] = evecs__mask(world, route->candidates, sieve, role, archetype);

    const Staged *staged = record->table == LIMBO ? &store->staged[record->row] : NULL;
    if (staged && !staged->reshaped && !staged->home->match_index)
        evecs__give_indexes(world, staged->home);
    record->match_index |= archetype->match_index;
    return found;
}
