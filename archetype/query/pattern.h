// A compiled pattern, and the one matcher that queries, systems and listeners share.
#pragma once

#include "archetype/query/tests.h"
#include "archetype/storage/storage.h"

#include <stdatomic.h>

typedef enum Demand { MUST_HAVE, MUST_LACK, MAY_HAVE } Demand;

// Alternatives.
typedef struct AnyOf {
    const ComponentId *ids;
    ComponentId first; // beside `ids`, since most terms have no other
    uint8_t count;
} AnyOf;

// How to reach an entity from an earlier one. Path 0 is the subject.
typedef struct Path {
    AnyOf nearest; // for `parent*`: climb to the first ancestor that has one of these
    ComponentId link;
    uint32_t from;
} Path;

typedef struct Term {
    AnyOf components;
    uint8_t demand, path; // as far as an archetype can tell
    uint8_t wanted;       // the demand as written
    bool original;
    bool crosses; // it names Entered or Leaving
    bool changed;
    uint8_t first_test, test_count;
    uint16_t untested; // a bit for each component that is an alternative with no test
} Term;

// In Pattern.sizes, where a tag or a `!` has 0.
#define SIZE_VARIES UINT32_MAX

// The base, in a context, of fields that are worked out beforehand: evecs_ctx.fields.
enum { RESOLVED = EVECS_BASES - 1 };

// The signatures of the last few types that were allowed to read a term's field, or 0.
enum { TRUSTED_TYPES = 4 };
typedef _Atomic uint32_t Trusted[TRUSTED_TYPES];

typedef struct Pattern {
    evecs_fetch resolved[EVECS_FETCHES]; // fetches from there
    uint32_t *sizes;                     // of each field
    uint32_t term_count, path_count;
    uint32_t judged;    // a bit for each term that an archetype alone does not decide
    uint32_t originals; // and for those of them that are Original(C)
    uint32_t changes;   // and for each that is Changed(C), which a pass sees to before any batch
    bool crosses;       // some term does
    uint32_t test_count;
    Term *terms;
    Test *tests; // by term and then group
    Path *paths;
    const char *text;
    Trusted *trusted; // by term
} Pattern;

// The origin is a query or a listener, and each starts with its pattern.
static inline const Pattern *pattern_of(const evecs_ctx *ctx) {
    return *(Pattern *const *)ctx->origin;
}

void evecs__refuse_term(const evecs_ctx *ctx, size_t term);

static inline bool has_term(const evecs_ctx *ctx, size_t term) {
    return term < pattern_of(ctx)->term_count || (evecs__refuse_term(ctx, term), false);
}

// Returns NULL after reporting an error. Release with evecs_free().
Pattern *evecs__compile(Store *store, const char *text, bool for_listener);

void evecs__measure_fields(const Core *core, Pattern *pattern); // again, after a change of layout

// Appends a term's text.
void evecs__print_term(char **text, const Pattern *pattern, size_t term);

// The keys that no type has: of a field that always takes the call, and of one not yet read.
enum { NO_KEY, UNREAD_KEY };

// A size of 0 is for a field that may be NULL.
static inline evecs_fetch fetch_from(size_t base, size_t start, size_t size) {
    return (evecs_fetch)(((size ? UNREAD_KEY : NO_KEY) * (size_t)EVECS_BASES + base) << 16 | start);
}

static inline size_t base_of(evecs_fetch fetch) { return (fetch >> 16) % EVECS_BASES; }

static inline size_t key_in(evecs_fetch fetch) { return (fetch >> 16) / EVECS_BASES; }

static inline evecs_fetch with_key(evecs_fetch fetch, size_t key) {
    return (evecs_fetch)((key * EVECS_BASES + base_of(fetch)) << 16 | (fetch & UINT16_MAX));
}

static inline void init_bases(evecs_ctx *ctx) {
    ctx->starts[RESOLVED] = ctx->fields;
    ctx->rows[RESOLVED] = 0;
}

// The first alternative that the archetype has, or 0.
INLINE ComponentId first_present(const AnyOf *any, const Archetype *archetype) {
    if (LIKELY(any->count == 1)) return archetype_has(archetype, any->first) ? any->first : 0;
    for (size_t i = 0; i < any->count; i++)
        if (archetype_has(archetype, any->ids[i])) return any->ids[i];
    return 0;
}

INLINE bool term_holds(const Term *term, const Archetype *archetype) {
    bool present = LIKELY(term->components.count == 1)
                       ? archetype_has(archetype, term->components.first)
                       : first_present(&term->components, archetype);
    return term->demand != (present ? MUST_LACK : MUST_HAVE);
}

