// The state of random draws that belongs to the world, and its section of a save:
//
//   "random": {"seed": "7", "mods": {"dice": {"seed": "...", "state": "...", "moment": "11"}}}
#include "addons/lua/runtime/runtime.h"
#include <evecs/containers.h>

#include <inttypes.h>

static void add_stream(runtime *shared, const char *mod, play_stream *added) {
    if (!shared->play_streams) sh_new_strdup(shared->play_streams);
    shput(shared->play_streams, mod, added);
}

static play_stream *stream_named(const runtime *shared, const char *mod) {
    ptrdiff_t found = shfind(shared->play_streams, mod);
    return found < 0 ? NULL : shared->play_streams[found].value;
}

static play_stream *take_former_stream(const script *self) {
    const char *const *former = evecs_mod_named(self->world, self->name).formerly;
    for (; former && *former; former++) {
        play_stream *found = stream_named(self->runtime, *former);
        if (!found || evecs_mod_named(self->world, *former).name) continue;
        (void)shdel(self->runtime->play_streams, *former);
        return found;
    }
    return NULL;
}

// Only a draw makes or moves one, since a live world and a restarted one draw alike.
play_stream *evecs__lua_play_stream(const script *self, uint64_t seed) {
    play_stream *found = stream_named(self->runtime, self->name);
    if (found) return found;
    found = take_former_stream(self);
    if (!found) {
        found = evecs_zalloc(sizeof *found);
        found->seed = seed;
    }
    add_stream(self->runtime, self->name, found);
    return found;
}

void evecs__lua_free_streams(runtime *shared) {
    for (size_t i = 0; i < shlenu(shared->play_streams); i++) free(shared->play_streams[i].value);
    shfree(shared->play_streams);
}

static json_t *digits(uint64_t number) { return json_sprintf("%" PRIu64, number); }

static json_t *save_section(evecs_world *world, void *user) {
    (void)user;
    const runtime *shared = evecs__lua_runtime(world);
    if (!shared) return NULL;
    json_t *mods = json_object();
    for (size_t i = 0; i < shlenu(shared->play_streams); i++) {
        const play_stream *each = shared->play_streams[i].value;
        json_object_set_new(mods, shared->play_streams[i].key,
                            json_pack("{so,so,so}", "seed", digits(each->seed), "state",
                                      digits(each->state), "moment", digits(each->moment)));
    }
    return json_pack("{so,so}", "seed", digits(shared->seed), "mods", mods);
}

static bool read_number(const json_t *object, const char *key, uint64_t *number) {
    const char *text = json_string_value(json_object_get(object, key));
    return text && read_digits(text, number);
}

static bool read_stream(const json_t *json, play_stream *into) {
    return read_number(json, "seed", &into->seed) && read_number(json, "state", &into->state) &&
           read_number(json, "moment", &into->moment);
}

static const char *check_section(const json_t *section) {
    if (!read_number(section, "seed", &(uint64_t){0})) return "\"seed\" must be a string of digits";
    json_t *mods = json_object_get(section, "mods"), *each;
    if (!json_is_object(mods)) return "\"mods\" must be an object";
    const char *mod;
    json_object_foreach(mods, mod, each) {
        if (!read_stream(each, &(play_stream){0}))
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
    evecs__lua_free_streams(shared);
    const char *mod;
    json_t *each;
    json_object_foreach(json_object_get(section, "mods"), mod, each) {
        play_stream *restored = evecs_zalloc(sizeof *restored);
        read_stream(each, restored);
        add_stream(shared, mod, restored);
    }
    return shared->seed != running_seed && shared->has_drawn;
}

static bool drop_absent(evecs_world *world, const char *mod, void *user) {
    (void)user;
    runtime *shared = evecs__lua_runtime(world);
    bool any = false;
    for (size_t i = shared ? shlenu(shared->play_streams) : 0; i--;) {
        const char *name = shared->play_streams[i].key;
        if ((mod && strcmp(mod, name) != 0) || evecs_mod_named(world, name).name) continue;
        free(shared->play_streams[i].value);
        (void)shdel(shared->play_streams, name);
        any = true;
    }
    return any;
}

evecs_status evecs__lua_save_streams(evecs_world *world) {
    return evecs_add_save_section(world, &(evecs_save_section){.key = "random",
                                                               .save = save_section,
                                                               .check = check_section,
                                                               .restore = restore_section,
                                                               .drop = drop_absent});
}
