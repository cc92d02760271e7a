// The caches that find an event's listeners.
//
// An event's archetype has a Route to its Candidates: the listeners keyed by any of its components,
// in run order. Each entity that those listeners ask about is a role. For each role and each
// archetype seen in it there is a bit mask over the candidates, so matching a fire is an AND of
// masks.
#pragma once

#include "listeners/rule.h"

enum { ROLE_EVENT, ROLE_SOURCE, ROLE_TARGET, FIRST_FAR_ROLE };

// What the quick path of a fire has room for.
enum { QUICK_ROLES = 8, QUICK_FIELDS = 4 };

// The first word of a mask that is not built yet. A real mask that equals it is just rebuilt each
// time.
#define UNKNOWN_MASK 0xffffffff9d5c3a71U

// Reads one field: starts[role][start] + rows[role] * size.
typedef struct Fetch {
    uint8_t field, role;
    uint16_t start; // the component's id for the event, and else its Kind.start
    uint16_t size;
} Fetch;

// Candidate.plan for a listener whose fields take more than a few plain fetches.
#define NO_PLAN UINT32_MAX

// One cache line.
typedef struct Candidate {
    Rule *rule; // these two lie as they do in evecs_ctx
    void *user;
    evecs_callback *run;
    const uint32_t *sizes;
    uint32_t plan;               // neighbours with the same fetches and sizes have the same number
    Fetch fetches[QUICK_FIELDS]; // padded with harmless ones
} Candidate;

typedef struct Ask {
    Term term;
    uint32_t candidate;
} Ask;

typedef struct Role {
    Path path; // `from` is a role
    Ask *asks;
} Role;

typedef struct Route Route;

typedef struct Candidates {
    Candidate *all;
    Role *roles;
    uint32_t words;       // in a mask
    uint32_t fetch_count; // the most that any has
    ComponentId lead;  // the event's, if it is field 0 of all that have one, and so is fetched once
    uint64_t *masks;   // by profile, then role (from ROLE_SOURCE), then word
    uint32_t profiles; // that `masks` has room for
    uint64_t *hearing[2]; // those who hear an event that is not, or is, cancelled
    uint64_t *spare;      // a mask that is not kept
    size_t bytes;         // all but `masks`
    char *key;            // in evecs_world.candidates
    Route **routes;
} Candidates;

// The quick path reads only this struct's first line, which copies what it needs from the
// candidates.
struct Route {
    uint64_t own; // the first word of `accepts`, less those who hear only cancelled events
    const uint64_t *masks;
    uint32_t profiles; // 0 while the route is stale
    uint32_t stride;   // words of masks per profile
    const Candidate *all;
    Archetype *archetype;
    uint32_t fetch_count;
    uint32_t words;
    size_t lead;
    Candidates *candidates; // NULL while stale

    uint64_t *accepts; // the mask for the event itself
    size_t slot;       // in candidates->routes
};

// candidates.c
Route *evecs__route(evecs_world *world, Archetype *event);
void evecs__invalidate(evecs_world *world, ComponentId key);
void evecs__release_archetypes(evecs_world *world, bool (*goes)(const Archetype *archetype));
void evecs__free_routes(evecs_world *world);

// masks.c. A mask lasts until the next call.
const uint64_t *evecs__mask(evecs_world *world, Candidates *candidates, size_t role,
                            Archetype *archetype);
void evecs__build_mask(const Candidates *candidates, size_t role, const Archetype *archetype,
                       uint64_t *mask);
void evecs__drop_masks(evecs_world *world, Candidates *candidates);
void evecs__publish(const Candidates *candidates, Route *route);

// starts.c
void evecs__give_profile(evecs_world *world, Archetype *archetype);
uint16_t evecs__start_for(evecs_world *world, ComponentId component); // 0 if there is no room
void evecs__note_starts(Store *store, const Archetype *table);

static inline size_t mask_bytes(const Candidates *candidates, size_t profiles) {
    return profiles * (arrlenu(candidates->roles) - 1) * candidates->words * sizeof(uint64_t);
}

// A lifecycle event goes only to the patterns that name its kind.
bool evecs__names_kind(const Pattern *pattern, ComponentId kind);
ComponentId evecs__lifecycle_kind(const Core *core, const Archetype *event);
