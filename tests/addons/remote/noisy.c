// A mod that writes to standard output in every way, with lines that look like MCP's own.
#include <evecs/mods.h>
#include <unistd.h>

static void shout(evecs_ctx *ctx) {
    printf("{\"jsonrpc\":\"2.0\",\"id\":\"printf\",\"result\":{}}\nno newline");
    if (write(STDOUT_FILENO, "written\n", 8) != 8) evecs_fail(ctx, "cannot write");
}

static bool load(evecs_world *world, const evecs_mod *mod) {
    printf("loading %s\n", mod->name);
    return evecs_system(world, &(evecs_system_desc){.name = "shout", .match = "", .run = shout});
}

static void release(void) { printf("releasing\n"); }

EVECS_MOD(load, release);
