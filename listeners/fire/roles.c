// The entities in a fire's roles that its inlined lookup has no answer for.
#include "listeners/fire/matches.h"
#include "listeners/world.h"

// The values of an entity that got some in a callback are in no one row.
static void point_at_staged(Fire *fire, size_t role, const Staged *staged) {
    const Matching *matching = &fire->ctx.world->matching;
    if (role >= RESOLVED) return;
    if (arrlenu(fire->staged_starts) < RESOLVED * matching->start_stride) {
        arrsetlen(fire->staged_starts, RESOLVED * matching->start_stride);
        matches_may_have_changed(store_of(fire->ctx.world));
    }
    void **starts = fire->staged_starts + role * matching->start_stride;
    if (staged->home) {
        FOR_COLUMNS(column, staged->home)
        starts[matching->keyed[column->component]->start] = cell(column, staged->row);
    }
    for (StagedValue *value = staged->values; value; value = value->next)
        starts[matching->keyed[value->component]->start] = value->data;
    point_role(fire, role, starts, 0);
}

// An event keeps a link whose entity has gone, but matches as if it had none.
static void note_missing(Store *store, Fire *fire, evecs_id id) {
    if (!id || fire->bereft) return;
    fire->bereft = true;
    matches_may_have_changed(store);
}

const uint64_t *evecs__look_up_role(Fire *fire, const Route *route, size_t role, evecs_id id) {
    evecs_world *world = fire->ctx.world;
    Store *store = &world->store;
    Record *record = record_of(store, id);
    if (UNLIKELY(!record)) {
        note_missing(store, fire, id);
        return evecs__mask(world, route->candidates, role, store->archetypes[NOWHERE]);
    }
    uint32_t bound = record->match_index & HAS_BOUND_LISTENERS;
    fire->has_bound |= bound != 0;
    const Staged *staged = record->table == LIMBO ? &store->staged[record->row] : NULL;
    Archetype *table = staged ? staged->home : store->archetypes[record->table];
    Archetype *archetype = staged ? staged->archetype : table;

    if (staged && (staged->values || !table)) {
        point_at_staged(fire, role, staged);
    } else {
        if (UNLIKELY(!table->match_index)) evecs__give_match_index(world, table);
        if (!staged) record->match_index = table->match_index | bound;
        point_role(fire, role, starts_of(&world->matching, table->match_index),
                   staged ? staged->row : record->row);
    }
    if (LIKELY(archetype->match_index < route->indexes)) {
        const uint64_t *mask =
            route->masks + mask_offset(route->roles, route->words, role, archetype->match_index);
        if (LIKELY(*mask != UNKNOWN_MASK)) return mask;
    }
    return evecs__mask(world, route->candidates, role, archetype);
}
