// Cutting rows into the batches that a callback gets.
#include "archetype/query/query.h"

// Families may be scattered, so their parents' records are asked for this far ahead.
enum { PREFETCH_ROWS = 16 };

void evecs__pass_begin(Pass *pass, const evecs_query *query, evecs_callback *run, void *user,
                       double dt) {
    pass->query = query;
    pass->callback = run;
    pass->run = query->sights ? evecs__see_and_run : run;
    pass->version = query->store->version;
    pass->rows_given = 0;
    pass->climbs = NULL;
    pass->copies = (Arena){0};
    // Not `fields`: each batch sets those that it has.
    evecs_ctx *ctx = &pass->ctx;
    ctx->world = world_of(query->store);
    ctx->origin = query;
    ctx->user = user;
    ctx->event = ctx->source = ctx->target = 0;
    ctx->dt = dt;
    ctx->dry_run = query->store->core.mode & MODE_DRY;
    ctx->stop = false;
    ctx->fetches = query->fetches;
    // The subject apart, since clearing even one entry by a loop compiles to a slow string
    // instruction.
    pass->tables[0] = NULL;
    for (size_t i = 1; i < query->pattern->path_count; i++) pass->tables[i] = NULL;
}

void evecs__pass_end(Pass *pass) {
    if (UNLIKELY(pass->copies.last.size)) evecs__arena_free(&pass->copies);
    if (!pass->climbs) return;
    for (size_t i = 0; i < pass->query->pattern->path_count; i++)
        evecs_free(pass->climbs[i].answers.entries);
    evecs_free(pass->climbs);
    pass->climbs = NULL;
}

NOINLINE Memo *climbs_of(Pass *pass, size_t path) {
    const Pattern *pattern = pass->query->pattern;
    Component *const *components = pass->query->store->core.components;
    const AnyOf *sought = &pattern->paths[path].nearest;
    uint64_t changes = components[EVECS_PARENT]->changes;
    for (size_t i = 0; i < sought->count; i++) changes += components[sought->ids[i]]->changes;
    if (!pass->climbs) pass->climbs = evecs_zalloc(pattern->path_count * sizeof(Climbs));
    Climbs *climbs = &pass->climbs[path];
    if (climbs->changes != changes && climbs->answers.count) evecs__memo_clear(&climbs->answers);
    climbs->changes = changes;
    return &climbs->answers;
}

// Judges a path's terms on the archetype that it has led to, and finds their columns.
NOINLINE void bind(Pass *pass, size_t path, Location location) {
    const Pattern *pattern = pass->query->pattern;
    pass->tables[path] = location.table == location.archetype ? location.table : NULL;
    pass->matched[path] = path_holds(pattern, path, location.archetype);
    if (path < RESOLVED) pass->ctx.starts[path] = pass->starts;
    location.row = 0;
    for (size_t i = 0; i < pattern->term_count; i++)
        if (pattern->terms[i].path == path)
            pass->starts[i] =
                value_at(pass->query->store, &location,
                         first_present(&pattern->terms[i].components, location.archetype));
}

// For the fields that evecs_field cannot fetch by itself, which in a dry run are all.
NOINLINE void resolve(Pass *pass, const Location *locations) {
    const Pattern *pattern = pass->query->pattern;
    evecs_ctx *ctx = &pass->ctx;
    for (size_t i = 0; i < pattern->term_count; i++)
        if (ctx->dry_run || pass->query->unfetched >> i & 1)
            resolve_field(ctx, pattern, i, locations);
    if (!ctx->dry_run) return;
    init_bases(ctx);
    ctx->fetches = pattern->resolved;
    evecs__shield_fields(ctx, pattern, locations, &pass->copies);
}

INLINE bool admit(Pass *pass, size_t path, const Location *location) {
    if (UNLIKELY(location->table != pass->tables[path])) bind(pass, path, *location);
    if (path < RESOLVED) pass->ctx.rows[path] = location->row;
    return pass->matched[path];
}

