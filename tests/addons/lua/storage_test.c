// evecs.storage.
#include "scripts.h"

#include <evecs/json.h>
#include <lua.h>
#include <stdlib.h>

// Counts Hits in a table that it takes hold of as it loads.
static const char counter[] =
    "evecs.storage.tally = evecs.storage.tally or { hits = 0 }\n"
    "local tally = evecs.storage.tally\n"
    "evecs.listen { run = function() tally.hits = tally.hits + 1 print(tally.hits) end }\n";

static void expect_hit(const char *log) {
    fire_hit();
    expect_log(log);
}

static void restart_from(const char *save, const evecs_lua_desc *limits) {
    open_lua(limits);
    expect_ok(load_mods());
    expect_ok(evecs_load(world, save));
}

static void restart(void) {
    expect_ok(evecs_save(world, "world.json"));
    restart_from("world.json", NULL);
}

// The caller frees it.
static char *saved_text(void) {
    expect_ok(evecs_save(world, "text.json"));
    char *text = NULL;
    FILE *file = fopen("text.json", "rb");
    expect(file && getdelim(&text, &(size_t){0}, '\0', file) > 0 && fclose(file) == 0);
    return text;
}

static void expect_saved_as(const char *before) {
    char *now = saved_text();
    expect(strcmp(now, before) == 0);
    free(now);
}

MODS_TEST(storage, holds_every_kind_of_value_through_reloads_and_loads) {
    put_lua("m", "", "");
    put_copy("mods/m/init.lua", "tests/addons/lua/specs/hoard.lua");
    put_copy("mods/m/check.lua", "tests/addons/lua/specs/check.lua");
    open_lua(NULL);
    expect_ok(load_mods());
    evecs_step(world, 0);
    expect_hit("20000");
    char *first = saved_text();
    for (int way = 0; way < 3; way++) {
        if (way == 0) expect_ok(evecs_mods_reload(world, "m"));
        else if (way == 1) expect_ok(evecs_load(world, "text.json"));
        else restart();
        expect_hit("20000");
        expect_saved_as(first);
    }
    free(first);
}

MODS_TEST(storage, is_there_while_the_mod_loads) {
    expect_ok(run_lua(NULL, counter));
    expect_ok(evecs_save(world, "new.json"));
    expect_hit("1");
    expect_ok(evecs_mods_reload(world, "m"));
    expect_hit("2");
    restart();
    expect_hit("3");
    expect_ok(evecs_load(world, "world.json"));
    expect_hit("3");
    expect_ok(evecs_load(world, "new.json"));
    expect_hit("1");
}

MODS_TEST(storage, is_emptied_by_a_save_that_has_none) {
    open_lua(NULL);
    expect_ok(evecs_save(world, "empty.json"));
    expect_ok(run_lua(NULL, counter));
    expect_hit("1");
    expect_ok(evecs_load(world, "empty.json"));
    expect_hit("1");
}

MODS_TEST(storage, saves_alike_when_a_table_of_the_code_is_stored_late) {
    expect_ok(run_lua(NULL, "evecs.storage.log = evecs.storage.log or {} local kind = { 'a' }\n"
                            "evecs.listen { run = function() evecs.storage.kind = kind end }"));
    expect_ok(evecs_save(world, "early.json"));
    fire_hit();
    char *live = saved_text();
    expect_contains(live,
                    "\"storage\": {\"m\":[[[],\"kind\",\"@1\",\"log\",\"@2\"],[[\"a\"]],[[]]]}");
    restart_from("early.json", NULL);
    fire_hit();
    expect_saved_as(live);
    free(live);
}

// Holds its own prefab and a stranger's, as a value and as a key.
static const char collector[] =
    "local own, store = evecs.prefab { name = 'Sword' }, evecs.storage\n"
    "local function called(id) return evecs.alive(id) and evecs.name(id) or 'gone' end\n"
    "evecs.setup { run = function()\n"
    "  store.best, store.prices = evecs.lookup('Gem'), { [own] = 7 }\n"
    "  store.most = math.maxinteger\n"
    "end }\n"
    "evecs.listen { run = function()\n"
    "  print(called(store.best), store.prices[own], store.most == math.maxinteger)\n"
    "end }\n";

