// evecs.migrate.
#include "addons/lua/api/api.h"

// The registry holds it, so it lasts as long as the version that registered it.
typedef struct migration {
    script *script;
    int function; // in the registry
    evecs_id component;
} migration;

typedef struct migrating {
    errand errand;
    const migration *migration;
    json_t *old, *results;
} migrating;

// Where the function is written, since an error in its result has no line of its own.
static const char *push_result_name(lua_State *L, int function, const char *component) {
    lua_Debug source;
    lua_pushvalue(L, function);
    lua_getinfo(L, ">S", &source);
    return lua_pushfstring(L, "%s:%d: the migrated %s", source.short_src, source.linedefined,
                           component);
}

static int call_migration(lua_State *L) {
    enum { JOB = 1, FUNCTION, RESULT };
    const migrating *job = lua_touserdata(L, JOB);
    evecs_id component = job->migration->component;
    lua_rawgeti(L, LUA_REGISTRYINDEX, job->migration->function);
    if (!component) {
        lua_call(L, 0, 0);
        return 0;
    }
    const evecs_component_info *info = evecs_component_of(world_of(L), component);
    lua_pushvalue(L, FUNCTION);
    evecs__lua_push_saved(L, job->old, info->type);
    lua_call(L, 1, 1);
    const char *name = push_result_name(L, FUNCTION, info->name);
    if (!lua_istable(L, RESULT))
        evecs__lua_raise(L, "%s is a %s value; `run` must return a table of members", name,
                         luaL_typename(L, RESULT));
    evecs__lua_append_saved(L, RESULT, job->results, &(trail){NULL, name, 0});
    return 0;
}

static json_t *run_migration(evecs_world *world, json_t *old, void *user) {
    (void)world;
    const migration *step = user;
    script *self = step->script;
    migrating job = {
        {call_migration, step->function, &self->random.migrating}, step, old, json_array()};
    bool done = evecs__lua_run_errand(self, &job.errand);
    json_t *result = step->component ? json_array_get(job.results, 0) : json_null();
    result = done ? json_incref(result) : NULL;
    json_decref(job.results);
    return result;
}

static int api_migrate(lua_State *L) {
    script *self = script_of(L);
    evecs__lua_one_table(L, "migrate { component = \"Wallet\", below = \"2.0.0\", run = f }");
    evecs__lua_check_options(L, 1, EVECS_NAMES("component", "below", "run"));
    evecs_migration_desc desc = {.run = run_migration};
    lua_pushliteral(L, "component");
    if (lua_rawget(L, 1) != LUA_TNIL) desc.component = component_at(L, -1)->id;
    desc.below = evecs__lua_text_option(L, 1, "below");
    if (!desc.below)
        evecs__lua_raise(L, "'below' is missing: it is the first version that needs no migration");
    evecs__lua_run_option(L);
    if (!is_loading(self)) evecs__lua_raise(L, "a mod can add a migration only while it loads");
    spend(L, STEPS_PER_RULE);
    int function = luaL_ref(L, LUA_REGISTRYINDEX);
    migration *step = desc.user = lua_newuserdatauv(L, sizeof *step, 0);
    *step = (migration){self, function, desc.component};
    luaL_ref(L, LUA_REGISTRYINDEX);
    ENGINE(L, evecs_migrate(self->world, &desc) == EVECS_OK);
    return 0;
}

const luaL_Reg evecs__lua_migrations[] = {API(migrate), {0}};
