// Collects events as flat copies, which become JSON only when they are taken. A subscription is an
// observer of fired events and one of each type's sent ones, so it changes nothing in the game.
#include "methods.h"

#include <inttypes.h>

enum { MAX_SUBSCRIPTIONS = 32, MAX_KEPT_BYTES = 32 << 20 };

// The start of one block that also holds all that it points at.
typedef struct record {
    size_t bytes;
    uint64_t tick;
    evecs_id
        latest; // the fired event itself if listeners could hear it, or else the last before it
    bool fired, cancelled;
    evecs_id source, target;
    const char *source_name, *target_name, *reason, *cancelled_by;
    rpc_value *values; // the subscribed type comes first
    size_t count;
} record;

struct rpc_subscription {
    evecs_world *world;
    char id[24];
    evecs_observer *observers;
    record **records; // those before `first` are gone
    size_t first, capacity, bytes;
    uint64_t dropped;
    evecs_id *components; // scratch, as is `values`
    rpc_value *values;
};

static size_t waiting(const rpc_subscription *subscription) {
    return arrlenu(subscription->records) - subscription->first;
}

static void free_oldest(rpc_subscription *subscription) {
    record *oldest = subscription->records[subscription->first++];
    subscription->bytes -= oldest->bytes;
    evecs_free(oldest);
    if (subscription->first < waiting(subscription)) return;
    arrdeln(subscription->records, 0, subscription->first);
    subscription->first = 0;
}

static void pack_record(rpc_packer *packer, record event) {
    record *copy = evecs__rpc_pack(packer, &event, sizeof event);
    rpc_value *values = evecs__rpc_pack(packer, event.values, event.count * sizeof *values);
    for (size_t i = 0; i < event.count; i++) {
        void *data = evecs__rpc_pack_value(packer, event.values[i]);
        if (values) values[i].data = data;
    }
    event.values = values;
    event.source_name = evecs__rpc_pack_text(packer, event.source_name);
    event.target_name = evecs__rpc_pack_text(packer, event.target_name);
    event.reason = evecs__rpc_pack_text(packer, event.reason);
    event.cancelled_by = evecs__rpc_pack_text(packer, event.cancelled_by);
    event.bytes = packer->used;
    if (copy) *copy = event;
}

static void keep(rpc_subscription *subscription, record event) {
    event.tick = evecs_clock_of(subscription->world).tick;
    evecs_id latest = evecs_latest_event(subscription->world);
    bool may_have_nested = event.fired && event.latest <= latest;
    if (!may_have_nested) event.latest = latest;
    rpc_packer packer = {0};
    pack_record(&packer, event);
    if (packer.used > MAX_KEPT_BYTES) {
        subscription->dropped++;
        return;
    }
    packer = (rpc_packer){.block = evecs_realloc(NULL, packer.used)};
    pack_record(&packer, event);

    // An observer hears of a fire after all that its listeners fired and sent. It goes before
    // those.
    size_t at = arrlenu(subscription->records);
    arrput(subscription->records, NULL);
    record **records = subscription->records;
    for (; may_have_nested && at > subscription->first && records[at - 1]->latest >= event.latest;
         at--)
        records[at] = records[at - 1];
    records[at] = (void *)packer.block;
    subscription->bytes += packer.used;
    while (waiting(subscription) > subscription->capacity || subscription->bytes > MAX_KEPT_BYTES) {
        free_oldest(subscription);
        subscription->dropped++;
    }
}

static void collect_sent(evecs_id component, const void *value, void *user) {
    rpc_subscription *subscription = user;
    rpc_value sent = evecs__rpc_value(subscription->world, component, value);
    keep(subscription, (record){.values = &sent, .count = 1});
}

static rpc_value event_value(const evecs_ctx *ctx, evecs_id component) {
    return evecs__rpc_value(ctx->world, component, evecs_get(ctx->world, ctx->event, component));
}

