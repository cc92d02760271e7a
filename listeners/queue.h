// The queue of one type of sent event. Events are numbered from 0 in the order that they were sent.
#pragma once

#include "listeners/rule.h"

// Time is counted in turns: one begins with each frame, each system's run and each new system.
typedef struct Mark {
    uint64_t turn;
    uint64_t first; // event sent in it
    bool needed;
} Mark;

typedef struct Queue {
    // Sends go straight through this while it is open (next != end). It is closed at each new turn
    // and whenever sending takes more than a copy.
    evecs_writer writer;
    evecs_world *world;
    const Component *component;
    char *items;
    size_t capacity;      // in events
    uint64_t base;        // the number of items[0]; for a tag, of the next event
    uint64_t first;       // the oldest that is kept
    size_t outside_bytes; // of the kept events' strings and lists
    Mark *marks;

    uint64_t lent_in;    // the evecs_world.runs during which somebody was given `items`
    uint64_t lent_until; // and the end of what they were given
    bool buffer_lent;
    uint64_t keep_from; // scratch
    bool used;          // ever
    bool busy, open;    // it is in those lists of the world's
    bool overflowing;
} Queue;

static inline uint64_t queue_end(const Queue *queue) {
    size_t bytes = queue->items ? (size_t)(queue->writer.next - queue->items) : 0;
    return queue->base + (bytes ? bytes / queue->writer.size : 0);
}

static inline char *queued_at(const Queue *queue, uint64_t number) {
    return queue->items ? queue->items + (number - queue->base) * queue->writer.size : NULL;
}

// send.c
void evecs__close_queues(evecs_world *world);
void evecs__deliver(Store *store, const char *outbox);
void evecs__drop_until(Queue *queue, uint64_t number);
void evecs__compact(Queue *queue);

// read.c
uint64_t evecs__next_turn(evecs_world *world);
void evecs__end_loans(evecs_world *world);
void evecs__sweep_queues(evecs_world *world, uint64_t frame_turn);
void evecs__empty_queues(evecs_world *world);
