#include "folder.h"

#include <evecs/json.h>
#include <unistd.h>

// The file's text, or NULL if it is absent.
static const char *text_in(const char *reader, const char *owner, const char *path) {
    const char *text;
    size_t size;
    expect_ok(evecs_mod_read(evecs_mods_running(world, reader), owner, path, &text, &size));
    expect_eq(size, text ? strlen(text) : 0);
    return text;
}

static evecs_status try_to_read(const char *reader, const char *owner, const char *path) {
    const char *text;
    return evecs_mod_read(evecs_mods_running(world, reader), owner, path, &text, NULL);
}

static void start(void) {
    put_plain("base", "");
    put("mods/base/lib/part.txt", "one");
    put_plain("top", "'depends': {'base': '1'}");
    put("mods/top/init.txt", "read base");
    expect_ok(load_mods());
    expect_log("base top (one)");
}

static void expect_reloads(const char *log) {
    expect_ok(evecs_mods_refresh(world));
    expect_log(log);
}

MODS_TEST(reading, what_is_read_first_stands_until_the_mod_reloads) {
    start();
    expect_text(text_in("base", NULL, "map.dat"), NULL);
    put("mods/base/map.dat", "a");
    put("mods/base/empty", "");
    expect_text(text_in("base", "base", "map.dat"), "a");
    expect_text(text_in("base", NULL, "empty"), "");
    put("mods/base/map.dat", "b");
    put("mods/base/lib/part.txt", "two");
    expect_ok(evecs_step(world, 1));
    expect_ok(evecs_save(world, "save.json"));
    expect_ok(evecs_load(world, "save.json"));
    expect_log("base top (one)");
    expect_text(text_in("base", NULL, "map.dat"), "a");
    expect_ok(evecs_mods_reload(world, "base"));
    expect_log("base top (two)");
    expect_text(text_in("base", NULL, "map.dat"), "b");
}

MODS_TEST(reading, stays_inside_the_folder) {
    start();
    static const char *const paths[] = {
        "",  "../top/init.txt", "/init.txt", "lib//part.txt", "lib\\part.txt", "./init.txt", "C:x",
        NULL};
    for (size_t i = 0; i < COUNT(paths); i++)
        expect_refused(try_to_read("base", NULL, paths[i]), EVECS_INVALID, "no path inside");
    expect_eq(symlink("../top/init.txt", "mods/base/out.txt"), 0);
    expect_refused(try_to_read("base", NULL, "out.txt"), EVECS_IO, "base/out.txt leads out");
    expect_refused(try_to_read("top", "base", "lib"), EVECS_IO, "base/lib is not a file");
    put("mods/base/huge", "");
    expect_eq(truncate("mods/base/huge", EVECS_MAX_MOD_FILE + 1), 0);
    expect_refused(try_to_read("base", NULL, "huge"), EVECS_LIMIT, "larger than 1 GiB");
}

MODS_TEST(reading, a_reader_restarts_only_when_the_file_that_it_read_changes) {
    start();
    put_plain("base", "'optional_depends': {'absent': '*'}");
    put("mods/base/lib/other.txt", "");
    expect_reloads("base");
    put("mods/base/lib/part.txt", "two");
    expect_reloads("base top (two)");
    remove_all("mods/base/lib");
    expect_reloads("base top (absent)");
    put("mods/base/lib/part.txt", "fail");
    expect_eq(evecs_mods_refresh(world), EVECS_FAILED);
    expect_error(EVECS_FAILED, "returned false");
    expect_text(states(), "base:loaded top:failed");
    put("mods/base/lib/part.txt", "three");
    expect_reloads("base top (fail) base top (three)");
}

MODS_TEST(reading, a_dependency_lends_the_files_of_the_version_that_runs) {
    put_plain("base", "");
    put("mods/base/lib/part.txt", "one");
    expect_ok(load_mods());
    put("mods/base/init.txt", "fail");
    put("mods/base/lib/part.txt", "two");
    put("mods/base/lib/new.txt", "");
    put_plain("top", "'optional_depends': {'base': '1'}");
    put("mods/top/init.txt", "read base");
    expect_eq(evecs_mods_refresh(world), EVECS_FAILED);
    expect_error(EVECS_SYNTAX, "says fail");
    expect_log("base base top (one)");
    expect_text(text_in("top", "base", "lib/new.txt"), NULL);
}

MODS_TEST(reading, is_only_from_dependencies_that_run_before) {
    put_plain("peak", "'depends': {'top': '1'}, 'optional_depends': {'absent': '1', 'sky': '1'}");
    put_plain("sky", "'depends': {'peak': '1'}, 'conflicts': {'rival': '2'}");
    put_plain("rival", "");
    put_plain("base", "");
    put("mods/base/lib/part.txt", "one");
    put_plain("top", "'depends': {'base': '1'}");
    put("mods/peak/init.txt", "read base");
    expect_ok(load_mods());
    expect_log("base rival top peak (one) sky");
    expect_refused(try_to_read("base", "top", "a"), EVECS_UNKNOWN, "top, which is no dependency");
    expect_refused(try_to_read("sky", "rival", "a"), EVECS_UNKNOWN, "no dependency");
    expect_refused(try_to_read("peak", "absent", "a"), EVECS_UNKNOWN, "is not running");
    expect_refused(try_to_read("peak", "sky", "a"), EVECS_UNKNOWN, "loads after it");
    expect(!evecs_mods_running(world, "absent"));

    put_plain("top", "");
    expect_eq(evecs_mods_refresh(world), EVECS_FAILED);
    forget_errors();
    expect_contains(listing("peak").reason, "base, which is no dependency");
}
