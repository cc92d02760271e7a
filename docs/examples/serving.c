// A game that tools can attach to.
#include <evecs/remote.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    evecs_world *world = evecs_world_new(NULL);

    evecs_remote_desc desc = {.endpoint_file = "evecs-endpoint.json", .save_folder = "saves"};
    evecs_remote *remote = evecs_remote_start(world, &desc);
    for (int frame = 0; frame < 3; frame++) {
        evecs_frame(world, 1.0 / 60);
        evecs_remote_pump(remote);
    }

    if (!remote) return 1;
    const char *request = "{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"pause\"}";
    char *reply = evecs_remote_answer(remote, EVECS_JSON_RPC, request, strlen(request));
    puts(reply);
    evecs_free(reply);
    evecs_world_free(world);
}
