// Hands a mod's code to the engine, and remembers it for restarts.
#include "loader.h"

#include "settings.h"

mod_code *evecs__code_new(evecs_world *world, const evecs_language *language, const char *folder,
                          json_t *manifest, json_t *overrides) {
    mod_code *code = evecs_zalloc(sizeof *code);
    *code = (mod_code){.holds = 1,
                       .language = *language,
                       .manifest = json_incref(manifest),
                       .values = evecs__settings_merge(manifest, overrides)};
    code->settings = evecs__settings_from(code->values);
    set_text(code->folder, "%s", folder);
    set_text(code->entry, "%s/%s", folder, language->entry);
    code->mod = (evecs_mod){.world = world,
                            .name = manifest_text(manifest, "name"),
                            .version = manifest_text(manifest, "version"),
                            .folder = code->folder,
                            .entry = code->entry,
                            .settings = code->settings,
                            .setting_count = arrlenu(code->settings)};
    return code;
}

void evecs__code_let_go(mod_code *code) {
    if (!code || --code->holds) return;
    evecs__settings_free(code->settings);
    json_decref(code->manifest);
    json_decref(code->values);
    arrfree(code->folder);
    arrfree(code->entry);
    for (size_t i = 0; i < shlenu(code->files); i++) evecs_free(code->files[i].value.bytes);
    shfree(code->files);
    evecs_free(code);
}

// The engine has just caught up with the mods before this one, which may have stopped one of them.
static bool load(evecs_world *world, void *user) {
    mod_version *version = user;
    const mod_code *code = version->code;
    char *unmet = evecs__mods_unmet_dependency(evecs__mods_loader(world), code->manifest);
    if (unmet) evecs_report(world, EVECS_FAILED, "%s", unmet);
    version->started = !unmet;
    arrfree(unmet);
    return version->started &&
           code->language.load(&version->mod, &version->state, code->language.user);
}

static void release(void *user) {
    mod_version *version = user;
    mod_code *code = version->code;
    if (version->started && code->language.release) code->language.release(version->state);
    if (code->current == version) code->current = NULL;
    for (size_t i = 0; i < arrlenu(version->loans); i++) {
        evecs__code_let_go(version->loans[i].lender);
        evecs_free(version->loans[i].path);
    }
    arrfree(version->loans);
    evecs__code_let_go(code);
    evecs_free(version);
}

// The loader is gone once the world is being freed.
static evecs_status restart(evecs_world *world, void *user) {
    mod_loader *loader = evecs__mods_loader(world);
    if (!loader) return evecs_report(world, EVECS_NOT_NOW, "the world is being freed");
    return evecs__mods_restart(loader, ((mod_version *)user)->code) ? EVECS_OK : EVECS_FAILED;
}

static void stopped(evecs_world *world, const char *reason, void *user) {
    mod_loader *loader = evecs__mods_loader(world);
    if (loader) evecs__mods_stopped(loader, ((mod_version *)user)->code, reason);
}

bool evecs__code_load(mod_code *code, mod_seat *seat) {
    evecs_world *world = code->mod.world;
    mod_version *version = evecs_zalloc(sizeof *version);
    *version = (mod_version){.mod = code->mod, .code = code, .seat = seat};
    code->holds++;
    const char **depends = evecs__manifest_names(code->manifest, "depends"),
               **optional_depends = evecs__manifest_names(code->manifest, "optional_depends"),
               **formerly = evecs__manifest_names(code->manifest, "formerly");
    evecs_mod_desc desc = {.name = code->mod.name,
                           .version = code->mod.version,
                           .load = load,
                           .release = release,
                           .user = version,
                           .depends = depends,
                           .optional_depends = optional_depends,
                           .formerly = formerly,
                           .seat = seat->in_engine,
                           .scripted = code->language.scripted,
                           .restart = restart,
                           .stopped = stopped};
    bool loaded = evecs_mod_load(world, &desc) == EVECS_OK;
    arrfree(depends);
    arrfree(optional_depends);
    arrfree(formerly);
    code->failure = loaded ? EVECS_OK : evecs_last_error(world).status;
    const char *in_the_way = loaded ? NULL : evecs_mod_in_the_way(world);
    snprintf(code->in_the_way, sizeof code->in_the_way, "%s", in_the_way ? in_the_way : "");
    if (!loaded) return false;
    // Every load is part of a larger change, so the engine cannot have stopped this version yet.
    version->token = evecs_mod_named(world, code->mod.name).version;
    code->current = version;
    code->seat = seat;
    return true;
}

bool evecs__code_runs(const mod_code *code) {
    return code->current &&
           code->current->token == evecs_mod_named(code->mod.world, code->mod.name).version;
}
