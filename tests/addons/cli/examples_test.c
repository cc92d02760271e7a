// The example mods give the same output whenever one of them is reloaded.
#include "tests/support/fixture.h"

#include <evecs/containers.h>

#include <evecs/lua.h>

static void keep_line(const char *mod, const char *text, size_t length, void *output) {
    (void)mod;
    evecs_printf(output, "%.*s\n", (int)length, text);
}

TEST(examples, a_reload_midway_changes_nothing) {
    char expected[256] = "";
    FILE *file = fopen(EXAMPLE_MODS "/mods.out", "r");
    expect(file && fread(expected, 1, sizeof expected - 1, file) > 0 && fclose(file) == 0);
    static const char *const mods[] = {"duel", "armor", "crits"};
    for (size_t mod = 0; mod < COUNT(mods); mod++) {
        for (uint64_t before = 0; before <= 10; before++) {
            char *output = NULL;
            open_world(NULL);
            expect_ok(
                evecs_lua_enable(world, &(evecs_lua_desc){.print = keep_line, .user = &output}));
            expect_ok(evecs_mods_load(world, EXAMPLE_MODS, NULL));
            expect_ok(evecs_step(world, before));
            expect_ok(evecs_mods_reload(world, mods[mod]));
            expect_ok(evecs_step(world, 10 - before));
            expect_text(output, expected);
            arrfree(output);
        }
    }
}
