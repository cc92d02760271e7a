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
        find_participants(&world->store, subject_of(fire), route, GENERAL_FORM,
                          world->matching.participants);
    } while (UNLIKELY(version != world->store.version));
    return route;
}

Matches evecs__match_rest(Fire *fire, uint64_t *words) {
    evecs_world *world = fire->ctx.world;
    const Route *route = find_route(world, fire);
    const Participant *found = world->matching.participants;
    point_roles(&world->store, &world->matching, fire, route, GENERAL_FORM, found);
    Search search = {&world->store, &world->matching,      world->rules.orderings, fire, route,
                     found,         passed_in(fire, route)};
    return next_matches(search, GENERAL_FORM, words);
}
