// Mods in wrappers and modpacks, copies of one mod, and archives.
#include "folder.h"

#include <stdio.h>
#include <unistd.h>

MODS_TEST(packs, mods_are_found_in_wrappers_but_not_in_other_mods) {
    put_plain_in("hats-1.0/hats", "hats", "1", "'depends': {'deep': '1'}");
    put_plain_in("hats-1.0/__MACOSX/hats", "hats", "2", "");
    put_plain_in("hats-1.0/hats/examples/cap", "cap", "1", "");
    put_plain_in("pack/b/c/d/deep", "deep", "1", "");
    put_plain_in("pack/b/c/d/e/deeper", "deeper", "1", "");
    put_plain_in("pack/.off/idle", "idle", "1", "");
    put("mods/pack/screenshots/one.png", "");
    expect_eq(symlink("..", "mods/pack/up"), 0);
    expect_eq(symlink(".", "mods/pack/here"), 0);
    expect_eq(symlink("nowhere", "mods/pack/broken"), 0);
    expect_ok(load_mods());
    expect_text(states(), "deep:loaded hats:loaded");
    expect_text(listing("hats").folder, "mods/hats-1.0/hats");
}

MODS_TEST(packs, code_with_no_manifest_is_named) {
    put_plain_in("pack/hats", "hats", "1", "");
    put("mods/pack/boots/init.txt", "");
    expect_ok(load_mods());
    expect_error(EVECS_WARNING, "mods/pack/boots has no mod.json");
}

MODS_TEST(packs, an_archive_is_named_once_until_it_is_unpacked) {
    put("mods/hats.zip", "");
    put("mods/pack/Boots.TAR.GZ", "");
    put_plain_in("pack/cape", "cape", "1", "");
    put("mods/pack/cape.zip", "");
    put("mods/pack/cape/sounds.zip", "");
    expect_refused(evecs_mods_load(world, "mods/hats.zip", NULL), EVECS_IO, "unpack it");
    expect_ok(load_mods());
    expect_error(EVECS_WARNING, "mods/hats.zip is an archive; unpack it");
    expect_error(EVECS_WARNING, "mods/pack/Boots.TAR.GZ is an archive");
    expect_ok(evecs_mods_refresh(world));
}

static void expect_winner(const char *winner, const char *loser) {
    expect_ok(evecs_mods_refresh(world));
    expect_error(EVECS_WARNING, "mod armor is there twice", text_of("twice: %s (", loser),
                 text_of("gives way to %s (", winner));
    expect_text(states(), "armor:loaded armor:skipped");
    expect_text(evecs_mods_running(world, "armor")->folder, winner);
}

MODS_TEST(packs, the_newer_of_two_copies_runs_whichever_came_first) {
    put_plain_in("armor", "armor", "1.9", "");
    expect_ok(load_mods());
    put_plain_in("a copy", "armor", "1.10", "");
    expect_winner("mods/a copy", "mods/armor");
    put_plain_in("armor", "armor", "1.10.0", "");
    expect_winner("mods/armor", "mods/a copy");
    expect_log("armor armor armor");

    put_plain_in("armor", "armor", "1.0", "");
    expect_ok(evecs_mods_reload(world, "armor"));
    expect_error(EVECS_WARNING, "gives way to mods/a copy");
    expect_text(listing("armor").version, "1.10");

    remove_all("mods/a copy");
    expect_ok(evecs_mods_refresh(world));
    expect_text(states(), "armor:loaded");
    expect_text(listing("armor").version, "1.0");
}
