#include "folder.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

static void expect_reloads(const char *names) {
    expect_ok(evecs_mods_refresh(world));
    expect_log(names);
}

static void start(void) {
    put_plain("base", "");
    put_plain("top", "'depends': {'base': '1.0.0'}");
    expect_ok(load_mods());
    expect_log("base top");
}

MODS_TEST(watch, any_file_of_a_mod_reloads_that_mod_alone) {
    start();
    expect_reloads("");
    put("mods/base/lib/deep/part.txt", "1");
    expect_reloads("base");
    put("mods/base/lib/deep/part.txt", "2");
    expect_reloads("base");
    expect_eq(rename("mods/base/lib/deep/part.txt", "mods/base/lib/part.txt"), 0);
    expect_reloads("base");
    remove_all("mods/base/lib");
    expect_reloads("base");
    expect_eq(listing("base").loads, 5);
    expect_eq(listing("top").loads, 1);
}

MODS_TEST(watch, tests_hidden_files_backups_logs_and_looping_links_change_nothing) {
    start();
    put("mods/base/.init.txt.swp", "");
    put("mods/base/.git/index", "");
    put("mods/base/init.txt~", "");
    put("mods/base/Thumbs.db", "");
    put("mods/base/debug.log", "loaded");
    put("mods/base/tests/deep/one.txt", "");
    expect_eq(symlink(".", "mods/base/loop"), 0);
    expect_reloads("");
}

MODS_TEST(watch, a_new_folder_loads_and_brings_the_mods_that_waited_for_it) {
    put_plain("fan", "'optional_depends': {'base': '1.0.0'}");
    put_plain("top", "'depends': {'base': '1.0.0'}");
    expect_refused(load_mods(), EVECS_FAILED, "top is skipped");
    expect_log("fan");
    put_plain("other", "");
    expect_reloads("other");
    put_plain("base", "");
    expect_reloads("base fan top");
}

MODS_TEST(watch, a_failed_mod_loads_once_it_is_fixed_and_is_not_retried_before) {
    put_plain("base", "");
    put("mods/base/mod.json", "{");
    put_plain("top", "'depends': {'base': '1.0.0'}");
    expect_eq(load_mods(), EVECS_FAILED);
    forget_errors();
    expect_reloads("");

    put_plain("base", "");
    put("mods/base/init.txt", "fail");
    expect_eq(evecs_mods_refresh(world), EVECS_FAILED);
    expect_error(EVECS_SYNTAX, "says fail");
    expect_log("base");
    put_plain("other", "");
    expect_reloads("other");

    put("mods/base/init.txt", "");
    expect_reloads("base top");
    expect_eq(listing("base").reason, NULL);
}

MODS_TEST(watch, a_failed_mod_is_retried_when_its_dependency_reloads) {
    put_probe("base", "", "");
    put_probe("top", "", "");
    put("mods/top/mod.json", "{'name': 'top', 'version': '1', 'depends': {'base': '1'},"
                             "'settings': {'act': 'listen', 'other': 'Gold'}}");
    expect_eq(load_mods(), EVECS_FAILED);
    expect_error(EVECS_UNKNOWN, "Gold");
    put_probe("base", "declare", "Gold");
    expect_ok(evecs_mods_refresh(world));
    expect_text(states(), "base:loaded top:loaded");
}

MODS_TEST(watch, a_broken_edit_leaves_the_old_version_running) {
    start();
    put("mods/base/mod.json", "{'name': 'base', 'version': '2.0.0'");
    expect_eq(evecs_mods_refresh(world), EVECS_FAILED);
    expect_error(EVECS_SYNTAX, "mod base was not reloaded: mods/base/mod.json:1:");
    put("mods/base/mod.json", "{'name': 'base', 'version': '2.0.0', 'depends': {'new': '1'}}");
    expect_refused(evecs_mods_refresh(world), EVECS_FAILED, "not reloaded: it needs new");
    expect_text(states(), "base:loaded top:loaded");
    expect_text(listing("base").version, "1.0.0");
    expect_contains(listing("base").reason, "it needs new");

    put_plain("new", "");
    expect_reloads("new base top");
    expect_text(listing("base").version, "2.0.0");
}

MODS_TEST(watch, a_folder_that_goes_takes_its_dependents_along_until_it_is_back) {
    start();
    evecs_mods_on_change(world, note_change, NULL);
    remove_all("mods/base");
    expect_refused(evecs_mods_refresh(world), EVECS_FAILED, "top is skipped", "not installed");
    expect_log("[base gone] [top gone]");
    expect_text(states(), "top:skipped");
    expect_eq(mapped, 0);
    put_plain("base", "");
    expect_reloads("base [base 1.0.0] top [top 1.0.0]");
}

