// subscribe_traces. A fire is chosen by its type and its entities before it begins, and kept or let
// go by its listeners and its verdict once it is over.
#include "subscriptions.h"

enum { MOST_FIRES_IN_TRACE = 500 };

static bool mentions(const evecs_type *type, const void *value, evecs_id entity) {
    if (type->kind == EVECS_ENTITY) return *(const evecs_id *)value == entity;
    if (type->item && type->item->kind != EVECS_ENTITY && !evecs_is_compound(type->item))
        return false;
    for (uint32_t i = 0, count = evecs_part_count(type, value); i < count; i++) {
        evecs_part part = evecs_part_at(type, value, i);
        if (mentions(part.type, part.value, entity)) return true;
    }
    return false;
}

enum { WITH = sizeof((evecs_event){0}.with) / sizeof(evecs_value) };

static evecs_value value_in(const evecs_event *event, size_t index) {
    return index < WITH ? event->with[index] : event->more[index - WITH];
}

// The values of a trace are `flat`.
static bool concerns(const evecs_world *world, const evecs_event *event, bool flat,
                     evecs_id entity) {
    if (event->source == entity || event->target == entity) return true;
    for (size_t i = 0; i < WITH + (size_t)event->more_count; i++) {
        evecs_value value = value_in(event, i);
        const evecs_component_info *info = evecs_component_of(world, value.component);
        if (!info || !info->type || !value.data) continue;
        if (mentions(flat ? evecs_flat_type(info->type) : info->type, value.data, entity))
            return true;
    }
    return false;
}

// Whether the event passes the filters that need no trace. `type` becomes the first of the
// subscription's that it has.
static bool is_asked_for(const rpc_subscription *subscription, const evecs_event *event, bool flat,
                         evecs_id *type) {
    evecs_id entity = subscription->feed->entity;
    bool found = !subscription->types;
    for (size_t k = 0; k < arrlenu(subscription->types) && !found; k++) {
        found = subscription->types[k] == *type;
        for (size_t i = 0; i < WITH + (size_t)event->more_count; i++)
            found |= value_in(event, i).component == subscription->types[k];
        if (found) *type = subscription->types[k];
    }
    return found && !event->dry_run &&
           (!entity || concerns(subscription->world, event, flat, entity));
}

static bool wants_fire(const evecs_event *event, evecs_id type, void *user) {
    rpc_subscription *subscription = user;
    if (!is_asked_for(subscription, event, false, &type)) return false;
    subscription->feed->chosen = type;
    return evecs__rpc_admit(&subscription->feed->sampler, type);
}

static bool wants_send(const evecs_event *event, evecs_id type, void *user) {
    rpc_subscription *subscription = user;
    rpc_feed *feed = subscription->feed;
    if (feed->entity && !concerns(subscription->world, event, false, feed->entity)) return false;
    if (feed->mod && strcmp(evecs_who_runs(subscription->world).mod, feed->mod) != 0) return false;
    if (!evecs__rpc_admit(&feed->sampler, type)) return false;
    evecs_runner sender = evecs_who_runs(subscription->world);
    feed->sender = sender.rule ? sender.rule : sender.mod;
    return true;
}

// `name` is "mod:rule", "mod (scheduled)" or "host".
static bool is_of_mod(const char *name, const char *mod) {
    size_t length = strlen(mod);
    return strncmp(name, mod, length) == 0 && strchr(": ", name[length]);
}

static bool turned_out_as_asked(const rpc_feed *feed, const evecs_trace *trace) {
    if ((feed->verdict == RPC_ALLOWED && trace->cancelled) ||
        (feed->verdict == RPC_CANCELLED && !trace->cancelled) ||
        (feed->verdict == RPC_FAILED && !trace->failed))
        return false;
    bool involved = !feed->mod || is_of_mod(trace->fired_by, feed->mod);
    for (size_t i = 0; i < trace->step_count && !involved; i++)
        involved = is_of_mod(trace->steps[i].listener, feed->mod);
    return involved;
}

static bool was_asked_for(const rpc_subscription *subscription, const evecs_trace *trace,
                          evecs_id *type) {
    evecs_value *values = NULL;
    for (size_t i = 0; i < trace->value_count; i++)
        arrput(values,
               ((evecs_value){trace->values[i].component->id, (void *)trace->values[i].data}));
    evecs_event event = {.source = trace->source,
                         .target = trace->target,
                         .more = values,
                         .more_count = (uint32_t)trace->value_count,
                         .dry_run = trace->dry_run};
    bool asked = is_asked_for(subscription, &event, true, type);
    arrfree(values);
    return asked;
}

