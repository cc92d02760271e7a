// Reading queues, and dropping the events that everyone has had a chance to read.
#include "listeners/world.h"

uint64_t evecs__next_turn(evecs_world *world) {
    if (arrlenu(world->queues.open)) evecs__close_queues(world);
    return ++world->queues.turn;
}

void evecs__end_loans(evecs_world *world) {
    world->queues.runs++;
    if (UNLIKELY(arrlenu(world->queues.loans.cleanups))) evecs__arena_reset(&world->queues.loans);
}

// The first mark of that turn or a later one; else one past the last.
static size_t mark_from(const Queue *queue, uint64_t turn) {
    size_t low = 0;
    for (size_t high = arrlenu(queue->marks); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (queue->marks[middle].turn < turn) low = middle + 1;
        else high = middle;
    }
    return low;
}

uint64_t evecs__first_sent_from(const Queue *queue, uint64_t turn) {
    size_t mark = mark_from(queue, turn);
    return mark < arrlenu(queue->marks) ? queue->marks[mark].first : queue_end(queue);
}

static evecs_events lend(Queue *queue, uint64_t from) {
    uint64_t start = MAX(from, queue->first), end = queue_end(queue);
    // Parallel sends wait in outboxes, so nothing moves under those readers.
    if (start < end && !(queue->world->store.core.mode & MODE_PARALLEL)) {
        queue->lent_in = queue->world->queues.runs;
        queue->lent_until = end;
        queue->buffer_lent = true;
    }
    return (evecs_events){queued_at(queue, start), (size_t)(end - start), start - from};
}

evecs_events evecs_read(evecs_ctx *ctx, evecs_id component) {
    evecs_world *world = ctx->world;
    const Core *core = &world->store.core;
    if (!world->systems.running || world->fires.current) {
        evecs__error(core, EVECS_NOT_NOW, "only a system has a read position: peek instead");
        return (evecs_events){0};
    }
    if (core->mode) return evecs__refuse(core, "read a queue"), (evecs_events){0};
    if (!evecs__ordinary_component(core, component, "read")) return (evecs_events){0};

    Queue *queue = world->queues.by_component[component];
    Reader *reader = &world->systems.running->reader;
    if (hmfind(reader->positions, component) < 0)
        hmput(reader->positions, component, evecs__first_sent_from(queue, reader->began_before));
    ReadPosition *position = &reader->positions[hmfind(reader->positions, component)];
    uint64_t *unseen = &position->value;
    position->unasked = false;
    queue->read = true;
    uint64_t from =
        reader->resumed ? MAX(*unseen, evecs__first_sent_from(queue, reader->resumed)) : *unseen;
    evecs_events events = lend(queue, from);
    events.missed += from - *unseen;
    *unseen = queue_end(queue);
    return events;
}

evecs_events evecs_peek(const evecs_world *world, evecs_id component) {
    if (!evecs__ordinary_component(&world->store.core, component, "peek")) return (evecs_events){0};
    // In a fresh start, nothing has been sent when a mod loads.
    if (world->mods.loading) return (evecs_events){0};
    Queue *queue = world->queues.by_component[component];
    return lend(queue, queue->first);
}

static void need_mark(Queue *queue, uint64_t turn) {
    size_t mark = mark_from(queue, turn);
    if (mark < arrlenu(queue->marks)) queue->marks[mark].needed = true;
}

// Keeps only the marks that a first read or a sweep could still start from.
static void prune_marks(const evecs_world *world, Queue *queue, uint64_t frame_turn) {
    need_mark(queue, frame_turn);
    for (size_t stage = 0; stage < PHASE_COUNT; stage++)
        FOR_RULES(system, &world->systems.phases[stage]) {
            const Reader *reader = &as_system(system)->reader;
            need_mark(queue, reader->began);
            if (reader->resumed) need_mark(queue, reader->resumed);
        }
    size_t count = 0;
    for (size_t i = 0; i < arrlenu(queue->marks); i++)
        if (queue->marks[i].needed)
            queue->marks[count++] = (Mark){queue->marks[i].turn, queue->marks[i].first, false};
    arrtrim(queue->marks, count);
}

// Returns the turn before which every enabled repeating system has run, and holds back what any of
// them has not read.
static uint64_t ask_systems(evecs_world *world, uint64_t horizon) {
    for (size_t stage = STAGE_SIMULATION; stage < STAGE_COUNT; stage++) {
        FOR_RULES(system, &world->systems.phases[stage - STAGE_SETUP]) {
            if (system->disabled) continue;
            const Reader *reader = &as_system(system)->reader;
            horizon = MIN(horizon, reader->began);
            for (size_t i = 0; i < hmlenu(reader->positions); i++) {
                Queue *queue = world->queues.by_component[reader->positions[i].key];
                queue->keep_from = MIN(queue->keep_from, reader->positions[i].value);
            }
        }
    }
    return horizon;
}

void evecs__sweep_queues(evecs_world *world, uint64_t frame_turn) {
    size_t count = arrlenu(world->queues.busy), systems = 0;
    if (!count) return;
    evecs__next_turn(world);
    for (size_t i = 0; i < count; i++) world->queues.busy[i]->keep_from = UINT64_MAX;
    uint64_t horizon = ask_systems(world, frame_turn);
    for (size_t stage = 0; stage < PHASE_COUNT; stage++)
        systems += arrlenu(world->systems.phases[stage].rules);

    for (size_t i = count; i--;) {
        Queue *queue = world->queues.busy[i];
        evecs__drop_until(queue, MIN(queue->keep_from, evecs__first_sent_from(queue, horizon)));
        uint64_t kept = queue_end(queue) - queue->first;
        if (kept * queue->writer.size + queue->outside_bytes <= world->queues.limit / 2)
            queue->overflowing = false;
        // Seldom enough that most events are never moved.
        if (queue->items && queue->first - queue->base > 2 * kept) evecs__compact(queue);
        arrsetcap(queue->marks, 16);
        if (arrlenu(queue->marks) > 3 * systems + 2) prune_marks(world, queue, frame_turn);
        queue->busy = kept > 0;
        if (!queue->busy) arrdelswap(world->queues.busy, i);
    }
}

void evecs__empty_queues(evecs_world *world) {
    evecs__end_loans(world);
    evecs__next_turn(world);
    for (size_t id = 1; id < arrlenu(world->queues.by_component); id++) {
        Queue *queue = world->queues.by_component[id];
        evecs__drop_until(queue, queue_end(queue));
        arrclear(queue->marks);
    }
    evecs__clear_stowed(&world->queues);
    for (size_t stage = 0; stage < PHASE_COUNT; stage++) {
        FOR_RULES(system, &world->systems.phases[stage]) {
            hmfree(as_system(system)->reader.positions);
            as_system(system)->reader.resumed = 0;
        }
    }
}
