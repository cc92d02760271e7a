// Components as Lua objects over the real data: following a handle, and its metamethods.
//
// A part's view holds its place in the whole, never a pointer into a list. A component's own
// address is good for as long as the handle's invocation runs.
#include "addons/lua/values/values.h"

INLINE field part_value(const script *self, const view *part) {
    const view *outer = view_of(self->views, part->whole);
    field whole = outer && outer->value.data ? outer->value : evecs__lua_find_value(self, outer);
    if (!whole.data || part->index >= evecs_part_count(whole.type, whole.data)) return (field){0};
    evecs_part found = evecs_part_at(whole.type, whole.data, part->index);
    return (field){found.value, found.type, whole.entity};
}

field evecs__lua_find_value(const script *self, const view *seen) {
    if (seen && seen->whole) return part_value(self, seen);
    field value = seen ? seen->value : (field){0};
    const evecs_component_info *now =
        value.data || !seen ? NULL : evecs_component_of(self->world, value.type->component);
    if (now && now->type == value.type) value.data = evecs_get(self->world, value.entity, now->id);
    return value;
}

static const char *push_view_name(lua_State *L, const view *seen) {
    trails steps;
    return evecs__lua_push_trail(L, evecs__lua_trail_to(L, (view *)seen, steps, &(view *){0}));
}

field evecs__lua_value_of(lua_State *L, const view *seen) {
    field value = evecs__lua_find_value(script_of(L), seen);
    if (value.data) return value;
    if (!seen->whole) evecs__lua_raise(L, "this handle's entity no longer has that component");
    const view *whole = view_of(script_of(L)->views, seen->whole);
    if (!whole) evecs__lua_invocation_of(L, seen->whole); // raises
    evecs__lua_value_of(L, whole);
    evecs__lua_raise(L, "%s no longer has an item %d", push_view_name(L, whole),
                     (int)seen->index + 1);
}

trail *evecs__lua_trail_to(lua_State *L, view *seen, trail *steps, view **top) {
    const script *self = script_of(L);
    view *whole = seen->whole ? view_of(self->views, seen->whole) : NULL;
    if (!whole) {
        const evecs_component_info *of =
            evecs_component_of(self->world, seen->value.type->component);
        *steps = (trail){NULL, of ? of->name : "the list", 0};
        *top = seen;
        return steps;
    }
    trail *outer = evecs__lua_trail_to(L, whole, steps, top);
    outer[1] = step_into(outer, whole->value.type, seen->index);
    return outer + 1;
}

// NULL for ctx.
static view *view_for(lua_State *L, uint64_t handle) {
    view_table *views = script_of(L)->views;
    view *seen = view_of(views, handle);
    if (seen) return seen;
    invocation *owner = evecs__lua_invocation_of(L, handle);
    size_t term = (size_t)(handle - owner->serial);
    if (term >= owner->count || !owner->fields[term].type) return NULL;
    return component_view(views, owner->fields[term], &owner->views);
}

view *evecs__lua_view_at(lua_State *L, int index) {
    return lua_islightuserdata(L, index) ? view_for(L, handle_at(L, index)) : NULL;
}

field evecs__lua_handle_data(lua_State *L, int index) {
    const view *seen = evecs__lua_view_at(L, index);
    return seen ? evecs__lua_value_of(L, seen) : (field){0};
}

// Returns 0, having pushed nothing, past the last.
static int push_part(lua_State *L, const view *whole, size_t index) {
    field value = evecs__lua_value_of(L, whole);
    if (index >= evecs_part_count(value.type, value.data)) return 0;
    evecs_part part = evecs_part_at(value.type, value.data, index);
    if (evecs_is_compound(part.type)) {
        part_of place = {whole->handle, (uint32_t)index};
        push_handle(L, part_view(script_of(L)->views, place, part.type)->handle);
    } else {
        evecs__lua_push_scalar(L, part.type, part.value);
        if (part.type->kind == EVECS_ENTITY && value.type->item) fill_gap(L);
    }
    return 1;
}

