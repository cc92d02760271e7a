// Running mods' files, and making their code count its own steps.
//
// A count hook would slow every instruction. Instead, each loop and function gets a few words of
// Lua that count down and now and then call pay_for_steps. They add no lines. Past the limit they
// raise every time, so the code around a pcall, a coroutine or a __close cannot go on either.
#include "addons/lua/stdlib/library.h"

#include <ctype.h>

enum { STEPS_PER_PAYMENT = 64 };

#define RESERVED "evecs__"

// Another mod's file has a `require` of its own, which finds that mod's files.
static const char own_opening[] = "local evecs__left, evecs__pay = 0, ... return function(...) ";
static const char library_opening[] =
    "local evecs__left, evecs__pay, require = 0, ... return function(...) ";
static const char step[] = " do local n = evecs__left - 1 evecs__left = n"
                           " if n < 0 then evecs__left = evecs__pay() end end ";
static const char closing[] = "\nend";

static const char modules_key;

static int pay_for_steps(lua_State *L) {
    spend(L, STEPS_PER_PAYMENT);
    lua_pushinteger(L, STEPS_PER_PAYMENT - 1);
    return 1;
}

// The end of the long bracket, like [==[ ]==], that opens at `at`; NULL if none does.
static const char *skip_long_bracket(const char *at, const char *end) {
    if (*at != '[') return NULL;
    size_t level = strspn(at + 1, "=");
    if (at[1 + level] != '[') return NULL;
    for (at += level + 2; at < end; at++)
        if (*at == ']' && strspn(at + 1, "=") == level && at[1 + level] == ']')
            return at + level + 2;
    return end;
}

static const char *skip_line(const char *at, const char *end) {
    while (at < end && *at != '\n' && *at != '\r') at++;
    return at;
}

static bool in_word(char letter) { return isalnum((unsigned char)letter) || letter == '_'; }

// Words, strings and comments are whole tokens, and anything else is one byte. The source has
// compiled already, and a zero byte follows it.
static const char *skip_token(const char *at, const char *end) {
    if (in_word(*at)) {
        while (in_word(*at)) at++;
        return at;
    }
    if (*at == '"' || *at == '\'') {
        char quote = *at++;
        while (*at != quote) at += *at == '\\' ? 2 : 1;
        return at + 1;
    }
    bool comment = at[0] == '-' && at[1] == '-';
    const char *after = skip_long_bracket(comment ? at + 2 : at, end);
    return after ? after : comment ? skip_line(at, end) : at + 1;
}

static bool token_is(const char *start, const char *end, const char *word) {
    return *start == *word && (size_t)(end - start) == strlen(word) &&
           memcmp(start, word, strlen(word)) == 0;
}

static void push_counting_source(lua_State *L, const char *opening, const char *at, const char *end,
                                 const char *file) {
    luaL_Buffer source;
    luaL_buffinit(L, &source);
    luaL_addstring(&source, opening);
    bool in_parameters = false;
    for (const char *after; at < end; at = after) {
        after = skip_token(at, end);
        if (*at == *RESERVED && strncmp(at, RESERVED, strlen(RESERVED)) == 0)
            evecs__lua_raise(L, "%s: names that start with " RESERVED " are reserved", file);
        if (token_is(at, after, "goto")) luaL_addstring(&source, step);
        luaL_addlstring(&source, at, (size_t)(after - at));
        bool body_starts = in_parameters && *at == ')';
        if (body_starts || token_is(at, after, "do") || token_is(at, after, "repeat"))
            luaL_addstring(&source, step);
        in_parameters = (in_parameters && !body_starts) || token_is(at, after, "function");
    }
    luaL_addstring(&source, closing);
    luaL_pushresult(&source);
}

static void compile(lua_State *L, const char *source, size_t length, const char *chunk_name) {
    if (luaL_loadbufferx(L, source, length, chunk_name, "t") != LUA_OK) lua_error(L);
}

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
    if (*source == '#') source = skip_line(source, end);

    compile(L, source, (size_t)(end - source), chunk_name); // for errors in the author's own words
    lua_pop(L, 1);
    push_counting_source(L, strcmp(owner, self->name) ? library_opening : own_opening, source, end,
                         shown);
    compile(L, lua_tostring(L, -1), lua_rawlen(L, -1), chunk_name);
    lua_pushcfunction(L, pay_for_steps);
    lua_pushstring(L, owner);
    lua_pushcclosure(L, require, 1);
    lua_call(L, 2, 1);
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
    spend(L, STEPS_PER_PAYMENT);
    if (!load_file(L, owner, lua_pushfstring(L, "%s.lua", stem)) &&
        !load_file(L, owner, lua_pushfstring(L, "%s/init.lua", stem)))
        evecs__lua_raise(L, "module '%s' not found: %s has no %s.lua or %s/init.lua", name,
                         strcmp(owner, script_of(L)->name) ? owner : "the mod", stem, stem);
    lua_pushvalue(L, MODULES);
    lua_setfield(L, MODULES, key);
    lua_pushvalue(L, NAME);
    bool failed = lua_pcall(L, 1, 1, 0) != LUA_OK;
    if (!failed && lua_isnil(L, -1)) lua_pushboolean(L, true);
    if (failed) lua_pushnil(L);
    else lua_pushvalue(L, -1);
    lua_setfield(L, MODULES, key);
    return failed ? lua_error(L) : 1;
}

void evecs__lua_open_require(lua_State *L) {
    lua_newtable(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &modules_key);
    lua_pushstring(L, script_of(L)->name);
    lua_pushcclosure(L, require, 1);
    lua_setglobal(L, "require");
}
