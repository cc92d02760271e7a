// The strings and lists that listeners gave to a lent value are the firer's until its next fire. A
// firer that holds on to one longer should not find another fire's text there, so they are kept
// for a while, and then given back in a way that AddressSanitizer notices.
#include "listeners/world.h"

enum { ATTIC_ARENAS = 64, ATTIC_BYTES = 1 << 20 };

struct Attic {
    Arena arenas[ATTIC_ARENAS]; // a ring
    size_t oldest, bytes;
};

static size_t bytes_in(const Arena *arena) {
    size_t bytes = arena->last.size;
    for (size_t i = 0; i < arrlenu(arena->full); i++) bytes += arena->full[i].size;
    return bytes;
}

void evecs__put_in_attic(Fire *fire, Arena *arena) {
    if (!fire->attic) fire->attic = evecs_zalloc(sizeof *fire->attic);
    Attic *attic = fire->attic;
    evecs__arena_clean_up(arena);
    Arena *place = &attic->arenas[attic->oldest], expired = *place;
    attic->oldest = (attic->oldest + 1) % ATTIC_ARENAS;
    attic->bytes += bytes_in(arena) - bytes_in(&expired);
    *place = *arena;
    *arena = expired;
    if (EVECS_ADDRESS_SANITIZER) evecs__arena_free(arena);
    else evecs__arena_reset(arena);

    for (size_t i = 0; attic->bytes > ATTIC_BYTES && i + 1 < ATTIC_ARENAS; i++) {
        Arena *older = &attic->arenas[(attic->oldest + i) % ATTIC_ARENAS];
        attic->bytes -= bytes_in(older);
        evecs__arena_free(older);
    }
}

void evecs__free_attic(Attic *attic) {
    for (size_t i = 0; attic && i < ATTIC_ARENAS; i++) evecs__arena_free(&attic->arenas[i]);
    evecs_free(attic);
}
