// Keeps track of which code runs, and of which mods that do not may be able to now.
#include "loader.h"

// Mods whose failures wake each other must not keep a settle from ending.
enum { MOST_TRIES = 8 };

typedef struct announcement {
    const mod_loader *loader;
    const char *name, *version;
} announcement;

static void announce(void *user) {
    const announcement *news = user;
    news->loader->changed(news->name, news->version, news->loader->user);
}

// It may be their forerunner.
static void review_related(mod_loader *loader, json_t *manifest) {
    relation *its = evecs__manifest_relations(manifest);
    for (size_t i = 0; i < arrlenu(its); i++) {
        found_mod *other = mod_named(loader, its[i].name);
        if (other && other->forerunners) evecs__mods_review(loader, other);
    }
    arrfree(its);
}

// `code` is NULL for none. `name` must not point into the code that it replaces.
static void set_running(mod_loader *loader, const char *name, mod_code *code) {
    mod_code *before = running_named(loader, name);
    if (!loader->running) sh_new_strdup(loader->running);
    if (code) {
        code->holds++;
        shput(loader->running, name, code);
    } else {
        (void)shdel(loader->running, name);
    }
    evecs__code_let_go(before);
    evecs__mods_review_borrowers(loader, name);
    if (code) review_related(loader, code->manifest);
    found_mod *mod = mod_named(loader, name);
    if (!mod) return;
    mod->loads += code != NULL;
    evecs__mods_review(loader, mod);
}

static void tell_host(const mod_loader *loader, const char *name, const char *version) {
    if (loader->changed)
        evecs_watch(loader->world, announce, &(announcement){loader, name, version});
}

bool evecs__mods_start(mod_loader *loader, mod_code *code, mod_seat *seat) {
    loader->loading++;
    bool loaded = evecs__code_load(code, seat);
    loader->loading--;
    if (!loaded) return false;
    set_running(loader, code->mod.name, code);
    tell_host(loader, code->mod.name, code->mod.version);
    return true;
}

evecs_status evecs__mods_unload(mod_loader *loader, const char *name) {
    const mod_code *code = running_named(loader, name);
    bool runs = evecs__code_runs(code);
    evecs_status status = runs ? evecs_mod_unload(loader->world, name) : EVECS_OK;
    if (evecs__code_runs(code)) return status; // it was refused, or this is a dry run
    set_running(loader, name, NULL);
    if (runs) tell_host(loader, name, NULL);
    return EVECS_OK;
}

bool evecs__mods_restart(mod_loader *loader, mod_code *code) {
    char *unmet = evecs__mods_unmet_dependency(loader, code->manifest);
    if (unmet) {
        evecs_report(loader->world, EVECS_FAILED, "mod %s is skipped: %s", code->mod.name, unmet);
        arrfree(unmet);
        return false;
    }
    // What it needs may have moved on already. A move to an earlier seat waits for its turn.
    const found_mod *mod = mod_named(loader, code->mod.name);
    bool moves_on = mod && mod->seat && mod->seat->rank > code->seat->rank;
    return evecs__mods_start(loader, code, moves_on ? mod->seat : code->seat);
}

void evecs__mods_note_failure(mod_loader *loader, found_mod *mod, const mod_code *code,
                              const char *reason) {
    obstacle trouble = unmet_obstacle(evecs__mods_unmet_dependency(loader, code->manifest));
    if (!trouble.text) {
        trouble = (obstacle){.status = code->failure, .where = code->failure ? IN_CODE : IN_DATA};
        memcpy(trouble.in_the_way, code->in_the_way, sizeof trouble.in_the_way);
        set_text(trouble.text, "%s", reason);
    }
    evecs__mods_set_trouble(loader, mod, trouble);
}

void evecs__mods_stopped(mod_loader *loader, mod_code *code, const char *reason) {
    const char *name = code->mod.name;
    loader->failures++;
    if (loader->settling) {
        code->holds++;
        arrput(loader->stopped, code);
    }
    set_running(loader, name, NULL);
    found_mod *mod = mod_named(loader, name);
    if (mod) evecs__mods_note_failure(loader, mod, code, reason);
    evecs__mods_wake_for(loader, name, mod ? mod->index + 1 : 0);
    // Its files may be of another version, with other needs.
    if (mod && mod->stamp != code->stamp) evecs__mods_wake(loader, mod);
    tell_host(loader, name, NULL);
}

