// From evecs_fire, at the bottom, to the loop. A route names the form of the loop that suits it:
// the same steps, compiled for a known number of roles and words.
#include "listeners/fire/general.h"
#include "listeners/fire/loop.h"

// Makes the event an entity, with the values that the firer lends.
INLINE Fire *begin(evecs_world *world, const evecs_event *event, const Route *route) {
    Fire *fire = world->fires.by_depth[world->store.core.depth];
    if (UNLIKELY(fire->leftovers & route->minds)) evecs__clear_leftovers(world, fire, event);
    fire->archetype = route->archetype;
    fire->ctx.source = event->source;
    fire->ctx.target = event->target;
    void **values = fire->values;
    for (size_t i = 0; i < 3; i++) values[event->with[i].component] = event->with[i].data;
    enter_fire(world, fire, world->fires.last_event);
    return fire;
}

const evecs_outcome *evecs__run_general(evecs_world *world, Fire *fire, const evecs_event *event) {
    uint64_t words[MOST_WORDS];
    fire->ctx.origin = NULL;
    if (UNLIKELY(world->matching.originals)) evecs__keep_originals(world, fire);
    if (UNLIKELY(fire->watched)) evecs__begin_watching(world, fire);
    Matches matches = evecs__match_rest(fire, words);
    if (UNLIKELY(fire->bereft)) return evecs__refuse_stale(world, fire, event);
    return run_listeners(world, fire, GENERAL_FORM, matches, words);
}

// Each form is compiled into one of these. The two ids are the event's own, passed in registers.
#define FIRE_FUNCTION(function)                                                                    \
    const evecs_outcome *function(evecs_world *world, const evecs_event *event, evecs_id source,   \
                                  const Route *route, evecs_id target)

NOINLINE FIRE_FUNCTION(fire_general) {
    (void)source, (void)target;
    if (UNLIKELY(route->has_newcomers)) evecs__charge_newcomers(world, route->archetype);
    return evecs__run_general(world, begin(world, event, route), event);
}

// For a source, a target and one word, where there may be singles too.
INLINE const evecs_outcome *fire_with_singles(evecs_world *world, const evecs_event *event,
                                              const Route *route, FormName name) {
    Form form = {name, THIRD_ROLE, 1, true};
    Participant found[THIRD_ROLE];
    Subject subject = {event->source, event->target, event, NULL};
    if (!find_participants(world, subject, route, form, found))
        return fire_general(world, event, 0, route, 0);
    Fire *fire = begin(world, event, route);
    if (name == FORM_SEARCHED && world->matching.originals) evecs__keep_originals(world, fire);
    point_roles(world, fire, route, form, found);
    Search search = {
        &world->store, &world->matching, world->rules.orderings, fire, route, found, {0}};
    Matches matches = next_matches(search, form, NULL);
    return run_listeners(world, fire, GENERAL_FORM, matches, NULL);
}

// What the plain forms try next: the source or the target may have listeners bound.
NOINLINE FIRE_FUNCTION(fire_bound) {
    (void)source, (void)target;
    return fire_with_singles(world, event, route, FORM_PLAIN);
}

static FIRE_FUNCTION(fire_searched) {
    (void)source, (void)target;
    return fire_with_singles(world, event, route, FORM_SEARCHED);
}

static const evecs_outcome unheard;

// The rest of a fire that has matches.
INLINE const evecs_outcome *run_warm(evecs_world *world, const evecs_event *event,
                                     const Route *route, Form form, Participant *found,
                                     Matches matches, uint64_t *words) {
    if (!sift(world, route, form, found, &matches.left))
        return fire_general(world, event, 0, route, 0);
    if (UNLIKELY(!matches.left)) return &unheard;
    Fire *fire = begin(world, event, route);
    point_roles(world, fire, route, form, found);
    return run_listeners(world, fire, form, matches, words);
}

// Where most fires match nobody, that is a call of its own, so that they need save no registers.
typedef const evecs_outcome *RunWord(evecs_world *world, const evecs_event *event,
                                     const Route *route, uint64_t bits, const Record *target,
                                     const Record *last);

#define RUN_WORD(function, form)                                                                   \
    NOINLINE const evecs_outcome *function(evecs_world *world, const evecs_event *event,           \
                                           const Route *route, uint64_t bits,                      \
                                           const Record *target, const Record *last) {             \
        const Record *source = (form).roles == THIRD_ROLE                                          \
                                   ? last                                                          \
                                   : &world->store.entities.records[(uint32_t)event->source];      \
        Participant found[] = {{0}, {.record = source}, {.record = target}, {.record = last}};     \
        return run_warm(world, event, route, form, found, (Matches){route->all, bits}, NULL);      \
    }

