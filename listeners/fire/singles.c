// Judging one listener by itself, and the rarer sources of those that a fire has to.
#include "listeners/fire/general.h"

#include "listeners/world.h"

static evecs_why judge_without_values(evecs_world *world, const Fire *fire,
                                      const Listener *listener, Location *locations, size_t *term) {
    Store *store = &world->store;
    const Rule *rule = &listener->rule;
    if (rule->disabled) return EVECS_DISABLED;
    if (!is_its_entity(fire, listener)) return EVECS_BOUND_ELSEWHERE;
    locations[0] = locate_event(store, fire);
    locate_paths(store, fire, rule->pattern, locations);
    *term = failing_term(rule->pattern, locations);
    if (*term < rule->pattern->term_count) return EVECS_TERM_FAILS;
    ComponentId kind =
        is_lifecycle(fire) ? evecs__lifecycle_kind(&store->core, fire->archetype) : 0;
    bool named = !kind || evecs__names_kind(rule->pattern, kind);
    return named && is_its_moment(fire, listener) ? EVECS_RUNS : EVECS_NOT_HEARD;
}

evecs_why evecs__judge_fully(evecs_world *world, const Fire *fire, const Listener *listener,
                             Location *locations, size_t *term) {
    const Pattern *pattern = listener->rule.pattern;
    evecs_why why = judge_without_values(world, fire, listener, locations, term);
    if (why != EVECS_RUNS || !pattern->judged) return why;
    *term = evecs__failing_value(&world->store, pattern, locations);
    return *term < pattern->term_count ? EVECS_TERM_FAILS : why;
}

bool evecs__would_run(const Fire *fire, const Listener *listener) {
    Location locations[EVECS_MAX_PATHS + 1];
    size_t term;
    return listener->rule.enrolled &&
           (!listener->key || archetype_has(fire->archetype, listener->key) ||
            listener->rule.pattern->judged) &&
           judge_without_values(fire->ctx.world, fire, listener, locations, &term) == EVECS_RUNS;
}

static int latest_first(const void *a, const void *b) {
    return compare_positions(&((const OldTurn *)b)->position, &((const OldTurn *)a)->position);
}

static Single search_old_turns(Fire *fire, const Position *passed, Single best) {
    if (fire->old_turns_unsorted)
        evecs_sort(fire->old_turns, arrlenu(fire->old_turns), sizeof(OldTurn), latest_first);
    fire->old_turns_unsorted = false;
    while (arrlenu(fire->old_turns) && passed &&
           compare_positions(&arrlast(fire->old_turns).position, passed) <= 0)
        (void)arrpop(fire->old_turns);
    for (size_t i = arrlenu(fire->old_turns); i--;) {
        const OldTurn *old = &fire->old_turns[i];
        best.others = true;
        if (!comes_before(&old->position, best)) break;
        if (evecs__would_run(fire, old->listener))
            return (Single){old->listener, &old->position, true, NULL};
    }
    return best;
}

// An event's route is without the listeners of a component that it has lost, but not all need it.
static Single search_for_originals(Search search, Single best) {
    const Fire *fire = search.fire;
    for (size_t i = 0; i < arrlenu(fire->removed); i++) {
        if (!search.store->core.components[fire->removed[i]]->originals) continue;
        RuleList *list = &search.matching->keyed[fire->removed[i]]->listeners;
        evecs__list_tidy(list);
        best = search_sorted(search, list->rules, arrlenu(list->rules), false, best);
    }
    return best;
}

Single evecs__search_rarer_singles(const Search *given, Single best) {
    Search search = *given;
    const Route *route = search.route;
    for (size_t role = THIRD_ROLE; role < route->roles; role++)
        if (step_in(route, role).from == ROLE_EVENT)
            best = search_bound(search, GENERAL_FORM, role, best);
    if (arrlenu(search.fire->removed)) best = search_for_originals(search, best);
    if (route->has_newcomers) {
        FOR_KEYS(key, route->archetype) {
            best = search_singles(search, &search.matching->keyed[key]->newcomers, best);
        }
    }
    return arrlenu(search.fire->old_turns) ? search_old_turns(search.fire, search.passed.turn, best)
                                           : best;
}

void evecs__keep_old_turn(evecs_world *world, Listener *listener) {
    OldTurn old = {listener, listener->rule.position};
    for (Fire *fire = world->fires.current; fire; fire = fire->outer) {
        if (fire->ctx.event <= listener->since) continue;
        if (listener_in(fire) == listener) fire->old_turn = old.position;
        arrput(fire->old_turns, old);
        fire->old_turns_unsorted = true;
    }
}
