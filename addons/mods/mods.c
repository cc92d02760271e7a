// The host's calls.
#include "loader.h"

#include "addons/system/library.h"

static const char addon_key[] = "mods";

static void forget_folder(mod_loader *loader) {
    for (size_t i = 0; i < arrlenu(loader->mods); i++) evecs__mods_free_found(loader->mods[i]);
    arrfree(loader->mods);
    shfree(loader->by_name);
    arrfree(loader->agenda);
    for (size_t i = 0; i < arrlenu(loader->seats); i++) evecs_free(loader->seats[i]);
    arrfree(loader->seats);
    for (size_t i = 0; i < shlenu(loader->running); i++)
        evecs__code_let_go(loader->running[i].value);
    shfree(loader->running);
    evecs__mods_forget_borrowers(loader);
    shfree(loader->seen);
    shfree(loader->remarks);
    evecs__watch_free(&loader->watch);
    json_decref(loader->overrides);
    evecs_free(loader->folder);
    evecs_free(loader->settings_path);
    *loader = (mod_loader){.world = loader->world,
                           .languages = loader->languages,
                           .changed = loader->changed,
                           .user = loader->user};
}

static void destroy(void *state) {
    mod_loader *loader = state;
    forget_folder(loader);
    for (size_t i = 0; i < arrlenu(loader->languages); i++)
        evecs_free((char *)loader->languages[i].entry);
    arrfree(loader->languages);
    evecs_free(loader);
}

static void add_language(mod_loader *loader, const evecs_language *language) {
    arrput(loader->languages, *language);
    arrlast(loader->languages).entry = evecs_strdup(language->entry);
}

mod_loader *evecs__mods_loader(const evecs_world *world) {
    return evecs_addon_get(world, addon_key);
}

static mod_loader *loader_of(evecs_world *world) {
    mod_loader *loader = evecs__mods_loader(world);
    if (loader) return loader;
    loader = evecs_zalloc(sizeof *loader);
    loader->world = world;
    for (const char *const *name = evecs__library_names; *name; name++) {
        evecs_language native = evecs__native_language;
        native.entry = *name;
        add_language(loader, &native);
    }
    evecs_actor outer = evecs_act_as(world, "host");
    evecs_addon_set(world, addon_key, loader, destroy);
    evecs_act_end(world, outer);
    return loader;
}

evecs_status evecs_mods_add_language(evecs_world *world, const evecs_language *language) {
    if (!language || !language->entry || !language->entry[0] || !language->load)
        return evecs_report(world, EVECS_INVALID, "a language needs an entry file and a `load`");
    mod_loader *loader = loader_of(world);
    if (loader->folder)
        return evecs_report(world, EVECS_NOT_NOW, "add the language of %s before loading mods",
                            language->entry);
    for (size_t i = 0; i < arrlenu(loader->languages); i++)
        if (strcmp(loader->languages[i].entry, language->entry) == 0)
            return evecs_report(world, EVECS_TAKEN, "%s has a language already", language->entry);
    add_language(loader, language);
    return EVECS_OK;
}

static evecs_status refuse_in_callback(evecs_world *world) {
    return evecs_report(world, EVECS_NOT_NOW, "mods load between frames, not inside callbacks");
}

// A mod may start on this data that failed on the last, or in the place of one that has stopped.
static bool follow_load(evecs_world *world, bool again) {
    mod_loader *loader = evecs__mods_loader(world);
    bool due = false;
    for (size_t i = 0; loader && i < arrlenu(loader->mods); i++) {
        found_mod *mod = loader->mods[i];
        if (!again && mod->met_data && !running_from(loader, mod) &&
            mod->restores != evecs_clock_of(world).restores)
            evecs__mods_wake(loader, mod);
        mod->restores = evecs_clock_of(world).restores;
        due |= is_to_be_tried(mod);
    }
    if (due) evecs__mods_settle(loader);
    return due;
}

evecs_status evecs_mods_load(evecs_world *world, const char *folder, const char *settings) {
    if (!folder) return evecs_report(world, EVECS_INVALID, "the folder of mods is NULL");
    if (evecs_in_callback(world)) return refuse_in_callback(world);
    mod_loader *loader = loader_of(world);
    if (loader->folder)
        return evecs_report(world, EVECS_TAKEN, "this world has its mods already, from %s",
                            loader->folder);
    loader->folder = evecs_strdup(folder);
    for (size_t end = strlen(folder); end > 1 && folder[end - 1] == '/'; end--)
        loader->folder[end - 1] = '\0';
    loader->settings_path = settings ? evecs_strdup(settings) : NULL;

    evecs__mods_follow_engine(loader);
    evecs_status status = evecs__mods_look(loader, false);
    if (status != EVECS_OK) {
        forget_folder(loader);
        return status;
    }
    evecs_follow_loads(world, follow_load);
    loader->unordered = true; // so that an empty folder too gets its place in the order
    return evecs__mods_settle(loader) ? EVECS_OK : EVECS_FAILED;
}

// Returns NULL after reporting why.
static mod_loader *loader_with_mods(evecs_world *world) {
    mod_loader *loader = evecs__mods_loader(world);
    if (loader && loader->folder) return loader;
    evecs_report(world, EVECS_NOT_NOW, "this world has no mods: call evecs_mods_load");
    return NULL;
}

