// Converting between the JSON of saved values and plain Lua data. Tables are read raw.
#include "addons/lua/values/values.h"

#include "addons/common/hex.h"

#include <evecs/containers.h>
#include <math.h>

enum { MAX_DEPTH = 100, BYTES_PER_VALUE = 16 };

// ---- From JSON to Lua.

static bool read_special_float(const char *text, double *number) {
    const char *word = text + (*text == '-');
    bool is_nan = strcmp(word, "NaN") == 0 ||
                  (strncmp(word, "NaN:", 4) == 0 && read_digits(word + 4, &(uint64_t){0}));
    *number = copysign(is_nan ? (double)NAN : (double)INFINITY, word == text ? 1 : -1);
    return is_nan || strcmp(word, "Infinity") == 0;
}

static void push_text(lua_State *L, const json_t *json, const evecs_type *type) {
    double number;
    bool is_text = type && (type->kind == EVECS_STRING || type->kind == EVECS_ENUM);
    if (!is_text && read_special_float(json_string_value(json), &number)) lua_pushnumber(L, number);
    else lua_pushlstring(L, json_string_value(json), json_string_length(json));
}

bool evecs__lua_is_hex(const char *text) {
    return text && *text && strlen(text) % 2 == 0 && !text[strspn(text, "0123456789abcdefABCDEF")];
}

void evecs__lua_push_bytes(lua_State *L, const char *hex) {
    luaL_Buffer bytes;
    for (luaL_buffinit(L, &bytes); *hex; hex += 2) luaL_addchar(&bytes, byte_of_hex(hex));
    luaL_pushresult(&bytes);
}

static const evecs_type *member_type(const evecs_type *type, const char *name) {
    for (uint32_t i = 0; type && type->kind == EVECS_STRUCT && i < type->count; i++)
        if (strcmp(type->members[i].name, name) == 0) return type->members[i].type;
    return NULL;
}

static void push_object(lua_State *L, json_t *json, const evecs_type *type) {
    const char *hex = json_string_value(json_object_get(json, "hex"));
    if ((!type || type->kind != EVECS_STRUCT) && json_object_size(json) == 1 &&
        evecs__lua_is_hex(hex)) {
        evecs__lua_push_bytes(L, hex);
        return;
    }
    lua_createtable(L, 0, (int)json_object_size(json));
    const char *name;
    json_t *member;
    json_object_foreach(json, name, member) {
        evecs__lua_push_saved(L, member, member_type(type, name));
        lua_setfield(L, -2, name);
    }
}

