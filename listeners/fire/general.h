// Matching in the general form, which merges the masks' matches with the listeners that a fire
// judges one by one: those bound to its participants, those that an index gives, those too new for
// its route, and those that have moved in the order since it began.
#pragma once

#include "listeners/fire/matches.h"

// The first of those that matches, as far as the search has got.
typedef struct Single {
    Listener *listener; // or NULL
    const Position *turn;
    bool others;            // may follow
    const Handler *handler; // to it, or NULL
} Single;

// How far a fire has got.
typedef struct Passed {
    const Position *turn; // of the listener that ran last, or NULL
    size_t candidates;
} Passed;

// One match under way.
typedef struct Search {
    const Store *store;
    const Matching *matching;
    uint64_t orderings;
    Fire *fire;
    const Route *route;
    const Participant *found;
    Passed passed;
} Search;

// singles.c
bool evecs__would_run(const Fire *fire, const Listener *listener);
Single evecs__search_rarer_singles(const Search *given, Single best);

// general.c. Of one word's matches, those that have a turn in this fire and have it before `limit`
// (or NULL). A watched fire gets one at a time. `left` has the rest, from the first that must wait.
typedef struct Turns {
    uint64_t now, left;
} Turns;

Turns evecs__with_a_turn(const Fire *fire, const Candidate *first, uint64_t bits,
                         const Position *limit);

// As evecs__would_run for one whose entity is right, and sooner for one that asks only about
// entities that have been found.
INLINE bool would_run(Search search, const Listener *listener) {
    const Fire *fire = search.fire;
    if (listener->since >= fire->ctx.event) return false;
    if (UNLIKELY(!listener->direct || is_lifecycle(fire))) return evecs__would_run(fire, listener);
    const Archetype *archetypes[] = {search.route->archetype,
                                     archetype_of(search.store, search.found[ROLE_SOURCE].record),
                                     archetype_of(search.store, search.found[ROLE_TARGET].record)};
    const Pattern *pattern = listener->rule.pattern;
    for (const Term *term = pattern->terms; term < pattern->terms + pattern->term_count; term++)
        if (!term_holds(term, archetypes[pattern->paths[term->path].link])) return false;
    return listener->rule.enrolled && !listener->rule.disabled && is_its_moment(fire, listener);
}

INLINE bool is_searched(const Route *route, Form form) {
    return form.name == FORM_SEARCHED || (form.name == FORM_GENERAL && UNLIKELY(route->searched));
}

INLINE bool comes_before(const Position *turn, Single best) {
    return !best.listener || compare_positions(turn, best.turn) < 0;
}

INLINE Single search_sorted(Search search, Rule **rules, size_t count, bool any_entity,
                            Single best) {
    size_t at = search.passed.turn
                    ? evecs__count_through(rules, sizeof(Rule *), count, search.passed.turn)
                    : 0;
    while (at < count && comes_before(&rules[at]->position, best)) {
        Listener *listener = as_listener(rules[at++]);
        if (any_entity && !is_its_entity(search.fire, listener)) continue;
        if (!would_run(search, listener)) continue;
        best = (Single){listener, &listener->rule.position, best.listener, NULL};
        break;
    }
    best.others |= at < count;
    return best;
}

INLINE Single search_singles(Search search, Singles *singles, Single best) {
    // Those that were added during this fire have no turn in it, and so can wait to be sorted in.
    if (UNLIKELY(singles->ordering != search.orderings ||
                 singles->oldest_unsorted < search.fire->ctx.event))
        evecs__singles_sort(singles, search.orderings);
    return search_sorted(search, singles->rules, singles->sorted, singles->beyond_target, best);
}

INLINE Single search_bound(Search search, Form form, size_t role, Single best) {
    const Participant *found = &search.found[role];
    if (!(found->record->match_index & HAS_BOUND_LISTENERS)) return best;
    // Only the general form takes prefabs, and the world's entity with its listeners.
    const Pool *pool =
        form.name == FORM_GENERAL ? pool_of(search.store, found->id) : &search.store->entities;
    Singles *bound = &search.matching->bound[pool->details[(uint32_t)found->id].bound];
    return role == ROLE_TARGET || bound->beyond_target ? search_singles(search, bound, best) : best;
}

INLINE bool leads_on(const Fire *fire, const Handler *handler, Probe probe) {
    const Rule *rule = handler->call.rule;
    const char *member = (const char *)fire->values[probe.component] + probe.offset;
    return rule && (LIKELY(!fire->index->any_struck) || (rule->enrolled && !rule->disabled)) &&
           (probe.kind == EVECS_STRING ? !compare_with_text(probe.type, member, handler->text)
                                       : number_at(probe.kind, member) == handler->number);
}

