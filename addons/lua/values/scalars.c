// Numbers, booleans, entities and enums between Lua and C, and the error for a value that does not
// fit.
#include "addons/lua/values/values.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static const struct {
    lua_Integer least, most;
} integers[] = {
    [EVECS_I8] = {INT8_MIN, INT8_MAX},    [EVECS_I16] = {INT16_MIN, INT16_MAX},
    [EVECS_I32] = {INT32_MIN, INT32_MAX}, [EVECS_I64] = {INT64_MIN, INT64_MAX},
    [EVECS_U8] = {0, UINT8_MAX},          [EVECS_U16] = {0, UINT16_MAX},
    [EVECS_U32] = {0, UINT32_MAX},        [EVECS_U64] = {0, INT64_MAX},
};

// No Lua number holds the upper half of a u64 exactly, so there it is a string of digits.
NOINLINE void push_digits(lua_State *L, uint64_t value) {
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, value);
    lua_pushstring(L, digits);
}

static bool store_digits(lua_State *L, int index, uint64_t *data) {
    size_t length;
    const char *digits = lua_tolstring(L, index, &length);
    uint64_t value;
    if (strlen(digits) != length || !read_digits(digits, &value)) return false;
    *data = value;
    return true;
}

void evecs__lua_push_scalar(lua_State *L, const evecs_type *type, const void *data) {
    switch (type->kind) {
    case EVECS_BOOL: lua_pushboolean(L, *(const bool *)data); break;
    case EVECS_I8: lua_pushinteger(L, *(const int8_t *)data); break;
    case EVECS_I16: lua_pushinteger(L, *(const int16_t *)data); break;
    case EVECS_I32: lua_pushinteger(L, *(const int32_t *)data); break;
    case EVECS_U8: lua_pushinteger(L, *(const uint8_t *)data); break;
    case EVECS_U16: lua_pushinteger(L, *(const uint16_t *)data); break;
    case EVECS_U32: lua_pushinteger(L, *(const uint32_t *)data); break;
    case EVECS_F32: lua_pushnumber(L, *(const float *)data); break;
    case EVECS_F64: lua_pushnumber(L, *(const double *)data); break;
    case EVECS_ENTITY: push_id(L, *(const evecs_id *)data); break;
    case EVECS_STRING:
        if (type->counted)
            lua_pushlstring(L, evecs_text_at(type, data), evecs_length_at(type, data));
        else lua_pushstring(L, evecs_text_at(type, data)); // which has a cache
        break;
    case EVECS_ENUM:
        if (*(const uint32_t *)data >= type->count) lua_pushinteger(L, *(const int32_t *)data);
        else lua_pushstring(L, type->labels[*(const uint32_t *)data]);
        break;
    default:
        if (type->kind == EVECS_U64 && *(const int64_t *)data < 0)
            push_digits(L, *(const uint64_t *)data);
        else lua_pushinteger(L, *(const int64_t *)data);
    }
}

NOINLINE bool store_other(lua_State *L, int index, const evecs_type *type, void *data) {
    int given = lua_type(L, index);
    if (type->kind == EVECS_BOOL && given == LUA_TBOOLEAN) {
        *(bool *)data = lua_toboolean(L, index);
        return true;
    }
    if (type->kind == EVECS_ENTITY && (given == LUA_TNIL || lua_isinteger(L, index))) {
        *(evecs_id *)data = evecs_lua_to_id(L, index);
        return true;
    }
    if (given != LUA_TSTRING) return false;
    if (type->kind == EVECS_U64) return store_digits(L, index, data);
    for (uint32_t i = 0; type->kind == EVECS_ENUM && i < type->count; i++) {
        if (strcmp(type->labels[i], evecs__lua_text(L, index, "a label")) != 0) continue;
        *(uint32_t *)data = i;
        return true;
    }
    return false;
}

bool evecs__lua_store_scalar(lua_State *L, int index, const evecs_type *type, void *data) {
    evecs_kind kind = type->kind;
    if (kind == EVECS_BOOL || kind > EVECS_F64 || lua_type(L, index) != LUA_TNUMBER)
        return store_other(L, index, type, data);
    if (kind >= EVECS_F32) {
        double number = lua_tonumber(L, index);
        if (kind == EVECS_F64) *(double *)data = number;
        else if (isinf((float)number) && !isinf(number)) return false;
        else *(float *)data = (float)number;
        return true;
    }
    int whole;
    lua_Integer value = lua_tointegerx(L, index, &whole);
    if (!whole || value < integers[kind].least || value > integers[kind].most) return false;
    if (type->size == 4) *(uint32_t *)data = (uint32_t)value;
    else if (type->size == 8) *(uint64_t *)data = (uint64_t)value;
    else if (type->size == 2) *(uint16_t *)data = (uint16_t)value;
    else *(uint8_t *)data = (uint8_t)value;
    return true;
}

static const char *wanted_by(lua_State *L, const evecs_type *type) {
    switch (type->kind) {
    case EVECS_BOOL: return "true or false";
    case EVECS_U64: return "a whole number from 0 to 18446744073709551615 (u64)";
    case EVECS_F32: return "a number within the range of f32";
    case EVECS_F64: return "a number";
    case EVECS_ENTITY: return "an entity's id or nil";
    case EVECS_STRING: return "a string with no zero byte";
    case EVECS_ENUM: return "a label, as a string";
    case EVECS_ARRAY: return lua_pushfstring(L, "a list of %d items", (int)type->count);
    case EVECS_LIST_OF: return "a list with no gaps or named keys";
    case EVECS_STRUCT: return "a table of members";
    default:
        return lua_pushfstring(L, "a whole number from %I to %I (%s)", integers[type->kind].least,
                               integers[type->kind].most, evecs_scalar_name(type->kind));
    }
}

void evecs__lua_refuse(lua_State *L, int index, const evecs_type *type, const trail *at) {
    int given = lua_type(L, index);
    const char *where = evecs__lua_push_trail(L, at);
    if (type->kind == EVECS_ENUM && given == LUA_TSTRING)
        evecs__lua_unknown(L, lua_pushfstring(L, "%s label", where), lua_tostring(L, index),
                           type->labels, type->count);
    const char *shown = given == LUA_TTABLE    ? "this table"
                        : given == LUA_TSTRING ? "this string"
                                               : evecs__lua_to_text(L, index, NULL);
    bool integer = type->kind >= EVECS_I8 && type->kind <= EVECS_U64;
    if (integer && given == LUA_TNUMBER && modf(lua_tonumber(L, index), &(double){0}) != 0)
        evecs__lua_raise(L, "%s takes a whole number, not %s; divide with // or use math.floor",
                         where, shown);
    evecs__lua_raise(L, "%s takes %s, not %s%s", where, wanted_by(L, type), shown,
                     type->kind == EVECS_ENTITY && given == LUA_TSTRING ? LOOKUP_HINT : "");
}
