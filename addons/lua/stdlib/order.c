// pairs, next and table.sort, in an order that is the same in every run. Lua's own depend on
// addresses and on the time of day.
#include "addons/lua/stdlib/library.h"
#include <evecs/containers.h>

#include <stdlib.h>

// From here up, an integer may be a prefab's id, which differs from run to run.
#define PAST_POSITIONS (INT64_C(1) << 62)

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
        else if (made.integer >= PAST_POSITIONS)
            made.integer = (int64_t)evecs__lua_stand_in(script_of(L), (evecs_id)made.integer);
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

static inline int compare(const ordered_key *a, const ordered_key *b) {
    if (a->rank != b->rank) return COMPARE(a->rank, b->rank);
    if (a->rank == FLOAT) return COMPARE(a->number, b->number);
    if (a->rank != TEXT) return COMPARE(a->integer, b->integer);
    for (size_t i = 0; a->text != b->text && i < a->length && i < b->length; i++)
        if (a->text[i] != b->text[i]) return (unsigned char)a->text[i] - (unsigned char)b->text[i];
    return COMPARE(a->length, b->length);
}

int evecs__lua_compare_keys(const void *first, const void *second) {
    return compare(first, second);
}

// ---- next. Where the answer is not simply the following position, it looks in a snapshot of the
// table's keys. All traversals of a table share one: each drops it as it starts and as it ends.

// Its user value is a table that holds the keys.
typedef struct snapshot {
    size_t count, last; // the position of the key given last, which saves a search
    ordered_key keys[];
} snapshot;

enum { TABLE = 1, PREVIOUS, SNAPSHOT };

#define SNAPSHOTS lua_upvalueindex(1)   // by table
#define WEAK_VALUES lua_upvalueindex(2) // a metatable

static const char snapshots_key; // of SNAPSHOTS in the registry

void evecs__lua_forget_keys(lua_State *L, int table) {
    lua_rawgetp(L, LUA_REGISTRYINDEX, &snapshots_key);
    lua_pushvalue(L, table);
    lua_pushnil(L);
    lua_rawset(L, -3);
    lua_pop(L, 1);
}

// Pushes nil, which ends a traversal.
static int drop_snapshot(lua_State *L) {
    lua_pushvalue(L, TABLE);
    lua_pushnil(L);
    lua_rawset(L, SNAPSHOTS);
    lua_pushnil(L);
    return 1;
}

// Returns 0 if they are all positions up to `passed`.
static size_t count_keys(lua_State *L, lua_Integer passed) {
    size_t count = 0;
    bool more = passed == 0;
    for (lua_pushnil(L); lua_next(L, TABLE); lua_pop(L, 1), count++)
        more =
            more || !lua_isinteger(L, -2) || (uint64_t)lua_tointeger(L, -2) - 1 >= (uint64_t)passed;
    spend(L, count / ITEMS_PER_STEP);
    return more ? count : 0;
}

// For a few keys a Shell sort, since qsort's calls would take most of the loop's time.
static void sort_keys(ordered_key *keys, size_t count) {
    if (count > 256) {
        evecs_sort(keys, count, sizeof *keys, evecs__lua_compare_keys);
        return;
    }
    for (size_t gap = count; gap > 1;) {
        gap = gap / 3 | 1;
        for (size_t i = gap, to; i < count; i++) {
            ordered_key moved = keys[i];
            for (to = i; to >= gap && compare(&keys[to - gap], &moved) > 0; to -= gap)
                keys[to] = keys[to - gap];
            keys[to] = moved;
        }
    }
}

static snapshot *take_snapshot(lua_State *L, size_t count) {
    enum { HELD = SNAPSHOT + 1, KEY };
    lua_settop(L, PREVIOUS);
    snapshot *made = lua_newuserdatauv(L, sizeof *made + count * sizeof(ordered_key), 1);
    lua_createtable(L, (int)count, 0);
    size_t taken = 0; // fewer, if the collector has just emptied a weak table
    for (lua_pushnil(L); taken < count && lua_next(L, TABLE); taken++) {
        made->keys[taken] = evecs__lua_ordered_key(L, KEY);
        made->keys[taken].slot = (uint32_t)taken + 1;
        lua_copy(L, KEY, KEY + 1);
        lua_rawseti(L, HELD, (lua_Integer)taken + 1);
    }
    made->count = taken;
    made->last = 0;
    sort_keys(made->keys, taken);
    lua_settop(L, HELD);
    // A loop that breaks leaves its snapshot behind, which must keep no object alive.
    if (taken && made->keys[taken - 1].rank >= OBJECT) {
        lua_pushvalue(L, WEAK_VALUES);
        lua_setmetatable(L, HELD);
    }
    lua_setiuservalue(L, SNAPSHOT, 1);
    lua_pushvalue(L, TABLE);
    lua_pushvalue(L, SNAPSHOT);
    lua_rawset(L, SNAPSHOTS);
    return made;
}

