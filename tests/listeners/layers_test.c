// Prefabs are always what a fresh start would make them.
#include "tests/support/game.h"

static evecs_id orc(void) { return evecs_lookup(world, "Orc"); }

static void add_drop(const char *name) {
    expect_ok(evecs_append(world, orc(), LOOT, "drops", &(Item){name, 1}));
}

static const char *drops(void) {
    const Loot *loot = evecs_get(world, orc(), LOOT);
    const char *all = "";
    for (size_t i = 0; i < loot->drops.count; i++)
        all = text_of("%s%s%s", all, i ? " " : "", loot->drops.items[i].name);
    return all;
}

static const char *first_drop = "axe";

static void load_orcs(void) { evecs_add(world, evecs_prefab(world, "Orc"), LOOT); }
static void load_first(void) { add_drop(first_drop); }
static void load_second(void) { add_drop("gem"); }

static void load_all(void) {
    expect_ok(LOAD("orcs", load_orcs));
    expect_ok(LOAD("first", load_first));
    expect_ok(LOAD("second", load_second));
    expect_ok(LOAD("bystander"));
}

GAME_TEST(layers, an_edit_to_an_earlier_mod_shows_through_a_later_ones) {
    load_all();
    expect_ok(LOAD("first", load_first));
    expect_log("");
    first_drop = "bow";
    expect_ok(LOAD("first", load_first));
    expect_log("restart:second");
    expect_text(drops(), "bow gem");
}

GAME_TEST(layers, a_removed_mods_edits_go_with_it) {
    load_all();
    expect_ok(evecs_mod_unload(world, "first"));
    expect_text(drops(), "gem");
    expect_ok(evecs_mod_unload(world, "second"));
    expect_text(drops(), "");
}

GAME_TEST(layers, mods_restart_once_for_several_changes) {
    load_all();
    evecs_mod_changes_begin(world);
    first_drop = "bow";
    expect_ok(LOAD("first", load_first));
    expect_ok(evecs_mod_unload(world, "first"));
    evecs_mod_changes_end(world);
    expect_log("restart:second");
}

static void load_first_and_fail(void) { add_drop("dud"), evecs_report(world, EVECS_IO, "no"); }

GAME_TEST(layers, a_failed_reload_changes_nothing) {
    load_all();
    with_number(orc(), HEALTH, 9);
    expect_eq(LOAD("first", load_first_and_fail), EVECS_FAILED);
    expect_error(EVECS_IO);
    expect_log("");
    expect_text(drops(), "axe gem");
    expect_eq(number_of(orc(), HEALTH), 9);
}

static evecs_id child_at(size_t index) {
    evecs_id children[4] = {0};
    evecs_holders(world, orc(), EVECS_PARENT, children, COUNT(children));
    return children[index];
}

static void add_child(int32_t points) {
    with_link(with_number(evecs_prefab(world, NULL), HEALTH, points), EVECS_PARENT, orc());
}

static void load_family(void) { load_orcs(), add_child(1), add_child(2); }
static void load_cousin(void) { add_child(3); }
static void load_stepchild(void) { add_child(4); }

GAME_TEST(layers, a_nameless_child_keeps_its_id_its_order_and_its_holders) {
    expect_ok(LOAD("orcs", load_family));
    expect_ok(LOAD("cousin", load_cousin));
    evecs_id before[] = {child_at(0), child_at(1), child_at(2)};
    evecs_id holder = with_link(SPAWN(), PART_OF, before[1]);
    for (int round = 0; round < 2; round++) {
        expect_ok(round ? LOAD("cousin", load_cousin) : LOAD("orcs", load_family));
        for (size_t i = 0; i < COUNT(before); i++) {
            expect_eq(child_at(i), before[i]);
            expect_eq(number_of(before[i], HEALTH), i + 1);
        }
    }
    expect_eq(evecs_linked(world, holder, PART_OF), before[1]);
    expect_ok(evecs_mod_unload(world, "cousin"));
    expect_ok(evecs_mod_unload(world, "orcs"));
    expect(evecs_alive(world, holder) && !evecs_alive(world, before[1]));
}

GAME_TEST(layers, a_nameless_childs_key_does_not_depend_on_other_mods) {
    expect_ok(LOAD("orcs", load_family));
    const evecs_seat *between = evecs_seat_after(world, NULL);
    expect_ok(LOAD("cousin", load_cousin));
    evecs_id cousin = child_at(2);
    expect_ok(LOAD("step", load_stepchild, .seat = between));
    expect_eq(child_at(3), cousin);
    evecs_prefab_key key = evecs_key_of(world, cousin);
    expect_text(key.name, "cousin");
    expect(key.nameless && key.parent == orc() && key.place == 0);
    expect_text(evecs_key_of(world, orc()).name, "orcs:Orc");
    expect_eq(evecs_nameless_prefab(world, orc(), "cousin", 0), cousin);
    expect_eq(evecs_nameless_prefab(world, orc(), "orcs", 1), child_at(1));
    expect_eq(evecs_nameless_prefab(world, orc(), "orcs", 2), 0);
    expect_ok(evecs_mod_unload(world, "cousin"));
    expect_eq(evecs_nameless_prefab(world, orc(), "cousin", 0), 0);
    expect_ok(LOAD("kin", load_cousin, .formerly = {"cousin"}));
    expect_eq(evecs_nameless_prefab(world, orc(), "cousin", 0), child_at(3));
}

