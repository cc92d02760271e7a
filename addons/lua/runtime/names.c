// Names that scripts write: components, members and choices, and the errors for misspelt ones.
#include "addons/lua/runtime/runtime.h"
#include <evecs/containers.h>

#include <stdlib.h>

enum { FIRST_SLOTS = 32, SLOTS_PER_NAME = 8, STRICT_NAMES = 256 };

const char *const evecs__lua_no_options[] = {NULL};

// The registry holds the slots at this key, and they hold the strings, so no address is reused.
static const char slots_key;

static void start_slots(lua_State *L, size_t count) {
    script *self = script_of(L);
    known_name *slots = lua_newuserdatauv(L, count * sizeof *slots, 1);
    memset(slots, 0, count * sizeof *slots);
    lua_newtable(L);
    lua_setiuservalue(L, -2, 1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &slots_key);
    self->names = slots;
    self->name_mask = count - 1;
    self->name_count = 0;
}

// It leaves a cache that is empty and yet full, so the next name starts a new one.
void evecs__lua_forget_names(script *self) {
    static const known_name no_name;
    self->names = (known_name *)&no_name;
    self->name_mask = 0;
    self->name_count = 1;
    self->query_room = 0;
    self->names_version = evecs_names_version(self->world);
}

static known_name remember(lua_State *L, int key, known_name name) {
    enum { LONGEST_INTERNED = 40 };
    script *self = script_of(L);
    if (lua_rawlen(L, key) > LONGEST_INTERNED || self->drafting) return name;
    luaL_checkstack(L, 4, NULL);
    key = lua_absindex(L, key);
    if (self->name_count > self->name_mask / SLOTS_PER_NAME)
        start_slots(L, self->name_mask ? 2 * (self->name_mask + 1) : FIRST_SLOTS);
    lua_rawgetp(L, LUA_REGISTRYINDEX, &slots_key);
    lua_getiuservalue(L, -1, 1);
    lua_pushvalue(L, key);
    lua_pushboolean(L, true);
    lua_rawset(L, -3);
    lua_pop(L, 2);
    name.string = lua_topointer(L, key);
    *name_slot(self, name.scope, name.string) = name;
    self->name_count++;
    return name;
}

const char *evecs__lua_text(lua_State *L, int index, const char *what) {
    if (lua_type(L, index) != LUA_TSTRING)
        evecs__lua_raise(L, "%s must be a string, not %s", what, luaL_typename(L, index));
    size_t length;
    const char *text = lua_tolstring(L, index, &length);
    if (strlen(text) != length) evecs__lua_raise(L, "%s cannot hold a zero byte", what);
    return text;
}

void evecs__lua_unknown(lua_State *L, const char *what, const char *name, const char *const *names,
                        size_t count) {
    evecs__lua_raise(L, "unknown %s '%s'%s", what, name, hint_for(name, names, count).text);
}

const char *evecs__lua_name(lua_State *L, evecs_id id) {
    const script *self = script_of(L);
    swap_actors(self);
    const char *name = evecs_name(self->world, id);
    swap_actors(self);
    return name;
}

// Only a miss can be an error, so only a miss pays for catching one.
evecs_id evecs__lua_resolve(lua_State *L, const char *name) {
    const script *self = script_of(L);
    swap_actors(self);
    evecs_id id = evecs_lookup(self->world, name);
    swap_actors(self);
    if (!id) ENGINE(L, evecs_resolve(self->world, name, &id) == EVECS_OK);
    return id;
}

known_name evecs__lua_learn_member(lua_State *L, const evecs_type *type, int key) {
    const script *self = script_of(L);
    const char *owner = type->component  ? evecs__lua_name(L, type->component)
                        : self->drafting ? self->drafting
                                         : "ctx";
    if (lua_type(L, key) != LUA_TSTRING)
        evecs__lua_raise(L, "%s has members with names, and a %s is no name", owner,
                         luaL_typename(L, key));
    const char *name = evecs__lua_text(L, key, "a member's name");
    for (const evecs_member *each = type->members; each < type->members + type->count; each++) {
        if (strcmp(each->name, name) != 0) continue;
        // A member that is remembered is written with no look at whose it is.
        known_name found = {NULL, type, each, each->offset, each->type ? each->type->kind : 0};
        return type->component == EVECS_SCHEDULED ? found : remember(L, key, found);
    }
    const char **names = lua_newuserdatauv(L, type->count * sizeof *names, 0);
    for (size_t i = 0; i < type->count; i++) names[i] = type->members[i].name;
    evecs__lua_unknown(L, lua_pushfstring(L, "%s member", owner), name, names, type->count);
}

known_name evecs__lua_learn_component(lua_State *L, int key, const char *const *options) {
    const script *self = script_of(L);
    known_name found = {.scope = options,
                        .offset = (uint32_t)evecs__lua_key_among(L, key, options)};
    if (options[found.offset]) return remember(L, key, found);
    if (lua_isinteger(L, key)) {
        found.meaning = evecs_component_of(self->world, evecs_lua_to_id(L, key));
        if (!found.meaning) evecs__lua_raise(L, "%I is no component's id", lua_tointeger(L, key));
        return found;
    }
    const char *name = evecs__lua_text(L, key, "a component's name");
    // Options start in lower case and components, by custom, do not.
    bool like_option = *name >= 'a' && evecs_nearest_name(name, options, count_of(options));
    evecs_id id;
    ENGINE(L, (id = evecs_find_component(self->world, name)) || like_option);
    if (!id) evecs__lua_unknown(L, "option", name, options, count_of(options));
    found.meaning = evecs_component_of(self->world, id);
    return remember(L, key, found);
}

size_t evecs__lua_key_among(lua_State *L, int index, const char *const *names) {
    const char *name = lua_type(L, index) == LUA_TSTRING ? lua_tostring(L, index) : "";
    size_t at = 0;
    while (names[at] && (*names[at] != *name || strcmp(names[at], name) != 0)) at++;
    return at;
}

size_t evecs__lua_choice(lua_State *L, int index, const char *what, const char *const *names) {
    size_t at = evecs__lua_key_among(L, index, names);
    if (!names[at]) evecs__lua_unknown(L, what, evecs__lua_text(L, index, what), names, at);
    return at;
}

void evecs__lua_refuse_key(lua_State *L, const char *what, const char *hidden) {
    const char *names[STRICT_NAMES] = {hidden};
    size_t count = hidden != NULL;
    luaL_checktype(L, 1, LUA_TTABLE);
    for (lua_pushnil(L); count < STRICT_NAMES && lua_next(L, 1); lua_pop(L, 1))
        if (lua_type(L, -2) == LUA_TSTRING) names[count++] = lua_tostring(L, -2);
    evecs_sort((void *)names, count, sizeof *names, evecs_by_text);
    evecs__lua_unknown(L, what, evecs__lua_text(L, 2, "a name"), names, count);
}

static int refuse_missing(lua_State *L) {
    evecs__lua_refuse_key(L, lua_tostring(L, lua_upvalueindex(1)), NULL);
}

void evecs__lua_make_strict(lua_State *L, const char *what) {
    lua_createtable(L, 0, 1);
    lua_pushstring(L, what);
    lua_pushcclosure(L, refuse_missing, 1);
    lua_setfield(L, -2, "__index");
    lua_setmetatable(L, -2);
}
