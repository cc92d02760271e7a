// Where the strings and lists go that listeners give to a value which the firer only lent.
#include "listeners/world.h"

// The type of a lent value whose strings or lists are in that arena, else NULL.
static const evecs_type *reaches_into(const Core *core, const evecs_value *value,
                                      const Arena *arena) {
    const Component *component = component_at(core, value->component);
    const evecs_type *type = component ? component->info.type : NULL;
    return type && type->owns_memory && value->data &&
                   evecs__outside_bytes(type, value->data, arena)
               ? type
               : NULL;
}

// A firer may pass on what the last fire gave it, such as a string that a listener lengthened. Such
// values move to fresh storage, to outlast this fire too. Returns whether any did.
static bool carry_over(evecs_world *world, Fire *fire, const evecs_event *next) {
    const Core *core = &world->store.core;
    bool any = false;
    for (size_t i = 0; next && !any && i < value_count(next); i++) {
        const evecs_value *value = event_value_at(next, i);
        any = reaches_into(core, value, &fire->storage) ||
              (value->data && evecs__arena_holds(&fire->storage, value->data));
    }
    if (!any) return false;
    Arena old = fire->storage;
    fire->storage = fire->last_storage;
    fire->last_storage = old;
    for (size_t i = 0; i < value_count(next); i++) {
        const evecs_value *value = event_value_at(next, i);
        const evecs_type *type = reaches_into(core, value, &fire->last_storage);
        if (type) evecs__copy(type, value->data, value->data, &fire->storage);
    }
    return true;
}

void evecs__clear_leftovers(evecs_world *world, Fire *fire, const evecs_event *next) {
    evecs__arena_reset(&fire->last_storage);
    fire->leftovers = carry_over(world, fire, next) ? LEFT_VALUES : 0;
    if (!fire->leftovers) evecs__arena_reset(&fire->storage);
}

// A lent value, which may be a whole component or a part of one.
typedef struct Loan {
    const evecs_type *type;
    const void *value;
} Loan;

static bool can_contain(const evecs_type *whole, const evecs_type *part) {
    if (whole == part) return true;
    if (!whole || whole->depth <= part->depth) return false;
    if (whole->item) return can_contain(whole->item, part);
    for (uint32_t i = 0; i < whole->count; i++)
        if (can_contain(whole->members[i].type, part)) return true;
    return false;
}

// Whether the loan is among `count` values of that type, or in their lists.
static bool is_among(Loan loan, const evecs_type *type, const char *values, size_t count) {
    if (!count || !can_contain(type, loan.type)) return false;
    if (within(loan.value, values, count * type->size)) return true;
    for (size_t i = 0; type != loan.type && i < count; i++) {
        const char *value = values + i * type->size;
        uint32_t parts = evecs_part_count(type, value);
        if (type->item && parts &&
            is_among(loan, type->item, evecs_part_at(type, value, 0).value, parts))
            return true;
        for (uint32_t k = 0; !type->item && k < parts; k++)
            if (is_among(loan, type->members[k].type, value + type->members[k].offset, 1))
                return true;
    }
    return false;
}

bool evecs__world_holds(const evecs_world *world, const void *value) {
    for (size_t i = 0; i < arrlenu(world->queues.busy); i++) {
        const Queue *queue = world->queues.busy[i];
        size_t bytes = (size_t)(queue_end(queue) - queue->first) * queue->writer.size;
        if (within(value, queued_at(queue, queue->first), bytes)) return true;
    }
    return evecs__arena_holds(&world->store.staging, value) ||
           evecs__in_ranges(&world->store.core.stored, value);
}

static bool carries(const Core *core, const Fire *fire, Loan loan) {
    FOR_COLUMNS(column, fire->archetype) {
        const Component *component = core->components[column->component];
        if (component->managed &&
            is_among(loan, component->info.type, fire->values[column->component], 1))
            return true;
    }
    return false;
}

// They must last as long as the value is used. So they go with the outermost event that carries it,
// or to the heap (NULL) if the firer lent what the world itself holds.
Arena *evecs__storage_for(evecs_world *world, Fire *fire, const Component *component) {
    Loan loan = {component->info.type, fire->values[component->info.id]};
    if (evecs__world_holds(world, loan.value)) return NULL;
    Fire *owner = fire;
    for (Fire *outer = fire->outer; outer; outer = outer->outer)
        if (carries(&world->store.core, outer, loan)) owner = outer;
    owner->leftovers |= LEFT_VALUES;
    return &owner->storage;
}
