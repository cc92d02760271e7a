// Starting, taking from and ending subscriptions, and the sort that keeps every event.
#include "subscriptions.h"

#include <inttypes.h>

enum { MAX_SUBSCRIPTIONS = 32 };

static void free_subscription(rpc_subscription *subscription) {
    for (size_t i = 0; i < arrlenu(subscription->observers); i++)
        evecs_unobserve(subscription->world, subscription->observers[i]);
    while (evecs__rpc_waiting(subscription)) evecs__rpc_free_oldest(subscription);
    if (subscription->feed) {
        evecs__rpc_free_sampler(&subscription->feed->sampler);
        evecs_free(subscription->feed->mod);
        evecs_free(subscription->feed);
    }
    arrfree(subscription->types);
    arrfree(subscription->observers);
    arrfree(subscription->records);
    arrfree(subscription->components);
    arrfree(subscription->values);
    evecs_free(subscription);
}

static void end_subscription(evecs_remote *remote, size_t index) {
    free_subscription(remote->subscriptions[index]);
    arrdel(remote->subscriptions, index);
}

void evecs__rpc_drop_subscriptions(evecs_remote *remote) {
    while (arrlenu(remote->subscriptions)) end_subscription(remote, 0);
    arrfree(remote->subscriptions);
}

void evecs__rpc_expire_subscriptions(evecs_remote *remote) {
    for (size_t i = arrlenu(remote->subscriptions); i-- > 0;) {
        const rpc_subscription *subscription = remote->subscriptions[i];
        if (evecs_seconds() > subscription->last_taken + subscription->timeout)
            end_subscription(remote, i);
    }
}

