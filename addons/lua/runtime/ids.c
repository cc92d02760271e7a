// The ids of components and prefabs. They differ from run to run, so storage holds their names.
//
// A name that this process has no id for gets a *stand-in*, an id that names nothing and that is
// packed as the same name again. A component's id is too small to be told from other numbers, so
// scripts only ever see the stand-in of its name.
#include "addons/lua/runtime/runtime.h"
#include <evecs/containers.h>

#define FIRST_STAND_IN UINT64_C(0x7ace000000000000) // plus its place among the remembered

// `id` is what the name means now, or 0 if that is not known. Returns its place.
static size_t remember_id(runtime *shared, const evecs_world *world, const char *name,
                          evecs_id id) {
    if (!shared->ids) sh_new_strdup(shared->ids);
    ptrdiff_t found = shfind(shared->ids, name);
    size_t place = found < 0 ? shlenu(shared->ids) : (size_t)found;
    if (found < 0) shput(shared->ids, name, ((named_id){0, FIRST_STAND_IN + place}));
    if (!id) return place;
    evecs_id shown = evecs_range_of(id) == EVECS_COMPONENT_ID ? FIRST_STAND_IN + place : id;
    const evecs_component_info *renamed = evecs_component_of(world, id);
    if (renamed && strcmp(renamed->full_name, name) != 0)
        shown = FIRST_STAND_IN + remember_id(shared, world, renamed->full_name, id);
    shared->ids_arrived |= found >= 0 && shown != shared->ids[place].value.shown;
    shared->ids[place].value = (named_id){id, shown};
    return place;
}

void evecs_lua_push_id(lua_State *lua, evecs_id id) {
    const script *self = script_of(lua);
    const evecs_component_info *info = id ? evecs_component_of(self->world, id) : NULL;
    if (info) id = FIRST_STAND_IN + remember_id(self->runtime, self->world, info->full_name, id);
    if (id) lua_pushinteger(lua, (lua_Integer)id);
    else lua_pushnil(lua);
}

evecs_id evecs_lua_to_id(lua_State *lua, int index) {
    const runtime *shared = script_of(lua)->runtime;
    evecs_id id = (evecs_id)lua_tointeger(lua, index), place = id - FIRST_STAND_IN;
    evecs_id real = place < shlenu(shared->ids) ? shared->ids[place].value.real : 0;
    return real ? real : id;
}

const char *evecs__lua_name_to_store(const script *self, evecs_id id) {
    runtime *shared = self->runtime;
    if (id - FIRST_STAND_IN < shlenu(shared->ids)) return shared->ids[id - FIRST_STAND_IN].key;
    evecs_prefab_key key = evecs_key_of(self->world, id);
    json_t *route = key.nameless ? evecs_json_route(self->world, id) : NULL;
    char *text = json_is_array(route) ? evecs_json_dump(route) : NULL;
    const char *name = key.nameless ? text : key.name;
    size_t place = name ? remember_id(shared, self->world, name, id) : 0;
    json_decref(route);
    evecs_free(text);
    return name ? shared->ids[place].key : NULL;
}

// A mod's own are hidden while it loads, which is when its storage is unpacked. They will have the
// ids that they had.
evecs_id evecs__lua_stored_id(runtime *shared, evecs_world *world, const char *name) {
    json_t *route = *name == '[' ? evecs_json_read_text(name, strlen(name), NULL) : NULL;
    evecs_id heir = route ? evecs_json_follow(world, route) : evecs_heir_of(world, name, 0).id;
    json_decref(route);
    size_t place = remember_id(shared, world, name, heir);
    return shared->ids[place].value.shown;
}

bool evecs__lua_have_ids_arrived(runtime *shared, evecs_world *world) {
    for (size_t i = 0; i < shlenu(shared->ids); i++)
        evecs__lua_stored_id(shared, world, shared->ids[i].key);
    bool arrived = shared->ids_arrived;
    shared->ids_arrived = false;
    return arrived;
}
