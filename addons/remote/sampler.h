// Shares a feed's time among the types of event, so that a common one cannot drown a rare one.
#pragma once

#include <evecs.h>

typedef struct rpc_share {
    const evecs_component_info *type; // NULL for events without components
    bool seen;
    double credit;         // seconds that it may still spend, or owes
    double price;          // of showing one of its events, lately
    double last_recording; // how long that took
    size_t waiting;
    uint64_t skipped; // since the last take
} rpc_share;

typedef struct rpc_sampler {
    evecs_world *world;
    double budget;   // a part of each second; at 1, nothing is skipped for want of time
    size_t capacity; // for each type
    size_t rivals;   // the feeds that share the budget, this one included

    rpc_share *shares; // by component id
    evecs_id *types;   // that have been seen
    double refilled;
    uint32_t offers;
} rpc_sampler;

// Lasts until the next call.
rpc_share *evecs__rpc_share(rpc_sampler *sampler, evecs_id type);

// Whether there is time and room for one more event. If not, it counts as skipped.
bool evecs__rpc_admit(rpc_sampler *sampler, evecs_id type);

// Hands out the time that has been earned since it was last called.
void evecs__rpc_refill(rpc_sampler *sampler);

void evecs__rpc_sample_recorded(rpc_share *share, double seconds);

// An event pays for its JSON when it is kept, at the price that those shown lately have had.
void evecs__rpc_sample_kept(rpc_share *share);
void evecs__rpc_sample_shown(rpc_share *share, double seconds);

void evecs__rpc_free_sampler(rpc_sampler *sampler);