MODS_TEST(storage, keeps_its_prefabs_when_their_ids_move) {
    put_lua("gems", "", "evecs.prefab { name = 'Gem' }");
    expect_ok(run_lua(NULL, collector));
    evecs_step(world, 1);
    expect_hit("Gem\t7\ttrue");
    expect_ok(evecs_mods_reload(world, "m"));
    expect_hit("Gem\t7\ttrue");

    evecs_id sword = evecs_lookup(world, "Sword");
    put_lua("apples", "", "evecs.prefab { name = 'Apple' }");
    restart();
    expect(evecs_lookup(world, "Sword") != sword);
    expect_hit("Gem\t7\ttrue");

    remove_all("mods/gems");
    restart();
    expect_hit("gone\t7\ttrue");
    put_lua("gems", "", "evecs.prefab { name = 'Jewel', formerly = 'Gem' }");
    expect_ok(evecs_mods_refresh(world));
    expect_hit("Jewel\t7\ttrue");

    remove_all("mods/m");
    restart();
    put_lua("m", "", collector);
    expect_ok(evecs_mods_refresh(world));
    expect_hit("Jewel\t7\ttrue");

    put_lua("gems", "", "evecs.prefab { name = 'Ruby', formerly = { 'Jewel', 'Gem' } }");
    expect_ok(evecs_mods_reload(world, "gems"));
    expect_hit("Ruby\t7\ttrue");
}

// The same for components, beside numbers that equal their ids.
static const char apothecary[] =
    "local own, store = evecs.tag('Cure'), evecs.storage\n"
    "evecs.component('Holds', 'what: entity')\n"
    "evecs.setup { run = function()\n"
    "  local jar = evecs.spawn { name = 'jar', Holds = { what = evecs.lookup('Poison') } }\n"
    "  store.worst, store.prices, store.numbers = evecs.get(jar, 'Holds').what, { [own] = 7 }, {}\n"
    "  for i = 1, 99 do store.numbers[i] = i end\n"
    "end }\n"
    "evecs.listen { run = function()\n"
    "  for i = 1, 99 do assert(store.numbers[i] == i) end\n"
    "  local e = evecs.spawn() local known = pcall(evecs.add, e, store.worst)\n"
    "  local name = known and evecs.components(e)[1]\n"
    "  assert(not known or store.worst == evecs.lookup(name) and name == evecs.name(store.worst))\n"
    "  assert(not known or store.worst == evecs.get(evecs.lookup('jar'), 'Holds').what)\n"
    "  print(name, store.prices[own])\n"
    "end }\n";

MODS_TEST(storage, keeps_its_components_when_their_ids_move) {
    put_lua("herbs", "", "evecs.tag('Poison')");
    expect_ok(run_lua(NULL, apothecary));
    evecs_step(world, 1);
    expect_ok(evecs_mods_reload(world, "m"));
    expect_hit("Poison\t7");

    evecs_id poison = evecs_lookup(world, "Poison");
    put_lua("apples", "", "evecs.tag('Apple')");
    restart();
    expect(evecs_lookup(world, "Poison") != poison);
    expect_hit("Poison\t7");

    remove_all("mods/herbs");
    expect_ok(evecs_mods_refresh(world));
    expect_hit("false\t7");
    restart();
    expect_hit("false\t7");
    put_lua("herbs", "", "evecs.tag('Venom', { formerly = 'Poison' })");
    expect_ok(evecs_mods_refresh(world));
    expect_hit("Venom\t7");

    put_lua("herbs", "", "evecs.tag('Toxin', { formerly = { 'Venom', 'Poison' } })");
    expect_ok(evecs_mods_reload(world, "herbs"));
    expect_hit("Toxin\t7");
    restart();
    expect_hit("Toxin\t7");
}

MODS_TEST(storage, follows_a_rename_of_the_mods_own_component) {
    expect_ok(run_lua(NULL, "evecs.storage.kind = evecs.tag('Old')"));
    expect_ok(evecs_save(world, "old.json"));
    put_lua("m", "",
            "local new = evecs.tag('New', { formerly = 'Old' })\n"
            "evecs.listen { run = function() print(evecs.storage.kind == new) end }");
    expect_ok(evecs_mods_reload(world, "m"));
    expect_hit("true");
    restart_from("old.json", NULL);
    expect_hit("true");
}

