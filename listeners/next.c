// Which listeners come next in a fire, as the world stands now.
#include "listeners/window.h"

evecs_why evecs__judge(evecs_world *world, Frame *frame, const Rule *listener, Spot *spots,
                       size_t *term) {
    const Store *store = &world->store;
    if (listener->disabled) return EVECS_DISABLED;
    spots[0] = event_spot(&world->store, frame);
    if (listener->entity && link_at(store, &spots[0], listener->role) != listener->entity)
        return EVECS_BOUND_ELSEWHERE;
    evecs__locate(store, listener->pattern, spots);
    *term = evecs__failing_term(listener->pattern, spots);
    if (*term < listener->pattern->term_count) return EVECS_TERM_FAILS;

    ComponentId kind = frame->announced ? evecs__lifecycle_kind(&store->core, frame->archetype) : 0;
    bool heard = hears(listener, frame->cancelled) &&
                 (!frame->ctx.dry_run || listener->position.stage == EVECS_EDIT) &&
                 (!kind || evecs__names_kind(listener->pattern, kind));
    return heard ? EVECS_RUNS : EVECS_NOT_HEARD;
}

static bool would_run(evecs_world *world, Frame *frame, const Rule *listener) {
    Spot spots[EVECS_MAX_PATHS + 1];
    size_t term;
    return listener->enrolled && listener->born < frame->ctx.event &&
           evecs__judge(world, frame, listener, spots, &term) == EVECS_RUNS;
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
static Rule *next_among(evecs_world *world, Frame *frame, Rule **listeners, Rule *next) {
    size_t count = arrlenu(listeners);
    for (size_t i = evecs__count_through(listeners, sizeof(Rule *), count, rule_in(frame));
         i < count; i++) {
        if (next && !runs_before(listeners[i], next)) break;
        if (would_run(world, frame, listeners[i])) return listeners[i];
    }
    return next;
}

// The next that matches, of the listeners that masks do not cover: newcomers, and those bound to an
// entity that the event links to.
static Rule *next_unlisted(evecs_world *world, Frame *frame, const Spot *event) {
    const Store *store = &world->store;
    const Archetype *archetype = event->archetype;
    Rule *next = NULL;
    for (uint32_t i = 0; i <= archetype->component_count; i++) {
        ComponentId id = i ? archetype->components[i - 1] : 0;
        if (world->newcomers) {
            evecs__charge_newcomers(world, id);
            next = next_among(world, frame, world->kinds[id]->newcomers, next);
        }
        if (!id || !store->core.components[id]->info.link) continue;
        evecs_id entity = link_at(store, event, id);
        if (!(details_of(store, entity).traits & BOUND)) continue;
        RuleList *list = evecs__bound_to(world, entity);
        evecs__list_tidy(list);
        next = next_among(world, frame, list->rules, next);
    }
    return next;
}

INLINE const uint64_t *mask_of(evecs_world *world, Candidates *candidates, size_t role,
                               Archetype *archetype) {
    if (UNLIKELY(archetype->profile >= candidates->profiles))
        return evecs__mask(world, candidates, role, archetype);
    const uint64_t *mask = kept_mask(candidates, role, archetype->profile);
    return LIKELY(*mask != UNKNOWN_MASK) ? mask : evecs__mask(world, candidates, role, archetype);
}

// Notes where a role's values are, unless some have no column. Also lets the next fire be quick.
INLINE void place_role(evecs_world *world, Frame *frame, Window *window, size_t role,
                       const Spot *spot) {
    Store *store = &world->store;
    Record *record = record_in(&store->entities, spot->id);
    const Archetype *table = spot->archetype;
    uint32_t row = spot->row;
    if (record && record->table == LIMBO) {
        const Staged *staged = &store->staged[record->row];
        table = staged->values ? NULL : staged->home;
        row = staged->row;
    } else if (record && !record->profile && (record->table || !spot->id)) {
        record->profile = table->profile;
    } else if (!record && table->index != NOWHERE) {
        table = NULL;
    }
    if (table && table->profile && role < QUICK_ROLES)
        place(world, &frame->ctx, role, table->profile, row);
    else window->placed = false;
}

// Sets the window to the matches among the candidates from `start` up to `end`, or a first part of
// them. Returns whether there are any.
INLINE bool match_range(evecs_world *world, const Frame *frame, size_t *start, size_t end,
                        Window *window) {
    Candidates *candidates = window->route->candidates;
    size_t first = window->first_word = *start / 64;
    end = MIN(end, (first + WINDOW_WORDS) * 64);
    size_t words = window->words = (end + 63) / 64 - first;
    uint64_t *bits = window->bits, any = 0;
    const uint64_t *mask = window->route->accepts[frame->cancelled] + first;
    for (size_t i = 0; i < words; i++) bits[i] = mask[i];
    bits[0] &= ~(uint64_t)0 << *start % 64;
    if (end % 64) bits[words - 1] &= ((uint64_t)1 << end % 64) - 1;
    for (size_t i = 0; i < words; i++) any |= bits[i];
    // After a cancel there is often nobody left. At the start, the masks are wanted for the next
    // fire.
    for (size_t role = ROLE_SOURCE; (any || !rule_in(frame)) && role < window->route->roles;
         role++) {
        mask = mask_of(world, candidates, role, world->spots[role].archetype) + first;
        any = 0;
        for (size_t i = 0; i < words; i++) any |= bits[i] &= mask[i];
    }
    *start = end;
    return any;
}

static Rule *next_in_old_order(evecs_world *world, Frame *frame) {
    while (arrlenu(frame->remaining)) {
        Rule *listener = arrpop(frame->remaining);
        if (would_run(world, frame, listener)) return listener;
    }
    return NULL;
}

void evecs__next_listeners(evecs_world *world, Frame *frame, Window *window) {
    if (UNLIKELY(world->unplaced)) evecs__place_rules(world);
    window->words = 0;
    if (UNLIKELY(frame->frozen)) {
        window->last = next_in_old_order(world, frame);
        window->more = window->last;
        return;
    }
    Spot event = event_spot(&world->store, frame);
    Rule *unlisted =
        hmlenu(world->bound) || world->newcomers ? next_unlisted(world, frame, &event) : NULL;
    const Route *route = event.archetype->route;
    if (UNLIKELY(!route || !route->candidates)) route = evecs__route(world, event.archetype);
    window->route = route;
    const Candidates *candidates = route->candidates;
    size_t roles = arrlenu(candidates->roles);
    arrreach(world->spots, roles - 1);
    Spot *spots = world->spots;
    spots[ROLE_EVENT] = event;
    spots[ROLE_SOURCE] = spot_of(&world->store, frame->ctx.source);
    spots[ROLE_TARGET] = spot_of(&world->store, frame->ctx.target);
    for (size_t role = FIRST_FAR_ROLE; role < roles; role++) {
        const Path *path = &candidates->roles[role].path;
        spots[role] = follow(&world->store, path, &spots[path->from], NULL);
    }

    size_t at = evecs__candidates_through(candidates, rule_in(frame));
    size_t end = unlisted ? evecs__candidates_through(candidates, unlisted) : candidates->count;
    bool found = false;
    // Even an empty list gets its masks, so that its next fire can be quick.
    if (!end)
        for (size_t role = ROLE_SOURCE; role < roles; role++)
            mask_of(world, route->candidates, role, spots[role].archetype);
    while (at < end && !found) found = match_range(world, frame, &at, end, window);
    window->placed = !frame->ctx.dry_run;
    if (found || !rule_in(frame)) {
        for (size_t role = ROLE_SOURCE; role < roles; role++)
            place_role(world, frame, window, role, &spots[role]);
    }
    window->last = at >= end ? unlisted : NULL;
    window->more = at < end || unlisted;
}

// The order is about to change. Each fire in flight lists who is still to come in the present one.
void evecs__freeze_fires(evecs_world *world) {
    for (Frame *frame = world->frame; frame; frame = frame->outer) {
        if (frame->frozen || !rule_in(frame)) continue;
        Rule **later = NULL;
        for (size_t i = 0; i < hmlenu(world->rules); i++) {
            Rule *rule = world->rules[i].value;
            if (!is_system(rule) && runs_before(rule_in(frame), rule)) arrput(later, rule);
        }
        evecs__sort_rules(later);
        for (size_t i = arrlenu(later); i--;) arrput(frame->remaining, later[i]);
        arrfree(later);
        frame->frozen = frame->dirty = true;
        world->store.version++;
    }
}
