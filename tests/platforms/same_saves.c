// Usage: same_saves MODS NEW_SAVE [OLD_SAVE]
// Runs the mods for a hundred ticks beside a system of the host's, and saves.
#include <evecs/json.h>
#include <evecs/lua.h>

typedef struct Orbit {
    float x, y;
    double energy;
    char mark; // whose sign differs between processors
} Orbit;

// Each line would round differently as a fused multiply-add.
static void turn(evecs_ctx *ctx) {
    Orbit *orbits = evecs_field(ctx, Orbit, 0);
    for (Orbit *at = orbits; at < orbits + ctx->count; at++) {
        at->x = at->x - at->y * 0.37F;
        at->y = at->y + at->x * 0.37F;
        at->energy = at->energy * 0.9 + (double)at->x;
        at->mark = (char)((unsigned char)at->mark + 3);
    }
}

static void count_error(const evecs_error *error, void *errors) {
    fprintf(stderr, "%s\n", error->message);
    ++*(int *)errors;
}

static void ignore_print(const char *mod, const char *text, size_t length, void *user) {
    (void)mod, (void)text, (void)length, (void)user;
}

int main(int count, char **arguments) {
    if (count < 3) return 2;
    int errors = 0;
    evecs_world *world =
        evecs_world_new(&(evecs_world_desc){.on_error = count_error, .user = &errors});
    evecs_id orbit = evecs_component(
        world, &(evecs_component_desc){.name = "Orbit",
                                       .declaration = "x: f32, y: f32, energy: f64, mark: i8"});
    evecs_system(world, &(evecs_system_desc){.name = "turn", .match = "Orbit", .run = turn});
    evecs_lua_enable(world, &(evecs_lua_desc){.seed = 7, .print = ignore_print});
    evecs_mods_load(world, arguments[1], NULL);
    if (count > 3) evecs_load(world, arguments[3]);
    for (int i = 1; i <= 10; i++)
        evecs_set(world, evecs_spawn(world), orbit, &(Orbit){.x = 1 / (float)i});
    evecs_step(world, 100);
    evecs_save(world, arguments[2]);
    evecs_world_free(world);
    return errors > 0;
}
