// The caches that find an event's listeners.
//
// An event's archetype has a Route to its Candidates: the listeners keyed by any of its components,
// in run order. Each entity that the event links to, or that those listeners ask about, is a role.
// For each role and each archetype seen in it there is a bit mask over the candidates, so matching
// a fire is an AND of masks. The few listeners that masks do not cover are Singles.
#pragma once

#include "archetype/entities/entities.h"
#include "listeners/rules/rules.h"

// The two that every route has are numbered as their links are.
enum { ROLE_EVENT, ROLE_SOURCE = EVECS_SOURCE, ROLE_TARGET = EVECS_TARGET, THIRD_ROLE };

// The first word of a mask that is not built yet. A real mask that equals it is just rebuilt each
// time.
#define UNKNOWN_MASK 0xffffffff9d5c3a71U

// Of an archetype's components. Most worlds have no passing ones: see indexes.c.
typedef enum Part { WHOLE, PASSING, LASTING, PARTS } Part;

// An entity's first mask goes by its lasting components, whose index is in its record. Its second
// goes by the passing ones, or by the whole if some candidate takes either sort (`A|B`).
enum { FIRST_SIEVE, SECOND_SIEVE, SIEVES };

// How to call a listener, in one cache line.
typedef struct Candidate {
    Rule *rule;
    void *user;
    evecs_callback *run;                // the rule's, or one from calls.c
    evecs_fetch fetches[EVECS_FETCHES]; // each base is a role, or RESOLVED
} Candidate;

_Static_assert(offsetof(Candidate, rule) == offsetof(evecs_ctx, origin) &&
                   offsetof(Candidate, user) == offsetof(evecs_ctx, user),
               "a call copies the two at once");

typedef struct Listener {
    Rule rule;
    evecs_hears hears;
    bool cancel_on_failure;
    bool handles;
    bool direct;      // it asks only about the event, its source and its target
    bool single;      // it is in some Singles
    ComponentId key;  // a component that it requires of the event, or 0
    ComponentId role; // with `entity`, if it is bound
    evecs_id entity;
    uint32_t list;   // of that entity, in Matching.bound
    evecs_id since;  // the last event to begin before it was added or moved
    Candidate alone; // for when it is matched by itself
} Listener;

_Static_assert(offsetof(Listener, rule) == 0, "as_listener casts");

static inline Listener *as_listener(const Rule *rule) { return (Listener *)rule; }

static inline bool hears(const Listener *listener, bool cancelled) {
    return listener->hears != (cancelled ? EVECS_HEARS_UNCANCELLED : EVECS_HEARS_CANCELLED);
}

// Listeners that are matched one by one: those bound to one entity, or the newcomers of one key.
typedef struct Singles {
    Rule **rules;
    uint32_t sorted;          // the first that many are in run order
    uint32_t gone;            // of all, removed since
    bool beyond_target;       // one has been bound in some other role
    evecs_id oldest_unsorted; // no higher than the Listener.since of any of the rest
    uint64_t ordering;        // Rules.orderings when they were sorted
} Singles;

// The candidates of one word that need a component to be there, and those that need it not to be.
typedef struct Ask {
    uint64_t need, refuse;
    uint32_t word;
    ComponentId component;
    uint8_t part; // that has the component
} Ask;

// A candidate's need for any of several.
typedef struct Choice {
    const Term *term;
    uint32_t candidate;
    Part part; // that has them all
} Choice;

typedef struct Role {
    Path path; // `from` is a role
    Ask *asks;
    Choice *choices;
} Role;

// A member of the event that many listeners each ask to be some one value.
typedef struct Probe {
    ComponentId component;
    uint8_t kind;
    uint32_t offset;
    const evecs_type *type;
} Probe;

// All that a fire needs of a listener whose whole pattern is one such test, in two cache lines.
// Among thousands, it would otherwise wait for seven, one after the other.
typedef struct Handler {
    Candidate call; // with no rule if the listener is not of that sort
    uint64_t number;
    char text[56];
} Handler;

