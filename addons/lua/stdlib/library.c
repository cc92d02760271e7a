// Lua's standard library as mods get it: no files or processes, and no addresses in text.
#include "addons/lua/stdlib/library.h"
#include <evecs/containers.h>

#include <lualib.h>
#include <stdio.h>

enum { STEPS_PER_PRINT = 500 };

static int to_string(lua_State *L) {
    luaL_checkany(L, 1);
    evecs__lua_to_text(L, 1, NULL);
    return 1;
}

static void print_to_output(const char *line, size_t length) {
    char *safe = NULL, *pieces = evecs_realloc(NULL, length + 1);
    for (size_t i = 0; i <= length; i++) pieces[i] = line[i] == '\t' ? '\0' : line[i];
    for (size_t at = 0; at <= length; at++) {
        evecs_print_safely(&safe, pieces + at, true);
        at += strlen(pieces + at);
        evecs_printf(&safe, "%s", at == length ? "\n" : line[at] ? "\t" : "\\x00");
    }
    fputs(safe, stdout);
    fflush(stdout);
    arrfree(safe);
    evecs_free(pieces);
}

static int print(lua_State *L) {
    const script *self = script_of(L);
    int count = lua_gettop(L);
    luaL_Buffer line;
    luaL_buffinit(L, &line);
    for (int i = 1; i <= count; i++) {
        if (i > 1) luaL_addchar(&line, '\t');
        evecs__lua_to_text(L, i, NULL);
        luaL_addvalue(&line);
    }
    luaL_pushresult(&line);
    size_t length;
    const char *text = lua_tolstring(L, -1, &length);
    spend(L, STEPS_PER_PRINT + length);
    const evecs_lua_desc *desc = &self->runtime->desc;
    uint32_t begun = evecs__lua_enter_engine(L);
    if (desc->print) desc->print(self->name, text, length, desc->user);
    else print_to_output(text, length);
    evecs__lua_leave_engine(L, begun, true);
    return 0;
}

// ---- Each of ours has Lua's own function as its upvalue.

static int original(lua_State *L) { return lua_tocfunction(L, lua_upvalueindex(1))(L); }

// Priced, like print, or an endless loop around it would take hours to reach the limit.
static int collect_garbage(lua_State *L) {
    if (strcmp(luaL_optstring(L, 1, "collect"), "collect") == 0)
        spend(L, script_of(L)->memory / BYTES_PER_STEP);
    return original(L);
}

// A finalizer would run at moments that differ from run to run, even inside our own functions.
static int set_metatable(lua_State *L) {
    if (lua_istable(L, 2)) {
        lua_pushliteral(L, "__gc");
        if (lua_rawget(L, 2) != LUA_TNIL) evecs__lua_raise(L, "mods cannot use __gc");
        lua_pop(L, 1);
    }
    return original(L);
}

static int format(lua_State *L) {
    size_t length;
    const char *at = luaL_checklstring(L, 1, &length), *end = at + length;
    for (int argument = 2; (at = memchr(at, '%', (size_t)(end - at))) && at + 1 < end; at++) {
        at += 1 + strspn(at + 1, "-+ #0123456789.");
        if (at == end) break;
        if (*at == 'p') evecs__lua_raise(L, "%%p would differ from run to run; use %%s");
        if (*at == 's' && evecs__lua_shows_address(L, argument)) {
            evecs__lua_to_text(L, argument, NULL);
            lua_replace(L, argument);
        }
        if (*at != '%') argument++;
    }
    return original(L);
}

// So that a search whose queue grows without end reaches the limit.
static void pay_for_shift(lua_State *L) {
    lua_Integer from = lua_tointeger(L, 2), length = (lua_Integer)lua_rawlen(L, 1);
    if (from > 0 && from < length) spend(L, (uint64_t)(length - from) / ITEMS_PER_STEP);
}

static int insert_item(lua_State *L) {
    if (lua_gettop(L) == 3) pay_for_shift(L);
    return original(L);
}

static int remove_item(lua_State *L) {
    if (lua_gettop(L) > 1) pay_for_shift(L);
    if (!lua_isuserdata(L, 1)) return original(L);
    // A plain copy, which may be kept.
    lua_settop(L, 2);
    lua_geti(L, 1, luaL_optinteger(L, 2, luaL_len(L, 1)));
    field item = evecs__lua_handle_data(L, -1);
    if (item.type) evecs__lua_push_copy(L, item.type, item.data);
    int result = lua_gettop(L);
    original(L);
    lua_settop(L, result);
    return 1;
}

static const struct {
    const char *library, *name;
    lua_CFunction wrapper; // NULL takes the function away
} changes[] = {
    {LUA_GNAME, "dofile", NULL},
    {LUA_GNAME, "loadfile", NULL},
    {LUA_GNAME, "warn", NULL},
    {LUA_GNAME, "setmetatable", set_metatable},
    {LUA_GNAME, "collectgarbage", collect_garbage},
    {LUA_GNAME, "load", evecs__lua_load},
    {LUA_GNAME, "print", print},
    {LUA_GNAME, "tostring", to_string},
    {"math", "random", evecs__lua_random},
    {"math", "randomseed", evecs__lua_randomseed},
    {"table", "sort", evecs__lua_sort},
    {"string", "dump", NULL},
    {"string", "format", format},
    {"table", "insert", insert_item},
    {"table", "remove", remove_item},
};

void evecs__lua_open_library(lua_State *L) {
    static const luaL_Reg libraries[] = {
        {LUA_GNAME, luaopen_base},  {"coroutine", luaopen_coroutine}, {"math", luaopen_math},
        {"string", luaopen_string}, {"table", luaopen_table},         {"utf8", luaopen_utf8},
    };
    int top = lua_gettop(L);
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++)
        luaL_requiref(L, libraries[i].name, libraries[i].func, true);
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++, lua_pop(L, 1)) {
        lua_getglobal(L, changes[i].library);
        if (changes[i].wrapper) {
            lua_getfield(L, -1, changes[i].name);
            lua_pushcclosure(L, changes[i].wrapper, 1);
        } else {
            lua_pushnil(L);
        }
        lua_setfield(L, -2, changes[i].name);
    }
    evecs__lua_open_order(L);
    evecs__lua_open_steps(L);
    evecs__lua_open_loading(L);
    lua_settop(L, top);
}
