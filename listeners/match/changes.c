// Keeping the candidates true as listeners come, go and move. Rebuilding a long list for each would
// make a game that does that between fires quadratic, so a leaver is struck off, and a newcomer is
// matched by itself until that has cost as much as a rebuild.
#include "listeners/world.h"

// Costs are counted in candidates built.
enum { CHEAP_REBUILD = 128, MOST_NEWCOMERS = 1024, GENERAL_FORM_COST = 4 };

void evecs__invalidate(evecs_world *world, ComponentId key) {
    Keyed *keyed = world->matching.keyed[key];
    evecs__singles_clear(&keyed->newcomers);
    for (size_t i = 0; i < arrlenu(keyed->routes); i++) evecs__disconnect(world, keyed->routes[i]);
    matches_may_have_changed(&world->store);
}

// The candidates of the key's route at `index`, if it is their first route.
static Candidates *candidates_once(const Keyed *keyed, size_t index) {
    Candidates *candidates = keyed->routes[index]->candidates;
    return candidates && !keyed->routes[index]->slot ? candidates : NULL;
}

static size_t size_of(const Candidates *candidates) {
    return candidates->count + (candidates->index ? arrlenu(candidates->index->rules) : 0);
}

static size_t rebuild_cost(const Keyed *keyed) {
    size_t cost = 0;
    for (size_t i = 0; i < arrlenu(keyed->routes); i++)
        if (candidates_once(keyed, i)) cost += size_of(candidates_once(keyed, i));
    return cost;
}

static void admit(evecs_world *world, Listener *listener) {
    Keyed *keyed = world->matching.keyed[listener->key];
    size_t count = arrlenu(keyed->newcomers.rules);
    if (!count) keyed->budget = rebuild_cost(keyed);
    if (keyed->budget <= CHEAP_REBUILD || count == MOST_NEWCOMERS) {
        evecs__invalidate(world, listener->key);
        return;
    }
    evecs__singles_add(&keyed->newcomers, listener);
    if (!count) evecs__publish_all(world, keyed->routes);
}

void evecs__charge_newcomers(evecs_world *world, const Archetype *event) {
    FOR_KEYS(key, event) {
        Keyed *keyed = world->matching.keyed[key];
        size_t count = arrlenu(keyed->newcomers.rules), cost = count + GENERAL_FORM_COST;
        if (count && keyed->budget > cost + CHEAP_REBUILD) keyed->budget -= cost;
        else if (count) evecs__invalidate(world, (ComponentId)key);
    }
}

static void strike_off(evecs_world *world, const Listener *listener) {
    const Rule *rule = &listener->rule;
    const Keyed *keyed = world->matching.keyed[listener->key];
    bool worn = false;
    for (size_t i = 0; rule->listings && i < arrlenu(keyed->routes); i++) {
        Route *route = keyed->routes[i];
        if (!route->candidates) continue;
        if (route->candidates->index) route->candidates->index->any_struck = true;
        size_t after =
            evecs__count_through(route->all, sizeof(Candidate), route->count, &rule->position);
        bool listed = after && route->all[after - 1].rule == rule;
        if (listed) {
            clear_bit(route->accepts[false], after - 1);
            clear_bit(route->accepts[true], after - 1);
            evecs__publish(world, route);
        }
        if (!route->slot && (listed || route->candidates->index))
            worn |= 4 * ++route->candidates->struck > size_of(route->candidates);
    }
    if (worn) evecs__invalidate(world, listener->key);
}

void evecs__listener_switched(evecs_world *world, Listener *listener) {
    const Rule *rule = &listener->rule;
    Keyed *keyed = world->matching.keyed[listener->key];
    matches_may_have_changed(&world->store);
    if (listener->entity) return;
    if (!listener->single) {
        if (rule->enrolled && !rule->disabled) admit(world, listener);
        else strike_off(world, listener);
    } else if (!rule->enrolled) {
        evecs__singles_remove(&keyed->newcomers);
        if (!arrlenu(keyed->newcomers.rules)) evecs__publish_all(world, keyed->routes);
    }
}

void evecs__listener_moving(evecs_world *world, Listener *listener) {
    evecs__keep_old_turn(world, listener);
    listener->since = world->matching.latest_change = world->fires.last_event;
    matches_may_have_changed(&world->store);
    if (listener->entity) return;
    Keyed *keyed = world->matching.keyed[listener->key];
    keyed->listeners.unsorted = true;
    if (!keyed->moved) arrput(world->matching.moved, listener->key);
    keyed->moved = true;
}

static bool is_in_order(const Candidates *candidates) {
    if (candidates && candidates->index) return false;
    for (size_t i = 1; candidates && i < candidates->count; i++)
        if (!runs_before(candidates->all[i - 1].rule, candidates->all[i].rule)) return false;
    return true;
}

// A move seldom takes a listener past another that hears the same events.
void evecs__check_candidates(evecs_world *world) {
    while (arrlenu(world->matching.moved)) {
        ComponentId key = arrpop(world->matching.moved);
        Keyed *keyed = world->matching.keyed[key];
        keyed->moved = false;
        for (size_t i = 0; i < arrlenu(keyed->routes); i++)
            if (!is_in_order(candidates_once(keyed, i))) evecs__invalidate(world, key);
    }
}
