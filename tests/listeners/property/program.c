// The steps of the random program, which it takes both outside callbacks and inside them.
#include "program.h"

enum { BUDGET = 12 };

listener listeners[MOST_LISTENERS];
int listeners_running;
FILE *transcript;
progress run;
uint64_t dice;

#define WRITE(format, ...)                                                                         \
    fprintf(transcript, "%*s" format "\n", 2 * listeners_running, "", ##__VA_ARGS__)

static const call *current_call(void) {
    return listeners_running ? run.calls[listeners_running - 1] : NULL;
}
static bool in_callback(void) { return listeners_running || run.queries; }
static bool in_dry_run(void) { return listeners_running && current_call()->dry_run; }

static int current_mod(void) {
    return listeners_running ? listeners[current_call()->listener].mod : run.loading;
}

// A listener runs on after its mod is unloaded, but may register nothing more.
static bool may_register(void) { return !in_dry_run() && run.loaded[current_mod()]; }

static bool may_edit(const call *heard) {
    return listeners[heard->listener].stage == EVECS_EDIT && !heard->lifecycle;
}

static void write_thing(const char *label, int handle, thing it) {
    fprintf(transcript, "%*s%s %d:", 2 * listeners_running, "", label, handle);
    for (int i = 0; i < COMPONENTS; i++)
        if (it.has & BIT(i)) fprintf(transcript, " %d=%d", i, i < FIRST_TAG ? it.values[i] : 0);
    fputs(it.alive ? "\n" : " gone\n", transcript);
}

static bool names_between(const pattern *match, int low, int high) {
    for (const term *it = match->terms; it < match->terms + match->count; it++)
        for (int i = 0; i < it->count; i++)
            if (it->alternatives[i] >= low && it->alternatives[i] <= high) return true;
    return false;
}

static bool asks_for_values(const pattern *match) {
    for (const term *it = match->terms; it < match->terms + match->count; it++)
        if (it->original || it->conditions[0].count || it->conditions[1].count) return true;
    return false;
}

// Whether a running listener may be hearing of a despawn. The manual does not say when a despawn
// gets to what was added during it, so nothing is.
static bool in_teardown(void) {
    for (int i = 0; i < listeners_running; i++) {
        const pattern *match = &listeners[run.calls[i]->listener].match;
        if (run.calls[i]->lifecycle && (names_between(match, DESPAWNING, DESPAWNING) ||
                                        names_between(match, REMOVING, INT32_MAX)))
            return true;
    }
    return false;
}

// Entities

static void spawn_as(const thing *contents) {
    if (run.entities + 1 == FIRST_EVENT) return;
    write_thing("spawn", ++run.entities, *contents);
    run.on->spawn(run.entities, contents);
}

static void spawn(void) {
    thing contents = {.alive = true};
    if (run.shape.reach >= ONE_ROLE && !in_teardown() && one_in(2)) give(&contents, OWNER);
    for (int count = roll(6); count > 0; count--) {
        int component = pick_component(false);
        if (component >= FIRST_NUMBER || !in_teardown()) give(&contents, component);
    }
    spawn_as(&contents);
}

// Fills a table with the children of two parents, so that the order of its rows has something to
// show when one of those goes.
static void spawn_alike(void) {
    if (in_teardown() || in_dry_run()) return;
    thing contents = run.on->look(pick_entity());
    int parents[] = {pick_entity(), pick_entity()};
    for (int count = 2 + roll(8); count > 0; count--) {
        contents.has |= BIT(PARENT);
        contents.values[PARENT] = parents[roll(2)];
        if (links_hold(&contents)) spawn_as(&contents);
    }
}

static void despawn(void) {
    int entity = pick_entity();
    if (one_in(3)) entity = linked(entity, PARENT);
    bool later = one_in(3);
    if (!entity) return;
    WRITE("despawn %d%s", entity, later ? " later" : "");
    run.on->despawn(entity, later);
}

static void write_change(int entity, int component, bool allowed) {
    if (!allowed && !in_dry_run()) WRITE("refused");
    else WRITE("%s", run.on->look(entity).has & BIT(component) ? "has it" : "lacks it");
}

static void set(int entity, int component, int32_t value) {
    bool adds = component >= FIRST_TAG || (is_number(component) && one_in(3));
    WRITE("%s %d %d=%d", adds ? "add" : "set", entity, component, value);
    write_change(entity, component, run.on->set(entity, component, adds ? NULL : &value));
}

static void remove_component(int entity, int component) {
    WRITE("remove %d %d", entity, component);
    write_change(entity, component, run.on->remove(entity, component));
}

// Most often the innermost.
static const call *pick_call(void) {
    return one_in(2) ? current_call() : run.calls[roll(listeners_running)];
}

static void change(void) {
    int entity = listeners_running && one_in(3) ? pick_call()->event : pick_entity();
    if (!entity) return;
    int component = pick_component(entity >= FIRST_EVENT);
    int32_t value = component < FIRST_NUMBER ? pick_entity() : pick_number();
    if (one_in(3) || !value || (in_teardown() && entity < FIRST_EVENT))
        remove_component(entity, component);
    else set(entity, component, value);
}

static void poke(void) {
    const call *about = listeners_running && one_in(2) ? pick_call() : NULL;
    int entity = about ? about->event : pick_entity();
    int component = FIRST_NUMBER + roll(FIRST_TAG - FIRST_NUMBER);
    // Nothing stops a write to a read-only event, unless a dry run hands out a copy of it.
    bool copied = about && in_dry_run() && !about->dry_run;
    if (!entity || (about && !may_edit(about) && !copied)) return;
    WRITE("poke %d %d", entity, component);
    run.on->poke(entity, component);
}

// Turns an event in flight toward an entity that has listeners of its own.
static void retarget(void) {
    const listener *bound = listeners_running ? pick_bound_listener() : NULL;
    if (bound) set(pick_call()->event, bound->role, bound->entity);
}

// Fires

static result fire_once(const firing *event) {
    write_thing(event->dry_run ? "dry run" : "fire", 0, event->contents);
    result outcome = run.on->fire(event);
    write_thing("became", 0, outcome.event);
    WRITE("ran %d, cancelled by %d, failed %d, gone %d", outcome.ran, outcome.cancelled_by,
          outcome.failed, outcome.participant_gone);
    return outcome;
}

// The first fire fills the caches that answer the others.
static void fire_repeatedly(firing event) {
    for (int count = in_callback() ? PICK(1, 2) : PICK(3, 3, 5); count > 0; count--) {
        if (!links_hold(&event.contents)) return;
        // In some the listeners do nothing, and so leave the caches warm.
        if (!in_callback()) run.budget = one_in(3) ? 0 : BUDGET / 2;
        event.dry_run = one_in(8);
        fire_once(&event);
    }
    // Much the same event, which may share those caches.
    if (in_callback() || one_in(2)) return;
    toggle_role(&event);
    fire_repeatedly(event);
}

static void fire(void) {
    const listener *bound = roll(10) < run.shape.bound ? pick_bound_listener() : NULL;
    fire_repeatedly(bound ? pick_event(bound->role, bound->entity) : pick_event(0, 0));
}

// Inside a callback, the entity has yet to move to the table for what it now has.
static void change_and_fire(void) {
    int entity = in_teardown() || one_in(3) ? 0 : pick_entity();
    if (entity) {
        int component = pick_plain_component();
        set(entity, component, pick_number());
    } else {
        spawn();
        entity = run.entities;
    }
    fire_repeatedly(pick_event(pick_link(true), entity));
}

static void explain_and_fire(void) {
    firing event = pick_event(0, 0);
    event.dry_run = one_in(8) || in_dry_run();
    int explanations[ARBITER + 1] = {[ARBITER] = LEFT_OUT}, budget = run.budget;
    for (int i = 0; i < run.listeners; i++) explanations[i] = LEFT_OUT;
    run.on->explain(&event, explanations);
    memset(run.ran, 0, sizeof run.ran);
    run.budget = 0;
    bool unhandled = fire_once(&event).cancelled_by >= ARBITER;
    run.budget = budget;
    expect_eq(explanations[ARBITER] == RUNS, unhandled);
    for (int i = 0; i < run.listeners; i++) {
        const listener *it = &listeners[i];
        if (run.ran[i] != (explanations[i] == RUNS))
            WRITE("%s misexplains %d", run.on == &model ? "model" : "engine", i);
        // Of several reasons, any may be given.
        if (it->entity || it->disabled_by || it->hears || event.dry_run || unhandled) continue;
        if (explanations[i] >= 0 && asks_for_values(&it->match)) WRITE("a term of %d fails", i);
        else if (explanations[i] >= 0) WRITE("term %d of %d fails", explanations[i], i);
    }
}

// Listeners and mods

static void add_listener(void) {
    if (run.listeners == MOST_LISTENERS || !may_register()) return;
    listener chosen = pick_listener(current_mod());
    int number = run.listeners++;
    listener *it = &listeners[number];
    *it = chosen;
    it->registered = run.on->listen(number);
    WRITE("listen %d:%d%s \"%s\" stage %d hears %d order %d before %d:%d after %d:%d entity %d "
          "role %d%s%s",
          it->mod, number, it->named ? "" : " unnamed", pattern_text(&it->match), it->stage,
          it->hears, it->order, it->before.mod, it->before.listener, it->after.mod,
          it->after.listener, it->entity, it->role, it->handles ? " handles" : "",
          it->registered ? "" : ": refused");
}

static void change_listener(void) {
    int number = listeners_running && one_in(4) ? current_call()->listener : roll(run.listeners);
    listener *it = &listeners[number];
    if (!is_present(it) || !may_register()) return;
    if (!it->named || one_in(2)) {
        it->registered = false;
        WRITE("unregister %d", number);
        run.on->unregister(number);
    } else {
        it->disabled_by ^= BIT(current_mod());
        bool off = it->disabled_by & BIT(current_mod());
        WRITE("%s %d", off ? "disable" : "enable", number);
        run.on->disable(number, off);
    }
}

// Inside a listener, the nested fire has the new order while the outer ones keep the old.
static void reorder_and_fire(void) {
    for (int count = 1 + roll(3); count > 0; count--)
        (one_in(2) ? add_listener : change_listener)();
    fire();
}

static void add_listeners(void) {
    for (int count = 1 + roll(6); count > 0; count--) add_listener();
}

static void load(int mod) {
    WRITE("load %d", mod);
    run.loaded[mod] = true;
    run.loading = mod;
    run.on->load(mod, add_listeners);
    run.loading = HOST;
}

static void unload(int mod) {
    WRITE("unload %d", mod);
    run.loaded[mod] = false;
    for (listener *it = listeners; it < listeners + run.listeners; it++) {
        it->registered &= it->mod != mod;
        it->disabled_by &= ~BIT(mod);
    }
    run.on->unload(mod);
}

static void switch_mod(void) {
    if (!run.shape.mods || in_dry_run()) return;
    int mod = 1 + roll(MODS - 1);
    if (!run.loaded[mod] && !in_callback()) load(mod);
    else if (run.loaded[mod] && one_in(6)) unload(mod);
}

// Queries

static void write_rows(const pattern *match) {
    int32_t sums[FIRST_EVENT] = {0};
    WRITE("query \"%s\"", pattern_text(match));
    run.on->query(match, sums);
    for (int entity = 1; entity <= run.entities; entity++)
        if (sums[entity]) WRITE("row %d: %d", entity, sums[entity]);
}

static void query(void) {
    pattern match = one_in(3) ? (pattern){0} : pick_pattern(false);
    write_rows(&match);
}

static void take_steps(void);

static void enter_query(void) {
    WRITE("in a query");
    run.queries++;
    run.on->in_query(take_steps);
    run.queries--;
    WRITE("out of it");
}

static const struct {
    void (*take)(void);
    int weight[MIXES]; // everything, gameplay, binding, teardown, pruning
} steps[] = {
    {spawn, {3, 1, 1, 8}},
    {spawn_alike, {1, 0, 0, 4}},
    {despawn, {2, 1, 1, 6}},
    {change, {12, 14, 3, 16}},
    {poke, {2, 2, 0, 0, 2}},
    {retarget, {1, 1, 6, 0}},
    {fire, {7, 10, 6, 1, 12}},
    {change_and_fire, {2, 3, 2, 1}},
    {explain_and_fire, {2, 0, 1, 0}},
    {add_listener, {2, 0, 4, 2}},
    {change_listener, {2, 0, 2, 1, 1}},
    {reorder_and_fire, {1, 0, 5, 0}},
    {switch_mod, {2, 0, 2, 0}},
    {query, {2, 1, 0, 3}},
    {enter_query, {2, 1, 1, 1}},
};

static void take_step(void) {
    int total = 0;
    for (size_t i = 0; i < COUNT(steps); i++) total += steps[i].weight[run.shape.mix];
    size_t step = 0;
    for (int left = roll(total); left >= steps[step].weight[run.shape.mix]; step++)
        left -= steps[step].weight[run.shape.mix];
    steps[step].take();
}

static void take_steps(void) {
    for (int count = 1 + roll(3); count > 0 && run.budget > 0 && listeners_running < DEEPEST;
         count--) {
        run.budget--;
        take_step();
    }
}

static void rule(ruling what) {
    WRITE("%s", what == CANCEL ? "cancel" : what == UNCANCEL ? "uncancel" : "fail");
    run.on->rule(what);
}

static void edit(const call *heard) {
    const listener *it = &listeners[heard->listener];
    int index = roll(run.shape.values && it->match.count ? it->match.count : MOST_TERMS);
    const term *asked = &it->match.terms[index];
    int32_t *field = heard->fields[index];
    if (field && !asked->original && (may_edit(heard) || asked->steps))
        *field = run.shape.values ? pick_number() : *field + 100;
    if (one_in(20)) rule(FAIL);
    if (may_edit(heard) && one_in(4))
        rule(it->hears < EVECS_HEARS_CANCELLED || one_in(4) ? CANCEL : UNCANCEL);
}

void hear(const call *heard) {
    int32_t seen[MOST_TERMS];
    for (int i = 0; i < MOST_TERMS; i++) seen[i] = heard->fields[i] ? *heard->fields[i] : -1;
    WRITE("listener %d%s%s%s, %d to %d, fields %d %d %d %d", heard->listener,
          heard->lifecycle ? " lifecycle" : "", heard->dry_run ? " dry" : "",
          heard->cancelled ? " cancelled" : "", heard->source, heard->target, seen[0], seen[1],
          seen[2], seen[3]);
    run.ran[heard->listener] = true;
    if (!run.budget || !one_in(run.shape.restraint)) return;
    run.calls[listeners_running++] = heard;
    edit(heard);
    // A write through a pointer is all the harder to notice when nothing else happens.
    if (!run.shape.values || one_in(2)) take_steps();
    listeners_running--;
}

char *transcribe(const machine *on, shape of, uint64_t seed) {
    char *text = NULL;
    size_t size = 0;
    transcript = open_memstream(&text, &size);
    expect(transcript);
    run = (progress){.on = on, .shape = of, .loaded[HOST] = true};
    dice = seed;
    for (int i = 0; i < 8; i++) spawn();
    for (int i = 0; i < of.listeners; i++) {
        if (of.mods && i == of.listeners / 2) load(1 + roll(MODS - 1));
        add_listener();
    }
    for (int i = 0; i < of.steps; i++) {
        run.budget = BUDGET;
        take_step();
    }
    write_rows(&(pattern){0});
    for (int entity = 1; entity <= run.entities; entity++)
        write_thing("at the end", entity, on->look(entity));
    expect_eq(fclose(transcript), 0);
    return text;
}
