// Recording what each listener of a fire did.
#include "listeners/world.h"

// One thing that a listener could change, as text.
typedef struct Fact {
    const char *what, *value;
    bool matched;
} Fact;

// An entity whose facts are compared before and after a listener.
typedef struct Witness {
    evecs_id id;
    const char *prefix; // "target."
} Witness;

typedef struct Tracing {
    evecs_trace trace;
    evecs_trace_step *steps;
    evecs_trace *fires; // nested in the running listener
    Witness *witnesses;
    Fact *before;
    Arena facts;        // the text of those
    const char *reason; // before the running listener
    const char *failure;
} Tracing;

// Moves an stb_ds array of text into an arena.
static const char *keep_built(Arena *arena, char **text) {
    const char *kept = evecs__arena_text(arena, *text ? *text : "", arrlenu(*text));
    arrfree(*text);
    return kept;
}

static void *keep_items(evecs_world *world, const void *items, size_t bytes) {
    void *kept = evecs__arena_take(&world->inspection.trace_storage, bytes);
    return bytes ? memcpy(kept, items, bytes) : kept;
}

static const char *id_text(evecs_world *world, evecs_id id) {
    char *text = NULL;
    if (id) evecs__print_id(&world->store.core, &text, id);
    return id ? keep_built(&world->inspection.trace_storage, &text) : NULL;
}

static void print_component(const Core *core, char **text, evecs_id id, const void *value) {
    const Component *component = component_at(core, id);
    if (!component || id <= EVECS_TARGET) return;
    evecs_printf(text, "%s%s", arrlenu(*text) ? ", " : "", component->info.name);
    if (!component->info.type || !value) return;
    evecs_printf(text, " ");
    evecs__print_value(core, text, component->info.type, value);
}

static evecs_trace heading(evecs_world *world, const Rule *firer, evecs_id source, evecs_id target,
                           char **event) {
    char *by = NULL;
    if (!firer && world->timers.firing) evecs_printf(&by, "%s (scheduled)", world->timers.firing);
    else evecs_printf(&by, "%s", firer ? firer->name : "host");
    return (evecs_trace){.tick = world->systems.clock.tick,
                         .fired_by = keep_built(&world->inspection.trace_storage, &by),
                         .event = keep_built(&world->inspection.trace_storage, event),
                         .source = source,
                         .target = target,
                         .source_text = id_text(world, source),
                         .target_text = id_text(world, target)};
}

void evecs__trace_begin(evecs_world *world, Fire *fire) {
    const Store *store = &world->store;
    Location event = locate(store, fire->ctx.event);
    char *text = NULL;
    for (uint32_t i = 0; i < event.archetype->component_count; i++) {
        ComponentId id = event.archetype->components[i];
        print_component(&store->core, &text, id, value_at(store, &event, id));
    }
    world->inspection.open_traces++;
    fire->tracing = evecs_zalloc(sizeof(Tracing));
    const Rule *firer = evecs__running_rule(world);
    fire->tracing->trace = heading(world, firer, fire->ctx.source, fire->ctx.target, &text);
    fire->tracing->trace.dry_run = fire->ctx.dry_run;
}

static void add_fact(const Core *core, Arena *arena, Fact **facts, char **what,
                     const evecs_type *type, const void *value) {
    char *text = NULL;
    if (type) evecs__print_value(core, &text, type, value);
    arrput(*facts, ((Fact){keep_built(arena, what), keep_built(arena, &text), false}));
}

