#include <evecs.h>
#include <stdio.h>

static void halve(evecs_ctx *ctx) { *evecs_field(ctx, int, 0) /= 2; }

int main(void) {
    evecs_world *world = evecs_world_new(NULL);
    evecs_id damage = evecs_struct(world, "Damage", sizeof(int), 0, NULL);
    evecs_id knight = evecs_spawn(world);
    evecs_add(world, knight, evecs_tag(world, "Shield"));
    evecs_listen(world, &(evecs_listener_desc){.match = "Damage, target.Shield", .run = halve});

    int amount = 10;
    evecs_fire(world, &(evecs_event){.target = knight, .with = {{damage, &amount}}});
    printf("%d\n", amount); // 5
    evecs_world_free(world);
}
