// How objects show as text: by name and number, never by address.
#include "addons/lua/runtime/runtime.h"

void evecs__lua_set_methods(lua_State *L, const char *name, const luaL_Reg *methods) {
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, methods) == LUA_TNIL) {
        lua_newtable(L);
        luaL_setfuncs(L, methods, 0);
        set_text(L, "__name", name);
        set_text(L, "__metatable", name);
        lua_copy(L, -1, -2);
        lua_rawsetp(L, LUA_REGISTRYINDEX, methods);
    }
    lua_setmetatable(L, -2);
}

bool evecs__lua_shows_address(lua_State *L, int index) {
    int type = lua_type(L, index);
    if (type <= LUA_TSTRING && type != LUA_TLIGHTUSERDATA) return false;
    if (luaL_getmetafield(L, index, "__tostring") == LUA_TNIL) return true;
    lua_pop(L, 1);
    return false;
}

const char *evecs__lua_to_text(lua_State *L, int index, size_t *length) {
    if (!evecs__lua_shows_address(L, index)) return luaL_tolstring(L, index, length);
    lua_Integer number = (lua_Integer)evecs__lua_object_number(L, index);
    const char *kind = luaL_typename(L, index);
    int name = luaL_getmetafield(L, index, "__name");
    if (name == LUA_TSTRING) kind = lua_tostring(L, -1);
    if (number) lua_pushfstring(L, "%s: #%I", kind, number);
    else lua_pushfstring(L, name == LUA_TSTRING ? "%s" : "%s: builtin", kind);
    if (name != LUA_TNIL) lua_remove(L, -2);
    return lua_tolstring(L, -1, length);
}