MODS_TEST(storage, keeps_its_nameless_prefabs_when_their_ids_move) {
    static const char tanks[] =
        "evecs.component('Part', 'n: i32')\n"
        "local tank = evecs.prefab { name = 'Tank' }\n"
        "local gun = evecs.prefab { parent = tank, Part = { n = 1 } }\n"
        "evecs.prefab { parent = gun, Part = { n = 2 } } evecs.prefab { Part = { n = 3 } }";
    put_lua("tanks", "", tanks);
    expect_ok(run_lua(
        NULL, "local store = evecs.storage\n"
              "evecs.setup { run = function() evecs.each('Prefab, Part', function(ctx, _, "
              "part) store[part.n] = ctx.entity end) end }\n"
              "local function n(id) return evecs.alive(id) and evecs.get(id, 'Part').n end\n"
              "evecs.listen { run = function() print(n(store[1]), n(store[2]), "
              "n(store[3])) end }"));
    evecs_step(world, 1);
    put_lua("apples", "", "evecs.prefab { name = 'Apple' }");
    restart();
    expect_hit("1\t2\t3");
    expect_ok(evecs_mods_reload(world, "tanks"));
    expect_hit("1\t2\t3");

    remove_all("mods/tanks");
    expect_ok(evecs_mods_refresh(world));
    restart();
    expect_hit("false\tfalse\tfalse");
    put_lua("tanks", "", tanks);
    expect_ok(evecs_mods_refresh(world));
    expect_hit("1\t2\t3");
}

MODS_TEST(storage, ids_as_keys_are_visited_in_one_order_whatever_their_numbers) {
    static const char *const orders[] = {"{ 'A', 'B', 'C', 'D' }", "{ 'D', 'C', 'B', 'A' }"};
    for (size_t i = 0; i < 2; i++) {
        expect_ok(run_lua(NULL, text_of("local keys, seen = {}, ''\n"
                                        "for _, name in ipairs(%s) do\n"
                                        "  keys[evecs.prefab { name = name }] = name\n"
                                        "  keys[evecs.tag(name .. 'Tag')] = name:lower()\n"
                                        "end\n"
                                        "evecs.listen { run = function()\n"
                                        "  for _, name in pairs(keys) do seen = seen .. name end\n"
                                        "  print(seen)\n"
                                        "end }",
                                        orders[i])));
        expect_hit("ACBdDacb");
    }
}

static int same_id(lua_State *lua) {
    evecs_id id = evecs_lua_to_id(lua, 1);
    note("%s", id ? evecs_name(world, id) : "none");
    evecs_lua_push_id(lua, id);
    return 1;
}

MODS_TEST(storage, ids_pass_through_host_functions) {
    static const evecs_lua_function functions[] = {{"same", same_id}, {0}};
    expect_ok(run_lua(&(evecs_lua_desc){.functions = functions},
                      "local tag, prefab = evecs.tag('Cure'), evecs.prefab { name = 'Jar' }\n"
                      "assert(host.same(tag) == tag and host.same(prefab) == prefab)\n"
                      "assert(host.same(nil) == nil)"));
    expect_log("Cure Jar none");
}

MODS_TEST(storage, outlasts_absence_and_renames) {
    expect_ok(run_lua(NULL, counter));
    expect_hit("1");
    expect_ok(evecs_mods_unload(world, "m"));
    expect_ok(evecs_mods_reload(world, "m"));
    expect_hit("2");

    remove_all("mods/m");
    expect_ok(evecs_mods_refresh(world));
    restart();
    put_lua("m", "", counter);
    expect_ok(evecs_mods_refresh(world));
    expect_hit("3");

    remove_all("mods/m");
    put_lua("a", "'formerly': 'm'", counter);
    expect_ok(evecs_mods_refresh(world));
    expect_hit("4");
    remove_all("mods/a");
    put_lua("z", "'formerly': ['x', 'a']", counter);
    restart();
    expect_hit("5");

    remove_all("mods/z");
    put_plain("native", "'formerly': 'z'");
    expect_ok(evecs_mods_refresh(world));
    forget_log();
    remove_all("mods/native");
    put_lua("native", "", counter);
    restart();
    expect_hit("6");

    remove_all("mods/native");
    put_lua("m", "", counter);
    put_lua("a", "", counter);
    restart();
    expect_hit("1 1");
}

