// Prefabs as the work of mods: who claims each, its key in saves, and its layers.
#pragma once

#include "listeners/mods/mods.h"

// What a layer makes of one component.
typedef struct Edit {
    ComponentId component;
    bool present;
    uint32_t generation; // of the component's layout
    void *value;         // followed by the bytes that the prefab last had for it
                         // and by its count of sets then
} Edit;

// The edits of one mod's load, or of the host between two of those.
typedef struct Layer {
    const Mod *mod;
    const evecs_seat *seat;
    bool in_play; // made once the world was running, so a fresh start would lack it
    Edit *edits;
} Layer;

typedef struct Prefab {
    evecs_id id;
    Claim **claims;
    evecs_prefab_key key; // stays once it is put away
    evecs_prefab_key next_key;
    Layer *layers;    // by seat; it is always what these make, but for the edits of `pending`
    Layer pending;    // with no seat if there have been none
    evecs_id *bereft; // the prefabs that linked to it when it was put away
    bool touched;     // by the change under way
} Prefab;

typedef struct Prefabs {
    Prefab *by_index;
    evecs_id *touched, *unclaimed;
    bool all_touched;
    evecs_id *unkeyed; // made or named in play
    struct {
        char *key;
        evecs_id value;
    } * nameless; // by key, as text
} Prefabs;

static inline Prefab *prefab_at(const Prefabs *all, evecs_id id) {
    return &all->by_index[(uint32_t)id];
}

static inline uint32_t generation_of(const Mods *mods, ComponentId component) {
    return (uint32_t)arrlenu(mods->provenances[component].past);
}

static inline Edit *find_edit(Edit *edits, ComponentId component) {
    for (size_t i = 0; i < arrlenu(edits); i++)
        if (edits[i].component == component) return &edits[i];
    return NULL;
}

// prefabs.c
Prefabs *evecs__prefabs_new(void);
void evecs__prefabs_free(evecs_world *world);
const Birth *evecs__prefab_birth(const Store *store, evecs_id id);
evecs_status evecs__name_prefab(Store *store, evecs_id id, const char *name);
evecs_status evecs__discard_prefab(Store *store, evecs_id id);
void evecs__prefab_gone(Store *store, evecs_id id);
void evecs__prefab_unclaimed(evecs_world *world, const Claim *claim);
void evecs__put_unclaimed_away(evecs_world *world);

// keys.c. The first works out `next_key` for the prefabs of a load, and the second makes it so.
void evecs__plan_keys(evecs_world *world, Mod *mod);
void evecs__set_key(Prefabs *all, Prefab *prefab);
void evecs__forget_key(Prefabs *all, Prefab *prefab);
void evecs__forget_places(const Prefab *parent); // of its children, as it goes
bool evecs__key_changes(const Prefab *prefab);
void evecs__key_the_rest(evecs_world *world);

// edits.c
void evecs__free_edit(const evecs_world *world, const Edit *edit);
Edit *evecs__edits_over(const evecs_world *world, evecs_id id, Edit *sum);
void evecs__become(Store *store, evecs_id id, Edit *sum);
bool evecs__same_edits(const evecs_world *world, Edit *old, Edit *edits);
void evecs__convert_edit(const evecs_world *world, Edit *edit, uint32_t generation);
void evecs__apply_edit(Store *store, evecs_id id, Edit edit);

// layers.c
void evecs__prefab_used(Store *store, evecs_id id);
void evecs__touch(evecs_world *world, evecs_id id);          // so that it is rebuilt
void evecs__lift_layers(evecs_world *world, const Mod *old); // as its next version begins to load
void evecs__replace_layers(evecs_world *world, Mod *old, Mod *mod);
void evecs__convert_layers_of(const evecs_world *world, evecs_id component, uint32_t generation);
void evecs__reapply_to_touched(evecs_world *world, evecs_id component);
void evecs__strip_touched(evecs_world *world);
void evecs__rebuild_touched(evecs_world *world);
void evecs__free_layers(const evecs_world *world, Prefab *prefab);
