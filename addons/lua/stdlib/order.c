// pairs, next and table.sort, in an order that is the same in every run. Lua's own depend on
// addresses and on the time of day.
#include "addons/lua/stdlib/library.h"

#include <stdlib.h>

// A table's keys in order. Its user value is a table that holds them.
typedef struct snapshot {
    size_t next, count;
    ordered_key keys[];
} snapshot;

static const char traversals_key; // in the registry: the snapshot that `next` has of each table

ordered_key evecs__lua_ordered_key(lua_State *L, int index) {
    ordered_key made = {.rank = OBJECT};
    int type = lua_type(L, index);
    if (type == LUA_TSTRING) {
        made.rank = TEXT;
        made.text = lua_tolstring(L, index, &made.length);
    } else if (type == LUA_TNUMBER) {
        int whole;
        made.integer = lua_tointegerx(L, index, &whole);
        made.rank = !whole ? FLOAT : made.integer > 0 ? POSITION : OTHER_INTEGER;
        if (!whole) made.number = lua_tonumber(L, index);
    } else if (type == LUA_TBOOLEAN) {
        made = (ordered_key){.rank = BOOLEAN, .integer = lua_toboolean(L, index)};
    } else {
        made.integer = (int64_t)evecs__lua_object_number(L, index);
        if (!made.integer)
            made = (ordered_key){.rank = ADDRESS, .integer = (intptr_t)lua_topointer(L, index)};
    }
    return made;
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

int evecs__lua_compare_keys(const void *first, const void *second) {
    const ordered_key *a = first, *b = second;
    if (a->rank != b->rank) return COMPARE(a->rank, b->rank);
    if (a->rank == FLOAT) return COMPARE(a->number, b->number);
    if (a->rank != TEXT) return COMPARE(a->integer, b->integer);
    int order = memcmp(a->text, b->text, a->length < b->length ? a->length : b->length);
    return order ? order : COMPARE(a->length, b->length);
}

// Of the table in the first argument. `sequence` says whether the keys are 1 to their count.
static size_t count_keys(lua_State *L, bool *sequence) {
    size_t count = 0;
    uint64_t highest = 0;
    for (lua_pushnil(L); lua_next(L, 1); lua_pop(L, 1), count++) {
        uint64_t index = lua_isinteger(L, -2) ? (uint64_t)lua_tointeger(L, -2) - 1 : UINT64_MAX;
        if (index > highest) highest = index;
    }
    spend(L, count / ITEMS_PER_STEP);
    *sequence = highest < count || count == 0;
    return count;
}

static snapshot *push_snapshot(lua_State *L, size_t count) {
    snapshot *made = lua_newuserdatauv(L, sizeof *made + count * sizeof(ordered_key), 1);
    lua_createtable(L, (int)count, 0);
    made->next = made->count = 0;
    for (lua_pushnil(L); made->count < count && lua_next(L, 1); made->count++) {
        made->keys[made->count] = evecs__lua_ordered_key(L, -2);
        made->keys[made->count].slot = (uint32_t)made->count + 1;
        lua_pop(L, 1);
        lua_pushvalue(L, -1);
        lua_rawseti(L, -3, (lua_Integer)made->count + 1);
    }
    // The last key is still on the stack, unless the collector emptied a weak table meanwhile.
    if (made->count == count) lua_pop(L, 1);
    lua_setiuservalue(L, -2, 1);
    qsort(made->keys, made->count, sizeof(ordered_key), evecs__lua_compare_keys);
    return made;
}

// Returns the snapshot's next key that the table still has, and its value.
static int step_snapshot(lua_State *L, int table, int index) {
    snapshot *keys = lua_touserdata(L, index);
    lua_getiuservalue(L, index, 1);
    for (; keys->next < keys->count; lua_pop(L, 2)) {
        lua_rawgeti(L, -1, keys->keys[keys->next++].slot);
        lua_pushvalue(L, -1);
        if (lua_rawget(L, table) != LUA_TNIL) return 2;
    }
    lua_pushnil(L);
    return 1;
}

static int step_pairs(lua_State *L) {
    return step_snapshot(L, lua_upvalueindex(1), lua_upvalueindex(2));
}

// Needs no snapshot: the upvalues are the table and its length.
static int step_sequence(lua_State *L) {
    lua_Integer count = lua_tointeger(L, lua_upvalueindex(2)), at = lua_tointeger(L, 2);
    for (; at < count; lua_pop(L, 2)) {
        lua_pushinteger(L, ++at);
        if (lua_rawgeti(L, lua_upvalueindex(1), at) != LUA_TNIL) return 2;
    }
    lua_pushnil(L);
    return 1;
}

static int pairs(lua_State *L) {
    luaL_checkany(L, 1);
    if (luaL_getmetafield(L, 1, "__pairs") != LUA_TNIL) {
        lua_pushvalue(L, 1);
        lua_call(L, 1, 3);
        return 3;
    }
    luaL_checktype(L, 1, LUA_TTABLE);
    bool sequence;
    size_t count = count_keys(L, &sequence);
    lua_pushvalue(L, 1);
    if (sequence) lua_pushinteger(L, (lua_Integer)count);
    else push_snapshot(L, count);
    lua_pushcclosure(L, sequence ? step_sequence : step_pairs, 2);
    lua_pushvalue(L, 1);
    lua_pushnil(L);
    return 3;
}

static int first_entry(lua_State *L) {
    lua_pushinteger(L, 1);
    if (lua_rawgeti(L, 1, 1) != LUA_TNIL) return 2;
    lua_pushnil(L);
    int least = lua_gettop(L);
    ordered_key least_key = {0};
    size_t count = 0;
    for (lua_pushnil(L); lua_next(L, 1); lua_pop(L, 1)) {
        ordered_key each = evecs__lua_ordered_key(L, -2);
        if (count++ > 0 && evecs__lua_compare_keys(&each, &least_key) > 0) continue;
        least_key = each;
        lua_copy(L, -2, least);
    }
    spend(L, count / ITEMS_PER_STEP);
    if (count == 0) return 1;
    lua_pushvalue(L, least);
    lua_rawget(L, 1);
    return 2;
}

static int next(lua_State *L) {
    enum { TABLE = 1, PREVIOUS, TRAVERSALS, SNAPSHOT };
    luaL_checktype(L, TABLE, LUA_TTABLE);
    lua_settop(L, PREVIOUS);
    lua_rawgetp(L, LUA_REGISTRYINDEX, &traversals_key);
    lua_pushvalue(L, TABLE);
    if (lua_isnil(L, PREVIOUS)) {
        lua_pushnil(L);
        lua_rawset(L, TRAVERSALS);
        return first_entry(L);
    }
    lua_rawget(L, TRAVERSALS);
    ordered_key previous = evecs__lua_ordered_key(L, PREVIOUS);
    snapshot *keys = lua_touserdata(L, SNAPSHOT);
    if (!keys || !keys->next ||
        evecs__lua_compare_keys(&keys->keys[keys->next - 1], &previous) != 0) {
        bool sequence;
        lua_pop(L, 1);
        keys = push_snapshot(L, count_keys(L, &sequence));
        while (keys->next < keys->count &&
               evecs__lua_compare_keys(&keys->keys[keys->next], &previous) <= 0)
            keys->next++;
        lua_pushvalue(L, TABLE);
        lua_pushvalue(L, SNAPSHOT);
        lua_rawset(L, TRAVERSALS);
    }
    if (step_snapshot(L, TABLE, SNAPSHOT) == 2) return 2;
    lua_pushvalue(L, TABLE);
    lua_pushnil(L);
    lua_rawset(L, TRAVERSALS);
    return 1;
}

// ---- A merge sort, which is stable and needs no random pivot. It sorts the positions of a copy.

enum { LIST = 1, LESS, ITEMS };

static bool comes_before(lua_State *L, bool custom, uint32_t a, uint32_t b) {
    if (custom) lua_pushvalue(L, LESS);
    lua_rawgeti(L, ITEMS, a);
    lua_rawgeti(L, ITEMS, b);
    if (custom) lua_call(L, 2, 1);
    bool before = custom ? lua_toboolean(L, -1) : lua_compare(L, -2, -1, LUA_OPLT);
    lua_pop(L, custom ? 1 : 2);
    return before;
}

static void merge_sort(lua_State *L, bool custom, uint32_t *order, uint32_t *spare, size_t count) {
    if (count < 2) return;
    size_t half = count / 2;
    merge_sort(L, custom, order, spare, half);
    merge_sort(L, custom, order + half, spare, count - half);
    spend(L, count / ITEMS_PER_STEP);
    memcpy(spare, order, half * sizeof *order);
    for (size_t left = 0, right = half; left < half;) {
        uint32_t *to = &order[left + right - half];
        bool from_right = right < count && comes_before(L, custom, order[right], spare[left]);
        *to = from_right ? order[right++] : spare[left++];
    }
}

static int sort(lua_State *L) {
    bool handle = lua_isuserdata(L, LIST), custom = !lua_isnoneornil(L, LESS);
    if (!handle) luaL_checktype(L, LIST, LUA_TTABLE);
    if (custom) luaL_checktype(L, LESS, LUA_TFUNCTION);
    lua_Integer count = luaL_len(L, LIST);
    if (count < 2) return 0;
    luaL_argcheck(L, count < INT32_MAX, LIST, "array too big");
    lua_settop(L, LESS);
    lua_createtable(L, (int)count, 0);
    uint32_t *order = lua_newuserdatauv(L, (size_t)(count + count / 2) * sizeof *order, 0);
    for (lua_Integer i = 1; i <= count; i++) {
        order[i - 1] = (uint32_t)i;
        lua_geti(L, LIST, i);
        lua_rawseti(L, ITEMS, i);
    }
    merge_sort(L, custom, order, order + count, (size_t)count);
    for (lua_Integer i = 1; i <= count; i++) {
        lua_rawgeti(L, ITEMS, order[i - 1]);
        lua_seti(L, LIST, i);
    }
    return 0;
}

void evecs__lua_open_order(lua_State *L) {
    lua_newtable(L);
    lua_createtable(L, 0, 1);
    set_text(L, "__mode", "k");
    lua_setmetatable(L, -2);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &traversals_key);
    lua_register(L, "pairs", pairs);
    lua_register(L, "next", next);
    lua_getglobal(L, "table");
    lua_pushcfunction(L, sort);
    lua_setfield(L, -2, "sort");
    lua_pop(L, 1);
}
