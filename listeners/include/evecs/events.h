// Listeners and firing. Include <evecs.h> rather than this file.
#pragma once

#include <evecs/rules.h>

typedef enum evecs_hears {
    EVECS_HEARS_DEFAULT, // monitors hear all, other stages what is not cancelled
    EVECS_HEARS_UNCANCELLED,
    EVECS_HEARS_CANCELLED,
    EVECS_HEARS_ALL,
} evecs_hears;

typedef struct evecs_listener_desc {
    const char *name;  // optional; no colon
    const char *match; // an empty pattern matches every fired event
    evecs_callback *run;
    void *user;
    void (*free_user)(void *user); // not called if the registration fails
    evecs_stage stage;
    evecs_hears hears;
    int32_t order;             // lower runs first; ties go by registration
    bool cancel_on_failure;    // see evecs_fail; edit stage only
    bool handles;              // it answers requests, though its mod does not own them
    const char *const *before; // see EVECS_NAMES
    const char *const *after;

    // Binds the listener to one entity: it hears only events whose link `role` (EVECS_TARGET by
    // default) names that entity, and goes when the entity does.
    evecs_id entity, role;
} evecs_listener_desc;

// Returns 0 on failure.
EVECS_API evecs_rule evecs_listen(evecs_world *world, const evecs_listener_desc *desc);

// In flight it is an entity that queries and lists of holders never see, and that cannot be named,
// despawned or linked to. If a listener sets a lent value with hooks, the old one is dropped and
// the new one copied in its place, and the firer still owns it. If it changes a lent string or
// list, the firer's variable may point at the world's storage, which the firer must not free.
// Kept at 80 bytes: compilers clear a larger literal slowly.
typedef struct evecs_event {
    evecs_id source, target; // each may be 0
    evecs_value with[3];     // lent, and edited in place; unused entries have component 0
    const evecs_value *more; // further components
    uint32_t more_count;
    bool dry_run; // run the edit stage alone, and change nothing but the event
} evecs_event;

// What it points at lasts until the firer's next fire or its callback's return. So does the storage
// of a lent string or list that a listener resized, so copy one that you need longer. It still
// reads right until 64 more fires, or 1 MiB, have replaced one; then AddressSanitizer reports any
// use.
typedef struct evecs_outcome {
    bool cancelled;
    bool failed;           // a listener called evecs_fail
    bool participant_gone; // an entity that the event links to was despawned
    uint32_t ran;          // listeners
    evecs_status status;   // not EVECS_OK if the fire was refused, which reads as cancelled
    uint16_t attached_count, removed_count;
    const char *reason;          // NULL unless cancelled; the error, if the fire was refused
    const char *cancelled_by;    // "mod:name", "evecs:requests" for an unhandled one, or NULL
    const evecs_value *attached; // what listeners added, and links that they repointed
    const evecs_id *removed;     // what the firer gave and listeners took away
} evecs_outcome;

EVECS_API evecs_outcome evecs_fire(evecs_world *world, const evecs_event *event);

// The entry of outcome->attached for that component, or NULL.
EVECS_API const evecs_value *evecs_attached(const evecs_outcome *outcome, evecs_id component);

// For edit listeners. The reason is copied. Cancelling a cancelled event keeps the first verdict.
// Only a listener that asked to hear cancelled events can un-cancel.
EVECS_API evecs_status evecs_cancel(evecs_ctx *ctx, const char *reason);
EVECS_API evecs_status evecs_uncancel(evecs_ctx *ctx);

// The verdict so far on a listener's event: `cancelled`, `reason`, `cancelled_by` and `failed`.
EVECS_API evecs_outcome evecs_verdict(const evecs_ctx *ctx);

// The rest is private. Inlined in its caller, much of a fire's preamble and outcome folds away.
#define evecs_fire(...) evecs_fire_inline(__VA_ARGS__)

EVECS_API const evecs_outcome *evecs_fire_shaped(evecs_world *world, const evecs_event *event,
                                                 evecs_id source, uint64_t shape, evecs_id target);

// All that the checks of an event depend on. It is never 0, and UINT64_MAX if it does not fit.
static inline uint64_t evecs_shape_of(const evecs_event *event) {
    if (!event || event->more_count || event->dry_run) return UINT64_MAX;
    const evecs_value *with = event->with;
    if ((with[0].component | with[1].component | with[2].component) > UINT16_MAX) return UINT64_MAX;
    uint64_t lent =
        8U + (with[0].data ? 1U : 0U) + (with[1].data ? 2U : 0U) + (with[2].data ? 4U : 0U);
    uint64_t shape =
        with[0].component | with[1].component << 16 | with[2].component << 32 | lent << 48;
    return 2 * (2 * shape + !event->source) + !event->target;
}

static inline evecs_outcome evecs_fire_inline(evecs_world *world, const evecs_event *event) {
    return *evecs_fire_shaped(world, event, event ? event->source : 0, evecs_shape_of(event),
                              event ? event->target : 0);
}
