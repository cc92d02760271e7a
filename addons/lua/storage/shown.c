// What a test sees of its mod's storage. That is in another Lua state, so the test gets a copy. A
// write to it would be lost, and is an error once it differs from a twin.
#include "addons/lua/storage/storage.h"

static const char shown_key; // of a table with these two
enum { GIVEN = 1, TWIN };

static json_t *pack_item(lua_State *L, lua_Integer which) {
    int64_t steps = lift_limits(script_of(L));
    lua_rawgeti(L, -1, which);
    json_t *packed = evecs__lua_pack(L, lua_gettop(L), 0);
    lua_pop(L, 1);
    restore_limits(script_of(L), steps);
    return packed;
}

// Pushes that table, or nil. Returns whether it still shows `now`, which this steals.
static bool push_pair(lua_State *L, json_t *now) {
    bool any = lua_rawgetp(L, LUA_REGISTRYINDEX, &shown_key) == LUA_TTABLE;
    json_t *given = any ? pack_item(L, GIVEN) : NULL, *twin = any ? pack_item(L, TWIN) : NULL;
    bool written = any && !json_equal(given, twin), current = json_equal(now, twin);
    json_decref(given);
    json_decref(twin);
    json_decref(now);
    if (written)
        evecs__lua_raise(L, "the test has written to evecs.storage, which it can only read: fire "
                            "an event that makes the mod do that");
    return current;
}

void evecs__lua_check_shown_storage(lua_State *L) {
    push_pair(L, NULL);
    lua_pop(L, 1);
}

void evecs__lua_show_storage(lua_State *L) {
    if (!push_pair(L, evecs__lua_packed_storage(script_of(L)))) {
        lua_newtable(L);
        for (lua_Integer which = GIVEN; which <= TWIN; which++) {
            evecs__lua_push_unpacked(L, evecs__lua_packed_storage(script_of(L)));
            lua_rawseti(L, -2, which);
        }
        lua_pushvalue(L, -1);
        lua_rawsetp(L, LUA_REGISTRYINDEX, &shown_key);
    }
    lua_rawgeti(L, -1, GIVEN);
}
