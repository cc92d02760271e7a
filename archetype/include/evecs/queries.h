// Callbacks, their fields, and queries. Include <evecs.h> rather than this file.
#pragma once

#include <evecs/entities.h>
#include <string.h>

// Private: how evecs_field finds one of the first fields without a call. From the top, its bits are
// the key of the type that last read it, a base and a start; the field is at starts[base][start] +
// rows[base] * size. It is one word because a callback's speed goes by its loads.
typedef uint32_t evecs_fetch;

enum { EVECS_FETCHES = 10, EVECS_FETCH_SIZES = (1 << 12) - 2, EVECS_BASES = 16 };

// What a query, a system or a listener is handed. It lasts until the callback returns.
typedef struct evecs_ctx {
    const void *origin; // private
    void *user;
    evecs_world *world;
    evecs_id event, source, target; // for listeners; a despawned participant keeps its id here
    const evecs_id *entities;       // the rows; a listener's one row is the event
    size_t count;
    double dt;    // for systems: the seconds that this run covers
    bool dry_run; // for listeners

    // Set it to end a query's or system's pass after this batch (not in parallel). Lower `count`
    // too if the later rows of the batch are to stay new to Changed.
    bool stop;

    // Private.
    const evecs_fetch *fetches;
    void *const *starts[EVECS_BASES];
    size_t rows[EVECS_BASES];
    void *fields[EVECS_MAX_TERMS];
    uint16_t components[EVECS_MAX_TERMS]; // of those
} evecs_ctx;

typedef void evecs_callback(evecs_ctx *ctx);

// The data of term `term`, counted from 0: a column of ctx->count values for a term on the subject,
// one value for a term on a linked entity, NULL for a tag, a `!` or an absent `?`. A T of the wrong
// size, or with the name of another component, is an error and gives NULL. That means one in the
// pattern, or of the caller's mod, the host or a required dependency: `int` or `Vec2` will do.
#define evecs_field(ctx, T, term)                                                                  \
    ((T *)evecs_field_as(ctx, term, sizeof(T), #T EVECS_TYPE_PADDING,                              \
                         evecs_signature_of(#T EVECS_TYPE_PADDING, sizeof #T - 1, sizeof(T))))

// For bindings: the same with a size of 0, which accepts any, or one not known at compile time.
EVECS_API void *evecs_field_checked(const evecs_ctx *ctx, size_t term, size_t size);

// Private, down to evecs_field_sized. A type's name is read in words, which compilers fold.
#define EVECS_TYPE_PADDING "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"

EVECS_INLINE uint64_t evecs_mix_word(uint64_t hash, const char *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

// Never 0, and the same for `const T` as for T.
EVECS_INLINE uint32_t evecs_signature_of(const char *name, size_t length, size_t size) {
    size_t first = memcmp(name, "const ", 6) ? 0 : 6;
    uint64_t hash = evecs_mix_word((length - first) << 24 | size, name + first);
    hash = evecs_mix_word(evecs_mix_word(hash, name + first + 8), name + first + 16);
    hash = evecs_mix_word(hash, name + (length > first + 32 ? length - 8 : first + 24));
    return (uint32_t)(hash >> 32) | UINT32_C(1) << 31;
}

// A size stands for the signature of a type without a name.
EVECS_INLINE size_t evecs_fetch_key(uint32_t signature) {
    return 2 + signature % EVECS_FETCH_SIZES;
}

// Marked so that compilers keep it out of a callback's way.
EVECS_API EVECS_COLD void *evecs_field_seldom(const evecs_ctx *ctx, size_t term, size_t size,
                                              const char *type, uint32_t signature);

EVECS_INLINE void *evecs_field_as(const evecs_ctx *ctx, size_t term, size_t size, const char *type,
                                  uint32_t signature) {
    if (term >= EVECS_FETCHES || !size || size >= EVECS_FETCH_SIZES)
        return evecs_field_seldom(ctx, term, size, type, signature);
    size_t fetch = ctx->fetches[term],
           base = (fetch >> 16) - evecs_fetch_key(signature) * EVECS_BASES;
    if (base >= EVECS_BASES) return evecs_field_seldom(ctx, term, size, type, signature);
    return (char *)ctx->starts[base][fetch & UINT16_MAX] + ctx->rows[base] * size;
}

// As evecs_field_checked, and as quick as evecs_field.
static inline void *evecs_field_sized(const evecs_ctx *ctx, size_t term, size_t size) {
    return evecs_field_as(ctx, term, size, NULL, (uint32_t)size);
}

typedef struct evecs_term_info {
    evecs_id component; // the first alternative present, or 0 if none is
    evecs_id entity;    // that the term is about: the first row, or a linked entity, or 0
    bool on_subject;
    bool fixed;    // a plain term with one alternative: `component` is the same in every call
    bool original; // its field is a copy of what the value was, and not for writing
} evecs_term_info;

// What a term of the running pattern refers to, as the world stands now.
EVECS_API size_t evecs_term_count(const evecs_ctx *ctx);
EVECS_API evecs_term_info evecs_term(const evecs_ctx *ctx, size_t term);

// Start from a zeroed one for each batch.
typedef struct evecs_rows {
    size_t number; // of the row among those that the pass has handed out this way, from 0
    bool afresh;   // evecs_term may answer otherwise than for the row before

    // Private.
    const evecs_id *next, *end;
} evecs_rows;

// For a query's or a system's callback whose rows may change each other. Narrows `ctx` to the next
// row of its batch that still matches the whole pattern, with the fields that it has now. Returns
// false after the last, or once `ctx->stop` is set.
EVECS_API bool evecs_next_row(evecs_ctx *ctx, evecs_rows *rows);

typedef struct evecs_query evecs_query;

typedef struct evecs_query_desc {
    const char *match;  // an empty pattern matches every entity
    bool parents_first; // visit each entity before its descendants
    bool parallel;      // spread batches over the world's threads
} evecs_query_desc;

// A query lasts until it is freed, or the mod that made it or its world is. It may be freed during
// its own pass.
EVECS_API evecs_query *evecs_query_new(evecs_world *world, const evecs_query_desc *desc);
EVECS_API void evecs_query_free(evecs_query *query);

// Calls `run` for each batch. A parallel callback may write its rows, make calls that take a const
// world, and send; every other call is refused.
EVECS_API evecs_status evecs_query_each(evecs_query *query, evecs_callback *run, void *user);

// Compiles, runs and frees a query.
EVECS_API evecs_status evecs_each(evecs_world *world, const char *match, evecs_callback *run,
                                  void *user);

// Start from a zeroed cursor. Rows that move between two pages may be missed or seen again.
typedef struct evecs_cursor {
    uint64_t table;
    uint32_t row;
    bool done;
} evecs_cursor;

// Looks at up to `rows` rows from the cursor on, on one thread, and moves it. Terms on linked
// entities may leave fewer. Not inside callbacks.
EVECS_API evecs_status evecs_query_page(evecs_query *query, evecs_cursor *cursor, size_t rows,
                                        evecs_callback *run, void *user);
