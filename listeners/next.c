// Which listeners come next in a fire, as the world stands now.
#include "listeners/world.h"

evecs_why evecs__judge(evecs_world *world, Frame *frame, const Rule *listener, Spot *spots,
                       size_t *term) {
    const Store *store = &world->store;
    if (listener->disabled) return EVECS_DISABLED;
    spots[0] = evecs__event_spot(world, frame);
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

// How many of `count` sorted rules, `stride` bytes apart, do not come after `rule`.
static size_t count_through(const void *rules, size_t stride, size_t count, const Rule *rule) {
    size_t low = 0;
    for (size_t high = rule ? count : 0; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (runs_before(rule, *(Rule *const *)((const char *)rules + middle * stride)))
            high = middle;
        else low = middle + 1;
    }
    return low;
}

static size_t candidates_through(const Candidates *candidates, const Rule *rule) {
    size_t count = arrlenu(candidates->all);
    if (!rule || !count) return 0;
    if (rule->hint < count && candidates->all[rule->hint].rule == rule) return rule->hint + 1;
    return count_through(&candidates->all->rule, sizeof(Candidate), count, rule);
}

// The next that matches, of the listeners bound to any entity that the event links to.
static Rule *next_bound(evecs_world *world, Frame *frame, const Spot *event) {
    const Store *store = &world->store;
    Rule *next = NULL;
    FOR_COLUMNS(column, event->archetype) {
        if (!store->core.components[column->component]->info.link) continue;
        evecs_id entity = link_at(store, event, column->component);
        if (!(details_of(store, entity).traits & BOUND)) continue;
        RuleList *list = evecs__bound_to(world, entity);
        evecs__list_tidy(list);
        size_t count = arrlenu(list->rules);
        for (size_t i = count_through(list->rules, sizeof(Rule *), count, rule_in(frame));
             i < count; i++) {
            if (next && !runs_before(list->rules[i], next)) break;
            if (would_run(world, frame, list->rules[i])) next = list->rules[i];
        }
    }
    return next;
}

// Lets the quick path find this entity's masks without a look at its archetype.
static void note_profile(Store *store, const Spot *spot) {
    Record *record = record_in(&store->entities, spot->id);
    if (record && !record->profile && record->table != LIMBO && (record->table || !spot->id))
        record->profile = spot->archetype->profile;
}

// Sets the window to the matches among the candidates from `start` up to `end`, or a first part of
// them. Returns where it stopped.
static size_t match_range(evecs_world *world, const Frame *frame, const Route *route, size_t start,
                          size_t end, Window *window) {
    Candidates *candidates = route->candidates;
    size_t first = start / 64, words = MIN(candidates->words - first, WINDOW_WORDS);
    uint64_t *bits = window->bits;
    const uint64_t *hearing = candidates->hearing[frame->cancelled];
    for (size_t i = 0; i < words; i++) bits[i] = route->accepts[first + i] & hearing[first + i];
    for (size_t role = ROLE_SOURCE; role < arrlenu(candidates->roles); role++) {
        const uint64_t *mask = evecs__mask(world, candidates, role, world->spots[role].archetype);
        for (size_t i = 0; i < words; i++) bits[i] &= mask[first + i];
        note_profile(&world->store, &world->spots[role]);
    }
    end = MIN(end, (first + words) * 64);
    window->words = (end + 63) / 64 - first;
    bits[0] &= ~(uint64_t)0 << start % 64;
    if (end % 64) bits[window->words - 1] &= ((uint64_t)1 << end % 64) - 1;
    window->first = candidates->all ? candidates->all + first * 64 : NULL;
    return end;
}

static bool is_empty(const Window *window) {
    uint64_t any = 0;
    for (size_t i = 0; i < window->words; i++) any |= window->bits[i];
    return !any;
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
    Spot event = evecs__event_spot(world, frame);
    const Route *route = evecs__route(world, event.archetype);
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

    Rule *bound = hmlenu(world->bound) ? next_bound(world, frame, &event) : NULL;
    size_t at = candidates_through(candidates, rule_in(frame));
    size_t end = bound ? candidates_through(candidates, bound) : arrlenu(candidates->all);
    // Even an empty list gets its masks, so that its next fire can be quick.
    if (at < end || !rule_in(frame)) {
        do at = match_range(world, frame, route, at, end, window);
        while (at < end && is_empty(window));
    }
    window->last = at >= end ? bound : NULL;
    window->more = at < end || bound;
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
    }
}
