// Entities that changed inside a callback, and their move when the outermost one returns.
#include "archetype/storage/rows.h"

static void check_out(Store *store, const Staged *staged) {
    store->staged[staged->next].previous = staged->previous;
    if (staged->previous) store->staged[staged->previous].next = staged->next;
    else staged->archetype->first_staged = staged->next;
}

// A fire can match it by its new archetype at once, unless it would read a table that none has
// seen.
INLINE void check_in(Store *store, Record *record, Staged *staged, Archetype *archetype) {
    staged->archetype = archetype;
    staged->previous = 0;
    staged->next = archetype->first_staged;
    store->staged[staged->next].previous = archetype->first_staged = record->row;
    uint32_t bound = record->match_index & HAS_BOUND_LISTENERS;
    bool unseen = record->match_index == bound && !staged->reshaped;
    record->match_index = unseen ? bound : bound | archetype->match_index;
}

// Leaves it among the staged entities of no archetype.
INLINE Staged *stage(Store *store, evecs_id id, Record *record) {
    store->pending |= PENDING_ROWS;
    matches_may_have_changed(store);
    if (UNLIKELY(record->table == LIMBO)) {
        check_out(store, &store->staged[record->row]);
        return &store->staged[record->row];
    }
    Archetype *home = record->table == NOWHERE ? NULL : store->archetypes[record->table];
    if (home) home->staged_rows++;
    size_t index = stbds_header(store->staged)->length;
    arrput(store->staged,
           ((Staged){.id = id, .home = home, .row = record->row, .reshaped = !home}));
    record->table = LIMBO;
    record->row = (uint32_t)index;
    return &store->staged[index];
}

Staged *evecs__stage_new(Store *store, evecs_id id, Archetype *archetype) {
    Record *record = &pool_of(store, id)->records[(uint32_t)id];
    record->generation = (uint32_t)(id >> 32);
    Staged *staged = stage(store, id, record);
    check_in(store, record, staged, archetype);
    return staged;
}

void evecs__stage_despawn(Store *store, evecs_id id, Record *record) {
    stage(store, id, record)->archetype = NULL;
    unsettle(store);
}

void *evecs__stage_value(Store *store, Staged *staged, const Component *component) {
    Arena *arena = owns_memory(component) ? &store->owning_values : &store->staging;
    size_t lead = MAX(sizeof(StagedValue), component->info.alignment);
    char *data = (char *)evecs__arena_take(arena, lead + component->info.size) + lead;
    StagedValue *value = (StagedValue *)(void *)data - 1;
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

NOINLINE void toggle_value(Store *store, Record *record, const Component *component,
                           const void *value) {
    Staged *staged = &store->staged[record->row];
    staged->reshaped = true;
    if (archetype_has(staged->archetype, component->info.id)) {
        evecs__value_copy(component, evecs__stage_value(store, staged, component), value, NULL);
        return;
    }
    StagedValue **found = find_value(&staged->values, (ComponentId)component->info.id);
    if (!*found) return;
    if (component->managed) evecs__arena_defer(&store->staging, component, (*found)->data);
    *found = (*found)->next;
}

evecs_status evecs__stage_toggle(Store *store, evecs_id id, Record *record,
                                 const Component *component, const void *value) {
    Archetype *from = archetype_of(store, record);
    Archetype *to = toggled(store, from, (ComponentId)component->info.id);
    // The row moves soon, and these are what that would wait for.
    prefetch_archetype(to, 0, 5);
    prefetch_archetype(from, 2, 5);
    if (from->count) prefetch(&from->ids[from->count - 1]);
    store->core.components[component->info.id]->changes++;
    check_in(store, record, stage(store, id, record), to);
    if (component->info.size) toggle_value(store, record, component, value);
    return EVECS_OK;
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

// Whether the value in its row is still the entity's.
static bool keeps_value(const Staged *staged, ComponentId component) {
    StagedValue *values = staged->values;
    return staged->archetype && archetype_has(staged->archetype, component) &&
           !*find_value(&values, component);
}

static void drop_left_behind(const Store *store, Staged *staged) {
    FOR_COLUMNS(column, staged->home) {
        if (!keeps_value(staged, column->component))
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

NOINLINE void move_values_by_hooks(const Store *store, const Archetype *from, Departure rows,
                                   const Staged *staged, uint32_t to_row) {
    const Archetype *to = staged->archetype;
    FOR_COLUMNS(column, from) {
        const Component *component = store->core.components[column->component];
        char *gap = cell(column, rows.gap);
        if (keeps_value(staged, column->component))
            evecs__values_move(component, cell(column_of(to, column->component), to_row), gap, 1);
        evecs__values_move(component, gap, cell(column, rows.last), 1);
    }
}

INLINE void move_in(Store *store, Staged *staged) {
    Archetype *home = staged->home, *to = staged->archetype;
    uint32_t old_row = staged->row,
             row = !to || to == home ? old_row : add_row(store, to, staged->id);
    if (home) {
        home->staged_rows--;
        if (UNLIKELY(home->managed)) drop_left_behind(store, staged);
    }
    if (home && to != home) {
        if (UNLIKELY(home->parents)) evecs__child_leaving(store, home, old_row);
        Departure rows = take_row(home, old_row);
        note_any_row(store, rows.moved, old_row);
        if (UNLIKELY(home->moves)) move_values_by_hooks(store, home, rows, staged, row);
        else if (to) move_values(home, rows, to, row);
        else move_values(home, rows, NULL, 0);
    }
    for (StagedValue *value = staged->values; value; value = value->next) {
        const Column *column = to ? column_of(to, value->component) : NULL;
        if (to && to == home && value->component == EVECS_PARENT)
            evecs__parent_changing(store, to, (void *)cell(column, row),
                                   *(evecs_id *)(void *)value->data);
        Component *const *component = &store->core.components[value->component];
        if (!column) evecs__value_drop(*component, value->data);
        else if (UNLIKELY(to->moves))
            evecs__values_move(*component, cell(column, row), value->data, 1);
        else copy_bytes(cell(column, row), value->data, column->size);
    }
    if (!to) return;
    if (to != home && UNLIKELY(to->parents)) evecs__child_joined(store, to);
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

void evecs__clear_staging(Store *store) {
    evecs__arena_reset(&store->staging);
    evecs__arena_reset(&store->owning_values);
}
