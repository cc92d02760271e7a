// Saves a world, and loads it into a newer version of the game.
#include <evecs/json.h>
#include <stdlib.h>

static evecs_id declare(evecs_world *world, const char *name, const char *members) {
    return evecs_component(world, &(evecs_component_desc){.name = name, .declaration = members});
}

static void print_file(const char *path) {
    FILE *file = fopen(path, "r");
    for (int byte; file && (byte = getc(file)) != EOF;) putchar(byte);
    if (file) fclose(file);
}

static void update_and_print(evecs_world *world, evecs_id knight, evecs_id health) {
    json_t *change = json_pack("{s:i}", "shield", 5);
    evecs_json_pool pool = {0};
    evecs_value value;
    if (!evecs_json_decode(world, health, change, evecs_get(world, knight, health), &pool, &value))
        evecs_set(world, knight, health, value.data);
    evecs_json_release(&pool);
    json_decref(change);

    json_t *json = evecs_json_entity(world, knight);
    char *text = evecs_json_dump(json);
    puts(text);
    evecs_free(text);
    json_decref(json);
}

int main(void) {
    evecs_world *world = evecs_world_new(NULL);
    evecs_id health = declare(world, "Health", "points: i32");
    evecs_id knight = evecs_spawn_with(world, &(evecs_value){health, &(int32_t){30}}, 1);
    evecs_set_name(world, knight, "knight");
    evecs_set_link(world, evecs_spawn(world), EVECS_PARENT, knight);
    if (evecs_save(world, "world.json")) return EXIT_FAILURE;
    evecs_world_free(world);

    // A newer version of the game, in which Health has another member.
    world = evecs_world_new(NULL);
    health = declare(world, "Health", "shield: i32, points: i32");
    if (evecs_load(world, "world.json")) return EXIT_FAILURE;

    print_file("world.json");
    update_and_print(world, knight, health);
    evecs_world_free(world);
    return EXIT_SUCCESS;
}
