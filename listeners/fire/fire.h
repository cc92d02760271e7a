// An event in flight. Start at loop.h and fire.c.
#pragma once

#include "listeners/match/match.h"

// How far the matches in hand go.
typedef enum Progress {
    UNEVENTFUL, // to the end, and no listener has done more than edit values
    LAST_BATCH, // to the end
    MORE_TO_COME,
} Progress;

// The turn that a listener had when a fire began, which it keeps although it has moved since.
typedef struct OldTurn {
    Listener *listener;
    Position position;
} OldTurn;

// A value with lists that a dry run edits a copy of, which the firer gets if it has changed.
typedef struct DryLoan {
    const evecs_type *type;
    void *firers, *before, *edited;
} DryLoan;

typedef struct Attic Attic;

// These are kept between fires, one for each depth of callback, so that an outcome can point into
// its own and a fire has little to set up.
typedef struct Fire {
    evecs_ctx ctx;
    Archetype *archetype;
    struct Fire *outer;
    void **values;     // by component id; only those of the archetype's columns mean anything
    uint8_t leftovers; // Leftover bits
    uint8_t progress;

    // From here to `old_turns`, all is clear between fires.
    bool cancelled, failed;
    uint32_t skipped; // calls that went no further than their listener's tests
    bool bereft;      // an entity that it links to has gone
    bool watched;     // traced, timed or dry
    const char *reason, *cancelled_by;
    evecs_value *attached;
    evecs_id *removed;
    const Archetype *as_fired; // once it has changed
    OldTurn *old_turns;        // still to come, last first

    evecs_outcome uneventful, outcome;
    Arena storage, last_storage; // the second only while the firer lends what is in it
    Position old_turn;           // of the listener that ran last, if that has moved
    Candidate wrapper;           // of the running listener, if the fire is watched
    const Candidate *wrapped;
    bool old_turns_unsorted;
    evecs_value *originals; // of the event `originals_of`
    evecs_id originals_of;
    Arena original_bytes; // of those that are nothing more
    ComponentId *handled; // the requests of the event `handled_in` that edit listeners saw to
    evecs_id handled_in;
    const Index *index; // that the last match probed
    uint64_t probed;    // the sum of the keys that it got
    DryLoan *dry_loans;
    struct Tracing *tracing;
    void **staged_starts; // by role and then Keyed.start, for entities with values set aside
    evecs_id *links;      // scratch
    evecs_id nobody;      // the value of NO_LINK
    evecs_id own_entity;  // and that of `world`
    bool lent_storage;    // the firer's values may point into `storage`
    Attic *attic;
    evecs_value *seals; // copies of the event's values, from before an effect or a monitor ran
    Arena sealed_values;
} Fire;

_Static_assert(offsetof(Fire, ctx) == 0, "a listener's context is cast to its fire");

typedef struct Fires {
    Fire **by_depth;         // of callback
    uint32_t shortcut_depth; // fires from this depth on have to be checked or watched
    Fire *current;           // the innermost
    evecs_id last_event;

    evecs_id last_unheard; // of the events that are only shown, whose ids are apart
    char *overflow;        // why every fire is refused until the outermost returns, or NULL
    size_t width;          // components that each has room for
    Memo scratch_copies;   // that a dry run's listener has been given, by the value's address
} Fires;

// The listener that is running, or ran last. NULL before the first, in the general form.
static inline Listener *listener_in(const Fire *fire) { return (Listener *)fire->ctx.origin; }

INLINE bool is_lifecycle(const Fire *fire) { return fire->archetype->reserved; }

// Somewhere in that listener's Candidate.
INLINE const void *call_in(const Fire *fire) {
    return UNLIKELY(fire->watched) ? (const void *)fire->wrapped : fire->ctx.fetches;
}

// An event's components, counted over `with` and then `more`.
static inline size_t value_count(const evecs_event *event) { return 3 + (size_t)event->more_count; }

static inline const evecs_value *event_value_at(const evecs_event *event, size_t index) {
    return index < 3 ? &event->with[index] : &event->more[index - 3];
}

