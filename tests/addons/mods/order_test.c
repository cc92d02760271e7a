#include "folder.h"

#include <unistd.h>

MODS_TEST(order, goes_by_dependency_and_then_by_name) {
    put_plain("apple", "'depends': {'zebra': '1.0.0'}");
    put_plain("zebra", "");
    put_plain("mango", "");
    put_plain("banana", "'optional_depends': {'mango': '1', 'absent': '1'}");
    expect_ok(load_mods());
    expect_log("mango banana zebra apple");
    expect_text(states(), "mango:loaded banana:loaded zebra:loaded apple:loaded");
    expect_text(evecs_mod_at(world, 3).name, "apple");
    expect_text(evecs_mod_at(world, 3).version, "1.0.0");
}

MODS_TEST(order, dependents_of_a_failed_mod_are_skipped_with_the_reason) {
    put_plain("base", "");
    put("mods/base/init.txt", "fail");
    put_plain("middle", "'depends': {'base': '1.0.0'}");
    put_plain("top", "'depends': {'middle': '1.0.0'}");
    put_plain("unfazed", "'optional_depends': {'base': '1.0.0'}");
    put_plain("widow", "'depends': {'gone': '1.0.0'}");
    expect_eq(load_mods(), EVECS_FAILED);
    expect_error(EVECS_SYNTAX, "mods/base/init.txt says fail");
    expect_text(error_culprit(), "base");
    expect_error(EVECS_FAILED, "mod middle is skipped: it needs base, which failed to load");
    expect_error(EVECS_FAILED, "mod top is skipped: it needs middle, which is skipped");
    expect_error(EVECS_FAILED, "mod widow is skipped: it needs gone, which is not installed");
    expect_text(states(), "base:failed middle:skipped top:skipped unfazed:loaded widow:skipped");
    expect_text(listing("base").reason, "mods/base/init.txt says fail");
    expect_text(listing("top").reason, "it needs middle, which is skipped");
    expect_eq(listing("unfazed").reason, NULL);
}

MODS_TEST(order, mods_that_depend_on_each_other_are_refused_naming_the_cycle) {
    put_plain("after", "'depends': {'egg': '1'}");
    put_plain("egg", "'depends': {'hen': '1'}");
    put_plain("hen", "'depends': {'egg': '1'}");
    put_plain("other", "");
    put_plain("vain", "'depends': {'vain': '1'}");
    expect_eq(load_mods(), EVECS_FAILED);
    expect_error(EVECS_CYCLE, "mod egg failed to load", "egg -> hen -> egg");
    expect_error(EVECS_FAILED, "mod after is skipped");
    expect_error(EVECS_CYCLE, "hen -> egg -> hen");
    expect_error(EVECS_CYCLE, "vain -> vain");
    expect_log("other");
}

MODS_TEST(order, a_long_cycle_is_cut_short_in_its_message) {
    for (int i = 0; i < 40; i++)
        put_plain(text_of("m%02d", i), text_of("'depends': {'m%02d': '1'}", (i + 1) % 40));
    expect_eq(load_mods(), EVECS_FAILED);
    expect_eq(errors_waiting(), 40);
    expect_error(EVECS_CYCLE, "m00 -> m01 -> m02", "m16 -> ...");
    forget_errors();
}

static bool load_nothing(evecs_world *into, void *user) {
    (void)into;
    (void)user;
    return true;
}

MODS_TEST(order, a_mod_that_the_host_brings_can_be_needed_but_not_replaced) {
    evecs_mod_desc own = {.name = "game", .version = "3.0.0", .load = load_nothing};
    expect_ok(evecs_mod_load(world, &own));
    put_plain("game", "");
    put_plain("skin", "'depends': {'game': '2.5'}");
    expect_eq(load_mods(), EVECS_FAILED);
    expect_error(EVECS_TAKEN, "mods/game has the name of a mod that the host brings");
    expect_log("skin");
}

MODS_TEST(order, a_mod_that_the_host_brings_after_the_folder_cannot_be_needed) {
    expect_ok(load_mods());
    evecs_mod_desc own = {.name = "game", .version = "3.0.0", .load = load_nothing};
    expect_ok(evecs_mod_load(world, &own));
    put_plain("skin", "'depends': {'game': '2.5'}");
    expect_refused(evecs_mods_refresh(world), EVECS_FAILED,
                   "it needs game, which the host must load before evecs_mods_load");
    expect_text(states(), "skin:failed");
}

MODS_TEST(order, five_hundred_libraries_load_in_a_chain) {
    for (int i = 0; i < 500; i++) {
        const char *name = text_of("m%03d", i);
        put_plain(name,
                  text_of("'optional_depends': {'m%03d': '1'}, 'settings': {'act': ''}", i + 1));
        remove_all(text_of("mods/%s/init.txt", name));
        put_library(name, "probe1");
    }
    expect_ok(load_mods());
    expect_text(evecs_mod_at(world, 0).name, "m499");
    expect_text(evecs_mod_at(world, 499).name, "m000");
    expect_eq(fire_hit().ran, 500);
}

// Links to one mod are much quicker to make than as many mods.
MODS_TEST(order, the_number_of_mods_has_a_limit) {
    put_plain("a", "");
    for (int i = 0; i < EVECS_MAX_MODS; i++) expect_eq(symlink("a", text_of("mods/m%d", i)), 0);
    expect_refused(load_mods(), EVECS_LIMIT, "more than 10000 mods");
    expect_text(states(), "");
    remove_all("mods/m0");
    expect_ok(load_mods());
    expect_log("a");
    expect_eq(errors_waiting(), EVECS_MAX_MODS - 1);
    expect_error(EVECS_WARNING, "mods/m1 (1.0.0) gives way to mods/a");
    forget_errors();
}
