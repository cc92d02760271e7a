// The middle layer's part of a world: where entities and their values are.
//
// Outside callbacks a change moves the entity's row at once. Inside them no row moves: the entity
// is staged, with a new archetype and its new values set aside, until the outermost callback
// returns.
#pragma once

#include "archetype/table.h"
#include "core/memo.h"

#include <evecs/queries.h>

// The first archetypes. Neither of the first two has components or rows.
enum {
    NOWHERE, // of a missing entity
    LIMBO,   // stands in the record of a staged entity, so that a plain read finds nothing and asks
    ROOT,    // of an entity with no components
};

typedef struct Record {
    uint32_t generation; // the upper half of the id; 0 while free
    uint32_t row;        // for a staged entity, its index in Store.staged
    uint32_t table;      // an archetype's index
    uint32_t profile;    // a copy of its archetype's; 0 or BOUND_PROFILE sends a fire the long way
} Record;

// In Record.profile while listeners are bound to the entity.
#define BOUND_PROFILE 0x80000000U

typedef enum Trait {
    NAMED = 1,
    BOUND = 2,  // listeners are bound to it
    DYING = 4,  // its despawn has been announced
    CLOSED = 8, // and nothing more may link to it
} Trait;

// What most entities never need.
typedef struct Details {
    uint32_t first_link, first_holder; // chains through Store.edges

    uint32_t traits;
} Details;

// One range of ids. Index 0 is nobody's.
typedef struct Pool {
    Record *records;
    size_t count;
    Details *details;  // may be shorter than `records`
    uint32_t *parents; // each one's index, so that climbing reads little; may be shorter too
    evecs_id *free_ids;
} Pool;

// One link of one holder.
typedef struct Edge {
    evecs_id holder, target;
    ComponentId link;
    uint32_t next_link;                    // of the same holder
    uint32_t previous_holder, next_holder; // of the same target
} Edge;

typedef struct StagedValue {
    struct StagedValue *next;
    ComponentId component;
    _Alignas(EVECS_MAX_ALIGNMENT) char data[];
} StagedValue;

typedef struct Staged {
    evecs_id id;
    Archetype *home;      // where its row still is; NULL if it was spawned in a callback
    Archetype *archetype; // what it has now; NULL once despawned
    StagedValue *values;  // these win over the row's
    uint32_t row;
    uint32_t guest; // its index in archetype->guests
} Staged;

typedef struct Removal {
    evecs_id entity;
    ComponentId component;
} Removal;

typedef struct Store Store;

// Events are entities too, but the layer above keeps them.
typedef struct StoreHooks {
    Archetype *(*event_archetype)(const Store *store, evecs_id event); // NULL once it is over
    void *(*event_value)(const Store *store, evecs_id event, ComponentId component);
    evecs_access (*event_access)(const Store *store, evecs_id event);
    void (*event_set)(Store *store, evecs_id event, const Component *component, const void *value);
    void (*event_remove)(Store *store, evecs_id event, const Component *component);
    Arena *(*event_storage)(Store *store, evecs_id event, const Component *component);

    evecs_status (*may_announce)(Store *store, const char *call);
    void (*announce)(Store *store, ComponentId kind, evecs_id entity);
    void (*unbind)(Store *store, evecs_id entity);
    void (*columns_moved)(Store *store, const Archetype *table); // that has a profile
    void (*mode_changed)(Store *store);
    void (*deliver)(Store *store, const char *outbox); // the sends of one parallel task
    void (*settled)(Store *store);
    void (*release_archetypes)(Store *store, bool (*goes)(const Archetype *archetype));
    evecs_query **(*query_list)(const Store *store); // that a new query joins
} StoreHooks;

struct Store {
    Core core;
    Pool entities;
    Archetype **archetypes;   // by index; NULL where one was collected
    Memo transitions;         // archetype and component, to the archetype with that one toggled
    uint64_t version;         // rises with every change that could alter a match
    bool unsettled;           // work waits for the outermost callback to return
    uint32_t max_depth;       // of nested events
    bool quiet;               // no lifecycle events for now
    uint32_t notices;         // patterns that name a lifecycle event
    uint32_t removal_notices; // those of them that a despawn could concern
    const StoreHooks *hooks;

    Pool prefabs;
    struct PrefabNotes *prefab_notes;

    Memo by_key;
    Archetype ***holding; // by component id: the archetypes that have it; at 0, all of them
    uint32_t *free_indexes;
    size_t collect_at;    // the number of archetypes at which empty ones go
    uint64_t collections; // so far

    Staged *staged;
    Arena staging;    // staged values, and what must stay readable until the world settles
    evecs_id *doomed; // by despawn_later

    Edge *edges; // index 0 ends a chain
    uint32_t free_edge;
    Removal *announcing; // removals that listeners are being told of
    struct Doom *cascade;
    Edge *found_edges; // scratch
    uint32_t *scratch;

    uint32_t passes; // under way
    char **outboxes; // one for each parallel task
    struct Workers *workers;
};

