#include <evecs.h>
#include <stdio.h>

typedef struct Health {
    int32_t points;
} Health;

// For "Changed(Health)".
static void draw_bars(evecs_ctx *ctx) {
    const Health *health = evecs_field(ctx, Health, 0);
    for (size_t i = 0; i < ctx->count; i++)
        printf("%s has %d\n", evecs_name(ctx->world, ctx->entities[i]), health[i].points);
}

static void say(evecs_ctx *ctx) { puts(ctx->user); }

static evecs_id spawn_fighter(evecs_world *world, const char *name, evecs_id health) {
    evecs_value full = {health, &(Health){20}};
    return evecs_spawn_as(world, &(evecs_spawn_desc){.name = name, .values = &full, .count = 1});
}

int main(void) {
    evecs_world *world = evecs_world_new(NULL);
    evecs_id health = EVECS_REFLECT(world, Health, EVECS_MEMBER(Health, points, "i32"));
    evecs_id burning = evecs_tag(world, "Burning"), wet = evecs_tag(world, "Wet");
    evecs_id knight = spawn_fighter(world, "knight", health);
    spawn_fighter(world, "rogue", health);

    evecs_system(world, &(evecs_system_desc){.match = "Changed(Health)", .run = draw_bars});
    evecs_step(world, 1); // both are new
    Health *left = evecs_get(world, knight, health);
    left->points -= 5;
    evecs_step(world, 1); // knight has 15
    evecs_step(world, 1); // nobody

    const evecs_listener_desc smoke[] = {
        {.match = "Entered, target.Burning, !target.Wet", .run = say, .user = "smoke rises"},
        {.match = "Leaving, target.Burning, !target.Wet", .run = say, .user = "smoke clears"},
    };
    for (size_t i = 0; i < 2; i++) evecs_listen(world, &smoke[i]);
    evecs_add(world, knight, burning); // smoke rises
    evecs_add(world, knight, wet);     // smoke clears
    evecs_remove(world, knight, wet);  // smoke rises
    evecs_despawn(world, knight);      // smoke clears

    evecs_world_free(world);
}
