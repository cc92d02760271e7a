// Which listeners of a fire match as the world stands: the AND of the event's mask and two for each
// role. These steps are inlined into each compiled form of the loop.
#pragma once

#include "listeners/world.h"

// What is known when a form is compiled. 0 stands for any number.
typedef struct Form {
    FormName name; // all but the general one give up where a cache has no answer
    size_t roles, words;
    bool bound; // it takes entities that have listeners bound to them
} Form;

#define GENERAL_FORM ((Form){FORM_GENERAL, 0, 0, true})

// Listeners in run order. With one word, bit i of `left` is first[i]. With many, it says that word
// i of an array beside this has bits left.
typedef struct Matches {
    const Candidate *first;
    uint64_t left;
} Matches;

// An event's links: in what the firer gave until the fire begins, and then in the Fire.
typedef struct Subject {
    evecs_id source, target;
    const evecs_event *given;
    Fire *fire;
} Subject;

// roles.c. The first is for an entity that is new to the caches, a prefab, or gone.
Participant evecs__look_up_role(Fire *fire, const Route *route, size_t role, evecs_id id);
void evecs__point_at_staged(Fire *fire, size_t role, const Staged *staged);

// general.c. Those after the listener that ran last. `words` has MOST_WORDS, or is NULL for one.
Matches evecs__match_rest(Fire *fire, uint64_t *words);

// requests.c. What may run of one word's matches before the fire has to know of a handler.
Matches evecs__guard_requests(Fire *fire, const Route *route, const Position *passed,
                              Matches matches);

INLINE Subject subject_of(Fire *fire) {
    return (Subject){fire->ctx.source, fire->ctx.target, NULL, fire};
}

// By branches, so that the entity is looked up before the route has said which link it wants.
INLINE const evecs_value *given_value(const evecs_event *event, ComponentId component) {
    if (event->with[2].component == component) return &event->with[2];
    if (event->with[1].component == component) return &event->with[1];
    if (event->with[0].component == component) return &event->with[0];
    for (size_t i = 0; i < event->more_count; i++)
        if (event->more[i].component == component) return &event->more[i];
    return NULL;
}

INLINE evecs_id link_of(Subject event, ComponentId link) {
    const evecs_value *value = event.fire ? NULL : given_value(event.given, link);
    if (!event.fire && !value) return implied_by(link);
    // One that is given as 0 is as wrong as a stale one.
    evecs_id id = *(const evecs_id *)(value ? value->data : event.fire->values[link]);
    return LIKELY(id) || link == NO_LINK ? id : EVENT_BIT;
}

INLINE evecs_id follow_link(const Store *store, const Participant *from, ComponentId link) {
    // A parent is found without a look at the child's table.
    const Pool *pool = &store->entities;
    if (LIKELY(link == EVECS_PARENT && !(from->id & PREFAB_BIT))) {
        uint32_t parent = parent_at(pool, (uint32_t)from->id);
        return (evecs_id)pool->records[parent].generation << 32 | parent;
    }
    return evecs__follow_link(store, from->id, link);
}

INLINE Step step_in(const Route *route, size_t role) {
    return role < THIRD_ROLE + KEPT_STEPS ? route->steps[role - THIRD_ROLE] : step_to(route, role);
}

INLINE evecs_id further_entity(const Store *store, Subject event, const Route *route, Form form,
                               size_t role, const Participant *found) {
    Step step = step_in(route, role);
    if (form.name == FORM_EVENT_LINK) return link_of(event, step.link);
    evecs_id id;
    if (form.name != FORM_FAR_ROLE && step.from == ROLE_EVENT) id = link_of(event, step.link);
    else if (form.name != FORM_FAR_ROLE) id = follow_link(store, &found[step.from], step.link);
    else if (step.from == ROLE_TARGET) id = follow_link(store, &found[ROLE_TARGET], step.link);
    else id = follow_link(store, &found[ROLE_SOURCE], step.link);
    if (LIKELY(!step.climbs)) return id;
    return evecs__nearest(store, &route->candidates->roles[role].path, id, NULL);
}

INLINE size_t roles_in(const Route *route, Form form) {
    return form.roles ? form.roles : route->roles;
}
INLINE size_t words_in(const Route *route, Form form) {
    return form.words ? form.words : route->words;
}

INLINE size_t sieves_of(const Route *route) { return UNLIKELY(route->second_askers) ? SIEVES : 1; }

// These forms leave the second sieve to `sift`, since most of their fires do not need it.
INLINE bool sifts_later(Form form) { return form.words == 1 && !form.bound; }

INLINE bool find_mask(const Route *route, Form form, size_t sieve, size_t role, uint32_t index,
                      Participant *found) {
    if (UNLIKELY(index >= route->indexes[sieve])) return false;
    found[role].masks[sieve] =
        route->masks[sieve] +
        mask_offset(roles_in(route, form), words_in(route, form), role, index);
    return LIKELY(*found[role].masks[sieve] != UNKNOWN_MASK);
}

// For one whose first mask has been found.
INLINE bool find_second_mask(const evecs_world *world, const Route *route, Form form, size_t role,
                             Participant *found) {
    const Record *record = found[role].record;
    size_t archetype = UNLIKELY(record->table == LIMBO)
                           ? world->store.staged[record->row].archetype->index
                           : record->table;
    return find_mask(route, form, SECOND_SIEVE, role,
                     world->matching.indexes[archetype].of[route->second_part], found);
}