// A world starts with its Store.
static inline Store *store_of(const evecs_world *world) { return (Store *)world; }
static inline evecs_world *world_of(const Store *store) { return (evecs_world *)store; }

static inline Pool *pool_of(const Store *store, evecs_id id) {
    return (Pool *)(id & PREFAB_BIT ? &store->prefabs : &store->entities);
}

// NULL for any other id. A free slot, whose table is NOWHERE, answers to an id without a
// generation.
INLINE Record *record_in(const Pool *pool, evecs_id id) {
    if (UNLIKELY((uint32_t)id >= pool->count)) return NULL;
    Record *record = &pool->records[(uint32_t)id];
    return LIKELY(record->generation == (uint32_t)(id >> 32)) ? record : NULL;
}

// Of a living entity or prefab, else NULL.
INLINE Record *record_of(const Store *store, evecs_id id) {
    Record *record = record_in(pool_of(store, id), id);
    return record && record->table != NOWHERE ? record : NULL;
}

INLINE Archetype *archetype_of(const Store *store, const Record *record) {
    return UNLIKELY(record->table == LIMBO) ? store->staged[record->row].archetype
                                            : store->archetypes[record->table];
}

INLINE uint32_t parent_at(const Pool *pool, size_t index) {
    return index < arrlenu(pool->parents) ? pool->parents[index] : 0;
}

// The archetypes that have a component (0: all of them), as an stb_ds array.
static inline Archetype **archetypes_with(const Store *store, evecs_id component) {
    return component < arrlenu(store->holding) ? store->holding[component] : NULL;
}

// These two are for living entities and prefabs.
INLINE Details details_of(const Store *store, evecs_id id) {
    const Pool *pool = pool_of(store, id);
    return (uint32_t)id < arrlenu(pool->details) ? pool->details[(uint32_t)id] : (Details){0};
}

static inline Details *edit_details(Store *store, evecs_id id) {
    Pool *pool = pool_of(store, id);
    arrreach(pool->details, (uint32_t)id);
    return &pool->details[(uint32_t)id];
}

static inline void set_bound(Store *store, evecs_id id, bool bound) {
    Details *details = edit_details(store, id);
    details->traits = bound ? details->traits | BOUND : details->traits & ~(uint32_t)BOUND;
    record_of(store, id)->profile = bound ? BOUND_PROFILE : 0;
}

// Any id, looked up once for several reads: an entity, a prefab, an event or a missing one.
typedef struct Spot {
    evecs_id id;
    Archetype *archetype;
    const Archetype *table; // the same if the values are in its row, else one without columns
    uint32_t row;
} Spot;

Archetype *evecs__archetype_elsewhere(const Store *store, evecs_id id);
void *evecs__value_elsewhere(const Store *store, evecs_id id, ComponentId component);

INLINE Spot spot_of(const Store *store, evecs_id id) {
    const Record *record = record_in(&store->entities, id);
    if (UNLIKELY(!record || record->table == LIMBO))
        return (Spot){id, evecs__archetype_elsewhere(store, id), store->archetypes[LIMBO], 0};
    Archetype *table = store->archetypes[record->table];
    return (Spot){id, table, table, record->row};
}

// NULL for a tag or an absent component.
INLINE void *value_at(const Store *store, const Spot *spot, evecs_id component) {
    uint16_t slot = slot_of(spot->archetype, component);
    if (slot < FIRST_COLUMN) return NULL;
    if (LIKELY(spot->table == spot->archetype)) return cell(&spot->table->columns[slot], spot->row);
    return evecs__value_elsewhere(store, spot->id, (ComponentId)component);
}

INLINE evecs_id link_at(const Store *store, const Spot *spot, evecs_id link) {
    const evecs_id *value = value_at(store, spot, link);
    return value ? *value : 0;
}

// store.c
void evecs__store_init(Store *store, const StoreHooks *hooks);
void evecs__store_drop_values(Store *store);
void evecs__store_free(Store *store);
void evecs__set_mode(Store *store, uint32_t mode);

// Runs deferred despawns, moves staged entities, and frees what callbacks could still see.
void evecs__settle(Store *store);

static inline void unsettle(Store *store) {
    store->unsettled = true;
    store->version++;
}

static inline void free_when_settled(Store *store, void *memory) {
    evecs__arena_defer(&store->staging, NULL, memory);
    unsettle(store);
}

INLINE void settle_if_due(Store *store) {
    if (UNLIKELY(store->unsettled) && !store->core.depth) evecs__settle(store);
}

// Between these two, the world behaves as it does inside a callback.
INLINE void hold(Store *store) { store->core.depth++; }

INLINE void let_go(Store *store) {
    store->core.depth--;
    settle_if_due(store);
}

// archetypes.c
void evecs__first_archetypes(Store *store);
Archetype *evecs__find_transition(Store *store, const Archetype *from, ComponentId component);
Archetype *evecs__find_table(Store *store, const evecs_value *values, size_t count);
void evecs__collect_archetypes(Store *store);
void evecs__free_archetype(Archetype *archetype);

INLINE uint64_t transition_key(const Archetype *from, ComponentId component) {
    return (uint64_t)from->index << 16 | component;
}

