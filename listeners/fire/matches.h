// Calling listeners that have matched.
#pragma once

#include "listeners/fire/fire.h"

// Tells evecs_field where the values of the entity in a role are.
INLINE void place(const evecs_world *world, evecs_ctx *ctx, size_t role, size_t match_index,
                  size_t row) {
    ctx->starts[role] = world->matching.starts + match_index * world->matching.start_stride;
    ctx->rows[role] = row;
}

// The words of a mask that are matched at a time.
enum { MATCH_WORDS = 16 };

// Listeners that match as the world stands: candidates first, then `last`.
typedef struct Matches {
    const Route *route;
    size_t first_word, words;
    uint64_t bits[MATCH_WORDS];
    Rule *last;
    bool more;   // there may be others after these
    bool placed; // every role is, in the context
} Matches;

void evecs__next_listeners(evecs_world *world, Fire *fire, Matches *matches);
