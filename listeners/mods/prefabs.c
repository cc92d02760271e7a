// What each mod's load made of prefabs, so that it can be undone or replaced.
#include "listeners/world.h"

// A component's state on a prefab, with a copy of its value.
typedef struct Kept {
    ComponentId component;
    bool present;
    void *value; // followed by the bytes that it was copied from
} Kept;

// A mod changed a component from `under`. Later layers of the same component lie on top.
typedef struct Layer {
    const char *mod;
    uint64_t rank; // the mod's place in the load order
    Kept under;
} Layer;

typedef struct Notes {
    evecs_id prefab;
    const char *mod; // whose load made it, or NULL
    Layer *layers;

    // About the load under way.
    bool touched, fresh;
    bool superseded; // nameless, and made by the mod's last version
    Kept *before;
} Notes;

typedef struct PrefabNotes {
    Notes *by_index;
    uint32_t *touched; // indexes
    const char *loading;
    uint64_t rank; // of that mod
} PrefabNotes;

static PrefabNotes *all_notes(Store *store) {
    if (!world_of(store)->mods.prefab_notes)
        world_of(store)->mods.prefab_notes = evecs_zalloc(sizeof(PrefabNotes));
    return world_of(store)->mods.prefab_notes;
}

static Notes *notes_of(Store *store, evecs_id prefab) {
    PrefabNotes *all = all_notes(store);
    arrreach(all->by_index, (uint32_t)prefab);
    return &all->by_index[(uint32_t)prefab];
}

static Kept keep(const Store *store, evecs_id prefab, ComponentId id) {
    Location location = locate(store, prefab);
    Kept kept = {id, archetype_has(location.archetype, id), value_at(store, &location, id)};
    const void *live = kept.value;
    if (!live) return kept;
    size_t size = store->core.components[id]->info.size;
    kept.value = evecs_realloc(NULL, 2 * size);
    evecs__value_copy(store->core.components[id], kept.value, live, NULL);
    memcpy((char *)kept.value + size, live, size);
    return kept;
}

static void discard(const Store *store, Kept *kept) {
    if (kept->value) evecs__value_drop(store->core.components[kept->component], kept->value);
    free(kept->value);
    kept->value = NULL;
}

static void put_back(Store *store, evecs_id prefab, Kept kept) {
    const Component *component = store->core.components[kept.component];
    if (kept.present && component->info.link) {
        evecs_id to = *(const evecs_id *)kept.value;
        kept.present = record_of(store, to) &&
                       (kept.component != EVECS_PARENT || !evecs__descends_from(store, to, prefab));
    }
    if (kept.present) evecs__put(store, prefab, component, kept.value);
    else if (evecs_has(world_of(store), prefab, kept.component))
        evecs__take(store, prefab, component);
}

static bool still_holds(const Store *store, evecs_id prefab, Kept kept) {
    Location location = locate(store, prefab);
    if (archetype_has(location.archetype, kept.component) != kept.present) return false;
    if (!kept.value) return true;
    // Only hooks know what is in such a value, but setting one changes its bytes.
    const evecs_component_info *info = &store->core.components[kept.component]->info;
    const void *live = value_at(store, &location, kept.component);
    if (info->type && !info->has_hooks) return evecs__equal(info->type, kept.value, live);
    return !memcmp((const char *)kept.value + info->size, live, info->size);
}

static void clear_notes(const Store *store, Notes *notes) {
    for (size_t i = 0; i < arrlenu(notes->layers); i++) discard(store, &notes->layers[i].under);
    arrfree(notes->layers);
}

evecs_id evecs_prefab(evecs_world *world, const char *name) {
    Store *store = store_of(world);
    if (!may_register(&store->core)) return evecs__refuse(&store->core, "make a prefab"), 0;
    if (name && evecs__check_name(&store->core, name, "a prefab")) return 0;
    const char *loading = all_notes(store)->loading;
    evecs_id id = evecs_lookup(world, name);
    if (id & PREFAB_BIT && loading && notes_of(store, id)->mod == loading) return id;
    if (name && evecs__check_name_free(&store->core, name)) return 0;

    hold(store);
    id = evecs__new_prefab(store, name);
    Notes *notes = notes_of(store, id);
    clear_notes(store, notes);
    *notes = (Notes){.prefab = id, .mod = loading, .touched = notes->touched, .fresh = loading};
    evecs__prefab_changing(store, id);
    let_go(store);
    return id;
}

void evecs__prefab_changing(Store *store, evecs_id prefab) {
    Notes *notes = notes_of(store, prefab);
    if (!world_of(store)->mods.prefab_notes->loading || notes->touched) return;
    notes->touched = true;
    arrput(world_of(store)->mods.prefab_notes->touched, (uint32_t)prefab);
    const Archetype *archetype = locate(store, prefab).archetype;
    for (uint32_t i = 0; i < archetype->component_count; i++)
        if (archetype->components[i] != EVECS_PREFAB)
            arrput(notes->before, keep(store, prefab, archetype->components[i]));
}

evecs_status evecs__may_discard_prefab(Store *store, evecs_id prefab, const char *call) {
    if (!all_notes(store)->loading) return EVECS_OK;
    bool alone = notes_of(store, prefab)->fresh && !details_of(store, prefab).first_holder;
    return alone ? EVECS_OK : evecs__refuse(&store->core, call);
}