// ANDs the event's mask with that of the entity in each role, and calls those that are left.
INLINE const evecs_outcome *fire_warm(evecs_world *world, const evecs_event *event,
                                      const Route *route, evecs_id source, evecs_id target,
                                      Form form, RunWord *run) {
    Participant few[THIRD_ROLE + 1], *found = form.roles ? few : world->matching.participants;
    Subject subject = {source, target, event, NULL};
    if (!find_participants(world, subject, route, form, found))
        return (form.roles == THIRD_ROLE && form.words == 1 ? fire_bound : fire_general)(
            world, event, 0, route, 0);
    uint64_t many[MOST_WORDS], *words = form.words == 1 ? NULL : many;
    Matches matches = {route->all,
                       words ? gather_words(route, false, form, found, 0, route->words, words)
                             : matching_word(route, false, form, found, 0)};
    if (run ? LIKELY(!matches.left) : UNLIKELY(!matches.left)) return &unheard;
    if (run)
        return run(world, event, route, matches.left, found[ROLE_TARGET].record,
                   found[form.roles == THIRD_ROLE ? ROLE_SOURCE : THIRD_ROLE].record);
    // A lone listener is known before the masks are, and its call need not wait for them.
    if (form.name == FORM_LONE) matches.left = route->first_words[false];
    return run_warm(world, event, route, form, found, matches, words);
}

#define PLAIN ((Form){FORM_PLAIN, THIRD_ROLE, 1, false})
#define LONE ((Form){FORM_LONE, THIRD_ROLE, 1, false})
#define EVENT_LINK ((Form){FORM_EVENT_LINK, THIRD_ROLE + 1, 1, false})
#define FAR_ROLE ((Form){FORM_FAR_ROLE, THIRD_ROLE + 1, 1, false})
#define MANY_WORDS ((Form){FORM_MANY_WORDS, THIRD_ROLE, 0, false})
#define MANY_ROLES ((Form){FORM_MANY_ROLES, 0, 0, false})
#define WARM(form, run) return fire_warm(world, event, route, source, target, form, run)

RUN_WORD(run_plain, PLAIN)
RUN_WORD(run_event_link, EVENT_LINK)
RUN_WORD(run_far_role, FAR_ROLE)
NOINLINE FIRE_FUNCTION(fire_plain) { WARM(PLAIN, run_plain); }
static FIRE_FUNCTION(fire_lone) { WARM(LONE, NULL); }
NOINLINE FIRE_FUNCTION(fire_event_link) { WARM(EVENT_LINK, run_event_link); }
static FIRE_FUNCTION(fire_far_role) { WARM(FAR_ROLE, run_far_role); }
static FIRE_FUNCTION(fire_many_words) { WARM(MANY_WORDS, NULL); }
static FIRE_FUNCTION(fire_many_roles) { WARM(MANY_ROLES, NULL); }

INLINE FIRE_FUNCTION(take_route) {
    static FIRE_FUNCTION((*const forms[])) = {
        [FORM_GENERAL] = fire_general,       [FORM_LONE] = fire_lone,
        [FORM_SEARCHED] = fire_searched,     [FORM_FAR_ROLE] = fire_far_role,
        [FORM_MANY_WORDS] = fire_many_words, [FORM_MANY_ROLES] = fire_many_roles};
    world->fires.last_event++;
    if (LIKELY(route->form == FORM_PLAIN)) return fire_plain(world, event, source, route, target);
    if (route->form == FORM_EVENT_LINK) return fire_event_link(world, event, source, route, target);
    return forms[route->form](world, event, source, route, target);
}

const evecs_outcome *evecs__take_route(evecs_world *world, const evecs_event *event,
                                       const Route *route) {
    return take_route(world, event, event->source, route, event->target);
}

NOINLINE const evecs_outcome *fire_long(evecs_world *world, const evecs_event *event) {
    uint32_t depth = world->store.core.depth;
    if (!event || depth >= world->fires.shortcut_depth) return evecs__fire_checked(world, event);
    LongShape shape = long_shape_of(event);
    if (!shape.more) return evecs__fire_checked(world, event);
    const Route *route =
        memo_entry(&world->matching.shortcuts, hash_of_shape(shape))->answer.pointer;
    if (!route || route->long_shape.with != shape.with || route->long_shape.more != shape.more)
        return evecs__fire_checked(world, event);
    lend_more(world->fires.by_depth[depth], event);
    return take_route(world, event, event->source, route, event->target);
}

// An event of a shape that has passed the checks before goes straight to its route.
const evecs_outcome *evecs_fire_shaped(evecs_world *world, const evecs_event *event,
                                       evecs_id source, uint64_t shape, evecs_id target) {
    const MemoEntry *shortcut = memo_entry(&world->matching.shortcuts, shape);
    if (UNLIKELY(shortcut->key != shape || world->store.core.depth >= world->fires.shortcut_depth))
        return fire_long(world, event);
    ASSUME(event); // the shape of NULL has no shortcut
    return take_route(world, event, source, shortcut->answer.pointer, target);
}

evecs_outcome(evecs_fire)(evecs_world *world, const evecs_event *event) {
    return evecs_fire_inline(world, event);
}
