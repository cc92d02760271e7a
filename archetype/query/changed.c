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
    uint32_t edges[MOST_COMPARED_ROWS + 2], count = 0;
    uint64_t before = 0;
    for (uint32_t row = span.begin; row < span.end; row += 64, bits++) {
        for (uint64_t left = *bits ^ (*bits << 1 | before); left; left &= left - 1)
            edges[count++] = row + lowest_bit(left);
        before = *bits >> 63;
    }
    if (before) edges[count++] = span.end;
    if (!count) return;
    Span *runs = arraddnptr(query->spans, count / 2);
    for (uint32_t i = 0; i + 1 < count; i += 2)
        *runs++ = (Span){span.table, edges[i], edges[i + 1]};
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
    return !(pass->query->store->core.mode & (MODE_DRY | MODE_LOADING));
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

void evecs__see_and_run(evecs_ctx *ctx) {
    Pass *pass = pass_of(ctx);
    if (remembers(pass) && !pass->query->switched_off) see_batch(pass);
    const evecs_id *end = pass->next_row = ctx->entities + ctx->count;
    pass->callback(ctx);
    // The rows that a callback which takes them one by one has not got to.
    while (UNLIKELY(pass->next_row < end)) evecs__take_turn(pass, pass->next_row, false);
}

// Earlier rows may have changed it since its batch began, unless they run beside it.
void evecs__take_turn(Pass *pass, const evecs_id *row, bool given) {
    pass->next_row = row + 1;
    if (!pass->query->parallel) see_entity(pass, *row, given);
}
