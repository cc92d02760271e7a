// Components as Lua objects over the real data.
//
// A handle holds a path from its component, never a pointer into a list, and follows that path on
// each use. The component's own address is good for as long as the handle's invocation runs.
#include "addons/lua/values/values.h"

_Static_assert(sizeof(void *) == sizeof(uint64_t), "a handle is a 64-bit light userdata");

// A handle that is not a callback's own field. The path holds indices of members and items.
typedef struct view {
    uint64_t serial;
    field root;
    bool queued;
    uint32_t depth, path[];
} view;

// Where a handle leads now.
typedef struct location {
    uint64_t serial;
    field root;
    bool queued;
    char *data;
    const evecs_type *type;
    uint32_t depth;
    trail trails[EVECS_MAX_TYPE_DEPTH + 2]; // the first is the component, named only when needed
} location;

static const char metatable_key;

static const trail *trail_of(lua_State *L, location *at) {
    const evecs_component_info *of =
        evecs_component_of(script_of(L)->world, at->root.type->component);
    at->trails[0] = (trail){NULL, of->name, 0};
    return &at->trails[at->depth];
}

static const char *push_name(lua_State *L, location *at) {
    return evecs__lua_push_trail(L, trail_of(L, at), 1);
}

static void descend(location *at, size_t index) {
    const evecs_type *type = at->type;
    const char *name = type->kind == EVECS_STRUCT ? type->members[index].name : NULL;
    at->trails[at->depth + 1] = (trail){&at->trails[at->depth], name, index};
    at->depth++;
    at->data = evecs_part_at(type, at->data, index).value;
    at->type = evecs_part_type(type, index);
}

static __attribute__((noinline)) void find_again(lua_State *L, field *root) {
    const evecs_world *world = script_of(L)->world;
    const evecs_component_info *component = evecs_component_of(world, root->type->component);
    root->data = component && component->type == root->type
                     ? evecs_get(world, root->entity, component->id)
                     : NULL;
    if (!root->data) evecs__lua_raise(L, "this handle's entity no longer has that component");
}

// False if the value, which must be light userdata or a view, is no component's handle.
static bool follow(lua_State *L, int index, location *at) {
    const view *seen = lua_touserdata(L, index);
    bool light = lua_islightuserdata(L, index);
    uint64_t handle = light ? (uintptr_t)seen : seen->serial;
    invocation *owner = evecs__lua_invocation_of(L, handle);
    size_t term = handle - owner->serial;
    if (light && (term >= owner->count || !owner->fields[term].type)) return false;
    at->serial = owner->serial;
    at->root = light ? owner->fields[term] : seen->root;
    at->queued = !light && seen->queued;
    if (owner->unheld) find_again(L, &at->root);
    at->data = at->root.data;
    at->type = at->root.type;
    at->depth = 0;
    for (uint32_t i = 0; !light && i < seen->depth; i++) {
        if (seen->path[i] >= evecs_part_count(at->type, at->data))
            evecs__lua_raise(L, "%s no longer has an item %d", push_name(L, at),
                             (int)seen->path[i] + 1);
        descend(at, seen->path[i]);
    }
    return true;
}

static bool follow_any(lua_State *L, int index, location *at) {
    if (!lua_isuserdata(L, index) || !lua_getmetatable(L, index)) return false;
    lua_rawgetp(L, LUA_REGISTRYINDEX, &metatable_key);
    bool ours = lua_rawequal(L, -1, -2);
    lua_pop(L, 2);
    return ours && follow(L, index, at);
}

field evecs__lua_handle_data(lua_State *L, int index) {
    location at;
    return follow_any(L, index, &at) ? (field){.data = at.data, .type = at.type} : (field){0};
}

void evecs__lua_detach(lua_State *L) {
    field source = evecs__lua_handle_data(L, -1);
    if (!source.type) return;
    lua_pop(L, 1);
    evecs__lua_push_copy(L, source.type, source.data);
}

static view *push_view(lua_State *L, uint64_t serial, const field *root, bool queued,
                       uint32_t depth) {
    view *made = lua_newuserdatauv(L, sizeof *made + depth * sizeof *made->path, 0);
    made->serial = serial;
    made->root = *root;
    made->queued = queued;
    made->depth = depth;
    lua_rawgetp(L, LUA_REGISTRYINDEX, &metatable_key);
    lua_setmetatable(L, -2);
    return made;
}

