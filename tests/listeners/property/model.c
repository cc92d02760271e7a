// The rules of the manual, followed in the plainest way: nothing is cached but the order.
#include "model_order.h"

typedef struct record {
    thing is;
    bool despawning;
    uint64_t announcing; // components whose removal is being announced
    uint64_t announced;  // those that its despawn has got past, whether or not anyone listened
} record;

typedef struct flight {
    result so_far;
    thing original;
    uint64_t handled; // the requests that an edit listener has seen to
    bool dry_run, read_only;
    int listener;
    uint64_t unreadable; // defaults that the firer has no pointer to
} flight;

static struct {
    record records[HANDLES];
    flight flights[HANDLES - FIRST_EVENT];
    int entities, listeners; // the numbers used so far
    int doomed[HANDLES * 8], doomed_count;
    int scopes;
    uint64_t requests;
} now;

void open_model(uint64_t requests) {
    memset(&now, 0, sizeof now);
    now.requests = requests;
    forget_listeners();
}

static thing *at(int entity) { return &now.records[entity].is; }
static thing look(int entity) { return at(entity)->alive ? *at(entity) : (thing){0}; }
static bool in_dry_run(void) {
    return listeners_running && now.flights[listeners_running - 1].dry_run;
}

// A dry run changes nothing but events that are dry too.
static bool is_shielded(int entity) {
    return in_dry_run() && !(entity >= FIRST_EVENT && now.flights[entity - FIRST_EVENT].dry_run);
}

static bool has(int entity, int component) {
    const thing *it = at(entity);
    if (!it->alive || !(it->has & BIT(component))) return false;
    return component >= FIRST_NUMBER || at(it->values[component])->alive;
}

static int follow(int entity, int link) { return has(entity, link) ? at(entity)->values[link] : 0; }

static int first_present(int entity, const term *asked) {
    for (int i = 0; i < asked->count; i++)
        if (has(entity, asked->alternatives[i])) return asked->alternatives[i];
    return -1;
}

static int walk(int entity, const term *asked) {
    for (int i = 0; i < asked->steps; i++) {
        bool climbs = asked->path[i] == ANCESTOR;
        entity = follow(entity, climbs ? PARENT : asked->path[i]);
        while (climbs && entity && first_present(entity, asked) < 0)
            entity = follow(entity, PARENT);
    }
    return entity;
}

static bool meets(int32_t number, const condition *it) {
    for (int i = 0; i < it->count; i++) {
        int32_t n = it->literals[i];
        const bool answers[RELATIONS] = {
            [IS] = number == n,      [IS_NOT] = number != n, [BELOW] = (number < n),
            [AT_MOST] = number <= n, [ABOVE] = (number > n), [AT_LEAST] = number >= n};
        if (!answers[it->relations[i]]) return false;
    }
    return true;
}

static thing *read_by(int entity, const term *asked) {
    return asked->original ? &now.flights[entity - FIRST_EVENT].original : at(entity);
}

static int first_passing(int entity, const term *asked) {
    const thing *it = read_by(entity, asked);
    for (int i = 0; i < asked->count; i++) {
        int component = asked->alternatives[i];
        if (asked->original ? !(it->has & BIT(component)) : !has(entity, component)) continue;
        if (!is_number(component) || meets(it->values[component], &asked->conditions[i]))
            return component;
    }
    return -1;
}

static int failing_term(int subject, const pattern *match, int32_t **fields) {
    for (int i = 0; i < match->count; i++) {
        const term *asked = &match->terms[i];
        int entity = walk(subject, asked), found = first_passing(entity, asked);
        if (asked->sign != '?' && (found >= 0) == (asked->sign == '!')) return i;
        fields[i] = is_number(found) ? &read_by(entity, asked)->values[found] : NULL;
    }
    return RUNS;
}

static bool listen(int number) {
    now.listeners = number + 1;
    return admit_listener(number);
}

// The program keeps `disabled_by`.
static void disable(int number, bool off) { (void)number, (void)off; }

static void load(int mod, void (*body)(void)) {
    (void)mod;
    body();
}

