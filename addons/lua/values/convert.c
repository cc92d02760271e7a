// Converting between Lua values and reflected C data. Tables are read raw, so no Lua code runs
// while a pointer into the world is held.
#include "addons/lua/values/values.h"

#include <evecs/containers.h>

NOINLINE void add_block(scratch *memory, size_t size) {
    lua_State *L = memory->L;
    memory->left = size > memory->taken / 2 ? size : memory->taken / 2;
    char *block = lua_newuserdatauv(L, memory->left + EVECS_MAX_ALIGNMENT, 1);
    if (memory->made) lua_getiuservalue(L, memory->slot, 1);
    else lua_pushvalue(L, memory->slot);
    lua_setiuservalue(L, -2, 1);
    if (memory->made) lua_setiuservalue(L, memory->slot, 1);
    else lua_replace(L, memory->slot);
    memory->next = block + -(uintptr_t)block % EVECS_MAX_ALIGNMENT;
    memory->taken += memory->left;
}

static inline void *take(scratch *memory, size_t size) {
    size_t padding = evecs_align_for((uintptr_t)memory->next, size) - (uintptr_t)memory->next;
    if (padding + size > memory->left) add_block(memory, size), padding = 0;
    memory->left -= padding + size;
    return (memory->next += padding + size) - size;
}

static void *duplicate(void *memory, const evecs_type *type, const void *data, size_t size) {
    (void)type;
    return memcpy(take(memory, size), data, size);
}

const char *evecs__lua_push_trail(lua_State *L, const trail *at) {
    if (!at->outer) return lua_pushstring(L, at->name);
    const char *outer = evecs__lua_push_trail(L, at->outer);
    const char *whole = at->name ? lua_pushfstring(L, "%s.%s", outer, at->name)
                                 : lua_pushfstring(L, "%s[%I]", outer, (lua_Integer)at->index + 1);
    lua_remove(L, -2);
    return whole;
}

// ---- From C to Lua.

// A copy's __index, so that a misspelt member is an error there too.
static int check_member(lua_State *L) {
    const evecs_component_info *now =
        evecs_component_of(world_of(L), (evecs_id)lua_tointeger(L, lua_upvalueindex(1)));
    if (now && now->type && !now->link) member_at(L, now->type, 2);
    return 0;
}

// It goes by the component, since a copy may be kept for longer than its layout lasts.
static void push_copy_metatable(lua_State *L, evecs_id component) {
    const void *key = (const void *)(uintptr_t)component; // NOLINT(performance-no-int-to-ptr)
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, key) != LUA_TNIL) return;
    lua_pop(L, 1);
    lua_createtable(L, 0, 1);
    lua_pushinteger(L, (lua_Integer)component);
    lua_pushcclosure(L, check_member, 1);
    lua_setfield(L, -2, "__index");
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, key);
}

void evecs__lua_push_copy(lua_State *L, const evecs_type *type, const void *data) {
    if (!evecs_is_compound(type)) {
        evecs__lua_push_scalar(L, type, data);
        return;
    }
    if (type->depth > 1) luaL_checkstack(L, LUA_MINSTACK, NULL);
    size_t count = evecs_part_count(type, data);
    bool named = type->kind == EVECS_STRUCT;
    lua_createtable(L, named ? 0 : (int)count, named ? (int)count : 0);
    for (size_t i = 0; i < count; i++) {
        evecs__lua_push_copy(L, evecs_part_type(type, i), evecs_part_at(type, data, i).value);
        if (named) {
            lua_setfield(L, -2, type->members[i].name);
        } else {
            fill_gap(L);
            lua_rawseti(L, -2, (lua_Integer)i + 1);
        }
    }
    if (!named) return;
    push_copy_metatable(L, type->component);
    lua_setmetatable(L, -2);
}

// ---- From Lua to C.

// With strings and lists of its own, since listeners edit an event's in place.
void evecs__lua_copy_to(scratch *memory, const evecs_type *type, void *data, const void *from) {
    memcpy(data, from, type->size);
    if (type->owns_memory) evecs_copy_owned(type, from, data, duplicate, memory);
}

static void set_default(scratch *memory, const evecs_type *type, void *data) {
    if (type->kind == EVECS_STRUCT) {
        const evecs_component_info *info = evecs_component_of(world_of(memory->L), type->component);
        evecs__lua_copy_to(memory, info->has_hooks ? info->type : type, data, info->default_value);
    } else if (type->kind == EVECS_ARRAY) {
        for (size_t i = 0; i < type->count; i++)
            set_default(memory, type->item, evecs_part_at(type, data, i).value);
    } else {
        memset(data, 0, type->size);
    }
}

