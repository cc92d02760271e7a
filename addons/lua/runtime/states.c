// A Lua state for a script, and its memory.
#include "addons/lua/runtime/runtime.h"
#include <evecs/containers.h>

enum { SIZE_STEP = 8, FEWEST_SPARE_BYTES = 64 << 10 };

// Each block starts with an object's number, which stands in for its address wherever a script
// could see one.
typedef uint64_t block_header;

// Small blocks are made and dropped by the thousand, so a script keeps those that it has freed.
// It reuses them in that order, which keeps neighbours together for the collector.
static inline size_t class_of(size_t size) { return (size + sizeof(block_header) - 1) / SIZE_STEP; }

static inline size_t bytes_for(size_t size) { return (class_of(size) + 1) * SIZE_STEP; }

static inline void release(script *self, void *block, size_t size) {
    self->memory -= size;
    void **header = (void **)((block_header *)block - 1);
    size_t class = class_of(size);
    if (class >= SPARE_CLASSES || self->spare_bytes > self->memory + FEWEST_SPARE_BYTES) {
        evecs_free(header);
        return;
    }
    *header = NULL;
    *(self->spare[class] ? self->last_spare[class] : &self->spare[class]) = header;
    self->last_spare[class] = header;
    self->spare_bytes += bytes_for(size);
}

static inline void *hand_out(script *self, block_header *header, size_t type, size_t size) {
    if (type == LUA_TTABLE || type == LUA_TFUNCTION || type == LUA_TTHREAD)
        *header = ++self->objects;
    self->memory += size;
    self->runtime->steps -= (int64_t)(size / BYTES_PER_STEP);
    return header + 1;
}

NOINLINE void *resize(script *self, void *block, size_t old_size, size_t size) {
    size_t held = block ? old_size : 0, limit = self->runtime->desc.memory_limit;
    size_t room = limit > self->memory ? limit - self->memory : 0;
    if (size > held && size - held > room && !self->unlimited) {
        self->runtime->steps -= (int64_t)(self->memory / BYTES_PER_STEP); // Lua now collects all
        return NULL;
    }
    block_header *header = block ? (block_header *)block - 1 : NULL;
    header = (self->unlimited ? evecs_realloc : evecs_try_realloc)(header, bytes_for(size));
    if (!header) return NULL;
    self->memory -= held;
    return hand_out(self, header, block ? LUA_TNIL : old_size, size);
}

// For a new block, `old_size` is the type of the object.
static void *allocate(void *user, void *block, size_t old_size, size_t size) {
    script *self = user;
    if (size == 0) {
        if (block) release(self, block, old_size);
        return NULL;
    }
    void **spare = !block && class_of(size) < SPARE_CLASSES ? self->spare[class_of(size)] : NULL;
    if (!spare || self->memory + size > self->runtime->desc.memory_limit)
        return resize(self, block, old_size, size);
    self->spare[class_of(size)] = *spare;
    EVECS_PREFETCH(*spare, 1);
    self->spare_bytes -= bytes_for(size);
    return hand_out(self, (block_header *)spare, old_size, size);
}

void evecs__lua_close_state(script *self) {
    lua_close(self->L);
    for (size_t i = 0; i < SPARE_CLASSES; i++) evecs__lua_free_blocks(self->spare[i]);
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

record *evecs__lua_record(runtime *shared, const char *mod) {
    if (!shared->records) sh_new_strdup(shared->records);
    ptrdiff_t found = shfind(shared->records, mod);
    if (found >= 0) return shared->records[found].value;
    record *made = evecs_zalloc(sizeof *made);
    shput(shared->records, mod, made);
    return made;
}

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
    self->random.world_seed = ~self->runtime->seed; // so that its first errand takes that
    evecs__lua_open_calls(self->L);
    return self;
}

const evecs_mod *evecs_lua_mod(lua_State *lua) {
    const script *self = script_of(lua);
    return self->test ? evecs_mods_running(self->world, self->name) : self->mod;
}

void *evecs_lua_user(lua_State *lua) { return script_of(lua)->runtime->desc.user; }