static void push_array(lua_State *L, const json_t *json, const evecs_type *type) {
    lua_createtable(L, (int)json_array_size(json), 0);
    for (size_t i = 0; i < json_array_size(json); i++) {
        evecs__lua_push_saved(L, json_array_get(json, i), type ? type->item : NULL);
        fill_gap(L);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

void evecs__lua_push_saved(lua_State *L, json_t *json, const evecs_type *type) {
    luaL_checkstack(L, 4, NULL);
    if (json_is_object(json)) push_object(L, json, type);
    else if (json_is_array(json)) push_array(L, json, type);
    else if (json_is_string(json)) push_text(L, json, type);
    else if (json_is_integer(json) && type && type->kind == EVECS_ENTITY)
        push_id(L, (evecs_id)json_integer_value(json));
    else if (json_is_integer(json)) lua_pushinteger(L, json_integer_value(json));
    else if (json_is_real(json)) lua_pushnumber(L, json_real_value(json));
    else if (json_is_boolean(json)) lua_pushboolean(L, json_is_true(json));
    else lua_pushnil(L);
}

// ---- From Lua to JSON.

typedef struct writer {
    lua_State *L;
    size_t room; // a table that is shared is written each time, so the memory limit applies again
    size_t depth;
    const trail *top;
} writer;

static void write_value(writer *out, int index, json_t *into, const trail *at);

static NO_RETURN void refuse(lua_State *L, const trail *at, const char *problem) {
    evecs__lua_raise(L, "%s %s", evecs__lua_push_trail(L, at), problem);
}

static json_t *place(json_t *into, const trail *at, json_t *value) {
    if (json_is_array(into)) json_array_append_new(into, value);
    else json_object_set_new_nocheck(into, at->name, value);
    return value;
}

static json_t *from_number(lua_State *L, int index) {
    if (lua_isinteger(L, index)) return json_integer((json_int_t)evecs_lua_to_id(L, index));
    double number = lua_tonumber(L, index);
    if (isfinite(number)) return json_real(number);
    return json_sprintf("%s%s", signbit(number) ? "-" : "", isnan(number) ? "NaN" : "Infinity");
}

static json_t *from_text(lua_State *L, int index, const trail *at) {
    size_t length;
    const char *text = lua_tolstring(L, index, &length);
    if (strlen(text) != length) refuse(L, at, "holds a zero byte");
    json_t *json = json_stringn(text, length);
    return json ? json : json_pack("{so}", "hex", json_of_hex("", text, length));
}

static bool is_utf8(const char *text) {
    json_t *json = json_string(text);
    json_decref(json);
    return json != NULL;
}

// By name, since a table's own order differs from run to run.
static void write_members(writer *out, int table, size_t count, json_t *object, const trail *at) {
    lua_State *L = out->L;
    const char **names = lua_newuserdatauv(L, count * sizeof *names, 0);
    lua_createtable(L, 0, (int)count); // a copy, from which the collector takes nothing
    int copy = lua_gettop(L);
    size_t found = 0;
    for (lua_pushnil(L); found < count && lua_next(L, table); found++) {
        names[found] = lua_tostring(L, -2);
        if (strlen(names[found]) != lua_rawlen(L, -2) || !is_utf8(names[found]))
            refuse(L, at, "has a key that is no member's name");
        lua_pushvalue(L, -2);
        lua_insert(L, -2);
        lua_rawset(L, copy);
    }
    evecs_sort((void *)names, found, sizeof *names, evecs_by_text);
    for (size_t i = 0; i < found; i++, lua_settop(L, copy)) {
        lua_getfield(L, copy, names[i]);
        write_value(out, lua_gettop(L), object, &(trail){at, names[i], 0});
    }
}

static void write_items(writer *out, int table, size_t count, json_t *array, const trail *at) {
    lua_State *L = out->L;
    int top = lua_gettop(L);
    for (size_t i = 0; i < count; i++, lua_settop(L, top)) {
        if (lua_rawgeti(L, table, (lua_Integer)i + 1) == LUA_TNIL)
            refuse(L, at, "is neither a table of members nor a list with no gaps");
        write_value(out, top + 1, array, &(trail){at, NULL, i});
    }
}

static void write_table(writer *out, int table, json_t *into, const trail *at) {
    lua_State *L = out->L;
    if (out->depth++ == MAX_DEPTH)
        refuse(L, out->top,
               lua_pushfstring(L, "has a table that holds itself, or is nested more than %d deep",
                               MAX_DEPTH));
    size_t count = 0, named = 0;
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1), count++)
        named += lua_type(L, -2) == LUA_TSTRING;
    if (named && named == count)
        write_members(out, table, count, place(into, at, json_object()), at);
    else write_items(out, table, count, place(into, at, json_array()), at);
    out->depth--;
}

static void write_value(writer *out, int index, json_t *into, const trail *at) {
    lua_State *L = out->L;
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    int type = lua_type(L, index);
    size_t size = BYTES_PER_VALUE + (type == LUA_TSTRING ? (size_t)lua_rawlen(L, index) : 0);
    if (size > out->room) refuse(L, at, "takes the value past the memory limit");
    out->room -= size;
    spend(L, 1 + size / BYTES_PER_STEP);
    switch (type) {
    case LUA_TBOOLEAN: place(into, at, json_boolean(lua_toboolean(L, index))); break;
    case LUA_TNUMBER: place(into, at, from_number(L, index)); break;
    case LUA_TSTRING: place(into, at, from_text(L, index, at)); break;
    case LUA_TTABLE: write_table(out, index, into, at); break;
    default:
        refuse(L, at,
               evecs__lua_handle_data(L, index).type
                   ? "is a handle; evecs.copy(handle) gives plain data"
                   : lua_pushfstring(L, "is a %s, which is not plain data", lua_typename(L, type)));
    }
}

void evecs__lua_append_saved(lua_State *L, int index, json_t *into, const trail *at) {
    writer out = {.L = L, .top = at, .room = script_of(L)->runtime->desc.memory_limit};
    write_value(&out, index, into, at);
}
