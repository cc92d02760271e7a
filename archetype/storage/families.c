// Keeping the children of one parent side by side, so that a query gets them as one batch.
//
// A table is sorted by parent when too many of its rows are out of order. That count depends on the
// order of the rows alone, so a loaded world sorts just when the saved one would have, and neither
// a query nor anyone who watches has a say in it.
#include "archetype/storage/rows.h"

// Each change adds a few descents, so a sort costs each a few rows' moves.
enum { ROWS_PER_DESCENT = 8, TOLERATED_DESCENTS = 32 };

static const evecs_id *parents_in(const Archetype *table) {
    return (const evecs_id *)(const void *)table->columns[table->parents].data;
}

// Adds `sign` times the descents between a parent in that row and the rest of the first `count`.
INLINE void tally(Archetype *table, size_t count, size_t row, evecs_id parent, int sign) {
    const evecs_id *parents = parents_in(table);
    uint32_t own = (uint32_t)parent;
    int near = (row && own < (uint32_t)parents[row - 1]) +
               (row + 1 < count && (uint32_t)parents[row + 1] < own);
    int far = row && own < (uint32_t)parents[row / 2];
    for (size_t later = MAX(2 * row, 1); later < MIN(2 * row + 2, count); later++)
        far += (uint32_t)parents[later] < own;
    table->descents.near += (uint32_t)(sign * near);
    table->descents.far += (uint32_t)(sign * far);
}

static bool is_scattered(const Archetype *table, uint32_t count) {
    return MAX(table->descents.near, table->descents.far) >
           count / ROWS_PER_DESCENT + TOLERATED_DESCENTS;
}

static void review(Store *store, Archetype *table, uint32_t count) {
    if (LIKELY(!is_scattered(table, count)) || table->scattered || store->quiet) return;
    table->scattered = true;
    arrput(store->scattered, table);
    unsettle(store);
}

static void replace(Store *store, Archetype *table, uint32_t count, uint32_t row, evecs_id parent) {
    if (row < count) {
        tally(table, count, row, parents_in(table)[row], -1);
        tally(table, count, row, parent, 1);
    }
    review(store, table, count);
}

void evecs__child_joined(Store *store, Archetype *table) {
    uint32_t last = table->count - 1;
    tally(table, table->count, last, parents_in(table)[last], 1);
    review(store, table, table->count);
}

void evecs__child_leaving(Store *store, Archetype *table, uint32_t row) {
    uint32_t last = table->count - 1;
    tally(table, table->count, last, parents_in(table)[last], -1);
    replace(store, table, last, row, parents_in(table)[last]);
}

void evecs__parent_changing(Store *store, Archetype *table, const evecs_id *link, evecs_id parent) {
    if (table && table->parents && within(link, parents_in(table), table->count * sizeof *link))
        replace(store, table, table->count, (uint32_t)(link - parents_in(table)), parent);
}

// The table's rows in order of parent, and else as they are: a radix sort of parent << 32 | row.
static uint64_t *sorted_rows(const Archetype *table) {
    size_t count = table->count;
    uint64_t *rows = evecs_realloc(NULL, count * sizeof *rows), used = 0;
    uint64_t *spare = evecs_realloc(NULL, count * sizeof *rows);
    for (size_t row = 0; row < count; row++) used |= rows[row] = parents_in(table)[row] << 32 | row;
    for (unsigned shift = 32; shift < 64 && used >> shift; shift += 8) {
        size_t starts[257] = {0};
        for (size_t i = 0; i < count; i++) starts[(rows[i] >> shift & 255) + 1]++;
        for (size_t digit = 1; digit < 256; digit++) starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++) spare[starts[rows[i] >> shift & 255]++] = rows[i];
        uint64_t *swapped = rows;
        rows = spare;
        spare = swapped;
    }
    evecs_free(spare);
    return rows;
}

static void rearrange(const Component *component, const Column *column, const uint64_t *rows,
                      size_t count) {
    char *values = evecs_aligned_new(count * column->size);
    bool hooked = component->info.hooks.move;
    for (size_t i = 0; i < count; i++) {
        char *to = values + i * column->size, *from = cell(column, (uint32_t)rows[i]);
        if (UNLIKELY(hooked)) evecs__values_move(component, to, from, 1);
        else copy_bytes(to, from, column->size);
    }
    evecs__values_move(component, column->data, values, count);
    evecs_aligned_free(values);
}

void evecs__reorder(Store *store, Archetype *table, const uint64_t *rows) {
    Component *const *components = store->core.components;
    // Ids move as the values of any link do.
    rearrange(components[EVECS_PARENT],
              &(Column){.data = (char *)table->ids, .size = sizeof(evecs_id)}, rows, table->count);
    FOR_COLUMNS(column, table) rearrange(components[column->component], column, rows, table->count);
    table->descents = (Descents){0};
    table->departures++;
    for (uint32_t row = 0; row < table->count; row++) {
        store->entities.records[(uint32_t)table->ids[row]].row = row;
        if (table->parents) tally(table, row + 1, row, parents_in(table)[row], 1);
    }
}

static void sort_by_parent(Store *store, Archetype *table) {
    uint64_t *rows = sorted_rows(table);
    evecs__reorder(store, table, rows);
    evecs_free(rows);
}

void evecs__gather_families(Store *store) {
    while (arrlenu(store->scattered)) {
        Archetype *table = arrpop(store->scattered);
        table->scattered = false;
        if (is_scattered(table, table->count)) sort_by_parent(store, table);
    }
}
