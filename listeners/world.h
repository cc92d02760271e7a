// The whole world.
#pragma once

#include "listeners/event.h"
#include "listeners/queue.h"

// What this layer keeps for each component.
typedef struct Kind {
    Queue queue;
    RuleList listeners; // that are keyed by it
    Rule **newcomers;   // those that its routes do not know yet, in order
    size_t patience;    // with those, in matches
    Route **routes;     // of the events that have it
    bool fired;
    uint16_t start; // its place in each row of evecs_world.starts, or 0
} Kind;

typedef struct Observer {
    evecs_observer handle;
    evecs_observer_desc desc;
    Mod *mod;
} Observer;

typedef struct Addon {
    char *key;
    void *state;
    void (*destroy)(void *state);
} Addon;

typedef struct Revision {
    Component *component;
    Component before; // with id 0 if the component is new
} Revision;

struct evecs_world {
    Store store;

    // Firing.
    Memo shortcuts;             // from an event's shape to its Route
    Frame **fired, **announced; // by depth of callback
    uint32_t quick_depth;       // fires from this depth on cannot take the quick path

    Frame *frame;          // the innermost event in flight
    uintptr_t *least_data; // by component id: 1 if a value needs a pointer, and 0 for a tag
    void **starts;         // by profile and then Kind.start: where that archetype's column starts
    size_t start_stride;
    evecs_id last_event;
    const char *overflow; // why every fire is refused until the outermost returns
    char *refusal;        // the text of that

    Kind **kinds; // by component id; at 0, for listeners without a key, and all routes
    struct {
        char *key;
        Candidates *value;
    } * candidates;     // by their keys' ids
    size_t newcomers;   // of all kinds
    Spot *spots;        // scratch
    size_t frame_width; // components that each frame has room for
    uint32_t start_rows;
    uint16_t last_start;
    size_t mask_bytes, masks_not_kept;
    uint32_t last_profile;
    uint32_t *free_profiles;

    // Rules.
    struct {
        char *key;
        Rule *value;
    } * rules_by_name;
    struct {
        evecs_rule key;
        Rule *value;
    } * rules;
    struct {
        evecs_id key;
        RuleList value;
    } * bound;
    struct {
        char *key;
        Mention *value;
    } * mentions; // the constraints that give each name
    struct {
        char *key;
        const Mod **value;
    } * disabled; // by whom each full name is
    RuleList constrained;
    bool unplaced; // constraints have changed since positions were worked out
    evecs_rule last_rule;
    uint64_t next_serial, last_visit;
    Rule **removed;

    // Mods.
    struct {
        char *key;
        Mod *value; // NULL if it is not loaded now
    } * mods;
    Mod **loaded; // in order; the host is first
    Mod *loading, *watcher;
    Revision *revisions; // by the mod that is loading
    Mod **released;

    // Systems and the clock.
    RuleList systems[STAGE_COUNT - STAGE_SETUP];
    Rule *system; // that is running
    NameSet *setups_done;
    bool setups_due;
    evecs_clock clock;

    // Queues.
    Queue **busy_queues, **open_queues;
    size_t queue_limit;
    uint64_t turn, tick_turn, runs;
    char *outbox; // scratch
    Arena loans;  // what readers may still be looking at

    // Seeing why.
    Observer *observers;
    evecs_observer last_observer;
    bool tracing, profiling;
    Arena trace_storage;

    Addon *addons;
};

// To be called when anything changes that the quick path takes for granted.
void evecs__review_quick_path(evecs_world *world);

const Rule *evecs__running_rule(const evecs_world *world);

// observers.c. Callbacks between the first two may only read, and count as that mod's (NULL: as
// they would anyway).
typedef struct Watch {
    uint32_t mode;
    Mod *watcher;
} Watch;

Watch evecs__watch_begin(evecs_world *world, Mod *watcher);
void evecs__watch_end(evecs_world *world, Watch outer);
void evecs__tell_error(Core *core, evecs_error_fn *handler, const evecs_error *error);
void evecs__remove_observers_of(evecs_world *world, const Mod *mod);

INLINE void enter_fire(evecs_world *world, Frame *frame, const evecs_event *event,
                       Archetype *archetype) {
    frame->ctx.event = ++world->last_event;
    frame->ctx.source = event->source;
    frame->ctx.target = event->target;
    frame->archetype = archetype;
    frame->outer = world->frame;
    world->frame = frame;
    hold(&world->store);
}

// The caller settles the world, if anything changed.
INLINE void leave_fire(evecs_world *world, const Frame *frame) {
    world->frame = frame->outer;
    world->store.core.depth--;
}
