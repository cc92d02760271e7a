// Mods that the engine restarts or stops, and those that may then be tried again.
#include "folder.h"

#include <evecs/json.h>
#include <stdio.h>

static void save_and_load(void) {
    expect_ok(evecs_step(world, 1));
    expect_ok(evecs_save(world, "save.json"));
    expect_ok(evecs_load(world, "save.json"));
}

MODS_TEST(restart, a_library_restarts_from_memory_with_fresh_statics) {
    put_bank("bank", "1", "", "'listen': 'Hit', 'state': 'mine'");
    expect_ok(load_mods());
    fire_hit();
    fire_hit();
    remove_all("mods/bank");
    save_and_load();
    fire_hit();
    expect_log("bank/1 bank/2 bank/1");
    expect_eq(mapped, 1);
}

MODS_TEST(restart, a_restart_keeps_the_code_and_settings_of_a_version_whose_reload_failed) {
    put_plain("base", "'settings': {'size': 1}");
    put("settings.json", "{'base': {'size': 2}}");
    expect_ok(evecs_mods_load(world, "mods", "settings.json"));
    put("settings.json", "{'base': {'size': 3}}");
    put("mods/base/init.txt", "fail");
    expect_eq(evecs_mods_refresh(world), EVECS_FAILED);
    expect_error(EVECS_SYNTAX, "says fail");
    save_and_load();
    expect_log("base base base");
    expect_eq(evecs_setting_integer(latest, "size"), 2);
    expect_text(states(), "base:loaded");
    expect_contains(listing("base").reason, "says fail");
}

MODS_TEST(restart, a_mod_that_uses_a_strangers_name_stops_and_starts_with_it) {
    put_bank("a", "1", "", "'tag': 'Gold'");
    put_bank("b", "1", "", "'listen': 'Hit, target.Gold'");
    put_plain("c", "'depends': {'b': '1'}");
    expect_ok(load_mods());
    evecs_mods_on_change(world, note_change, NULL);
    expect_eq(rename("mods/a", "away"), 0);
    expect_eq(evecs_mods_refresh(world), EVECS_FAILED);
    expect_error(EVECS_UNKNOWN, "Gold");
    expect_error(EVECS_FAILED, "mod c is skipped: it needs b, which failed to load");
    expect_log("c [a gone] [b gone] [c gone]");
    expect_text(states(), "b:failed c:skipped");
    expect_contains(listing("b").reason, "Gold");
    expect_ok(evecs_mods_refresh(world));

    expect_eq(rename("away", "mods/a"), 0);
    expect_ok(evecs_mods_refresh(world));
    expect_log("[a 1] [b 1] c [c 1.0.0]");
}

MODS_TEST(restart, unloading_a_namesake_lets_in_a_mod_that_could_not_choose) {
    put_bank("a", "1", "", "'tag': 'Gold'");
    put_bank("b", "1", "", "'tag': 'Gold'");
    put_bank("c", "1", "", "'listen': 'Gold'");
    expect_eq(load_mods(), EVECS_FAILED);
    expect_contains(listing("c").reason, "a:Gold or b:Gold");
    forget_errors();
    expect_ok(evecs_mods_unload(world, "b"));
    expect_text(states(), "a:loaded b:unloaded c:loaded");
}

MODS_TEST(restart, a_mod_is_not_started_on_a_dependency_that_stops_in_the_same_change) {
    put_plain("a", "");
    put_plain("b", "'depends': {'a': '1'}");
    expect_ok(load_mods());
    remove_all("mods/a");
    put_plain("c", "'depends': {'b': '1'}");
    expect_eq(evecs_mods_refresh(world), EVECS_FAILED);
    expect_log("a b");
    expect_text(states(), "b:skipped c:skipped");
    expect_text(listing("c").reason, "it needs b, which is skipped");
    forget_errors();
}

MODS_TEST(restart, unloading_through_the_engine_stops_dependents_too) {
    put_plain("base", "");
    put_plain("top", "'depends': {'base': '1'}");
    expect_ok(load_mods());
    expect_ok(evecs_mod_unload(world, "base"));
    expect_error(EVECS_FAILED, "mod top is skipped: it needs base, which is unloaded");
    expect_text(states(), "base:unloaded top:skipped");
    expect_ok(evecs_mods_reload(world, "base"));
    expect_log("base top base top");
}

static bool load_nothing(evecs_world *into, void *user) {
    (void)into;
    (void)user;
    return true;
}

MODS_TEST(restart, a_mod_follows_one_that_the_host_brings_and_takes_away) {
    evecs_mod_desc own = {.name = "game", .version = "3", .load = load_nothing};
    expect_ok(evecs_mod_load(world, &own));
    put_plain("skin", "'depends': {'game': '2'}");
    expect_ok(load_mods());
    expect_ok(evecs_mod_unload(world, "game"));
    expect_error(EVECS_FAILED, "mod skin is skipped: it needs game, which is not installed");
    expect_ok(evecs_mods_refresh(world));
    expect_ok(evecs_mod_load(world, &own));
    expect_ok(evecs_mods_refresh(world));
    expect_log("skin skin");
}

MODS_TEST(restart, start_systems_run_once_when_all_of_a_change_is_made) {
    put_bank("a", "1", "", "'start': 'begin'");
    put_bank("b", "1", "'depends': {'a': '1'}", "'start': 'begin'");
    put_bank("c", "1", "", "'start': 'begin'");
    expect_ok(load_mods());
    expect_ok(evecs_step(world, 1));
    expect_log("start:a start:b start:c");
    evecs_mods_on_change(world, note_change, NULL);
    put_bank("a", "2", "", "'start': 'begin'");
    put_bank("b", "2", "'depends': {'a': '2'}", "'start': 'begin'");
    expect_ok(evecs_mods_refresh(world));
    expect_log("[a 2] [b 2] start:a start:b");
}

static void meddle(void) {
    evecs_world_free(world);
    expect_error(EVECS_NOT_NOW, "free a world");
    expect_none(evecs_spawn(world), EVECS_NOT_NOW, "only watches");
    expect_refused(evecs_mods_refresh(world), EVECS_NOT_NOW, "between frames");
    expect_refused(evecs_mods_unload(world, "base"), EVECS_NOT_NOW, "only watches");
    note("meddled");
}

static void meddle_on_change(const char *name, const char *version, void *user) {
    (void)name;
    (void)version;
    (void)user;
    meddle();
}

static void meddle_in_list(const evecs_mod_listing *mod, void *user) {
    (void)mod;
    (void)user;
    meddle();
}

MODS_TEST(restart, the_hosts_callbacks_only_watch) {
    put_plain("base", "");
    evecs_mods_on_change(world, meddle_on_change, NULL);
    expect_ok(load_mods());
    evecs_mods_list(world, meddle_in_list, NULL);
    expect_log("base meddled meddled");
}

static bool listen_for_changes(evecs_world *into, void *user) {
    evecs_mods_on_change(into, note_change, user);
    return true;
}

MODS_TEST(restart, the_loader_does_not_go_with_a_mod_that_first_called_it) {
    open_world(NULL);
    expect_ok(evecs_mod_load(world, &(evecs_mod_desc){.name = "game", .load = listen_for_changes}));
    put_bank("odd", "1", "", "");
    put_library("odd", "NAMESAKE");
    expect_ok(load_mods());
    expect_ok(evecs_mod_unload(world, "game"));
    expect_ok(evecs_mods_reload(world, "odd"));
    expect_log("[odd 1] [odd 1]");
}