MODS_TEST(storage, stays_as_it_was_when_a_reload_or_a_migration_fails) {
    expect_ok(run_lua(NULL, counter));
    expect_hit("1");
    char *before = saved_text();
    const char *endings[] = {
        "evecs.storage.tally.hits = 50 error('no')",
        "evecs.migrate { below = '2', run = function() tally.hits = 50 error('no') end }"};
    for (size_t i = 0; i < COUNT(endings); i++) {
        put_lua_version("m", "2.0.0", "", text_of("%s%s", counter, endings[i]));
        expect_eq(evecs_mods_reload(world, "m"), EVECS_FAILED);
        expect_error(EVECS_FAILED, "no");
        forget_errors();
        expect_saved_as(before);
    }
    expect_hit("2");

    restart_from("text.json", NULL);
    expect_error(EVECS_FAILED, "the migration of m below 2 failed");
    forget_errors();
    expect_saved_as(before);
    free(before);
}

MODS_TEST(storage, keeps_nothing_of_a_failed_migration_when_it_was_empty) {
    expect_ok(run_lua(NULL, ""));
    char *before = saved_text();
    put_lua_version(
        "m", "2.0.0", "",
        "evecs.migrate { below = '2', run = function() evecs.storage.x = 1 error() end }");
    restart_from("text.json", NULL);
    forget_errors();
    expect_saved_as(before);
    free(before);
}

MODS_TEST(storage, is_migrated_before_setups_and_kept_from_an_older_version) {
    for (int live = 0; live < 2; live++) {
        expect_ok(run_lua(NULL, counter));
        evecs_step(world, 0);
        expect_hit("1");
        expect_ok(evecs_save(world, "old.json"));
        const char *update = text_of(
            "%sevecs.migrate { below = '2', run = function() tally.hits = tally.hits * 100 end }\n"
            "evecs.setup { run = function() print('setup', tally.hits) end }\n"
            "evecs.start { run = function() print('start', tally.hits) end }",
            counter);
        put_lua_version("m", "2.0.0", "", update);
        if (live) expect_ok(evecs_mods_reload(world, "m"));
        else restart_from("old.json", NULL);
        expect_log("setup\t100 start\t100");

        put_lua("m", "", "evecs.storage.tally = nil");
        restart();
        expect_error(EVECS_FAILED, "m 1.0.0 cannot start");
        forget_errors();
        put_lua_version("m", "2.0.0", "", update);
        restart();
        expect_log("start\t100");
    }
}

MODS_TEST(storage, reports_what_it_cannot_hold_and_saves_the_rest) {
    expect_ok(run_lua(
        NULL, "local s, trap = evecs.storage, function() error('a metamethod ran') end\n"
              "local traps = { __index = trap, __pairs = trap, __len = trap, __eq = trap }\n"
              "evecs.setup { run = function(ctx)\n"
              "  s.a = { list = { 1, print, 3 } }\n"
              "  s.b = { ['two words'] = { [2.5] = ctx } }\n"
              "  s.c = setmetatable({ x = 4 }, traps)\n"
              "  s.d = { [{ [coroutine.create(print)] = {} }] = 5 } end }\n"
              "evecs.listen { run = function() local list = s.a.list\n"
              "  print(list[1], list[2], list[3], s.c.x, s.c.y, select(2, next(s.d))) end }"));
    evecs_step(world, 0);
    expect_ok(evecs_mods_reload(world, "m"));
    expect_error(EVECS_WARNING, "m: evecs.storage.a.list[2] is a function, which is not saved");
    expect_error(EVECS_WARNING, "evecs.storage.b[\"two words\"][2.5] is a handle");
    expect_error(EVECS_WARNING, "evecs.storage.c has a metatable");
    expect_error(EVECS_WARNING, "evecs.storage.d[a key] has a key that is a coroutine");
    expect_hit("1\tnil\t3\t4\tnil\t5");

    expect_ok(run_lua(NULL, "local t = evecs.storage for _ = 1, 99 do t.x = {} t = t.x end\n"
                            "for i = 1, 25 do t[i] = print end"));
    expect_ok(evecs_save(world, "world.json"));
    for (int i = 0; i < 10; i++) expect_error(EVECS_WARNING, "evecs.storage[...].x.x.x");
    expect_error(EVECS_WARNING, "15 more things");
}

