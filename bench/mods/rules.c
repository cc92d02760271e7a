// A native mod whose listeners are the rules of the workload that its host has put in the world.
#include "bench/dispatch/rules.h"

#include <evecs/mods.h>

static bool load(evecs_world *world, const evecs_mod *mod) {
    (void)mod;
    listen_to_rules(world, evecs_addon_get(world, "workload"), "target");
    return true;
}

EVECS_MOD(load, NULL);
