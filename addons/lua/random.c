// math.random. Its state starts again from the mod's seed and the tick whenever the clock has
// moved, so that one more draw shifts no later tick's.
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

// Saved games depend on these values.
typedef enum part { STARTING, LOADING, IN_TICK, BETWEEN_TICKS, MIGRATING } part;

static uint64_t first_state(uint64_t seed, uint64_t tick, part when, stream which) {
    return mix(mix(seed, tick), (uint64_t)when * STREAMS + which);
}

// A live world and a restarted one run these a different number of times, so no clock has a say.
static void start_from(randomness *random, uint64_t seed) {
    random->seed = seed;
    random->loading = first_state(seed, 0, LOADING, MAIN_STREAM);
    random->starting = first_state(seed, 0, STARTING, MAIN_STREAM);
    random->migrating = first_state(seed, 0, MIGRATING, MAIN_STREAM);
}

static uint64_t seed_by_name(const script *self) {
    uint64_t seed = self->runtime->seed;
    for (const char *letter = self->name; *letter; letter++)
        seed = mix(seed, (unsigned char)*letter);
    return seed;
}

// A save may bring another seed to mods that have drawn nothing, and so are not restarted.
void evecs__lua_follow_seed(script *self) {
    if (self->random.world_seed == self->runtime->seed || self->random.own_seed) return;
    self->random.world_seed = self->runtime->seed;
    start_from(&self->random, seed_by_name(self));
}

static uint64_t *current_state(script *self) {
    self->runtime->has_drawn = true;
    evecs__lua_follow_seed(self);
    stream which = self->invocation->stream;
    if (self->runtime->aside && which == MAIN_STREAM) return self->runtime->aside;
    randomness *random = &self->random;
    evecs_clock now = evecs_clock_of(self->world);
    // Code in another language is starting, and has set this listener off.
    if (now.starting && which == MAIN_STREAM) return &random->starting;
    part when = now.ticking ? IN_TICK : BETWEEN_TICKS;
    uint64_t moment = 2 * now.tick + !now.ticking; // 0 is none, as ticks count from 1
    if (moment != random->moment || now.restores != random->restores) {
        random->moment = moment;
        random->restores = now.restores;
        random->frame = first_state(random->seed, now.tick, when, FRAME_STREAM);
        random->dry = first_state(random->seed, now.tick, when, DRY_STREAM);
        random->play = NULL;
    }
    if (which != MAIN_STREAM) return which == FRAME_STREAM ? &random->frame : &random->dry;
    if (!random->play) random->play = evecs__lua_play_stream(self, seed_by_name(self));
    play_stream *play = random->play;
    if (play->moment != moment) {
        play->moment = moment;
        play->state =
            first_state(random->own_seed ? random->seed : play->seed, now.tick, when, MAIN_STREAM);
    }
    return &play->state;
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
    if (is_loading(self)) {
        start_from(&self->random, seed);
        self->random.own_seed = true;
    }
    *current_state(self) = seed;
    return 0;
}

void evecs__lua_open_random(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"random", random_number}, {"randomseed", set_seed}, {NULL, NULL}};
    script *self = script_of(L);
    self->random.world_seed = self->runtime->seed;
    start_from(&self->random, seed_by_name(self));
    lua_getglobal(L, "math");
    luaL_setfuncs(L, functions, 0);
    lua_pop(L, 1);
}
