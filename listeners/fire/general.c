// The match that any fire can fall back on, at its start or after a change.
#include "listeners/fire/general.h"

#include "listeners/world.h"

Turns evecs__with_a_turn(const Fire *fire, const Candidate *first, uint64_t bits,
                         const Position *limit) {
    uint64_t now = 0;
    for (; bits && !(fire->watched && now); bits &= bits - 1) {
        const Listener *listener = as_listener(first[lowest_bit(bits)].rule);
        if (listener->since >= fire->ctx.event || !is_its_moment(fire, listener)) continue;
        if (limit && compare_positions(&listener->rule.position, limit) > 0) break;
        now |= bits & -bits;
    }
    return (Turns){now, bits};
}

INLINE Passed passed_in(const Fire *fire, const Route *route) {
    const Listener *last = listener_in(fire);
    if (!last) return (Passed){0};
    const Position *turn = last->since >= fire->ctx.event ? &fire->old_turn : &last->rule.position;
    size_t index = ((uintptr_t)call_in(fire) - (uintptr_t)route->all) / sizeof(Candidate);
    if (LIKELY(index < route->count)) return (Passed){turn, index + 1};
    return (Passed){turn, evecs__count_through(route->all, sizeof(Candidate), route->count, turn)};
}

// Takes the patterns that hold both with and without the component out of the target's mask.
NOINLINE void sift_crossing(evecs_world *world, const Route *route) {
    const Crossings *crossings = &world->store.lifecycle->crossings;
    if (!crossings->telling) return;
    Bounds outside = crossings->all[crossings->telling - 1].outside;
    if (!outside.least) return;
    Matching *matching = &world->matching;
    size_t words = route->words, sieves = sieves_of(route);
    arrreach(matching->crossing, 2 * words);
    uint64_t *inside = matching->crossing, *both = inside + words;
    const uint64_t **masks = matching->participants[ROLE_TARGET].masks;
    // A copy, since asking for one mask may move another.
    for (size_t word = 0; word < words; word++)
        inside[word] = both[word] = masks[FIRST_SIEVE][word] & masks[sieves - 1][word];
    Archetype *sides[] = {outside.least, outside.most};
    for (size_t i = 0; i < 2 * sieves; i++) {
        const uint64_t *mask =
            evecs__mask(world, route->candidates, i / 2, ROLE_TARGET, sides[i % 2]);
        for (size_t word = 0; word < words; word++) both[word] &= mask[word];
    }
    for (size_t word = 0; word < words; word++) inside[word] &= ~both[word];
    masks[FIRST_SIEVE] = masks[SECOND_SIEVE] = inside;
}

// Finds the event's route, and leaves the entity in each of its roles in Matching.participants.
INLINE const Route *find_route(evecs_world *world, Fire *fire) {
    const Route *route;
    uint64_t version;
    // Filling one cache can move another, and then this starts over.
    do {
        Archetype *event = locate_event(&world->store, fire).archetype;
        route = event->route;
        if (UNLIKELY(!route || !route->candidates)) route = evecs__route(world, event);
        version = world->store.version;
        find_participants(world, subject_of(fire), route, GENERAL_FORM,
                          world->matching.participants);
        if (UNLIKELY(route->sifts_crossing) && version == world->store.version)
            sift_crossing(world, route);
    } while (UNLIKELY(version != world->store.version));
    return route;
}

Matches evecs__match_rest(Fire *fire, uint64_t *words) {
    evecs_world *world = fire->ctx.world;
    const Route *route = find_route(world, fire);
    const Participant *found = world->matching.participants;
    point_roles(world, fire, route, GENERAL_FORM, found);
    Search search = {&world->store, &world->matching,      world->rules.orderings, fire, route,
                     found,         passed_in(fire, route)};
    return next_matches(search, GENERAL_FORM, words);
}
