// Random changes inside nested passes, against a plain array of what each entity has.
#include "tests/support/game.h"
#include "tests/support/random.h"
#include <evecs/containers.h>

enum { MOST = 400, NUMBER = 0, CELL, HOT, COLD, KINDS, DEEPEST = 3 };

typedef struct being {
    evecs_id id;
    bool alive, has[KINDS];
    int32_t values[HOT];
    int parent;          // 0 for none
    int changed_at;      // the step that last changed what it has, or its parent
    int written_at;      // the step that last gave it a value
    int removed_at[HOT]; // the step that last took each value away
} being;

// A pointer that was handed out, which must stay good until the outermost pass returns.
typedef struct kept_pointer {
    void *data;
    int entity, kind, taken_at;
} kept_pointer;

typedef struct pass {
    int pattern, started_at, entities;
    bool parents_first;
    bool matched[MOST], visited[MOST];
} pass;

// Term 0 is Health and term 1 is Handle, on the subject but for the last pattern's.
static const char *const patterns[] = {
    "Health, ?Handle",
    "?Health, Handle, !Fire",
    "?Health, ?Handle, Fire|Ice",
    "?Health, ?Handle",
    "Health(points > 200, points < 800), Handle",
    "Health(points < 300)|Health(points >= 600), ?Handle, !Fire",
    "?Health, Handle, !Health(points < 500), !parent.Health(points > 500)",
    "Health, parent.Handle"};
enum { FIRST_TESTED = 4, ON_PARENT = COUNT(patterns) - 1 };

static uint64_t dice;
static being all[MOST];
static int count, step, depth, budget;
static kept_pointer *kept;
static evecs_query *queries[COUNT(patterns)][2];

static evecs_id component_of(int kind) { return (evecs_id[]){HEALTH, HANDLE, FIRE, ICE}[kind]; }

static bool matches(int pattern, const being *it) {
    const bool *has = it->has;
    const being *parent = &all[it->parent];
    int32_t points = it->values[NUMBER];
    const bool answers[] = {has[NUMBER],
                            has[CELL] && !has[HOT],
                            has[HOT] || has[COLD],
                            true,
                            has[NUMBER] && has[CELL] && points > 200 && points < 800,
                            has[NUMBER] && (points < 300 || points >= 600) && !has[HOT],
                            has[CELL] && !(has[NUMBER] && points < 500) &&
                                !(parent->has[NUMBER] && parent->values[NUMBER] > 500),
                            has[NUMBER] && parent->has[CELL]};
    return it->alive && answers[pattern];
}

static int32_t *number_in(void *data, int kind) {
    return kind == CELL ? ((Handle *)data)->cell : data;
}

static void check_value(void *data, int entity, int kind) {
    expect_eq(data != NULL, all[entity].has[kind]);
    if (!data) return;
    expect_eq(*number_in(data, kind), all[entity].values[kind]);
    if (depth) arrput(kept, ((kept_pointer){data, entity, kind, step}));
}

static void check_entity(int entity) {
    const being *it = &all[entity];
    expect_eq(evecs_alive(world, it->id), it->alive);
    expect_eq(evecs_linked(world, it->id, EVECS_PARENT), all[it->parent].id);
    for (int kind = 0; kind < KINDS; kind++)
        expect_eq(evecs_has(world, it->id, component_of(kind)), it->has[kind]);
    for (int kind = 0; kind < HOT; kind++)
        check_value(evecs_get(world, it->id, component_of(kind)), entity, kind);
}

// Reads through the pointer, and writes too if its value has not been removed since.
static void use_pointer(const kept_pointer *pointer) {
    being *it = &all[pointer->entity];
    int32_t *number = number_in(pointer->data, pointer->kind);
    bool current = it->removed_at[pointer->kind] <= pointer->taken_at;
    if (current || !it->has[pointer->kind]) {
        if (current) expect_eq(*number, it->values[pointer->kind]);
        else expect(*number > 0);
    }
    if (!current) return;
    it->values[pointer->kind] = *number = 1 + roll(1000);
    it->written_at = step;
}

static void take_away(being *it, int kind) {
    if (kind < HOT && it->has[kind]) it->removed_at[kind] = step;
    it->has[kind] = false;
    it->changed_at = step;
}

static void forget(int entity) {
    for (int kind = 0; kind < KINDS; kind++) take_away(&all[entity], kind);
    all[entity].alive = false;
    all[entity].parent = 0;
    for (int child = 1; child <= count; child++)
        if (all[child].parent == entity) forget(child);
}

