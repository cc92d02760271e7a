// The way that any fire can go: checked, traced, dry or not, and matched afresh after every change.
#include "listeners/world.h"

#include "listeners/fire/matches.h"

void evecs__resolve_and_run(evecs_ctx *ctx) {
    Fire *fire = (Fire *)ctx;
    evecs_world *world = ctx->world;
    const Rule *listener = rule_in(fire);
    const Store *store = &world->store;
    const Pattern *pattern = listener->pattern;
    ctx->fetches = pattern->resolved;
    Location locations[EVECS_MAX_PATHS + 1];
    locations[0] = locate_event(&world->store, fire);
    evecs__locate_paths(store, pattern, locations);
    for (size_t i = 0; i < pattern->term_count; i++) resolve_field(ctx, pattern, i, locations);
    if (UNLIKELY(ctx->dry_run)) evecs__shield_fields(ctx, pattern, locations, &fire->storage);
    listener->run(ctx);
}

NOINLINE void run_watched(evecs_world *world, Fire *fire, Rule *listener, evecs_callback *run) {
    if (fire->tracing) evecs__trace_before(world, fire);
    bool timed = world->inspection.profiling;
    uint64_t start = timed ? evecs_nanoseconds() : 0;
    run(&fire->ctx);
    if (timed) listener->nanoseconds += evecs_nanoseconds() - start;
    listener->calls += timed;
    if (fire->tracing) evecs__trace_after(world, fire);
}

// Gives a matching listener its turn, with `planned` if its fields can be fetched that way. Returns
// whether the matches still hold afterwards.
INLINE bool give_turn(Fire *fire, Rule *listener, const Candidate *planned, uint32_t *ran) {
    evecs_world *world = fire->ctx.world;
    fire->ctx.origin = listener;
    if (UNLIKELY(listener->born >= fire->ctx.event)) return true;
    if (UNLIKELY(fire->ctx.dry_run) && listener->position.stage != EVECS_EDIT) return true;
    if (planned) fire->ctx.fetches = planned->fetches;
    evecs_callback *run = planned ? planned->run : evecs__resolve_and_run;
    fire->ctx.user = listener->user;
    ++*ran;
    uint64_t version = world->store.version;
    if (UNLIKELY(fire->tracing || world->inspection.profiling))
        run_watched(world, fire, listener, run);
    else run(&fire->ctx);
    return world->store.version == version;
}

INLINE bool run_matches(Fire *fire, const Matches *matches, uint32_t *ran) {
    for (size_t word = 0; word < matches->words; word++) {
        for (uint64_t bits = matches->bits[word]; bits; bits &= bits - 1) {
            size_t index = (matches->first_word + word) * 64 + (size_t)__builtin_ctzll(bits);
            const Candidate *listener = &matches->route->all[index];
            if (!give_turn(fire, listener->rule, matches->placed ? listener : NULL, ran))
                return false;
        }
    }
    return !matches->last || give_turn(fire, matches->last, NULL, ran);
}

// Settling may collect the event's archetype, so its further roles are noted first.
static void note_roles(const Core *core, Fire *fire) {
    arrclear(fire->roles);
    if (LIKELY(!has_other_roles(fire->archetype))) return;
    FOR_COLUMNS(column, fire->archetype) {
        if (column->component > EVECS_TARGET && core->components[column->component]->info.link)
            arrput(fire->roles, *(evecs_id *)fire->values[column->component]);
    }
}

static bool participant_went(const Store *store, const Fire *fire) {
    bool went = has_gone(store, fire->ctx.source) || has_gone(store, fire->ctx.target);
    for (size_t i = 0; i < arrlenu(fire->roles); i++) went |= has_gone(store, fire->roles[i]);
    return went;
}

evecs_outcome evecs__finish_fire(evecs_world *world, Fire *fire, uint32_t ran) {
    Store *store = &world->store;
    Matches matches;
    do evecs__next_listeners(world, fire, &matches);
    while (!run_matches(fire, &matches, &ran) || matches.more);

    note_roles(&store->core, fire);
    if (UNLIKELY(fire->tracing)) evecs__trace_end(world, fire);
    leave_fire(world, fire);
    if (UNLIKELY(fire->ctx.dry_run) && !(fire->outer && fire->outer->ctx.dry_run))
        evecs__set_mode(store, store->core.mode & ~(uint32_t)MODE_DRY);
    if (UNLIKELY(world->fires.overflow) && !world->fires.current) {
        world->fires.overflow = NULL;
        evecs__review_quick_path(world);
    }
    settle_if_due(store);
    return (evecs_outcome){.cancelled = fire->cancelled,
                           .failed = fire->failed,
                           .participant_gone = participant_went(store, fire),
                           .ran = ran,
                           .attached_count = (uint16_t)arrlenu(fire->attached),
                           .removed_count = (uint16_t)arrlenu(fire->removed),
                           .reason = fire->reason,
                           .cancelled_by = fire->cancelled_by,
                           .attached = fire->attached,
                           .removed = fire->removed};
}

