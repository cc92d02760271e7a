// The quick path of a fire: AND the masks of the event, its source and its target, and call the
// listeners whose bits are left. Anything unusual goes to dispatch.c, as does the rest of a fire
// once a listener has changed something.
#include "listeners/world.h"

// A fire under way.
typedef struct Quick {
    Frame *frame;
    uint64_t version;
    uint32_t plan; // whose fields the context holds
    uint32_t ran;
} Quick;

// Where each role's values are.
typedef struct Places {
    char *const *starts[QUICK_ROLES];
    size_t rows[QUICK_ROLES];
} Places;

INLINE void place(const evecs_world *world, Places *places, size_t role, const Record *record) {
    places->starts[role] = world->starts + record->profile * world->start_stride;
    places->rows[role] = record->row;
}

// The masks of an entity's archetype, if the one for that role is ready.
INLINE const uint64_t *mask_for(const Route *route, const Record *record, size_t offset) {
    if (UNLIKELY(!record || record->profile >= route->profiles)) return NULL;
    const uint64_t *mask = route->masks + (size_t)record->profile * route->stride + offset;
    return LIKELY(*mask != UNKNOWN_MASK) ? mask : NULL;
}

// Makes the event an entity, unless one of its values is missing and needs a default.
INLINE bool begin(evecs_world *world, const evecs_event *event, const Route *route, Quick *quick,
                  Places *places) {
    Frame *frame = world->levels[world->store.core.depth].fired;
    if (UNLIKELY(frame->dirty)) evecs__recycle(world, frame, event);
    void **values = frame->values;
    const bool *has_data = world->has_data;
#pragma GCC unroll 3
    for (size_t i = 0; i < 3; i++) {
        evecs_value value = event->with[i];
        if (UNLIKELY((uintptr_t)value.data < has_data[value.component])) return false;
        values[value.component] = value.data;
    }
    frame->ctx.fields[0] = values[route->lead];
    places->starts[ROLE_EVENT] = (char **)values;
    places->rows[ROLE_EVENT] = 0;
    enter_fire(world, frame, event, route->archetype);
    *quick = (Quick){frame, world->store.version, NO_PLAN - 1, 0};
    return true;
}

INLINE void fetch(evecs_ctx *ctx, const Places *places, const Fetch *wanted) {
    size_t role = wanted->role;
    // As integers, since padding may add to a null or a stale pointer.
    uintptr_t field =
        (uintptr_t)places->starts[role][wanted->start] + places->rows[role] * wanted->size;
    memcpy(&ctx->fields[wanted->field], &field, sizeof field);
}

// Returns whether the matches still hold afterwards.
INLINE bool call(evecs_world *world, const Route *route, Quick *quick, const Places *places,
                 const Candidate *listener) {
    evecs_ctx *ctx = &quick->frame->ctx;
    if (listener->plan != quick->plan) {
        quick->plan = listener->plan;
        ctx->sizes = listener->sizes;
        // As many for each listener, since a varying count would be a mispredicted branch.
        uint32_t count = route->fetch_count;
        fetch(ctx, places, &listener->fetches[0]);
        fetch(ctx, places, &listener->fetches[1]);
        if (count > 2) fetch(ctx, places, &listener->fetches[2]);
        if (UNLIKELY(count > 3)) {
            fetch(ctx, places, &listener->fetches[3]);
            if (listener->plan == NO_PLAN) {
                evecs__resolve_fields(world, quick->frame, listener->rule);
                quick->plan = NO_PLAN - 1;
            }
        }
    }
    memcpy(&ctx->origin, &listener->rule, 2 * sizeof(void *));
    quick->ran++;
    listener->run(ctx);
    return LIKELY(world->store.version == quick->version);
}

INLINE evecs_outcome end(evecs_world *world, const Quick *quick) {
    leave_fire(world, quick->frame);
    return (evecs_outcome){.ran = quick->ran};
}

// The entity that a link names, for an entity that is in its table. NULL sends the fire the long
// way.
INLINE const Record *linked_record(const Store *store, const Record *from, const Path *path) {
    const Pool *pool = &store->entities;
    if (LIKELY(path->link == EVECS_PARENT)) {
        size_t index = (size_t)(from - pool->records);
        uint32_t parent = index < arrlenu(pool->details) ? pool->details[index].parent : 0;
        if (LIKELY(!path->nearest.count)) return &pool->records[parent];
        evecs_id start = (evecs_id)pool->records[parent].generation << 32 | parent;
        return record_in(pool, evecs__nearest(store, path, start, NULL));
    }
    const Archetype *table = store->archetypes[from->table];
    uint16_t slot = slot_of(table, path->link);
    return record_in(pool, slot ? *(const evecs_id *)cell(&table->columns[slot], from->row) : 0);
}

