// Mods as owners: loading one as a transaction, replacing it, and letting its code go.
#include "listeners/world.h"

// The registrations that each load has room for in the order.
#define SERIALS_PER_MOD ((uint64_t)1 << 32)

Mod *evecs__mod_named(const evecs_world *world, const char *name) {
    ptrdiff_t found = shfind(world->mods.by_name, name);
    return found < 0 ? NULL : world->mods.by_name[found].value;
}

Mod *evecs__current_mod(const evecs_world *world) {
    if (world->mods.watcher) return world->mods.watcher;
    const Rule *rule = evecs__running_rule(world);
    return rule ? rule->mod : world->mods.loading ? world->mods.loading : world->mods.loaded[0];
}

const char *evecs_current_mod(const evecs_world *world) { return evecs__current_mod(world)->name; }

evecs_mod_info evecs_mod_at(const evecs_world *world, size_t index) {
    if (index >= arrlenu(world->mods.loaded) - 1) return (evecs_mod_info){0};
    return (evecs_mod_info){world->mods.loaded[index + 1]->name,
                            world->mods.loaded[index + 1]->version};
}

static Mod *new_mod(evecs_world *world, const evecs_mod_desc *desc) {
    Mod *mod = evecs_zalloc(sizeof *mod);
    shput(world->mods.by_name, desc->name, mod);
    *mod = (Mod){.name = shgetp(world->mods.by_name, desc->name)->key,
                 .version = evecs_strdup(desc->version ? desc->version : ""),
                 .release = desc->release,
                 .user = desc->user,
                 .holds = 1};
    return mod;
}

void evecs__add_host(evecs_world *world) {
    sh_new_strdup(world->mods.by_name);
    Mod *host = new_mod(world, &(evecs_mod_desc){.name = "host"});
    arrput(world->mods.loaded, host);
}

void evecs__mod_let_go(evecs_world *world, Mod *mod) {
    if (!mod || --mod->holds) return;
    arrput(world->mods.released, mod);
}

void evecs__release_mods(evecs_world *world) {
    while (arrlenu(world->mods.released)) {
        Mod *mod = arrpop(world->mods.released);
        if (mod->release) mod->release(mod->user);
        while (mod->queries) evecs_query_free(mod->queries);
        arrfree(mod->rules.rules);
        shfree(mod->disables);
        free(mod->version);
        free(mod);
    }
}

static void suspend(evecs_world *world, Mod *mod) {
    evecs__apply_disables(world, mod, false);
    FOR_RULES(rule, &mod->rules) evecs__withdraw(world, rule);
}

static void resume(evecs_world *world, Mod *mod) {
    FOR_RULES(rule, &mod->rules) evecs__enrol(world, rule);
    evecs__apply_disables(world, mod, true);
}

// The mod has been suspended.
static void unload(evecs_world *world, Mod *mod) {
    mod->unloaded = true;
    FOR_RULES(rule, &mod->rules) evecs__rule_remove(world, rule);
    evecs__remove_observers_of(world, mod);
    evecs__mod_let_go(world, mod);
    unsettle(&world->store);
}

static void inherit_read_positions(evecs_world *world, Mod *old) {
    FOR_RULES(rule, &old->rules) {
        Rule *heir = evecs__rule_named(world, rule->name);
        if (!heir || !is_system(heir) || !is_system(rule)) continue;
        as_system(heir)->reader = as_system(rule)->reader;
        as_system(heir)->reader.resumed = 0;
        as_system(rule)->reader.positions = NULL;
    }
}

static size_t index_of(const evecs_world *world, const Mod *mod) {
    size_t index = 0;
    while (world->mods.loaded[index] != mod) index++;
    return index;
}

static evecs_status check_desc(evecs_world *world, const evecs_mod_desc *desc) {
    const Core *core = &world->store.core;
    evecs_status status = evecs__outside_callbacks(core, "load a mod");
    if (!status) status = evecs__check_name(core, desc->name, "a mod");
    if (status) return status;
    if (strchr(desc->name, ':') || !strcmp(desc->name, "host"))
        return evecs__error(core, EVECS_INVALID,
                            "a mod cannot be named 'host', or with a ':': '%s'", desc->name);
    if (!desc->load)
        return evecs__error(core, EVECS_INVALID, "mod %s needs a `load` callback", desc->name);
    return EVECS_OK;
}

void evecs__note_load_error(Mods *mods, const evecs_error *error) {
    if (!mods->loading || error->status == EVECS_WARNING || mods->first_error.status) return;
    mods->first_error.status = error->status;
    mods->first_error.message = evecs_strdup(error->message);
}

