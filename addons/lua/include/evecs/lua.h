// Lets mods be written in Lua 5.4: a mod with an init.lua gets a Lua state of its own.
#pragma once

#include <evecs/mods.h>

struct lua_State;

// A function that scripts call as host.NAME(...). It is an ordinary lua_CFunction, so include
// Lua's headers to write one. It runs in the C locale, and may raise Lua errors, but not from
// inside an engine callback. Light userdata are evecs's handles, so give scripts full userdata or
// integers. It acts as the host, in the names that it sees and in what it registers. To act as the
// calling mod, use evecs_act_as(world, evecs_lua_mod(lua)->name) and evecs_act_end.
typedef struct evecs_lua_function {
    const char *name;
    int (*call)(struct lua_State *lua);
} evecs_lua_function;

// One call of print, without its newline. `text` may hold any bytes. Must not change the world.
typedef void evecs_lua_print_fn(const char *mod, const char *text, size_t length, void *user);

// The zero value of each member is its default. `memory_limit` is at least 256 KiB. `stack_limit`
// is for all mods together, and four times as much by default under AddressSanitizer. The thread
// needs 256 KiB more than that, beyond what the host uses.
typedef struct evecs_lua_desc {
    size_t memory_limit; // bytes of Lua memory for each mod: 64 MiB
    uint64_t loop_limit; // steps (turns of loops and calls) in one run of a callback: 50 million
    uint64_t seed;       // of math.random, until a save brings its own
    evecs_lua_print_fn *print;           // to standard output, with control characters escaped
    const evecs_lua_function *functions; // ends with a zeroed entry; copied
    void *user;                          // for print and evecs_lua_user
    size_t stack_limit; // bytes of the thread's stack that nested calls may take: 640 KiB
} evecs_lua_desc;

// Once per world, before evecs_mods_load. `desc` may be NULL.
EVECS_API evecs_status evecs_lua_enable(evecs_world *world, const evecs_lua_desc *desc);

// For host functions: the calling mod, which has the world, and evecs_lua_desc.user.
EVECS_API const evecs_mod *evecs_lua_mod(struct lua_State *lua);
EVECS_API void *evecs_lua_user(struct lua_State *lua);

// For host functions: an id to and from a script, with nil for 0. An entity's or a prefab's is just
// that integer, but scripts know a component by another, which their storage can tell from numbers.
EVECS_API void evecs_lua_push_id(struct lua_State *lua, evecs_id id);
EVECS_API evecs_id evecs_lua_to_id(struct lua_State *lua, int index);

// ---- For modders who work without the game. See docs/testing.md.

// Writes what the host has registered to the JSON file `path`: its components and prefabs, and the
// names of its rules and of its functions. `annotations` is NULL, or a file for the Lua language
// server. Call it before any mod is loaded.
EVECS_API evecs_status evecs_lua_export_host(evecs_world *world, const char *path,
                                             const char *annotations);

// Registers all that as the host's, with rules and functions that do nothing. Call it between
// evecs_lua_enable and evecs_mods_load. After a failure the world may have part of it.
EVECS_API evecs_status evecs_lua_import_host(evecs_world *world, const char *path);

typedef struct evecs_lua_test_desc {
    const char *mod, *file; // such as "farm" and "tests/plant.lua"
    const char *save;       // a path that t:restart may overwrite

    // Makes a world that has Lua and has loaded its mods, but has not run; or returns NULL. Two are
    // open for a moment during t:restart.
    evecs_world *(*open)(void *user);
    void (*close)(evecs_world *world, void *user);

    // `failure` is NULL for a pass. `name` is NULL if the file failed before any test could run.
    void (*done)(const char *name, const char *failure, void *user);
    void *user;
} evecs_lua_test_desc;

// Runs each evecs.test of one file in a world of its own. Returns whether none failed.
EVECS_API bool evecs_lua_test(const evecs_lua_test_desc *desc);

// Private: see <evecs/fingerprint.h>.
#undef EVECS_IF_LUA
#define EVECS_IF_LUA(...) __VA_ARGS__