// Those listeners are looked up by that value, and are no candidates.
typedef struct Index {
    Probe *probes;
    Rule **rules;      // by key, and then in run order
    Handler *handlers; // for each of those
    Memo buckets;      // from a key to a place in those and, in the high half, a count
    bool any_struck;   // until then, a fire need not wait for a rule to learn that it is on
} Index;

typedef struct Route Route;

typedef struct Masks {
    uint64_t *kept;   // by the part's index, then role (from ROLE_SOURCE), then word
    uint64_t *spare;  // by role: a mask that is not kept
    uint32_t indexes; // that `kept` has room for
    Part part;
} Masks;

typedef struct Candidates {
    Candidate *all; // in `block`, aligned to cache lines
    char *block;
    size_t count;
    size_t struck; // of those, removed since
    Index *index;  // or NULL
    Role *roles;
    uint32_t words; // in a mask
    Masks masks[SIEVES];
    uint64_t second_askers; // those that the second sieve could stop: the OR of all words
    char *key;              // in Matching.candidates
    Route **routes;
} Candidates;

// The link that leads to a role's entity.
typedef struct Step {
    ComponentId link; // NO_LINK if it would be the event's, and the event has none
    bool climbs;      // `parent*`
    uint32_t from;    // a role
} Step;

enum { KEPT_STEPS = 4 };

// No event has this component, so a fire keeps an id of 0 as its value.
enum { NO_LINK = EVECS_PREFAB };

// Which of the loop's compiled forms a route's fires take.
typedef enum FormName {
    FORM_GENERAL,    // for anything
    FORM_PLAIN,      // a source and a target; one word
    FORM_LONE,       // of which the event accepts at most one listener, with no second sieve
    FORM_SEARCHED,   // or that has an index, a request or originals to keep
    FORM_EVENT_LINK, // a source, a target and one more link of the event
    FORM_FAR_ROLE,   // or one of the source or the target
    FORM_MANY_WORDS, // a source and a target; up to MOST_WORDS
    FORM_MANY_ROLES, // any roles; up to MOST_WORDS
} FormName;

enum { MOST_WORDS = 64, SEVERAL_REQUESTS = UINT16_MAX };

// The shape of an event that has up to three components in `more`. Both are 0 for any other.
typedef struct LongShape {
    uint64_t with, more;
} LongShape;

// Most of it copies what a fire needs from the candidates, the first cache line for a warm one.
struct Route {
    uint8_t form;  // FormName
    uint8_t minds; // the Leftover bits of the last fire that this event could be pointing into
    uint32_t count;
    uint32_t indexes[SIEVES];
    const uint64_t *masks[SIEVES];
    uint64_t first_words[2]; // of `accepts`
    uint64_t second_askers;
    const Candidate *all;
    Archetype *archetype;
    Step steps[KEPT_STEPS]; // from THIRD_ROLE on
    LongShape long_shape;   // the last to be checked, which a shortcut by its hash must equal
    uint8_t second_part;
    uint32_t words, roles;
    bool observed; // by an observer of fires
    bool has_newcomers;
    bool searched;       // it has an index, a request, or originals to keep
    bool sifts_crossing; // it is of Entered or Leaving, with too many listeners to ask each
    ComponentId request; // or 0, or SEVERAL_REQUESTS
    const Index *index;
    uint64_t *accepts[2]; // who matches the event itself and hears it: not cancelled, and cancelled
    Candidates *candidates; // NULL while stale
    size_t slot;            // in candidates->routes
};

// What a fire's storage still holds when it is over.
typedef enum Leftover { LEFT_TEXT = 1, LEFT_VALUES = 2 } Leftover;

// The listeners that are filed under one component.
typedef struct Keyed {
    RuleList listeners;
    Singles newcomers;   // those that its routes do not know yet
    size_t budget;       // for matching those one by one, before a rebuild pays
    Route **routes;      // of the events that have it
    Route *announcement; // the one of those that the engine fires, for a lifecycle event
    bool fired;
    bool moved; // it is among Matching.moved
    bool passing;
    uint16_t start; // its index in each row of Matching.starts, or 0
} Keyed;

