// Firing an event. Every fire runs this one loop, which is compiled in a few forms.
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
    Participant found[THIRD_ROLE + 1];
    if (form.words != 1 || UNLIKELY(!route || route->form != form.name))
        return evecs__match_rest(fire, words);
    size_t passed = ((uintptr_t)fire->ctx.fetches - (uintptr_t)route->all) / sizeof(Candidate);
    if (UNLIKELY(passed >= route->count || world->matching.latest_change >= fire->ctx.event ||
                 !find_participants(&world->store, subject_of(fire), route, form, found)))
        return evecs__match_rest(fire, words);
    point_roles(&world->store, &world->matching, fire, route, form, found);
    fire->progress = LAST_BATCH;
    fire->observed = false;
    uint64_t later = ~(uint64_t)1 << passed;
    return (Matches){route->all, matching_word(route, fire->cancelled, form, found, 0) & later};
}

// The loop. Whatever could alter a match moves the world's version: a cancel, a tag on the event, a
// change to an entity or to the listeners.
INLINE const evecs_outcome *run_listeners(evecs_world *world, Fire *fire, Form form,
                                          Matches matches, uint64_t *words) {
    uint32_t ran = 0;
    uint64_t version = world->store.version;
    while (matches.left) {
        call(fire, take_next(&matches, words));
        ran++;
        if (LIKELY(world->store.version == version) &&
            (matches.left || LIKELY(fire->progress != MORE_TO_COME)))
            continue;
        matches = match_again(world, fire, form, words);
        version = world->store.version;
    }
    if (UNLIKELY(fire->progress != UNEVENTFUL)) return evecs__conclude(world, fire, ran);
    leave_fire(world, fire);
    fire->uneventful.ran = ran;
    return &fire->uneventful;
}

// Makes the event an entity, with the values that the firer lends.
INLINE Fire *begin(evecs_world *world, const evecs_event *event, const Route *route) {
    Fire *fire = world->fires.by_depth[world->store.core.depth][route->announced];
    if (UNLIKELY(fire->leftovers & route->minds)) evecs__clear_leftovers(world, fire, event);
    fire->archetype = route->archetype;
    fire->ctx.source = event->source;
    fire->ctx.target = event->target;
    void **values = fire->values;
    for (size_t i = 0; i < 3; i++) values[event->with[i].component] = event->with[i].data;
    for (size_t i = 0; UNLIKELY(i < event->more_count); i++)
        values[event->more[i].component] = event->more[i].data;
    enter_fire(world, fire, world->fires.last_event);
    return fire;
}

const evecs_outcome *evecs__run_general(evecs_world *world, Fire *fire, const evecs_event *event) {
    uint64_t words[MOST_WORDS];
    fire->ctx.origin = NULL;
    if (UNLIKELY(fire->watched)) evecs__begin_watching(world, fire);
    Matches matches = evecs__match_rest(fire, words);
    if (UNLIKELY(fire->bereft)) return evecs__refuse_stale(world, fire, event);
    return run_listeners(world, fire, (Form){FORM_GENERAL, 0, 0}, matches, words);
}

NOINLINE const evecs_outcome *fire_general(evecs_world *world, const evecs_event *event,
                                           const Route *route) {
    if (UNLIKELY(route->has_newcomers)) evecs__charge_newcomers(world, route->archetype);
    return evecs__run_general(world, begin(world, event, route), event);
}

// The rest of a fire that has matches. Only the records of `found` are used.
INLINE const evecs_outcome *run_warm(evecs_world *world, const evecs_event *event,
                                     const Route *route, Form form, const Participant *found,
                                     Matches matches, uint64_t *words) {
    Fire *fire = begin(world, event, route);
    point_roles(&world->store, &world->matching, fire, route, form, found);
    return run_listeners(world, fire, form, matches, words);
}

// For one word that is a call of its own, so that a fire which nobody hears saves no registers.
typedef const evecs_outcome *RunWord(evecs_world *world, const evecs_event *event,
                                     const Route *route, uint64_t bits, const Record *third);

INLINE const evecs_outcome *run_word(evecs_world *world, const evecs_event *event,
                                     const Route *route, uint64_t bits, const Record *third,
                                     Form form) {
    const Record *records = world->store.entities.records;
    Participant found[] = {[ROLE_SOURCE].record = &records[(uint32_t)event->source],
                           [ROLE_TARGET].record = &records[(uint32_t)event->target],
                           [THIRD_ROLE].record = third};
    return run_warm(world, event, route, form, found, (Matches){route->all, bits}, NULL);
}

