// The functions of `evecs` for component types, the clock and mods.
#include "addons/lua/api/api.h"

// Converts a component's default once the engine has laid the component out.
typedef struct default_maker {
    scratch memory;
    int table;
    const char *name;
    const evecs_type *type;
    void *value;
    bool failed;
} default_maker;

// Returns the scratch's slot, which the value's strings and lists need.
static int fill_default(lua_State *L) {
    default_maker *maker = lua_touserdata(L, 1);
    open_scratch(L, &maker->memory);
    evecs__lua_fill(&maker->memory, 2, maker->type, maker->value, &(trail){NULL, maker->name, 0});
    return 1;
}

static bool make_default(const evecs_type *type, void *value, void *user) {
    default_maker *maker = user;
    lua_State *L = maker->memory.L;
    maker->type = type;
    maker->value = value;
    lua_pushcfunction(L, fill_default);
    lua_pushlightuserdata(L, maker);
    lua_pushvalue(L, maker->table);
    script_of(L)->drafting = maker->name;
    maker->failed = lua_pcall(L, 2, 1, 0) != LUA_OK;
    script_of(L)->drafting = NULL;
    return !maker->failed;
}

static void take_options(lua_State *L, int index, const char *const *keys) {
    lua_settop(L, index);
    if (lua_isnil(L, index)) {
        lua_newtable(L);
        lua_replace(L, index);
    }
    evecs__lua_check_options(L, index, keys);
}

void evecs__lua_formerly(lua_State *L, evecs_id id, const char *const *names) {
    for (; names && *names && !in_dry_run(L); names++)
        ENGINE(L, evecs_formerly(world_of(L), id, *names) == EVECS_OK);
}

static int register_component(lua_State *L, int options, evecs_component_desc *desc,
                              const default_maker *maker) {
    desc->transient = evecs__lua_flag_option(L, options, "transient");
    desc->request = evecs__lua_flag_option(L, options, "request");
    const char *const *formerly = evecs__lua_names_option(L, options, "formerly");
    evecs_id id;
    ENGINE(L,
           (id = evecs_component(world_of(L), desc)) || in_dry_run(L) || (maker && maker->failed));
    if (maker && maker->failed) return lua_error(L);
    evecs__lua_formerly(L, id, formerly);
    push_id(L, id);
    return 1;
}

static int api_component(lua_State *L) {
    evecs_component_desc desc = {.name = evecs__lua_text(L, 1, "the name")};
    if (lua_type(L, 2) != LUA_TSTRING)
        evecs__lua_raise(
            L, "the members must be a string such as \"x: f32, y: f32\"; with none, use evecs.tag");
    desc.declaration = evecs__lua_text(L, 2, "the members");
    take_options(L, 3, EVECS_NAMES("default", "transient", "request", "formerly"));
    default_maker maker = {.memory.L = L, .name = desc.name};
    maker.table = evecs__lua_option(L, 3, "default", LUA_TTABLE);
    desc.make_default = maker.table ? make_default : NULL;
    desc.user = &maker;
    return register_component(L, 3, &desc, &maker);
}

static int api_tag(lua_State *L) {
    evecs_component_desc desc = {.name = evecs__lua_text(L, 1, "the name")};
    take_options(L, 2, EVECS_NAMES("transient", "request", "formerly"));
    return register_component(L, 2, &desc, NULL);
}

static int api_link(lua_State *L) {
    const char *name = evecs__lua_text(L, 1, "the name");
    take_options(L, 2, EVECS_NAMES("cleanup", "formerly"));
    evecs_cleanup cleanup = (evecs_cleanup)evecs__lua_choice_option(L, 2, "cleanup", CLEANUP_NAMES);
    const char *const *formerly = evecs__lua_names_option(L, 2, "formerly");
    evecs_id id;
    ENGINE(L, (id = evecs_link(world_of(L), name, cleanup)) || in_dry_run(L));
    evecs__lua_formerly(L, id, formerly);
    push_id(L, id);
    return 1;
}

static int api_tick(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)evecs_clock_of(world_of(L)).tick);
    return 1;
}

static void set_number(lua_State *L, const char *key, double value) {
    lua_pushnumber(L, value);
    lua_setfield(L, -2, key);
}

static int api_clock(lua_State *L) {
    evecs_clock now = evecs_clock_of(world_of(L));
    lua_createtable(L, 0, 5);
    api_tick(L);
    lua_setfield(L, -2, "tick");
    set_number(L, "tick_rate", now.tick_rate);
    set_number(L, "speed", now.speed);
    set_number(L, "alpha", now.alpha);
    set_flag(L, "paused", now.paused);
    return 1;
}

static int api_pause(lua_State *L) {
    luaL_checktype(L, 1, LUA_TBOOLEAN);
    ENGINE(L, evecs_pause(world_of(L), lua_toboolean(L, 1)) == EVECS_OK);
    return 0;
}

static int api_set_speed(lua_State *L) {
    double speed = luaL_checknumber(L, 1);
    ENGINE(L, evecs_set_speed(world_of(L), speed) == EVECS_OK);
    return 0;
}

static int api_mods(lua_State *L) {
    lua_newtable(L);
    evecs_mod_info mod;
    for (size_t i = 0; (mod = evecs_mod_at(world_of(L), i)).name; i++)
        set_text(L, mod.name, mod.version);
    return 1;
}

static int api_unload(lua_State *L) {
    const char *name = evecs__lua_text(L, 1, "the mod's name");
    if (!in_dry_run(L)) ENGINE(L, evecs_mods_unload(world_of(L), name) == EVECS_OK);
    return 0;
}

const luaL_Reg evecs__lua_world[] = {API(component), API(tag),   API(link),      API(tick),
                                     API(clock),     API(pause), API(set_speed), API(mods),
                                     API(unload),    {0}};
