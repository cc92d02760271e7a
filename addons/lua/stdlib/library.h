// Lua's standard library as mods get it.
#pragma once

#include "addons/lua/values/values.h"

void evecs__lua_open_library(lua_State *L);
void evecs__lua_open_order(lua_State *L);
void evecs__lua_forget_keys(lua_State *L, int table); // so that loops under way see it afresh
void evecs__lua_push_weak_metatable(lua_State *L, const char *mode);
int evecs__lua_load(lua_State *L), evecs__lua_sort(lua_State *L);
int evecs__lua_random(lua_State *L), evecs__lua_randomseed(lua_State *L);
void evecs__lua_open_steps(lua_State *L);
void evecs__lua_open_loading(lua_State *L);

// Pushes the function of Lua text, which a zero byte follows, with its steps counted. It is never
// binary, whatever the `mode`. The last two are where its _ENV and its own `require` are, or 0.
void evecs__lua_compile(lua_State *L, const char *text, size_t length, const char *chunk_name,
                        const char *mode, int globals, int require);

// Runs one of the mod's own files.
void evecs__lua_run_file(lua_State *L, const char *path);

// order.c: the order in which `pairs` visits keys.
typedef enum rank { POSITION, OTHER_INTEGER, FLOAT, TEXT, BOOLEAN, OBJECT, ADDRESS } rank;

typedef struct ordered_key {
    rank rank;
    uint32_t slot; // where its user holds the key itself
    union {
        int64_t integer;
        double number;
        const char *text;
    };
    size_t length;
} ordered_key;

ordered_key evecs__lua_ordered_key(lua_State *L, int index);
int evecs__lua_compare_keys(const void *first, const void *second);
