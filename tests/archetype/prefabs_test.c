#include "tests/support/game.h"

static evecs_id part_of(evecs_id prefab) {
    return with_link(evecs_prefab(world, NULL), EVECS_PARENT, prefab);
}

static evecs_id only_child(evecs_id parent) {
    evecs_id child = 0;
    expect_eq(evecs_holders(world, parent, EVECS_PARENT, &child, 1), 1);
    return child;
}

GAME_TEST(prefabs, are_named_and_skipped_by_queries_and_lifecycle_events) {
    LISTEN("any", "Spawned|Added(Health)|Set(Health)|Removing(Health)");
    evecs_id orc = with_number(evecs_prefab(world, "Orc"), HEALTH, 7);
    expect_eq(evecs_lookup(world, "Orc"), orc);
    expect(evecs_has(world, orc, EVECS_PREFAB));
    expect_eq(count_matches("Health") + count_matches(""), 0);
    expect_ok(evecs_remove(world, orc, HEALTH));
    expect_refused(evecs_remove(world, orc, EVECS_PREFAB), EVECS_INVALID);
    expect_none(evecs_prefab(world, "Health"), EVECS_TAKEN, "Health");
    expect_log("");
}

GAME_TEST(prefabs, an_instance_has_its_own_copy_of_each_value) {
    evecs_id orc = with_number(evecs_prefab(world, "Orc"), HEALTH, 7);
    expect_ok(evecs_set(world, orc, CHAT, &(Chat){"grr"}));
    expect_ok(evecs_set(world, orc, HANDLE, &(Handle){&(int32_t){5}}));
    expect_ok(evecs_add(world, orc, FIRE));
    evecs_id first = evecs_spawn_from(world, orc);
    expect_ok(evecs_set_string(world, orc, CHAT, "text", "waagh"));
    evecs_id second = evecs_spawn_from(world, with_number(orc, HEALTH, 8));
    expect_eq(evecs_range_of(first), EVECS_ENTITY_ID);
    expect(!evecs_has(world, first, EVECS_PREFAB) && !evecs_name(world, first));
    expect_eq(number_of(first, HEALTH), 7);
    expect_eq(number_of(second, HEALTH), 8);
    expect_text(((Chat *)evecs_get(world, first, CHAT))->text, "grr");
    expect_eq(count_matches("Fire"), 2);
    expect_eq(live_handles, 3);
}

static void spawn_a_tank(evecs_ctx *ctx) {
    (void)ctx;
    evecs_id tank = evecs_spawn_from(world, evecs_lookup(world, "Tank"));
    evecs_id gun = only_child(only_child(tank));
    expect_eq(evecs_range_of(gun), EVECS_ENTITY_ID);
    expect_eq(number_of(gun, DAMAGE), 9);
    expect_eq(evecs_linked(world, tank, WEAPON), gun);
    expect_eq(evecs_linked(world, gun, PART_OF), tank);
    expect_eq(evecs_linked(world, gun, OWNER), evecs_lookup(world, "general"));
    expect_ok(evecs_despawn(world, tank));
}

GAME_TEST(prefabs, links_within_one_point_at_the_copies) {
    evecs_id tank = evecs_prefab(world, "Tank"),
             gun = with_number(part_of(part_of(tank)), DAMAGE, 9);
    with_link(tank, WEAPON, with_link(gun, PART_OF, tank));
    with_link(gun, OWNER, with_name(SPAWN(), "general"));
    spawn_a_tank(NULL);
    in_listener(spawn_a_tank);
    expect_text(names_matching(""), "general");
    expect_eq(only_child(only_child(tank)), gun);
}

GAME_TEST(prefabs, a_part_can_be_spawned_on_its_own) {
    evecs_id turret = evecs_spawn_from(world, part_of(evecs_prefab(world, "Tank")));
    expect(evecs_alive(world, turret));
    expect_eq(evecs_linked(world, turret, EVECS_PARENT), 0);
}

static void check_whole(evecs_ctx *ctx) { expect_eq(number_of(ctx->target, HEALTH), 7); }

GAME_TEST(prefabs, instances_are_announced_with_their_values_in_place) {
    evecs_id orc = with_number(evecs_prefab(world, "Orc"), HEALTH, 7);
    with_number(part_of(orc), HEALTH, 7);
    LISTEN("spawned", "Spawned", .run = check_whole);
    LISTEN("added", "Added(Health)", .run = check_whole);
    evecs_spawn_from(world, orc);
    expect_log("spawned added spawned added");
}

GAME_TEST(prefabs, only_a_prefab_can_be_spawned_from) {
    expect_none(evecs_spawn_from(world, SPAWN()), EVECS_INVALID);
    expect_none(evecs_spawn_from(world, HEALTH), EVECS_INVALID);
    expect_eq(count_matches(""), 1);
}

GAME_TEST(prefabs, a_link_to_an_entity_is_cleaned_up) {
    evecs_id general = SPAWN(), orc = with_link(evecs_prefab(world, "Orc"), OWNER, general);
    with_link(orc, PART_OF, general);
    expect_ok(evecs_despawn(world, general));
    expect(evecs_alive(world, orc) && !evecs_has(world, orc, OWNER));
    expect_eq(evecs_components_of(world, evecs_spawn_from(world, orc), NULL, 0), 0);
}

GAME_TEST(prefabs, a_deep_one_does_not_overflow_the_stack) {
    evecs_id rope = evecs_prefab(world, "Rope"), end = rope;
    for (int i = 1; i < 100000; i++) end = part_of(end);
    evecs_id copy = evecs_spawn_from(world, rope);
    expect_eq(count_matches(""), 100000);
    expect_ok(evecs_despawn(world, copy));
    expect_eq(count_matches(""), 0);
}
