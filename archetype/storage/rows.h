// The steps that every structural change is made of, inlined into the calls that must be fast.
#pragma once

#include "archetype/storage/storage.h"

INLINE evecs_id take_id(Pool *pool, evecs_id range) {
    if (arrlenu(pool->free_ids)) return arrpop(pool->free_ids);
    arrput(pool->records, (Record){0});
    return range | GENERATION_STEP | pool->count++;
}

INLINE void release_id(Pool *pool, evecs_id id) {
    pool->records[(uint32_t)id] = (Record){0};
    // A slot that has used up its generations is never used again.
    if (LIKELY((id >> 32 & LAST_GENERATION) != LAST_GENERATION))
        arrput(pool->free_ids, id + GENERATION_STEP);
}

// The row's values are left for the caller to fill.
INLINE uint32_t add_row(Store *store, Archetype *table, evecs_id id) {
    if (UNLIKELY(table->count == table->capacity)) evecs__reserve_rows(store, table, 1);
    table->ids[table->count] = id;
    return table->count++;
}

INLINE void point_at(Record *record, evecs_id id, const Archetype *table, uint32_t row) {
    *record = (Record){(uint32_t)(id >> 32), row, table->index,
                       table->match_index | (record->match_index & HAS_BOUND_LISTENERS)};
}

// Copies the values that the two tables share.
INLINE void copy_row(const Archetype *to, uint32_t to_row, const Archetype *from, uint32_t row) {
    FOR_COLUMNS(column, to) {
        uint16_t slot = slot_of(from, column->component);
        if (slot) copy_bytes(cell(column, to_row), cell(&from->columns[slot], row), column->size);
    }
}

// Fills the gap with the last row. The row's values have been moved or dropped.
INLINE void remove_row(Store *store, Archetype *table, uint32_t row) {
    uint32_t last = --table->count;
    if (row == last) return;
    evecs_id moved = table->ids[row] = table->ids[last];
    pool_of(store, moved)->records[(uint32_t)moved].row = row;
    FOR_COLUMNS(column, table) copy_bytes(cell(column, row), cell(column, last), column->size);
}

// Outside callbacks: moves to the table `to`, where `added` (or NULL) gets a copy of `value`.
INLINE void move_row(Store *store, evecs_id id, Record *record, Archetype *from, Archetype *to,
                     const Component *added, const void *value) {
    uint32_t old_row = record->row, row = add_row(store, to, id);
    copy_row(to, row, from, old_row);
    // Before the old table changes, since `value` may be in it.
    if (added && added->info.size) {
        void *fresh = cell(column_of(to, added->info.id), row);
        if (LIKELY(value && !added->managed)) copy_bytes(fresh, value, added->info.size);
        else evecs__value_copy(added, fresh, value, NULL);
    }
    remove_row(store, from, old_row);
    point_at(record, id, to, row);
}