INLINE bool path_holds(const Pattern *pattern, size_t path, const Archetype *archetype) {
    for (const Term *term = pattern->terms; term < pattern->terms + pattern->term_count; term++)
        if (term->path == path && !term_holds(term, archetype)) return false;
    return true;
}

// The component that a term requires outright, or 0.
INLINE ComponentId required_by(const Term *term) {
    return term->demand == MUST_HAVE && term->components.count == 1 ? term->components.first : 0;
}

static inline bool is_judged(const Term *term) {
    return term->test_count || term->original || term->crosses;
}

// Whether its field is simply that of the first alternative that is present.
static inline bool has_plain_field(const Term *term) {
    return !is_judged(term) || required_by(term);
}

// Whether each judged term needs one component, and every test of that to pass.
static inline bool needs_every_test(const Pattern *pattern) {
    for (const Term *term = pattern->terms; term < pattern->terms + pattern->term_count; term++) {
        bool one_group =
            !term->test_count ||
            (!term->untested && !pattern->tests[term->first_test + term->test_count - 1].group);
        if (is_judged(term) &&
            (term->wanted != MUST_HAVE || term->components.count > 1 || !one_group))
            return false;
    }
    return true;
}

// For a judged term: the first alternative that is present and passes, or 0, and its value.
ComponentId evecs__passing(const Store *store, const Pattern *pattern, const Term *term,
                           const Location *location, void **value);

// The first judged term that fails, or term_count.
size_t evecs__failing_value(const Store *store, const Pattern *pattern, const Location *locations);

INLINE bool values_hold(const Store *store, const Pattern *pattern, const Location *locations) {
    return LIKELY(!pattern->judged) ||
           evecs__failing_value(store, pattern, locations) == pattern->term_count;
}

bool evecs__names_component(const Pattern *pattern, evecs_id component);

// turns.c. A NULL target is one that is not alive, for which nothing holds.
bool evecs__holds_for_target(const Pattern *pattern, const Archetype *target);
bool evecs__is_its_crossing(const Store *store, const Pattern *pattern);
void evecs__note_told(Store *store, const Pattern *pattern);

static inline bool is_crossing_kind(evecs_id id) {
    return id == EVECS_ENTERED || id == EVECS_LEAVING;
}

static inline bool same_step(const Path *a, const Path *b) {
    if (a->link != b->link || a->nearest.count != b->nearest.count) return false;
    for (size_t i = 0; i < a->nearest.count; i++)
        if (a->nearest.ids[i] != b->nearest.ids[i]) return false;
    return true;
}

// `climbs`, if given, remembers answers so that a pass over a deep hierarchy stays linear.
evecs_id evecs__nearest(const Store *store, const Path *path, evecs_id start, Memo *climbs);

// Takes a path's last step, given the entity that its link names.
INLINE Location arrive(const Store *store, const Path *path, evecs_id linked, Memo *climbs) {
    if (UNLIKELY(path->nearest.count)) linked = evecs__nearest(store, path, linked, climbs);
    return locate(store, linked);
}

INLINE Location follow(const Store *store, const Path *path, const Location *from, Memo *climbs) {
    return arrive(store, path, link_at(store, from, path->link), climbs);
}

INLINE void resolve_field(evecs_ctx *ctx, const Pattern *pattern, size_t term,
                          const Location *locations) {
    const Location *location = &locations[pattern->terms[term].path];
    if (UNLIKELY(!has_plain_field(&pattern->terms[term]))) {
        ctx->components[term] = evecs__passing(store_of(ctx->world), pattern, &pattern->terms[term],
                                               location, &ctx->fields[term]);
        return;
    }
    ctx->components[term] = first_present(&pattern->terms[term].components, location->archetype);
    ctx->fields[term] = value_at(store_of(ctx->world), location, ctx->components[term]);
}

// For a dry run: swaps the fields for copies, so that writing to them changes nothing but the
// event.
void evecs__shield_fields(evecs_ctx *ctx, const Pattern *pattern, const Location *locations,
                          Arena *arena);

// The first term that fails by archetype, or term_count.
INLINE size_t failing_term(const Pattern *pattern, const Location *locations) {
    size_t i = 0;
    while (i < pattern->term_count &&
           term_holds(&pattern->terms[i], locations[pattern->terms[i].path].archetype))
        i++;
    return i;
}
