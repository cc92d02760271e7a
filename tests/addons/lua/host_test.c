// Lua mods and their host: its events, its functions, its output and its locale.
#include "scripts.h"

#include <lauxlib.h>
#include <locale.h>

typedef struct Chat {
    const char *text;
    EVECS_LIST(int32_t) marks;
} Chat;

MODS_TEST(host, its_events_are_edited_and_grown_in_lua) {
    put_lua("m", "",
            "evecs.tag('Seen', { transient = true })\n"
            "evecs.listen { match = 'Chat, Opaque', run = function(_, chat, opaque)\n"
            "  chat.text = chat.text .. ' ' .. tostring(opaque)\n"
            "  chat.marks[1] = 5 chat.marks:append(6) end }");
    open_lua(NULL);
    evecs_id id = EVECS_REFLECT(world, Chat, EVECS_MEMBER(Chat, text, "string"),
                                EVECS_MEMBER(Chat, marks, "i32[]"));
    evecs_id opaque = evecs_component(world, &(evecs_component_desc){.name = "Opaque", .size = 4});
    expect_ok(load_mods());
    Chat chat = {"hello", {(int32_t[]){1}, 1, 0}};
    evecs_fire(world, &(evecs_event){.with = {{id, &chat}, {opaque, NULL}}});
    expect_text(chat.text, "hello true");
    expect(chat.marks.count == 2 && chat.marks.items[0] == 5 && chat.marks.items[1] == 6);
    expect(evecs_component_of(world, evecs_lookup(world, "Seen"))->transient);
}

static int drop_all(lua_State *lua) {
    evecs_id entity = (evecs_id)luaL_checkinteger(lua, 1);
    expect_ok(evecs_resize(world, entity, evecs_lookup(world, "Bag"), "items", 0));
    return 0;
}

MODS_TEST(host, a_held_item_follows_another_mod_and_fails_once_the_host_has_dropped_it) {
    put_lua("a", "",
            "evecs.component('Item', 'name: string') evecs.component('Bag', 'items: Item[]')\n"
            "evecs.setup { run = function()\n"
            "  local id = evecs.spawn { Bag = { items = { { name = 'x' }, { name = 'y' } } } }\n"
            "  local held = evecs.get(id, 'Bag').items[2]\n"
            "  evecs.fire { target = id, Hit = true }\n"
            "  held.name = held.name .. '!'\n"
            "  local first = evecs.get(id, 'Bag').items[1].name\n"
            "  host.drop_all(id)\n"
            "  print(first .. ' ' .. select(2, pcall(function() return held.name end))) end }");
    put_lua("b", "",
            "evecs.listen { match = 'Hit, target.Bag',\n"
            "  run = function(_, _, bag) table.remove(bag.items, 1) end }");
    open_lua(&(evecs_lua_desc){.functions = (evecs_lua_function[]){{"drop_all", drop_all}, {0}}});
    expect_ok(load_mods());
    evecs_step(world, 0);
    expect_log("y! a/init.lua:9: Bag.items no longer has an item 1");
}

static int greet(lua_State *lua) {
    lua_pushfstring(lua, "%s %s of %s", (const char *)evecs_lua_user(lua), luaL_checkstring(lua, 1),
                    evecs_lua_mod(lua)->name);
    return 1;
}

MODS_TEST(host, its_functions_are_called_and_checked) {
    evecs_lua_function functions[] = {{"greet", greet}, {0}, {0}};
    evecs_lua_desc desc = {.functions = functions, .user = "hail"};
    expect_eq(run_lua(&desc, "print(host.greet('Ann'))\nhost.greet()"), EVECS_FAILED);
    expect_log("hail Ann of m");
    expect_error(EVECS_FAILED, "m/init.lua:2: bad argument #1 to 'greet'");
    forget_errors();

    reopen();
    functions[1] = functions[0];
    expect_refused(evecs_lua_enable(world, &desc), EVECS_TAKEN, "greet");
    functions[1] = (evecs_lua_function){"empty", NULL};
    expect_refused(evecs_lua_enable(world, &desc), EVECS_INVALID, "empty");
    desc = (evecs_lua_desc){.memory_limit = (256 << 10) - 1};
    expect_refused(evecs_lua_enable(world, &desc), EVECS_INVALID, "memory_limit");
    expect_ok(evecs_lua_enable(world, NULL));
    expect_refused(evecs_lua_enable(world, NULL), EVECS_TAKEN, "init.lua");
}

