// What stands between the loop and some listeners: resolving the fields that they cannot fetch by
// themselves, and the tracing, timing and shielding of a watched fire.
#include "listeners/world.h"

static bool is_fetched(const evecs_ctx *ctx, size_t term) {
    return term < EVECS_FETCHES && ctx->fetches[term] && base_of(ctx->fetches[term]) != RESOLVED;
}

void evecs__resolve_and_run(evecs_ctx *ctx) {
    Fire *fire = (Fire *)ctx;
    Store *store = store_of(ctx->world);
    const Rule *rule = &listener_in(fire)->rule;
    const Pattern *pattern = rule->pattern;
    Location locations[EVECS_MAX_PATHS + 1];
    locations[0] = locate_event(store, fire);
    locate_paths(store, fire, pattern, locations);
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
    if (fire->tracing) evecs__trace_before(world, fire);
    if (ctx->dry_run) evecs__memo_clear(&world->fires.scratch_copies);
    bool timed = world->inspection.profiling;
    uint64_t start = timed ? evecs_nanoseconds() : 0;
    run(ctx);
    if (timed) rule->nanoseconds += evecs_nanoseconds() - start;
    rule->calls += timed;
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
