// Decides which mods load, reload and unload, and hands their code to the engine.
#include "loader.h"

#include "addons/common/versions.h"
#include "addons/common/words.h"
#include "settings.h"

enum { UNKNOWN_MODS_REPORTED = 16 }; // of those in the settings file

// One version of a mod. The engine owns it, and may keep it longer than the loader lives.
typedef struct mod_version {
    evecs_mod mod;
    evecs_language language;
    void *state;
    bool started;
    json_t *manifest, *overrides;
    evecs_setting *settings;
    char *folder, *entry;
    struct {
        char *key;
        char *value;
    } *files;
} mod_version;

const void *evecs_mod_recall(const evecs_mod *mod, const char *key, size_t *size) {
    const mod_version *version = (const mod_version *)mod;
    ptrdiff_t at = shfind(version->files, key);
    if (size) *size = at < 0 ? 0 : arrlenu(version->files[at].value) - 1;
    return at < 0 ? NULL : version->files[at].value;
}

void evecs_mod_remember(const evecs_mod *mod, const char *key, const void *bytes, size_t size) {
    mod_version *version = (mod_version *)mod;
    if (evecs_mod_recall(mod, key, NULL)) return;
    char *copy = NULL;
    arrsetlen(copy, size + 1);
    if (size) memcpy(copy, bytes, size);
    copy[size] = '\0';
    if (!version->files) sh_new_strdup(version->files);
    shput(version->files, key, copy);
}

static bool start_version(evecs_world *world, void *user) {
    (void)world;
    mod_version *version = user;
    version->started = true;
    return version->language.load(&version->mod, &version->state, version->language.user);
}

static void release_version(void *user) {
    mod_version *version = user;
    if (version->started && version->language.release) version->language.release(version->state);
    evecs__settings_free(version->settings);
    json_decref(version->manifest);
    json_decref(version->overrides);
    arrfree(version->folder);
    arrfree(version->entry);
    for (size_t i = 0; i < shlenu(version->files); i++) arrfree(version->files[i].value);
    shfree(version->files);
    free(version);
}

static bool run_code(mod_loader *loader, const found_mod *mod, const evecs_language *language) {
    mod_version *version = evecs_zalloc(sizeof *version);
    version->language = *language;
    version->manifest = json_incref(mod->manifest);
    version->overrides = json_incref(json_object_get(loader->overrides, mod->name));
    version->settings = evecs__settings_resolve(version->manifest, version->overrides);
    set_text(version->folder, "%s", mod->folder);
    set_text(version->entry, "%s/%s", mod->folder, language->entry);
    version->mod = (evecs_mod){.world = loader->world,
                               .name = manifest_text(mod->manifest, "name"),
                               .version = manifest_text(mod->manifest, "version"),
                               .folder = version->folder,
                               .entry = version->entry,
                               .settings = version->settings,
                               .setting_count = arrlenu(version->settings)};
    evecs_mod_desc desc = {version->mod.name, version->mod.version, start_version, release_version,
                           version, .scripted = language->scripted};
    loader->busy = true;
    evecs_status status = evecs_mod_load(loader->world, &desc);
    loader->busy = false;
    return status == EVECS_OK;
}

void evecs__mods_forget_running(running_mod *running) {
    for (size_t i = 0; i < shlenu(running); i++) json_decref(running[i].manifest);
    shfree(running);
}

// Takes the reference to `manifest`.
static void note_running(running_mod **running, const char *name, json_t *manifest,
                         uint64_t serial) {
    ptrdiff_t at = shfind(*running, name);
    if (at < 0) {
        if (!*running) sh_new_strdup(*running);
        shputs(*running, ((running_mod){.key = (char *)name}));
        at = shlen(*running) - 1;
    }
    json_decref((*running)[at].manifest);
    (*running)[at].manifest = manifest;
    (*running)[at].serial = serial;
}

void evecs__mods_follow_engine(mod_loader *loader) {
    if (loader->busy) return;
    running_mod *now = NULL;
    evecs_mod_info info;
    for (size_t i = 0; (info = evecs_mod_at(loader->world, i)).name; i++) {
        const running_mod *known = running_named(loader, info.name);
        if (known && known->serial)
            note_running(&now, info.name, json_incref(known->manifest), known->serial);
        else note_running(&now, info.name, json_pack("{ss?}", "version", info.version), 0);
        loader->unsettled |= !known;
    }
    for (size_t i = 0; i < shlenu(loader->running); i++) {
        const running_mod *before = &loader->running[i];
        if (shfind(now, before->key) >= 0) continue;
        found_mod *mod = mod_named(loader, before->key);
        if (mod && before->serial) mod->held = true;
        loader->unsettled = true;
    }
    evecs__mods_forget_running(loader->running);
    loader->running = now;
}