// ANDs the event's mask with that of the entity in each role, and calls those that are left.
INLINE const evecs_outcome *fire_warm(evecs_world *world, const evecs_event *event,
                                      const Route *route, evecs_id source, evecs_id target,
                                      Form form, RunWord *run) {
    static const evecs_outcome unheard;
    Participant few[THIRD_ROLE + 1], *found = form.roles ? few : world->matching.participants;
    world->fires.last_event++;
    if (!find_participants(&world->store, (Subject){source, target, event, NULL}, route, form,
                           found))
        return fire_general(world, event, route);
    if (run) {
        uint64_t bits = matching_word(route, false, form, found, 0);
        if (!bits) return &unheard;
        // A lone listener is known before the masks are, and its call need not wait for them.
        if (route->lone)
            return run(world, event, route, route->first_words[false],
                       form.roles > THIRD_ROLE ? few[THIRD_ROLE].record : NULL);
        return run(world, event, route, bits,
                   form.roles > THIRD_ROLE ? few[THIRD_ROLE].record : NULL);
    }
    uint64_t words[MOST_WORDS];
    Matches matches = gather_words(route, false, form, found, 0, route->words, words);
    return matches.left ? run_warm(world, event, route, form, found, matches, words) : &unheard;
}

#define COMPILE_RUN(function, name, roles)                                                         \
    NOINLINE const evecs_outcome *function(evecs_world *world, const evecs_event *event,           \
                                           const Route *route, uint64_t bits,                      \
                                           const Record *third) {                                  \
        return run_word(world, event, route, bits, third, (Form){name, roles, 1});                 \
    }
#define COMPILE_FORM(function, name, roles, words, run)                                            \
    const evecs_outcome *function(evecs_world *world, const evecs_event *event,                    \
                                  const Route *route, evecs_id source, evecs_id target) {          \
        return fire_warm(world, event, route, source, target, (Form){name, roles, words}, run);    \
    }

COMPILE_RUN(run_plain, FORM_PLAIN, THIRD_ROLE)
COMPILE_RUN(run_event_link, FORM_EVENT_LINK, THIRD_ROLE + 1)
COMPILE_RUN(run_far_role, FORM_FAR_ROLE, THIRD_ROLE + 1)
INLINE COMPILE_FORM(fire_plain, FORM_PLAIN, THIRD_ROLE, 1, run_plain)
NOINLINE COMPILE_FORM(fire_event_link, FORM_EVENT_LINK, THIRD_ROLE + 1, 1, run_event_link)
NOINLINE COMPILE_FORM(fire_far_role, FORM_FAR_ROLE, THIRD_ROLE + 1, 1, run_far_role)
NOINLINE COMPILE_FORM(fire_many_words, FORM_MANY_WORDS, THIRD_ROLE, 0, NULL)
NOINLINE COMPILE_FORM(fire_many_roles, FORM_MANY_ROLES, 0, 0, NULL)

INLINE const evecs_outcome *take_route(evecs_world *world, const evecs_event *event,
                                       const Route *route, evecs_id source, evecs_id target) {
    if (LIKELY(route->form == FORM_PLAIN)) return fire_plain(world, event, route, source, target);
    if (route->form == FORM_EVENT_LINK) return fire_event_link(world, event, route, source, target);
    if (route->form == FORM_FAR_ROLE) return fire_far_role(world, event, route, source, target);
    if (route->form == FORM_MANY_WORDS) return fire_many_words(world, event, route, source, target);
    if (route->form == FORM_MANY_ROLES) return fire_many_roles(world, event, route, source, target);
    world->fires.last_event++;
    return fire_general(world, event, route);
}

const evecs_outcome *evecs__take_route(evecs_world *world, const evecs_event *event,
                                       const Route *route) {
    return take_route(world, event, route, event->source, event->target);
}

// An event of a shape that has passed the checks before goes straight to its route.
const evecs_outcome *evecs_fire_shaped(evecs_world *world, const evecs_event *event, uint64_t shape,
                                       evecs_id source, evecs_id target) {
    const Route *route = memo_entry(&world->matching.shortcuts, shape)->answer.pointer;
    if (UNLIKELY(!route || world->store.core.depth >= world->fires.shortcut_depth))
        return evecs__fire_checked(world, event);
    return take_route(world, event, route, source, target);
}

evecs_outcome(evecs_fire)(evecs_world *world, const evecs_event *event) {
    return evecs_fire_inline(world, event);
}
