// The functions of `evecs` for component types, the clock, mods and settings.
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
    evecs__lua_scratch_open(L, &maker->memory);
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
        ENGINE(L, evecs_formerly(script_of(L)->world, id, *names) == EVECS_OK);
}

static int register_component(lua_State *L, int options, evecs_component_desc *desc,
                              const default_maker *maker) {
    desc->transient = evecs__lua_flag_option(L, options, "transient");
    desc->request = evecs__lua_flag_option(L, options, "request");
    const char *const *formerly = evecs__lua_names_option(L, options, "formerly");
    evecs_id id;
    ENGINE(L, (id = evecs_component(script_of(L)->world, desc)) || in_dry_run(L) ||
                  (maker && maker->failed));
    if (maker && maker->failed) return lua_error(L);
    evecs__lua_formerly(L, id, formerly);
    push_id(L, id);
    return 1;
}

static int component(lua_State *L) {
    evecs_component_desc desc = {.name = evecs__lua_text(L, 1, "the name")};
    if (lua_type(L, 2) != LUA_TSTRING)
        evecs__lua_raise(
            L, "the members must be a string such as \"x: f32, y: f32\"; with none, use evecs.tag");
    desc.declaration = evecs__lua_text(L, 2, "the members");
    take_options(L, 3, EVECS_NAMES("default", "transient", "request", "formerly"));
    default_maker maker = {.memory.L = L, .name = desc.name};
    maker.table = evecs__lua_option(L, 3, "default", LUA_TTABLE);
    if (maker.table) {
        desc.make_default = make_default;
        desc.user = &maker;
    }
    return register_component(L, 3, &desc, &maker);
}

static int tag(lua_State *L) {
    evecs_component_desc desc = {.name = evecs__lua_text(L, 1, "the name")};
    take_options(L, 2, EVECS_NAMES("transient", "request", "formerly"));
    return register_component(L, 2, &desc, NULL);
}

static int add_link(lua_State *L) {
    const char *name = evecs__lua_text(L, 1, "the name");
    take_options(L, 2, EVECS_NAMES("cleanup", "formerly"));
    evecs_cleanup cleanup = (evecs_cleanup)evecs__lua_choice_option(L, 2, "cleanup", CLEANUP_NAMES);
    const char *const *formerly = evecs__lua_names_option(L, 2, "formerly");
    evecs_id id;
    ENGINE(L, (id = evecs_link(script_of(L)->world, name, cleanup)) || in_dry_run(L));
    evecs__lua_formerly(L, id, formerly);
    push_id(L, id);
    return 1;
}

static int tick(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)evecs_clock_of(script_of(L)->world).tick);
    return 1;
}

static void set_number(lua_State *L, const char *key, double value) {
    lua_pushnumber(L, value);
    lua_setfield(L, -2, key);
}

static int read_clock(lua_State *L) {
    evecs_clock now = evecs_clock_of(script_of(L)->world);
    lua_createtable(L, 0, 5);
    tick(L);
    lua_setfield(L, -2, "tick");
    set_number(L, "tick_rate", now.tick_rate);
    set_number(L, "speed", now.speed);
    set_number(L, "alpha", now.alpha);
    set_flag(L, "paused", now.paused);
    return 1;
}

static int set_paused(lua_State *L) {
    luaL_checktype(L, 1, LUA_TBOOLEAN);
    ENGINE(L, evecs_pause(script_of(L)->world, lua_toboolean(L, 1)) == EVECS_OK);
    return 0;
}

static int set_speed(lua_State *L) {
    double speed = luaL_checknumber(L, 1);
    ENGINE(L, evecs_set_speed(script_of(L)->world, speed) == EVECS_OK);
    return 0;
}

static int list_mods(lua_State *L) {
    lua_newtable(L);
    evecs_mod_info mod;
    for (size_t i = 0; (mod = evecs_mod_at(script_of(L)->world, i)).name; i++)
        set_text(L, mod.name, mod.version);
    return 1;
}

static int unload(lua_State *L) {
    const char *name = evecs__lua_text(L, 1, "the mod's name");
    if (!in_dry_run(L)) ENGINE(L, evecs_mods_unload(script_of(L)->world, name) == EVECS_OK);
    return 0;
}

static void push_setting(lua_State *L, const evecs_setting *setting) {
    switch (setting->kind) {
    case EVECS_SETTING_BOOL: lua_pushboolean(L, setting->boolean); break;
    case EVECS_SETTING_INTEGER: lua_pushinteger(L, setting->integer); break;
    case EVECS_SETTING_NUMBER: lua_pushnumber(L, setting->number); break;
    case EVECS_SETTING_TEXT: lua_pushstring(L, setting->text); break;
    case EVECS_SETTING_LIST:
    case EVECS_SETTING_TABLE:
        luaL_checkstack(L, 3, NULL);
        lua_newtable(L);
        for (size_t i = 0; i < setting->count; i++) {
            push_setting(L, &setting->items[i]);
            if (setting->items[i].name) lua_setfield(L, -2, setting->items[i].name);
            else lua_rawseti(L, -2, (lua_Integer)i + 1);
        }
    }
}

void evecs__lua_open_world(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"component", component}, {"tag", tag},
        {"link", add_link},       {"tick", tick},
        {"clock", read_clock},    {"pause", set_paused},
        {"set_speed", set_speed}, {"mods", list_mods},
        {"unload", unload},       {NULL, NULL},
    };
    const evecs_mod *mod = evecs_lua_mod(L);
    luaL_setfuncs(L, functions, 0);
    set_text(L, "mod", mod->name);

    lua_newtable(L);
    for (size_t i = 0; i < mod->setting_count; i++) {
        push_setting(L, &mod->settings[i]);
        lua_setfield(L, -2, mod->settings[i].name);
    }
    evecs__lua_make_strict(L, "setting");
    lua_setfield(L, -2, "settings");
}
