// Saves across changes to the mods.
#include "support.h"

static const evecs_id first = UINT64_C(4294967297), second = UINT64_C(4294967298);

static evecs_id child_prefab(evecs_id parent, int32_t rating) {
    return with_number(with_link(evecs_prefab(world, NULL), EVECS_PARENT, parent), ARMOR, rating);
}

static void load_orcs(void) {
    evecs_id orc = evecs_prefab(world, "Orc");
    child_prefab(orc, 1);
    child_prefab(child_prefab(orc, 2), 3);
}

static void load_aardvarks(void) {
    declare("Snout", "length: f32");
    child_prefab(evecs_prefab(world, "Aardvark"), 9);
    SYSTEM("dig", "", .phase = EVECS_SETUP);
}

static void enchant(evecs_ctx *ctx) {
    (void)ctx;
    with_number(first, evecs_lookup(world, "Mana"), 7);
    with_link(first, evecs_lookup(world, "Patron"), second);
    with_link(first, WEAPON, evecs_lookup(world, "Wand"));
    expect_ok(evecs_add(world, first, evecs_lookup(world, "Wizard")));
    expect_ok(evecs_set(world, second, SAMPLE, &(Sample){.who = evecs_lookup(world, "Wand")}));
}

static void load_magic(void) {
    declare("Mana", "points: i32");
    evecs_tag(world, "Wizard");
    evecs_link(world, "Patron", EVECS_REMOVE_LINK);
    evecs_prefab(world, "Wand");
    SYSTEM("enchant", "", .phase = EVECS_SETUP, .run = enchant);
}

static void restart(const char *mod, void (*load)(void)) {
    new_game();
    if (mod) expect_ok(load_mod(mod, load));
    expect_ok(evecs_load(world, "world.json"));
    expect_ok(evecs_step(world, 1));
}

static void save_with_magic_and_load_without(void) {
    expect_ok(evecs_spawn_many(world, 2, NULL, 0, NULL));
    expect_ok(load_mod("magic", load_magic));
    expect_ok(evecs_step(world, 1));
    expect_log("enchant");
    saved();
    restart(NULL, NULL);
}

JSON_TEST(mods, data_outlasts_a_run_without_its_mod) {
    save_with_magic_and_load_without();
    expect_eq(evecs_components_of(world, first, NULL, 0), 0);
    expect_eq(((Sample *)evecs_get(world, second, SAMPLE))->who, 0);
    with_number(first, HEALTH, 3);
    saved();
    restart(NULL, NULL);
    expect_contains(saved(), "{\"name\":\"magic\",\"version\":\"1\"}");

    restart("magic", load_magic);
    expect_log("");
    evecs_id wand = evecs_lookup(world, "Wand");
    expect_eq(number_of(first, evecs_lookup(world, "Mana")), 7);
    expect_eq(number_of(first, HEALTH), 3);
    expect(evecs_has(world, first, evecs_lookup(world, "Wizard")));
    expect_eq(evecs_linked(world, first, evecs_lookup(world, "Patron")), second);
    expect_eq(evecs_linked(world, first, WEAPON), wand);
    expect_eq(((Sample *)evecs_get(world, second, SAMPLE))->who, wand);
}

JSON_TEST(mods, kept_data_goes_with_its_entity) {
    save_with_magic_and_load_without();
    expect_ok(evecs_despawn(world, first));
    expect_text(saved_components(SPAWN()), "{}");
    expect(!strstr(saved(), "Mana"));
}

JSON_TEST(mods, a_kept_link_goes_with_its_target) {
    save_with_magic_and_load_without();
    expect_ok(evecs_despawn(world, second));
    saved();
    restart("magic", load_magic);
    expect(!evecs_has(world, first, evecs_lookup(world, "Patron")));
    expect_eq(number_of(first, evecs_lookup(world, "Mana")), 7);
}

JSON_TEST(mods, data_is_back_as_soon_as_its_mod_is) {
    save_with_magic_and_load_without();
    expect_eq(evecs_kept_count(world, "Mana"), 1);
    expect_eq(evecs_kept_count(world, "magic:Mana"), 1);
    expect_ok(load_mod("magic", load_magic));
    evecs_id wand = evecs_lookup(world, "Wand");
    expect_eq(number_of(first, evecs_lookup(world, "Mana")), 7);
    expect_eq(evecs_linked(world, first, evecs_lookup(world, "Patron")), second);
    expect_eq(evecs_linked(world, first, WEAPON), wand);
    expect_eq(((Sample *)evecs_get(world, second, SAMPLE))->who, wand);
    expect_eq(evecs_kept_count(world, "Mana"), 0);
    expect(!strchr(saved_components(second), '@'));
}

