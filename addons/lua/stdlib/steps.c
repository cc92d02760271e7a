// Compiling Lua text so that it counts its own steps.
//
// A count hook would slow every instruction. Instead, each loop and function gets a statement of
// two instructions, which needs no local and adds no line. It moves one upvalue along a chain of
// tables, and the last of those pays for the round from its __index. Past the limit that raises
// every time, so the code around a pcall, a coroutine or a __close cannot go on either.
#include "addons/lua/stdlib/library.h"

#include <ctype.h>

enum { STEPS_PER_ROUND = 64 };

#define RESERVED "evecs__"

// The text becomes the body of a function whose first upvalue is evecs__step.
static const char plain_opening[] = "local evecs__step return function(...)";
static const char require_opening[] = "local evecs__step, require = nil, ... return function(...)";
static const char step[] = " evecs__step = evecs__step.next; ";

static const char counter_key; // in the registry: a function with the upvalue that all code shares

// Its upvalue is the first table of the chain.
static int pay_for_round(lua_State *L) {
    spend(L, STEPS_PER_ROUND);
    lua_pushvalue(L, lua_upvalueindex(1));
    return 1;
}

void evecs__lua_open_steps(lua_State *L) {
    if (luaL_loadstring(L, "") != LUA_OK) lua_error(L);
    int counter = lua_gettop(L), metatable = counter + 1;
    lua_newtable(L);
    lua_newtable(L);
    lua_pushvalue(L, metatable);
    lua_setmetatable(L, -2);
    for (int i = 1; i < STEPS_PER_ROUND; i++) {
        lua_createtable(L, 0, 1);
        lua_insert(L, -2);
        lua_setfield(L, -2, "next");
    }
    lua_pushvalue(L, -1);
    lua_setupvalue(L, counter, 1);
    lua_pushcclosure(L, pay_for_round, 1);
    lua_setfield(L, metatable, "__index");
    lua_pop(L, 1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &counter_key);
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

// Whether the body that starts at `at` has a token that can start a call's arguments. If not, it
// cannot recurse by name, and need not count.
static bool may_call(const char *at, const char *end) {
    for (int depth = 1; depth > 0;) {
        const char *after = skip_token(at, end);
        if (strchr("({\"'", *at) || (*at == '[' && after > at + 1)) return true;
        depth += token_is(at, after, "if") + token_is(at, after, "do") - token_is(at, after, "end");
        at = after;
    }
    return false;
}

static void push_counting_source(lua_State *L, const char *opening, const char *at, const char *end,
                                 const char *chunk_name) {
    luaL_Buffer source;
    luaL_buffinit(L, &source);
    luaL_addstring(&source, opening);
    luaL_addstring(&source, step);
    bool in_parameters = false;
    for (const char *after; at < end; at = after) {
        after = skip_token(at, end);
        if (*at == *RESERVED && strncmp(at, RESERVED, strlen(RESERVED)) == 0)
            evecs__lua_raise(L, "%s: names that start with " RESERVED " are reserved",
                             chunk_name + strspn(chunk_name, "@="));
        if (token_is(at, after, "goto")) luaL_addstring(&source, step);
        luaL_addlstring(&source, at, (size_t)(after - at));
        bool body_starts = in_parameters && *at == ')';
        if ((body_starts && may_call(after, end)) || token_is(at, after, "do") ||
            token_is(at, after, "repeat"))
            luaL_addstring(&source, step);
        in_parameters = (in_parameters && !body_starts) || token_is(at, after, "function");
    }
    luaL_addstring(&source, "\nend");
    luaL_pushresult(&source);
}

// Lua shows only the number of the first byte of what was pasted from a web page.
static void raise_syntax_error(lua_State *L, const char *chunk_name) {
    const char *symbol = *chunk_name == '@' ? strstr(lua_tostring(L, -1), "near '<\\") : NULL;
    if (symbol && strtol(symbol + strlen("near '<\\"), NULL, 10) > 127)
        lua_pushfstring(L,
                        "%s; outside strings and comments Lua takes only ASCII, so look for a "
                        "curly quote, a no-break space or an accent",
                        lua_tostring(L, -1));
    lua_error(L);
}

void evecs__lua_compile(lua_State *L, const char *text, size_t length, const char *chunk_name,
                        const char *mode, int globals, int require) {
    int result = lua_gettop(L) + 1;
    // First as it stands, for errors in the author's own words.
    if (luaL_loadbufferx(L, text, length, chunk_name, *text == *LUA_SIGNATURE ? "t" : mode))
        raise_syntax_error(L, chunk_name);
    lua_pop(L, 1);
    push_counting_source(L, require ? require_opening : plain_opening, text, text + length,
                         chunk_name);
    if (luaL_loadbufferx(L, lua_tostring(L, result), (size_t)lua_rawlen(L, result), chunk_name,
                         "t"))
        lua_error(L);
    if (globals) {
        lua_pushvalue(L, globals);
        lua_setupvalue(L, -2, 1);
    }
    if (require) lua_pushvalue(L, require);
    lua_call(L, require != 0, 1);
    lua_replace(L, result);
    lua_rawgetp(L, LUA_REGISTRYINDEX, &counter_key);
    lua_upvaluejoin(L, result, 1, -1, 1);
    lua_pop(L, 1);
}
