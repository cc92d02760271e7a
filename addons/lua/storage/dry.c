// Takes back what a dry run's listener has written to evecs.storage.
//
// Storage is plain tables, which a mod may hold in any variable, so no metamethod sees a write. A
// hook does, which is set only during a dry run of a mod that uses storage. It notes the old value
// of each key that is assigned in any older table. Only then is it asked which of them are storage.
#include "addons/lua/storage/opcodes.h"
#include "addons/lua/storage/storage.h"

// Storage with up to this many entries is searched each time. Of more, the answers are remembered.
enum { FEW_ENTRIES = 1000 };

// In the registry: the old values by table and key, the answers by table, and `writers` by
// function.
static const char journal_key, stored_key, writers_key;

static const char absent, metatable; // in the journal: a value for nil, and a key

typedef enum writer { RAWSET = 1, SETMETATABLE, INSERT, REMOVE, SORT, MOVE } writer;

void evecs__lua_open_dry_runs(lua_State *L) {
    static const char *const writers[] = {
        [RAWSET] = "rawset", "setmetatable", "insert", "remove", "sort", "move"};
    lua_newtable(L);
    for (writer each = RAWSET; each <= MOVE; each++, lua_pop(L, 1)) {
        lua_getglobal(L, each < INSERT ? LUA_GNAME : "table");
        lua_getfield(L, -1, writers[each]);
        lua_pushinteger(L, each);
        lua_rawset(L, -4);
    }
    lua_rawsetp(L, LUA_REGISTRYINDEX, &writers_key);
}

// The table under the key on top of the stack, which it replaces. It is made if need be.
static void find_table(lua_State *L, int holder) {
    lua_pushvalue(L, -1);
    if (lua_rawget(L, holder) != LUA_TTABLE) {
        lua_pop(L, 1);
        lua_newtable(L);
        lua_pushvalue(L, -2);
        lua_pushvalue(L, -2);
        lua_rawset(L, holder);
    }
    lua_remove(L, -2);
}

// As the journal has it.
static void push_current(lua_State *L, int table, int key) {
    if (lua_touserdata(L, key) != &metatable) {
        lua_pushvalue(L, key);
        if (lua_rawget(L, table) != LUA_TNIL) return;
        lua_pop(L, 1);
    } else if (lua_getmetatable(L, table)) {
        return;
    }
    lua_pushlightuserdata(L, (void *)&absent);
}

// Pops the key.
static void note(lua_State *L, int table) {
    int key = lua_gettop(L), journal = key + 1, entries = key + 2;
    script *self = script_of(L);
    if (lua_istable(L, table) && evecs__lua_object_number(L, table) <= self->dry_since &&
        !lua_isnil(L, key) && lua_rawequal(L, key, key)) {
        lua_pushlightuserdata(L, (void *)&journal_key);
        find_table(L, LUA_REGISTRYINDEX);
        lua_pushvalue(L, table);
        find_table(L, journal);
        lua_pushvalue(L, key);
        if (lua_rawget(L, entries) == LUA_TNIL) {
            lua_pushvalue(L, key);
            push_current(L, table, key);
            lua_rawset(L, entries);
        }
    }
    lua_settop(L, key - 1);
}

static void note_positions(lua_State *L, int table, lua_Integer first, uint64_t count) {
    for (uint64_t at = (uint64_t)first; count--; at++) {
        spend(L, 1);
        lua_pushinteger(L, (lua_Integer)at);
        note(L, table);
    }
}

// The table and the key are on top of the stack. An __newindex may pass it on to another table.
static void note_assignment(lua_State *L) {
    enum { LONGEST_CHAIN = 100 };
    int table = lua_gettop(L) - 1;
    for (int i = 0; i < LONGEST_CHAIN && lua_istable(L, table); i++) {
        lua_pushvalue(L, table + 1);
        note(L, table);
        if (luaL_getmetafield(L, table, "__newindex") == LUA_TNIL) return;
        lua_replace(L, table);
    }
}

static void note_library_call(lua_State *L, writer called, int arguments) {
    if (called == RAWSET || called == SETMETATABLE) {
        if (called == RAWSET) lua_pushvalue(L, 2);
        else lua_pushlightuserdata(L, (void *)&metatable);
        note(L, 1);
    } else if (called == MOVE) {
        lua_Integer first = lua_tointeger(L, 2), last = lua_tointeger(L, 3);
        int to = arguments >= 5 && !lua_isnil(L, 5) ? 5 : 1;
        if (first <= last)
            note_positions(L, to, lua_tointeger(L, 4), (uint64_t)last - (uint64_t)first + 1);
    } else if (lua_istable(L, 1)) {
        lua_Integer last = (lua_Integer)lua_rawlen(L, 1), first = called == SORT ? 1 : last;
        if (arguments == (called == INSERT ? 3 : 2) && lua_tointeger(L, 2) > 0)
            first = lua_tointeger(L, 2);
        if (first <= last + 1) note_positions(L, 1, first, (uint64_t)(last + 2 - first));
    }
}

