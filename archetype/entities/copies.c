// Capturing and restoring the entities, as whole arrays wherever that will do.
#include "archetype/entities/copies.h"

static bool is_state(const Archetype *table) {
    return table->count && !archetype_has(table, EVECS_PREFAB);
}

static TableCopy capture_table(Stash *stash, const Archetype *table) {
    uint32_t width = table->component_count;
    TableCopy copy = {
        .key = table->key,
        .index = table->index,
        .count = table->count,
        .component_count = width,
        .descents = table->descents,
        .components = evecs__stash(stash, table->components, width * sizeof(ComponentId)),
        .values = evecs__arena_take(&stash->arena, width * sizeof(char *)),
    };
    copy.ids = evecs__stash(stash, table->ids, table->count * sizeof(evecs_id));
    for (uint32_t i = 0; i < width; i++)
        copy.values[i] = evecs__stash_values(
            stash, copy.components[i], column_of(table, copy.components[i])->data, table->count);
    return copy;
}

static void capture_pool(const Pool *pool, Stash *stash, PoolCopy *copy) {
    stash_array(stash, copy->records, pool->records);
    stash_array(stash, copy->details, pool->details);
    stash_array(stash, copy->parents, pool->parents);
    stash_array(stash, copy->free_ids, pool->free_ids);
}

void evecs__capture_store(const Store *store, Stash *stash, StoreCopy *copy) {
    Archetype **all = store->holding[0];
    size_t in_use = 0;
    for (size_t i = 0; i < arrlenu(all); i++) in_use += all[i]->count > 0;
    stash_room(stash, copy->tables, in_use);
    for (size_t i = 0; i < arrlenu(all); i++)
        if (is_state(all[i]))
            copy->tables.items[copy->tables.count++] = capture_table(stash, all[i]);
    capture_pool(&store->entities, stash, &copy->entities);
    capture_pool(&store->own, stash, &copy->own);
    stash_array(stash, copy->prefab_details, store->prefabs.details);
    stash_array(stash, copy->edges, store->links->edges);
    const Core *core = &store->core;
    stash_room(stash, copy->names, hmlenu(core->names));
    for (size_t i = 0; i < hmlenu(core->names); i++)
        copy->names.items[copy->names.count++] =
            (NameCopy){core->names[i].key, evecs__stash_text(stash, core->names[i].value)};
    copy->free_edge = store->links->free_edge;
    copy->scheduled = store->scheduled;
    copy->collections = store->collections;
}

// ---- Tables.

static Archetype *table_again(Store *store, const StoreCopy *copy, const TableCopy *table) {
    if (copy->collections == store->collections) return store->archetypes[table->index];
    Archetype *found = store->archetypes[ROOT];
    evecs_value *values = NULL;
    for (uint32_t i = 0; i < table->component_count; i++)
        arrput(values, ((evecs_value){table->components[i], NULL}));
    if (values) found = evecs__find_table(store, values, arrlenu(values));
    arrfree(values);
    return found;
}

static void cut_table(const Store *store, Archetype *table, uint32_t count) {
    for (uint32_t row = count; table->managed && row < table->count; row++)
        evecs__drop_row(store, table, row);
    table->count = MIN(table->count, count);
    table->descents = (Descents){0};
}

static void fill_table(Store *store, Archetype *table, const TableCopy *copy) {
    evecs__reserve_rows(store, table, copy->count - table->count);
    memcpy(table->ids, copy->ids, copy->count * sizeof(evecs_id));
    for (uint32_t i = 0; i < copy->component_count; i++)
        if (copy->values[i])
            evecs__unstash_values(store->core.components[copy->components[i]],
                                  column_of(table, copy->components[i])->data, table->count,
                                  copy->values[i], copy->count);
    table->count = copy->count;
    table->descents = copy->descents;
}

