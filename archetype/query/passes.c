// Running a query: which rows a pass looks at, all at once or a page at a time.
#include "archetype/query/query.h"

enum { TOLERATED_EMPTIES = 64, TOLERATED_PASSES = 256 };

static int by_begin(const void *a, const void *b) {
    uint32_t first = ((const Span *)a)->begin, second = ((const Span *)b)->begin;
    return (first > second) - (first < second);
}

// A query that keeps passing over mostly empty tables has them collected early.
static void note_waste(evecs_query *query, size_t filled) {
    bool wasteful = arrlenu(query->tables) > 2 * filled + TOLERATED_EMPTIES;
    query->wasteful_passes = wasteful ? query->wasteful_passes + 1 : 0;
    if (LIKELY(query->wasteful_passes < TOLERATED_PASSES)) return;
    // Backs off in case that does not help: they may be in use between passes.
    query->wasteful_passes = -15 * TOLERATED_PASSES;
    collect_soon(query->store);
}

// The tables' rows, and then the staged entities that match but have no row in those tables.
static void list_spans(evecs_query *query) {
    const Store *store = query->store;
    size_t first = arrlenu(query->spans);
    for (size_t i = 0; i < arrlenu(query->tables); i++) {
        const Archetype *table = query->tables[i];
        if (table->count) arrput(query->spans, ((Span){table, 0, table->count}));
    }
    size_t first_staged = arrlenu(query->spans);
    note_waste(query, first_staged - first);
    for (size_t i = 0; arrlenu(store->staged) > 1 && i < arrlenu(query->tables); i++) {
        for (uint32_t k = query->tables[i]->first_staged; k; k = store->staged[k].next) {
            const Archetype *home = store->staged[k].home;
            if (!home || !evecs__accepts(query, home))
                arrput(query->spans, ((Span){NULL, k, k + 1}));
        }
    }
    size_t staged = arrlenu(query->spans) - first_staged;
    if (staged > 1) evecs_sort(query->spans + first_staged, staged, sizeof(Span), by_begin);
}

typedef struct PrefabRow {
    Birth birth;
    Span span;
} PrefabRow;

static int by_birth(const void *a, const void *b) { return compare_births(a, b); }

// The order of prefabs' rows is history, so they are visited one by one, as they were made.
NOINLINE void order_prefabs(evecs_query *query, size_t first) {
    const Store *store = query->store;
    PrefabRow *rows = NULL;
    for (size_t i = first; i < arrlenu(query->spans); i++) {
        Span span = query->spans[i];
        for (uint32_t row = span.begin; row < span.end; row++) {
            evecs_id id = span.table ? span.table->ids[row] : store->staged[row].id;
            const Birth *birth = store->hooks->prefab_birth(store, id);
            if (birth) arrput(rows, ((PrefabRow){*birth, {span.table, row, row + 1}}));
        }
    }
    evecs_sort(rows, arrlenu(rows), sizeof *rows, by_birth);
    arrtrim(query->spans, first);
    for (size_t i = 0; i < arrlenu(rows); i++) arrput(query->spans, rows[i].span);
    arrfree(rows);
}

INLINE evecs_status begin(evecs_query *query, evecs_callback *run) {
    const Core *core = &query->store->core;
    if (!run) return evecs__error(core, EVECS_INVALID, "a query needs a callback");
    if (core->mode & MODE_PARALLEL) return evecs__refuse(core, "run a query");
    if (query->store->passes->depth >= EVECS_MAX_DEPTH)
        return evecs__error(core, EVECS_LIMIT, "queries nest at most %d deep", EVECS_MAX_DEPTH);
    if (UNLIKELY(core->mode & MODE_LOADING) && query->wants_prefabs)
        query->store->hooks->prefab_used(query->store, 0);
    if (UNLIKELY(query->collections != query->store->collections ||
                 query->seen != archetypes_holding(query->store, query->key)))
        evecs__update_tables(query);
    query->running++;
    query->store->passes->depth++;
    hold(query->store);
    return EVECS_OK;
}

