// Choosing the fires to trace, recording their steps, and handing the traces to observers.
#include "listeners/inspect/trace.h"

#include "listeners/world.h"

enum { USUAL_RECORDING = 2048 }; // bytes

static Recording *new_recording(evecs_world *world) {
    Recording *recording = world->inspection.spare_recording;
    world->inspection.spare_recording = NULL;
    if (!recording) {
        recording = evecs_zalloc(sizeof *recording);
        recording->core = &world->store.core;
        evecs__arena_grow(&recording->storage, USUAL_RECORDING);
    }
    evecs__arena_reset(&recording->storage);
    recording->timed = false;
    return recording;
}

static void free_recording(Recording *recording) {
    if (recording) evecs__arena_free(&recording->storage);
    evecs_free(recording);
}

size_t evecs_keep_trace(const evecs_trace *trace) {
    const Arena *storage = &trace->recording->storage;
    trace->recording->holders++;
    size_t bytes = storage->last.size;
    for (size_t i = 0; i < arrlenu(storage->full); i++) bytes += storage->full[i].size;
    return bytes;
}

void evecs_release_trace(const evecs_trace *trace) {
    if (trace && !--trace->recording->holders) free_recording(trace->recording);
}

// The time between these two is the cost of tracing.
static void start_cost(Recording *recording) {
    if (recording->timed) recording->nanoseconds -= evecs_nanoseconds();
}

static void stop_cost(Recording *recording) {
    if (recording->timed) recording->nanoseconds += evecs_nanoseconds();
}

// The first of the components that the firer gave, a link if there is nothing else.
static evecs_id type_of_event(const Core *core, const evecs_event *event) {
    evecs_id link = 0;
    for (size_t i = 0; i < value_count(event); i++) {
        const Component *component = component_at(core, event_value_at(event, i)->component);
        if (component && !component->info.link) return component->info.id;
        if (component && !link && component->info.id > EVECS_TARGET) link = component->info.id;
    }
    return link;
}

// Gives the fire to the observers that want it. Returns how many fires its trace has to hold.
static size_t offer_fire(evecs_world *world, const Fire *fire, const evecs_event *event,
                         evecs_id type, bool *timed) {
    evecs_event dry;
    if (UNLIKELY(world->store.core.mode & MODE_DRY)) {
        dry = *event;
        dry.dry_run = true;
        event = &dry;
    }
    size_t room = 0;
    for (size_t i = 0; i < arrlenu(world->inspection.observers); i++) {
        Observer *observer = &world->inspection.observers[i];
        const evecs_observer_desc *desc = &observer->desc;
        if (!desc->trace || observer->fire) continue;
        if (desc->wants && !desc->wants(event, type, desc->user)) continue;
        observer->fire = fire;
        room = MAX(room, desc->most_fires ? desc->most_fires : SIZE_MAX);
        *timed |= desc->wants != NULL;
    }
    return room;
}

bool evecs__choose_to_trace(evecs_world *world, Fire *fire, const evecs_event *event,
                            evecs_id type) {
    Inspection *inspection = &world->inspection;
    Tracing *outer = world->fires.current ? world->fires.current->tracing : NULL;
    if (!type) type = type_of_event(&world->store.core, event);
    bool timed = false;
    size_t room = offer_fire(world, fire, event, type, &timed);
    if (outer) room = MAX(room, outer->recording->room);
    if (outer && !room) outer->step.fires_omitted++;
    if (!room) return false;

    Recording *recording = outer ? outer->recording : new_recording(world);
    recording->holders++;
    recording->room = room - 1;
    recording->timed |= timed;
    if (inspection->open_traces == arrlenu(inspection->tracings))
        arrput(inspection->tracings, evecs_zalloc(sizeof(Tracing)));
    Tracing *tracing = fire->tracing = inspection->tracings[inspection->open_traces++];
    tracing->recording = recording;
    tracing->witness_count = 0;
    arrclear(tracing->steps);
    tracing->trace = (evecs_trace){.tick = world->systems.clock.tick,
                                   .type = type,
                                   .nanoseconds = recording->nanoseconds,
                                   .recording = recording};
    return true;
}