// Makes `count` rows from locations[0] on the batch, if they and the entities on their paths match.
// `linked` is the value of the first path's link.
INLINE bool arrange(Pass *pass, Location *locations, size_t paths, evecs_id linked,
                    const evecs_id *entities, uint32_t count) {
    const evecs_query *query = pass->query;
    for (size_t i = 1; i < paths; i++) {
        const Path *path = &query->pattern->paths[i];
        if (i > 1) linked = link_at(query->store, &locations[path->from], path->link);
        locations[i] = arrive(query->store, path, linked,
                              UNLIKELY(path->nearest.count) ? climbs_of(pass, i) : NULL);
        if (!admit(pass, i, &locations[i])) return false;
    }
    if (!admit(pass, 0, &locations[0]) || !values_hold(query->store, query->pattern, locations))
        return false;
    pass->ctx.entities = entities;
    pass->ctx.count = count;
    if (UNLIKELY(query->unfetched || pass->ctx.dry_run)) resolve(pass, locations);
    return true;
}

bool evecs__arrange(Pass *pass, Location subject, const evecs_id *entities, uint32_t count) {
    const Pattern *pattern = pass->query->pattern;
    Location locations[EVECS_MAX_PATHS + 1];
    locations[0] = subject;
    evecs_id linked =
        pattern->path_count > 1 ? link_at(pass->query->store, &subject, pattern->paths[1].link) : 0;
    return arrange(pass, locations, pattern->path_count, linked, entities, count);
}

// A staged entity's values are not side by side with anyone's, so it is a batch of its own.
NOINLINE void offer_staged(Pass *pass, evecs_id id) {
    if (arrange_one(pass, &id)) pass->run(&pass->ctx);
}

static uint32_t seek(const Test *test, const Archetype *table, uint32_t row, uint32_t end,
                     bool answer) {
    const Column *column = column_of(table, test->component);
    return evecs__seek_row(test, column->data, column->size, row, end, answer);
}

// For a pattern that is `sifted`: the first row from `row` on that passes its tests on the subject.
static uint32_t next_passing(const Pattern *pattern, const Archetype *table, uint32_t row,
                             uint32_t end) {
    for (uint32_t from = UINT32_MAX; from != row;) {
        from = row;
        for (const Test *test = pattern->tests; test < pattern->tests + pattern->test_count; test++)
            if (!pattern->terms[test->term].path) row = seek(test, table, row, end, true);
    }
    return row;
}

// And whether this one does.
INLINE bool row_passes(const Pattern *pattern, const Archetype *table, uint32_t row) {
    for (const Test *test = pattern->tests; test < pattern->tests + pattern->test_count; test++)
        if (!pattern->terms[test->term].path &&
            !passes(test, cell(column_of(table, test->component), row)))
            return false;
    return true;
}

// Whether two rows pass the same alternatives of the value terms on the subject.
static bool judged_alike(const Pass *pass, const Archetype *table, uint32_t first,
                         uint32_t second) {
    const Pattern *pattern = pass->query->pattern;
    if (pass->query->sifted)
        return row_passes(pattern, table, first) == row_passes(pattern, table, second);
    Location a = {0, (Archetype *)table, table, first}, b = {0, (Archetype *)table, table, second};
    void *value;
    for (uint32_t left = pattern->judged; left; left &= left - 1) {
        const Term *term = &pattern->terms[lowest_bit(left)];
        if (!term->path && evecs__passing(pass->query->store, pattern, term, &a, &value) !=
                               evecs__passing(pass->query->store, pattern, term, &b, &value))
            return false;
    }
    return true;
}

// A batch ends where a link that the pattern follows changes, or what its tests say, or at a staged
// row.
static uint32_t batch_end(const Pass *pass, const Archetype *table, uint32_t row, uint32_t end) {
    const Pattern *pattern = pass->query->pattern;
    const evecs_id *columns[EVECS_MAX_PATHS];
    size_t count = 0;
    for (size_t i = 1; i < pattern->path_count; i++) {
        uint16_t slot = pattern->paths[i].from ? 0 : slot_of(table, pattern->paths[i].link);
        if (slot >= FIRST_COLUMN) columns[count++] = (const evecs_id *)table->columns[slot].data;
    }
    if (!count && !table->staged_rows && !pass->query->tests_subject) return end;
    for (uint32_t next = row + 1; next < end; next++) {
        if (table->staged_rows && is_staged(pass->query->store, table, next)) return next;
        if (pass->query->tests_subject && !judged_alike(pass, table, row, next)) return next;
        for (size_t i = 0; i < count; i++)
            if (columns[i][next] != columns[i][row]) return next;
    }
    return end;
}

