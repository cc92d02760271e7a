// Each queue's buffer, and keeping it within its limit.
#include "listeners/world.h"

enum { FIRST_CAPACITY = 16, DEFAULT_LIMIT = 64 << 20 };

void evecs__queues_init(Queues *queues, size_t limit) {
    queues->limit = limit ? MIN(limit, SIZE_MAX / 2) : DEFAULT_LIMIT;
    queues->runs = 1;
    sh_new_strdup(queues->stowed);
}

void evecs__queues_free(Queues *queues) {
    for (size_t id = 0; id < arrlenu(queues->by_component); id++) {
        evecs_aligned_free(queues->by_component[id]->items);
        arrfree(queues->by_component[id]->marks);
        evecs_free(queues->by_component[id]);
    }
    arrfree(queues->by_component);
    arrfree(queues->busy);
    arrfree(queues->open);
    evecs__clear_stowed(queues);
    shfree(queues->stowed);
    arrfree(queues->outbox);
    evecs__arena_free(&queues->loans);
}

void evecs__add_queue(evecs_world *world, const Component *component) {
    Queue *queue = evecs_zalloc(sizeof *queue);
    queue->world = world;
    queue->component = component;
    arrput(world->queues.by_component, queue);
}

void evecs__close_queues(evecs_world *world) {
    while (arrlenu(world->queues.open)) {
        Queue *queue = arrpop(world->queues.open);
        queue->writer.end = queue->writer.next;
        queue->open = false;
    }
}

static bool is_lent(const Queue *queue) { return queue->lent_in == queue->world->queues.runs; }

void evecs__drop_until(Queue *queue, uint64_t number) {
    const Component *component = queue->component;
    for (; component->managed && queue->first < number; queue->first++) {
        void *value = queued_at(queue, queue->first);

        queue->outside_bytes -= MIN(queue->outside_bytes, outside_bytes(component, value));
        Arena *loans = &queue->world->queues.loans;
        bool in_use = is_lent(queue) && queue->first < queue->lent_until;
        if (in_use && !component->info.hooks.move) {
            void *kept =
                memcpy(evecs__arena_take(loans, component->info.size), value, component->info.size);
            evecs__arena_defer(loans, component, kept);
        } else if (in_use && queue->buffer_lent) {
            evecs__arena_defer(loans, component, value);
        } else {
            evecs__value_drop(component, value);
        }
    }
    queue->first = MAX(queue->first, number);
    if (queue->first == queue_end(queue)) queue->outside_bytes = 0;
}

// Moves the kept events to the start of a buffer of that capacity: a new one if a reader has this
// one.
static void move_events(Queue *queue, size_t capacity) {
    size_t size = queue->writer.size, bytes = (size_t)(queue_end(queue) - queue->first) * size;
    const Component *component = queue->component;
    Arena *loans = &queue->world->queues.loans;
    char *kept = queued_at(queue, queue->first), *old = queue->items;
    bool lent = is_lent(queue) && queue->buffer_lent;
    if (lent || capacity != queue->capacity) queue->items = evecs_aligned_new(capacity * size);
    if (lent && component->info.hooks.move) {
        // A move would take the reader's values from it.
        for (size_t at = 0; at < bytes; at += size) {
            evecs__value_copy(component, queue->items + at, kept + at, NULL);
            evecs__arena_defer(loans, component, kept + at);
        }
    } else if (bytes) {
        evecs__values_move(component, queue->items, kept, bytes / size);
    }
    if (lent) evecs__arena_defer(loans, NULL, evecs_aligned_block(old));
    else if (old != queue->items) evecs_aligned_free(old);
    queue->buffer_lent = false;
    queue->capacity = capacity;
    queue->base = queue->first;
    queue->writer.end = queue->writer.next = queue->items + bytes;
}

void evecs__compact(Queue *queue) {
    if (queue->items) move_events(queue, queue->capacity);
}

void evecs__fit_queue(Queue *queue) {
    if (queue->first < queue_end(queue) || queue->writer.size == queue->component->info.size)
        return;
    evecs__close_queues(queue->world);
    if (queue->items)
        evecs__arena_defer(&queue->world->queues.loans, NULL, evecs_aligned_block(queue->items));
    queue->base = queue->first;
    queue->items = NULL;
    queue->capacity = 0;
    queue->writer = (evecs_writer){.size = queue->component->info.size};
}

size_t evecs__most_kept(const Queue *queue) {
    return queue->world->queues.limit / queue->writer.size;
}

static bool is_full(const Queue *queue, size_t coming) {
    uint64_t kept = queue_end(queue) - queue->first;
    return kept &&
           kept * queue->writer.size + queue->outside_bytes + coming > queue->world->queues.limit;
}

// A system may have fired a queued event, and a listener have changed its size.
static void recount(Queue *queue) {
    queue->outside_bytes = 0;
    for (uint64_t i = queue->first, end = queue_end(queue); i < end; i++)
        queue->outside_bytes += outside_bytes(queue->component, queued_at(queue, i));
}

// Exactly as many go as must, so that what a reader gets does not depend on when frames ended.
static void enforce_limit(Queue *queue, size_t coming) {
    evecs_world *world = queue->world;
    uint64_t before = queue->first;
    if (queue->outside_bytes && !queue->overflowing && is_full(queue, coming)) recount(queue);
    while (is_full(queue, coming)) evecs__drop_until(queue, queue->first + 1);
    if (queue->first == before || queue->overflowing) return;
    queue->overflowing = true;
    evecs__error(&world->store.core, EVECS_EVENTS_LOST,
                 "the queue of %s has reached its limit of %zu bytes, so its oldest events are "
                 "being dropped",
                 queue->component->info.name, world->queues.limit);
}

void evecs__push_event(Queue *queue, void *value) {
    size_t size = queue->writer.size, outside = outside_bytes(queue->component, value);
    enforce_limit(queue, size + outside);
    if (queue_end(queue) - queue->base == queue->capacity) {
        // With a quarter to spare, a queue at its limit moves its events only now and then.
        size_t largest = evecs__most_kept(queue) + evecs__most_kept(queue) / 4;
        bool sparse = queue->first - queue->base > queue->capacity / 2 && !is_lent(queue);
        move_events(queue, sparse ? queue->capacity
                                  : MIN(MAX(2 * queue->capacity, FIRST_CAPACITY), largest));
    }
    evecs__values_move(queue->component, queue->writer.next, value, 1);
    queue->writer.end = queue->writer.next += size;
    queue->outside_bytes += outside;
}

// The events count as sent before any turn, so only readers with a position get them.
void evecs__refill_with(Queue *queue, const evecs_queue_state *events) {
    Queues *queues = &queue->world->queues;
    size_t size = queue->writer.size, count = events->count;
    evecs__close_queues(queue->world);
    evecs__drop_until(queue, queue_end(queue));
    arrclear(queue->marks);
    if (!size) queue->base += count;
    if (size && count) move_events(queue, MAX(queue->capacity, count));
    for (size_t i = 0; size && i < count; i++) {
        const void *value =
            events->scattered ? events->scattered[i] : (const char *)events->items + i * size;
        evecs__value_copy(queue->component, queue->writer.next, value, NULL);
        queue->outside_bytes += outside_bytes(queue->component, queue->writer.next);
        queue->writer.end = queue->writer.next += size;
    }
    if (count && !queue->busy) arrput(queues->busy, queue);
    queue->busy |= count > 0;
}