static void give(being *it, int kind) {
    int32_t value = 1 + roll(1000);
    const void *data[] = {&value, &(Handle){&value}, NULL, NULL};
    expect_ok(evecs_set(world, it->id, component_of(kind), data[kind]));
    if (!it->has[kind]) it->changed_at = step;
    it->has[kind] = true;
    if (kind < HOT) it->values[kind] = value, it->written_at = step;
}

static void spawn(void) {
    if (count + 1 == MOST) return;
    all[++count] = (being){.id = SPAWN(), .alive = true};
    for (int kind = 0; kind < KINDS; kind++)
        if (!one_in(3)) give(&all[count], kind);
}

static void adopt(int entity, int parent) {
    for (int above = parent; above; above = all[above].parent)
        if (above == entity || !all[above].alive) return;
    with_link(all[entity].id, EVECS_PARENT, all[parent].id);
    all[entity].parent = parent;
    all[entity].changed_at = step;
}

static void run_pass(void);

static void take_step(void) {
    int entity = 1 + roll(count), kind = roll(KINDS), action = roll(20);
    being *it = &all[entity];
    step++;
    if (action < 2) spawn();
    else if (action < 5 && depth < DEEPEST) run_pass();
    else if (!it->alive) check_entity(entity);
    else if (action < 6) expect_ok(evecs_despawn(world, it->id)), forget(entity);
    else if (action < 10)
        expect_ok(evecs_remove(world, it->id, component_of(kind))), take_away(it, kind);
    else if (action < 16) give(it, kind);
    else adopt(entity, roll(count + 1));
    check_entity(entity);
    for (int i = 0; i < 4 && arrlen(kept); i++) use_pointer(&kept[roll((int)arrlen(kept))]);
}

static void check_row(const evecs_ctx *ctx, size_t row) {
    pass *this = ctx->user;
    int entity = 1;
    while (entity <= this->entities && all[entity].id != ctx->entities[row]) entity++;
    expect(entity <= this->entities);
    expect(!this->visited[entity] && matches(this->pattern, &all[entity]));
    this->visited[entity] = true;
    for (int child = 1; this->parents_first && child <= this->entities; child++)
        if (all[child].parent == entity && all[child].changed_at <= this->started_at &&
            all[entity].changed_at <= this->started_at)
            expect(!this->visited[child]);
    int32_t *numbers = evecs_field(ctx, int32_t, 0);
    Handle *handles = evecs_field(ctx, Handle, 1);
    check_value(numbers ? numbers + row : NULL, entity, NUMBER);
    if (this->pattern == ON_PARENT) check_value(handles, all[entity].parent, CELL);
    else check_value(handles ? handles + row : NULL, entity, CELL);
}

static void visit(evecs_ctx *ctx) {
    expect(ctx->count > 0);
    for (size_t row = 0; row < ctx->count; row++) check_row(ctx, row);
    for (int steps = roll(5); steps > 0 && budget > 0; steps--, budget--) take_step();
}

static bool is_untouched(const pass *this, const being *it) {
    bool tested = this->pattern >= FIRST_TESTED && this->pattern != ON_PARENT;
    return it->changed_at <= this->started_at && (!tested || it->written_at <= this->started_at);
}

static void run_pass(void) {
    pass this = {.pattern = roll(COUNT(patterns)), .started_at = step, .entities = count};
    this.parents_first = one_in(4);
    for (int i = 1; i <= count; i++) this.matched[i] = matches(this.pattern, &all[i]);
    depth++;
    expect_ok(evecs_query_each(queries[this.pattern][this.parents_first], visit, &this));
    if (--depth == 0) arrclear(kept);
    for (int i = 1; i <= this.entities; i++)
        if (is_untouched(&this, &all[i]) && is_untouched(&this, &all[all[i].parent]))
            expect_eq(this.visited[i], this.matched[i]);
}

static void check_world(void) {
    int handles = 0, alive = 0;
    for (int i = 1; i <= count; i++) handles += all[i].has[CELL], alive += all[i].alive;
    expect_eq(live_handles, handles);
    expect_eq(count_entities(), alive);
}

TEST(query_property, passes_pointers_and_hooks_hold_under_change) {
    for (uint64_t seed = 1; seed <= seed_count(100); seed++) {
        open_game(NULL);
        expect_eq(live_handles, 0);
        dice = seed;
        count = step = 0;
        for (size_t i = 0; i < COUNT(patterns) * 2; i++)
            queries[i / 2][i % 2] =
                evecs_query_new(world, &(evecs_query_desc){patterns[i / 2], i % 2, false});
        for (int i = 0; i < (seed % 4 ? 25 : 120); i++) spawn();
        for (int i = 0; i < 80; i++) {
            budget = 40;
            take_step();
            check_world();
        }
        for (int i = 1; i <= count; i++) check_entity(i);
    }
}
