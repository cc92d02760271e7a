// A library that is built against edited headers.
#include <evecs/lua.h>
#include <evecs/mods.h>
#include <evecs/remote.h>

static void twice(evecs_ctx *ctx) { *evecs_field(ctx, int32_t, 0) *= 2; }

static bool load(evecs_world *world, const evecs_mod *mod) {
    (void)mod;
    // What lies behind the descriptor is no part of it.
    struct {
        evecs_listener_desc desc;
        unsigned char behind[64];
    } frame = {.desc = {.match = "Dated", .run = twice}};
    memset(frame.behind, 0xff, sizeof frame.behind);
    return evecs_struct(world, "Dated", sizeof(int32_t), 0, NULL) &&
           evecs_listen(world, &frame.desc);
}

EVECS_MOD(load, NULL);
