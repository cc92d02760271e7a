// Building an event archetype's list of candidate listeners, and dropping it when they change.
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

// Returns whether the term's field is the one cell that a Fetch reads.
static bool plan_fetch(evecs_world *world, const Term *term, uint32_t role, uint32_t size,
                       Fetch *fetch) {
    ComponentId component = required_by(term);
    if (!component || role >= QUICK_ROLES) return false;
    fetch->role = (uint8_t)role;
    if (role == ROLE_EVENT) {
        fetch->start = component;
        return component > EVECS_TARGET;
    }
    fetch->start = evecs__start_for(world, component);
    fetch->size = (uint16_t)size;
    return fetch->start && size <= UINT16_MAX;
}

// The first equal array that was asked about, so that a fire reads few of them.
static const uint32_t *shared_sizes(Memo *known, const Pattern *pattern) {
    uint64_t hash = 1;
    for (size_t i = 0; i < pattern->term_count; i++)
        hash = hash * 0x100000001b3U + pattern->sizes[i];
    const uint32_t *sizes = memo_entry(known, hash | 1)->answer.pointer;
    if (sizes && !memcmp(sizes, pattern->sizes, sizeof pattern->sizes)) return sizes;
    evecs__memo_put(known, hash | 1, (Answer){.pointer = (void *)pattern->sizes});
    return pattern->sizes;
}

static void add_candidate(evecs_world *world, Candidates *candidates, Rule *rule, Memo *sizes) {
    const Pattern *pattern = rule->pattern;
    uint32_t index = rule->hint = (uint32_t)arrlenu(candidates->all);
    uint32_t roles[EVECS_MAX_PATHS + 1] = {ROLE_EVENT};
    for (size_t i = 1; i < pattern->path_count; i++) {
        Path path = pattern->paths[i];
        path.from = roles[path.from];
        roles[i] = role_for(candidates, path);
    }

    Candidate candidate = {rule, rule->user, rule->run, shared_sizes(sizes, pattern),
                           .plan = index};
    uint32_t count = 0;
    for (uint32_t i = 0; i < pattern->term_count; i++) {
        const Term *term = &pattern->terms[i];
        uint32_t role = roles[term->path];
        if (term->demand != MAY_HAVE) arrput(candidates->roles[role].asks, ((Ask){*term, index}));
        if (!pattern->sizes[i] || (!i && candidates->lead)) continue;
        Fetch fetch = {.field = (uint8_t)i};
        if (count < QUICK_FIELDS && plan_fetch(world, term, role, pattern->sizes[i], &fetch))
            candidate.fetches[count++] = fetch;
        else candidate.plan = NO_PLAN;
    }
    // With nothing to repeat, the padding fills a field that has no data.
    if (!count) candidate.fetches[0].field = 1;
    for (size_t i = count; i < QUICK_FIELDS; i++) candidate.fetches[i] = candidate.fetches[0];

    const Candidate *previous = index ? &candidates->all[index - 1] : NULL;
    if (previous && candidate.plan != NO_PLAN && previous->plan != NO_PLAN &&
        previous->sizes == candidate.sizes &&
        !memcmp(previous->fetches, candidate.fetches, sizeof candidate.fetches))
        candidate.plan = previous->plan;
    candidates->fetch_count =
        MAX(candidates->fetch_count, candidate.plan == NO_PLAN ? QUICK_FIELDS : count);
    arrput(candidates->all, candidate);
}

static ComponentId find_lead(Rule **rules) {
    ComponentId lead = 0;
    for (size_t i = 0; i < arrlenu(rules); i++) {
        const Pattern *pattern = rules[i]->pattern;
        if (!pattern->term_count || !pattern->sizes[0]) continue;
        ComponentId first = pattern->terms[0].path ? 0 : required_by(&pattern->terms[0]);
        if (first <= EVECS_TARGET || (lead && first != lead)) return 0;
        lead = first;
    }
    return lead;
}

static Candidates *new_candidates(evecs_world *world, const ComponentId *keys) {
    Rule **rules = NULL;
    for (size_t i = 0; i < arrlenu(keys); i++) {
        RuleList *list = &world->kinds[keys[i]]->listeners;
        evecs__list_tidy(list);
        FOR_RULES(rule, list) if (!rule->disabled) arrput(rules, rule);
    }
    if (arrlenu(keys) > 1) evecs__sort_rules(rules);

    Candidates *candidates = evecs__zalloc(sizeof *candidates);
    arrput(candidates->roles, (Role){0});
    role_for(candidates, (Path){.link = EVECS_SOURCE});
    role_for(candidates, (Path){.link = EVECS_TARGET});
    size_t count = arrlenu(rules), words = MAX((count + 63) / 64, 1);
    candidates->words = (uint32_t)words;
    candidates->spare = evecs__zalloc(3 * words * sizeof(uint64_t));
    candidates->hearing[false] = candidates->spare + words;
    candidates->hearing[true] = candidates->spare + 2 * words;
    arrsetcap(candidates->all, count);
    candidates->lead = find_lead(rules);
    Memo sizes = {0};
    evecs__memo_clear(&sizes);
    for (size_t i = 0; i < count; i++) {
        add_candidate(world, candidates, rules[i], &sizes);
        for (size_t cancelled = 0; cancelled < 2; cancelled++)
            candidates->hearing[cancelled][i / 64] |= (uint64_t)hears(rules[i], cancelled)
                                                      << i % 64;
    }
    arrfree(rules);
    free(sizes.entries);

    candidates->bytes =
        sizeof *candidates + count * sizeof(Candidate) + 3 * words * sizeof(uint64_t);
    for (size_t role = 0; role < arrlenu(candidates->roles); role++)
        candidates->bytes += sizeof(Role) + arrcap(candidates->roles[role].asks) * sizeof(Ask);
    return candidates;
}

