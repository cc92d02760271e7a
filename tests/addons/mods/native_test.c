#include "folder.h"

#include <evecs/containers.h>

#include <evecs/json.h>
#include <unistd.h>

#ifdef _WIN32
#include <windows.h>

#include <psapi.h>

#define TEMPORARY "TMP"

static size_t libraries_in_memory(void) {
    HMODULE modules[256];
    DWORD size;
    expect(EnumProcessModules(GetCurrentProcess(), modules, sizeof modules, &size));
    size_t count = 0;
    for (size_t i = 0; i < size / sizeof *modules; i++)
        count += GetProcAddress(modules[i], "evecs_mod_entry") != NULL;
    return count;
}
#else
#define TEMPORARY "TMPDIR"

static size_t libraries_in_memory(void) {
    FILE *maps = fopen("/proc/self/maps", "r");
    expect(maps);
    size_t count = 0;
    for (char line[1024]; fgets(line, sizeof line, maps);)
        count += strstr(line, " r-xp ") && strstr(line, "/evecs-mod-") && strstr(line, "(deleted)");
    fclose(maps);
    return count;
}
#endif

MODS_TEST(native, a_reload_runs_the_new_code_in_the_old_place) {
    put_probe("first", "", "");
    put_probe("second", "", "");
    expect_ok(load_mods());
    put_library("first", "probe2");
    fire_hit();
    expect_log("first/1 second/1");
    expect_ok(evecs_mods_reload(world, "first"));
    fire_hit();
    expect_log("first/2 second/1");
}

MODS_TEST(native, after_a_thousand_reloads_a_listener_runs_once_and_one_library_is_mapped) {
    put_probe("probe", "", "");
    expect_eq(setenv(TEMPORARY, "copies", 1), 0);
    put("copies/mark", "");
    expect_ok(load_mods());
    size_t match_bytes = 0;
    for (int i = 0; i < 1000; i++) {
        expect_ok(evecs_mods_reload(world, "probe"));
        fire_hit();
        expect_log("probe/1");
        if (i == 100) match_bytes = evecs_stats_of(world).match_bytes;
    }
    expect(evecs_stats_of(world).match_bytes <= match_bytes);
    expect_eq(mapped, 1);
    expect_eq(libraries_in_memory(), 1);
    expect(unlink("copies/mark") == 0 && rmdir("copies") == 0);
}

MODS_TEST(native, a_reload_keeps_read_positions) {
    put_probe("probe", "read", "");
    expect_ok(load_mods());
    evecs_id hit = evecs_lookup(world, "Hit");
    expect_ok(evecs_send(world, hit, NULL));
    expect_ok(evecs_step(world, 1));
    expect_ok(evecs_send(world, hit, NULL));
    expect_ok(evecs_send(world, hit, NULL));
    expect_error(EVECS_WARNING, "probe:hear");
    expect_ok(evecs_mods_reload(world, "probe"));
    expect_ok(evecs_step(world, 2));
    expect_log("read1 read2 read0");
}

MODS_TEST(native, a_mod_unloads_itself_inside_its_own_listener) {
    for (int directly = 0; directly < 2; directly++) {
        reopen();
        put_probe("leaver", directly ? "unload itself directly" : "unload itself", "");
        put_probe("stayer", "", "");
        expect_ok(load_mods());
        expect_eq(fire_hit().ran, 2);
        fire_hit();
        expect_log("leaver/1 stayer/1 stayer/1");
        expect_eq(libraries_in_memory(), 1);
        expect_ok(evecs_mods_refresh(world));
        expect_text(states(), "leaver:unloaded stayer:loaded");
    }
}

MODS_TEST(native, a_dry_run_unloads_nothing) {
    put_probe("leaver", "unload itself", "");
    expect_ok(load_mods());
    evecs_fire(world,
               &(evecs_event){.with = {{evecs_lookup(world, "Hit"), NULL}}, .dry_run = true});
    expect_log("leaver/1 leaver/later");
    expect_text(states(), "leaver:loaded");
}

MODS_TEST(native, a_reload_inside_a_listener_is_refused) {
    put_probe("probe", "reload itself", "");
    expect_ok(load_mods());
    fire_hit();
    expect_error(EVECS_NOT_NOW, "between frames");
    expect_text(error_culprit(), "probe:hear");
    expect_log("probe/1");
}

