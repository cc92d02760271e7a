// Building the list of an event's candidate listeners, and what they ask of each role.
#include "listeners/world.h"

static uint32_t find_role(const Candidates *candidates, const Path *path) {
    uint32_t role = ROLE_SOURCE;
    while (role < arrlenu(candidates->roles) && (candidates->roles[role].path.from != path->from ||
                                                 !same_step(&candidates->roles[role].path, path)))
        role++;
    return role;
}

static uint32_t role_for(Candidates *candidates, Path path) {
    uint32_t role = find_role(candidates, &path);
    if (role == arrlenu(candidates->roles)) arrput(candidates->roles, ((Role){.path = path}));
    return role;
}

// How a listener can read a field by itself, if it is one component's cell; else 0.
static evecs_fetch plan_fetch(evecs_world *world, const Pattern *pattern, size_t index,
                              uint32_t role) {
    const Term *term = &pattern->terms[index];
    ComponentId component = term->components.first;
    // What an event lacks is left over from an earlier one.
    if (term->components.count > 1 || !has_plain_field(term) || index >= EVECS_FETCHES ||
        role >= RESOLVED || (role == ROLE_EVENT && !pattern->resolved[index]))
        return 0;
    uint16_t start = role == ROLE_EVENT ? component : evecs__start_for(world, component);
    size_t size = pattern->resolved[index] ? pattern->sizes[index] : 0;
    return start ? fetch_from(role, start, size) : 0;
}

// For a listener that can fetch all its fields.
static evecs_callback *gate_for(const Pattern *pattern) {
    bool quick = needs_every_test(pattern), numbers_alone = !pattern->originals;
    if (quick && pattern->crosses) return evecs__cross_and_run;
    for (uint32_t left = pattern->judged; left; left &= left - 1)
        quick &= lowest_bit(left) < EVECS_FETCHES && pattern->resolved[lowest_bit(left)];
    for (size_t i = 0; i < pattern->test_count; i++)
        numbers_alone &= pattern->tests[i].kind != EVECS_STRING;
    return !quick          ? evecs__resolve_and_run
           : numbers_alone ? evecs__test_numbers_and_run
                           : evecs__test_and_run;
}

// `roles` has that of each of the pattern's paths.
static Candidate plan_call(evecs_world *world, Rule *rule, const uint32_t *roles) {
    const Pattern *pattern = rule->pattern;
    Candidate call = {
        .rule = rule, .user = rule->user, .run = pattern->judged ? gate_for(pattern) : rule->run};
    for (size_t i = 0; i < pattern->term_count; i++) {
        if (!pattern->sizes[i]) continue;
        evecs_fetch fetch = plan_fetch(world, pattern, i, roles[pattern->terms[i].path]);
        if (!fetch && !pattern->terms[i].original) call.run = evecs__resolve_and_run;
        if (i < EVECS_FETCHES) call.fetches[i] = fetch ? fetch : pattern->resolved[i];
    }
    if (as_listener(rule)->handles && rule->position.stage == EVECS_EDIT)
        call.run = evecs__resolve_and_run;
    return call;
}

// Only the source and the target are the same role on every route.
void evecs__plan_call_alone(evecs_world *world, Listener *listener) {
    const Pattern *pattern = listener->rule.pattern;
    uint32_t roles[EVECS_MAX_PATHS + 1] = {ROLE_EVENT};
    listener->direct = true;
    for (size_t i = 1; i < pattern->path_count; i++) {
        const Path *path = &pattern->paths[i];
        if (path->from || path->link > EVECS_TARGET) roles[i] = RESOLVED;
        else roles[i] = path->link;
        listener->direct &= roles[i] != RESOLVED;
    }
    listener->alone = plan_call(world, &listener->rule, roles);
}

static Ask *ask_for(evecs_world *world, Role *role, uint32_t word, ComponentId component) {
    for (size_t i = arrlenu(role->asks); i-- && role->asks[i].word == word;)
        if (role->asks[i].component == component) return &role->asks[i];
    Ask ask = {.word = word,
               .component = component,
               .part = (uint8_t)part_with(&world->matching, component)};
    arrput(role->asks, ask);
    return &arrlast(role->asks);
}

static Part part_with_all(evecs_world *world, const AnyOf *components) {
    Part part = part_with(&world->matching, components->first);
    for (size_t i = 1; i < components->count; i++)
        if (part_with(&world->matching, components->ids[i]) != part) return WHOLE;
    return part;
}

static void add_term(evecs_world *world, Candidates *candidates, uint32_t role, const Term *term,
                     uint32_t candidate) {
    if (term->demand == MAY_HAVE) return;
    Role *asked = &candidates->roles[role];
    uint64_t bit = (uint64_t)1 << candidate % 64;
    Part part = part_with_all(world, &term->components);
    if (role != ROLE_EVENT && part != LASTING) candidates->second_askers |= bit;
    if (term->demand == MUST_LACK) {
        for (size_t i = 0; i < term->components.count; i++)
            ask_for(world, asked, candidate / 64, term->components.ids[i])->refuse |= bit;
    } else if (required_by(term)) {
        ask_for(world, asked, candidate / 64, required_by(term))->need |= bit;
    } else {
        arrput(asked->choices, ((Choice){term, candidate, part}));
        if (role != ROLE_EVENT && part == WHOLE) candidates->masks[SECOND_SIEVE].part = WHOLE;
    }
}

