// Building an event archetype's route and its list of candidate listeners.
#include "listeners/world.h"

// Past this many, routes go at the next collection of archetypes, and are made again on use.
enum { MOST_ROUTES = 1 << 15 };

bool evecs__names_kind(const Pattern *pattern, ComponentId kind) {
    for (const Term *term = pattern->terms; term < pattern->terms + pattern->term_count; term++)
        for (size_t i = 0; !term->path && term->demand != MUST_LACK && i < term->components.count;
             i++)
            if (term->components.ids[i] == kind) return true;
    return false;
}

ComponentId evecs__lifecycle_kind(const Core *core, const Archetype *event) {
    for (uint32_t i = 0; i < event->component_count; i++)
        if (core->components[event->components[i]]->info.lifecycle) return event->components[i];
    return 0;
}

static uint32_t role_for(Candidates *candidates, Path path) {
    uint32_t role = ROLE_SOURCE;
    for (; role < arrlenu(candidates->roles); role++) {
        const Path *known = &candidates->roles[role].path;
        if (known->from == path.from && same_step(known, &path)) return role;
    }
    arrput(candidates->roles, ((Role){.path = path}));
    return role;
}

// Returns whether a fetch can read the field: one cell, which is sure to be there.
static bool plan_fetch(evecs_world *world, const Pattern *pattern, size_t term, uint32_t role,
                       evecs_fetch *fetches) {
    ComponentId component = required_by(&pattern->terms[term]);
    if (!component || term >= EVECS_FETCHES || !pattern->resolved[term] || role >= QUICK_ROLES)
        return false;
    uint16_t start = role == ROLE_EVENT ? component : evecs__start_for(world, component);
    fetches[term] = fetch_from(role, start, pattern->sizes[term]);
    return role == ROLE_EVENT ? component > EVECS_TARGET : start != 0;
}

static void add_asks(Role *role, const Term *term, uint32_t candidate) {
    bool wanted = term->demand == MUST_HAVE;
    if (term->demand == MAY_HAVE) return;
    if (wanted && !required_by(term)) arrput(role->choices, ((Choice){term, candidate}));
    else
        for (size_t i = 0; i < term->components.count; i++)
            arrput(role->asks, ((Ask){candidate, term->components.ids[i], wanted}));
}

static void add_candidate(evecs_world *world, Candidates *candidates, Rule *rule) {
    const Pattern *pattern = rule->pattern;
    uint32_t index = rule->hint = (uint32_t)candidates->count++;
    uint32_t roles[EVECS_MAX_PATHS + 1] = {ROLE_EVENT};
    for (size_t i = 1; i < pattern->path_count; i++) {
        Path path = pattern->paths[i];
        path.from = roles[path.from];
        roles[i] = role_for(candidates, path);
    }

    rule->listings++;
    Candidate *candidate = &candidates->all[index];
    *candidate = (Candidate){.rule = rule, .user = rule->user, .run = rule->run};
    for (uint32_t i = 0; i < pattern->term_count; i++) {
        uint32_t role = roles[pattern->terms[i].path];
        add_asks(&candidates->roles[role], &pattern->terms[i], index);
        if (pattern->sizes[i] && !plan_fetch(world, pattern, i, role, candidate->fetches))
            candidate->run = evecs__resolve_and_run;
    }
}

static bool is_listed(const Rule *listener) {
    return listener->enrolled && !listener->disabled && !listener->newcomer;
}

static Candidates *new_candidates(evecs_world *world, const ComponentId *keys) {
    Rule **rules = NULL;
    for (size_t i = 0; i < arrlenu(keys); i++) {
        RuleList *list = &world->matching.keyed[keys[i]]->listeners;
        evecs__list_tidy(list);
        FOR_RULES(rule, list) if (is_listed(rule)) arrput(rules, rule);
    }
    if (arrlenu(keys) > 1) evecs__sort_rules(rules);

    Candidates *candidates = evecs_zalloc(sizeof *candidates);
    arrput(candidates->roles, (Role){0});
    role_for(candidates, (Path){.link = EVECS_SOURCE});
    role_for(candidates, (Path){.link = EVECS_TARGET});
    size_t count = arrlenu(rules), words = MAX((count + 63) / 64, 1);
    candidates->words = (uint32_t)words;
    candidates->spare = evecs_zalloc(words * sizeof(uint64_t));
    candidates->block = evecs_realloc(NULL, (count + 1) * sizeof(Candidate));
    candidates->all = (Candidate *)(void *)(candidates->block +
                                            -(uintptr_t)candidates->block % sizeof(Candidate));
    for (size_t i = 0; i < count; i++) add_candidate(world, candidates, rules[i]);
    arrfree(rules);

    candidates->bytes = sizeof *candidates + count * sizeof(Candidate) + words * sizeof(uint64_t);
    for (size_t role = 0; role < arrlenu(candidates->roles); role++)
        candidates->bytes += sizeof(Role) + arrcap(candidates->roles[role].asks) * sizeof(Ask);
    return candidates;
}

static bool has_listeners(const Keyed *keyed) {
    return arrlenu(keyed->listeners.rules) > keyed->listeners.gaps;
}

