// The tables `evecs` and `host`.
#pragma once

#include "addons/lua/stdlib/library.h"
#include "addons/lua/storage/storage.h"

#define CLEANUP_NAMES EVECS_NAMES("remove_link", "despawn_holder") // by evecs_cleanup

// options.c

// Raises unless the function was given one table. `example` is a right call.
void evecs__lua_one_table(lua_State *L, const char *example);

// The table at `options` has no other keys than these.
void evecs__lua_check_options(lua_State *L, int options, const char *const *keys);

// Each gives 0 for an absent key, and leaves the value on the stack.
int evecs__lua_option(lua_State *L, int options, const char *key, int type);
const char *evecs__lua_text_option(lua_State *L, int options, const char *key);
bool evecs__lua_flag_option(lua_State *L, int options, const char *key);
lua_Integer evecs__lua_integer_option(lua_State *L, int options, const char *key, lua_Integer least,
                                      lua_Integer most);
size_t evecs__lua_choice_option(lua_State *L, int options, const char *key,
                                const char *const *names);

// A name or a list of names, as EVECS_NAMES makes them. What this pushes keeps them alive.
const char *const *evecs__lua_names_option(lua_State *L, int options, const char *key);

// The required function `run` of the first argument. Returns its place on the stack.
int evecs__lua_run_option(lua_State *L);

// callbacks.c
typedef struct term_plan {
    const evecs_type *type; // NULL: ask the engine on each call
    bool on_subject;
} term_plan;

// A Lua function as the `user` of a listener, a system or a query.
typedef struct callback {
    script *script;
    int function; // in the registry
    stream stream;
    uint64_t names_version; // that `terms` were planned under
    evecs_rule rule;        // 0 for a query, and for a system that runs once
    bool guards;            // a listener whose failure cancels
    uint32_t bad_rows;      // in this pass
    bool failed;            // a query's function did, and its error is on the main thread's stack
    uint32_t count;         // of the fields that the function takes
    term_plan terms[];
} callback;

// This is C memory: raise nothing until it is freed or the engine owns it.
callback *evecs__lua_callback_new(lua_State *L, int function);
void evecs__lua_callback_free(void *user);

evecs_callback evecs__lua_run_listener, evecs__lua_run_system, evecs__lua_run_start,
    evecs__lua_run_query;

// Every caller pays these of the steps in full, so that no nest of callbacks can add more to the
// world than one runaway could.
static inline void note_growth(lua_State *L, int64_t steps) {
    script_of(L)->runtime->nested_steps += steps;
}

// world.c

// Tells the engine what a component or a prefab was called. `names` may be NULL.
void evecs__lua_formerly(lua_State *L, evecs_id id, const char *const *names);

// globals.c
void evecs__lua_open_globals(lua_State *L);

// The functions of `evecs`, each in the file of that name.
#define API(name)                                                                                  \
    { #name, api_##name }
extern const luaL_Reg evecs__lua_entities[], evecs__lua_events[], evecs__lua_migrations[],
    evecs__lua_queries[], evecs__lua_rules[], evecs__lua_world[];

evecs_id evecs__lua_entity(lua_State *L, int index); // an argument
void evecs__lua_push_ids(lua_State *L, const evecs_id *ids, size_t count);
