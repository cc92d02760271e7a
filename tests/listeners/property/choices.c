// Random entities, patterns, listeners and events, weighted so that they often meet.
#include "program.h"

bool is_alive(int entity) { return run.on->look(entity).alive; }

bool is_present(const listener *it) {
    return it->registered && (!it->entity || is_alive(it->entity));
}

bool links_hold(const thing *it) {
    bool hold = it->alive;
    for (int link = 0; link < FIRST_NUMBER; link++)
        hold &= !(it->has & BIT(link)) || is_alive(it->values[link]);
    return hold;
}

int linked(int entity, int link) {
    thing it = run.on->look(entity);
    return it.has & BIT(link) ? it.values[link] : entity;
}

int pick_entity(void) {
    for (int tries = 0; tries < 20 && run.entities; tries++) {
        int entity = 1 + roll(run.entities);
        if (listeners_running && !one_in(4)) {
            const call *about = run.calls[roll(listeners_running)];
            entity = one_in(2) ? about->target : linked(about->event, pick_link(true));
            while (one_in(3)) entity = linked(entity, PICK(PARENT, PARENT, OWNER));
        }
        if (entity < FIRST_EVENT && is_alive(entity)) return entity;
    }
    return 0;
}

int32_t pick_number(void) { return roll(run.shape.values ? run.shape.values : 100); }

int pick_plain_component(void) { return FIRST_NUMBER + roll(COMPONENTS - FIRST_NUMBER); }

// Every link is both an event's role and held by entities, so that mixing up the two shows.
int pick_link(bool for_event) {
    if (one_in(10)) return roll(FIRST_NUMBER);
    return for_event ? PICK(SOURCE, SOURCE, TARGET, TARGET, TARGET, OWNER, OWNER, PART_OF)
                     : PICK(PARENT, PARENT, PARENT, OWNER, OWNER, PART_OF, TARGET);
}

int pick_component(bool for_event) {
    return one_in(4) ? pick_link(for_event) : pick_plain_component();
}

void give(thing *to, int component) {
    int32_t value = component < FIRST_NUMBER ? pick_entity() : pick_number();
    if (component < FIRST_NUMBER && !value) return;
    to->has |= BIT(component);
    if (component < FIRST_TAG) to->values[component] = value;
}

static void pick_any_path(term *it, bool for_event) {
    it->steps = for_event ? PICK(0, 1, 1, 1, 2, 2, 3) : PICK(0, 0, 0, 1, 1, 2);
    for (int i = 0; i < it->steps; i++) it->path[i] = pick_link(for_event && i == 0);
    if (it->steps > for_event && one_in(3)) it->path[it->steps - 1] = ANCESTOR;
}

static void pick_short_path(term *it, reach how) {
    it->steps = !one_in(7);
    it->path[0] = PICK(SOURCE, TARGET);
    if (how == ONE_ROLE) it->path[0] = PICK(SOURCE, TARGET, OWNER);
    if (how == ROLES) it->path[0] = PICK(SOURCE, TARGET, OWNER, PART_OF);
    if (!it->steps || !one_in(3)) return;
    if (how == ONE_PARENT && it->path[0] == TARGET) it->path[it->steps++] = PARENT;
    if (how == PARENTS) it->path[it->steps++] = PICK(PARENT, OWNER, ANCESTOR);
    if (how == ROLES) it->path[it->steps++] = PICK(PARENT, OWNER);
}

static term pick_term(bool for_event) {
    term it = {.sign = (char)PICK(' ', ' ', '!', '!', '?')};
    if (for_event && run.shape.reach != ANYWHERE) pick_short_path(&it, run.shape.reach);
    else pick_any_path(&it, for_event);
    it.alternatives[0] = pick_component(for_event && !it.steps);
    it.alternatives[1] = pick_plain_component();
    it.count = 1 + one_in(4);
    return it;
}

static int pick_kind(void) {
    if (run.shape.requests && one_in(5)) return FIRST_TAG;
    if (run.shape.kinds == SETS && !one_in(3))
        return SET + PICK(FIRST_NUMBER, FIRST_NUMBER, FIRST_NUMBER + 1, OWNER);
    if (run.shape.kinds == COMMANDS && !one_in(20)) return FIRST_NUMBER;
    if (run.shape.kinds == ONE_KIND && !one_in(20)) return FIRST_NUMBER;
    if (run.shape.kinds == REMOVALS && !one_in(3)) return REMOVING + pick_component(false);
    if (one_in(2)) return PICK(FIRST_NUMBER, FIRST_NUMBER, FIRST_TAG);
    int change = PICK(ADDED, SET, REMOVING, REMOVING);
    return one_in(3) ? PICK(SPAWNED, DESPAWNING, DESPAWNING) : change + pick_component(false);
}

