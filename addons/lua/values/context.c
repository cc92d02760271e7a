// A callback's `ctx`.
#include "addons/lua/values/values.h"

static const invocation *method_invocation(lua_State *L) {
    uint64_t handle = (uintptr_t)lua_touserdata(L, 1);
    if (!lua_islightuserdata(L, 1) || handle % SERIAL_STEP != CONTEXT)
        evecs__lua_raise(L, "call ctx's methods with a colon: ctx:cancel(reason)");
    return evecs__lua_invocation_of(L, handle);
}

static int cancel(lua_State *L) {
    evecs_ctx *ctx = method_invocation(L)->ctx;
    const char *reason = lua_isnoneornil(L, 2) ? NULL : evecs__lua_text(L, 2, "the reason");
    ENGINE(L, evecs_cancel(ctx, reason) == EVECS_OK);
    return 0;
}

static int uncancel(lua_State *L) {
    evecs_ctx *ctx = method_invocation(L)->ctx;
    ENGINE(L, evecs_uncancel(ctx) == EVECS_OK);
    return 0;
}

static int read_queue(lua_State *L) { return evecs__lua_read_queue(L, method_invocation(L)); }

static int stop(lua_State *L) {
    evecs_ctx *ctx = method_invocation(L)->ctx;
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

int evecs__lua_index_context(lua_State *L, const invocation *of) {
    const evecs_ctx *ctx = of->ctx;
    switch (member_at(L, &context_type, 2) - keys) {
    case KEY_event: push_id(L, ctx->event); break;
    case KEY_source: push_id(L, ctx->source); break;
    case KEY_target: push_id(L, ctx->target); break;
    case KEY_entity:
        if (ctx->event)
            evecs__lua_raise(
                L, "a listener has no ctx.entity; use ctx.target, ctx.source or ctx.event");
        push_id(L, ctx->count ? ctx->entities[0] : 0);
        break;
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
