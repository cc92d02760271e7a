// The world's data as scripts see it: converted, or behind handles.
#pragma once

#include "addons/lua/runtime/runtime.h"

#define LOOKUP_HINT "; evecs.lookup(name) gives an id"

// ---- convert.c, scalars.c

// Memory that lasts while its slot on the Lua stack does.
typedef struct scratch {
    lua_State *L;
    int slot;
    char *next;
    size_t left, taken;
    _Alignas(EVECS_MAX_ALIGNMENT) char first[512];
} scratch;

void evecs__lua_scratch_open(lua_State *L, scratch *memory); // pushes the slot
void *evecs__lua_scratch_take(scratch *memory, size_t size);

// Where a value is, for errors: a component's or a member's name, or else an index from 0.
typedef struct trail {
    const struct trail *outer;
    const char *name;
    size_t index;
} trail;

// Pushes "Loot.drops[1].name", with indices counted from `base`.
const char *evecs__lua_push_trail(lua_State *L, const trail *at, int base);

static inline void push_id(lua_State *L, evecs_id id) {
    if (id) lua_pushinteger(L, (lua_Integer)id);
    else lua_pushnil(L);
}

// As an item, "no entity" is 0, because nil would end the list.
static inline void fill_gap(lua_State *L) {
    if (!lua_isnil(L, -1)) return;
    lua_pop(L, 1);
    lua_pushinteger(L, 0);
}

// These two take types that are not compound. The second is false if the Lua value does not fit,
// and takes no strings.
void evecs__lua_push_scalar(lua_State *L, const evecs_type *type, const void *data);
bool evecs__lua_store_scalar(lua_State *L, int index, const evecs_type *type, void *data);

NO_RETURN void evecs__lua_refuse(lua_State *L, int index, const evecs_type *type, const trail *at);

// Pushes the value as plain Lua data.
void evecs__lua_push_copy(lua_State *L, const evecs_type *type, const void *data);

// Overwrites the parts of `data` that the Lua value at `index` gives.
void evecs__lua_fill(scratch *memory, int index, const evecs_type *type, void *data,
                     const trail *at);

// The C form of a Lua value, with defaults for what it leaves out. It shares no memory.
void *evecs__lua_convert(scratch *memory, int index, const evecs_type *type, const trail *at);
evecs_value evecs__lua_value(scratch *memory, int index, const evecs_component_info *component);

// The components in a table like {Health = {points = 3}, Shield = true}, in the order in which they
// are registered. Keys in `options` are skipped. Members left out are those of `prefab`, if any.
evecs_value *evecs__lua_values(scratch *memory, int table, const char *const *options,
                               evecs_id prefab, size_t *count);

// ---- saved.c. `type` may be NULL, and need not fit: it only settles what JSON leaves open.

void evecs__lua_push_saved(lua_State *L, json_t *json, const evecs_type *type);

// Adds the plain data at `index` to the array `into`, which owns all that is made even if this
// raises.
void evecs__lua_append_saved(lua_State *L, int index, json_t *into, const trail *at);

// ---- handles.c

void evecs__lua_open_handles(lua_State *L);

// Pushes what a script sees of a component: a handle, a link's entity, or true. With no entity,
// it is a queued event.
void evecs__lua_push_component(lua_State *L, uint64_t serial, const field *root);

// The data behind the value at `index`. Its type is NULL if that is no component's handle.
field evecs__lua_handle_data(lua_State *L, int index);

// Replaces a component's handle on top of the stack with a copy of its data.
void evecs__lua_detach(lua_State *L);

// ---- context.c

int evecs__lua_index_context(lua_State *L, const invocation *of);

// ---- batches.c

void evecs__lua_open_batches(lua_State *L);
int evecs__lua_peek_queue(lua_State *L); // evecs.peek

// ctx:read, for the invocation of that ctx.
int evecs__lua_read_queue(lua_State *L, const invocation *owner);

// ---- outcomes.c

void evecs__lua_open_outcomes(lua_State *L);

// `given` are the components that the event was fired with.
void evecs__lua_push_outcome(lua_State *L, const evecs_outcome *outcome, const evecs_value *given,
                             size_t count);
