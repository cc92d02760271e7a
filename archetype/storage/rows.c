// Changing what an entity has: at once outside callbacks, and by staging it inside them.
#include "archetype/storage/rows.h"

enum { FIRST_CAPACITY = 4 };

// The old memory stays until the world settles, since the value being stored may be in it.
static void *moved(Store *store, void *old, size_t used, size_t size) {
    void *memory = evecs_realloc(NULL, size);
    if (!old) return memory;
    free_when_settled(store, old);
    return memcpy(memory, old, used);
}

void evecs__reserve_rows(Store *store, Archetype *table, size_t more) {
    size_t needed = table->count + more;
    if (needed <= table->capacity) return;
    size_t capacity = MAX(MAX(needed, 2 * (size_t)table->capacity), FIRST_CAPACITY);
    table->ids = evecs_realloc(table->ids, capacity * sizeof *table->ids);
    for (Column *column = table->columns + FIRST_COLUMN;
         column < table->columns + table->column_end; column++)
        column->data = moved(store, column->data, (size_t)table->count * column->size,
                             capacity * column->size);
    table->capacity = (uint32_t)capacity;
    if (table->match_index) store->hooks->columns_moved(store, table);
}

void evecs__drop_row(const Store *store, const Archetype *table, uint32_t row) {
    if (!table->managed) return;
    FOR_COLUMNS(column, table)
    evecs__value_drop(store->core.components[column->component], cell(column, row));
}

void evecs__attach(Store *store, evecs_id id, const Component *component, const void *value) {
    Record *record = record_of(store, id);
    Archetype *from = archetype_of(store, record);
    Archetype *to = toggled(store, from, (ComponentId)component->info.id);
    if (!store->core.depth) {
        move_row(store, id, record, from, to, component, value);
        return;
    }
    store->core.components[component->info.id]->changes++;
    Staged *staged = evecs__stage(store, id, record, to);
    if (component->info.size)
        evecs__value_copy(component, evecs__stage_value(store, staged, component), value, NULL);
}

void evecs__detach(Store *store, evecs_id id, const Component *component) {
    ComponentId removed = (ComponentId)component->info.id;
    Record *record = record_of(store, id);
    Archetype *from = archetype_of(store, record), *to = toggled(store, from, removed);
    if (store->core.depth) {
        store->core.components[removed]->changes++;
        evecs__unstage_value(store, evecs__stage(store, id, record, to), component);
        return;
    }
    if (component->managed)
        evecs__value_drop(component, cell(column_of(from, removed), record->row));
    move_row(store, id, record, from, to, NULL, NULL);
}

void evecs__erase(Store *store, evecs_id id) {
    Record *record = record_of(store, id);
    if (store->core.depth) {
        evecs__stage(store, id, record, NULL);
    } else {
        Archetype *table = store->archetypes[record->table];
        evecs__drop_row(store, table, record->row);
        remove_row(store, table, record->row);
    }
    release_id(pool_of(store, id), id);
}
