// The functions of `evecs` for entities, prefabs, their components and their names.
#include "addons/lua/api/api.h"

evecs_id evecs__lua_entity(lua_State *L, int index) {
    if (lua_isinteger(L, index)) return (evecs_id)lua_tointeger(L, index);
    if (lua_isnil(L, index) && in_dry_run(L)) return 0; // what a spawn gave
    if (lua_type(L, index) == LUA_TSTRING)
        luaL_argerror(L, index, "entity id expected, got string" LOOKUP_HINT);
    return (evecs_id)luaL_typeerror(L, index, "entity id");
}

// Where a missing entity is no error, nil is taken for one.
static inline evecs_id optional_entity(lua_State *L, int index) {
    if (lua_isinteger(L, index)) return (evecs_id)lua_tointeger(L, index);
    return lua_isnil(L, index) ? 0 : evecs__lua_entity(L, index);
}

static evecs_id prefab_option(lua_State *L) {
    lua_pushliteral(L, "prefab");
    if (lua_rawget(L, 1) == LUA_TNIL || lua_isinteger(L, -1)) return (evecs_id)lua_tointeger(L, -1);
    const char *name = evecs__lua_text(L, -1, "'prefab'");
    evecs_id prefab = evecs__lua_resolve(L, name);
    if (!prefab) evecs__lua_raise(L, "unknown prefab '%s'", name);
    return prefab;
}

static int api_spawn(lua_State *L) {
    evecs_world *world = world_of(L);
    if (lua_isnoneornil(L, 1)) {
        lua_settop(L, 0);
        lua_newtable(L);
    }
    evecs__lua_one_table(L, "spawn { Health = { points = 1 } }");
    scratch memory;
    open_scratch(L, &memory);
    static const char *const options[] = {"name", "prefab", NULL};
    evecs_spawn_desc desc = {.prefab = prefab_option(L)};
    desc.values = evecs__lua_values(&memory, 1, options, desc.prefab, &desc.count);
    if (memory.saw_option) desc.name = evecs__lua_text_option(L, 1, "name");
    if (in_dry_run(L)) return lua_pushnil(L), 1;
    evecs_id entity;
    note_growth(L, STEPS_PER_ENGINE_CALL);
    ENGINE(L, (entity = evecs_spawn_as(world, &desc)) != 0);
    push_id(L, entity);
    return 1;
}

static int api_prefab(lua_State *L) {
    evecs__lua_one_table(L, "prefab { name = \"Rat\", Health = true }");
    evecs_world *world = world_of(L);
    scratch memory;
    open_scratch(L, &memory);
    size_t count;
    static const char *const options[] = {"name", "formerly", NULL};
    const evecs_value *values = evecs__lua_values(&memory, 1, options, 0, &count);
    const char *name = evecs__lua_text_option(L, 1, "name");
    const char *const *formerly = evecs__lua_names_option(L, 1, "formerly");
    if (formerly && !name) evecs__lua_raise(L, "only a prefab with a name can have 'formerly'");
    if (in_dry_run(L)) return lua_pushnil(L), 1;
    evecs_id prefab;
    ENGINE(L, (prefab = evecs_prefab(world, name)) != 0);
    for (size_t i = 0; i < count; i++)
        ENGINE(L, evecs_set(world, prefab, values[i].component, values[i].data) == EVECS_OK);
    evecs__lua_formerly(L, prefab, formerly);
    push_id(L, prefab);
    return 1;
}

static int api_despawn(lua_State *L) {
    evecs_id entity = evecs__lua_entity(L, 1);
    ENGINE(L, evecs_despawn(world_of(L), entity) == EVECS_OK);
    return 0;
}

static int api_despawn_later(lua_State *L) {
    evecs_id entity = evecs__lua_entity(L, 1);
    ENGINE(L, evecs_despawn_later(world_of(L), entity) == EVECS_OK);
    return 0;
}

static int api_alive(lua_State *L) {
    lua_pushboolean(L, evecs_alive(world_of(L), optional_entity(L, 1)));
    return 1;
}

// Ignoring a second one would give a wrong answer.
static inline void refuse_more_components(lua_State *L, const char *call) {
    if (lua_type(L, 3) == LUA_TSTRING)
        evecs__lua_raise(L, "evecs.%s takes one component; call it for each", call);
}

static int api_has(lua_State *L) {
    evecs_id entity = optional_entity(L, 1);
    refuse_more_components(L, "has");
    lua_pushboolean(L, evecs_has(world_of(L), entity, component_at(L, 2)->id));
    return 1;
}

