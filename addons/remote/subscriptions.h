// What the two sorts of subscription share: events that wait to be taken. A subscription is made of
// observers, so it changes nothing in the game.
#pragma once

#include "methods.h"
#include "sampler.h"

// The start of one block that also holds all that it points at, but for its trace.
typedef struct rpc_record {
    size_t bytes;
    uint64_t tick;
    evecs_id type;
    evecs_id latest; // the fired event if listeners could hear it, or else the last before it
    bool fired, cancelled;
    evecs_id source, target;
    const char *by, *source_name, *target_name, *reason, *cancelled_by;
    rpc_value *values; // that of `type` comes first
    size_t count;
    const evecs_trace *trace; // if there is one, it has all from `cancelled` on
} rpc_record;

typedef enum rpc_verdict { RPC_ALLOWED, RPC_CANCELLED, RPC_FAILED, RPC_ANY_VERDICT } rpc_verdict;

// Which events a feed wants, and how many of them it can afford.
typedef struct rpc_feed {
    evecs_id entity;
    char *mod;
    rpc_verdict verdict;
    bool skips_fires;
    rpc_sampler sampler;
    evecs_id chosen;    // the type under which the fire that is being traced was admitted
    const char *sender; // of the event that is being sent
} rpc_feed;

struct rpc_subscription {
    evecs_world *world;
    char id[24];
    double timeout, last_taken;
    evecs_id *types;
    rpc_feed *feed; // or NULL if it keeps every event
    evecs_observer *observers;
    rpc_record **records; // those before `first` are gone
    size_t first, capacity, bytes;
    uint64_t dropped;
    evecs_id *components; // scratch, as is `values`
    rpc_value *values;
};

// subscriptions.c

// Makes the call's subscription, for which `start` adds observers and says whether it could.
evecs_status evecs__rpc_subscribe(rpc_call *call,
                                  bool (*start)(rpc_call *call, rpc_subscription *subscription));
bool evecs__rpc_observe(rpc_subscription *subscription, evecs_observer_desc desc);

// Fills `types` from the argument of that name. Added(C) exists only once a pattern has named it.
bool evecs__rpc_find_types(const rpc_call *call, rpc_subscription *subscription);

// Adds the observer for each of `types` that can be sent.
bool evecs__rpc_observe_sends(rpc_subscription *subscription, evecs_observer_desc desc);

// These two are such observers' `sent` and `fired`.
void evecs__rpc_collect_sent(evecs_id component, const void *value, void *subscription);
evecs_callback evecs__rpc_collect_fired;

// records.c

size_t evecs__rpc_waiting(const rpc_subscription *subscription);
void evecs__rpc_keep(rpc_subscription *subscription, rpc_record event);
json_t *evecs__rpc_show_oldest(const rpc_subscription *subscription);
void evecs__rpc_free_oldest(rpc_subscription *subscription);
