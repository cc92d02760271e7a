// Cancelling, un-cancelling and failing.
#include "listeners/world.h"

static Fire *fire_with(const evecs_ctx *ctx) {
    Fire *fire = ctx->world->fires.current;
    while (fire && &fire->ctx != ctx) fire = fire->outer;
    return fire;
}

// The fire whose verdict `call` may go on to change, or NULL.
INLINE Fire *begin_ruling(evecs_ctx *ctx, const char *call, evecs_status *status) {
    Fire *fire = fire_with(ctx);
    if (LIKELY(fire))
        return may_edit(store_of(ctx->world), fire, ctx->event, call, status) ? fire : NULL;
    *status =
        evecs__error(core_of(ctx->world), EVECS_NOT_NOW, "cannot %s outside a listener", call);
    return NULL;
}

// The name is copied too, since the listener may be gone before the outcome is.
INLINE void cancel(evecs_world *world, Fire *fire, const char *reason) {
    const Rule *rule = &listener_in(fire)->rule;
    size_t reason_size = strlen(reason) + 1, name_size = rule->name_length + 1U;
    char *text = evecs__arena_take(&fire->storage, reason_size + name_size);
    fire->reason = memcpy(text, reason, reason_size);
    fire->cancelled_by = memcpy(text + reason_size, rule->name, name_size);
    fire->cancelled = true;
    fire->leftovers |= LEFT_TEXT;
    matches_may_have_changed(&world->store);
}

evecs_status evecs_cancel(evecs_ctx *ctx, const char *reason) {
    evecs_status status;
    Fire *fire = begin_ruling(ctx, "cancel", &status);
    if (fire && !fire->cancelled) cancel(ctx->world, fire, reason ? reason : "");
    return status;
}

evecs_status evecs_uncancel(evecs_ctx *ctx) {
    evecs_status status;
    Fire *fire = begin_ruling(ctx, "un-cancel", &status);
    if (!fire) return status;
    if (!hears(listener_in(fire), true))
        return evecs__error(core_of(ctx->world), EVECS_NOT_NOW,
                            "cannot un-cancel: the listener did not ask to hear cancelled events");
    fire->cancelled = false;
    fire->reason = fire->cancelled_by = NULL;
    matches_may_have_changed(store_of(ctx->world));
    return EVECS_OK;
}

evecs_outcome evecs_verdict(const evecs_ctx *ctx) {
    const Fire *fire = fire_with(ctx);
    if (!fire) return (evecs_outcome){0};
    return (evecs_outcome){.cancelled = fire->cancelled,
                           .failed = fire->failed,
                           .reason = fire->reason,
                           .cancelled_by = fire->cancelled_by};
}

void evecs_fail(evecs_ctx *ctx, const char *message) {
    evecs_world *world = ctx->world;
    message = message ? message : "failed";
    Fire *fire = world->store.core.mode & (MODE_PARALLEL | MODE_WATCHING) ? NULL : fire_with(ctx);
    if (fire) {
        // Kept first, since it may be the latest error's own text.
        message = evecs__arena_string(&fire->storage, message);
        if (listener_in(fire)->cancel_on_failure && !is_lifecycle(fire) && !fire->cancelled)
            cancel(world, fire, message);
        if (fire->tracing) evecs__trace_failure(fire, message);
        fire->failed = true;
        fire->leftovers |= LEFT_TEXT;
        matches_may_have_changed(&world->store);
    }
    uint32_t catching = evecs_catch_begin(world);
    evecs_catch_end(world, 0);
    evecs_report(world, EVECS_FAILED, "%s", message);
    evecs_catch_end(world, catching);
}
