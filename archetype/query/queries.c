// A query's life, and which rows a pass will look at.
#include "archetype/query/query.h"

enum { TOLERATED_EMPTIES = 64, TOLERATED_PASSES = 256 };

static size_t archetypes_holding(const Store *store, ComponentId component) {
    return arrlenu(archetypes_with(store, component));
}

// A component that a callback writes in one row must not be read through a link from another.
static const char *shared_component(const Core *core, const Pattern *pattern) {
    const Term *end = pattern->terms + pattern->term_count;
    for (const Term *own = pattern->terms; own < end; own++) {
        for (const Term *other = pattern->terms; !own->path && other < end; other++) {
            if (!other->path || own->demand == MUST_LACK || other->demand == MUST_LACK) continue;
            for (size_t i = 0; i < (size_t)own->components.count * other->components.count; i++) {
                ComponentId id = own->components.ids[i % own->components.count];
                const evecs_component_info *info = &core->components[id]->info;
                if (id == other->components.ids[i / own->components.count] && info->size &&
                    !info->link)
                    return info->name;
            }
        }
    }
    return NULL;
}

static evecs_status check_parallel(const Core *core, const evecs_query_desc *desc,
                                   const Pattern *pattern) {
    if (desc->parents_first)
        return evecs__error(core, EVECS_INVALID,
                            "a query cannot be both parallel and parents first");
    const char *shared = shared_component(core, pattern);
    if (!shared) return EVECS_OK;
    return evecs__error(core, EVECS_INVALID,
                        "pattern '%s' cannot be parallel: one thread would write %s while another "
                        "reads it through a link",
                        pattern->text, shared);
}

static bool asks_world_alone(const Pattern *pattern) {
    for (size_t i = 1; i < pattern->path_count; i++)
        if (!pattern->paths[i].from && pattern->paths[i].link != EVECS_WORLD) return false;
    for (size_t i = 0; i < pattern->term_count; i++)
        if (!pattern->terms[i].path) return false;
    return pattern->term_count;
}

void evecs__plan_fetches(evecs_query *query) {
    const Pattern *pattern = query->pattern;
    query->unfetched = 0;
    memset(query->fetches, 0, sizeof query->fetches);
    for (size_t i = 0; i < pattern->term_count; i++) {
        size_t path = pattern->terms[i].path;
        query->wants_prefabs |= !path && required_by(&pattern->terms[i]) == EVECS_PREFAB;
        if (i < EVECS_FETCHES && pattern->resolved[i] && path < RESOLVED &&
            has_plain_field(&pattern->terms[i]))
            query->fetches[i] = fetch_from(path, i, pattern->sizes[i]);
        else if (pattern->sizes[i]) query->unfetched |= 1U << i;
        query->tests_subject |= !path && is_judged(&pattern->terms[i]);
    }
    query->sifted = query->tests_subject && needs_every_test(pattern);
}

evecs_query *evecs_query_new(evecs_world *world, const evecs_query_desc *desc) {
    Store *store = store_of(world);
    const Core *core = &store->core;
    if (core->mode & MODE_PARALLEL) return evecs__refuse(core, "make a query"), NULL;
    if (!desc) return evecs__error(core, EVECS_INVALID, "a query needs a description"), NULL;
    Pattern *pattern = evecs__compile(store, desc->match, false);
    if (!pattern || (desc->parallel && check_parallel(core, desc, pattern))) {
        evecs_free(pattern);
        return NULL;
    }
    evecs_query *query = evecs_zalloc(sizeof *query);
    *query = (evecs_query){.store = store,
                           .pattern = pattern,
                           .parents_first = desc->parents_first,
                           .parallel = desc->parallel,
                           .world_alone = asks_world_alone(pattern),
                           .back = store->hooks->query_list(store)};
    evecs__plan_fetches(query);
    evecs__open_sights(query);
    query->next = *query->back;
    if (query->next) query->next->back = &query->next;
    return *query->back = query;
}

void evecs_query_free(evecs_query *query) {
    if (!query) return;
    if (query->store->core.mode & MODE_PARALLEL) {
        evecs__refuse(&query->store->core, "free a query");
        return;
    }
    query->freed = true;
    if (query->running) return;
    *query->back = query->next;
    if (query->next) query->next->back = query->back;
    while (arrlenu(query->sights)) evecs__sight_free(arrpop(query->sights));
    arrfree(query->sights);
    arrfree(query->tables);
    arrfree(query->spans);
    evecs_free(query->pattern);
    evecs_free(query);
}

static bool names_on_subject(const Pattern *pattern, ComponentId component) {
    for (const Term *term = pattern->terms; term < pattern->terms + pattern->term_count; term++)
        for (size_t i = 0; !term->path && i < term->components.count; i++)
            if (term->components.ids[i] == component) return true;
    return false;
}

static bool accepts(const evecs_query *query, const Archetype *archetype) {
    if (query->world_alone) return archetype_has(archetype, EVECS_WORLD);
    return archetype_has(archetype, EVECS_PREFAB) == query->wants_prefabs &&
           (!archetype_has(archetype, EVECS_SCHEDULED) ||
            names_on_subject(query->pattern, EVECS_SCHEDULED)) &&
           (!archetype_has(archetype, EVECS_WORLD) ||
            names_on_subject(query->pattern, EVECS_WORLD)) &&
           path_holds(query->pattern, 0, archetype);
}

// Sorts the new tables and merges them in from the back.
static void sort_tables(evecs_query *query) {
    size_t old = query->sorted, count = arrlenu(query->tables), added = count - old;
    Archetype **fresh = evecs_realloc(NULL, added * sizeof(Archetype *));
    memcpy(fresh, query->tables + old, added * sizeof(Archetype *));
    evecs_sort(fresh, added, sizeof(Archetype *), evecs__by_key);
    query->sorted = count;
    while (added)
        query->tables[--count] = old && query->tables[old - 1]->key > fresh[added - 1]->key
                                     ? query->tables[--old]
                                     : fresh[--added];
    evecs_free(fresh);
}

// The required component that the fewest archetypes have, or 0.
static ComponentId rarest(const evecs_query *query) {
    const Pattern *pattern = query->pattern;
    ComponentId key = query->world_alone ? EVECS_WORLD : 0;
    for (const Term *term = pattern->terms; term < pattern->terms + pattern->term_count; term++) {
        ComponentId required = term->path ? 0 : required_by(term);
        if (required &&
            archetypes_holding(query->store, required) <= archetypes_holding(query->store, key))
            key = required;
    }
    return key;
}

// Making an archetype tells no query: each looks at the new ones when it next runs. They are
// visited in order of key rather than of age, so that a loaded world iterates as the saved one did.
NOINLINE void catch_up(evecs_query *query) {
    const Store *store = query->store;
    size_t unseen = archetypes_holding(store, query->key) - query->seen;
    if (query->collections != store->collections ||
        (unseen && unseen > archetypes_holding(store, rarest(query)))) {
        query->key = rarest(query);
        arrclear(query->tables);
        query->sorted = query->seen = 0;
        query->collections = store->collections;
    }
    for (size_t count = archetypes_holding(store, query->key); query->seen < count; query->seen++) {
        Archetype *archetype = store->holding[query->key][query->seen];
        if (accepts(query, archetype)) arrput(query->tables, archetype);
    }
    if (query->sorted < arrlenu(query->tables)) sort_tables(query);
}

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
    query->store->collect_at = 0;
    unsettle(query->store);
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
            if (!home || !accepts(query, home)) arrput(query->spans, ((Span){NULL, k, k + 1}));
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
        catch_up(query);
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
