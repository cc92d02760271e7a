// A mod that crashes in the way that HOW names, at the place that WHERE names.
#include <evecs/json.h>
#include <evecs/mods.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_t main_thread;
static volatile int bottom = -1;
static int *volatile nowhere;

static bool is(const char *variable, const char *value) {
    const char *given = getenv(variable);
    return given && !strcmp(given, value);
}

static int descend(const volatile int *depth) {
    volatile int deeper = *depth + 1;
    return deeper == bottom ? 0 : descend(&deeper) + deeper;
}

static void reach(const char *place) {
    if (!is("WHERE", place)) return;
    if (is("HOW", "pointer")) *nowhere = 1;
    if (is("HOW", "overflow")) descend(&(int){0});
    if (is("HOW", "abort")) abort();
    raise(is("HOW", "SIGBUS") ? SIGBUS : is("HOW", "SIGFPE") ? SIGFPE : SIGILL);
}

static bool is_late(const evecs_ctx *ctx) { return evecs_clock_of(ctx->world).tick >= 5; }

static void hear(evecs_ctx *ctx) {
    if (is_late(ctx)) reach("listener");
}

static void tick(evecs_ctx *ctx) {
    if (is_late(ctx)) reach("system");
}

static void spread(evecs_ctx *ctx) {
    if (!is_late(ctx)) return;
    reach("threads");
    if (!pthread_equal(pthread_self(), main_thread)) reach("worker");
    else if (is("WHERE", "worker")) sleep(30); // which leaves the other batches to a worker
}

static void populate(evecs_ctx *ctx) {
    evecs_id dust = evecs_lookup(ctx->world, "Dust");
    for (int i = 0; i < 100; i++) evecs_add(ctx->world, evecs_spawn(ctx->world), dust);
}

static json_t *migrate(evecs_world *world, json_t *old, void *place) {
    (void)world;
    reach(place);
    return json_incref(old);
}

static bool load(evecs_world *world, const evecs_mod *mod) {
    (void)mod;
    main_thread = pthread_self();
    reach("load");
    evecs_id dust =
        evecs_component(world, &(evecs_component_desc){.name = "Dust", .declaration = "size: i32"});
    if (is("VERSION", "2")) {
        evecs_migrate(world, &(evecs_migration_desc){dust, "2", migrate, "values"});
        evecs_migrate(world, &(evecs_migration_desc){0, "2", migrate, "migration"});
    }
    evecs_listen(world, &(evecs_listener_desc){.name = "hear", .match = "Poke", .run = hear});
    evecs_system(world, &(evecs_system_desc){.phase = EVECS_SETUP, .run = populate});
    evecs_system(world, &(evecs_system_desc){.name = "tick", .run = tick});
    return evecs_system(
        world,
        &(evecs_system_desc){.name = "spread", .match = "Dust", .parallel = true, .run = spread});
}

static void release(void) { reach("release"); }

EVECS_MOD(load, release);