// list:append(item), or else list:resize(count).
static int change_list(lua_State *L, bool appends) {
    view *list = evecs__lua_view_at(L, 1);
    if (!list || !list->value.type->item)
        evecs__lua_raise(L, "call a list's methods with a colon: list:append(item)");
    luaL_checkany(L, 2);
    field value = evecs__lua_value_of(L, list);
    if (appends) evecs__lua_resize(L, list, evecs_part_count(value.type, value.data) + 1, 2);
    else evecs__lua_resize(L, list, luaL_checkinteger(L, 2), 0);
    return 0;
}

static int list_append(lua_State *L) { return change_list(L, true); }
static int list_resize(lua_State *L) { return change_list(L, false); }

// ---- Metamethods. Scripts cannot reach the metatable, so the first argument is always a handle.

static size_t member_index(lua_State *L, const view *whole) {
    const evecs_type *type = whole->value.type;
    return (size_t)(member_at(L, type, 2) - type->members);
}

static lua_Integer item_number(lua_State *L, const view *list) {
    int whole = false;
    lua_Integer number = lua_type(L, 2) == LUA_TNUMBER ? lua_tointegerx(L, 2, &whole) : 0;
    if (!whole)
        evecs__lua_raise(L, "%s is a list, and %s is no position in it", push_view_name(L, list),
                         evecs__lua_to_text(L, 2, NULL));
    return number;
}

static int push_list_method(lua_State *L) {
    const char *const *names =
        EVECS_NAMES("append", "resize", "insert", "remove", "sort", "concat");
    size_t method = evecs__lua_key_among(L, 2, names);
    if (!names[method]) evecs__lua_choice(L, 2, "list method", EVECS_NAMES("append", "resize"));
    if (method > 1)
        evecs__lua_raise(L, "a list has no method '%s'; use table.%s(list, ...)", names[method],
                         names[method]);
    lua_pushcfunction(L, method == 0 ? list_append : list_resize);
    return 1;
}

NOINLINE int read_slowly(lua_State *L, uint64_t handle) {
    const view *seen = view_for(L, handle);
    if (!seen) return evecs__lua_index_context(L, evecs__lua_invocation_of(L, handle));
    if (!seen->value.type->item) return push_part(L, seen, member_index(L, seen));
    if (lua_type(L, 2) == LUA_TSTRING) return push_list_method(L);
    return push_part(L, seen, as_size(item_number(L, seen)) - 1);
}

static view *component_argument(lua_State *L) {
    view *seen = view_for(L, handle_at(L, 1));
    if (!seen)
        evecs__lua_raise(L, "ctx can only be read by name; the fields come after it, as in "
                            "function(ctx, damage), and ctx:cancel(reason) cancels");
    return seen;
}

NOINLINE int write_slowly(lua_State *L) {
    view *seen = component_argument(L);
    if (seen->value.type->item) evecs__lua_assign_item(L, seen, item_number(L, seen), 3);
    else evecs__lua_assign(L, seen, member_index(L, seen), 3);
    return 0;
}

// The usual case is a known member of the running callback's own field, or of a view.
INLINE const known_name *quick_member(const script *self, uint64_t handle, const void *key,
                                      field *of) {
    uint64_t term = handle - self->invocation->serial;
    if (term < self->invocation->count) {
        *of = self->invocation->fields[term];
    } else {
        const view *seen = view_of(self->views, handle);
        if (!seen || !(*of = seen->value.data ? seen->value : part_value(self, seen)).data)
            return NULL;
    }
    const known_name *slot = name_slot(self, of->type, key);
    return slot->string ? slot : NULL;
}

static const evecs_member *member_of(const known_name *name) { return name->meaning; }

static int read_part(lua_State *L) {
    const void *key = lua_topointer(L, 2);
    uint64_t handle = handle_at(L, 1);
    script *self = script_of(L);
    field of;
    const known_name *name = quick_member(self, handle, key, &of);
    if (!name)
        return handle - self->invocation->serial == CONTEXT
                   ? evecs__lua_index_context(L, self->invocation)
                   : read_slowly(L, handle);
    const void *data = of.data + name->offset;
    if (name->kind == EVECS_I32) lua_pushinteger(L, *(const int32_t *)data);
    else if (name->kind == EVECS_U32) lua_pushinteger(L, *(const uint32_t *)data);
    else if (name->kind == EVECS_F32) lua_pushnumber(L, *(const float *)data);
    else if (name->kind < EVECS_ARRAY) evecs__lua_push_scalar(L, member_of(name)->type, data);
    else {
        if (!view_of(self->views, handle))
            handle = component_view(self->views, of, &self->invocation->views)->handle;
        part_of place = {handle, (uint32_t)(member_of(name) - of.type->members)};
        push_handle(L, part_view(self->views, place, member_of(name)->type)->handle);
    }
    return 1;
}

