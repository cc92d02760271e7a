// Queued events as a script reads them.
#include "addons/lua/values/values.h"

// What ctx:read and evecs.peek return. It has a length and positions, and is its own iterator.
typedef struct batch {
    uint64_t serial;
    const evecs_component_info *component;
    evecs_events events;
    size_t next;
} batch;

static batch *live_batch(lua_State *L) {
    batch *found = lua_touserdata(L, 1);
    evecs__lua_invocation_of(L, found->serial);
    return found;
}

static int push_event(lua_State *L, const batch *from, size_t index) {
    if (index >= from->events.count) return 0;
    const evecs_type *type = from->component->type;
    char *data = type ? (char *)from->events.items + index * type->size : NULL;
    push_component(L, evecs__lua_invocation_of(L, from->serial), (field){data, type, QUEUED_VALUE});
    fill_gap(L);
    return 1;
}

static int next_event(lua_State *L) {
    batch *from = live_batch(L);
    if (lua_isnil(L, 3)) from->next = 0; // a `for` begins
    return push_event(L, from, from->next++);
}

static int index_batch(lua_State *L) {
    const batch *from = live_batch(L);
    if (lua_type(L, 2) == LUA_TNUMBER)
        return push_event(L, from, as_size(luaL_checkinteger(L, 2)) - 1);
    evecs__lua_choice(L, 2, "key of queued events", EVECS_NAMES("missed"));
    lua_pushinteger(L, (lua_Integer)from->events.missed);
    return 1;
}

static int count_events(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)live_batch(L)->events.count);
    return 1;
}

int evecs__lua_push_batch(lua_State *L, int key, const invocation *owner, bool unread) {
    const evecs_component_info *component = component_at(L, key);
    if (component->lifecycle) evecs__lua_raise(L, "%s is never queued", component->name);
    for (const invocation *each = script_of(L)->invocation; unread && each; each = each->outer)
        if (!each->ctx || each->ctx->event)
            evecs__lua_raise(L, "only a system has a read position; use evecs.peek");
    evecs_events events =
        unread ? evecs_read(owner->ctx, component->id) : evecs_peek(world_of(L), component->id);
    *(batch *)lua_newuserdatauv(L, sizeof(batch), 0) = (batch){owner->serial, component, events, 0};
    static const luaL_Reg methods[] = {
        {"__call", next_event}, {"__index", index_batch}, {"__len", count_events}, {0}};
    evecs__lua_set_methods(L, "queued events", methods);
    return 1;
}