static void load_second_thoughts(void) {
    evecs_id draft = with_number(evecs_prefab(world, "Orc"), ARMOR, 1);
    evecs_id part = with_link(evecs_prefab(world, NULL), EVECS_PARENT, draft);
    uint32_t begun = evecs_catch_begin(world);
    expect_eq(evecs_despawn(world, draft), EVECS_NOT_NOW);
    expect_ok(evecs_despawn(world, part));
    expect_ok(evecs_despawn(world, draft));
    expect(!evecs_alive(world, draft) && !orc());
    expect_eq(evecs_add(world, draft, FIRE), EVECS_STALE);
    evecs_catch_end(world, begun);
    expect(!evecs_has(world, evecs_prefab(world, "Orc"), ARMOR));
}

GAME_TEST(layers, a_load_may_despawn_a_prefab_of_its_own_that_nothing_links_to) {
    for (int round = 0; round < 2; round++) {
        expect_ok(LOAD("orcs", load_second_thoughts));
        expect_eq(count_matches("Prefab"), 1);
        expect_eq(evecs_components_of(world, orc(), NULL, 0), 1);
    }
}

GAME_TEST(layers, the_key_of_a_prefab_that_was_put_away_outlasts_a_namesake) {
    expect_ok(LOAD("orcs", load_orcs));
    evecs_id old = orc(), namesake = evecs_prefab(world, NULL);
    expect_ok(evecs_mod_unload(world, "orcs"));
    expect_ok(evecs_despawn(world, with_name(namesake, "orcs:Orc")));
    expect_text(evecs_key_of(world, old).name, "orcs:Orc");
}

GAME_TEST(layers, the_hosts_link_to_a_mods_prefab_comes_back_with_the_mod) {
    expect_ok(LOAD("orcs", load_orcs));
    evecs_id lair = with_link(evecs_prefab(world, "Lair"), OWNER, orc());
    expect_ok(evecs_mod_unload(world, "orcs"));
    expect(!evecs_has(world, lair, OWNER));
    expect_ok(LOAD("orcs", load_orcs));
    expect_eq(evecs_linked(world, lair, OWNER), orc());
}

static const char *members = "name: string, coins: i32";

static void load_wallets(void) { component_with("Wallet", members); }

GAME_TEST(layers, the_hosts_value_of_a_mods_component_outlasts_a_change_of_members) {
    expect_ok(LOAD("bank", load_wallets));
    evecs_id wallet = evecs_lookup(world, "Wallet"), king = evecs_prefab(world, "King");
    expect_ok(evecs_set(world, king, wallet, &(Item){"purse", 500}));
    members = "coins: i32, rate: f32, name: string";
    expect_ok(LOAD("bank", load_wallets));
    const struct {
        int32_t coins;
        float rate;
        const char *name;
    } *value = evecs_get(world, king, wallet);
    expect(value->coins == 500 && value->rate == 0);
    expect_text(value->name, "purse");
}

static int32_t seen_cell(void) { return *((const Handle *)evecs_get(world, orc(), HANDLE))->cell; }

// Takes the first free cell, as an allocator may.
static int32_t cells[64];

static void copy_to_free_cell(void *to, const void *from, void *user) {
    (void)user;
    const int32_t *given = ((const Handle *)from)->cell;
    int32_t *cell = cells;
    while (*cell) cell++;
    *cell = given ? *given : -1;
    *(Handle *)to = (Handle){cell};
}

static void free_cell(void *value, void *user) {
    (void)user;
    *((Handle *)value)->cell = 0;
}

static void set_cell(int32_t number) { evecs_set(world, orc(), HANDLE, &(Handle){&number}); }

static void load_orc_with_cell(void) { evecs_prefab(world, "Orc"), set_cell(1); }

// Until the value is back in its first cell, with the very bytes that it had.
static void load_cell_setter(void) {
    const int32_t *first = ((const Handle *)evecs_get(world, orc(), HANDLE))->cell;
    for (int tries = 0; tries < 9; tries++) {
        set_cell(2);
        if (((const Handle *)evecs_get(world, orc(), HANDLE))->cell == first) return;
    }
}

GAME_TEST(layers, an_edit_counts_even_if_its_value_gets_the_memory_of_the_old_one) {
    HANDLE = evecs_component(world, &(evecs_component_desc){.name = "Cell",
                                                            .size = sizeof(Handle),
                                                            .copy = copy_to_free_cell,
                                                            .drop = free_cell});
    expect_ok(LOAD("orcs", load_orc_with_cell));
    expect_ok(LOAD("setter", load_cell_setter));
    expect_eq(seen_cell(), 2);
    expect_ok(evecs_mod_unload(world, "setter"));
    expect_eq(seen_cell(), 1);
}
