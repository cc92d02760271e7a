// Seeing why: explanations, traces, timings and listings. Include <evecs.h> rather than this file.
//
// Callbacks here may read the world but not change it, and what they are handed lasts for the call.
#pragma once

#include <evecs/events.h>
#include <stdio.h>

typedef struct evecs_rule_info {
    evecs_rule rule;
    const char *name; // "mod:name"
    const char *mod;
    const char *match;
    const char *disabled_by; // a mod, or NULL
    int32_t order;
    bool halted; // see evecs_halt
    bool is_system;
    evecs_stage stage;     // listeners
    evecs_hears hears;     // listeners; never EVECS_HEARS_DEFAULT
    evecs_id entity, role; // bound listeners
    const evecs_id *kinds; // listeners: components, any of which the pattern asks of the event
    size_t kind_count;
    evecs_phase phase; // systems
    uint32_t every, offset;
    uint64_t calls, nanoseconds; // while profiling was on; time includes nested fires
    uint64_t own_nanoseconds;    // without the listeners that ran inside it
} evecs_rule_info;

// Lists listeners by stage and then setup, start, simulation and frame systems, each in run order.
EVECS_API void evecs_list_rules(evecs_world *world,
                                void (*each)(const evecs_rule_info *rule, void *user), void *user);

// Counts each rule's calls and time. Turning it on clears the counts.
EVECS_API evecs_status evecs_profile(evecs_world *world, bool on);
EVECS_API bool evecs_is_profiling(const evecs_world *world);

// The sum over a mod's rules, those that have been removed or reloaded included.
typedef struct evecs_mod_timing {
    const char *mod;
    uint64_t calls, own_nanoseconds;
} evecs_mod_timing;

// Lists the mods whose rules ran while profiling was on, "host" too, slowest first.
EVECS_API void evecs_list_mod_timings(evecs_world *world,
                                      void (*each)(const evecs_mod_timing *mod, void *user),
                                      void *user);

// What `evecs run --profile` prints: those mods, each with its slowest rules.
EVECS_API void evecs_print_profile(const evecs_world *world, FILE *file);

typedef struct evecs_runner {
    const char *mod;  // or "host"
    const char *rule; // NULL in a load, a migration, an observer or a destructor
    bool loading;
} evecs_runner;

// Whose callback is the innermost. It only reads memory, so a crash handler may call it. The
// world's own threads have a signal stack, for a handler with SA_ONSTACK.
EVECS_API evecs_runner evecs_who_runs(const evecs_world *world);

// Warns of each `before`, `after` and evecs_disable that names nothing in a mod that is loaded.
EVECS_API void evecs_check_rule_names(const evecs_world *world);

typedef enum evecs_why {
    EVECS_RUNS,
    EVECS_TERM_FAILS,
    EVECS_DISABLED,
    EVECS_BOUND_ELSEWHERE,
    EVECS_NOT_HEARD, // it hears only cancelled events, or its stage has no part in a dry run
} evecs_why;

typedef struct evecs_explanation {
    evecs_rule_info listener;
    evecs_why why;
    size_t term;      // EVECS_TERM_FAILS: the first that does, counted from 0
    const char *text; // "runs", "target.Armor fails: ...", "disabled by peace", ...
} evecs_explanation;

// Says of every listener, in run order, what would happen if none changed anything. Runs none.
EVECS_API evecs_status evecs_explain(evecs_world *world, const evecs_event *event,
                                     void (*each)(const evecs_explanation *about, void *user),
                                     void *user);

// An `each` for evecs_explain that prints a line to the FILE * given as `user`.
EVECS_API void evecs_print_explanation(const evecs_explanation *about, void *file);

// A difference that one listener made to the event or to an entity that it links to or matched.
typedef struct evecs_trace_change {
    const char *what;           // "Damage.amount", "Critical", "target.Health.points", "target"
    const char *before, *after; // as text; NULL is absent, and "" is present with nothing to show
} evecs_trace_change;

typedef enum evecs_ruling { EVECS_NO_RULING, EVECS_CANCELLED, EVECS_UNCANCELLED } evecs_ruling;

typedef struct evecs_trace evecs_trace;

