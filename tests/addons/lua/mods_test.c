// Lua mods among the others: files, settings, systems and reloads.
#include "scripts.h"

#include <unistd.h>

static void expect_load_error(const char *source, const char *part) {
    expect_eq(run_lua(NULL, source), EVECS_FAILED);
    expect_error(EVECS_FAILED, part);
    forget_errors();
}

MODS_TEST(files, a_module_runs_once_and_its_errors_name_its_file) {
    put("mods/m/lib/dice.lua", "print('ran', ...) return { sides = 6 }");
    put("mods/m/lib/init.lua", "");
    expect_ok(run_lua(NULL, "print(require('lib.dice') == require('lib/dice'), require('lib'))"));
    expect_log("ran\tlib.dice\tm/lib/dice.lua true\ttrue\tm/lib/init.lua");

    put("mods/m/broken.lua", "\nx = = 1");
    expect_load_error("require('broken')", "m/broken.lua:2: unexpected symbol near '='");
    put("mods/m/loop.lua", "require('loop')");
    expect_load_error("require('loop')", "m/loop.lua:1: module 'loop' is required again");
    expect_load_error("require('absent')", "m/init.lua:1: module 'absent' not found");
    expect_load_error("evecs__left = 1", "reserved");
}

MODS_TEST(files, require_stays_in_the_mod_s_folder) {
    put("outside.lua", "print('escaped')");
    put_lua("m", "", "");
    expect_eq(symlink("../../outside.lua", "mods/m/link.lua"), 0);
    expect_load_error("require('../../outside')", "is no module of this mod");
    expect_load_error("require('/outside')", "is no module of this mod");
    expect_load_error("require('link')", "leads out of the mod's folder");
    expect_log("");
}

MODS_TEST(files, a_file_saved_on_windows_loads_as_a_clean_one) {
    put("mes mods/épée/mod.json", "\xef\xbb\xbf{'name': 'm',\r\n'version': '1.0.0'}\r\n");
    put("mes mods/épée/part.lua", "\xef\xbb\xbfreturn [[a\r\nb]] -- no newline");
    put("mes mods/épée/init.lua",
        "\xef\xbb\xbf-- do\r\nprint((require('part')))\r\nerror('é')\r\n");
    open_lua(NULL);
    expect_eq(evecs_mods_load(world, "mes mods", NULL), EVECS_FAILED);
    expect_log("a\nb");
    expect_error(EVECS_FAILED, "m/init.lua:3: é");
    forget_errors();

    expect_load_error("\xff\xfe-", "m/init.lua is UTF-16; save it as UTF-8");
    expect_load_error("print(\xe2\x80\x9chi\xe2\x80\x9d)", "look for a curly quote");
    expect_load_error("\x1bLua", "m/init.lua is compiled");
}

MODS_TEST(mods, each_has_its_own_globals_and_settings) {
    put_lua("a", "'settings': {'on': true, 'n': 2, 'x': 0.5, 'text': 'hi', 'list': [1, 2]}",
            "shared, string.upper = 1, nil local s = evecs.settings\n"
            "print(evecs.mod, s.on, s.n, s.x, s.text, s.list[2]) print(s.txet)");
    put_lua("b", "", "");
    put_lua("c", "", "print(shared, ('a'):upper(), evecs.mods().b, evecs.mods().a)");
    put("settings.json", "{'a': {'n': 3}}");
    open_lua(NULL);
    expect_eq(evecs_mods_load(world, "mods", "settings.json"), EVECS_FAILED);
    expect_log("a\ttrue\t3\t0.5\thi\t2 nil\tA\t1.0.0\tnil");
    expect_error(EVECS_FAILED, "a/init.lua:2: unknown setting 'txet'; did you mean 'text'?");
    forget_errors();
}