static int write_part(lua_State *L) {
    const void *key = lua_topointer(L, 2);
    uint64_t handle = handle_at(L, 1);
    const script *self = script_of(L);
    field of;
    const known_name *name = quick_member(self, handle, key, &of);
    // A prefab's go through the engine, which undoes them if a load fails.
    bool direct = name && evecs_access_to(self->world, of.entity) == EVECS_MAY_WRITE &&
                  (handle - self->invocation->serial < CONTEXT ||
                   evecs_range_of(of.entity) != EVECS_PREFAB_ID);
    if (direct && evecs__lua_store_scalar(L, 3, member_of(name)->type, of.data + name->offset))
        return 0;
    return write_slowly(L);
}

static int count_items(lua_State *L) {
    const view *seen = component_argument(L);
    field list = evecs__lua_value_of(L, seen);
    if (!list.type->item) evecs__lua_raise(L, "%s is not a list", push_view_name(L, seen));
    lua_pushinteger(L, (lua_Integer)evecs_part_count(list.type, list.data));
    return 1;
}

static int next_part(lua_State *L) {
    const view *seen = evecs__lua_view_at(L, 1);
    if (!seen) return luaL_typeerror(L, 1, "handle");
    const evecs_type *type = seen->value.type;
    size_t index = lua_isnoneornil(L, 2) ? 0
                   : type->item          ? as_size(item_number(L, seen))
                                         : member_index(L, seen) + 1;
    if (type->item) lua_pushinteger(L, (lua_Integer)index + 1);
    else if (index < type->count) lua_pushstring(L, type->members[index].name);
    return 2 * push_part(L, seen, index);
}

static int iterate(lua_State *L) {
    lua_pushcfunction(L, next_part);
    lua_pushvalue(L, 1);
    return 2;
}

static void describe(luaL_Buffer *text, const evecs_type *type, const void *data) {
    lua_State *L = text->L;
    if (!evecs_is_compound(type)) {
        const char *quote = type->kind == EVECS_STRING || type->kind == EVECS_ENUM ? "\"" : "";
        luaL_addstring(text, quote);
        evecs__lua_push_scalar(L, type, data);
        luaL_tolstring(L, -1, NULL);
        lua_replace(L, -2);
        luaL_addvalue(text);
        luaL_addstring(text, quote);
        return;
    }
    luaL_addchar(text, '{');
    for (size_t i = 0; i < evecs_part_count(type, data); i++) {
        if (i) luaL_addstring(text, ", ");
        if (type->kind == EVECS_STRUCT) {
            luaL_addstring(text, type->members[i].name);
            luaL_addstring(text, " = ");
        }
        describe(text, evecs_part_type(type, i), evecs_part_at(type, data, i).value);
    }
    luaL_addchar(text, '}');
}

static int to_text(lua_State *L) {
    field value = evecs__lua_handle_data(L, 1);
    if (!value.type) return lua_pushliteral(L, "ctx"), 1;
    luaL_Buffer text;
    luaL_buffinit(L, &text);
    if (!value.type->item) {
        luaL_addstring(&text, evecs__lua_name(L, value.type->component));
        luaL_addchar(&text, ' ');
    }
    describe(&text, value.type, value.data);
    luaL_pushresult(&text);
    return 1;
}

void evecs__lua_open_handles(lua_State *L) {
    static const luaL_Reg methods[] = {{"__index", read_part},  {"__newindex", write_part},
                                       {"__len", count_items},  {"__pairs", iterate},
                                       {"__tostring", to_text}, {0}};
    lua_pushlightuserdata(L, NULL);
    evecs__lua_set_methods(L, "handle", methods); // and so of all light userdata
    lua_pop(L, 1);
}
