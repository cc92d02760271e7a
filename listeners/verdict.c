// Cancelling, un-cancelling and failing.
#include "listeners/world.h"

static Frame *frame_with(const evecs_ctx *ctx) {
    Frame *frame = ctx->world->frame;
    while (frame && &frame->ctx != ctx) frame = frame->outer;
    return frame;
}

// The frame whose verdict `call` may go on to change, or NULL.
static Frame *begin_ruling(evecs_ctx *ctx, const char *call, evecs_status *status) {
    Frame *frame = frame_with(ctx);
    if (!frame) {
        *status =
            evecs__error(core_of(ctx->world), EVECS_NOT_NOW, "cannot %s outside a listener", call);
        return NULL;
    }
    return evecs__may_change(store_of(ctx->world), ctx->event, call, status) ? frame : NULL;
}

static void rule_on(evecs_world *world, Frame *frame, const char *reason) {
    frame->cancelled = reason;
    frame->reason = evecs__arena_string(&frame->storage, reason);
    const char *name = rule_in(frame)->name;
    frame->cancelled_by = reason ? evecs__arena_text(&frame->storage, name, arrlenu(name)) : NULL;
    frame->dirty = true;
    world->store.version++;
}

evecs_status evecs_cancel(evecs_ctx *ctx, const char *reason) {
    evecs_status status;
    Frame *frame = begin_ruling(ctx, "cancel", &status);
    if (frame && !frame->cancelled) rule_on(ctx->world, frame, reason ? reason : "");
    return status;
}

evecs_status evecs_uncancel(evecs_ctx *ctx) {
    evecs_status status;
    Frame *frame = begin_ruling(ctx, "un-cancel", &status);
    if (frame && !hears(rule_in(frame), true))
        return evecs__error(core_of(ctx->world), EVECS_NOT_NOW,
                            "cannot un-cancel: the listener did not ask to hear cancelled events");
    if (frame && frame->cancelled) rule_on(ctx->world, frame, NULL);
    return status;
}

evecs_outcome evecs_verdict(const evecs_ctx *ctx) {
    const Frame *frame = frame_with(ctx);
    if (!frame) return (evecs_outcome){0};
    return (evecs_outcome){.cancelled = frame->cancelled,
                           .failed = frame->failed,
                           .reason = frame->reason,
                           .cancelled_by = frame->cancelled_by};
}

void evecs_fail(evecs_ctx *ctx, const char *message) {
    evecs_world *world = ctx->world;
    message = message ? message : "failed";
    Frame *frame = world->store.core.mode & MODE_PARALLEL ? NULL : frame_with(ctx);
    if (frame) {
        // Kept first, since it may be the latest error's own text.
        message = evecs__arena_string(&frame->storage, message);
        if (rule_in(frame)->cancel_on_failure && !frame->announced && !frame->cancelled)
            rule_on(world, frame, message);
        if (frame->tracing) evecs__trace_failure(world, frame, message);
        frame->failed = frame->dirty = true;
        world->store.version++;
    }
    uint32_t catching = evecs_catch_begin(world);
    evecs_catch_end(world, 0);
    evecs_report(world, EVECS_FAILED, "%s", message);
    evecs_catch_end(world, catching);
}

const evecs_value *evecs_attached(const evecs_outcome *outcome, evecs_id component) {
    for (size_t i = 0; i < outcome->attached_count; i++)
        if (outcome->attached[i].component == component) return &outcome->attached[i];
    return NULL;
}
