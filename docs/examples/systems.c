// A game loop with one system of each kind.
#include <evecs.h>
#include <stdio.h>

typedef struct Body {
    double position, speed;
} Body;

static void launch(evecs_ctx *ctx) {
    evecs_value body = {evecs_lookup(ctx->world, "Body"), &(Body){.speed = 8}};
    evecs_spawn_with(ctx->world, &body, 1);
}

static void add_rows(evecs_ctx *ctx) { *(size_t *)ctx->user += ctx->count; }

static void count_bodies(evecs_ctx *ctx) {
    size_t *count = ctx->user;
    *count = 0;
    evecs_each(ctx->world, "Body", add_rows, count);
}

static void move(evecs_ctx *ctx) {
    Body *bodies = evecs_field(ctx, Body, 0);
    for (size_t i = 0; i < ctx->count; i++) bodies[i].position += bodies[i].speed * ctx->dt;
}

static void brake(evecs_ctx *ctx) {
    Body *bodies = evecs_field(ctx, Body, 0);
    for (size_t i = 0; i < ctx->count; i++) bodies[i].speed /= 2;
}

static void draw(evecs_ctx *ctx) {
    printf("tick %llu: at %g\n", (unsigned long long)evecs_clock_of(ctx->world).tick,
           evecs_field(ctx, Body, 0)->position);
}

int main(void) {
    evecs_world *world = evecs_world_new(&(evecs_world_desc){.tick_rate = 8});
    EVECS_COMPONENT(world, Body);
    size_t bodies = 0;
    const evecs_system_desc systems[] = {
        {.name = "launch", .run = launch, .phase = EVECS_SETUP},
        {.name = "census", .run = count_bodies, .user = &bodies, .phase = EVECS_START},
        {.name = "move", .match = "Body", .run = move, .parallel = true},
        {.name = "brake", .match = "Body", .run = brake, .every = 4, .after = EVECS_NAMES("move")},
        {.name = "draw", .match = "Body", .run = draw, .phase = EVECS_FRAME},
    };
    for (size_t i = 0; i < 5; i++) evecs_system(world, &systems[i]);

    for (int frame = 0; frame < 3; frame++) evecs_frame(world, 0.25);
    printf("bodies: %zu\n", bodies);
    evecs_world_free(world);
}