static bool is_time_again(double *latest, double now) {
    if (now - *latest < POLL_SECONDS) return false;
    *latest = now;
    return true;
}

static evecs_status follow_files(evecs_world *world, bool patient) {
    if (evecs_in_callback(world)) return refuse_in_callback(world);
    mod_loader *loader = loader_with_mods(world);
    if (!loader) return EVECS_NOT_NOW;
    bool looks = !patient;
    if (patient) {
        double now = evecs_seconds();
        evecs__watch_patrol(&loader->watch, now);
        looks = loader->watch.alarmed && is_time_again(&loader->seen_at, now);
        if (!looks && !is_time_again(&loader->followed_at, now)) return EVECS_OK;
    }
    evecs__mods_follow_engine(loader);
    evecs_status status = looks ? evecs__mods_look(loader, patient) : EVECS_OK;
    bool fine = loader->folder_lost || evecs__mods_settle(loader);
    return fine || status != EVECS_OK ? status : EVECS_FAILED;
}

evecs_status evecs_mods_refresh(evecs_world *world) { return follow_files(world, false); }

evecs_status evecs_mods_poll(evecs_world *world) { return follow_files(world, true); }

// Returns NULL after reporting why.
static found_mod *find_mod(evecs_world *world, const char *name) {
    mod_loader *loader = loader_with_mods(world);
    if (!loader) return NULL;
    found_mod *mod = mod_named(loader, name ? name : "");
    if (mod) {
        evecs__mods_follow(loader, mod);
        return mod;
    }
    char *text = evecs__mods_describe_unknown(loader, name ? name : "");
    evecs_report(world, EVECS_UNKNOWN, "%s", text);
    arrfree(text);
    return NULL;
}

evecs_status evecs_mods_reload(evecs_world *world, const char *name) {
    if (evecs_in_callback(world)) return refuse_in_callback(world);
    found_mod *mod = find_mod(world, name);
    if (!mod) return evecs_last_error(world).status;
    mod_loader *loader = loader_of(world);
    evecs_status status = evecs__mods_reread_overrides(loader);
    if (status != EVECS_OK) return status;
    mod->held = false;
    evecs__watch_survey(loader, mod->folder);
    evecs__mods_reread(loader, mod);
    evecs__mods_review(loader, mod);
    if (loader->unordered) evecs__mods_order_anew(loader);
    evecs__mods_settle(loader);
    if (mod->trouble.where == IN_COPY) mod = mod_named(loader, mod->name);
    if (!mod->trouble.text) return EVECS_OK;

    // The handler has heard it, but errors about other mods may have come since.
    uint32_t caught = evecs_catch_begin(world);
    evecs_report(world, EVECS_FAILED, "%s", mod->trouble.text);
    evecs_catch_end(world, caught);
    return EVECS_FAILED;
}

evecs_status evecs_mods_unload(evecs_world *world, const char *name) {
    found_mod *mod = find_mod(world, name);
    return mod ? evecs__mods_hold(loader_of(world), mod) : evecs_last_error(world).status;
}

const evecs_mod *evecs_mods_running(evecs_world *world, const char *name) {
    const mod_loader *loader = evecs__mods_loader(world);
    const mod_code *code = loader && name ? running_named(loader, name) : NULL;
    return code && evecs__code_runs(code) ? &code->current->mod : NULL;
}

void evecs_mods_on_change(evecs_world *world, evecs_mod_change_fn *changed, void *user) {
    mod_loader *loader = loader_of(world);
    loader->changed = changed;
    loader->user = user;
}

const char *evecs_mod_state_text(evecs_mod_state state) {
    static const char *const texts[] = {"loaded", "failed", "skipped", "unloaded"};
    return (size_t)state < sizeof texts / sizeof *texts ? texts[state] : "unknown";
}

typedef struct lister {
    mod_loader *loader;
    void (*each)(const evecs_mod_listing *mod, void *user);
    void *user;
} lister;

static void list_mods(void *user) {
    const lister *list = user;
    for (size_t i = 0; i < arrlenu(list->loader->mods); i++) {
        found_mod *mod = list->loader->mods[i];
        evecs__mods_follow(list->loader, mod);
        const mod_code *code = running_from(list->loader, mod);
        const char *version = manifest_text(code ? code->manifest : mod->manifest, "version");
        bool skipped = mod->trouble.where == IN_DEPENDENCIES || mod->trouble.where == IN_COPY;
        evecs_mod_listing listing = {.name = mod->name,
                                     .version = version ? version : "",
                                     .folder = mod->folder,
                                     .state = code        ? EVECS_MOD_LOADED
                                              : mod->held ? EVECS_MOD_UNLOADED
                                              : skipped   ? EVECS_MOD_SKIPPED
                                                          : EVECS_MOD_FAILED,
                                     .reason = mod->held ? NULL : mod->trouble.text,
                                     .loads = mod->loads};
        list->each(&listing, list->user);
    }
}

void evecs_mods_list(evecs_world *world, void (*each)(const evecs_mod_listing *mod, void *user),
                     void *user) {
    mod_loader *loader = evecs__mods_loader(world);
    if (loader) evecs_watch(world, list_mods, &(lister){loader, each, user});
}
