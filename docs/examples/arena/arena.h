// What the arena shares with its mods in C. Mods in Lua find the same members by name.
#pragma once

#include <stdint.h>

typedef struct {
    int32_t amount;
} Damage;

typedef struct {
    int32_t points;
} Health;
