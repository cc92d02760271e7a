// The one loop that runs an event's listeners. fire.c compiles it in a few forms.
#pragma once

#include "listeners/fire/matches.h"
#include "listeners/world.h"

INLINE void call(Fire *fire, const Candidate *listener) {
    memcpy(&fire->ctx.origin, &listener->rule, sizeof listener->rule + sizeof listener->user);
    fire->ctx.fetches = listener->fetches;
    listener->run(&fire->ctx);
}

// The listeners after the one that ran, as things stand now. While the event keeps its candidates
// and the caches have the answers, that is the same few ANDs as at the start.
INLINE Matches match_again(evecs_world *world, Fire *fire, Form form, uint64_t *words) {
    const Route *route = fire->archetype->route;
    if (form.words != 1 || UNLIKELY(!route || route->form != form.name))
        return evecs__match_rest(fire, words);
    // The context still points into the candidate that ran. For a single, this is out of range.
    size_t passed = ((uintptr_t)fire->ctx.fetches - (uintptr_t)route->all) / sizeof(Candidate);
    Participant found[THIRD_ROLE + 1];
    if (UNLIKELY(passed >= route->count || world->matching.latest_change >= fire->ctx.event ||
                 !find_participants(world, subject_of(fire), route, form, found)))
        return evecs__match_rest(fire, words);
    uint64_t later = ~(uint64_t)1 << passed;
    uint64_t bits = matching_word(route, fire->cancelled, form, found, 0) & later;
    if (!sift(world, route, form, found, &bits)) return evecs__match_rest(fire, words);
    fire->progress = LAST_BATCH;
    if (bits) point_roles(world, fire, route, form, found);
    return (Matches){route->all, bits};
}

// The loop. Whatever could alter a match moves the world's version: a cancel, a tag on the event, a
// change to an entity or to the listeners.
INLINE const evecs_outcome *run_listeners(evecs_world *world, Fire *fire, Form form,
                                          Matches matches, uint64_t *words) {
    uint32_t ran = 0;
    for (; matches.left; matches = match_again(world, fire, form, words)) {
        uint64_t version = world->store.version;
        do {
            call(fire, take_next(&matches, words));
            ran++;
        } while (LIKELY(world->store.version == version) && matches.left);
        if (UNLIKELY(world->store.version != version)) continue;
        if (LIKELY(fire->progress == UNEVENTFUL)) return end_uneventful(world, fire, ran);
        if (fire->progress == LAST_BATCH) break;
    }
    return evecs__conclude(world, fire, ran);
}
