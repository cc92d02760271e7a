// Values that the firer only lent: where the strings and lists go that listeners give them, and how
// a dry run is kept from writing through them to the world.
#include "listeners/world.h"

// The type of a lent value whose strings or lists are in that arena, else NULL.
static const evecs_type *reaches_into(const Core *core, const evecs_value *value,
                                      const Arena *arena) {
    const Component *component = component_at(core, value->component);
    const evecs_type *type = component && owns_memory(component) ? component->info.type : NULL;
    return type && value->data && evecs__outside_bytes(type, value->data, arena) ? type : NULL;
}

static bool lends_from(const Core *core, const evecs_event *event, const Arena *arena) {
    for (size_t i = 0; event && i < value_count(event); i++) {
        const evecs_value *value = event_value_at(event, i);
        if (value->data &&
            (evecs__arena_holds(arena, value->data) || reaches_into(core, value, arena)))
            return true;
    }
    return false;
}

// A firer may pass on what the last fire gave it, such as a string that a listener lengthened. Such
// values move to fresh storage, to outlast this fire too. Returns whether any did.
static bool carry_over(evecs_world *world, Fire *fire, const evecs_event *next) {
    const Core *core = &world->store.core;
    if (!lends_from(core, next, &fire->storage)) return false;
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
    // A fire that is refused after it has begun comes here twice.
    if (fire->last_storage.used && !lends_from(&world->store.core, next, &fire->last_storage))
        evecs__put_in_attic(fire, &fire->last_storage);
    fire->leftovers = carry_over(world, fire, next) ? LEFT_VALUES : 0;
    if (!fire->leftovers && fire->lent_storage) evecs__put_in_attic(fire, &fire->storage);
    else if (!fire->leftovers) evecs__arena_reset(&fire->storage);
    fire->lent_storage = fire->leftovers;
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

// Where the world keeps some value: in a table, a list, a queue or among the staged ones.
typedef struct Holder {
    bool found;
    const evecs_type *type; // of the values there, if they have members
} Holder;

static Holder holder_of(const evecs_world *world, const void *value) {
    const Core *core = &world->store.core;
    for (size_t i = 0; i < arrlenu(world->queues.busy); i++) {
        const Queue *queue = world->queues.busy[i];
        size_t bytes = (size_t)(queue_end(queue) - queue->first) * queue->writer.size;
        if (within(value, queued_at(queue, queue->first), bytes))
            return (Holder){true, queue->component->info.type};
    }
    const Range *range = evecs__range_at(&core->stored, value);
    if (!range) return (Holder){.found = evecs__arena_holds(&world->store.staging, value)};
    const Archetype *table = range->table;
    if (!table) return (Holder){true, range->items};
    FOR_COLUMNS(column, table) {
        if (within(value, column->data, (size_t)table->count * column->size))
            return (Holder){true, core->components[column->component]->info.type};
    }
    return (Holder){0};
}

static bool carries(const Core *core, const Fire *fire, Loan loan) {
    FOR_COLUMNS(column, fire->archetype) {
        const evecs_type *type = core->components[column->component]->info.type;
        const void *value = fire->values[column->component];
        if (within(loan.value, value, column->size) ||
            (loan.type && is_among(loan, type, value, 1)))
            return true;
    }
    return evecs__arena_holds(&fire->storage, loan.value);
}

// They must last as long as the value is used. So they go with the outermost event that carries it,
// or to the heap (NULL) if the firer lent a value whose strings and lists the world will free.
Arena *evecs__storage_for(evecs_world *world, Fire *fire, const Component *component) {
    Loan loan = {component->info.type, fire->values[component->info.id]};
    if (evecs__arena_holds(&world->store.owning_values, loan.value) ||
        can_contain(holder_of(world, loan.value).type, loan.type))
        return NULL;
    Fire *owner = fire;
    for (Fire *outer = fire->outer; outer; outer = outer->outer)
        if (carries(&world->store.core, outer, loan)) owner = outer;
    owner->leftovers |= LEFT_VALUES;
    owner->lent_storage = true;
    return &owner->storage;
}

bool evecs__is_the_worlds(const evecs_world *world, const void *value) {
    return evecs__arena_holds(&world->store.owning_values, value) || holder_of(world, value).found;
}

// Whether it belongs to the world, or to an event that is really happening.
static bool is_real(const evecs_world *world, Loan loan) {
    for (const Fire *fire = world->fires.current; fire; fire = fire->outer)
        if (!fire->ctx.dry_run && carries(&world->store.core, fire, loan)) return true;
    return evecs__is_the_worlds(world, loan.value);
}

void *evecs__lend_to_dry_run(evecs_world *world, Fire *fire, const Component *component,
                             void *value) {
    if (is_real(world, (Loan){component->info.type, value}))
        return evecs__keep_value(fire, component, value);
    if (!owns_memory(component) || world->store.core.mode & MODE_DRY) return value;
    // The firer's own value may still share its lists with an entity.
    DryLoan loan = {component->info.type, value, evecs__keep_value(fire, component, value),
                    evecs__keep_value(fire, component, value)};
    arrput(fire->dry_loans, loan);
    return loan.edited;
}

// Points the copy back at each of the firer's strings and lists that no listener has changed.
static void restore_unchanged(DryLoan loan) {
    const evecs_type *type = loan.type;
    if (!type->owns_memory) return;
    if (type->kind == EVECS_LIST_OF || !evecs_is_compound(type)) {
        if (evecs_equal(type, loan.before, loan.edited))
            memcpy(loan.edited, loan.firers, type->size);
        return;
    }
    for (uint32_t i = 0; i < type->count; i++)
        restore_unchanged((DryLoan){
            evecs_part_type(type, i), evecs_part_at(type, loan.firers, i).value,
            evecs_part_at(type, loan.before, i).value, evecs_part_at(type, loan.edited, i).value});
}

void evecs__return_dry_loans(Fire *fire) {
    while (arrlenu(fire->dry_loans)) {
        DryLoan loan = arrpop(fire->dry_loans);
        restore_unchanged(loan);
        if (memcmp(loan.firers, loan.edited, loan.type->size) != 0)
            memcpy(loan.firers, loan.edited, loan.type->size);
    }
}
