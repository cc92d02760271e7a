// A callback's `ctx`.
#include "addons/lua/values/values.h"

static const invocation *method_invocation(lua_State *L) {
    uint64_t handle = handle_at(L, 1);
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

static int read_queue(lua_State *L) {
    return evecs__lua_push_batch(L, 2, method_invocation(L), true);
}

static int stop(lua_State *L) {
    evecs_ctx *ctx = method_invocation(L)->ctx;
    if (ctx->event) evecs__lua_raise(L, "a listener has no pass to stop; use ctx:cancel");
    ctx->stop = true;
    return 0;
}

enum { EVENT, SOURCE, TARGET, ENTITY, DT, DRY_RUN, CANCELLED, REASON, BY, FAILED, METHODS };

// Described as a struct, so that its keys are looked up and corrected as members are.
static const evecs_member keys[] = {[EVENT] = {.name = "event"},
                                    [SOURCE] = {.name = "source"},
                                    [TARGET] = {.name = "target"},
                                    [ENTITY] = {.name = "entity"},
                                    [DT] = {.name = "dt"},
                                    [DRY_RUN] = {.name = "dry_run"},
                                    [CANCELLED] = {.name = "cancelled"},
                                    [REASON] = {.name = "reason"},
                                    [BY] = {.name = "cancelled_by"},
                                    [FAILED] = {.name = "failed"},
                                    [METHODS] = {.name = "cancel"},
                                    {.name = "uncancel"},
                                    {.name = "read"},
                                    {.name = "stop"}};
static const evecs_type context_type = {.count = sizeof keys / sizeof *keys, .members = keys};
static const lua_CFunction methods[] = {cancel, uncancel, read_queue, stop};

static evecs_outcome verdict_of(const evecs_ctx *ctx) {
    return ctx->event ? evecs_verdict(ctx) : (evecs_outcome){0};
}

int evecs__lua_index_context(lua_State *L, const invocation *of) {
    const evecs_ctx *ctx = of->ctx;
    ptrdiff_t key = member_at(L, &context_type, 2) - keys;
    switch (key) {
    case EVENT: push_id(L, ctx->event); break;
    case SOURCE: push_id(L, ctx->source); break;
    case TARGET: push_id(L, ctx->target); break;
    case ENTITY:
        if (ctx->event)
            evecs__lua_raise(
                L, "a listener has no ctx.entity; use ctx.target, ctx.source or ctx.event");
        push_id(L, ctx->count ? ctx->entities[0] : 0);
        break;
    case DT: lua_pushnumber(L, ctx->dt); break;
    case DRY_RUN: lua_pushboolean(L, of->stream == DRY_STREAM); break;
    case CANCELLED: lua_pushboolean(L, verdict_of(ctx).cancelled); break;
    case REASON: lua_pushstring(L, verdict_of(ctx).reason); break;
    case BY: lua_pushstring(L, verdict_of(ctx).cancelled_by); break;
    case FAILED: lua_pushboolean(L, verdict_of(ctx).failed); break;
    default: lua_pushcfunction(L, methods[key - METHODS]);
    }
    return 1;
}
