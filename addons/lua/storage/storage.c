// evecs.storage, and its section of a save: "storage": {"farm": [...]}.
//
// Each version of a mod gets a copy before its code runs. That copy counts only once the version
// has started for good, so a load or a migration that fails leaves no trace.
#include "addons/lua/storage/storage.h"

static const char table_key;
static const char anchors_key; // of a table of them, by the number of their copy of the world

static void replace(record *place, script *holder, json_t *packed) {
    json_decref(place->packed);
    place->holder = holder;
    place->packed = packed;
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

static void push_all_anchors(lua_State *L) {
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &anchors_key) == LUA_TTABLE) return;
    lua_pop(L, 1);
    lua_newtable(L);
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &anchors_key);
}

// Returns where they are on the stack.
static int push_new_anchors(lua_State *L, uint64_t copy) {
    push_all_anchors(L);
    lua_newtable(L);
    lua_pushvalue(L, -1);
    lua_rawseti(L, -3, (lua_Integer)copy);
    return lua_gettop(L);
}

// A new reference, or NULL. An heir's counts even if empty, so that it inherits only once.
static json_t *contents_for(const record *place, uint64_t copy) {
    script *holder = place->holder;
    if (!holder) return copy ? json_deep_copy(place->packed) : json_incref(place->packed);
    int64_t steps = lift_limits(holder);
    lua_State *L = holder->L;
    int top = lua_gettop(L);
    lua_rawgetp(L, LUA_REGISTRYINDEX, &table_key);
    json_t *packed = evecs__lua_pack(L, top + 1, copy ? push_new_anchors(L, copy) : 0);
    lua_settop(L, top);
    restore_limits(holder, steps);
    const json_t *root = json_array_get(packed, 0);
    if (holder->is_heir || json_array_size(root) > 1 || json_array_size(json_array_get(root, 0)))
        return packed;
    json_decref(packed);
    return NULL;
}

static json_t *contents(const record *place) { return contents_for(place, 0); }

void evecs__lua_push_unpacked(lua_State *L, json_t *packed) {
    script *self = script_of(L);
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    int64_t steps = lift_limits(self);
    lua_newtable(L);
    if (packed) evecs__lua_unpack(L, lua_gettop(L), packed, 0);
    restore_limits(self, steps);
    json_decref(packed);
}

// The contents of the mod's own, or else of the first of its former names that has any.
static json_t *inheritance(runtime *shared, const char *mod, const char *const *formerly,
                           record **from) {
    json_t *packed = contents(*from = evecs__lua_record(shared, mod));
    while (!packed && *formerly) packed = contents(*from = evecs__lua_record(shared, *formerly++));
    return packed;
}

static void introduce(void *user) {
    script *self = user;
    evecs_mod_info info = evecs_mod_named(self->world, self->name);
    // The engine's copy of the version has an address that tells this load from any other.
    self->token = (uintptr_t)info.version;
    self->formerly = info.formerly;
}

void evecs__lua_take_storage(lua_State *L) {
    script *self = script_of(L);
    evecs_watch(self->world, introduce, self); // so that the mod does not seem to have asked
    hmput(self->runtime->scripts, self->token, self);
    self->is_heir = *self->formerly;
    self->storage = evecs__lua_record(self->runtime, self->name);
    evecs__lua_push_unpacked(
        L, inheritance(self->runtime, self->name, self->formerly, &self->inherited));
    lua_rawsetp(L, LUA_REGISTRYINDEX, &table_key);
}

void evecs__lua_push_storage(lua_State *L) { lua_rawgetp(L, LUA_REGISTRYINDEX, &table_key); }

json_t *evecs__lua_packed_storage(const script *self) {
    json_t *packed = contents(evecs__lua_record(self->runtime, self->name));
    return packed ? packed : json_pack("[[[]]]");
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

// Packing and unpacking in place puts today's ids where stand-ins and former ids were.
static void replace_stand_ins(script *self) {
    lua_State *L = self->L;
    int64_t steps = lift_limits(self);
    int top = lua_gettop(L);
    lua_rawgetp(L, LUA_REGISTRYINDEX, &table_key);
    lua_newtable(L);
    json_t *packed = evecs__lua_pack(L, top + 1, top + 2);
    evecs__lua_unpack(L, 0, packed, top + 2);
    json_decref(packed);
    lua_settop(L, top);
    restore_limits(self, steps);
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
        record *from;
        json_t *packed = inheritance(shared, mod, info.formerly, &from);
        replace(from, NULL, NULL);
        replace(evecs__lua_record(shared, mod), NULL, packed);
    }
    if (!evecs__lua_have_ids_arrived(shared, world, &info)) return;
    for (size_t i = 0; i < shlenu(shared->records); i++)
        if (shared->records[i].value->holder) replace_stand_ins(shared->records[i].value->holder);
}

