// A land claim and an admin's override, as a server's plugins would write them.
#include <evecs.h>
#include <stdio.h>

static void protect(evecs_ctx *ctx) { evecs_cancel(ctx, "this land is claimed"); }
static void override(evecs_ctx *ctx) { evecs_uncancel(ctx); }

int main(void) {
    evecs_world *world = evecs_world_new(NULL);
    evecs_id dig = evecs_tag(world, "BlockBreak"), admin = evecs_tag(world, "Admin");
    evecs_id player = evecs_spawn(world), block = evecs_spawn(world), plot = evecs_spawn(world);
    evecs_add(world, plot, evecs_tag(world, "Claimed"));
    evecs_set_link(world, block, EVECS_PARENT, plot);

    evecs_listener_desc claims = {
        .name = "claims", .match = "BlockBreak, target.parent.Claimed", .run = protect};
    evecs_listener_desc admins = {.match = "BlockBreak, source.Admin",
                                  .run = override,
                                  .hears = EVECS_HEARS_CANCELLED,
                                  .after = EVECS_NAMES("claims")};
    evecs_listen(world, &admins);
    evecs_listen(world, &claims);

    evecs_event event = {.source = player, .target = block, .with = {{dig, NULL}}};
    puts(evecs_fire(world, &event).reason);
    evecs_add(world, player, admin);
    puts(evecs_fire(world, &event).cancelled ? "still refused" : "allowed");
    evecs_world_free(world);
}
