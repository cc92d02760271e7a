// What reloads and failed loads do to the prefabs and components that several mods share.
#include "tests/support/game.h"

static evecs_id orc;

static void define_orc(void) {
    orc = with_number(evecs_prefab(world, "Orc"), HEALTH, 100);
    expect_ok(evecs_set(world, orc, LOOT, &(Loot){{&(Item){"axe", 1}, 1, 0}}));
}

static void add_a_drop(void) { evecs_append(world, orc, LOOT, "drops", &(Item){"gem", 1}); }
static void toughen_orc(void) { with_number(orc, HEALTH, 200); }
static void ensure_health(void) { expect_ok(evecs_add(world, orc, HEALTH)); }

GAME_TEST(reloads, a_mod_that_appends_to_anothers_prefab_appends_once) {
    expect_ok(load_mod("base", define_orc));
    expect_ok(load_mod("gems", add_a_drop));
    expect_ok(load_mod("gems", add_a_drop));
    const Loot *loot = evecs_get(world, orc, LOOT);
    expect_eq(loot->drops.count, 2);
    expect_text(loot->drops.items[0].name, "axe");
}

GAME_TEST(reloads, dropping_an_override_brings_the_prefabs_own_value_back) {
    expect_ok(load_mod("base", define_orc));
    expect_ok(load_mod("tough", toughen_orc));
    expect_ok(load_mod("tough", NULL));
    expect_eq(number_of(orc, HEALTH), 100);
}

GAME_TEST(reloads, adding_what_a_prefab_has_does_not_reset_it) {
    expect_ok(load_mod("base", define_orc));
    expect_ok(load_mod("careful", ensure_health));
    expect_ok(load_mod("careful", ensure_health));
    expect_eq(number_of(orc, HEALTH), 100);
}

GAME_TEST(reloads, a_later_mods_override_outlasts_the_prefabs_own_reload) {
    expect_ok(load_mod("base", define_orc));
    expect_ok(load_mod("tough", toughen_orc));
    expect_ok(load_mod("base", define_orc));
    expect_eq(number_of(orc, HEALTH), 200);
}

static void write_to_orc_and_fail(void) {
    expect_eq(evecs_access_to(world, orc), EVECS_MAY_WRITE);
    *(int32_t *)evecs_get(world, orc, HEALTH) = 1;
    evecs_report(world, EVECS_FAILED, "broken");
}

GAME_TEST(reloads, a_failed_load_takes_back_what_it_wrote_through_a_pointer) {
    expect_ok(load_mod("base", define_orc));
    expect_refused(load_mod("broken", write_to_orc_and_fail), EVECS_FAILED, "broken");
    expect_eq(number_of(orc, HEALTH), 100);
}

static evecs_id declare_mana(const char *members, const int32_t *usual) {
    return evecs_component(world, &(evecs_component_desc){.name = "Mana",
                                                          .size = sizeof(int32_t),
                                                          .declaration = members,
                                                          .default_value = usual});
}

static void describe_mana_and_fail(void) {
    declare_mana("pionts: i32", NULL);
    evecs_report(world, EVECS_FAILED, "broken");
}

GAME_TEST(reloads, a_failed_load_takes_back_the_members_that_it_described) {
    evecs_id mana = declare_mana(NULL, NULL);
    expect_refused(load_mod("magic", describe_mana_and_fail), EVECS_FAILED, "broken");
    expect(!evecs_component_of(world, mana)->type);
    expect_eq(declare_mana("points: i32", NULL), mana);
}

static void declare_mana_twice(void) {
    declare_mana("points: i32", &(int32_t){50});
    declare_mana("points: i32", NULL);
}

GAME_TEST(reloads, registering_again_in_one_load_keeps_the_default) {
    expect_ok(load_mod("magic", declare_mana_twice));
    evecs_id mana = evecs_lookup(world, "Mana");
    expect_eq(number_of(SPAWN(mana), mana), 50);
}

static void make_orc_with_a_child(evecs_ctx *ctx) {
    (void)ctx;
    with_link(evecs_prefab(world, NULL), EVECS_PARENT, evecs_prefab(world, "Orc"));
}

static void make_orc_in_setup(void) {
    SYSTEM("setup", "", .phase = EVECS_SETUP, .run = make_orc_with_a_child);
}

GAME_TEST(reloads, a_nameless_prefab_that_a_setup_system_made_outlasts_a_reload) {
    for (int round = 0; round < 2; round++) {
        expect_ok(load_mod("base", make_orc_in_setup));
        expect_ok(evecs_step(world, 1));
        for (int made = 0; round == 0 && made < 2; made++) expect_error(EVECS_WARNING, "prefab");
        expect_eq(evecs_holders(world, evecs_lookup(world, "Orc"), EVECS_PARENT, NULL, 0), 1);
    }
}

static int32_t cell;

static void define_orc_with_a_handle(void) {
    orc = evecs_prefab(world, "Orc");
    expect_ok(evecs_set(world, orc, HANDLE, &(Handle){&cell}));
}

GAME_TEST(reloads, a_mod_that_leaves_a_hooked_value_alone_does_not_pin_it) {
    cell = 1;
    expect_ok(load_mod("base", define_orc_with_a_handle));
    expect_ok(load_mod("tough", toughen_orc));
    cell = 2;
    expect_ok(load_mod("base", define_orc_with_a_handle));
    expect_eq(*((Handle *)evecs_get(world, orc, HANDLE))->cell, 2);
}

static void define_bare_orc(void) { orc = evecs_prefab(world, "Orc"); }

GAME_TEST(reloads, a_component_that_a_reload_adds_goes_under_a_later_mods) {
    expect_ok(load_mod("base", define_bare_orc));
    expect_ok(load_mod("tough", toughen_orc));
    expect_ok(load_mod("base", define_orc));
    expect_eq(number_of(orc, HEALTH), 200);
}
