// math.random. Its state restarts from the seed, the mod's name and the tick whenever the clock has
// moved, so a run goes on the same after a reload, or after a save and a load, with nothing saved.
#include "script.h"

// splitmix64
static uint64_t draw(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

static uint64_t mix(uint64_t seed, uint64_t more) {
    uint64_t state = draw(&seed) ^ more;
    return draw(&state);
}

static uint64_t *current_state(script *self) {
    enum { LOADING = 1, IN_TICK, BETWEEN_TICKS };
    randomness *random = &self->random;
    evecs_clock now = evecs_clock_of(self->world);
    uint64_t part = self->invocation->loading ? LOADING : now.ticking ? IN_TICK : BETWEEN_TICKS;
    uint64_t tick = part == LOADING ? 0 : now.tick;
    if (tick != random->tick || part != random->part || now.restores != random->restores) {
        random->tick = tick;
        random->part = part;
        random->restores = now.restores;
        for (size_t i = 0; i < STREAMS; i++)
            random->state[i] = mix(mix(random->seed, tick), part * STREAMS + i);
    }
    return &random->state[self->invocation->stream];
}

static int random_number(lua_State *L) {
    int arguments = lua_gettop(L);
    uint64_t *state = current_state(script_of(L));
    if (arguments == 0) {
        lua_pushnumber(L, (double)(draw(state) >> 11) * 0x1p-53);
        return 1;
    }
    if (arguments > 2) evecs__lua_raise(L, "wrong number of arguments");
    lua_Integer least = arguments == 2 ? luaL_checkinteger(L, 1) : 1;
    lua_Integer most = luaL_checkinteger(L, arguments);
    bool any_integer = arguments == 1 && most == 0;
    luaL_argcheck(L, any_integer || least <= most, arguments, "interval is empty");
    uint64_t span = (uint64_t)most - (uint64_t)least, offset;
    do offset = draw(state) >> __builtin_clzll(span | 1);
    while (offset > span);
    uint64_t number = (uint64_t)least + offset;
    lua_pushinteger(L, (lua_Integer)number);
    return 1;
}

static int set_seed(lua_State *L) {
    script *self = script_of(L);
    if (lua_isnone(L, 1)) return 0; // Lua would take the time of day
    uint64_t seed = mix((uint64_t)luaL_checkinteger(L, 1), (uint64_t)luaL_optinteger(L, 2, 0));
    *current_state(self) = seed;
    if (self->invocation->loading) self->random.seed = seed;
    return 0;
}

void evecs__lua_open_random(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"random", random_number}, {"randomseed", set_seed}, {NULL, NULL}};
    script *self = script_of(L);
    self->random.seed = self->runtime->desc.seed;
    for (const char *letter = self->mod->name; *letter; letter++)
        self->random.seed = mix(self->random.seed, (unsigned char)*letter);
    lua_getglobal(L, "math");
    luaL_setfuncs(L, functions, 0);
    lua_pop(L, 1);
}
