// The ids of components and prefabs. They differ from run to run, so storage holds their names.
//
// Each such name has a *stand-in*, an integer that is the same in every run and is packed as that
// name again. Scripts get it for a prefab that this process has never had, and for every component,
// since a component's own id is too small to be told from other numbers.
#include "addons/lua/runtime/runtime.h"
#include <evecs/containers.h>

#define STAND_IN_MARK UINT64_C(0x7ace000000000000) // above a hash of the name

static named_id *find_named(const runtime *shared, evecs_id stand_in) {
    ptrdiff_t found = (stand_in ^ STAND_IN_MARK) >> 48 ? -1 : hmfind(shared->ids, stand_in);
    return found < 0 ? NULL : &shared->ids[found];
}

// `id` is what the name means now, or 0 if that is not known. Returns the name's stand-in.
static evecs_id remember_id(runtime *shared, const evecs_world *world, const char *name,
                            evecs_id id) {
    const evecs_component_info *info = evecs_component_of(world, id);
    bool renamed = info && strcmp(info->full_name, name) != 0;
    evecs_id shown = renamed ? remember_id(shared, world, info->full_name, id) : id;
    evecs_id stand_in = STAND_IN_MARK | mix_text(0, name) >> 16;
    named_id *known;
    while ((known = find_named(shared, stand_in)) && strcmp(known->name, name) != 0) stand_in++;
    if (evecs_range_of(shown) != EVECS_PREFAB_ID) shown = stand_in;
    if (!known) {
        named_id added = {stand_in, evecs_strdup(name), id, shown};
        hmputs(shared->ids, added);
    } else if (id) {
        shared->ids_arrived |= shown != known->shown;
        known->real = id;
        known->shown = shown;
    }
    return stand_in;
}

void evecs_lua_push_id(lua_State *lua, evecs_id id) {
    const script *self = script_of(lua);
    const evecs_component_info *info = id ? evecs_component_of(self->world, id) : NULL;
    if (info) id = remember_id(self->runtime, self->world, info->full_name, id);
    if (id) lua_pushinteger(lua, (lua_Integer)id);
    else lua_pushnil(lua);
}

evecs_id evecs_lua_to_id(lua_State *lua, int index) {
    evecs_id id = (evecs_id)lua_tointeger(lua, index);
    const named_id *known = find_named(script_of(lua)->runtime, id);
    return known && known->real ? known->real : id;
}

evecs_id evecs__lua_stand_in(const script *self, evecs_id id) {
    evecs_prefab_key key = evecs_key_of(self->world, id);
    json_t *route = key.nameless ? evecs_json_route(self->world, id) : NULL;
    char *text = json_is_array(route) ? evecs_json_dump(route) : NULL;
    const char *name = key.nameless ? text : key.name;
    if (name) id = remember_id(self->runtime, self->world, name, id);
    json_decref(route);
    evecs_free(text);
    return id;
}

const char *evecs__lua_name_to_store(const script *self, evecs_id id) {
    const named_id *known = find_named(self->runtime, evecs__lua_stand_in(self, id));
    return known ? known->name : NULL;
}

// A mod's own are hidden while it loads, which is when its storage is unpacked. They will have the
// ids that they had.
evecs_id evecs__lua_stored_id(runtime *shared, evecs_world *world, const char *name) {
    json_t *route = *name == '[' ? evecs_json_read_text(name, strlen(name), NULL) : NULL;
    evecs_id heir = route ? evecs_json_follow(world, route) : evecs_heir_of(world, name, 0).id;
    json_decref(route);
    return find_named(shared, remember_id(shared, world, name, heir))->shown;
}

bool evecs__lua_have_ids_arrived(runtime *shared, evecs_world *world, const evecs_mod_info *mod) {
    for (size_t i = 0; i < hmlenu(shared->ids); i++) {
        const named_id *each = &shared->ids[i];
        const evecs_component_info *info = evecs_component_of(world, each->real);
        // Another running mod's component cannot have been renamed by this one.
        if (info && each->shown == each->key && !*mod->formerly &&
            strcmp(info->mod, mod->name) != 0)
            continue;
        evecs__lua_stored_id(shared, world, each->name);
    }
    bool arrived = shared->ids_arrived;
    shared->ids_arrived = false;
    return arrived;
}
