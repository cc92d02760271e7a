// Systems, the clock and queued events. Include <evecs.h> rather than this file.
#pragma once

#include <evecs/rules.h>

typedef struct evecs_system_desc {
    const char *name;  // optional; no colon
    const char *match; // an empty pattern runs once, with no rows
    evecs_callback *run;
    void *user;
    void (*free_user)(void *user); // not called if the registration fails
    evecs_phase phase;
    uint32_t every, offset; // simulation: run when tick % every == offset; ticks count from 1
    int32_t order;
    const char *const *before;
    const char *const *after;
    bool parents_first, parallel; // as for a query
    const char *formerly;         // setup: a name under which it may have run already
} evecs_system_desc;

// Returns 0 on failure. A system added by another first runs the next time that its phase starts.
EVECS_API evecs_rule evecs_system(evecs_world *world, const evecs_system_desc *desc);

// Runs pending setup and start systems, the ticks that are due and the frame systems. A frame
// counts for at most 0.25 s or two ticks, whichever is more, and never over 64. Not inside
// callbacks.
EVECS_API evecs_status evecs_frame(evecs_world *world, double seconds);

// Runs pending setup and start systems and then `ticks` frames of one tick each, even while paused.
EVECS_API evecs_status evecs_step(evecs_world *world, uint64_t ticks);

// While paused, frames run no ticks. Speed scales simulated time, not frame systems' dt.
EVECS_API evecs_status evecs_pause(evecs_world *world, bool paused);
EVECS_API evecs_status evecs_set_speed(evecs_world *world, double speed);

typedef struct evecs_clock {
    uint64_t tick; // the one that is running, or else the last that ran
    double tick_rate, speed;
    double alpha; // the part of the next tick that has passed, for interpolating
    bool paused;
    bool ticking;      // a tick's simulation systems are running
    bool starting;     // a start system or a keeper's `finish` is running, or what that set off
    uint64_t restores; // times that a load or a restore has set the tick
} evecs_clock;

EVECS_API evecs_clock evecs_clock_of(const evecs_world *world);

// Queues a copy of `value` (NULL: the default). Allowed anywhere but while a mod loads. A value
// above the world's queue_limit is refused, and a queue's buffer may be a quarter larger than that.
EVECS_API evecs_status evecs_send(evecs_world *world, evecs_id component, const void *value);

typedef struct evecs_events {
    const void *items; // oldest first; NULL for a tag. Lasts until the system returns
    size_t count;
    uint64_t missed; // events that this reader lost just before these
} evecs_events;

// What the running system has not seen yet. Not from listeners or parallel callbacks. A system
// that is enabled again in the middle of a later tick reads on from the start of that tick.
EVECS_API evecs_events evecs_read(evecs_ctx *ctx, evecs_id component);

// All that is kept. Outside systems, the items last until the next frame, step or load.
EVECS_API evecs_events evecs_peek(const evecs_world *world, evecs_id component);

// evecs_send without the call. A writer lasts as long as its world; its members are private.
typedef struct evecs_writer {
    char *next, *end;
    size_t size;
} evecs_writer;

// Returns NULL on failure.
EVECS_API evecs_writer *evecs_writer_for(evecs_world *world, evecs_id component);
EVECS_API evecs_status evecs_write_checked(evecs_writer *writer, const void *value, size_t size);

// evecs_write(writer, Hit, {.amount = 3}), or with a variable in place of the braces.
#define evecs_write(writer, T, ...)                                                                \
    do {                                                                                           \
        evecs_writer *evecs_to_ = (writer);                                                        \
        const T evecs_item_ = __VA_ARGS__;                                                         \
        char *evecs_at_ = evecs_to_->next;                                                         \
        if (EVECS_LIKELY(evecs_at_ != evecs_to_->end && evecs_to_->size == sizeof(T))) {           \
            *(T *)(void *)evecs_at_ = evecs_item_;                                                 \
            evecs_to_->next = evecs_at_ + sizeof(T);                                               \
        } else {                                                                                   \
            const T evecs_spilled_ = evecs_item_;                                                  \
            evecs_write_checked(evecs_to_, &evecs_spilled_, sizeof(T));                            \
        }                                                                                          \
    } while (0)