// The entity in one role, during a match.
typedef struct Participant {
    evecs_id id;
    const Record *record;
    const uint64_t *masks[SIEVES];
} Participant;

// An archetype's, by part. That of the lasting one is its match_index.
typedef struct Indexes {
    uint32_t of[LASTING];
} Indexes;

typedef struct Matching {
    Indexes *indexes; // by Archetype.index, for those that have a match_index
    void **starts;    // by the WHOLE index and then Keyed.start: where that column starts
    size_t start_stride;
    Participant *participants; // scratch, with room for the roles of any route
    evecs_id latest_change;    // the highest Listener.since
    Keyed **keyed;             // by component id; at 0, for listeners without a key, and all routes
    Singles *bound;            // by Details.bound

    uint32_t *free_lists; // of those
    uint64_t *crossing;   // scratch: a mask of those whose pattern the target enters or leaves
    Listener *arbiter;    // see requests.c
    uint32_t originals;   // the sum of Component.originals
    Memo shortcuts;       // from an event's shape to its Route
    struct {
        char *key;
        Candidates *value;
    } * candidates;     // by their keys' ids
    ComponentId *moved; // the keys of the listeners that an ordering has moved
    size_t mask_bytes, masks_not_kept;
    uint32_t start_rows;
    uint16_t last_start;
    struct {
        char *key;
        bool value;
    } * sets[PARTS];     // of components, by their ids; each one's index is its position, from 1
    uint32_t last_whole; // those indexes need no set, since each is one archetype's
    uint32_t passing_count;
    size_t review_at; // the mask_bytes at which more components may be set apart
} Matching;

// listen.c
void evecs__listener_enrolled(evecs_world *world, Listener *listener);
void evecs__listener_withdrawn(evecs_world *world, Listener *listener);
void evecs__count_terms(evecs_world *world, const Pattern *pattern, Audience who, int change);
bool evecs__may_hear(const Store *store, ComponentId kind, const Archetype *target,
                     const Archetype *other);
void evecs__unbind(Store *store, uint32_t list);

// A lifecycle event goes only to the patterns that name its kind.
bool evecs__names_kind(const Pattern *pattern, ComponentId kind);
ComponentId evecs__lifecycle_kind(const Core *core, const Archetype *event);

// singles.c
void evecs__singles_add(Singles *singles, Listener *listener);
void evecs__singles_remove(Singles *singles); // one has just been withdrawn
void evecs__singles_clear(Singles *singles);
void evecs__singles_sort(Singles *singles, uint64_t orderings);

// candidates.c
Candidates *evecs__candidates_for(evecs_world *world, const Archetype *event);
void evecs__free_candidates(evecs_world *world, Candidates *candidates);
size_t evecs__candidate_bytes(const Candidates *candidates); // all but the masks
void evecs__plan_call_alone(evecs_world *world, Listener *listener);

// index.c. The first takes the listeners that are worth indexing out of `rules`, if any.
Index *evecs__take_index(Rule **rules);
void evecs__free_index(evecs_world *world, Index *index);

// A word at a time, unlike evecs__hash_text, on whose values the order of tables depends.
INLINE uint64_t hash_of_text(const char *text) {
    size_t length = strlen(text);
    uint64_t hash = length, word = 0;
    for (size_t at = 0; at + sizeof word < length; at += sizeof word) {
        memcpy(&word, text + at, sizeof word);
        hash = (hash ^ hash >> 29 ^ word) * 0x9e3779b97f4a7c15U;
    }
    if (length >= sizeof word) memcpy(&word, text + length - sizeof word, sizeof word);
    else
        for (size_t at = 0; at < length; at++) word = word << 8 | (unsigned char)text[at];
    hash = (hash ^ hash >> 29 ^ word) * 0xd6e8feb86659fd93U;
    return hash ^ hash >> 32;
}