static void add_candidate(evecs_world *world, Candidates *candidates, Rule *rule) {
    const Pattern *pattern = rule->pattern;
    uint32_t index = (uint32_t)candidates->count++, roles[EVECS_MAX_PATHS + 1] = {ROLE_EVENT};
    for (size_t i = 1; i < pattern->path_count; i++) {
        Path path = pattern->paths[i];
        path.from = roles[path.from];
        roles[i] = role_for(candidates, path);
    }
    for (size_t i = 0; i < pattern->term_count; i++)
        add_term(world, candidates, roles[pattern->terms[i].path], &pattern->terms[i], index);
    candidates->all[index] = plan_call(world, rule, roles);
    if (candidates->index && rule->position.stage == EVECS_EDIT)
        candidates->all[index].run = evecs__run_and_probe;
    rule->listings++;
}

static Candidates *new_candidates(evecs_world *world, const ComponentId *keys) {
    Rule **rules = NULL;
    for (size_t i = 0; i < arrlenu(keys); i++) {
        RuleList *list = &world->matching.keyed[keys[i]]->listeners;
        evecs__list_tidy(list);
        FOR_RULES(rule, list)
        if (!rule->disabled && !as_listener(rule)->single) arrput(rules, rule);
    }
    if (arrlenu(keys) > 1) evecs__sort_rules(rules);

    Candidates *candidates = evecs_zalloc(sizeof *candidates);
    candidates->masks[FIRST_SIEVE].part = LASTING;
    candidates->masks[SECOND_SIEVE].part = PASSING;
    candidates->index = evecs__take_index(rules);
    arrput(candidates->roles, (Role){0});
    arrput(candidates->roles, ((Role){.path = {.link = EVECS_SOURCE}}));
    arrput(candidates->roles, ((Role){.path = {.link = EVECS_TARGET}}));
    size_t count = arrlenu(rules);
    candidates->words = (uint32_t)MAX((count + 63) / 64, 1);
    candidates->block = evecs_realloc(NULL, count * sizeof(Candidate) + CACHE_LINE);
    candidates->all =
        (Candidate *)(void *)(candidates->block + -(uintptr_t)candidates->block % CACHE_LINE);
    for (size_t i = 0; i < count; i++) add_candidate(world, candidates, rules[i]);
    arrfree(rules);
    return candidates;
}

// Each link is a role even if nobody asks about it: its entity may go, or have listeners bound.
static void add_links(evecs_world *world, Candidates *candidates, const Archetype *event) {
    size_t roles = arrlenu(candidates->roles);
    FOR_COLUMNS(column, event) {
        Path path = {.link = column->component};
        if (!world->store.core.components[path.link]->info.link ||
            find_role(candidates, &path) < arrlenu(candidates->roles))
            continue;
        evecs__drop_masks(world, candidates);
        role_for(candidates, path);
    }
    arrreach(world->matching.participants, arrlenu(candidates->roles));
    if (roles < arrlenu(candidates->roles)) evecs__publish_all(world, candidates->routes);
}

// Archetypes whose components key the same listeners share their candidates, and so their masks.
Candidates *evecs__candidates_for(evecs_world *world, const Archetype *event) {
    ComponentId *keys = NULL;
    char *text = NULL;
    FOR_KEYS(key, event) {
        const RuleList *listeners = &world->matching.keyed[key]->listeners;
        if (arrlenu(listeners->rules) == listeners->gaps) continue;
        arrput(keys, (ComponentId)key);
        spell_id(&text, key);
    }
    arrput(text, '\0');

    Candidates *candidates = shget(world->matching.candidates, text);
    if (!candidates) {
        candidates = new_candidates(world, keys);
        shput(world->matching.candidates, text, candidates);
        candidates->key = shgetp(world->matching.candidates, text)->key;
    }
    arrfree(keys);
    arrfree(text);
    add_links(world, candidates, event);
    return candidates;
}

size_t evecs__candidate_bytes(const Candidates *candidates) {
    size_t bytes = sizeof *candidates + candidates->count * sizeof(Candidate);
    for (size_t role = 0; role < arrlenu(candidates->roles); role++)
        bytes += sizeof(Role) + arrcap(candidates->roles[role].asks) * sizeof(Ask);
    const Index *index = candidates->index;
    if (index)
        bytes +=
            arrcap(index->rules) * sizeof(Rule *) + (index->buckets.mask + 1) * sizeof(MemoEntry);
    return bytes;
}

// A listener that is running reads its fields by its candidate, and its fire goes on from there.
static bool is_in_use(const evecs_world *world, const Candidates *candidates) {
    for (const Fire *fire = world->fires.current; fire; fire = fire->outer)
        if (within(call_in(fire), candidates->all, candidates->count * sizeof(Candidate)))
            return true;
    return false;
}

void evecs__free_candidates(evecs_world *world, Candidates *candidates) {
    evecs__drop_masks(world, candidates);
    (void)shdel(world->matching.candidates, candidates->key);
    for (size_t role = 0; role < arrlenu(candidates->roles); role++) {
        arrfree(candidates->roles[role].asks);
        arrfree(candidates->roles[role].choices);
    }
    arrfree(candidates->roles);
    for (size_t i = 0; i < candidates->count; i++) evecs__drop_listing(candidates->all[i].rule);
    evecs__free_index(world, candidates->index);
    if (is_in_use(world, candidates)) free_when_settled(&world->store, candidates->block);
    else evecs_free(candidates->block);
    arrfree(candidates->routes);
    for (size_t sieve = 0; sieve < SIEVES; sieve++) arrfree(candidates->masks[sieve].spare);
    evecs_free(candidates);
}
