// Ids, limits and errors. Include <evecs.h> rather than this file.
#pragma once

#include <evecs/compiler.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EVECS_VERSION "0.1.0"

typedef struct evecs_world evecs_world;

// Names a component, a prefab, an entity or an event in flight. 0 is "none".
typedef uint64_t evecs_id;

// The components that every world has.
enum {
    EVECS_SOURCE = 1, // link "source"
    EVECS_TARGET,     // link "target"
    EVECS_PARENT,     // link "parent"; children go with their parent
    EVECS_PREFAB,     // tag "Prefab", which every prefab has and nothing else can
    EVECS_SPAWNED,    // lifecycle event "Spawned"
    EVECS_DESPAWNING, // lifecycle event "Despawning"

    // These are "evecs:Name", and their bare names give way to a user's own.
    EVECS_SCHEDULED, // "Scheduled", which every scheduled event has and nothing else can
    EVECS_WORLD,     // "world": the tag of the world's own entity, and the start of a path to it
    EVECS_ENTERED,   // lifecycle event "Entered"
    EVECS_LEAVING,   // lifecycle event "Leaving"
    EVECS_RESTORED,  // lifecycle event "Restored"
    EVECS_LAST_BUILT_IN = EVECS_RESTORED,
};

// Holds what there is one of. It is always alive, and has no name, parent or children.
#define EVECS_WORLD_ENTITY ((evecs_id)1 << 32)

// Past any of these, a call is refused with EVECS_LIMIT.
enum {
    EVECS_MAX_ALIGNMENT = 64,
    EVECS_MAX_ALTERNATIVES = 16,    // in one any-of term
    EVECS_MAX_COMPONENTS = 60000,   // in one world
    EVECS_MAX_DEPTH = 256,          // the highest evecs_world_desc.max_depth; also nested queries
    EVECS_MAX_ENTITIES = 1 << 30,   // alive at once
    EVECS_MAX_LIST_BYTES = 1 << 30, // that evecs_append and evecs_resize make a list
    EVECS_MAX_MEMBERS = 1024,       // in one component; also labels in one enum
    EVECS_MAX_NAME = 255,           // bytes
    EVECS_MAX_PATH = 8,             // links in one path
    EVECS_MAX_PATHS = 32,           // distinct linked entities in one pattern
    EVECS_MAX_SIZE = 1 << 20,       // bytes in one component, strings and lists aside
    EVECS_MAX_TERMS = 32,           // in one pattern
    EVECS_MAX_TESTS = 64,           // of values, in one pattern
    EVECS_MAX_THREADS = 256,
    EVECS_MAX_TYPE_DEPTH = 16, // arrays, lists and components inside each other
};

#define EVECS_STATUSES(X)                                                                          \
    X(EVECS_OK, "ok")                                                                              \
    X(EVECS_INVALID, "invalid argument")                                                           \
    X(EVECS_STALE, "stale id")                                                                     \
    X(EVECS_UNKNOWN, "unknown name")                                                               \
    X(EVECS_SYNTAX, "bad syntax")                                                                  \
    X(EVECS_TAKEN, "name taken")                                                                   \
    X(EVECS_LAYOUT, "wrong layout")                                                                \
    X(EVECS_CYCLE, "cycle")                                                                        \
    X(EVECS_READ_ONLY, "read-only event")                                                          \
    X(EVECS_NOT_NOW, "not allowed here")                                                           \
    X(EVECS_TOO_DEEP, "nested too deep")                                                           \
    X(EVECS_LIMIT, "past a limit")                                                                 \
    X(EVECS_EVENTS_LOST, "queued events lost")                                                     \
    X(EVECS_FAILED, "callback failed")                                                             \
    X(EVECS_IO, "input or output failed")                                                          \
    X(EVECS_WARNING, "warning")

#define EVECS_STATUS_NAME(name, text) name,
typedef enum evecs_status { EVECS_STATUSES(EVECS_STATUS_NAME) } evecs_status;
#undef EVECS_STATUS_NAME

EVECS_API const char *evecs_status_text(evecs_status status);

// A call that fails changes nothing, returns a status (or 0, or NULL) and reports one of these.
typedef struct evecs_error {
    evecs_status status;
    const char *message; // holds no control character but newline
    const char *culprit; // the running listener or system, or the loading mod; else NULL

    // A fault in a rule comes back on every tick. This counts it, by its first line, since the last
    // load of a mod, and calls it an echo unless it is the first, tenth, hundredth... time.
    uint64_t times;
    bool echo;
} evecs_error;

// May read the world but not change it. The default handler prints all but echoes to standard
// error.
typedef void evecs_error_fn(const evecs_error *error, void *user);

// The latest error, until the next one. Its status is EVECS_OK if there has been none.
EVECS_API evecs_error evecs_last_error(const evecs_world *world);

// Reports an error as the engine does, and returns `status`. The arguments may quote the latest.
EVECS_API evecs_status evecs_report(evecs_world *world, evecs_status status, const char *format,
                                    ...) EVECS_PRINTF(3, 4);

// For bindings that raise errors their own way. Between these two, errors of the caller's own calls
// reach only evecs_last_error. Errors inside the callbacks that those calls run still reach the
// handler, as do EVECS_TOO_DEEP, EVECS_EVENTS_LOST and EVECS_WARNING. Pairs nest.
EVECS_API uint32_t evecs_catch_begin(evecs_world *world);
EVECS_API void evecs_catch_end(evecs_world *world, uint32_t begun);

// The candidate that `name` is most likely a misspelling of, or NULL if none is near.
EVECS_API const char *evecs_nearest_name(const char *name, const char *const *candidates,
                                         size_t count);

// Both may be called on any thread. Neither is given a size of 0, nor `release` a NULL.
typedef struct evecs_allocator {
    void *(*resize)(void *memory, size_t size, void *user); // as realloc, and aligned as that is
    void (*release)(void *memory, void *user);
    void *user;
} evecs_allocator;

// Gives the process its allocator, once, before evecs takes any memory. Later it returns
// EVECS_NOT_NOW and changes nothing.
EVECS_API evecs_status evecs_set_allocator(const evecs_allocator *allocator);

// Memory from that allocator. Aborts with a message if there is none.
EVECS_API void *evecs_malloc(size_t size);

// Releases memory that evecs has handed out. NULL is fine.
EVECS_API void evecs_free(void *memory);

// The time on a clock that never goes back, from an arbitrary start.
EVECS_API uint64_t evecs_nanoseconds(void);
static inline double evecs_seconds(void) { return (double)evecs_nanoseconds() * 1e-9; }
