// The add-on's state. watch.c notices changes to the disk, files.c reads them into it, order.c
// sorts it, seats.c gives that order to the engine, and settle.c brings the world in line with it.
// The engine restarts and stops running mods as their surroundings change, and running.c follows
// that.
#pragma once

#include "code.h"
#include "watch.h"
#include <evecs/containers.h>

typedef struct mod_seat {
    const evecs_seat *in_engine;
    size_t rank;   // in loader->seats
    size_t tenant; // the hash of the name that had it last
    bool taken;    // by a running mod, when seats were last given out
} mod_seat;

// What keeps the files of a mod from running.
typedef struct obstacle {
    char *text; // NULL for none
    evecs_status status;
    enum {
        IN_FILES,        // so its code was not tried
        IN_COPY,         // nor when another folder has its name
        IN_DEPENDENCIES, // nor then
        IN_CODE,
        IN_DATA, // its code loaded, but could not take over what was saved
    } where;
    char in_the_way[EVECS_MAX_MOD_NAME + 1]; // the mod whose compiled layout refused it, or ""
} obstacle;

static inline obstacle unmet_obstacle(char *text) {
    return (obstacle){.text = text, .status = EVECS_FAILED, .where = IN_DEPENDENCIES};
}

// A folder that holds a mod. Its text members are stb_ds arrays.
typedef struct found_mod {
    char *folder, *name;
    json_t *manifest; // the latest sound one, or NULL
    uint64_t stamp;   // of its files when they were read
    bool stale;       // its files or settings have not been tried yet
    bool woken;       // they have, but what kept them from running may be gone
    bool held;        // unloaded on request

    char *unreadable; // why its mod.json is of no use now
    evecs_status unreadable_status;

    size_t index;      // in loader->mods
    json_t *placed_by; // the manifest that its place follows from
    obstacle bar;      // by the others' manifests: a cycle, or a mod that takes its place
    mod_seat *seat;
    struct found_mod **forerunners; // that have a relation to it, but load first to break a cycle

    obstacle trouble;  // of the latest attempt
    uint64_t restores; // of the world, by then
    bool met_data;     // so another save may mend it
    uint64_t settle;   // the latest that tried it
    uint32_t tries;    // in that one
    uint32_t loads;
} found_mod;

typedef struct mod_index {
    char *key;
    found_mod *value;
} mod_index;

typedef struct file_stamp {
    char *key; // a path
    uint64_t value;
} file_stamp;

typedef struct text_set {
    char *key;
    bool value;
} text_set;

#define POLL_SECONDS 0.25 // for a round of all code, and for files to stay unchanged

enum { AT_REST, WAITING, DUE };

typedef struct mod_loader {
    evecs_world *world;
    evecs_language *languages;
    evecs_mod_change_fn *changed;
    void *user;
    char *folder, *settings_path;

    json_t *overrides; // the latest sound settings file
    uint64_t overrides_stamp;
    bool overrides_certain;   // to be the file's, for as long as it has that stamp
    bool overrides_unchecked; // for names that are no mod's

    found_mod **mods;   // in load order
    char *agenda;       // AT_REST, WAITING or DUE for each, so that a settle visits no others
    mod_index *by_name; // of two with one name, the one that may load
    bool unordered;
    mod_seat **seats; // in order; the first is nobody's

    struct {
        char *key; // its name
        mod_code *value;
    } * running;
    struct {
        char *key;    // a mod's name
        char **value; // those of the mods that have read its files
    } * borrowers;
    mod_code **replaced; // in the change under way
    mod_code **stopped;  // by the engine, in the settle under way
    bool settling;
    size_t brought;   // a hash of the mods that the host loaded by itself
    uint32_t loading; // how many loads are under way
    uint64_t settles, failures;

    file_stamp *seen;            // at the latest look
    double seen_at, followed_at; // by polling: the folder, and the engine
    text_set *remarks;           // that the latest look made about what is no mod
    watch watch;
    bool folder_lost;
} mod_loader;

extern const evecs_language evecs__native_language; // less its entry, of which there are several

static inline bool is_native(const evecs_language *language) {
    return language->load == evecs__native_language.load;
}

// Replaces the text of an stb_ds array. The arguments must not point into it.
#define set_text(text, ...) (arrclear(text), evecs_printf(&(text), __VA_ARGS__))

static inline size_t hash_of_name(const char *name) { return stbds_hash_string((char *)name, 0); }

static inline found_mod *mod_named(const mod_loader *loader, const char *name) {
    ptrdiff_t at = shfind(loader->by_name, name);
    return at < 0 ? NULL : loader->by_name[at].value;
}

static inline mod_code *running_named(const mod_loader *loader, const char *name) {
    ptrdiff_t at = shfind(loader->running, name);
    return at < 0 ? NULL : loader->running[at].value;
}

// What runs for that folder, or NULL.
static inline mod_code *running_from(const mod_loader *loader, const found_mod *mod) {
    return mod_named(loader, mod->name) == mod ? running_named(loader, mod->name) : NULL;
}

static inline bool is_to_be_tried(const found_mod *mod) {
    return (mod->stale || mod->woken) && !mod->held;
}

// The first at or after `from` that has that mark, or NULL.
static inline found_mod *next_on_agenda(const mod_loader *loader, char mark, size_t from) {
    size_t count = arrlenu(loader->agenda);
    const char *at = from < count ? memchr(loader->agenda + from, mark, count - from) : NULL;
    return at ? loader->mods[at - loader->agenda] : NULL;
}

