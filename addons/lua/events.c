// The functions of `evecs` that fire an event or explain one.
#include "script.h"

enum { EVENT_TABLE = 1, INLINE_VALUES = sizeof((evecs_event *)0)->with / sizeof(evecs_value) };

typedef struct scripted_event {
    scratch memory;
    const evecs_value *values; // all of its components, the source and the target first
    size_t count;
} scripted_event;

static evecs_event read_event(lua_State *L, scripted_event *into) {
    evecs__lua_one_table(L, "fire { target = id, Damage = { amount = 1 } }");
    evecs__lua_scratch_open(L, &into->memory);
    into->values =
        evecs__lua_values(&into->memory, EVENT_TABLE, EVECS_NAMES("dry_run"), 0, &into->count);
    evecs_event event = {.dry_run = evecs__lua_flag_option(L, EVENT_TABLE, "dry_run")};
    const evecs_value *each = into->values, *end = each + into->count;
    for (; each < end && each->component <= EVECS_TARGET; each++)
        *(each->component == EVECS_SOURCE ? &event.source : &event.target) =
            *(const evecs_id *)each->data;
    for (size_t i = 0; each < end && i < INLINE_VALUES; i++) event.with[i] = *each++;
    event.more = each < end ? each : NULL;
    event.more_count = (uint32_t)(end - each);
    return event;
}

static int fire(lua_State *L) {
    scripted_event given;
    evecs_event event = read_event(L, &given);
    evecs_outcome outcome;
    // Nesting too deep is reported already, once, and the firer sees a cancelled event.
    ENGINE(L, (outcome = evecs_fire(script_of(L)->world, &event)).status == EVECS_OK ||
                  outcome.status == EVECS_TOO_DEEP);
    evecs__lua_push_outcome(L, &outcome, given.values, given.count);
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
    scripted_event given;
    evecs_event event = read_event(L, &given);
    lua_newtable(L);
    ENGINE(L, evecs_explain(script_of(L)->world, &event, collect_explanation, L) == EVECS_OK);
    return lua_istable(L, -1) ? 1 : lua_error(L);
}

void evecs__lua_open_events(lua_State *L) {
    static const luaL_Reg functions[] = {{"fire", fire}, {"explain", explain}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
    evecs__lua_open_outcomes(L);
}
