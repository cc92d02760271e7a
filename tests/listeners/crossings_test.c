// Entered and Leaving.
#include "tests/support/game.h"

static void listen_to_both(const char *terms) {
    LISTEN("in", text_of("Entered, %s", terms));
    LISTEN("out", text_of("Leaving, %s", terms));
}

GAME_TEST(crossings, follow_whichever_change_decides) {
    listen_to_both("target.Fire, !target.Ice");
    evecs_id log = evecs_spawn(world);
    evecs_add(world, log, FIRE);
    expect_log("in");
    evecs_add(world, log, FIRE), evecs_add(world, log, DEAD), evecs_remove(world, log, DEAD);
    expect_log("");
    evecs_add(world, log, ICE);
    expect_log("out");
    evecs_remove(world, log, FIRE), evecs_add(world, log, FIRE);
    expect_log("");
    evecs_remove(world, log, ICE);
    expect_log("in");
    evecs_despawn(world, log);
    expect_log("out");
    evecs_despawn(world, SPAWN(ICE, FIRE));
    expect_log("");
}

GAME_TEST(crossings, a_spawn_is_one_step) {
    listen_to_both("target.Fire, !target.Ice");
    evecs_id torch = evecs_prefab(world, "Torch"), wet = evecs_prefab(world, "Wet");
    evecs_add(world, torch, FIRE), evecs_add(world, wet, FIRE), evecs_add(world, wet, ICE);
    evecs_spawn_from(world, wet);
    expect_log("");
    evecs_spawn_from(world, torch);
    evecs_spawn_as(
        world, &(evecs_spawn_desc){.name = "a", .values = &(evecs_value){FIRE, NULL}, .count = 1});
    expect_log("in in");
    evecs_spawn_many(world, 3, &(evecs_value){FIRE, NULL}, 1, NULL);
    expect_log("in in in");
}

GAME_TEST(crossings, come_inside_the_other_events_and_see_the_values) {
    LISTEN("in", "Entered, target.Health", .run = note_last_number);
    LISTEN("out", "Leaving, target.Health", .run = note_last_number);
    LISTEN("added", "Added(Health)"), LISTEN("set", "Set(Health)");
    LISTEN("removing", "Removing(Health)"), LISTEN("despawning", "Despawning");
    evecs_id hero = with_number(evecs_spawn(world), HEALTH, 4);
    expect_log("added set in 4");
    evecs_remove(world, hero, HEALTH);
    expect_log("out 4 removing");
    with_number(hero, HEALTH, 5);
    forget_log();
    evecs_despawn(world, hero);
    expect_log("despawning out 5 removing");
}

GAME_TEST(crossings, alternatives_count_once) {
    listen_to_both("target.Fire|Ice");
    evecs_id thing = SPAWN(FIRE);
    evecs_add(world, thing, ICE), evecs_remove(world, thing, FIRE);
    expect_log("in");
    evecs_remove(world, thing, ICE);
    expect_log("out");
}

GAME_TEST(crossings, a_link_is_lost_with_its_entity) {
    listen_to_both("target.Owner");
    evecs_id owner = evecs_spawn(world);
    evecs_id pet = with_link(evecs_spawn(world), OWNER, evecs_spawn(world));
    with_link(pet, OWNER, owner);
    expect_log("in");
    evecs_despawn(world, owner);
    expect_log("out");
}

GAME_TEST(crossings, a_listener_that_undoes_it_leaves_nobody_with_half_a_pair) {
    LISTEN("douse", "Entered, target.Fire", .run = remove_from_target, .user = &FIRE);
    listen_to_both("target.Fire");
    evecs_id log = SPAWN(FIRE);
    expect_log("douse in out");
    expect(!evecs_has(world, log, FIRE));
}

GAME_TEST(crossings, leaving_comes_before_a_listener_takes_the_values) {
    LISTEN("strip", "Leaving, target.Fire", .run = remove_from_target, .user = &HEALTH);
    LISTEN("out", "Leaving, target.Fire, target.Health", .run = note_last_number);
    evecs_remove(world, with_number(SPAWN(FIRE), HEALTH, 3), FIRE);
    expect_log("strip out 3");
}

