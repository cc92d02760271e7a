// A pattern with a column, an optional column and a value from a linked entity.
#include <evecs.h>
#include <stdio.h>

typedef struct Health {
    int32_t points;
} Health;

typedef struct Aura {
    int32_t healing;
} Aura;

typedef struct Poison {
    int32_t strength;
} Poison;

// For "Health, !Dead, ?Poison, Owner.Aura".
static void heal(evecs_ctx *ctx) {
    Health *health = evecs_field(ctx, Health, 0);
    const Poison *poison = evecs_field(ctx, Poison, 2);
    const Aura *aura = evecs_field(ctx, Aura, 3);
    for (size_t i = 0; i < ctx->count; i++)
        health[i].points += aura->healing - (poison ? poison[i].strength : 0);
}

static void print_error(const evecs_error *error, void *user) {
    fprintf(user, "%s\n", error->message);
}

int main(void) {
    evecs_world *world =
        evecs_world_new(&(evecs_world_desc){.on_error = print_error, .user = stdout});
    evecs_id health = EVECS_COMPONENT(world, Health), poison = EVECS_COMPONENT(world, Poison);
    evecs_id aura = EVECS_COMPONENT(world, Aura);
    evecs_id owner = evecs_link(world, "Owner", EVECS_REMOVE_LINK);
    evecs_tag(world, "Dead");

    evecs_id druid = evecs_spawn_with(world, &(evecs_value){aura, &(Aura){5}}, 1);
    evecs_value values[] = {{health, &(Health){10}}, {owner, &druid}, {poison, &(Poison){2}}};
    evecs_id wolf = evecs_spawn_with(world, values, 2), bear = evecs_spawn_with(world, values, 3);

    evecs_query *pets =
        evecs_query_new(world, &(evecs_query_desc){.match = "Health, !Dead, ?Poison, Owner.Aura"});
    evecs_query_each(pets, heal, NULL);
    printf("wolf %d, bear %d\n", ((Health *)evecs_get(world, wolf, health))->points,
           ((Health *)evecs_get(world, bear, health))->points);

    evecs_each(world, "Health, Owner.Arua", heal, NULL);
    evecs_world_free(world);
}
