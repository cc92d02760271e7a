// The world's data as scripts see it: converted, or behind handles.
#pragma once

#include "addons/lua/runtime/runtime.h"
#include "addons/lua/values/pointers.h"

#define LOOKUP_HINT "; evecs.lookup(name) gives an id"

// convert.c, scalars.c

// Memory that lasts while its slot on the Lua stack does.
typedef struct scratch {
    lua_State *L;
    int slot;
    char *next;
    size_t left, taken;
    bool saw_handle, saw_option; // in what was converted
    void ***made;                // values with hooks, which go as the C function returns
    char first[512];
} scratch;

// Pushes the slot.
static inline void open_scratch(lua_State *L, scratch *memory) {
    lua_pushnil(L);
    memory->L = L;
    memory->slot = lua_gettop(L);
    memory->next = memory->first;
    memory->made = NULL;
    memory->saw_handle = memory->saw_option = false;
    memory->left = memory->taken = sizeof memory->first;
}

// Where a value is, for errors: a component's or a member's name, or else an index from 0.
typedef struct trail {
    const struct trail *outer;
    const char *name;
    size_t index;
} trail;

static inline trail step_into(const trail *outer, const evecs_type *type, size_t index) {
    return (trail){outer, type->item ? NULL : type->members[index].name, index};
}

// Of two that are the same to a script: a container takes other room than the C form does.
static inline bool lie_alike(const evecs_type *a, const evecs_type *b) {
    return a->size == b->size && (!a->item || lie_alike(a->item, b->item));
}

// Pushes "Loot.drops[1].name".
const char *evecs__lua_push_trail(lua_State *L, const trail *at);

static inline void push_id(lua_State *L, evecs_id id) {
    if (id >= EVECS_WORLD_ENTITY) lua_pushinteger(L, (lua_Integer)id);
    else evecs_lua_push_id(L, id); // none, or a component
}

// As an item, "no entity" is 0, because nil would end the list.
static inline void fill_gap(lua_State *L) {
    if (!lua_isnil(L, -1)) return;
    lua_pop(L, 1);
    lua_pushinteger(L, 0);
}

// The first takes no compound type. The second is false for those and for strings, and if the Lua
// value does not fit.
void evecs__lua_push_scalar(lua_State *L, const evecs_type *type, const void *data);
bool evecs__lua_store_scalar(lua_State *L, int index, const evecs_type *type, void *data);

NO_RETURN void evecs__lua_refuse(lua_State *L, int index, const evecs_type *type, const trail *at);

// Pushes the value as plain Lua data.
void evecs__lua_push_copy(lua_State *L, const evecs_type *type, const void *data);

// `from` has that type, and `data` gets its flat one. The next two take flat types.
void evecs__lua_copy_to(scratch *memory, const evecs_type *type, void *data, const void *from);

// Overwrites the parts of `data` that the Lua value at `index` gives.
void evecs__lua_fill(scratch *memory, int index, const evecs_type *type, void *data,
                     const trail *at);

// The C form of a Lua value, or for 0 of none, with defaults for what it leaves out. It shares no
// memory.
void *evecs__lua_convert(scratch *memory, int index, const evecs_type *type, const trail *at);

// The same for a component. Members that a table leaves out are those of `prefab`, if any.
evecs_value evecs__lua_value(scratch *memory, int index, const evecs_component_info *component,
                             evecs_id prefab);

// Its two steps: the flat form, and from that the value.
evecs_value evecs__lua_flat_value(scratch *memory, int index, const evecs_component_info *component,
                                  evecs_id prefab);
void *evecs__lua_unflatten(scratch *memory, int index, const evecs_component_info *component,
                           evecs_id prefab, void *flat);

// All in a table like {Health = {points = 3}, Shield = true}, in the order in which they are
// registered. Keys in `options`, which is static, are skipped.
evecs_value *evecs__lua_values(scratch *memory, int table, const char *const *options,
                               evecs_id prefab, size_t *count);

// saved.c. `type` may be NULL, and need not fit: it only settles what JSON leaves open.

// A string that JSON cannot hold is written as two hex digits for each byte.
bool evecs__lua_is_hex(const char *text);
void evecs__lua_push_bytes(lua_State *L, const char *hex);

void evecs__lua_push_saved(lua_State *L, json_t *json, const evecs_type *type);

// Adds the plain data at `index` to the array `into`, which owns all that is made even if this
// raises.
void evecs__lua_append_saved(lua_State *L, int index, json_t *into, const trail *at);

// handles.c
void evecs__lua_open_handles(lua_State *L);

// Pushes what a script sees of a component: a handle, a link's entity, or true.
static inline void push_component(lua_State *L, invocation *owner, field value) {
    if (!value.type) {
        lua_pushboolean(L, true);
    } else if (value.type->kind != EVECS_STRUCT) {
        evecs__lua_push_scalar(L, value.type, value.data);
    } else {
        if (owner->unheld) value.data = NULL;
        view *found = component_view(script_of(L)->views, value, &owner->views);
        found->swapped = NULL;
        push_handle(L, found->handle);
    }
}

// The view of the value at `index`, or NULL if that is no component's handle nor a part's.
view *evecs__lua_view_at(lua_State *L, int index);

// Where a view leads now. If nowhere, the first has no data, and the second raises.
field evecs__lua_find_value(const script *self, const view *seen);
field evecs__lua_value_of(lua_State *L, const view *seen);

typedef trail trails[EVECS_MAX_TYPE_DEPTH + 2];

// Fills `steps` from the first on, and returns the last. `top` gets the view that is no part.
trail *evecs__lua_trail_to(lua_State *L, view *seen, trail *steps, view **top);

// The data behind the value at `index`. Its type is NULL if that is no such handle.
field evecs__lua_handle_data(lua_State *L, int index);

// writes.c. `value` is on the stack.
void evecs__lua_assign(lua_State *L, view *whole, size_t index, int value);
void evecs__lua_assign_item(lua_State *L, view *list, lua_Integer number, int value);
void evecs__lua_resize(lua_State *L, view *list, lua_Integer count, int appended); // or 0

// moves.c: a handle stays with its value, as a table would.

// Makes `data` a flat copy of `from`, which it may be, with strings and lists that last as long as
// `owner` shows them.
void evecs__lua_own(view *owner, const evecs_type *type, void *data, const void *from);

// Before a place is overwritten or dropped, and after `value` has been assigned to it.
void evecs__lua_vacate(lua_State *L, part_of place);
void evecs__lua_occupy(lua_State *L, part_of place, const evecs_type *type, int value);

// Both, before evecs.set. It may change `data`, which `memory` has made of `value`.
void evecs__lua_replace_component(scratch *memory, field old, int value, void *data);

// context.c
int evecs__lua_index_context(lua_State *L, const invocation *of);

// batches.c

// The queued events of the component at `key`: all, or those that its system has not read.
int evecs__lua_push_batch(lua_State *L, int key, const invocation *owner, bool unread);

// outcomes.c

// `given` are the components that the event was fired with.
void evecs__lua_push_outcome(lua_State *L, const evecs_outcome *outcome, const evecs_value *given,
                             size_t count);
