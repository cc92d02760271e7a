// Nobody is hurt inside a safe zone, however deep in it they stand.
#include <evecs/mods.h>

static evecs_id zone_id;
static const char *place;

static void consecrate(evecs_ctx *ctx) {
    evecs_add(ctx->world, evecs_lookup(ctx->world, place), zone_id);
}

static void protect(evecs_ctx *ctx) { evecs_cancel(ctx, "holy ground"); }

static bool load(evecs_world *world, const evecs_mod *mod) {
    place = evecs_setting_text(mod, "place");
    zone_id = evecs_tag(world, "SafeZone");
    evecs_system(
        world, &(evecs_system_desc){.name = "consecrate", .phase = EVECS_SETUP, .run = consecrate});
    evecs_listen(world, &(evecs_listener_desc){.name = "protect",
                                               .match = "Damage, target.parent*.SafeZone",
                                               .run = protect});
    return true;
}

EVECS_MOD(load, NULL);
