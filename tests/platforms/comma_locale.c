// A host whose locale has a decimal comma ticks Lua on one thread, and uses JSON on another.
#include <evecs/json.h>
#include <evecs/lua.h>
#include <evecs/threads.h>

#include <locale.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static atomic_bool ticked;

static void require(bool holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "failed: %s\n", what);
    exit(EXIT_FAILURE);
}

static void require_comma(void) {
    char text[8];
    snprintf(text, sizeof text, "%.1f", 1.5);
    require(strcmp(text, "1,5") == 0, "the host keeps its locale");
}

static void fail_on_error(const evecs_error *error, void *user) {
    (void)user;
    require(false, error->message);
}

static evecs_world *strict_world(void) {
    return evecs_world_new(&(evecs_world_desc){.on_error = fail_on_error});
}

// The mod checks how it reads and writes numbers.
static void tick_lua(void *unused) {
    (void)unused;
    evecs_world *world = strict_world();
    evecs_lua_enable(world, NULL);
    evecs_mods_load(world, NUMBERS, NULL);
    evecs_step(world, 300);
    evecs_world_free(world);
    require_comma();
    ticked = true;
}

static void use_json(evecs_world *world) {
    json_t *json = evecs_json_read_file(world, "comma_locale.json", 1 << 20);
    char *text = evecs_json_dump(json);
    require(strstr(text, "{\"host:Weight\":{\"kilos\":[1.5,0.25,2.0,1.5,"), text);
    evecs_free(text);
    json_decref(json);
    evecs_load(world, "comma_locale.json");
    require_comma();
}

int main(void) {
    require(setlocale(LC_ALL, "de-DE"), "there is a German locale");
    evecs_world *world = strict_world();
    evecs_id weight = evecs_component(
        world, &(evecs_component_desc){.name = "Weight", .declaration = "kilos: f64[300]"});
    double kilos[300];
    for (size_t i = 0; i < 300; i++) kilos[i] = i % 3 == 0 ? 1.5 : i % 3 == 1 ? 0.25 : 2;
    evecs_set(world, evecs_spawn(world), weight, kilos);

    evecs_thread *thread = evecs_thread_start(tick_lua, NULL);
    require(thread, "a thread starts");
    do {
        evecs_save(world, "comma_locale.json");
        for (int i = 0; i < 10; i++) use_json(world);
    } while (!ticked);
    evecs_thread_join(thread);
    evecs_world_free(world);
}
