// Registering migrations, and telling whether a mod has any that are due.
#include "addons/json/keeping/keeper.h"

typedef struct AddonKey {
    char text[sizeof(Prefix) + 20];
} AddonKey;

// They are add-on state, so that they go with their version of the mod.
static AddonKey key_for(const char *mod) {
    AddonKey key;
    snprintf(key.text, sizeof key.text, "evecs.migrations.%s", mod);
    return key;
}

static void destroy(void *state) {
    Migration **all = state;
    for (size_t i = 0; i < arrlenu(*all); i++) evecs_free((*all)[i].below);
    arrfree(*all);
    evecs_free(state);
}

const Migration *evecs__migrations_of(const evecs_world *world, const char *mod) {
    Migration **all = evecs_addon_get(world, key_for(mod).text);
    return all ? *all : NULL;
}

static evecs_status check_desc(evecs_world *world, evecs_mod_info mod,
                               const evecs_migration_desc *desc) {
    if (!mod.name || !evecs_is_loading(world))
        return evecs_report(world, EVECS_NOT_NOW,
                            "only a mod can register a migration, as it loads");
    if (!desc || !desc->run) return evecs_report(world, EVECS_INVALID, "a migration needs a `run`");
    if (!parse_version(desc->below).valid)
        return evecs_report(world, EVECS_INVALID,
                            "a migration's `below` must be a version, such as \"2.0.0\"");
    if (version_is_older(mod.version, desc->below))
        return evecs_report(
            world, EVECS_INVALID,
            "a migration below %s would run again and again: raise the version of %s, which is %s",
            desc->below, mod.name, mod.version[0] ? mod.version : "missing");
    if (!desc->component) return EVECS_OK;
    const evecs_component_info *info = evecs__json_component(world, desc->component);
    if (!info) return EVECS_INVALID;
    if (info->link || !is_described(info))
        return evecs_report(world, EVECS_INVALID, "cannot migrate %s, which has no members",
                            info->name);
    return EVECS_OK;
}

evecs_status evecs_migrate(evecs_world *world, const evecs_migration_desc *desc) {
    evecs_mod_info mod = evecs_mod_named(world, evecs_current_mod(world));
    evecs_status status = check_desc(world, mod, desc);
    if (status) return status;
    evecs_keep_data(world);
    Migration **all = evecs_addon_get(world, key_for(mod.name).text);
    if (!all) {
        all = (Migration **)evecs_zalloc(sizeof *all);
        evecs_addon_set(world, key_for(mod.name).text, (void *)all, destroy);
    }
    size_t index = arrlenu(*all);
    while (index && version_is_older(desc->below, (*all)[index - 1].below)) index--;
    Migration migration = {*desc, evecs_strdup(desc->below)};
    arrinsert(*all, index, migration);
    return EVECS_OK;
}

bool evecs__must_migrate(const evecs_world *world, const json_t *records, const char *mod) {
    const Migration *all = evecs__migrations_of(world, mod);
    const json_t *record = evecs__record_in(world, records, mod);
    return all && record && version_is_older(text_in(record, "version"), arrlast(all).below);
}

bool evecs__is_too_old(const evecs_world *world, const json_t *records, const char *mod) {
    const char *migrated = text_in(evecs__record_in(world, records, mod), "migrated");
    return migrated && version_is_older(evecs_mod_named(world, mod).version, migrated);
}