// Archetypes whose components key the same listeners share their candidates, and so their masks.
static Candidates *candidates_for(evecs_world *world, const Archetype *event) {
    ComponentId *keys = NULL;
    char *key = NULL;
    if (has_listeners(world->matching.keyed[0])) arrput(keys, 0);
    for (uint32_t i = 0; i < event->component_count; i++)
        if (has_listeners(world->matching.keyed[event->components[i]]))
            arrput(keys, event->components[i]);
    for (size_t i = 0; i < arrlenu(keys); i++)
        for (size_t shift = 0; shift < 16; shift += 4)
            arrput(key, (char)('a' + (keys[i] >> shift & 15)));
    arrput(key, '\0');

    Candidates *candidates = shget(world->matching.candidates, key);
    if (!candidates) {
        candidates = new_candidates(world, keys);
        shput(world->matching.candidates, key, candidates);
        candidates->key = shgetp(world->matching.candidates, key)->key;
    }
    arrfree(keys);
    arrfree(key);
    return candidates;
}

// A listener that is running reads its fields by its candidate's fetches.
static bool is_in_use(const evecs_world *world, const Candidates *candidates) {
    for (const Fire *fire = world->fires.current; fire; fire = fire->outer)
        if (within(fire->ctx.fetches, candidates->all, candidates->count * sizeof(Candidate)))
            return true;
    return false;
}

static void free_candidates(evecs_world *world, Candidates *candidates) {
    evecs__drop_masks(world, candidates);
    (void)shdel(world->matching.candidates, candidates->key);
    for (size_t role = 0; role < arrlenu(candidates->roles); role++) {
        arrfree(candidates->roles[role].asks);
        arrfree(candidates->roles[role].choices);
    }
    arrfree(candidates->roles);
    for (size_t i = 0; i < candidates->count; i++) {
        Rule *rule = candidates->all[i].rule;
        if (!--rule->listings && rule->discarded) evecs__rule_discard(rule);
    }
    if (is_in_use(world, candidates)) free_when_settled(&world->store, candidates->block);
    else free(candidates->block);
    arrfree(candidates->routes);
    free(candidates->spare);
    free(candidates);
}

static void connect(evecs_world *world, Route *route) {
    const Archetype *event = route->archetype;
    Candidates *candidates = route->candidates = candidates_for(world, event);
    route->slot = arrlenu(candidates->routes);
    arrput(candidates->routes, route);

    size_t words = candidates->words, count = candidates->count;
    uint64_t *accepts = route->accepts[false] =
        evecs_realloc(route->accepts[false], 2 * words * sizeof *accepts);
    evecs__build_mask(candidates, ROLE_EVENT, event, accepts);
    for (size_t i = count; i < words * 64; i++) clear_bit(accepts, i);
    route->accepts[true] = memcpy(accepts + words, accepts, words * sizeof *accepts);
    ComponentId kind = evecs__lifecycle_kind(&world->store.core, event);
    for (size_t i = 0; i < count; i++) {
        const Rule *listener = candidates->all[i].rule;
        bool named = is_listed(listener) && (!kind || evecs__names_kind(listener->pattern, kind));
        if (!named || !hears(listener, false)) clear_bit(route->accepts[false], i);
        if (!named || !hears(listener, true)) clear_bit(route->accepts[true], i);
    }

    evecs__publish(world, route);
}

void evecs__disconnect(evecs_world *world, Route *route) {
    Candidates *candidates = route->candidates;
    if (!candidates) return;
    Route *last = arrpop(candidates->routes);
    if (last != route) candidates->routes[last->slot = route->slot] = last;
    route->candidates = NULL;
    route->indexes = 0;

    if (!arrlenu(candidates->routes)) free_candidates(world, candidates);
}

Route *evecs__route(evecs_world *world, Archetype *event) {
    Route *route = event->route;
    if (UNLIKELY(!route)) {
        route = event->route = evecs_zalloc(sizeof *route);
        route->archetype = event;
        arrput(world->matching.keyed[0]->routes, route);
        for (uint32_t i = 0; i < event->component_count; i++) {
            Keyed *keyed = world->matching.keyed[event->components[i]];
            arrput(keyed->routes, route);
            keyed->fired = true;
        }
    }
    if (UNLIKELY(!route->candidates)) connect(world, route);
    return route;
}

void evecs__free_routes(evecs_world *world) {
    evecs__invalidate(world, 0);
    Route **routes = world->matching.keyed[0]->routes;
    for (size_t i = 0; i < arrlenu(routes); i++) {
        routes[i]->archetype->route = NULL;
        free(routes[i]->accepts[false]);
        free(routes[i]);
    }
    for (size_t id = 0; id < arrlenu(world->matching.keyed); id++)
        arrfree(world->matching.keyed[id]->routes);
    evecs__memo_clear(&world->fires.shortcuts);
}

void evecs__release_archetypes(evecs_world *world, bool (*goes)(const Archetype *archetype)) {
    if (arrlenu(world->matching.keyed[0]->routes) > MOST_ROUTES) evecs__free_routes(world);
    Archetype **all = world->store.holding[0];
    size_t free_before = arrlenu(world->matching.free_indexes);
    for (size_t i = 0; i < arrlenu(all); i++)
        if (all[i]->match_index && goes(all[i]))
            arrput(world->matching.free_indexes, all[i]->match_index);
    // Those numbers will stand for other archetypes.
    for (size_t i = 0; i < shlenu(world->matching.candidates); i++) {
        const Candidates *candidates = world->matching.candidates[i].value;
        for (size_t k = free_before; k < arrlenu(world->matching.free_indexes); k++) {
            if (world->matching.free_indexes[k] >= candidates->indexes) continue;
            for (size_t role = ROLE_SOURCE; role < arrlenu(candidates->roles); role++)
                *kept_mask(candidates, role, world->matching.free_indexes[k]) = UNKNOWN_MASK;
        }
    }
}
