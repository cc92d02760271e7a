// evecs_field and the name of its type. Damage, Health and Armor have one size.
#include "tests/support/game.h"

typedef struct Amount {
    int32_t points;
} Amount, Stranger, Health, Armor;

static bool mistaken;

static void read_damage(evecs_ctx *ctx) {
    evecs_field(ctx, Damage, 0)->amount++;
    expect_eq(evecs_field(ctx, const Damage, 0), evecs_field(ctx, int32_t, 0));
    expect_eq(evecs_field(ctx, Amount, 0), evecs_field(ctx, Damage, 0));
    if (!mistaken) return;
    expect_none(evecs_field(ctx, Health, 0), EVECS_LAYOUT, "field 0", "is Damage, not Health");
    expect_none(evecs_field(ctx, const Health, 0), EVECS_LAYOUT, "not Health");
    expect_none(evecs_field(ctx, Health const, 0), EVECS_LAYOUT, "not Health");
    expect_none(evecs_field(ctx, Armor, 0), EVECS_LAYOUT, "not Armor");
    expect_none(evecs_field(ctx, int64_t, 0), EVECS_LAYOUT, "4 bytes, not 8");
    note("refused");
}

GAME_TEST(typed_fields, a_mistake_in_a_branch_that_a_warm_listener_takes_late_is_an_error) {
    evecs_id knight = SPAWN(HEALTH);
    const char *patterns[] = {"Damage", "Damage, target.Health", "?Damage", "Damage(amount > 0)"};
    for (size_t i = 0; i < COUNT(patterns); i++) {
        evecs_rule rule =
            evecs_listen(world, &(evecs_listener_desc){.match = patterns[i], .run = read_damage});
        for (int fire = 0; fire < 8; fire++) {
            Damage damage = {10};
            mistaken = fire == 4 || fire == 7;
            evecs_fire(
                world,
                &(evecs_event){.target = knight, .with = {{DAMAGE, &damage}}, .dry_run = fire > 5});
            expect_eq(damage.amount, 11);
            expect_log(mistaken ? "refused" : "");
        }
        expect_ok(evecs_unregister(world, rule));
    }
}

GAME_TEST(typed_fields, so_is_one_in_a_query) {
    SPAWN(DAMAGE);
    evecs_query *query = evecs_query_new(world, &(evecs_query_desc){.match = "Damage"});
    for (int pass = 0; pass < 4; pass++) {
        mistaken = pass == 3;
        expect_ok(evecs_query_each(query, read_damage, NULL));
    }
    expect_log("refused");
}

static void count_readable(evecs_ctx *ctx) {
    _Atomic int *counts = ctx->user;
    counts[0] += evecs_field(ctx, Health, 0) ? (int)ctx->count : 0;
    counts[1] += evecs_field(ctx, Armor, 0) ? (int)ctx->count : 0;
}

TEST(typed_fields, and_in_each_task_of_a_parallel_one) {
    open_game(&(evecs_world_desc){.threads = 3});
    expect_ok(evecs_spawn_many(world, 10, &(evecs_value){HEALTH, NULL}, 1, NULL));
    _Atomic int counts[2] = {0};
    evecs_query_desc desc = {.match = "Health", .parallel = true};
    expect_ok(evecs_query_each(evecs_query_new(world, &desc), count_readable, counts));
    expect_eq(counts[0], 10);
    expect_eq(counts[1], 0);
    expect_eq(errors_waiting(), 10);
    forget_errors();
}

static void read_either(evecs_ctx *ctx) {
    expect(evecs_field(ctx, Health, 0) && evecs_field(ctx, Armor, 0));
    expect_none(evecs_field(ctx, Damage, 0), EVECS_LAYOUT, "not Damage");
    note("read");
}

GAME_TEST(typed_fields, any_alternative_will_do) {
    SPAWN(ARMOR);
    expect_ok(evecs_each(world, "Health | Armor", read_either, NULL));
    expect_log("read");
}

static void read_as_stranger(evecs_ctx *ctx) {
    note("%s", evecs_field(ctx, Stranger, 0) ? "read" : "refused");
}

static bool register_stranger(evecs_world *in, void *user) {
    (void)user;
    return EVECS_COMPONENT(in, Stranger) &&
           evecs_system(in, &(evecs_system_desc){.match = "Health", .run = read_as_stranger});
}

GAME_TEST(typed_fields, a_mods_component_takes_no_name_from_the_hosts_types) {
    SPAWN(HEALTH);
    expect_ok(evecs_mod_load(world, &(evecs_mod_desc){.name = "far", .load = register_stranger}));
    expect_ok(evecs_each(world, "Health", read_as_stranger, NULL));
    expect_log("read");
    expect_ok(evecs_each(world, "Health, ?Stranger", read_as_stranger, NULL));
    expect_ok(evecs_step(world, 1));
    expect_log("refused refused");
    expect_error(EVECS_LAYOUT, "not Stranger");
    expect_error(EVECS_LAYOUT, "not Stranger");
}

static char twin[16 + sizeof EVECS_TYPE_PADDING];

static uint32_t twins_signature(void) { return evecs_signature_of(twin, strlen(twin), 4); }

static void read_as_twin(evecs_ctx *ctx) {
    expect(evecs_field(ctx, Health, 0));
    expect_none(evecs_field_as(ctx, 0, 4, twin, twins_signature()), EVECS_LAYOUT, twin);
    note("refused");
}

GAME_TEST(typed_fields, another_terms_type_is_refused_though_it_has_the_same_key) {
    size_t key = evecs_fetch_key(evecs_signature_of("Health" EVECS_TYPE_PADDING, 6, 4));
    for (int i = 0; !i || evecs_fetch_key(twins_signature()) != key; i++)
        snprintf(twin, sizeof twin, "Twin%d", i);
    SPAWN(HEALTH, evecs_struct(world, twin, 4, 0, NULL));
    expect_ok(evecs_each(world, text_of("Health, %s", twin), read_as_twin, NULL));
    expect_log("refused");
}
