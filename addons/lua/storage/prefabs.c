// Prefabs in evecs.storage. Their ids differ from run to run, so they are packed by name.
#include "addons/lua/storage/storage.h"

// One that this process has never had gets an id that names nothing, and that is packed as the
// same name again: this plus its place among the remembered.
#define FIRST_STAND_IN UINT64_C(0x7ace000000000000)

static ptrdiff_t remember(runtime *shared, const char *name, evecs_id id) {
    if (!shared->prefabs) sh_new_strdup(shared->prefabs);
    ptrdiff_t place = shfind(shared->prefabs, name);
    if (place >= 0 && id && id != shared->prefabs[place].value) shared->prefabs_arrived = true;
    if (place < 0 || id) shput(shared->prefabs, name, id);
    return shfind(shared->prefabs, name);
}

const char *evecs__lua_stored_prefab_name(const script *self, evecs_id id) {
    runtime *shared = self->runtime;
    if (id - FIRST_STAND_IN < shlenu(shared->prefabs))
        return shared->prefabs[(size_t)(id - FIRST_STAND_IN)].key;
    evecs_prefab_key key = evecs_key_of(self->world, id);
    if (!key.name || key.nameless) return NULL;
    remember(shared, key.name, id);
    return key.name;
}

// A mod's own prefabs are hidden while it loads, which is when its storage is unpacked. They will
// have the ids that they had.
evecs_id evecs__lua_stored_prefab(runtime *shared, const evecs_world *world, const char *name) {
    evecs_id heir = evecs_heir_of(world, name, 0).id;
    ptrdiff_t place = remember(shared, name, evecs_range_of(heir) == EVECS_PREFAB_ID ? heir : 0);
    evecs_id known = shared->prefabs[place].value;
    return known ? known : FIRST_STAND_IN + (uint64_t)place;
}

void evecs__lua_find_stored_prefabs(runtime *shared, const evecs_world *world,
                                    const json_t *packed) {
    const char *text = json_string_value(packed);
    if (text && strncmp(text, PREFAB_MARK, strlen(PREFAB_MARK)) == 0)
        evecs__lua_stored_prefab(shared, world, text + strlen(PREFAB_MARK));
    for (size_t i = 0; i < json_array_size(packed); i++)
        evecs__lua_find_stored_prefabs(shared, world, json_array_get(packed, i));
}

bool evecs__lua_have_prefabs_arrived(runtime *shared, const evecs_world *world) {
    for (size_t i = 0; i < shlenu(shared->prefabs); i++)
        evecs__lua_stored_prefab(shared, world, shared->prefabs[i].key);
    bool arrived = shared->prefabs_arrived;
    shared->prefabs_arrived = false;
    return arrived;
}