// mods.c

mod_loader *evecs__mods_loader(const evecs_world *world); // or NULL

// files.c

// Reads what changed. A patient look leaves alone what also changed since the look before.
evecs_status evecs__mods_look(mod_loader *loader, bool patient);
void evecs__mods_reread(mod_loader *loader, found_mod *mod); // as of its latest survey
evecs_status evecs__mods_reread_overrides(mod_loader *loader);
void evecs__mods_free_found(found_mod *mod);

// search.c

// Gives the mods' folders, each to free, and adds to the survey the folders around them.
evecs_status evecs__mods_search(mod_loader *loader, survey *around, char ***found);

// The next language, after `previous` if that is not NULL, whose entry file is in the folder.
const evecs_language *evecs__mods_language_of(const mod_loader *loader, const char *folder,
                                              const evecs_language *previous);

// survey.c

survey *evecs__survey_mod(const mod_loader *loader, const char *folder);
void evecs__survey_free(survey *old);

// Returns the survey's copy of the path.
const char *evecs__survey_add(survey *into, int urgency, const char *path, file_facts facts);

// The paths in a folder, each to free. `note` is for a survey's paths.
char **evecs__survey_list(const char *folder, file_facts facts, watched *note);

// evecs__disk_next, less hidden files, editors' backups and systems' litter.
const char *evecs__survey_next(folder_listing *listing);

// Whether a path in a mod's folder ends as a language's entry does, and is no test.
bool evecs__mods_is_source(const mod_loader *loader, const char *path);

// watch.c

// A mod's survey: a new one, the latest, and the latest unless that is known to be outdated.
survey *evecs__watch_survey(mod_loader *loader, const char *folder);
survey *evecs__watch_latest(mod_loader *loader, const char *folder);
survey *evecs__watch_current(mod_loader *loader, const char *folder);

void evecs__watch_put(watch *all, const char *key, survey *fresh); // takes it; NULL forgets the old
void evecs__watch_patrol(watch *all, double now);
void evecs__watch_free(watch *all);

// reading.c

// So that it and its dependents find this version's, whatever is on the disk by then.
void evecs__mods_read_sources(mod_code *code, const char **paths);

// Whether a dependency runs with other files than those that this code has read of it.
bool evecs__mods_has_old_loans(const mod_loader *loader, const mod_code *code);
void evecs__mods_review_borrowers(mod_loader *loader, const char *lender);
void evecs__mods_forget_borrowers(mod_loader *loader);

// order.c

// Gives each name its mod, sorts the mods, and bars those that cannot run among the others.
void evecs__mods_order(mod_loader *loader);

// The same after folders, names or dependencies have changed, which may clear any mod's way.
void evecs__mods_order_anew(mod_loader *loader);

// Follows any change to a mod's state: puts it on the agenda, and notes if its place may move.
void evecs__mods_review(mod_loader *loader, found_mod *mod);

// seats.c

// Gives the sorted mods seats in that order, and moves few that run.
void evecs__mods_seat(mod_loader *loader);

// obstacles.c. Text is for arrfree.

obstacle evecs__mods_obstacle_to(const mod_loader *loader, const found_mod *mod,
                                 const evecs_language *language);
char *evecs__mods_unmet_dependency(const mod_loader *loader,
                                   json_t *manifest); // the first, or NULL
char *evecs__mods_describe_unknown(const mod_loader *loader, const char *name);
void evecs__mods_warn_of_absent_mods(const mod_loader *loader); // that the settings name

// How that version of a mod clashes with one that runs before it, by a conflict or an optional
// dependency of either; or NULL. It counts as an unmet dependency.
char *evecs__mods_clash(const mod_loader *loader, json_t *manifest);

// The running mod whose compiled layout keeps this one from reloading, or NULL.
found_mod *evecs__mods_in_the_way_of(const mod_loader *loader, const found_mod *mod);

// running.c

bool evecs__mods_start(mod_loader *loader, mod_code *code, mod_seat *seat);
evecs_status evecs__mods_unload(mod_loader *loader, const char *name);
bool evecs__mods_restart(mod_loader *loader, mod_code *code);
void evecs__mods_stopped(mod_loader *loader, mod_code *code, const char *reason);

// Takes the text, which is NULL when the trouble is over.
void evecs__mods_set_trouble(mod_loader *loader, found_mod *mod, obstacle trouble);
void evecs__mods_note_failure(mod_loader *loader, found_mod *mod, const mod_code *code,
                              const char *reason);

// Has a mod tried again that is in trouble. The second does so for all whom it may help that `name`
// has come or gone, which the mods from `seen_from` on can see.
void evecs__mods_wake(mod_loader *loader, found_mod *mod);
void evecs__mods_note_move(mod_loader *loader, found_mod *mod); // to another place in the order
void evecs__mods_wake_for(mod_loader *loader, const char *name, size_t seen_from);

// These take note of what others did through the engine, to one mod or at all.
void evecs__mods_follow(mod_loader *loader, found_mod *mod);
void evecs__mods_follow_engine(mod_loader *loader);

// settle.c

// Loads, reloads, moves and unloads. Returns false if a failure was reported.
bool evecs__mods_settle(mod_loader *loader);
evecs_status evecs__mods_hold(mod_loader *loader, found_mod *mod);
