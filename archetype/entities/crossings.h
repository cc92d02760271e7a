// Entered and Leaving.
//
// While a component is about to come or go, an entity is in a pattern only if it matches either
// way. So the start of a change can only make it leave, and the end can only make it enter.
// Listeners may change it further meanwhile. Each such change first has the earlier ones told to
// the patterns that it would overtake, so that for any pattern, Entered and Leaving take turns.
#pragma once

#include "archetype/storage/storage.h"

// An entity without, and with, the components that are about to come or go. NULL if it is not
// alive, or about not to be.
typedef struct Bounds {
    Archetype *least, *most;
} Bounds;

// One announcement. It is for the patterns that hold for `inside` and not for `outside`.
typedef struct Crossing {
    evecs_id entity;
    ComponentId kind;      // EVECS_LEAVING until the change is made, and then EVECS_ENTERED
    ComponentId component; // that comes or goes, or 0 for a spawn or a despawn
    bool overtaken;        // it has been told early to some
    Bounds inside, outside;
    const void **told; // patterns; the array stays with the slot
} Crossing;

typedef struct Crossings {
    Crossing *all;
    size_t count;
    size_t telling;   // 1 + the index of the one that the innermost of these events is about, or 0
    size_t overtaker; // likewise, the one that it is told early for

    Memo heard; // from a pair of archetypes, to whether a listener holds on the first alone
    uint64_t audience_version, collections; // when that was begun
} Crossings;

// For a caller that has no crossing to end.
#define NO_CROSSING SIZE_MAX

// Comes before `component` is added or removed, or with 0 before a despawn, and announces Leaving.
// Listeners leave the world held, for the caller's end_call.
size_t evecs__begin_crossing(Store *store, evecs_id entity, ComponentId component);

// Likewise for a removal that cannot wait for one that is under way. Those who have yet to hear of
// that one hear now, while the component is there.
size_t evecs__force_crossing(Store *store, evecs_id entity, ComponentId component);

// These follow the change, even if listeners have made it pointless. The second announces Entered,
// and does the first if other events did not have to come between.
void evecs__make_crossing(Store *store, size_t begun);
void evecs__end_crossing(Store *store, size_t begun);

// The first is for each new entity, before any listener runs. The second stands for
// evecs__begin_crossing, when its turn comes.
void evecs__await_entry(Store *store, evecs_id entity);
size_t evecs__begin_entry(Store *store, evecs_id entity);

// Whether that component is about to come or go.
bool evecs__is_crossing(const Store *store, evecs_id entity, ComponentId component);

void evecs__crossings_free(Crossings *crossings);