JSON_TEST(mods, unloading_one_leaves_what_a_restart_without_it_would) {
    save_with_magic_and_load_without();
    const char *restarted = saved();
    new_game();
    expect_ok(evecs_spawn_many(world, 2, NULL, 0, NULL));
    expect_ok(load_mod("magic", load_magic));
    expect_ok(evecs_step(world, 1));
    expect_log("enchant");
    evecs_keep_data(world);
    expect_ok(evecs_mod_unload(world, "magic"));
    expect_ok(evecs_step(world, 1));
    expect_eq(((Sample *)evecs_get(world, second, SAMPLE))->who, 0);
    expect_text(saved(), restarted);
}

JSON_TEST(mods, newer_values_win_over_kept_ones) {
    save_with_magic_and_load_without();
    with_link(first, WEAPON, second);
    ((Sample *)evecs_get(world, second, SAMPLE))->who = first;
    saved();
    restart("magic", load_magic);
    expect_eq(evecs_linked(world, first, WEAPON), second);
    expect_eq(((Sample *)evecs_get(world, second, SAMPLE))->who, first);
    expect(!strstr(saved(), "Wand"));
}

JSON_TEST(mods, kept_data_can_be_dropped_on_purpose) {
    save_with_magic_and_load_without();
    expect_refused(evecs_drop_kept(world, "magik"), EVECS_UNKNOWN, "did you mean 'magic'?");
    expect_ok(evecs_drop_kept(world, "magic"));
    expect(!strstr(saved(), "Mana") && strstr(saved(), "Wand"));
    expect_ok(evecs_drop_kept(world, NULL));
    expect(!strstr(saved(), "magic"));
    expect_ok(load_mod("magic", load_magic));
    expect_ok(evecs_step(world, 1));
    expect_log("enchant");
}

JSON_TEST(mods, the_next_load_forgets_what_the_last_one_kept) {
    save_with_magic_and_load_without();
    expect_ok(load_entities("{'id': '" FIRST "'}"));
    expect_text(saved_components(first), "{}");
    expect(!strstr(saved(), "magic"));
}

JSON_TEST(mods, a_loaded_mods_version_replaces_the_saved_one) {
    expect_eq(evecs_saved_version(world, "magic"), NULL);
    expect_ok(load_mod("magic", load_magic));
    load_format_1(FIXTURES "/format-1.json");
    expect_text(evecs_saved_version(world, "magic"), "1.2.0");
    expect_contains(saved(), "[\n  {\"name\":\"magic\",\"version\":\"1\"}\n]");
}

static evecs_id prefab_rated(int32_t rating) {
    evecs_id children[2];
    expect_eq(evecs_holders(world, evecs_lookup(world, "Orc"), EVECS_PARENT, children, 2), 2);
    evecs_id found = children[number_of(children[1], ARMOR) == 2];
    if (rating == 3) expect_eq(evecs_holders(world, found, EVECS_PARENT, &found, 1), 1);
    return found;
}

static void point_at_orcs(void) {
    with_link(with_link(SPAWN(), OWNER, evecs_lookup(world, "Orc")), WEAPON, prefab_rated(3));
    evecs_id kind = declare("Kind", "of: entity");
    expect_ok(evecs_set(world, SPAWN(), kind, &kind));
    expect_text(saved_components(first),
                "{'host:Owner':['orcs:Orc'],'host:weapon':['orcs:Orc','orcs:#1','orcs:#0']}");
}

JSON_TEST(mods, every_id_holds_with_a_new_mod_that_sorts_first) {
    expect_ok(load_mod("orcs", load_orcs));
    point_at_orcs();
    evecs_id old_orc = evecs_lookup(world, "Orc");
    for (int run = 0; run < 2; run++) {
        new_game();
        expect_ok(load_mod("aardvarks", load_aardvarks));
        expect_ok(load_mod("orcs", load_orcs));
        evecs_id kind = declare("Kind", "of: entity");
        expect_ok(evecs_load(world, "world.json"));
        expect_ok(evecs_step(world, 2));
        expect_log(run ? "" : "dig");
        expect(evecs_lookup(world, "Orc") != old_orc);
        expect_eq(evecs_linked(world, first, OWNER), evecs_lookup(world, "Orc"));
        expect_eq(number_of(evecs_linked(world, first, WEAPON), ARMOR), 3);
        expect_eq(*(evecs_id *)evecs_get(world, second, kind), kind);
        saved();
    }
}

JSON_TEST(saves, nameless_prefab_children_are_found_after_reloads) {
    for (int loads = 1; loads <= 5; loads++) {
        new_game();
        for (int i = 0; i < loads; i++) expect_ok(load_mod("orcs", load_orcs));
        point_at_orcs();
        restart("orcs", load_orcs);
        expect_eq(number_of(evecs_linked(world, first, WEAPON), ARMOR), 3);
    }
}