static pattern pick_plain_pattern(bool for_event) {
    pattern match = {.count = PICK(0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4)};
    for (int i = 0; i < match.count; i++) match.terms[i] = pick_term(for_event);
    if (!for_event || !match.count || one_in(8)) return match;
    term *kind = &match.terms[roll(match.count)];
    *kind = (term){.sign = ' '};
    for (kind->count = 0; kind->count < 2 && (!kind->count || one_in(4)); kind->count++)
        kind->alternatives[kind->count] = pick_kind();
    return match;
}

static condition pick_condition(int component) {
    condition it = {.count = is_number(component) ? PICK(0, 1, 1, 1, 2) : 0};
    for (int i = 0; i < it.count; i++) {
        it.relations[i] = (relation)roll(RELATIONS);
        it.literals[i] = one_in(12) ? default_of(component) : pick_number();
    }
    return it;
}

// Mostly of what the event is about.
static term pick_original(const pattern *match) {
    int component = one_in(2) ? FIRST_NUMBER : one_in(6) ? OWNER : pick_plain_component();
    for (const term *it = match->terms; it < match->terms + match->count; it++)
        if (it->alternatives[0] >= SET + OWNER && it->alternatives[0] < REMOVING && !one_in(5))
            component = it->alternatives[0] - SET;
    return (term){.sign = (char)PICK(' ', ' ', ' ', '!', '?'),
                  .count = 1,
                  .alternatives = {component},
                  .original = true};
}

static term pick_command(void) {
    term it = {.sign = ' ', .count = 1 + one_in(6)};
    for (int i = 0; i < it.count; i++) {
        it.alternatives[i] = FIRST_NUMBER + one_in(5);
        it.conditions[i] = (condition){1, {IS}, {pick_number()}};
    }
    return it;
}

// One of the pattern's terms, or a new one.
static term *pick_slot(pattern *match) {
    int index = roll(match->count + (match->count < MOST_TERMS));
    match->count += index == match->count;
    return &match->terms[index];
}

static pattern pick_any_pattern(bool for_event) {
    pattern match = pick_plain_pattern(for_event);
    while (for_event && run.shape.originals && one_in(2)) {
        term original = pick_original(&match);
        *pick_slot(&match) = original;
    }
    for (term *it = match.terms; run.shape.values && it < match.terms + match.count; it++)
        for (int i = 0; i < it->count; i++) it->conditions[i] = pick_condition(it->alternatives[i]);
    if (!for_event || run.shape.kinds != COMMANDS || one_in(5)) return match;
    if (!one_in(3)) match = (pattern){0};
    term command = pick_command();
    *pick_slot(&match) = command;
    return match;
}

static bool is_about_lifecycle(const term *it) {
    return it->alternatives[0] >= SPAWNED && it->alternatives[it->count - 1] >= SPAWNED;
}

// A lifecycle event has only its target, and a term that seeks anything else on it is refused.
pattern pick_pattern(bool for_event) {
    pattern match = pick_any_pattern(for_event);
    bool lifecycle = false;
    for (int i = 0; i < match.count; i++) lifecycle |= is_about_lifecycle(&match.terms[i]);
    for (term *it = match.terms; lifecycle && it < match.terms + match.count; it++) {
        if (it->original || is_about_lifecycle(it)) continue;
        it->steps += !it->steps;
        it->path[0] = TARGET;
    }
    return match;
}

const listener *pick_bound_listener(void) {
    for (int tries = 0; tries < 10 && run.listeners; tries++) {
        const listener *it = &listeners[roll(run.listeners)];
        if (it->entity && is_present(it)) return it;
    }
    return NULL;
}

// Mostly a name that has an effect: that of a listener which is there, in the same stage.
static mention pick_mention(evecs_stage stage) {
    if (!one_in(run.shape.mix == BINDING ? 2 : 6)) return (mention){HOST, NOBODY};
    int mod = run.shape.mods ? roll(MODS) : HOST;
    if (run.shape.mods && one_in(4)) return (mention){mod, WHOLE_MOD};
    for (int tries = roll(6); tries > 0 && run.listeners; tries--) {
        int number = roll(run.listeners);
        const listener *it = &listeners[number];
        if (it->registered && it->named && it->stage == stage) return (mention){it->mod, number};
    }
    // Perhaps itself, or one that is yet to come.
    return (mention){mod, one_in(2) ? roll(run.listeners + 1) : run.listeners + roll(4)};
}

