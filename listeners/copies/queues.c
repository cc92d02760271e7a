// The queues' part of a copy: events, the turns in which they were sent, and who has read them.
#include "listeners/world.h"

static QueueCopy capture_queue(Stash *stash, const Queue *queue) {
    evecs_id id = queue->component->info.id;
    QueueCopy copy = {.component = (ComponentId)id,
                      .busy = queue->busy,
                      .overflowing = queue->overflowing,
                      .first = queue->first,
                      .count = queue_end(queue) - queue->first};
    copy.items = evecs__stash_values(stash, id, queued_at(queue, queue->first), (size_t)copy.count);
    stash_array(stash, copy.marks, queue->marks);
    return copy;
}

static ReaderCopy capture_reader(Stash *stash, const Rule *system) {
    const Reader *reader = &as_system(system)->reader;
    ReaderCopy copy = {.system = system->handle, .reader = *reader};
    copy.reader.name = (char *)evecs__stash_text(stash, reader->name);
    copy.reader.positions = NULL;
    copy.positions.count = hmlenu(reader->positions);
    copy.positions.items =
        evecs__stash(stash, reader->positions, copy.positions.count * sizeof(ReadPosition));
    return copy;
}

#define FOR_ALL_SYSTEMS(system, world)                                                             \
    for (size_t stage = STAGE_SETUP; stage < STAGE_COUNT; stage++)                                 \
    FOR_RULES(system, &(world)->systems.phases[stage - STAGE_SETUP])

static void capture_stowed(const Queues *queues, Stash *stash, QueuesCopy *copy) {
    size_t count = 0;
    for (size_t i = 0; i < shlenu(queues->stowed); i++) count += arrlenu(queues->stowed[i].value);
    stash_room(stash, copy->stowed, count);
    for (size_t i = 0; i < shlenu(queues->stowed); i++) {
        for (size_t k = 0; k < arrlenu(queues->stowed[i].value); k++) {
            Stowed stowed = queues->stowed[i].value[k];
            stowed.system = (char *)evecs__stash_text(stash, stowed.system);
            copy->stowed.items[copy->stowed.count++] = stowed;
        }
    }
}

void evecs__capture_queues(evecs_world *world, Stash *stash, QueuesCopy *copy) {
    const Queues *queues = &world->queues;
    stash_room(stash, copy->queues, arrlenu(queues->by_component));
    for (size_t id = 1; id < arrlenu(queues->by_component); id++)
        if (queue_end(queues->by_component[id]))
            copy->queues.items[copy->queues.count++] =
                capture_queue(stash, queues->by_component[id]);
    size_t systems = 0;
    FOR_ALL_SYSTEMS(system, world) systems++;
    stash_room(stash, copy->readers, systems);
    FOR_ALL_SYSTEMS(system, world) {
        copy->readers.items[copy->readers.count++] = capture_reader(stash, system);
    }
    capture_stowed(queues, stash, copy);
    copy->last_rule = world->rules.last_handle;
    copy->turn = queues->turn;
    copy->tick_turn = queues->tick_turn;
}

static void restore_queue(Queue *queue, const QueueCopy *copy) {
    evecs__drop_until(queue, queue_end(queue));
    queue->base = queue->first = copy->first;
    queue->writer.end = queue->writer.next = queue->items;
    queue->busy = true; // so that a refill does not list it
    evecs__refill(queue, copy->items, (size_t)copy->count);
    unstash_array(queue->marks, copy->marks);
    queue->overflowing = copy->overflowing;
    queue->busy = copy->busy;
    if (queue->busy) arrput(queue->world->queues.busy, queue);
}

static void restore_reader(Reader *reader, const ReaderCopy *copy) {
    ReadPosition *positions = reader->positions;
    bool same_queues = hmlenu(positions) == copy->positions.count;
    for (size_t i = 0; same_queues && i < copy->positions.count; i++)
        same_queues = positions[i].key == copy->positions.items[i].key;
    if (!same_queues) hmfree(positions);
    for (size_t i = 0; i < copy->positions.count; i++) {
        if (same_queues) positions[i] = copy->positions.items[i];
        else hmputs(positions, copy->positions.items[i]);
    }
    char *name = reader->name;
    *reader = copy->reader;
    reader->name = name;
    reader->positions = positions;
}

