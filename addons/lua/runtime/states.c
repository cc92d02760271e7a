// A Lua state for a script, and its memory.
#include "addons/lua/runtime/runtime.h"
#include <evecs/containers.h>

// Each block starts with an object's number, which stands in for its address wherever a script
// could see one.
typedef uint64_t block_header;

static void *allocate(void *user, void *block, size_t old_size, size_t size) {
    script *self = user;
    block_header *header = block ? (block_header *)block - 1 : NULL;
    size_t held = block ? old_size : 0;
    if (size == 0) {
        self->memory -= held;
        free(header);
        return NULL;
    }
    runtime *shared = self->runtime;
    size_t limit = shared->desc.memory_limit,
           room = limit > self->memory ? limit - self->memory : 0;
    if (size > held && size - held > room && !self->unlimited) {
        shared->steps -= (int64_t)(self->memory / BYTES_PER_STEP); // Lua now collects everything
        return NULL;
    }
    if (self->unlimited) header = evecs_realloc(header, sizeof *header + size);
    else header = block ? realloc(header, sizeof *header + size) : malloc(sizeof *header + size);
    if (!header) return NULL;
    // For a new block, `old_size` is the type of the object.
    if (!block && (old_size == LUA_TTABLE || old_size == LUA_TFUNCTION || old_size == LUA_TTHREAD))
        *header = ++self->objects;
    self->memory += size - held;
    shared->steps -= (int64_t)(size / BYTES_PER_STEP);
    return header + 1;
}

uint64_t evecs__lua_object_number(lua_State *L, int index) {
    int type = lua_type(L, index);
    if (lua_iscfunction(L, index)) {
        if (!lua_getupvalue(L, index, 1)) return 0; // a bare pointer to code
        lua_pop(L, 1);
    }
    if (type != LUA_TTABLE && type != LUA_TFUNCTION && type != LUA_TTHREAD) return 0;
    const void *block =
        type == LUA_TTHREAD ? lua_getextraspace(lua_tothread(L, index)) : lua_topointer(L, index);
    return ((const block_header *)block)[-1];
}

void evecs__lua_renumber_table(lua_State *L, int index) {
    ((block_header *)lua_topointer(L, index))[-1] = ++script_of(L)->objects;
}

runtime *evecs__lua_runtime(const evecs_world *world) { return evecs_addon_get(world, ADDON_KEY); }

script *evecs__lua_script_new(const evecs_mod *mod) {
    script *self = evecs_zalloc(sizeof *self);
    // No address has the top bit, so a host's light userdata is never taken for a handle.
    *self = (script){.world = mod->world,
                     .runtime = evecs__lua_runtime(mod->world),
                     .mod = mod,
                     .name = mod->name,
                     .serial = UINT64_C(1) << 63,
                     .unlimited = true};
    self->runtime->users++;
    self->views = &self->runtime->views;
    self->L = lua_newstate(allocate, self);
    self->unlimited = false;
    *(script **)lua_getextraspace(self->L) = self;
    evecs__lua_forget_names(self);
    evecs__lua_take_seed(self);
    evecs__lua_open_calls(self->L);
    return self;
}

const evecs_mod *evecs_lua_mod(lua_State *lua) {
    const script *self = script_of(lua);
    return self->test ? evecs_mods_running(self->world, self->name) : self->mod;
}

void *evecs_lua_user(lua_State *lua) { return script_of(lua)->runtime->desc.user; }
