// Turns Lua on with a limit and a function of the game's own, and runs the mods in lua_mods.
#include <evecs/lua.h>
#include <lauxlib.h>
#include <stdio.h>

static int announce(lua_State *lua) {
    printf("[%s] %s\n", evecs_lua_mod(lua)->name, luaL_checkstring(lua, 1));
    return 0;
}

int main(void) {
    evecs_world *world = evecs_world_new(NULL);
    const evecs_lua_function functions[] = {{"announce", announce}, {NULL, NULL}};
    evecs_lua_enable(world, &(evecs_lua_desc){.memory_limit = 16 << 20, .functions = functions});
    evecs_status status = evecs_mods_load(world, "lua_mods", NULL);
    evecs_step(world, 2);
    evecs_world_free(world);
    return status != EVECS_OK;
}