// As after a load, a system that has gone leaves its positions to the next one of its name, and a
// new one begins with what is sent from now on.
static void restore_readers(evecs_world *world, const QueuesCopy *copy) {
    Queues *queues = &world->queues;
    evecs__clear_stowed(queues);
    FOR_STASHED(const Stowed, stowed, copy->stowed) evecs__stow(queues, *stowed);
    FOR_STASHED(const ReaderCopy, each, copy->readers) {
        const Rule *system = evecs__rule_at(world, each->system);
        if (system) restore_reader(&as_system(system)->reader, each);
        for (size_t i = 0; !system && each->reader.name && i < each->positions.count; i++)
            evecs__stow(queues, (Stowed){each->reader.name, each->positions.items[i], false});
    }
    uint64_t now = evecs__next_turn(world);
    bool any_new = false;
    FOR_ALL_SYSTEMS(system, world) {
        if (system->handle <= copy->last_rule) continue;
        restore_reader(&as_system(system)->reader,
                       &(ReaderCopy){.reader = {.began = now, .began_before = now}});
        any_new = true;
    }
    for (size_t i = 0; any_new && i < arrlenu(world->mods.loaded); i++)
        evecs__resume_readers(world, world->mods.loaded[i]);
}

void evecs__restore_queues(evecs_world *world, const QueuesCopy *copy) {
    static const QueueCopy unused;
    Queues *queues = &world->queues;
    evecs__end_loans(world);
    evecs__close_queues(world);
    arrclear(queues->busy);
    size_t next = 0;
    for (size_t id = 1; id < arrlenu(queues->by_component); id++) {
        Queue *queue = queues->by_component[id];
        if (next < copy->queues.count && copy->queues.items[next].component == id)
            restore_queue(queue, &copy->queues.items[next++]);
        else if (queue_end(queue)) restore_queue(queue, &unused);
    }
    queues->turn = copy->turn;
    queues->tick_turn = copy->tick_turn;
    restore_readers(world, copy);
}

// ---- For saves.

typedef struct Showing {
    Arena *arena;
    evecs_queue_state *states;
    size_t count;
} Showing;

static void note_state(const evecs_queue_state *state, void *user) {
    Showing *showing = user;
    size_t bytes = state->position_count * sizeof *state->positions;
    evecs_queue_state *kept = &showing->states[showing->count++];
    *kept = *state;
    if (bytes)
        kept->positions = memcpy(evecs__arena_take(showing->arena, bytes), state->positions, bytes);
}

static void rebuild_queue(Queues *queues, Queue *queue, const QueueCopy *copy) {
    queue->first = copy->first;
    queue->base = copy->first + (copy->items ? 0 : copy->count);
    queue->items = copy->items;
    queue->writer.size = queue->component->info.size;
    if (copy->items) queue->writer.next = copy->items + copy->count * queue->writer.size;
    unstash_array(queue->marks, copy->marks);
    if (copy->busy) arrput(queues->busy, queue);
}

// Makes queues and readers of the copy again, just far enough that they can be shown.
void evecs__show_queues_of(const evecs_copy *copy, Arena *arena, evecs_snapshot *snapshot) {
    size_t count = copy->catalog->components.count;
    Queue *all = evecs_zalloc(count * sizeof *all);
    Queues queues = {0};
    for (size_t id = 0; id < count; id++) {
        all[id].component = &copy->catalog->components.items[id];
        arrput(queues.by_component, &all[id]);
    }
    FOR_STASHED(const QueueCopy, each, copy->queues.queues)
    rebuild_queue(&queues, &all[each->component], each);
    Reader *readers = NULL;
    FOR_STASHED(const ReaderCopy, each, copy->queues.readers) {
        if (!each->reader.name) continue;
        arrput(readers, (Reader){.name = each->reader.name});
        restore_reader(&arrlast(readers), each);
    }
    Stowed *stowed = NULL;
    unstash_array(stowed, copy->queues.stowed);
    shput(queues.stowed, "", stowed);

    Showing showing = {arena, evecs__arena_take(arena, count * sizeof(evecs_queue_state)), 0};
    evecs__show_queues(&queues, readers, 0, note_state, &showing);
    snapshot->queues = showing.states;
    snapshot->queue_count = showing.count;

    for (size_t i = 0; i < arrlenu(readers); i++) hmfree(readers[i].positions);
    for (size_t id = 0; id < count; id++) arrfree(all[id].marks);
    arrfree(readers);
    arrfree(stowed);
    shfree(queues.stowed);
    arrfree(queues.by_component);
    arrfree(queues.busy);
    evecs_free(all);
}