listener pick_listener(int mod) {
    bool bound = roll(10) < run.shape.bound;
    // A game gives each of its monsters the same listener, with the same place in the order.
    const listener *twin = bound && !one_in(6) ? pick_bound_listener() : NULL;
    listener it = twin ? *twin : (listener){0};
    if (!twin) {
        it.stage =
            (evecs_stage)PICK(EVECS_EDIT, EVECS_EDIT, EVECS_EDIT, EVECS_EFFECT, EVECS_MONITOR);
        if (run.shape.requests && one_in(4)) it.stage = EVECS_EFFECT;
        it.order = one_in(3) ? 0 : roll(5) - 2;
        it.before = pick_mention(it.stage);
        it.after = pick_mention(it.stage);
    }
    if (!twin || one_in(2)) {
        it.match = pick_pattern(true);
        it.hears = (evecs_hears)(one_in(3) ? roll(4) : 0);
        it.role = pick_link(true);
    }
    it.mod = mod;
    it.named = one_in(2) || (!bound && one_in(2));
    it.cancel_on_failure = it.stage == EVECS_EDIT && one_in(2);
    it.handles = run.shape.requests && it.stage != EVECS_MONITOR && one_in(mod == HOST ? 10 : 4);
    it.entity = bound ? pick_entity() : 0;
    it.disabled_by = 0;
    return it;
}

// Mostly as one would write it; else in any order, with gaps and defaults.
static void lay_out(firing *event) {
    bool plainly = !one_in(3);
    int left[COMPONENTS], count = 0;
    for (int i = FIRST_NUMBER; i < COMPONENTS + FIRST_NUMBER; i++) {
        int component = i % COMPONENTS;
        if (component > TARGET && event->contents.has & BIT(component)) left[count++] = component;
    }
    event->entries = 0;
    event->defaults = 0;
    for (int i = 0; i < count; i++) {
        while (!plainly && event->entries < WITH && one_in(4))
            event->layout[event->entries++] = UNUSED;
        int chosen = plainly ? i : i + roll(count - i), component = left[chosen];
        left[chosen] = left[i];
        event->layout[event->entries++] = component;
        if (!plainly && is_number(component) && one_in(3)) event->defaults |= BIT(component);
    }
}

// Often what a participant's own link names, as a blow's weapon is the one that its source holds.
static void give_role(thing *event, int link) {
    give(event, link);
    int holder = one_in(3) ? 0 : pick_entity(), side = PICK(SOURCE, SOURCE, TARGET);
    for (int tries = 0; holder && tries < 4 && linked(holder, link) == holder; tries++)
        holder = pick_entity();
    if (!holder || link == side) return;
    event->has |= BIT(side) | BIT(link);
    event->values[side] = holder;
    event->values[link] = linked(holder, link);
}

static firing new_event(void) {
    firing event = {.contents.alive = true};
    if (!one_in(5)) give(&event.contents, FIRST_NUMBER);
    if (!one_in(4)) give(&event.contents, SOURCE);
    if (!one_in(6)) give(&event.contents, TARGET);
    if (one_in(run.shape.reach >= ONE_ROLE ? 2 : 8)) give_role(&event.contents, OWNER);
    if (one_in(run.shape.reach == ROLES ? 3 : 16)) give_role(&event.contents, PART_OF);
    if (run.shape.requests && one_in(4)) give(&event.contents, FIRST_TAG);
    if (run.shape.kinds == COMMANDS && one_in(2)) give(&event.contents, FIRST_NUMBER + 1);
    while (one_in(3)) give(&event.contents, pick_component(true));
    lay_out(&event);
    return event;
}

void toggle_role(firing *event) {
    int link = one_in(3) ? pick_link(true) : OWNER;
    if (event->contents.has & BIT(link)) {
        event->contents.has &= ~BIT(link);
        event->contents.values[link] = 0;
    } else {
        give_role(&event->contents, link);
    }
    lay_out(event);
}

firing pick_event(int role, int entity) {
    firing *favourite = &run.favourites[roll((int)COUNT(run.favourites))];
    if (one_in(4) || !links_hold(&favourite->contents)) *favourite = new_event();
    for (int link = 0; link < FIRST_NUMBER; link++)
        if (favourite->contents.has & BIT(link) && one_in(4)) give(&favourite->contents, link);
    if (run.shape.values && favourite->contents.has & BIT(FIRST_NUMBER))
        give(&favourite->contents, FIRST_NUMBER);
    firing event = *favourite;
    if (!entity) return event;
    event.contents.has |= BIT(role);
    event.contents.values[role] = entity;
    if (event.contents.has != favourite->contents.has) lay_out(&event);
    return event;
}