static void unload(int mod) {
    for (int i = 0; i < now.listeners; i++)
        if (listeners[i].mod == mod) drop_listener(i);
}

static bool names_kind(const pattern *match, uint64_t kinds) {
    for (const term *asked = match->terms; asked < match->terms + match->count; asked++)
        for (int i = 0; i < asked->count; i++)
            if (asked->sign != '!' && !asked->steps && BIT(asked->alternatives[i]) & kinds)
                return true;
    return false;
}

// As if it were no dry run.
static int judge_in_earnest(int number, int event, int32_t **fields) {
    const listener *it = &listeners[number];
    const flight *state = &now.flights[event - FIRST_EVENT];
    uint64_t kind = at(event)->has >> COMPONENTS << COMPONENTS;
    bool hears_all = it->hears == EVECS_HEARS_ALL || (!it->hears && it->stage == EVECS_MONITOR);
    bool cancelled = state->so_far.cancelled_by >= 0;
    if (!is_listening(number) || it->disabled_by) return LEFT_OUT;
    if (!hears_all && cancelled != (it->hears == EVECS_HEARS_CANCELLED)) return LEFT_OUT;
    if (it->entity && follow(event, it->role) != it->entity) return LEFT_OUT;
    if (kind && !names_kind(&it->match, kind)) return LEFT_OUT;
    return failing_term(event, &it->match, fields);
}

static int judge(int number, int event, int32_t **fields) {
    if (now.flights[event - FIRST_EVENT].dry_run && listeners[number].stage != EVECS_EDIT)
        return LEFT_OUT;
    return judge_in_earnest(number, event, fields);
}

// Those of the event's requests that a listener handles, if it runs.
static uint64_t handled_by(int number, int event) {
    const listener *it = &listeners[number];
    if (!it->handles && (it->mod != HOST || it->stage != EVECS_EFFECT)) return 0;
    uint64_t handled = it->handles && !names_kind(&it->match, now.requests) ? now.requests : 0;
    for (int i = 0; i < COMPONENTS; i++)
        if (names_kind(&it->match, BIT(i))) handled |= BIT(i);
    return handled & now.requests & at(event)->has;
}

// After the edit stage.
static void arbitrate(int event, const running_order *order) {
    flight *state = &now.flights[event - FIRST_EVENT];
    int32_t *fields[MOST_TERMS];
    uint64_t left = at(event)->has & now.requests & ~state->handled;
    for (int i = 0; left && i < order->count; i++) {
        int number = order->numbers[i];
        if (listeners[number].stage == EVECS_EFFECT &&
            judge_in_earnest(number, event, fields) == RUNS)
            left &= ~handled_by(number, event);
    }
    for (int i = 0; i < COMPONENTS; i++)
        if (left & BIT(i) && state->so_far.cancelled_by < 0)
            state->so_far.cancelled_by = ARBITER + i;
}

static int launch(const firing *given) {
    int event = FIRST_EVENT + listeners_running;
    now.flights[listeners_running] = (flight){.so_far.cancelled_by = -1,
                                              .dry_run = given->dry_run || in_dry_run(),
                                              .unreadable = given->defaults};
    *at(event) = given->contents;
    for (int i = FIRST_NUMBER; i < FIRST_TAG; i++)
        if (given->defaults & BIT(i)) at(event)->values[i] = default_of(i);
    now.flights[listeners_running].original = *at(event);
    return event;
}

static int kept_id(int event, int link) {
    return at(event)->has & BIT(link) ? at(event)->values[link] : 0;
}

static void run_listener(int number, int event) {
    flight *state = &now.flights[event - FIRST_EVENT];
    call heard = {.listener = number,
                  .event = event,
                  .source = kept_id(event, SOURCE),
                  .target = kept_id(event, TARGET),
                  .lifecycle = at(event)->has >> COMPONENTS,
                  .dry_run = state->dry_run,
                  .cancelled = state->so_far.cancelled_by >= 0};
    if (judge(number, event, heard.fields) != RUNS) return;
    int32_t scratch[MOST_TERMS];
    for (int i = 0; i < MOST_TERMS; i++) {
        if (!state->dry_run || !heard.fields[i] || !listeners[number].match.terms[i].steps)
            continue;
        scratch[i] = *heard.fields[i];
        heard.fields[i] = &scratch[i];
    }
    state->read_only = heard.lifecycle || listeners[number].stage != EVECS_EDIT;
    state->listener = number;
    state->handled |= handled_by(number, event);
    state->so_far.ran++;
    hear(&heard);
}

