// Updates a mod while the game runs. Its wallets now count cents.
#include <evecs/json.h>
#include <inttypes.h>
#include <stdlib.h>

static evecs_id declare_wallet(evecs_world *world, const char *members) {
    return evecs_component(world,
                           &(evecs_component_desc){.name = "Wallet", .declaration = members});
}

static bool load_version_1(evecs_world *world, void *user) {
    (void)user;
    return declare_wallet(world, "coins: i32");
}

static json_t *coins_to_cents(evecs_world *world, json_t *old, void *user) {
    (void)world, (void)user;
    return json_pack("{s:I}", "cents", json_integer_value(json_object_get(old, "coins")) * 100);
}

static bool load_version_2(evecs_world *world, void *user) {
    (void)user;
    evecs_id wallet = declare_wallet(world, "cents: i64");
    evecs_migration_desc desc = {.component = wallet, .below = "2.0.0", .run = coins_to_cents};
    return evecs_migrate(world, &desc) == EVECS_OK;
}

int main(void) {
    evecs_world *world = evecs_world_new(NULL);
    evecs_keep_data(world);
    evecs_mod_load(world,
                   &(evecs_mod_desc){.name = "bank", .version = "1.0.0", .load = load_version_1});
    evecs_id wallet = evecs_lookup(world, "Wallet");
    evecs_id player = evecs_spawn_with(world, &(evecs_value){wallet, &(int32_t){5}}, 1);

    evecs_mod_load(world,
                   &(evecs_mod_desc){.name = "bank", .version = "2.0.0", .load = load_version_2});
    printf("%" PRId64 " cents\n", *(const int64_t *)evecs_get(world, player, wallet));
    evecs_world_free(world);
    return EXIT_SUCCESS;
}
