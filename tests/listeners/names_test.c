// Full names, what a bare name means, and who takes over the names of the past.
#include "tests/support/game.h"

static void load_small_mana(void) { expect(component_with("Mana", "points: i32")); }
static void load_large_mana(void) { expect(component_with("Mana", "points: f64, most: f64")); }

static const evecs_component_info *info_of(const char *name) {
    return evecs_component_of(world, evecs_lookup(world, name));
}

static void load_strangers(void) {
    expect_ok(LOAD("magic", load_small_mana));
    expect_ok(LOAD("psi", load_large_mana));
}

GAME_TEST(names, two_strangers_components_never_meet) {
    load_strangers();
    evecs_id small = evecs_lookup(world, "magic:Mana"), large = evecs_lookup(world, "psi:Mana");
    expect_eq(evecs_component_of(world, small)->size, 4);
    expect_eq(evecs_component_of(world, large)->size, 16);
    expect_eq(lookup_as("magic", "Mana"), small);
    expect_eq(lookup_as("psi", "Mana"), large);
    with_name(SPAWN(small), "mage");
    with_name(SPAWN(large), "seer");
    expect_text(names_matching("magic:Mana"), "mage");
    expect_text(names_matching("psi:Mana, !magic:Mana"), "seer");
}

GAME_TEST(names, the_short_name_is_shown_while_it_is_unique) {
    expect_ok(LOAD("magic", load_small_mana));
    const evecs_component_info *mana = info_of("Mana");
    expect_text(mana->name, "Mana");
    expect_text(mana->full_name, "magic:Mana");
    expect_text(info_of("Health")->full_name, "host:Health");
    uint64_t version = evecs_names_version(world);
    expect_ok(LOAD("psi", load_large_mana));
    expect(evecs_names_version(world) > version);
    expect_text(mana->name, "magic:Mana");
    expect_text(evecs_name(world, mana->id), "magic:Mana");
    evecs_actor outer = evecs_act_as(world, "magic");
    expect_text(evecs_name(world, mana->id), "Mana");
    expect_text(evecs_name(world, evecs_lookup(world, "psi:Mana")), "psi:Mana");
    evecs_act_end(world, outer);
    expect_ok(evecs_mod_unload(world, "psi"));
    expect_text(mana->name, "Mana");
}

GAME_TEST(names, a_bare_name_that_strangers_have_is_an_error_that_lists_them) {
    load_strangers();
    evecs_id id;
    expect_eq(evecs_lookup(world, "Mana"), 0);
    expect_refused(evecs_resolve(world, "Mana", &id), EVECS_UNKNOWN, "magic:Mana or psi:Mana");
    expect_none(evecs_find_component(world, "Mana"), EVECS_UNKNOWN, "magic:Mana or psi:Mana");
    expect_none(LISTEN("x", "target.Mana"), EVECS_UNKNOWN, "magic:Mana or psi:Mana");
    expect_none(component_with("Wand", "charge: Mana"), EVECS_UNKNOWN, "magic:Mana or psi:Mana");
    expect(component_with("Wand", "charge: psi:Mana"));
    expect_none(evecs_find_component(world, "magic:Manna"), EVECS_UNKNOWN, "magic:Mana");
}

GAME_TEST(names, a_bare_name_prefers_a_dependency_direct_or_not) {
    load_strangers();
    expect_ok(LOAD("middle", .depends = {"psi"}));
    expect_ok(LOAD("far", .optional_depends = {"middle"}));
    expect_ok(LOAD("both", .depends = {"middle", "magic"}));
    expect_eq(lookup_as("far", "Mana"), evecs_lookup(world, "psi:Mana"));
    expect_eq(lookup_as("both", "Mana"), 0);
}

static void load_health_prefab(void) { evecs_prefab(world, "Health"); }