void evecs__lua_leave_storage(script *self) {
    if (!self->storage) return;
    (void)hmdel(self->runtime->scripts, self->token);
    if (self->storage->holder != self) return;
    replace(self->storage, NULL, evecs__lua_runtime(self->world) ? contents(self->storage) : NULL);
}

json_t *evecs__lua_by_mod(runtime *shared, describe_fn *describe, uint64_t copy) {
    const char **mods = NULL;
    for (size_t i = 0; shared && i < shlenu(shared->records); i++)
        arrput(mods, shared->records[i].key);
    evecs_sort((void *)mods, arrlenu(mods), sizeof *mods, evecs_by_text);
    json_t *all = json_object();
    for (size_t i = 0; i < arrlenu(mods); i++) {
        json_t *one = describe(evecs__lua_record(shared, mods[i]), copy);
        if (one && json_object_set_new(all, mods[i], one)) abort();
    }
    arrfree(mods);
    return all;
}

static json_t *capture_section(evecs_world *world, uint64_t copy, void *user) {
    (void)user;
    json_t *section = evecs__lua_by_mod(evecs__lua_runtime(world), contents_for, copy);
    if (json_object_size(section)) return section;
    json_decref(section);
    return NULL;
}

static json_t *save_section(evecs_world *world, void *user) {
    return capture_section(world, 0, user);
}

// Every table keeps its identity, since the mod runs on and its variables may refer to any.
static void refill(script *self, json_t *packed, uint64_t copy) {
    lua_State *L = self->L;
    int64_t steps = lift_limits(self);
    int top = lua_gettop(L);
    json_t *empty = packed ? NULL : json_pack("[[[]]]");
    push_all_anchors(L);
    if (lua_rawgeti(L, -1, (lua_Integer)copy) == LUA_TTABLE)
        evecs__lua_unpack(L, 0, packed ? packed : empty, top + 2);
    json_decref(empty);
    lua_settop(L, top);
    restore_limits(self, steps);
}

static void rewind_section(evecs_world *world, const json_t *section, uint64_t copy, void *user) {
    (void)user;
    const runtime *shared = evecs__lua_runtime(world);
    for (size_t i = 0; shared && i < shlenu(shared->records); i++) {
        record *each = shared->records[i].value;
        json_t *packed = json_object_get(section, shared->records[i].key);
        if (each->holder) refill(each->holder, packed, copy);
        else replace(each, NULL, json_deep_copy(packed));
    }
}

static void forget_anchors(evecs_world *world, uint64_t copy, void *user) {
    (void)user;
    const runtime *shared = evecs__lua_runtime(world);
    for (size_t i = 0; shared && i < hmlenu(shared->scripts); i++) {
        script *self = shared->scripts[i].value;
        int64_t steps = lift_limits(self);
        push_all_anchors(self->L);
        lua_pushnil(self->L);
        lua_rawseti(self->L, -2, (lua_Integer)copy);
        lua_pop(self->L, 1);
        restore_limits(self, steps);
    }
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
    for (size_t i = 0; i < shlenu(shared->records); i++) {
        record *each = shared->records[i].value;
        differs |= each->holder && !is_empty(each->holder);
        replace(each, NULL, NULL);
    }
    const char *mod;
    json_t *packed;
    json_object_foreach((json_t *)section, mod, packed) {
        replace(evecs__lua_record(shared, mod), NULL, json_incref(packed));
        evecs__lua_find_stored_ids(shared, world, packed);
    }
    return differs;
}

// Random streams too.
static bool drop_absent(evecs_world *world, const char *mod, void *user) {
    (void)user;
    const runtime *shared = evecs__lua_runtime(world);
    bool any = false;
    for (size_t i = 0; shared && i < shlenu(shared->records); i++) {
        record *each = shared->records[i].value;
        const char *name = shared->records[i].key;
        bool in_use =
            each->holder && each->holder->token == (uintptr_t)evecs_mod_named(world, name).version;
        if (in_use || (mod && strcmp(mod, name) != 0)) continue;
        any |= each->holder || each->packed || each->draws;
        each->draws &= evecs_mod_named(world, name).name != NULL;
        replace(each, NULL, NULL);
    }
    return any;
}

const evecs_save_section evecs__lua_storage_section = {"storage",
                                                       save_section,
                                                       check_section,
                                                       restore_section,
                                                       .started = start_holding,
                                                       .drop = drop_absent,
                                                       .capture = capture_section,
                                                       .rewind = rewind_section,
                                                       .forget = forget_anchors};
