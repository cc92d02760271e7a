// The world's own entity, and patterns that start at it.
#include "tests/support/game.h"

static const evecs_id own = EVECS_WORLD_ENTITY;

GAME_TEST(world_entity, takes_no_id_and_is_not_counted) {
    with_number(own, HEALTH, 7);
    expect_eq(evecs_spawn(world), 4294967297);
    expect(evecs_alive(world, own));
    expect_eq(number_of(own, HEALTH), 7);
    expect_eq(evecs_components_of(world, own, NULL, 0), 1);
    expect_eq(count_entities(), 1);
    expect_eq(evecs_stats_of(world).entities, 1);
    expect_eq(count_matches("Health"), 0);
    expect_eq(count_matches("!Fire"), 1);
    expect_eq(count_matches("world, Health"), 1);
    expect_eq(count_matches("?world, Health"), 1);
}

GAME_TEST(world_entity, cannot_go_or_join_a_family) {
    evecs_id other = evecs_spawn(world);
    expect_refused(evecs_despawn(world, own), EVECS_INVALID, "world's own entity");
    expect_refused(evecs_despawn_later(world, own), EVECS_INVALID, "world's own entity");
    expect_refused(evecs_set_name(world, own, "earth"), EVECS_INVALID, "world's own entity");
    expect_refused(evecs_set_link(world, own, EVECS_PARENT, other), EVECS_INVALID, "no parent");
    expect_refused(evecs_set_link(world, other, EVECS_PARENT, own), EVECS_INVALID, "no parent");
    expect_refused(evecs_remove(world, own, EVECS_WORLD), EVECS_INVALID, "engine's own use");
    expect_refused(evecs_add(world, other, EVECS_WORLD), EVECS_INVALID, "engine's own use");

    with_link(with_number(own, HEALTH, 3), PART_OF, other);
    expect_ok(evecs_despawn(world, other));
    expect_eq(evecs_linked(world, own, PART_OF), 0);
    expect_eq(number_of(own, HEALTH), 3);
}

static void add_worlds_armor(evecs_ctx *ctx) {
    int32_t *points = evecs_field(ctx, int32_t, 0), armor = *evecs_field(ctx, int32_t, 1);
    for (size_t i = 0; i < ctx->count; i++) points[i] += armor;
    note("%zu", ctx->count);
}

GAME_TEST(world_entity, a_query_reads_it_beside_whole_batches) {
    evecs_id first = SPAWN(HEALTH), second = SPAWN(HEALTH);
    expect_ok(evecs_each(world, "Health, world.Armor", add_worlds_armor, NULL));
    expect_log("");
    with_number(own, ARMOR, 5);
    expect_ok(evecs_each(world, "Health, world.Armor", add_worlds_armor, NULL));
    expect_log("2");
    expect_eq(number_of(first, HEALTH) + number_of(second, HEALTH), 10);
    expect_eq(count_matches("Health, world.Armor(rating > 4), !world.Fire"), 2);
    expect_eq(count_matches("Health, world.Armor(rating > 5)"), 0);

    with_link(own, OWNER, with_number(first, TEAM, 1));
    expect_eq(count_matches("Health, world.Owner.Team"), 2);
    expect_none(evecs_query_new(world, &(evecs_query_desc){.match = "Owner.world.Armor"}),
                EVECS_SYNTAX, "only start at world");
}

GAME_TEST(world_entity, a_system_that_asks_only_about_it_runs_once) {
    SYSTEM("s", "world.Armor, !world.Dead", .run = do_nothing);
    evecs_step(world, 1);
    expect_log("");
    with_number(own, ARMOR, 5);
    evecs_step(world, 1);
    expect_log("s");
    SPAWN(HEALTH), SPAWN(FIRE);
    evecs_step(world, 1);
    expect_log("s");
}

static void freeze_the_world(evecs_ctx *ctx) {
    (void)ctx;
    evecs_add(world, own, ICE);
    with_number(own, TEAM, 4);
}

GAME_TEST(world_entity, listeners_follow_it_as_it_changes) {
    evecs_id target = SPAWN(HEALTH);
    LISTEN("hard", "Damage, world.Armor", .run = note_last_number);
    LISTEN("freeze", "Damage, target.Fire", .run = freeze_the_world);
    LISTEN("frozen", "Damage, world.Ice, world.Team", .run = note_last_number);
    for (int i = 0; i < 3; i++) hit(0, target);
    expect_log("");
    with_number(own, ARMOR, 5);
    for (int i = 0; i < 3; i++) hit(0, target);
    expect_log("hard 5 hard 5 hard 5");
    hit(0, SPAWN(FIRE));
    expect_log("hard 5 freeze frozen 4");
    evecs_remove(world, own, ARMOR);
    for (int i = 0; i < 3; i++) hit(own, own);
    expect_log("frozen 4 frozen 4 frozen 4");
}

GAME_TEST(world_entity, is_a_target_like_any_other) {
    with_number(own, ARMOR, 5);
    LISTEN("hard", "Damage, target.Armor", .run = note_last_number);
    for (int i = 0; i < 3; i++) hit(0, own);
    expect_log("hard 5 hard 5 hard 5");
    LISTEN("bound", "Damage", .entity = own);
    for (int i = 0; i < 3; i++) hit(0, own);
    expect_log("hard 5 bound hard 5 bound hard 5 bound");
}

GAME_TEST(world_entity, raises_lifecycle_events) {
    LISTEN("set", "Set(Armor), target.world, target.Armor", .run = note_last_number);
    with_number(evecs_spawn(world), ARMOR, 1);
    with_number(own, ARMOR, 2);
    expect_log("set 2");
}

GAME_TEST(world_entity, built_in_names_give_way) {
    expect_eq(evecs_lookup(world, "world"), EVECS_WORLD);
    evecs_id named = with_name(evecs_spawn(world), "world");
    expect_eq(evecs_lookup(world, "world"), named);
    expect_eq(count_matches("!world.Fire"), 1);

    evecs_id link = evecs_link(world, "world", EVECS_REMOVE_LINK);
    evecs_id leaving = evecs_tag(world, "Leaving");
    expect_eq(evecs_lookup(world, "Leaving"), leaving);
    expect_eq(evecs_lookup(world, "evecs:Leaving"), EVECS_LEAVING);
    expect_text(evecs_name(world, EVECS_LEAVING), "evecs:Leaving");
    with_link(SPAWN(HEALTH), link, SPAWN(FIRE));
    expect_eq(count_matches("Health, world.Fire"), 1);
    expect_eq(count_matches("Health, evecs:world.Fire"), 0);
    expect_none(evecs_tag(world, "evecs:world"), EVECS_TAKEN, "built in");
}