INLINE LongShape long_shape_of(const evecs_event *event) {
    if (!event->more || event->more_count - 1 >= 3) return (LongShape){0};
    evecs_event head = *event;
    head.more_count = 0;
    LongShape shape = {evecs_shape_of(&head), 1};
    for (const evecs_value *each = event->more; each < event->more + event->more_count; each++) {
        if (each->component > UINT16_MAX) return (LongShape){0};
        shape.more = shape.more << 17 | each->component << 1 | (each->data != NULL);
    }
    return shape.with == UINT64_MAX ? (LongShape){0} : shape;
}

// It is no result of evecs_shape_of.
INLINE uint64_t hash_of_shape(LongShape shape) {
    return (shape.with * 4 + shape.more * 0xd6e8feb86659fd93U) >> 2 | (uint64_t)1 << 62;
}

INLINE void lend_more(Fire *fire, const evecs_event *event) {
    for (size_t i = 0; i < event->more_count; i++)
        fire->values[event->more[i].component] = event->more[i].data;
}

// fire.c. The first is for an event whose `with` can be lent just as it is, and whose `more` has
// been. The second is for one that has been entered.
const evecs_outcome *evecs__take_route(evecs_world *world, const evecs_event *event,
                                       const Route *route);
const evecs_outcome *evecs__run_general(evecs_world *world, Fire *fire, const evecs_event *event);

// launch.c
void evecs__review_shortcuts(evecs_world *world); // after anything that they skip has changed
const evecs_outcome *evecs__fire_checked(evecs_world *world, const evecs_event *event);
const evecs_outcome *evecs__refuse_stale(evecs_world *world, Fire *fire, const evecs_event *event);
evecs_status evecs__may_fire(Store *store, const char *call);
void evecs__announce(Store *store, ComponentId kind, evecs_id entity);
void evecs__show(Store *store, ComponentId kind, evecs_id entity);

// Checks an event and gives its archetype, or reports an error and gives NULL.
Archetype *evecs__check_event(evecs_world *world, const evecs_event *event, bool firing);
void evecs__lend_values(evecs_world *world, Fire *fire, const evecs_event *event,
                        Archetype *archetype);

// pool.c
void evecs__fires_init(Fires *fires);
void evecs__fires_free(Fires *fires);
Fire *evecs__new_fire(evecs_world *world);
void evecs__free_fire(Fire *fire);
Fire *evecs__fire_for(evecs_world *world);   // at this depth
void evecs__widen_fires(evecs_world *world); // for a new component

// event.c
Archetype *evecs__event_archetype(const Store *store, evecs_id event);
void *evecs__event_value(const Store *store, evecs_id event, ComponentId component);
evecs_access evecs__event_access(const Store *store, evecs_id event);
evecs_status evecs__event_put(Store *store, evecs_id event, evecs_id id, const void *value,
                              bool setting);
evecs_status evecs__event_remove(Store *store, evecs_id event, evecs_id id);
Arena *evecs__event_storage(Store *store, evecs_id event, const Component *component);
void *evecs__keep_value(Fire *fire, const Component *component, const void *value);
Archetype *evecs__without_dead_links(Store *store, const Fire *fire);

INLINE bool is_being_edited(const Fire *fire) {
    return fire && !is_lifecycle(fire) && listener_in(fire) &&
           listener_in(fire)->rule.position.stage == EVECS_EDIT;
}

// Whether `call` may go on to change the event, whose fire is NULL if it is over.
INLINE bool may_edit(Store *store, const Fire *fire, evecs_id event, const char *call,
                     evecs_status *status) {
    evecs_status refusal = EVECS_OK;
    bool may = LIKELY(!store->core.mode && is_being_edited(fire)) ||
               evecs__may_change(store, event, call, &refusal);
    *status = refusal;
    return may && fire;
}

// The event as patterns see it: without its links to entities that have gone.
INLINE Location locate_event(Store *store, const Fire *fire) {
    Archetype *archetype =
        UNLIKELY(fire->bereft) ? evecs__without_dead_links(store, fire) : fire->archetype;
    return (Location){fire->ctx.event, archetype, store->archetypes[LIMBO], 0};
}

