// What stands between the loop and some listeners: testing values, resolving the fields that they
// cannot fetch by themselves, and the tracing, timing and shielding of a watched fire.
#include "listeners/world.h"

static bool is_fetched(const evecs_ctx *ctx, size_t term) {
    return term < EVECS_FETCHES && ctx->fetches[term] && base_of(ctx->fetches[term]) != RESOLVED;
}

static void skip(Fire *fire) {
    fire->skipped++;
    fire->progress = MAX(fire->progress, LAST_BATCH);
}

// For a listener that needs every one of its tests to pass, and fetches their values itself. With
// no text to compare, that takes no call but the last.
INLINE void test_and_run(evecs_ctx *ctx, bool numbers_alone) {
    Fire *fire = (Fire *)ctx;
    const Rule *rule = &listener_in(fire)->rule;
    const Pattern *pattern = rule->pattern;
    bool holds = true;
    for (uint32_t left = numbers_alone ? 0 : pattern->originals; left && holds; left &= left - 1) {
        const evecs_value *original =
            original_in(fire, pattern->terms[lowest_bit(left)].components.first);
        holds = original;
        if (original) ctx->fields[lowest_bit(left)] = original->data;
    }
    for (const Test *test = pattern->tests, *end = test + pattern->test_count; test < end && holds;
         test++) {
        evecs_fetch fetch = ctx->fetches[test->term];
        size_t base = base_of(fetch), size = pattern->sizes[test->term];
        ASSUME(!numbers_alone || test->kind != EVECS_STRING);
        holds =
            passes(test, (char *)ctx->starts[base][fetch & UINT16_MAX] + ctx->rows[base] * size);
    }
    if (holds) rule->run(ctx);
    else skip(fire);
}

void evecs__test_and_run(evecs_ctx *ctx) { test_and_run(ctx, false); }

void evecs__test_numbers_and_run(evecs_ctx *ctx) { test_and_run(ctx, true); }

// For one whose only test is whether this Entered or Leaving is its own.
void evecs__cross_and_run(evecs_ctx *ctx) {
    Fire *fire = (Fire *)ctx;
    const Rule *rule = &listener_in(fire)->rule;
    if (!evecs__is_its_crossing(store_of(ctx->world), rule->pattern)) {
        skip(fire);
        return;
    }
    evecs__note_told(store_of(ctx->world), rule->pattern);
    rule->run(ctx);
}

// For an edit listener beside an index: what it writes may send the event to other listeners.
void evecs__run_and_probe(evecs_ctx *ctx) {
    Fire *fire = (Fire *)ctx;
    Store *store = store_of(ctx->world);
    uint64_t version = store->version, probed = 0;
    listener_in(fire)->alone.run(ctx);
    if (store->version != version) return;
    for (size_t i = 0; i < arrlenu(fire->index->probes); i++)
        probed += probe_key(fire, fire->index->probes[i]);
    if (probed != fire->probed) matches_may_have_changed(store);
}

bool evecs__values_allow(Fire *fire, const Listener *listener) {
    Store *store = store_of(fire->ctx.world);
    const Pattern *pattern = listener->rule.pattern;
    if (!pattern->judged) return true;
    // The usual handler of a command.
    const Test *test = pattern->tests;
    if (pattern->judged == 1 && pattern->test_count == 1 && required_by(pattern->terms) &&
        !pattern->terms->path && !pattern->terms->untested)
        return passes(test, fire->values[test->component]);
    Location locations[EVECS_MAX_PATHS + 1];
    locations[0] = locate_event(store, fire);
    locate_paths(store, fire, pattern, locations);
    return values_hold(store, pattern, locations);
}

