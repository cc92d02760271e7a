// The steps of a quick fire.
#pragma once

#include "listeners/fire/matches.h"

// A fire under way.
typedef struct Quick {
    evecs_world *world;
    const Route *route;
    Fire *fire;
    uint64_t version;

    uint32_t ran;
} Quick;

// The entity that a path leads to from one that is in its table. NULL sends the fire the long way.
INLINE const Record *linked_record(const Store *store, const Record *from, const Path *path) {
    const Pool *pool = &store->entities;
    if (LIKELY(path->link == EVECS_PARENT)) {
        uint32_t parent = parent_at(pool, (size_t)(from - pool->records));
        if (LIKELY(!path->nearest.count)) return &pool->records[parent];
        evecs_id start = (evecs_id)pool->records[parent].generation << 32 | parent;
        return record_in(pool, evecs__nearest(store, path, start, NULL));
    }
    const Archetype *table = store->archetypes[from->table];
    uint16_t slot = slot_of(table, path->link);
    return record_in(pool, slot ? *(const evecs_id *)cell(&table->columns[slot], from->row) : 0);
}

// Finds the entity in each role, and its mask. Returns whether all of those are ready.
INLINE bool find_roles(const Store *store, const evecs_event *event, const Route *route,
                       size_t roles, size_t words, const Record **records, const uint64_t **masks) {
    records[ROLE_EVENT] = store->entities.records;
#pragma GCC unroll 3
    for (size_t role = ROLE_SOURCE; role < roles; role++) {
        const Record *record;
        if (role < FIRST_FAR_ROLE) {
            record =
                record_in(&store->entities, role == ROLE_SOURCE ? event->source : event->target);
        } else {
            const Path *path = &route->far_roles[role].path;
            // Spelt out, so that following one far role need not wait for its path to be read.
            if (roles > FIRST_FAR_ROLE + 1)
                record = linked_record(store, records[path->from], path);
            else if (path->from == ROLE_TARGET)
                record = linked_record(store, records[ROLE_TARGET], path);
            else record = linked_record(store, records[ROLE_SOURCE], path);
        }
        if (UNLIKELY(!record || record->match_index >= route->indexes)) return false;
        records[role] = record;
        masks[role] = route->masks + (record->match_index * (roles - 1) + role - 1) * words;
        if (UNLIKELY(*masks[role] == UNKNOWN_MASK)) return false;
    }
    return true;
}

// Makes the event an entity, unless one of its values is missing and needs a default.
INLINE bool begin(Quick *quick, const evecs_event *event) {
    evecs_world *world = quick->world;
    Fire *fire = quick->fire = world->fires.fired[world->store.core.depth];
    void **values = fire->values;
    const uintptr_t *least = world->fires.least_data;
#pragma GCC unroll 3
    for (size_t i = 0; i < 3; i++) {
        evecs_value value = event->with[i];
        if (i == 2 && LIKELY(!value.component)) break;
        if (UNLIKELY((uintptr_t)value.data < least[value.component])) return false;
        values[value.component] = value.data;
    }

    if (UNLIKELY(fire->dirty)) evecs__recycle(world, fire, event);
    enter_fire(world, fire, event, quick->route->archetype);
    quick->version = world->store.version;
    return true;
}

// Returns whether the matches still hold afterwards.
INLINE bool call(Quick *quick, const Candidate *listener) {
    evecs_ctx *ctx = &quick->fire->ctx;
    ctx->fetches = listener->fetches;
    memcpy(&ctx->origin, &listener->rule, 2 * sizeof(void *));
    quick->ran++;
    listener->run(ctx);
    return LIKELY(quick->world->store.version == quick->version);
}

INLINE bool call_word(Quick *quick, uint64_t matches) {
    // The listener is then known before the masks are, and its call need not wait for them.
    if (quick->route->only) return call(quick, quick->route->only);
    const Candidate *all = quick->route->all;
    do {
        if (!call(quick,
                  (const Candidate *)((const char *)all + ((unsigned)__builtin_ctzll(matches) *
                                                           (unsigned)sizeof *all))))
            return false;
    } while (LIKELY(matches &= matches - 1));
    return true;
}

// A loop over each word's bits would mispredict at each word's end. So one more mask says which
// words have bits left, and a single loop takes them all without a branch of its own.
INLINE bool call_words(Quick *quick, const uint64_t **masks, size_t roles, size_t words) {
    const Route *route = quick->route;
    for (size_t start = 0; start < words; start += 64) {
        uint64_t matches[64], left = 0;
        for (size_t word = MIN(words - start, 64); word--;) {
            uint64_t bits = route->accepts[false][start + word];
            for (size_t role = ROLE_SOURCE; role < roles; role++) bits &= masks[role][start + word];
            matches[word] = bits;
            left = 2 * left + (bits != 0);
        }
        const Candidate *first = route->all + start * 64;
        while (left) {
            unsigned word = (unsigned)__builtin_ctzll(left);
            uint64_t bits = matches[word];
            matches[word] = bits & (bits - 1);
            left &= left - (matches[word] == 0);
            if (!call(quick, first + word * 64 + (unsigned)__builtin_ctzll(bits))) return false;
        }
    }
    return true;
}
