// The listeners that a fire judges one by one, since masks do not cover them: those bound to its
// participants, those too new for its route, and those that have moved in the order since it began.
#pragma once

#include "listeners/fire/matches.h"

// The first of those that matches, as far as the search has got.
typedef struct Single {
    Listener *listener; // or NULL
    const Position *turn;
    bool others; // may follow
} Single;

// singles.c. Each looks at those after `passed`, or all if that is NULL.
bool evecs__would_run(const Fire *fire, const Listener *listener);
Single evecs__search_newcomers(Fire *fire, const Route *route, const Position *passed, Single best);
Single evecs__search_old_turns(Fire *fire, const Position *passed, Single best);

// The same answer sooner, for a listener that asks only about the entities that have been found.
INLINE bool would_run(const Store *store, const Fire *fire, const Route *route,
                      const Participant *found, const Listener *listener) {
    if (UNLIKELY(!listener->direct || fire->announced)) return evecs__would_run(fire, listener);
    const Archetype *archetypes[] = {route->archetype,
                                     archetype_of(store, found[ROLE_SOURCE].record),
                                     archetype_of(store, found[ROLE_TARGET].record)};
    const Pattern *pattern = listener->rule.pattern;
    for (const Term *term = pattern->terms; term < pattern->terms + pattern->term_count; term++)
        if (!term_holds(term, archetypes[pattern->paths[term->path].link])) return false;
    return listener->rule.enrolled && !listener->rule.disabled && is_its_entity(fire, listener) &&
           is_its_moment(fire, listener);
}

INLINE bool comes_before(const Position *turn, Single best) {
    return !best.listener || compare_positions(turn, best.turn) < 0;
}

// Those that were added during this fire have no turn in it, and so can wait to be sorted in.
INLINE bool needs_sorting(const Rules *rules, const Fire *fire, const Singles *singles) {
    return singles->ordering != rules->orderings || singles->oldest_unsorted < fire->ctx.event;
}

INLINE Single search(const Store *store, const Rules *rules, Fire *fire, const Route *route,
                     const Participant *found, Singles *singles, const Position *passed,
                     Single best) {
    if (UNLIKELY(needs_sorting(rules, fire, singles)))
        evecs__singles_sort(fire->ctx.world, singles);
    size_t count = singles->sorted;
    size_t at = passed ? evecs__count_through(singles->rules, sizeof(Rule *), count, passed) : 0;
    while (at < count && comes_before(&singles->rules[at]->position, best)) {
        Listener *listener = as_listener(singles->rules[at++]);
        if (listener->since >= fire->ctx.event || !would_run(store, fire, route, found, listener))
            continue;
        best = (Single){listener, &listener->rule.position, best.listener};
        break;
    }
    best.others |= at < count;
    return best;
}
