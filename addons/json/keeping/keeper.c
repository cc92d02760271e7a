// The keeper's life, its records of mods, and the add-ons' sections.
#include "addons/json/keeping/keeper.h"

#include "addons/json/format.h"

static const char addon_key[] = "evecs.json";

void evecs__keeper_empty(Keeper *keeper) {
    for (size_t i = 0; i < shlenu(keeper->shelves); i++) {
        Shelf *shelf = keeper->shelves[i].value;
        evecs__free_queue(&shelf->queue);
        evecs__clear_aside(&shelf->aside);
        evecs__clear_aside(&shelf->aside_in_queue);
        *shelf = (Shelf){.name = shelf->name, .holder = shelf->holder, .live = shelf->live};
    }
    while (shlenu(keeper->befores)) evecs__forget_before(keeper, keeper->befores[0].key);
    json_t **parts[] = {&keeper->mods, &keeper->saved_mods, &keeper->waiting, &keeper->format_1,
                        &keeper->other_sections};
    for (size_t i = 0; i < COUNT(parts); i++) {
        json_decref(*parts[i]);
        *parts[i] = NULL;
    }
}

void evecs__keeper_free(Keeper *keeper) {
    evecs__keeper_empty(keeper);
    for (size_t i = 0; i < shlenu(keeper->shelves); i++) evecs_free(keeper->shelves[i].value);
    for (size_t i = 0; i < arrlenu(keeper->sections); i++)
        evecs_free((char *)keeper->sections[i].key);
    evecs__free_batches(keeper->batches);
    shfree(keeper->shelves);
    shfree(keeper->befores);
    arrfree(keeper->by_id);
    arrfree(keeper->sections);
}

static void destroy(void *state) {
    Keeper *keeper = state;
    evecs_keeper_set(keeper->world, NULL);
    evecs__keeper_free(keeper);
    evecs_free(keeper);
}

void evecs__record_running_mods(void *user) {
    Keeper *keeper = user;
    keeper->mods = json_object();
    evecs_mod_info mod;
    for (size_t i = 0; (mod = evecs_mod_at(keeper->world, i)).name; i++)
        evecs__json_put(keeper->mods, mod.name,
                        PACK("{s:o}", "version", evecs_json_text(mod.version)));
}

Keeper *evecs__keeper_if_any(const evecs_world *world) { return evecs_addon_get(world, addon_key); }

Keeper *evecs__keeper(evecs_world *world) {
    Keeper *keeper = evecs__keeper_if_any(world);
    if (keeper) return keeper;
    keeper = evecs_zalloc(sizeof *keeper);
    *keeper = (Keeper){.world = world};
    sh_new_strdup(keeper->shelves);
    sh_new_strdup(keeper->befores);
    // As a watcher, so that a mod that is loading does not seem to have asked.
    evecs_watch(world, evecs__record_running_mods, keeper);
    evecs_actor outer = evecs_act_as(world, "host");
    evecs_addon_set(world, addon_key, keeper, destroy);
    evecs_act_end(world, outer);
    evecs_keeper hooks = evecs__keeper_hooks(keeper);
    evecs_keeper_set(world, &hooks);
    return keeper;
}

void evecs_keep_data(evecs_world *world) { evecs__keeper(world); }

json_t *evecs__record_in(const evecs_world *world, const json_t *records, const char *mod) {
    json_t *record = json_object_get(records, mod);
    const char *const *former = record ? NULL : evecs_mod_named(world, mod).formerly;
    for (; !record && former && *former; former++) record = json_object_get(records, *former);
    return record;
}

bool evecs__has_started(const Keeper *keeper, const char *mod) {
    return !strcmp(mod, keeper->starting) || !json_object_get(keeper->waiting, mod);
}

// A prefix that strangers share is no mod's.
Prefix evecs__owner_of(const Keeper *keeper, const evecs_component_info *info) {
    Prefix prefix = prefix_of(info->full_name);
    return json_object_get(keeper->mods, prefix.text) ? prefix : prefix_of(info->mod);
}

const char *evecs_saved_version(const evecs_world *world, const char *mod) {
    const Keeper *keeper = evecs__keeper_if_any(world);
    return keeper && mod ? text_in(json_object_get(keeper->saved_mods, mod), "version") : NULL;
}

evecs_status evecs_add_save_section(evecs_world *world, const evecs_save_section *section) {
    if (!section || !section->key || !section->save || !section->restore || !section->key[0] ||
        section->key[strspn(section->key, ALPHANUMERIC "_-.:")])
        return evecs_report(
            world, EVECS_INVALID,
            "a section needs `save`, `restore`, and a key of letters, digits and _-.:");
    Keeper *keeper = evecs__keeper(world);
    bool taken = evecs__json_find(section->key, section_keys, SECTION_COUNT) < SECTION_COUNT;
    for (size_t i = 0; i < arrlenu(keeper->sections); i++)
        taken |= !strcmp(keeper->sections[i].key, section->key);
    if (taken) return evecs_report(world, EVECS_TAKEN, "saves have a '%s' already", section->key);

    const json_t *saved = json_object_get(keeper->other_sections, section->key);
    const char *fault = saved && section->check ? section->check(saved) : NULL;
    if (fault)
        return evecs_report(world, EVECS_INVALID, "the save's '%s': %s", section->key, fault);
    arrput(keeper->sections, *section);
    arrlast(keeper->sections).key = evecs_strdup(section->key);
    if (saved) section->restore(world, saved, section->user);
    json_object_del(keeper->other_sections, section->key);
    return EVECS_OK;
}
