// Which listeners come next in a fire, as the world stands now.
#include "listeners/world.h"

#include "listeners/fire/matches.h"

evecs_why evecs__judge(evecs_world *world, Fire *fire, const Rule *listener, Location *locations,
                       size_t *term) {
    const Store *store = &world->store;
    if (listener->disabled) return EVECS_DISABLED;
    locations[0] = locate_event(&world->store, fire);
    if (listener->entity && link_at(store, &locations[0], listener->role) != listener->entity)
        return EVECS_BOUND_ELSEWHERE;
    evecs__locate_paths(store, listener->pattern, locations);
    *term = evecs__failing_term(listener->pattern, locations);
    if (*term < listener->pattern->term_count) return EVECS_TERM_FAILS;

    ComponentId kind = fire->announced ? evecs__lifecycle_kind(&store->core, fire->archetype) : 0;
    bool heard = hears(listener, fire->cancelled) &&
                 (!fire->ctx.dry_run || listener->position.stage == EVECS_EDIT) &&
                 (!kind || evecs__names_kind(listener->pattern, kind));
    return heard ? EVECS_RUNS : EVECS_NOT_HEARD;
}

static bool would_run(evecs_world *world, Fire *fire, const Rule *listener) {
    Location locations[EVECS_MAX_PATHS + 1];
    size_t term;
    return listener->enrolled && listener->born < fire->ctx.event &&
           evecs__judge(world, fire, listener, locations, &term) == EVECS_RUNS;
}

size_t evecs__count_through(const void *rules, size_t stride, size_t count, const Rule *rule) {
    size_t low = 0;
    for (size_t high = rule ? count : 0; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (runs_before(rule, *(Rule *const *)((const char *)rules + middle * stride)))
            high = middle;
        else low = middle + 1;
    }
    return low;
}

size_t evecs__candidates_through(const Candidates *candidates, const Rule *rule) {
    size_t count = candidates->count;
    if (!rule || !count) return 0;
    if (rule->hint < count && candidates->all[rule->hint].rule == rule) return rule->hint + 1;
    return evecs__count_through(&candidates->all->rule, sizeof(Candidate), count, rule);
}

// The next of these sorted listeners that matches, if it comes before `next`; else `next`.
static Rule *next_among(evecs_world *world, Fire *fire, Rule **listeners, Rule *next) {
    size_t count = arrlenu(listeners);
    for (size_t i = evecs__count_through(listeners, sizeof(Rule *), count, rule_in(fire));
         i < count; i++) {
        if (next && !runs_before(listeners[i], next)) break;
        if (would_run(world, fire, listeners[i])) return listeners[i];
    }
    return next;
}

// The next that matches, of the listeners that masks do not cover: newcomers, and those bound to an
// entity that the event links to.
static Rule *next_unlisted(evecs_world *world, Fire *fire, const Location *event) {
    const Store *store = &world->store;
    const Archetype *archetype = event->archetype;
    Rule *next = NULL;
    for (uint32_t i = 0; i <= archetype->component_count; i++) {
        ComponentId id = i ? archetype->components[i - 1] : 0;
        if (world->matching.newcomers) {
            evecs__charge_newcomers(world, id);
            next = next_among(world, fire, world->matching.keyed[id]->newcomers, next);
        }
        if (!id || !store->core.components[id]->info.link) continue;
        evecs_id entity = link_at(store, event, id);
        if (!(details_of(store, entity).traits & BOUND)) continue;
        RuleList *list = evecs__bound_to(world, entity);
        evecs__list_tidy(list);
        next = next_among(world, fire, list->rules, next);
    }
    return next;
}

INLINE const uint64_t *mask_of(evecs_world *world, Candidates *candidates, size_t role,
                               Archetype *archetype) {
    if (UNLIKELY(archetype->match_index >= candidates->indexes))
        return evecs__mask(world, candidates, role, archetype);
    const uint64_t *mask = kept_mask(candidates, role, archetype->match_index);
    return LIKELY(*mask != UNKNOWN_MASK) ? mask : evecs__mask(world, candidates, role, archetype);
}

// Notes where a role's values are, unless some have no column. Also lets the next fire be quick.
INLINE void place_role(evecs_world *world, Fire *fire, Matches *matches, size_t role,
                       const Location *location) {
    Store *store = &world->store;
    Record *record = record_in(&store->entities, location->id);
    const Archetype *table = location->archetype;
    uint32_t row = location->row;
    if (record && record->table == LIMBO) {
        const Staged *staged = &store->staged[record->row];
        table = staged->values ? NULL : staged->home;
        row = staged->row;
    } else if (record && !record->match_index && (record->table || !location->id)) {
        record->match_index = table->match_index;
    } else if (!record && table->index != NOWHERE) {
        table = NULL;
    }
    if (table && table->match_index && role < QUICK_ROLES)
        place(world, &fire->ctx, role, table->match_index, row);
    else matches->placed = false;
}

