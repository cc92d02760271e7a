// A callback's `ctx`, and the queued events that it reads.
#include "script.h"

// What ctx:read and evecs.peek return. It has a length and positions, and is its own iterator.
typedef struct batch {
    uint64_t serial;
    const evecs_component_info *component;
    evecs_events events;
    size_t next;
} batch;

static const char batch_key;

static int push_batch(lua_State *L, const frame *owner, const evecs_component_info *component,
                      evecs_events events) {
    *(batch *)lua_newuserdatauv(L, sizeof(batch), 0) = (batch){owner->serial, component, events, 0};
    lua_rawgetp(L, LUA_REGISTRYINDEX, &batch_key);
    lua_setmetatable(L, -2);
    return 1;
}

static batch *live_batch(lua_State *L) {
    batch *found = lua_touserdata(L, 1);
    evecs__lua_frame_of(L, found->serial);
    return found;
}

static int push_event(lua_State *L, const batch *from, size_t index) {
    if (index >= from->events.count) return 0;
    const evecs_type *type = from->component->type;
    char *data = type ? (char *)from->events.items + index * type->size : NULL;
    evecs__lua_push_component(L, from->serial, &(field){data, type, 0});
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
        return push_event(L, from, (size_t)luaL_checkinteger(L, 2) - 1);
    evecs__lua_choice(L, 2, "key of queued events", EVECS_NAMES("missed"));
    lua_pushinteger(L, (lua_Integer)from->events.missed);
    return 1;
}

static int count_events(lua_State *L) {
    lua_pushinteger(L, (lua_Integer)live_batch(L)->events.count);
    return 1;
}

static const evecs_component_info *queue_type(lua_State *L, int index) {
    const evecs_component_info *component = evecs__lua_component(L, index, NULL);
    if (component->lifecycle) evecs__lua_raise(L, "%s is never queued", component->name);
    return component;
}

static int peek_queue(lua_State *L) {
    const script *self = script_of(L);
    const evecs_component_info *component = queue_type(L, 1);
    return push_batch(L, self->frame, component, evecs_peek(self->world, component->id));
}

static int send_event(lua_State *L) {
    lua_settop(L, 2);
    scratch memory;
    evecs__lua_scratch_open(L, &memory);
    evecs_value value = evecs__lua_value(&memory, 2, evecs__lua_component(L, 1, NULL));
    ENGINE(L, evecs_send(script_of(L)->world, value.component, value.data) == EVECS_OK);
    return 0;
}

void evecs__lua_open_queues(lua_State *L) {
    static const luaL_Reg functions[] = {{"send", send_event}, {"peek", peek_queue}, {NULL, NULL}};
    static const luaL_Reg methods[] = {
        {"__call", next_event}, {"__index", index_batch}, {"__len", count_events}, {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
    evecs__lua_new_metatable(L, &batch_key, "queued events", methods);
    lua_pop(L, 1);
}

static const frame *method_frame(lua_State *L) {
    uint64_t handle = (uintptr_t)lua_touserdata(L, 1);
    if (!lua_islightuserdata(L, 1) || handle % SERIAL_STEP != CONTEXT)
        evecs__lua_raise(L, "call ctx's methods with a colon: ctx:cancel(reason)");
    return evecs__lua_frame_of(L, handle);
}

static int cancel(lua_State *L) {
    evecs_ctx *ctx = method_frame(L)->ctx;
    const char *reason = lua_isnoneornil(L, 2) ? NULL : evecs__lua_text(L, 2, "the reason");
    ENGINE(L, evecs_cancel(ctx, reason) == EVECS_OK);
    return 0;
}

static int uncancel(lua_State *L) {
    evecs_ctx *ctx = method_frame(L)->ctx;
    ENGINE(L, evecs_uncancel(ctx) == EVECS_OK);
    return 0;
}

static int read_queue(lua_State *L) {
    const frame *owner = method_frame(L);
    const evecs_component_info *component = queue_type(L, 2);
    for (const frame *each = script_of(L)->frame; each; each = each->outer)
        if (each->loading || each->ctx->event)
            evecs__lua_raise(L, "only a system has a read position; use evecs.peek");
    return push_batch(L, owner, component, evecs_read(owner->ctx, component->id));
}

static int stop(lua_State *L) {
    evecs_ctx *ctx = method_frame(L)->ctx;
    if (ctx->event) evecs__lua_raise(L, "a listener has no pass to stop; use ctx:cancel");
    ctx->stop = true;
    return 0;
}

#define CONTEXT_KEYS(X)                                                                            \
    X(event)                                                                                       \
    X(source)                                                                                      \
    X(target)                                                                                      \
    X(entity)                                                                                      \
    X(dt)                                                                                          \
    X(dry_run)                                                                                     \
    X(cancelled) X(reason) X(cancelled_by) X(failed) X(cancel) X(uncancel) X(read) X(stop)
#define AS_CONSTANT(key) KEY_##key,
#define AS_MEMBER(key) {.name = #key, .type = &context_type},

enum { CONTEXT_KEYS(AS_CONSTANT) KEY_COUNT };

// Described as a struct, so that its keys are looked up and corrected as members are.
static const evecs_type context_type;
static const evecs_member keys[] = {CONTEXT_KEYS(AS_MEMBER)};
static const evecs_type context_type = {.kind = EVECS_STRUCT, .count = KEY_COUNT, .members = keys};

static evecs_outcome verdict_of(const evecs_ctx *ctx) {
    return ctx->event ? evecs_verdict(ctx) : (evecs_outcome){0};
}

int evecs__lua_index_context(lua_State *L, const frame *of) {
    const evecs_ctx *ctx = of->ctx;
    switch (evecs__lua_member(L, &context_type, 2) - keys) {
    case KEY_event: push_id(L, ctx->event); break;
    case KEY_source: push_id(L, ctx->source); break;
    case KEY_target: push_id(L, ctx->target); break;
    case KEY_entity: push_id(L, ctx->count ? ctx->entities[of->row] : 0); break;
    case KEY_dt: lua_pushnumber(L, ctx->dt); break;
    case KEY_dry_run: lua_pushboolean(L, of->stream == DRY_STREAM); break;
    case KEY_cancelled: lua_pushboolean(L, verdict_of(ctx).cancelled); break;
    case KEY_reason: lua_pushstring(L, verdict_of(ctx).reason); break;
    case KEY_cancelled_by: lua_pushstring(L, verdict_of(ctx).cancelled_by); break;
    case KEY_failed: lua_pushboolean(L, verdict_of(ctx).failed); break;
    case KEY_cancel: lua_pushcfunction(L, cancel); break;
    case KEY_uncancel: lua_pushcfunction(L, uncancel); break;
    case KEY_read: lua_pushcfunction(L, read_queue); break;
    default: lua_pushcfunction(L, stop);
    }
    return 1;
}