static const char *name_firer(evecs_world *world, Arena *storage) {
    const Rule *firer = evecs__running_rule(world);
    if (firer) return evecs__arena_text(storage, firer->name, firer->name_length);
    if (!world->timers.firing) return "host";
    char *text = NULL;
    evecs_printf(&text, "%s (scheduled)", world->timers.firing);
    const char *kept = evecs__arena_string(storage, text);
    arrfree(text);
    return kept;
}

// Returns room for that many of the event's values.
static evecs_trace_value *record_heading(evecs_world *world, evecs_trace *trace, evecs_id source,
                                         evecs_id target, size_t values) {
    Arena *storage = &trace->recording->storage;
    trace->fired_by = name_firer(world, storage);
    trace->source = source;
    trace->target = target;
    if (source) trace->source_name = evecs__arena_string(storage, evecs_name(world, source));
    if (target) trace->target_name = evecs__arena_string(storage, evecs_name(world, target));
    evecs_trace_value *room = evecs__arena_take(storage, values * sizeof *room);
    trace->values = room;
    return room;
}

static void *record_part(void *recording, const evecs_type *type, const void *bytes, size_t size) {
    (void)type;
    return memcpy(evecs__arena_take(&((Recording *)recording)->storage, size), bytes, size);
}

// Returns whether the value has to be worded now.
static bool record_value(evecs_trace *trace, evecs_trace_value *values, evecs_value given) {
    const Component *component = component_at(trace->recording->core, given.component);
    if (!component || given.component <= EVECS_TARGET) return false;
    evecs_trace_value *value = &values[trace->value_count++];
    const evecs_component_info *info = &component->info;
    *value = (evecs_trace_value){info, evecs_flat_type_of(info), NULL};
    if (value->type && info->size && given.data)
        value->data = evecs_flatten(info, given.data, record_part, trace->recording);
    return evecs__holds_entities(value->type);
}

void evecs__trace_begin(evecs_world *world, Fire *fire) {
    evecs_trace *trace = &fire->tracing->trace;
    const Archetype *event = fire->archetype;
    start_cost(trace->recording);
    trace->id = fire->ctx.event;
    trace->dry_run = fire->ctx.dry_run;
    evecs_trace_value *values =
        record_heading(world, trace, fire->ctx.source, fire->ctx.target, event->component_count);
    bool urgent = false;
    for (uint32_t i = 0; i < event->component_count; i++) {
        ComponentId id = event->components[i];
        void *data = slot_of(event, id) >= FIRST_COLUMN ? fire->values[id] : NULL;
        urgent |= record_value(trace, values, (evecs_value){id, data});
    }
    if (urgent) evecs__word_event(trace->recording, trace);
    stop_cost(trace->recording);
}

void evecs__trace_before(evecs_world *world, Fire *fire) {
    Tracing *tracing = fire->tracing;
    const Rule *rule = &listener_in(fire)->rule;
    start_cost(tracing->recording);
    tracing->step = (evecs_trace_step){
        .listener = evecs__arena_text(&tracing->recording->storage, rule->name, rule->name_length),
        .stage = (evecs_stage)rule->position.stage};
    tracing->reason = fire->reason;
    arrclear(tracing->fires);
    evecs__call_witnesses(world, fire);
    stop_cost(tracing->recording);
}

void evecs__trace_failure(Fire *fire, const char *message) {
    fire->tracing->step.failure = evecs__arena_string(&fire->tracing->recording->storage, message);
}

