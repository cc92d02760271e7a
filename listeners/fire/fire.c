// The quick path of a fire: AND the masks of the event and of the entities in its roles, and call
// the listeners whose bits are left. Anything unusual goes to dispatch.c, as does the rest of a
// fire once a listener has changed something.
#include "listeners/world.h"

#include "listeners/fire/quick.h"

// How far a quick fire got: the listeners that ran if it finished, else one of these less that
// number.
enum { NOT_BEGUN = -1, DISTURBED = -2 };

// The fire. It is compiled once for each common count of roles and of words in a mask.
INLINE int64_t fire(evecs_world *world, const evecs_event *event, const Route *route, size_t roles,
                    size_t words) {
    const Record *records[QUICK_ROLES];
    const uint64_t *masks[QUICK_ROLES];
    if (!find_roles(&world->store, event, route, roles, words, records, masks)) return NOT_BEGUN;

    uint64_t matches = route->own;
    for (size_t role = ROLE_SOURCE; role < roles; role++) matches &= *masks[role];
    if (words == 1 && !matches) return 0;

    Quick quick = {.world = world, .route = route};
    if (!begin(&quick, event)) return NOT_BEGUN;
    for (size_t role = ROLE_SOURCE; role < roles; role++)
        place(world, &quick.fire->ctx, role, records[role]->match_index, records[role]->row);

    bool unchanged =
        words == 1 ? call_word(&quick, matches) : call_words(&quick, masks, roles, words);
    if (!unchanged) return DISTURBED - (int64_t)quick.ran;
    leave_fire(world, quick.fire);
    return quick.ran;
}

NOINLINE int64_t fire_plain(evecs_world *world, const evecs_event *event, const Route *route) {
    return fire(world, event, route, FIRST_FAR_ROLE, 1);
}

NOINLINE int64_t fire_one_far(evecs_world *world, const evecs_event *event, const Route *route) {
    return fire(world, event, route, FIRST_FAR_ROLE + 1, 1);
}

NOINLINE int64_t fire_many(evecs_world *world, const evecs_event *event, const Route *route) {
    return fire(world, event, route, FIRST_FAR_ROLE, route->words);
}

NOINLINE int64_t fire_any_form(evecs_world *world, const evecs_event *event, const Route *route) {
    return fire(world, event, route, route->roles, route->words);
}

int64_t evecs_fire_quickly(evecs_world *world, const evecs_event *event, uint64_t shape) {
    const Route *route = memo_entry(&world->fires.shortcuts, shape)->answer.pointer;
    if (UNLIKELY(!route || world->store.core.depth >= world->fires.quick_depth)) return NOT_BEGUN;
    if (LIKELY(route->form == FORM_PLAIN)) return fire_plain(world, event, route);
    if (route->form == FORM_ONE_FAR) return fire_one_far(world, event, route);
    return route->form == FORM_MANY ? fire_many(world, event, route)
                                    : fire_any_form(world, event, route);
}

evecs_outcome evecs_fire_slowly(evecs_world *world, const evecs_event *event, int64_t progress) {
    if (progress == NOT_BEGUN) return evecs__dispatch(world, event);
    return evecs__finish_fire(world, world->fires.current, (uint32_t)(DISTURBED - progress));
}

evecs_outcome(evecs_fire)(evecs_world *world, const evecs_event *event) {
    return evecs_fire_inline(world, event);
}
