// The way that any fire can go: checked, traced, dry or not, and matched afresh after every change.
#include "listeners/window.h"

void evecs__resolve_and_run(evecs_ctx *ctx) {
    Frame *frame = (Frame *)ctx;
    evecs_world *world = ctx->world;
    const Rule *listener = rule_in(frame);
    const Store *store = &world->store;
    const Pattern *pattern = listener->pattern;
    ctx->fetches = pattern->resolved;
    Spot spots[EVECS_MAX_PATHS + 1];
    spots[0] = event_spot(&world->store, frame);
    evecs__locate(store, pattern, spots);
    for (size_t i = 0; i < pattern->term_count; i++) resolve_field(ctx, pattern, i, spots);
    if (UNLIKELY(ctx->dry_run)) evecs__shield_fields(ctx, pattern, spots, &frame->storage);
    listener->run(ctx);
}

NOINLINE void run_watched(evecs_world *world, Frame *frame, Rule *listener, evecs_callback *run) {
    if (frame->tracing) evecs__trace_before(world, frame);
    bool timed = world->profiling;
    uint64_t start = timed ? evecs_nanoseconds() : 0;
    run(&frame->ctx);
    if (timed) listener->nanoseconds += evecs_nanoseconds() - start;
    listener->calls += timed;
    if (frame->tracing) evecs__trace_after(world, frame);
}

// Gives a matching listener its turn, with `planned` if its fields can be fetched that way. Returns
// whether the matches still hold afterwards.
INLINE bool give_turn(Frame *frame, Rule *listener, const Candidate *planned, uint32_t *ran) {
    evecs_world *world = frame->ctx.world;
    frame->ctx.origin = listener;
    if (UNLIKELY(listener->born >= frame->ctx.event)) return true;
    if (UNLIKELY(frame->ctx.dry_run) && listener->position.stage != EVECS_EDIT) return true;
    if (planned) frame->ctx.fetches = planned->fetches;
    evecs_callback *run = planned ? planned->run : evecs__resolve_and_run;
    frame->ctx.user = listener->user;
    ++*ran;
    uint64_t version = world->store.version;
    if (UNLIKELY(frame->tracing || world->profiling)) run_watched(world, frame, listener, run);
    else run(&frame->ctx);
    return world->store.version == version;
}

INLINE bool run_window(Frame *frame, const Window *window, uint32_t *ran) {
    for (size_t word = 0; word < window->words; word++) {
        for (uint64_t bits = window->bits[word]; bits; bits &= bits - 1) {
            size_t index = (window->first_word + word) * 64 + (size_t)__builtin_ctzll(bits);
            const Candidate *listener = &window->route->all[index];
            if (!give_turn(frame, listener->rule, window->placed ? listener : NULL, ran))
                return false;
        }
    }
    return !window->last || give_turn(frame, window->last, NULL, ran);
}

// Settling may collect the event's archetype, so its further roles are noted first.
static void note_roles(const Core *core, Frame *frame) {
    arrclear(frame->roles);
    if (LIKELY(!has_other_roles(frame->archetype))) return;
    FOR_COLUMNS(column, frame->archetype) {
        if (column->component > EVECS_TARGET && core->components[column->component]->info.link)
            arrput(frame->roles, *(evecs_id *)frame->values[column->component]);
    }
}

static bool participant_went(const Store *store, const Frame *frame) {
    bool went = has_gone(store, frame->ctx.source) || has_gone(store, frame->ctx.target);
    for (size_t i = 0; i < arrlenu(frame->roles); i++) went |= has_gone(store, frame->roles[i]);
    return went;
}

evecs_outcome evecs__finish_fire(evecs_world *world, Frame *frame, uint32_t ran) {
    Store *store = &world->store;
    Window window;
    do evecs__next_listeners(world, frame, &window);
    while (!run_window(frame, &window, &ran) || window.more);

    note_roles(&store->core, frame);
    if (UNLIKELY(frame->tracing)) evecs__trace_end(world, frame);
    leave_fire(world, frame);
    if (UNLIKELY(frame->ctx.dry_run) && !(frame->outer && frame->outer->ctx.dry_run))
        evecs__set_mode(store, store->core.mode & ~(uint32_t)MODE_DRY);
    if (UNLIKELY(world->overflow) && !world->frame) {
        world->overflow = NULL;
        evecs__review_quick_path(world);
    }
    settle_if_due(store);
    return (evecs_outcome){.cancelled = frame->cancelled,
                           .failed = frame->failed,
                           .participant_gone = participant_went(store, frame),
                           .ran = ran,
                           .attached_count = (uint16_t)arrlenu(frame->attached),
                           .removed_count = (uint16_t)arrlenu(frame->removed),
                           .reason = frame->reason,
                           .cancelled_by = frame->cancelled_by,
                           .attached = frame->attached,
                           .removed = frame->removed};
}

