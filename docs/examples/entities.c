// Components, members that are strings and lists, and changes inside a query.
#include <evecs.h>
#include <stdio.h>

typedef struct Health {
    int32_t points;
} Health;

typedef struct Bag {
    const char *label;
    EVECS_LIST(int32_t) coins;
} Bag;

static void bury(evecs_ctx *ctx) {
    const Health *health = evecs_field(ctx, Health, 0);
    for (size_t i = 0; i < ctx->count; i++) {
        if (health[i].points > 0) continue;
        evecs_despawn(ctx->world, ctx->entities[i]);
        // The entity is gone at once, and the column is still good.
        printf("buried at %d points, alive %d\n", health[i].points,
               evecs_alive(ctx->world, ctx->entities[i]));
    }
}

int main(void) {
    evecs_world *world = evecs_world_new(NULL);
    evecs_id health = EVECS_REFLECT(world, Health, EVECS_MEMBER(Health, points, "i32"));
    evecs_id player = evecs_tag(world, "Player");

    evecs_id hero = evecs_spawn(world);
    evecs_set(world, hero, health, &(Health){20});
    evecs_add(world, hero, player);
    Health *left = evecs_get(world, hero, health);
    left->points -= 5;
    printf("%d points\n", left->points);

    evecs_id bag = EVECS_REFLECT(world, Bag, EVECS_MEMBER(Bag, label, "string"),
                                 EVECS_MEMBER(Bag, coins, "i32[]"));
    evecs_set(world, hero, bag, &(Bag){.label = "purse"});
    evecs_set_string(world, hero, bag, "label", "heavy purse");
    evecs_append(world, hero, bag, "coins", &(int32_t){50});
    const Bag *purse = evecs_get(world, hero, bag);
    printf("%s: %u coin worth %d\n", purse->label, purse->coins.count, purse->coins.items[0]);

    Health goblins[] = {{3}, {-2}, {4}};
    evecs_spawn_many(world, 3, &(evecs_value){health, goblins}, 1, NULL);
    evecs_each(world, "Health, !Player", bury, NULL);
    evecs_world_free(world);
}
