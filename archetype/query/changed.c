// A pass with Changed terms: its spans are cut down to the rows that have changed, and what each
// batch holds as it is handed out is what has been seen.
#include "archetype/query/query.h"

enum { WORDS = MOST_COMPARED_ROWS / 64 };

#define FOR_SIGHTS(sight, query)                                                                   \
    for (Sight **sight##_at = (query)->sights, *(sight);                                           \
         sight##_at < arrend((query)->sights) && ((sight) = *sight##_at); sight##_at++)

static Sight *sight_of(const evecs_query *query, ComponentId component) {
    FOR_SIGHTS(sight, query) if (sight->component->info.id == component) return sight;
    return NULL;
}

void evecs__open_sights(evecs_query *query) {
    for (uint32_t left = query->pattern->changes; left; left &= left - 1) {
        const AnyOf *any = &query->pattern->terms[lowest_bit(left)].components;
        for (size_t i = 0; i < any->count; i++)
            if (!sight_of(query, any->ids[i]))
                arrput(query->sights,
                       evecs__sight_new(query->store, query->store->core.components[any->ids[i]]));
    }
}

static bool entity_has_changed(const evecs_query *query, evecs_id entity) {
    Location location = locate(query->store, entity);
    bool all = true;
    // With no early end, so that each sight has made room for it before any thread runs.
    for (uint32_t left = query->pattern->changes; left; left &= left - 1) {
        const AnyOf *any = &query->pattern->terms[lowest_bit(left)].components;
        bool some = false;
        for (size_t i = 0; i < any->count; i++)
            if (archetype_has(location.archetype, any->ids[i]))
                some |= evecs__has_changed(sight_of(query, any->ids[i]), &location);
        all &= some;
    }
    return all;
}

static void mark_term(const evecs_query *query, size_t term, Span span, uint64_t *bits) {
    const AnyOf *any = &query->pattern->terms[term].components;
    memset(bits, 0, (span.end - span.begin + 63) / 64 * sizeof *bits);
    for (size_t i = 0; i < any->count; i++)
        if (archetype_has(span.table, any->ids[i]))
            evecs__mark_changed(sight_of(query, any->ids[i]), span.table, span.begin,
                                span.end - span.begin, bits);
}

static void mark_span(const evecs_query *query, Span span, uint64_t *bits) {
    uint32_t left = query->pattern->changes, count = span.end - span.begin;
    mark_term(query, lowest_bit(left), span, bits);
    while (left &= left - 1) {
        uint64_t more[WORDS];
        mark_term(query, lowest_bit(left), span, more);
        for (size_t word = 0; word * 64 < count; word++) bits[word] &= more[word];
    }
    // A staged entity's values may be elsewhere.
    for (uint32_t i = 0; span.table->staged_rows && i < count; i++) {
        if (!is_staged(query->store, span.table, span.begin + i)) continue;
        uint64_t changed = entity_has_changed(query, span.table->ids[span.begin + i]);
        bits[i / 64] = (bits[i / 64] & ~((uint64_t)1 << i % 64)) | changed << i % 64;
    }
}

// Each edge between a clear bit and a set one begins or ends a span.
static void add_runs(evecs_query *query, Span span, const uint64_t *bits) {
    uint64_t before = 0, words[WORDS + 1];
    uint32_t rows[WORDS + 1], filled = 0, edges[MOST_COMPARED_ROWS + 2], *past = edges;
    for (uint32_t row = span.begin; row < span.end; row += 64, bits++) {
        rows[filled] = row;
        words[filled] = *bits ^ (*bits << 1 | before);
        filled += words[filled] != 0;
        before = *bits >> 63;
    }
    for (size_t i = 0; i < filled; i++) past = list_bits(past, words[i], rows[i], 4);
    if (before) *past++ = span.end;
    size_t count = (size_t)(past - edges) / 2;
    Span *runs = count ? arraddnptr(query->spans, count) : NULL;
    for (size_t i = 0; i < count; i++) runs[i] = (Span){span.table, edges[2 * i], edges[2 * i + 1]};
}

void evecs__keep_changed(evecs_query *query, size_t first) {
    // To a mod that loads all is new, since layouts may yet be taken back.
    if (query->store->core.mode & MODE_LOADING) return;
    FOR_SIGHTS(sight, query) evecs__line_up(sight);
    size_t given = arrlenu(query->spans);
    for (size_t i = first; i < given; i++) {
        Span span = query->spans[i];
        if (!span.table && entity_has_changed(query, query->store->staged[span.begin].id))
            arrput(query->spans, span);
        for (uint32_t end = span.end; span.table && span.begin < end; span.begin = span.end) {
            uint64_t bits[WORDS];
            span.end = span.begin + MIN(end - span.begin, MOST_COMPARED_ROWS);
            mark_span(query, span, bits);
            add_runs(query, span, bits);
        }
    }
    if (given > first) arrdeln(query->spans, first, given - first);
}

static bool remembers(const Pass *pass) {
    return !(pass->query->store->core.mode & (MODE_DRY | MODE_LOADING)) &&
           !pass->query->switched_off;
}

static void see_entity(const Pass *pass, evecs_id entity, bool seen) {
    const Store *store = pass->query->store;
    Location location = locate(store, entity);
    FOR_SIGHTS(sight, pass->query) {
        evecs_id component = sight->component->info.id;
        if (!remembers(pass) || !archetype_has(location.archetype, component)) continue;
        const void *value =
            sight->component->info.size ? value_at(store, &location, component) : "";
        evecs__see(sight, evecs__glimpse(sight, entity), seen ? value : NULL);
    }
}

static void see_batch(const Pass *pass) {
    const Archetype *table = pass->visited;
    const evecs_ctx *ctx = &pass->ctx;
    if (!table || !within(ctx->entities, table->ids, table->count * sizeof(evecs_id))) {
        see_entity(pass, *ctx->entities, true);
        return;
    }
    FOR_SIGHTS(sight, pass->query) {
        uint16_t slot = slot_of(table, sight->component->info.id);
        if (slot != ABSENT)
            evecs__see_rows(sight, mirror_of(sight, table), &table->columns[slot],
                            (uint32_t)(ctx->entities - table->ids), (uint32_t)ctx->count);
    }
}

INLINE void run_seen(Pass *pass) {
    evecs_ctx *ctx = &pass->ctx;
    const evecs_id *first = ctx->entities, *end = pass->next_row = first + ctx->count;
    pass->callback(ctx);
    // The rows that it has not got to: it took them one by one, or says how many it took.
    if (UNLIKELY(ctx->stop) && ctx->entities == first && pass->next_row == end &&
        ctx->count < (size_t)(end - first))
        pass->next_row = first + ctx->count;
    while (UNLIKELY(pass->next_row < end)) evecs__take_turn(pass, pass->next_row, false);
}

void evecs__see_and_run(evecs_ctx *ctx) {
    if (remembers(pass_of(ctx))) see_batch(pass_of(ctx));
    run_seen(pass_of(ctx));
}

// Earlier rows may have changed it since its batch began, unless they run beside it.
void evecs__take_turn(Pass *pass, const evecs_id *row, bool given) {
    pass->next_row = row + 1;
    if (!pass->query->parallel) see_entity(pass, *row, given);
}

// The commonest reader has one sight, of plain data, and many batches of one row.
size_t evecs__visit_changed(Pass *pass, size_t first) {
    enum { AHEAD = 8 };
    const evecs_query *query = pass->query;
    const Sight *sight = query->sights[0];
    const Archetype *table = query->spans[first].table;
    size_t end = arrlenu(query->spans);
    if (arrlenu(query->sights) > 1 || sight->component->managed || !sight->component->info.size ||
        !remembers(pass) || !visits_whole(pass, table)) {
        evecs__visit(pass, query->spans[first]);
        return first + 1;
    }
    bind_whole(pass, table);
    evecs_ctx *ctx = &pass->ctx;
    const Column column = *column_of(table, sight->component->info.id);
    const Mirror mirror = *mirror_of(sight, table);
    size_t i = first;
    do {
        const Span *span = &query->spans[i++];
        size_t row = span->begin, count = span->end - row, offset = row * column.size;
        if (i + AHEAD < end && span[AHEAD].table == table) {
            prefetch(cell(&column, span[AHEAD].begin));
            prefetch(mirror.values + (size_t)span[AHEAD].begin * column.size);
        }
        if (count == 1) copy_bytes(mirror.values + offset, column.data + offset, column.size);
        else memcpy(mirror.values + offset, column.data + offset, count * column.size);
        if (row + count > mirror.seen_below) memset(mirror.seen + row, true, count);
        point_at_rows(ctx, *span);
        run_seen(pass);
    } while (i < end && query->spans[i].table == table && !ctx->stop && !table->staged_rows &&
             !query->switched_off);
    return i;
}
