// --load and --drop-kept
#include "cli.h"

#include "addons/system/disk.h"

#include <evecs/containers.h>

#include <evecs/json.h>

// One command line serves for a server's first run and for all later ones.
bool evecs__cli_is_new_world(const cli_options *options) {
    if (!options->load) return true;
    return options->save && !strcmp(options->save, options->load) &&
           evecs__disk_is_vacant(options->load);
}

static void add_if_absent(const evecs_mod_listing *mod, void *user) {
    char ***names = user;
    if (mod->state != EVECS_MOD_LOADED) arrput(*names, evecs_strdup(mod->name));
}

// The mods in the folder that are not running.
static char **absent_mods(evecs_world *world) {
    char **names = NULL;
    evecs_mods_list(world, add_if_absent, &names);
    return names;
}

static void free_names(char **names) {
    for (size_t i = 0; i < arrlenu(names); i++) evecs_free(names[i]);
    arrfree(names);
}

static bool is_among(char **names, const char *name) {
    for (size_t i = 0; i < arrlenu(names); i++)
        if (!strcmp(names[i], name)) return true;
    return false;
}

static bool drop_kept(evecs_world *world, const char *name) {
    char **absent = absent_mods(world);
    bool all = !strcmp(name, "all") && !evecs_saved_version(world, name) &&
               !evecs_mod_named(world, name).name && !is_among(absent, name);
    bool dropped = false;
    // A typo in a mod must not cost it its data.
    if (all && absent)
        evecs__cli_say("--drop-kept all would destroy the data of %s, which did not start: mend or "
                       "remove that mod, or name each mod to drop",
                       absent[0]);
    else dropped = evecs_drop_kept(world, all ? NULL : name) == EVECS_OK;
    if (dropped) evecs__cli_say("dropped what was kept for %s", all ? "all mods" : name);
    // That data may be what kept it from starting.
    if (dropped && is_among(absent, name)) evecs_mods_reload(world, name);
    free_names(absent);
    return dropped;
}

bool evecs__cli_load_save(cli_host *host, const cli_options *options) {
    if (!options->load) return true;
    if (evecs__cli_is_new_world(options)) {
        evecs__cli_say("there is no %s yet, so this is a new world", options->load);
        return true;
    }
    if (evecs_load(host->world, options->load) != EVECS_OK) return false;
    evecs__cli_note_save(options->load, &(uint64_t){evecs_clock_of(host->world).tick});
    for (size_t i = 0; i < arrlenu(options->drop_kept); i++)
        if (!drop_kept(host->world, options->drop_kept[i])) return false;

    char **absent = absent_mods(host->world);
    for (size_t i = 0; i < arrlenu(absent); i++)
        evecs__cli_say("%s is not running; anything saved for it is kept until it is", absent[i]);
    host->failed |= absent != NULL;
    free_names(absent);
    return true;
}
