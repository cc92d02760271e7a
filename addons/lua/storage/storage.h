// evecs.storage as JSON, which is also how it passes from one version of a mod to the next.
//
// It is a flat list, so that nothing recurses: every table in the order in which they were made,
// which `pairs` goes by, and then every long string. The first is evecs.storage itself.
//
//   [[[], "homes", "@1", "planted", 2], [["here", "there"]]]
//
// A table is the list of its items from 1 up, and then its other keys and values in turn. What JSON
// has no exact form for is a string that starts with a mark:
//
//   "@1"                        that entry of the list, counted from 0
//   "@integer 9007199254740993" from 2^53 up
//   "@float 3"                  a whole one, "-0" or "inf"
//   "@nan 7ff8000000000000"     by its bits
//   "@hex 00ff"                 a string with a zero byte, or that is not UTF-8
//   "@id base:Sword"            the id of that prefab or component; if nameless, by its route
//   "@@home"                    a string that starts with @
#pragma once

#include "addons/lua/stdlib/library.h"
#include <evecs/containers.h>

extern const evecs_save_section evecs__lua_storage_section, evecs__lua_random_section;

// An object of what `describe` gives for each mod, unless that is NULL. `shared` may be NULL.
typedef json_t *describe_fn(const record *of, uint64_t copy);
json_t *evecs__lua_by_mod(runtime *shared, describe_fn *describe, uint64_t copy);

// In a script's life: before its code runs, after that has, and before its state is closed.
void evecs__lua_take_storage(lua_State *L);
void evecs__lua_order_storage(lua_State *L);
void evecs__lua_leave_storage(script *self);

void evecs__lua_push_storage(lua_State *L);
json_t *evecs__lua_packed_storage(const script *self);       // of the mod of that name
void evecs__lua_push_unpacked(lua_State *L, json_t *packed); // steals it; NULL is empty

// shown.c. The first leaves a copy on top of the stack. Both raise if a test has changed one.
void evecs__lua_show_storage(lua_State *L);
void evecs__lua_check_shown_storage(lua_State *L);

// pack.c, unpack.c

#define ID_MARK "@id "

// Both work on a state that is between lift_limits and restore_limits, so neither raises.

// For a rollback, a table of *anchors* has what the JSON cannot. At 1 + its place in the list is
// each table itself, and at minus that its metatable. At 0 is a list of the entries that were left
// out: a table, a key and a value in turn. Where `anchors` is 0, there are none.

// Warns of what it leaves out; with anchors, only until it has once.
json_t *evecs__lua_pack(lua_State *L, int root, int anchors);

// Adds to the table at `root`, or refills the anchors. `packed` has passed the check.
void evecs__lua_unpack(lua_State *L, int root, const json_t *packed, int anchors);

// What is wrong with it, or NULL.
const char *evecs__lua_check_packed(const json_t *packed);

// For storage that comes from a save: notes its ids before their mods restart.
void evecs__lua_find_stored_ids(runtime *shared, evecs_world *world, const json_t *packed);

// Makes the tables that `root` leads to the newest objects, in the order that they had.
void evecs__lua_renew_tables(lua_State *L, int root);

// Pushes a table that has a number for each of those, and returns how many entries they have.
size_t evecs__lua_push_reachable(lua_State *L, int root);

// dry.c

void evecs__lua_open_dry_runs(lua_State *L);

// What is written to storage between these two is taken back. Neither raises.
void evecs__lua_guard_storage(lua_State *L);
void evecs__lua_undo_dry_run(script *self);

// The limits must not cost a mod its data, and a collection would take entries from weak tables.
static inline int64_t lift_limits(script *self) {
    enum { SLOTS = 24 };
    self->unlimited = true;
    lua_gc(self->L, LUA_GCSTOP);
    if (!lua_checkstack(self->L, SLOTS)) abort();
    return self->runtime->steps;
}

static inline void restore_limits(script *self, int64_t steps) {
    lua_gc(self->L, LUA_GCRESTART);
    if (self->memory > self->runtime->desc.memory_limit) lua_gc(self->L, LUA_GCCOLLECT);
    self->runtime->steps = steps;
    self->unlimited = false;
}
