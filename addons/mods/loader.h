// The add-on's state. files.c reads the disk into it, order.c sorts it, and loading.c brings the
// world in line with it.
#pragma once

#include "manifest.h"
#include <evecs/containers.h>

// A folder that holds a mod. Its text members are stb_ds arrays.
typedef struct found_mod {
    char *folder, *name;
    json_t *manifest; // the latest sound one, or NULL
    uint64_t stamp;   // of its files when they were read
    bool stale;       // its files or settings have not been tried yet
    bool held;        // unloaded on request

    char *unreadable; // why its mod.json is of no use now
    evecs_status unreadable_status;
    char *cycle; // of dependencies, that it is part of

    // How the latest attempt went.
    char *reason;
    bool skipped; // for its dependencies
    bool blocked; // its code was not even tried
    uint64_t company;
    uint32_t loads;
} found_mod;

typedef struct running_mod {
    char *key; // its name
    json_t *manifest;
    uint64_t serial; // of its load; 0 for one that the host loaded by itself
} running_mod;

typedef struct mod_index {
    char *key;
    found_mod *value;
} mod_index;

typedef struct file_stamp {
    char *key; // a path
    uint64_t value;
} file_stamp;

typedef struct mod_loader {
    evecs_world *world;
    evecs_language *languages;
    evecs_mod_change_fn *changed;
    void *user;
    char *folder, *settings_path;

    json_t *overrides; // the latest sound settings file
    uint64_t overrides_stamp;
    bool overrides_unchecked; // for names that are no mod's

    found_mod **mods;   // in load order
    mod_index *by_name; // of two with one name, the one that may load
    running_mod *running;
    uint64_t serial;
    bool busy;      // the engine is running a load or a release, which may call us
    bool unsettled; // something changed since the world was last brought in line

    file_stamp *seen; // at the latest look
    double seen_at;
    bool folder_lost;
} mod_loader;

extern const evecs_language evecs__native_language;

// Replaces the text of an stb_ds array. The arguments must not point into it.
#define set_text(text, ...) (arrclear(text), evecs_printf(&(text), __VA_ARGS__))

static inline found_mod *mod_named(const mod_loader *loader, const char *name) {
    ptrdiff_t at = shfind(loader->by_name, name);
    return at < 0 ? NULL : loader->by_name[at].value;
}

static inline const running_mod *running_named(const mod_loader *loader, const char *name) {
    ptrdiff_t at = shfind(loader->running, name);
    return at < 0 ? NULL : &loader->running[at];
}

// What runs from that folder, or NULL.
static inline const running_mod *running_from(const mod_loader *loader, const found_mod *mod) {
    const running_mod *running = running_named(loader, mod->name);
    return running && running->serial && mod_named(loader, mod->name) == mod ? running : NULL;
}

// files.c

// Reads what changed. A patient look leaves alone what also changed since the look before.
evecs_status evecs__mods_look(mod_loader *loader, bool patient);
void evecs__mods_reread(mod_loader *loader, found_mod *mod);
evecs_status evecs__mods_reread_overrides(mod_loader *loader);
void evecs__mods_free_found(found_mod *mod);

// The next language, after `previous` if that is not NULL, whose entry file is in the folder.
const evecs_language *evecs__mods_language_of(const mod_loader *loader, const char *folder,
                                              const evecs_language *previous);

// order.c

// Gives each name its mod, sorts the mods, and marks the cycles.
void evecs__mods_order(mod_loader *loader);

// loading.c

// Takes note of what others loaded or unloaded through the engine.
void evecs__mods_follow_engine(mod_loader *loader);

// Loads, reloads and unloads. Returns false if it reported a failure.
bool evecs__mods_settle(mod_loader *loader);
evecs_status evecs__mods_stop(mod_loader *loader, found_mod *mod);
void evecs__mods_forget_running(running_mod *running);

// Text to arrfree.
char *evecs__mods_describe_unknown(const mod_loader *loader, const char *name);
