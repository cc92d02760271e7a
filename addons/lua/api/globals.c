// The tables `evecs` and `host`.
#include "addons/lua/api/api.h"

static int call_host(lua_State *L) {
    const script *self = script_of(L);
    invocation *run = self->invocation;
    spend(L, STEPS_PER_ENGINE_CALL);
    self->runtime->engine_calls++;
    bool was_hosting = run->hosting;
    evecs_actor outer = evecs_act_as(self->world, "host");
    if (!was_hosting) run->waiting = outer;
    run->hosting = true;
    int results = lua_tocfunction(L, lua_upvalueindex(1))(L);
    run->hosting = was_hosting;
    evecs_act_end(self->world, outer);
    return results;
}

static bool is_storage(lua_State *L, int key) {
    return evecs__lua_key_among(L, key, EVECS_NAMES("storage")) == 0;
}

// It is no key of `evecs`, so that assigning it is noticed. A test is in another state than the
// mod.
static int read_in_api(lua_State *L) {
    if (!is_storage(L, 2)) evecs__lua_refuse_key(L, "evecs function", "storage");
    if (script_of(L)->test) return evecs__lua_show_storage(L), 1;
    script_of(L)->uses_storage = true;
    if (in_dry_run(L)) evecs__lua_guard_storage(L);
    evecs__lua_push_storage(L);
    return 1;
}

static int assign_in_api(lua_State *L) {
    enum { API = 1, KEY, VALUE };
    if (!is_storage(L, KEY)) lua_rawset(L, API);
    else if (read_in_api(L) && !lua_rawequal(L, VALUE, -1))
        evecs__lua_raise(L, "evecs.storage cannot be replaced; set or clear its keys instead");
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

void evecs__lua_open_globals(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"__index", read_in_api}, {"__newindex", assign_in_api}, {0}};
    const luaL_Reg *parts[] = {evecs__lua_entities, evecs__lua_events, evecs__lua_migrations,
                               evecs__lua_queries,  evecs__lua_rules,  evecs__lua_world};
    const evecs_mod *mod = evecs_lua_mod(L);
    evecs__lua_open_handles(L);
    evecs__lua_open_library(L);
    evecs__lua_open_dry_runs(L);

    lua_newtable(L);
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) luaL_setfuncs(L, parts[i], 0);
    set_text(L, "mod", mod->name);
    lua_pushinteger(L, (lua_Integer)EVECS_WORLD_ENTITY);
    lua_setfield(L, -2, "world");
    push_setting(L, &(evecs_setting){.kind = EVECS_SETTING_TABLE,
                                     .items = mod->settings,
                                     .count = mod->setting_count});
    evecs__lua_make_strict(L, "setting");
    lua_setfield(L, -2, "settings");
    evecs__lua_set_methods(L, "evecs", methods);
    lua_setglobal(L, "evecs");

    lua_newtable(L);
    for (const evecs_lua_function *each = script_of(L)->runtime->desc.functions; each->name;
         each++) {
        lua_pushcfunction(L, each->call);
        lua_pushcclosure(L, call_host, 1);
        lua_setfield(L, -2, each->name);
    }
    evecs__lua_make_strict(L, "host function");
    lua_setglobal(L, "host");
}
