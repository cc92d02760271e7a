// The state of random draws that belongs to the world, and its section of a save:
//
//   "random": {"seed": "7", "mods": {"dice": {"seed": "...", "state": "...", "moment": "11"}}}
#include "script.h"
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
    const char *const *former = evecs_mod_named(self->world, self->mod->name).formerly;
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
    play_stream *found = stream_named(self->runtime, self->mod->name);
    if (found) return found;
    found = take_former_stream(self);
    if (!found) {
        found = evecs_zalloc(sizeof *found);
        found->seed = seed;
    }
    add_stream(self->runtime, self->mod->name, found);
    return found;
}

void evecs__lua_free_streams(runtime *shared) {
    for (size_t i = 0; i < shlenu(shared->play_streams); i++) free(shared->play_streams[i].value);
    shfree(shared->play_streams);
}
