// A native mod that keeps data. Each of its settings is one thing that its load does.
#include "probe.h"

#include <evecs/json.h>
#include <stdlib.h>
#include <string.h>

static const evecs_mod *self;
static const probe_host *host;
static evecs_id wallet;
static int hits; // heard by this version

static void hear(evecs_ctx *ctx) {
    (void)ctx;
    host->note("%s/%d", self->name, ++hits);
}

static void open_account(evecs_ctx *ctx) {
    evecs_id owner = evecs_spawn_as(ctx->world, &(evecs_spawn_desc){.name = self->name});
    evecs_add(ctx->world, owner, wallet);
    *(int32_t *)evecs_get(ctx->world, owner, wallet) = 500;
    host->note("setup:%s", self->name);
}

static void start(evecs_ctx *ctx) {
    (void)ctx;
    host->note("start:%s", self->name);
}

static json_t *to_cents(evecs_world *world, json_t *old, void *user) {
    (void)world;
    (void)user;
    return json_pack("{sI}", "cents", 100 * json_integer_value(json_object_get(old, "coins")));
}

static json_t *give_up(evecs_world *world, json_t *old, void *user) {
    (void)old;
    (void)user;
    evecs_report(world, EVECS_FAILED, "the vault is stuck");
    return NULL;
}

static void migrate(evecs_world *world, const char *how) {
    evecs_migrate(world, &(evecs_migration_desc){.component = strstr(how, "once") ? 0 : wallet,
                                                 .below = self->version,
                                                 .run = strstr(how, "fail") ? give_up : to_cents});
}

static void drop_state(void *state) { free(state); }

static void obey(evecs_world *world, const char *key, const char *text) {
    if (!strcmp(key, "listen"))
        evecs_listen(world, &(evecs_listener_desc){.match = text, .run = hear});
    else if (!strcmp(key, "setup"))
        evecs_system(world,
                     &(evecs_system_desc){.name = text, .phase = EVECS_SETUP, .run = open_account});
    else if (!strcmp(key, "start"))
        evecs_system(world, &(evecs_system_desc){.name = text, .phase = EVECS_START, .run = start});
    else if (!strcmp(key, "migrate")) migrate(world, text);
    else if (!strcmp(key, "tag")) evecs_tag(world, text);
    else if (!strcmp(key, "formerly")) evecs_formerly(world, wallet, text);
    else if (!strcmp(key, "state")) evecs_addon_set(world, text, malloc(8), drop_state);
    else wallet = evecs_component(world, &(evecs_component_desc){.name = key, .declaration = text});
}

static bool load(evecs_world *world, const evecs_mod *mod) {
    self = mod;
    host = evecs_addon_get(world, "probe");
    ++*host->mapped;
    for (size_t i = 0; i < mod->setting_count; i++)
        obey(world, mod->settings[i].name, mod->settings[i].text);
    return true;
}

static void release(void) { --*host->mapped; }

EVECS_MOD(load, release);