static void hook(lua_State *L, lua_Debug *call);

// Each coroutine has a hook of its own.
static void watch(lua_State *thread) {
    if (thread) lua_sethook(thread, hook, LUA_MASKCOUNT | LUA_MASKCALL, 1);
}

static void note_call(lua_State *L, lua_Debug *call) {
    int arguments = lua_gettop(L), function = arguments + 1;
    lua_getinfo(L, "f", call);
    if (!lua_iscfunction(L, function)) return;
    watch(lua_tothread(L, 1));                                      // coroutine.resume and close
    if (lua_getupvalue(L, function, 1)) watch(lua_tothread(L, -1)); // coroutine.wrap
    lua_rawgetp(L, LUA_REGISTRYINDEX, &writers_key);
    lua_pushvalue(L, function);
    if (arguments && lua_rawget(L, -2) != LUA_TNIL)
        note_library_call(L, (writer)lua_tointeger(L, -1), arguments);
}

// Lua drops what it leaves on the stack.
static void hook(lua_State *L, lua_Debug *call) {
    if (!script_of(L)->dry_since) lua_sethook(L, NULL, 0, 0);
    else if (call->event != LUA_HOOKCOUNT) note_call(L, call);
    else if (push_assigned(L, call)) note_assignment(L);
}

void evecs__lua_guard_storage(lua_State *L) {
    script *self = script_of(L);
    if (!self->uses_storage || self->dry_since) return;
    self->dry_since = self->objects;
    watch(self->L);
    watch(L);
}

// Trades the values of a table for the journal's. It and its entries are on top of the stack.
static void exchange(lua_State *L) {
    int entries = lua_gettop(L), table = entries - 1, key = entries + 1, value = entries + 2;
    for (lua_pushnil(L); lua_next(L, entries); lua_settop(L, key)) {
        lua_pushvalue(L, key);
        push_current(L, table, key);
        lua_rawset(L, entries);
        lua_pushvalue(L, key);
        if (lua_touserdata(L, value) == &absent) lua_pushnil(L);
        else lua_pushvalue(L, value);
        if (lua_touserdata(L, key) == &metatable) lua_setmetatable(L, table);
        else lua_rawset(L, table);
    }
    evecs__lua_forget_keys(L, table);
}

// For the table under the top of the stack. Pushes it.
static int answer_in(lua_State *L, int stored) {
    lua_pushvalue(L, -2);
    return lua_rawget(L, stored);
}

// Pushes a table that has a number for each of the journal's that is storage, and else false.
static void push_stored(lua_State *L, int journal) {
    script *self = script_of(L);
    int old = lua_gettop(L) + 1, stored = old + 2;
    lua_pushlightuserdata(L, (void *)&stored_key);
    find_table(L, LUA_REGISTRYINDEX);
    bool known = self->stored_entries > FEW_ENTRIES;
    for (lua_pushnil(L); known && lua_next(L, journal); lua_pop(L, 2))
        known = answer_in(L, old) != LUA_TNIL;
    lua_settop(L, old);
    if (known) return;
    evecs__lua_push_storage(L);
    self->stored_entries = evecs__lua_push_reachable(L, old + 1);
    const int asked[] = {old, journal};
    for (size_t i = 0; i < 2; i++)
        for (lua_pushnil(L); lua_next(L, asked[i]); lua_pop(L, 2)) {
            // An old number is for a table that has left storage, and that nobody has asked about.
            if (answer_in(L, stored) != LUA_TNIL || lua_isinteger(L, -2)) continue;
            lua_pushvalue(L, -3);
            lua_pushboolean(L, false);
            lua_rawset(L, stored);
        }
    evecs__lua_push_weak_metatable(L, "k");
    lua_setmetatable(L, stored);
    lua_pushvalue(L, stored);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &stored_key);
}

// All is undone first, since what counts is what was in storage before.
void evecs__lua_undo_dry_run(script *self) {
    lua_State *L = self->L;
    if (!self->dry_since) return;
    self->dry_since = 0;
    lua_sethook(L, NULL, 0, 0);
    int journal = lua_gettop(L) + 1;
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &journal_key) == LUA_TTABLE) {
        int64_t steps = self->runtime->steps;
        self->unlimited = true;
        if (!lua_checkstack(L, LUA_MINSTACK)) abort();
        for (lua_pushnil(L); lua_next(L, journal); lua_pop(L, 1)) exchange(L);
        push_stored(L, journal);
        int stored = lua_gettop(L);
        for (lua_pushnil(L); lua_next(L, journal); lua_pop(L, 1)) {
            bool is_storage = answer_in(L, stored) == LUA_TNUMBER;
            lua_pop(L, 1);
            if (!is_storage) exchange(L);
        }
        lua_pushnil(L);
        lua_rawsetp(L, LUA_REGISTRYINDEX, &journal_key);
        self->unlimited = false;
        self->runtime->steps = steps;
    }
    lua_settop(L, journal - 1);
}
