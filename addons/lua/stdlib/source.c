// Loading code: a mod's files, require and load.
#include "addons/lua/stdlib/library.h"

static const char modules_key;

static int require(lua_State *L);

// Pushes the function of a file of `owner`'s. Returns false, and pushes nothing, if it is absent.
static bool load_file(lua_State *L, const char *owner, const char *path) {
    const script *self = script_of(L);
    const evecs_mod *mod = evecs_lua_mod(L);
    if (!mod) evecs__lua_raise(L, "mod %s is not running", self->name);
    size_t length;
    const char *source;
    ENGINE(L, evecs_mod_read(mod, owner, path, &source, &length) == EVECS_OK);
    if (!source) return false;
    int result = lua_gettop(L) + 1;
    const char *chunk_name = lua_pushfstring(L, "@%s/%s", owner, path), *shown = chunk_name + 1;
    const char *end = source + length;
    if (length >= 2 && (!source[0] || !source[1] || (source[0] & source[1] & 0xfe) == 0xfe))
        evecs__lua_raise(L, "%s is UTF-16; save it as UTF-8", shown);
    if (*source == *LUA_SIGNATURE) evecs__lua_raise(L, "%s is compiled; mods are source", shown);
    if (strncmp(source, "\xef\xbb\xbf", 3) == 0) source += 3;
    if (*source == '#') source += strcspn(source, "\r\n");

    // Another mod's file has a `require` of its own, which finds that mod's files.
    lua_pushstring(L, owner);
    lua_pushcclosure(L, require, 1);
    evecs__lua_compile(L, source, (size_t)(end - source), chunk_name, "t", 0,
                       strcmp(owner, self->name) ? lua_gettop(L) : 0);
    lua_replace(L, result);
    lua_settop(L, result);
    return true;
}

void evecs__lua_run_file(lua_State *L, const char *path) {
    const char *mod = script_of(L)->name;
    if (!load_file(L, mod, path)) evecs__lua_raise(L, "%s/%s is not a file", mod, path);
    lua_call(L, 0, 0);
}

// Its upvalue is the mod whose files a name without a prefix means.
static int require(lua_State *L) {
    enum { NAME = 1, MODULES };
    const char *name = evecs__lua_text(L, NAME, "a module's name"), *colon = strchr(name, ':');
    lua_settop(L, NAME);
    lua_rawgetp(L, LUA_REGISTRYINDEX, &modules_key);
    const char *owner = colon ? lua_pushlstring(L, name, (size_t)(colon - name))
                              : lua_tostring(L, lua_upvalueindex(1));
    const char *stem = luaL_gsub(L, colon ? colon + 1 : name, ".", "/");
    if (!*owner || !*stem || *stem == '/' || strstr(stem, "//") || strpbrk(stem, "\\:") ||
        stem[strlen(stem) - 1] == '/')
        evecs__lua_raise(L,
                         "'%s' is no module of this mod: write 'lib.dice' for lib/dice.lua, or "
                         "'base:lib.dice' for that of the mod base",
                         name);
    const char *key = lua_pushfstring(L, "%s:%s", owner, stem);
    // A module that is still running holds the table of modules as its value.
    if (lua_getfield(L, MODULES, key) != LUA_TNIL) {
        if (lua_rawequal(L, -1, MODULES))
            evecs__lua_raise(L, "module '%s' is required again while it loads", name);
        return 1;
    }
    const char *path = lua_pushfstring(L, "%s.lua", stem);
    if (!load_file(L, owner, path) &&
        !load_file(L, owner, path = lua_pushfstring(L, "%s/init.lua", stem)))
        evecs__lua_raise(L, "module '%s' not found: %s has no %s.lua or %s/init.lua", name,
                         strcmp(owner, script_of(L)->name) ? owner : "the mod", stem, stem);
    lua_pushvalue(L, MODULES);
    lua_setfield(L, MODULES, key);
    lua_pushvalue(L, NAME);
    lua_pushfstring(L, "%s/%s", owner, path);
    bool failed = lua_pcall(L, 2, 1, 0) != LUA_OK;
    if (!failed && lua_isnil(L, -1)) lua_pushboolean(L, true);
    if (failed) lua_pushnil(L);
    else lua_pushvalue(L, -1);
    lua_setfield(L, MODULES, key);
    if (failed) return lua_error(L);
    lua_pushfstring(L, "%s/%s", owner, path);
    return 2;
}

enum { CHUNK = 1, CHUNK_NAME, MODE, GLOBALS };

static int compile_chunk(lua_State *L) {
    int globals = lua_isnone(L, GLOBALS) ? 0 : GLOBALS;
    const char *name = luaL_optstring(L, CHUNK_NAME, lua_tostring(L, CHUNK));
    const char *mode = luaL_optstring(L, MODE, "t");
    if (lua_isfunction(L, CHUNK)) {
        luaL_Buffer pieces;
        for (luaL_buffinit(L, &pieces);; luaL_addvalue(&pieces)) {
            lua_pushvalue(L, CHUNK);
            lua_call(L, 0, 1);
            if (!lua_tostring(L, -1) && !lua_isnil(L, -1))
                evecs__lua_raise(L, "reader function must return a string");
            if (lua_rawlen(L, -1) == 0) break;
        }
        lua_pop(L, 1);
        luaL_pushresult(&pieces);
        lua_replace(L, CHUNK);
    }
    size_t length;
    const char *text = lua_tolstring(L, CHUNK, &length);
    evecs__lua_compile(L, text, length, name ? name : "=(load)", mode, globals, 0);
    return 1;
}

int evecs__lua_load(lua_State *L) {
    luaL_optstring(L, MODE, NULL);
    luaL_optstring(L, CHUNK_NAME, NULL);
    if (!lua_isstring(L, CHUNK)) luaL_checktype(L, CHUNK, LUA_TFUNCTION);
    lua_pushcfunction(L, compile_chunk);
    lua_insert(L, 1);
    if (lua_pcall(L, lua_gettop(L) - 1, 1, 0) == LUA_OK) return 1;
    lua_pushnil(L);
    lua_insert(L, -2);
    return 2;
}

void evecs__lua_open_loading(lua_State *L) {
    lua_newtable(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &modules_key);
    lua_pushstring(L, script_of(L)->name);
    lua_pushcclosure(L, require, 1);
    lua_setglobal(L, "require");
}