// The archetype that differs from `from` in just that component.
INLINE Archetype *toggled(Store *store, const Archetype *from, ComponentId component) {
    Archetype *to =
        memo_entry(&store->transitions, transition_key(from, component))->answer.pointer;
    return LIKELY(to) ? to : evecs__find_transition(store, from, component);
}

// The archetype of just these values, if it is at the first place that its key could be.
INLINE Archetype *known_table(const Store *store, const evecs_value *values, size_t count) {
    Component *const *components = store->core.components;
    uint64_t key = 0;
    for (size_t i = 0; i < count; i++) {
        if (UNLIKELY(values[i].component - 1 >= stbds_header(components)->length - 1)) return NULL;
        key += components[values[i].component]->name_hash;
    }
    Archetype *table = memo_entry(&store->by_key, key | 1)->answer.pointer;
    if (UNLIKELY(!table || table->component_count != count)) return NULL;
    for (size_t i = 0; i < count; i++)
        if (UNLIKELY(!archetype_has(table, values[i].component))) return NULL;
    return table;
}

// For sound components. Returns NULL after reporting one that comes twice.
INLINE Archetype *table_for(Store *store, const evecs_value *values, size_t count) {
    Archetype *table = known_table(store, values, count);
    return table ? table : evecs__find_table(store, values, count);
}

// rows.c and staging.c. These check nothing and announce nothing, and stage inside callbacks.
void evecs__reserve_rows(Store *store, Archetype *table, size_t more);
void evecs__attach(Store *store, evecs_id id, const Component *component, const void *value);
void evecs__detach(Store *store, evecs_id id, const Component *component);
void evecs__destroy(Store *store, evecs_id id);
void evecs__drop_row(const Store *store, const Archetype *table, uint32_t row);

Staged *evecs__stage_new(Store *store, evecs_id id, Archetype *archetype);
Staged *evecs__stage(Store *store, evecs_id id, Record *record, Archetype *to);
void *evecs__stage_value(Store *store, Staged *staged, const Component *component);
void evecs__unstage_value(Store *store, Staged *staged, const Component *component);
void evecs__flush_staged(Store *store);

// entities.c. False when the call must not go on: *status then says why, or is OK in a dry run.
bool evecs__may_change(Store *store, evecs_id id, const char *call, evecs_status *status);
evecs_status evecs__stale(const Store *store, evecs_id id, const char *call);

// Whether a lifecycle event about that entity would be heard.
static inline bool is_heard(const Store *store, ComponentId kind, evecs_id entity) {
    return store->notices && kind && store->core.components[kind]->listeners && !store->quiet &&
           evecs_range_of(entity) == EVECS_ENTITY_ID;
}

static inline void announce(Store *store, ComponentId kind, evecs_id entity) {
    if (is_heard(store, kind, entity) && record_of(store, entity))
        store->hooks->announce(store, kind, entity);
}

// spawn.c
evecs_id evecs__spawn_unannounced(Store *store, Archetype *table, const evecs_value *values,
                                  size_t count);
evecs_status evecs__may_spawn(Store *store, const Archetype *table, size_t entities);
void evecs__announce_spawn(Store *store, evecs_id id, const evecs_value *values, size_t count);

// despawn.c
void evecs__remove(Store *store, evecs_id id, const Component *component);
void evecs__despawn(Store *store, evecs_id id);

// links.c
evecs_status evecs__check_link(Store *store, evecs_id holder, const Component *link, evecs_id to);
bool evecs__descends_from(Store *store, evecs_id entity, evecs_id ancestor); // or is it
void evecs__add_edge(Store *store, evecs_id holder, ComponentId link, evecs_id target);
void evecs__remove_edge(Store *store, evecs_id holder, ComponentId link);
void evecs__put(Store *store, evecs_id id, const Component *component, const void *value);

// Appends to an stb_ds array the edges into `target`, of one link or (0) all, in order of holder.
void evecs__edges_into(const Store *store, evecs_id target, ComponentId link, Edge **edges);

// prefabs.c. A mod's changes to prefabs are recorded, so that a failed load can be undone.
void evecs__prefab_changing(Store *store, evecs_id prefab);
evecs_status evecs__may_discard_prefab(Store *store, evecs_id prefab, const char *call);
void evecs__prefabs_begin(Store *store, const char *mod, uint64_t rank, bool again);
void evecs__prefabs_end(Store *store, bool loaded);
void evecs__prefabs_free(Store *store);

// parallel.c
void evecs__free_outboxes(Store *store);

// snapshots.c
evecs_status evecs__check_ids(const Store *store, const evecs_id *ids, size_t count,
                              const evecs_id *free_ids, size_t free_count);
void evecs__list_entities(const Store *store, evecs_id **ids);
void evecs__restore_ids(Store *store, const evecs_id *ids, size_t count, const evecs_id *free_ids,
                        size_t free_count);
void evecs__restore_order(Store *store, const evecs_id *ids, size_t count);

int evecs__by_key(const void *a, const void *b); // orders Archetype pointers
