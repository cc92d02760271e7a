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

// For a listener that needs every one of its tests to pass, and fetches their values itself.
void evecs__test_and_run(evecs_ctx *ctx) {
    const Rule *rule = &listener_in((Fire *)ctx)->rule;
    const Pattern *pattern = rule->pattern;
    for (const Test *test = pattern->tests; test < pattern->tests + pattern->test_count; test++) {
        evecs_fetch fetch = ctx->fetches[test->term];
        size_t base = base_of(fetch);
        if (passes(test, (char *)ctx->starts[base][fetch & UINT16_MAX] +
                             ctx->rows[base] * pattern->sizes[test->term]))
            continue;
        skip((Fire *)ctx);
        return;
    }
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
    if (!listener->rule.pattern->judged) return true;
    Location locations[EVECS_MAX_PATHS + 1];
    locations[0] = locate_event(store, fire);
    locate_paths(store, fire, listener->rule.pattern, locations);
    return values_hold(store, listener->rule.pattern, locations);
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
    fire->handled |= as_listener(rule)->handles;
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
    if (as_listener(rule) == world->matching.arbiter
            ? !evecs__unhandled_request(fire)
            : !evecs__values_allow(fire, as_listener(rule))) {
        skip(fire);
        return;
    }
    if (fire->tracing) evecs__trace_before(world, fire);
    if (ctx->dry_run) evecs__memo_clear(&world->fires.scratch_copies);
    bool timed = world->inspection.profiling;
    Stopwatch watch = timed ? start_timing(&world->inspection.profile) : (Stopwatch){0};
    run(ctx);
    if (timed) stop_timing(&world->inspection.profile, watch, rule);
    if (ctx->dry_run) evecs__memo_clear(&world->fires.scratch_copies);
    if (fire->tracing) evecs__trace_after(world, fire);
}

const Candidate *evecs__wrap(Fire *fire, const Candidate *listener) {
    fire->wrapped = listener;
    fire->wrapper = *listener;
    fire->wrapper.run = run_watched;
    if (fire->ctx.dry_run)
        memcpy(fire->wrapper.fetches, listener->rule->pattern->resolved, sizeof listener->fetches);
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
    if (is_tracing(&world->inspection)) evecs__trace_begin(world, fire);
}

void evecs__end_watching(evecs_world *world, Fire *fire) {
    Store *store = &world->store;
    if (fire->tracing) evecs__trace_end(world, fire);
    evecs__return_dry_loans(fire);
    if (fire->ctx.dry_run && !(fire->outer && fire->outer->ctx.dry_run))
        evecs__set_mode(store, store->core.mode & ~(uint32_t)MODE_DRY);
    fire->watched = fire->ctx.dry_run = false;
}
