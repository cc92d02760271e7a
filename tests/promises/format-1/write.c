// write MODS SAVE [OLDER_SAVE] plays three ticks and saves. It is built by write.sh.
#include "host.h"

#include <evecs/json.h>

int main(int count, char **arguments) {
    evecs_world *world = evecs_world_new(NULL);
    start_host(world, NULL);
    if (count < 3 || evecs_mods_load(world, arguments[1], NULL)) return 1;
    if (count > 3 && evecs_load(world, arguments[3])) return 1;
    evecs_step(world, 3);
    evecs_id first = evecs_spawn(world), second = evecs_spawn(world);
    evecs_despawn(world, first);
    evecs_despawn(world, second);
    evecs_status status = evecs_save(world, arguments[2]);
    evecs_world_free(world);
    return status != EVECS_OK;
}
