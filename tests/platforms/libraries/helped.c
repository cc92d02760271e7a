// A mod that needs helper.c's library. On ELF it looks in its folder, in lib, and up to two above.
#include "tests/addons/mods/libraries/probe.h"

const char *helper_name(void);

static bool load(evecs_world *world, const evecs_mod *mod) {
    const probe_host *host = evecs_addon_get(world, "probe");
    host->note("%s/%s", mod->name, helper_name());
    return true;
}

EVECS_MOD(load, NULL);
