// The calls that change entities: their checks, and the lifecycle events that they raise.
#pragma once

#include "archetype/entities/crossings.h"
#include "archetype/links/links.h"
#include "archetype/storage/rows.h"

// A component whose removal has been announced, or has had its turn in a despawn.
typedef struct Removal {
    evecs_id entity;
    ComponentId component;
    bool under_way; // its listeners are running
} Removal;

// Who may hear of something. Observers change nothing, so only LISTENERS may decide how a call
// goes.
typedef enum Audience { LISTENERS = 1, OBSERVERS = 2, EVERYONE = 3 } Audience;

// The lifecycle events of a spawn, and those of a despawn.
typedef enum Passage { COMING, GOING } Passage;

// Store.audience_version moves on by a step when patterns that name lifecycle events come or go. An
// archetype's `audiences` hold that, plus their Audience bits, plus NOT_PLAIN if it is not.
enum { NOT_PLAIN = 4, VERSION_STEP = 8 };

typedef struct Lifecycle {
    uint32_t removal_listeners; // patterns that a despawn could concern
    uint32_t max_depth;         // of nested events
    uint32_t safe_depth;        // of callbacks, short of which no event can be refused

    evecs_value replaced; // by the Set that is about to be announced, if anybody asks

    Crossings crossings;

    evecs_id *doomed; // by despawn_later
    Removal *removals;
    struct Doom *cascade;
    Edge *found_edges; // scratch, as is the next
    ComponentId *components;
} Lifecycle;

// Appends them to Lifecycle.components, by birth.
static inline void push_components(const Store *store, const Archetype *archetype) {
    ComponentId **list = &store->lifecycle->components;
    size_t start = arrlenu(*list), count = archetype->component_count;
    if (!count) return;
    count =
        evecs__list_by_birth(&store->core, archetype->components, count, arraddnptr(*list, count));
    arrtrim(*list, start + count);
}

// Whether a change can skip staging and guards.
INLINE bool is_idle(const Store *store) { return !(store->core.depth | store->core.mode); }

// Whether it is known that the archetype is plain, and nobody cares when its entities come, or go.
INLINE bool passes_plainly(const Store *store, const Archetype *archetype, Passage passage) {
    return archetype->audiences[passage] == store->audience_version;
}

// Whether hooks->may_announce has to be asked before a change that listeners would hear of.
INLINE bool may_be_too_deep(const Store *store) {
    return store->core.depth >= store->lifecycle->safe_depth && !store->quiet;
}

// Of one kind of lifecycle event, or none (0), about that entity.
INLINE Audience audience_for(const Store *store, ComponentId kind, evecs_id entity) {
    if (!kind || store->quiet || entity & PREFAB_BIT || is_scheduled(store, entity)) return 0;
    const Component *event = store->core.components[kind];
    return (event->listeners ? LISTENERS : 0) | (event->observers ? OBSERVERS : 0);
}

INLINE void announce(Store *store, ComponentId kind, evecs_id entity, Audience among) {
    Audience audience = audience_for(store, kind, entity) & among;
    if (audience & LISTENERS) store->hooks->announce(store, kind, entity);
    else if (audience) store->hooks->show(store, kind, entity);
}

// From the first listener on, the world is held until the call that began all this ends.
static inline void announce_held(Store *store, ComponentId kind, evecs_id id, Audience among) {
    if (!store->core.depth && audience_for(store, kind, id) & among & LISTENERS) hold(store);
    announce(store, kind, id, among);
}

static inline void end_call(Store *store, uint32_t depth_before) {
    store->core.depth = depth_before;
    settle_if_due(store);
}

// Of Entered and Leaving, if that component comes or goes, or with NULL the entity does.
static inline Audience crossing_audience(const Store *store, const Component *component,
                                         evecs_id entity) {
    if (component && !component->crossers) return 0;
    return audience_for(store, EVECS_ENTERED, entity) | audience_for(store, EVECS_LEAVING, entity);
}

// lifecycle.c
void evecs__review_cares(const Core *core, Component *component); // after its counts have changed
void evecs__lifecycle_init(Store *store, uint32_t max_depth);
void evecs__lifecycle_free(Lifecycle *lifecycle);
void evecs__count_hearers(Store *store, ComponentId kind, Audience who, int change);
Audience evecs__archetype_audience(const Store *store, Archetype *archetype, Passage passage);

// Once a listener has run anything may have changed, so that means EVERYONE.
INLINE Audience entity_audience(const Store *store, evecs_id entity, Passage passage) {
    const Record *record = record_of(store, entity);
    if (!record) return 0;
    if (record->match_index & HAS_BOUND_LISTENERS) return EVERYONE;
    Archetype *archetype = archetype_of(store, record);
    if (LIKELY((archetype->audiences[passage] & ~(uint64_t)NOT_PLAIN) == store->audience_version))
        return 0;
    Audience audience = evecs__archetype_audience(store, archetype, passage);
    return audience & LISTENERS ? EVERYONE : audience;
}

// Whether any listener names one of those events, whatever else it asks: for the depth limit.
bool evecs__raises_events(const Store *store, const Archetype *archetype, Passage passage);

// changes.c. False when the call must not go on: *status then says why, or is OK in a dry run.
bool evecs__may_change(Store *store, evecs_id id, const char *call, evecs_status *status);

evecs_status evecs__check_entity_name(const Store *store, const char *name); // NULL is fine
void evecs__name_entity(Store *store, evecs_id entity, const char *name);

// spawn.c. With no table, evecs__may_spawn checks only the number.
evecs_id evecs__spawn_unannounced(Store *store, Archetype *table, const evecs_value *values,
                                  size_t count);
Archetype *evecs__check_values(Store *store, size_t entities, const evecs_value *values,
                               size_t count);
evecs_status evecs__may_spawn(Store *store, const Archetype *table, size_t entities);
void evecs__announce_spawn(Store *store, evecs_id id, const evecs_value *values, size_t count);

// despawn.c
void evecs__remove(Store *store, evecs_id id, const Component *component);
void evecs__despawn(Store *store, evecs_id id);
void evecs__destroy(Store *store, evecs_id id); // with no announcement and no cascade
void evecs__despawn_doomed(Store *store);

// prefabs.c. A prefab that is put away keeps its id from all others, and may be made with it again.
evecs_id evecs__new_prefab(Store *store, evecs_id put_away);
void evecs__put_prefab_away(Store *store, evecs_id prefab);

// snapshots.c
evecs_status evecs__check_ids(const Store *store, const evecs_id *ids, size_t count,
                              const evecs_id *free_ids, size_t free_count);
void evecs__list_entities(const Store *store, evecs_id **ids);
void evecs__clear_entities(Store *store);
void evecs__restore_ids(Store *store, const evecs_id *ids, size_t count, const evecs_id *free_ids,
                        size_t free_count);

// Puts rows in the order of `ids`: in all tables, or in those that transient components split.
void evecs__restore_order(Store *store, const evecs_id *ids, size_t count, bool just_transient);

// How often a prefab's value with hooks has been set. Its bytes cannot tell, since a later value
// may be given the memory of an earlier one.
static inline uint64_t prefab_sets(const Store *store, evecs_id prefab, evecs_id component) {
    ptrdiff_t at = hmfind(store->prefab_sets, prefab << 32 | component);
    return at < 0 ? 0 : store->prefab_sets[at].value;
}

static inline void count_prefab_set(Store *store, evecs_id prefab, const Component *component) {
    if (!component->info.has_hooks) return;
    uint64_t count = prefab_sets(store, prefab, component->info.id) + 1;
    hmput(store->prefab_sets, prefab << 32 | component->info.id, count);
}
