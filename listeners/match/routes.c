// Connecting an event's archetype to its candidates.
#include "listeners/world.h"

// Past this many, routes go at the next collection of archetypes, and are made again on use.
enum { MOST_ROUTES = 1 << 15 };

enum { SHORTCUT_SPARSENESS = 16, FEW_CROSSERS = 8 };

void evecs__matching_init(evecs_world *world) {
    sh_new_strdup(world->matching.candidates);
    // A shape that is not at its first choice costs each of its fires a mispredicted branch.
    world->matching.shortcuts.sparseness = SHORTCUT_SPARSENESS;
    evecs__memo_clear(&world->matching.shortcuts);
    evecs__start_indexes(world);
    world->matching.arbiter = evecs__new_arbiter(world);
}

void evecs__matching_free(Matching *matching) {
    for (size_t id = 0; id < arrlenu(matching->keyed); id++) {
        arrfree(matching->keyed[id]->listeners.rules);
        evecs_free(matching->keyed[id]);
    }
    arrfree(matching->keyed);
    evecs__free_arbiter(matching->arbiter);
    evecs_free(matching->starts);
    arrfree(matching->participants);
    arrfree(matching->bound);
    arrfree(matching->free_lists);
    arrfree(matching->crossing);
    evecs_free(matching->shortcuts.entries);
    shfree(matching->candidates);
    arrfree(matching->moved);
    arrfree(matching->indexes);
    for (size_t part = 0; part < PARTS; part++) shfree(matching->sets[part]);
}

static FormName form_of(const Route *route) {
    if (route->observed || route->has_newcomers || route->sifts_crossing ||
        route->words > MOST_WORDS)
        return FORM_GENERAL;
    if (route->searched)
        return route->roles == THIRD_ROLE && route->words == 1 ? FORM_SEARCHED : FORM_GENERAL;
    if (route->roles == THIRD_ROLE && route->words > 1) return FORM_MANY_WORDS;
    uint64_t accepted = route->first_words[false];
    if (route->roles == THIRD_ROLE)
        return accepted & (accepted - 1) || route->second_askers ? FORM_PLAIN : FORM_LONE;
    bool from_event = route->steps[0].from == ROLE_EVENT;
    if (route->roles > THIRD_ROLE + 1 || route->words > 1 || (from_event && route->steps[0].climbs))
        return FORM_MANY_ROLES;
    return from_event ? FORM_EVENT_LINK : FORM_FAR_ROLE;
}

void evecs__publish(const evecs_world *world, Route *route) {
    const Candidates *candidates = route->candidates;
    if (!candidates) return;
    route->observed = evecs__is_observed(world, route->archetype);
    route->has_newcomers = route->searched = false;
    route->request = 0;
    route->index = candidates->index;
    FOR_KEYS(key, route->archetype) {
        const Component *component = world->store.core.components[key];
        route->has_newcomers |= arrlenu(world->matching.keyed[key]->newcomers.rules) > 0;
        if (key && component->info.request)
            route->request = route->request ? SEVERAL_REQUESTS : (ComponentId)key;
        route->searched |= key && original_wanted_by(&world->store.core, component);
    }
    route->searched |= route->index || route->request;
    route->sifts_crossing =
        candidates->count > FEW_CROSSERS && (archetype_has(route->archetype, EVECS_ENTERED) ||
                                             archetype_has(route->archetype, EVECS_LEAVING));
    for (size_t sieve = 0; sieve < SIEVES; sieve++) {
        route->indexes[sieve] = candidates->masks[sieve].indexes;
        route->masks[sieve] = candidates->masks[sieve].kept;
    }
    route->second_askers = candidates->second_askers;
    route->second_part = (uint8_t)candidates->masks[SECOND_SIEVE].part;
    for (size_t i = 0; i < 2; i++) route->first_words[i] = route->accepts[i][0];
    route->all = candidates->all;
    route->count = (uint32_t)candidates->count;
    route->words = candidates->words;
    route->roles = (uint32_t)arrlenu(candidates->roles);
    for (size_t i = 0; i < MIN(route->roles - THIRD_ROLE, KEPT_STEPS); i++)
        route->steps[i] = step_to(route, THIRD_ROLE + i);
    route->form = (uint8_t)form_of(route);
}

void evecs__publish_all(const evecs_world *world, Route **routes) {
    for (size_t i = 0; i < arrlenu(routes); i++) evecs__publish(world, routes[i]);
}

static void connect(evecs_world *world, Route *route) {
    const Archetype *event = route->archetype;
    Candidates *candidates = route->candidates = evecs__candidates_for(world, event);
    route->slot = arrlenu(candidates->routes);
    arrput(candidates->routes, route);

    size_t words = candidates->words, count = candidates->count;
    uint64_t *accepts = route->accepts[false] =
        words == 1 ? route->first_words : evecs_realloc(NULL, 2 * words * sizeof *accepts);
    evecs__build_mask(candidates, ROLE_EVENT, event, WHOLE, accepts);
    for (size_t i = count; i < words * 64; i++) clear_bit(accepts, i);
    route->accepts[true] = memcpy(accepts + words, accepts, words * sizeof *accepts);
    ComponentId kind = evecs__lifecycle_kind(&world->store.core, event);
    for (size_t i = 0; i < count; i++) {
        const Rule *rule = candidates->all[i].rule;
        bool listed = rule->enrolled && !rule->disabled && !as_listener(rule)->single &&
                      (!kind || evecs__names_kind(rule->pattern, kind));
        if (!listed || !hears(as_listener(rule), false)) clear_bit(route->accepts[false], i);
        if (!listed || !hears(as_listener(rule), true)) clear_bit(route->accepts[true], i);
    }
    evecs__publish(world, route);
}

void evecs__disconnect(evecs_world *world, Route *route) {
    Candidates *candidates = route->candidates;
    if (!candidates) return;
    Route *last = arrpop(candidates->routes);
    if (last != route) candidates->routes[last->slot = route->slot] = last;
    if (route->words > 1) evecs_free(route->accepts[false]);
    route->candidates = NULL;
    route->form = FORM_GENERAL;
    if (!arrlenu(candidates->routes)) evecs__free_candidates(world, candidates);
}

Route *evecs__route(evecs_world *world, Archetype *event) {
    Route *route = event->route;
    if (!route) {
        route = event->route = evecs_aligned_new(sizeof *route);
        *route = (Route){.archetype = event};
        route->minds = event->managed ? LEFT_VALUES | LEFT_TEXT : LEFT_VALUES;
        FOR_KEYS(key, event) {
            arrput(world->matching.keyed[key]->routes, route);
            world->matching.keyed[key]->fired = true;
        }
    }
    if (!route->candidates) connect(world, route);
    return route;
}

void evecs__free_routes(evecs_world *world) {
    Keyed **keyed = world->matching.keyed;
    evecs__invalidate(world, 0);
    for (size_t i = 0; i < arrlenu(keyed[0]->routes); i++) {
        keyed[0]->routes[i]->archetype->route = NULL;
        evecs_aligned_free(keyed[0]->routes[i]);
    }
    for (size_t id = 0; id < arrlenu(keyed); id++) {
        evecs__singles_clear(&keyed[id]->newcomers);
        arrfree(keyed[id]->routes);
        keyed[id]->announcement = NULL;
    }
    evecs__memo_clear(&world->matching.shortcuts);
}

void evecs__before_collecting(Store *store) {
    Matching *matching = &world_of(store)->matching;
    if (arrlenu(matching->keyed[0]->routes) > MOST_ROUTES) evecs__free_routes(world_of(store));
    evecs__review_indexes(world_of(store));
}