static void despawn_now(int entity);

static void enter(void) { now.scopes++; }

static void leave(void) {
    if (now.scopes == 1) {
        for (int i = 0; i < now.doomed_count; i++) despawn_now(now.doomed[i]);
        now.doomed_count = 0;
    }
    now.scopes--;
}

static result run_listeners(int event) {
    const flight *state = &now.flights[event - FIRST_EVENT];
    running_order order = present_order();
    enter();
    int next = 0;
    while (next < order.count && listeners[order.numbers[next]].stage == EVECS_EDIT)
        run_listener(order.numbers[next++], event);
    arbitrate(event, &order);
    while (next < order.count) run_listener(order.numbers[next++], event);
    result outcome = state->so_far;
    outcome.event = *at(event);
    for (int i = FIRST_NUMBER; i < FIRST_TAG; i++)
        if (state->unreadable & BIT(i)) outcome.event.values[i] = 0;
    leave();
    for (int link = 0; link < FIRST_NUMBER; link++)
        outcome.participant_gone |=
            outcome.event.has & BIT(link) && !at(outcome.event.values[link])->alive;
    return outcome;
}

static result fire(const firing *given) { return run_listeners(launch(given)); }

static void rule(ruling what) {
    flight *state = &now.flights[listeners_running - 1];
    bool cancels = what == CANCEL || (what == FAIL && !state->read_only &&
                                      listeners[state->listener].cancel_on_failure);
    state->so_far.failed |= what == FAIL;
    if (what == UNCANCEL) state->so_far.cancelled_by = -1;
    if (cancels && state->so_far.cancelled_by < 0) state->so_far.cancelled_by = state->listener;
}

static void explain(const firing *given, int *explanations) {
    int32_t *fields[MOST_TERMS];
    int event = launch(given);
    flight *state = &now.flights[listeners_running];
    for (int i = 0; i < now.listeners; i++) {
        if (listeners[i].stage != EVECS_EDIT) continue;
        explanations[i] = judge(i, event, fields);
        if (explanations[i] == RUNS) state->handled |= handled_by(i, event);
    }
    running_order order = present_order();
    arbitrate(event, &order);
    if (state->so_far.cancelled_by >= 0) explanations[ARBITER] = RUNS;
    for (int i = 0; i < now.listeners; i++)
        if (listeners[i].stage != EVECS_EDIT) explanations[i] = judge(i, event, fields);
}

// `replaced` is for a Set: the entity as it was, if it had the component.
static void announce(int kind, int entity, const thing *replaced) {
    if (entity >= FIRST_EVENT || !at(entity)->alive) return;
    int event = launch(&(firing){.contents = {true, BIT(kind) | BIT(TARGET), {[TARGET] = entity}}});
    if (replaced) {
        thing *original = &now.flights[listeners_running].original;
        original->has |= BIT(kind - SET);
        original->values[kind - SET] = replaced->values[kind - SET];
    }
    run_listeners(event);
}

static void announce_value(int entity, int component, const thing *before, bool given) {
    bool added = !(before->has & BIT(component));
    if (added && has(entity, component)) announce(ADDED + component, entity, NULL);
    if (given && has(entity, component)) announce(SET + component, entity, added ? NULL : before);
}

static void spawn(int entity, const thing *contents) {
    if (in_dry_run()) return;
    now.entities = entity;
    *at(entity) = *contents;
    enter();
    announce(SPAWNED, entity, NULL);
    for (int component = 0; component < COMPONENTS; component++)
        if (contents->has & BIT(component))
            announce_value(entity, component, &(thing){0}, component < FIRST_TAG);
    leave();
}