// Lists the set bits of a word. The first few take no branch, which is most words' all.
INLINE size_t list_bits(uint16_t *out, uint64_t bits, size_t base) {
    size_t count = 0;
    do {
#pragma GCC unroll 4
        for (size_t i = 0; i < 4; i++) {
            out[count] = (uint16_t)(base + (size_t)__builtin_ctzll(bits | (uint64_t)1 << 63));
            count += bits != 0;
            bits &= bits - 1;
        }
    } while (UNLIKELY(bits));
    return count;
}

// The same fire for more than 64 candidates, or for roles beyond the source and the target.
NOINLINE evecs_outcome fire_broadly(evecs_world *world, const evecs_event *event,
                                    const Route *route, const Record *source,
                                    const Record *target) {
    const Store *store = &world->store;
    const Candidates *candidates = route->candidates;
    size_t words = route->words, roles = arrlenu(candidates->roles);
    const Record *records[QUICK_ROLES];
    const uint64_t *masks[QUICK_ROLES];
    records[ROLE_EVENT] = store->entities.records;
    records[ROLE_SOURCE] = source;
    records[ROLE_TARGET] = target;
    uint64_t first_word = route->own;
    for (size_t role = ROLE_SOURCE; role < roles; role++) {
        const Path *path = &candidates->roles[role].path;
        if (role >= FIRST_FAR_ROLE) records[role] = linked_record(store, records[path->from], path);
        masks[role] = mask_for(route, records[role], (role - 1) * words);
        if (UNLIKELY(!masks[role])) return evecs__fire_any(world, event);
        first_word &= *masks[role];
    }
    if (words == 1 && !first_word) return (evecs_outcome){0};

    Quick quick;
    Places places;
    if (UNLIKELY(!begin(world, event, route, &quick, &places)))
        return evecs__fire_any(world, event);
    for (size_t role = ROLE_SOURCE; role < roles; role++)
        place(world, &places, role, records[role]);
    if (words == 1) {
        for (uint64_t bits = first_word; bits; bits &= bits - 1)
            if (!call(world, route, &quick, &places, &route->all[__builtin_ctzll(bits)]))
                return evecs__finish_fire(world, quick.frame, quick.ran);
        return end(world, &quick);
    }
    for (size_t start = 0; start < words; start += WINDOW_WORDS) {
        uint16_t matches[WINDOW_WORDS * 64 + 4];
        size_t count = 0;
        for (size_t word = start; word < MIN(words, start + WINDOW_WORDS); word++) {
            uint64_t bits = route->accepts[word] & candidates->hearing[false][word] &
                            masks[ROLE_SOURCE][word] & masks[ROLE_TARGET][word];
            for (size_t role = FIRST_FAR_ROLE; role < roles; role++) bits &= masks[role][word];
            count += list_bits(matches + count, bits, (word - start) * 64);
        }
        const Candidate *first = route->all + start * 64;
        for (size_t i = 0; i < count; i++)
            if (!call(world, route, &quick, &places, first + matches[i]))
                return evecs__finish_fire(world, quick.frame, quick.ran);
    }
    return end(world, &quick);
}

evecs_outcome evecs_fire(evecs_world *world, const evecs_event *event) {
    const Store *store = &world->store;
    if (UNLIKELY(!event || store->core.depth >= world->quick_depth))
        return evecs__fire_any(world, event);
    uint64_t shape = shape_of(event);
    const Route *route =
        LIKELY(shape) ? memo_entry(&world->shortcuts, shape)->answer.pointer : NULL;
    if (UNLIKELY(!route)) return evecs__fire_any(world, event);

    const Record *source = record_in(&store->entities, event->source);
    const Record *target = record_in(&store->entities, event->target);
    if (UNLIKELY(!source || !target)) return evecs__fire_any(world, event);
    if (route->stride != 2) return fire_broadly(world, event, route, source, target);
    size_t source_profile = source->profile, target_profile = target->profile;
    if (UNLIKELY(source_profile >= route->profiles || target_profile >= route->profiles))
        return evecs__fire_any(world, event);
    uint64_t source_mask = route->masks[2 * source_profile],
             target_mask = route->masks[2 * target_profile + 1];
    if (UNLIKELY(source_mask == UNKNOWN_MASK || target_mask == UNKNOWN_MASK))
        return evecs__fire_any(world, event);

    uint64_t matches = route->own & source_mask & target_mask;
    if (!matches) return (evecs_outcome){0};

    Quick quick;
    Places places;
    if (UNLIKELY(!begin(world, event, route, &quick, &places)))
        return evecs__fire_any(world, event);
    place(world, &places, ROLE_SOURCE, source);
    place(world, &places, ROLE_TARGET, target);
    do {
        if (!call(world, route, &quick, &places, &route->all[__builtin_ctzll(matches)]))
            return evecs__finish_fire(world, quick.frame, quick.ran);
    } while (matches &= matches - 1);
    return end(world, &quick);
}
