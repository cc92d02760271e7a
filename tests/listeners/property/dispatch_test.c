// Makes the random programs, and compares what the two machines make of them.
#include "machine.h"

#include "tests/support/random.h"
#include <evecs/containers.h>

enum { DEEPEST = 5, BUDGET = 12 };

// How far listeners look. The engine has quicker ways for the simpler kinds.
typedef enum reach { ANYWHERE, PARTICIPANTS, ONE_PARENT, PARENTS } reach;

typedef struct shape {
    int listeners; // at the start
    int steps;     // taken outside callbacks
    int restraint; // a listener acts once in this many calls
    bool one_kind; // nearly all listeners are candidates for every fire
    reach reach;   // only with ANYWHERE are listeners bound
} shape;

listener listeners[MOST_LISTENERS];
int listeners_running;

static uint64_t dice;

static struct {
    const machine *on;
    shape shape;
    char *transcript;
    int entities, listeners;
    int budget; // steps left for callbacks
    const call *calls[DEEPEST + 1];
    thing last_event;
    bool ran[MOST_LISTENERS];
} run;

#define WRITE(format, ...)                                                                         \
    evecs_printf(&run.transcript, "%*s" format "\n", 2 * listeners_running, "", ##__VA_ARGS__)
#define PICK(...) ((const int[]){__VA_ARGS__}[roll((int)COUNT(((const int[]){__VA_ARGS__})))])

static const call *current_call(void) {
    return listeners_running ? run.calls[listeners_running - 1] : NULL;
}
static bool in_dry_run(void) { return listeners_running && current_call()->dry_run; }

static void write_thing(const char *label, int handle, thing it) {
    const char *text = it.alive ? "" : " gone";
    for (int i = 0; i < COMPONENTS; i++)
        if (it.has & BIT(i)) text = text_of("%s %d=%d", text, i, i < FIRST_TAG ? it.values[i] : 0);
    WRITE("%s %d:%s", label, handle, text);
}

// A living entity, most often one that the running listener has to do with; or 0.
static int pick_entity(void) {
    for (int tries = 0; tries < 20 && run.entities; tries++) {
        int entity = 1 + roll(run.entities);
        if (listeners_running && !one_in(4)) {
            const call *about = run.calls[roll(listeners_running)];
            entity = one_in(3) ? about->source : about->target;
            while (one_in(3)) {
                thing it = run.on->look(entity);
                if (it.has & BIT(PARENT)) entity = it.values[PARENT];
            }
        }
        if (run.on->look(entity).alive) return entity;
    }
    return 0;
}

static int pick_plain_component(void) { return FIRST_NUMBER + roll(COMPONENTS - FIRST_NUMBER); }

static int pick_link(bool for_event) {
    return for_event ? PICK(SOURCE, TARGET, TARGET, OWNER)
                     : PICK(PARENT, PARENT, PARENT, OWNER, PART_OF, TARGET);
}

static int pick_component(bool for_event) {
    return one_in(4) ? pick_link(for_event) : pick_plain_component();
}

static void give(thing *to, int component) {
    int32_t value = component < FIRST_NUMBER ? pick_entity() : roll(100);
    if (component < FIRST_NUMBER && !value) return;
    to->has |= BIT(component);
    if (component < FIRST_TAG) to->values[component] = value;
}

static term pick_term(bool for_event) {
    term it = {.sign = (char)PICK(' ', ' ', '!', '!', '?')};
    it.steps = for_event ? PICK(0, 1, 1, 1, 2, 2, 3) : PICK(0, 0, 0, 1, 1, 2);
    for (int i = 0; i < it.steps; i++) it.path[i] = pick_link(for_event && i == 0);
    if (it.steps > for_event && one_in(3)) it.path[it.steps - 1] = ANCESTOR;
    if (for_event && run.shape.reach != ANYWHERE && it.steps) {
        it.path[0] = one_in(2) ? SOURCE : TARGET;
        it.path[1] = run.shape.reach == PARENTS ? PICK(PARENT, OWNER, ANCESTOR) : PARENT;
        bool may_go_on =
            run.shape.reach == PARENTS || (run.shape.reach == ONE_PARENT && it.path[0] == TARGET);
        it.steps = 1 + (may_go_on && one_in(3));
    }
    it.alternatives[0] = pick_component(for_event && !it.steps);
    it.alternatives[1] = pick_plain_component();
    it.count = 1 + one_in(4);
    return it;
}

static int pick_kind(void) {
    if (run.shape.one_kind && !one_in(20)) return FIRST_NUMBER;
    if (one_in(2)) return PICK(FIRST_NUMBER, FIRST_NUMBER, FIRST_TAG);
    int change = PICK(ADDED, SET, REMOVING, REMOVING);
    return one_in(3) ? PICK(SPAWNED, DESPAWNING, DESPAWNING) : change + pick_component(false);
}

static pattern pick_pattern(bool for_event) {
    pattern match = {.count = PICK(0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4)};
    for (int i = 0; i < match.count; i++) match.terms[i] = pick_term(for_event);
    if (!for_event || !match.count || one_in(8)) return match;
    term *kind = &match.terms[roll(match.count)];
    *kind = (term){.sign = ' '};
    for (kind->count = 0; kind->count < 2 && (!kind->count || one_in(4)); kind->count++)
        kind->alternatives[kind->count] = pick_kind();
    return match;
}

static bool names_between(const pattern *match, int low, int high) {
    for (const term *it = match->terms; it < match->terms + match->count; it++)
        for (int i = 0; i < it->count; i++)
            if (it->alternatives[i] >= low && it->alternatives[i] <= high) return true;
    return false;
}

// Whether a running listener may be hearing a lifecycle event of those kinds about the entity, or
// about any if that is 0.
static bool is_hearing(int entity, int low, int high) {
    for (int i = 0; i < listeners_running; i++) {
        const call *it = run.calls[i];
        if (it->lifecycle && (!entity || it->target == entity) &&
            names_between(&listeners[it->listener].match, low, high))
            return true;
    }
    return false;
}

static bool in_teardown(void) {
    return is_hearing(0, DESPAWNING, DESPAWNING) || is_hearing(0, REMOVING, INT32_MAX);
}

static void spawn(void) {
    if (run.entities + 1 == FIRST_EVENT) return;
    thing contents = {.alive = true};
    for (int count = roll(6); count > 0; count--) {
        int component = pick_component(false);
        if (component >= FIRST_NUMBER || !in_teardown()) give(&contents, component);
    }
    write_thing("spawn", ++run.entities, contents);
    run.on->spawn(run.entities, &contents);
}

static void despawn(void) {
    int entity = pick_entity();
    bool later = one_in(3);
    if (!entity) return;
    WRITE("despawn %d%s", entity, later ? " later" : "");
    run.on->despawn(entity, later);
}

static void change(void) {
    int entity = pick_entity();
    if (listeners_running && one_in(3))
        entity = (in_dry_run() ? current_call() : run.calls[roll(listeners_running)])->event;
    if (!entity) return;
    int component = pick_component(entity >= FIRST_EVENT);
    int32_t value = component < FIRST_NUMBER ? pick_entity() : roll(100);
    bool adds = component >= FIRST_TAG || (component >= FIRST_NUMBER && one_in(3));
    // The manual does not say when a despawn gets to what was added during it, nor whether a
    // component that it has got past can still be removed.
    if (is_hearing(entity, REMOVING + component + 1, INT32_MAX)) return;
    bool removes = one_in(3) || !value || (in_teardown() && entity < FIRST_EVENT);
    WRITE("%s %d %d=%d", removes ? "remove" : adds ? "add" : "set", entity, component, value);
    bool allowed = removes ? run.on->remove(entity, component)
                           : run.on->set(entity, component, adds ? NULL : &value);
    if (!allowed && !in_dry_run()) WRITE("refused");
}

// Rarer in a crowd, where the model is slow to check for cycles.
static int pick_neighbour(void) {
    return one_in(6 + run.shape.listeners / 20) ? roll(run.listeners + 3) : -1;
}

static void add_listener(void) {
    if (run.listeners + 3 == MOST_LISTENERS || in_dry_run()) return;
    int number = run.listeners++;
    listener *it = &listeners[number];
    *it = (listener){.match = pick_pattern(true)};
    // The manual does not say whether a despawn goes back for a listener that came too late.
    while (is_hearing(0, REMOVING, INT32_MAX) && names_between(&it->match, REMOVING, INT32_MAX))
        it->match = pick_pattern(true);
    it->stage = (evecs_stage)PICK(EVECS_EDIT, EVECS_EDIT, EVECS_EDIT, EVECS_EFFECT, EVECS_MONITOR);
    it->hears = (evecs_hears)(one_in(3) ? roll(4) : 0);
    it->order = one_in(2) ? 0 : roll(5) - 2;
    it->before = pick_neighbour();
    it->after = pick_neighbour();
    it->entity = run.shape.reach == ANYWHERE && one_in(6) ? pick_entity() : 0;
    it->role = pick_link(true);
    it->registered = run.on->listen(number);
    WRITE("listen %d \"%s\" stage %d hears %d order %d before %d after %d entity %d role %d: %d",
          number, pattern_text(&it->match), it->stage, it->hears, it->order, it->before, it->after,
          it->entity, it->role, it->registered);
}

static bool exists(const listener *it) {
    return it->registered && (!it->entity || run.on->look(it->entity).alive);
}

static void change_listener(void) {
    int number = listeners_running && one_in(4) ? current_call()->listener : roll(run.listeners);
    listener *it = &listeners[number];
    if (!exists(it) || in_dry_run()) return;
    if (one_in(2)) {
        it->registered = false;
        WRITE("unregister %d", number);
        run.on->unregister(number);
    } else {
        it->disabled = !it->disabled;
        WRITE("%s %d", it->disabled ? "disable" : "enable", number);
        run.on->toggle(number);
    }
}

// Often the last event again, so that warm caches answer.
static thing pick_event(void) {
    thing event = run.last_event;
    bool reusable = event.alive && one_in(2);
    for (int link = 0; link < FIRST_NUMBER; link++)
        reusable &= !(event.has & BIT(link)) || run.on->look(event.values[link]).alive;
    if (reusable) return event;
    event = (thing){.alive = true};
    if (!one_in(5)) give(&event, FIRST_NUMBER);
    if (!one_in(4)) give(&event, SOURCE);
    if (!one_in(6)) give(&event, TARGET);
    while (one_in(3)) give(&event, pick_component(true));
    return run.last_event = event;
}

static void fire_event(const thing *event, bool dry_run) {
    write_thing(dry_run ? "dry run" : "fire", 0, *event);
    result outcome = run.on->fire(event, dry_run);
    write_thing("became", 0, outcome.event);
    WRITE("ran %d, cancelled by %d, gone %d", outcome.ran, outcome.cancelled_by,
          outcome.participant_gone);
}

static void fire(void) {
    for (int count = listeners_running || !one_in(3) ? 1 : 8; count > 0; count--) {
        thing event = pick_event();
        fire_event(&event, one_in(8));
        if (count > 1) run.budget += 2;
    }
}

static void explain_and_fire(void) {
    thing event = pick_event();
    bool dry_run = one_in(8) || in_dry_run();
    int explanations[MOST_LISTENERS], budget = run.budget;
    for (int i = 0; i < run.listeners; i++) explanations[i] = LEFT_OUT;
    run.on->explain(&event, dry_run, explanations);
    memset(run.ran, 0, sizeof run.ran);
    run.budget = 0;
    fire_event(&event, dry_run);
    run.budget = budget;
    for (int i = 0; i < run.listeners; i++) {
        const listener *it = &listeners[i];
        if (run.ran[i] != (explanations[i] == RUNS))
            WRITE("%s misexplains %d", run.on == &model ? "model" : "engine", i);
        // Of several reasons, any may be given.
        if (!it->entity && !it->disabled && !it->hears && !dry_run && explanations[i] >= 0)
            WRITE("term %d of %d fails", explanations[i], i);
    }
}

static void query(void) {
    pattern match = pick_pattern(false);
    int32_t sums[FIRST_EVENT] = {0};
    WRITE("query \"%s\"", pattern_text(&match));
    run.on->query(&match, sums);
    for (int entity = 1; entity <= run.entities; entity++)
        if (sums[entity]) WRITE("row %d: %d", entity, sums[entity]);
}

static void take_steps(void);

static void enter_query(void) {
    WRITE("in a query");
    run.on->in_query(take_steps);
    WRITE("out of it");
}

static void take_step(void) {
    static void (*const steps[])(void) = {
        spawn,  spawn,  despawn,          change,          change,     change, change,
        change, change, add_listener,     change_listener, fire,       fire,   fire,
        fire,   fire,   explain_and_fire, query,           enter_query};
    steps[roll((int)COUNT(steps))]();
}

static void take_steps(void) {
    for (int count = 1 + roll(3); count > 0 && run.budget > 0 && listeners_running < DEEPEST;
         count--) {
        run.budget--;
        take_step();
    }
}

static void edit(const call *heard) {
    const listener *it = &listeners[heard->listener];
    bool may_edit = it->stage == EVECS_EDIT && !heard->lifecycle;
    int index = roll(MOST_TERMS);
    if (heard->fields[index] && (may_edit || it->match.terms[index].steps))
        *heard->fields[index] += 100;
    if (!may_edit || !one_in(4)) return;
    bool cancel = it->hears < EVECS_HEARS_CANCELLED || one_in(4);
    WRITE("%s", cancel ? "cancel" : "uncancel");
    run.on->rule(cancel);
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
    take_steps();
    listeners_running--;
}

static char *transcribe(const machine *on, shape of, uint64_t seed) {
    memset(&run, 0, sizeof run);
    run.on = on;
    run.shape = of;
    dice = seed;
    for (int i = 0; i < 8; i++) spawn();
    for (int i = 0; i < of.listeners; i++) add_listener();
    for (int i = 0; i < of.steps; i++) {
        run.budget = BUDGET;
        take_step();
    }
    for (int entity = 1; entity <= run.entities; entity++)
        write_thing("at the end", entity, on->look(entity));
    return run.transcript;
}

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    expect(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void expect_same(const char *got, const char *want, uint64_t seed) {
    size_t line = 0, same = 0;
    for (; got[same] && got[same] == want[same]; same++)
        if (got[same] == '\n') line = same + 1;
    if (got[same] == want[same]) return;
    const char *name = text_of("%s-%d-%llu", criterion_current_test->name, run.shape.reach,
                               (unsigned long long)seed);
    write_file(text_of("%s.engine", name), got);
    write_file(text_of("%s.model", name), want);
    fail_at(HERE("the engine"), "has\n%.200s\nwhere the model has\n%.200s\nCompare the files %s.*",
            got + line, want + line, name);
}

static void compare(shape of, uint64_t seeds) {
    for (uint64_t seed = 1; seed <= seed_count(seeds); seed++) {
        open_engine(seed);
        char *got = transcribe(&engine, of, seed);
        open_model();
        char *want = transcribe(&model, of, seed);
        expect_same(got, want, seed);
        expect_contains(got, "\nlistener ");
        arrfree(got);
        arrfree(want);
    }
}

TEST(dispatch_property, few_busy_listeners) { compare((shape){12, 120, 2, false, ANYWHERE}, 100); }
TEST(dispatch_property, many_kinds) { compare((shape){50, 120, 3, false, ANYWHERE}, 30); }
TEST(dispatch_property, around_64_candidates) { compare((shape){75, 200, 10, true, ANYWHERE}, 8); }
TEST(dispatch_property, past_200_candidates) { compare((shape){320, 100, 30, true, ANYWHERE}, 3); }

TEST(dispatch_property, simple_patterns) {
    for (reach how = PARTICIPANTS; how <= PARENTS; how++)
        compare((shape){16, 120, 8, true, how}, 20);
}

TEST(dispatch_property, simple_patterns_around_64_candidates) {
    for (reach how = PARTICIPANTS; how <= PARENTS; how++)
        compare((shape){75, 120, 30, true, how}, 4);
}

TEST(dispatch_property, simple_patterns_past_200_candidates) {
    for (reach how = PARTICIPANTS; how <= PARENTS; how++)
        compare((shape){320, 60, 100, true, how}, 2);
}

TEST(dispatch_property, simple_patterns_past_1000_candidates) {
    compare((shape){1400, 50, 400, true, PARTICIPANTS}, 1);
}