// Sets the matches to the matches among the candidates from `start` up to `end`, or a first part of
// them. Returns whether there are any.
INLINE bool match_range(evecs_world *world, const Fire *fire, size_t *start, size_t end,
                        Matches *matches) {
    Candidates *candidates = matches->route->candidates;
    size_t first = matches->first_word = *start / 64;
    end = MIN(end, (first + MATCH_WORDS) * 64);
    size_t words = matches->words = (end + 63) / 64 - first;
    uint64_t *bits = matches->bits, any = 0;
    const uint64_t *mask = matches->route->accepts[fire->cancelled] + first;
    for (size_t i = 0; i < words; i++) bits[i] = mask[i];
    bits[0] &= ~(uint64_t)0 << *start % 64;
    if (end % 64) bits[words - 1] &= ((uint64_t)1 << end % 64) - 1;
    for (size_t i = 0; i < words; i++) any |= bits[i];
    // After a cancel there is often nobody left. At the start, the masks are wanted for the next
    // fire.
    for (size_t role = ROLE_SOURCE; (any || !rule_in(fire)) && role < matches->route->roles;
         role++) {
        mask = mask_of(world, candidates, role, world->fires.locations[role].archetype) + first;
        any = 0;
        for (size_t i = 0; i < words; i++) any |= bits[i] &= mask[i];
    }
    *start = end;
    return any;
}

static Rule *next_in_old_order(evecs_world *world, Fire *fire) {
    while (arrlenu(fire->remaining)) {
        Rule *listener = arrpop(fire->remaining);
        if (would_run(world, fire, listener)) return listener;
    }
    return NULL;
}

void evecs__next_listeners(evecs_world *world, Fire *fire, Matches *matches) {
    if (UNLIKELY(world->rules.unordered)) evecs__order_rules(world);
    matches->words = 0;
    if (UNLIKELY(fire->frozen)) {
        matches->last = next_in_old_order(world, fire);
        matches->more = matches->last;
        return;
    }
    Location event = locate_event(&world->store, fire);
    Rule *unlisted = hmlenu(world->matching.bound) || world->matching.newcomers
                         ? next_unlisted(world, fire, &event)
                         : NULL;
    const Route *route = event.archetype->route;
    if (UNLIKELY(!route || !route->candidates)) route = evecs__route(world, event.archetype);
    matches->route = route;
    const Candidates *candidates = route->candidates;
    size_t roles = arrlenu(candidates->roles);
    arrreach(world->fires.locations, roles - 1);
    Location *locations = world->fires.locations;
    locations[ROLE_EVENT] = event;
    locations[ROLE_SOURCE] = locate(&world->store, fire->ctx.source);
    locations[ROLE_TARGET] = locate(&world->store, fire->ctx.target);
    for (size_t role = FIRST_FAR_ROLE; role < roles; role++) {
        const Path *path = &candidates->roles[role].path;
        locations[role] = follow(&world->store, path, &locations[path->from], NULL);
    }

    size_t at = evecs__candidates_through(candidates, rule_in(fire));
    size_t end = unlisted ? evecs__candidates_through(candidates, unlisted) : candidates->count;
    bool found = false;
    // Even an empty list gets its masks, so that its next fire can be quick.
    if (!end)
        for (size_t role = ROLE_SOURCE; role < roles; role++)
            mask_of(world, route->candidates, role, locations[role].archetype);
    while (at < end && !found) found = match_range(world, fire, &at, end, matches);
    matches->placed = !fire->ctx.dry_run;
    if (found || !rule_in(fire)) {
        for (size_t role = ROLE_SOURCE; role < roles; role++)
            place_role(world, fire, matches, role, &locations[role]);
    }
    matches->last = at >= end ? unlisted : NULL;
    matches->more = at < end || unlisted;
}

// The order is about to change. Each fire in flight lists who is still to come in the present one.
void evecs__freeze_fires(evecs_world *world) {
    for (Fire *fire = world->fires.current; fire; fire = fire->outer) {
        if (fire->frozen || !rule_in(fire)) continue;
        Rule **later = NULL;
        for (size_t i = 0; i < hmlenu(world->rules.by_handle); i++) {
            Rule *rule = world->rules.by_handle[i].value;
            if (!is_system(rule) && runs_before(rule_in(fire), rule)) arrput(later, rule);
        }
        evecs__sort_rules(later);
        for (size_t i = arrlenu(later); i--;) arrput(fire->remaining, later[i]);
        arrfree(later);
        fire->frozen = fire->dirty = true;
        matches_may_have_changed(&world->store);
    }
}
