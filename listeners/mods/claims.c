// Who has registered each full name, and who takes over the names of the past.
#include "listeners/world.h"

// Removes an item that the stb_ds array has, and keeps the order.
#define REMOVE(array, item)                                                                        \
    do {                                                                                           \
        size_t at_ = arrlenu(array) - 1;                                                           \
        while ((array)[at_] != (item)) at_--;                                                      \
        arrdel(array, at_);                                                                        \
    } while (0)

Entry *evecs__find_entry(const Names *names, const char *full_name) {
    ptrdiff_t found = shfind(names->entries, full_name);
    return found < 0 ? NULL : names->entries[found].value;
}

Entry *evecs__entry(Names *names, const char *full_name) {
    Entry *entry = evecs__find_entry(names, full_name);
    if (entry) return entry;
    entry = evecs_zalloc(sizeof *entry);
    shput(names->entries, full_name, entry);
    entry->full_name = shgetp(names->entries, full_name)->key;
    return entry;
}

static void show_name(const Core *core, const Entry *entry, bool shared) {
    if (!entry->component) return;
    evecs_component_info *info = &core->components[entry->component]->info;
    info->name = shared ? info->full_name : bare_name(info->full_name);
}

// The entry has got its first claim, or lost its last.
static void review_namesakes(evecs_world *world, Entry *entry) {
    Names *names = &world->mods.names;
    const char *bare = bare_name(entry->full_name);
    Entry **all = shget(names->namesakes, bare);
    if (arrlenu(entry->claims)) arrput(all, entry);
    else REMOVE(all, entry);
    shput(names->namesakes, bare, all);
    show_name(&world->store.core, entry, arrlenu(all) > 1);
    if (arrlenu(all)) show_name(&world->store.core, all[0], arrlenu(all) > 1);
    // The built-in one gives way.
    show_name(&world->store.core, &(Entry){.component = evecs__built_in_named(bare, true)},
              arrlenu(all));
}

static void claims_changed(evecs_world *world, const Claim *claim) {
    world->mods.names.version++;
    if (!(claim->id & PREFAB_BIT)) evecs__review_component(world, claim->entry, claim->id);
}

static bool is_named(const Claim *claim) {
    return claim->entry && !claim->entry->nameless && !claim->nested;
}

static void list_claim(Claim *claim, Mod *mod) {
    claim->mod = mod;
    claim->slot = (uint32_t)arrlenu(mod->claims);
    arrput(mod->claims, claim);
    const char *bare = is_named(claim) ? bare_name(claim->entry->full_name) : NULL;
    // Of "common:Mana" and its own Mana, a bare name means the second.
    if (bare &&
        (shfind(mod->by_name, bare) < 0 || evecs_has_prefix(claim->entry->full_name, mod->name)))
        shput(mod->by_name, bare, claim);
}

static void unlist_claim(const Claim *claim) {
    Mod *mod = claim->mod;
    Claim *last = arrpop(mod->claims);
    if (last != claim) mod->claims[last->slot = claim->slot] = last;
    const char *bare = is_named(claim) ? bare_name(claim->entry->full_name) : NULL;
    if (bare && shget(mod->by_name, bare) == claim) (void)shdel(mod->by_name, bare);
}

void evecs__give_claim(Claim *claim, Mod *mod) {
    unlist_claim(claim);
    list_claim(claim, mod);
}

static void add_heir(Names *names, Claim *claim, const char *name) {
    Claim **heirs = shget(names->heirs, name);
    if (arrlenu(heirs) && arrlast(heirs) == claim) return;
    arrput(heirs, claim);
    shput(names->heirs, name, heirs);
    arrput(claim->formerly, shgetp(names->heirs, name)->key);
}

static void add_former_name(evecs_world *world, Claim *claim, const char *name) {
    Names *names = &world->mods.names;
    const Mod *mod = claim->mod;
    char *full_name = NULL;
    evecs__qualify(&full_name, mod, name);
    if (strcmp(full_name, claim->entry->full_name) != 0) add_heir(names, claim, full_name);
    if (strcmp(bare_name(name), bare_name(claim->entry->full_name)) != 0)
        add_heir(names, claim, bare_name(name));
    for (size_t i = 0; mod->formerly[i] && evecs_has_prefix(full_name, mod->name); i++) {
        char *former = NULL;
        evecs_printf(&former, "%s:%s", mod->formerly[i], bare_name(name));
        add_heir(names, claim, former);
        arrfree(former);
    }
    arrfree(full_name);
    world->mods.new_claims = world->mods.behind = true;
}

Claim *evecs__claim(evecs_world *world, Mod *mod, Entry *entry, evecs_id id, bool nested) {
    Claim *claim = evecs_zalloc(sizeof *claim);
    *claim = (Claim){.entry = entry,
                     .id = id,
                     .birth = evecs__birth(world, mod),
                     .in_play = mod != world->mods.loading,
                     .by_start = evecs__running_start(world),
                     .nested = nested};
    list_claim(claim, mod);
    if (entry) arrput(entry->claims, claim);
    if (entry && !entry->nameless && arrlenu(entry->claims) == 1) review_namesakes(world, entry);
    // What the mod saved under that name is its to take, whoever has the name now.
    if (is_named(claim)) add_former_name(world, claim, bare_name(entry->full_name));
    claims_changed(world, claim);
    return claim;
}

