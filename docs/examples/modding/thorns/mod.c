#include <evecs/mods.h>

typedef struct {
    int32_t amount;
} Damage;

static evecs_id damage_id;
static int32_t sting;

// The new event has no source, so armor on both sides cannot start a rally.
static void strike_back(evecs_ctx *ctx) {
    Damage damage = {sting};
    evecs_fire(ctx->world, &(evecs_event){.target = ctx->source, .with = {{damage_id, &damage}}});
}

static bool load(evecs_world *world, const evecs_mod *mod) {
    sting = (int32_t)evecs_setting_integer(mod, "sting");
    damage_id = EVECS_REFLECT(world, Damage, EVECS_MEMBER(Damage, amount, "i32"));
    evecs_listen(world, &(evecs_listener_desc){.name = "strike_back",
                                               .match = "Damage, source.Health, target.Armor",
                                               .stage = EVECS_EFFECT,
                                               .run = strike_back});
    return true;
}

EVECS_MOD(load, NULL);