void evecs__lua_push_component(lua_State *L, uint64_t serial, const field *root) {
    if (!root->type) lua_pushboolean(L, true);
    else if (evecs_is_compound(root->type)) push_view(L, serial, root, !root->entity, 0);
    else evecs__lua_push_scalar(L, root->type, root->data);
}

static void push_part(lua_State *L, location *at, size_t index) {
    bool item = at->type->kind != EVECS_STRUCT;
    descend(at, index);
    if (!evecs_is_compound(at->type)) {
        evecs__lua_push_scalar(L, at->type, at->data);
        if (item) fill_gap(L);
        return;
    }
    view *made = push_view(L, at->serial, &at->root, at->queued, at->depth);
    for (uint32_t i = 0; i < at->depth; i++) made->path[i] = (uint32_t)at->trails[i + 1].index;
}

// ---- Writing.

// False in a dry run, where the write is quietly dropped.
static bool may_write(lua_State *L, location *at) {
    if (at->queued)
        evecs__lua_raise(L, "cannot change %s: a queued event is read-only", push_name(L, at));
    if (at->root.entity == ORIGINAL_VALUE)
        evecs__lua_raise(L, "cannot change %s: an Original is read-only", push_name(L, at));
    if (at->root.type->component == EVECS_SCHEDULED)
        evecs__lua_raise(L, "Scheduled is read-only: schedule again with a key");
    evecs_access access = evecs_access_to(script_of(L)->world, at->root.entity);
    if (access == EVECS_REFUSE_WRITE)
        evecs__lua_raise(L, "cannot change %s: %s", push_name(L, at),
                         evecs_range_of(at->root.entity) == EVECS_EVENT_ID
                             ? "an event is read-only after its edit stage"
                             : "a mod only registers while it loads; use a setup system");
    return access == EVECS_MAY_WRITE;
}

// The engine's name for the location, for the calls that change strings and lists.
static const char *push_path(lua_State *L, location *at) {
    const field *root = &at->root;
    if (evecs_get(script_of(L)->world, root->entity, root->type->component) != root->data)
        evecs__lua_raise(L, "cannot change %s: its entity no longer has this value",
                         push_name(L, at));
    at->trails[0] = (trail){NULL, "", 0};
    return evecs__lua_push_trail(L, &at->trails[at->depth], 0) + strlen(".");
}

static void assign(lua_State *L, location *at, int value) {
    scratch memory;
    evecs__lua_scratch_open(L, &memory);
    const void *data = evecs__lua_convert(&memory, value, at->type, trail_of(L, at));
    if (!may_write(L, at)) return;
    // The engine undoes a failed load's changes to prefabs, if it has seen them.
    if (!at->type->owns_memory && evecs_range_of(at->root.entity) != EVECS_PREFAB_ID) {
        memcpy(at->data, data, at->type->size);
        return;
    }
    const char *path = push_path(L, at);
    ENGINE(L, evecs_set_member(script_of(L)->world, at->root.entity, at->root.type->component, path,
                               data) == EVECS_OK);
}

// A list lives outside Lua's memory, so the mod's limit is applied to it here.
static void check_length(lua_State *L, location *list, lua_Integer count) {
    if (list->type->kind != EVECS_LIST_OF)
        evecs__lua_raise(L, "%s always has %d items", push_name(L, list), (int)list->type->count);
    size_t most = script_of(L)->runtime->desc.memory_limit / list->type->item->size;
    if (count < 0 ||
        ((size_t)count > most && (size_t)count > evecs_part_count(list->type, list->data)))
        evecs__lua_raise(L, "%s cannot have %I items: the memory limit allows 0 to %I",
                         push_name(L, list), count, (lua_Integer)most);
}

static void resize(lua_State *L, location *list, lua_Integer count) {
    check_length(L, list, count);
    if (!may_write(L, list)) return;
    size_t old_count = evecs_part_count(list->type, list->data);
    if ((size_t)count > old_count)
        spend(L, ((size_t)count - old_count) * list->type->item->size / BYTES_PER_STEP);
    const char *path = push_path(L, list);
    ENGINE(L, evecs_resize(script_of(L)->world, list->root.entity, list->root.type->component, path,
                           (size_t)count) == EVECS_OK);
}

