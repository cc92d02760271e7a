// A shield stops one blow, and armor takes a little off each.
#include "../../arena.h"

#include <evecs/mods.h>

typedef struct {
    int32_t rating;
} Armor;

static evecs_id armor_id, shield_id;
static Armor plate;

static void equip(evecs_ctx *ctx) {
    evecs_id knight = evecs_lookup(ctx->world, "knight");
    evecs_set(ctx->world, knight, armor_id, &plate);
    evecs_add(ctx->world, knight, shield_id);
}

static void block(evecs_ctx *ctx) {
    evecs_remove(ctx->world, ctx->target, shield_id);
    evecs_cancel(ctx, "the shield broke");
}

static void soak(evecs_ctx *ctx) {
    Damage *damage = evecs_field(ctx, Damage, 0);
    int32_t rating = evecs_field(ctx, Armor, 1)->rating;
    damage->amount = damage->amount > rating ? damage->amount - rating : 0;
}

static bool load(evecs_world *world, const evecs_mod *mod) {
    plate.rating = (int32_t)evecs_setting_integer(mod, "plate");
    armor_id = EVECS_REFLECT(world, Armor, EVECS_MEMBER(Armor, rating, "i32"));
    shield_id = evecs_tag(world, "Shield");
    evecs_system(world, &(evecs_system_desc){.name = "equip", .phase = EVECS_SETUP, .run = equip});
    evecs_listen(world, &(evecs_listener_desc){.name = "block",
                                               .match = "Damage, target.Shield",
                                               .after = EVECS_NAMES("criticals"),
                                               .run = block});
    evecs_listen(world, &(evecs_listener_desc){.name = "soak",
                                               .match = "Damage, target.Armor",
                                               .after = EVECS_NAMES("criticals"),
                                               .run = soak});
    return true;
}

EVECS_MOD(load, NULL);
