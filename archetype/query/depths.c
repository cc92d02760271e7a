// Putting a pass's rows in an order where parents come before their children.
#include "archetype/query/query.h"

typedef struct Family {
    Span span; // rows with one parent
    uint32_t depth;
} Family;

// How many ancestors a child of the entity at `index` has. Each entity is climbed through once.
static uint32_t depth_below(const Pool *pool, Memo *depths, uint32_t index) {
    uint32_t steps = 0, at = index;
    for (; at && !memo_entry(depths, at)->key; steps++) at = parent_at(pool, at);
    uint32_t depth = steps + (at ? (uint32_t)memo_entry(depths, at)->answer.number : 0);
    for (uint32_t i = 0; i < steps; i++, index = parent_at(pool, index))
        evecs__memo_put(depths, index, (Answer){.number = depth - i});
    return depth;
}

static uint32_t parent_index(const Store *store, Span span, uint32_t row) {
    evecs_id id = span.table ? span.table->ids[row] : store->staged[row].id;
    return parent_at(pool_of(store, id), (uint32_t)id);
}

static Family *find_families(const evecs_query *query, size_t first) {
    const Store *store = query->store;
    const Pool *pool = query->wants_prefabs ? &store->prefabs : &store->entities;
    Family *families = NULL;
    Memo depths = {0};
    evecs__memo_clear(&depths);
    for (size_t i = first; i < arrlenu(query->spans); i++) {
        Span span = query->spans[i];
        for (uint32_t row = span.begin, end; row < span.end; row = end) {
            uint32_t parent = parent_index(store, span, row);
            for (end = row + 1; end < span.end && parent_index(store, span, end) == parent;) end++;
            arrput(families,
                   ((Family){{span.table, row, end}, depth_below(pool, &depths, parent)}));
        }
    }
    evecs_free(depths.entries);
    return families;
}

// A counting sort, which keeps the order within each depth.
void evecs__order_by_depth(evecs_query *query, size_t first) {
    Family *families = find_families(query, first);
    size_t *starts = NULL;
    for (size_t i = 0; i < arrlenu(families); i++) {
        arrreach(starts, families[i].depth + 1);
        starts[families[i].depth + 1]++;
    }
    for (size_t depth = 1; depth < arrlenu(starts); depth++) starts[depth] += starts[depth - 1];
    arrsetlen(query->spans, first + arrlenu(families));
    for (size_t i = 0; i < arrlenu(families); i++)
        query->spans[first + starts[families[i].depth]++] = families[i].span;
    arrfree(starts);
    arrfree(families);
}