static void fill_items(scratch *memory, int table, const evecs_type *type, void *data,
                       const trail *at) {
    lua_State *L = memory->L;
    size_t count = 0;
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) count++;
    spend(L, count / ITEMS_PER_STEP);
    if (type->kind == EVECS_ARRAY && count != type->count) evecs__lua_refuse(L, table, type, at);
    if (type->kind == EVECS_LIST_OF) {
        void *items = count ? take(memory, count * type->item->size) : NULL;
        *(evecs_list *)data = (evecs_list){items, (uint32_t)count, 0};
    }
    for (size_t i = 0; i < count; i++, lua_pop(L, 1)) {
        if (lua_rawgeti(L, table, (lua_Integer)i + 1) == LUA_TNIL)
            evecs__lua_refuse(L, table, type, at);
        void *item = evecs_part_at(type, data, i).value;
        if (type->kind == EVECS_LIST_OF) set_default(memory, type->item, item);
        evecs__lua_fill(memory, lua_gettop(L), type->item, item, &(trail){at, NULL, i});
    }
}

static bool same_type(const evecs_type *a, const evecs_type *b) {
    if (a->kind != b->kind || a->count != b->count) return false;
    for (uint32_t i = 0; a->kind == EVECS_ENUM && i < a->count; i++)
        if (strcmp(a->labels[i], b->labels[i]) != 0) return false;
    if (a->kind == EVECS_STRUCT) return a->component == b->component;
    return !evecs_is_compound(a) || same_type(a->item, b->item);
}

static void fill_from_copy(scratch *memory, field source, const evecs_type *type, void *data,
                           const trail *at) {
    evecs__lua_push_copy(memory->L, source.type, source.data);
    evecs__lua_fill(memory, lua_gettop(memory->L), type, data, at);
    lua_pop(memory->L, 1);
}

static inline void fill_members(scratch *memory, int table, const evecs_type *type, char *data,
                                const trail *at) {
    lua_State *L = memory->L;
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
        const evecs_member *member = member_at(L, type, -2);
        if (!evecs__lua_store_scalar(L, -1, member->type, data + member->offset))
            evecs__lua_fill(memory, lua_gettop(L), member->type, data + member->offset,
                            &(trail){at, member->name, 0});
    }
}

void evecs__lua_fill(scratch *memory, int index, const evecs_type *type, void *data,
                     const trail *at) {
    lua_State *L = memory->L;
    if (type->kind == EVECS_STRING) {
        size_t length = 0;
        const char *text =
            lua_type(L, index) == LUA_TSTRING ? lua_tolstring(L, index, &length) : NULL;
        if (!text || (!type->counted && strlen(text) != length))
            evecs__lua_refuse(L, index, type, at);
        evecs_put_text(type, data, duplicate(memory, type, text, length + 1), length);
    } else if (!evecs_is_compound(type)) {
        if (!evecs__lua_store_scalar(L, index, type, data)) evecs__lua_refuse(L, index, type, at);
    } else if (lua_istable(L, index)) {
        if (type->depth > 1) luaL_checkstack(L, LUA_MINSTACK, NULL);
        if (type->item) fill_items(memory, index, type, data, at);
        else fill_members(memory, index, type, data, at);
    } else {
        field source = evecs__lua_handle_data(L, index);
        if (!source.type || !same_type(source.type, type)) evecs__lua_refuse(L, index, type, at);
        if (lie_alike(source.type, type))
            evecs__lua_copy_to(memory, source.type, data, source.data);
        else fill_from_copy(memory, source, type, data, at);
        memory->saw_handle = true;
    }
}

void *evecs__lua_convert(scratch *memory, int index, const evecs_type *type, const trail *at) {
    void *data = take(memory, type->size);
    set_default(memory, type, data);
    if (index) evecs__lua_fill(memory, index, type, data, at);
    // The engine takes a string that comes alone in the C form, which has no length.
    if (type->counted && strlen(evecs_text_at(type, data)) != evecs_length_at(type, data))
        evecs__lua_refuse(memory->L, index, type, at);
    return data;
}