static evecs_id doomed_owner;
static void despawn_the_owner(evecs_ctx *ctx) { evecs_despawn(ctx->world, doomed_owner); }

GAME_TEST(crossings, a_change_that_leaving_makes_impossible_is_entered_again) {
    evecs_id stray = SPAWN(HEALTH);
    doomed_owner = evecs_spawn(world);
    LISTEN("in", "Entered, target.Health, !target.Owner");
    LISTEN("out", "Leaving, target.Health, !target.Owner", .run = despawn_the_owner);
    expect_refused(evecs_set_link(world, stray, OWNER, doomed_owner), EVECS_STALE);
    expect_log("out in");
}

GAME_TEST(crossings, a_bound_listener_hears_its_own_entity) {
    evecs_id hero = evecs_spawn(world);
    LISTEN("in", "Entered, target.Fire", .entity = hero);
    LISTEN("out", "Leaving, target.Fire", .entity = hero);
    evecs_despawn(world, SPAWN(FIRE));
    evecs_add(world, hero, FIRE), evecs_add(world, hero, ICE);
    evecs_despawn(world, hero);
    expect_log("in out");
}

static void note_observed(evecs_ctx *ctx) {
    note("%s", evecs_has(world, ctx->event, EVECS_ENTERED) ? "in" : "out");
}

GAME_TEST(crossings, an_observer_hears_them) {
    evecs_observe(world,
                  &(evecs_observer_desc){.match = "Entered|Leaving, target.Fire, !target.Ice",
                                         .fired = note_observed});
    evecs_id log = SPAWN(FIRE);
    evecs_add(world, log, DEAD), evecs_add(world, log, ICE), evecs_remove(world, log, ICE);
    evecs_despawn(world, log);
    expect_log("in out in out");
}

static void despawn_given(evecs_ctx *ctx) { evecs_despawn(ctx->world, *(evecs_id *)ctx->user); }

GAME_TEST(crossings, all_hear_of_a_link_whose_target_goes_while_it_is_leaving) {
    evecs_id pet = evecs_link(world, "pet", EVECS_REMOVE_LINK);
    evecs_id hero = evecs_spawn(world), dog = evecs_spawn(world);
    evecs_set_link(world, hero, pet, dog);
    evecs_listen(world, &(evecs_listener_desc){
                            .match = "Leaving, target.pet", .run = despawn_given, .user = &dog});
    LISTEN("out", "Leaving, target.pet", .stage = EVECS_MONITOR);
    evecs_remove(world, hero, pet);
    expect_log("out");
    expect_eq(count_matches("pet"), 0);
}

static void spread_fire(evecs_ctx *ctx) {
    evecs_spawn_with(ctx->world, &(evecs_value){FIRE, NULL}, 1);
}

GAME_TEST(crossings, a_loop_ends_at_the_depth_limit) {
    evecs_listen(world,
                 &(evecs_listener_desc){.match = "Entered, target.Fire", .run = spread_fire});
    SPAWN(FIRE);
    expect_error(EVECS_TOO_DEEP, "Entered");
    expect_eq(count_matches("Fire"), 64);
}

GAME_TEST(crossings, take_only_terms_that_a_change_announces) {
    static const char *const refused[][2] = {
        {"Entered, target.Health(points < 1)", "no value terms"},
        {"Leaving, target.Owner.Health", "no other link"},
        {"Entered, world.Fire", "no other link"},
        {"Entered, Changed(Health)", "for queries and systems"},
        {"Entered(Health)", "write 'Entered, target.Component'"},
        {"Entered, Health", "write target.Health"},
        {"Leaving, target.Fire, !Ice", "write target.Ice"},
        {"?Entered, target.Fire", "no '?'"}};
    for (size_t i = 0; i < COUNT(refused); i++)
        expect_none(LISTEN("bad", refused[i][0]), EVECS_SYNTAX, refused[i][1]);
    expect_none(SYSTEM("bad", "Entered"), EVECS_SYNTAX, "listener's own event");
}
