// The steps that every structural change is made of, inlined into the calls that must be fast.
#pragma once

#include "archetype/storage/storage.h"

INLINE evecs_id take_id(Pool *pool, evecs_id range) {
    if (arrlenu(pool->free_ids)) return arrpop(pool->free_ids);
    arrput(pool->records, (Record){0});
    pool->readable = ++pool->count;
    return range | GENERATION_STEP | (pool->count - 1);
}

INLINE void release_id(Pool *pool, evecs_id id) {
    pool->records[(uint32_t)id] = (Record){0};
    // A slot that has used up its generations is never used again.
    evecs_id next = id + GENERATION_STEP;
    if (LIKELY(next >> 32 & LAST_GENERATION)) arrput(pool->free_ids, next);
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

// The value at `gap` goes to `to`, unless it is lost, and `filler` takes its place.
INLINE void pass_along(char *to, bool lost, char *gap, const char *filler, size_t size) {
    if (!lost) memcpy(to, gap, size);
    memmove(gap, filler, size);
}

// Spelt out by size, so that the usual ones take no call.
INLINE void move_cell(char *to, bool lost, char *gap, const char *filler, size_t size) {
    if (size == 8) pass_along(to, lost, gap, filler, 8);
    else if (size == 4) pass_along(to, lost, gap, filler, 4);
    else if (size == 12) pass_along(to, lost, gap, filler, 12);
    else if (size == 16) pass_along(to, lost, gap, filler, 16);
    else pass_along(to, lost, gap, filler, size);
}

// A row that leaves its table, and the last one, which fills the gap.
typedef struct Departure {
    uint32_t gap, last;
    evecs_id moved; // into the gap
} Departure;

INLINE Departure take_row(Archetype *table, uint32_t row) {
    uint32_t last = --table->count;
    table->departures++;
    return (Departure){row, last, table->ids[row] = table->ids[last]};
}

// The values that `to` (or NULL) has columns for go to its row, and the others are lost.
INLINE void move_values(const Archetype *from, Departure rows, const Archetype *to,
                        uint32_t to_row) {
    const Column *kept = to ? to->columns + FIRST_COLUMN : NULL;
    // Both lists are in order of component, and most often alike.
    FOR_COLUMNS(column, from) {
        size_t size = column->size;
        char *gap = cell(column, rows.gap), *filler = cell(column, rows.last);
        while (to && UNLIKELY(kept->component < column->component)) kept++;
        if (to && LIKELY(kept->component == column->component))
            move_cell(kept++->data + to_row * size, false, gap, filler, size);
        else move_cell(NULL, true, gap, filler, size);
    }
}

// The rest are for outside callbacks and tables with no move hooks, and leave `parents` to the
// caller.

// The row's values have been dropped.
INLINE void remove_entity(Pool *pool, evecs_id id, Archetype *table, uint32_t row) {
    Departure rows = take_row(table, row);
    release_id(pool, id);
    if (rows.gap == rows.last) return;
    pool->records[(uint32_t)rows.moved].row = row;
    move_values(table, rows, NULL, 0);
}

// Moves to the table `to`, where `added` (or NULL) gets a copy of `value`.
INLINE void move_row(Store *store, Pool *pool, evecs_id id, Record *record, Archetype *from,
                     Archetype *to, const Component *added, const void *value) {
    uint32_t row = add_row(store, to, id);
    Departure rows = take_row(from, record->row);
    pool->records[(uint32_t)rows.moved].row = rows.gap;
    point_at(record, id, to, row);
    // Before the old values move, since `value` may be among them.
    if (added && added->info.size) {
        void *fresh = cell(column_of(to, added->info.id), row);
        if (LIKELY(value && !added->managed)) copy_bytes(fresh, value, added->info.size);
        else evecs__value_copy(added, fresh, value, NULL);
    }
    move_values(from, rows, to, row);
}
