#include <evecs/lua.h>

typedef struct {
    int32_t amount;
} Damage;

static void attack(evecs_ctx *ctx) {
    Damage damage = {80};
    evecs_event event = {.with = {{evecs_lookup(ctx->world, "Damage"), &damage}}};
    if (!evecs_fire(ctx->world, &event).cancelled) printf("hit for %d\n", damage.amount);
}

static void print_mod(const evecs_mod_listing *mod, void *user) {
    fprintf(user, "%s %s: %s\n", mod->name, mod->version, evecs_mod_state_text(mod->state));
    if (mod->reason) fprintf(user, "  %s\n", mod->reason);
}

int main(void) {
    evecs_world *world = evecs_world_new(NULL);
    EVECS_REFLECT(world, Damage, EVECS_MEMBER(Damage, amount, "i32"));
    evecs_system(world, &(evecs_system_desc){.name = "attack", .every = 30, .run = attack});

    evecs_lua_enable(world, NULL);
    evecs_mods_load(world, "host_mods", NULL);
    evecs_mods_list(world, print_mod, stdout);

    for (int frame = 0; frame < 70; frame++) {
        evecs_mods_poll(world);
        evecs_frame(world, 1.0 / 60);
    }
    evecs_world_free(world);
}