static void print_chain(const evecs_world *world, char **text, const Fire *fire) {
    if (fire->outer) print_chain(world, text, fire->outer);
    evecs_printf(text, "\n    ");
    const char *separator = "";
    for (uint32_t i = 0; i < fire->archetype->component_count; i++) {
        ComponentId id = fire->archetype->components[i];
        if (id <= EVECS_TARGET) continue;
        evecs_printf(text, "%s%s", separator, world->store.core.components[id]->info.name);
        separator = ", ";
    }
    evecs_printf(text, "%s -> %s", *separator ? "" : "(no components)", rule_in(fire)->name);
}

// Reports the first refusal alone: a loop that branches would repeat it without end.
static evecs_status check_depth(evecs_world *world, const char *call) {
    if (world->fires.overflow)
        return evecs__note_error(&world->store.core, EVECS_TOO_DEEP, world->fires.overflow);
    if (world->store.core.depth < world->store.lifecycle->max_depth) return EVECS_OK;
    uint32_t depth = 0;
    for (const Fire *fire = world->fires.current; fire; fire = fire->outer) depth++;
    if (depth < world->store.lifecycle->max_depth) return EVECS_OK;

    arrclear(world->fires.refusal);
    evecs_printf(&world->fires.refusal,
                 "cannot %s: events are nested %u deep, which is the limit. The chain:", call,
                 depth);
    print_chain(world, &world->fires.refusal, world->fires.current);
    world->fires.overflow = world->fires.refusal;
    evecs__review_quick_path(world);
    // The quick fires in flight must end the long way, which lifts this.
    matches_may_have_changed(&world->store);
    return evecs__error(&world->store.core, EVECS_TOO_DEEP, "%s", world->fires.overflow);
}

static evecs_outcome refuse(evecs_world *world, const evecs_event *event, evecs_status status) {
    evecs_outcome outcome = {.cancelled = true, .status = status};
    if (world->store.core.mode & MODE_PARALLEL) {
        outcome.reason = "cannot fire in a parallel callback";
        return outcome;
    }
    if (event && event->more_count && !event->more) event = NULL;
    Fire *fire = evecs__fire_for(world, false);
    evecs__recycle(world, fire, event);
    outcome.reason = evecs__arena_string(&fire->storage, world->store.core.error.message);
    fire->dirty = true;
    if (world->inspection.tracing && !(world->store.core.mode & MODE_WATCHING))
        evecs__trace_refusal(world, event, outcome.reason);
    return outcome;
}

static evecs_outcome launch(evecs_world *world, const evecs_event *event, Archetype *archetype,
                            bool announced) {
    Store *store = &world->store;
    Fire *fire = evecs__fire_for(world, announced);
    if (fire->dirty) evecs__recycle(world, fire, event);
    evecs__fill_fire(world, fire, event, archetype);
    if (UNLIKELY(fire->ctx.dry_run)) evecs__set_mode(store, store->core.mode | MODE_DRY);
    if (UNLIKELY(world->inspection.tracing || (fire->outer && fire->outer->tracing)))
        evecs__trace_begin(world, fire);
    return evecs__finish_fire(world, fire, 0);
}

static void add_shortcut(evecs_world *world, const evecs_event *event, Archetype *archetype) {
    uint64_t shape = event->with[0].component ? evecs_shape_of(event) : 0;
    if (!shape || memo_entry(&world->fires.shortcuts, shape)->key) return;
    for (size_t i = 0; i < 3; i++)
        if (event->with[i].component &&
            world->store.core.components[event->with[i].component]->info.link)
            return;
    evecs__memo_put(&world->fires.shortcuts, shape,
                    (Answer){.pointer = evecs__route(world, archetype)});
}

evecs_outcome evecs__dispatch(evecs_world *world, const evecs_event *event) {
    const Core *core = &world->store.core;
    if (UNLIKELY(core->mode & ~(uint32_t)MODE_DRY))
        return refuse(world, event, evecs__refuse(core, "fire"));
    evecs_status status = check_depth(world, "fire");
    if (status) return refuse(world, event, status);
    Archetype *archetype = evecs__check_event(world, event, true);
    if (!archetype) return refuse(world, event, core->error.status);
    if (UNLIKELY(world->rules.unordered)) evecs__order_rules(world);
    add_shortcut(world, event, archetype);
    return launch(world, event, archetype, false);
}

evecs_status evecs__may_announce(Store *store, const char *call) {
    return check_depth(world_of(store), call);
}

void evecs__announce(Store *store, ComponentId kind, evecs_id entity) {
    Archetype *archetype =
        toggled(store, toggled(store, store->archetypes[ROOT], kind), EVECS_TARGET);
    launch(world_of(store), &(evecs_event){.target = entity}, archetype, true);
}