static void append(lua_State *L, location *list, int value) {
    size_t count = evecs_part_count(list->type, list->data);
    check_length(L, list, (lua_Integer)count + 1);
    scratch memory;
    evecs__lua_scratch_open(L, &memory);
    const void *item = evecs__lua_convert(&memory, value, list->type->item,
                                          &(trail){trail_of(L, list), NULL, count});
    if (!may_write(L, list)) return;
    const char *path = push_path(L, list);
    ENGINE(L, evecs_append(script_of(L)->world, list->root.entity, list->root.type->component, path,
                           item) == EVECS_OK);
}

static void follow_list(lua_State *L, location *list) {
    if (!follow_any(L, 1, list) || list->type->kind == EVECS_STRUCT)
        evecs__lua_raise(L, "call a list's methods with a colon: list:append(item)");
}

static int list_append(lua_State *L) {
    location list;
    follow_list(L, &list);
    luaL_checkany(L, 2);
    append(L, &list, 2);
    return 0;
}

static int list_resize(lua_State *L) {
    location list;
    follow_list(L, &list);
    resize(L, &list, luaL_checkinteger(L, 2));
    return 0;
}

// ---- Metamethods. Scripts cannot reach the metatable, so the first argument is always a handle.

static size_t member_index(lua_State *L, const location *at) {
    return (size_t)(evecs__lua_member(L, at->type, 2) - at->type->members);
}

static lua_Integer item_number(lua_State *L, location *list) {
    int whole = false;
    lua_Integer number = lua_type(L, 2) == LUA_TNUMBER ? lua_tointegerx(L, 2, &whole) : 0;
    if (!whole)
        evecs__lua_raise(L, "%s is a list, and %s is no position in it", push_name(L, list),
                         evecs__lua_to_text(L, 2, NULL));
    return number;
}

static void push_list_method(lua_State *L) {
    const char *const *in_library = EVECS_NAMES("insert", "remove", "sort", "concat");
    const char *name = in_library[evecs__lua_key_among(L, 2, in_library)];
    if (name) evecs__lua_raise(L, "a list has no method '%s'; use table.%s(list, ...)", name, name);
    size_t method = evecs__lua_choice(L, 2, "list method", EVECS_NAMES("append", "resize"));
    lua_pushcfunction(L, method == 0 ? list_append : list_resize);
}

static __attribute__((noinline)) int read_slowly(lua_State *L) {
    location at;
    if (!follow(L, 1, &at))
        return evecs__lua_index_context(
            L, evecs__lua_invocation_of(L, (uintptr_t)lua_touserdata(L, 1)));
    if (at.type->kind == EVECS_STRUCT) {
        push_part(L, &at, member_index(L, &at));
    } else if (lua_type(L, 2) == LUA_TSTRING) {
        push_list_method(L);
    } else {
        size_t index = (size_t)item_number(L, &at) - 1;
        if (index >= evecs_part_count(at.type, at.data)) return 0;
        push_part(L, &at, index);
    }
    return 1;
}

static void follow_component(lua_State *L, location *at) {
    if (!follow(L, 1, at))
        evecs__lua_raise(L, "ctx can only be read by name; the fields come after it, as in "
                            "function(ctx, damage), and ctx:cancel(reason) cancels");
}

static __attribute__((noinline)) int write_slowly(lua_State *L) {
    location at;
    follow_component(L, &at);
    if (at.type->kind == EVECS_STRUCT) {
        descend(&at, member_index(L, &at));
        assign(L, &at, 3);
        return 0;
    }
    lua_Integer number = item_number(L, &at),
                count = (lua_Integer)evecs_part_count(at.type, at.data);
    bool list = at.type->kind == EVECS_LIST_OF;
    if (list && lua_isnil(L, 3) && (number == count || number == count + 1)) {
        if (number == count && count > 0) resize(L, &at, count - 1);
    } else if (list && number == count + 1) {
        append(L, &at, 3);
    } else if (number >= 1 && number <= count) {
        descend(&at, (size_t)number - 1);
        assign(L, &at, 3);
    } else if (may_write(L, &at)) { // a dry run may have dropped the appends before this one
        evecs__lua_raise(L, "%s has %I items, so there is no item %I", push_name(L, &at), count,
                         number);
    }
    return 0;
}

