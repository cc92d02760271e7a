// Showing a queue with its read positions, and putting one back.
#include "listeners/world.h"

typedef struct Listing {
    evecs_id key;
    evecs_read_position *value;
} Listing;

static void list_position(const evecs_world *world, Listing **lists, const char *system,
                          ReadPosition position) {
    uint64_t unread = queue_end(world->queues.by_component[position.key]) - position.value;
    evecs_read_position *list = hmget(*lists, position.key);
    arrput(list, ((evecs_read_position){system, unread, position.unasked}));
    hmput(*lists, position.key, list);
}

static Listing *list_positions(const evecs_world *world, evecs_id component) {
    const Queues *queues = &world->queues;
    Listing *lists = NULL;
    for (size_t i = 0; i < arrlenu(world->mods.loaded); i++) {
        FOR_RULES(rule, &world->mods.loaded[i]->rules) {
            ReadPosition *all =
                evecs__reader_of(rule) ? evecs__positions_of(queues, evecs__reader_of(rule)) : NULL;
            for (size_t k = 0; k < arrlenu(all); k++)
                if (!component || all[k].key == component)
                    list_position(world, &lists, evecs__reader_of(rule)->name, all[k]);
            arrfree(all);
        }
    }
    for (size_t i = 0; i < shlenu(queues->stowed); i++) {
        const Stowed *stowed = queues->stowed[i].value;
        for (size_t k = 0; k < arrlenu(stowed); k++)
            if (!component || stowed[k].position.key == component)
                list_position(world, &lists, stowed[k].system, stowed[k].position);
    }
    return lists;
}

static bool is_idle_queue(const Queue *queue) { return !queue->busy && !queue->read; }

void evecs_queues_take(evecs_world *world, evecs_id component,
                       void (*use)(const evecs_queue_state *queue, void *user), void *user) {
    size_t end = arrlenu(world->queues.by_component);
    if (component >= end || (component && is_idle_queue(world->queues.by_component[component])))
        return;
    Listing *lists = list_positions(world, component);
    for (evecs_id id = MAX(component, 1); id < (component ? component + 1 : end); id++) {
        const Queue *queue = world->queues.by_component[id];
        evecs_read_position *positions = hmget(lists, id);
        size_t count = (size_t)(queue_end(queue) - queue->first);
        if (count || positions)
            use(&(evecs_queue_state){id, queued_at(queue, queue->first), count, queue->first,
                                     positions, arrlenu(positions)},
                user);
        arrfree(positions);
    }
    hmfree(lists);
}

static void forget_positions(evecs_world *world, evecs_id component) {
    for (size_t stage = 0; stage < PHASE_COUNT; stage++)
        FOR_RULES(rule, &world->systems.phases[stage])
    (void)hmdel(as_system(rule)->reader.positions, component);
    for (size_t i = 0; i < shlenu(world->queues.stowed); i++) {
        Stowed *stowed = world->queues.stowed[i].value;
        for (size_t k = arrlenu(stowed); k--;)
            if (stowed[k].position.key == component) remove_stowed(stowed, k);
    }
}

typedef struct ReaderIndex {
    const char *key;
    Reader *value;
} ReaderIndex;

typedef struct Bequest {
    const Mod *key;
    Stowed *value;
} Bequest;

static void put_position(evecs_world *world, ReaderIndex *readers, Bequest **bequests,
                         const char *system, ReadPosition position) {
    char *name = NULL;
    evecs_printf(&name, "%.*s", (int)strcspn(system, ":"), system);
    const Mod *mod = evecs__mod_or_heir(world, name);
    arrclear(name);
    evecs_printf(&name, "%s%s%s", mod ? mod->name : "", mod ? ":" : "",
                 mod ? bare_name(system) : system);
    ptrdiff_t found = shfind(readers, name);
    if (found >= 0) {
        set_position(readers[found].value, position);
    } else if (!mod || mod == world->mods.loaded[0] || evecs__awaits_start(name)) {
        // Its system may yet come.
        evecs__stow(&world->queues, name, position);
    } else {
        Stowed *orphans = hmget(*bequests, mod);
        arrput(orphans, ((Stowed){evecs_strdup(name), position}));
        hmput(*bequests, mod, orphans);
    }
    arrfree(name);
}

// The queue may have been away while systems were renamed, so their other positions say nothing.
static void put_positions(evecs_world *world, const evecs_queue_state *state, uint64_t end) {
    ReaderIndex *readers = NULL;
    Bequest *bequests = NULL;
    for (size_t stage = STAGE_SIMULATION; stage < STAGE_COUNT; stage++) {
        FOR_RULES(rule, &world->systems.phases[stage - STAGE_SETUP]) {
            shput(readers, evecs__reader_of(rule)->name, evecs__reader_of(rule));
        }
    }
    for (size_t i = 0; i < state->position_count; i++) {
        const evecs_read_position *given = &state->positions[i];
        put_position(world, readers, &bequests, given->system,
                     (ReadPosition){state->component, end - MIN(given->unread, UINT64_MAX / 4),
                                    given->unasked});
    }
    for (size_t i = 0; i < hmlenu(bequests); i++) {
        Stowed *orphans = bequests[i].value;
        FOR_RULES(rule, &bequests[i].key->rules) {
            Reader *reader = evecs__reader_of(rule);
            if (reader && hmfind(reader->positions, state->component) < 0)
                evecs__bequeath(orphans, reader);
        }
        while (arrlenu(orphans)) remove_stowed(orphans, 0);
        arrfree(orphans);
    }
    hmfree(bequests);
    shfree(readers);
}

uint64_t evecs_queue_put(evecs_world *world, const evecs_queue_state *state) {
    if (!evecs__ordinary_component(&world->store.core, state->component, "fill a queue")) return 0;
    Queue *queue = world->queues.by_component[state->component];
    if (!is_idle_queue(queue)) forget_positions(world, state->component);
    evecs__refill(queue, NULL, 0);
    // Readers that have lost events are behind the first, so the numbers must leave room.
    for (size_t i = 0; i < state->position_count; i++) {
        uint64_t room = MIN(state->positions[i].unread, UINT64_MAX / 4);
        if (room <= queue->first) continue;
        queue->base += room - queue->first;
        queue->first = room;
    }
    evecs__refill(queue, state->items, state->count);
    queue->read = state->position_count;
    if (queue->read) put_positions(world, state, queue_end(queue));
    return queue->first;
}
