// The caches that find an event's listeners.
//
// An event's archetype has a Route to its Candidates: the listeners keyed by any of its components,
// in run order. Each entity that those listeners ask about is a role. For each role and each
// archetype seen in it there is a bit mask over the candidates, so matching a fire is an AND of
// masks.
#pragma once

#include "archetype/entities/entities.h"
#include "listeners/rules/rules.h"

enum { ROLE_EVENT, ROLE_SOURCE, ROLE_TARGET, FIRST_FAR_ROLE };

// What the quick path of a fire has room for.
enum { QUICK_ROLES = RESOLVED };

// The first word of a mask that is not built yet. A real mask that equals it is just rebuilt each
// time.
#define UNKNOWN_MASK 0xffffffff9d5c3a71U

// One cache line.
typedef struct Candidate {
    evecs_fetch fetches[EVECS_FETCHES]; // each base is a role
    Rule *rule;                         // these two lie as they do in evecs_ctx
    void *user;
    // The rule's, or evecs__resolve_and_run if `fetches` do not cover its fields.
    evecs_callback *run;
} Candidate;

// A candidate's need for one component to be there, or not to be.
typedef struct Ask {
    uint32_t candidate;
    ComponentId component;
    bool wanted;
} Ask;

// A candidate's need for any of several.
typedef struct Choice {
    const Term *term;
    uint32_t candidate;
} Choice;

typedef struct Role {
    Path path; // `from` is a role
    Ask *asks;
    Choice *choices;
} Role;

typedef struct Route Route;

typedef struct Candidates {
    Candidate *all; // in `block`, aligned to cache lines
    char *block;
    size_t count;
    size_t struck; // of those, removed since
    Role *roles;
    uint32_t words;   // in a mask
    uint64_t *masks;  // by match_index, then role (from ROLE_SOURCE), then word
    uint32_t indexes; // that `masks` has room for

    uint64_t *spare; // a mask that is not kept
    size_t bytes;    // all but `masks`
    char *key;       // in evecs_world.candidates
    Route **routes;
} Candidates;

// Which of its compiled forms a quick fire takes.
typedef enum Form {
    FORM_PLAIN,   // one word; a source and a target
    FORM_ONE_FAR, // one word; and one entity that one of those links to
    FORM_MANY,    // several words; a source and a target
    FORM_ANY,
} Form;

// The first cache line copies what a quick fire needs from the candidates.
struct Route {
    uint64_t own; // accepts[false][0]
    const uint64_t *masks;
    uint32_t indexes; // 0 while its fires must go the long way
    Form form;
    const Candidate *all;
    const Candidate *only; // if `own` has just one bit
    Archetype *archetype;
    const Role *far_roles; // by role
    uint32_t words, roles;

    uint64_t *accepts[2]; // who matches the event itself and hears it: not cancelled, and cancelled
    Candidates *candidates; // NULL while stale
    size_t slot;            // in candidates->routes
};

// The listeners that are filed under one component.
typedef struct Keyed {
    RuleList listeners;
    Rule **newcomers; // those that its routes do not know yet, in order
    size_t budget;    // for matching those one by one, before a rebuild pays
    Route **routes;   // of the events that have it
    bool fired;
    uint16_t start; // its index in each row of Matching.starts, or 0
} Keyed;

typedef struct Matching {
    void **starts; // by match index and then Keyed.start: where that archetype's column starts
    size_t start_stride;
    uint32_t start_rows;
    uint16_t last_start;
    Keyed **keyed; // by component id; at 0, for listeners without a key, and all routes
    struct {
        char *key;
        Candidates *value;
    } * candidates; // by their keys' ids
    struct {
        evecs_id key;
        RuleList value;
    } * bound;
    size_t newcomers; // of all keys
    size_t mask_bytes, masks_not_kept;
    uint32_t last_index; // that an archetype was given
    uint32_t *free_indexes;
} Matching;

// listen.c
RuleList *evecs__bound_to(evecs_world *world, evecs_id entity);
void evecs__listener_enrolled(evecs_world *world, const Rule *listener);
void evecs__listener_withdrawn(evecs_world *world, const Rule *listener);
void evecs__unbind(evecs_world *world, evecs_id entity);

// candidates.c
Route *evecs__route(evecs_world *world, Archetype *event);
void evecs__disconnect(evecs_world *world, Route *route); // until its next use
void evecs__release_archetypes(evecs_world *world, bool (*goes)(const Archetype *archetype));
void evecs__free_routes(evecs_world *world);

// changes.c
void evecs__invalidate(evecs_world *world, ComponentId key);
void evecs__admit(evecs_world *world, Rule *listener);
void evecs__strike_off(evecs_world *world, Rule *listener);
void evecs__charge_newcomers(evecs_world *world, ComponentId key); // for matching them once more

// masks.c. A mask lasts until the next call.
const uint64_t *evecs__mask(evecs_world *world, Candidates *candidates, size_t role,
                            Archetype *archetype);
void evecs__build_mask(const Candidates *candidates, size_t role, const Archetype *archetype,
                       uint64_t *mask);
void evecs__drop_masks(evecs_world *world, Candidates *candidates);
void evecs__publish(const evecs_world *world, Route *route);

// next.c. How many of some sorted rules, `stride` bytes apart, do not come after `rule`.
size_t evecs__count_through(const void *rules, size_t stride, size_t count, const Rule *rule);
size_t evecs__candidates_through(const Candidates *candidates, const Rule *rule);

// starts.c
void evecs__give_match_index(evecs_world *world, Archetype *archetype);
uint16_t evecs__start_for(evecs_world *world, ComponentId component); // 0 if there is no room
void evecs__note_starts(Store *store, const Archetype *table);

static inline void clear_bit(uint64_t *mask, size_t bit) {
    mask[bit / 64] &= ~((uint64_t)1 << bit % 64);
}

INLINE uint64_t *kept_mask(const Candidates *candidates, size_t role, size_t match_index) {
    size_t others = stbds_header(candidates->roles)->length - 1;
    return candidates->masks + (match_index * others + role - 1) * candidates->words;
}

static inline size_t mask_bytes(const Candidates *candidates, size_t indexes) {
    return indexes * (arrlenu(candidates->roles) - 1) * candidates->words * sizeof(uint64_t);
}

// A lifecycle event goes only to the patterns that name its kind.
bool evecs__names_kind(const Pattern *pattern, ComponentId kind);
ComponentId evecs__lifecycle_kind(const Core *core, const Archetype *event);
