// What evecs.fire returns. It is a copy, since the engine's outcome lasts only until the next fire.
//
// Most firers read little of it, so small values are kept as bytes and become Lua values when read.
// The rest go into a table at once, which is the outcome's user value.
#include "addons/lua/values/values.h"

typedef struct kept_value {
    evecs_id component;
    const evecs_type *type; // as it was then
    _Alignas(evecs_id) char bytes[24];
} kept_value;

typedef struct kept_outcome {
    bool cancelled, failed, participant_gone;
    uint32_t ran;
    size_t count;
    kept_value values[];
} kept_outcome;

static const char outcome_key;

static void push_rest(lua_State *L, int outcome) {
    if (lua_getiuservalue(L, outcome, 1) == LUA_TTABLE) return;
    lua_pop(L, 1);
    lua_newtable(L);
    lua_pushvalue(L, -1);
    lua_setiuservalue(L, outcome, 1);
}

static void keep(lua_State *L, kept_outcome *into, const evecs_value *value) {
    const evecs_type *type = evecs_component_of(script_of(L)->world, value->component)->type;
    // A test outlasts its world's types.
    if (type &&
        (type->owns_memory || type->size > sizeof into->values->bytes || script_of(L)->test)) {
        push_rest(L, lua_gettop(L));
        evecs__lua_push_copy(L, type, value->data);
        lua_rawseti(L, -2, (lua_Integer)value->component);
        lua_pop(L, 1);
        return;
    }
    kept_value *kept = &into->values[into->count++];
    kept->component = value->component;
    kept->type = type;
    if (type) memcpy(kept->bytes, value->data, type->size);
}

static bool is_unchanged(const evecs_outcome *outcome, evecs_id component) {
    for (size_t i = 0; i < outcome->removed_count; i++)
        if (outcome->removed[i] == component) return false;
    return outcome->attached_count == 0 || !evecs_attached(outcome, component);
}

void evecs__lua_push_outcome(lua_State *L, const evecs_outcome *outcome, const evecs_value *given,
                             size_t count) {
    size_t most = count + outcome->attached_count;
    kept_outcome *kept = lua_newuserdatauv(L, sizeof *kept + most * sizeof(kept_value), 1);
    *kept = (kept_outcome){outcome->cancelled, outcome->failed, outcome->participant_gone,
                           outcome->ran, 0};
    for (size_t i = 0; i < count; i++)
        if (is_unchanged(outcome, given[i].component)) keep(L, kept, &given[i]);
    for (size_t i = 0; i < outcome->attached_count; i++) keep(L, kept, &outcome->attached[i]);
    if (outcome->cancelled) {
        push_rest(L, lua_gettop(L));
        set_text(L, "reason", outcome->reason);
        set_text(L, "cancelled_by", outcome->cancelled_by);
        lua_pop(L, 1);
    }
    lua_rawgetp(L, LUA_REGISTRYINDEX, &outcome_key);
    lua_setmetatable(L, -2);
}

enum { CANCELLED, FAILED, PARTICIPANT_GONE, RAN, REASON, CANCELLED_BY, COMPONENT };

static const char *const verdict_keys[] = {
    "cancelled", "failed", "participant_gone", "ran", "reason", "cancelled_by", NULL};

static int read_outcome(lua_State *L) {
    const kept_outcome *kept = lua_touserdata(L, 1);
    size_t key = evecs__lua_key_among(L, 2, verdict_keys);
    if (key <= RAN) {
        const bool flags[] = {kept->cancelled, kept->failed, kept->participant_gone};
        if (key == RAN) lua_pushinteger(L, kept->ran);
        else lua_pushboolean(L, flags[key]);
        return 1;
    }
    if (key == COMPONENT) {
        evecs_id component = evecs__lua_component(L, 2, verdict_keys)->id;
        for (const kept_value *each = kept->values; each < kept->values + kept->count; each++) {
            if (each->component != component) continue;
            if (each->type) evecs__lua_push_copy(L, each->type, each->bytes);
            else lua_pushboolean(L, true);
            return 1;
        }
        lua_pushinteger(L, (lua_Integer)component);
    }
    int wanted = lua_gettop(L);
    if (lua_getiuservalue(L, 1, 1) != LUA_TTABLE) return 1;
    lua_pushvalue(L, wanted);
    lua_rawget(L, -2);
    return 1;
}

static int to_text(lua_State *L) {
    const kept_outcome *kept = lua_touserdata(L, 1);
    if (kept->cancelled) {
        lua_getfield(L, 1, "cancelled_by");
        lua_getfield(L, 1, "reason");
        const char *by = lua_tostring(L, -2), *reason = lua_tostring(L, -1);
        lua_pushfstring(L, "cancelled by %s: %s", by ? by : "the engine",
                        reason ? reason : "no reason given");
    } else {
        lua_pushfstring(L, "not cancelled; listeners run: %I", (lua_Integer)kept->ran);
    }
    return 1;
}

void evecs__lua_open_outcomes(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"__index", read_outcome}, {"__tostring", to_text}, {NULL, NULL}};
    evecs__lua_new_metatable(L, &outcome_key, "outcome", methods);
    lua_pop(L, 1);
}
