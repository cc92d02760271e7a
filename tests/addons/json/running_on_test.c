// A churning simulation whose every step depends on iteration order, holders' order and new ids.
#include "support.h"

#include <inttypes.h>

enum { TICKS = 120 };

static evecs_id DICE, WEIGHT;
static uint64_t seed;

static uint64_t *dice(void) { return evecs_get(world, evecs_lookup(world, "dice"), DICE); }

static uint64_t roll(uint64_t sides) { return next_random(dice()) % sides; }

static void stir(uint64_t number) {
    *dice() ^= number;
    *dice() = next_random(dice());
}

static void set_up(evecs_ctx *ctx) {
    expect_ok(evecs_set(ctx->world, with_name(SPAWN(), "dice"), DICE, &seed));
    for (int i = 0; i < 300; i++) SPAWN(WEIGHT);
}

static bool descends_from(evecs_id entity, evecs_id ancestor) {
    while (entity && entity != ancestor) entity = evecs_linked(world, entity, EVECS_PARENT);
    return entity;
}

static void change(evecs_id entity, evecs_id other) {
    const evecs_id toggles[] = {FIRE, ICE, HEALTH, WEIGHT, LOOT}, links[] = {OWNER, PART_OF};
    evecs_id toggle = toggles[roll(COUNT(toggles))], holders[4];
    switch (count_entities() > 600 ? 0 : roll(40)) {
    case 0: expect_ok(evecs_despawn(world, entity)); break;
    case 1: expect_ok(evecs_despawn_later(world, entity)); break;
    case 2: SPAWN(); break;
    case 3: SPAWN(WEIGHT, toggle); break;
    case 4: with_link(evecs_spawn_from(world, evecs_lookup(world, "Chest")), OWNER, entity); break;
    case 5: expect_ok(evecs_add(world, entity, toggle)); break;
    case 6: expect_ok(evecs_remove(world, entity, toggle)); break;
    case 7: with_link(entity, links[roll(COUNT(links))], other); break;
    case 8: with_link(entity, EVECS_PARENT, descends_from(other, entity) ? 0 : other); break;
    case 9: with_name(entity, text_of("n%" PRIu64, entity)); break;
    case 10:
        if (evecs_has(world, entity, LOOT))
            expect_ok(evecs_append(world, entity, LOOT, "drops", &(Item){"bone", 2}));
        break;
    default:
        if (evecs_holders(world, entity, OWNER, holders, COUNT(holders))) stir(holders[0]);
    }
}

static void churn(evecs_ctx *ctx) {
    for (size_t i = 0; i < ctx->count; i++) {
        evecs_id entity = ctx->entities[i], other = ctx->entities[roll(ctx->count)];
        stir(entity);
        if (evecs_alive(world, entity) && evecs_alive(world, other)) change(entity, other);
    }
}

static void refill(evecs_ctx *ctx) {
    (void)ctx;
    for (size_t count = count_entities(); count < 300; count++) SPAWN(WEIGHT);
}

static void drift(evecs_ctx *ctx) {
    double *weights = evecs_field(ctx, double, 0);
    for (size_t i = 0; i < ctx->count; i++) {
        weights[i] = weights[i] * 0.9 + ctx->dt;
        evecs_send(ctx->world, DAMAGE, &(Damage){(int32_t)(weights[i] * 1e6)});
    }
}

static void tally(evecs_ctx *ctx) {
    evecs_events events = evecs_read(ctx, DAMAGE);
    for (size_t i = 0; i < events.count; i++)
        stir((uint64_t)((const Damage *)events.items)[i].amount);
}

static void stir_rows(evecs_ctx *ctx) {
    for (size_t i = 0; i < ctx->count; i++) stir(ctx->entities[i]);
}

static void stir_target(evecs_ctx *ctx) { stir(ctx->target); }

static void open_simulation(uint32_t threads) {
    open_game(&(evecs_world_desc){.threads = threads});
    register_sample(world);
    DICE = declare("Dice", "state: u64");
    WEIGHT = declare("Weight", "kilos: f64");
    const evecs_system_desc systems[] = {
        {.name = "set_up", .match = "", .run = set_up, .phase = EVECS_SETUP},
        {.match = "!Dice", .run = churn},
        {.match = "", .run = refill},
        {.match = "Weight", .run = drift, .parallel = true},
        {.match = "", .run = tally},
        {.match = "?parent.Weight", .run = stir_rows, .parents_first = true, .every = 7},
    };
    for (size_t i = 0; i < COUNT(systems); i++) expect(evecs_system(world, &systems[i]));
    expect(evecs_listen(world, &(evecs_listener_desc){.match = "Despawning", .run = stir_target}));
}

// A rate of 0 is jitter. The last ticks are steps, since a frame could overshoot.
static void run_until(uint64_t tick, double rate) {
    uint64_t jitter = tick;
    while (evecs_clock_of(world).tick + 5 < tick)
        expect_ok(
            evecs_frame(world, rate > 0 ? 1 / rate : (double)(next_random(&jitter) % 60) / 1e3));
    expect_ok(evecs_step(world, tick - evecs_clock_of(world).tick));
}

JSON_TEST(running_on, from_a_load_equals_running_on_without_one) {
    static const struct {
        double rate;
        uint32_t threads;
        bool same_world;
    } ways[] = {{30, 1, false}, {60, 2, true}, {144, 8, false}, {0, 2, false}};
    for (seed = 1; seed <= 3; seed++) {
        open_simulation(1);
        expect_ok(evecs_step(world, TICKS));
        expect(count_matches("parent") > 10 && count_matches("Owner") > 10);
        uint64_t hash = *dice();
        const char *straight = saved();
        for (size_t i = 0; i < COUNT(ways); i++) {
            open_simulation(ways[i].threads);
            for (uint64_t tick = 10 * seed + i; tick < TICKS; tick += 37) {
                run_until(tick, ways[i].rate);
                expect_ok(evecs_save(world, "midway.json"));
                if (ways[i].same_world) expect_ok(evecs_step(world, 9));
                else open_simulation(ways[i].threads);
                expect_ok(evecs_load(world, "midway.json"));
            }
            run_until(TICKS, ways[i].rate);
            expect_eq(*dice(), hash);
            expect(!strcmp(saved(), straight));
        }
    }
}
