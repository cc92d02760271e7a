// Mods, Lua states and saves under a host's allocator.
#include "tests/support/counted.h"

#include <evecs/json.h>
#include <evecs/lua.h>
#include <string.h>

static int refusals;

static void expect_refusal(const evecs_error *error, void *user) {
    (void)user;
    if (!strstr(error->message, "memory")) fprintf(stderr, "%s\n", error->message), exit(1);
    refusals++;
}

int main(void) {
    enum { HOARD = 4 << 20 };
    static counts so_far;
    CHECK(count_into(&so_far) == EVECS_OK);
    json_set_alloc_funcs(evecs_malloc, evecs_free);

    evecs_world *world = evecs_world_new(&(evecs_world_desc){.on_error = expect_refusal});
    CHECK(!evecs_lua_enable(world, NULL));
    CHECK(!evecs_mods_load(world, SOURCE "/tests/addons/lua/hoarding", NULL));
    CHECK(!evecs_step(world, 1));
    CHECK(so_far.bytes < HOARD);
    CHECK(!evecs_save(world, "counted.json") && !evecs_load(world, "counted.json"));

    evecs_event hoard = {.with = {{evecs_lookup(world, "Hoard"), NULL}}};
    CHECK(!evecs_fire(world, &hoard).failed);
    CHECK(so_far.bytes > HOARD);
    // What a script cannot have is an error in the script.
    so_far.largest = HOARD / 2;
    CHECK(evecs_fire(world, &hoard).failed && refusals == 1);

    evecs_world_free(world);
    CHECK(so_far.bytes == 0);
}