// Code may use the names of any mod before it, but no other mod mends its syntax or its library.
static bool minds_strangers(const obstacle *trouble) {
    return trouble->where == IN_CODE && trouble->status != EVECS_SYNTAX &&
           trouble->status != EVECS_IO;
}

void evecs__mods_set_trouble(mod_loader *loader, found_mod *mod, obstacle trouble) {
    arrfree(mod->trouble.text);
    mod->trouble = trouble;
    evecs_clock clock = evecs_clock_of(loader->world);
    mod->restores = clock.restores;
    mod->met_data = trouble.text && (trouble.where == IN_DATA || minds_strangers(&trouble)) &&
                    (clock.restores || clock.tick || evecs_stats_of(loader->world).entities);
    evecs__mods_review(loader, mod);
}

static bool was_turned_back(const mod_loader *loader, const found_mod *mod) {
    for (size_t i = 0; i < arrlenu(loader->stopped); i++)
        if (loader->stopped[i]->manifest == mod->manifest) return true;
    return false;
}

void evecs__mods_wake(mod_loader *loader, found_mod *mod) {
    if (mod->settle == loader->settles && mod->tries >= MOST_TRIES) return;
    // An update that has moved others for nothing would only do so again.
    const mod_code *code = running_from(loader, mod);
    if (code && mod->settle == loader->settles &&
        !evecs__manifest_same_relations(code->manifest, mod->manifest) &&
        (mod->tries > 1 || was_turned_back(loader, mod)))
        return;
    mod->woken = true;
    evecs__mods_review(loader, mod);
}

void evecs__mods_note_move(mod_loader *loader, found_mod *mod) {
    if (mod->trouble.text && minds_strangers(&mod->trouble) && !running_from(loader, mod))
        evecs__mods_wake(loader, mod);
}

void evecs__mods_wake_for(mod_loader *loader, const char *name, size_t seen_from) {
    const found_mod *cause = mod_named(loader, name);
    for (found_mod *mod = next_on_agenda(loader, WAITING, 0); mod;
         mod = next_on_agenda(loader, WAITING, mod->index + 1)) {
        if (mod == cause) continue;
        if (evecs__manifest_relates_to(mod->manifest, name) ||
            (mod->forerunners && mod->trouble.where == IN_DEPENDENCIES) ||
            (mod->index >= seen_from && minds_strangers(&mod->trouble)) ||
            (mod->trouble.where == IN_CODE && evecs__mods_in_the_way_of(loader, mod) == cause &&
             cause))
            evecs__mods_wake(loader, mod);
    }
}

void evecs__mods_follow(mod_loader *loader, found_mod *mod) {
    const mod_code *code = running_from(loader, mod);
    if (!code || loader->loading || evecs__code_runs(code)) return;
    mod->held = true;
    set_running(loader, mod->name, NULL);
    evecs__mods_wake_for(loader, mod->name, mod->index + 1);
}

static size_t hash_of_brought(const mod_loader *loader) {
    size_t hash = 0;
    evecs_mod_info info;
    for (size_t i = 0; (info = evecs_mod_at(loader->world, i)).name; i++)
        if (!running_named(loader, info.name))
            hash +=
                stbds_hash_string((char *)info.name, stbds_hash_string((char *)info.version, 0));
    return hash;
}

void evecs__mods_follow_engine(mod_loader *loader) {
    for (size_t i = 0; i < arrlenu(loader->mods); i++) evecs__mods_follow(loader, loader->mods[i]);
    size_t brought = hash_of_brought(loader);
    for (found_mod *mod = next_on_agenda(loader, WAITING, 0); mod && brought != loader->brought;
         mod = next_on_agenda(loader, WAITING, mod->index + 1))
        evecs__mods_wake(loader, mod);
    loader->brought = brought;
}