void evecs__free_claim(Claim *claim) {
    arrfree(claim->formerly);
    evecs_free(claim);
}

void evecs__drop_claim(evecs_world *world, Claim *claim) {
    Names *names = &world->mods.names;
    Entry *entry = claim->entry;
    unlist_claim(claim);
    for (size_t i = 0; i < arrlenu(claim->formerly); i++) {
        Claim **heirs = shget(names->heirs, claim->formerly[i]);
        REMOVE(heirs, claim);
    }
    if (entry) REMOVE(entry->claims, claim);
    if (entry && !entry->nameless && !arrlenu(entry->claims)) review_namesakes(world, entry);
    claims_changed(world, claim);
    if (claim->id & PREFAB_BIT) evecs__prefab_unclaimed(world, claim);
    evecs__free_claim(claim);
}

void evecs__forget_entry(Names *names, Entry *entry) {
    if (arrlenu(entry->claims) || entry->component || entry->remembered) return;
    const char *bare = bare_name(entry->full_name);
    Entry **namesakes = shget(names->namesakes, bare);
    if (!arrlenu(namesakes)) {
        arrfree(namesakes);
        (void)shdel(names->namesakes, bare);
    }
    (void)shdel(names->entries, entry->full_name);
    arrfree(entry->claims);
    evecs_free(entry);
}

Claim *evecs__claim_of(Claim **claims, const Mod *mod) {
    for (size_t i = arrlenu(claims); i--;)
        if (claims[i]->mod == mod && !claims[i]->nested) return claims[i];
    return NULL;
}

// Counts down `*index` over the heirs, and returns the one at which it runs out.
static const Claim *nth(Claim **claims, size_t *index) {
    for (size_t i = 0; i < arrlenu(claims); i++)
        if (!claims[i]->mod->suspended && !(*index)--) return claims[i];
    return NULL;
}

evecs_heir evecs_heir_of(const evecs_world *world, const char *name, size_t index) {
    const Names *names = &world->mods.names;
    evecs_id built_in = evecs__built_in_named(name, false);
    if (built_in)
        return index ? (evecs_heir){0} : (evecs_heir){built_in, world->mods.loaded[0]->name};
    bool bare = !strchr(name, ':');
    ptrdiff_t found = shfind(names->namesakes, bare_name(name));
    Entry *exact = bare ? NULL : evecs__find_entry(names, name);
    Entry **entries = !bare ? &exact : found < 0 ? NULL : names->namesakes[found].value;
    for (size_t i = 0; i < (bare ? arrlenu(entries) : exact != NULL); i++) {
        const Claim *claim = evecs__first_visible(world, entries[i]->claims, (Viewer){0}, false);
        if (claim && !index--) return (evecs_heir){claim->id, claim->mod->name};
        if (claim && !bare) return (evecs_heir){0};
    }
    found = shfind(names->heirs, name);
    const Claim *heir =
        found < 0 || (!bare && index) ? NULL : nth(names->heirs[found].value, &index);
    return heir ? (evecs_heir){heir->id, heir->mod->name} : (evecs_heir){0};
}

evecs_status evecs_formerly(evecs_world *world, evecs_id id, const char *name) {
    static const char call[] = "give a former name";
    const Core *core = &world->store.core;
    if (!may_register(core)) return evecs__refuse(core, call);
    evecs_status status = evecs__check_name(core, name, "what was saved before");
    if (status) return status;
    Claim *claim = evecs__claim_of(evecs__claims_on(world, id), evecs__current_mod(world));
    if (!claim || !is_named(claim))
        return evecs__error(core, EVECS_INVALID,
                            "cannot %s: only a mod's own components and named prefabs can have one",
                            call);
    add_former_name(world, claim, name);
    evecs__catch_up(world);
    return EVECS_OK;
}

Claim **evecs__claims_on(const evecs_world *world, evecs_id id) {
    if (id & PREFAB_BIT)
        return record_of(&world->store, id) ? prefab_at(world->mods.prefabs, id)->claims : NULL;
    const Entry *entry =
        id < arrlenu(world->mods.provenances) ? world->mods.provenances[id].entry : NULL;
    return entry ? entry->claims : NULL;
}

uint64_t evecs_names_version(const evecs_world *world) { return world->mods.names.version; }

void evecs__names_free(Names *names) {
    for (size_t i = 0; i < shlenu(names->entries); i++) {
        arrfree(names->entries[i].value->claims);
        evecs_free(names->entries[i].value);
    }
    for (size_t i = 0; i < shlenu(names->namesakes); i++) arrfree(names->namesakes[i].value);
    for (size_t i = 0; i < shlenu(names->heirs); i++) arrfree(names->heirs[i].value);
    shfree(names->entries);
    shfree(names->namesakes);
    shfree(names->heirs);
}
