// evecs.migrate and `formerly`.
#include "scripts.h"

#include <evecs/json.h>

MODS_TEST(migrations, convert_on_a_reload_and_on_a_load_and_only_once) {
    put_lua("base", "", "evecs.tag('Player')");
    expect_ok(run_lua(NULL, "evecs.component('Purse', 'coins: i32')\n"
                            "evecs.setup { run = function()\n"
                            "  evecs.spawn { name = 'ann', Player = true, Purse = { coins = 7 } }\n"
                            "  evecs.spawn { name = 'bob', Player = true } end }"));
    evecs_step(world, 1);
    expect_ok(evecs_save(world, "old.json"));
    put_lua_version("m", "2.0.0", "", "");
    put_copy("mods/m/init.lua", "tests/addons/lua/specs/bank.lua");
    for (int i = 0; i < 2; i++) {
        expect_ok(evecs_mods_reload(world, "m"));
        fire_hit();
        expect_log("700 0");
    }
    expect_ok(evecs_load(world, "old.json"));
    fire_hit();
    expect_log("700 0");
}

// Version 1 gives ann a Box.
static void open_box(const evecs_lua_desc *limits, const char *members, const char *value) {
    expect_ok(run_lua(limits, text_of("evecs.component('Tint', 'hex: string')\n"
                                      "evecs.component('Box', '%s')\n"
                                      "local rat = evecs.prefab { name = 'Rat' }\n"
                                      "evecs.setup { run = function()\n"
                                      "  local ann = evecs.spawn { name = 'ann' }\n"
                                      "  evecs.set(ann, 'Box', %s) end }\n"
                                      "evecs.listen { run = function()\n"
                                      "  print(evecs.get(evecs.lookup('ann'), 'Box')) end }",
                                      members, value)));
    evecs_step(world, 0);
}

// `body` is on line 2, and `check` runs at a Hit.
static evecs_status update_box(const char *members, const char *body, const char *check) {
    put_lua_version(
        "m", "2.0.0", "",
        text_of("evecs.component('Tint', 'hex: string') evecs.component('Box', '%s')\n"
                "evecs.migrate { component = 'Box', below = '2', run = function(old) %s end }\n"
                "evecs.prefab { name = 'Rat' }\n"
                "evecs.listen { run = function()\n"
                "  local box = evecs.get(evecs.lookup('ann'), 'Box') %s end }",
                members, body, check));
    return evecs_mods_reload(world, "m");
}

MODS_TEST(migrations, see_each_type_as_lua_does_and_give_it_back) {
    const char *members =
        "on: bool, low: i64, high: u64, half: f32, big: f64, small: f32, odd: f64,"
        "who: entity, kind: entity, none: entity, all: entity[], bytes: string,"
        "word: string, tint: Tint, mode: enum(a, NaN), empty: i32[]";
    const char *check =
        "local ann, rat = evecs.lookup('ann'), evecs.lookup('Rat')\n"
        "print(box.on, box.low, box.high, box.half, box.big, box.small, box.odd ~= box.odd,\n"
        "  box.who == ann, box.kind == rat, box.none, box.all[1], box.all[2] == ann,\n"
        "  box.bytes == 'a\\xff', box.word, box.tint.hex, box.mode, #box.empty)";
    const char *shown = "true\t-9223372036854775808\t18446744073709551615\t0.5\tinf\t-inf\ttrue\t"
                        "true\ttrue\tnil\t0\ttrue\ttrue\tInfinity\tff00\tNaN\t0";
    for (int loading = 0; loading < 2; loading++) {
        open_box(NULL, members,
                 "{ on = true, low = math.mininteger, high = '18446744073709551615', half = 0.5,\n"
                 "big = math.huge, small = -math.huge, odd = 0/0, who = ann, kind = rat,\n"
                 "all = { 0, ann }, bytes = 'a\\xff', word = 'Infinity', tint = { hex = 'ff00' },\n"
                 "mode = 'NaN' }");
        expect_ok(evecs_save(world, "old.json"));
        expect_ok(update_box(members, text_of("local box = old %s return old", check), check));
        if (loading) forget_log();
        if (loading) expect_ok(evecs_load(world, "old.json"));
        expect_log(shown);
        fire_hit();
        expect_log(shown);
    }
}

MODS_TEST(migrations, an_empty_table_is_a_list_or_the_defaults) {
    open_box(NULL, "n: i32", "{ n = 8 }");
    expect_ok(update_box("n: i32, list: i32[], tint: Tint",
                         "return { n = old.n / 2, list = {}, tint = {} }", "print(box)"));
    fire_hit();
    expect_log("Box {n = 4, list = {}, tint = {hex = \"\"}}");

    open_box(NULL, "n: i32", "{ n = 8 }");
    expect_ok(update_box("n: i32", "return {}", "print(box)"));
    fire_hit();
    expect_log("Box {n = 0}");
}

