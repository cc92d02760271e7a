// Where entities and their values are.
//
// Outside callbacks a change moves the entity's row at once. Inside them no row moves: the entity
// is staged, with a new archetype and its new values set aside, until the outermost callback
// returns.
#pragma once

#include "archetype/storage/table.h"

#include <evecs/queries.h>

// The first archetypes. Neither of the first two has components or rows.
enum {
    NOWHERE, // of a missing entity
    LIMBO,   // stands in the record of a staged entity, so that a plain read finds nothing and asks
    ROOT,    // of an entity with no components
};

typedef struct Record {
    uint32_t generation;  // the upper half of the id; 0 while free
    uint32_t row;         // for a staged entity, its index in Store.staged
    uint32_t table;       // an archetype's index
    uint32_t match_index; // its archetype's, or 0 until a fire has looked it up
} Record;

// In Record.match_index while listeners are bound to the entity.
#define HAS_BOUND_LISTENERS 0x80000000U

typedef enum Trait {
    NAMED = 1,
    DYING = 2,        // its despawn has been announced
    CLOSED = 4,       // and nothing more may link to it
    SCHEDULED = 8,    // it is an event that waits
    UNANNOUNCED = 16, // it is new, and its Entered is still to come
} Trait;

// What most entities never need.
typedef struct Details {
    uint32_t first_link, first_holder; // chains through Links.edges
    uint32_t traits;
    uint32_t bound; // the number of the list of listeners that are bound to it, or 0
} Details;

// One range of ids. Index 0 is nobody's.
typedef struct Pool {
    Record *records;
    size_t count;
    size_t readable;   // `count`, or 0 while evecs_get has to hand out copies
    Details *details;  // may be shorter than `records`
    uint32_t *parents; // each one's index, so that climbing reads little; may be shorter too
    evecs_id *free_ids;
} Pool;

typedef struct StagedValue {
    struct StagedValue *next;
    ComponentId component;
    _Alignas(ARENA_GRAIN) char data[];
} StagedValue;

typedef struct Staged {
    evecs_id id;
    Archetype *home;      // where its row still is; NULL if it was spawned in a callback
    Archetype *archetype; // what it has now; NULL once despawned
    StagedValue *values;  // these win over the row's
    uint32_t row;
    bool reshaped;           // its values are no longer just those of its row
    uint32_t previous, next; // the chain from archetype->first_staged
} Staged;

// What waits for the outermost callback to return.
typedef enum Pending {
    PENDING_ROWS = 1,   // staged entities have to move
    PENDING_CHORES = 2, // anything else, as after a despawn
} Pending;

typedef struct Store Store;

// Events are entities too, but the layer above keeps them.
typedef struct StoreHooks {
    Archetype *(*event_archetype)(const Store *store, evecs_id event); // NULL once it is over
    void *(*event_value)(const Store *store, evecs_id event, ComponentId component);
    const evecs_value *(*event_original)(const Store *store, evecs_id event, ComponentId component);
    evecs_access (*event_access)(const Store *store, evecs_id event);
    evecs_status (*event_put)(Store *store, evecs_id event, evecs_id component, const void *value,
                              bool setting);
    evecs_status (*event_remove)(Store *store, evecs_id event, evecs_id component);
    Arena *(*event_storage)(Store *store, evecs_id event, const Component *component);

    evecs_status (*may_announce)(Store *store, const char *call);
    // About a target with one archetype, by a pattern that fails on the other (if not NULL).
    bool (*may_hear)(const Store *store, ComponentId kind, const Archetype *target,
                     const Archetype *other);
    void (*announce)(Store *store, ComponentId kind, evecs_id entity);
    void (*show)(Store *store, ComponentId kind, evecs_id entity); // to observers alone
    // For a component that has sights, or is followed.
    void (*losing)(Store *store, evecs_id entity, const Component *component);
    void (*unbind)(Store *store, uint32_t list);
    void (*unschedule)(Store *store, evecs_id entity);
    void (*retarget)(Store *store, evecs_id scheduled, evecs_id target);
    void *(*scratch_copy)(Store *store, const Component *component, const void *value);
    void (*columns_moved)(Store *store, const Archetype *table); // that has a match_index
    void (*mode_changed)(Store *store);
    void (*deliver)(Store *store, const char *outbox); // the sends of one parallel task
    void (*settling)(Store *store);                    // still as in a callback
    void (*settled)(Store *store);
    void (*collecting)(Store *store);                // before empty archetypes go
    evecs_query **(*query_list)(const Store *store); // that a new query joins

    // A component that a pattern names, or NULL. It may be dormant.
    Component *(*named_in_pattern)(Store *store, const char *name);

    // Before any change to a prefab, and while a mod loads before any look at one (0: at all).
    void (*prefab_used)(Store *store, evecs_id prefab);
    const Birth *(*prefab_birth)(const Store *store, evecs_id prefab); // NULL while it is hidden
    evecs_status (*name_prefab)(Store *store, evecs_id prefab, const char *name);
    evecs_status (*discard_prefab)(Store *store, evecs_id prefab); // while a mod loads
    void (*prefab_gone)(Store *store, evecs_id prefab);
} StoreHooks;