static void expect_old_version_after(const char *bytes, size_t size) {
    put_bytes("mods/probe/" MOD_LIBRARY, bytes, size);
    fire_hit();
    expect_eq(evecs_mods_reload(world, "probe"), EVECS_FAILED);
    expect_error(EVECS_IO, "mods/probe/" MOD_LIBRARY " is half written");
    expect_contains(evecs_last_error(world).message, "half written");
    fire_hit();
    expect_log("probe/1 probe/1");
}

MODS_TEST(native, a_half_written_library_leaves_the_old_version_running) {
    put_probe("probe", "", "");
    expect_ok(load_mods());
    char *bytes = library_bytes("probe2"), *padded = NULL;
    size_t size = arrlenu(bytes);
    arrsetlen(padded, size);
    expect_old_version_after(bytes, size - 1);
    for (size_t written = 0; written < size - 64; written += written < 100 ? 7 : 499) {
        expect_old_version_after(bytes, written);
        if (written < 64) continue;
        // Some programs set the length first.
        memset(padded, 0, size);
        memcpy(padded, bytes, written);
        expect_old_version_after(padded, size);
    }
    arrfree(bytes);
    arrfree(padded);
    put_library("probe", "probe2");
    expect_ok(evecs_mods_refresh(world));
    fire_hit();
    expect_log("probe/2");
}

static const int32_t *stats_of(const char *name, const char *component) {
    const int32_t *stats =
        evecs_get(world, evecs_lookup(world, name), evecs_lookup(world, component));
    expect(stats);
    return stats;
}

MODS_TEST(native, members_carry_over_by_name_in_a_reload_and_across_a_save) {
    put_probe("probe", "stats", "Stats");
    expect_ok(load_mods());
    expect_ok(evecs_step(world, 1));
    expect_ok(evecs_save(world, "save.json"));
    put_library("probe", "probe2");
    expect_ok(evecs_mods_reload(world, "probe"));
    fire_hit();
    expect_log("setup:probe probe/2");
    expect_eq(stats_of("probe", "Stats")[0], 9);
    expect_eq(stats_of("probe", "Stats")[1], 7);

    reopen();
    expect_ok(load_mods());
    expect_ok(evecs_load(world, "save.json"));
    expect_eq(stats_of("probe", "Stats")[0], 9);
    expect_eq(stats_of("probe", "Stats")[1], 7);
}

static void play_from_save(void) {
    reopen();
    expect_ok(load_mods());
    if (access("save.json", F_OK) == 0) expect_ok(evecs_load(world, "save.json"));
    expect_ok(evecs_step(world, 2));
    expect_ok(evecs_mods_refresh(world));
    expect_ok(evecs_save(world, "save.json"));
}

MODS_TEST(native, a_save_loads_with_a_new_mod_that_sorts_first) {
    put_probe("old", "stats", "Stats");
    play_from_save();
    evecs_id hero = evecs_lookup(world, "old");
    put_probe("a_new", "stats", "Powers");
    play_from_save();
    expect_ok(evecs_mods_reload(world, "a_new"));
    expect_ok(evecs_step(world, 1));
    play_from_save();
    expect_log("setup:old setup:a_new");
    expect_eq(evecs_lookup(world, "old"), hero);
    expect_eq(stats_of("old", "Stats")[1], 9);
    expect(!evecs_has(world, hero, evecs_lookup(world, "Powers")));
}

MODS_TEST(native, data_outlives_a_save_made_without_its_mod) {
    put_probe("probe", "stats", "Stats");
    play_from_save();
    remove_all("mods/probe");
    play_from_save();
    expect_eq(evecs_lookup(world, "Stats"), 0);
    put_probe("probe", "stats", "Stats");
    play_from_save();
    expect_log("setup:probe");
    expect_eq(stats_of("probe", "Stats")[0], 7);
    expect_eq(stats_of("probe", "Stats")[1], 9);
}

MODS_TEST(native, a_library_stays_mapped_while_a_hook_points_into_it) {
    put_probe("probe", "hooks", "");
    expect_ok(load_mods());
    evecs_id cell = evecs_lookup(world, "Cell"), holder = evecs_spawn(world);
    expect_ok(evecs_add(world, holder, cell));
    for (int i = 0; i < 10; i++) expect_ok(evecs_mods_reload(world, "probe"));
    expect(libraries_in_memory() <= 2);
    expect_ok(evecs_mods_unload(world, "probe"));
    expect_eq(libraries_in_memory(), 1);
    expect_ok(evecs_despawn(world, holder));
    close_world();
    expect_eq(libraries_in_memory(), 0);
}