void evecs__resolve_and_run(evecs_ctx *ctx) {
    Fire *fire = (Fire *)ctx;
    Store *store = store_of(ctx->world);
    const Rule *rule = &listener_in(fire)->rule;
    const Pattern *pattern = rule->pattern;
    Location locations[EVECS_MAX_PATHS + 1];
    locations[0] = locate_event(store, fire);
    locate_paths(store, fire, pattern, locations);
    if (!values_hold(store, pattern, locations)) {
        skip(fire);
        return;
    }
    if (UNLIKELY(pattern->crosses) &&
        is_crossing_kind(evecs__lifecycle_kind(&store->core, fire->archetype)))
        evecs__note_told(store, pattern);
    if (UNLIKELY(as_listener(rule)->handles)) evecs__note_handler(fire, as_listener(rule));
    for (size_t i = 0; i < pattern->term_count; i++) {
        if (!pattern->sizes[i]) ctx->fields[i] = NULL;
        else if (!is_fetched(ctx, i)) resolve_field(ctx, pattern, i, locations);
    }
    if (UNLIKELY(ctx->dry_run)) {
        evecs__shield_fields(ctx, pattern, locations, &fire->storage);
        fire->leftovers |= LEFT_VALUES;
    }
    rule->run(ctx);
}

static void run_watched(evecs_ctx *ctx) {
    Fire *fire = (Fire *)ctx;
    evecs_world *world = ctx->world;
    Rule *rule = &listener_in(fire)->rule;
    evecs_callback *run = ctx->dry_run ? evecs__resolve_and_run : fire->wrapped->run;
    // Not the wrapper's, which would forget the types that read them.
    ctx->fetches = ctx->dry_run ? rule->pattern->resolved : fire->wrapped->fetches;
    if (as_listener(rule) == world->matching.arbiter
            ? !evecs__unhandled_request(fire)
            : !evecs__values_allow(fire, as_listener(rule))) {
        skip(fire);
        return;
    }
    bool sealed = fire->tracing && rule->position.stage != EVECS_EDIT;
    if (sealed) evecs__seal_event(world, fire);
    if (fire->tracing) evecs__trace_before(world, fire);
    if (ctx->dry_run) evecs__memo_clear(&world->fires.scratch_copies);
    bool timed = world->inspection.profiling;
    Stopwatch watch = timed ? start_timing(&world->inspection.profile) : (Stopwatch){0};
    run(ctx);
    if (timed) stop_timing(&world->inspection.profile, watch, rule);
    if (ctx->dry_run) evecs__memo_clear(&world->fires.scratch_copies);
    if (sealed) evecs__check_seals(world, fire);
    if (fire->tracing) evecs__trace_after(world, fire);
}

const Candidate *evecs__wrap(Fire *fire, const Candidate *listener) {
    fire->wrapped = listener;
    fire->wrapper = *listener;
    fire->wrapper.run = run_watched;
    return &fire->wrapper;
}

// The copy lasts as long as the outcome of the outermost dry run.
void *evecs__scratch_copy(Store *store, const Component *component, const void *value) {
    Fires *fires = &world_of(store)->fires;
    // A value and its first member are at one address.
    uint64_t key = (uintptr_t)value ^ component->info.id << 48;
    void *copy = memo_entry(&fires->scratch_copies, key)->answer.pointer;
    if (copy) return copy;
    Fire *fire = fires->current;
    while (fire->outer && fire->outer->ctx.dry_run) fire = fire->outer;
    copy = evecs__keep_value(fire, component, value);
    evecs__memo_put(&fires->scratch_copies, key, (Answer){.pointer = copy});
    return copy;
}

void evecs__begin_watching(evecs_world *world, Fire *fire) {
    Store *store = &world->store;
    if (fire->ctx.dry_run) evecs__set_mode(store, store->core.mode | MODE_DRY);
    if (fire->tracing) evecs__trace_begin(world, fire);
}

void evecs__end_watching(evecs_world *world, Fire *fire) {
    Store *store = &world->store;
    if (fire->tracing) evecs__trace_end(world, fire);
    evecs__return_dry_loans(fire);
    if (fire->ctx.dry_run && !(fire->outer && fire->outer->ctx.dry_run))
        evecs__set_mode(store, store->core.mode & ~(uint32_t)MODE_DRY);
    fire->watched = fire->ctx.dry_run = false;
}
