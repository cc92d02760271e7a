// The ids and row order that make a loaded world run on as the saved one would have.
#include "archetype/entities/entities.h"

#include <inttypes.h>

// Slots that used up their generations are in neither list. Each takes a billion spawns.
enum { MOST_RETIRED_SLOTS = 1 << 16 };

void evecs__list_entities(const Store *store, evecs_id **ids) {
    Archetype **tables = NULL;
    for (size_t i = 0; i < arrlenu(store->holding[0]); i++) {
        Archetype *table = store->holding[0][i];
        if (table->count && !archetype_has(table, EVECS_PREFAB)) arrput(tables, table);
    }
    if (tables) qsort(tables, arrlenu(tables), sizeof(Archetype *), evecs__by_key);
    for (size_t i = 0; i < arrlenu(tables); i++) {
        evecs_id *rows = arraddnptr(*ids, tables[i]->count);
        memcpy(rows, tables[i]->ids, tables[i]->count * sizeof *rows);
    }
    arrfree(tables);
}

evecs_status evecs__check_ids(const Store *store, const evecs_id *ids, size_t count,
                              const evecs_id *free_ids, size_t free_count) {
    const Core *core = &store->core;
    if ((count && !ids) || (free_count && !free_ids))
        return evecs__error(core, EVECS_INVALID, "the snapshot's ids are NULL");
    if (count > EVECS_MAX_ENTITIES || free_count > EVECS_MAX_ENTITIES - count)
        return evecs__error(core, EVECS_LIMIT, "a world holds at most %d entities",
                            EVECS_MAX_ENTITIES);
    size_t slots = count + free_count + MOST_RETIRED_SLOTS;
    bool *used = evecs_zalloc(slots);
    evecs_status status = EVECS_OK;
    for (size_t i = 0; !status && i < count + free_count; i++) {
        evecs_id id = i < count ? ids[i] : free_ids[i - count];
        uint32_t index = (uint32_t)id;
        const char *fault = NULL;
        if (evecs_range_of(id) != EVECS_ENTITY_ID || !index) fault = "is not an entity's";
        else if (index >= slots) fault = "is far beyond the others";
        else if (used[index]) fault = "shares its slot with an earlier one";
        else used[index] = true;
        if (fault)
            status = evecs__error(core, EVECS_INVALID, "%s id %" PRIu64 " %s",
                                  i < count ? "entity" : "free", id, fault);
    }
    free(used);
    return status;
}

typedef struct Binding {
    evecs_id entity;
    uint32_t list;
} Binding;

// What prefabs and listeners know of an entity, which holds if its id comes back.
typedef struct Survivors {
    Edge *edges;
    Binding *bound;
} Survivors;

static Survivors clear_entities(Store *store) {
    Survivors survivors = {0};
    for (size_t i = 1; i < arrlenu(store->links->edges); i++)
        if (store->links->edges[i].holder & ~store->links->edges[i].target & PREFAB_BIT)
            arrput(survivors.edges, store->links->edges[i]);
    for (size_t i = 0; i < arrlenu(survivors.edges); i++) {
        Edge edge = survivors.edges[i];
        evecs__take(store, edge.holder, store->core.components[edge.link]);
    }
    evecs_id *ids = NULL;
    evecs__list_entities(store, &ids);
    // Last first, so that no row has to move.
    for (size_t i = arrlenu(ids); i--;) {
        if (details_of(store, ids[i]).bound) {
            arrput(survivors.bound, ((Binding){ids[i], details_of(store, ids[i]).bound}));
            set_bound(store, ids[i], 0);
        }
        evecs__destroy(store, ids[i]);
    }
    arrfree(ids);
    return survivors;
}

void evecs__restore_ids(Store *store, const evecs_id *ids, size_t count, const evecs_id *free_ids,
                        size_t free_count) {
    Survivors survivors = clear_entities(store);
    Pool *pool = &store->entities;
    arrsetlen(pool->records, 1U);
    arrclear(pool->free_ids);
    for (size_t i = 0; i < free_count; i++) {
        arrreach(pool->records, (uint32_t)free_ids[i]);
        arrput(pool->free_ids, free_ids[i]);
    }
    Archetype *root = store->archetypes[ROOT];
    for (size_t i = 0; i < count; i++) {
        arrreach(pool->records, (uint32_t)ids[i]);
        point_at(&pool->records[(uint32_t)ids[i]], ids[i], root, add_row(store, root, ids[i]));
    }
    pool->count = pool->readable = arrlenu(pool->records);

    for (size_t i = 0; i < arrlenu(survivors.edges); i++) {
        Edge edge = survivors.edges[i];
        if (record_of(store, edge.target))
            evecs__put(store, edge.holder, store->core.components[edge.link], &edge.target);
    }
    for (size_t i = 0; i < arrlenu(survivors.bound); i++) {
        Binding binding = survivors.bound[i];
        if (record_of(store, binding.entity)) set_bound(store, binding.entity, binding.list);
        else store->hooks->unbind(store, binding.list);
    }
    arrfree(survivors.edges);
    arrfree(survivors.bound);
}

// Entities reach every other table in order, but leaving shuffles those that stay bare.
void evecs__restore_order(Store *store, const evecs_id *ids, size_t count) {
    Archetype *root = store->archetypes[ROOT];
    uint32_t row = 0;
    for (size_t i = 0; i < count; i++) {
        Record *record = record_of(store, ids[i]);
        if (record && record->table == ROOT) root->ids[record->row = row++] = ids[i];
    }
}
