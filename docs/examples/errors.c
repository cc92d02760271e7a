// An error handler, and what it is told.
#include <evecs.h>
#include <stdio.h>

static void log_error(const evecs_error *error, void *file) {
    const char *who = error->culprit ? error->culprit : "the host";
    fprintf(file, "%s (%s): %s\n", evecs_status_text(error->status), who, error->message);
}

static void echo(evecs_ctx *ctx) {
    evecs_fire(ctx->world, &(evecs_event){.with = {{evecs_lookup(ctx->world, "Shout"), NULL}}});
}

int main(void) {
    evecs_world_desc desc = {.on_error = log_error, .user = stdout, .max_depth = 3};
    evecs_world *world = evecs_world_new(&desc);
    evecs_id shout = evecs_tag(world, "Shout");

    evecs_struct(world, "Shout", 4, 4, NULL);

    evecs_listen(world, &(evecs_listener_desc){.name = "echo", .match = "Shout", .run = echo});
    evecs_fire(world, &(evecs_event){.with = {{shout, NULL}}});
    evecs_world_free(world);
}