static void restore_tables(Store *store, const StoreCopy *copy) {
    Archetype **tables = evecs_malloc(copy->tables.count * sizeof(Archetype *));
    for (size_t i = 0; i < copy->tables.count; i++)
        tables[i] = table_again(store, copy, &copy->tables.items[i]);
    uint32_t *wanted = evecs_zalloc(arrlenu(store->archetypes) * sizeof *wanted);
    for (size_t i = 0; i < copy->tables.count; i++)
        wanted[tables[i]->index] = copy->tables.items[i].count;
    Archetype **all = store->holding[0];
    for (size_t i = 0; i < arrlenu(all); i++)
        if (is_state(all[i])) cut_table(store, all[i], wanted[all[i]->index]);
    for (size_t i = 0; i < copy->tables.count; i++) {
        Archetype *table = tables[i];
        fill_table(store, table, &copy->tables.items[i]);
        // The records' numbers may stand for other archetypes by now.
        for (uint32_t row = 0; copy->collections != store->collections && row < table->count; row++)
            point_at(record_in(pool_of(store, table->ids[row]), table->ids[row]), table->ids[row],
                     table, row);
    }
    evecs_free(wanted);
    evecs_free((void *)tables);
}

static void restore_pool(Pool *pool, const PoolCopy *copy) {
    unstash_array(pool->records, copy->records);
    pool->count = pool->readable = copy->records.count;
    unstash_array(pool->details, copy->details);
    unstash_array(pool->parents, copy->parents);
    unstash_array(pool->free_ids, copy->free_ids);
}

// ---- Links. Those of prefabs share the edges with the entities', and stay as they are now.

static Edge *edges_of_prefabs(const Store *store) {
    Edge *held = NULL;
    for (const Details *each = store->prefabs.details; each < arrend(store->prefabs.details);
         each++)
        for (uint32_t i = each->first_link; i; i = store->links->edges[i].next_link)
            arrput(held, store->links->edges[i]);
    return held;
}

static void restore_edges(Store *store, const StoreCopy *copy, const Edge *held) {
    Links *links = store->links;
    unstash_array(links->edges, copy->edges);
    links->free_edge = copy->free_edge;
    Details *prefabs = store->prefabs.details;
    for (size_t i = 0; i < arrlenu(prefabs); i++) {
        Details was = i < copy->prefab_details.count ? copy->prefab_details.items[i] : (Details){0};
        prefabs[i].first_link = was.first_link;
        prefabs[i].first_holder = was.first_holder;
    }
    for (size_t i = 0; i < arrlenu(prefabs); i++)
        if (prefabs[i].first_link) evecs__remove_edges_from(store, PREFAB_BIT | i);
    // A link goes with its target.
    for (size_t i = 0; i < arrlenu(prefabs); i++)
        for (uint32_t e;
             (e = prefabs[i].first_holder) && !record_of(store, links->edges[e].target);)
            evecs__take(store, links->edges[e].holder,
                        store->core.components[links->edges[e].link]);
    for (const Edge *edge = held; edge < arrend(held); edge++) {
        if (record_of(store, edge->target))
            evecs__add_edge(store, edge->holder, edge->link, edge->target);
        else evecs__toggle(store, edge->holder, store->core.components[edge->link], NULL);
    }
}

// ---- Names. Most are still at the same place in their map, and need no hashing.

// Takes away those that differ, and returns the ones to give.
static NameCopy *clear_changed_names(Core *core, const StoreCopy *copy) {
    NameCopy *missing = NULL;
    evecs_id *surplus = NULL;
    for (size_t i = 0; i < MAX(hmlenu(core->names), copy->names.count); i++) {
        bool is = i < hmlenu(core->names), was = i < copy->names.count;
        if (is && was && core->names[i].key == copy->names.items[i].entity &&
            !strcmp(core->names[i].value, copy->names.items[i].text))
            continue;
        if (is) arrput(surplus, core->names[i].key);
        if (was) arrput(missing, copy->names.items[i]);
    }
    while (arrlenu(surplus)) evecs__name(core, arrpop(surplus), NULL);
    arrfree(surplus);
    return missing;
}

void evecs__restore_store(Store *store, const StoreCopy *copy) {
    NameCopy *names = clear_changed_names(&store->core, copy);
    Edge *held = edges_of_prefabs(store);
    restore_pool(&store->entities, &copy->entities);
    restore_pool(&store->own, &copy->own);
    restore_tables(store, copy);
    store->scheduled = copy->scheduled;
    restore_edges(store, copy, held);
    for (size_t i = 0; i < arrlenu(names); i++)
        evecs__name(&store->core, names[i].entity, names[i].text);
    matches_may_have_changed(store);
    arrfree(held);
    arrfree(names);
}