GAME_TEST(names, a_mods_own_name_comes_before_the_hosts) {
    expect_ok(LOAD("odd", load_health_prefab));
    expect_ok(LOAD("plain"));
    expect_eq(evecs_range_of(lookup_as("odd", "Health")), EVECS_PREFAB_ID);
    expect_eq(lookup_as("odd", "host:Health"), HEALTH);
    expect_eq(lookup_as("plain", "Health"), HEALTH);
    expect_eq(evecs_lookup(world, "Health"), HEALTH);
}

static void load_mana_user(void) { LISTEN("drain", "target.Mana"); }

GAME_TEST(names, a_load_sees_only_the_mods_before_it) {
    const evecs_seat *first = evecs_seat_after(world, NULL);
    expect_ok(LOAD("magic", load_small_mana));
    expect_eq(LOAD("early", load_mana_user, .seat = first), EVECS_FAILED);
    expect_error(EVECS_UNKNOWN, "Mana");
    expect_ok(LOAD("late", load_mana_user));
}

GAME_TEST(names, a_mod_stops_when_a_newcomer_makes_its_name_ambiguous) {
    expect_ok(LOAD("magic", load_small_mana));
    const evecs_seat *between = evecs_seat_after(world, NULL);
    expect_ok(LOAD("loose", load_mana_user));
    expect_ok(LOAD("firm", load_mana_user, .depends = {"magic"}));
    expect_ok(LOAD("psi", load_large_mana, .seat = between));
    expect_log("restart:loose stopped:loose");
    expect_error(EVECS_UNKNOWN, "magic:Mana or psi:Mana");
    expect_text(rule_names(), "firm:drain");
}

GAME_TEST(names, a_mod_restarts_when_a_dependency_comes_to_reach_another) {
    load_strangers();
    expect_ok(LOAD("middle", .depends = {"psi"}));
    expect_ok(LOAD("near", .depends = {"middle"}));
    expect_ok(LOAD("far", load_mana_user, .depends = {"near"}));
    expect_ok(LOAD("middle", .depends = {"magic"}));
    expect_log("restart:far");
    hit(0, SPAWN(evecs_lookup(world, "magic:Mana")));
    expect_log("drain");
}

static evecs_component_desc again;
static evecs_id declared;

static void load_again(void) { declared = evecs_component(world, &again); }

GAME_TEST(names, the_hosts_or_a_required_dependencys_name_is_declared_again) {
    again = (evecs_component_desc){.name = "Health", .declaration = "points: i32"};
    expect_ok(LOAD("healer", load_again));
    expect_eq(declared, HEALTH);
    expect_ok(LOAD("magic", load_small_mana));
    expect_ok(LOAD("middle", .depends = {"magic"}));
    again.name = "Mana";
    expect_ok(LOAD("far", load_again, .depends = {"middle"}));
    expect_eq(declared, evecs_lookup(world, "magic:Mana"));
    expect_eq(evecs_heir_of(world, "far:Mana", 0).id, declared);
    expect_ok(LOAD("casual", load_again, .optional_depends = {"magic"}));
    expect_text(evecs_component_of(world, declared)->full_name, "casual:Mana");
}

