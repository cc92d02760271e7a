#include "tests/support/game.h"

GAME_TEST(originals, are_the_values_as_fired) {
    evecs_id victim = SPAWN();
    LISTEN("double", "Damage", .run = double_it);
    hit(0, victim);
    LISTEN("was", "Damage, Original(Damage)", .stage = EVECS_MONITOR, .run = note_last_number);
    LISTEN("big", "Original(Damage(amount > 10))", .stage = EVECS_MONITOR);
    for (int i = 0; i < 2; i++) hit(0, victim);
    expect_log("double double was 10 double was 10");
    expect_eq(dealt.amount, 20);
}

GAME_TEST(originals, outlast_a_removal_and_know_nothing_of_what_was_added) {
    LISTEN("remove", "Damage", .run = remove_from_event, .user = &DAMAGE);
    LISTEN("tag", "", .run = add_to_event, .user = &CRITICAL);
    LISTEN("was", "Original(Damage)", .run = note_last_number);
    LISTEN("born", "Critical, Original(Critical)");
    LISTEN("made", "Critical, !Original(Critical), ?Original(Armor)", .run = note_last_number);
    expect_eq(hit(0, 0).ran, 4);
    expect_log("remove tag was 10 made none");
    evecs_fire(world, &(evecs_event){.with = {{CRITICAL, NULL}}});
    expect_log("tag born");
}

static void edit_loot(evecs_ctx *ctx) { evecs_field(ctx, Loot, 0)->drops.items[0].count = 9; }

static void note_count(evecs_ctx *ctx) {
    note("%d", evecs_field(ctx, Loot, 0)->drops.items[0].count);
}

GAME_TEST(originals, have_lists_of_their_own_in_a_dry_run_too) {
    LISTEN("edit", "Loot", .run = edit_loot);
    LISTEN("was", "Original(Loot)", .run = note_count);
    for (int dry = 0; dry < 2; dry++)
        evecs_fire(world, &(evecs_event){.with = {{LOOT, &(Loot){{(Item[]){{"gem", 2}}, 1, 0}}}},
                                         .dry_run = dry});
    expect_log("edit was 2 edit was 2");
}

static void note_text(evecs_ctx *ctx) { note("%s", evecs_field(ctx, Chat, 1)->text); }

static void set_again(evecs_ctx *ctx) {
    if (number_of(ctx->target, HEALTH) == 7) with_number(ctx->target, HEALTH, 8);
}

GAME_TEST(originals, of_a_set_are_what_it_replaced) {
    LISTEN("again", "Set(Health)", .run = set_again);
    LISTEN("set", "Set(Health), ?Original(Health)", .run = note_last_number);
    LISTEN("text", "Set(Chat), Original(Chat)", .run = note_text);
    LISTEN("handle", "Set(Handle), Original(Handle)");
    evecs_id entity = with_number(SPAWN(HANDLE), HEALTH, 5);
    with_number(entity, HEALTH, 7);
    expect_log("again set none again again set 7 set 5");
    expect_ok(evecs_set(world, entity, CHAT, &(Chat){"old"}));
    expect_ok(evecs_set(world, entity, CHAT, &(Chat){"new"}));
    expect_ok(evecs_set(world, entity, HANDLE, NULL));
    expect_log("text old handle");
}

static void despawn_owner(evecs_ctx *ctx) {
    expect_ok(evecs_despawn(world, evecs_linked(world, ctx->event, OWNER)));
}

GAME_TEST(originals, of_a_link_outlast_its_entity) {
    LISTEN("kill", "Owner", .run = despawn_owner);
    LISTEN("was", "Original(Owner)");
    evecs_fire(world, &(evecs_event){.with = {{OWNER, &(evecs_id){SPAWN()}}}});
    expect_log("kill was");
}

GAME_TEST(originals, of_a_set_reach_a_pattern_that_has_it_as_an_alternative) {
    LISTEN("either", "Damage|Set(Health), Original(Health)", .run = note_last_number);
    with_number(with_number(SPAWN(), HEALTH, 5), HEALTH, 7);
    expect_log("either 5");
}

GAME_TEST(originals, reach_observers) {
    LISTEN("double", "Damage", .run = double_it);
    evecs_observe(world, &(evecs_observer_desc){.match = "Original(Damage(amount = 10))",
                                                .fired = note_last_number});
    evecs_observe(world, &(evecs_observer_desc){.match = "Set(Armor), Original(Armor)",
                                                .fired = note_last_number});
    hit(0, 0);
    with_number(with_number(SPAWN(), ARMOR, 1), ARMOR, 2);
    expect_log("double 10 1");
}
