// evecs: an archetype ECS whose events are entities.
#pragma once

#include <evecs/copies.h>
#include <evecs/events.h>
#include <evecs/hosting.h>
#include <evecs/insight.h>
#include <evecs/keeping.h>
#include <evecs/parameters.h>
#include <evecs/systems.h>
#include <evecs/timers.h>
#include <evecs/values.h>

// Must call task(i, data) once for each i below `count`, on any threads, and return when all have.
typedef void evecs_run_tasks_fn(void (*task)(size_t index, void *data), size_t count, void *data,
                                void *user);

// The zero value of each member is its default.
typedef struct evecs_world_desc {
    evecs_error_fn *on_error;
    void *user;                    // for on_error and run_tasks
    uint32_t max_depth;            // of nested fires: 64
    double tick_rate;              // ticks a second: 60
    size_t queue_limit;            // bytes of events kept per type: 64 MiB
    uint32_t threads;              // for parallel queries, the caller's included: one per processor
    evecs_run_tasks_fn *run_tasks; // your own scheduler, in place of the world's pool
} evecs_world_desc;

// `desc` may be NULL. Returns NULL if it is invalid. A world is for one thread at a time.
EVECS_API evecs_world *evecs_world_new(const evecs_world_desc *desc);

// Raises no lifecycle events. Not inside callbacks.
EVECS_API void evecs_world_free(evecs_world *world);

#include <evecs/descriptors.h>
