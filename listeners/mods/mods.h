// Mods as owners: what each has registered, and what undoes a load that fails.
#pragma once

#include "listeners/rules/rules.h"

// One version of a mod, or the host.
struct Mod {
    const char *name; // the key in Mods.by_name
    char *version;
    void (*release)(void *user);
    void *user;
    uint32_t holds; // by being loaded, and by each rule and each component's hooks
    bool unloaded;
    uint64_t first_serial; // its place in the order
    uint64_t registered;   // rules, while it loaded
    uint64_t unnamed[2];   // rules so far: other than setup systems, and those
    RuleList rules;
    evecs_query *queries;
    NameSet *disables; // full names
};

// Where a component's default and hooks came from.
typedef struct Provenance {
    uint64_t load; // Mods.loads when it was last registered
    Mod *hooks;    // whose code they are, or NULL
} Provenance;

// What a load did to a component.
typedef struct Revision {
    Component *component;
    Component before; // with id 0 if the component is new
    Mod *hooks_before;
} Revision;

typedef struct Addon {
    char *key;
    void *state;
    void (*destroy)(void *state);
} Addon;

typedef struct Mods {
    struct {
        char *key;
        Mod *value; // NULL if it is not loaded now
    } * by_name;
    Mod **loaded; // in order; the host is first
    Mod *watcher; // whose observer is running
    Mod **released;
    Provenance *provenances; // by component id
    struct PrefabNotes *prefab_notes;
    Addon *addons;

    // The load under way.
    Mod *loading;
    uint64_t loads;          // so far
    evecs_error first_error; // to reach the handler
    Revision *revisions;
    Component **described; // that got their members from it
} Mods;

// mods.c
Mod *evecs__mod_named(const evecs_world *world, const char *name);
Mod *evecs__current_mod(const evecs_world *world);
void evecs__add_host(evecs_world *world);
void evecs__note_load_error(Mods *mods, const evecs_error *error);
void evecs__mod_let_go(evecs_world *world, Mod *mod);
void evecs__release_mods(evecs_world *world);
void evecs__unload_all(evecs_world *world);
void evecs__free_mods(evecs_world *world);

// revisions.c
void evecs__component_registered(evecs_world *world, Component *component, const Component *before);
void evecs__component_described(Core *core, Component *component);
bool evecs__may_revise(const Core *core, const Component *component);
void evecs__end_revisions(evecs_world *world, bool keep);

// prefabs.c
void evecs__prefab_changing(Store *store, evecs_id prefab);
evecs_status evecs__may_discard_prefab(Store *store, evecs_id prefab, const char *call);
void evecs__prefabs_begin(Store *store, const char *mod, uint64_t rank, bool again);
void evecs__prefabs_end(Store *store, bool loaded);
void evecs__prefabs_free(Store *store);

// addons.c
void evecs__destroy_addons(Mods *mods);