static bool is_read_only(int entity) {
    return entity >= FIRST_EVENT && now.flights[entity - FIRST_EVENT].read_only;
}

static bool set(int entity, int component, const int32_t *value) {
    if (is_shielded(entity)) return true;
    if (is_read_only(entity)) return false;
    for (int above = component == PARENT ? *value : 0; above; above = follow(above, PARENT))
        if (above == entity) return false;
    thing *it = at(entity), before = *it;
    bool added = !(it->has & BIT(component));
    it->has |= BIT(component);
    if (component < FIRST_TAG && (value || added))
        it->values[component] = value ? *value : default_of(component);
    if (added && entity >= FIRST_EVENT)
        now.flights[entity - FIRST_EVENT].unreadable &= ~BIT(component);
    enter();
    announce_value(entity, component, &before, value);
    leave();
    return true;
}

static void announce_removal(int entity, int component) {
    record *it = &now.records[entity];
    if (it->announced & BIT(component)) return;
    it->announcing |= BIT(component);
    announce(REMOVING + component, entity, NULL);
    it->announcing &= ~BIT(component);
}

static bool remove_component(int entity, int component) {
    record *it = &now.records[entity];
    if (is_shielded(entity)) return true;
    if (is_read_only(entity)) return false;
    if (!(it->is.has & ~it->announcing & BIT(component))) return true;
    enter();
    announce_removal(entity, component);
    it->is.has &= ~BIT(component);
    leave();
    return true;
}

static void poke(int entity, int component) {
    if (!is_shielded(entity) && has(entity, component)) at(entity)->values[component] += 1000;
}

// Finds the first holder that has yet to let go of `entity` in that way, and its link.
static int next_holder(int entity, bool cascade, int *held_by) {
    int next = 0;
    for (int holder = 1; holder <= now.entities; holder++) {
        for (int link = 0; link < FIRST_NUMBER; link++) {
            if (follow(holder, link) != entity) continue;
            bool takes_holder = link == PARENT || link == PART_OF;
            if (cascade && (!takes_holder || now.records[holder].despawning)) continue;
            if (next && (uint32_t)ids[holder] >= (uint32_t)ids[next]) continue;
            next = holder;
            *held_by = link;
        }
    }
    return next;
}

static void despawn_now(int entity) {
    record *it = &now.records[entity];
    if (!it->is.alive || it->despawning) return;
    it->despawning = true;
    announce(DESPAWNING, entity, NULL);
    for (int holder, link; (holder = next_holder(entity, true, &link));) despawn_now(holder);
    for (int holder, link; (holder = next_holder(entity, false, &link));) {
        remove_component(holder, link);
        at(holder)->has &= ~BIT(link); // even if its announcement was already under way
    }
    for (int component = 0; component < COMPONENTS; component++) {
        if (!(it->is.has & ~it->announcing & BIT(component))) continue;
        announce_removal(entity, component);
        it->announced |= BIT(component);
    }
    for (int i = 0; i < now.listeners; i++)
        if (listeners[i].entity == entity) drop_listener(i);
    it->is.alive = false;
}

static void despawn(int entity, bool later) {
    if (in_dry_run()) return;
    enter();
    if (later) now.doomed[now.doomed_count++] = entity;
    else despawn_now(entity);
    leave();
}

static void query(const pattern *match, int32_t *sums) {
    for (int entity = 1; entity <= now.entities; entity++) {
        int32_t *fields[MOST_TERMS] = {0};
        if (!at(entity)->alive || failing_term(entity, match, fields) != RUNS) continue;
        sums[entity] = 1;
        for (int i = 0; i < MOST_TERMS; i++) sums[entity] += fields[i] ? *fields[i] : 0;
    }
}

static void in_query(void (*body)(void)) {
    int entity = 1;
    while (entity < FIRST_EVENT && !at(entity)->alive) entity++;
    enter();
    if (entity < FIRST_EVENT) body();
    leave();
}

const machine model = {look,   spawn,         despawn, set,     remove_component, poke,
                       listen, drop_listener, disable, load,    unload,           fire,
                       rule,   explain,       query,   in_query};