static void end(evecs_query *query) {
    Store *store = query->store;
    store->passes->depth--;
    if (!--query->running && query->freed) evecs_query_free(query);
    let_go(store);
}

evecs_status evecs__query_run(evecs_query *query, evecs_callback *run, void *user, double dt) {
    evecs_status status = begin(query, run);
    if (status) return status;
    size_t first = arrlenu(query->spans);
    list_spans(query);
    if (query->sights) evecs__keep_changed(query, first);
    if (UNLIKELY(query->wants_prefabs)) order_prefabs(query, first);
    if (query->parents_first) evecs__order_by_depth(query, first);

    Pass pass;
    evecs__pass_begin(&pass, query, run, user, dt);
    if (query->parallel) evecs__run_parallel(&pass, first);
    for (size_t i = first; !query->parallel && !pass.ctx.stop && i < arrlenu(query->spans);) {
        if (UNLIKELY(query->sights)) i = evecs__visit_changed(&pass, i);
        else evecs__visit(&pass, query->spans[i++]);
    }
    evecs__pass_end(&pass);
    arrtrim(query->spans, first);
    end(query);
    return EVECS_OK;
}

evecs_status evecs_query_each(evecs_query *query, evecs_callback *run, void *user) {
    return query ? evecs__query_run(query, run, user, 0) : EVECS_INVALID;
}

evecs_status evecs_each(evecs_world *world, const char *match, evecs_callback *run, void *user) {
    evecs_query *query = evecs_query_new(world, &(evecs_query_desc){.match = match});
    if (!query) return evecs_last_error(world).status;
    // Freed as its pass ends, since settling after that may release its mod's queries.
    query->freed = true;
    evecs_status status = evecs_query_each(query, run, user);
    if (status) evecs_query_free(query);
    return status;
}

static size_t first_table_from(const evecs_query *query, uint64_t key) {
    size_t low = 0, high = arrlenu(query->tables);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (query->tables[middle]->key < key) low = middle + 1;
        else high = middle;
    }
    return low;
}

// Returns the row that it got to.
static uint32_t visit_page(evecs_query *query, Pass *pass, Span span) {
    size_t first = arrlenu(query->spans);
    arrput(query->spans, span);
    if (query->sights) evecs__keep_changed(query, first);
    uint32_t reached = span.end;
    for (size_t i = first; !pass->ctx.stop && i < arrlenu(query->spans); i++)
        reached = evecs__visit(pass, query->spans[i]);
    arrtrim(query->spans, first);
    return pass->ctx.stop ? reached : span.end;
}

evecs_status evecs_query_page(evecs_query *query, evecs_cursor *cursor, size_t rows,
                              evecs_callback *run, void *user) {
    if (!query) return EVECS_INVALID;
    const Core *core = &query->store->core;
    if (!cursor) return evecs__error(core, EVECS_INVALID, "a page needs a cursor");
    evecs_status status = evecs__outside_callbacks(core, "page through a query");
    if (status || cursor->done || (status = begin(query, run))) return status;

    Pass pass;
    evecs__pass_begin(&pass, query, run, user, 0);
    size_t i = first_table_from(query, cursor->table);
    for (; i < arrlenu(query->tables); i = first_table_from(query, cursor->table + 1)) {
        const Archetype *table = query->tables[i];
        if (table->key != cursor->table) *cursor = (evecs_cursor){.table = table->key};
        if (cursor->row >= table->count) continue;
        if (!rows || pass.ctx.stop) break;
        uint32_t taken = (uint32_t)MIN(rows, table->count - cursor->row);
        cursor->row = visit_page(query, &pass, (Span){table, cursor->row, cursor->row + taken});
        rows -= taken;
        if (cursor->row < table->count) break;
    }
    cursor->done = i == arrlenu(query->tables);
    evecs__pass_end(&pass);
    end(query);
    return EVECS_OK;
}
