// Firing an event. Every fire runs this one loop, which is compiled in a few forms.
#include "listeners/fire/matches.h"
#include "listeners/world.h"

INLINE void call(Fire *fire, const Candidate *listener) {
    memcpy(&fire->ctx.origin, &listener->rule, sizeof listener->rule + sizeof listener->user);
    fire->ctx.fetches = listener->fetches;
    listener->run(&fire->ctx);
}

// Calls the listeners that match. Whatever could alter a match (a cancel, a tag on the event, a
// change to an entity or to the listeners) moves the world's version, and the rest are matched
// again.
INLINE const evecs_outcome *run_listeners(evecs_world *world, Fire *fire, Matches matches,
                                          uint64_t *words) {
    uint32_t ran = 0;
    uint64_t version = world->store.version;
    while (matches.left) {
        call(fire, take_next(&matches, words));
        ran++;
        if (LIKELY(world->store.version == version) &&
            (matches.left || LIKELY(fire->progress != MORE_TO_COME)))
            continue;
        matches = evecs__match_rest(fire, words);
        version = world->store.version;
    }
    if (UNLIKELY(fire->progress != UNEVENTFUL)) return evecs__conclude(world, fire, ran);
    leave_fire(world, fire);
    fire->uneventful.ran = ran;
    return &fire->uneventful;
}

INLINE bool links_live(Store *store, const Fire *fire) {
    if (fire->archetype->last_link > EVECS_TARGET)
        return evecs__without_dead_links(store, fire) == fire->archetype;
    return !has_gone(store, fire->ctx.source) && !has_gone(store, fire->ctx.target);
}

// For a first fire, a watched one, or one about an entity that the caches cannot answer for.
const evecs_outcome *evecs__run_general(evecs_world *world, Fire *fire, const Route *route,
                                        const evecs_event *event) {
    if (UNLIKELY(!links_live(&world->store, fire))) return evecs__fire_checked(world, event);
    if (UNLIKELY(route->has_newcomers)) evecs__charge_newcomers(world, fire->archetype);
    enter_fire(world, fire, ++world->fires.last_event);
    fire->ctx.origin = NULL;
    if (UNLIKELY(fire->watched)) evecs__begin_watching(world, fire);
    uint64_t words[MOST_WORDS];
    return run_listeners(world, fire, evecs__match_rest(fire, words), words);
}

// For all others: AND the mask of the event with that of the entity in each role.
INLINE const evecs_outcome *run_warm(evecs_world *world, Fire *fire, const Route *route,
                                     const evecs_event *event, Form form) {
    static const evecs_outcome unheard;
    Participant few[THIRD_ROLE + 1], *found = form.roles ? few : world->matching.participants;
    if (UNLIKELY(!find_participants(&world->store, &world->matching, fire, route, form, found)))
        return evecs__run_general(world, fire, route, event);

    uint64_t many[MOST_WORDS], *words = form.words == 1 ? NULL : many;
    Matches matches = words ? gather_words(route, false, form, found, 0, route->words, words)
                            : (Matches){route->all, matching_word(route, false, form, found, 0)};
    evecs_id id = ++world->fires.last_event;
    if (!matches.left) return &unheard;
    enter_fire(world, fire, id);
    return run_listeners(world, fire, matches, words);
}

#define WARM_FORM(name, roles, words)                                                              \
    static const evecs_outcome *name(evecs_world *world, Fire *fire, const Route *route,           \
                                     const evecs_event *event) {                                   \
        return run_warm(world, fire, route, event, (Form){roles, words, true});                    \
    }

WARM_FORM(run_plain, THIRD_ROLE, 1)
WARM_FORM(run_third_role, THIRD_ROLE + 1, 1)
WARM_FORM(run_many_words, THIRD_ROLE, 0)
WARM_FORM(run_many_roles, 0, 0)

const evecs_outcome *evecs__run_route(evecs_world *world, Fire *fire, const Route *route,
                                      const evecs_event *event) {
    static const evecs_outcome *(*const forms[])(evecs_world *, Fire *, const Route *,
                                                 const evecs_event *) = {
        [FORM_GENERAL] = evecs__run_general, [FORM_PLAIN] = run_plain,
        [FORM_THIRD_ROLE] = run_third_role,  [FORM_MANY_WORDS] = run_many_words,
        [FORM_MANY_ROLES] = run_many_roles,
    };
    return forms[route->form](world, fire, route, event);
}

// An event of a shape that has passed the checks before goes straight to its route.
const evecs_outcome *evecs_fire_shaped(evecs_world *world, const evecs_event *event,
                                       uint64_t shape) {
    const Route *route = memo_entry(&world->matching.shortcuts, shape)->answer.pointer;
    uint32_t depth = world->store.core.depth;
    if (UNLIKELY(!route || depth >= world->fires.shortcut_depth))
        return evecs__fire_checked(world, event);
    Fire *fire = world->fires.fired[depth];
    if (UNLIKELY(fire->leftovers & route->minds)) return evecs__fire_checked(world, event);

    fire->archetype = route->archetype;
    fire->ctx.source = event->source;
    fire->ctx.target = event->target;
    void **values = fire->values;
    for (size_t i = 0; i < 3; i++) values[event->with[i].component] = event->with[i].data;
    return evecs__run_route(world, fire, route, event);
}

evecs_outcome(evecs_fire)(evecs_world *world, const evecs_event *event) {
    return evecs_fire_inline(world, event);
}
