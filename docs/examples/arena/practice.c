// The arena without an end: the fighters spar, are healed, and never die.
#include "practice.h"
#include "arena.h"

#include <evecs/remote.h>
#include <evecs/threads.h>
#include <signal.h>

typedef struct {
    int32_t points;
} Heal;

enum { FIGHTERS = 3, MOST_HEALTH = 30, TICKS_TO_A_BLOW = 30 };

static const char *const fighters[FIGHTERS] = {"rogue", "knight", "monk"};
static volatile sig_atomic_t stopping;

static void stop(int number) { stopping = number; }

static void spar(evecs_ctx *ctx) {
    evecs_world *world = ctx->world;
    uint64_t turn = evecs_clock_of(world).tick / TICKS_TO_A_BLOW;
    uint64_t striker = turn % FIGHTERS, struck = (striker + 1 + turn / FIGHTERS % 2) % FIGHTERS;
    Damage damage = {(int32_t)(4 + turn * 5 % 7)};
    evecs_fire(world, &(evecs_event){.source = evecs_find_entity(world, fighters[striker]),
                                     .target = evecs_find_entity(world, fighters[struck]),
                                     .with = {{evecs_lookup(world, "Damage"), &damage}}});
}

static void send_for_healer(evecs_ctx *ctx) {
    for (size_t i = 0; i < ctx->count; i++)
        evecs_schedule(ctx->world,
                       &(evecs_event){.target = ctx->entities[i],
                                      .with = {{evecs_lookup(ctx->world, "Heal"), &(Heal){12}}}},
                       &(evecs_timing){.every = 240, .key = "heal"});
}

static void heal(evecs_ctx *ctx) {
    Health *health = evecs_field(ctx, Health, 1);
    health->points += evecs_field(ctx, Heal, 0)->points;
    if (health->points > MOST_HEALTH) health->points = MOST_HEALTH;
}

static void spare(evecs_ctx *ctx) {
    evecs_field(ctx, Health, 1)->points = 1;
    evecs_cancel(ctx, "it is only practice");
}

static void add_rules(evecs_world *world) {
    EVECS_REFLECT(world, Heal, EVECS_MEMBER(Heal, points, "i32"));
    evecs_disable(world, "strike");
    evecs_disable(world, "combat_log:blow"); // the link should stay in sight
    evecs_disable(world, "combat_log:death");
    evecs_system(world,
                 &(evecs_system_desc){.name = "spar", .every = TICKS_TO_A_BLOW, .run = spar});
    evecs_system(world, &(evecs_system_desc){.name = "healer",
                                             .match = "Health",
                                             .phase = EVECS_START,
                                             .run = send_for_healer});
    evecs_listen(world, &(evecs_listener_desc){.name = "heal",
                                               .match = "Heal, target.Health",
                                               .stage = EVECS_EFFECT,
                                               .run = heal});
    evecs_listen(world, &(evecs_listener_desc){
                            .name = "spare", .match = "Died, target.Health", .run = spare});
}

bool practise(evecs_world *world) {
    add_rules(world);
    signal(SIGINT, stop);
    evecs_remote_desc desc = {
        .endpoint_file = "evecs-endpoint.json", .save_folder = "saves", .inspect = true};
    evecs_remote *remote = evecs_remote_start(world, &desc);
    for (double before = evecs_seconds(); remote && !stopping;) {
        double now = evecs_seconds();
        evecs_frame(world, now - before);
        before = now;
        evecs_remote_pump(remote);
        evecs_sleep(now + 1.0 / 60 - evecs_seconds());
    }
    return remote;
}
