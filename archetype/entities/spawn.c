// Spawning, one at a time and in bulk.
#include "archetype/entities/entities.h"

static const char call[] = "spawn";

// The archetype of these values, or NULL after reporting an error.
Archetype *evecs__check_values(Store *store, size_t entities, const evecs_value *values,
                               size_t count) {
    const Core *core = &store->core;
    if (count && !values) return evecs__error(core, EVECS_INVALID, "the values are NULL"), NULL;
    for (size_t k = 0; k < count; k++) {
        const Component *component = evecs__ordinary_component(core, values[k].component, call);
        if (!component) return NULL;
        const evecs_id *targets = values[k].data;
        for (size_t i = 0; component->info.link && i < entities; i++)
            if (evecs__check_link(store, 0, component, targets ? targets[i] : 0)) return NULL;
    }
    return table_for(store, values, count);
}

evecs_status evecs__may_spawn(Store *store, const Archetype *table, size_t entities) {
    const Pool *pool = &store->entities;
    if (entities > EVECS_MAX_ENTITIES - (pool->count - 1) + arrlenu(pool->free_ids))
        return evecs__error(&store->core, EVECS_LIMIT,
                            "cannot spawn %zu more: a world holds at most %d entities", entities,
                            EVECS_MAX_ENTITIES);
    bool heard = table && may_be_too_deep(store) && evecs__raises_events(store, table, COMING);
    return heard ? store->hooks->may_announce(store, call) : EVECS_OK;
}

// Spawns the entity whose values are at `index` in each array.
static evecs_id spawn_at(Store *store, Archetype *table, const evecs_value *values, size_t count,
                         size_t index) {
    evecs_id id = take_id(&store->entities, 0);
    bool waits = store->core.depth || (table->moves && table->count == table->capacity);
    Staged *staged = waits ? evecs__stage_new(store, id, table) : NULL;
    uint32_t row = staged ? 0 : add_row(store, table, id);
    if (!staged) point_at(&store->entities.records[(uint32_t)id], id, table, row);
    for (const evecs_value *value = values; count--; value++) {
        const Component *component = store->core.components[value->component];
        if (!component->info.size) continue;
        void *to = staged ? evecs__stage_value(store, staged, component)
                          : cell(column_of(table, value->component), row);
        const char *from = value->data;
        evecs__value_copy(component, to, from ? from + index * component->info.size : NULL, NULL);
        if (component->info.link)
            evecs__add_edge(store, id, (ComponentId)value->component, *(const evecs_id *)to);
    }
    if (!staged && table->parents) evecs__child_joined(store, table);
    return id;
}

evecs_id evecs__spawn_unannounced(Store *store, Archetype *table, const evecs_value *values,
                                  size_t count) {
    evecs_id id = spawn_at(store, table, values, count, 0);
    if (table->moves && !store->core.depth) evecs__flush_staged(store);
    return id;
}

void evecs__announce_spawn(Store *store, evecs_id id, const evecs_value *values, size_t count) {
    Audience audience = entity_audience(store, id, COMING);
    size_t crossing = evecs__begin_entry(store, id);
    announce(store, EVECS_SPAWNED, id, audience);
    for (const evecs_value *value = values; audience && count--; value++) {
        const Component *component = store->core.components[value->component];
        if (is_heard(component, CHANGE_ADDED) && evecs_has(world_of(store), id, value->component))
            announce(store, component->events[CHANGE_ADDED], id, audience);
        if (is_heard(component, CHANGE_SET) && value->data &&
            evecs_has(world_of(store), id, value->component))
            announce(store, component->events[CHANGE_SET], id, audience);
    }
    evecs__end_crossing(store, crossing);
}

// Whole columns at a time, for plain components outside callbacks.
static void spawn_rows(Store *store, Archetype *table, size_t entities, const evecs_value *values,
                       size_t count, evecs_id *ids) {
    uint32_t first = table->count;
    for (const evecs_value *value = values; count--; value++) {
        const Column *column = column_of(table, value->component);
        const void *fallback = store->core.components[value->component]->info.default_value;
        if (column->size && value->data)
            memcpy(cell(column, first), value->data, entities * column->size);
        for (uint32_t i = 0; column->size && !value->data && i < entities; i++)
            copy_bytes(cell(column, first + i), fallback, column->size);
    }
    // A copy of the pool, which the stores below cannot alias.
    Pool pool = store->entities;
    const Archetype shape = {.index = table->index, .match_index = table->match_index};
    evecs_id *rows = table->ids + first;
    for (uint32_t i = 0; i < entities; i++) {
        evecs_id id = rows[i] = take_id(&pool, 0);
        point_at(&pool.records[(uint32_t)id], id, &shape, first + i);
    }
    store->entities = pool;
    table->count += (uint32_t)entities;
    if (ids) memcpy(ids, rows, entities * sizeof *ids);
}