struct Store {
    Core core;
    Pool entities;
    Archetype **archetypes;    // by index; NULL where one was collected
    Memo transitions;          // archetype and component, to the archetype with that one toggled
    uint64_t version;          // see matches_may_have_changed
    uint32_t pending;          // Pending bits
    uint64_t audience_version; // see entities.h
    const StoreHooks *hooks;

    Pool prefabs;
    Pool own; // of the world's own entity, whose index is 0
    Memo by_key;
    Archetype *last_spawned; // which a spawn can start to fill before it has the key
    Archetype ***holding;    // by component id: the archetypes that have it; at 0, all of them
    struct {
        uint64_t key, value;
    } * prefab_sets; // see count_prefab_set
    uint32_t *free_indexes;
    size_t collect_at;    // the number of archetypes at which empty ones go
    uint64_t collections; // so far

    Staged *staged;      // index 0 ends a chain
    Arena staging;       // staged values, and what must stay readable until the world settles
    Arena owning_values; // those of the staged values that have strings or lists

    Archetype **scattered; // tables whose children are to be sorted by parent
    bool quiet;            // no sorting and no lifecycle events, as while a save is loaded
    uint32_t scheduled;    // entities that have that trait

    // What the other folders of this layer own. Only those that include its header can see one.
    struct Links *links;
    struct Lifecycle *lifecycle;
    struct Passes *passes;
};

// A world starts with its Store.
static inline Store *store_of(const evecs_world *world) { return (Store *)world; }
static inline evecs_world *world_of(const Store *store) { return (evecs_world *)store; }

