// A prefab with children, positions worked out from the top down, and a rule about an ancestor.
#include <evecs.h>
#include <stdio.h>

typedef struct Place {
    float local, global;
} Place;

// For "Place, ?parent.Place".
static void locate(evecs_ctx *ctx) {
    Place *places = evecs_field(ctx, Place, 0);
    const Place *parent = evecs_field(ctx, Place, 1);
    for (size_t i = 0; i < ctx->count; i++)
        places[i].global = places[i].local + (parent ? parent->global : 0);
}

static void deflect(evecs_ctx *ctx) { evecs_cancel(ctx, "part of something shielded"); }

int main(void) {
    evecs_world *world = evecs_world_new(NULL);
    evecs_id place = EVECS_COMPONENT(world, Place), hit = evecs_tag(world, "Hit");
    evecs_id shielded = evecs_tag(world, "Shielded");
    evecs_id weapon = evecs_link(world, "weapon", EVECS_REMOVE_LINK);

    evecs_id design = evecs_prefab(world, "Tank");
    evecs_id turret = evecs_prefab(world, NULL), barrel = evecs_prefab(world, NULL);
    evecs_set_link(world, turret, EVECS_PARENT, design);
    evecs_set_link(world, barrel, EVECS_PARENT, turret);
    evecs_set_link(world, design, weapon, barrel);
    evecs_set(world, turret, place, &(Place){.local = 2});
    evecs_set(world, barrel, place, &(Place){.local = 1});

    evecs_id tank = evecs_spawn_from(world, design);
    evecs_id gun = evecs_linked(world, tank, weapon); // this tank's own barrel
    evecs_set(world, tank, place, &(Place){.local = 100});

    evecs_query_desc top_down = {.match = "Place, ?parent.Place", .parents_first = true};
    evecs_query_each(evecs_query_new(world, &top_down), locate, NULL);
    printf("the gun is at %g\n", (double)((Place *)evecs_get(world, gun, place))->global);

    evecs_listen(world,
                 &(evecs_listener_desc){.match = "Hit, target.parent*.Shielded", .run = deflect});
    evecs_add(world, tank, shielded);
    puts(evecs_fire(world, &(evecs_event){.target = gun, .with = {{hit, NULL}}}).reason);

    evecs_value far = {place, &(Place){.local = 500}};
    evecs_id scout = evecs_spawn_as(
        world, &(evecs_spawn_desc){.prefab = design, .name = "scout", .values = &far, .count = 1});
    printf("%s is at %g\n", evecs_name(world, scout),
           (double)((Place *)evecs_get(world, scout, place))->local);

    evecs_despawn(world, scout);
    evecs_despawn(world, tank);
    printf("%zu entities are left\n", evecs_stats_of(world).entities);
    evecs_world_free(world);
}
