// Which listeners of a fire match as the world stands: the AND of the event's mask and one for each
// role. These steps are inlined into each compiled form of the loop, and into the match after a
// change.
#pragma once

#include "listeners/fire/fire.h"

// What is known when a form is compiled. 0 stands for any number.
typedef struct Form {
    size_t roles, words;
    bool warm; // it gives up where a cache has no answer
} Form;

// Listeners in run order. With one word, bit i of `left` is first[i]. With many, it says that word
// i of an array beside this has bits left.
typedef struct Matches {
    const Candidate *first;
    uint64_t left;
} Matches;

// roles.c. For an entity that is new to the caches, staged, a prefab, gone or listened to.
const uint64_t *evecs__look_up_role(Fire *fire, const Route *route, size_t role, evecs_id id);

// rematch.c. Those after the listener that ran last. `words` has MOST_WORDS, or is NULL for one.
Matches evecs__match_rest(Fire *fire, uint64_t *words);

// singles.c
typedef struct Single {
    Listener *listener; // NULL if there is none
    const Position *turn;
    bool others; // may follow
} Single;

// The first that matches after `passed` (or NULL), of the listeners that masks do not cover.
Single evecs__next_single(Fire *fire, const Route *route, const Position *passed);

INLINE evecs_id follow_link(const Store *store, evecs_id from, ComponentId link) {
    // The record of a parent is found without a look at the child's table.
    const Pool *pool = &store->entities;
    if (LIKELY(link == EVECS_PARENT && record_in(pool, from))) {
        uint32_t parent = parent_at(pool, (uint32_t)from);
        return (evecs_id)pool->records[parent].generation << 32 | parent;
    }
    Location location = locate(store, from);
    return link_at(store, &location, link);
}

INLINE Step step_in(const Route *route, size_t role) {
    return role == THIRD_ROLE ? route->third : step_to(route, role);
}

INLINE evecs_id entity_in(const Fire *fire, const Route *route, size_t role,
                          const Participant *earlier) {
    if (role < THIRD_ROLE) return role == ROLE_SOURCE ? fire->ctx.source : fire->ctx.target;
    const Store *store = store_of(fire->ctx.world);
    Step step = step_in(route, role);
    evecs_id id = step.from == ROLE_EVENT ? *(const evecs_id *)fire->values[step.link]
                                          : follow_link(store, earlier[step.from].id, step.link);
    // An event's link that is given as 0 is as wrong as a stale one.
    if (UNLIKELY(!id) && step.from == ROLE_EVENT && step.link != NO_LINK) return EVENT_BIT;
    if (LIKELY(!step.climbs)) return id;
    return evecs__nearest(store, &route->candidates->roles[role].path, id, NULL);
}

// Tells evecs_field where the values of the entity in a role are.
INLINE void point_role(Fire *fire, size_t role, void **starts, size_t row) {
    if (role >= RESOLVED) return;
    fire->ctx.starts[role] = starts;
    fire->ctx.rows[role] = row;
}

INLINE void **starts_of(const Matching *matching, size_t match_index) {
    return matching->starts + match_index * matching->start_stride;
}

// Finds the entity in each role, its mask and its values. False if a warm form has to give up.
INLINE bool find_participants(const Store *store, const Matching *matching, Fire *fire,
                              const Route *route, Form form, Participant *found) {
    size_t roles = form.roles ? form.roles : route->roles;
    size_t words = form.words ? form.words : route->words;
#pragma GCC unroll 3
    for (size_t role = ROLE_SOURCE; role < roles; role++) {
        evecs_id id = entity_in(fire, route, role, found);
        const Record *record = record_in(&store->entities, id);
        const uint64_t *mask =
            LIKELY(record && record->match_index < route->indexes)
                ? route->masks + mask_offset(roles, words, role, record->match_index)
                : NULL;
        if (LIKELY(mask && *mask != UNKNOWN_MASK))
            point_role(fire, role, starts_of(matching, record->match_index), record->row);
        else if (form.warm) return false;
        else mask = evecs__look_up_role(fire, route, role, id);
        found[role] = (Participant){id, mask};
    }
    return true;
}

INLINE uint64_t matching_word(const Route *route, bool cancelled, Form form,
                              const Participant *found, size_t word) {
    uint64_t bits =
        form.words == 1 ? route->first_words[cancelled] : route->accepts[cancelled][word];
    size_t roles = form.roles ? form.roles : route->roles;
#pragma GCC unroll 3
    for (size_t role = ROLE_SOURCE; role < roles; role++) bits &= found[role].mask[word];
    return bits;
}

// The matches of `count` words from `start` on.
INLINE Matches gather_words(const Route *route, bool cancelled, Form form, const Participant *found,
                            size_t start, size_t count, uint64_t *words) {
    Matches matches = {route->all + start * 64, 0};
    while (count--) {
        words[count] = matching_word(route, cancelled, form, found, start + count);
        matches.left = 2 * matches.left + (words[count] != 0);
    }
    return matches;
}

// A loop over each word's bits would mispredict at each word's end, so this has no branch.
INLINE const Candidate *take_next(Matches *matches, uint64_t *words) {
    unsigned bit = lowest_bit(matches->left);
    if (!words) {
        matches->left &= matches->left - 1;
        return matches->first + bit;
    }
    uint64_t bits = words[bit];
    words[bit] = bits & (bits - 1);
    matches->left &= matches->left - (words[bit] == 0);
    return matches->first + (bit * 64 + lowest_bit(bits));
}
