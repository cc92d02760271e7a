#include "support.h"

#include "addons/system/disk.h"
#include <evecs/containers.h>

#include <unistd.h>

evecs_id SAMPLE;
evecs_json_pool pool;

static char *folder;
static json_t *documents;
static char **texts;

void begin_json_test(void) {
    folder = evecs__disk_make_scratch("json é");
    expect(folder && !chdir(folder));
    documents = json_array();
    SAMPLE = register_sample(world);
}

void end_json_test(void) {
    folder_listing *files = evecs__disk_list(".");
    for (const char *name; (name = evecs__disk_next(files));) expect(evecs__disk_remove(name));
    evecs__disk_close(files);
    expect(!chdir("..") && evecs__disk_remove(folder));
    evecs_free(folder);
    json_decref(documents);
    for (size_t i = 0; i < arrlenu(texts); i++) free(texts[i]);
    arrfree(texts);
    evecs_json_release(&pool);
}

void new_game(void) {
    open_game(NULL);
    SAMPLE = register_sample(world);
}

evecs_id declare(const char *name, const char *members) {
    return evecs_component(world, &(evecs_component_desc){.name = name, .declaration = members});
}

static char *until_the_end(char *text) {
    arrput(texts, text);
    return text;
}

static const char *swapped(char *text, char from, char to) {
    for (char *at = text; (at = strchr(at, from));) *at = to;
    return until_the_end(text);
}

json_t *parsed(const char *json) {
    json_t *value = json_loads(swapped(evecs_strdup(json), '\'', '"'), JSON_DECODE_ANY, NULL);
    expect(!json_array_append_new(documents, value));
    return value;
}

const char *text_from(json_t *stolen) {
    expect(stolen);
    const char *text = swapped(evecs_json_dump(stolen), '"', '\'');
    json_decref(stolen);
    return text;
}

const char *file_text(const char *path) {
    FILE *file = fopen(path, "rb");
    expect(file);
    char *text = NULL;
    size_t capacity = 0;
    expect(getdelim(&text, &capacity, '\0', file) > 0);
    fclose(file);
    return until_the_end(text);
}

const char *saved(void) {
    expect_ok(evecs_save(world, "world.json"));
    return file_text("world.json");
}

const char *saved_components(evecs_id entity) {
    json_t *save = json_loads(saved(), JSON_REJECT_DUPLICATES, NULL), *each, *found = NULL;
    size_t i;
    json_array_foreach(json_object_get(save, "entities"), i, each) {
        if (strtoull(json_string_value(json_object_get(each, "id")), NULL, 10) == entity)
            found = json_incref(json_object_get(each, "components"));
    }
    json_decref(save);
    return text_from(found);
}

void write_bytes(const char *path, const char *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    expect(file && fwrite(bytes, 1, size, file) == size && !fclose(file));
}

void write_json(const char *path, const char *json) {
    write_bytes(path, swapped(evecs_strdup(json), '\'', '"'), strlen(json));
}

evecs_status load_entities(const char *json) {
    write_json("world.json", text_of("{'evecs_save': 1, 'tick': 0, 'mods': [], 'setups': [], "
                                     "'free': [], 'entities': [\n%s\n]}",
                                     json));
    return evecs_load(world, "world.json");
}

void load_format_1(const char *path) {
    expect_ok(evecs_load(world, path));
    expect_error(EVECS_WARNING, "host:Sample: set aside 'curse' of entity 8589934594");
}

evecs_status decode(evecs_id component, const char *json, evecs_value *value) {
    return evecs_json_decode(world, component, parsed(json), NULL, &pool, value);
}

uint64_t next_random(uint64_t *state) {
    uint64_t mixed = *state += 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93U;
    return mixed ^ mixed >> 32;
}
