// What listeners and systems share: a rule is one or the other. Include <evecs.h> rather than this.
//
// A rule's full name is "mod:name" and is unique; the program's own mod is "host". Wherever a name
// is asked for, a bare one is in the caller's own mod. A rule without a name is "mod:#n".
#pragma once

#include <evecs/queries.h>

// A handle that is never reused. 0 is "none".
typedef uint64_t evecs_rule;

typedef enum evecs_stage {
    EVECS_EDIT,    // listeners that edit, cancel and un-cancel
    EVECS_EFFECT,  // listeners that act on the verdict
    EVECS_MONITOR, // listeners that log the final event
} evecs_stage;

typedef enum evecs_phase {
    EVECS_SIMULATION, // systems that run on ticks
    EVECS_FRAME,      // systems that run once a frame, after its ticks
    EVECS_SETUP,      // systems that run once per world, before the next frame's ticks
    EVECS_START,      // systems that run, after those, whenever their code meets a world
} evecs_phase;

// For `before` and `after`: EVECS_NAMES("armor:soak", "crits"). A bare name is one's own mod's
// rule, or else every rule of that mod. In C++, pass an array that ends with nullptr. A constraint
// on oneself is ignored. Of mods whose constraints form a cycle, the latest in their order is
// refused.
#define EVECS_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

// The rule with that name, or 0 and no error.
EVECS_API evecs_rule evecs_find_rule(const evecs_world *world, const char *name);

// False once it has been unregistered, or has gone with its entity or its mod.
EVECS_API bool evecs_is_registered(const evecs_world *world, evecs_rule rule);

// The rule does not run again. Its `free_user` is called once no callback is running, and may not
// change the world.
EVECS_API evecs_status evecs_unregister(evecs_world *world, evecs_rule rule);

// The same for destructors. No restore brings the rule back, one that has gone already is no error,
// and a `free_user` may call it.
EVECS_API evecs_status evecs_unregister_for_good(evecs_world *world, evecs_rule rule);

// A rule is off while any mod disables its name. That lasts until the same mod enables it or is
// unloaded, and holds across reloads of the rule's own mod, which need not be loaded yet. In one
// that is loaded, an unknown name is refused.
EVECS_API evecs_status evecs_disable(evecs_world *world, const char *name);
EVECS_API evecs_status evecs_enable(evecs_world *world, const char *name);

// Switches a rule off for good, as when it has run away. evecs_enable does not undo that, but a
// reload of its mod makes the rule anew. Not while a mod loads.
EVECS_API evecs_status evecs_halt(evecs_world *world, evecs_rule rule);

// Reports that this callback failed, as EVECS_FAILED, even between evecs_catch_begin and its end.
// For a listener it also marks the outcome, and cancels the event if the listener asked for that.
// A setup system loses what it has spawned, and runs again after the next reload or load.
EVECS_API void evecs_fail(evecs_ctx *ctx, const char *message);