MODS_TEST(watch, a_dependency_that_gets_too_old_stops_its_dependents) {
    start();
    put("mods/base/mod.json", "{'name': 'base', 'version': '0.9.0'}");
    expect_refused(evecs_mods_refresh(world), EVECS_FAILED, "needs base 1.0.0 or later, not 0.9.0");
    expect_text(states(), "base:loaded top:skipped");
}

MODS_TEST(watch, a_renamed_folder_is_a_reload_and_a_renamed_mod_is_another_mod) {
    start();
    expect_eq(rename("mods/base", "mods/base-1.1"), 0);
    expect_reloads("base");
    expect_text(evecs_mod_at(world, 0).name, "base");
    put("mods/top/mod.json", "{'name': 'peak', 'version': '1.0.0'}");
    expect_reloads("peak");
    expect_text(states(), "base:loaded peak:loaded");
    expect_eq(mapped, 2);
}

MODS_TEST(watch, an_unloaded_mod_stays_so_until_it_is_asked_for) {
    start();
    expect_ok(evecs_mods_unload(world, "base"));
    expect_text(states(), "base:unloaded top:skipped");
    expect_text(listing("top").reason, "it needs base, which is unloaded");
    expect_eq(mapped, 0);
    put("mods/base/init.txt", "fail");
    expect_reloads("");
    expect_eq(evecs_mods_reload(world, "base"), EVECS_FAILED);
    expect_text(evecs_last_error(world).message, "mods/base/init.txt says fail");
    expect_error(EVECS_SYNTAX, "says fail");
    expect_error(EVECS_FAILED, "it needs base, which failed to load");
    expect_log("base");
    put("mods/base/init.txt", "");
    expect_ok(evecs_mods_reload(world, "base"));
    expect_log("base top");
}

static evecs_status next_look(void) {
    nanosleep(&(struct timespec){.tv_nsec = 260000000}, NULL);
    return evecs_mods_poll(world);
}

MODS_TEST(watch, polling_waits_for_files_that_are_still_changing) {
    start();
    put("mods/base/init.txt", "fail");
    put("mods/top/init.txt", "edited");
    put_plain("new", "");
    expect_ok(next_look());
    expect_log("");
    put("mods/base/init.txt", "done");
    expect_ok(next_look());
    expect_log("new top");
    expect_ok(next_look());
    expect_log("base");
}

static void expect_in_two_looks(const char *names) {
    expect_ok(next_look());
    expect_log("");
    expect_ok(next_look());
    expect_log(names);
}

MODS_TEST(watch, polling_sees_code_at_once_among_many_assets_and_those_in_turn) {
    for (int i = 0; i < 600; i++) put(text_of("mods/base/art/%d.png", i), "");
    put("mods/base/lib/part.txt", "");
    start();
    put("mods/base/lib/part.txt", "edited");
    expect_in_two_looks("base");
    put("mods/base/lib/new.txt", "");
    expect_in_two_looks("base");

    for (uint32_t loads = 3; loads < 5; loads++) {
        put(loads == 3 ? "mods/base/art/300.png" : "mods/base/art/new.png", "1");
        for (int frame = 0; frame < 2000 && listing("base").loads == loads; frame++) {
            nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
            expect_ok(evecs_mods_poll(world));
        }
        expect_log("base");
    }
}

MODS_TEST(watch, polling_follows_modpacks_and_settings) {
    put_plain_in("pack/mods/hats", "hats", "1", "'settings': {'size': 1}");
    put("settings.json", "{}");
    expect_ok(evecs_mods_load(world, "mods", "settings.json"));
    expect_log("hats");
    put_plain_in("pack/mods/boots", "boots", "1", "");
    expect_in_two_looks("boots");
    put("settings.json", "{'hats': {'size': 2}}");
    expect_in_two_looks("hats");
    put("mods/pack/mods/hats/init.txt", "edited");
    expect_ok(evecs_mods_reload(world, "hats"));
    expect_log("hats");
    remove_all("mods/pack/mods/boots");
    expect_in_two_looks("");
    expect_text(running(), "hats");
}

MODS_TEST(watch, losing_the_whole_folder_is_said_once_and_unloads_nothing) {
    start();
    expect_eq(rename("mods", "away"), 0);
    expect_refused(next_look(), EVECS_IO, "cannot read the folder of mods");
    expect_eq(next_look(), EVECS_IO);
    expect_text(states(), "base:loaded top:loaded");
    expect_eq(rename("away", "mods"), 0);
    expect_reloads("");
}
