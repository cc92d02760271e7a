// The functions of `evecs` for listeners, systems and queries.
#include "script.h"

enum { STEPS_PER_RULE = 100, CACHED_QUERIES = 256 };

static const char query_key, query_cache_key;

// A name, or a list of names, as the engine takes them.
static const char *const *names_option(lua_State *L, const char *key) {
    lua_pushstring(L, key);
    int given = lua_rawget(L, 1), at = lua_gettop(L);
    if (given == LUA_TNIL) return NULL;
    size_t count = given == LUA_TTABLE ? 0 : 1;
    if (given == LUA_TTABLE)
        for (lua_pushnil(L); lua_next(L, at); lua_pop(L, 1)) count++;
    const char *what = lua_pushfstring(L, "a name in '%s'", key);
    const char **names = lua_newuserdatauv(L, (count + 1) * sizeof *names, 0);
    for (size_t i = 0; i < count; i++, lua_pop(L, 1)) {
        if (given == LUA_TTABLE) lua_rawgeti(L, at, (lua_Integer)i + 1);
        else lua_pushvalue(L, at);
        names[i] = evecs__lua_text(L, -1, what);
    }
    names[count] = NULL;
    return names;
}

static int run_option(lua_State *L) {
    int function = evecs__lua_option(L, 1, "run", LUA_TFUNCTION);
    if (!function) evecs__lua_raise(L, "'run' is missing: it is the function to call");
    return function;
}

static int32_t order_option(lua_State *L) {
    return (int32_t)evecs__lua_integer_option(L, 1, "order", INT32_MIN, INT32_MAX);
}

// Takes one of the two descriptions.
static int register_rule(lua_State *L, evecs_listener_desc *listener, evecs_system_desc *system) {
    script *self = script_of(L);
    int function = run_option(L);
    if (in_dry_run(L)) return 0;
    spend(L, STEPS_PER_RULE);
    callback *call = evecs__lua_callback_new(L, function);
    uint32_t begun = evecs__lua_enter_engine(L);
    evecs_rule rule;
    if (listener) {
        listener->user = call;
        rule = evecs_listen(self->world, listener);
    } else {
        call->stream = system->phase == EVECS_FRAME ? FRAME_STREAM : MAIN_STREAM;
        system->user = call;
        rule = evecs_system(self->world, system);
    }
    if (!rule) evecs__lua_callback_free(call);
    evecs__lua_leave_engine(L, begun, rule != 0);
    push_id(L, rule);
    return 1;
}

static int add_listener(lua_State *L) {
    evecs__lua_check_options(L, 1,
                             EVECS_NAMES("name", "match", "run", "stage", "hears", "order",
                                         "before", "after", "cancel_on_failure", "entity", "role"));
    evecs_listener_desc desc = {.run = evecs__lua_run_listener,
                                .free_user = evecs__lua_callback_free};
    desc.name = evecs__lua_text_option(L, 1, "name");
    desc.match = evecs__lua_text_option(L, 1, "match");
    desc.stage = (evecs_stage)evecs__lua_choice_option(L, 1, "stage",
                                                       EVECS_NAMES("edit", "effect", "monitor"));
    desc.hears = (evecs_hears)evecs__lua_choice_option(
        L, 1, "hears", EVECS_NAMES("default", "uncancelled", "cancelled", "all"));
    desc.order = order_option(L);
    desc.before = names_option(L, "before");
    desc.after = names_option(L, "after");
    desc.cancel_on_failure = evecs__lua_flag_option(L, 1, "cancel_on_failure");
    desc.entity = (evecs_id)evecs__lua_integer_option(L, 1, "entity", INT64_MIN, INT64_MAX);
    if (evecs__lua_text_option(L, 1, "role")) desc.role = evecs__lua_component(L, -1, NULL)->id;
    return register_rule(L, &desc, NULL);
}

#define SYSTEM_OPTIONS "name", "match", "run", "order", "before", "after", "parents_first"

static evecs_system_desc system_from_options(lua_State *L, const char *const *keys) {
    evecs__lua_check_options(L, 1, keys);
    evecs_system_desc desc = {.run = evecs__lua_run_system, .free_user = evecs__lua_callback_free};
    desc.name = evecs__lua_text_option(L, 1, "name");
    desc.match = evecs__lua_text_option(L, 1, "match");
    desc.order = order_option(L);
    desc.before = names_option(L, "before");
    desc.after = names_option(L, "after");
    desc.parents_first = evecs__lua_flag_option(L, 1, "parents_first");
    return desc;
}

static int add_system(lua_State *L) {
    evecs_system_desc desc =
        system_from_options(L, EVECS_NAMES(SYSTEM_OPTIONS, "phase", "every", "offset"));
    desc.phase = (evecs_phase)evecs__lua_choice_option(L, 1, "phase",
                                                       EVECS_NAMES("simulation", "frame", "setup"));
    desc.every = (uint32_t)evecs__lua_integer_option(L, 1, "every", 1, UINT32_MAX);
    desc.offset = (uint32_t)evecs__lua_integer_option(L, 1, "offset", 0, UINT32_MAX);
    return register_rule(L, NULL, &desc);
}