MODS_TEST(mods, systems_of_each_phase_run_on_the_clock) {
    expect_ok(run_lua(NULL,
                      "local function say(word) return function(ctx)\n"
                      "  print(('%s@%d:%.0f'):format(word, evecs.tick(), ctx.dt * 60)) end end\n"
                      "evecs.system { phase = 'frame', run = say('frame') }\n"
                      "evecs.system { name = 'odd', every = 2, offset = 1, run = say('odd') }\n"
                      "evecs.system { before = 'odd', order = 1, run = say('all') }\n"
                      "evecs.system { phase = 'setup', run = function() print('setup') end }\n"
                      "evecs.listen { run = function() evecs.pause(true) evecs.set_speed(2)\n"
                      "  local c = evecs.clock()\n"
                      "  print(c.tick, c.tick_rate, c.speed, c.paused, c.alpha) end }"));
    evecs_step(world, 2);
    expect_log("setup all@1:1 odd@1:2 frame@1:1 all@2:1 frame@2:1");
    fire_hit();
    expect_log("2\t60.0\t2.0\ttrue\t0.0");
}

MODS_TEST(mods, a_reader_is_told_what_it_missed) {
    put_lua("m", "",
            "evecs.component('Ping', 'n: i64')\n"
            "evecs.system { run = function(ctx) local events = ctx:read('Ping')\n"
            "  print(#events + events.missed, events.missed > 0)\n"
            "  if evecs.tick() == 1 then for _ = 1, 1000 do evecs.send('Ping') end end end }");
    open_world(&(evecs_world_desc){.queue_limit = 800});
    enable_lua(NULL);
    expect_ok(load_mods());
    evecs_step(world, 2);
    expect_error(EVECS_EVENTS_LOST, "Ping");
    expect_log("0\tfalse 1000\ttrue");
}

MODS_TEST(mods, one_may_unload_itself_in_its_own_listener) {
    put_lua("z", "", "evecs.listen { run = function() print('z') end }");
    expect_ok(run_lua(NULL, "evecs.listen { run = function() evecs.count('Hit')\n"
                            "  evecs.unload(evecs.mod) collectgarbage() print('still here') end }\n"
                            "evecs.listen { run = function() print('never') end }"));
    fire_hit();
    fire_hit();
    expect_log("still here z z");
}

MODS_TEST(mods, reloads_keep_one_listener_and_a_failed_one_keeps_the_old) {
    const char *source = "evecs.component('Note', 'text: string', { default = { text = 'hi' } })\n"
                         "evecs.prefab { name = 'Memo', Note = true } evecs.count('Note')\n"
                         "evecs.listen { run = function()\n"
                         "  print(evecs.get(evecs.lookup('Memo'), 'Note').text) end }";
    expect_ok(run_lua(NULL, source));
    for (int i = 0; i < 1000; i++) expect_ok(evecs_mods_reload(world, "m"));
    put("mods/m/init.lua",
        text_of("%s evecs.get(evecs.lookup('Memo'), 'Note').text = 'no' x()", source));
    expect_eq(evecs_mods_reload(world, "m"), EVECS_FAILED);
    forget_errors();
    expect_eq(fire_hit().ran, 1);
    expect_log("hi");
}

MODS_TEST(mods, settings_may_be_tables) {
    put_lua("m", "'settings': {'prices': {'axe': 3, 'kits': [{'name': 'a'}, {'name': 'b'}]}}",
            "local prices = evecs.settings.prices\n"
            "print(prices.axe, #prices.kits, prices.kits[2].name, prices.saw)");
    open_lua(NULL);
    expect_ok(load_mods());
    expect_log("3\t2\tb\tnil");
}

MODS_TEST(mods, one_that_handles_a_request_stands_in_for_its_owner) {
    put_lua("bank", "", "evecs.tag('Pay', { request = true })");
    for (int handles = 0; handles < 2; handles++) {
        expect_ok(run_lua(
            NULL,
            text_of("evecs.listen { match = 'Pay', stage = 'effect', handles = %s,\n"
                    "  run = function() print('paid') end }\n"
                    "evecs.start { run = function() print(evecs.fire { Pay = true }.reason) end }",
                    handles ? "true" : "false")));
        evecs_step(world, 0);
        expect_log(handles ? "paid nil" : "nobody handles Pay");
    }
}
