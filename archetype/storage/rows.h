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

// The rows of one move: `gap` is left for `to`, and the last row of its table fills it.
typedef struct Move {
    size_t gap, to, last;
} Move;

// `to` is NULL for a value that is lost.
INLINE void move_cells(const Column *from, const Column *to, Move move, size_t size) {
    char *values = from->data;
    if (to) memcpy(to->data + move.to * size, values + move.gap * size, size);
    memmove(values + move.gap * size, values + move.last * size, size);
}

INLINE void move_column(const Column *from, const Column *to, Move move) {
    if (from->size == 4) move_cells(from, to, move, 4);
    else if (from->size == 8) move_cells(from, to, move, 8);
    else if (from->size == 12) move_cells(from, to, move, 12);
    else if (from->size == 16) move_cells(from, to, move, 16);
    else move_cells(from, to, move, from->size);
}

// Takes a row out of `from` and fills the gap with the last one, whose id it returns. The values
// that `to` (or NULL) has columns for go to its row, and the others are lost.
INLINE evecs_id take_row(Archetype *from, uint32_t row, const Archetype *to, uint32_t to_row) {
    Move move = {row, to_row, --from->count};
    const Column *kept = to ? to->columns + FIRST_COLUMN : NULL;
    FOR_COLUMNS(column, from) {
        // Both are in order of component, and most often alike.
        while (to && UNLIKELY(kept->component < column->component)) kept++;
        if (to && LIKELY(kept->component == column->component)) move_column(column, kept++, move);
        else move_column(column, NULL, move);
    }
    return from->ids[row] = from->ids[move.last];
}

// The rest are for outside callbacks.
INLINE void note_row(Store *store, evecs_id id, uint32_t row) {
    pool_of(store, id)->records[(uint32_t)id].row = row;
}

// The row's values have been dropped.
INLINE void remove_row(Store *store, Archetype *table, uint32_t row) {
    note_row(store, take_row(table, row, NULL, 0), row);
}

// Moves to the table `to`, where `added` (or NULL) gets a copy of `value`.
INLINE void move_row(Store *store, evecs_id id, Record *record, Archetype *from, Archetype *to,
                     const Component *added, const void *value) {
    uint32_t old_row = record->row, row = add_row(store, to, id);
    // Before the old table changes, since `value` may be in it.
    if (added && added->info.size) {
        void *fresh = cell(column_of(to, added->info.id), row);
        if (LIKELY(value && !added->managed)) copy_bytes(fresh, value, added->info.size);
        else evecs__value_copy(added, fresh, value, NULL);
    }
    note_row(store, take_row(from, old_row, to, row), old_row);
    point_at(record, id, to, row);
}