// 0 if the event has no such link. Its entity may have gone.
INLINE evecs_id own_link(const Fire *fire, ComponentId link) {
    if (link > EVECS_TARGET && !archetype_has(fire->archetype, link)) return implied_by(link);
    return *(const evecs_id *)fire->values[link];
}

// Two of the things besides its pattern that a listener's turn depends on.
INLINE bool is_its_entity(const Fire *fire, const Listener *listener) {
    return !listener->entity || own_link(fire, listener->role) == listener->entity;
}

INLINE bool is_its_moment(const Fire *fire, const Listener *listener) {
    return hears(listener, fire->cancelled) &&
           (!fire->ctx.dry_run || listener->rule.position.stage == EVECS_EDIT);
}

// Fills locations[1] onwards, one for each of a listener's paths.
INLINE void locate_paths(const Store *store, const Fire *fire, const Pattern *pattern,
                         Location *locations) {
    for (size_t i = 1; i < pattern->path_count; i++) {
        const Path *path = &pattern->paths[i];
        evecs_id linked = path->from ? link_at(store, &locations[path->from], path->link)
                                     : own_link(fire, path->link);
        locations[i] = arrive(store, path, linked, NULL);
    }
}

// lending.c
void evecs__clear_leftovers(evecs_world *world, Fire *fire, const evecs_event *next);
Arena *evecs__storage_for(evecs_world *world, Fire *fire, const Component *component);
void *evecs__lend_to_dry_run(evecs_world *world, Fire *fire, const Component *component,
                             void *value);
bool evecs__is_the_worlds(const evecs_world *world, const void *value);
void evecs__return_dry_loans(Fire *fire);

// attic.c. The first takes all that is in `arena`, and leaves it empty.
void evecs__put_in_attic(Fire *fire, Arena *arena);
void evecs__free_attic(Attic *attic);

// tampering.c
void evecs__seal_event(evecs_world *world, Fire *fire);
void evecs__check_seals(evecs_world *world, const Fire *fire);

// outcome.c
const evecs_outcome *evecs__conclude(evecs_world *world, Fire *fire, uint32_t ran);

// originals.c
void evecs__keep_originals(evecs_world *world, Fire *fire);
const evecs_value *evecs__event_original(const Store *store, evecs_id event, ComponentId component);

INLINE const evecs_value *original_in(const Fire *fire, ComponentId component) {
    for (size_t i = 0; fire->originals_of == fire->ctx.event && i < arrlenu(fire->originals); i++)
        if (fire->originals[i].component == component) return &fire->originals[i];
    return NULL;
}

// requests.c
Listener *evecs__new_arbiter(evecs_world *world);
void evecs__free_arbiter(Listener *arbiter);
void evecs__note_handler(Fire *fire, const Listener *listener); // one with `handles` has its turn
const Component *evecs__unhandled_request(Fire *fire);          // as things stand, or NULL

// What an index files the event under, by one of its probes. 0 if it lacks that component.
INLINE uint64_t probe_key(const Fire *fire, Probe probe) {
    if (!archetype_has(fire->archetype, probe.component)) return 0;
    const char *member = (const char *)fire->values[probe.component] + probe.offset;
    return index_key(probe, probe.kind == EVECS_STRING
                                ? hash_of_text(evecs_text_at(probe.type, member))
                                : number_at(probe.kind, member));
}

// calls.c
evecs_callback evecs__resolve_and_run, evecs__test_and_run, evecs__test_numbers_and_run,
    evecs__cross_and_run, evecs__run_and_probe;
bool evecs__values_allow(Fire *fire, const Listener *listener);
const Candidate *evecs__wrap(Fire *fire, const Candidate *listener);
void evecs__begin_watching(evecs_world *world, Fire *fire);
void evecs__end_watching(evecs_world *world, Fire *fire);
void *evecs__scratch_copy(Store *store, const Component *component, const void *value);

// singles.c
void evecs__keep_old_turn(evecs_world *world, Listener *listener); // which is about to move

// Why a listener would not run now. For EVECS_TERM_FAILS, `locations` shows on what.
evecs_why evecs__judge_fully(evecs_world *world, const Fire *fire, const Listener *listener,
                             Location *locations, size_t *term);
