// The order of bound listeners that share their constraints.
#include "tests/support/game.h"

static void note_user(evecs_ctx *ctx) { note("%s", (const char *)ctx->user); }

#define BIND(to, word, ...)                                                                        \
    expect(evecs_listen(                                                                           \
        world,                                                                                     \
        &(evecs_listener_desc){                                                                    \
            .match = "Damage", .run = note_user, .user = (word), .entity = (to), __VA_ARGS__}))

static evecs_id spawn_mob(void) {
    evecs_id mob = SPAWN();
    BIND(mob, "bleed", .after = EVECS_NAMES("wound"), .order = -1);
    BIND(mob, "dodge", .before = EVECS_NAMES("wound"));
    BIND(mob, "block", .before = EVECS_NAMES("wound"));
    return mob;
}

GAME_TEST(bound_order, holds_for_each_of_many_while_entities_come_and_go) {
    LISTEN("wound", "Damage");
    LISTEN("free", "Damage");
    evecs_id mobs[50];
    for (size_t i = 0; i < COUNT(mobs); i++) mobs[i] = spawn_mob();
    for (size_t round = 0; round < 300; round++) {
        evecs_id *replaced = &mobs[round / 2 * 7 % COUNT(mobs)];
        expect_ok(evecs_despawn(world, *replaced));
        if (round % 3) hit(0, 0), expect_log("free wound");
        *replaced = spawn_mob();
        hit(0, *replaced);
        hit(0, mobs[round % COUNT(mobs)]);
        expect_log("free dodge block wound bleed free dodge block wound bleed");
    }
    for (size_t i = 0; i < COUNT(mobs); i++) expect_ok(evecs_despawn(world, mobs[i]));
    hit(0, 0);
    expect_log("wound free");
}

GAME_TEST(bound_order, a_listener_waits_only_for_the_last_that_is_left) {
    LISTEN("wound", "Damage");
    evecs_id first = spawn_mob();
    LISTEN("free", "Damage");
    evecs_id second = spawn_mob();
    hit(0, first);
    expect_log("dodge block free wound bleed");
    expect_ok(evecs_despawn(world, second));
    hit(0, first);
    expect_log("dodge block wound bleed free");
}

static void replace_source(evecs_ctx *ctx) {
    expect_ok(evecs_despawn(world, ctx->source));
    spawn_mob();
    // A fire puts the listeners in order again.
    evecs_fire(world, &(evecs_event){.with = {{FIRE, NULL}}});
}

GAME_TEST(bound_order, each_keeps_its_one_turn_when_entities_come_and_go_in_mid_fire) {
    LISTEN("wound", "Damage", .run = replace_source);
    evecs_id mob = spawn_mob();
    for (int round = 0; round < 4; round++) {
        hit(spawn_mob(), mob);
        expect_log("dodge block wound bleed");
    }
}

GAME_TEST(bound_order, a_constraint_that_comes_later_moves_only_the_one_that_it_names) {
    evecs_id boss = SPAWN();
    const char *names[] = {"a", "b", "c"};
    for (size_t i = 0; i < COUNT(names); i++)
        LISTEN(names[i], "Damage", .entity = boss, .after = EVECS_NAMES("wound"));
    LISTEN("wound", "Damage");
    hit(0, boss);
    expect_log("wound a b c");
    evecs_rule late = LISTEN("late", "Damage", .before = EVECS_NAMES("b"));
    LISTEN("early", "Damage", .after = EVECS_NAMES("a"), .order = -1);
    hit(0, boss);
    expect_log("wound a early c late b");
    expect_text(rule_names(), "host:wound host:a host:early host:c host:late host:b");
    expect_none(LISTEN("loop", "Damage", .after = EVECS_NAMES("c"), .before = EVECS_NAMES("wound")),
                EVECS_CYCLE, "host:c");
    expect_ok(evecs_unregister(world, late));
    hit(0, boss);
    expect_log("wound a early b c");
}

static evecs_id bosses[2];

static void load_shields(void) {
    for (size_t i = 0; i < COUNT(bosses); i++) {
        BIND(bosses[i], "dodge", .before = EVECS_NAMES("host:wound"));
        BIND(bosses[i], "block", .before = EVECS_NAMES("host:wound"));
    }
}

static void load_thorns(void) {
    for (size_t i = 0; i < COUNT(bosses); i++)
        BIND(bosses[i], "thorns", .after = EVECS_NAMES("host:wound"), .order = -1);
}

static void load_thorns_and_fail(void) {
    load_thorns();
    evecs_report(world, EVECS_FAILED, "broken");
}

static void expect_each_boss(const char *order) {
    for (size_t i = 0; i < COUNT(bosses); i++) hit(0, bosses[i]), expect_log(order);
}

GAME_TEST(bound_order, a_failed_reload_keeps_it_and_a_successful_one_replaces_it) {
    for (size_t i = 0; i < COUNT(bosses); i++) bosses[i] = SPAWN();
    LISTEN("wound", "Damage");
    LISTEN("sum", "Damage", .after = EVECS_NAMES("armor"), .order = -2);
    for (int round = 0; round < 3; round++) {
        expect_ok(load_mod("armor", load_shields));
        if (round) expect_each_boss("dodge block sum wound");
        expect_refused(load_mod("armor", load_thorns_and_fail), EVECS_FAILED, "broken");
        expect_each_boss("dodge block sum wound");
        expect_ok(load_mod("armor", load_thorns));
        expect_each_boss("wound thorns sum");
    }
    expect_ok(evecs_mod_unload(world, "armor"));
    expect_each_boss("sum wound");
}

GAME_TEST(bound_order, those_back_from_a_failed_reload_still_go_with_their_entity) {
    for (size_t i = 0; i < COUNT(bosses); i++) {
        bosses[i] = SPAWN();
        for (int k = 0; k < 3; k++) BIND(bosses[i], "own", .order = 1);
    }
    LISTEN("wound", "Damage");
    expect_ok(load_mod("armor", load_shields));
    expect_each_boss("dodge block wound own own own");
    expect_refused(load_mod("armor", load_thorns_and_fail), EVECS_FAILED, "broken");
    expect_each_boss("dodge block wound own own own");
    for (size_t i = 0; i < COUNT(bosses); i++) expect_ok(evecs_despawn(world, bosses[i]));
    expect_text(rule_names(), "host:wound");
}
