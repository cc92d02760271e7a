// Random scheduling, moving, retargeting and despawning, from the host and from listeners, while a
// mod comes and goes. The model is a list in order of scheduling.
#include "tests/support/game.h"
#include "tests/support/random.h"

enum { MOST = 400, TARGETS = 3, KEYS = 4 };

typedef struct waiting {
    evecs_id id, target;
    uint64_t due, every;
    int32_t amount;
    int key; // 0 for none
    bool poisoned;
} waiting;

static uint64_t dice;
static waiting model[MOST];
static size_t count;
static evecs_id targets[TARGETS + 1], poison; // the first target is none
static int32_t last_amount;
static int64_t fires;
static bool witch_is_here;
static evecs_id spent; // has just fired for the last time, and is still alive

static uint64_t now(void) { return evecs_clock_of(world).tick; }

static void forget(size_t index) {
    if (model[index].id == spent) spent = 0;
    memmove(&model[index], &model[index + 1], (--count - index) * sizeof *model);
}

static void forget_spent(void) {
    for (size_t i = count; spent && i--;)
        if (model[i].id == spent) forget(i);
}

static void schedule(void) {
    static const char *const keys[KEYS] = {NULL, "a", "b", "c"};
    evecs_timing timing = {.after = (uint64_t)roll(roll(3) ? 4 : 300)};
    timing.every = roll(6) ? 0 : (uint64_t)roll(70);
    waiting new = {.every = timing.every, .amount = ++last_amount, .key = roll(2) * roll(KEYS)};
    new.target = targets[roll(TARGETS + 1)];
    new.poisoned = witch_is_here &&one_in(3);
    new.due = now() + (timing.after ? timing.after : timing.every ? timing.every : 1);
    timing.key = keys[new.key];

    size_t same = count;
    for (size_t i = 0; new.key &&i < count; i++)
        if (model[i].key == new.key && model[i].target == new.target) same = i;
    expect_eq(evecs_find_scheduled(world, timing.key, new.target),
              same < count ? model[same].id : 0);
    evecs_event event = {.target = new.target,
                         .with = {{DAMAGE, &new.amount}, {new.poisoned ? poison : 0, NULL}}};
    new.id = evecs_schedule(world, &event, &timing);
    if (same < count) {
        expect_eq(new.id, model[same].id);
        forget(same);
    }
    model[count++] = new;
}

static void replace_target(evecs_id *target) {
    expect_ok(evecs_despawn(world, *target));
    for (size_t i = count; i--;)
        if (model[i].target == *target) forget(i);
    *target = SPAWN();
}

static void act(void) {
    int choice = roll(100);
    size_t index = count ? (size_t)roll((int)count) : 0;
    if (!count || (choice < 75 && count < MOST)) {
        schedule();
    } else if (choice < 85) {
        expect_ok(evecs_despawn(world, model[index].id));
        forget(index);
    } else if (choice < 92) {
        with_number(model[index].id, DAMAGE, model[index].amount = ++last_amount);
    } else if (choice < 99) {
        model[index].target = targets[roll(TARGETS + 1)];
        expect_ok(evecs_set_link(world, model[index].id, EVECS_TARGET, model[index].target));
    } else {
        replace_target(&targets[1 + roll(TARGETS)]);
    }
}

static waiting *next_due(void) {
    forget_spent();
    waiting *next = NULL;
    for (waiting *each = model; each < model + count; each++)
        if (each->due <= now() && (witch_is_here || !each->poisoned) &&
            (!next || each->due < next->due))
            next = each;
    return next;
}

static void on_damage(evecs_ctx *ctx) {
    waiting *next = next_due();
    expect(next);
    expect_eq(evecs_field(ctx, Damage, 0)->amount++, next->amount);
    expect_eq(ctx->target, next->target);
    if (next->every) next->due = now() + next->every;
    else spent = next->id;
    fires++;
    while (one_in(3)) act();
}

static void on_tick(evecs_ctx *ctx) {
    (void)ctx;
    expect(!next_due());
    while (one_in(3)) act();
}

static void load_witch(void) { poison = evecs_tag(world, "Poison"); }

static void compare(void) {
    expect_eq(count_matches("Scheduled"), count);
    for (size_t i = 0; i < count; i++) {
        const evecs_scheduled *shown = evecs_get(world, model[i].id, EVECS_SCHEDULED);
        expect_eq(shown->due, model[i].due);
        expect_eq(shown->every, model[i].every);
    }
}

// Plays on from a copy twice, and the model from where it was.
static void roll_back(void) {
    static waiting model_before[MOST];
    evecs_id targets_before[TARGETS + 1];
    memcpy(model_before, model, sizeof model);
    memcpy(targets_before, targets, sizeof targets);
    size_t count_before = count;
    evecs_copy *copy = NULL;
    expect_ok(evecs_capture(world, &copy));
    for (int run = 0; run < 2; run++) {
        for (int acts = roll(roll(10) ? 10 : 200); acts; acts--) act();
        expect_ok(evecs_step(world, (uint64_t)roll(6)));
        expect_ok(evecs_restore(world, copy));
        memcpy(model, model_before, sizeof model);
        memcpy(targets, targets_before, sizeof targets);
        count = count_before;
        compare();
    }
    evecs_copy_free(copy);
}

TEST(timer_property, each_fires_when_and_as_the_model_says) {
    for (uint64_t seed = 1; seed <= seed_count(60); seed++) {
        dice = seed;
        open_game(NULL);
        count = 0;
        witch_is_here = false;
        for (size_t i = 1; i <= TARGETS; i++) targets[i] = SPAWN();
        evecs_listen(world, &(evecs_listener_desc){.match = "Damage", .run = on_damage});
        evecs_system(world, &(evecs_system_desc){.run = on_tick});
        for (int round = 0; round < 150; round++) {
            while (roll(1 + (int)(seed % 8))) act();
            if (one_in(15)) {
                witch_is_here = !witch_is_here;
                expect_ok(witch_is_here ? LOAD("witch", load_witch)
                                        : evecs_mod_unload(world, "witch"));
            }
            expect_ok(evecs_step(world, (uint64_t)roll(6)));
            compare();
            if (one_in(20)) roll_back();
        }
    }
    expect(fires > 10000);
}
