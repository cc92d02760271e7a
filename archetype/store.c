#include "archetype/store.h"

#include "archetype/workers.h"

static void init_pool(Pool *pool) {
    arrput(pool->records, (Record){0});
    pool->count = 1;
}

static void free_pool(Pool *pool) {
    arrfree(pool->records);
    arrfree(pool->details);
    arrfree(pool->parents);
    arrfree(pool->free_ids);
}

void evecs__store_init(Store *store, const StoreHooks *hooks) {
    store->hooks = hooks;
    init_pool(&store->entities);
    init_pool(&store->prefabs);
    arrput(store->edges, (Edge){0});
    evecs__first_archetypes(store);
}

void evecs__set_mode(Store *store, uint32_t mode) {
    store->core.mode = mode;
    store->hooks->mode_changed(store);
}

// Each despawn may run listeners, which may doom more. Only new entities can keep that up for ever.
static void despawn_doomed(Store *store) {
    size_t older = arrlenu(store->staged), wave_end = 0, waves = 0;
    bool counted = false;
    for (size_t i = 0; i < arrlenu(store->doomed); i++) {
        if (i == wave_end) wave_end = arrlenu(store->doomed), counted = false;
        const Record *record = record_of(store, store->doomed[i]);
        if (!record) continue;
        bool is_new =
            record->table == LIMBO && record->row >= older && !store->staged[record->row].home;
        waves += is_new && !counted;
        counted |= is_new;
        if (!is_new || waves <= store->max_depth) evecs__despawn(store, store->doomed[i]);
    }
    arrclear(store->doomed);
    if (waves > store->max_depth)
        evecs__error(&store->core, EVECS_TOO_DEEP,
                     "cannot despawn later: despawn listeners have spawned and doomed new entities "
                     "%u times over, which is the limit",
                     store->max_depth);
}

void evecs__settle(Store *store) {
    hold(store);
    despawn_doomed(store);
    store->core.depth--;

    evecs__flush_staged(store);
    evecs__arena_reset(&store->staging);
    store->unsettled = false;
    if (arrlenu(store->holding[0]) >= store->collect_at) evecs__collect_archetypes(store);
    store->hooks->settled(store);
}

void evecs__store_drop_values(Store *store) {
    for (size_t i = 0; i < arrlenu(store->holding[0]); i++) {
        Archetype *table = store->holding[0][i];
        for (uint32_t row = 0; table->managed && row < table->count; row++)
            evecs__drop_row(store, table, row);
        table->count = 0;
    }
    evecs__arena_free(&store->staging);
    evecs__prefabs_free(store);
}

void evecs__store_free(Store *store) {

    evecs__workers_free(store->workers);
    for (size_t i = 0; i < arrlenu(store->archetypes); i++)
        if (store->archetypes[i]) evecs__free_archetype(store->archetypes[i]);
    for (size_t id = 0; id < arrlenu(store->holding); id++) arrfree(store->holding[id]);
    arrfree(store->holding);
    arrfree(store->archetypes);
    arrfree(store->free_indexes);
    free(store->transitions.entries);
    free(store->by_key.entries);
    free_pool(&store->entities);
    free_pool(&store->prefabs);
    arrfree(store->staged);
    arrfree(store->doomed);
    arrfree(store->edges);
    arrfree(store->announcing);
    arrfree(store->cascade);
    arrfree(store->found_edges);
    arrfree(store->scratch);
    evecs__free_outboxes(store);
}