static void add_facts(const Store *store, Arena *arena, Fact **facts, Witness witness) {
    const Core *core = &store->core;
    Location location = locate(store, witness.id);
    char *what = NULL;
    if (*witness.prefix && location.archetype->index != NOWHERE) {
        evecs_printf(&what, "%.*s (the entity)", (int)strlen(witness.prefix) - 1, witness.prefix);
        add_fact(core, arena, facts, &what, NULL, NULL);
    }
    for (uint32_t i = 0; i < location.archetype->component_count; i++) {
        const evecs_component_info *info =
            evecs_component_of(world_of(store), location.archetype->components[i]);
        if (!info) continue;
        const void *value = value_at(store, &location, info->id);
        uint32_t members = info->type ? evecs_part_count(info->type, value) : 0;
        for (uint32_t k = 0; k < MAX(members, 1); k++) {
            evecs_part part = members ? evecs_part_at(info->type, value, k)
                                      : (evecs_part){info->link ? info->type : NULL, (char *)value};
            evecs_printf(&what, "%s%s", witness.prefix, info->name);
            if (members) evecs_printf(&what, ".%s", info->type->members[k].name);
            add_fact(core, arena, facts, &what, part.type, part.value);
        }
    }
}

static Fact *gather(const evecs_world *world, Tracing *tracing) {
    Fact *facts = NULL;
    for (size_t i = 0; i < arrlenu(tracing->witnesses); i++)
        add_facts(&world->store, &tracing->facts, &facts, tracing->witnesses[i]);
    return facts;
}

// Returns the prefix, whether or not the entity is a witness already.
static const char *add_witness(const Core *core, Tracing *tracing, evecs_id id, const char *from,
                               const Path *path) {
    char *text = NULL;
    evecs_printf(&text, "%s%s%s.", from, core->components[path->link]->info.name,
                 path->nearest.count ? "*" : "");
    const char *prefix = keep_built(&tracing->facts, &text);
    for (size_t i = 0; i < arrlenu(tracing->witnesses); i++)
        if (tracing->witnesses[i].id == id) return prefix;
    arrput(tracing->witnesses, ((Witness){id, prefix}));
    return prefix;
}

// The event, the entities that the listener's pattern names, and the others that the event links
// to.
static void choose_witnesses(evecs_world *world, Fire *fire) {
    const Store *store = &world->store;
    Tracing *tracing = fire->tracing;
    const Pattern *pattern = listener_in(fire)->rule.pattern;
    Location locations[EVECS_MAX_PATHS + 1];
    const char *prefixes[EVECS_MAX_PATHS + 1] = {""};
    locations[0] = locate_event(&world->store, fire);
    locate_paths(store, fire, pattern, locations);
    arrclear(tracing->witnesses);
    arrput(tracing->witnesses, ((Witness){fire->ctx.event, ""}));
    for (size_t i = 1; i < pattern->path_count; i++) {
        const Path *path = &pattern->paths[i];
        prefixes[i] =
            add_witness(&store->core, tracing, locations[i].id, prefixes[path->from], path);
    }
    FOR_COLUMNS(column, locations[0].archetype) {
        if (store->core.components[column->component]->info.link)
            add_witness(&store->core, tracing, link_at(store, &locations[0], column->component), "",
                        &(Path){.link = column->component});
    }
}

void evecs__trace_before(evecs_world *world, Fire *fire) {
    Tracing *tracing = fire->tracing;
    choose_witnesses(world, fire);
    tracing->before = gather(world, tracing);
    tracing->reason = fire->reason;
    tracing->failure = NULL;
}

void evecs__trace_failure(evecs_world *world, Fire *fire, const char *message) {
    fire->tracing->failure = evecs__arena_string(&world->inspection.trace_storage, message);
}

static void add_change(Arena *arena, evecs_trace_change **changes, const char *what,
                       const char *before, const char *after) {
    if (before && after && !strcmp(before, after)) return;
    arrput(*changes, ((evecs_trace_change){evecs__arena_string(arena, what),
                                           evecs__arena_string(arena, before),
                                           evecs__arena_string(arena, after)}));
}

// The two lists are in the same order, so each search starts where the last one ended.
static evecs_trace_change *compare(Arena *arena, Fact *before, const Fact *after) {
    evecs_trace_change *changes = NULL;
    size_t count = arrlenu(before), next = 0;
    for (size_t i = 0; i < arrlenu(after); i++) {
        size_t k = next;
        while (k < count && strcmp(before[k].what, after[i].what) != 0) k++;
        if (k < count) before[k].matched = true;
        if (k < count) next = k + 1;
        add_change(arena, &changes, after[i].what, k < count ? before[k].value : NULL,
                   after[i].value);
    }
    for (size_t k = 0; k < count; k++)
        if (!before[k].matched) add_change(arena, &changes, before[k].what, before[k].value, NULL);
    return changes;
}

