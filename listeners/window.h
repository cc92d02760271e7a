// Calling listeners that have matched.
#pragma once

#include "listeners/world.h"

// Tells evecs_field where the values of the entity in a role are.
INLINE void place(const evecs_world *world, evecs_ctx *ctx, size_t role, size_t profile,
                  size_t row) {
    ctx->starts[role] = world->starts + profile * world->start_stride;
    ctx->rows[role] = row;
}

// The words of a mask that are matched at a time.
enum { WINDOW_WORDS = 16 };

// Listeners that match as the world stands: candidates first, then `last`.
typedef struct Window {
    const Route *route;
    size_t first_word, words;
    uint64_t bits[WINDOW_WORDS];
    Rule *last;
    bool more;   // there may be others after these
    bool placed; // every role is, in the context
} Window;

void evecs__next_listeners(evecs_world *world, Frame *frame, Window *window);
