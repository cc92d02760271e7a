// What evecs.fire returns. It is a copy, since the engine's outcome lasts only until the next fire.
//
// Most firers read little of it, so its texts and small values are kept as bytes and become Lua
// values when read. The rest go into a table at once, which is the outcome's user value.
#include "addons/lua/values/values.h"

typedef struct kept_value {
    evecs_id component;
    const evecs_type *type; // as it was then
    _Alignas(evecs_id) char bytes[24];
} kept_value;

typedef struct kept_outcome {
    bool cancelled, failed, participant_gone;
    uint32_t ran, count;
    const char *reason, *cancelled_by; // after the values
    evecs_id roles[2];                 // the source and the target, unless a listener changed them
    kept_value values[];
} kept_outcome;

enum { CANCELLED, FAILED, PARTICIPANT_GONE, RAN, REASON, CANCELLED_BY };

static const char *const verdict_keys[] = {
    "cancelled", "failed", "participant_gone", "ran", "reason", "cancelled_by", NULL};

static int read_component(lua_State *L, const kept_outcome *kept, evecs_id component) {
    for (const kept_value *each = kept->values; each < kept->values + kept->count; each++) {
        if (each->component != component) continue;
        if (each->type) evecs__lua_push_copy(L, each->type, each->bytes);
        else lua_pushboolean(L, true);
        return 1;
    }
    if (component <= EVECS_TARGET) push_id(L, kept->roles[component - EVECS_SOURCE]);
    else if (lua_getiuservalue(L, 1, 1) == LUA_TTABLE) lua_rawgeti(L, -1, (lua_Integer)component);
    return 1;
}

static int read_outcome(lua_State *L) {
    const kept_outcome *kept = lua_touserdata(L, 1);
    known_name key = component_or_option(L, 2, verdict_keys);
    if (key.meaning)
        return read_component(L, kept, ((const evecs_component_info *)key.meaning)->id);
    const bool flags[] = {kept->cancelled, kept->failed, kept->participant_gone};
    if (key.offset < RAN) lua_pushboolean(L, flags[key.offset]);
    else if (key.offset == RAN) lua_pushinteger(L, kept->ran);
    else lua_pushstring(L, key.offset == REASON ? kept->reason : kept->cancelled_by);
    return 1;
}

static int to_text(lua_State *L) {
    const kept_outcome *kept = lua_touserdata(L, 1);
    if (kept->cancelled)
        lua_pushfstring(L, "cancelled by %s: %s",
                        kept->cancelled_by ? kept->cancelled_by : "the engine",
                        kept->reason ? kept->reason : "no reason given");
    else lua_pushfstring(L, "not cancelled; listeners run: %I", (lua_Integer)kept->ran);
    return 1;
}

static void keep(lua_State *L, kept_outcome *into, const evecs_value *value) {
    const evecs_type *type = evecs_component_of(world_of(L), value->component)->type;
    // A test outlasts its world's types.
    if (type && (type->owns_memory || type->size > sizeof into->values->bytes ||
                 (type->depth && script_of(L)->test))) {
        if (lua_getiuservalue(L, -1, 1) != LUA_TTABLE) {
            lua_pop(L, 1);
            lua_newtable(L);
        }
        evecs__lua_push_copy(L, type, value->data);
        lua_rawseti(L, -2, (lua_Integer)value->component);
        lua_setiuservalue(L, -2, 1);
        return;
    }
    kept_value *kept = &into->values[into->count++];
    kept->component = value->component;
    kept->type = type;
    if (type) memcpy(kept->bytes, value->data, type->size);
}

static inline bool is_unchanged(const evecs_outcome *outcome, evecs_id component) {
    for (size_t i = 0; i < outcome->removed_count; i++)
        if (outcome->removed[i] == component) return false;
    return outcome->attached_count == 0 || !evecs_attached(outcome, component);
}

static size_t size_of(const char *text) { return text ? strlen(text) + 1 : 0; }

void evecs__lua_push_outcome(lua_State *L, const evecs_outcome *outcome, const evecs_value *given,
                             size_t count) {
    evecs_id roles[2] = {0};
    for (; count && given->component <= EVECS_TARGET; given++, count--)
        if (is_unchanged(outcome, given->component))
            roles[given->component - EVECS_SOURCE] = *(const evecs_id *)given->data;
    size_t most = count + outcome->attached_count;
    size_t reason = size_of(outcome->reason), by = size_of(outcome->cancelled_by);
    kept_outcome *kept =
        lua_newuserdatauv(L, sizeof *kept + most * sizeof(kept_value) + reason + by, 1);
    char *texts = (char *)(kept->values + most);
    *kept = (kept_outcome){outcome->cancelled, outcome->failed, outcome->participant_gone,
                           outcome->ran, .roles = {roles[0], roles[1]}};
    if (reason) kept->reason = memcpy(texts, outcome->reason, reason);
    if (by) kept->cancelled_by = memcpy(texts + reason, outcome->cancelled_by, by);
    for (size_t i = 0; i < count; i++)
        if (is_unchanged(outcome, given[i].component)) keep(L, kept, &given[i]);
    for (size_t i = 0; i < outcome->attached_count; i++) keep(L, kept, &outcome->attached[i]);
    static const luaL_Reg methods[] = {{"__index", read_outcome}, {"__tostring", to_text}, {0}};
    evecs__lua_set_methods(L, "outcome", methods);
}