void evecs__trace_after(evecs_world *world, Fire *fire) {
    Tracing *tracing = fire->tracing;
    Arena *arena = &world->inspection.trace_storage;
    Fact *after = gather(world, tracing);
    evecs_trace_change *changes = compare(arena, tracing->before, after);
    evecs_trace_step step = {
        .listener = evecs__arena_string(arena, listener_in(fire)->rule.name),
        .stage = (evecs_stage)listener_in(fire)->rule.position.stage,
        .failure = tracing->failure,
        .changes = keep_items(world, changes, arrlenu(changes) * sizeof *changes),
        .change_count = arrlenu(changes),
        .fires = keep_items(world, tracing->fires, arrlenu(tracing->fires) * sizeof(evecs_trace)),
        .fire_count = arrlenu(tracing->fires)};
    // A listener that un-cancels and cancels again has given a new verdict.
    if (fire->reason != tracing->reason)
        step.ruling = fire->cancelled ? EVECS_CANCELLED : EVECS_UNCANCELLED;
    if (step.ruling == EVECS_CANCELLED) step.reason = evecs__arena_string(arena, fire->reason);
    arrput(tracing->steps, step);
    arrclear(tracing->fires);
    arrfree(changes);
    arrfree(after);
    arrfree(tracing->before);
    evecs__arena_reset(&tracing->facts);
}

// Hands a finished trace to the listener that fired it, or else to the observers.
static void file_trace(evecs_world *world, const Fire *firer, const evecs_trace *trace) {
    if (firer && firer->tracing) {
        arrput(firer->tracing->fires, *trace);
        return;
    }
    Watch outer = evecs__watch_begin(world, NULL);
    for (size_t i = 0; i < arrlenu(world->inspection.observers); i++) {
        const evecs_observer_desc *desc = &world->inspection.observers[i].desc;
        world->mods.watcher = world->inspection.observers[i].mod;
        if (desc->trace) desc->trace(trace, desc->user);
    }
    evecs__watch_end(world, outer);
    evecs__arena_reset(&world->inspection.trace_storage);
}

void evecs__trace_end(evecs_world *world, Fire *fire) {
    Tracing *tracing = fire->tracing;
    evecs_trace trace = tracing->trace;
    trace.cancelled = fire->cancelled;
    trace.reason = evecs__arena_string(&world->inspection.trace_storage, fire->reason);
    trace.cancelled_by = evecs__arena_string(&world->inspection.trace_storage, fire->cancelled_by);
    trace.step_count = arrlenu(tracing->steps);
    trace.steps = keep_items(world, tracing->steps, trace.step_count * sizeof *trace.steps);
    arrfree(tracing->steps);
    arrfree(tracing->fires);
    arrfree(tracing->witnesses);
    evecs__arena_free(&tracing->facts);
    evecs_free(tracing);
    fire->tracing = NULL;
    world->inspection.open_traces--;
    evecs__review_shortcuts(world);
    file_trace(world, fire->outer, &trace);
}

void evecs__trace_refusal(evecs_world *world, const evecs_event *event, const char *reason) {
    static const evecs_event nothing;
    if (!event) event = &nothing;
    char *text = NULL;
    for (size_t i = 0; i < value_count(event); i++)
        print_component(&world->store.core, &text, event_value_at(event, i)->component,
                        event_value_at(event, i)->data);
    evecs_trace trace =
        heading(world, evecs__running_rule(world), event->source, event->target, &text);
    trace.cancelled = true;
    trace.reason = evecs__arena_string(&world->inspection.trace_storage, reason);
    file_trace(world, world->fires.current, &trace);
}
