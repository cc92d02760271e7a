// One event through its three stages, a dry run, and a lifecycle event.
#include <evecs.h>
#include <stdio.h>

typedef struct Damage {
    int32_t amount;
} Damage;

typedef struct Health {
    int32_t points;
} Health;

static void shield(evecs_ctx *ctx) { evecs_field(ctx, Damage, 0)->amount /= 2; }

static void spare(evecs_ctx *ctx) { evecs_cancel(ctx, "holy ground"); }

static void wound(evecs_ctx *ctx) {
    Health *health = evecs_field(ctx, Health, 1);
    health->points -= evecs_field(ctx, Damage, 0)->amount;
    if (health->points <= 0) evecs_despawn_later(ctx->world, ctx->target);
}

static void record(evecs_ctx *ctx) {
    printf("%s is left with %d\n", evecs_name(ctx->world, ctx->target),
           evecs_field(ctx, Health, 1)->points);
}

static void mourn(evecs_ctx *ctx) { printf("%s falls\n", evecs_name(ctx->world, ctx->target)); }

int main(void) {
    evecs_world *world = evecs_world_new(NULL);
    evecs_id damage = EVECS_COMPONENT(world, Damage), health = EVECS_COMPONENT(world, Health);
    evecs_id shielded = evecs_tag(world, "Shielded"), holy = evecs_tag(world, "Holy");

    const evecs_listener_desc listeners[] = {
        {.name = "shield", .match = "Damage, target.Shielded", .run = shield},
        {.name = "spare", .match = "Damage, target.Holy", .run = spare},
        {.name = "wound", .match = "Damage, target.Health", .run = wound, .stage = EVECS_EFFECT},
        {.name = "log", .match = "Damage, target.Health", .run = record, .stage = EVECS_MONITOR},
    };
    for (size_t i = 0; i < 4; i++) evecs_listen(world, &listeners[i]);
    evecs_listen(world, &(evecs_listener_desc){.match = "Despawning, target.Health", .run = mourn});

    evecs_value values[] = {{health, &(Health){5}}, {shielded, NULL}, {holy, NULL}};
    evecs_id knight = evecs_spawn_with(world, values, 3);
    evecs_set_name(world, knight, "knight");

    evecs_event question = {.target = knight, .with = {{damage, &(Damage){1}}}, .dry_run = true};
    evecs_outcome answer = evecs_fire(world, &question);
    if (answer.cancelled) printf("%s would refuse: %s\n", answer.cancelled_by, answer.reason);

    evecs_remove(world, knight, holy);
    Damage hit = {10};
    evecs_outcome outcome =
        evecs_fire(world, &(evecs_event){.target = knight, .with = {{damage, &hit}}});
    if (!outcome.cancelled) printf("%d damage, %u listeners\n", hit.amount, outcome.ran);
    evecs_world_free(world);
}
