#include <evecs/lua.h>

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    evecs_world *world = evecs_world_new(NULL);
    evecs_lua_enable(world, NULL);
    evecs_status status = evecs_mods_load(world, argv[1], NULL);
    evecs_world_free(world);
    return status != EVECS_OK;
}
