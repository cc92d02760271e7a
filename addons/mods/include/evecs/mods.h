// Loads a folder of mods into a world, and reloads them while it runs. Mods are trusted code.
//
// A host calls evecs_mods_load once and, to follow edits, evecs_mods_poll each frame. A native mod
// includes this file too, and ends with EVECS_MOD.
#pragma once

#include <evecs.h>
#include <evecs/fingerprint.h>
#include <stdio.h>

// Past any of these, the mod or the file is refused with EVECS_LIMIT.
enum {
    EVECS_MAX_MODS = 10000,       // in the folder of mods
    EVECS_MAX_MOD_NAME = 64,      // bytes in a mod's name or version, which has up to 8 numbers
    EVECS_MAX_MOD_JSON = 1 << 20, // bytes in a mod.json or in the settings file
    EVECS_MAX_MOD_FILE = 1 << 30, // bytes that evecs_mod_read reads
    EVECS_MAX_SETTING_DEPTH = 32, // lists and tables inside each other
};

// ---- For hosts. Inside callbacks, mods may be unloaded, listed and printed, but not loaded.

// Loads each mod in `folder` and its modpacks, or the one mod that it is, by dependency and then by
// name. `settings` is NULL or a JSON file, {"mod": {"setting": value}}, that overrides defaults.
//
// EVECS_FAILED means that some mod failed or was skipped: each cause has been reported, and the
// other mods are running. After any other failure nothing is loaded. A world has one folder of
// mods.
EVECS_API evecs_status evecs_mods_load(evecs_world *world, const char *folder,
                                       const char *settings);

// Follows the files now: reloads each mod whose files or settings changed, loads those that are new
// or can load at last, and unloads those whose folder is gone. EVECS_FAILED is as above.
EVECS_API evecs_status evecs_mods_refresh(evecs_world *world);

// evecs_mods_refresh for every frame. Each call checks a few files: code four times a second, and
// up to 20 others in turn. It waits for files that are still changing.
EVECS_API evecs_status evecs_mods_poll(evecs_world *world);

// Reads a mod's files again, changed or not, and loads it, even if it was unloaded. If that or a
// migration fails, the old version runs on, and evecs_last_error says why. Unless its name or its
// dependencies have changed, this takes no time for mods that it does not concern.
EVECS_API evecs_status evecs_mods_reload(evecs_world *world, const char *name);

// Unloads a mod and those that need it, until evecs_mods_reload asks for it.
EVECS_API evecs_status evecs_mods_unload(evecs_world *world, const char *name);

// Told whenever one of these mods loads, restarts or is unloaded, unless by evecs_mod_unload.
// `version` is NULL for an unload. It may only read the world. A world has one, or none if NULL.
typedef void evecs_mod_change_fn(const char *name, const char *version, void *user);
EVECS_API void evecs_mods_on_change(evecs_world *world, evecs_mod_change_fn *changed, void *user);

typedef enum evecs_mod_state {
    EVECS_MOD_LOADED,
    EVECS_MOD_FAILED,
    EVECS_MOD_SKIPPED, // for a dependency or a conflict, or as the older of two copies
    EVECS_MOD_UNLOADED,
} evecs_mod_state;

// "loaded", "failed", "skipped" or "unloaded".
EVECS_API const char *evecs_mod_state_text(evecs_mod_state state);

typedef struct evecs_mod_listing {
    const char *name;    // its folder's, if mod.json gives none
    const char *version; // that is running, else that of its files; "" if unknown
    const char *folder;
    evecs_mod_state state;
    const char *reason; // why it failed or was skipped, or why its latest reload failed; else NULL
    uint32_t loads;     // that succeeded, restarts included
} evecs_mod_listing;

// Every mod that was found, by dependency and then by name; none before evecs_mods_load. `each`
// may only read the world, and what it is handed lasts for the call.
EVECS_API void evecs_mods_list(evecs_world *world,
                               void (*each)(const evecs_mod_listing *mod, void *user), void *user);

// What `evecs check` prints: the mods in load order with their problems, each event's listeners in
// run order, and the systems.
EVECS_API void evecs_mods_print(evecs_world *world, FILE *file);

// EVECS_OK for a name that a mod may have: letters, digits, _ and -, and not "host".
EVECS_API evecs_status evecs_mods_check_name(const char *name);

// ---- For mods and languages.