// Never 0. Two that are alike by chance cost a test, which each listener still gets.
INLINE uint64_t index_key(Probe probe, uint64_t value) {
    return ((value ^ value >> 63) +
            ((uint64_t)probe.component << 44 | (uint64_t)probe.offset << 24)) *
               2 +
           1;
}

// routes.c
void evecs__matching_init(evecs_world *world);
void evecs__matching_free(Matching *matching);
Route *evecs__route(evecs_world *world, Archetype *event);
void evecs__publish(const evecs_world *world, Route *route); // after anything it copies has changed
void evecs__publish_all(const evecs_world *world, Route **routes);
void evecs__disconnect(evecs_world *world, Route *route); // until its next use
void evecs__before_collecting(Store *store);
void evecs__free_routes(evecs_world *world);

// changes.c
void evecs__invalidate(evecs_world *world, ComponentId key);
void evecs__listener_switched(evecs_world *world, Listener *listener);
void evecs__listener_moving(evecs_world *world, Listener *listener);
void evecs__check_candidates(evecs_world *world); // after listeners have moved
void evecs__charge_newcomers(evecs_world *world, const Archetype *event); // for one more fire

// masks.c. A mask that is not kept lasts until the next call for that sieve and role.
const uint64_t *evecs__mask(evecs_world *world, Candidates *candidates, size_t sieve, size_t role,
                            Archetype *archetype);
void evecs__build_mask(const Candidates *candidates, size_t role, const Archetype *archetype,
                       Part part, uint64_t *mask);
void evecs__drop_masks(evecs_world *world, Candidates *candidates);

// indexes.c. The last is for a collection of archetypes, after which no record's index is trusted.
void evecs__start_indexes(evecs_world *world);
void evecs__give_indexes(evecs_world *world, Archetype *archetype);
void evecs__review_indexes(evecs_world *world);

static inline Part part_with(const Matching *matching, ComponentId component) {
    return matching->keyed[component]->passing ? PASSING : LASTING;
}

INLINE uint32_t index_of(const Matching *matching, const Archetype *archetype, Part part) {
    return part == LASTING ? archetype->match_index : matching->indexes[archetype->index].of[part];
}

// Adds to an stb_ds array, for a map's key that is made of ids.
static inline void spell_id(char **text, uint32_t component) {
    for (size_t shift = 0; shift < 16; shift += 4)
        arrput(*text, (char)('a' + (component >> shift & 15)));
}

// starts.c
void evecs__make_room_for_starts(evecs_world *world);
uint16_t evecs__start_for(evecs_world *world, ComponentId component); // 0 if there is no room
void evecs__note_starts(Store *store, const Archetype *table);

// The component whose original an event with this one has to keep, or NULL.
static inline const Component *original_wanted_by(const Core *core, const Component *component) {
    if (component->subject && component->change == CHANGE_SET)
        component = core->components[component->subject];
    return component->originals ? component : NULL;
}

static inline void clear_bit(uint64_t *mask, size_t bit) {
    mask[bit / 64] &= ~((uint64_t)1 << bit % 64);
}

// Where the mask of a role and an index is, in words from the first.
INLINE size_t mask_offset(size_t roles, size_t words, size_t role, size_t index) {
    return (index * (roles - 1) + role - 1) * words;
}

INLINE Step step_to(const Route *route, size_t role) {
    const Path *path = &route->candidates->roles[role].path;
    bool absent = path->from == ROLE_EVENT && !archetype_has(route->archetype, path->link) &&
                  path->link != EVECS_WORLD;
    return (Step){absent ? (ComponentId)NO_LINK : path->link, path->nearest.count > 0, path->from};
}

// The components whose listeners are an event's candidates: 0, and then each of its own.
#define FOR_KEYS(key, event)                                                                       \
    for (uint32_t key##_at = 0, (key) = 0; key##_at <= (event)->component_count;                   \
         (key) = key##_at < (event)->component_count ? (event)->components[key##_at] : 0,          \
                  key##_at++)