static void spawn_announced(Store *store, Archetype *table, size_t entities,
                            const evecs_value *values, size_t count, evecs_id *ids) {
    // Listeners may change the caller's arrays.
    evecs_id *spawned = evecs__arena_take(&store->staging, entities * sizeof *spawned);
    for (size_t i = 0; i < entities; i++) spawned[i] = spawn_at(store, table, values, count, i);
    if (ids) memcpy(ids, spawned, entities * sizeof *ids);
    evecs_value *kept = evecs__arena_take(&store->staging, count * sizeof *values);
    if (count) memcpy(kept, values, count * sizeof *values);
    unsettle(store);
    hold(store);
    for (size_t i = 0; i < entities; i++) evecs__await_entry(store, spawned[i]);
    for (size_t i = 0; i < entities; i++) evecs__announce_spawn(store, spawned[i], kept, count);
    let_go(store);
}

evecs_status evecs_spawn_many(evecs_world *world, size_t entities, const evecs_value *values,
                              size_t count, evecs_id *ids) {
    Store *store = store_of(world);
    if (store->core.mode) {
        evecs_status status = evecs__refuse(&store->core, call);
        if (ids && !status) memset(ids, 0, entities * sizeof *ids);
        return status;
    }
    evecs_status status = evecs__may_spawn(store, NULL, entities);
    if (status) return status;
    Archetype *table = evecs__check_values(store, entities, values, count);
    if (!table) return store->core.error.status;
    status = evecs__may_spawn(store, table, entities);
    if (status || !entities) return status;

    if (!store->core.depth && !table->moves) evecs__reserve_rows(store, table, entities);
    if (evecs__archetype_audience(store, table, COMING)) {
        spawn_announced(store, table, entities, values, count, ids);
    } else if (!store->core.depth && table->plain) {
        spawn_rows(store, table, entities, values, count, ids);
    } else {
        for (size_t i = 0; i < entities; i++) {
            evecs_id id = spawn_at(store, table, values, count, i);
            if (ids) ids[i] = id;
        }
    }
    settle_if_due(store);
    return EVECS_OK;
}

NOINLINE evecs_id spawn_checked(evecs_world *world, const evecs_value *values, size_t count) {
    evecs_id id = 0;
    evecs_spawn_many(world, 1, values, count, &id);
    return id;
}

evecs_id evecs_spawn_with(evecs_world *world, const evecs_value *values, size_t count) {
    Store *store = store_of(world);
    Archetype *table =
        is_idle(store) && (values || !count) ? likely_table(store, values, count) : NULL;
    if (UNLIKELY(!table || !passes_plainly(store, table, COMING) ||
                 table->count == table->capacity || store->entities.count > EVECS_MAX_ENTITIES))
        return spawn_checked(world, values, count);

    for (size_t i = 0; i < count; i++)
        if (UNLIKELY(slot_at(table, (size_t)values[i].component)->component != values[i].component))
            return spawn_checked(world, values, count);

    evecs_id id = take_id(&store->entities, 0);
    uint32_t row = table->count++;
    table->ids[row] = id;
    store->entities.records[(uint32_t)id] =
        (Record){(uint32_t)(id >> 32), row, table->index, table->match_index};
    for (const evecs_value *value = values; count--; value++) {
        const Column *column = &table->columns[slot_at(table, (size_t)value->component)->column];
        if (!column->size) continue;
        const void *from = value->data;
        if (UNLIKELY(!from)) from = store->core.components[value->component]->info.default_value;
        copy_bytes(cell(column, row), from, column->size);
    }
    return id;
}

evecs_id evecs_spawn(evecs_world *world) { return evecs_spawn_with(world, NULL, 0); }