static bool run_load(evecs_world *world, Mod *mod, const evecs_mod_desc *desc, bool seen_before) {
    Store *store = &world->store;
    Core *core = &store->core;
    world->mods.loading = mod;
    world->mods.loads++;
    evecs__memo_clear(&core->repeats);
    hold(store);
    evecs__set_mode(store, MODE_LOADING);
    evecs__prefabs_begin(store, mod->name, mod->first_serial, seen_before);
    bool agreed = desc->load(world, desc->user);
    if (!agreed && !world->mods.first_error.status)
        evecs__error(core, EVECS_FAILED, "its load function returned false");

    // Later errors are mostly echoes of the first.
    evecs_error first = world->mods.first_error;
    if (first.status) evecs__note_error(core, first.status, first.message);
    free((char *)first.message);
    world->mods.first_error = (evecs_error){0};
    evecs__set_mode(store, 0);
    world->mods.loading = NULL;
    return agreed && !first.status;
}

evecs_status evecs_mod_load(evecs_world *world, const evecs_mod_desc *desc) {
    if (!desc) return evecs__error(&world->store.core, EVECS_INVALID, "a mod needs a description");
    evecs_status status = check_desc(world, desc);
    if (status) {
        if (desc->release) desc->release(desc->user);
        return status;
    }
    bool seen_before = shfind(world->mods.by_name, desc->name) >= 0;
    Mod *old = evecs__mod_named(world, desc->name), *mod = new_mod(world, desc);
    if (old) suspend(world, old);
    mod->first_serial = old ? old->first_serial : world->rules.next_serial;
    if (!old) world->rules.next_serial += SERIALS_PER_MOD;

    bool loaded = run_load(world, mod, desc, seen_before);
    if (!loaded) {
        suspend(world, mod);
        unload(world, mod);
        shput(world->mods.by_name, desc->name, old);
        if (old) resume(world, old);
    } else if (old) {
        inherit_read_positions(world, old);
        world->mods.loaded[index_of(world, old)] = mod;
        unload(world, old);
    } else {
        arrput(world->mods.loaded, mod);
    }
    evecs__prefabs_end(&world->store, loaded);
    // The prefabs' old values go before the hooks that can drop them do.
    evecs__flush_staged(&world->store);
    evecs__clear_staging(&world->store);
    evecs__end_revisions(world, loaded);
    unsettle(&world->store);
    let_go(&world->store);
    return loaded ? EVECS_OK : EVECS_FAILED;
}

evecs_status evecs_mod_unload(evecs_world *world, const char *name) {
    const Core *core = &world->store.core;
    if (core->mode) return evecs__refuse(core, "unload a mod");
    Mod *mod = name ? evecs__mod_named(world, name) : NULL;
    if (!mod || mod == world->mods.loaded[0])
        return evecs__error(core, EVECS_UNKNOWN, "no mod named '%.300s' is loaded",
                            name ? name : "");
    size_t index = index_of(world, mod);
    arrdel(world->mods.loaded, index);
    shput(world->mods.by_name, mod->name, NULL);
    suspend(world, mod);
    unload(world, mod);
    settle_if_due(&world->store);
    return EVECS_OK;
}

// Every value has been dropped, so no hook is needed any more.
void evecs__free_mods(evecs_world *world) {
    Component **components = world->store.core.components;
    for (size_t id = 1; id < arrlenu(components); id++) {
        evecs__drop_default(components[id]);
        evecs__mod_let_go(world, world->mods.provenances[id].hooks);
    }
    evecs__release_mods(world);
    evecs__mod_let_go(world, world->mods.loaded[0]);
    evecs__release_mods(world);
    arrfree(world->mods.loaded);
    arrfree(world->mods.released);
    arrfree(world->mods.revisions);
    arrfree(world->mods.described);
    arrfree(world->mods.provenances);
    arrfree(world->mods.addons);
    shfree(world->mods.by_name);
}

void evecs__unload_all(evecs_world *world) {
    for (size_t i = arrlenu(world->mods.loaded); i--;) {
        // Held until the end, so that the host stays the current mod and releases come last.
        world->mods.loaded[i]->holds++;
        suspend(world, world->mods.loaded[i]);
        unload(world, world->mods.loaded[i]);
    }
    evecs__free_removed_rules(world);
    for (size_t i = 1; i < arrlenu(world->mods.loaded); i++)
        evecs__mod_let_go(world, world->mods.loaded[i]);
}
