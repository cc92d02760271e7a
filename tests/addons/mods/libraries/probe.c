// The native mod of most tests, built as EDITION 1 and 2. Its setting "act" picks what it does,
// and "other" names the rule or component that it does it to.
#include "probe.h"

#include <stdlib.h>
#include <string.h>

static const evecs_mod *self;
static const probe_host *host;

static bool acts(const char *act) { return strcmp(evecs_setting_text(self, "act"), act) == 0; }

static const char *other(void) { return evecs_setting_text(self, "other"); }

static void hear(evecs_ctx *ctx) {
    if (acts("unload itself")) evecs_mods_unload(ctx->world, self->name);
    if (acts("unload itself directly")) evecs_mod_unload(ctx->world, self->name);
    if (acts("reload itself")) evecs_mods_reload(ctx->world, self->name);
    host->note("%s/%d", self->name, EDITION);
}

static void hear_later(evecs_ctx *ctx) {
    (void)ctx;
    host->note("%s/later", self->name);
}

static void read_hits(evecs_ctx *ctx) {
    host->note("read%zu", evecs_read(ctx, evecs_lookup(ctx->world, "Hit")).count);
}

static void give_stats(evecs_ctx *ctx) {
    evecs_id hero = evecs_spawn(ctx->world);
    evecs_set_name(ctx->world, hero, self->name);
    evecs_set(ctx->world, hero, evecs_lookup(ctx->world, other()), (int32_t[]){7, 9});
    host->note("setup:%s", self->name);
}

static void copy_cell(void *to, const void *from, void *user) {
    (void)from;
    (void)user;
    *(void **)to = malloc(1);
}

static void drop_cell(void *value, void *user) {
    (void)user;
    free(*(void **)value);
}

static bool load(evecs_world *world, const evecs_mod *mod) {
    self = mod;
    host = evecs_addon_get(world, "probe");
    evecs_listen(world, &(evecs_listener_desc){.name = "hear", .match = "Hit", .run = hear});

    if (acts("unload itself") || acts("unload itself directly"))
        evecs_listen(world, &(evecs_listener_desc){.match = "Hit", .run = hear_later});
    if (acts("read")) evecs_system(world, &(evecs_system_desc){.name = "read", .run = read_hits});
    if (acts("disable")) evecs_disable(world, other());
    if (acts("listen")) {
        const char *match = other();
        evecs_listen(world, &(evecs_listener_desc){.match = match, .run = hear_later});
    }
    if (acts("declare")) evecs_tag(world, other());
    if (acts("spawn")) evecs_spawn(world);
    if (acts("stats")) {
        evecs_component(
            world, &(evecs_component_desc){.name = other(),
                                           .declaration = EDITION == 1 ? "health: i32, mana: i32"
                                                                       : "mana: i32, health: i32"});
        evecs_system(world,
                     &(evecs_system_desc){.name = "give", .phase = EVECS_SETUP, .run = give_stats});
    }
    if (acts("hooks"))
        evecs_component(world, &(evecs_component_desc){.name = "Cell",
                                                       .size = sizeof(void *),
                                                       .copy = copy_cell,
                                                       .drop = drop_cell});
    ++*host->mapped;
    return !acts("give up");
}

static void release(void) { --*host->mapped; }

EVECS_MOD(load, release);
