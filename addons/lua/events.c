// The functions of `evecs` that fire an event or explain one.
#include "script.h"

static const char outcome_key;

// Reads the table in the first argument. The outcome is made from `more`, which listeners edit.
static evecs_event event_from_table(scratch *memory) {
    size_t count;
    evecs_value *values = evecs__lua_values(memory, 1, EVECS_NAMES("dry_run"), &count);
    evecs_event event = {.dry_run = evecs__lua_flag_option(memory->L, 1, "dry_run")};
    for (; count > 0 && values->component <= EVECS_TARGET; values++, count--)
        *(values->component == EVECS_SOURCE ? &event.source : &event.target) =
            *(const evecs_id *)values->data;
    event.more = values;
    event.more_count = (uint32_t)count;
    return event;
}

static void set_component(lua_State *L, const evecs_value *value) {
    const evecs_component_info *component =
        evecs_component_of(script_of(L)->world, value->component);
    if (component->type) evecs__lua_push_copy(L, component->type, value->data);
    else lua_pushboolean(L, true);
    lua_setfield(L, -2, component->name);
}

// An outcome is a copy, since the engine's lasts only until the next fire.
static void push_outcome(lua_State *L, const evecs_event *event, const evecs_outcome *outcome) {
    lua_createtable(L, 0, 8);
    if (event->source) set_component(L, &(evecs_value){EVECS_SOURCE, (void *)&event->source});
    if (event->target) set_component(L, &(evecs_value){EVECS_TARGET, (void *)&event->target});
    for (size_t i = 0; i < event->more_count; i++) set_component(L, &event->more[i]);
    for (size_t i = 0; i < outcome->removed_count; i++)
        set_text(L, evecs_name(script_of(L)->world, outcome->removed[i]), NULL);
    for (size_t i = 0; i < outcome->attached_count; i++) set_component(L, &outcome->attached[i]);
    set_flag(L, "cancelled", outcome->cancelled);
    set_flag(L, "failed", outcome->failed);
    set_flag(L, "participant_gone", outcome->participant_gone);
    lua_pushinteger(L, outcome->ran);
    lua_setfield(L, -2, "ran");
    if (outcome->reason) set_text(L, "reason", outcome->reason);
    if (outcome->cancelled_by) set_text(L, "cancelled_by", outcome->cancelled_by);
    lua_rawgetp(L, LUA_REGISTRYINDEX, &outcome_key);
    lua_setmetatable(L, -2);
}

// An absent key must be one that an outcome could have.
static int check_outcome_key(lua_State *L) {
    const char *key = evecs__lua_text(L, 2, "an outcome's key");
    if (strcmp(key, "reason") != 0 && strcmp(key, "cancelled_by") != 0)
        evecs__lua_component(L, 2,
                             EVECS_NAMES("cancelled", "reason", "cancelled_by", "failed",
                                         "participant_gone", "ran"));
    return 0;
}

static int fire(lua_State *L) {
    scratch memory;
    evecs__lua_scratch_open(L, &memory);
    evecs_event event = event_from_table(&memory);
    evecs_outcome outcome;
    // Nesting too deep is reported already, once, and the firer sees a cancelled event.
    ENGINE(L, (outcome = evecs_fire(script_of(L)->world, &event)).status == EVECS_OK ||
                  outcome.status == EVECS_TOO_DEEP);
    push_outcome(L, &event, &outcome);
    return 1;
}

static int append_explanation(lua_State *L) {
    const evecs_explanation *about = lua_touserdata(L, 2);
    lua_createtable(L, 0, 3);
    set_text(L, "listener", about->listener.name);
    set_flag(L, "runs", about->why == EVECS_RUNS);
    set_text(L, "text", about->text);
    lua_rawseti(L, 1, (lua_Integer)lua_rawlen(L, 1) + 1);
    return 0;
}

// The list is on top of the stack, until an error takes its place there.
static void collect_explanation(const evecs_explanation *about, void *user) {
    lua_State *L = user;
    if (!lua_istable(L, -1)) return;
    lua_pushcfunction(L, append_explanation);
    lua_pushvalue(L, -2);
    lua_pushlightuserdata(L, (void *)about);
    lua_pcall(L, 2, 0, 0);
}

static int explain(lua_State *L) {
    scratch memory;
    evecs__lua_scratch_open(L, &memory);
    evecs_event event = event_from_table(&memory);
    lua_newtable(L);
    ENGINE(L, evecs_explain(script_of(L)->world, &event, collect_explanation, L) == EVECS_OK);
    return lua_istable(L, -1) ? 1 : lua_error(L);
}

void evecs__lua_open_events(lua_State *L) {
    static const luaL_Reg functions[] = {{"fire", fire}, {"explain", explain}, {NULL, NULL}};
    static const luaL_Reg methods[] = {{"__index", check_outcome_key}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
    evecs__lua_new_metatable(L, &outcome_key, "outcome", methods);
    lua_pop(L, 1);
}
