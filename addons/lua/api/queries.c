// The functions of `evecs` for queries.
#include "addons/lua/api/api.h"

enum { CACHED_QUERIES = 256 };

static const char query_cache_key, readers_key;

// One pattern's queries, without and with parents_first.
typedef struct compiled {
    evecs_query *queries[2];
} compiled;

static int free_queries(lua_State *L) {
    if (script_of(L)->test) return 0; // they go with their mod, which may have gone already
    compiled *done = lua_touserdata(L, 1);
    for (size_t i = 0; i < 2; i++)
        if (done->queries[i]) evecs_query_free(done->queries[i]);
    return 0;
}

// A query with Changed remembers what it has seen. So each rule has its own for each function, for
// as long as the mod runs. Pushes the table and the key.
static void push_reader(lua_State *L, const char *match, const char *function) {
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &readers_key) == LUA_TNIL) {
        lua_newtable(L);
        lua_copy(L, -1, -2);
        lua_rawsetp(L, LUA_REGISTRYINDEX, &readers_key);
    }
    const char *rule = evecs_who_runs(script_of(L)->world).rule;
    lua_pushfstring(L, "%s\n%s\n%s", function, rule ? rule : "", match);
}

// Compiles a pattern once. What this leaves on the stack keeps the query alive.
static evecs_query *query_for(lua_State *L, int match, bool parents_first, const char *function) {
    script *self = script_of(L);
    evecs_query_desc desc = {evecs__lua_text(L, match, "the pattern"), parents_first, false};
    follow_names(self);
    if (!self->query_room) {
        lua_newtable(L);
        lua_rawsetp(L, LUA_REGISTRYINDEX, &query_cache_key);
        self->query_room = CACHED_QUERIES;
    }
    if (strstr(desc.match, "Changed")) {
        push_reader(L, desc.match, function);
    } else {
        lua_rawgetp(L, LUA_REGISTRYINDEX, &query_cache_key);
        lua_pushvalue(L, match);
    }
    lua_pushvalue(L, -1);
    if (lua_rawget(L, -3) == LUA_TNIL) {
        spend(L, STEPS_PER_RULE);
        *(compiled *)lua_newuserdatauv(L, sizeof(compiled), 0) = (compiled){{NULL, NULL}};
        static const luaL_Reg methods[] = {{"__gc", free_queries}, {0}};
        evecs__lua_set_methods(L, "query", methods);
        lua_pushvalue(L, -3);
        lua_pushvalue(L, -2);
        lua_rawset(L, -6);
        self->query_room--;
    }
    evecs_query **query = &((compiled *)lua_touserdata(L, -1))->queries[parents_first];
    if (!*query) ENGINE(L, (*query = evecs_query_new(self->world, &desc)) != NULL);
    return *query;
}

static int api_each(lua_State *L) {
    int match = 1, function = 2;
    bool parents_first = false;
    if (lua_istable(L, 1)) {
        evecs__lua_check_options(L, 1, EVECS_NAMES("match", "run", "parents_first"));
        function = evecs__lua_run_option(L);
        parents_first = evecs__lua_flag_option(L, 1, "parents_first");
        evecs__lua_option(L, 1, "match", LUA_TSTRING);
        match = lua_gettop(L);
    }
    luaL_checktype(L, function, LUA_TFUNCTION);
    evecs_query *query = query_for(L, match, parents_first, "each");
    lua_State *main_thread = script_of(L)->L;
    if (!lua_checkstack(main_thread, CALL_SLOTS)) evecs__lua_raise(L, "stack overflow");
    spend(L, STEPS_PER_ENGINE_CALL);

    callback *call = evecs__lua_callback_new(L, function);
    uint32_t begun = evecs__lua_enter_engine(L);
    evecs_status status = evecs_query_each(query, evecs__lua_run_query, call);
    bool failed = call->failed;
    evecs__lua_callback_free(call);
    if (failed) lua_xmove(main_thread, L, 1);
    evecs__lua_leave_engine(L, begun, status == EVECS_OK);
    if (failed) return lua_error(L);
    spend(L, 0); // the pass may have ended at the limit
    return 0;
}

static void count_rows(evecs_ctx *ctx) { *(size_t *)ctx->user += ctx->count; }

static int api_count(lua_State *L) {
    evecs_query *query = query_for(L, 1, false, "count");
    size_t count = 0;
    ENGINE(L, evecs_query_each(query, count_rows, &count) == EVECS_OK);
    lua_pushinteger(L, (lua_Integer)count);
    return 1;
}

static void collect_ids(evecs_ctx *ctx) {
    evecs_id **ids = ctx->user;
    memcpy(arraddnptr(*ids, ctx->count), ctx->entities, ctx->count * sizeof(evecs_id));
}

static int free_ids(lua_State *L) {
    evecs_id **ids = lua_touserdata(L, 1);
    arrfree(*ids);
    return 0;
}

static int api_entities(lua_State *L) {
    evecs_query *query = query_for(L, 1, false, "entities");
    evecs_id **ids = lua_newuserdatauv(L, sizeof *ids, 0);
    *ids = NULL;
    static const luaL_Reg methods[] = {{"__close", free_ids}, {"__gc", free_ids}, {0}};
    evecs__lua_set_methods(L, "ids", methods);
    lua_toclose(L, -1);
    ENGINE(L, evecs_query_each(query, collect_ids, (void *)ids) == EVECS_OK);
    evecs__lua_push_ids(L, *ids, arrlenu(*ids));
    return 1;
}

const luaL_Reg evecs__lua_queries[] = {API(each), API(count), API(entities), {0}};