// The usual case is a known member of the running callback's own field. Otherwise NULL.
static inline const known_name *quick_member(lua_State *L, const field **of) {
    const void *key = lua_topointer(L, 2);
    uint64_t handle = (uintptr_t)lua_touserdata(L, 1);
    const script *self = script_of(L);
    uint64_t term = handle - self->invocation->serial;
    if (term >= self->invocation->count) return NULL;
    *of = &self->invocation->fields[term];
    const known_name *slot = name_slot(self, (*of)->type, key);
    return slot->string ? slot : NULL;
}

static const evecs_type *type_of(const known_name *member) {
    return ((const evecs_member *)member->meaning)->type;
}

static int read_part(lua_State *L) {
    const field *of;
    const known_name *member = quick_member(L, &of);
    if (!member || member->kind >= EVECS_ARRAY) return read_slowly(L);
    const void *data = of->data + member->offset;
    if (member->kind == EVECS_I32) lua_pushinteger(L, *(const int32_t *)data);
    else if (member->kind == EVECS_U32) lua_pushinteger(L, *(const uint32_t *)data);
    else if (member->kind == EVECS_F32) lua_pushnumber(L, *(const float *)data);
    else evecs__lua_push_scalar(L, type_of(member), data);
    return 1;
}

static int write_part(lua_State *L) {
    const field *of;
    const known_name *member = quick_member(L, &of);
    if (member && evecs_access_to(script_of(L)->world, of->entity) == EVECS_MAY_WRITE &&
        evecs__lua_store_scalar(L, 3, type_of(member), of->data + member->offset))
        return 0;
    return write_slowly(L);
}

static int count_items(lua_State *L) {
    location at;
    follow_component(L, &at);
    if (at.type->kind == EVECS_STRUCT) evecs__lua_raise(L, "%s is not a list", push_name(L, &at));
    lua_pushinteger(L, (lua_Integer)evecs_part_count(at.type, at.data));
    return 1;
}

static int next_part(lua_State *L) {
    location at;
    if (!follow_any(L, 1, &at)) return luaL_typeerror(L, 1, "handle");
    bool named = at.type->kind == EVECS_STRUCT;
    size_t index = lua_isnoneornil(L, 2) ? 0
                   : named               ? member_index(L, &at) + 1
                                         : (size_t)item_number(L, &at);
    if (index >= evecs_part_count(at.type, at.data)) return 0;
    if (named) lua_pushstring(L, at.type->members[index].name);
    else lua_pushinteger(L, (lua_Integer)index + 1);
    push_part(L, &at, index);
    return 2;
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
        evecs__lua_push_scalar(L, type, data);
        lua_pushfstring(L, "%s%s%s", quote, luaL_tolstring(L, -1, NULL), quote);
        lua_replace(L, -3);
        lua_pop(L, 1);
        luaL_addvalue(text);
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
    location at;
    if (!follow(L, 1, &at)) {
        lua_pushliteral(L, "ctx");
        return 1;
    }
    luaL_Buffer text;
    luaL_buffinit(L, &text);
    if (at.type->kind == EVECS_STRUCT) {
        luaL_addstring(&text, evecs__lua_name(L, at.type->component));
        luaL_addchar(&text, ' ');
    }
    describe(&text, at.type, at.data);
    luaL_pushresult(&text);
    return 1;
}

void evecs__lua_open_handles(lua_State *L) {
    static const luaL_Reg methods[] = {{"__index", read_part},  {"__newindex", write_part},
                                       {"__len", count_items},  {"__pairs", iterate},
                                       {"__tostring", to_text}, {NULL, NULL}};
    lua_pushlightuserdata(L, NULL);
    evecs__lua_new_metatable(L, &metatable_key, "handle", methods);
    lua_setmetatable(L, -2); // of all light userdata
    lua_pop(L, 1);
}
