// Any bytes either fail to load, with one error and no change, or load. Then they can be saved and
// loaded again to the same JSON, and run on alike after that load and after a rollback.
#include "sample.h"
#include "tests/support/fuzzing.h"

#include <evecs/lua.h>

// A save may keep the mod from starting.
static void count_error(const evecs_error *error, void *count) {
    *(int *)count += error->status != EVECS_WARNING && !strstr(error->message, "hoard");
}

static void send_gem(evecs_ctx *ctx) {
    evecs_send(ctx->world, evecs_lookup(ctx->world, "Gem"), &(Gem){"sent", (int32_t)ctx->count});
}

static void read_gems(evecs_ctx *ctx) { evecs_read(ctx, evecs_lookup(ctx->world, "Gem")); }

static void add_rules(evecs_world *world) {
    const evecs_system_desc systems[] = {
        {"gems", "Changed(Gem)|Changed(Sample)", .run = send_gem},
        {"kept", "Changed(Keeper), Changed(Shiny)", .run = send_gem},
        {"read", .run = read_gems, .every = 3}};
    for (size_t i = 0; i < sizeof systems / sizeof *systems; i++) evecs_system(world, &systems[i]);
    evecs_listen(world, &(evecs_listener_desc){"timer", "Gem", .run = send_gem});
    evecs_lua_enable(world, NULL);
    require(!evecs_mods_load(world, MODS, NULL));
}

static char *saved(evecs_world *world) {
    char *text;
    require(!evecs_save_buffer(world, &text, NULL));
    return text;
}

// Frees both. They are NULL as JSON if a section is very deep.
static void require_alike(char *first, char *second) {
    json_t *a = json_loads(first, JSON_REJECT_DUPLICATES, NULL),
           *b = json_loads(second, JSON_REJECT_DUPLICATES, NULL);
    if (a ? !json_equal(a, b) : b != NULL) fprintf(stderr, "%s\n%s\n", first, second), abort();
    json_decref(a);
    json_decref(b);
    evecs_free(first);
    evecs_free(second);
}

static char *saved_later(evecs_world *world) {
    evecs_step(world, 3);
    return saved(world);
}

static void run_on(evecs_world *world) {
    evecs_copy *copy = NULL;
    char *first = saved(world), *of_copy, *warnings;
    require(!evecs_capture(world, &copy));
    require(!evecs_save_copy_buffer(copy, &of_copy, NULL, &warnings));
    require_alike(evecs_strdup(first), of_copy);
    evecs_free(warnings);

    char *later = saved_later(world);
    require(!evecs_restore(world, copy));
    require_alike(evecs_strdup(later), saved_later(world));
    evecs_copy_free(copy);

    require(!evecs_load_buffer(world, first, strlen(first)));
    require_alike(first, saved(world));
    require_alike(later, saved_later(world));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    int errors = 0;
    evecs_world *world = evecs_world_new(
        &(evecs_world_desc){.on_error = count_error, .user = &errors, .threads = 1});
    evecs_id sample = register_sample(world);
    add_rules(world);
    evecs_id witness = evecs_spawn_with(world, &(evecs_value){sample, &(Sample){.i32 = 7}}, 1);
    if (evecs_load_buffer(world, (const char *)data, size)) {
        const Sample *value = evecs_get(world, witness, sample);
        require(errors <= 1 && evecs_last_error(world).status != EVECS_OK);
        require(value && value->i32 == 7 && evecs_stats_of(world).entities == 1);
    } else {
        run_on(world);
        require(!errors);
    }
    evecs_world_free(world);
    return 0;
}
