// Sending events, from any thread of a pass.
#include "listeners/world.h"

// One send that waits in a parallel task's outbox, followed by its value. An outbox is
// bytes that move as it grows, so a value with hooks is on the heap, and a pointer to it follows.
typedef struct Letter {
    evecs_id component;
} Letter;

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
    uint64_t end = MIN(queue->base + queue->capacity, queue->first + evecs__most_kept(queue));
    queue->writer.end = queued_at(queue, end);
    if (!queue->open) arrput(world->queues.open, queue);
    queue->open = true;
}

// The queue takes over `value`.
static void enqueue(evecs_world *world, Queue *queue, void *value) {
    size_t size = queue->writer.size;
    mark_turn(world, queue);
    if (size) evecs__push_event(queue, value);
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