typedef enum evecs_setting_kind {
    EVECS_SETTING_BOOL,
    EVECS_SETTING_INTEGER, // a whole number, be it written 3 or 3.0
    EVECS_SETTING_NUMBER,  // any other number; the two may override each other
    EVECS_SETTING_TEXT,
    EVECS_SETTING_LIST,
    EVECS_SETTING_TABLE, // whose items have names
} evecs_setting_kind;

typedef struct evecs_setting {
    const char *name; // NULL for a list's item
    evecs_setting_kind kind;
    bool boolean;
    int64_t integer;
    double number; // of an integer too
    const char *text;
    const struct evecs_setting *items;
    size_t count;
} evecs_setting;

// One version of a mod. All of it lasts until that version's `release` returns.
typedef struct evecs_mod {
    evecs_world *world;
    const char *name, *version;
    const char *folder;            // as the host spelled it, with no slash at the end
    const char *entry;             // the path of its init.lua, its mod.so or the like
    const evecs_setting *settings; // in the order of mod.json, with the host's overrides
    size_t setting_count;
} evecs_mod;

// The running version of one of the folder's mods, or NULL.
EVECS_API const evecs_mod *evecs_mods_running(evecs_world *world, const char *name);

// "limits.radius" names an item of a table. A name that is not there, or a value of another kind,
// is an error and gives false, 0, "" or no items. In `load`, that fails the load.
EVECS_API bool evecs_setting_bool(const evecs_mod *mod, const char *name);
EVECS_API int64_t evecs_setting_integer(const evecs_mod *mod, const char *name);
EVECS_API double evecs_setting_number(const evecs_mod *mod, const char *name);
EVECS_API const char *evecs_setting_text(const evecs_mod *mod, const char *name);
EVECS_API const evecs_setting *evecs_setting_list(const evecs_mod *mod, const char *name);
EVECS_API const evecs_setting *evecs_setting_table(const evecs_mod *mod, const char *name);

// Reads a file such as "lib/dice.lua" in the folder of `owner`: NULL for the mod's own, else a mod
// that it depends on, directly or not, and that runs before it. `*bytes` lasts as long as `mod`,
// and a zero follows it. For a file that is absent it is NULL, which is no error.
//
// A mod restarts from the files that it was running, whatever is on the disk by then, so languages
// read through this. It restarts too when a dependency reloads with a change to what it has read.
// Files that end as the entry does are read when their mod loads, and others when first asked for.
EVECS_API evecs_status evecs_mod_read(const evecs_mod *mod, const char *owner, const char *path,
                                      const char **bytes, size_t *size);

// What a native mod's mod.so exports, as `evecs_mod_entry`. It links no evecs library: the host
// supplies the engine. Each version of it starts with fresh statics.
typedef struct evecs_native_mod {
    uint32_t abi;          // these two come first in every version of evecs
    const char *built_for; // EVECS_VERSION
    const evecs_fact *facts;
    uint64_t (*sample)(void);
    bool (*load)(evecs_world *world, const evecs_mod *mod); // as evecs_mod_desc.load
    void (*release)(void); // optional; follows each `load`, as evecs_mod_desc.release
} evecs_native_mod;

#define EVECS_MOD_ABI ((uint32_t)sizeof(evecs_native_mod))

// It records the layouts that the mod is built for, and a host with others refuses the mod. In a
// mod that uses another add-on's header, its file includes that too.
#define EVECS_MOD(load, release)                                                                   \
    static const evecs_fact evecs_mod_facts[] = EVECS_FINGERPRINT;                                 \
    EVECS_EXPORT const evecs_native_mod evecs_mod_entry = {                                        \
        EVECS_MOD_ABI, EVECS_VERSION, evecs_mod_facts, evecs_inline_sample, load, release}

// A way to run mods. Native libraries ("mod.so") are the one that every world has.
typedef struct evecs_language {
    const char *entry; // a mod with a file of this name is in this language: "init.lua"

    // Runs as evecs_mod_desc.load. On failure it reports why (evecs_report), and the latest error
    // becomes the mod's reason. `*state` starts as NULL.
    bool (*load)(const evecs_mod *mod, void **state, void *user);

    // Follows each `load`, failed or not, as evecs_mod_desc.release. That may be late in
    // evecs_world_free, after add-ons' states are destroyed.
    void (*release)(void *state);
    void *user;
    bool scripted; // as evecs_mod_desc.scripted
} evecs_language;

// Before evecs_mods_load. `language` is copied. A second one with the same entry is EVECS_TAKEN.
EVECS_API evecs_status evecs_mods_add_language(evecs_world *world, const evecs_language *language);
