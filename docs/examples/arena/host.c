// A headless arena. The host only deals blows and takes health: every other rule is a mod.
#include "arena.h"
#include "practice.h"

#include <evecs/lua.h>
#include <string.h>

static const struct {
    const char *scene, *source, *target;
    int32_t amount;
} blows[] = {
    {"The rogue creeps up on the knight.", "rogue", "knight", 10},
    {"The rogue strikes again.", "rogue", "knight", 10},
    {"The knight swings wildly, and finds the monk in the temple.", "knight", "monk", 8},
    {"The knight finds the rogue hiding there too.", "knight", "rogue", 12},
};

enum { BLOWS = sizeof blows / sizeof *blows };

static evecs_id damage_id, health_id, died_id;

static evecs_id enter(evecs_world *world, const char *name, int32_t health, evecs_id place) {
    evecs_id entity = evecs_spawn(world);
    evecs_set_name(world, entity, name);
    if (health) evecs_set(world, entity, health_id, &(Health){health});
    if (place) evecs_set_link(world, entity, EVECS_PARENT, place);
    return entity;
}

static void fill_arena(evecs_ctx *ctx) {
    evecs_id temple = enter(ctx->world, "temple", 0, 0);
    enter(ctx->world, "monk", 15, temple);
    enter(ctx->world, "rogue", 12, temple);
    enter(ctx->world, "knight", 30, 0);
}

static void strike(evecs_ctx *ctx) {
    uint64_t turn = evecs_clock_of(ctx->world).tick - 1;
    printf("\n== %s\n", blows[turn].scene);
    Damage damage = {blows[turn].amount};
    evecs_fire(ctx->world, &(evecs_event){.source = evecs_lookup(ctx->world, blows[turn].source),
                                          .target = evecs_lookup(ctx->world, blows[turn].target),
                                          .with = {{damage_id, &damage}}});
}

// An effect runs once the mods have had their say, and only if none cancelled.
static void wound(evecs_ctx *ctx) {
    Health *health = evecs_field(ctx, Health, 1);
    health->points -= evecs_field(ctx, Damage, 0)->amount;
    if (health->points > 0) return;
    evecs_event death = {.source = ctx->source, .target = ctx->target, .with = {{died_id, NULL}}};
    if (evecs_fire(ctx->world, &death).cancelled) return;
    evecs_despawn_later(ctx->world, ctx->target); // later listeners still see the victim
}

static void print_mod(const evecs_mod_listing *mod, void *user) {
    (void)user;
    printf(" %s", mod->name);
}

static void play_scenes(evecs_world *world) {
    printf("Mods:");
    evecs_mods_list(world, print_mod, NULL);
    printf("\n");
    evecs_observe(world, &(evecs_observer_desc){.trace = evecs_print_trace, .user = stdout});
    evecs_step(world, BLOWS);
}

// arena [--inspect] [MODS]
int main(int argc, char **argv) {
    bool inspect = argc > 1 && strcmp(argv[1], "--inspect") == 0;
    const char *mods = argc > 1 + inspect ? argv[1 + inspect] : "mods";
    evecs_world *world = evecs_world_new(NULL);
    damage_id = EVECS_REFLECT(world, Damage, EVECS_MEMBER(Damage, amount, "i32"));
    health_id = EVECS_REFLECT(world, Health, EVECS_MEMBER(Health, points, "i32"));
    died_id = evecs_tag(world, "Died");
    evecs_system(world,
                 &(evecs_system_desc){.name = "fill", .phase = EVECS_SETUP, .run = fill_arena});
    evecs_system(world, &(evecs_system_desc){.name = "strike", .run = strike});
    evecs_listen(world, &(evecs_listener_desc){.name = "wound",
                                               .match = "Damage, target.Health",
                                               .stage = EVECS_EFFECT,
                                               .run = wound});

    evecs_lua_enable(world, NULL);
    bool failed = evecs_mods_load(world, mods, NULL) != EVECS_OK;
    if (!failed && inspect) {
        failed = !practise(world);
    } else if (!failed) {
        play_scenes(world);
        failed = evecs_last_error(world).status != EVECS_OK;
    }
    evecs_world_free(world);
    return failed;
}
