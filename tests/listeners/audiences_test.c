// A lifecycle listener hears the entities that it concerns, whatever went unheard before.
#include "tests/support/game.h"

static evecs_id spawn_as(evecs_id component) {
    return evecs_spawn_with(world, &(evecs_value){component, NULL}, 1);
}

static void come_and_go(evecs_id component) {
    for (int i = 0; i < 2; i++) expect_ok(evecs_despawn(world, spawn_as(component)));
}

GAME_TEST(audiences, follow_listeners_that_come_and_go_between_spawns) {
    const char *kinds[] = {"Spawned", "Despawning"};
    for (size_t i = 0; i < COUNT(kinds); i++) {
        come_and_go(PLAYER), come_and_go(HEALTH);
        evecs_rule player = LISTEN("player", text_of("%s, target.Player", kinds[i]));
        come_and_go(HEALTH), come_and_go(PLAYER);
        expect_log("player player");
        evecs_rule other = LISTEN("other", text_of("%s, !target.Player", kinds[i]));
        expect_ok(evecs_unregister(world, player));
        come_and_go(HEALTH), come_and_go(PLAYER);
        expect_log("other other");
        expect_ok(evecs_disable(world, "other"));
        come_and_go(HEALTH), come_and_go(ARMOR);
        expect_log("");
        expect_ok(evecs_enable(world, "other"));
        come_and_go(ARMOR);
        expect_log("other other");
        expect_ok(evecs_unregister(world, other));
    }
}

static void note_kind(evecs_ctx *ctx) {
    note("%s", evecs_name(world, evecs_term(ctx, 0).component));
}

GAME_TEST(audiences, take_in_each_kind_and_each_target_of_an_any_of) {
    come_and_go(PLAYER), come_and_go(ARMOR);
    evecs_listen(world,
                 &(evecs_listener_desc){.match = "Spawned|Removing(Armor), target.Player|Armor",
                                        .run = note_kind});
    come_and_go(HEALTH), come_and_go(PLAYER);
    expect_log("Spawned Spawned");
    come_and_go(ARMOR);
    expect_log("Spawned Removing(Armor) Spawned Removing(Armor)");
}

GAME_TEST(audiences, take_in_a_listener_bound_to_one_entity_of_an_unheard_archetype) {
    LISTEN("player", "Despawning, target.Player");
    come_and_go(HEALTH);
    evecs_id imp = spawn_as(HEALTH), orc = child_of(spawn_as(HEALTH));
    LISTEN("imp", "Removing(Health)", .entity = imp);
    LISTEN("orc", "Despawning", .entity = orc);
    come_and_go(HEALTH);
    expect_log("");
    expect_ok(evecs_despawn(world, imp));
    expect_ok(evecs_despawn(world, evecs_linked(world, orc, EVECS_PARENT)));
    expect_log("imp orc");
}

GAME_TEST(audiences, are_judged_for_each_part_of_a_prefab_with_its_links_in_place) {
    evecs_id horse = with_number(evecs_prefab(world, "Horse"), TEAM, 2);
    evecs_id rider = with_link(evecs_prefab(world, NULL), EVECS_PARENT, horse);
    expect(evecs_spawn_from(world, horse));
    LISTEN("player", "Spawned, target.Player");
    LISTEN("mounted", "Spawned, target.parent.Team", .run = note_last_number);
    expect(evecs_spawn_from(world, horse));
    expect_log("mounted 2");
    expect_ok(evecs_add(world, rider, PLAYER));
    expect(evecs_spawn_from(world, horse));
    expect_log("player mounted 2");
}

GAME_TEST(audiences, take_in_each_entity_of_a_bulk_spawn) {
    evecs_value values[] = {{HEALTH, (int32_t[]){1, 2, 3}}, {PLAYER, NULL}};
    expect_ok(evecs_spawn_many(world, 3, values, 2, NULL));
    LISTEN("set", "Set(Health), target.Player, target.Health", .run = note_last_number);
    expect_ok(evecs_spawn_many(world, 3, values, 1, NULL));
    expect_log("");
    expect_ok(evecs_spawn_many(world, 3, values, 2, NULL));
    expect_log("set 1 set 2 set 3");
}

GAME_TEST(audiences, widen_when_one_listener_makes_the_entity_anothers_concern) {
    LISTEN("added", "Added(Health), target.Player");
    LISTEN("removing", "Removing(Health), target.Dead");
    come_and_go(HEALTH);
    LISTEN("enlist", "Spawned", .run = add_to_target, .user = &PLAYER);
    LISTEN("kill", "Despawning", .run = add_to_target, .user = &DEAD);
    expect_ok(evecs_despawn(world, spawn_as(HEALTH)));
    expect_log("enlist added kill removing");
}

static void kill_parent(evecs_ctx *ctx) {
    expect_ok(evecs_add(world, evecs_linked(world, ctx->target, EVECS_PARENT), DEAD));
}

GAME_TEST(audiences, widen_when_a_childs_listener_changes_its_despawning_parent) {
    LISTEN("child", "Despawning, target.parent", .run = kill_parent);
    LISTEN("parent", "Removing(Health), target.Dead");
    come_and_go(HEALTH);
    evecs_id parent = spawn_as(HEALTH);
    child_of(parent);
    expect_ok(evecs_despawn(world, parent));
    expect_log("child parent");
}

static evecs_id rider;
static int riders;

static void spawn_another_rider(evecs_ctx *ctx) {
    (void)ctx;
    if (++riders < 100) evecs_spawn_from(world, rider);
}

GAME_TEST(audiences, the_depth_limit_holds_for_a_part_of_a_prefab_spawned_without_its_parent) {
    open_game(&(evecs_world_desc){.max_depth = 4});
    rider = with_link(evecs_prefab(world, NULL), EVECS_PARENT, evecs_prefab(world, "Horse"));
    LISTEN("again", "Spawned, !target.parent", .run = spawn_another_rider);
    evecs_spawn_from(world, rider);
    expect_eq(riders, 4);
    expect_error(EVECS_TOO_DEEP, "host:again");
}