MODS_TEST(host, printed_text_cannot_drive_a_terminal) {
    put_lua("m", "", "print('\\27[2J\\0é', 1.5, nil) print()");
    expect(freopen("printed", "w+", stdout));
    expect_ok(evecs_lua_enable(world, NULL));
    expect_ok(load_mods());
    char printed[64] = "";
    rewind(stdout);
    expect(fread(printed, 1, sizeof printed - 1, stdout) > 0);
    expect_text(printed, "\\x1b[2J\\x00é\t1.5\tnil\n\n");
}

static void note_widest_letter(evecs_ctx *ctx) {
    (void)ctx;
    note("%zu", (size_t)MB_CUR_MAX);
}

static int widest_letter(lua_State *lua) {
    lua_pushinteger(lua, (lua_Integer)MB_CUR_MAX);
    return 1;
}

// MB_CUR_MAX tells a UTF-8 locale, which every system has, from the plain locale.
MODS_TEST(host, keeps_its_locale_and_scripts_get_the_plain_one) {
    expect(setlocale(LC_ALL, "C.UTF-8") || setlocale(LC_ALL, ".UTF8"));
    size_t own = (size_t)MB_CUR_MAX;
    evecs_lua_desc desc = {.functions = (evecs_lua_function[]){{"widest", widest_letter}, {0}}};
    expect_ok(run_lua(&desc, "evecs.system { run = function() print(host.widest())\n"
                             "  evecs.fire { Hit = true } print(host.widest()) error() end }"));
    evecs_listen(world, &(evecs_listener_desc){.run = note_widest_letter});
    evecs_step(world, 1);
    expect_error(EVECS_FAILED, "m/init.lua:2");
    expect_log(text_of("1 %zu 1", own));
    expect(own > 1 && own == (size_t)MB_CUR_MAX);
}

static evecs_query *hosts_query;

static void add_rows(evecs_ctx *ctx) { *(size_t *)ctx->user += ctx->count; }

static int count_all(lua_State *lua) {
    if (!hosts_query) hosts_query = evecs_query_new(world, &(evecs_query_desc){.match = ""});
    size_t rows = 0;
    expect_ok(evecs_query_each(hosts_query, add_rows, &rows));
    lua_pushinteger(lua, (lua_Integer)rows);
    return 1;
}

static int add_listeners(lua_State *lua) {
    LISTEN("lasting", "Hit");
    evecs_actor outer = evecs_act_as(world, evecs_lua_mod(lua)->name);
    LISTEN("passing", "Hit");
    evecs_act_end(world, outer);
    return 0;
}

MODS_TEST(host, owns_what_its_functions_make_unless_they_name_an_owner) {
    const evecs_lua_function functions[] = {{"count", count_all}, {"listen", add_listeners}, {0}};
    expect_ok(run_lua(&(evecs_lua_desc){.functions = functions},
                      "evecs.system { run = function() print(host.count())\n"
                      "  if evecs.tick() == 1 then host.listen() end end }"));
    evecs_spawn(world);
    evecs_step(world, 1);
    expect(evecs_find_rule(world, "host:lasting") && evecs_find_rule(world, "m:passing"));
    expect_ok(evecs_mods_reload(world, "m"));
    evecs_step(world, 1);
    fire_hit();
    expect_log("1 1 lasting");
}

static int fail(lua_State *lua) { return luaL_error(lua, "no"); }

static int yield(lua_State *lua) { return lua_yield(lua, 0); }

static int call_back(lua_State *lua) {
    lua_call(lua, 0, 0);
    note("%s", evecs_current_mod(world));
    return 0;
}

MODS_TEST(host, a_script_acts_as_itself_however_a_host_function_is_left) {
    const evecs_lua_function functions[] = {
        {"fail", fail}, {"yield", yield}, {"call", call_back}, {0}};
    put_lua("z", "", "evecs.tag('Mana')");
    expect_ok(
        run_lua(&(evecs_lua_desc){.functions = functions},
                "local mana = evecs.tag('Mana')\n"
                "local function own(name)\n"
                "  evecs.system { name = name, run = function() end }\n"
                "  print(evecs.name(mana), evecs.lookup('Mana') == mana) end\n"
                "evecs.listen { run = function()\n"
                "  host.call(function() own('inside') end)\n"
                "  pcall(host.fail) own('failed') end }\n"
                "evecs.listen { run = function() coroutine.wrap(host.yield)() own('left') end }\n"
                "evecs.listen { run = function() host.fail() end }\n"
                "pcall(host.fail) own('loading')"));
    fire_hit();
    expect_error(EVECS_FAILED, "m/init.lua:9: no");
    expect_log("Mana\ttrue Mana\ttrue host Mana\ttrue Mana\ttrue");
    const char *const names[] = {"m:loading", "m:inside", "m:failed", "m:left"};
    for (size_t i = 0; i < COUNT(names); i++) expect(evecs_find_rule(world, names[i]));
}
