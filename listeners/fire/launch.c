// The ways into the loop other than by a shortcut: checking an event, refusing it, and announcing a
// lifecycle event.
#include "listeners/world.h"

static bool is_watching(const evecs_world *world) {
    return is_tracing(&world->inspection) || world->inspection.profiling;
}

void evecs__review_shortcuts(evecs_world *world) {
    Fires *fires = &world->fires;
    Lifecycle *lifecycle = world->store.lifecycle;
    lifecycle->safe_depth = fires->overflow ? 0 : lifecycle->max_depth;
    bool closed = world->store.core.mode || world->rules.unordered || is_watching(world);
    fires->shortcut_depth =
        closed ? 0 : (uint32_t)MIN(arrlenu(fires->by_depth), lifecycle->safe_depth);
}

static Archetype *add_to_event(Store *store, Archetype *archetype, const evecs_value *value,
                               bool firing) {
    const Core *core = &store->core;
    const Component *component = component_at(core, value->component);
    if (UNLIKELY(!component || (component->reserved && (firing || !component->info.lifecycle))))
        return evecs__ordinary_component(core, value->component, "fire"), NULL;
    if (UNLIKELY(archetype_has(archetype, value->component)))
        return evecs__error(core, EVECS_INVALID, "cannot fire with %s twice", component->info.name),
               NULL;
    if (component->info.link &&
        evecs__check_link(store, EVENT_BIT, component, value->data ? *(evecs_id *)value->data : 0))
        return NULL;
    return toggled(store, archetype, (ComponentId)value->component);
}

INLINE Archetype *add_participant(Store *store, Archetype *archetype, evecs_id id, ComponentId link,
                                  const char *call) {
    if (!id || !archetype) return archetype;
    if (UNLIKELY(!record_of(store, id))) return evecs__stale(store, id, call), NULL;
    return toggled(store, archetype, link);
}

Archetype *evecs__check_event(evecs_world *world, const evecs_event *event, bool firing) {
    Store *store = &world->store;
    if (!event || (event->more_count && !event->more))
        return evecs__error(&store->core, EVECS_INVALID, "cannot fire: %s is NULL",
                            event ? "`more`" : "the event"),
               NULL;
    Archetype *archetype = store->archetypes[ROOT];
    archetype =
        add_participant(store, archetype, event->source, EVECS_SOURCE, "fire from that source");
    archetype =
        add_participant(store, archetype, event->target, EVECS_TARGET, "fire at that target");
    for (size_t i = 0; archetype && i < value_count(event); i++) {
        const evecs_value *value = event_value_at(event, i);
        // A first entry with data and no component is what a failed lookup of the kind leaves.
        if (value->component || (!i && value->data))
            archetype = add_to_event(store, archetype, value, firing);
    }
    return archetype;
}

void evecs__lend_values(evecs_world *world, Fire *fire, const evecs_event *event,
                        Archetype *archetype) {
    const Core *core = &world->store.core;
    fire->archetype = archetype;
    fire->ctx.source = event->source;
    fire->ctx.target = event->target;
    fire->ctx.dry_run = event->dry_run || core->mode & MODE_DRY;
    for (size_t i = 0; i < value_count(event); i++) {
        evecs_value value = *event_value_at(event, i);
        const Component *component = core->components[value.component];
        if (!component || !component->info.size) continue;
        if (!value.data) value.data = evecs__keep_value(fire, component, NULL);
        else if (fire->ctx.dry_run)
            value.data = evecs__lend_to_dry_run(world, fire, component, value.data);
        if (value.component > EVECS_TARGET) fire->values[value.component] = value.data;
        else memcpy(fire->values[value.component], value.data, sizeof(evecs_id));
    }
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
    evecs_printf(text, "%s -> %s", *separator ? "" : "(no components)",
                 listener_in(fire)->rule.name);
}

// Reports the first refusal alone: a loop that branches would repeat it without end.
evecs_status evecs__may_fire(Store *store, const char *call) {
    Fires *fires = &world_of(store)->fires;
    if (fires->overflow) return evecs__note_error(&store->core, EVECS_TOO_DEEP, fires->overflow);
    uint32_t depth = 0;
    for (const Fire *fire = fires->current; fire; fire = fire->outer) depth++;
    if (depth < store->lifecycle->max_depth) return EVECS_OK;

    evecs_printf(&fires->overflow,
                 "cannot %s: events are nested %u deep, which is the limit. The chain:", call,
                 depth);
    print_chain(world_of(store), &fires->overflow, fires->current);
    evecs__review_shortcuts(world_of(store));
    // So that the outermost fire concludes, which lifts this.
    matches_may_have_changed(store);
    return evecs__error(&store->core, EVECS_TOO_DEEP, "%s", fires->overflow);
}

