// Finds the mods' folders and notices when files change.
#include "loader.h"

#include <dirent.h>
#include <errno.h>
#include <fts.h>
#include <sys/stat.h>
#include <time.h>

static bool has_file(const char *folder, const char *name) {
    char *path = NULL;
    set_text(path, "%s/%s", folder, name);
    struct stat file;
    bool has = stat(path, &file) == 0 && S_ISREG(file.st_mode);
    arrfree(path);
    return has;
}

const evecs_language *evecs__mods_language_of(const mod_loader *loader, const char *folder,
                                              const evecs_language *previous) {
    const evecs_language *end = loader->languages + arrlen(loader->languages);
    for (const evecs_language *at = previous ? previous + 1 : loader->languages; at < end; at++)
        if (has_file(folder, at->entry)) return at;
    return NULL;
}

// Hidden files, and the backups that editors leave.
static bool is_ignored(const char *name) {
    return name[0] == '.' || name[0] == '#' || name[strlen(name) - 1] == '~';
}

uint64_t evecs__mods_stamp_of(const char *path) {
    FTS *walk = fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL);
    uint64_t stamp = 1;
    for (FTSENT *at; walk && (at = fts_read(walk));) {
        if (at->fts_level > 0 && is_ignored(at->fts_name)) {
            fts_set(walk, at, FTS_SKIP);
        } else if (at->fts_info == FTS_F) {
            const struct stat *file = at->fts_statp;
            int64_t facts[] = {(int64_t)file->st_ino, file->st_size,        file->st_mtim.tv_sec,
                               file->st_mtim.tv_nsec, file->st_ctim.tv_sec, file->st_ctim.tv_nsec};
            stamp += stbds_hash_bytes(facts, sizeof facts, stbds_hash_string(at->fts_path, 0));
        }
    }
    if (walk) fts_close(walk);
    return stamp;
}

void evecs__mods_reread(mod_loader *loader, found_mod *mod) {
    char *path = NULL;
    set_text(path, "%s/mod.json", mod->folder);
    mod->stamp = evecs__mods_stamp_of(mod->folder);
    uint32_t caught = evecs_catch_begin(loader->world);
    json_t *manifest = evecs__manifest_read(loader->world, path);
    evecs_catch_end(loader->world, caught);
    arrfree(path);

    arrfree(mod->unreadable);
    if (manifest) {
        json_decref(mod->manifest);
        mod->manifest = manifest;
        const char *name = manifest_text(manifest, "name");
        if (strcmp(mod->name, name) != 0) {
            mod->loads = 0;
            loader->unordered = true;
        }
        set_text(mod->name, "%s", name);
    } else {
        evecs_error error = evecs_last_error(loader->world);
        set_text(mod->unreadable, "%s", error.message);
        mod->unreadable_status = error.status;
    }
    mod->stale = true;
}

void evecs__mods_free_found(found_mod *mod) {
    arrfree(mod->folder);
    arrfree(mod->name);
    arrfree(mod->unreadable);
    arrfree(mod->bar.text);
    arrfree(mod->trouble.text);
    json_decref(mod->placed_by);
    json_decref(mod->manifest);
    free(mod);
}

static found_mod *new_found(mod_loader *loader, const char *folder) {
    found_mod *mod = evecs_zalloc(sizeof *mod);
    const char *slash = strrchr(folder, '/');
    set_text(mod->folder, "%s", folder);
    evecs_print_safely(&mod->name, slash ? slash + 1 : folder, false);
    evecs__mods_reread(loader, mod);
    return mod;
}

// Two writes in one tick of the file system's clock may leave one stamp.
static bool is_long_unchanged(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 && time(NULL) - file.st_ctime > 2;
}

evecs_status evecs__mods_reread_overrides(mod_loader *loader) {
    const char *path = loader->settings_path;
    if (!path) return EVECS_OK;
    bool certain = is_long_unchanged(path);
    uint64_t stamp = evecs__mods_stamp_of(path);
    if (loader->overrides_certain && stamp == loader->overrides_stamp) return EVECS_OK;
    loader->overrides_stamp = stamp;
    loader->overrides_certain = false;
    json_t *overrides = evecs_json_read_file(loader->world, path, EVECS_MAX_MOD_JSON);
    if (!overrides) return evecs_last_error(loader->world).status;
    if (!json_is_object(overrides)) {
        json_decref(overrides);
        return evecs_report(loader->world, EVECS_INVALID,
                            "%s: settings go by mod, as in {\"armor\": {\"rating\": 2}}", path);
    }
    for (size_t i = 0; i < arrlenu(loader->mods); i++) {
        found_mod *mod = loader->mods[i];
        const json_t *before = json_object_get(loader->overrides, mod->name);
        const json_t *now = json_object_get(overrides, mod->name);
        if ((!before && !now) || json_equal(before, now)) continue;
        mod->stale = true;
        evecs__mods_review(loader, mod);
    }
    json_decref(loader->overrides);
    loader->overrides = overrides;
    loader->overrides_certain = certain;
    loader->overrides_unchecked = true;
    return EVECS_OK;
}