static size_t position_after(const snapshot *of, const ordered_key *key) {
    if (of->count && compare(&of->keys[of->last], key) == 0) return of->last + 1;
    size_t low = 0;
    for (size_t high = of->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare(&of->keys[middle], key) <= 0) low = middle + 1;
        else high = middle;
    }
    return low;
}

// The first key from `position` on that the table still has, and its value.
static int entry_from(lua_State *L, snapshot *of, size_t position) {
    lua_getiuservalue(L, SNAPSHOT, 1);
    for (; position < of->count; position++, lua_pop(L, 2)) {
        of->last = position;
        lua_rawgeti(L, -1, of->keys[position].slot);
        lua_pushvalue(L, -1);
        if (lua_rawget(L, TABLE) != LUA_TNIL) return 2;
    }
    return drop_snapshot(L);
}

// For next(t), which mostly asks whether a table is empty: it sorts nothing.
static int least_entry(lua_State *L) {
    drop_snapshot(L);
    int least = lua_gettop(L);
    ordered_key least_key = {0};
    size_t count = 0;
    for (lua_pushnil(L); lua_next(L, TABLE); lua_pop(L, 1)) {
        ordered_key each = evecs__lua_ordered_key(L, -2);
        if (count++ > 0 && compare(&each, &least_key) > 0) continue;
        least_key = each;
        lua_copy(L, -2, least);
    }
    spend(L, count / ITEMS_PER_STEP);
    if (count == 0) return 1;
    lua_pushvalue(L, least);
    lua_rawget(L, TABLE);
    return 2;
}

static int next(lua_State *L) {
    luaL_checktype(L, TABLE, LUA_TTABLE);
    int type = lua_type(L, PREVIOUS);
    bool starts = type <= LUA_TNIL;
    lua_Integer position = type == LUA_TNUMBER ? lua_tointeger(L, PREVIOUS) : 0;
    if (position < 0 || position >= PAST_POSITIONS - 1) position = 0;
    if (position == 1) drop_snapshot(L); // not sooner, so that next(t) costs nothing
    if (starts || position) {
        lua_pushinteger(L, position + 1);
        if (lua_rawgeti(L, TABLE, position + 1) != LUA_TNIL) return 2;
    }
    if (type == LUA_TNONE) return least_entry(L);
    lua_settop(L, PREVIOUS);
    lua_pushvalue(L, TABLE);
    lua_rawget(L, SNAPSHOTS);
    snapshot *keys = starts ? NULL : lua_touserdata(L, SNAPSHOT);
    if (!keys) {
        size_t count = count_keys(L, position);
        if (count == 0) return drop_snapshot(L);
        keys = take_snapshot(L, count);
    }
    if (starts) return entry_from(L, keys, 0);
    ordered_key previous = evecs__lua_ordered_key(L, PREVIOUS);
    return entry_from(L, keys, position_after(keys, &previous));
}

static int three_results(lua_State *L, int status, lua_KContext context) {
    (void)L, (void)status, (void)context;
    return 3;
}

// Its upvalue is next.
static int pairs(lua_State *L) {
    luaL_checkany(L, 1);
    bool plain = luaL_getmetafield(L, 1, "__pairs") == LUA_TNIL;
    if (plain) lua_pushvalue(L, lua_upvalueindex(1));
    lua_pushvalue(L, 1);
    if (plain) lua_pushnil(L);
    else lua_callk(L, 1, 3, 0, three_results);
    return 3;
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
    memcpy(spare, order, half * sizeof *order);
    for (size_t left = 0, right = half; left < half;) {
        uint32_t *to = &order[left + right - half];
        bool from_right = right < count && comes_before(L, custom, order[right], spare[left]);
        *to = from_right ? order[right++] : spare[left++];
    }
}

int evecs__lua_sort(lua_State *L) {
    bool handle = lua_isuserdata(L, LIST), custom = !lua_isnoneornil(L, LESS);
    if (!handle) luaL_checktype(L, LIST, LUA_TTABLE);
    lua_Integer count = luaL_len(L, LIST);
    if (count < 2) return 0;
    luaL_argcheck(L, count < INT32_MAX, LIST, "array too big");
    if (custom) luaL_checktype(L, LESS, LUA_TFUNCTION);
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

void evecs__lua_push_weak_metatable(lua_State *L, const char *mode) {
    lua_createtable(L, 0, 1);
    set_text(L, "__mode", mode);
}

void evecs__lua_open_order(lua_State *L) {
    lua_newtable(L);
    evecs__lua_push_weak_metatable(L, "k");
    lua_setmetatable(L, -2);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &snapshots_key);
    evecs__lua_push_weak_metatable(L, "v");
    lua_pushcclosure(L, next, 2);
    lua_pushvalue(L, -1);
    lua_setglobal(L, "next");
    lua_pushcclosure(L, pairs, 1);
    lua_setglobal(L, "pairs");
}
