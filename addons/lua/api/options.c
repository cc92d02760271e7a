// Reading a table of options.
#include "addons/lua/api/api.h"

void evecs__lua_one_table(lua_State *L, const char *example) {
    // A call with a colon passes two.
    if (!lua_istable(L, 1) || lua_istable(L, 2))
        evecs__lua_raise(L, "this call takes a dot and one table, as in evecs.%s", example);
}

void evecs__lua_check_options(lua_State *L, int options, const char *const *keys) {
    luaL_checktype(L, options, LUA_TTABLE);
    luaL_checkstack(L, (int)count_of(keys) + LUA_MINSTACK, NULL);
    for (lua_pushnil(L); lua_next(L, options); lua_pop(L, 1))
        evecs__lua_choice(L, -2, "option", keys);
}

int evecs__lua_option(lua_State *L, int options, const char *key, int type) {
    lua_pushstring(L, key);
    int found = lua_rawget(L, options);
    if (found != LUA_TNIL && found != type)
        evecs__lua_raise(L, "'%s' must be a %s, not a %s", key, lua_typename(L, type),
                         lua_typename(L, found));
    return found == LUA_TNIL ? 0 : lua_gettop(L);
}

const char *evecs__lua_text_option(lua_State *L, int options, const char *key) {
    return evecs__lua_option(L, options, key, LUA_TSTRING) ? evecs__lua_text(L, -1, key) : NULL;
}

bool evecs__lua_flag_option(lua_State *L, int options, const char *key) {
    return evecs__lua_option(L, options, key, LUA_TBOOLEAN) && lua_toboolean(L, -1);
}

lua_Integer evecs__lua_integer_option(lua_State *L, int options, const char *key, lua_Integer least,
                                      lua_Integer most) {
    if (!evecs__lua_option(L, options, key, LUA_TNUMBER)) return 0;
    int whole;
    lua_Integer value = lua_tointegerx(L, -1, &whole);
    if (!whole || value < least || value > most)
        evecs__lua_raise(L, "'%s' must be a whole number from %I to %I, not %s", key, least, most,
                         luaL_tolstring(L, -1, NULL));
    return value;
}

size_t evecs__lua_choice_option(lua_State *L, int options, const char *key,
                                const char *const *names) {
    return evecs__lua_option(L, options, key, LUA_TSTRING) ? evecs__lua_choice(L, -1, key, names)
                                                           : 0;
}

const char *const *evecs__lua_names_option(lua_State *L, int options, const char *key) {
    lua_pushstring(L, key);
    int given = lua_rawget(L, options), at = lua_gettop(L);
    if (given == LUA_TNIL) return NULL;
    size_t count = given == LUA_TTABLE ? 0 : 1;
    if (given == LUA_TTABLE)
        for (lua_pushnil(L); lua_next(L, at); lua_pop(L, 1)) count++;
    const char *what = lua_pushfstring(L, "a name in '%s'", key);
    const char **names = lua_newuserdatauv(L, (count + 1) * sizeof *names, 0);
    for (size_t i = 0; i < count; i++, lua_pop(L, 1)) {
        if (given == LUA_TTABLE) lua_rawgeti(L, at, (lua_Integer)i + 1);
        else lua_pushvalue(L, at);
        names[i] = evecs__lua_text(L, -1, what);
    }
    names[count] = NULL;
    return names;
}

int evecs__lua_run_option(lua_State *L) {
    int function = evecs__lua_option(L, 1, "run", LUA_TFUNCTION);
    if (!function) evecs__lua_raise(L, "'run' is missing: it is the function to call");
    return function;
}
