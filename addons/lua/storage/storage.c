// evecs.storage, and its section of a save: "storage": {"farm": [...]}.
//
// Each version of a mod gets a copy before its code runs. That copy counts only once the version
// has started for good, so a load or a migration that fails leaves no trace.
#include "addons/lua/storage/storage.h"

// One mod's. The data is in `holder` if there is one, and else in `packed`.
struct storage {
    script *holder;
    json_t *packed; // NULL for none
};

static const char table_key;

static storage *storage_named(runtime *shared, const char *mod) {
    if (!shared->storages) sh_new_strdup(shared->storages);
    ptrdiff_t found = shfind(shared->storages, mod);
    if (found >= 0) return shared->storages[found].value;
    storage *made = evecs_zalloc(sizeof *made);
    shput(shared->storages, mod, made);
    return made;
}

static void replace(storage *place, script *holder, json_t *packed) {
    json_decref(place->packed);
    *place = (storage){holder, packed};
}

static bool is_empty(const script *self) {
    lua_State *L = self->L;
    int top = lua_gettop(L);
    lua_rawgetp(L, LUA_REGISTRYINDEX, &table_key);
    lua_pushnil(L);
    bool empty = !lua_next(L, -2);
    lua_settop(L, top);
    return empty;
}

// A new reference, or NULL. An heir's counts even if empty, so that it inherits only once.
static json_t *contents(const storage *place) {
    script *holder = place->holder;
    if (!holder) return json_incref(place->packed);
    int64_t steps = lift_limits(holder);
    lua_rawgetp(holder->L, LUA_REGISTRYINDEX, &table_key);
    json_t *packed = evecs__lua_pack(holder->L, lua_gettop(holder->L));
    lua_pop(holder->L, 1);
    restore_limits(holder, steps);
    const json_t *root = json_array_get(packed, 0);
    if (holder->is_heir || json_array_size(root) > 1 || json_array_size(json_array_get(root, 0)))
        return packed;
    json_decref(packed);
    return NULL;
}

// Steals `packed`, which may be NULL.
static void push_unpacked(lua_State *L, json_t *packed) {
    script *self = script_of(L);
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    int64_t steps = lift_limits(self);
    lua_newtable(L);
    if (packed) evecs__lua_unpack(L, lua_gettop(L), packed);
    restore_limits(self, steps);
    json_decref(packed);
}

// The contents of the mod's own, or else of the first of its former names that has any.
static json_t *inheritance(runtime *shared, evecs_mod_info mod, storage **from) {
    json_t *packed = contents(*from = storage_named(shared, mod.name));
    for (; !packed && *mod.formerly; mod.formerly++)
        packed = contents(*from = storage_named(shared, *mod.formerly));
    return packed;
}

typedef struct introduction {
    const script *script;
    evecs_mod_info info;
} introduction;

static void introduce(void *user) {
    introduction *asked = user;
    asked->info = evecs_mod_named(asked->script->world, asked->script->name);
}

void evecs__lua_push_storage(lua_State *L) {
    script *self = script_of(L);
    // As a watcher, so that the mod does not seem to have asked.
    introduction asked = {.script = self};
    evecs_watch(self->world, introduce, &asked);
    // The engine's copy of the version has an address that tells this load from any other.
    self->token = (uintptr_t)asked.info.version;
    hmput(self->runtime->scripts, self->token, self);
    self->is_heir = *asked.info.formerly;
    self->storage = storage_named(self->runtime, self->name);
    push_unpacked(L, inheritance(self->runtime, asked.info, &self->inherited));
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &table_key);
}

void evecs__lua_push_storage_copy(lua_State *L) {
    const script *self = script_of(L);
    push_unpacked(L, contents(storage_named(self->runtime, self->name)));
}

// Otherwise a table that the code made and stores later would be older than the stored ones in a
// new world, and newer in one that was loaded.
void evecs__lua_order_storage(lua_State *L) {
    int64_t steps = lift_limits(script_of(L));
    lua_rawgetp(L, LUA_REGISTRYINDEX, &table_key);
    evecs__lua_renew_tables(L, lua_gettop(L));
    lua_pop(L, 1);
    restore_limits(script_of(L), steps);
}