INLINE Single search_index(Search search, const Index *index, Single best) {
    Fire *fire = search.fire;
    fire->index = index;
    fire->probed = 0;
    bool usual =
        !fire->cancelled && !fire->watched && search.matching->latest_change < fire->ctx.event;
    for (size_t i = 0; i < arrlenu(index->probes); i++) {
        uint64_t key = probe_key(fire, index->probes[i]);
        fire->probed += key;
        uint64_t bucket = key ? memo_entry(&index->buckets, key)->answer.number : 0;
        if (!bucket) continue;
        const Handler *handler = &index->handlers[(uint32_t)bucket];
        Rule *rule = handler->call.rule;
        if (usual && !best.listener && bucket >> 32 == 1 &&
            leads_on(fire, handler, index->probes[i]) &&
            (!search.passed.turn || compare_positions(search.passed.turn, &rule->position) < 0))
            best = (Single){as_listener(rule), &rule->position, best.others, handler};
        else
            best =
                search_sorted(search, index->rules + (uint32_t)bucket, bucket >> 32, false, best);
    }
    return best;
}

INLINE Single next_single(Search search, Form form) {
    Single best = search_bound(search, form, ROLE_SOURCE, (Single){0});
    best = search_bound(search, form, ROLE_TARGET, best);
    if (is_searched(search.route, form) && search.route->index)
        best = search_index(search, search.route->index, best);
    bool rarer =
        roles_in(search.route, form) > THIRD_ROLE || search.route->has_newcomers ||
        (search.passed.turn && (arrlenu(search.fire->old_turns) || arrlenu(search.fire->removed)));
    if (LIKELY(!rarer)) return best;
    // A new one, so that the usual case can keep its own in registers.
    return evecs__search_rarer_singles(&(Search){search.store, search.matching, search.orderings,
                                                 search.fire, search.route, search.found,
                                                 search.passed},
                                       best);
}

// Passes over the words in which the event, its source and its target leave nobody, but the last.
INLINE size_t likely_word(Search search, Form form, size_t word) {
    const uint64_t *event = search.route->accepts[search.fire->cancelled],
                   *source = search.found[ROLE_SOURCE].masks[FIRST_SIEVE],
                   *target = search.found[ROLE_TARGET].masks[FIRST_SIEVE];
    while (word + 1 < words_in(search.route, form) && !(event[word] & source[word] & target[word]))
        word++;
    return word;
}

// The first word with matches after those that have passed, or else none.
INLINE Turns next_word(Search search, Form form, const Position *limit, bool filtered,
                       size_t *word) {
    for (*word = search.passed.candidates / 64; *word < words_in(search.route, form); ++*word) {
        *word = likely_word(search, form, *word);
        uint64_t bits =
            matching_word(search.route, search.fire->cancelled, form, search.found, *word);
        if (*word == search.passed.candidates / 64)
            bits &= ~(uint64_t)0 << search.passed.candidates % 64;
        Turns turns = {bits, 0};
        if (turns.now && filtered)
            turns =
                evecs__with_a_turn(search.fire, search.route->all + *word * 64, turns.now, limit);
        if (turns.now | turns.left) return turns;
    }
    return (Turns){0};
}

// The next listeners to run: one single, or else candidates up to the next single.
INLINE Matches next_matches(Search search, Form form, uint64_t *words) {
    Fire *fire = search.fire;
    const Route *route = search.route;
    Single single = next_single(search, form);
    bool filtered =
        single.listener || fire->watched || search.matching->latest_change >= fire->ctx.event;
    size_t word, count = 1;
    Turns turns = next_word(search, form, single.turn, filtered, &word);
    Matches matches = {turns.now ? route->all + word * 64 : NULL, turns.now};
    bool more = single.others || turns.left;
    if (turns.now) {
        if (words && !filtered && !route->request)
            count = MIN(words_in(route, form) - word, MOST_WORDS);
        more |= single.listener || word + count < words_in(route, form);
    } else if (single.listener) {
        matches = (Matches){is_searched(route, form) && single.handler ? &single.handler->call
                                                                       : &single.listener->alone,
                            1};
    }
    // Such a call does not probe the index afterwards.
    if (is_searched(route, form) && route->index)
        more |= fire->watched ||
                (single.listener && !single.handler && single.turn->stage == EVECS_EDIT);
    bool eventful = search.passed.turn || fire->watched || route->observed;
    fire->progress = more ? MORE_TO_COME : eventful ? LAST_BATCH : UNEVENTFUL;
    if (is_searched(route, form) && route->request)
        matches = evecs__guard_requests(fire, route, search.passed.turn, matches);
    // Only now, since this may be where the turn that has passed is kept.
    if (!turns.now && single.listener && UNLIKELY(single.turn != &single.listener->rule.position))
        fire->old_turn = *single.turn;

    if (UNLIKELY(fire->watched) && matches.left)
        matches = (Matches){evecs__wrap(fire, matches.first + lowest_bit(matches.left)), 1};
    if (!words) return matches;
    words[0] = matches.left;
    uint64_t later =
        gather_words(route, fire->cancelled, form, search.found, word + 1, count - 1, words + 1);
    return (Matches){matches.first, 2 * later + (matches.left != 0)};
}