MODS_TEST(migrations, one_that_fails_says_why_and_changes_nothing) {
    static const char *const cases[][2] = {
        {"error('oops')", "oops"},
        {"old.n = 1", "the migrated Box is a nil value"},
        {"return 5", "the migrated Box is a number value"},
        {"old.list = { old } return old", "the migrated Box has a table that holds itself"},
        {"return { n = print }", "the migrated Box.n is a function, which is not plain data"},
        {"return { n = { 1, nil, 3 } }", "the migrated Box.n is neither a table of members nor"},
        {"return { 1, n = 1 }", "the migrated Box is neither a table of members nor"},
        {"return { n = 'a\\0' }", "the migrated Box.n holds a zero byte"},
        {"return { ['\\xff'] = 1 }", "the migrated Box has a key that is no member's name"},
        {"for _ = 1, 100 do old = { old } end return old", "is nested more than 100 deep"},
        {"for _ = 1, 60 do old = { old, old } end return old", "past the memory limit"},
        {"while true do end", "ran past the loop limit"},
        {"return { n = ('x'):rep(1 << 30) }", "ran past the memory limit"},
        {"evecs.spawn() return old", "cannot spawn"},
    };
    open_box(&(evecs_lua_desc){.memory_limit = 1 << 20, .loop_limit = 1000000}, "n: i32",
             "{ n = 8 }");
    for (size_t i = 0; i < COUNT(cases); i++) {
        expect_eq(update_box("n: f64", cases[i][0], ""), EVECS_FAILED);
        expect_error(EVECS_FAILED, "m/init.lua:2: ", cases[i][1]);
        forget_errors();
        fire_hit();
        expect_log("Box {n = 8}");
    }
}

static const char *nested_result(int levels) {
    return text_of("local t = {} for _ = 3, %d do t = { t } end return { n = 9, rest = t }",
                   levels);
}

MODS_TEST(migrations, give_up_to_a_hundred_levels_of_tables) {
    open_box(NULL, "n: i32", "{ n = 8 }");
    expect_eq(update_box("n: i32", nested_result(101), ""), EVECS_FAILED);
    expect_error(EVECS_FAILED, "is nested more than 100 deep");
    forget_errors();
    expect_ok(update_box("n: i32", nested_result(100), "print(box.n)"));
    expect_error(EVECS_WARNING, "set aside 'rest'");
    fire_hit();
    expect_log("9");
}

MODS_TEST(migrations, without_a_component_run_once_in_order_of_version) {
    expect_ok(run_lua(NULL, ""));
    evecs_step(world, 1);
    put_lua_version("m", "3.0.0", "",
                    "for _, version in ipairs { '3', '1', '2' } do\n"
                    "  evecs.migrate { below = version, run = function(...)\n"
                    "    print(version, select('#', ...)) evecs.spawn() return print end } end");
    expect_ok(evecs_mods_reload(world, "m"));
    expect_ok(evecs_mods_reload(world, "m"));
    expect_log("2\t0 3\t0");
    expect_eq(evecs_stats_of(world).entities, 2);
}

MODS_TEST(migrations, a_wrong_description_is_refused) {
    static const char *const cases[][2] = {
        {"evecs.migrate { run = print }", "'below' is missing"},
        {"evecs.migrate { below = '1' }", "'run' is missing"},
        {"evecs.migrate { below = 'soon', run = print }", "must be a version"},
        {"evecs.migrate { component = 'Bx', below = '1', run = print }", "unknown component 'Bx'"},
        {"evecs.migrate { below = '1.1', run = print }", "raise the version of m"},
        {"evecs.prefab { formerly = 'Old' }", "only a prefab with a name"},
        {"evecs.tag('T', { formerly = { 1 } })", "a name in 'formerly' must be a string"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        expect_eq(run_lua(NULL, cases[i][0]), EVECS_FAILED);
        expect_error(EVECS_FAILED, "m/init.lua:1: ", cases[i][1]);
        forget_errors();
    }
    expect_ok(run_lua(
        NULL, "evecs.start { run = function() evecs.migrate { below = '1', run = print } end }"));
    evecs_step(world, 0);
    expect_error(EVECS_FAILED, "only while it loads");
}

MODS_TEST(formerly, takes_over_components_tags_links_prefabs_and_setups) {
    expect_ok(run_lua(NULL, "evecs.component('Hp', 'n: i32') evecs.tag('Mad') evecs.link('kind')\n"
                            "local rat = evecs.prefab { name = 'Rat' }\n"
                            "evecs.setup { name = 'first', run = function()\n"
                            "  evecs.spawn { Hp = { n = 4 }, Mad = true, kind = rat } end }"));
    evecs_step(world, 1);
    expect_ok(evecs_save(world, "old.json"));
    put_lua(
        "m", "",
        "evecs.component('Life', 'n: i32', { formerly = { 'Points', 'Hp' } })\n"
        "evecs.tag('Angry', { formerly = 'Mad' }) evecs.link('breed', { formerly = 'kind' })\n"
        "evecs.prefab { name = 'Mouse', formerly = 'Rat' }\n"
        "evecs.setup { name = 'again', formerly = 'first', run = function() print('again') end }\n"
        "evecs.start { match = 'Life, breed, Angry', run = function(_, life, breed)\n"
        "  print(life.n, evecs.name(breed)) end }");
    expect_ok(evecs_mods_reload(world, "m"));
    expect_log("4\tMouse");
    expect_ok(evecs_load(world, "old.json"));
    expect_log("4\tMouse");
}
