// The quick path of a fire: AND the masks of the event, its source and its target, and call the
// listeners whose bits are left. Anything unusual goes to dispatch.c, as does the rest of a fire
// once a listener has changed something.
#include "listeners/world.h"

// Where a role's values are.
typedef struct Place {
    const uint16_t *slots;
    const Column *columns;
    size_t row;
} Place;

typedef struct Quick {
    Frame *frame;
    uint64_t version;
    uint32_t plan; // whose fields the context holds
    uint32_t ran;
} Quick;

INLINE Place place_of(const Store *store, const Record *record) {
    const Archetype *table = store->archetypes[record->table];
    return (Place){table->slots, table->columns, record->row};
}

// The masks of an entity's archetype, if the one for that role is ready.
INLINE const uint64_t *mask_for(const Route *route, const Record *record, size_t offset) {
    if (UNLIKELY(!record || record->profile >= route->profiles)) return NULL;
    const uint64_t *mask = route->masks + (size_t)record->profile * route->stride + offset;
    return LIKELY(*mask != UNKNOWN_MASK) ? mask : NULL;
}

// Makes the event an entity, unless one of its values is missing and needs a default.
INLINE bool begin(evecs_world *world, const evecs_event *event, const Route *route, Quick *quick,
                  Place *places) {
    Frame *frame = world->levels[world->store.core.depth].fired;
    if (UNLIKELY(frame->dirty)) evecs__recycle(world, frame, event);
    const uint16_t *slots = route->slots;
    Column *columns = frame->columns;
    bool missing = false;
#pragma GCC unroll 3
    for (size_t i = 0; i < 3; i++) {
        uint16_t slot = slots[event->with[i].component];
        columns[slot].data = event->with[i].data;
        missing |= (slot >= FIRST_COLUMN) & !event->with[i].data;
    }
    if (UNLIKELY(missing)) return false;
    places[ROLE_EVENT] = (Place){slots, columns, 0};
    enter_fire(world, frame, event, route->archetype);
    *quick = (Quick){frame, world->store.version, NO_PLAN - 1, 0};
    return true;
}

INLINE void fetch(evecs_ctx *ctx, const Place *places, const Fetch *wanted) {
    const Place *place = &places[wanted->role];
    const Column *column = &place->columns[place->slots[wanted->component]];
    ctx->fields[wanted->field] = column->data + place->row * column->size;
}

// Returns whether the matches still hold afterwards.
INLINE bool call(evecs_world *world, const Route *route, Quick *quick, const Place *places,
                 const Candidate *listener) {
    Frame *frame = quick->frame;
    if (listener->plan != quick->plan) {
        quick->plan = listener->plan;
        // As many for each listener, since a varying count would be a mispredicted branch.
        uint32_t count = route->fetch_count;
        fetch(&frame->ctx, places, &listener->fetches[0]);
        fetch(&frame->ctx, places, &listener->fetches[1]);
        fetch(&frame->ctx, places, &listener->fetches[2]);
        if (count > 3) fetch(&frame->ctx, places, &listener->fetches[3]);
        if (UNLIKELY(count > 4)) {
            fetch(&frame->ctx, places, &listener->fetches[4]);
            fetch(&frame->ctx, places, &listener->fetches[5]);
            if (listener->plan == NO_PLAN) {
                evecs__resolve_fields(world, frame, listener->rule);
                quick->plan = NO_PLAN - 1;
            }
        }
    }
    frame->rule = listener->rule;
    frame->ctx.user = listener->user;
    frame->ctx.sizes = listener->sizes;
    quick->ran++;
    listener->run(&frame->ctx);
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
    Place places[QUICK_ROLES];
    if (UNLIKELY(!begin(world, event, route, &quick, places))) return evecs__fire_any(world, event);
    for (size_t role = ROLE_SOURCE; role < roles; role++)
        places[role] = place_of(store, records[role]);
    if (words == 1) {
        for (uint64_t bits = first_word; bits; bits &= bits - 1)
            if (!call(world, route, &quick, places, &route->all[__builtin_ctzll(bits)]))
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
            if (!call(world, route, &quick, places, first + matches[i]))
                return evecs__finish_fire(world, quick.frame, quick.ran);
    }
    return end(world, &quick);
}

evecs_outcome evecs_fire(evecs_world *world, const evecs_event *event) {
    const Store *store = &world->store;
    if (UNLIKELY(!event || store->core.depth >= world->quick_depth))
        return evecs__fire_any(world, event);
    const Route *route = memo_entry(&world->shortcuts, shape_of(event))->answer.pointer;
    if (UNLIKELY(!route)) return evecs__fire_any(world, event);

    const Record *source = record_in(&store->entities, event->source);
    const Record *target = record_in(&store->entities, event->target);
    if (route->stride != 2 && route->profiles)
        return fire_broadly(world, event, route, source, target);
    const uint64_t *source_mask = mask_for(route, source, 0),
                   *target_mask = mask_for(route, target, 1);
    if (UNLIKELY(!source_mask || !target_mask)) return evecs__fire_any(world, event);

    uint64_t matches = route->own & *source_mask & *target_mask;
    if (!matches) return (evecs_outcome){0};

    Quick quick;
    Place places[FIRST_FAR_ROLE];
    if (UNLIKELY(!begin(world, event, route, &quick, places))) return evecs__fire_any(world, event);
    places[ROLE_SOURCE] = place_of(store, source);
    places[ROLE_TARGET] = place_of(store, target);
    do {
        if (!call(world, route, &quick, places, &route->all[__builtin_ctzll(matches)]))
            return evecs__finish_fire(world, quick.frame, quick.ran);
    } while (matches &= matches - 1);
    return end(world, &quick);
}
