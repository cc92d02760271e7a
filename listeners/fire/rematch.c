// Matching in the general form: at the start of a fire that no other form can take, and after a
// change that its own form cannot.
#include "listeners/fire/singles.h"
#include "listeners/world.h"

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
    if (LIKELY(index < route->count)) return index + 1;
    return evecs__count_through(route->all, sizeof(Candidate), route->count, turn_passed(fire));
}

// Moves *word on to the first that has matches from candidate `from` on, and returns those.
INLINE uint64_t next_word(const Fire *fire, const Route *route, Form form, const Participant *found,
                          size_t from, size_t *word) {
    uint64_t wanted = ~(uint64_t)0 << from % 64;
    for (*word = from / 64; *word < words_in(route, form); ++*word, wanted = ~(uint64_t)0) {
        uint64_t bits = matching_word(route, fire->cancelled, form, found, *word) & wanted;
        if (bits) return bits;
    }
    return 0;
}

INLINE bool has_bound_listeners(const Participant *found) {
    return found->record->match_index & HAS_BOUND_LISTENERS;
}

INLINE Single next_single(evecs_world *world, Fire *fire, const Route *route, Form form,
                          const Participant *found) {
    Single best = {0};
    for (size_t role = ROLE_SOURCE; role < roles_in(route, form); role++) {
        if (!has_bound_listeners(&found[role])) continue;
        Singles *bound = &world->matching.bound[details_of(&world->store, found[role].id).bound];
        best = search(&world->store, &world->rules, fire, route, found, bound, turn_passed(fire),
                      best);
    }
    if (UNLIKELY(route->has_newcomers))
        best = evecs__search_newcomers(fire, route, turn_passed(fire), best);
    if (UNLIKELY(arrlenu(fire->old_turns)))
        best = evecs__search_old_turns(fire, turn_passed(fire), best);
    return best;
}

// Of one word's matches, those that have a turn in this fire and have it before `limit` (or NULL).
// A watched fire gets one at a time.
NOINLINE uint64_t with_a_turn(const Fire *fire, const Candidate *first, uint64_t bits,
                              const Position *limit, bool *cut_short) {
    uint64_t kept = 0;
    for (; bits && !(fire->watched && kept); bits &= bits - 1) {
        const Listener *listener = as_listener(first[lowest_bit(bits)].rule);
        if (listener->since >= fire->ctx.event || !is_its_moment(fire, listener)) continue;
        if (limit && compare_positions(&listener->rule.position, limit) > 0) break;
        kept |= bits & -bits;
    }
    *cut_short = bits;
    return kept;
}

INLINE void note_progress(Fire *fire, const Route *route, bool more) {
    bool eventful = fire->ctx.origin || fire->watched || route->observed;
    fire->progress = more ? MORE_TO_COME : eventful ? LAST_BATCH : UNEVENTFUL;
}

INLINE Matches match_from(evecs_world *world, Fire *fire, const Route *route, Form form,
                          const Participant *found, uint64_t *words) {
    Single single = next_single(world, fire, route, form, found);
    bool filtered =
        single.listener || fire->watched || world->matching.latest_change >= fire->ctx.event;
    bool cut_short = false;
    size_t word, from = candidates_passed(fire, route);
    uint64_t bits;
    while ((bits = next_word(fire, route, form, found, from, &word)) && filtered) {
        bits = with_a_turn(fire, route->all + word * 64, bits, single.turn, &cut_short);
        if (bits || cut_short) break;
        from = (word + 1) * 64;
    }

    size_t count = bits && words && !filtered ? MIN(words_in(route, form) - word, MOST_WORDS) : 1;
    note_progress(fire, route,
                  single.others || cut_short ||
                      (bits && (single.listener || word + count < words_in(route, form))));
    Matches matches = {bits ? route->all + word * 64 : NULL, bits};
    if (!bits && single.listener) {
        matches = (Matches){&single.listener->alone, 1};
        if (UNLIKELY(single.turn != &single.listener->rule.position)) fire->old_turn = *single.turn;
    }
    if (UNLIKELY(fire->watched) && matches.left)
        matches = (Matches){evecs__wrap(fire, matches.first + lowest_bit(matches.left)), 1};
    if (!words) return matches;
    uint64_t later =
        gather_words(route, fire->cancelled, form, found, word + 1, count - 1, words + 1);
    words[0] = matches.left;
    return (Matches){matches.first, 2 * later + (matches.left != 0)};
}

// Returns false if filling one cache has moved another, and it has to start over.
INLINE bool try_to_match(evecs_world *world, Fire *fire, const Route *route, Form form,
                         uint64_t *words, Matches *matches) {
    Participant *found = world->matching.participants;
    uint64_t version = world->store.version;
    find_participants(&world->store, subject_of(fire), route, form, found);
    if (UNLIKELY(version != world->store.version)) return false;
    point_roles(&world->store, &world->matching, fire, route, form, found);
    *matches = match_from(world, fire, route, form, found, words);
    return true;
}

Matches evecs__match_rest(Fire *fire, uint64_t *words) {
    evecs_world *world = fire->ctx.world;
    for (Matches matches;;) {
        Archetype *event = locate_event(&world->store, fire).archetype;
        const Route *route = event->route;
        if (UNLIKELY(!route || !route->candidates)) route = evecs__route(world, event);
        if (route->roles == THIRD_ROLE && route->words == 1
                ? try_to_match(world, fire, route, (Form){FORM_GENERAL, THIRD_ROLE, 1}, words,
                               &matches)
                : try_to_match(world, fire, route, GENERAL_FORM, words, &matches))
            return matches;
    }
}
