// A component that points into itself and needs the widest alignment. Its hooks check both, and it
// owns a cell, so the sanitizer sees a value that is dropped twice or never.
#pragma once

#include <evecs.h>

typedef struct Knot {
    _Alignas(64) int32_t number;
    const struct Knot *self;
    int32_t *cell; // NULL in one that the test lends
} Knot;

extern evecs_id KNOT;
extern _Atomic int live_knots;

// Has the member `number`, and the default 7.
evecs_component_desc knot_desc(const char *name);

// Gives `room` that number, and returns it.
Knot *tie(Knot *room, int32_t number);
#define KNOT_OF(number) tie(&(Knot){0}, number)

// The number of a Knot, which must be whole.
int32_t untie(const void *knot);
