// A fire that burns every two ticks, and goes out unless it is fed.
#include <evecs.h>
#include <stdio.h>

typedef struct Burn {
    int32_t amount;
} Burn;

static evecs_id burn, go_out;

static void ignite(evecs_world *world, evecs_id troll) {
    if (!evecs_find_scheduled(world, "burn", troll))
        evecs_schedule(world, &(evecs_event){.target = troll, .with = {{burn, &(Burn){3}}}},
                       &(evecs_timing){.every = 2, .key = "burn"});
    evecs_schedule(world, &(evecs_event){.target = troll, .with = {{go_out, NULL}}},
                   &(evecs_timing){.after = 5, .key = "go out"});
}

static void on_go_out(evecs_ctx *ctx) {
    evecs_id burning = evecs_find_scheduled(ctx->world, "burn", ctx->target);
    if (burning) evecs_despawn(ctx->world, burning);
}

int main(void) {
    evecs_world *world = evecs_world_new(NULL);
    burn = EVECS_REFLECT(world, Burn, EVECS_MEMBER(Burn, amount, "i32"));
    go_out = evecs_tag(world, "GoOut");
    evecs_listen(world,
                 &(evecs_listener_desc){.name = "douse", .match = "GoOut", .run = on_go_out});
    evecs_observe(world, &(evecs_observer_desc){.trace = evecs_print_trace, .user = stdout});

    evecs_id troll = evecs_spawn_as(world, &(evecs_spawn_desc){.name = "troll"});
    ignite(world, troll);
    evecs_step(world, 2);
    ignite(world, troll);
    evecs_step(world, 100);
    evecs_world_free(world);
}