// The same for one link and no staged rows, as for children and their parents, whose batches are
// small.
static uint32_t visit_families(Pass *pass, const Archetype *table, uint32_t row, uint32_t end) {
    const evecs_id *links =
        (const evecs_id *)column_of(table, pass->query->pattern->paths[1].link)->data;
    const Pool *pool = &pass->query->store->entities;
    Location subject = {.archetype = (Archetype *)table, .table = table},
             locations[2] = {subject, subject};
    while (row < end && LIKELY(!table->staged_rows && !pass->ctx.stop)) {
        evecs_id linked = links[row];
        uint32_t next = row + 1;
        while (next < end && links[next] == linked) next++;
        if (end - next > PREFETCH_ROWS && (uint32_t)links[next + PREFETCH_ROWS] < pool->count)
            prefetch(&pool->records[(uint32_t)links[next + PREFETCH_ROWS]]);
        locations[0].row = row;
        if (arrange(pass, locations, 2, linked, &table->ids[row], next - row))
            pass->run(&pass->ctx);
        row = next;
    }
    return row;
}

INLINE void visit_whole(Pass *pass, Span span) {
    bind_whole(pass, span.table);
    point_at_rows(&pass->ctx, span);
    pass->run(&pass->ctx);
}

// For a sifted pattern with no links: runs of rows that pass every test, found column by column.
static uint32_t visit_sifted(Pass *pass, const Archetype *table, uint32_t row, uint32_t end) {
    enum { FIRST_REACH = 8 };
    const Pattern *pattern = pass->query->pattern;
    const Test *tests = pattern->tests;
    while (row < end && LIKELY(!table->staged_rows && !pass->ctx.stop)) {
        row = seek(tests, table, row, end, true);
        // It looks further in steps, since a later test may cut a long run of the first short.
        uint32_t past = row, limit = row;
        for (uint32_t reach = FIRST_REACH; past == limit && past < end; reach *= 2) {
            uint32_t from = past;
            past = limit = from + MIN(reach, end - from);
            for (size_t i = 0; i < pattern->test_count; i++)
                past = seek(&tests[i], table, from, past, false);
        }
        if (past > row) visit_whole(pass, (Span){table, row, past});
        row = MIN(MAX(past, row + 1), end);
    }
    return row;
}

NOINLINE uint32_t visit_in_parts(Pass *pass, Span span) {
    const Store *store = pass->query->store;
    const Pattern *pattern = pass->query->pattern;
    const Archetype *table = span.table;
    if (!table) {
        offer_staged(pass, store->staged[span.begin].id);
        return span.end;
    }
    uint32_t row = span.begin;
    bool sifted = pass->query->sifted;
    if (sifted && pattern->path_count == 1 && !pass->query->unfetched && !pass->ctx.dry_run)
        row = visit_sifted(pass, table, row, span.end);
    else if (pattern->path_count == 2 && !pass->query->tests_subject &&
             slot_of(table, pattern->paths[1].link) >= FIRST_COLUMN)
        row = visit_families(pass, table, row, span.end);
    while (row < span.end && !pass->ctx.stop) {
        if (UNLIKELY(table->staged_rows) && is_staged(store, table, row)) {
            offer_staged(pass, table->ids[row++]);
            continue;
        }
        if (sifted && !table->staged_rows) row = next_passing(pattern, table, row, span.end);
        if (row == span.end) break;
        uint32_t end = batch_end(pass, table, row, span.end);
        Location first = {table->ids[row], (Archetype *)table, table, row};
        if (evecs__arrange(pass, first, &table->ids[row], end - row)) pass->run(&pass->ctx);
        row = end;
    }
    return row;
}

uint32_t evecs__visit(Pass *pass, Span span) {
    pass->visited = span.table;
    if (!visits_whole(pass, span.table)) return visit_in_parts(pass, span);
    visit_whole(pass, span);
    return span.end;
}
