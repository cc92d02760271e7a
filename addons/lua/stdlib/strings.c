// string.find, match, gmatch and gsub, on our own matcher.
#define _GNU_SOURCE
#include "patterns.h"

#include <ctype.h>

enum { SUBJECT = 1, PATTERN };

// Where the optional argument says to start, counted from 0. It may be past the end.
static size_t start_at(lua_State *L, int index, size_t length) {
    lua_Integer position = luaL_optinteger(L, index, 1);
    if (position > 0) return (size_t)position - 1;
    return position == 0 || position < -(lua_Integer)length ? 0 : length - (size_t)-position;
}

static void push_capture(lua_State *L, const matcher *search, capture part) {
    if (part.end) lua_pushlstring(L, part.start, (size_t)(part.end - part.start));
    else lua_pushinteger(L, part.start - search->text + 1);
}

// With no captures, the whole match stands in for the first.
static capture capture_at(const matcher *search, capture whole, int index) {
    return search->capture_count ? search->captures[index] : whole;
}

static int push_captures(lua_State *L, const matcher *search, capture whole) {
    int count = search->capture_count ? search->capture_count : 1;
    luaL_checkstack(L, count, "too many captures");
    for (int i = 0; i < count; i++) push_capture(L, search, capture_at(search, whole, i));
    return count;
}

static capture first_match(lua_State *L, matcher *search) {
    lua_settop(L, 3);
    evecs__lua_matcher_open(L, search, SUBJECT, PATTERN, true);
    size_t length = (size_t)(search->end - search->text), start = start_at(L, 3, length);
    return start > length ? (capture){0} : evecs__lua_search(search, search->text + start, NULL);
}

static int no_match(lua_State *L) {
    lua_pushnil(L);
    return 1;
}

static int match(lua_State *L) {
    matcher search;
    capture whole = first_match(L, &search);
    return whole.start ? push_captures(L, &search, whole) : no_match(L);
}

static bool is_plain(const char *pattern, size_t length) {
    for (const char *at = pattern; at < pattern + length; at += strlen(at) + 1)
        if (strpbrk(at, "^$*+?.([%-")) return false;
    return true;
}

static int find(lua_State *L) {
    size_t length, pattern_length;
    const char *text = luaL_checklstring(L, SUBJECT, &length);
    const char *pattern = luaL_checklstring(L, PATTERN, &pattern_length);
    matcher search;
    search.capture_count = 0;
    capture whole = {NULL, NULL};
    if (lua_toboolean(L, 4) || is_plain(pattern, pattern_length)) {
        size_t start = start_at(L, 3, length);
        if (start > length) return no_match(L);
        whole.start = memmem(text + start, length - start, pattern, pattern_length);
        if (whole.start) whole.end = whole.start + pattern_length;
        spend(L, ((whole.start ? (size_t)(whole.end - text) : length) - start) / BYTES_PER_STEP);
    } else {
        whole = first_match(L, &search);
    }
    if (!whole.start) return no_match(L);
    lua_pushinteger(L, whole.start - text + 1);
    lua_pushinteger(L, whole.end - text);
    return 2 + (search.capture_count ? push_captures(L, &search, whole) : 0);
}

// Upvalues: the text, the pattern, where to go on, and whether a match ended there.
static int next_match(lua_State *L) {
    matcher search;
    evecs__lua_matcher_open(L, &search, lua_upvalueindex(SUBJECT), lua_upvalueindex(PATTERN),
                            false);
    lua_Integer start = lua_tointeger(L, lua_upvalueindex(3));
    if (start > search.end - search.text) return 0;
    const char *from = search.text + start;
    capture whole =
        evecs__lua_search(&search, from, lua_toboolean(L, lua_upvalueindex(4)) ? from : NULL);
    if (!whole.start) return 0;
    lua_pushinteger(L, whole.end - search.text);
    lua_replace(L, lua_upvalueindex(3));
    lua_pushboolean(L, true);
    lua_replace(L, lua_upvalueindex(4));
    return push_captures(L, &search, whole);
}

static int gmatch(lua_State *L) {
    size_t length;
    luaL_checklstring(L, SUBJECT, &length);
    luaL_checkstring(L, PATTERN);
    size_t start = start_at(L, 3, length);
    lua_settop(L, PATTERN);
    lua_pushinteger(L, (lua_Integer)start);
    lua_pushboolean(L, false);
    lua_pushcclosure(L, next_match, 4);
    return 1;
}

enum { REPLACEMENT = 3 };

static void add_template(luaL_Buffer *result, const matcher *search, capture whole) {
    lua_State *L = result->L;
    size_t length;
    const char *at = lua_tolstring(L, REPLACEMENT, &length), *end = at + length;
    spend(L, length / ITEMS_PER_STEP);
    for (; at < end; at++) {
        if (*at != '%' || *++at == '%') {
            luaL_addchar(result, *at);
            continue;
        }
        int number = *at - '0';
        if (!isdigit((unsigned char)*at))
            evecs__lua_raise(L, "invalid use of '%%' in replacement string");
        if (number > 1 && number > search->capture_count)
            evecs__lua_raise(L, "invalid capture index %%%d in replacement string", number);
        push_capture(L, search, number ? capture_at(search, whole, number - 1) : whole);
        luaL_addvalue(result);
    }
}

static void add_replacement(luaL_Buffer *result, const matcher *search, capture whole) {
    lua_State *L = result->L;
    if (lua_isstring(L, REPLACEMENT)) {
        add_template(result, search, whole);
        return;
    }
    if (lua_istable(L, REPLACEMENT)) {
        push_capture(L, search, capture_at(search, whole, 0));
        lua_gettable(L, REPLACEMENT);
    } else {
        lua_pushvalue(L, REPLACEMENT);
        lua_call(L, push_captures(L, search, whole), 1);
    }
    if (!lua_toboolean(L, -1)) {
        lua_pop(L, 1);
        push_capture(L, search, whole);
    }
    if (!lua_isstring(L, -1))
        evecs__lua_raise(L, "invalid replacement value (a %s)", luaL_typename(L, -1));
    luaL_addvalue(result);
}

static int gsub(lua_State *L) {
    luaL_argexpected(L,
                     lua_isstring(L, REPLACEMENT) || lua_istable(L, REPLACEMENT) ||
                         lua_isfunction(L, REPLACEMENT),
                     REPLACEMENT, "string/function/table");
    lua_Integer most = luaL_optinteger(L, 4, LUA_MAXINTEGER), count = 0;
    matcher search;
    evecs__lua_matcher_open(L, &search, SUBJECT, PATTERN, true);
    if (search.anchored && most > 1) most = 1;
    luaL_Buffer result;
    luaL_buffinit(L, &result);
    const char *copied = search.text;
    for (; count < most; count++) {
        capture whole = evecs__lua_search(&search, copied, count ? copied : NULL);
        if (!whole.start) break;
        spend(L, 1);
        luaL_addlstring(&result, copied, (size_t)(whole.start - copied));
        add_replacement(&result, &search, whole);
        copied = whole.end;
    }
    luaL_addlstring(&result, copied, (size_t)(search.end - copied));
    luaL_pushresult(&result);
    lua_pushinteger(L, count);
    return 2;
}

void evecs__lua_open_strings(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"find", find}, {"match", match}, {"gmatch", gmatch}, {"gsub", gsub}, {NULL, NULL}};
    lua_getglobal(L, "string");
    luaL_setfuncs(L, functions, 0);
    lua_pop(L, 1);
}
