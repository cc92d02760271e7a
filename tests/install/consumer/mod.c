#include <evecs/mods.h>
#include <stdio.h>

static bool load(evecs_world *world, const evecs_mod *mod) {
    printf("%s, with %zu entities\n", evecs_setting_text(mod, "greeting"),
           evecs_stats_of(world).entities);
    return true;
}

EVECS_MOD(load, NULL);
