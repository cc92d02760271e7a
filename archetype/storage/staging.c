// Entities that changed inside a callback, and their move when the outermost one returns.
#include "archetype/storage/rows.h"

static void check_out(Store *store, const Staged *staged) {
    Archetype *host = staged->archetype;
    uint32_t last = arrpop(host->staged);
    host->staged[staged->slot] = last;
    store->staged[last].slot = staged->slot;
}

static void check_in(Store *store, Staged *staged, Archetype *host) {
    staged->archetype = host;
    unsettle(store);
    if (!host) return;
    staged->slot = (uint32_t)arrlenu(host->staged);
    arrput(host->staged, (uint32_t)(staged - store->staged));
}

Staged *evecs__stage_new(Store *store, evecs_id id, Archetype *archetype) {
    Record *record = &pool_of(store, id)->records[(uint32_t)id];
    point_at(record, id, store->archetypes[LIMBO], (uint32_t)arrlenu(store->staged));
    Staged *staged = arraddnptr(store->staged, 1);
    *staged = (Staged){.id = id};
    check_in(store, staged, archetype);
    return staged;
}

Staged *evecs__stage(Store *store, evecs_id id, Record *record, Archetype *to) {
    if (record->table == LIMBO) {
        Staged *staged = &store->staged[record->row];
        check_out(store, staged);
        check_in(store, staged, to);
        return staged;
    }
    Archetype *home = store->archetypes[record->table];
    uint32_t row = record->row;
    Staged *staged = evecs__stage_new(store, id, to);
    staged->home = home;
    staged->row = row;
    home->staged_rows++;
    return staged;
}

void *evecs__stage_value(Store *store, Staged *staged, const Component *component) {
    StagedValue *value = evecs__arena_take(&store->staging, sizeof *value + component->info.size);
    value->next = staged->values;
    value->component = (ComponentId)component->info.id;
    staged->values = value;
    return value->data;
}

static StagedValue **find_value(StagedValue **chain, ComponentId component) {
    while (*chain && (*chain)->component != component) chain = &(*chain)->next;
    return chain;
}

void evecs__unstage_value(Store *store, Staged *staged, const Component *component) {
    StagedValue **found = find_value(&staged->values, (ComponentId)component->info.id);
    if (!*found) return;
    if (component->managed) evecs__arena_defer(&store->staging, component, (*found)->data);
    *found = (*found)->next;
}

Archetype *evecs__archetype_elsewhere(const Store *store, evecs_id id) {
    const Record *record = record_of(store, id);
    if (record) return archetype_of(store, record);
    Archetype *event = id & EVENT_BIT ? store->hooks->event_archetype(store, id) : NULL;
    return event ? event : store->archetypes[NOWHERE];
}

void *evecs__value_elsewhere(const Store *store, evecs_id id, ComponentId component) {
    if (id & EVENT_BIT) return store->hooks->event_value(store, id, component);
    const Record *record = record_of(store, id);
    const Archetype *table = store->archetypes[record->table];
    uint32_t row = record->row;
    if (record->table == LIMBO) {
        Staged *staged = &store->staged[row];
        StagedValue *value = *find_value(&staged->values, component);
        if (value) return value->data;
        table = staged->home;
        row = staged->row;
    }
    return cell(column_of(table, component), row);
}

static void drop_left_behind(const Store *store, Staged *staged) {
    const Archetype *to = staged->archetype;
    FOR_COLUMNS(column, staged->home) {
        bool kept = to && archetype_has(to, column->component) &&
                    !*find_value(&staged->values, column->component);
        if (!kept)
            evecs__value_drop(store->core.components[column->component], cell(column, staged->row));
    }
}

// Gives the entity its new row, and leaves a gap (an id of 0) in place of the old one.
static void move_in(Store *store, Staged *staged) {
    Archetype *home = staged->home, *to = staged->archetype;
    bool stays = home && home == to;
    uint32_t row = !to || stays ? staged->row : add_row(store, to, staged->id);
    if (home) {
        home->staged_rows = 0;
        if (home->managed) drop_left_behind(store, staged);
        if (to && !stays) copy_row(to, row, home, staged->row);
        if (stays) staged->home = NULL;
        else home->ids[staged->row] = 0;
    }
    for (StagedValue *value = staged->values; value; value = value->next) {
        const Column *column = to ? column_of(to, value->component) : NULL;
        if (column) copy_bytes(cell(column, row), value->data, column->size);
        else evecs__value_drop(store->core.components[value->component], value->data);
    }
    if (!to) return;
    arrclear(to->staged);
    point_at(&pool_of(store, staged->id)->records[(uint32_t)staged->id], staged->id, to, row);
}

static void close_gap(Store *store, Archetype *table, uint32_t row) {
    while (table->count && !table->ids[table->count - 1]) table->count--;
    if (row < table->count) remove_row(store, table, row);
}

// In two rounds, so that no row moves while a staged entity still points at it.
void evecs__flush_staged(Store *store) {
    Staged *first = store->staged;
    size_t count = arrlenu(first);
    for (size_t i = 0; i < count; i++) move_in(store, &first[i]);
    for (size_t i = 0; i < count; i++)
        if (first[i].home) close_gap(store, first[i].home, first[i].row);
    arrclear(store->staged);
}
