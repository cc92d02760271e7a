// Value terms in queries.
#include "tests/support/game.h"

#include <math.h>

typedef struct Brain {
    int32_t state;
    bool angry;
    uint8_t level;
    int16_t mood;
    float speed;
    uint64_t seed;
    int64_t debt;
    double slots[2];
    evecs_id kind;
    Item held;
} Brain;

static evecs_id BRAIN;

static void add_brain(const char *name, Brain brain) {
    BRAIN = evecs_component(
        world,
        &(evecs_component_desc){
            .name = "Brain",
            .size = sizeof brain,
            .declaration =
                "state: enum(idle, chase, flee), angry: bool, level: u8, mood: i16, speed: f32, "
                "seed: u64, debt: i64, slots: f64[2], kind: entity, held: Item"});
    expect_ok(evecs_set(world, with_name(SPAWN(), name), BRAIN, &brain));
}

GAME_TEST(value_terms, compare_each_kind_of_member) {
    evecs_id orc = evecs_prefab(world, "Orc");
    add_brain("a", (Brain){0, false, 0, -5, 0.1F, 0, INT64_MIN, {0, -0.0}, 0, {NULL, 1}});
    add_brain("b", (Brain){1, true, 7, 0, 2.5F, 1, -1, {0, 1e-3}, orc, {"a, \"b\")", 2}});
    add_brain("c", (Brain){2, true, 255, 5, NAN, UINT64_MAX, INT64_MAX, {0, 1500}, DEAD, {"z", 3}});
    static const char *const cases[][2] = {
        {"state = chase", "b"},
        {"state != chase", "a c"},
        {"state >= chase", "b c"},
        {"state == 'flee'", "c"},
        {"angry = true", "b c"},
        {"angry ~= true", "a"},
        {"state = chase, angry = false", ""},
        {"level < 7", "a"},
        {"level <= 7", "a b"},
        {"level > 7", "c"},
        {"level >= 7", "b c"},
        {"level < 256", "a b c"},
        {"level < 0", ""},
        {"level = 0xff", "c"},
        {"mood < 0", "a"},
        {"mood > -5, mood <= +5", "b c"},
        {"speed = 0.1", "a"},
        {"speed > .1", "b"},
        {"speed <= 2.5", "a b"},
        {"speed != 2.5", "a c"},
        {"seed > 1", "c"},
        {"seed < 18446744073709551615", "a b"},
        {"seed >= 0", "a b c"},
        {"debt < -9223372036854775808", ""},
        {"debt <= -1", "a b"},
        {"debt >= 9223372036854775807", "c"},
        {"slots[1] = 0", "a"},
        {"slots[1] = 1e-3", "b"},
        {"slots[1] >= 1.5E3", "c"},
        {"kind = none", "a"},
        {"kind = Orc", "b"},
        {"kind != Dead", "a b"},
        {"held.name = ''", "a"},
        {"held.name = \"a, \\\"b\\\")\"", "b"},
        {"held.name > 'b'", "c"},
        {"held.name < 'z', held.count>1", "b"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        expect_text(
            text_of("%s: %s", cases[i][0], names_matching(text_of("Brain(%s)", cases[i][0]))),
            text_of("%s: %s", cases[i][0], cases[i][1]));
}

GAME_TEST(value_terms, go_with_signs_alternatives_and_paths) {
    evecs_id weak = with_name(with_number(SPAWN(), HEALTH, 3), "weak");
    evecs_id strong = with_name(with_number(with_number(SPAWN(), HEALTH, 30), ARMOR, 2), "strong");
    evecs_id pet = with_name(with_link(SPAWN(), EVECS_PARENT, weak), "pet");
    with_name(with_link(with_link(SPAWN(), OWNER, strong), EVECS_PARENT, pet), "flea");
    expect_text(names_matching("!Health(points < 10)"), "flea pet strong");
    expect_text(names_matching("Health(points < 10)|Armor"), "strong weak");
    expect_text(names_matching("Health(points = 3)|Health(points = 30)"), "strong weak");
    expect_text(names_matching("Health(points = 4)|Health"), "strong weak");
    expect_text(names_matching("!Health(points = 3)|Armor(rating = 2)"), "flea pet");
    expect_text(names_matching("parent.Health(points < 10)"), "pet");
    expect_text(names_matching("parent*.Health(points < 10), Owner.Armor(rating != 1)"), "flea");
    expect_text(names_matching("parent, !parent.Health(points < 10)"), "flea");
}

static void note_batch(evecs_ctx *ctx) {
    const int32_t *points = evecs_field(ctx, int32_t, 0);
    const char *text = "";
    for (size_t i = 0; i < ctx->count; i++) text = text_of("%s%d", text, points ? points[i] : 0);
    note("%s", text);
}

GAME_TEST(value_terms, cut_batches_where_the_answer_changes) {
    for (const char *digit = "1278319"; *digit; digit++) with_number(SPAWN(), HEALTH, *digit - '0');
    expect_ok(evecs_each(world, "Health(points < 5)", note_batch, NULL));
    expect_log("12 31");
    expect_ok(evecs_each(world, "?Health(points < 5)", note_batch, NULL));
    expect_log("12 00 31 0");
    expect_ok(evecs_each(world, "Health(points > 1, points < 9)", note_batch, NULL));
    expect_log("2783");
}

GAME_TEST(value_terms, cut_batches_alike_beside_a_link) {
    evecs_id weak = with_number(SPAWN(), ARMOR, 1), strong = with_number(SPAWN(), ARMOR, 7);
    for (const char *digit = "91278315629"; *digit; digit++)
        with_link(with_number(SPAWN(), HEALTH, *digit - '0'), OWNER, *digit == '7' ? weak : strong);
    expect_ok(evecs_each(world, "Health(points > 1, points < 9), !world.Fire", note_batch, NULL));
    expect_log("2783 562");
    expect_ok(evecs_each(world, "Health(points > 1, points < 9), Owner.Armor(rating > 5)",
                         note_batch, NULL));
    expect_log("2 83 562");
}

static void heal_all(evecs_ctx *ctx) {
    note_batch(ctx);
    *(int32_t *)evecs_get(world, evecs_lookup(world, "last"), HEALTH) = 1;
    with_number(with_name(SPAWN(), NULL), ARMOR, 1);
    expect_ok(evecs_add(world, evecs_lookup(world, "last"), DEAD));
}

GAME_TEST(value_terms, judge_a_row_when_its_turn_comes) {
    with_number(SPAWN(), HEALTH, 2);
    with_number(SPAWN(), HEALTH, 9);
    with_name(with_number(SPAWN(), HEALTH, 9), "last");
    expect_ok(evecs_each(world, "Health(points < 5)", heal_all, NULL));
    expect_log("2 1");
}

static void double_points(evecs_ctx *ctx) {
    for (size_t i = 0; i < ctx->count; i++) evecs_field(ctx, int32_t, 0)[i] *= 2;
}

GAME_TEST(value_terms, work_in_parallel_and_over_long_runs) {
    open_game(&(evecs_world_desc){.threads = 4});
    for (int32_t i = 0; i < 5000; i++) with_number(with_number(SPAWN(), HEALTH, i), ARMOR, i % 700);
    evecs_query_desc desc = {.match = "Health(points >= 1000), Armor(rating > 0)",
                             .parallel = true};
    expect_eq(count_matches(desc.match), 4000 - 6);
    expect_ok(evecs_query_each(evecs_query_new(world, &desc), double_points, NULL));
    expect_eq(count_matches("Health(points >= 1000, points < 2000)"), 1);
}

GAME_TEST(value_terms, refuse_a_mistake_by_its_column_and_cause) {
    add_brain("a", (Brain){0});
    static const char *const cases[][2] = {
        {"Health(pionts < 1)", "column 8: Health has no member 'pionts'; did you mean 'points'?"},
        {"Health()", "expected a member's name"},
        {"Health(points)", "expected =, !="},
        {"Health(points <)", "expected a value"},
        {"Health(points < 1", "expected ',' or ')'"},
        {"Health(points < 1.5)", "whole number"},
        {"Health(points = '1')", "whole number"},
        {"Brain(level = 256)", "cannot hold 256"},
        {"Brain(seed > -1)", "cannot hold -1"},
        {"Brain(speed = 1e40)", "a number that it can hold"},
        {"Brain(speed = fast)", "a number"},
        {"Brain(state = chace)", "did you mean 'chase'?"},
        {"Brain(angry = 1)", "false or true"},
        {"Brain(angry < true)", "no order"},
        {"Brain(kind = Ork)", "'Ork' is neither"},
        {"Brain(held = 1)", "one value"},
        {"Brain(slots[2] = 1)", "no item 2"},
        {"Chat(text = hi)", "in quotes"},
        {"Chat(text = 'hi)", "not closed"},
        {"Dead(since = 1)", "Dead has no members"},
        {"Owner(id = 1)", "Owner has no members"},
        {"Original(Health)", "a listener's own event"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        expect(!evecs_query_new(world, &(evecs_query_desc){.match = cases[i][0]}));
        expect_error(evecs_last_error(world).status, cases[i][1]);
    }
    expect_eq(
        count_matches(text_of("Brain(%smood = 0)", repeated("mood = 0,", EVECS_MAX_TESTS - 1))), 1);
    expect_none(
        evecs_query_new(
            world, &(evecs_query_desc){.match = text_of("Brain(%smood = 0)",
                                                        repeated("mood = 0,", EVECS_MAX_TESTS))}),
        EVECS_LIMIT, "64 tests");
}
