// math.random and math.randomseed.
#include "addons/lua/stdlib/library.h"

int evecs__lua_random(lua_State *L) {
    int arguments = lua_gettop(L);
    uint64_t *state = evecs__lua_random_state(script_of(L));
    if (arguments == 0) {
        lua_pushnumber(L, (double)(draw(state) >> 11) * 0x1p-53);
        return 1;
    }
    if (arguments > 2) evecs__lua_raise(L, "wrong number of arguments");
    lua_Integer least = arguments == 2 ? luaL_checkinteger(L, 1) : 1;
    lua_Integer most = luaL_checkinteger(L, arguments);
    bool any_integer = arguments == 1 && most == 0;
    luaL_argcheck(L, any_integer || least <= most, 1, "interval is empty");
    uint64_t span = (uint64_t)most - (uint64_t)least, offset;
    do offset = draw(state) >> (63 - evecs_highest_bit(span | 1));
    while (offset > span);
    uint64_t number = (uint64_t)least + offset;
    lua_pushinteger(L, (lua_Integer)number);
    return 1;
}

// The state from which draw() gives `bits`. The factors are the inverses of its own.
static uint64_t state_before(uint64_t bits) {
    bits = (bits ^ (bits >> 31) ^ (bits >> 62)) * 0x319642b2d24d8ec3U;
    bits = (bits ^ (bits >> 27) ^ (bits >> 54)) * 0x96de1b173f119089U;
    return (bits ^ (bits >> 30) ^ (bits >> 60)) - 0x9e3779b97f4a7c15U;
}

int evecs__lua_randomseed(lua_State *L) {
    script *self = script_of(L);
    uint64_t first = 0, second;
    if (lua_isnone(L, 1)) {
        // Lua would take the time of day. This gives the seed of the stream as it stands.
        second = state_before(*evecs__lua_random_state(self)) ^ draw(&(uint64_t){first});
    } else {
        first = (uint64_t)luaL_checkinteger(L, 1);
        second = (uint64_t)luaL_optinteger(L, 2, 0);
        evecs__lua_reseed(self, mix(first, second));
    }
    lua_pushinteger(L, (lua_Integer)first);
    lua_pushinteger(L, (lua_Integer)second);
    return 2;
}
