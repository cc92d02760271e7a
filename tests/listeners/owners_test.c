// Who owns what is registered, and where each mod sits in the order.
#include "tests/support/game.h"

static void load_listener(void) { LISTEN(evecs_current_mod(world), "Damage"); }

GAME_TEST(seats, rules_run_by_seat_whenever_their_mods_came) {
    LISTEN("first", "Damage");
    const evecs_seat *a = evecs_seat_after(world, NULL), *c = evecs_seat_after(world, a);
    expect_ok(LOAD("c", load_listener, .seat = c));
    LISTEN("last", "Damage");
    expect_ok(LOAD("a", load_listener, .seat = a));
    expect_ok(LOAD("b", load_listener, .seat = evecs_seat_after(world, a)));
    hit(0, 0);
    expect_log("first a b c last");
    expect_text(evecs_mod_at(world, 1).name, "b");
    expect_ok(LOAD("a", load_listener, .seat = evecs_seat_after(world, c)));
    hit(0, 0);
    expect_log("first b c a last");
    expect_text(evecs_mod_at(world, 2).name, "a");
}

GAME_TEST(seats, a_dependency_gets_its_own_back_unless_it_needs_a_later_mod) {
    expect_ok(LOAD("a", load_listener));
    expect_ok(LOAD("b", load_listener));
    expect_ok(LOAD("fan", .optional_depends = {"a"}));
    expect_ok(evecs_mod_unload(world, "fan"));
    expect_ok(evecs_mod_unload(world, "a"));
    expect_ok(LOAD("a", load_listener));
    hit(0, 0);
    expect_ok(LOAD("a", load_listener, .depends = {"b"}));
    hit(0, 0);
    expect_log("a b b a");
}

static evecs_query *hosts_query;

static void count_rows(evecs_ctx *ctx) { *(size_t *)ctx->user += ctx->count; }

static void call_the_host(evecs_ctx *ctx) {
    evecs_actor outer = evecs_act_as(ctx->world, "host");
    expect_text(evecs_current_mod(world), "host");
    hosts_query = evecs_query_new(world, &(evecs_query_desc){.match = "Health"});
    LISTEN("hosts", "Fire");
    hit(0, 0);
    evecs_act_end(world, outer);
    expect_text(evecs_current_mod(world), "caller");
}

static void note_mod(evecs_ctx *ctx) { note("as:%s", evecs_current_mod(ctx->world)); }

static void load_caller(void) {
    SYSTEM("ask", "", .run = call_the_host);
    LISTEN("inner", "Damage", .run = note_mod);
}

GAME_TEST(owners, what_is_made_while_acting_as_the_host_outlasts_the_mod) {
    SPAWN(HEALTH);
    expect_ok(LOAD("caller", load_caller));
    evecs_step(world, 1);
    expect_log("ask inner as:caller");
    expect_ok(evecs_mod_unload(world, "caller"));
    expect_text(rule_names(), "host:hosts");
    size_t rows = 0;
    expect_ok(evecs_query_each(hosts_query, count_rows, &rows));
    expect_eq(rows, 1);
}

GAME_TEST(owners, the_host_can_register_for_a_mod) {
    expect_ok(LOAD("guest"));
    evecs_actor outer = evecs_act_as(world, "guest");
    LISTEN("gift", "Damage");
    evecs_id mana = evecs_tag(world, "Mana");
    evecs_act_end(world, outer);
    expect_text(rule_names(), "guest:gift");
    expect_text(evecs_component_of(world, mana)->full_name, "guest:Mana");
    expect_ok(evecs_mod_unload(world, "guest"));
    expect_text(rule_names(), "");
    expect(!evecs_component_of(world, mana));
    evecs_act_end(world, evecs_act_as(world, "guest"));
    expect_error(EVECS_UNKNOWN, "guest");
}

static void load_through_the_host(void) {
    evecs_actor outer = evecs_act_as(world, "host");
    with_number(evecs_prefab(world, "Crate"), HEALTH, 3);
    evecs_act_end(world, outer);
}

GAME_TEST(owners, a_load_that_has_the_host_make_a_prefab_can_run_again) {
    for (int round = 0; round < 2; round++) {
        expect_ok(LOAD("caller", load_through_the_host));
        expect_eq(number_of(evecs_lookup(world, "host:Crate"), HEALTH), 3);
    }
}

static const char *state;

static void load_with_state(void) {
    expect_text(evecs_addon_get(world, "key"), NULL);
    evecs_addon_set(world, "key", (void *)state, note_freed);
    if (!strcmp(state, "bad")) evecs_report(world, EVECS_IO, "no");
}

static evecs_status load_state(const char *version) {
    return load_version("native", state = version, load_with_state);
}

GAME_TEST(owners, add_on_state_goes_just_before_its_mods_version) {
    expect_ok(load_state("1"));
    expect_eq(load_state("bad"), EVECS_FAILED);
    expect_error(EVECS_IO);
    expect_log("freed:bad released:bad");
    expect_text(evecs_addon_get(world, "key"), "1");
    expect_ok(load_state("2"));
    expect_log("freed:1 released:1");
    expect_text(evecs_addon_get(world, "key"), "2");
    close_world();
    expect_log("freed:2 released:2");
}

static void unload_magic(evecs_ctx *ctx) { expect_ok(evecs_mod_unload(ctx->world, "magic")); }
static void load_magic(void) {
    evecs_add(world, evecs_prefab(world, "Mage"), evecs_tag(world, "Mana"));
}

GAME_TEST(owners, a_mod_that_is_unloaded_in_a_callback_can_come_back_or_end_with_the_world) {
    expect_ok(load_version("magic", "1", load_magic));
    evecs_id mage = evecs_lookup(world, "Mage");
    in_listener(unload_magic);
    expect_log("released:1");
    expect(!evecs_lookup(world, "Mage") && !evecs_mod_named(world, "magic").name);
    expect_ok(load_version("magic", "2", load_magic));
    expect(evecs_has(world, mage, evecs_lookup(world, "Mana")));
    LISTEN("quit", "Damage", .run = unload_magic);
    hit(0, 0);
    close_world();
    expect_log("quit released:2");
}

GAME_TEST(owners, a_world_is_not_freed_while_its_mods_change) {
    evecs_mod_changes_begin(world);
    evecs_world_free(world);
    expect_error(EVECS_NOT_NOW, "mods change");
    evecs_mod_changes_end(world);
}

static void load_after_kiwi(void) { LISTEN("hear", "Damage", .after = EVECS_NAMES("kiwi:hear")); }
static void load_after_mole(void) { LISTEN("hear", "Damage", .after = EVECS_NAMES("mole:hear")); }
static void load_and_fail(void) { load_after_kiwi(), evecs_report(world, EVECS_IO, "no"); }

GAME_TEST(seats, of_mods_whose_rules_form_a_cycle_the_latest_gives_way) {
    const evecs_seat *first = evecs_seat_after(world, NULL);
    expect_ok(LOAD("kiwi", load_after_mole));
    expect_eq(LOAD("mole", load_and_fail, .seat = first), EVECS_FAILED);
    expect_error(EVECS_IO);
    expect_log("");
    expect_ok(LOAD("mole", load_after_kiwi, .seat = first));
    expect_error(EVECS_CYCLE, "kiwi:hear -> mole:hear");
    expect_log("restart:kiwi stopped:kiwi");
    expect_text(rule_names(), "mole:hear");
}
