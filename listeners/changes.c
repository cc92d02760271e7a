// Keeping the candidates true as listeners come and go. Rebuilding a long list for each would make
// a game that does that between fires quadratic, so a leaver is struck off, and a newcomer is
// matched by itself until that has cost as much as a rebuild.
#include "listeners/world.h"

enum { CHEAP_REBUILD = 128, MOST_NEWCOMERS = 1024, LONG_WAY_COST = 4 };

static void republish(const evecs_world *world, const Kind *kind) {
    for (size_t i = 0; i < arrlenu(kind->routes); i++)
        if (kind->routes[i]->candidates) evecs__publish(world, kind->routes[i]);
}

void evecs__invalidate(evecs_world *world, ComponentId key) {
    Kind *kind = world->kinds[key];
    world->newcomers -= arrlenu(kind->newcomers);
    while (arrlenu(kind->newcomers)) arrpop(kind->newcomers)->newcomer = false;
    for (size_t i = 0; i < arrlenu(kind->routes); i++) evecs__disconnect(world, kind->routes[i]);
    world->store.version++;
}

static size_t rebuild_cost(const Kind *kind) {
    size_t cost = 0;
    for (size_t i = 0; i < arrlenu(kind->routes); i++) {
        const Candidates *candidates = kind->routes[i]->candidates;
        if (candidates && candidates->routes[0] == kind->routes[i]) cost += candidates->count;
    }
    return cost;
}

void evecs__admit(evecs_world *world, Rule *listener) {
    Kind *kind = world->kinds[listener->key];
    size_t count = arrlenu(kind->newcomers);
    if (!count) kind->patience = rebuild_cost(kind);
    if (kind->patience <= CHEAP_REBUILD || count == MOST_NEWCOMERS) {
        evecs__invalidate(world, listener->key);
        return;
    }
    size_t at = evecs__count_through(kind->newcomers, sizeof(Rule *), count, listener);
    arrinsert(kind->newcomers, at, listener);
    listener->newcomer = true;
    world->newcomers++;
    if (!count) republish(world, kind);
    world->store.version++;
}

void evecs__charge_newcomers(evecs_world *world, ComponentId key) {
    Kind *kind = world->kinds[key];
    size_t cost = arrlenu(kind->newcomers) + LONG_WAY_COST;
    if (!arrlenu(kind->newcomers)) return;
    if (kind->patience > cost + CHEAP_REBUILD) kind->patience -= cost;
    else evecs__invalidate(world, key);
}

void evecs__strike_off(evecs_world *world, Rule *listener) {
    Kind *kind = world->kinds[listener->key];
    world->store.version++;
    if (listener->newcomer) {
        size_t after = evecs__count_through(kind->newcomers, sizeof(Rule *),
                                            arrlenu(kind->newcomers), listener);
        arrdel(kind->newcomers, after - 1);
        listener->newcomer = false;
        world->newcomers--;
        if (!arrlenu(kind->newcomers)) republish(world, kind);
        return;
    }
    bool worn = false;
    for (size_t i = 0; listener->listings && i < arrlenu(kind->routes); i++) {
        Route *route = kind->routes[i];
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