static inline Pool *pool_of(const Store *store, evecs_id id) {
    if (UNLIKELY(id == EVECS_WORLD_ENTITY)) return (Pool *)&store->own;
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

// Where its row is. NULL if it was spawned in this callback.
static inline Archetype *table_of(const Store *store, const Record *record) {
    return record->table == LIMBO ? store->staged[record->row].home
                                  : store->archetypes[record->table];
}

INLINE uint32_t parent_at(const Pool *pool, size_t index) {
    return index < arrlenu(pool->parents) ? pool->parents[index] : 0;
}

// The archetypes that have a component (0: all of them), as an stb_ds array.
static inline Archetype **archetypes_with(const Store *store, evecs_id component) {
    return component < arrlenu(store->holding) ? store->holding[component] : NULL;
}

// These are for living entities and prefabs.
INLINE Details details_of(const Store *store, evecs_id id) {
    const Pool *pool = pool_of(store, id);
    return (uint32_t)id < arrlenu(pool->details) ? pool->details[(uint32_t)id] : (Details){0};
}

INLINE bool is_scheduled(const Store *store, evecs_id id) {
    return UNLIKELY(store->scheduled) && details_of(store, id).traits & SCHEDULED;
}

static inline Details *edit_details(Store *store, evecs_id id) {
    Pool *pool = pool_of(store, id);
    arrreach(pool->details, (uint32_t)id);
    return &pool->details[(uint32_t)id];
}

static inline void set_bound(Store *store, evecs_id id, uint32_t list) {
    edit_details(store, id)->bound = list;
    record_of(store, id)->match_index = list ? HAS_BOUND_LISTENERS : 0;
}

// Any id, looked up once for several reads: an entity, a prefab, an event or a missing one.
typedef struct Location {
    evecs_id id;
    Archetype *archetype;
    const Archetype *table; // the same if the values are in its row, else one without columns
    uint32_t row;
} Location;

Archetype *evecs__archetype_elsewhere(const Store *store, evecs_id id);
void *evecs__value_elsewhere(const Store *store, evecs_id id, ComponentId component);

INLINE Location locate(const Store *store, evecs_id id) {
    const Record *record = record_in(&store->entities, id);
    if (UNLIKELY(!record) && id == EVECS_WORLD_ENTITY) record = store->own.records;
    if (UNLIKELY(!record || record->table == LIMBO))
        return (Location){id, evecs__archetype_elsewhere(store, id), store->archetypes[LIMBO], 0};
    Archetype *table = store->archetypes[record->table];
    return (Location){id, table, table, record->row};
}

// NULL for a tag or an absent component.
INLINE void *value_at(const Store *store, const Location *location, evecs_id component) {
    uint16_t slot = slot_of(location->archetype, component);
    if (slot < FIRST_COLUMN) return NULL;
    if (LIKELY(location->table == location->archetype))
        return cell(&location->table->columns[slot], location->row);
    return evecs__value_elsewhere(store, location->id, (ComponentId)component);
}

// Where a link leads from something that does not have it: `world` leads on from anywhere.
INLINE evecs_id implied_by(evecs_id link) { return link == EVECS_WORLD ? EVECS_WORLD_ENTITY : 0; }

INLINE evecs_id link_at(const Store *store, const Location *location, evecs_id link) {
    const evecs_id *value = value_at(store, location, link);
    return value ? *value : implied_by(link);
}

// storage.c
void evecs__store_init(Store *store, const StoreHooks *hooks);
void evecs__make_own_entity(Store *store);
void evecs__store_drop_values(Store *store);
void evecs__store_free(Store *store);
void evecs__set_mode(Store *store, uint32_t mode);

// Moves staged entities, and frees what callbacks could still see.
void evecs__settle(Store *store);

// Each fire in flight then matches the listeners that are still to come again.
INLINE void matches_may_have_changed(Store *store) { store->version++; }

static inline void unsettle(Store *store) {
    store->pending |= PENDING_CHORES;
    matches_may_have_changed(store);
}

static inline void collect_soon(Store *store) {
    store->collect_at = 0;
    unsettle(store);
}

static inline void free_when_settled(Store *store, void *memory) {
    evecs__arena_defer(&store->staging, NULL, memory);
    unsettle(store);
}

INLINE void settle_if_due(Store *store) {
    if (UNLIKELY(store->pending) && !store->core.depth) evecs__settle(store);
}

// Between these two, the world behaves as it does inside a callback.
INLINE void hold(Store *store) { store->core.depth++; }

INLINE void let_go(Store *store) {
    store->core.depth--;
    settle_if_due(store);
}

// A mod that loads sees prefabs as the mods before it left them.
INLINE void look_at(const Store *store, evecs_id id) {
    if (UNLIKELY(store->core.mode & MODE_LOADING) && id & PREFAB_BIT)
        store->hooks->prefab_used((Store *)store, id);
}

// To a mod that loads, the prefabs of those after it are not there yet, nor its last version's.
INLINE bool is_hidden(const Store *store, evecs_id id) {
    return UNLIKELY(store->core.mode == MODE_LOADING) && id & PREFAB_BIT && record_of(store, id) &&
           !store->hooks->prefab_birth(store, id);
}

// archetypes.c
void evecs__lay_out(const Store *store, Archetype *archetype); // its columns then have no data
void evecs__first_archetypes(Store *store);
Archetype *evecs__find_neighbour(Store *store, Archetype *from, ComponentId component);
Archetype *evecs__find_table(Store *store, const evecs_value *values, size_t count);
void evecs__collect_archetypes(Store *store);
void evecs__free_archetype(Store *store, Archetype *archetype);

// The archetype that differs from `from` in just that component.
INLINE Archetype *toggled(Store *store, Archetype *from, ComponentId component) {
    Neighbour known = from->neighbours[component % NEIGHBOURS];
    return LIKELY(known.component == component) ? store->archetypes[known.index]
                                                : evecs__find_neighbour(store, from, component);
}

// The archetype with that many components, the hashes of whose names have that sum, if there is
// one.
INLINE Archetype *table_by_key(Store *store, uint64_t key, size_t count) {
    Archetype *table = store->last_spawned;
    if (table->key != (key | 1)) {
        table = memo_entry(&store->by_key, key | 1)->answer.pointer;
        if (UNLIKELY(!table)) return NULL;
        store->last_spawned = table;
    }
    return LIKELY(table->component_count == count) ? table : NULL;
}

// The same for the components of these values.
INLINE Archetype *likely_table(Store *store, const evecs_value *values, size_t count) {
    Component *const *components = store->core.components;
    uint64_t key = 0;
    for (size_t i = 0; i < count; i++) {
        if (UNLIKELY(values[i].component - 1 >= stbds_header(components)->length - 1)) return NULL;
        key += components[values[i].component]->name_hash;
    }
    return table_by_key(store, key, count);
}

// For sound components. Returns NULL after reporting one that comes twice.
INLINE Archetype *table_for(Store *store, const evecs_value *values, size_t count) {
    Archetype *table = likely_table(store, values, count);
    for (size_t i = 0; table && i < count; i++)
        if (!archetype_has(table, values[i].component)) table = NULL;
    return table ? table : evecs__find_table(store, values, count);
}

// rows.c and staging.c. These check nothing and announce nothing, and stage inside callbacks. Where
// a table `moves` they stage outside them too, and flush at once: the value that is being stored
// may be in the table, and would not survive its growth.
// To toggle a component is to remove it if it is there, and else to add it with that value.
void evecs__reserve_rows(Store *store, Archetype *table, size_t more);
void evecs__repack(Store *store, Archetype *table, size_t capacity);
void evecs__toggle(Store *store, evecs_id id, const Component *component, const void *value);
void evecs__erase(Store *store, evecs_id id);
void evecs__drop_row(const Store *store, const Archetype *table, uint32_t row);

Staged *evecs__stage_new(Store *store, evecs_id id, Archetype *archetype);
void *evecs__stage_value(Store *store, Staged *staged, const Component *component);
evecs_status evecs__stage_toggle(Store *store, evecs_id id, Record *record,
                                 const Component *component, const void *value);
void evecs__stage_despawn(Store *store, evecs_id id, Record *record);
void evecs__flush_staged(Store *store);
void evecs__clear_staging(Store *store); // after that

// families.c. The first two are for a table with `parents`: once its last row is filled, and before
// a row is taken out. The third comes before a write to a `parent` link, if that may be in the
// table.
void evecs__child_joined(Store *store, Archetype *table);
void evecs__child_leaving(Store *store, Archetype *table, uint32_t row);
void evecs__parent_changing(Store *store, Archetype *table, const evecs_id *link, evecs_id parent);
void evecs__gather_families(Store *store);                                 // with nobody staged
void evecs__reorder(Store *store, Archetype *table, const uint64_t *rows); // by their low halves

int evecs__by_key(const void *a, const void *b); // orders Archetype pointers

// The values that one table had before a component got another layout.
typedef struct OldColumn {
    Archetype *table;
    char *data;
    char *stand_in; // the new column, until the table is packed again
} OldColumn;

// layouts.c. The first gives each table a column of defaults, and moves no other value. It returns
// the old columns as an stb_ds array, which one of the next two takes.
OldColumn *evecs__change_layout(Store *store, const Component *component, const Component *before);
void evecs__keep_layout(Store *store, const Component *before, OldColumn *columns);
void evecs__undo_layout(Store *store, const Component *component, const Component *abandoned,
                        OldColumn *columns);
void evecs__review_archetypes(Store *store, const Component *component); // it woke or fell dormant
Archetype **evecs__tables_with(const Store *store, evecs_id component);  // of entities, in order

// reading.c. Reports why the id names nothing that `call` could work on.
evecs_status evecs__stale(const Store *store, evecs_id id, const char *call);
