// Entities that changed inside a callback, and their move when the outermost one returns.
#include "archetype/storage/rows.h"

static void check_out(Store *store, const Staged *staged) {
    store->staged[staged->next].previous = staged->previous;
    if (staged->previous) store->staged[staged->previous].next = staged->next;
    else staged->archetype->first_staged = staged->next;
}

INLINE void check_in(Store *store, uint32_t index, Archetype *archetype) {
    Staged *staged = &store->staged[index];
    staged->archetype = archetype;
    store->pending |= PENDING_ROWS;
    matches_may_have_changed(store);
    if (!archetype) return;
    staged->previous = 0;
    staged->next = archetype->first_staged;
    store->staged[staged->next].previous = archetype->first_staged = index;
}

INLINE Staged *begin_staging(Store *store, evecs_id id, Record *record, Archetype *home,
                             Archetype *to) {
    Staged *staged = arraddnptr(store->staged, 1);
    uint32_t index = (uint32_t)(staged - store->staged);
    *staged = (Staged){.id = id, .home = home, .row = record->row};
    *record =
        (Record){(uint32_t)(id >> 32), index, LIMBO, record->match_index & HAS_BOUND_LISTENERS};
    check_in(store, index, to);
    return staged;
}

Staged *evecs__stage_new(Store *store, evecs_id id, Archetype *archetype) {
    return begin_staging(store, id, &pool_of(store, id)->records[(uint32_t)id], NULL, archetype);
}

Staged *evecs__stage(Store *store, evecs_id id, Record *record, Archetype *to) {
    if (record->table == LIMBO) {
        Staged *staged = &store->staged[record->row];
        check_out(store, staged);
        check_in(store, record->row, to);
        return staged;
    }
    Archetype *home = store->archetypes[record->table];
    home->staged_rows++;
    return begin_staging(store, id, record, home, to);
}

void *evecs__stage_value(Store *store, Staged *staged, const Component *component) {
    StagedValue *value = evecs__arena_take(&store->staging, sizeof *value + component->info.size);
    store->pending |= PENDING_CHORES;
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

// The entity that has filled a gap may be waiting to move too.
INLINE void note_any_row(Store *store, evecs_id id, uint32_t row) {
    if (UNLIKELY(id < GENERATION_STEP)) {
        store->staged[id].row = row;
        return;
    }
    Record *record = &pool_of(store, id)->records[(uint32_t)id];
    // Its record is seldom in the cache, so it is not read unless another entity is staged.
    if (arrlenu(store->staged) > 2 && record->table == LIMBO) store->staged[record->row].row = row;
    else record->row = row;
}

INLINE void move_in(Store *store, Staged *staged) {
    Archetype *home = staged->home, *to = staged->archetype;
    uint32_t old_row = staged->row,
             row = !to || to == home ? old_row : add_row(store, to, staged->id);
    if (home) {
        home->staged_rows--;
        if (UNLIKELY(home->managed)) drop_left_behind(store, staged);
        if (to != home) note_any_row(store, take_row(home, old_row, to, row), old_row);
    }
    for (StagedValue *value = staged->values; value; value = value->next) {
        const Column *column = to ? column_of(to, value->component) : NULL;
        if (column) copy_bytes(cell(column, row), value->data, column->size);
        else evecs__value_drop(store->core.components[value->component], value->data);
    }
    if (!to) return;
    to->first_staged = 0;
    point_at(&pool_of(store, staged->id)->records[(uint32_t)staged->id], staged->id, to, row);
}

// One by one, so that rows end up where the same changes would put them outside callbacks.
void evecs__flush_staged(Store *store) {
    Staged *all = store->staged;
    size_t count = arrlenu(all);
    // The row of a despawned entity has no record, so it holds its index here in place of an id.
    for (size_t i = 1; i < count; i++)
        if (UNLIKELY(!all[i].archetype) && all[i].home) all[i].home->ids[all[i].row] = i;
    for (size_t i = 1; i < count; i++) move_in(store, &all[i]);
    arrtrim(all, 1);
}
