// Keeps events as flat copies and unworded traces, which become JSON only when they are taken.
#include "subscriptions.h"

enum { MAX_KEPT_BYTES = 32 << 20 };

size_t evecs__rpc_waiting(const rpc_subscription *subscription) {
    return arrlenu(subscription->records) - subscription->first;
}

void evecs__rpc_free_oldest(rpc_subscription *subscription) {
    rpc_record *oldest = subscription->records[subscription->first++];
    subscription->bytes -= oldest->bytes;
    if (subscription->feed) evecs__rpc_share(&subscription->feed->sampler, oldest->type)->waiting--;
    evecs_release_trace(oldest->trace);
    evecs_free(oldest);
    if (subscription->first < evecs__rpc_waiting(subscription)) return;
    arrdeln(subscription->records, 0, subscription->first);
    subscription->first = 0;
}

static void pack_record(rpc_packer *packer, rpc_record event) {
    rpc_record *copy = evecs__rpc_pack(packer, &event, sizeof event);
    rpc_value *values = evecs__rpc_pack(packer, event.values, event.count * sizeof *values);
    for (size_t i = 0; i < event.count; i++) {
        rpc_value packed = evecs__rpc_pack_value(packer, event.values[i]);
        if (values) values[i] = packed;
    }
    event.values = values;
    event.by = evecs__rpc_pack_text(packer, event.by);
    event.source_name = evecs__rpc_pack_text(packer, event.source_name);
    event.target_name = evecs__rpc_pack_text(packer, event.target_name);
    event.reason = evecs__rpc_pack_text(packer, event.reason);
    event.cancelled_by = evecs__rpc_pack_text(packer, event.cancelled_by);
    if (copy) *copy = event;
}

void evecs__rpc_keep(rpc_subscription *subscription, rpc_record event) {
    event.tick = evecs_clock_of(subscription->world).tick;
    evecs_id latest = evecs_latest_event(subscription->world);
    bool may_have_nested = event.latest && event.latest <= latest;
    if (!may_have_nested) event.latest = latest;
    rpc_packer packer = {0};
    pack_record(&packer, event);
    event.bytes = packer.used + (event.trace ? evecs_keep_trace(event.trace) : 0);
    if (event.bytes > MAX_KEPT_BYTES) {
        evecs_release_trace(event.trace);
        subscription->dropped++;
        return;
    }
    packer = (rpc_packer){.block = evecs_realloc(NULL, packer.used)};
    pack_record(&packer, event);

    // An observer hears of a fire after all that its listeners fired and sent. It goes before
    // those.
    size_t at = arrlenu(subscription->records);
    arrput(subscription->records, NULL);
    rpc_record **records = subscription->records;
    for (; may_have_nested && at > subscription->first && records[at - 1]->latest >= event.latest;
         at--)
        records[at] = records[at - 1];
    records[at] = (void *)packer.block;
    subscription->bytes += event.bytes;
    if (subscription->feed)
        evecs__rpc_sample_kept(evecs__rpc_share(&subscription->feed->sampler, event.type));
    while (evecs__rpc_waiting(subscription) > subscription->capacity ||
           subscription->bytes > MAX_KEPT_BYTES) {
        evecs__rpc_free_oldest(subscription);
        subscription->dropped++;
    }
}

static json_t *show_record(evecs_world *world, const rpc_record *event) {
    const char *type = event->count ? event->values[0].component->name : "";
    json_t *others = evecs__rpc_values(world, event->values, event->count);
    json_t *shown = json_object();
    json_object_set_new_nocheck(shown, "tick", json_integer((json_int_t)event->tick));
    evecs__rpc_set_text(shown, "type", type);
    evecs__rpc_set_text(shown, "kind", event->fired ? "fired" : "sent");
    evecs__rpc_set_text(shown, "by", event->by);
    json_object_set_new_nocheck(
        shown, "data", event->count ? json_incref(json_object_get(others, type)) : json_object());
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

static json_t *show_traced(evecs_world *world, const rpc_record *event) {
    const evecs_trace *trace = event->trace;
    rpc_value *values = evecs__rpc_traced_values(trace, event->type);
    json_t *shown = show_record(world, &(rpc_record){.tick = event->tick,
                                                     .fired = true,
                                                     .cancelled = trace->cancelled,
                                                     .source = trace->source,
                                                     .target = trace->target,
                                                     .by = trace->fired_by,
                                                     .source_name = trace->source_name,
                                                     .target_name = trace->target_name,
                                                     .reason = trace->reason,
                                                     .cancelled_by = trace->cancelled_by,
                                                     .values = values,
                                                     .count = arrlenu(values)});
    arrfree(values);
    if (trace->failed) json_object_set_new_nocheck(shown, "failed", json_true());
    json_object_set_new_nocheck(shown, "trace", evecs__rpc_show_trace(world, trace, true));
    return shown;
}

// The engine makes no fire of a lifecycle event that no listener hears, and so no trace.
static json_t *trace_of_unheard(const json_t *shown) {
    json_t *target = json_incref(json_object_get(shown, "target_name"));
    if (!target) target = json_sprintf("#%s", json_string_value(json_object_get(shown, "target")));
    return json_pack("{sO,so,sb,s[]}", "event", json_object_get(shown, "type"), "target", target,
                     "cancelled", false, "steps");
}

json_t *evecs__rpc_show_oldest(const rpc_subscription *subscription) {
    const rpc_record *event = subscription->records[subscription->first];
    if (event->trace) return show_traced(subscription->world, event);
    json_t *shown = show_record(subscription->world, event);
    if (subscription->feed && event->fired)
        json_object_set_new_nocheck(shown, "trace", trace_of_unheard(shown));
    return shown;
}