typedef struct evecs_trace_step {
    const char *listener; // "mod:name"
    evecs_stage stage;
    evecs_ruling ruling;
    const char *reason;  // EVECS_CANCELLED
    const char *failure; // from evecs_fail, or NULL
    const evecs_trace_change *changes;
    size_t change_count;
    const evecs_trace *fires; // nested in this listener
    size_t fire_count;
    size_t fires_omitted; // see `most_fires`

    const struct evecs_trace_edit *edits; // private, as is the next
    size_t edit_count;
} evecs_trace_step;

// One of an event's components, with the layout that it had then.
typedef struct evecs_trace_value {
    const evecs_component_info *component;
    const evecs_type *type;
    const void *data; // NULL if it has no members
} evecs_trace_value;

struct evecs_trace {
    uint64_t tick;
    const char *fired_by; // the running rule, "host", or "mod (scheduled)"
    const char *event;    // as fired: "Damage {amount: 10}, Critical"
    evecs_id source, target;
    const char *source_text, *target_text; // a name or "#id"; NULL for none
    bool dry_run, cancelled;
    const char *reason, *cancelled_by; // a refused fire has the first alone
    const evecs_trace_step *steps;
    size_t step_count;

    evecs_id id;                           // the event's, or 0 if it was refused
    evecs_id type;                         // the first component that the firer gave, or 0
    const char *source_name, *target_name; // NULL for one without a name
    const evecs_trace_value *values;       // as fired, without the source and the target
    size_t value_count;
    bool failed;                       // a listener called evecs_fail
    uint64_t nanoseconds;              // that recording it took, for an observer with `wants`
    struct evecs_recording *recording; // private
};

// Fills in what an `unworded` trace and those inside it lack: `event`, `source_text`, `target_text`
// and each step's changes. The world must still exist.
EVECS_API void evecs_word_trace(const evecs_trace *trace);

// Makes a trace last beyond its callback, until it is released. Returns the bytes that it holds.
EVECS_API size_t evecs_keep_trace(const evecs_trace *trace);
EVECS_API void evecs_release_trace(const evecs_trace *trace); // NULL does nothing

typedef struct evecs_observer_desc {
    // Each outermost fire, once it is over. Tracing is on while any observer has this.
    void (*trace)(const evecs_trace *trace, void *user);
    // Each event sent with type `component`, or with any type if that is 0, as it joins its queue.
    void (*sent)(evecs_id component, const void *value, void *user);
    evecs_id component;
    // Each error that reaches the world's handler, on the thread that made it.
    evecs_error_fn *error;
    void *user;
    // Each event that fits the pattern `match` once its listeners are done, dry runs aside. Unlike
    // a monitor, it has no part in the fire: not in `ran`, the order, a trace or the depth limit.
    evecs_callback *fired;
    const char *match;

    // Optional: chooses the events that `trace` and `sent` get, and the rest cost next to nothing.
    // It is asked before each send, and before each fire that is not inside one that it chose; that
    // may yet be refused. `type` is as in a trace. It must not change the world.
    bool (*wants)(const evecs_event *event, evecs_id type, void *user);
    bool unworded;     // `trace` gets no text until it calls evecs_word_trace, which is much faster
    size_t most_fires; // that one trace need hold, the outermost included; 0 for all
} evecs_observer_desc;

typedef uint64_t evecs_observer;

// Returns 0 on failure.
EVECS_API evecs_observer evecs_observe(evecs_world *world, const evecs_observer_desc *desc);
EVECS_API evecs_status evecs_unobserve(evecs_world *world, evecs_observer observer);

// The id of the last event to have begun, or 0. Event ids rise, so this orders a send among fires.
// A lifecycle event that only observers hear of does not count, and has a higher id than any that
// do.
EVECS_API evecs_id evecs_latest_event(const evecs_world *world);

// A `trace` for evecs_observe that prints a tree to the FILE * given as `user`.
EVECS_API void evecs_print_trace(const evecs_trace *trace, void *file);

typedef struct evecs_stats {
    size_t entities, archetypes, listeners, systems;
    size_t match_bytes; // held by the caches that match listeners
    size_t queue_bytes; // held by all queues' buffers
} evecs_stats;

EVECS_API evecs_stats evecs_stats_of(const evecs_world *world);
