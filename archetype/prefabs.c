// Prefabs: who made each part of one, so that a mod's load can be undone or replaced.
#include "archetype/rows.h"

typedef struct Authorship {
    ComponentId component;
    const char *mod;
} Authorship;

typedef struct Notes {
    evecs_id prefab;
    const char *mod;
    Authorship *authors;
    bool fresh;      // made by the load under way
    bool backed_up;  // changed by the load under way
    bool superseded; // nameless, and made by the loading mod's old version
} Notes;

typedef struct Backup {
    evecs_id prefab;
    evecs_value *values;
    Authorship *authors;
} Backup;

typedef struct PrefabNotes {
    Notes *by_index;
    evecs_id *marked; // the prefabs with a flag set
    Backup *backups;
    Arena values;
} PrefabNotes;

static Notes *notes_of(Store *store, evecs_id prefab) {
    if (!store->prefab_notes) store->prefab_notes = evecs__zalloc(sizeof(PrefabNotes));
    arrreach(store->prefab_notes->by_index, (uint32_t)prefab);
    return &store->prefab_notes->by_index[(uint32_t)prefab];
}

static const char *current_mod(const Store *store) {
    return store->core.hooks->current_mod(&store->core);
}

static bool is_loading(const Store *store) { return store->core.mode & MODE_LOADING; }

// So that a reloaded mod's children are listed in the order that it makes them.
static evecs_id take_lowest_id(Pool *pool) {
    evecs_id *ids = pool->free_ids;
    for (size_t i = 1; i < arrlenu(ids); i++) {
        evecs_id earlier = ids[i - 1];
        if ((uint32_t)earlier > (uint32_t)ids[i]) continue;
        ids[i - 1] = ids[i];
        ids[i] = earlier;
    }
    return take_id(pool, PREFAB_BIT);
}

evecs_id evecs_prefab(evecs_world *world, const char *name) {
    Store *store = store_of(world);
    if (!may_register(&store->core)) return evecs__refuse(&store->core, "make a prefab"), 0;
    if (name && evecs__check_name(&store->core, name, "a prefab")) return 0;
    evecs_id id = evecs_lookup(world, name);
    if (id & PREFAB_BIT && is_loading(store) && notes_of(store, id)->mod == current_mod(store))
        return id;
    if (name && evecs__check_name_free(&store->core, name)) return 0;

    id = take_lowest_id(&store->prefabs);
    hold(store);
    evecs__stage_new(store, id, toggled(store, store->archetypes[ROOT], EVECS_PREFAB));
    evecs__name(&store->core, id, name);
    edit_details(store, id)->traits = NAMED;
    Notes *notes = notes_of(store, id);
    arrfree(notes->authors);
    *notes = (Notes){.prefab = id, .mod = current_mod(store), .fresh = is_loading(store)};
    if (notes->fresh) arrput(store->prefab_notes->marked, id);
    let_go(store);
    return id;
}

static void back_up(Store *store, Notes *notes) {
    PrefabNotes *all = store->prefab_notes;
    Backup backup = {.prefab = notes->prefab};
    for (size_t i = 0; i < arrlenu(notes->authors); i++) arrput(backup.authors, notes->authors[i]);
    Spot spot = spot_of(store, notes->prefab);
    for (uint32_t i = 0; i < spot.archetype->component_count; i++) {
        const Component *component = store->core.components[spot.archetype->components[i]];
        if (component->reserved) continue;
        void *copy = evecs__copy_into(&all->values, component,
                                      value_at(store, &spot, component->info.id), 1);
        arrput(backup.values, ((evecs_value){component->info.id, copy}));
    }
    arrput(all->backups, backup);
    arrput(all->marked, notes->prefab);
    notes->backed_up = true;
}

void evecs__prefab_changing(Store *store, evecs_id prefab, ComponentId component) {
    Notes *notes = notes_of(store, prefab);
    if (is_loading(store) && !notes->fresh && !notes->backed_up) back_up(store, notes);
    size_t i = 0;
    while (i < arrlenu(notes->authors) && notes->authors[i].component != component) i++;
    arrreach(notes->authors, i);
    notes->authors[i] = (Authorship){component, is_loading(store) ? current_mod(store) : NULL};
}

evecs_status evecs__may_discard_prefab(Store *store, evecs_id prefab, const char *call) {
    if (!is_loading(store)) return EVECS_OK;
    bool alone = notes_of(store, prefab)->fresh && !details_of(store, prefab).first_holder;
    return alone ? EVECS_OK : evecs__refuse(&store->core, call);
}

// Takes back what the mod's last version put into prefabs, and leaves other mods' parts.
void evecs__prefabs_begin(Store *store, bool again) {
    for (size_t i = 1; again && i < store->prefabs.count; i++) {
        Notes *notes = notes_of(store, i);
        evecs_id prefab = notes->prefab;
        if (!record_of(store, prefab)) continue;
        for (size_t k = 0; k < arrlenu(notes->authors); k++)
            if (notes->authors[k].mod == current_mod(store))
                evecs_remove(world_of(store), prefab, notes->authors[k].component);
        if (notes->mod != current_mod(store) || evecs_name(world_of(store), prefab)) continue;
        notes->superseded = true;
        arrput(store->prefab_notes->marked, prefab);
    }
}

static void strip(Store *store, evecs_id prefab) {
    const Archetype *archetype = spot_of(store, prefab).archetype;
    for (uint32_t i = 0; i < archetype->component_count; i++)
        if (archetype->components[i] != EVECS_PREFAB)
            evecs__detach(store, prefab, store->core.components[archetype->components[i]]);
}

static void restore(Store *store, Backup *backup) {
    for (size_t i = 0; i < arrlenu(backup->values); i++) {
        evecs_value value = backup->values[i];
        evecs__put(store, backup->prefab, store->core.components[value.component], value.data);
    }
    Notes *notes = notes_of(store, backup->prefab);
    Authorship *undone = notes->authors;
    notes->authors = backup->authors;
    backup->authors = undone;
}

void evecs__prefabs_end(Store *store, bool keep) {
    PrefabNotes *all = store->prefab_notes;
    if (!all) return;
    // First, so that no old prefab goes with a new parent.
    for (size_t i = 0; !keep && i < arrlenu(all->backups); i++)
        strip(store, all->backups[i].prefab);
    for (size_t i = 0; i < arrlenu(all->marked); i++) {
        Notes *notes = notes_of(store, all->marked[i]);
        if (notes->prefab != all->marked[i]) continue;
        bool goes = keep ? notes->superseded : notes->fresh;
        notes->fresh = notes->backed_up = notes->superseded = false;
        if (goes && record_of(store, notes->prefab)) evecs__despawn(store, notes->prefab);
    }
    for (size_t i = 0; i < arrlenu(all->backups); i++) {
        if (!keep) restore(store, &all->backups[i]);
        arrfree(all->backups[i].values);
        arrfree(all->backups[i].authors);
    }
    arrclear(all->backups);
    arrclear(all->marked);
    evecs__arena_reset(&all->values);
}

void evecs__prefabs_free(Store *store) {
    PrefabNotes *all = store->prefab_notes;
    if (!all) return;
    for (size_t i = 0; i < arrlenu(all->by_index); i++) arrfree(all->by_index[i].authors);
    arrfree(all->by_index);
    arrfree(all->marked);
    arrfree(all->backups);
    evecs__arena_free(&all->values);
    free(all);
}