void evecs__rpc_refill_feeds(evecs_remote *remote) {
    size_t feeds = 0;
    for (size_t i = 0; i < arrlenu(remote->subscriptions); i++)
        feeds += remote->subscriptions[i]->feed != NULL;
    for (size_t i = 0; i < arrlenu(remote->subscriptions); i++) {
        rpc_feed *feed = remote->subscriptions[i]->feed;
        if (!feed) continue;
        feed->sampler.rivals = feeds;
        evecs__rpc_refill(&feed->sampler);
    }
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

evecs_status evecs__rpc_subscribe(rpc_call *call,
                                  bool (*start)(rpc_call *call, rpc_subscription *subscription)) {
    evecs_remote *remote = call->remote;
    if (arrlenu(remote->subscriptions) == MAX_SUBSCRIPTIONS)
        return refuse(call, EVECS_LIMIT, "There is no room: end one with unsubscribe_events.");
    rpc_subscription *subscription = evecs_zalloc(sizeof *subscription);
    subscription->world = call->world;
    subscription->capacity = (size_t)evecs__rpc_number(call, "capacity");
    subscription->timeout = evecs__rpc_number(call, "timeout");
    subscription->last_taken = evecs_seconds();
    if (!start(call, subscription)) {
        free_subscription(subscription);
        return evecs_last_error(call->world).status;
    }
    snprintf(subscription->id, sizeof subscription->id, "s%" PRIu64, ++remote->subscriptions_made);
    arrput(remote->subscriptions, subscription);
    evecs__rpc_put(call, "subscription", json_string(subscription->id));
    return EVECS_OK;
}

bool evecs__rpc_observe(rpc_subscription *subscription, evecs_observer_desc desc) {
    desc.user = subscription;
    evecs_observer observer = evecs_observe(subscription->world, &desc);
    if (observer) arrput(subscription->observers, observer);
    return observer;
}

bool evecs__rpc_find_types(const rpc_call *call, rpc_subscription *subscription) {
    const json_t *names = evecs__rpc_argument(call, "types");
    for (size_t i = 0; i < json_array_size(names); i++) {
        evecs_id type =
            evecs_find_component(call->world, json_string_value(json_array_get(names, i)));
        if (!type) return false;
        bool repeated = false;
        for (size_t k = 0; k < arrlenu(subscription->types); k++)
            repeated |= subscription->types[k] == type;
        if (!repeated) arrput(subscription->types, type);
    }
    return true;
}

bool evecs__rpc_observe_sends(rpc_subscription *subscription, evecs_observer_desc desc) {
    for (size_t i = 0; i < arrlenu(subscription->types); i++) {
        desc.component = subscription->types[i];
        if (!evecs_component_of(subscription->world, desc.component)->lifecycle &&
            !evecs__rpc_observe(subscription, desc))
            return false;
    }
    return true;
}

void evecs__rpc_collect_sent(evecs_id component, const void *value, void *subscription) {
    rpc_subscription *into = subscription;
    rpc_value sent = evecs__rpc_value(into->world, component, value);
    evecs__rpc_keep(into, (rpc_record){.type = component,
                                       .by = into->feed ? into->feed->sender : NULL,
                                       .values = &sent,
                                       .count = 1});
}

static rpc_value event_value(const evecs_ctx *ctx, evecs_id component) {
    return evecs__rpc_value(ctx->world, component, evecs_get(ctx->world, ctx->event, component));
}

void evecs__rpc_collect_fired(evecs_ctx *ctx) {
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
    evecs__rpc_keep(subscription, (rpc_record){.type = type,
                                               .latest = ctx->event,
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

static bool collect_every_event(rpc_call *call, rpc_subscription *subscription) {
    const json_t *types = evecs__rpc_argument(call, "types");
    char *match = NULL;
    for (size_t i = 0; i < json_array_size(types); i++)
        evecs_printf(&match, "%s%s", i ? "|" : "", json_string_value(json_array_get(types, i)));
    bool observing = evecs__rpc_observe(
        subscription, (evecs_observer_desc){.fired = evecs__rpc_collect_fired, .match = match});
    arrfree(match);
    return observing && evecs__rpc_find_types(call, subscription) &&
           evecs__rpc_observe_sends(subscription,
                                    (evecs_observer_desc){.sent = evecs__rpc_collect_sent});
}

evecs_status evecs__rpc_subscribe_events(rpc_call *call) {
    return evecs__rpc_subscribe(call, collect_every_event);
}

// The index of the subscription that the call names, or -1 with an error.
static ptrdiff_t find_subscription(const rpc_call *call) {
    for (ptrdiff_t i = 0; i < arrlen(call->remote->subscriptions); i++)
        if (strcmp(call->remote->subscriptions[i]->id, evecs__rpc_string(call, "subscription")) ==
            0)
            return i;
    refuse(call, EVECS_UNKNOWN,
           "There is no such subscription, or it has timed out: subscribe_events and "
           "subscribe_traces start one.");
    return -1;
}

static void take_oldest(rpc_call *call, rpc_subscription *subscription) {
    evecs__rpc_page_add(call, "events", evecs__rpc_show_oldest(subscription));
    evecs__rpc_free_oldest(subscription);
}

static void take_samples(rpc_call *call, rpc_subscription *subscription) {
    rpc_sampler *sampler = &subscription->feed->sampler;
    double now = evecs_seconds();
    while (evecs__rpc_waiting(subscription) && !evecs__rpc_page_full(call)) {
        rpc_share *share =
            evecs__rpc_share(sampler, subscription->records[subscription->first]->type);
        double began = now;
        take_oldest(call, subscription);
        now = evecs_seconds();
        evecs__rpc_sample_shown(share, now - began);
        if (call->in_pump && now >= call->deadline) break;
    }
    json_t *by_type = json_object();
    uint64_t skipped = 0;
    for (size_t i = 0; i < arrlenu(sampler->types); i++) {
        rpc_share *share = evecs__rpc_share(sampler, sampler->types[i]);
        if (share->skipped)
            json_object_set_new(by_type, share->type ? share->type->name : "",
                                json_integer((json_int_t)share->skipped));
        skipped += share->skipped;
        share->skipped = 0;
    }
    evecs__rpc_put_count(call, "skipped", skipped);
    evecs__rpc_put(call, "skipped_by_type", by_type);
}

evecs_status evecs__rpc_take_events(rpc_call *call) {
    ptrdiff_t index = find_subscription(call);
    if (index < 0) return EVECS_UNKNOWN;
    rpc_subscription *subscription = call->remote->subscriptions[index];
    evecs__rpc_put(call, "events", json_array());
    if (subscription->feed) take_samples(call, subscription);
    else
        while (evecs__rpc_waiting(subscription) && !evecs__rpc_page_full(call))
            take_oldest(call, subscription);
    evecs__rpc_put_count(call, "dropped", subscription->dropped);
    evecs__rpc_put_count(call, "remaining", evecs__rpc_waiting(subscription));
    subscription->dropped = 0;
    subscription->last_taken = evecs_seconds();
    return EVECS_OK;
}

evecs_status evecs__rpc_unsubscribe_events(rpc_call *call) {
    ptrdiff_t index = find_subscription(call);
    if (index < 0) return EVECS_UNKNOWN;
    evecs__rpc_put_count(call, "discarded", evecs__rpc_waiting(call->remote->subscriptions[index]));
    end_subscription(call->remote, (size_t)index);
    return EVECS_OK;
}