// Stamps beside those of evecs__mods_stamp_of: a path that is not there, and a folder that holds no
// mod.
static const uint64_t absent = 0, no_mod = UINT64_MAX;

static uint64_t stamp_in(const file_stamp *stamps, const char *path) {
    ptrdiff_t at = shfind(stamps, path);
    return at < 0 ? absent : stamps[at].value;
}

static bool is_mod(uint64_t stamp) { return stamp != absent && stamp != no_mod; }

static evecs_status stamp_folders(mod_loader *loader, file_stamp **stamps) {
    if (has_file(loader->folder, "mod.json")) {
        shput(*stamps, loader->folder, evecs__mods_stamp_of(loader->folder));
        return EVECS_OK;
    }
    DIR *folder = opendir(loader->folder);
    if (!folder)
        return evecs_report(loader->world, EVECS_IO, "cannot read the folder of mods %s: %s",
                            loader->folder, strerror(errno));
    char *path = NULL;
    size_t mods = 0;
    for (struct dirent *entry; mods <= EVECS_MAX_MODS && (entry = readdir(folder));) {
        set_text(path, "%s/%s", loader->folder, entry->d_name);
        struct stat file;
        if (is_ignored(entry->d_name) || stat(path, &file) != 0 || !S_ISDIR(file.st_mode)) continue;
        bool holds_mod = has_file(path, "mod.json") || evecs__mods_language_of(loader, path, NULL);
        shput(*stamps, path, holds_mod ? evecs__mods_stamp_of(path) : no_mod);
        mods += holds_mod;
    }
    arrfree(path);
    closedir(folder);
    if (mods <= EVECS_MAX_MODS) return EVECS_OK;
    return evecs_report(loader->world, EVECS_LIMIT, "%s holds more than %d mods", loader->folder,
                        EVECS_MAX_MODS);
}

static void follow_folders(mod_loader *loader, const file_stamp *stamps, bool patient) {
    found_mod **mods = NULL;
    mod_index *known = NULL;
    bool any_change = false;
    for (size_t i = 0; i < arrlenu(loader->mods); i++) {
        found_mod *mod = loader->mods[i];
        uint64_t stamp = stamp_in(stamps, mod->folder);
        bool steady = !patient || stamp == stamp_in(loader->seen, mod->folder);
        if (steady && !is_mod(stamp)) {
            evecs__mods_free_found(mod);
            any_change = true;
            continue;
        }
        if (steady && stamp != mod->stamp) {
            evecs__mods_reread(loader, mod);
            any_change = true;
        }
        arrput(mods, mod);
        shput(known, mod->folder, mod);
    }
    for (size_t i = 0; i < shlenu(stamps); i++) {
        const char *folder = stamps[i].key;
        bool changed = stamps[i].value != stamp_in(loader->seen, folder);
        if (is_mod(stamps[i].value) && !(patient && changed) && shfind(known, folder) < 0)
            arrput(mods, new_found(loader, folder));
    }
    any_change |= arrlenu(mods) != shlenu(known);
    shfree(known);
    arrfree(loader->mods);
    loader->mods = mods;
    if (any_change) evecs__mods_order_anew(loader);
}

static void warn_of_strays(mod_loader *loader, const file_stamp *stamps) {
    for (size_t i = 0; i < shlenu(stamps); i++)
        if (stamps[i].value == no_mod && stamp_in(loader->seen, stamps[i].key) != no_mod)
            evecs_report(loader->world, EVECS_WARNING, "%s has no mod.json, so it is left out",
                         stamps[i].key);
}

evecs_status evecs__mods_look(mod_loader *loader, bool patient) {
    file_stamp *stamps = NULL;
    sh_new_strdup(stamps);

    // Polling says once, not four times a second, that the folder cannot be read.
    bool quiet = patient && loader->folder_lost;
    uint32_t caught = quiet ? evecs_catch_begin(loader->world) : 0;
    evecs_status status = stamp_folders(loader, &stamps);
    if (quiet) evecs_catch_end(loader->world, caught);
    loader->folder_lost = status != EVECS_OK;
    if (loader->folder_lost) {
        shfree(stamps);
        return status;
    }

    follow_folders(loader, stamps, patient);
    warn_of_strays(loader, stamps);
    const char *path = loader->settings_path;
    if (path) {
        uint64_t stamp = evecs__mods_stamp_of(path);
        bool steady = !patient || stamp == stamp_in(loader->seen, path);
        if (steady && stamp != loader->overrides_stamp)
            status = evecs__mods_reread_overrides(loader);
        shput(stamps, path, stamp);
    }
    shfree(loader->seen);
    loader->seen = stamps;
    return status;
}
