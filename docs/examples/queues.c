// One sender, and two readers that run at different times.
#include <evecs.h>
#include <stdio.h>

typedef struct Footstep {
    int32_t loudness;
} Footstep;

static evecs_id footstep;

static void walk(evecs_ctx *ctx) {
    int32_t tick = (int32_t)evecs_clock_of(ctx->world).tick;
    evecs_send(ctx->world, footstep, &(Footstep){tick});
}

static void listen_out(evecs_ctx *ctx) {
    evecs_events heard = evecs_read(ctx, footstep);
    const Footstep *steps = heard.items;
    printf("the %s hears", (const char *)ctx->user);
    for (size_t i = 0; i < heard.count; i++) printf(" %d", steps[i].loudness);
    puts("");
}

int main(void) {
    evecs_world *world = evecs_world_new(NULL);
    footstep = EVECS_COMPONENT(world, Footstep);
    evecs_system(world, &(evecs_system_desc){.run = walk});
    evecs_system(world, &(evecs_system_desc){.run = listen_out, .user = "dog"});
    evecs_system(world, &(evecs_system_desc){.run = listen_out, .user = "guard", .every = 3});
    evecs_step(world, 3);

    evecs_writer *steps = evecs_writer_for(world, footstep);
    for (int32_t i = 0; i < 3; i++) evecs_write(steps, Footstep, {.loudness = 100});
    evecs_step(world, 1);
    evecs_world_free(world);
}
