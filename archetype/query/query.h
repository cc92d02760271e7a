// A query: a pattern, and the tables whose rows satisfy its terms on the subject.
#pragma once

#include "archetype/query/pattern.h"
#include "archetype/query/sights.h"
#include "archetype/query/workers.h"

// Rows of one table. With no table, it is the one staged entity at Store.staged[begin].
typedef struct Span {
    const Archetype *table;
    uint32_t begin, end;
} Span;

struct evecs_query {
    Pattern *pattern;
    Store *store;
    bool parents_first, parallel;
    bool wants_prefabs;
    bool world_alone; // all its paths start there, so its one row is the world's own entity
    bool tests_subject;
    bool sifted;                        // and all its tests must pass
    evecs_fetch fetches[EVECS_FETCHES]; // each base is a path, and each start a term
    uint32_t unfetched;                 // a bit for each term with data that those leave out

    Sight **sights; // one for each component that it wants Changed

    Archetype **tables; // the first `sorted` are in order of key
    size_t sorted;
    ComponentId key;      // only archetypes with this component are looked at; 0 for all
    size_t seen;          // of those
    uint64_t collections; // the store's, when `tables` was begun

    int32_t wasteful_passes; // in a row
    uint32_t running;
    bool switched_off;         // its system is, so a pass under way gets no further row
    bool freed;                // while running
    Span *spans;               // a stack, for nested passes
    evecs_query *next, **back; // among those of its mod; `back` points at whatever points here
};

_Static_assert(offsetof(evecs_query, pattern) == 0, "evecs_ctx.origin leads to a pattern");

// The nearest ancestors found so far, which hold until `parent` or what is sought changes.
typedef struct Climbs {
    Memo answers;
    uint64_t changes;
} Climbs;

// One thread's walk over some of a query's rows.
typedef struct Pass {
    const evecs_query *query;
    evecs_callback *run, *callback; // the first is or calls the second
    evecs_ctx ctx;
    // For each path: the table that it last led to, and whether that matched. For each term: where
    // its column starts in that table.
    const Archetype *tables[EVECS_MAX_PATHS + 1];
    bool matched[EVECS_MAX_PATHS + 1];
    void *starts[EVECS_MAX_TERMS];

    uint64_t version;         // the store's, when the pass began
    size_t rows_given;        // by evecs_next_row
    const evecs_id *next_row; // that it would give, if the query has sights
    const Archetype *visited;

    Climbs *climbs; // one for each path, once a `parent*` is followed
    Arena copies;   // of fields, in a dry run
} Pass;

// What the passes of one world share.
typedef struct Passes {
    uint32_t depth;  // under way
    char **outboxes; // one for each parallel task
    Workers *workers;
} Passes;

Passes *evecs__passes_new(uint32_t threads, Scheduler *scheduler, void *user);
void evecs__passes_free(Passes *passes);

INLINE Pass *pass_of(evecs_ctx *ctx) { return (Pass *)(void *)((char *)ctx - offsetof(Pass, ctx)); }

INLINE size_t archetypes_holding(const Store *store, ComponentId component) {
    return arrlenu(archetypes_with(store, component));
}

INLINE bool is_staged(const Store *store, const Archetype *table, uint32_t row) {
    const Record *record = record_of(store, table->ids[row]);
    return !record || record->table == LIMBO;
}

// The commonest batch: a whole span of a table that is known to match, with no links to follow.
INLINE bool visits_whole(const Pass *pass, const Archetype *table) {
    const evecs_query *query = pass->query;
    return table && !table->staged_rows && query->pattern->path_count == 1 && !query->unfetched &&
           !pass->ctx.dry_run && !query->tests_subject;
}

INLINE void bind_whole(Pass *pass, const Archetype *table) {
    const Pattern *pattern = pass->query->pattern;
    for (size_t i = 0, count = pattern->term_count; i < count; i++) {
        const AnyOf *any = &pattern->terms[i].components;
        ComponentId id = LIKELY(any->count == 1) ? any->first : first_present(any, table);
        pass->starts[i] = table->columns[slot_of(table, id)].data;
    }
    pass->tables[0] = NULL;
    pass->ctx.starts[0] = pass->starts;
}

INLINE void point_at_rows(evecs_ctx *ctx, Span span) {
    ctx->rows[0] = span.begin;
    ctx->entities = span.table->ids + span.begin;
    ctx->count = span.end - span.begin;
}

// changed.c
size_t evecs__visit_changed(Pass *pass, size_t first); // some spans; returns the next
void evecs__open_sights(evecs_query *query);
void evecs__keep_changed(evecs_query *query, size_t first); // of the spans from there on
evecs_callback evecs__see_and_run;
void evecs__take_turn(Pass *pass, const evecs_id *row, bool given); // by evecs_next_row

// queries.c
void evecs__plan_fetches(evecs_query *query); // again, once its pattern has been measured

// tables.c
bool evecs__accepts(const evecs_query *query, const Archetype *archetype);
void evecs__update_tables(evecs_query *query);

// passes.c
evecs_status evecs__query_run(evecs_query *query, evecs_callback *run, void *user, double dt);

// batches.c
void evecs__pass_begin(Pass *pass, const evecs_query *query, evecs_callback *run, void *user,
                       double dt);
void evecs__pass_end(Pass *pass);
uint32_t evecs__visit(Pass *pass, Span span); // returns the row that it got to
bool evecs__arrange(Pass *pass, Location subject, const evecs_id *entities, uint32_t count);

// Makes the entity the batch, if it matches.
INLINE bool arrange_one(Pass *pass, const evecs_id *entity) {
    Location location = locate(pass->query->store, *entity);
    return location.archetype->index != NOWHERE && evecs__arrange(pass, location, entity, 1);
}

// Each rearranges, or runs, the spans from `first` on.
void evecs__order_by_depth(evecs_query *query, size_t first);
void evecs__run_parallel(const Pass *model, size_t first);

// Where this thread's sends wait during a parallel pass: an stb_ds array of bytes.
char **evecs__outbox(void);
