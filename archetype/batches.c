// Cutting rows into the batches that a callback gets.
#include "archetype/query.h"

void evecs__pass_begin(Pass *pass, const evecs_query *query, evecs_callback *run, void *user,
                       double dt) {
    pass->query = query;
    pass->run = run;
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
    ctx->fetches = query->pattern->resolved;
    init_places(ctx);
}

void evecs__pass_end(Pass *pass) {
    if (UNLIKELY(pass->copies.blocks)) evecs__arena_free(&pass->copies);
    if (!pass->climbs) return;
    for (size_t i = 0; i < pass->query->pattern->path_count; i++) free(pass->climbs[i].entries);
    free(pass->climbs);
    pass->climbs = NULL;
}

NOINLINE Memo *climbs_of(Pass *pass, size_t path) {
    uint64_t version = pass->query->store->version;
    size_t count = pass->query->pattern->path_count;
    if (!pass->climbs) pass->climbs = evecs__zalloc(count * sizeof(Memo));
    else if (pass->version != version)
        for (size_t i = 0; i < count; i++)
            if (pass->climbs[i].count) evecs__memo_clear(&pass->climbs[i]);
    pass->version = version;
    return &pass->climbs[path];
}

NOINLINE void run_dry(Pass *pass, const Spot *spots) {
    evecs__shield_fields(&pass->ctx, pass->query->pattern, spots, &pass->copies);
    pass->run(&pass->ctx);
}

// Runs the callback on `count` rows from spots[0] on, if the entities that they link to match.
INLINE void offer(Pass *pass, Spot *spots, const evecs_id *entities, uint32_t count) {
    const Store *store = pass->query->store;
    const Pattern *pattern = pass->query->pattern;
    for (size_t i = 1; i < pattern->path_count; i++) {
        const Path *path = &pattern->paths[i];
        Memo *climbs = UNLIKELY(path->nearest.count) ? climbs_of(pass, i) : NULL;
        spots[i] = follow(store, path, &spots[path->from], climbs);
    }
    for (size_t i = 0; i < pattern->term_count; i++) {
        const Term *term = &pattern->terms[i];
        const Spot *spot = &spots[term->path];
        void *field = pass->ctx.fields[i] = field_of(store, term, spot);
        if (UNLIKELY(!field || term->demand == MUST_LACK) && !term_holds(term, spot->archetype))
            return;
    }
    pass->ctx.entities = entities;
    pass->ctx.count = count;
    if (UNLIKELY(pass->ctx.dry_run)) run_dry(pass, spots);
    else pass->run(&pass->ctx);
}

// A staged entity's values are not side by side with anyone's, so it is a batch of its own.
NOINLINE void offer_staged(Pass *pass, evecs_id id) {
    Spot spots[EVECS_MAX_PATHS + 1];
    spots[0] = spot_of(pass->query->store, id);
    if (spots[0].archetype->index != NOWHERE) offer(pass, spots, &id, 1);
}

INLINE bool is_staged(const Store *store, const Archetype *table, uint32_t row) {
    const Record *record = record_of(store, table->ids[row]);
    return !record || record->table == LIMBO;
}

// A batch ends where a link that the pattern follows changes, or at a staged row.
INLINE uint32_t batch_end(const Pass *pass, const Archetype *table, uint32_t row, uint32_t end) {
    const Pattern *pattern = pass->query->pattern;
    const evecs_id *columns[EVECS_MAX_PATHS];
    size_t count = 0;
    for (size_t i = 1; i < pattern->path_count; i++) {
        uint16_t slot = pattern->paths[i].from ? 0 : slot_of(table, pattern->paths[i].link);
        if (slot) columns[count++] = (const evecs_id *)table->columns[slot].data;
    }
    uint32_t next = row + 1;
    if (LIKELY(!table->staged_rows && count <= 1)) {
        if (!count) return end;
        while (next < end && columns[0][next] == columns[0][row]) next++;
        return next;
    }
    for (; next < end; next++) {
        if (table->staged_rows && is_staged(pass->query->store, table, next)) break;
        for (size_t i = 0; i < count; i++)
            if (columns[i][next] != columns[i][row]) return next;
    }
    return next;
}

uint32_t evecs__visit(Pass *pass, Span span) {
    const Store *store = pass->query->store;
    const Archetype *table = span.table;
    if (!table) {
        offer_staged(pass, store->staged[span.begin].id);
        return span.end;
    }
    Spot spots[EVECS_MAX_PATHS + 1];
    uint32_t row = span.begin;
    while (row < span.end && !pass->ctx.stop) {
        if (UNLIKELY(table->staged_rows) && is_staged(store, table, row)) {
            offer_staged(pass, table->ids[row++]);
            continue;
        }
        uint32_t end = batch_end(pass, table, row, span.end);
        spots[0] = (Spot){table->ids[row], (Archetype *)table, table, row};
        offer(pass, spots, &table->ids[row], end - row);
        row = end;
    }
    return row;
}
