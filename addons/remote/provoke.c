// fire_event, send_event and explain_event.
#include "methods.h"

static evecs_status read_event(rpc_call *call, evecs_event *event) {
    const json_t *components = evecs__rpc_argument(call, "components");
    evecs_value *values = NULL;
    evecs_status status = evecs_json_decode_all(call->world, components, &call->pool, &values);
    *event = (evecs_event){.more = values,
                           .more_count = (uint32_t)json_object_size(components),
                           .dry_run = json_is_true(evecs__rpc_argument(call, "dry_run"))};
    if (!status) status = evecs__rpc_entity(call, "source", &event->source);
    if (!status) status = evecs__rpc_entity(call, "target", &event->target);
    return status;
}

// Later traces are of the lifecycle events that despawn_later put off.
static void keep_first_trace(const evecs_trace *trace, void *user) {
    const evecs_trace **first = user;
    if (!*first) evecs_keep_trace(*first = trace);
}

static json_t *final_components(evecs_world *world, const evecs_event *event,
                                const evecs_outcome *outcome) {
    rpc_value *values = NULL;
    for (size_t i = 0; i < event->more_count; i++) {
        bool removed = false;
        for (size_t r = 0; r < outcome->removed_count; r++)
            removed |= outcome->removed[r] == event->more[i].component;
        if (!removed)
            arrput(values, evecs__rpc_value(world, event->more[i].component, event->more[i].data));
    }
    for (size_t i = 0; i < outcome->attached_count; i++)
        arrput(values,
               evecs__rpc_value(world, outcome->attached[i].component, outcome->attached[i].data));
    json_t *components = evecs__rpc_values(world, values, arrlenu(values));
    arrfree(values);
    return components;
}

evecs_status evecs__rpc_fire_event(rpc_call *call) {
    evecs_event event;
    evecs_status status = read_event(call, &event);
    if (status) return status;
    const evecs_trace *trace = NULL;
    evecs_observer observer = evecs_observe(
        call->world, &(evecs_observer_desc){.trace = keep_first_trace, .user = (void *)&trace});
    evecs_outcome outcome = evecs_fire(call->world, &event);
    if (!outcome.status) {
        evecs__rpc_put(call, "cancelled", json_boolean(outcome.cancelled));
        evecs__rpc_set_text(call->result, "reason", outcome.reason);
        evecs__rpc_set_text(call->result, "cancelled_by", outcome.cancelled_by);
        evecs__rpc_put(call, "components", final_components(call->world, &event, &outcome));
        evecs__rpc_put_count(call, "ran", outcome.ran);
        evecs__rpc_put(call, "failed", json_boolean(outcome.failed));
        evecs__rpc_put(call, "participant_gone", json_boolean(outcome.participant_gone));
    }
    if (trace) evecs__rpc_put(call, "trace", evecs__rpc_show_trace(call->world, trace, false));
    evecs_release_trace(trace);
    evecs_unobserve(call->world, observer);
    return outcome.status;
}

evecs_status evecs__rpc_send_event(rpc_call *call) {
    const char *name = evecs__rpc_string(call, "type");
    evecs_id type = evecs_find_component(call->world, name);
    if (!type) return evecs_last_error(call->world).status;
    evecs_value value;
    evecs_status status = evecs_json_decode(call->world, type, evecs__rpc_argument(call, "data"),
                                            NULL, &call->pool, &value);
    if (status) return status;
    rpc_value sent = evecs__rpc_value(call->world, type, value.data);
    evecs__rpc_put(call, "sent", evecs__rpc_values(call->world, &sent, 1));
    return evecs_send(call->world, type, value.data);
}

typedef struct explaining {
    rpc_call *call;
    evecs_event event;
    const char *filter;
    size_t would_run, unrelated;
} explaining;

// Whether the listener fails for want of a type of event, and asks for none that this one has.
static bool is_unrelated(const evecs_explanation *about, const evecs_event *event) {
    for (size_t kind = 0; kind < about->listener.kind_count; kind++)
        for (size_t i = 0; i < event->more_count; i++)
            if (about->listener.kinds[kind] == event->more[i].component) return false;
    return about->why != EVECS_RUNS && about->listener.kind_count;
}

static void add_explanation(const evecs_explanation *about, void *user) {
    explaining *state = user;
    const evecs_rule_info *listener = &about->listener;
    bool unrelated = is_unrelated(about, &state->event);
    state->would_run += about->why == EVECS_RUNS;
    state->unrelated += unrelated;
    bool listed = state->filter ? evecs__rpc_passes(state->filter, listener->name, listener->match)
                                : !unrelated;
    if (!listed || !evecs__rpc_page_next(state->call)) return;
    json_t *item = json_object();
    evecs__rpc_set_text(item, "name", listener->name);
    evecs__rpc_set_text(item, "stage", STAGE_NAMES[listener->stage]);
    evecs__rpc_set_text(item, "match", listener->match);
    json_object_set_new(item, "runs", json_boolean(about->why == EVECS_RUNS));
    if (about->why != EVECS_RUNS) evecs__rpc_set_text(item, "why", about->text);
    evecs__rpc_page_add(state->call, "listeners", item);
}

evecs_status evecs__rpc_explain_event(rpc_call *call) {
    explaining state = {.call = call, .filter = evecs__rpc_string(call, "filter")};
    evecs__rpc_put(call, "listeners", json_array());
    evecs_status status = evecs__rpc_page_begin(call);
    if (!status) status = read_event(call, &state.event);
    if (!status) status = evecs_explain(call->world, &state.event, add_explanation, &state);
    evecs__rpc_put_count(call, "would_run", state.would_run);
    evecs__rpc_put_count(call, "unrelated", state.unrelated);
    evecs__rpc_page_end(call);
    return status;
}
