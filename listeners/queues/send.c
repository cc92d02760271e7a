// Putting events into queues, and keeping each queue within its limit.
#include "listeners/world.h"

enum { FIRST_CAPACITY = 16, DEFAULT_LIMIT = 64 << 20 };

// One send that waits in a parallel task's outbox, followed by its value. An outbox is
// bytes that move as it grows, so a value with hooks is on the heap, and a pointer to it follows.
typedef struct Letter {
    evecs_id component;
} Letter;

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

static size_t outside_bytes(const Component *component, const void *value) {
    const evecs_type *type = component->info.type;
    return type && type->owns_memory ? evecs__outside_bytes(type, value, NULL) : 0;
}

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

static size_t most_kept(const Queue *queue) {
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

// The queue takes over `value`.
static void push(Queue *queue, void *value) {
    size_t size = queue->writer.size, outside = outside_bytes(queue->component, value);
    enforce_limit(queue, size + outside);
    if (queue_end(queue) - queue->base == queue->capacity) {
        // With a quarter to spare, a queue at its limit moves its events only now and then.
        size_t largest = most_kept(queue) + most_kept(queue) / 4;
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

static void warn_of_listeners(evecs_world *world, const Queue *queue) {
    const evecs_component_info *info = &queue->component->info;
    if (world->matching.keyed[info->id]->fired) return;
    char *names = NULL;
    size_t count = 0;
    for (size_t i = 0; i < hmlenu(world->rules.by_handle); i++) {
        const Rule *rule = world->rules.by_handle[i].value;
        if (is_system(rule) || !evecs__names_kind(rule->pattern, (ComponentId)info->id)) continue;
        if (++count <= 8) evecs_printf(&names, "%s%s", count > 1 ? ", " : "", rule->name);
    }
    if (count)
        evecs__error(
            &world->store.core, EVECS_WARNING,
            "%s is being sent but has never been fired, and listeners (%s%s) hear only fired "
            "events: fire it, or read it in a system",
            info->name, names, count > 8 ? " and more" : "");
    arrfree(names);
}

static void mark_turn(const evecs_world *world, Queue *queue) {
    if (!arrlenu(queue->marks) || arrlast(queue->marks).turn != world->queues.turn)
        arrput(queue->marks, ((Mark){world->queues.turn, queue_end(queue), false}));
}

// Returns whether anyone observes this type.
static bool tell_observers(evecs_world *world, evecs_id component, const void *value) {
    bool observed = false;
    for (size_t i = 0; i < arrlenu(world->inspection.observers); i++) {
        const evecs_observer_desc *desc = &world->inspection.observers[i].desc;
        if (!desc->sent || (desc->component && desc->component != component)) continue;
        observed = true;
        if (desc->wants && !desc->wants(&(evecs_event){.with = {{component, (void *)value}}},
                                        component, desc->user))
            continue;
        Watch outer = evecs__watch_begin(world, world->inspection.observers[i].mod);
        desc->sent(component, value, desc->user);
        evecs__watch_end(world, outer);
    }
    return observed;
}

static void open_writer(evecs_world *world, Queue *queue) {
    uint64_t end = MIN(queue->base + queue->capacity, queue->first + most_kept(queue));
    queue->writer.end = queued_at(queue, end);
    if (!queue->open) arrput(world->queues.open, queue);
    queue->open = true;
}

// The queue takes over `value`.
static void enqueue(evecs_world *world, Queue *queue, void *value) {
    size_t size = queue->writer.size;
    mark_turn(world, queue);
    if (size) push(queue, value);
    else queue->base++;
    bool observed =
        tell_observers(world, queue->component->info.id, size ? queue->writer.next - size : NULL);
    if (!queue->busy) arrput(world->queues.busy, queue);
    queue->busy = true;
    if (!queue->used) {
        queue->used = true;
        warn_of_listeners(world, queue);
    }
    if (size && !observed && !queue->component->managed) open_writer(world, queue);
}

static size_t letter_size(const Queue *queue) {
    size_t size = queue->component->info.has_hooks ? sizeof(void *) : queue->writer.size;
    return sizeof(Letter) + round_up(size, sizeof(Letter));
}

static void post(char **outbox, const Queue *queue, const void *value) {
    Letter *letter = (Letter *)(void *)arraddnptr(*outbox, letter_size(queue));
    letter->component = queue->component->info.id;
    void *to = letter + 1;
    if (queue->component->info.has_hooks) to = *(void **)to = evecs_aligned_new(queue->writer.size);
    evecs__value_copy(queue->component, to, value, NULL);
}

void evecs__deliver(Store *store, const char *outbox) {
    evecs_world *world = world_of(store);
    for (size_t at = 0; at < arrlenu(outbox);) {
        Letter *letter = (Letter *)(void *)(outbox + at);
        Queue *queue = world->queues.by_component[letter->component];
        evecs_writer *writer = &queue->writer;
        void *value = letter + 1;
        if (writer->next != writer->end) {
            copy_bytes(writer->next, value, writer->size);
            writer->next += writer->size;
        } else if (queue->component->info.has_hooks) {
            enqueue(world, queue, *(void **)value);
            evecs_aligned_free(*(void **)value);
        } else {
            enqueue(world, queue, value);
        }
        at += letter_size(queue);
    }
}

NOINLINE evecs_status send_checked(evecs_world *world, evecs_id id, const void *value) {
    const Core *core = &world->store.core;
    if (core->mode & ~(uint32_t)MODE_PARALLEL)
        return core->mode == (MODE_PARALLEL | MODE_DRY) ? EVECS_OK : evecs__refuse(core, "send");
    if (!evecs__ordinary_component(core, id, "send")) return EVECS_INVALID;
    Queue *queue = world->queues.by_component[id];
    size_t bytes =
        queue->writer.size +
        outside_bytes(queue->component, value ? value : queue->component->info.default_value);
    if (bytes > world->queues.limit)
        return evecs__error(core, EVECS_LIMIT,
                            "cannot send a %s of %zu bytes: a queue holds at most %zu",
                            queue->component->info.name, bytes, world->queues.limit);
    if (core->mode) {
        char **outbox = evecs__outbox();
        if (!outbox)
            return evecs__error(core, EVECS_NOT_NOW,
                                "cannot send: this thread has no part in the parallel pass");
        post(outbox, queue, value);
        return EVECS_OK;
    }
    // Copied first, since `value` may be in the queue.
    post(&world->queues.outbox, queue, value);
    evecs__deliver(&world->store, world->queues.outbox);
    arrclear(world->queues.outbox);
    return EVECS_OK;
}

evecs_status evecs_send(evecs_world *world, evecs_id component, const void *value) {
    if (UNLIKELY(component >= stbds_header(world->queues.by_component)->length || !value))
        return send_checked(world, component, value);
    evecs_writer *writer = &world->queues.by_component[component]->writer;
    char *next = writer->next;
    if (UNLIKELY(next == writer->end)) return send_checked(world, component, value);
    writer->next = next + writer->size;
    copy_bytes(next, value, writer->size);
    return EVECS_OK;
}

evecs_writer *evecs_writer_for(evecs_world *world, evecs_id component) {
    if (!evecs__ordinary_component(&world->store.core, component, "make a writer")) return NULL;
    return &world->queues.by_component[component]->writer;
}

evecs_status evecs_write_checked(evecs_writer *writer, const void *value, size_t size) {
    const Queue *queue = (const Queue *)writer;
    const evecs_component_info *info = &queue->component->info;
    if (size == writer->size) return evecs_send(queue->world, info->id, value);
    return evecs__error(&queue->world->store.core, EVECS_LAYOUT,
                        "cannot send %zu bytes as %s, which has %u", size, info->name, info->size);
}