GAME_TEST(names, a_second_declaration_must_agree) {
    const struct {
        evecs_component_desc desc;
        const char *why;
    } cases[] = {
        {{.name = "Health", .declaration = "points: i64"}, "size"},
        {{.name = "Health", .declaration = "hearts: i32"}, "members"},
        {{.name = "Health", .declaration = "points: i32", .transient = true}, "transient"},
        {{.name = "Health", .declaration = "points: i32", .default_value = &(int32_t){5}},
         "default"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        again = cases[i].desc;
        expect_eq(LOAD("healer", load_again), EVECS_FAILED);
        expect_error(EVECS_LAYOUT, "Health", "host", cases[i].why);
    }
    again = (evecs_component_desc){.name = "Item", .declaration = "name: string, count: i32"};
    expect_ok(LOAD("shop", load_again));
    expect_eq(((const Item *)evecs_component_of(world, declared)->default_value)->count, 1);
}

static void load_common_mana(void) { declared = component_with("common:Mana", "points: i32"); }

GAME_TEST(names, strangers_share_by_a_prefix_for_as_long_as_either_runs) {
    expect_ok(LOAD("magic", load_common_mana));
    evecs_id mana = declared, mage = with_number(SPAWN(), mana, 7);
    expect_ok(LOAD("psi", load_common_mana));
    expect_eq(declared, mana);
    expect_eq(lookup_as("psi", "Mana"), mana);
    expect_ok(evecs_mod_unload(world, "magic"));
    expect_text(info_of("common:Mana")->mod, "psi");
    expect_eq(number_of(mage, mana), 7);
    expect_ok(evecs_mod_unload(world, "psi"));
    expect_eq(evecs_lookup(world, "common:Mana"), 0);
}

static void load_stealth(void) {
    evecs_tag(world, "Vanished");
    evecs_link(world, "Decoy", EVECS_REMOVE_LINK);
}

static void load_guard(void) {
    LISTEN("seen", "Damage, !source.stealth:Vanished");
    LISTEN("fooled", "Damage, source.stealth:Decoy.Health");
    LISTEN("gone", "Added(stealth:Vanished)");
}

GAME_TEST(names, a_pattern_may_name_a_component_of_an_absent_optional_dependency) {
    const evecs_seat *first = evecs_seat_after(world, NULL);
    expect_eq(LOAD("guard", load_guard), EVECS_FAILED);
    expect_error(EVECS_UNKNOWN, "stealth:Vanished");
    forget_errors();
    expect_ok(LOAD("guard", load_guard, .optional_depends = {"stealth"}));
    expect_eq(lookup_as("guard", "stealth:Vanished"), 0);
    evecs_id thief = SPAWN();
    hit(thief, 0);
    expect_log("seen");
    expect_ok(LOAD("stealth", load_stealth, .seat = first));
    expect_ok(evecs_add(world, thief, evecs_lookup(world, "Vanished")));
    hit(with_link(thief, evecs_lookup(world, "Decoy"), SPAWN(HEALTH)), 0);
    expect_log("restart:guard gone fooled");
    expect_text(info_of("Added(Vanished)")->mod, "stealth");
}

static void load_prober(void) {
    note("%s", evecs_mod_named(world, "magic").name ? "with" : "without");
}

GAME_TEST(names, a_load_that_asks_for_a_mod_is_run_again_when_the_answer_changes) {
    const evecs_seat *first = evecs_seat_after(world, NULL);
    expect_ok(LOAD("prober", load_prober));
    expect_ok(LOAD("magic"));
    expect_ok(LOAD("prober", load_prober));
    expect_log("without without");
    expect_ok(LOAD("magic", .seat = first));
    expect_log("restart:prober with");
}

static void load_wolf(void) { evecs_prefab(world, "Wolf"), evecs_tag(world, "Howling"); }

GAME_TEST(names, entities_names_disturb_nothing) {
    const char *names[] = {"Wolf", "Howling", "Damage", "target", "wild:Wolf"};
    evecs_id players[COUNT(names)];
    for (size_t i = 0; i < COUNT(names); i++) players[i] = with_name(SPAWN(HEALTH), names[i]);
    expect_eq(evecs_lookup(world, "Wolf"), players[0]);
    expect_ok(LOAD("wild", load_wolf));
    for (size_t i = 0; i < COUNT(names); i++) {
        expect_eq(evecs_find_entity(world, names[i]), players[i]);
        expect(evecs_range_of(evecs_lookup(world, names[i])) != EVECS_ENTITY_ID);
        expect_text(evecs_name(world, players[i]), names[i]);
    }
    LISTEN("hurt", "Damage, target.Health");
    hit(0, players[3]);
    expect_log("hurt");
    expect_eq(evecs_find_entity(world, "Health"), 0);
}

static void load_renamed(void) {
    expect_ok(evecs_formerly(world, component_with("Energy", "points: i32"), "Mana"));
    expect_ok(evecs_formerly(world, evecs_prefab(world, "Witch"), "coven:Hag"));
    evecs_tag(world, "Cursed");
    uint32_t begun = evecs_catch_begin(world);
    expect_eq(evecs_formerly(world, HEALTH, "Life"), EVECS_INVALID);
    evecs_catch_end(world, begun);
}

GAME_TEST(names, former_names_lead_to_their_heirs) {
    expect_ok(LOAD("arcana", load_renamed, .formerly = {"magic"}));
    const char *pairs[][2] = {{"arcana:Mana", "Energy"},  {"magic:Mana", "Energy"},
                              {"magic:Energy", "Energy"}, {"Mana", "Energy"},
                              {"magic:Cursed", "Cursed"}, {"coven:Hag", "Witch"}};
    for (size_t i = 0; i < COUNT(pairs); i++) {
        evecs_heir heir = evecs_heir_of(world, pairs[i][0], 0);
        expect_eq(heir.id, evecs_lookup(world, pairs[i][1]));
        expect_text(heir.mod, "arcana");
    }
    expect_eq(evecs_lookup(world, "Mana"), 0);
    expect_eq(evecs_heir_of(world, "psi:Mana", 0).id, 0);
    expect_ok(LOAD("magic", load_small_mana));
    expect_text(evecs_heir_of(world, "magic:Mana", 0).mod, "magic");
    expect_ok(evecs_mod_unload(world, "arcana"));
    expect_eq(evecs_heir_of(world, "coven:Hag", 0).id, 0);
}

GAME_TEST(names, a_bare_name_in_a_save_has_each_namesake_as_an_heir) {
    load_strangers();
    expect_text(evecs_heir_of(world, "Mana", 0).mod, "magic");
    expect_text(evecs_heir_of(world, "Mana", 1).mod, "psi");
    expect_eq(evecs_heir_of(world, "Mana", 2).id, 0);
}

GAME_TEST(names, an_absent_mods_component_lies_dormant_and_keeps_its_id) {
    expect_ok(LOAD("magic", load_small_mana));
    evecs_id mana = evecs_lookup(world, "Mana"), mage = with_number(SPAWN(HEALTH), mana, 7);
    expect_ok(evecs_mod_unload(world, "magic"));
    expect(!evecs_lookup(world, "magic:Mana") && !evecs_component_of(world, mana));
    expect_eq(evecs_components_of(world, mage, NULL, 0), 1);
    expect_refused(evecs_add(world, SPAWN(), mana), EVECS_INVALID, "magic:Mana", "absent");
    expect_none(evecs_spawn_with(world, (evecs_value[]){{HEALTH, NULL}, {mana, NULL}}, 2),
                EVECS_INVALID, "absent");
    expect_refused(evecs_send(world, mana, NULL), EVECS_INVALID, "absent");
    expect_ok(LOAD("psi", load_large_mana));
    expect_ok(LOAD("magic", load_small_mana));
    expect_eq(evecs_lookup(world, "magic:Mana"), mana);
    expect_eq(number_of(mage, mana), 7);
}

GAME_TEST(names, components_are_listed_in_the_order_of_a_fresh_start) {
    const evecs_seat *first = evecs_seat_after(world, NULL);
    expect_ok(LOAD("psi", load_large_mana));
    expect_ok(LOAD("magic", load_small_mana, .seat = first));
    evecs_id early = evecs_lookup(world, "magic:Mana"), late = evecs_lookup(world, "psi:Mana");
    expect(late < early && evecs_comes_before(world, early, late));
    evecs_id listed[3];
    expect_eq(evecs_components_of(world, SPAWN(late, early, HEALTH), listed, 3), 3);
    expect(listed[0] == HEALTH && listed[1] == early && listed[2] == late);
}