static const evecs_outcome *refuse(evecs_world *world, const evecs_event *event,
                                   evecs_status status) {
    static const evecs_outcome in_parallel = {
        .cancelled = true, .status = EVECS_NOT_NOW, .reason = "cannot fire in a parallel callback"};
    const Core *core = &world->store.core;
    if (core->mode & MODE_PARALLEL) return &in_parallel;
    if (event && event->more_count && !event->more) event = NULL;
    Fire *fire = evecs__fire_for(world);
    evecs__clear_leftovers(world, fire, event);
    const char *reason = evecs__arena_string(&fire->storage, core->error.message);
    fire->leftovers |= LEFT_VALUES;
    fire->outcome = (evecs_outcome){.cancelled = true, .status = status, .reason = reason};
    if (is_tracing(&world->inspection) && !(core->mode & MODE_WATCHING))
        evecs__trace_refusal(world, fire, event);
    return &fire->outcome;
}

// Undoes the start of a fire that took a shortcut with a stale link, for the checks to report.
const evecs_outcome *evecs__refuse_stale(evecs_world *world, Fire *fire, const evecs_event *event) {
    fire->bereft = false;
    fire->progress = UNEVENTFUL;
    leave_fire(world, fire);
    world->fires.last_event--;
    return evecs__fire_checked(world, event);
}

static bool lends_as_given(const evecs_event *event, const Archetype *archetype) {
    for (size_t i = 0; i < value_count(event); i++) {
        const evecs_value *value = event_value_at(event, i);
        if (value->component && (!value->data || value->component <= EVECS_TARGET) &&
            column_of(archetype, value->component)->size)
            return false;
    }
    return !event->dry_run;
}

static void add_shortcut(evecs_world *world, const evecs_event *event, Route *route) {
    LongShape shape = long_shape_of(event);
    uint64_t key = shape.more ? hash_of_shape(shape) : evecs_shape_of(event);
    if (shape.more) route->long_shape = shape;
    if (key != UINT64_MAX)
        evecs__memo_put(&world->matching.shortcuts, key, (Answer){.pointer = route});
}

static const evecs_outcome *launch(evecs_world *world, const evecs_event *event, Route *route) {
    Fire *fire = evecs__fire_for(world);
    bool watched = world->inspection.profiling || world->store.core.mode & MODE_DRY;
    if (is_tracing(&world->inspection)) {
        const Archetype *archetype = route->archetype;
        evecs_id type =
            archetype->reserved ? evecs__lifecycle_kind(&world->store.core, archetype) : 0;
        watched |= evecs__choose_to_trace(world, fire, event, type);
    }
    if (!watched && lends_as_given(event, route->archetype)) {
        if (!route->archetype->reserved) add_shortcut(world, event, route);
        lend_more(fire, event);
        return evecs__take_route(world, event, route);
    }
    if (route->has_newcomers) evecs__charge_newcomers(world, route->archetype);
    if (fire->leftovers & route->minds) evecs__clear_leftovers(world, fire, event);
    evecs__lend_values(world, fire, event, route->archetype);
    fire->watched = watched || event->dry_run;
    enter_fire(world, fire, ++world->fires.last_event);
    return evecs__run_general(world, fire, event);
}

static Route *route_in_order(evecs_world *world, Archetype *archetype) {
    if (UNLIKELY(world->rules.unordered)) evecs__order_rules(world);
    return evecs__route(world, archetype);
}

const evecs_outcome *evecs__fire_checked(evecs_world *world, const evecs_event *event) {
    Store *store = &world->store;
    if (UNLIKELY(store->core.mode & ~(uint32_t)MODE_DRY))
        return refuse(world, event, evecs__refuse(&store->core, "fire"));
    if (UNLIKELY(store->core.depth >= store->lifecycle->safe_depth) &&
        evecs__may_fire(store, "fire"))
        return refuse(world, event, EVECS_TOO_DEEP);
    Archetype *archetype = evecs__check_event(world, event, true);
    if (!archetype) return refuse(world, event, store->core.error.status);
    return launch(world, event, route_in_order(world, archetype));
}

static Archetype *announcement_of(Store *store, ComponentId kind) {
    return toggled(store, toggled(store, store->archetypes[ROOT], kind), EVECS_TARGET);
}

// Both go one callback deeper, so that the outcome of the caller's last fire stays as it is.
void evecs__announce(Store *store, ComponentId kind, evecs_id entity) {
    evecs_world *world = world_of(store);
    evecs_event event = {.target = entity};
    Route **route = &world->matching.keyed[kind]->announcement;
    hold(store);
    if (LIKELY(*route && store->core.depth < world->fires.shortcut_depth))
        evecs__take_route(world, &event, *route);
    else launch(world, &event, *route = route_in_order(world, announcement_of(store, kind)));
    let_go(store);
}

void evecs__show(Store *store, ComponentId kind, evecs_id entity) {
    evecs_world *world = world_of(store);
    hold(store);
    Fire *fire = evecs__fire_for(world);
    evecs__lend_values(world, fire, &(evecs_event){.target = entity}, announcement_of(store, kind));
    enter_fire(world, fire, ++world->fires.last_unheard);
    if (world->matching.originals) evecs__keep_originals(world, fire);
    evecs__tell_of_fire(world, fire);
    arrclear(fire->old_turns);
    leave_fire(world, fire);
    store->core.depth--;
}