evecs_value evecs__lua_flat_value(scratch *memory, int index, const evecs_component_info *component,
                                  evecs_id prefab) {
    lua_State *L = memory->L;
    const evecs_type *type = component->type;
    if (component->link && lua_isinteger(L, index)) {
        evecs_id *to = take(memory, sizeof *to);
        *to = (evecs_id)lua_tointeger(L, index);
        return (evecs_value){component->id, to};
    }
    int given = lua_type(L, index);
    bool wants_default = given <= LUA_TNIL || (given == LUA_TBOOLEAN && lua_toboolean(L, index));
    evecs_value value = {component->id, NULL};
    spend(L, component->size / BYTES_PER_STEP);
    if (type) {
        value.data = take(memory, type->size);
        const void *base =
            prefab && !wants_default ? evecs_get(world_of(L), prefab, component->id) : NULL;
        evecs__lua_copy_to(memory, type, value.data, base ? base : component->default_value);
        if (!wants_default || component->link)
            evecs__lua_fill(memory, index, evecs_flat_type(type), value.data,
                            &(trail){NULL, component->name, 0});
    } else if (!wants_default) {
        lua_pushnil(L);
        if (given != LUA_TTABLE || lua_next(L, index))
            evecs__lua_raise(L, "%s has no members, so its value is true", component->name);
    }
    return value;
}

static int free_made(lua_State *L) {
    void ***made = lua_touserdata(L, 1);
    for (size_t i = 0; i < arrlenu(*made); i++) evecs_value_free((*made)[i]);
    arrfree(*made);
    return 0;
}

// The slot is closed however the C function ends.
static void hold_made_values(scratch *memory) {
    static const luaL_Reg methods[] = {{"__close", free_made}, {"__gc", free_made}, {0}};
    lua_State *L = memory->L;
    void ***made = lua_newuserdatauv(L, sizeof *made, 1);
    *made = NULL;
    evecs__lua_set_methods(L, "hooked values", methods);
    lua_pushvalue(L, memory->slot);
    lua_setiuservalue(L, -2, 1);
    lua_replace(L, memory->slot);
    lua_toclose(L, memory->slot);
    memory->made = made;
}

// What the members do not show comes from the handle that was given, or else from the prefab.
void *evecs__lua_unflatten(scratch *memory, int index, const evecs_component_info *component,
                           evecs_id prefab, void *flat) {
    if (!flat || !component->has_hooks) return flat;
    lua_State *L = memory->L;
    if (!memory->made) hold_made_values(memory);
    field given = evecs__lua_handle_data(L, index);
    const void *base = given.type == component->type ? given.data
                       : lua_istable(L, index)       ? evecs_get(world_of(L), prefab, component->id)
                                                     : NULL;
    void *value = evecs_unflatten(component, flat, base);
    if (!value) evecs__lua_raise(L, "the hooks of %s have refused this value", component->name);
    arrput(*memory->made, value);
    return value;
}

evecs_value evecs__lua_value(scratch *memory, int index, const evecs_component_info *component,
                             evecs_id prefab) {
    evecs_value value = evecs__lua_flat_value(memory, index, component, prefab);
    if (component->has_hooks)
        value.data = evecs__lua_unflatten(memory, index, component, prefab, value.data);
    return value;
}

// Most fires have one component besides the built-in ones, whose ids are the same in every world.
static bool comes_before(lua_State *L, evecs_id a, evecs_id b) {
    if (a <= EVECS_LAST_BUILT_IN || b <= EVECS_LAST_BUILT_IN) return a < b;
    return evecs_comes_before(world_of(L), a, b);
}

evecs_value *evecs__lua_values(scratch *memory, int table, const char *const *options,
                               evecs_id prefab, size_t *count) {
    lua_State *L = memory->L;
    script *self = script_of(L);
    follow_names(self);
    size_t capacity = 8, used = 0;
    evecs_value *values = take(memory, capacity * sizeof *values);
    int given = lua_gettop(L) + 2;
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1)) {
        const known_name *known = name_slot(self, options, lua_topointer(L, given - 1));
        if (!known->string && lua_type(L, given - 1) != LUA_TSTRING)
            evecs__lua_raise(L, "components go by name, as in {Shield = true, Health = {}}");
        const evecs_component_info *component =
            known->string ? known->meaning
                          : evecs__lua_learn_component(L, given - 1, options).meaning;
        memory->saw_option |= !component;
        if (!component || !lua_toboolean(L, given)) continue;
        evecs_value value = evecs__lua_value(memory, given, component, prefab);
        if (used == capacity) {
            capacity *= 2;
            values = memcpy(take(memory, capacity * sizeof *values), values, used * sizeof *values);
        }
        // A table's own order differs from run to run.
        size_t at = used++;
        for (; at > 0 && comes_before(L, value.component, values[at - 1].component); at--)
            values[at] = values[at - 1];
        if (at > 0 && values[at - 1].component == value.component)
            evecs__lua_raise(L, "%s is given twice, under two of its names", component->full_name);
        values[at] = value;
    }
    *count = used;
    return values;
}
