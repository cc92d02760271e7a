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

// The mod's table is in another state.
static int read_in_test(lua_State *L) {
    if (is_storage(L, 2)) evecs__lua_push_storage_copy(L);
    else lua_gettable(L, lua_upvalueindex(1));
    return 1;
}

static int assign_in_api(lua_State *L) {
    enum { API = 1, KEY, VALUE };
    if (!is_storage(L, KEY)) lua_rawset(L, API);
    else if (!lua_rawequal(L, VALUE, lua_upvalueindex(1)))
        evecs__lua_raise(L, "evecs.storage cannot be replaced; set or clear its keys instead");
    return 0;
}

// `storage` lies in a copy behind the table on top of the stack, so that assigning it is noticed.
static void add_storage(lua_State *L) {
    int api = lua_gettop(L);
    lua_createtable(L, 0, 2);
    lua_newtable(L);
    for (lua_pushnil(L); lua_next(L, api); lua_rawset(L, -4)) {
        lua_pushvalue(L, -2);
        lua_insert(L, -2);
    }
    if (script_of(L)->test) lua_pushnil(L);
    else evecs__lua_push_storage(L);
    lua_pushvalue(L, -1);
    lua_pushcclosure(L, assign_in_api, 1);
    lua_setfield(L, api + 1, "__newindex");
    lua_setfield(L, -2, "storage");
    evecs__lua_make_strict(L, "evecs function");
    if (script_of(L)->test) lua_pushcclosure(L, read_in_test, 1);
    lua_setfield(L, -2, "__index");
    lua_setmetatable(L, api);
}

void evecs__lua_open_globals(lua_State *L) {
    evecs__lua_open_handles(L);
    evecs__lua_open_batches(L);
    evecs__lua_open_library(L);

    lua_newtable(L);
    evecs__lua_open_world(L);
    evecs__lua_open_entities(L);
    evecs__lua_open_rules(L);
    evecs__lua_open_queries(L);
    evecs__lua_open_events(L);
    evecs__lua_open_queues(L);
    evecs__lua_open_migrations(L);
    add_storage(L);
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
