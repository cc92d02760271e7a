#include <evecs/mods.h>
#include <stdio.h>

// An event is made of components, as an entity is.
typedef struct {
    const char *text;
} Greeting;

static evecs_id greeting_id;
static const char *opening;

// Fires a Greeting once a second.
static void greet(evecs_ctx *ctx) {
    Greeting greeting = {opening};
    evecs_event event = {.with = {{greeting_id, &greeting}}};
    if (!evecs_fire(ctx->world, &event).cancelled) puts(greeting.text);
}

// Any mod can edit it on its way, or stop it with evecs_cancel(ctx, "why").
static void exclaim(evecs_ctx *ctx) {
    char text[256];
    snprintf(text, sizeof text, "%s!", evecs_field(ctx, Greeting, 0)->text);
    evecs_set_string(ctx->world, ctx->event, greeting_id, "text", text);
}

// Any error in here fails the load, so no result needs a check.
static bool load(evecs_world *world, const evecs_mod *mod) {
    opening = evecs_setting_text(mod, "greeting");
    greeting_id = EVECS_REFLECT(world, Greeting, EVECS_MEMBER(Greeting, text, "string"));
    evecs_system(world,
                 &(evecs_system_desc){.name = "greet", .every = 60, .offset = 1, .run = greet});
    evecs_listen(world,
                 &(evecs_listener_desc){.name = "exclaim", .match = "Greeting", .run = exclaim});
    return true;
}

EVECS_MOD(load, NULL);