INLINE bool find_participant(const evecs_world *world, Subject event, const Route *route, Form form,
                             size_t role, evecs_id id, Participant *found) {
    const Record *record = record_in(&world->store.entities, id);
    bool takes_own = role >= THIRD_ROLE || (role == ROLE_TARGET && !form.bound);
    if (UNLIKELY(!record) && takes_own && id == EVECS_WORLD_ENTITY)
        record = world->store.own.records;
    if (LIKELY(record)) {
        uint32_t index = record->match_index;
        if (form.bound) index &= ~HAS_BOUND_LISTENERS;
        found[role].id = id;
        found[role].record = record;
        found[role].masks[SECOND_SIEVE] = NULL;
        if (find_mask(route, form, FIRST_SIEVE, role, index, found) &&
            (sifts_later(form) || sieves_of(route) == 1 ||
             find_second_mask(world, route, form, role, found)))
            return true;
    }
    if (form.name == FORM_GENERAL) found[role] = evecs__look_up_role(event.fire, route, role, id);
    return form.name == FORM_GENERAL;
}

// Finds the entity in each role, and its masks. Returns false if the form has to give up.
INLINE bool find_participants(const evecs_world *world, Subject event, const Route *route,
                              Form form, Participant *found) {
    if (!find_participant(world, event, route, form, ROLE_SOURCE, event.source, found) ||
        !find_participant(world, event, route, form, ROLE_TARGET, event.target, found))
        return false;
    for (size_t role = THIRD_ROLE; role < roles_in(route, form); role++) {
        evecs_id id = further_entity(&world->store, event, route, form, role, found);
        if (!find_participant(world, event, route, form, role, id, found)) return false;
    }
    return true;
}

// Tells evecs_field where the values of the entity in a role are.
INLINE void point_role(const evecs_world *world, Fire *fire, size_t role, const Record *record) {
    const Matching *matching = &world->matching;
    size_t table = record->table, row = record->row;
    if (UNLIKELY(table == LIMBO)) {
        const Staged *staged = &world->store.staged[row];
        if (UNLIKELY(staged->reshaped)) {
            evecs__point_at_staged(fire, role, staged);
            return;
        }
        table = staged->home->index;
        row = staged->row;
    }
    fire->ctx.starts[role] =
        matching->starts + matching->indexes[table].of[WHOLE] * matching->start_stride;
    fire->ctx.rows[role] = row;
}

INLINE void point_roles(const evecs_world *world, Fire *fire, const Route *route, Form form,
                        const Participant *found) {
    point_role(world, fire, ROLE_SOURCE, found[ROLE_SOURCE].record);
    point_role(world, fire, ROLE_TARGET, found[ROLE_TARGET].record);
    for (size_t role = THIRD_ROLE; role < MIN(roles_in(route, form), RESOLVED); role++)
        // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): it loses count of a form's roles
        point_role(world, fire, role, found[role].record);
}

INLINE uint64_t sifted_word(const Route *route, Form form, const Participant *found, size_t sieve,
                            size_t word) {
    uint64_t bits = found[ROLE_SOURCE].masks[sieve][word] & found[ROLE_TARGET].masks[sieve][word];
    for (size_t role = THIRD_ROLE; role < roles_in(route, form); role++)
        bits &= found[role].masks[sieve][word];
    return bits;
}

INLINE uint64_t matching_word(const Route *route, bool cancelled, Form form,
                              const Participant *found, size_t word) {
    uint64_t bits =
        form.words == 1 ? route->first_words[cancelled] : route->accepts[cancelled][word];
    bits &= sifted_word(route, form, found, FIRST_SIEVE, word);
    if (sifts_later(form) || sieves_of(route) == 1) return bits;
    return bits & sifted_word(route, form, found, SECOND_SIEVE, word);
}

// Returns false if the form has to give up.
INLINE bool sift(const evecs_world *world, const Route *route, Form form, Participant *found,
                 uint64_t *bits) {
    if (!sifts_later(form) || form.name == FORM_LONE || LIKELY(!(*bits & route->second_askers)))
        return true;
    if (!find_second_mask(world, route, form, ROLE_SOURCE, found) ||
        !find_second_mask(world, route, form, ROLE_TARGET, found) ||
        (form.roles > THIRD_ROLE && !find_second_mask(world, route, form, THIRD_ROLE, found)))
        return false;
    *bits &= sifted_word(route, form, found, SECOND_SIEVE, 0);
    return true;
}

// Stores the matches of `count` words from `start` on, and returns a bit for each that has any.
INLINE uint64_t gather_words(const Route *route, bool cancelled, Form form,
                             const Participant *found, size_t start, size_t count,
                             uint64_t *words) {
    uint64_t left = 0;
    while (count--) {
        words[count] = matching_word(route, cancelled, form, found, start + count);
        left = 2 * left + (words[count] != 0);
    }
    return left;
}

// A loop over each word's bits would mispredict at each word's end, so this has no branch.
INLINE const Candidate *take_next(Matches *matches, uint64_t *words) {
    unsigned bit = lowest_bit(matches->left);
    if (!words) {
        matches->left &= matches->left - 1;
        return (const Candidate *)(const void *)((const char *)matches->first +
                                                 bit * (unsigned)sizeof(Candidate));
    }
    uint64_t bits = words[bit];
    words[bit] = bits & (bits - 1);
    matches->left &= matches->left - (words[bit] == 0);
    return matches->first + (bit * 64 + lowest_bit(bits));
}