static void collect_fired(evecs_ctx *ctx) {
    rpc_subscription *subscription = ctx->user;
    size_t count = evecs_components_of(ctx->world, ctx->event, NULL, 0);
    arrsetlen(subscription->components, count);
    evecs_components_of(ctx->world, ctx->event, subscription->components, count);

    evecs_id type = evecs_term(ctx, 0).component;
    arrclear(subscription->values);
    arrput(subscription->values, event_value(ctx, type));
    for (size_t i = 0; i < count; i++) {
        evecs_id other = subscription->components[i];
        if (other == type || other == EVECS_SOURCE || other == EVECS_TARGET) continue;
        arrput(subscription->values, event_value(ctx, other));
    }
    evecs_outcome verdict = evecs_verdict(ctx);
    keep(subscription, (record){.latest = ctx->event,
                                .fired = true,
                                .cancelled = verdict.cancelled,
                                .source = ctx->source,
                                .target = ctx->target,
                                .source_name = evecs_name(ctx->world, ctx->source),
                                .target_name = evecs_name(ctx->world, ctx->target),
                                .reason = verdict.reason,
                                .cancelled_by = verdict.cancelled_by,
                                .values = subscription->values,
                                .count = arrlenu(subscription->values)});
}

static json_t *show_record(evecs_world *world, const record *event) {
    const char *type = event->values[0].component->name;
    json_t *others = evecs__rpc_values(world, event->values, event->count);
    json_t *shown =
        json_pack("{sI,ss,ss,sO}", "tick", (json_int_t)event->tick, "type", type, "kind",
                  event->fired ? "fired" : "sent", "data", json_object_get(others, type));
    json_object_del(others, type);
    if (json_object_size(others)) json_object_set_nocheck(shown, "with", others);
    json_decref(others);
    if (!event->fired) return shown;
    json_object_set_new_nocheck(shown, "source", evecs_json_id(event->source));
    evecs__rpc_set_text(shown, "source_name", event->source_name);
    json_object_set_new_nocheck(shown, "target", evecs_json_id(event->target));
    evecs__rpc_set_text(shown, "target_name", event->target_name);
    json_object_set_new_nocheck(shown, "cancelled", json_boolean(event->cancelled));
    evecs__rpc_set_text(shown, "reason", event->reason);
    evecs__rpc_set_text(shown, "cancelled_by", event->cancelled_by);
    return shown;
}

static void free_subscription(rpc_subscription *subscription) {
    for (size_t i = 0; i < arrlenu(subscription->observers); i++)
        evecs_unobserve(subscription->world, subscription->observers[i]);
    for (size_t i = subscription->first; i < arrlenu(subscription->records); i++)
        evecs_free(subscription->records[i]);
    arrfree(subscription->observers);
    arrfree(subscription->records);
    arrfree(subscription->components);
    arrfree(subscription->values);
    evecs_free(subscription);
}

void evecs__rpc_drop_subscriptions(evecs_remote *remote) {
    while (arrlenu(remote->subscriptions)) free_subscription(arrpop(remote->subscriptions));
    arrfree(remote->subscriptions);
}

static bool observe(rpc_subscription *subscription, evecs_observer_desc desc) {
    desc.user = subscription;
    evecs_observer observer = evecs_observe(subscription->world, &desc);
    if (observer) arrput(subscription->observers, observer);
    return observer;
}

static bool observe_fires(rpc_subscription *subscription, const json_t *types) {
    char *match = NULL;
    for (size_t i = 0; i < json_array_size(types); i++)
        evecs_printf(&match, "%s%s", i ? "|" : "", json_string_value(json_array_get(types, i)));
    bool observing =
        observe(subscription, (evecs_observer_desc){.fired = collect_fired, .match = match});
    arrfree(match);
    return observing;
}

