// Lua mods in a world whose mods change: starting, restarting, and what a running mod has kept.
#include "scripts.h"

#include <evecs/json.h>

static void reload(const char *name, const char *source) {
    put_lua(name, "", source);
    expect_ok(evecs_mods_reload(world, name));
}

MODS_TEST(starting, start_systems_follow_setups_in_a_new_world_a_reload_and_a_load) {
    expect_ok(run_lua(NULL, "evecs.start { run = function() print('start')\n"
                            "  evecs.listen { entity = evecs.lookup('king'),\n"
                            "    run = function() print('guard') end } end }\n"
                            "evecs.setup { run = function() print('setup')\n"
                            "  evecs.spawn { name = 'king' } end }"));
    evecs_step(world, 2);
    expect_log("setup start");
    expect_ok(evecs_save(world, "world.json"));
    expect_ok(evecs_mods_reload(world, "m"));
    expect_ok(evecs_load(world, "world.json"));
    evecs_step(world, 2);
    evecs_fire(world, &(evecs_event){.target = evecs_lookup(world, "king"),
                                     .with = {{evecs_lookup(world, "Hit"), NULL}}});
    expect_log("start start guard");
}

MODS_TEST(starting, a_setup_that_fails_loses_its_spawns_and_runs_again_once_mended) {
    static const char *const cases[][2] = {
        {"evecs.spawn { Hti = true }", "unknown component 'Hti'"},
        {"pcall(function() while true do end end)", "loop limit"},
        {"local _ = ('x'):rep(1 << 30)", "memory limit"},
        {"evecs.listen { run = print }", "start system"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        expect_ok(
            run_lua(&(evecs_lua_desc){.loop_limit = 100000},
                    text_of("evecs.setup { run = function() evecs.spawn() %s end }", cases[i][0])));
        evecs_step(world, 2);
        expect_error(EVECS_FAILED, "m/init.lua:1: ", cases[i][1]);
        expect_eq(evecs_stats_of(world).entities, 0);
        reload("m", "evecs.setup { run = function() evecs.spawn() end }");
        evecs_step(world, 1);
        expect_ok(evecs_mods_reload(world, "m"));
        evecs_step(world, 1);
        expect_eq(evecs_stats_of(world).entities, 1);
    }
}

MODS_TEST(starting, a_restart_runs_the_files_that_were_running) {
    put("mods/m/early/init.lua", "return 'early'");
    put("mods/m/late.lua", "return 'late'");
    expect_ok(run_lua(NULL, "print(require('early'), (pcall(require, 'extra')))\n"
                            "evecs.start { run = function() print((require('late'))) end }"));
    evecs_step(world, 1);
    expect_log("early\tfalse late");
    expect_ok(evecs_save(world, "world.json"));
    remove_all("mods/m/late.lua");
    put("mods/m/early.lua", "return 'new'");
    put("mods/m/extra.lua", "");
    put("mods/m/init.lua", "print(require('early'), (pcall(require, 'extra')))");
    expect_ok(evecs_load(world, "world.json"));
    expect_log("early\tfalse late");
    expect_ok(evecs_mods_reload(world, "m"));
    expect_log("new\ttrue");
}

MODS_TEST(names, a_bare_one_follows_the_mods_that_come_and_go) {
    put_lua("x", "", "evecs.component('Mana', 'n: i32', { default = { n = 1 } })");
    expect_ok(run_lua(
        NULL, "local function try(f) local ok, result = pcall(f)\n"
              "  print(ok and result or result:match('; write (%S+ or %S+)')) end\n"
              "evecs.listen { run = function()\n"
              "  try(function() return evecs.get(evecs.spawn { Mana = true }, 'Mana').n end)\n"
              "  try(function() return evecs.count('Mana') end)\n"
              "  try(function() return evecs.name(evecs.lookup('Mana')) end) end }"));
    fire_hit();
    fire_hit();
    expect_log("1 1 Mana 1 2 Mana");
    put_lua("y", "", "evecs.component('Mana', 'f: f64, n: i32', { default = { n = 2 } })");
    expect_ok(evecs_mods_refresh(world));
    fire_hit();
    expect_log("x:Mana or y:Mana x:Mana or y:Mana x:Mana or y:Mana");
    expect_ok(evecs_mods_unload(world, "x"));
    fire_hit();
    expect_log("2 1 Mana");
}

MODS_TEST(names, what_a_load_could_not_see_counts_afterwards) {
    put_lua("a", "", "evecs.tag('Mana')");
    put_lua("z", "", "evecs.tag('Mana')");
    open_lua(NULL);
    expect_ok(load_mods());
    put_lua("m", "",
            "evecs.has(nil, 'Mana') evecs.listen { run = function() evecs.has(nil, 'Mana') end }");
    expect_ok(evecs_mods_refresh(world));
    fire_hit();
    expect_error(EVECS_FAILED, "write a:Mana or z:Mana");
}

MODS_TEST(names, a_pattern_may_name_an_absent_optional_dependency) {
    put_lua("m", "'optional_depends': {'stealth': '1'}",
            "evecs.listen { match = 'Hit, !stealth:Vanished, ?stealth:Noise',\n"
            "  run = function(_, ...) print(...) end }");
    open_lua(NULL);
    expect_ok(load_mods());
    fire_hit();
    expect_log("true\tnil\tnil");
}

MODS_TEST(names, values_are_given_in_the_order_of_a_fresh_start) {
    expect_ok(run_lua(NULL, "evecs.tag('B')"));
    reload("m", "evecs.tag('A') evecs.tag('B')\n"
                "for _, name in ipairs { 'B', 'A' } do evecs.listen {\n"
                "  match = 'Added(' .. name .. ')', run = function() print(name) end } end\n"
                "evecs.start { run = function() evecs.spawn { B = true, A = true } end }");
    evecs_step(world, 0);
    expect_log("A B");
}

// Mod m comes before z, so no change of z restarts it.
static void open_watcher(const char *source) {
    put_lua("z", "",
            "evecs.component('Mana', 'n: i32, big: i64[4]')\n"
            "evecs.component('Spark', 'n: i32')");
    expect_ok(run_lua(NULL, source));
    evecs_step(world, 0);
}

static const char relaid[] = "evecs.component('Mana', 'note: string, f: f64, n: f64')\n"
                             "evecs.component('Spark', 'note: string, n: f64')";

MODS_TEST(kept, rules_and_queries_follow_a_layout_and_an_absence) {
    open_watcher("evecs.start { run = function() print('start') evecs.spawn { Mana = { n = 5 } }\n"
                 "  local function show(_, mana) print(mana.n) mana.n = mana.n + 1 end\n"
                 "  evecs.system { match = 'Mana', run = show }\n"
                 "  evecs.listen { match = 'Spark', run = show }\n"
                 "  evecs.system { run = function() if not evecs.mods().z then return end\n"
                 "    evecs.each('Mana', show) evecs.fire { Spark = { n = 1 } } end } end }");
    evecs_step(world, 1);
    expect_log("start 5 6 1");
    reload("z", relaid);
    expect_error(EVECS_WARNING, "big");
    evecs_step(world, 1);
    expect_log("7.0 8.0 1.0");
    expect_ok(evecs_mods_unload(world, "z"));
    evecs_step(world, 1);
    reload("z", "evecs.component('Mana', 'n: f32') evecs.component('Spark', 'n: i8')");
    evecs_step(world, 1);
    expect_log("9.0 10.0 1");
    forget_errors(); // of the members that were set aside
}

MODS_TEST(kept, outcomes_and_copies_keep_their_values_and_dormant_names_are_errors) {
    open_watcher("local outcome, copy, id\n"
                 "evecs.start { run = function() id = evecs.lookup('Mana')\n"
                 "  outcome = evecs.fire { Mana = { n = 5 }, Spark = { n = 6 } }\n"
                 "  copy = outcome.Spark end }\n"
                 "evecs.listen { match = 'Hit', run = function()\n"
                 "  print(copy.n, copy.note, (pcall(evecs.has, nil, id)))\n"
                 "  print(outcome['z:Mana'].n, outcome['z:Spark'].n) end }");
    put_lua("y", "", "evecs.tag('Mana')");
    put_lua("z", "", relaid);
    expect_ok(evecs_mods_refresh(world));
    fire_hit();
    expect_log("6\tnil\ttrue 5\t6");
    expect_ok(evecs_mods_unload(world, "z"));
    fire_hit();
    expect_log("6\tnil\tfalse");
    expect_error(EVECS_FAILED, "m/init.lua:7: unknown component 'z:Mana'");
}

MODS_TEST(kept, a_failed_reload_leaves_the_layout_that_others_use) {
    open_watcher(
        "evecs.start { run = function() evecs.spawn { Mana = { n = 5 } }\n"
        "  evecs.system { match = 'Mana', run = function(_, mana) print(mana.n) end } end }");
    evecs_step(world, 1);
    put_lua("z", "", text_of("%s error('no')", relaid));
    expect_eq(evecs_mods_reload(world, "z"), EVECS_FAILED);
    forget_errors();
    evecs_step(world, 1);
    expect_log("5 5");
}
