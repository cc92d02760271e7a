// Reads into the loader what has changed on the disk.
#include "loader.h"

// NULL after catching why.
static json_t *read_manifest(evecs_world *world, const char *path) {
    uint32_t caught = evecs_catch_begin(world);
    json_t *manifest = evecs_json_read_config(world, path, EVECS_MAX_MOD_JSON);
    evecs_catch_end(world, caught);
    if (!manifest) return NULL;
    evecs__manifest_warn(world, path, manifest);
    caught = evecs_catch_begin(world);
    bool sound = evecs__manifest_check(world, path, manifest);
    evecs_catch_end(world, caught);
    if (!sound) json_decref(manifest);
    return sound ? manifest : NULL;
}

void evecs__mods_reread(mod_loader *loader, found_mod *mod) {
    char *path = NULL;
    set_text(path, "%s/mod.json", mod->folder);
    mod->stamp = evecs__watch_latest(loader, mod->folder)->stamp;
    json_t *manifest = read_manifest(loader->world, path);
    arrfree(path);

    // Another copy may be the newer now.
    loader->unordered |= shlenu(loader->by_name) != arrlenu(loader->mods);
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
    arrfree(mod->forerunners);
    arrfree(mod->trouble.text);
    json_decref(mod->placed_by);
    json_decref(mod->manifest);
    evecs_free(mod);
}

static found_mod *new_found(mod_loader *loader, const char *folder) {
    found_mod *mod = evecs_zalloc(sizeof *mod);
    char *name = evecs__disk_name(folder);
    set_text(mod->folder, "%s", folder);
    evecs_print_safely(&mod->name, name, false);
    evecs_free(name);
    evecs__mods_reread(loader, mod);
    return mod;
}

evecs_status evecs__mods_reread_overrides(mod_loader *loader) {
    const char *path = loader->settings_path;
    if (!path) return EVECS_OK;
    file_facts facts = evecs__disk_facts(path);
    bool certain = evecs__disk_is_settled(facts);
    uint64_t stamp = facts.stamp;
    if (loader->overrides_certain && stamp == loader->overrides_stamp) return EVECS_OK;
    loader->overrides_stamp = stamp;
    loader->overrides_certain = false;
    json_t *overrides = evecs_json_read_config(loader->world, path, EVECS_MAX_MOD_JSON);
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

// 0 for a path that is not among them.
static uint64_t stamp_in(const file_stamp *stamps, const char *path) {
    ptrdiff_t at = shfind(stamps, path);
    return at < 0 ? 0 : stamps[at].value;
}

static evecs_status stamp_mods(mod_loader *loader, bool patient, survey *around,
                               file_stamp **stamps) {
    // Polling says once, not four times a second, that the folder cannot be read.
    bool quiet = patient && loader->folder_lost;
    uint32_t caught = quiet ? evecs_catch_begin(loader->world) : 0;
    char **folders = NULL;
    evecs_status status = evecs__mods_search(loader, around, &folders);
    if (quiet) evecs_catch_end(loader->world, caught);
    for (size_t i = 0; i < arrlenu(folders); i++) {
        const char *folder = folders[i];
        bool known = patient && stamp_in(loader->seen, folder);
        if (status == EVECS_OK)
            shput(*stamps, folder,
                  (known ? evecs__watch_current : evecs__watch_survey)(loader, folder)->stamp);
        evecs_free(folders[i]);
    }
    arrfree(folders);
    return status;
}

// Returns whether it left some for later, as they are still changing.
static bool follow_folders(mod_loader *loader, const file_stamp *stamps, bool patient) {
    found_mod **mods = NULL, **gone = NULL; // which an error handler may list meanwhile
    mod_index *known = NULL;
    bool any_change = false, any_left = false;
    for (size_t i = 0; i < arrlenu(loader->mods); i++) {
        found_mod *mod = loader->mods[i];
        uint64_t stamp = stamp_in(stamps, mod->folder);
        bool steady = !patient || stamp == stamp_in(loader->seen, mod->folder);
        any_left |= !steady;
        any_change |= steady && stamp != mod->stamp;
        if (steady && !stamp) {
            arrput(gone, mod);
            continue;
        }
        if (steady && stamp != mod->stamp) evecs__mods_reread(loader, mod);
        arrput(mods, mod);
        shput(known, mod->folder, mod);
    }
    for (size_t i = 0; i < shlenu(stamps); i++) {
        const char *folder = stamps[i].key;
        if (patient && stamps[i].value != stamp_in(loader->seen, folder))
            evecs__watch_latest(loader, folder)->outdated = any_left = true;
        else if (shfind(known, folder) < 0) arrput(mods, new_found(loader, folder));
    }
    any_change |= arrlenu(mods) != shlenu(known);
    shfree(known);
    while (arrlenu(gone)) evecs__mods_free_found(arrpop(gone));
    arrfree(gone);
    arrfree(loader->mods);
    loader->mods = mods;
    if (any_change) evecs__mods_order_anew(loader);
    return any_left;
}

static void forget_surveys_except(watch *all, const file_stamp *stamps) {
    // Backwards, since removing an entry moves the last one into its place.
    for (size_t i = shlenu(all->surveys); i-- > 0;)
        if (all->surveys[i].key[0] && !stamp_in(stamps, all->surveys[i].key))
            evecs__watch_put(all, all->surveys[i].key, NULL);
}

evecs_status evecs__mods_look(mod_loader *loader, bool patient) {
    file_stamp *stamps = NULL;
    sh_new_strdup(stamps);
    survey *around = evecs_zalloc(sizeof *around);
    evecs_status status = stamp_mods(loader, patient, around, &stamps);
    evecs__watch_put(&loader->watch, "", around);
    loader->folder_lost = status != EVECS_OK;
    if (loader->folder_lost) {
        loader->watch.alarmed = true;
        shfree(stamps);
        return status;
    }

    loader->watch.alarmed = follow_folders(loader, stamps, patient);
    forget_surveys_except(&loader->watch, stamps);
    const char *path = loader->settings_path;
    if (path) {
        file_facts facts = evecs__disk_facts(path);
        evecs__survey_add(around, CODE, path, facts);
        if (patient && facts.stamp != stamp_in(loader->seen, path)) loader->watch.alarmed = true;
        else if (facts.stamp != loader->overrides_stamp)
            status = evecs__mods_reread_overrides(loader);
        shput(stamps, path, facts.stamp);
    }
    shfree(loader->seen);
    loader->seen = stamps;
    return status;
}
