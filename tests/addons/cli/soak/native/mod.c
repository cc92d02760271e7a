#include <evecs/mods.h>

static void double_it(evecs_ctx *ctx) { *evecs_field(ctx, int32_t, 0) *= 2; }

static void wipe_notes(evecs_ctx *ctx) {
    for (size_t i = 0; i < ctx->count; i++)
        evecs_remove(ctx->world, ctx->entities[i], evecs_lookup(ctx->world, "Note"));
}

static bool load(evecs_world *world, const evecs_mod *mod) {
    (void)mod;
    evecs_listen(world, &(evecs_listener_desc){.match = "Hit, target.A", .run = double_it});
    evecs_listen(world, &(evecs_listener_desc){.match = "Hit, !target.A", .run = double_it});
    evecs_system(world, &(evecs_system_desc){.match = "Note, !C", .every = 16, .run = wipe_notes});
    return true;
}

EVECS_MOD(load, NULL);