static evecs_status unload(mod_loader *loader, const char *name) {
    loader->busy = true;
    evecs_status status = evecs_mod_unload(loader->world, name);
    loader->busy = false;
    if (status != EVECS_OK) return status;
    if (loader->changed) loader->changed(name, NULL, loader->user);
    json_decref(running_named(loader, name)->manifest);
    (void)shdel(loader->running, name);
    return EVECS_OK;
}

static const char *why_absent(const found_mod *mod) {
    if (!mod) return "is not installed";
    if (mod->held) return "is unloaded";
    return mod->skipped ? "is skipped" : "failed to load";
}

// Text to arrfree about the first dependency that is not met, or NULL.
static char *unmet_dependency(const mod_loader *loader, json_t *manifest) {
    char *text = NULL;
    dependency *needs = evecs__manifest_dependencies(manifest);
    for (size_t i = 0; i < arrlenu(needs) && !text; i++) {
        const running_mod *running = running_named(loader, needs[i].name);
        const char *version = running ? manifest_text(running->manifest, "version") : NULL;
        if (running && version_is_older(version, needs[i].least))
            set_text(text, "it needs %s %s or later, not %s", needs[i].name, needs[i].least,
                     version ? version : "one with no version");
        else if (!running && !needs[i].optional)
            set_text(text, "it needs %s, which %s", needs[i].name,
                     why_absent(mod_named(loader, needs[i].name)));
    }
    arrfree(needs);
    return text;
}

// Sums up what a mod could see of its dependencies; when that changes, it is tried again. One that
// works minds only which of them run. One that failed may have been mended by any reload of theirs.
static uint64_t company_of(const mod_loader *loader, const found_mod *mod) {
    uint64_t company = 0;
    dependency *needs = evecs__manifest_dependencies(mod->manifest);
    for (size_t i = 0; i < arrlenu(needs); i++) {
        const running_mod *running = running_named(loader, needs[i].name);
        company = company * 1000003 + (!running ? 0 : mod->reason ? 1 + running->serial : 1);
    }
    arrfree(needs);
    return company;
}

// What keeps a mod's code from being tried.
typedef struct obstacle {
    char *text; // NULL for none
    evecs_status status;
    bool dependencies;
} obstacle;

static obstacle entry_obstacle(const mod_loader *loader, const found_mod *mod,
                               const evecs_language *first) {
    obstacle found = {.status = EVECS_INVALID};
    if (first) {
        const evecs_language *second = evecs__mods_language_of(loader, mod->folder, first);
        if (second)
            set_text(found.text, "%s has both %s and %s", mod->folder, first->entry, second->entry);
        return found;
    }
    set_text(found.text, "%s has no ", mod->folder);
    for (size_t i = 0; i < arrlenu(loader->languages); i++)
        evecs_printf(&found.text, "%s%s", i ? " or " : "", loader->languages[i].entry);
    evecs_printf(&found.text, "; a mod in C must be built first");
    return found;
}

static obstacle settings_obstacle(const mod_loader *loader, const found_mod *mod) {
    obstacle found = {0};
    uint32_t caught = evecs_catch_begin(loader->world);
    if (!evecs__check_overrides(loader->world, loader->settings_path, mod->manifest,
                                json_object_get(loader->overrides, mod->name))) {
        evecs_error error = evecs_last_error(loader->world);
        set_text(found.text, "%s", error.message);
        found.status = error.status;
    }
    evecs_catch_end(loader->world, caught);
    return found;
}

static obstacle obstacle_to(const mod_loader *loader, const found_mod *mod,
                            const evecs_language *language) {
    obstacle found = {.status = EVECS_TAKEN};
    const found_mod *namesake = mod_named(loader, mod->name);
    const running_mod *running = running_named(loader, mod->name);
    if (mod->unreadable) {
        set_text(found.text, "%s", mod->unreadable);
        found.status = mod->unreadable_status;
    } else if (namesake != mod) {
        set_text(found.text, "%s has the same name as %s; change \"name\" in its mod.json",
                 mod->folder, namesake->folder);
    } else if (running && !running->serial) {
        set_text(found.text, "%s has the name of a mod that the host brings", mod->folder);
    } else if (mod->cycle) {
        set_text(found.text, "its dependencies form a cycle: %s", mod->cycle);
        found.status = EVECS_CYCLE;
    } else {
        found = (obstacle){unmet_dependency(loader, mod->manifest), EVECS_FAILED, true};
        if (!found.text) found = entry_obstacle(loader, mod, language);
        if (!found.text) found = settings_obstacle(loader, mod);
    }
    return found;
}

static void block(found_mod *mod, obstacle cause) {
    arrfree(mod->reason);
    mod->reason = cause.text;
    mod->skipped = cause.dependencies;
    mod->blocked = true;
}

