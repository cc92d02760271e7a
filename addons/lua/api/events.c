// The functions of `evecs` that fire, schedule, explain or queue an event.
#include "addons/lua/api/api.h"

enum { EVENT_TABLE = 1, INLINE_VALUES = sizeof((evecs_event *)0)->with / sizeof(evecs_value) };

typedef struct scripted_event {
    scratch memory;
    const evecs_value *values; // all of its components, the source and the target first
    size_t count;
} scripted_event;

static inline evecs_event read_values(lua_State *L, scripted_event *into,
                                      const char *const *options) {
    open_scratch(L, &into->memory);
    into->values = evecs__lua_values(&into->memory, EVENT_TABLE, options, 0, &into->count);
    evecs_event event = {0};
    const evecs_value *each = into->values, *end = each + into->count;
    for (; each < end && each->component <= EVECS_TARGET; each++)
        *(each->component == EVECS_SOURCE ? &event.source : &event.target) =
            *(const evecs_id *)each->data;
    for (size_t i = 0; each < end && i < INLINE_VALUES; i++) event.with[i] = *each++;
    event.more = each < end ? each : NULL;
    event.more_count = (uint32_t)(end - each);
    return event;
}

static evecs_event read_event(lua_State *L, scripted_event *into) {
    evecs__lua_one_table(L, "fire { target = id, Damage = { amount = 1 } }");
    static const char *const options[] = {"dry_run", NULL};
    evecs_event event = read_values(L, into, options);
    event.dry_run = into->memory.saw_option && evecs__lua_flag_option(L, EVENT_TABLE, "dry_run");
    return event;
}

static int api_fire(lua_State *L) {
    scripted_event given;
    evecs_event event = read_event(L, &given);
    evecs_outcome outcome;
    // Nesting too deep is reported already, once, and the firer sees a cancelled event.
    ENGINE(L, (outcome = evecs_fire(world_of(L), &event)).status == EVECS_OK ||
                  outcome.status == EVECS_TOO_DEEP);
    evecs__lua_push_outcome(L, &outcome, given.values, given.count);
    return 1;
}

// 0 if it is absent. The next tick is the soonest.
static uint64_t ticks_option(lua_State *L, int options, const char *key, lua_Integer least) {
    if (!evecs__lua_option(L, options, key, LUA_TNUMBER)) return 0;
    if (lua_tonumber(L, -1) >= 0x1p63) return UINT64_MAX;
    uint64_t ticks = (uint64_t)evecs__lua_integer_option(L, options, key, least, INT64_MAX);
    return ticks ? ticks : 1;
}

static bool holds_timing(lua_State *L, int event) {
    if (!lua_isnil(L, event + 1)) return false;
    bool holds = false;
    for (const char *const *key = EVECS_NAMES("after", "every"); *key; key++, lua_pop(L, 1)) {
        lua_pushstring(L, *key);
        holds |= lua_rawget(L, event) == LUA_TNUMBER && !evecs_lookup(world_of(L), *key);
    }
    return holds;
}

static int api_schedule(lua_State *L) {
    enum { TIMING = 2 };
    lua_settop(L, TIMING);
    if (!lua_istable(L, EVENT_TABLE) || holds_timing(L, EVENT_TABLE) ||
        !(lua_istable(L, TIMING) || lua_isnil(L, TIMING)))
        evecs__lua_raise(L, "this call takes the event and its timing, as in "
                            "evecs.schedule({ target = id, Ripen = true }, { after = 60 })");
    evecs_timing timing = {0};
    if (lua_istable(L, TIMING)) {
        evecs__lua_check_options(L, TIMING, EVECS_NAMES("after", "every", "key"));
        timing.after = ticks_option(L, TIMING, "after", 0);
        timing.every = ticks_option(L, TIMING, "every", 1);
        timing.key = evecs__lua_text_option(L, TIMING, "key");
    }
    scripted_event given;
    evecs_event event = read_values(L, &given, evecs__lua_no_options);
    if (in_dry_run(L)) return lua_pushnil(L), 1;
    evecs_id waiting;
    note_growth(L, STEPS_PER_ENGINE_CALL);
    ENGINE(L, (waiting = evecs_schedule(world_of(L), &event, &timing)) != 0);
    push_id(L, waiting);
    return 1;
}

static int api_scheduled(lua_State *L) {
    const script *self = script_of(L);
    const char *key = evecs__lua_text(L, 1, "the key");
    evecs_id target = lua_isnoneornil(L, 2) ? 0 : evecs__lua_entity(L, 2);
    swap_actors(self);
    evecs_id waiting = evecs_find_scheduled(self->world, key, target);
    swap_actors(self);
    push_id(L, waiting);
    return 1;
}

static void append_explanation(const evecs_explanation *about, void *user) {
    lua_State *L = user;
    lua_createtable(L, 0, 3);
    set_text(L, "listener", about->listener.name);
    set_flag(L, "runs", about->why == EVECS_RUNS);
    set_text(L, "text", about->text);
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
}

static int api_explain(lua_State *L) {
    scripted_event given;
    evecs_event event = read_event(L, &given);
    lua_newtable(L);
    uint32_t begun = evecs__lua_enter_engine(L);
    script_of(L)->unlimited = true; // so that nothing raises inside the engine
    evecs_status status = evecs_explain(world_of(L), &event, append_explanation, L);
    script_of(L)->unlimited = false;
    evecs__lua_leave_engine(L, begun, status == EVECS_OK);
    return 1;
}

static int api_send(lua_State *L) {
    lua_settop(L, 2);
    scratch memory;
    open_scratch(L, &memory);
    evecs_value value = evecs__lua_value(&memory, 2, component_at(L, 1), 0);
    ENGINE(L, evecs_send(world_of(L), value.component, value.data) == EVECS_OK);
    return 0;
}

static int api_peek(lua_State *L) {
    const invocation *run = script_of(L)->invocation;
    return evecs__lua_push_batch(L, 1, run->unheld ? run->outer : run, false);
}

const luaL_Reg evecs__lua_events[] = {
    API(fire), API(schedule), API(scheduled), API(explain), API(send), API(peek), {0}};
