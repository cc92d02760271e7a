// Each library function that mods have in a version of ours, against Lua's own: the same generated
// calls run in a mod and in a plain state, and must give the same lines.
#include "scripts.h"

#include <lauxlib.h>
#include <lualib.h>

static lua_State *stock;
static size_t compared;

// host.compare(line), in the mod. The plain state's generator is a coroutine.
static int compare(lua_State *lua) {
    lua_pushvalue(stock, 1);
    cr_assert(lua_pcall(stock, 0, 1, 0) == LUA_OK, "%s", lua_tostring(stock, -1));
    expect_text(luaL_checkstring(lua, 1), lua_tostring(stock, -1));
    lua_pop(stock, 1);
    compared++;
    return 0;
}

MODS_TEST(stock, generated_calls_give_the_same_results_and_errors) {
    put_lua("m", "", "");
    put_copy("mods/m/calls.lua", "tests/addons/lua/specs/calls.lua");
    stock = luaL_newstate();
    luaL_openlibs(stock);
    expect_eq(
        luaL_dostring(stock, text_of("local run = dofile('%s/tests/addons/lua/specs/calls.lua')"
                                     "return coroutine.wrap(function() run(coroutine.yield) end)",
                                     SOURCE)),
        0);
    static const evecs_lua_function functions[] = {{"compare", compare}, {0}};
    run_lua(&(evecs_lua_desc){.functions = functions}, "require('calls')(host.compare)");
    if (errors_waiting()) expect_error(EVECS_OK); // shows the first
    lua_close(stock);
    expect_eq(compared, 13 * 500);
}

MODS_TEST(stock, editors_and_the_manual_know_what_mods_lack) {
    stock = luaL_newstate();
    luaL_openlibs(stock);
    expect_eq(
        luaL_dostring(stock,
                      "local names = {} for library, all in pairs(package.loaded) do\n"
                      "  for name in pairs(all) do names[#names + 1] = library .. '.' .. name end\n"
                      "end return table.concat(names, ' ')"),
        0);
    put_lua("m", "", "");
    put_copy("mods/m/init.lua", "tests/addons/lua/specs/lacking.lua");
    put("mods/m/names.lua", text_of("return '%s'", lua_tostring(stock, -1)));
    lua_close(stock);
    open_lua(NULL);
    load_mods();
    if (errors_waiting()) expect_error(EVECS_OK);
    expect_log("debug dofile io loadfile os package string.dump warn");
}
