// Changing what an entity has: at once outside callbacks, and by staging it inside them.
#include "archetype/storage/rows.h"

enum { FIRST_CAPACITY = 4, LONG_COLUMN = 1024 };

// Long columns are staggered, or one row's values would all compete for the same lines of a cache.
static size_t column_bytes(size_t capacity, size_t size) {
    size_t bytes = round_up(capacity * size, ARENA_GRAIN);
    return bytes < LONG_COLUMN ? bytes : bytes + CACHE_LINE;
}

void evecs__reserve_rows(Store *store, Archetype *table, size_t more) {
    size_t needed = table->count + more;
    if (needed > table->capacity)
        evecs__repack(store, table, MAX(MAX(needed, 2 * (size_t)table->capacity), FIRST_CAPACITY));
}

// With 32-bit addresses the sum can wrap around, where it has to run out of memory instead.
static bool fits_in_memory(Archetype *table, uint64_t capacity) {
    if (SIZE_MAX > UINT32_MAX) return true;
    uint64_t row = sizeof(evecs_id);
    FOR_COLUMNS(column, table) row += column->size;
    return row * capacity <= SIZE_MAX / 2;
}

// One block, so that a row of a small table is in few lines of the cache.
void evecs__repack(Store *store, Archetype *table, size_t capacity) {
    size_t id_bytes = column_bytes(capacity, sizeof(evecs_id)), bytes = id_bytes;
    FOR_COLUMNS(column, table)
    bytes = evecs_align_for(bytes, column->size) + column_bytes(capacity, column->size);

    char *block = evecs_aligned_new(fits_in_memory(table, capacity) ? bytes : SIZE_MAX - 4096);
    size_t next = id_bytes;
    if (table->count) memcpy(block, table->ids, table->count * sizeof(evecs_id));
    for (Column *column = table->columns + FIRST_COLUMN; column->size; column++) {
        next = evecs_align_for(next, column->size);
        evecs__values_move(store->core.components[column->component], block + next, column->data,
                           table->count);
        column->data = block + next;
        next += column_bytes(capacity, column->size);
    }
    evecs__remove_range(&store->core.stored, table->ids, table->bytes);
    evecs__add_range(&store->core.stored, (Range){(uintptr_t)block, bytes, .table = table});
    // The value being stored may be in the old block.
    if (table->ids) free_when_settled(store, evecs_aligned_block(table->ids));
    table->ids = (evecs_id *)(void *)block;
    table->bytes = bytes;
    table->capacity = (uint32_t)capacity;
    if (table->match_index) store->hooks->columns_moved(store, table);
}

void evecs__drop_row(const Store *store, const Archetype *table, uint32_t row) {
    if (!table->managed) return;
    FOR_COLUMNS(column, table)
    evecs__value_drop(store->core.components[column->component], cell(column, row));
}

void evecs__toggle(Store *store, evecs_id id, const Component *component, const void *value) {
    Record *record = record_of(store, id);
    if (store->core.depth || component->info.hooks.move ||
        store->archetypes[record->table]->moves) {
        evecs__stage_toggle(store, id, record, component, value);
        if (!store->core.depth) evecs__flush_staged(store);
        return;
    }
    ComponentId toggle = (ComponentId)component->info.id;
    Archetype *from = store->archetypes[record->table], *to = toggled(store, from, toggle);
    bool adding = archetype_has(to, toggle);
    if (!adding && component->managed)
        evecs__value_drop(component, cell(column_of(from, toggle), record->row));
    if (from->parents) evecs__child_leaving(store, from, record->row);
    move_row(store, pool_of(store, id), id, record, from, to, adding ? component : NULL, value);
    if (to->parents) evecs__child_joined(store, to);
}

void evecs__erase(Store *store, evecs_id id) {
    Record *record = record_of(store, id);
    if (store->core.depth || store->archetypes[record->table]->moves) {
        evecs__stage_despawn(store, id, record);
        release_id(pool_of(store, id), id);
        if (!store->core.depth) evecs__flush_staged(store);
        return;
    }
    Archetype *table = store->archetypes[record->table];
    evecs__drop_row(store, table, record->row);
    if (table->parents) evecs__child_leaving(store, table, record->row);
    remove_entity(pool_of(store, id), id, table, record->row);
}
