// Showing a queue with its read positions, and putting one back.
#include "listeners/world.h"

typedef struct Listing {
    evecs_id key;
    evecs_read_position *value;
} Listing;

static void list_position(const Queues *queues, Listing **lists, const char *system,
                          ReadPosition position) {
    uint64_t unread = queue_end(queues->by_component[position.key]) - position.value;
    evecs_read_position *list = hmget(*lists, position.key);
    arrput(list, ((evecs_read_position){system, unread, position.unasked}));
    hmput(*lists, position.key, list);
}

static Listing *list_positions(const Queues *queues, const Reader *readers, evecs_id component) {
    Listing *lists = NULL;
    for (const Reader *reader = readers; reader < arrend(readers); reader++) {
        ReadPosition *all = evecs__positions_of(queues, reader);
        for (size_t k = 0; k < arrlenu(all); k++)
            if (!component || all[k].key == component)
                list_position(queues, &lists, reader->name, all[k]);
        arrfree(all);
    }
    for (size_t i = 0; i < shlenu(queues->stowed); i++) {
        const Stowed *stowed = queues->stowed[i].value;
        for (size_t k = 0; k < arrlenu(stowed); k++)
            if (!component || stowed[k].position.key == component)
                list_position(queues, &lists, stowed[k].system, stowed[k].position);
    }
    return lists;
}

static bool is_idle_queue(const Queue *queue) { return !queue->busy && !queue->read; }

void evecs__show_queues(const Queues *queues, const Reader *readers, evecs_id component,
                        void (*use)(const evecs_queue_state *queue, void *user), void *user) {
    size_t end = arrlenu(queues->by_component);
    Listing *lists = list_positions(queues, readers, component);
    for (evecs_id id = MAX(component, 1); id < (component ? component + 1 : end); id++) {
        const Queue *queue = queues->by_component[id];
        evecs_read_position *positions = hmget(lists, id);
        size_t count = (size_t)(queue_end(queue) - queue->first);
        if (count || positions)
            use(&(evecs_queue_state){id, queued_at(queue, queue->first), count, queue->first,
                                     positions, arrlenu(positions), NULL},
                user);
        arrfree(positions);
    }
    hmfree(lists);
}

void evecs_queues_take(evecs_world *world, evecs_id component,
                       void (*use)(const evecs_queue_state *queue, void *user), void *user) {
    const Queues *queues = &world->queues;
    if (component >= arrlenu(queues->by_component) ||
        (component && is_idle_queue(queues->by_component[component])))
        return;
    Reader *readers = NULL;
    for (size_t i = 0; i < arrlenu(world->mods.loaded); i++) {
        FOR_RULES(rule, &world->mods.loaded[i]->rules) {
            if (evecs__reader_of(rule)) arrput(readers, *evecs__reader_of(rule));
        }
    }
    evecs__show_queues(queues, readers, component, use, user);
    arrfree(readers);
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

// A mod that may yet fail must leave the positions under the names that they came with.
static void settle_owner(evecs_world *world, const char *system) {
    char *name = NULL;
    evecs_printf(&name, "%.*s", (int)strcspn(system, ":"), system);
    const Mod *mod = evecs__mod_or_heir(world, name);
    if (mod && !mod->arriving && !world->mods.admitting) evecs__settle_readers(world, mod);
    arrfree(name);
}

static void put_positions(evecs_world *world, const evecs_queue_state *state, uint64_t end) {
    struct {
        const char *key;
        Reader *value;
    } *readers = NULL;
    for (size_t stage = STAGE_SIMULATION; stage < STAGE_COUNT; stage++) {
        FOR_RULES(rule, &world->systems.phases[stage - STAGE_SETUP]) {
            shput(readers, evecs__reader_of(rule)->name, evecs__reader_of(rule));
        }
    }
    for (size_t i = 0; i < state->position_count; i++) {
        const evecs_read_position *given = &state->positions[i];
        ReadPosition position = {state->component, end - MIN(given->unread, UINT64_MAX / 4),
                                 given->unasked};
        Reader *reader = shget(readers, given->system);
        if (reader) set_position(reader, position);
        else evecs__stow(&world->queues, (Stowed){(char *)given->system, position, true});
    }
    for (size_t i = 0; i < state->position_count; i++)
        if (!shget(readers, state->positions[i].system))
            settle_owner(world, state->positions[i].system);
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
    evecs__refill_with(queue, state);
    queue->read = state->position_count;
    if (queue->read) put_positions(world, state, queue_end(queue));
    return queue->first;
}
