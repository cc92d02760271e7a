// A trace as JSON of a bounded size.
#include "methods.h"

// Of one trace. A step, a change and a nested fire are each an item.
enum { MAX_TRACE_ITEMS = 1000, MAX_TRACE_DEPTH = 16 };

typedef struct trace_writer {
    evecs_world *world;
    size_t items;
    bool again;
    rpc_packer values; // measures those that `again` has shown
} trace_writer;

rpc_value *evecs__rpc_traced_values(const evecs_trace *trace, evecs_id first) {
    rpc_value *values = NULL;
    for (size_t i = 0; i < trace->value_count; i++) {
        evecs_trace_value traced = trace->values[i];
        rpc_value value = {traced.component, traced.data ? traced.type : NULL, traced.data,
                           !traced.component->size};
        size_t index = traced.component->id == first ? 0 : i;
        arrinsert(values, index, value);
    }
    return values;
}

static void show_again(trace_writer *writer, json_t *shown, const evecs_trace *trace) {
    bool lifecycle = trace->value_count && trace->values[0].component->lifecycle;
    if (lifecycle || writer->values.used > RPC_VALUE_BYTES) return;
    rpc_value *values = evecs__rpc_traced_values(trace, trace->type);
    for (size_t i = 0; i < arrlenu(values); i++) evecs__rpc_pack_value(&writer->values, values[i]);
    json_t *again = json_object();
    json_object_set_new_nocheck(again, "components",
                                evecs__rpc_values(writer->world, values, arrlenu(values)));
    if (trace->source) json_object_set_new_nocheck(again, "source", evecs_json_id(trace->source));
    if (trace->target) json_object_set_new_nocheck(again, "target", evecs_json_id(trace->target));
    if (trace->dry_run) json_object_set_new_nocheck(again, "dry_run", json_true());
    json_object_set_new_nocheck(shown, "again", again);
    arrfree(values);
}

static void count_omitted(json_t *owner, size_t more) {
    json_int_t omitted = json_integer_value(json_object_get(owner, "omitted"));
    if (more) json_object_set_new(owner, "omitted", json_integer(omitted + (json_int_t)more));
}

// Adds an empty item to the list `key` of `owner`, or else counts it as omitted and returns NULL.
static json_t *add_item(trace_writer *writer, json_t *owner, const char *key, bool too_deep) {
    if (too_deep || writer->items == MAX_TRACE_ITEMS) {
        count_omitted(owner, 1);
        return NULL;
    }
    writer->items++;
    if (!json_object_get(owner, key)) json_object_set_new_nocheck(owner, key, json_array());
    json_t *item = json_object();
    json_array_append_new(json_object_get(owner, key), item);
    return item;
}

static void set_text_or_null(json_t *object, const char *key, const char *text) {
    if (text) evecs__rpc_set_text(object, key, text);
    else json_object_set_new_nocheck(object, key, json_null());
}

static void show_fire(trace_writer *writer, json_t *shown, const evecs_trace *trace,
                      unsigned depth);

static void show_step(trace_writer *writer, json_t *shown, const evecs_trace_step *step,
                      unsigned depth) {
    evecs__rpc_set_text(shown, "listener", step->listener);
    evecs__rpc_set_text(shown, "stage", STAGE_NAMES[step->stage]);
    if (step->ruling != EVECS_NO_RULING)
        evecs__rpc_set_text(shown, "ruling",
                            step->ruling == EVECS_CANCELLED ? "cancelled" : "uncancelled");
    evecs__rpc_set_text(shown, "reason", step->reason);
    evecs__rpc_set_text(shown, "failure", step->failure);
    for (size_t i = 0; i < step->change_count; i++) {
        json_t *change = add_item(writer, shown, "changes", false);
        if (!change) continue;
        evecs__rpc_set_text(change, "what", step->changes[i].what);
        set_text_or_null(change, "before", step->changes[i].before);
        set_text_or_null(change, "after", step->changes[i].after);
    }
    for (size_t i = 0; i < step->fire_count; i++) {
        json_t *fire = add_item(writer, shown, "fires", depth == MAX_TRACE_DEPTH);
        if (fire) show_fire(writer, fire, &step->fires[i], depth + 1);
    }
    count_omitted(shown, step->fires_omitted);
}

static void show_fire(trace_writer *writer, json_t *shown, const evecs_trace *trace,
                      unsigned depth) {
    evecs__rpc_set_text(shown, "event", trace->event);
    evecs__rpc_set_text(shown, "source", trace->source_text);
    evecs__rpc_set_text(shown, "target", trace->target_text);
    if (writer->again) show_again(writer, shown, trace);
    if (trace->dry_run && depth > 1) json_object_set_new_nocheck(shown, "dry_run", json_true());
    json_object_set_new_nocheck(shown, "cancelled", json_boolean(trace->cancelled));
    evecs__rpc_set_text(shown, "reason", trace->reason);
    json_object_set_new_nocheck(shown, "steps", json_array());
    for (size_t i = 0; i < trace->step_count; i++) {
        json_t *step = add_item(writer, shown, "steps", false);
        if (step) show_step(writer, step, &trace->steps[i], depth);
    }
}

json_t *evecs__rpc_show_trace(evecs_world *world, const evecs_trace *trace, bool again) {
    json_t *shown = json_object();
    evecs_word_trace(trace);
    show_fire(&(trace_writer){.world = world, .again = again}, shown, trace, 1);
    return shown;
}