void evecs__trace_after(evecs_world *world, Fire *fire) {
    Tracing *tracing = fire->tracing;
    Recording *recording = tracing->recording;
    evecs_trace_step *step = &tracing->step;
    start_cost(recording);
    evecs__question_witnesses(world, fire);
    step->edit_count = arrlenu(tracing->edits);
    step->edits = recorded_bytes(recording, tracing->edits, step->edit_count * sizeof(TraceEdit));
    for (size_t i = 0; i < step->edit_count; i++)
        if (evecs__holds_entities(step->edits[i].type)) evecs__word_step(recording, step);
    step->fire_count = arrlenu(tracing->fires);
    step->fires = recorded_bytes(recording, tracing->fires, step->fire_count * sizeof(evecs_trace));
    // A listener that un-cancels and cancels again has given a new verdict.
    if (fire->reason != tracing->reason)
        step->ruling = fire->cancelled ? EVECS_CANCELLED : EVECS_UNCANCELLED;
    if (step->ruling == EVECS_CANCELLED)
        step->reason = evecs__arena_string(&recording->storage, fire->reason);
    arrput(tracing->steps, *step);
    stop_cost(recording);
}

static void show_trace(evecs_world *world, const Fire *fire, const evecs_trace *finished) {
    const evecs_trace *trace = NULL;
    for (size_t i = 0; i < arrlenu(world->inspection.observers); i++) {
        Observer *observer = &world->inspection.observers[i];
        if (observer->fire != fire) continue;
        observer->fire = NULL;
        if (!trace) trace = recorded_bytes(finished->recording, finished, sizeof *finished);
        if (!observer->desc.unworded) evecs_word_trace(trace);
        Watch outer = evecs__watch_begin(world, observer->mod);
        observer->desc.trace(trace, observer->desc.user);
        evecs__watch_end(world, outer);
    }
}

// Hands a finished trace to the listener that fired it, and to the observers that chose it.
static void file_trace(evecs_world *world, Fire *fire, const Fire *firer) {
    Inspection *inspection = &world->inspection;
    evecs_trace *trace = &fire->tracing->trace;
    Recording *recording = trace->recording;
    trace->nanoseconds = recording->nanoseconds - trace->nanoseconds;
    fire->tracing = NULL;
    inspection->open_traces--;
    if (!inspection->tracing) evecs__review_shortcuts(world);
    if (firer && firer->tracing) arrput(firer->tracing->fires, *trace);
    show_trace(world, fire, trace);
    if (--recording->holders) return;
    free_recording(inspection->spare_recording);
    inspection->spare_recording = recording;
}

void evecs__trace_end(evecs_world *world, Fire *fire) {
    Tracing *tracing = fire->tracing;
    Recording *recording = tracing->recording;
    evecs_trace *trace = &tracing->trace;
    trace->cancelled = fire->cancelled;
    trace->failed = fire->failed;
    trace->reason = evecs__arena_string(&recording->storage, fire->reason);
    trace->cancelled_by = evecs__arena_string(&recording->storage, fire->cancelled_by);
    trace->step_count = arrlenu(tracing->steps);
    trace->steps =
        recorded_bytes(recording, tracing->steps, trace->step_count * sizeof *trace->steps);
    file_trace(world, fire, fire->outer);
}

void evecs__trace_refusal(evecs_world *world, Fire *fire, const evecs_event *event) {
    static const evecs_event nothing;
    if (!event) event = &nothing;
    if (!evecs__choose_to_trace(world, fire, event, 0)) return;
    evecs_trace *trace = &fire->tracing->trace;
    start_cost(trace->recording);
    evecs_trace_value *values =
        record_heading(world, trace, event->source, event->target, value_count(event));
    for (size_t i = 0; i < value_count(event); i++)
        record_value(trace, values, *event_value_at(event, i));
    evecs__word_event(trace->recording, trace);
    trace->cancelled = true;
    trace->reason = evecs__arena_string(&trace->recording->storage, fire->outcome.reason);
    stop_cost(trace->recording);
    file_trace(world, fire, world->fires.current);
}

void evecs__free_tracings(Inspection *inspection) {
    while (arrlenu(inspection->tracings)) {
        Tracing *tracing = arrpop(inspection->tracings);
        arrfree(tracing->steps);
        arrfree(tracing->fires);
        arrfree(tracing->edits);
        evecs__free_witnesses(tracing->witnesses);
        evecs_free(tracing);
    }
    arrfree(inspection->tracings);
    free_recording(inspection->spare_recording);
}
