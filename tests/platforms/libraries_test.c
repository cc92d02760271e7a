// Which file a native mod is, and what it shares with others.
#include "tests/addons/mods/folder.h"

#include "addons/system/disk.h"
#include "addons/system/library.h"
#include <evecs/containers.h>

#define HELPER "mods_helper" LIBRARY_ENDING

static void put_copy(const char *path, const char *library) {
    char *bytes = library_bytes(library);
    put_bytes(path, bytes, arrlenu(bytes));
    arrfree(bytes);
}

static void put_mod(const char *library) {
    put("mods/m/mod.json", "{'name': 'm', 'version': '1'}");
    put_library("m", library);
}

static const char *new_temporary_folder(void) {
    char *made = evecs__disk_make_scratch("shared");
    expect(made && setenv("TMPDIR", made, 1) == 0 && setenv("TMP", made, 1) == 0);
    const char *path = text_of("%s", made);
    evecs_free(made);
    return path;
}

MODS_TEST(libraries, a_reloaded_cpp_mod_has_fresh_statics) {
    put_mod("counter");
    expect_ok(load_mods());
    for (int i = 0; i < 2; i++) expect_ok(evecs_mods_reload(world, "m"));
    expect_log("1,1 1,1 1,1");
}

MODS_TEST(libraries, a_mod_finds_its_own_in_its_folder_and_leaves_no_copy_behind) {
    const char *shared = new_temporary_folder();
    put_mod("helped");
    put_copy("mods/m/" HELPER, "helper");
    expect_ok(load_mods());
    expect_ok(evecs_mods_reload(world, "m"));
    expect_log("m/helper m/helper");
    close_world();
    expect(evecs__disk_remove(shared));
    expect_eq(evecs__disk_facts("mods/m/" HELPER).kind, PLAIN_FILE);
}

#ifndef _WIN32
MODS_TEST(libraries, a_mod_finds_its_own_in_a_subfolder) {
    put_mod("helped");
    put_copy("mods/m/lib/" HELPER, "helper");
    expect_ok(load_mods());
    expect_log("m/helper");
}
#endif

MODS_TEST(libraries, none_is_taken_from_the_temporary_folder_or_the_working_one) {
    const char *shared = new_temporary_folder();
    put_mod("helped");
    put_copy(text_of("%s/" HELPER, shared), "helper");
    put_copy(HELPER, "helper");
    expect_eq(load_mods(), EVECS_FAILED);
    expect_error(EVECS_IO, "cannot load mods/m/" MOD_LIBRARY, "folder");
    expect_log("");
    expect(evecs__disk_remove(text_of("%s/" HELPER, shared)));
    evecs__disk_remove(shared); // unless under wine, which holds on to a DLL that fails to load
}

MODS_TEST(libraries, a_folder_may_hold_one_for_each_platform) {
    put("mods/m/mod.json", "{'name': 'm', 'version': '1'}");
    static const char *const others[] = {"so", "dll", "dylib", "riscv64.so", "riscv64.dll"};
    for (size_t i = 0; i < COUNT(others); i++) put(text_of("mods/m/mod.%s", others[i]), "foreign");
    put_copy("mods/m/mod." PROCESSOR_NAME LIBRARY_ENDING, "counter");
    expect_ok(load_mods());
    expect_log("1,1");

    remove_all("mods/m/mod." PROCESSOR_NAME LIBRARY_ENDING);
    put_library("m", "counter");
    expect_ok(evecs_mods_refresh(world));
    expect_log("1,1");
}
