// Following a pattern's paths, and what a callback may ask about its terms.
#include "archetype/query/pattern.h"

// Shorter climbs are quicker to repeat than to remember.
enum { LONG_CLIMB = 16 };

// Remembers that `found` is the answer from `start` and from everything that was passed on the way.
static void remember_climb(const Store *store, Memo *climbs, evecs_id start, size_t steps,
                           evecs_id found) {
    for (evecs_id at = start; steps--;) {
        evecs__memo_put(climbs, at, (Answer){.number = found});
        Location location = locate(store, at);
        at = link_at(store, &location, EVECS_PARENT);
    }
}

evecs_id evecs__nearest(const Store *store, const Path *path, evecs_id start, Memo *climbs) {
    evecs_id at = start;
    size_t steps = 0;
    for (; at; steps++) {
        const MemoEntry *known = climbs && climbs->count ? memo_entry(climbs, at) : NULL;
        if (known && known->key) {
            at = known->answer.number;
            break;
        }
        Location location = locate(store, at);
        if (first_present(&path->nearest, location.archetype)) break;
        at = link_at(store, &location, EVECS_PARENT);
    }
    if (climbs && steps >= LONG_CLIMB) remember_climb(store, climbs, start, steps, at);
    return at;
}

bool evecs__names_component(const Pattern *pattern, evecs_id component) {
    for (const Term *term = pattern->terms; term < pattern->terms + pattern->term_count; term++)
        for (size_t i = 0; i < term->components.count; i++)
            if (term->components.ids[i] == component) return true;
    return false;
}

// Any one group of the component's tests may pass.
static bool tests_pass(const Pattern *pattern, const Term *term, ComponentId id,
                       const void *value) {
    const Test *test = pattern->tests + term->first_test, *end = test + term->test_count;
    while (test < end) {
        bool all = test->component == id;
        for (uint8_t group = test->group; test < end && test->group == group; test++)
            all = all && passes(test, value);
        if (all) return true;
    }
    return false;
}

// An event's link to an entity that has gone does not.
INLINE bool counts_as_present(const Store *store, const Location *location, ComponentId id) {
    return archetype_has(location->archetype, id) &&
           (LIKELY(!store->core.components[id]->info.link) ||
            record_of(store, link_at(store, location, id)));
}

ComponentId evecs__passing(const Store *store, const Pattern *pattern, const Term *term,
                           const Location *location, void **value) {
    for (size_t i = 0; i < term->components.count; i++) {
        ComponentId id = term->components.ids[i];
        const evecs_value *original =
            term->original ? store->hooks->event_original(store, location->id, id) : NULL;
        if (term->original ? !original : !counts_as_present(store, location, id)) continue;
        if (UNLIKELY(term->crosses) && is_crossing_kind(id) &&
            !evecs__is_its_crossing(store, pattern))
            continue;
        *value = original ? original->data : value_at(store, location, id);
        if (term->untested >> i & 1 || tests_pass(pattern, term, id, *value)) return id;
    }
    *value = NULL;
    return 0;
}

size_t evecs__failing_value(const Store *store, const Pattern *pattern, const Location *locations) {
    for (uint32_t left = pattern->judged; left; left &= left - 1) {
        const Term *term = &pattern->terms[lowest_bit(left)];
        void *value;
        if (term->wanted != MAY_HAVE &&
            !evecs__passing(store, pattern, term, &locations[term->path], &value) ==
                (term->wanted == MUST_HAVE))
            return lowest_bit(left);
    }
    return pattern->term_count;
}

void evecs__shield_fields(evecs_ctx *ctx, const Pattern *pattern, const Location *locations,
                          Arena *arena) {
    for (size_t i = 0; i < pattern->term_count; i++) {
        const Term *term = &pattern->terms[i];
        if (!ctx->fields[i] || locations[term->path].id & EVENT_BIT) continue;
        ComponentId id = ctx->components[i];
        ctx->fields[i] = evecs__copy_into(arena, core_of(ctx->world)->components[id],
                                          ctx->fields[i], term->path ? 1 : ctx->count);
    }
}

size_t evecs_term_count(const evecs_ctx *ctx) { return pattern_of(ctx)->term_count; }

void evecs__refuse_term(const evecs_ctx *ctx, size_t term) {
    const Pattern *pattern = pattern_of(ctx);
    evecs__error(core_of(ctx->world), EVECS_INVALID,
                 "pattern '%s' has %u terms, counted from 0, so no term %zu", pattern->text,
                 pattern->term_count, term);
}

static Location locate_path(const Store *store, const Pattern *pattern, size_t path,
                            evecs_id subject) {
    if (!path) return locate(store, subject);
    Location from = locate_path(store, pattern, pattern->paths[path].from, subject);
    return follow(store, &pattern->paths[path], &from, NULL);
}

static ComponentId first_alive(const Store *store, const AnyOf *any, const Location *location) {
    for (size_t i = 0; i < any->count; i++)
        if (counts_as_present(store, location, any->ids[i])) return any->ids[i];
    return 0;
}

evecs_term_info evecs_term(const evecs_ctx *ctx, size_t term) {
    if (!has_term(ctx, term)) return (evecs_term_info){0};
    const Term *asked = &pattern_of(ctx)->terms[term];
    Location location =
        locate_path(store_of(ctx->world), pattern_of(ctx), asked->path, ctx->entities[0]);
    const Store *store = store_of(ctx->world);
    ComponentId required = required_by(asked);
    void *value;
    return (evecs_term_info){
        .component = required ? required
                     : is_judged(asked)
                         ? evecs__passing(store, pattern_of(ctx), asked, &location, &value)
                         : first_alive(store, &asked->components, &location),
        .entity = location.id,
        .on_subject = !asked->path,
        .fixed = required,
        .original = asked->original};
}
