// An event in flight.
#pragma once

#include "listeners/match/match.h"

// These are kept between fires, one for each depth of callback, so that an outcome can point into
// its own and a fire has little to set up.
typedef struct Fire {
    evecs_ctx ctx;
    Archetype *archetype;

    struct Fire *outer;
    void **values; // by component id; only those of the archetype's columns mean anything

    // The rest is as zeroed unless `dirty`.
    bool dirty;
    bool announced; // a lifecycle event
    bool cancelled, failed;
    const char *reason, *cancelled_by;
    evecs_value *attached;
    evecs_id *added, *removed;   // compared with the event as it was fired
    Arena storage, last_storage; // the second only while the firer lends what is in it
    bool frozen;                 // the order changed during the fire, which keeps to the old one
    Rule **remaining;            // in that order, last first
    struct Tracing *tracing;
    evecs_id *roles; // scratch
} Fire;

typedef struct Fires {
    Memo shortcuts;            // from an event's shape to its Route
    Fire **fired, **announced; // by depth of callback
    uint32_t quick_depth;      // fires from this depth on cannot take the quick path

    Fire *current;         // the innermost event in flight
    uintptr_t *least_data; // by component id: 1 if a value needs a pointer, and 0 for a tag
    evecs_id last_event;
    const char *overflow; // why every fire is refused until the outermost returns
    char *refusal;        // the text of that
    Location *locations;  // scratch
    size_t width;         // components that each fire has room for
} Fires;

// The listener that is running, or ran last.
static inline Rule *rule_in(const Fire *fire) { return (Rule *)fire->ctx.origin; }

static inline bool has_other_roles(const Archetype *event) {
    return event->last_link > EVECS_TARGET;
}

static inline bool hears(const Rule *listener, bool cancelled) {
    return listener->hears != (cancelled ? EVECS_HEARS_UNCANCELLED : EVECS_HEARS_CANCELLED);
}

// event.c
Fire *evecs__new_fire(evecs_world *world, bool announced);
Fire *evecs__fire_for(evecs_world *world, bool announced);
void evecs__recycle(evecs_world *world, Fire *fire, const evecs_event *next);
void evecs__widen_fires(evecs_world *world); // for a new component
void evecs__free_fire(Fire *fire);

// Checks an event and gives its archetype, or reports an error and gives NULL.
Archetype *evecs__check_event(evecs_world *world, const evecs_event *event, bool firing);
void evecs__fill_fire(evecs_world *world, Fire *fire, const evecs_event *event,
                      Archetype *archetype);

Archetype *evecs__without_dead_links(Store *store, Fire *fire);

INLINE bool has_gone(const Store *store, evecs_id participant) {
    return participant && !record_of(store, participant);
}

// The event as the matcher sees it: without its links to entities that have gone.
INLINE Location locate_event(Store *store, Fire *fire) {
    Archetype *archetype = fire->archetype;
    if (UNLIKELY(has_other_roles(archetype) || has_gone(store, fire->ctx.source) ||
                 has_gone(store, fire->ctx.target)))
        archetype = evecs__without_dead_links(store, fire);
    return (Location){fire->ctx.event, archetype, store->archetypes[LIMBO], 0};
}

Archetype *evecs__event_archetype(const Store *store, evecs_id event);
void *evecs__event_value(const Store *store, evecs_id event, ComponentId component);
evecs_access evecs__event_access(const Store *store, evecs_id event);
void evecs__event_set(Store *store, evecs_id event, const Component *component, const void *value);
void evecs__event_remove(Store *store, evecs_id event, const Component *component);
Arena *evecs__event_storage(Store *store, evecs_id event, const Component *component);

// lending.c. A firer may pass on what the last fire gave it, such as a string that a listener
// lengthened. Such values move to fresh storage, to outlast this fire too. Returns whether any did.
bool evecs__carry_over(evecs_world *world, Fire *fire, const evecs_event *next);
Arena *evecs__storage_for(evecs_world *world, Fire *fire, const Component *component);

// dispatch.c: the way that any fire can go, and on which a quick one goes on after a change.
evecs_outcome evecs__dispatch(evecs_world *world, const evecs_event *event);
evecs_outcome evecs__finish_fire(evecs_world *world, Fire *fire, uint32_t ran);
void evecs__resolve_and_run(evecs_ctx *ctx);
evecs_status evecs__may_announce(Store *store, const char *call);
void evecs__announce(Store *store, ComponentId kind, evecs_id entity);

// next.c
void evecs__freeze_fires(evecs_world *world);

// Why a listener would not run now. For EVECS_TERM_FAILS, `locations` shows on what.
evecs_why evecs__judge(evecs_world *world, Fire *fire, const Rule *listener, Location *locations,
                       size_t *term);

// An event's components, counted over `with` and then `more`.
static inline size_t value_count(const evecs_event *event) { return 3 + (size_t)event->more_count; }

static inline const evecs_value *event_value_at(const evecs_event *event, size_t index) {
    return index < 3 ? &event->with[index] : &event->more[index - 3];
}