static bool has_listeners(const Kind *kind) {
    return arrlenu(kind->listeners.rules) > kind->listeners.gaps;
}

// Archetypes whose components key the same listeners share their candidates, and so their masks.
static Candidates *candidates_for(evecs_world *world, const Archetype *event) {
    ComponentId *keys = NULL;
    char *key = NULL;
    if (has_listeners(world->kinds[0])) arrput(keys, 0);
    for (uint32_t i = 0; i < event->component_count; i++)
        if (has_listeners(world->kinds[event->components[i]])) arrput(keys, event->components[i]);
    for (size_t i = 0; i < arrlenu(keys); i++)
        for (size_t shift = 0; shift < 16; shift += 4)
            arrput(key, (char)('a' + (keys[i] >> shift & 15)));
    arrput(key, '\0');

    Candidates *candidates = shget(world->candidates, key);
    if (!candidates) {
        candidates = new_candidates(world, keys);
        shput(world->candidates, key, candidates);
        candidates->key = shgetp(world->candidates, key)->key;
    }
    arrfree(keys);
    arrfree(key);
    return candidates;
}

static void free_candidates(evecs_world *world, Candidates *candidates) {
    evecs__drop_masks(world, candidates);
    (void)shdel(world->candidates, candidates->key);
    for (size_t role = 0; role < arrlenu(candidates->roles); role++)
        arrfree(candidates->roles[role].asks);
    arrfree(candidates->roles);
    arrfree(candidates->all);
    arrfree(candidates->routes);
    free(candidates->spare);
    free(candidates);
}

static void connect(evecs_world *world, Route *route) {
    const Archetype *event = route->archetype;
    Candidates *candidates = route->candidates = candidates_for(world, event);
    route->slot = arrlenu(candidates->routes);
    arrput(candidates->routes, route);

    route->accepts = evecs__realloc(route->accepts, candidates->words * sizeof(uint64_t));
    evecs__build_mask(candidates, ROLE_EVENT, event, route->accepts);
    ComponentId kind = evecs__lifecycle_kind(&world->store.core, event);
    for (size_t i = 0; kind && i < arrlenu(candidates->all); i++)
        if (!evecs__names_kind(candidates->all[i].rule->pattern, kind))
            route->accepts[i / 64] &= ~((uint64_t)1 << i % 64);
    route->own = route->accepts[0] & candidates->hearing[false][0];
    evecs__publish(candidates, route);
}

static void disconnect(evecs_world *world, Route *route) {
    Candidates *candidates = route->candidates;
    if (!candidates) return;
    Route *last = arrpop(candidates->routes);
    if (last != route) candidates->routes[last->slot = route->slot] = last;
    route->candidates = NULL;
    route->profiles = 0;
    route->stride = 2;
    if (!arrlenu(candidates->routes)) free_candidates(world, candidates);
}

Route *evecs__route(evecs_world *world, Archetype *event) {
    Route *route = event->route;
    if (UNLIKELY(!route)) {
        route = event->route = evecs__zalloc(sizeof *route);
        route->archetype = event;

        arrput(world->kinds[0]->routes, route);
        for (uint32_t i = 0; i < event->component_count; i++) {
            Kind *kind = world->kinds[event->components[i]];
            arrput(kind->routes, route);
            kind->fired = true;
        }
    }
    if (UNLIKELY(!route->candidates)) connect(world, route);
    return route;
}

void evecs__invalidate(evecs_world *world, ComponentId key) {
    Kind *kind = world->kinds[key];
    for (size_t i = 0; i < arrlenu(kind->routes); i++) disconnect(world, kind->routes[i]);
    world->store.version++;
}

void evecs__free_routes(evecs_world *world) {
    evecs__invalidate(world, 0);
    Route **routes = world->kinds[0]->routes;
    for (size_t i = 0; i < arrlenu(routes); i++) {
        routes[i]->archetype->route = NULL;
        free(routes[i]->accepts);
        free(routes[i]);
    }
    for (size_t id = 0; id < arrlenu(world->kinds); id++) arrfree(world->kinds[id]->routes);
    evecs__memo_clear(&world->shortcuts);
}

void evecs__release_archetypes(evecs_world *world, bool (*goes)(const Archetype *archetype)) {
    if (arrlenu(world->kinds[0]->routes) > MOST_ROUTES) evecs__free_routes(world);
    Archetype **all = world->store.holding[0];
    size_t free_before = arrlenu(world->free_profiles);
    for (size_t i = 0; i < arrlenu(all); i++)
        if (all[i]->profile && goes(all[i])) arrput(world->free_profiles, all[i]->profile);
    // Those numbers will stand for other archetypes.
    if (arrlenu(world->free_profiles) > free_before)
        for (size_t i = 0; i < shlenu(world->candidates); i++)
            evecs__drop_masks(world, world->candidates[i].value);
}