// A new version starts from what the last one found.
void evecs__prefabs_begin(Store *store, const char *mod, uint64_t rank, bool again) {
    PrefabNotes *all = all_notes(store);
    all->loading = mod;
    all->rank = rank;
    for (size_t i = 1; again && i < arrlenu(all->by_index); i++) {
        Notes *notes = &all->by_index[i];
        if (!record_of(store, notes->prefab)) continue;
        notes->superseded = notes->mod == mod && !evecs_name(world_of(store), notes->prefab);
        if (notes->superseded) evecs__prefab_changing(store, notes->prefab);
        for (size_t k = 0; k < arrlenu(notes->layers); k++) {
            if (notes->layers[k].mod != mod) continue;
            evecs__prefab_changing(store, notes->prefab);
            Kept *under = &notes->layers[k].under;
            put_back(store, notes->prefab, *under);
            discard(store, under);
            *under = keep(store, notes->prefab, under->component);
        }
    }
}

static Kept *find_before(const Notes *notes, ComponentId component) {
    for (size_t i = 0; i < arrlenu(notes->before); i++)
        if (notes->before[i].component == component) return &notes->before[i];
    return NULL;
}

// The first from `start` on of that component, and of that mod if one is given.
static Layer *find_layer(const Notes *notes, size_t start, ComponentId component, const char *mod) {
    for (size_t i = start; i < arrlenu(notes->layers); i++)
        if (notes->layers[i].under.component == component && (!mod || notes->layers[i].mod == mod))
            return &notes->layers[i];
    return NULL;
}

// Goes beneath the layers of later mods, and takes over what the lowest of those found.
static void add_layer(Notes *notes, Layer layer, Kept *before) {
    Layer *later = find_layer(notes, 0, before->component, NULL);
    while (later && later->rank < layer.rank)
        later = find_layer(notes, (size_t)(later - notes->layers) + 1, before->component, NULL);
    Kept *found = later ? &later->under : before;
    layer.under = *found;
    found->value = NULL;
    size_t at = later ? (size_t)(later - notes->layers) : arrlenu(notes->layers);
    arrinsert(notes->layers, at, layer);
}

// Brings the mod's layers up to date. Where a later mod's lies on top, that one's value stands.
static void record_layers(Store *store, Notes *notes, const char *mod) {
    evecs_id prefab = notes->prefab;
    const Archetype *now = locate(store, prefab).archetype;
    for (uint32_t i = 0; i < now->component_count; i++)
        if (now->components[i] != EVECS_PREFAB && !find_before(notes, now->components[i]))
            arrput(notes->before, ((Kept){.component = now->components[i]}));
    for (size_t i = 0; i < arrlenu(notes->before); i++)
        if (!find_layer(notes, 0, notes->before[i].component, mod) &&
            !still_holds(store, prefab, notes->before[i]))
            add_layer(notes, (Layer){mod, world_of(store)->mods.prefab_notes->rank, {0}},
                      &notes->before[i]);
    for (size_t i = arrlenu(notes->layers); i--;) {
        if (notes->layers[i].mod != mod) continue;
        Kept *under = &notes->layers[i].under;
        bool unchanged = still_holds(store, prefab, *under);
        Layer *above = find_layer(notes, i + 1, under->component, NULL);
        if (above) {
            const Kept *top = find_before(notes, under->component);
            discard(store, &above->under);
            above->under = keep(store, prefab, under->component);
            put_back(store, prefab, top ? *top : (Kept){.component = under->component});
        }
        if (!unchanged) continue;
        discard(store, under);
        arrdel(notes->layers, i);
    }
}

static void strip(Store *store, evecs_id prefab) {
    const Archetype *archetype = locate(store, prefab).archetype;
    for (uint32_t i = 0; i < archetype->component_count; i++)
        if (archetype->components[i] != EVECS_PREFAB)
            evecs__take(store, prefab, store->core.components[archetype->components[i]]);
}

void evecs__prefabs_end(Store *store, bool loaded) {
    PrefabNotes *all = all_notes(store);
    const char *mod = all->loading;
    all->loading = NULL;
    // First, so that no old prefab goes with a new parent.
    for (size_t i = 0; i < arrlenu(all->touched); i++) {
        Notes *notes = &all->by_index[all->touched[i]];
        if (!record_of(store, notes->prefab)) continue;
        if (loaded) record_layers(store, notes, mod);
        else strip(store, notes->prefab);
    }
    // Listeners may make prefabs while one is despawned, and so move the notes.
    for (size_t i = 0; i < arrlenu(all->touched); i++) {
        Notes notes = all->by_index[all->touched[i]];
        all->by_index[all->touched[i]] =
            (Notes){.prefab = notes.prefab, .mod = notes.mod, .layers = notes.layers};
        for (size_t k = 0; k < arrlenu(notes.before); k++) {
            if (!loaded && record_of(store, notes.prefab))
                put_back(store, notes.prefab, notes.before[k]);
            discard(store, &notes.before[k]);
        }
        arrfree(notes.before);
        if ((loaded ? notes.superseded : notes.fresh) && record_of(store, notes.prefab))
            evecs__despawn(store, notes.prefab);
    }
    arrclear(all->touched);
}

void evecs__prefabs_free(Store *store) {
    PrefabNotes *all = all_notes(store);
    for (size_t i = 0; i < arrlenu(all->by_index); i++) clear_notes(store, &all->by_index[i]);
    arrfree(all->by_index);
    arrfree(all->touched);
    free(all);
}
