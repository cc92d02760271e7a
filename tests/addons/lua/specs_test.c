// The Lua API, tested from Lua: each file of specs/ is a mod whose cases are start systems.
#include "scripts.h"

static void run_spec(const char *name) {
    put_lua("m", "", "");
    put_copy("mods/m/init.lua", text_of("tests/addons/lua/specs/%s.lua", name));
    put_copy("mods/m/check.lua", "tests/addons/lua/specs/check.lua");
    open_lua(NULL);
    load_mods();
    evecs_step(world, 0);
    if (errors_waiting()) expect_error(EVECS_OK); // shows the first
    expect_log("passed");
}

MODS_TEST(specs, values) { run_spec("values"); }
MODS_TEST(specs, moves) { run_spec("moves"); }
MODS_TEST(specs, entities) { run_spec("entities"); }
MODS_TEST(specs, events) { run_spec("events"); }
MODS_TEST(specs, library) { run_spec("library"); }
MODS_TEST(specs, reference) { run_spec("reference"); }
