// Making, finding and collecting archetypes.
#include "archetype/storage/storage.h"

// Empty archetypes cost memory and query time, but making one again costs too: they go only when
// this many have piled up, beyond as many as are in use.
enum { SPARE_ARCHETYPES = 8192 };

enum { FEWEST_SLOTS = 16, FEWEST_SLOTS_EACH = 2, MOST_SLOTS_EACH = 32 };

static bool any_collide(const ComponentId *components, uint32_t count, size_t slots) {
    bool *taken = evecs_zalloc(slots), collide = false;
    for (uint32_t i = 0; i < count; i++) {
        collide |= taken[components[i] % slots];
        taken[components[i] % slots] = true;
    }
    evecs_free(taken);
    return collide;
}

static size_t slots_for(const ComponentId *components, uint32_t count) {
    size_t slots = FEWEST_SLOTS;
    while (slots < (size_t)count * FEWEST_SLOTS_EACH ||
           (slots < (size_t)count * MOST_SLOTS_EACH && any_collide(components, count, slots)))
        slots *= 2;
    return slots;
}

void evecs__lay_out(const Store *store, Archetype *archetype) {
    memset(slot_at(archetype, 0), 0, (size_t)-archetype->first_slot * sizeof(Slot));
    // So that no id, not even 0, is found at a first choice that is free.
    slot_at(archetype, 0)->component = 1;
    uint32_t next = FIRST_COLUMN;
    archetype->plain = true;
    archetype->reserved = archetype->managed = archetype->moves = archetype->crowded = false;
    for (uint32_t i = 0; i < archetype->component_count; i++) {
        ComponentId id = archetype->components[i];
        const Component *component = store->core.components[id];
        archetype->crowded |= slot_at(archetype, id)->column != ABSENT;
        *find_slot(archetype, id) = (Slot){id, component->info.size ? (uint16_t)next : TAG};
        if (component->info.size)
            archetype->columns[next++] = (Column){NULL, component->info.size, id};
        archetype->reserved |= component->reserved;
        archetype->managed |= component->managed;
        archetype->moves |= component->info.hooks.move != NULL;
        archetype->plain &= !(component->cares & SPECIAL);
    }
    archetype->columns[next] = (Column){.component = UINT16_MAX};
    if (!archetype_has(archetype, EVECS_PREFAB))
        archetype->parents = slot_of(archetype, EVECS_PARENT);
    memset(archetype->audiences, 0, sizeof archetype->audiences);
}

static Archetype *new_archetype(Store *store, const ComponentId *components, uint32_t count) {
    // A reload may give a mod's tag data.
    uint32_t column_end = FIRST_COLUMN;
    for (uint32_t i = 0; i < count; i++) {
        const Component *component = store->core.components[components[i]];
        column_end += component->info.size || !component->final;
    }
    size_t slots = slots_for(components, count);
    Slot *block = evecs_zalloc(slots * sizeof(Slot) + sizeof(Archetype) +
                               (column_end + 1) * sizeof(Column) + count * sizeof *components);
    Archetype *archetype = (Archetype *)(void *)(block + slots);
    archetype->first_slot = -(ptrdiff_t)slots;
    archetype->components = (ComponentId *)(archetype->columns + column_end + 1);
    archetype->component_count = count;
    if (count) memcpy(archetype->components, components, count * sizeof *components);
    evecs__lay_out(store, archetype);
    archetype->index = arrlenu(store->free_indexes) ? arrpop(store->free_indexes)
                                                    : (uint32_t)arrlenu(store->archetypes);
    arrreach(store->archetypes, archetype->index);
    return store->archetypes[archetype->index] = archetype;
}

void evecs__free_archetype(Store *store, Archetype *archetype) {
    evecs__remove_range(&store->core.stored, archetype->ids, archetype->bytes);
    evecs_aligned_free(archetype->ids);
    evecs_free(slot_at(archetype, 0));
}

static void enlist(Store *store, Archetype *archetype) {
    evecs__memo_put(&store->by_key, archetype->key, (Answer){.pointer = archetype});
    arrreach(store->holding, archetype->component_count
                                 ? archetype->components[archetype->component_count - 1]
                                 : 0);
    arrput(store->holding[0], archetype);
    for (uint32_t i = 0; i < archetype->component_count; i++)
        arrput(store->holding[archetype->components[i]], archetype);
}

