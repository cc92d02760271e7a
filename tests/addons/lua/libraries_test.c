// require("mod:file").
#include "scripts.h"

#include <evecs/json.h>

static void put_base(void) {
    put_lua("base", "", "");
    put("mods/base/words.lua", "return 'of base'");
    put("mods/base/lib/greet.lua", "evecs.tag('Greeted')\n"
                                   "evecs.listen { name = 'greet', run = function() "
                                   "print(evecs.mod, (require('words'))) end }\n"
                                   "return function()\n"
                                   "  error('rude') end");
    put("mods/m/words.lua", "return 'of m'");
}

static evecs_status run_dependent(const char *source) {
    put_lua("m", "'depends': {'base': '1.0.0'}", source);
    open_lua(NULL);
    return load_mods();
}

MODS_TEST(libraries, run_once_as_part_of_the_mod_that_asks) {
    put_base();
    expect_ok(run_dependent("print(require('base:lib.greet') == require('base:lib/greet'),\n"
                            "  require('words'), require('m:words'), require('base:words'))"));
    expect_log("true\tof m\tof m\tof base\tbase/words.lua");
    expect(evecs_find_rule(world, "m:greet") && evecs_lookup(world, "m:Greeted"));
    fire_hit();
    expect_log("m\tof base");
}

MODS_TEST(libraries, follow_an_edit) {
    put_base();
    expect_ok(run_dependent("require('base:lib.greet') require('base:words')"));
    put("mods/base/words.lua", "return 'that are new'");
    expect_ok(evecs_mods_refresh(world));
    fire_hit();
    expect_log("m\tthat are new");
}

MODS_TEST(libraries, name_their_own_files_in_errors) {
    put_base();
    put_lua("a", "", "");
    const char *cases[][2] = {
        {"require('base:lib.greet')()", "base/lib/greet.lua:4: rude\n  called from m/init.lua:1"},
        {"require('base:nope')",
         "m/init.lua:1: module 'base:nope' not found: base has no nope.lua"},
        {"require('a:init')", "m/init.lua:1: mod m cannot read the files of a, which is no depend"},
        {"require('base:../a/init')", "is no module"},
        {"require(':words')", "is no module"},
        {"require('base:')", "is no module"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        expect_eq(run_dependent(cases[i][0]), EVECS_FAILED);
        expect_error(EVECS_FAILED, cases[i][1]);
        forget_errors();
    }
}