MODS_TEST(native, a_mod_disables_anothers_listener_for_as_long_as_it_is_loaded) {
    put_probe("loud", "", "");
    put_probe("peace", "disable", "loud:hear");
    expect_ok(load_mods());
    expect_ok(evecs_mods_reload(world, "loud"));
    fire_hit();
    expect_log("peace/1");
    expect_ok(evecs_mods_unload(world, "peace"));
    fire_hit();
    expect_log("loud/1");
}

MODS_TEST(native, a_failed_load_leaves_nothing_behind) {
    put_probe("misspelt", "listen", "Hitt");
    put_probe("quitter", "give up", "");
    put_probe("spawner", "spawn", "");
    expect_eq(load_mods(), EVECS_FAILED);
    expect_error(EVECS_UNKNOWN, "Hitt");
    expect_error(EVECS_FAILED, "returned false");
    expect_text(error_culprit(), "quitter");
    expect_error(EVECS_NOT_NOW, "setup system");
    expect_contains(listing("quitter").reason, "returned false");
    expect_eq(fire_hit().ran, 0);
    expect_eq(evecs_stats_of(world).entities, 0);
    expect_eq(libraries_in_memory(), 0);
}

static evecs_status load_odd(const char *library) {
    reopen();
    put_probe("odd", "", "");
    put_library("odd", library);
    return load_mods();
}

MODS_TEST(native, a_library_that_was_built_for_another_layout_never_runs) {
    static const char *const misfits[][2] = {
        {"SWAPPED", "evecs_ctx.source"},  {"CONSTANT", "EVECS_FETCHES"},
        {"ENUM", "EVECS_EDIT"},           {"OUTCOME", "evecs_outcome.ran"},
        {"INLINE", "an inline function"}, {"RETYPED", "evecs_ctx.dt"},
        {"PROTOTYPE", "evecs_cancel"},    {"PADDING", "evecs_listener_desc.handles"},
        {"LUA", "evecs_lua_desc"},        {"REMOTE", "evecs_remote_desc"}};
    for (size_t i = 0; i < COUNT(misfits); i++) {
        expect_eq(load_odd(misfits[i][0]), EVECS_FAILED);
        expect_error(EVECS_LAYOUT, text_of("in which %s differs", misfits[i][1]));
        expect_eq(evecs_lookup(world, "Dated"), 0);
    }
}

MODS_TEST(native, a_library_that_was_built_with_a_shorter_descriptor_runs) {
    expect_ok(load_odd("SHORTER"));
    int32_t amount = 21;
    evecs_event event = {.with = {{evecs_lookup(world, "Dated"), &amount}}};
    expect_eq(evecs_fire(world, &event).ran, 1);
    expect_eq(amount, 42);
}

MODS_TEST(native, a_library_that_does_not_fit_is_refused_by_name) {
    expect_eq(load_odd("WRONG_ABI"), EVECS_FAILED);
    expect_error(EVECS_LAYOUT, "mod odd was built for evecs 9.8.7", EVECS_VERSION);
    expect_eq(load_odd("NO_ENTRY"), EVECS_FAILED);
    expect_error(EVECS_INVALID, "mods/odd/" MOD_LIBRARY " has no entry", "EVECS_MOD");
#ifndef _WIN32 // wine makes up what a DLL lacks
    expect_eq(load_odd("MISSING_FUNCTION"), EVECS_FAILED);
    expect_error(EVECS_IO,
                 "cannot load mods/odd/" MOD_LIBRARY ": undefined symbol: evecs_from_the_future");
#endif
    expect_eq(load_odd("OWN_ENGINE"), EVECS_FAILED);
    expect_error(EVECS_INVALID, "mods/odd/" MOD_LIBRARY " links its own copy of evecs");
    expect_eq(setenv(TEMPORARY, "absent", 1), 0);
    expect_eq(load_odd("NAMESAKE"), EVECS_FAILED);
    expect_error(EVECS_IO, "absent (" TEMPORARY ")");
}

bool odd_namesake(void) __attribute__((visibility("default")));
bool odd_namesake(void) { return false; }

MODS_TEST(native, the_hosts_own_functions_do_not_replace_a_mods) {
    expect_ok(load_odd("NAMESAKE"));
    expect(!odd_namesake());
}