static void keep_trace(rpc_subscription *subscription, const evecs_trace *trace, evecs_id type) {
    evecs__rpc_keep(subscription,
                    (rpc_record){.type = type, .latest = trace->id, .fired = true, .trace = trace});
}

// The fires inside a chosen one were not offered by themselves.
static void search_inside(rpc_subscription *subscription, const evecs_trace *trace) {
    rpc_feed *feed = subscription->feed;
    for (size_t i = 0; i < trace->step_count; i++) {
        const evecs_trace_step *step = &trace->steps[i];
        subscription->dropped += step->fires_omitted;
        for (size_t k = 0; k < step->fire_count; k++) {
            const evecs_trace *inner = &step->fires[k];
            evecs_id type = inner->type;
            if (turned_out_as_asked(feed, inner) && was_asked_for(subscription, inner, &type) &&
                evecs__rpc_admit(&feed->sampler, type))
                keep_trace(subscription, inner, type);
            else search_inside(subscription, inner);
        }
    }
}

static void collect_trace(const evecs_trace *trace, void *user) {
    rpc_subscription *subscription = user;
    rpc_feed *feed = subscription->feed;
    evecs__rpc_sample_recorded(evecs__rpc_share(&feed->sampler, feed->chosen),
                               (double)trace->nanoseconds * 1e-9);
    if (turned_out_as_asked(feed, trace)) keep_trace(subscription, trace, feed->chosen);
    else search_inside(subscription, trace);
}

// A lifecycle event that listeners hear has a trace instead.
static void collect_unheard(evecs_ctx *ctx) {
    rpc_subscription *subscription = ctx->user;
    rpc_feed *feed = subscription->feed;
    if (ctx->event <= evecs_latest_event(ctx->world) || feed->mod || feed->skips_fires ||
        feed->verdict == RPC_CANCELLED || feed->verdict == RPC_FAILED ||
        (feed->entity && feed->entity != ctx->target))
        return;
    if (evecs__rpc_admit(&feed->sampler, evecs_term(ctx, 0).component))
        evecs__rpc_collect_fired(ctx);
}

static bool observe_lifecycle(const rpc_call *call, rpc_subscription *subscription) {
    const json_t *types = evecs__rpc_argument(call, "types");
    char *match = NULL;
    for (size_t i = 0; i < json_array_size(types); i++) {
        const char *name = json_string_value(json_array_get(types, i));
        const evecs_component_info *known =
            evecs_component_of(call->world, evecs_lookup(call->world, name));
        if (known ? known->lifecycle : strchr(name, '(') != NULL)
            evecs_printf(&match, "%s%s", match ? "|" : "", name);
    }
    bool observing =
        !match || evecs__rpc_observe(subscription, (evecs_observer_desc){.fired = collect_unheard,
                                                                         .match = match});
    arrfree(match);
    return observing;
}

static bool start_feed(rpc_call *call, rpc_subscription *subscription) {
    const char *mod = evecs__rpc_string(call, "mod"), *kind = evecs__rpc_string(call, "kind");
    rpc_feed *feed = subscription->feed = evecs_zalloc(sizeof *feed);
    feed->mod = mod ? evecs_strdup(mod) : NULL;
    feed->verdict = (rpc_verdict)evecs__rpc_choice(call, "verdict");
    feed->skips_fires = kind && strcmp(kind, "sent") == 0;
    feed->sampler = (rpc_sampler){.world = call->world,
                                  .budget = evecs__rpc_number(call, "budget") / 1000,
                                  .capacity = subscription->capacity,
                                  .rivals = 1,
                                  .refilled = evecs_seconds()};
    subscription->capacity = SIZE_MAX;
    if (evecs__rpc_entity(call, "entity", &feed->entity) ||
        !observe_lifecycle(call, subscription) || !evecs__rpc_find_types(call, subscription))
        return false;

    evecs_observer_desc fires = {.trace = collect_trace,
                                 .wants = wants_fire,
                                 .unworded = true,
                                 .most_fires = MOST_FIRES_IN_TRACE};
    if (!feed->skips_fires && !evecs__rpc_observe(subscription, fires)) return false;
    if ((kind && !feed->skips_fires) || feed->verdict != RPC_ANY_VERDICT) return true;
    evecs_observer_desc sends = {.sent = evecs__rpc_collect_sent, .wants = wants_send};
    return subscription->types ? evecs__rpc_observe_sends(subscription, sends)
                               : evecs__rpc_observe(subscription, sends);
}

evecs_status evecs__rpc_subscribe_traces(rpc_call *call) {
    return evecs__rpc_subscribe(call, start_feed);
}