static void start_holding(evecs_world *world, const char *mod, void *user) {
    (void)user;
    runtime *shared = evecs__lua_runtime(world);
    evecs_mod_info info = evecs_mod_named(world, mod);
    if (!shared || !info.name) return;
    ptrdiff_t found = hmfind(shared->scripts, (uintptr_t)info.version);
    if (found >= 0) {
        script *self = shared->scripts[found].value;
        replace(self->inherited, NULL, NULL);
        replace(self->storage, self, NULL);
        self->inherited = self->storage;
    } else if (*info.formerly) { // a mod in another language passes it on
        storage *from;
        json_t *packed = inheritance(shared, info, &from);
        replace(from, NULL, NULL);
        replace(storage_named(shared, mod), NULL, packed);
    }
}

void evecs__lua_leave_storage(script *self) {
    if (!self->storage) return;
    (void)hmdel(self->runtime->scripts, self->token);
    if (self->storage->holder != self) return;
    replace(self->storage, NULL, evecs__lua_runtime(self->world) ? contents(self->storage) : NULL);
}

void evecs__lua_free_storages(runtime *shared) {
    for (size_t i = 0; i < shlenu(shared->storages); i++) {
        json_decref(shared->storages[i].value->packed);
        free(shared->storages[i].value);
    }
    shfree(shared->storages);
    hmfree(shared->scripts);
}

static json_t *save_section(evecs_world *world, void *user) {
    (void)user;
    runtime *shared = evecs__lua_runtime(world);
    const char **mods = NULL;
    for (size_t i = 0; shared && i < shlenu(shared->storages); i++)
        arrput(mods, shared->storages[i].key);
    if (mods) qsort((void *)mods, arrlenu(mods), sizeof *mods, by_text);
    json_t *section = json_object();
    for (size_t i = 0; i < arrlenu(mods); i++) {
        json_t *packed = contents(storage_named(shared, mods[i]));
        if (packed && json_object_set_new(section, mods[i], packed)) abort();
    }
    arrfree(mods);
    if (json_object_size(section)) return section;
    json_decref(section);
    return NULL;
}

static const char *check_section(const json_t *section) {
    if (!json_is_object(section)) return "it must be an object";
    const char *mod;
    json_t *packed;
    json_object_foreach((json_t *)section, mod, packed) {
        const char *fault = evecs__lua_check_packed(packed);
        if (fault) return fault;
    }
    return NULL;
}

// A mod's code sees its data as it loads, so other data restarts the mods.
static bool restore_section(evecs_world *world, const json_t *section, void *user) {
    (void)user;
    runtime *shared = evecs__lua_runtime(world);
    if (!shared) return false;
    bool differs = json_object_size(section);
    for (size_t i = 0; i < shlenu(shared->storages); i++) {
        storage *each = shared->storages[i].value;
        differs |= each->holder && !is_empty(each->holder);
        replace(each, NULL, NULL);
    }
    const char *mod;
    json_t *packed;
    json_object_foreach((json_t *)section, mod, packed)
        replace(storage_named(shared, mod), NULL, json_incref(packed));
    return differs;
}

static bool drop_absent(evecs_world *world, const char *mod, void *user) {
    (void)user;
    const runtime *shared = evecs__lua_runtime(world);
    bool any = false;
    for (size_t i = 0; shared && i < shlenu(shared->storages); i++) {
        storage *each = shared->storages[i].value;
        const char *name = shared->storages[i].key;
        bool in_use =
            each->holder && each->holder->token == (uintptr_t)evecs_mod_named(world, name).version;
        if (in_use || (mod && strcmp(mod, name) != 0)) continue;
        any |= each->holder || each->packed;
        replace(each, NULL, NULL);
    }
    return any;
}

evecs_status evecs__lua_save_storages(evecs_world *world) {
    return evecs_add_save_section(world, &(evecs_save_section){.key = "storage",
                                                               .save = save_section,
                                                               .check = check_section,
                                                               .restore = restore_section,
                                                               .started = start_holding,
                                                               .drop = drop_absent});
}
