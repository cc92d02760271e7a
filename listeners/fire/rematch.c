// Matching the listeners that are still to come, after one has changed something.
#include "listeners/fire/matches.h"
#include "listeners/world.h"

#define ANY_FORM ((Form){FORM_GENERAL, 0, 0})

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
        find_participants(&world->store, subject_of(fire), route, ANY_FORM,
                          world->matching.participants);
    } while (UNLIKELY(version != world->store.version));
    return route;
}

INLINE bool any_has_bound_listeners(const Route *route, const Participant *found) {
    uint32_t indexes =
        found[ROLE_SOURCE].record->match_index | found[ROLE_TARGET].record->match_index;
    for (size_t role = THIRD_ROLE; role < route->roles; role++)
        indexes |= found[role].record->match_index;
    return indexes & HAS_BOUND_LISTENERS;
}

// The turn of the listener that ran last, or NULL.
INLINE const Position *turn_passed(const Fire *fire) {
    const Listener *last = listener_in(fire);
    if (!last) return NULL;
    return UNLIKELY(last->since >= fire->ctx.event) ? &fire->old_turn : &last->rule.position;
}

// How many candidates have had their turn.
INLINE size_t candidates_passed(const Fire *fire, const Route *route) {
    if (!fire->ctx.origin) return 0;
    size_t index = ((uintptr_t)call_in(fire) - (uintptr_t)route->all) / sizeof(Candidate);
    if (LIKELY(index < route->count && route->all[index].rule == fire->ctx.origin))
        return index + 1;
    return evecs__count_through(route->all, sizeof(Candidate), route->count, turn_passed(fire));
}

// Moves *word on to the first that has matches from candidate `from` on, and returns those.
INLINE uint64_t next_word(const Fire *fire, const Route *route, size_t from, size_t *word) {
    const Participant *found = fire->ctx.world->matching.participants;
    uint64_t wanted = ~(uint64_t)0 << from % 64;
    for (*word = from / 64; *word < route->words; ++*word, wanted = ~(uint64_t)0) {
        uint64_t bits = matching_word(route, fire->cancelled, ANY_FORM, found, *word) & wanted;
        if (bits) return bits;
    }
    return 0;
}

INLINE void note_progress(Fire *fire, bool more) {
    bool eventful = fire->ctx.origin || fire->watched || fire->observed;
    fire->progress = more ? MORE_TO_COME : eventful ? LAST_BATCH : UNEVENTFUL;
}

INLINE Matches hand_out(Fire *fire, Matches word, uint64_t *words, bool more) {
    note_progress(fire, more);
    if (!words) return word;
    words[0] = word.left;
    return (Matches){word.first, word.left != 0};
}

// Whether a candidate that matches has a turn in this fire, at the position that it has now.
static bool has_turn(const Fire *fire, const Rule *rule) {
    return as_listener(rule)->since < fire->ctx.event &&
           (!fire->ctx.dry_run || rule->position.stage == EVECS_EDIT);
}

// The next word of candidates that have a turn, and have it before `limit` (or NULL).
INLINE Matches next_candidates(const Fire *fire, const Route *route, size_t from,
                               const Position *limit, bool *more) {
    size_t word;
    for (uint64_t bits; (bits = next_word(fire, route, from, &word)); from = (word + 1) * 64) {
        Matches matches = {route->all + word * 64, 0};
        for (; bits && !(fire->watched && matches.left); bits &= bits - 1) {
            const Rule *rule = matches.first[lowest_bit(bits)].rule;
            if (!has_turn(fire, rule)) continue;
            if (limit && compare_positions(&rule->position, limit) > 0) break;
            matches.left |= bits & -bits;
        }
        if (!bits && !matches.left) continue;
        *more |= bits || word + 1 < route->words;
        return matches;
    }
    return (Matches){0};
}

// For when masks are not the whole answer. A watched fire gets one listener at a time, wrapped.
INLINE Matches merge_singles(Fire *fire, const Route *route, size_t from, uint64_t *words) {
    Single single;
    evecs__next_single(fire, route, turn_passed(fire), &single);
    bool more = single.others;
    Matches matches = next_candidates(fire, route, from, single.turn, &more);
    if (matches.left) {
        more |= single.listener != NULL;
    } else if (single.listener) {
        matches = (Matches){&single.listener->alone, 1};
        if (single.turn != &single.listener->rule.position) fire->old_turn = *single.turn;
    }
    if (fire->watched && matches.left)
        matches = (Matches){evecs__wrap(fire, matches.first + lowest_bit(matches.left)), 1};
    return hand_out(fire, matches, words, more);
}

Matches evecs__match_rest(Fire *fire, uint64_t *words) {
    evecs_world *world = fire->ctx.world;
    const Route *route = find_route(world, fire);
    size_t from = candidates_passed(fire, route), word;
    fire->observed = route->observed;
    point_roles(&world->store, &world->matching, fire, route, ANY_FORM,
                world->matching.participants);
    if (UNLIKELY(any_has_bound_listeners(route, world->matching.participants) || fire->watched ||
                 route->has_newcomers || world->matching.latest_change >= fire->ctx.event))
        return merge_singles(fire, route, from, words);

    uint64_t bits = next_word(fire, route, from, &word);
    if (!words || word + 1 >= route->words)
        return hand_out(fire, (Matches){bits ? route->all + word * 64 : NULL, bits}, words,
                        word + 1 < route->words);
    size_t count = MIN(route->words - word, MOST_WORDS);
    Matches matches = gather_words(route, fire->cancelled, ANY_FORM, world->matching.participants,
                                   word, count, words);
    words[0] = bits;
    note_progress(fire, word + count < route->words);
    return matches;
}
