#include "sampler.h"

#include <evecs/containers.h>

#include <math.h>

// Reading the clock for each event would cost more than all the rest of skipping it.
enum { OFFERS_PER_REFILL = 256, FEW_TYPES = 4, REFILL_ROUNDS = 3 };

#define SAVED_SECONDS 0.25 // whose budget the types may save up between them, for a burst
#define FIRST_PRICE 20e-6
#define LONG_RECORDING 500e-6
#define JSON_TO_REPLY 2 // writing an event's JSON out takes about as long as building it

static double allowance(const rpc_sampler *sampler) {
    return sampler->budget / (double)sampler->rivals;
}

static double most_credit(const rpc_sampler *sampler) {
    return allowance(sampler) * SAVED_SECONDS / fmax((double)arrlenu(sampler->types), FEW_TYPES);
}

rpc_share *evecs__rpc_share(rpc_sampler *sampler, evecs_id type) {
    arrreach(sampler->shares, type);
    rpc_share *share = &sampler->shares[type];
    if (share->seen) return share;
    arrput(sampler->types, type);
    *share = (rpc_share){.type = evecs_component_of(sampler->world, type),
                         .seen = true,
                         .credit = most_credit(sampler),
                         .price = FIRST_PRICE};
    return share;
}

// Each round gives equal parts to those that have room, and the next one gets what they leave.
void evecs__rpc_refill(rpc_sampler *sampler) {
    double now = evecs_seconds(), most = most_credit(sampler);
    double earned = (now - sampler->refilled) * allowance(sampler);
    sampler->refilled = now;
    for (int round = 0; round < REFILL_ROUNDS && earned > 0; round++) {
        size_t hungry = 0;
        for (size_t i = 0; i < arrlenu(sampler->types); i++)
            hungry += sampler->shares[sampler->types[i]].credit < most;
        if (!hungry) return;
        double part = earned / (double)hungry;
        for (size_t i = 0; i < arrlenu(sampler->types); i++) {
            double *credit = &sampler->shares[sampler->types[i]].credit;
            double filled = fmin(*credit + part, most);
            earned -= fmax(filled - *credit, 0);
            *credit = filled;
        }
    }
}

bool evecs__rpc_admit(rpc_sampler *sampler, evecs_id type) {
    rpc_share *share = evecs__rpc_share(sampler, type);
    bool has_room = share->waiting < sampler->capacity;
    if (has_room && share->credit <= 0 &&
        ++sampler->offers >= OFFERS_PER_REFILL + arrlenu(sampler->types)) {
        sampler->offers = 0;
        evecs__rpc_refill(sampler);
    }
    bool admitted = has_room && (share->credit > 0 || sampler->budget >= 1);
    share->skipped += !admitted;
    return admitted;
}

// A lone long one is more likely a thread that was set aside, which must not silence a rare type.
void evecs__rpc_sample_recorded(rpc_share *share, double seconds) {
    share->credit -= fmin(seconds, fmax(share->last_recording, LONG_RECORDING));
    share->last_recording = seconds;
}

void evecs__rpc_sample_kept(rpc_share *share) {
    share->waiting++;
    share->credit -= share->price;
}

// One event counts for little, since its thread may have been set aside meanwhile.
void evecs__rpc_sample_shown(rpc_share *share, double seconds) {
    enum { REMEMBERED = 8, STEEPEST = 4 };
    double price = fmin(seconds * JSON_TO_REPLY, share->price * STEEPEST);
    share->price += (price - share->price) / REMEMBERED;
}

void evecs__rpc_free_sampler(rpc_sampler *sampler) {
    arrfree(sampler->shares);
    arrfree(sampler->types);
}