static void print_chain(const evecs_world *world, char **text, const Frame *frame) {
    if (frame->outer) print_chain(world, text, frame->outer);
    evecs_printf(text, "\n    ");
    const char *separator = "";
    for (uint32_t i = 0; i < frame->archetype->component_count; i++) {
        ComponentId id = frame->archetype->components[i];
        if (id <= EVECS_TARGET) continue;
        evecs_printf(text, "%s%s", separator, world->store.core.components[id]->info.name);
        separator = ", ";
    }
    evecs_printf(text, "%s -> %s", *separator ? "" : "(no components)", rule_in(frame)->name);
}

// Reports the first refusal alone: a loop that branches would repeat it without end.
static evecs_status check_depth(evecs_world *world, const char *call) {
    if (world->overflow)
        return evecs__note_error(&world->store.core, EVECS_TOO_DEEP, world->overflow);
    if (world->store.core.depth < world->store.max_depth) return EVECS_OK;
    uint32_t depth = 0;
    for (const Frame *frame = world->frame; frame; frame = frame->outer) depth++;
    if (depth < world->store.max_depth) return EVECS_OK;

    arrclear(world->refusal);
    evecs_printf(&world->refusal,
                 "cannot %s: events are nested %u deep, which is the limit. The chain:", call,
                 depth);
    print_chain(world, &world->refusal, world->frame);
    world->overflow = world->refusal;
    evecs__review_quick_path(world);
    // The quick fires in flight must end the long way, which lifts this.
    world->store.version++;
    return evecs__error(&world->store.core, EVECS_TOO_DEEP, "%s", world->overflow);
}

static evecs_outcome refuse(evecs_world *world, const evecs_event *event, evecs_status status) {
    evecs_outcome outcome = {.cancelled = true, .status = status};
    if (world->store.core.mode & MODE_PARALLEL) {
        outcome.reason = "cannot fire in a parallel callback";
        return outcome;
    }
    if (event && event->more_count && !event->more) event = NULL;
    Frame *frame = evecs__frame_for(world, false);
    evecs__recycle(world, frame, event);
    outcome.reason = evecs__arena_string(&frame->storage, world->store.core.error.message);
    frame->dirty = true;
    if (world->tracing && !(world->store.core.mode & MODE_WATCHING))
        evecs__trace_refusal(world, event, outcome.reason);
    return outcome;
}

static evecs_outcome launch(evecs_world *world, const evecs_event *event, Archetype *archetype,
                            bool announced) {
    Store *store = &world->store;
    Frame *frame = evecs__frame_for(world, announced);
    if (frame->dirty) evecs__recycle(world, frame, event);
    evecs__fill_frame(world, frame, event, archetype);
    if (UNLIKELY(frame->ctx.dry_run)) evecs__set_mode(store, store->core.mode | MODE_DRY);
    if (UNLIKELY(world->tracing || (frame->outer && frame->outer->tracing)))
        evecs__trace_begin(world, frame);
    return evecs__finish_fire(world, frame, 0);
}

static void add_shortcut(evecs_world *world, const evecs_event *event, Archetype *archetype) {
    uint64_t shape = event->with[0].component ? evecs_shape_of(event) : 0;
    if (!shape || memo_entry(&world->shortcuts, shape)->key) return;
    for (size_t i = 0; i < 3; i++)
        if (event->with[i].component &&
            world->store.core.components[event->with[i].component]->info.link)
            return;
    evecs__memo_put(&world->shortcuts, shape, (Answer){.pointer = evecs__route(world, archetype)});
}

evecs_outcome evecs__dispatch(evecs_world *world, const evecs_event *event) {
    const Core *core = &world->store.core;
    if (UNLIKELY(core->mode & ~(uint32_t)MODE_DRY))
        return refuse(world, event, evecs__refuse(core, "fire"));
    evecs_status status = check_depth(world, "fire");
    if (status) return refuse(world, event, status);
    Archetype *archetype = evecs__check_event(world, event, true);
    if (!archetype) return refuse(world, event, core->error.status);
    if (UNLIKELY(world->unplaced)) evecs__place_rules(world);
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
