// Keeping the candidates true as listeners come and go. Rebuilding a long list for each would make
// a game that does that between fires quadratic, so a leaver is struck off, and a newcomer is
// matched by itself until that has cost as much as a rebuild.
#include "listeners/world.h"

enum { CHEAP_REBUILD = 128, MOST_NEWCOMERS = 1024, LONG_WAY_COST = 4 };

static void republish(const evecs_world *world, const Keyed *keyed) {
    for (size_t i = 0; i < arrlenu(keyed->routes); i++)
        if (keyed->routes[i]->candidates) evecs__publish(world, keyed->routes[i]);
}

void evecs__invalidate(evecs_world *world, ComponentId key) {
    Keyed *keyed = world->matching.keyed[key];
    world->matching.newcomers -= arrlenu(keyed->newcomers);
    while (arrlenu(keyed->newcomers)) arrpop(keyed->newcomers)->newcomer = false;
    for (size_t i = 0; i < arrlenu(keyed->routes); i++) evecs__disconnect(world, keyed->routes[i]);
    matches_may_have_changed(&world->store);
}

static size_t rebuild_cost(const Keyed *keyed) {
    size_t cost = 0;
    for (size_t i = 0; i < arrlenu(keyed->routes); i++) {
        const Candidates *candidates = keyed->routes[i]->candidates;
        if (candidates && candidates->routes[0] == keyed->routes[i]) cost += candidates->count;
    }
    return cost;
}

void evecs__admit(evecs_world *world, Rule *listener) {
    Keyed *keyed = world->matching.keyed[listener->key];
    size_t count = arrlenu(keyed->newcomers);
    if (!count) keyed->budget = rebuild_cost(keyed);
    if (keyed->budget <= CHEAP_REBUILD || count == MOST_NEWCOMERS) {
        evecs__invalidate(world, listener->key);
        return;
    }
    size_t at = evecs__count_through(keyed->newcomers, sizeof(Rule *), count, listener);
    arrinsert(keyed->newcomers, at, listener);
    listener->newcomer = true;
    world->matching.newcomers++;
    if (!count) republish(world, keyed);
    matches_may_have_changed(&world->store);
}

void evecs__charge_newcomers(evecs_world *world, ComponentId key) {
    Keyed *keyed = world->matching.keyed[key];
    size_t cost = arrlenu(keyed->newcomers) + LONG_WAY_COST;
    if (!arrlenu(keyed->newcomers)) return;
    if (keyed->budget > cost + CHEAP_REBUILD) keyed->budget -= cost;
    else evecs__invalidate(world, key);
}

void evecs__strike_off(evecs_world *world, Rule *listener) {
    Keyed *keyed = world->matching.keyed[listener->key];
    matches_may_have_changed(&world->store);
    if (listener->newcomer) {
        size_t after = evecs__count_through(keyed->newcomers, sizeof(Rule *),
                                            arrlenu(keyed->newcomers), listener);
        arrdel(keyed->newcomers, after - 1);
        listener->newcomer = false;
        world->matching.newcomers--;
        if (!arrlenu(keyed->newcomers)) republish(world, keyed);
        return;
    }
    bool worn = false;
    for (size_t i = 0; listener->listings && i < arrlenu(keyed->routes); i++) {
        Route *route = keyed->routes[i];
        Candidates *candidates = route->candidates;
        size_t after = candidates ? evecs__candidates_through(candidates, listener) : 0;
        if (!after || candidates->all[after - 1].rule != listener) continue;
        clear_bit(route->accepts[false], after - 1);
        clear_bit(route->accepts[true], after - 1);
        evecs__publish(world, route);
        if (route == candidates->routes[0]) worn |= 4 * ++candidates->struck > candidates->count;
    }
    if (worn) evecs__invalidate(world, listener->key);
}