static int api_get(lua_State *L) {
    const script *self = script_of(L);
    evecs_id entity = optional_entity(L, 1);
    const evecs_component_info *component = component_at(L, 2);
    refuse_more_components(L, "get");
    field root = {evecs_get(self->world, entity, component->id), component->type, entity};
    if (root.data || evecs_has(self->world, entity, component->id))
        push_component(L, self->invocation, root);
    else lua_pushnil(L);
    return 1;
}

static int api_remove(lua_State *L) {
    evecs_id entity = evecs__lua_entity(L, 1), component = component_at(L, 2)->id;
    refuse_more_components(L, "remove");
    ENGINE(L, evecs_remove(world_of(L), entity, component) == EVECS_OK);
    return 0;
}

static int api_set(lua_State *L) {
    evecs_id entity = evecs__lua_entity(L, 1);
    lua_settop(L, 3);
    scratch memory;
    open_scratch(L, &memory);
    const evecs_component_info *component = component_at(L, 2);
    if (component->link && lua_isnil(L, 3)) return api_remove(L);
    evecs_value value = evecs__lua_flat_value(&memory, 3, component, 0);
    if (memory.saw_handle || script_of(L)->views->parts) {
        field old = {evecs_get(world_of(L), entity, component->id), component->type, entity};
        evecs__lua_replace_component(&memory, old, 3, value.data);
    }
    if (component->has_hooks)
        value.data = evecs__lua_unflatten(&memory, 3, component, 0, value.data);
    ENGINE(L, evecs_set(world_of(L), entity, value.component, value.data) == EVECS_OK);
    return 0;
}

static int api_add(lua_State *L) {
    evecs_id entity = evecs__lua_entity(L, 1), component = component_at(L, 2)->id;
    if (!lua_isnoneornil(L, 3)) evecs__lua_raise(L, "evecs.add takes no value; use evecs.set");
    ENGINE(L, evecs_add(world_of(L), entity, component) == EVECS_OK);
    return 0;
}

static int api_copy(lua_State *L) {
    field source = evecs__lua_handle_data(L, 1);
    if (source.type) evecs__lua_push_copy(L, source.type, source.data);
    else if (lua_istable(L, 1) || lua_isuserdata(L, 1)) luaL_typeerror(L, 1, "component handle");
    else lua_settop(L, 1);
    return 1;
}

static int api_lookup(lua_State *L) {
    push_id(L, evecs__lua_resolve(L, evecs__lua_text(L, 1, "the name")));
    return 1;
}

static int api_find_entity(lua_State *L) {
    push_id(L, evecs_find_entity(world_of(L), evecs__lua_text(L, 1, "the name")));
    return 1;
}

static int api_name(lua_State *L) {
    evecs_id id = optional_entity(L, 1) ? evecs_lua_to_id(L, 1) : 0; // a component has a name too
    lua_pushstring(L, evecs__lua_name(L, id));
    return 1;
}

static int api_set_name(lua_State *L) {
    evecs_id entity = evecs__lua_entity(L, 1);
    const char *name = lua_isnoneornil(L, 2) ? NULL : evecs__lua_text(L, 2, "the name");
    ENGINE(L, evecs_set_name(world_of(L), entity, name) == EVECS_OK);
    return 0;
}

void evecs__lua_push_ids(lua_State *L, const evecs_id *ids, size_t count) {
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        push_id(L, ids[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
}

static int api_components(lua_State *L) {
    const evecs_world *world = world_of(L);
    evecs_id entity = optional_entity(L, 1);
    size_t count = evecs_alive(world, entity) ? evecs_components_of(world, entity, NULL, 0) : 0;
    evecs_id *ids = lua_newuserdatauv(L, count * sizeof *ids, 0);
    if (count) evecs_components_of(world, entity, ids, count);
    lua_createtable(L, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        lua_pushstring(L, evecs__lua_name(L, ids[i]));
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int api_holders(lua_State *L) {
    const evecs_world *world = world_of(L);
    evecs_id entity = optional_entity(L, 1);
    const evecs_component_info *link = component_at(L, 2);
    if (!link->link) evecs__lua_raise(L, "%s is not a link", link->name);
    size_t count = evecs_alive(world, entity) ? evecs_holders(world, entity, link->id, NULL, 0) : 0;
    evecs_id *ids = lua_newuserdatauv(L, count * sizeof *ids, 0);
    if (count) evecs_holders(world, entity, link->id, ids, count);
    evecs__lua_push_ids(L, ids, count);
    return 1;
}

const luaL_Reg evecs__lua_entities[] = {
    API(spawn),    API(prefab),  API(despawn),    API(alive),       API(has),           API(get),
    API(set),      API(add),     API(remove),     API(copy),        API(lookup),        API(name),
    API(set_name), API(holders), API(components), API(find_entity), API(despawn_later), {0}};
