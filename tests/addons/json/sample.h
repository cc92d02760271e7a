// A component with a member of every type, and the other things that corpus/format-1.json names.
#pragma once

#include <evecs/json.h>

typedef struct Gem {
    const char *cut;
    int32_t carats; // 1 by default
} Gem;

typedef struct Sample {
    bool flag;
    int8_t i8;
    int16_t i16;
    int32_t i32;
    int64_t i64;
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f32;
    double f64;
    evecs_id who;
    const char *text;
    int32_t element; // fire, ice
    int16_t grid[2][2];
    Gem best;
    EVECS_LIST(Gem) gems;
} Sample;

// Also registers the tag Shiny, the link Keeper and the prefab Chest with one nameless child.
evecs_id register_sample(evecs_world *in);
