// A listener's `?` fields, whatever has become of the entity and however large the component is.
#include "tests/support/game.h"

enum { MOST_NUMBERS = 2000, FIRES = 3 };

// The component under test. Its first and last numbers are the same.
static evecs_id CARGO;
static size_t cargo_size;
static evecs_id rich, poor;

static evecs_id with_cargo(evecs_id entity, int32_t number) {
    int32_t numbers[MOST_NUMBERS] = {number};
    numbers[cargo_size / sizeof number - 1] = number;
    expect_ok(evecs_set(world, entity, CARGO, numbers));
    return entity;
}

static const int32_t *cargo_field(const evecs_ctx *ctx) {
    return evecs_field_sized(ctx, 1, cargo_size);
}

static void note_cargo(evecs_ctx *ctx) {
    const int32_t *numbers = cargo_field(ctx);
    expect_eq(evecs_field_checked(ctx, 1, 0), numbers);
    if (numbers) expect_eq(numbers[cargo_size / sizeof *numbers - 1], numbers[0]);
    if (numbers) note("%d", numbers[0]);
    else note("none");
}

static void listen_with(const char *match, evecs_callback *run, evecs_id entity) {
    expect(
        evecs_listen(world, &(evecs_listener_desc){.match = match, .run = run, .entity = entity}));
}

// With cold caches and with warm ones.
static void expect_heard(evecs_id target, const char *log) {
    for (int i = 0; i < FIRES; i++) {
        hit(0, target);
        expect_log(log);
    }
}

static void for_each_size(void (*check)(void)) {
    static const uint32_t sizes[] = {4, 4092, 4096, MOST_NUMBERS * sizeof(int32_t)};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        open_game(NULL);
        cargo_size = sizes[i];
        CARGO = evecs_component(world, &(evecs_component_desc){.name = "Cargo", .size = sizes[i]});
        // Neither is in the first row.
        with_cargo(SPAWN(HEALTH), 1);
        SPAWN(HEALTH);
        rich = with_cargo(SPAWN(HEALTH), 7);
        poor = SPAWN(HEALTH);
        check();
    }
}

#define CARGO_TEST(name)                                                                           \
    static void name(void);                                                                        \
    GAME_TEST(optional_fields, name) { for_each_size(name); }                                      \
    static void name(void)

CARGO_TEST(a_field_is_the_targets_value_or_null) {
    listen_with("Damage, ?target.Cargo", note_cargo, 0);
    expect_heard(rich, "7");
    expect_heard(poor, "none");
    expect_heard(0, "none");
    for (int32_t i = 0; i < 40; i++) expect_heard(with_cargo(SPAWN(HEALTH), i), text_of("%d", i));
    expect_heard(rich, "7");
}

CARGO_TEST(so_it_is_for_a_parent_and_for_a_bound_listener) {
    evecs_id heir = child_of(rich), pauper = with_cargo(child_of(poor), 3);
    listen_with("Damage, ?target.parent.Cargo", note_cargo, 0);
    listen_with("Damage, ?target.Cargo", note_cargo, heir);
    listen_with("Damage, ?target.Cargo", note_cargo, pauper);
    expect_heard(heir, "7 none");
    expect_heard(pauper, "none 3");
    expect_heard(rich, "none");
}

static void trade_and_hit(evecs_ctx *ctx) {
    (void)ctx;
    expect_ok(evecs_add(world, rich, FIRE));
    expect_ok(evecs_add(world, poor, FIRE));
    expect_heard(rich, "7");
    expect_heard(poor, "none");
    expect_ok(evecs_remove(world, rich, CARGO));
    expect_heard(with_cargo(poor, 8), "8");
    expect_heard(rich, "none");
    expect_ok(evecs_remove(world, poor, CARGO));
    expect_heard(with_cargo(rich, 9), "9");
    expect_heard(poor, "none");
    expect_heard(with_cargo(SPAWN(), 5), "5");
    expect_heard(SPAWN(HEALTH), "none");
}

CARGO_TEST(a_change_earlier_in_the_callback_shows) {
    listen_with("Damage, ?target.Cargo", note_cargo, 0);
    expect_heard(rich, "7");
    expect_heard(poor, "none");
    in_query(trade_and_hit);
    expect_heard(rich, "9");
    expect_heard(poor, "none");
}

static void toggle_cargo(evecs_ctx *ctx) {
    const int32_t *before = cargo_field(ctx);
    if (before) expect_ok(evecs_remove(world, ctx->target, CARGO));
    else with_cargo(ctx->target, 8);
    // A nested fire looks the same entity up afresh.
    evecs_fire(world, &(evecs_event){.target = ctx->target, .with = {{ICE, NULL}}});
    expect_eq(cargo_field(ctx), before);
    note_cargo(ctx);
}

CARGO_TEST(a_field_stays_while_its_listener_adds_or_removes_it_and_the_next_sees_the_change) {
    listen_with("Ice, ?target.Cargo", note_cargo, 0);
    listen_with("Damage, ?target.Cargo", toggle_cargo, 0);
    listen_with("Damage, ?target.Cargo", toggle_cargo, 0);
    listen_with("Damage, ?target.Cargo", note_cargo, 0);
    expect_heard(poor, "8 none none 8 none");
    with_cargo(rich, 8);
    expect_heard(rich, "none 8 8 none 8");
}

// Each new archetype may get the number of an old one that had the component, or lacked it.
CARGO_TEST(an_archetype_made_after_others_were_collected_has_its_own_fields) {
    listen_with("Damage, ?target.Cargo", note_cargo, 0);
    for (int era = 0; era < 2; era++) {
        for (int i = 0; i < 30; i++) {
            wander(rich, 1);
            expect_heard(rich, "7");
            wander(poor, 1);
            expect_heard(poor, "none");
        }
        if (era) break;
        evecs_id wanderer = SPAWN();
        for (size_t most = 0; evecs_stats_of(world).archetypes >= most; wander(wanderer, 100))
            most = evecs_stats_of(world).archetypes;
    }
}
