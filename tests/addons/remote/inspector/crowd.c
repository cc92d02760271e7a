// A game of a million entities and 100,000 fires a second: crowd [SECONDS THAT A LINK LASTS].
#include <evecs/remote.h>
#include <evecs/threads.h>
#include <signal.h>
#include <stdlib.h>

enum { ENTITIES = 1000000, BLOWS_A_TICK = 1667, TICKS_TO_A_BELL = 60 };

typedef struct Damage {
    int32_t amount;
} Damage;

typedef struct Health {
    int32_t points;
} Health;

static evecs_id damage, bell, crowd[ENTITIES];
static volatile sig_atomic_t stopping;

static void stop(int number) { stopping = number; }

static void brawl(evecs_ctx *ctx) {
    uint64_t tick = evecs_clock_of(ctx->world).tick;
    for (uint64_t i = 0; i < BLOWS_A_TICK; i++)
        evecs_fire(ctx->world, &(evecs_event){.target = crowd[(tick * BLOWS_A_TICK + i) % ENTITIES],
                                              .with = {{damage, &(Damage){10}}}});
    if (tick % TICKS_TO_A_BELL == 0) evecs_fire(ctx->world, &(evecs_event){.with = {{bell, NULL}}});
}

static void sharpen(evecs_ctx *ctx) { evecs_field(ctx, Damage, 0)->amount *= 2; }

static void soak(evecs_ctx *ctx) { evecs_field(ctx, Damage, 0)->amount -= 3; }

static void wound(evecs_ctx *ctx) {
    evecs_field(ctx, Health, 1)->points -= evecs_field(ctx, Damage, 0)->amount;
}

static evecs_world *open_world(void) {
    evecs_world *world = evecs_world_new(NULL);
    damage = EVECS_REFLECT(world, Damage, EVECS_MEMBER(Damage, amount, "i32"));
    evecs_id health = EVECS_REFLECT(world, Health, EVECS_MEMBER(Health, points, "i32"));
    bell = evecs_tag(world, "Bell");
    evecs_spawn_many(world, ENTITIES, &(evecs_value){health, NULL}, 1, crowd);
    evecs_set_name(world, crowd[ENTITIES - 1], "the last in line");
    evecs_system(world, &(evecs_system_desc){.name = "brawl", .run = brawl});
    evecs_listen(world,
                 &(evecs_listener_desc){.name = "sharpen", .match = "Damage", .run = sharpen});
    evecs_listen(world, &(evecs_listener_desc){.name = "soak", .match = "Damage", .run = soak});
    evecs_listen(world, &(evecs_listener_desc){.name = "wound",
                                               .match = "Damage, target.Health",
                                               .stage = EVECS_EFFECT,
                                               .run = wound});
    return world;
}

int main(int argc, char **argv) {
    signal(SIGINT, stop);
    evecs_world *world = open_world();
    evecs_remote_desc desc = {.endpoint_file = "evecs-endpoint.json", .inspect = true};
    if (argc > 1) desc.link_seconds = strtod(argv[1], NULL);
    evecs_remote *remote = evecs_remote_start(world, &desc);
    for (double before = evecs_seconds(); remote && !stopping;) {
        double now = evecs_seconds();
        evecs_frame(world, now - before);
        before = now;
        evecs_remote_pump(remote);
        evecs_sleep(now + 1.0 / 60 - evecs_seconds());
    }
    evecs_world_free(world);
    return !remote;
}