// Comes after observe_fires, since a type such as Added(C) exists only once a pattern has named it.
static bool observe_sends(rpc_subscription *subscription, const json_t *types) {
    evecs_world *world = subscription->world;
    evecs_id ids[EVECS_MAX_ALTERNATIVES];
    for (size_t i = 0; i < json_array_size(types); i++) {
        evecs_id type = ids[i] =
            evecs_find_component(world, json_string_value(json_array_get(types, i)));
        if (!type) return false;
        bool skip = evecs_component_of(world, type)->lifecycle;
        for (size_t earlier = 0; earlier < i; earlier++) skip |= ids[earlier] == type;
        if (!skip &&
            !observe(subscription, (evecs_observer_desc){.sent = collect_sent, .component = type}))
            return false;
    }
    return true;
}

// Reports `problem`, followed by the subscriptions that there are.
static evecs_status refuse(const rpc_call *call, evecs_status status, const char *problem) {
    char *ids = NULL;
    for (size_t i = 0; i < arrlenu(call->remote->subscriptions); i++)
        evecs_printf(&ids, "%s\"%s\"", i ? ", " : "", call->remote->subscriptions[i]->id);
    evecs_report(call->world, status, "%s Open subscriptions: %s.", problem, ids ? ids : "none");
    arrfree(ids);
    return status;
}

evecs_status evecs__rpc_subscribe_events(rpc_call *call) {
    evecs_remote *remote = call->remote;
    if (arrlenu(remote->subscriptions) == MAX_SUBSCRIPTIONS)
        return refuse(call, EVECS_LIMIT, "There is no room: end one with unsubscribe_events.");
    rpc_subscription *subscription = evecs_zalloc(sizeof *subscription);
    subscription->world = call->world;
    subscription->capacity = (size_t)evecs__rpc_number(call, "capacity");
    snprintf(subscription->id, sizeof subscription->id, "s%" PRIu64,
             remote->subscriptions_made + 1);
    const json_t *types = evecs__rpc_argument(call, "types");
    if (!observe_fires(subscription, types) || !observe_sends(subscription, types)) {
        free_subscription(subscription);
        return evecs_last_error(call->world).status;
    }
    remote->subscriptions_made++;
    arrput(remote->subscriptions, subscription);
    evecs__rpc_put(call, "subscription", json_string(subscription->id));
    return EVECS_OK;
}

// The index of the subscription that the call names, or -1 with an error.
static ptrdiff_t find_subscription(const rpc_call *call) {
    for (ptrdiff_t i = 0; i < arrlen(call->remote->subscriptions); i++)
        if (strcmp(call->remote->subscriptions[i]->id, evecs__rpc_string(call, "subscription")) ==
            0)
            return i;
    refuse(call, EVECS_UNKNOWN, "There is no such subscription: subscribe_events starts one.");
    return -1;
}

evecs_status evecs__rpc_take_events(rpc_call *call) {
    ptrdiff_t index = find_subscription(call);
    if (index < 0) return EVECS_UNKNOWN;
    rpc_subscription *subscription = call->remote->subscriptions[index];
    evecs__rpc_put(call, "events", json_array());
    while (waiting(subscription) && !evecs__rpc_page_full(call)) {
        evecs__rpc_page_add(call, "events",
                            show_record(call->world, subscription->records[subscription->first]));
        free_oldest(subscription);
    }
    evecs__rpc_put_count(call, "dropped", subscription->dropped);
    evecs__rpc_put_count(call, "remaining", waiting(subscription));
    subscription->dropped = 0;
    return EVECS_OK;
}

evecs_status evecs__rpc_unsubscribe_events(rpc_call *call) {
    ptrdiff_t index = find_subscription(call);
    if (index < 0) return EVECS_UNKNOWN;
    rpc_subscription *subscription = call->remote->subscriptions[index];
    evecs__rpc_put_count(call, "discarded", waiting(subscription));
    free_subscription(subscription);
    arrdel(call->remote->subscriptions, (size_t)index);
    return EVECS_OK;
}
