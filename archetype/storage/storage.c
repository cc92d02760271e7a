#include "archetype/storage/rows.h"

static void init_pool(Pool *pool) {
    arrput(pool->records, (Record){0});
    pool->count = pool->readable = 1;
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
    init_pool(&store->own);
    arrput(store->staged, (Staged){0});
    evecs__first_archetypes(store);
}

void evecs__make_own_entity(Store *store) {
    Archetype *table = toggled(store, store->archetypes[ROOT], EVECS_WORLD);
    point_at(store->own.records, EVECS_WORLD_ENTITY, table,
             add_row(store, table, EVECS_WORLD_ENTITY));
}

void evecs__set_mode(Store *store, uint32_t mode) {
    store->core.mode = mode;
    store->entities.readable = mode & MODE_DRY ? 0 : store->entities.count;
    store->hooks->mode_changed(store);
}

void evecs__settle(Store *store) {
    if (store->pending & PENDING_CHORES) {
        hold(store);
        store->hooks->settling(store);
        store->core.depth--;
    }
    evecs__flush_staged(store);
    bool chores = store->pending & PENDING_CHORES;
    store->pending = 0;
    if (!chores) return;
    evecs__clear_staging(store);
    evecs__gather_families(store);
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
    evecs__arena_free(&store->owning_values);
}

void evecs__store_free(Store *store) {
    for (size_t i = 0; i < arrlenu(store->archetypes); i++)
        if (store->archetypes[i]) evecs__free_archetype(store, store->archetypes[i]);
    for (size_t id = 0; id < arrlenu(store->holding); id++) arrfree(store->holding[id]);
    arrfree(store->holding);
    hmfree(store->prefab_sets);
    arrfree(store->archetypes);
    arrfree(store->free_indexes);
    evecs_free(store->transitions.entries);
    evecs_free(store->by_key.entries);
    free_pool(&store->entities);
    free_pool(&store->prefabs);
    free_pool(&store->own);
    arrfree(store->staged);
    arrfree(store->scattered);
}
