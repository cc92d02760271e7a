#include <evecs/json.h>
#include <evecs/lua.h>
#include <string.h>

typedef struct Health {
    int32_t points;
} Health;

typedef struct Strength {
    int32_t power;
} Strength;

typedef struct Damage {
    int32_t amount;
} Damage;

static evecs_id health, strength, damage, player, foe;

static evecs_id spawn_fighter(evecs_world *world, const char *name, int32_t power) {
    evecs_id fighter = evecs_spawn_as(world, &(evecs_spawn_desc){.name = name});
    evecs_set(world, fighter, health, &(Health){100});
    evecs_set(world, fighter, strength, &(Strength){power});
    return fighter;
}

static void begin(evecs_ctx *ctx) {
    evecs_id knight = spawn_fighter(ctx->world, "knight", 15);
    evecs_id troll = spawn_fighter(ctx->world, "troll", 12);
    evecs_add(ctx->world, knight, player);
    evecs_set_link(ctx->world, knight, foe, troll);
    evecs_set_link(ctx->world, troll, foe, knight);
}

// For "Strength, foe".
static void attack(evecs_ctx *ctx) {
    for (evecs_rows rows = {0}; evecs_next_row(ctx, &rows);) {
        Damage blow = {evecs_field(ctx, Strength, 0)->power};
        evecs_event event = {.source = ctx->entities[0],
                             .target = *evecs_field(ctx, evecs_id, 1),
                             .with = {{damage, &blow}}};
        evecs_outcome outcome = evecs_fire(ctx->world, &event);
        if (outcome.cancelled)
            printf("%s holds back: %s\n", evecs_name(ctx->world, event.source), outcome.reason);
    }
}

// For "Damage, target.Health".
static void wound(evecs_ctx *ctx) {
    int32_t amount = evecs_field(ctx, Damage, 0)->amount;
    Health *left = evecs_field(ctx, Health, 1);
    left->points -= amount;
    printf("%s takes %d, and has %d\n", evecs_name(ctx->world, ctx->target), amount, left->points);
    if (left->points <= 0) evecs_despawn_later(ctx->world, ctx->target);
}

static void register_game(evecs_world *world) {
    health = EVECS_REFLECT(world, Health, EVECS_MEMBER(Health, points, "i32"));
    strength = EVECS_REFLECT(world, Strength, EVECS_MEMBER(Strength, power, "i32"));
    damage = EVECS_REFLECT(world, Damage, EVECS_MEMBER(Damage, amount, "i32"));
    player = evecs_tag(world, "Player");
    foe = evecs_link(world, "foe", EVECS_REMOVE_LINK);

    evecs_system(world, &(evecs_system_desc){.name = "begin", .phase = EVECS_SETUP, .run = begin});
    evecs_system(world,
                 &(evecs_system_desc){.name = "attack", .match = "Strength, foe", .run = attack});
    evecs_listen(world, &(evecs_listener_desc){.name = "wound",
                                               .match = "Damage, target.Health",
                                               .stage = EVECS_EFFECT,
                                               .run = wound});
}

static evecs_status play_round(evecs_world *world) {
    evecs_mods_load(world, "mods", NULL); // one that fails is reported, and the others run
    FILE *save = fopen("duel.json", "r");
    if (save) {
        fclose(save);
        if (evecs_load(world, "duel.json")) return EVECS_FAILED;
    }
    evecs_step(world, 1);
    return evecs_save(world, "duel.json");
}

int main(int argc, char **argv) {
    const char *option = argc > 1 ? argv[1] : "";
    evecs_world *world = evecs_world_new(NULL);
    register_game(world);
    evecs_lua_enable(world, NULL);
    if (strcmp(option, "--trace") == 0)
        evecs_observe(world, &(evecs_observer_desc){.trace = evecs_print_trace, .user = stdout});
    evecs_status status = strcmp(option, "--export") == 0
                              ? evecs_lua_export_host(world, "game.json", "game.d.lua")
                              : play_round(world);
    evecs_world_free(world);
    return status != EVECS_OK;
}
