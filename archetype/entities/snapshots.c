// The ids and row order that make a loaded world run on as the saved one would have.
#include "archetype/entities/entities.h"

#include <inttypes.h>

// Slots that used up their generations are in neither list. Each takes a billion spawns.
enum { MOST_RETIRED_SLOTS = 1 << 16 };

static bool is_bare_world(const Archetype *table) {
    return table->component_count == 1 && archetype_has(table, EVECS_WORLD);
}

void evecs__list_entities(const Store *store, evecs_id **ids) {
    Archetype **tables = evecs__tables_with(store, 0);
    for (size_t i = 0; i < arrlenu(tables); i++) {
        if (is_bare_world(tables[i])) continue;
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
        if (evecs_range_of(id) != EVECS_ENTITY_ID ||
            (!index && (id != EVECS_WORLD_ENTITY || i >= count)))
            fault = "is not an entity's";
        else if (index >= slots) fault = "is far beyond the others";
        else if (used[index]) fault = "shares its slot with an earlier one";
        else used[index] = true;
        if (fault)
            status = evecs__error(core, EVECS_INVALID, "%s id %" PRIu64 " %s",
                                  i < count ? "entity" : "free", id, fault);
    }
    evecs_free(used);
    return status;
}

static void strip_own_entity(Store *store) {
    uint32_t bound = details_of(store, EVECS_WORLD_ENTITY).bound;
    if (bound) store->hooks->unbind(store, bound);
    const Archetype *had = locate(store, EVECS_WORLD_ENTITY).archetype;
    for (uint32_t i = 0; i < had->component_count; i++)
        if (had->components[i] != EVECS_WORLD)
            evecs__take(store, EVECS_WORLD_ENTITY, store->core.components[had->components[i]]);
}

void evecs__clear_entities(Store *store) {
    strip_own_entity(store);
    for (size_t i = 1; i < arrlenu(store->links->edges); i++) {
        Edge edge = store->links->edges[i];
        if (edge.holder & ~edge.target & PREFAB_BIT)
            evecs__take(store, edge.holder, store->core.components[edge.link]);
    }
    evecs_id *ids = NULL;
    evecs__list_entities(store, &ids);
    // Last first, so that no row has to move.
    for (size_t i = arrlenu(ids); i--;) evecs__destroy(store, ids[i]);
    arrfree(ids);
}

void evecs__restore_ids(Store *store, const evecs_id *ids, size_t count, const evecs_id *free_ids,
                        size_t free_count) {
    Pool *pool = &store->entities;
    arrsetlen(pool->records, 1U);
    arrclear(pool->free_ids);
    for (size_t i = 0; i < free_count; i++) {
        arrreach(pool->records, (uint32_t)free_ids[i]);
        arrput(pool->free_ids, free_ids[i]);
    }
    Archetype *root = store->archetypes[ROOT];
    for (size_t i = 0; i < count; i++) {
        if (ids[i] == EVECS_WORLD_ENTITY) continue;
        arrreach(pool->records, (uint32_t)ids[i]);
        point_at(&pool->records[(uint32_t)ids[i]], ids[i], root, add_row(store, root, ids[i]));
    }
    pool->count = pool->readable = arrlenu(pool->records);
}

static int by_number(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

static void sort_table(Store *store, Archetype *table, const uint32_t *places) {
    uint32_t sorted = 1;
    while (sorted < table->count &&
           places[(uint32_t)table->ids[sorted - 1]] <= places[(uint32_t)table->ids[sorted]])
        sorted++;
    if (sorted >= table->count) return;
    uint64_t *rows = evecs_realloc(NULL, table->count * sizeof *rows);
    for (uint32_t row = 0; row < table->count; row++)
        rows[row] = (uint64_t)places[(uint32_t)table->ids[row]] << 32 | row;
    evecs_sort(rows, table->count, sizeof *rows, by_number);
    evecs__reorder(store, table, rows);
    evecs_free(rows);
}

// The key of the table that a load puts its entities in.
static uint64_t saved_key(const Store *store, const Archetype *table) {
    uint64_t key = 0;
    for (uint32_t i = 0; i < table->component_count; i++) {
        const Component *component = store->core.components[table->components[i]];
        if (!component->info.transient) key += component->name_hash;
    }
    return key | 1;
}

void evecs__restore_order(Store *store, const evecs_id *ids, size_t count, bool just_transient) {
    Archetype **tables = evecs__tables_with(store, 0);
    Memo split = {0};
    evecs__memo_clear(&split);
    for (size_t i = 0; just_transient && i < arrlenu(tables); i++)
        if (saved_key(store, tables[i]) != tables[i]->key)
            evecs__memo_put(&split, saved_key(store, tables[i]), (Answer){.number = 1});
    if (!just_transient || split.count) {
        uint32_t *places = evecs_realloc(NULL, store->entities.count * sizeof *places);
        memset(places, UINT8_MAX, store->entities.count * sizeof *places);
        for (size_t i = 0; i < count; i++) places[(uint32_t)ids[i]] = (uint32_t)i;
        for (size_t i = 0; i < arrlenu(tables); i++)
            if (!just_transient || memo_entry(&split, saved_key(store, tables[i]))->answer.number)
                sort_table(store, tables[i], places);
        evecs_free(places);
    }
    evecs_free(split.entries);
    arrfree(tables);
}
