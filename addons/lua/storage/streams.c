// The state of random draws that belongs to the world, and its section of a save:
//
//   "random": {"seed": "7", "mods": {"dice": {"seed": "...", "state": "...", "moment": "11"}}}
#include "addons/lua/storage/storage.h"

#include <inttypes.h>

static json_t *digits(uint64_t number) { return json_sprintf("%" PRIu64, number); }

static json_t *describe_stream(const record *of, uint64_t copy) {
    (void)copy;
    if (!of->draws) return NULL;
    return json_pack("{so,so,so}", "seed", digits(of->seed), "state", digits(of->state), "moment",
                     digits(of->moment));
}

static json_t *save_section(evecs_world *world, void *user) {
    (void)user;
    runtime *shared = evecs__lua_runtime(world);
    if (!shared) return NULL;
    return json_pack("{so,so}", "seed", digits(shared->seed), "mods",
                     evecs__lua_by_mod(shared, describe_stream, 0));
}

static bool read_number(const json_t *object, const char *key, uint64_t *number) {
    const char *text = json_string_value(json_object_get(object, key));
    return text && read_digits(text, number);
}

static bool read_stream(const json_t *json, record *into) {
    return read_number(json, "seed", &into->seed) && read_number(json, "state", &into->state) &&
           read_number(json, "moment", &into->moment);
}

static const char *check_section(const json_t *section) {
    if (!read_number(section, "seed", &(uint64_t){0})) return "\"seed\" must be a string of digits";
    json_t *mods = json_object_get(section, "mods"), *each;
    if (!json_is_object(mods)) return "\"mods\" must be an object";
    const char *mod;
    json_object_foreach(mods, mod, each) {
        if (!read_stream(each, &(record){0}))
            return "each mod needs \"seed\", \"state\" and \"moment\", as strings of digits";
    }
    return NULL;
}

// What mods drew while they loaded came from the seed, so another one restarts them.
static bool restore_section(evecs_world *world, const json_t *section, void *user) {
    (void)user;
    runtime *shared = evecs__lua_runtime(world);
    if (!shared) return false;
    uint64_t running_seed = shared->seed;
    if (!read_number(section, "seed", &shared->seed)) shared->seed = shared->desc.seed;
    for (size_t i = 0; i < shlenu(shared->records); i++) shared->records[i].value->draws = false;
    const char *mod;
    json_t *each;
    json_object_foreach(json_object_get(section, "mods"), mod, each) {
        record *restored = evecs__lua_record(shared, mod);
        restored->draws = read_stream(each, restored);
    }
    return shared->seed != running_seed && shared->has_drawn;
}

const evecs_save_section evecs__lua_random_section = {"random", save_section, check_section,
                                                      .restore = restore_section};
