// The order in which `pairs` visits keys.
#pragma once

#include "script.h"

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
