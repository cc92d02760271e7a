// The listeners that a fire judges one by one, since masks do not cover them: those bound to its
// participants, those too new for its route, and those that have moved in the order since it began.
#include "listeners/fire/matches.h"
#include "listeners/world.h"

INLINE evecs_why judge(Store *store, const Fire *fire, const Listener *listener,
                       Location *locations, size_t *term) {
    const Rule *rule = &listener->rule;
    if (rule->disabled) return EVECS_DISABLED;
    locations[0] = locate_event(store, fire);
    if (listener->entity && own_link(fire, listener->role) != listener->entity)
        return EVECS_BOUND_ELSEWHERE;
    locate_paths(store, fire, rule->pattern, locations);
    *term = failing_term(rule->pattern, locations);
    if (*term < rule->pattern->term_count) return EVECS_TERM_FAILS;

    ComponentId kind = fire->announced ? evecs__lifecycle_kind(&store->core, fire->archetype) : 0;
    bool heard = hears(listener, fire->cancelled) &&
                 (!fire->ctx.dry_run || rule->position.stage == EVECS_EDIT) &&
                 (!kind || evecs__names_kind(rule->pattern, kind));
    return heard ? EVECS_RUNS : EVECS_NOT_HEARD;
}

evecs_why evecs__judge(evecs_world *world, const Fire *fire, const Listener *listener,
                       Location *locations, size_t *term) {
    return judge(&world->store, fire, listener, locations, term);
}

INLINE bool would_run(const Fire *fire, const Listener *listener) {
    Location locations[EVECS_MAX_PATHS + 1];
    size_t term;
    return listener->rule.enrolled &&
           (!listener->key || archetype_has(fire->archetype, listener->key)) &&
           judge(store_of(fire->ctx.world), fire, listener, locations, &term) == EVECS_RUNS;
}

static bool comes_before(const Position *turn, const Single *best) {
    return !best->listener || compare_positions(turn, best->turn) < 0;
}

// Those that were added during this fire have no turn in it, and so can wait to be sorted in.
static bool needs_sorting(const evecs_world *world, const Fire *fire, const Singles *singles) {
    if (singles->ordering != world->rules.orderings) return true;
    return singles->sorted < arrlenu(singles->rules) && singles->oldest_unsorted < fire->ctx.event;
}

static void search(Fire *fire, Singles *singles, const Position *passed, Single *best) {
    const evecs_world *world = fire->ctx.world;
    if (UNLIKELY(needs_sorting(world, fire, singles))) evecs__singles_sort(world, singles);
    size_t count = singles->sorted;
    size_t at = passed ? evecs__count_through(singles->rules, sizeof(Rule *), count, passed) : 0;
    while (at < count && comes_before(&singles->rules[at]->position, best)) {
        Listener *listener = as_listener(singles->rules[at++]);
        if (listener->since >= fire->ctx.event || !would_run(fire, listener)) continue;
        *best = (Single){listener, &listener->rule.position, best->listener};
    }
    best->others |= at < count;
}

static int latest_first(const void *a, const void *b) {
    return compare_positions(&((const OldTurn *)b)->position, &((const OldTurn *)a)->position);
}

static void search_old_turns(Fire *fire, const Position *passed, Single *best) {
    if (fire->old_turns_unsorted)
        qsort(fire->old_turns, arrlenu(fire->old_turns), sizeof(OldTurn), latest_first);
    fire->old_turns_unsorted = false;
    while (arrlenu(fire->old_turns) && passed &&
           compare_positions(&arrlast(fire->old_turns).position, passed) <= 0)
        (void)arrpop(fire->old_turns);
    for (size_t i = arrlenu(fire->old_turns); i--;) {
        const OldTurn *old = &fire->old_turns[i];
        best->others = true;
        if (!comes_before(&old->position, best)) return;
        if (would_run(fire, old->listener)) *best = (Single){old->listener, &old->position, true};
    }
}

void evecs__next_single(Fire *fire, const Route *route, const Position *passed, Single *next) {
    evecs_world *world = fire->ctx.world;
    Matching *matching = &world->matching;
    *next = (Single){0};
    for (size_t role = ROLE_SOURCE; role < route->roles; role++) {
        const Participant *found = &matching->participants[role];
        if (found->record->match_index & HAS_BOUND_LISTENERS &&
            (role < THIRD_ROLE || step_in(route, role).from == ROLE_EVENT))
            search(fire, &matching->bound[details_of(&world->store, found->id).bound], passed,
                   next);
    }
    if (UNLIKELY(route->has_newcomers)) {
        FOR_KEYS(key, route->archetype) {
            search(fire, &matching->keyed[key]->newcomers, passed, next);
        }
    }
    if (UNLIKELY(arrlenu(fire->old_turns))) search_old_turns(fire, passed, next);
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