MODS_TEST(storage, cannot_be_replaced) {
    expect_ok(run_lua(NULL,
                      "evecs.storage = evecs.storage or {} evecs.extra = 1 print(evecs.extra)\n"
                      "print(select(2, pcall(function() evecs.storage = {} end)))\n"
                      "print(select(2, pcall(function() return evecs.storge end)))"));
    expect_log("1 m/init.lua:2: evecs.storage cannot be replaced; set or clear its keys instead "
               "m/init.lua:3: unknown evecs function 'storge'; did you mean 'storage'?");
}

MODS_TEST(storage, and_random_draws_are_dropped_only_for_a_mod_that_is_absent) {
    const char *source = text_of("%sevecs.listen { run = function() math.random() end }", counter);
    put_lua("a", "", source);
    put_lua("b", "", source);
    expect_ok(run_lua(NULL, source));
    expect_hit("1 1 1");
    expect_ok(evecs_mods_unload(world, "a"));
    expect_ok(evecs_mods_unload(world, "b"));
    expect_ok(evecs_drop_kept(world, "a"));
    expect_ok(evecs_drop_kept(world, "m"));
    char *text = saved_text();
    expect(!strstr(text, "\"a\"") && strstr(text, "\"b\":{\"seed\"") && strstr(text, "\"b\":[["));
    free(text);
    expect_ok(evecs_drop_kept(world, NULL));
    restart();
    expect_hit("1 1 2");
}

MODS_TEST(storage, is_saved_whole_at_the_memory_limit) {
    evecs_lua_desc limits = {.memory_limit = 1 << 20};
    expect_ok(run_lua(&limits,
                      "local s = evecs.storage\n"
                      "evecs.setup { run = function() s.text = ('x'):rep(100000)\n"
                      "  pcall(function() for i = 1, 1e9 do s[i] = { s.text } end end)\n"
                      "  for _ = 1, 500 do s[#s] = nil end s.count = #s end }\n"
                      "evecs.listen { run = function() print(#s == s.count, #s[1][1]) end }"));
    evecs_step(world, 0);
    char *text = saved_text();
    expect(strlen(text) < limits.memory_limit);
    free(text);
    restart_from("text.json", &limits);
    expect_hit("true\t100000");
}

MODS_TEST(storage, that_is_damaged_fails_the_load) {
    expect_ok(run_lua(NULL, counter));
    expect_hit("1");
    const char *cases[][2] = {
        {"[]", "must be an object"},
        {"{'m': []}", "a list of tables"},
        {"{'m': ['text']}", "a table must be"},
        {"{'m': [[[], 'key']]}", "a table must be"},
        {"{'m': [[[]], '@1']}", "a table must be"},
        {"{'m': [[[null]]]}", "a value must be"},
        {"{'m': [[['@hex 0']]]}", "a value must be"},
        {"{'m': [[['@float ']]]}", "a value must be"},
        {"{'m': [[['@integer 9223372036854775808']]]}", "a value must be"},
        {"{'m': [[['@1']]]}", "is not there"},
        {"{'m': [[[], '@nan 7ff8000000000000', 1]]}", "a key cannot be NaN"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        put("bad.json", text_of("{'evecs_save': 2, 'tick': 0, 'mods': [], 'setups': [],\n"
                                "'entities': [], 'free': [], 'storage': %s}",
                                cases[i][0]));
        expect_refused(evecs_load(world, "bad.json"), EVECS_INVALID, "bad.json:2", cases[i][1]);
    }
    expect_hit("2");
}

MODS_TEST(storage, may_take_more_of_a_save_than_an_entity_can) {
    expect_ok(run_lua(NULL, "local s = evecs.storage\n"
                            "evecs.setup { run = function() s.text = ('\\1'):rep(12 << 20) end }\n"
                            "evecs.listen { run = function() print(#s.text >> 20) end }"));
    evecs_step(world, 0);
    restart();
    expect_hit("12");
}
