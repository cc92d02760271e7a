// The quick path of a fire: AND the masks of the event and of the entities in its roles, and call
// the listeners whose bits are left. Anything unusual goes to dispatch.c, as does the rest of a
// fire once a listener has changed something.
#include "listeners/quick.h"

// How far a quick fire got.
typedef enum Progress { FINISHED, NOT_BEGUN, DISTURBED } Progress;

typedef struct Result {
    Progress progress;
    uint32_t ran;
} Result;

// The fire. It is compiled once for each common count of roles and of words in a mask.
INLINE Result fire(evecs_world *world, const evecs_event *event, const Route *route, size_t roles,
                   size_t words) {
    const Record *records[QUICK_ROLES];
    const uint64_t *masks[QUICK_ROLES];
    if (!find_roles(&world->store, event, route, roles, words, records, masks))
        return (Result){NOT_BEGUN, 0};

    uint64_t matches = route->own;
    for (size_t role = ROLE_SOURCE; role < roles; role++) matches &= *masks[role];
    if (words == 1 && !matches) return (Result){FINISHED, 0};

    Quick quick = {.world = world, .route = route};
    if (!begin(&quick, event)) return (Result){NOT_BEGUN, 0};
    for (size_t role = ROLE_SOURCE; role < roles; role++)
        place(world, &quick.frame->ctx, role, records[role]->profile, records[role]->row);

    bool unchanged =
        words == 1 ? call_word(&quick, matches) : call_words(&quick, masks, roles, words);
    if (!unchanged) return (Result){DISTURBED, quick.ran};
    leave_fire(world, quick.frame);
    return (Result){FINISHED, quick.ran};
}

NOINLINE Result fire_one_far(evecs_world *world, const evecs_event *event, const Route *route) {
    return fire(world, event, route, FIRST_FAR_ROLE + 1, 1);
}

NOINLINE Result fire_many(evecs_world *world, const evecs_event *event, const Route *route) {
    return fire(world, event, route, FIRST_FAR_ROLE, route->words);
}

NOINLINE Result fire_any_form(evecs_world *world, const evecs_event *event, const Route *route) {
    return fire(world, event, route, route->roles, route->words);
}

INLINE Result try_quickly(evecs_world *world, const evecs_event *event) {
    if (UNLIKELY(!event || world->store.core.depth >= world->quick_depth) || !is_simple(event))
        return (Result){NOT_BEGUN, 0};
    const Route *route = memo_entry(&world->shortcuts, shape_of(event))->answer.pointer;
    if (UNLIKELY(!route)) return (Result){NOT_BEGUN, 0};
    if (LIKELY(route->form == FORM_PLAIN)) return fire(world, event, route, FIRST_FAR_ROLE, 1);
    if (route->form == FORM_ONE_FAR) return fire_one_far(world, event, route);
    return route->form == FORM_MANY ? fire_many(world, event, route)
                                    : fire_any_form(world, event, route);
}

evecs_outcome evecs_fire(evecs_world *world, const evecs_event *event) {
    Result result = try_quickly(world, event);
    if (LIKELY(result.progress == FINISHED)) return (evecs_outcome){.ran = result.ran};
    if (result.progress == NOT_BEGUN) return evecs__dispatch(world, event);
    return evecs__finish_fire(world, world->frame, result.ran);
}
