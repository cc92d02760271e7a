// The functions of `evecs` for listeners and systems.
#include "addons/lua/api/api.h"

static int32_t order_option(lua_State *L) {
    return (int32_t)evecs__lua_integer_option(L, 1, "order", INT32_MIN, INT32_MAX);
}

// Takes one of the two descriptions.
static int register_rule(lua_State *L, evecs_listener_desc *listener, evecs_system_desc *system) {
    script *self = script_of(L);
    int function = evecs__lua_run_option(L);
    if (in_dry_run(L)) return 0;
    spend(L, STEPS_PER_RULE);
    note_growth(L, STEPS_PER_RULE / 2);
    callback *call = evecs__lua_callback_new(L, function);
    uint32_t begun = evecs__lua_enter_engine(L);
    evecs_rule rule;
    if (listener) {
        listener->user = call;
        call->guards = listener->cancel_on_failure;
        rule = evecs_listen(self->world, listener);
    } else {
        call->stream = system->phase == EVECS_FRAME ? FRAME_STREAM : MAIN_STREAM;
        system->run = system->phase == EVECS_START ? evecs__lua_run_start : evecs__lua_run_system;
        system->user = call;
        rule = evecs_system(self->world, system);
    }
    if (!rule) evecs__lua_callback_free(call);
    else if (listener || system->phase < EVECS_SETUP) call->rule = rule;
    evecs__lua_leave_engine(L, begun, rule != 0);
    lua_pushinteger(L, (lua_Integer)rule);
    return 1;
}

static int api_listen(lua_State *L) {
    evecs__lua_one_table(L, "listen { match = \"Damage\", run = f }");
    evecs__lua_check_options(L, 1,
                             EVECS_NAMES("name", "match", "run", "stage", "hears", "order",
                                         "before", "after", "cancel_on_failure", "handles",
                                         "entity", "role"));
    evecs_listener_desc desc = {.run = evecs__lua_run_listener,
                                .free_user = evecs__lua_callback_free};
    desc.name = evecs__lua_text_option(L, 1, "name");
    desc.match = evecs__lua_text_option(L, 1, "match");
    desc.stage = (evecs_stage)evecs__lua_choice_option(L, 1, "stage", STAGE_NAMES);
    desc.hears = (evecs_hears)evecs__lua_choice_option(
        L, 1, "hears", EVECS_NAMES("default", "uncancelled", "cancelled", "all"));
    desc.order = order_option(L);
    desc.before = evecs__lua_names_option(L, 1, "before");
    desc.after = evecs__lua_names_option(L, 1, "after");
    desc.cancel_on_failure = evecs__lua_flag_option(L, 1, "cancel_on_failure");
    desc.handles = evecs__lua_flag_option(L, 1, "handles");
    desc.entity = (evecs_id)evecs__lua_integer_option(L, 1, "entity", INT64_MIN, INT64_MAX);
    if (evecs__lua_text_option(L, 1, "role")) desc.role = component_at(L, -1)->id;
    return register_rule(L, &desc, NULL);
}

#define SYSTEM_OPTIONS "name", "match", "run", "order", "before", "after", "parents_first"

static int add_in_phase(lua_State *L, evecs_phase phase, const char *example,
                        const char *const *keys) {
    evecs__lua_one_table(L, example);
    evecs__lua_check_options(L, 1, keys);
    evecs_system_desc desc = {.free_user = evecs__lua_callback_free};
    desc.name = evecs__lua_text_option(L, 1, "name");
    desc.match = evecs__lua_text_option(L, 1, "match");
    desc.order = order_option(L);
    desc.before = evecs__lua_names_option(L, 1, "before");
    desc.after = evecs__lua_names_option(L, 1, "after");
    desc.formerly = evecs__lua_text_option(L, 1, "formerly");
    desc.parents_first = evecs__lua_flag_option(L, 1, "parents_first");
    desc.phase = phase ? phase : (evecs_phase)evecs__lua_choice_option(L, 1, "phase", PHASE_NAMES);
    desc.every = (uint32_t)evecs__lua_integer_option(L, 1, "every", 1, UINT32_MAX);
    desc.offset = (uint32_t)evecs__lua_integer_option(L, 1, "offset", 0, UINT32_MAX);
    return register_rule(L, NULL, &desc);
}

static int api_system(lua_State *L) {
    return add_in_phase(L, EVECS_SIMULATION, "system { match = \"Health\", run = f }",
                        EVECS_NAMES(SYSTEM_OPTIONS, "formerly", "phase", "every", "offset"));
}

static int api_setup(lua_State *L) {
    return add_in_phase(L, EVECS_SETUP, "setup { run = f }",
                        EVECS_NAMES(SYSTEM_OPTIONS, "formerly"));
}

static int api_start(lua_State *L) {
    return add_in_phase(L, EVECS_START, "start { run = f }", EVECS_NAMES(SYSTEM_OPTIONS));
}

static int api_unregister(lua_State *L) {
    evecs_world *world = world_of(L);
    evecs_rule rule = (evecs_rule)lua_tointeger(L, 1);
    if (!lua_isinteger(L, 1)) {
        const char *name = evecs__lua_text(L, 1, "a rule's name");
        ENGINE(L, (rule = evecs_find_rule(world, name), true));
        if (!rule) evecs__lua_raise(L, "unknown listener or system '%s'", name);
    }
    ENGINE(L, evecs_unregister(world, rule) == EVECS_OK);
    return 0;
}

static int api_disable(lua_State *L) {
    const char *name = evecs__lua_text(L, 1, "a rule's name");
    ENGINE(L, evecs_disable(world_of(L), name) == EVECS_OK);
    return 0;
}

static int api_enable(lua_State *L) {
    const char *name = evecs__lua_text(L, 1, "a rule's name");
    ENGINE(L, evecs_enable(world_of(L), name) == EVECS_OK);
    return 0;
}

const luaL_Reg evecs__lua_rules[] = {API(listen),     API(system),  API(setup),  API(start),
                                     API(unregister), API(disable), API(enable), {0}};
