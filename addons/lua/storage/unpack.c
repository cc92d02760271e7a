// From JSON to tables.
#include "addons/lua/storage/storage.h"

#include <math.h>

typedef struct decoded {
    enum { WRONG, TRUTH, INTEGER, NUMBER, STRING, HEX, REFERENCE, ID } kind;
    int64_t integer;
    double number;
    const char *text;
} decoded;

static const char *after_mark(const char *text, const char *mark) {
    return strncmp(text, mark, strlen(mark)) == 0 ? text + strlen(mark) : NULL;
}

static bool is_all(const char *text, const char *letters) {
    return *text && !text[strspn(text, letters)];
}

static decoded decode_marked(const char *text) {
    const char *rest;
    uint64_t bits;
    if (*text == '@') return (decoded){STRING, .text = text};
    if (read_digits(text, &bits) && bits <= INT64_MAX)
        return (decoded){REFERENCE, .integer = (int64_t)bits};
    if ((rest = after_mark(text, "id "))) return (decoded){ID, .text = rest};
    if ((rest = after_mark(text, "hex ")) && evecs__lua_is_hex(rest))
        return (decoded){HEX, .text = rest};
    if ((rest = after_mark(text, "integer ")) && read_digits(rest + (*rest == '-'), &bits) &&
        bits <= (uint64_t)INT64_MAX + (*rest == '-'))
        return (decoded){INTEGER, .integer = (int64_t)(*rest == '-' ? -bits : bits)};
    if ((rest = after_mark(text, "float ")) &&
        (is_all(rest + (*rest == '-'), "0123456789") || !strcmp(rest + (*rest == '-'), "inf")))
        return (decoded){NUMBER, .number = strtod(rest, NULL)};
    if ((rest = after_mark(text, "nan ")) && evecs__lua_is_hex(rest)) {
        decoded not_a_number = {.kind = NUMBER};
        bits = strtoull(rest, NULL, 16);
        memcpy(&not_a_number.number, &bits, sizeof bits);
        if (isnan(not_a_number.number)) return not_a_number;
    }
    return (decoded){.kind = WRONG};
}

static decoded decode(const json_t *json) {
    const char *text = json_string_value(json);
    if (text) return *text == '@' ? decode_marked(text + 1) : (decoded){STRING, .text = text};
    if (json_is_integer(json)) return (decoded){INTEGER, .integer = json_integer_value(json)};
    if (json_is_real(json)) return (decoded){NUMBER, .number = json_real_value(json)};
    return (decoded){json_is_boolean(json) ? TRUTH : WRONG, .integer = json_is_true(json)};
}

static const char *check_values(const json_t *list, size_t first, size_t shared) {
    for (size_t i = first; i < json_array_size(list); i++) {
        decoded value = decode(json_array_get(list, i));
        if (value.kind == WRONG)
            return "a value must be a boolean, a number or a string, and have no unknown @ mark";
        if (value.kind == REFERENCE && (uint64_t)value.integer >= shared)
            return "a value refers to a table or a string that is not there";
    }
    return NULL;
}

static const char *check_table(const json_t *table, size_t shared) {
    const json_t *items = json_array_get(table, 0);
    if (!json_is_array(items) || json_array_size(table) % 2 == 0)
        return "a table must be a list of its items, and then keys and values in turn";
    for (size_t i = 1; i < json_array_size(table); i += 2)
        if (isnan(decode(json_array_get(table, i)).number)) return "a key cannot be NaN";
    const char *fault = check_values(items, 0, shared);
    return fault ? fault : check_values(table, 1, shared);
}

const char *evecs__lua_check_packed(const json_t *packed) {
    size_t count = json_array_size(packed);
    const char *fault = count ? NULL : "each mod must have a list of tables";
    for (size_t i = 0; i < count && !fault; i++) {
        const json_t *each = json_array_get(packed, i);
        decoded text = decode(each);
        if (!i || (text.kind != STRING && text.kind != HEX)) fault = check_table(each, count);
    }
    return fault;
}

void evecs__lua_find_stored_ids(runtime *shared, evecs_world *world, const json_t *packed) {
    const char *name =
        json_is_string(packed) ? after_mark(json_string_value(packed), ID_MARK) : NULL;
    if (name) evecs__lua_stored_id(shared, world, name);
    for (size_t i = 0; i < json_array_size(packed); i++)
        evecs__lua_find_stored_ids(shared, world, json_array_get(packed, i));
}

static void push_value(lua_State *L, int shared, const json_t *json) {
    decoded value = decode(json);
    switch (value.kind) {
    case INTEGER: lua_pushinteger(L, value.integer); break;
    case NUMBER: lua_pushnumber(L, value.number); break;
    case STRING: lua_pushstring(L, value.text); break;
    case HEX: evecs__lua_push_bytes(L, value.text); break;
    case REFERENCE: lua_rawgeti(L, shared, value.integer + 1); break;
    case ID:
        lua_pushinteger(
            L, (lua_Integer)evecs__lua_stored_id(script_of(L)->runtime, world_of(L), value.text));
        break;
    default: lua_pushboolean(L, value.integer != 0);
    }
}

// Of the table on top of the stack.
static void fill_table(lua_State *L, int shared, const json_t *table) {
    const json_t *items = json_array_get(table, 0);
    for (size_t i = 0; i < json_array_size(items); i++) {
        push_value(L, shared, json_array_get(items, i));
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    for (size_t i = 1; i < json_array_size(table); i += 2) {
        push_value(L, shared, json_array_get(table, i));
        push_value(L, shared, json_array_get(table, i + 1));
        lua_rawset(L, -3);
    }
}

// Empties it, and gives it the metatable that it had.
static void push_anchor(lua_State *L, int anchors, lua_Integer position) {
    lua_rawgeti(L, anchors, position);
    for (lua_pushnil(L); lua_next(L, -2);) {
        lua_copy(L, -2, -1);
        lua_pushnil(L);
        lua_rawset(L, -4);
    }
    lua_rawgeti(L, anchors, -position);
    lua_setmetatable(L, -2);
}

static void put_back_entries(lua_State *L, int anchors) {
    lua_rawgeti(L, anchors, 0);
    int list = lua_gettop(L);
    for (lua_Integer i = 1; lua_rawgeti(L, list, i) == LUA_TTABLE; i += 3, lua_pop(L, 1)) {
        lua_rawgeti(L, list, i + 1);
        lua_rawgeti(L, list, i + 2);
        lua_rawset(L, -3);
    }
    lua_pop(L, 2);
}

void evecs__lua_unpack(lua_State *L, int root, const json_t *packed, int anchors) {
    size_t count = json_array_size(packed);
    lua_createtable(L, (int)count, 0);
    int shared = lua_gettop(L);
    for (size_t i = 0; i < count; i++) {
        const json_t *each = json_array_get(packed, i);
        if (anchors && json_is_array(each)) push_anchor(L, anchors, (lua_Integer)i + 1);
        else if (!i) lua_pushvalue(L, root);
        else if (!json_is_array(each)) push_value(L, shared, each);
        else
            lua_createtable(L, (int)json_array_size(json_array_get(each, 0)),
                            (int)(json_array_size(each) / 2));
        lua_rawseti(L, shared, (lua_Integer)i + 1);
    }
    for (size_t i = 0; i < count; i++, lua_pop(L, 1))
        if (lua_rawgeti(L, shared, (lua_Integer)i + 1) == LUA_TTABLE)
            fill_table(L, shared, json_array_get(packed, i));
    lua_pop(L, 1);
    if (anchors) put_back_entries(L, anchors);
}