// Unloads a mod whose running version no longer has what it needs, and returns whether it did.
static bool stop_if_stranded(mod_loader *loader, found_mod *mod) {
    const running_mod *running = running_from(loader, mod);
    char *unmet = running ? unmet_dependency(loader, running->manifest) : NULL;
    if (!unmet) return false;
    unload(loader, mod->name);
    block(mod, (obstacle){unmet, EVECS_FAILED, true});
    return true;
}

// Returns whether it reported the cause, which it does once for each state of the mod's files.
static bool turn_away(mod_loader *loader, found_mod *mod, obstacle cause) {
    bool news = mod->stale || !mod->reason || strcmp(mod->reason, cause.text) != 0;
    if (news) {
        const char *outcome = running_from(loader, mod) ? "was not reloaded"
                              : cause.dependencies      ? "is skipped"
                                                        : "failed to load";
        evecs_report(loader->world, cause.status, "mod %s %s: %s", mod->name, outcome, cause.text);
    }
    block(mod, cause);
    return news;
}

// A mod that starts after the save was loaded sees none of its data, and may overwrite it.
static void warn_of_kept_data(evecs_world *world, const char *mod, evecs_id first_component) {
    for (evecs_id id = first_component; id <= evecs_last_component(world); id++) {
        const char *name = evecs_name(world, id);
        size_t count = evecs_kept_count(world, name);
        if (count)
            evecs_report(world, EVECS_WARNING,
                         "mod %s started after the save was loaded, so %s is missing from %zu %s: "
                         "save and load again to get it back",
                         mod, name, count, count == 1 ? "entity" : "entities");
    }
}

static bool load(mod_loader *loader, found_mod *mod, const evecs_language *language) {
    evecs_id first_component = evecs_last_component(loader->world) + 1;
    bool loaded = run_code(loader, mod, language);
    arrfree(mod->reason);
    mod->skipped = mod->blocked = false;
    if (loaded) {
        note_running(&loader->running, mod->name, json_incref(mod->manifest), ++loader->serial);
        mod->loads++;
        warn_of_kept_data(loader->world, mod->name, first_component);
        if (loader->changed)
            loader->changed(mod->name, manifest_text(mod->manifest, "version"), loader->user);
    } else {
        set_text(mod->reason, "%s", evecs_last_error(loader->world).message);
    }
    mod->company = company_of(loader, mod);
    return loaded;
}

// Returns false if it reported a failure.
static bool settle_one(mod_loader *loader, found_mod *mod) {
    mod->stale |= stop_if_stranded(loader, mod);
    if (!mod->stale && !mod->blocked && mod->company == company_of(loader, mod)) return true;
    const evecs_language *language = evecs__mods_language_of(loader, mod->folder, NULL);
    obstacle cause = obstacle_to(loader, mod, language);
    bool fine = cause.text ? !turn_away(loader, mod, cause) : load(loader, mod, language);
    mod->stale = false;
    return fine;
}

char *evecs__mods_describe_unknown(const mod_loader *loader, const char *name) {
    const char **names = NULL;
    for (size_t i = 0; i < arrlenu(loader->mods); i++) arrput(names, loader->mods[i]->name);
    char *text = NULL;
    set_text(text, "%s holds no mod named \"%s\"%s", loader->folder, name,
             hint_for(name, names, arrlenu(names)).text);
    arrfree(names);
    return text;
}

static bool overrides_name_mods(mod_loader *loader) {
    size_t unknown = 0;
    const char *name;
    json_t *value;
    json_object_foreach(loader->overrides, name, value) {
        if (mod_named(loader, name)) continue;
        char *text = evecs__mods_describe_unknown(loader, name);
        evecs__refuse_key(loader->world, EVECS_UNKNOWN, loader->settings_path, EVECS_NAMES(name),
                          "%s", text);
        arrfree(text);
        if (++unknown == UNKNOWN_MODS_REPORTED) break;
    }
    return unknown == 0;
}

bool evecs__mods_settle(mod_loader *loader) {
    bool fine = !loader->overrides_unchecked || overrides_name_mods(loader);
    loader->overrides_unchecked = loader->unsettled = false;
    // Backwards, since removing an entry moves the last one into its place.
    for (size_t i = shlenu(loader->running); i-- > 0;) {
        const running_mod *running = &loader->running[i];
        if (running->serial && !mod_named(loader, running->key)) unload(loader, running->key);
    }
    for (size_t i = 0; i < arrlenu(loader->mods); i++)
        if (!loader->mods[i]->held) fine &= settle_one(loader, loader->mods[i]);
    return fine;
}

evecs_status evecs__mods_stop(mod_loader *loader, found_mod *mod) {
    evecs_status status = running_from(loader, mod) ? unload(loader, mod->name) : EVECS_OK;
    if (status != EVECS_OK) return status;
    mod->held = loader->unsettled = true;
    for (size_t i = 0; i < arrlenu(loader->mods); i++) stop_if_stranded(loader, loader->mods[i]);
    return EVECS_OK;
}