static Archetype *intern(Store *store, const ComponentId *components, uint32_t count) {
    uint64_t key = 0;
    for (uint32_t i = 0; i < count; i++) key += store->core.components[components[i]]->name_hash;
    for (key |= 1;; key += 2) {
        Archetype *known = memo_entry(&store->by_key, key)->answer.pointer;
        if (!known) break;
        if (known->component_count == count &&
            (!count || !memcmp(known->components, components, count * sizeof *components)))
            return known;
    }
    Archetype *archetype = new_archetype(store, components, count);
    archetype->key = key;
    enlist(store, archetype);
    if (arrlenu(store->holding[0]) >= store->collect_at) unsettle(store);
    return archetype;
}

void evecs__first_archetypes(Store *store) {
    evecs__memo_clear(&store->by_key);
    evecs__memo_clear(&store->transitions);
    store->collect_at = SPARE_ARCHETYPES;
    new_archetype(store, NULL, 0);
    new_archetype(store, NULL, 0);
    store->last_spawned = intern(store, NULL, 0);
}

static Archetype *make_neighbour(Store *store, const Archetype *from, ComponentId component) {
    ComponentId *components = evecs_realloc(NULL, (from->component_count + 1) * sizeof *components);
    uint32_t count = 0, i = 0;
    while (i < from->component_count && from->components[i] < component)
        components[count++] = from->components[i++];
    if (archetype_has(from, component)) i++;
    else components[count++] = component;
    while (i < from->component_count) components[count++] = from->components[i++];

    Archetype *to = intern(store, components, count);
    evecs_free(components);
    return to;
}

Archetype *evecs__find_neighbour(Store *store, Archetype *from, ComponentId component) {
    uint64_t key = (uint64_t)from->index << 16 | component;
    Archetype *to = memo_entry(&store->transitions, key)->answer.pointer;
    if (!to) {
        to = make_neighbour(store, from, component);
        evecs__memo_put(&store->transitions, key, (Answer){.pointer = to});
    }
    from->neighbours[component % NEIGHBOURS] = (Neighbour){component, to->index};
    return to;
}

static int by_id(const void *a, const void *b) {
    return *(const ComponentId *)a - *(const ComponentId *)b;
}

Archetype *evecs__find_table(Store *store, const evecs_value *values, size_t count) {
    ComponentId *ids = evecs_realloc(NULL, count * sizeof *ids), twice = 0;
    for (size_t i = 0; i < count; i++) ids[i] = (ComponentId)values[i].component;
    evecs_sort(ids, count, sizeof *ids, by_id);
    for (size_t i = 1; i < count; i++)
        if (ids[i] == ids[i - 1]) twice = ids[i];
    if (twice)
        evecs__error(&store->core, EVECS_INVALID, "cannot spawn with %s twice",
                     store->core.components[twice]->info.name);
    Archetype *table = twice ? NULL : intern(store, ids, (uint32_t)count);
    evecs_free(ids);
    return table;
}

static bool is_unused(const Archetype *archetype) {
    return !archetype->count && !archetype->route && archetype->index != ROOT;
}

void evecs__collect_archetypes(Store *store) {
    store->hooks->collecting(store);
    Archetype **all = store->holding[0];
    store->holding[0] = NULL;
    for (size_t id = 1; id < arrlenu(store->holding); id++) arrclear(store->holding[id]);
    evecs__memo_clear(&store->by_key);
    evecs__memo_clear(&store->transitions);
    for (size_t i = 0; i < arrlenu(all); i++) {
        if (!is_unused(all[i])) {
            memset(all[i]->neighbours, 0, sizeof all[i]->neighbours);
            enlist(store, all[i]);
            continue;
        }
        arrput(store->free_indexes, all[i]->index);
        store->archetypes[all[i]->index] = NULL;
        evecs__free_archetype(store, all[i]);
    }
    arrfree(all);
    store->last_spawned = store->archetypes[ROOT];
    store->collect_at = 2 * arrlenu(store->holding[0]) + SPARE_ARCHETYPES;
    store->collections++;
}

int evecs__by_key(const void *a, const void *b) {
    uint64_t first = (*(Archetype *const *)a)->key, second = (*(Archetype *const *)b)->key;
    return (first > second) - (first < second);
}