static int add_setup(lua_State *L) {
    evecs_system_desc desc = system_from_options(L, EVECS_NAMES(SYSTEM_OPTIONS));
    desc.phase = EVECS_SETUP;
    return register_rule(L, NULL, &desc);
}

static int unregister(lua_State *L) {
    evecs_world *world = script_of(L)->world;
    evecs_rule rule = (evecs_rule)lua_tointeger(L, 1);
    if (!lua_isinteger(L, 1)) {
        const char *name = evecs__lua_text(L, 1, "a rule's name");
        rule = evecs_find_rule(world, name);
        if (!rule) evecs__lua_raise(L, "unknown listener or system '%s'", name);
    }
    ENGINE(L, evecs_unregister(world, rule) == EVECS_OK);
    return 0;
}

static int disable(lua_State *L) {
    const char *name = evecs__lua_text(L, 1, "a rule's name");
    ENGINE(L, evecs_disable(script_of(L)->world, name) == EVECS_OK);
    return 0;
}

static int enable(lua_State *L) {
    const char *name = evecs__lua_text(L, 1, "a rule's name");
    ENGINE(L, evecs_enable(script_of(L)->world, name) == EVECS_OK);
    return 0;
}

// ---- Queries.

// One pattern's queries, without and with parents_first.
typedef struct compiled {
    evecs_query *queries[2];
} compiled;

static int free_queries(lua_State *L) {
    compiled *done = lua_touserdata(L, 1);
    for (size_t i = 0; i < 2; i++)
        if (done->queries[i]) evecs_query_free(done->queries[i]);
    return 0;
}

static void empty_query_cache(lua_State *L) {
    lua_newtable(L);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &query_cache_key);
    script_of(L)->queries = 0;
}

// Compiles a pattern once. What this leaves on the stack keeps the query alive.
static evecs_query *query_for(lua_State *L, int match, bool parents_first) {
    script *self = script_of(L);
    evecs_query_desc desc = {evecs__lua_text(L, match, "the pattern"), parents_first, false};
    if (self->queries == CACHED_QUERIES) empty_query_cache(L);
    lua_rawgetp(L, LUA_REGISTRYINDEX, &query_cache_key);
    lua_pushvalue(L, match);
    if (lua_rawget(L, -2) == LUA_TNIL) {
        spend(L, STEPS_PER_RULE);
        *(compiled *)lua_newuserdatauv(L, sizeof(compiled), 0) = (compiled){{NULL, NULL}};
        lua_rawgetp(L, LUA_REGISTRYINDEX, &query_key);
        lua_setmetatable(L, -2);
        lua_pushvalue(L, match);
        lua_pushvalue(L, -2);
        lua_rawset(L, -5);
        self->queries++;
    }
    evecs_query **query = &((compiled *)lua_touserdata(L, -1))->queries[parents_first];
    if (!*query) ENGINE(L, (*query = evecs_query_new(self->world, &desc)) != NULL);
    return *query;
}

static int each(lua_State *L) {
    int match = 1, function = 2;
    bool parents_first = false;
    if (lua_istable(L, 1)) {
        evecs__lua_check_options(L, 1, EVECS_NAMES("match", "run", "parents_first"));
        function = run_option(L);
        parents_first = evecs__lua_flag_option(L, 1, "parents_first");
        evecs__lua_option(L, 1, "match", LUA_TSTRING);
        match = lua_gettop(L);
    }
    luaL_checktype(L, function, LUA_TFUNCTION);
    evecs_query *query = query_for(L, match, parents_first);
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

typedef struct id_list {
    evecs_id *ids;
    size_t count, batches;
} id_list;

static void collect_ids(evecs_ctx *ctx) {
    id_list *list = ctx->user;
    if (list->ids) memcpy(list->ids + list->count, ctx->entities, ctx->count * sizeof(evecs_id));
    list->count += ctx->count;
    list->batches++;
}

static size_t collect(lua_State *L, evecs_query *query, id_list list) {
    ENGINE(L, evecs_query_each(query, collect_ids, &list) == EVECS_OK);
    spend(L, list.batches);
    return list.count;
}

static int count_entities(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)collect(L, query_for(L, 1, false), (id_list){0}));
    return 1;
}

static int list_entities(lua_State *L) {
    evecs_query *query = query_for(L, 1, false);
    evecs_id *ids = lua_newuserdatauv(L, collect(L, query, (id_list){0}) * sizeof *ids, 0);
    evecs__lua_push_ids(L, ids, collect(L, query, (id_list){.ids = ids}));
    return 1;
}

void evecs__lua_open_rules(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"listen", add_listener},
        {"system", add_system},
        {"setup", add_setup},
        {"unregister", unregister},
        {"disable", disable},
        {"enable", enable},
        {"each", each},
        {"count", count_entities},
        {"entities", list_entities},
        {NULL, NULL},
    };
    static const luaL_Reg methods[] = {{"__gc", free_queries}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
    evecs__lua_new_metatable(L, &query_key, "query", methods);
    lua_pop(L, 1);
    empty_query_cache(L);
}
