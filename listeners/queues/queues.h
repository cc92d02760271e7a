// The queue of one type of sent event. Events are numbered from 0 in the order that they were sent.
#pragma once

#include "archetype/query/query.h"

#include <evecs.h>

typedef struct Mod Mod;
typedef struct Rule Rule;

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

    uint64_t lent_in;    // the Queues.runs during which somebody was given `items`
    uint64_t lent_until; // and the end of what they were given
    bool buffer_lent;
    uint64_t keep_from; // scratch
    bool used, read;    // ever
    bool busy, open;    // it is in those lists of Queues
    bool overflowing;
} Queue;

typedef struct ReadPosition {
    evecs_id key;   // the queue's component
    uint64_t value; // the next event that it has not seen
    bool unasked;   // see evecs_read_position
} ReadPosition;

// A system, as the queues see it.
typedef struct Reader {
    uint64_t began, began_before; // the turns of its last two runs, or of its registration
    uint64_t resumed;             // the turn from which it reads after being enabled again, or 0
    ReadPosition *positions;
    bool has_unasked;
    char *name; // in saves, or NULL
} Reader;

// A position of a system that is not running.
typedef struct Stowed {
    char *system;
    ReadPosition position;
    bool returned; // with its queue, which may have been away while systems were renamed
} Stowed;

typedef struct Queues {
    Queue **by_component;
    Queue **busy, **open;
    size_t limit; // of each, in bytes
    uint64_t turn, tick_turn, runs;
    struct {
        char *key;
        Stowed *value;
    } * stowed;   // by mod
    char *outbox; // scratch
    Arena loans;  // what readers may still be looking at
} Queues;

static inline uint64_t queue_end(const Queue *queue) {
    size_t bytes = queue->items ? (size_t)(queue->writer.next - queue->items) : 0;
    return queue->base + (bytes ? bytes / queue->writer.size : 0);
}

static inline char *queued_at(const Queue *queue, uint64_t number) {
    return queue->items ? queue->items + (number - queue->base) * queue->writer.size : NULL;
}

static inline size_t outside_bytes(const Component *component, const void *value) {
    const evecs_type *type = component->info.type;
    return type && type->owns_memory ? evecs__outside_bytes(type, value, NULL) : 0;
}

static inline void set_position(Reader *reader, ReadPosition position) {
    hmputs(reader->positions, position);
    reader->has_unasked |= position.unasked;
}

static inline void remove_stowed(Stowed *stowed, size_t index) {
    evecs_free(stowed[index].system);
    arrdelswap(stowed, index);
}

// buffers.c
void evecs__queues_init(Queues *queues, size_t limit);
void evecs__queues_free(Queues *queues);
void evecs__add_queue(evecs_world *world, const Component *component);
void evecs__close_queues(evecs_world *world);
void evecs__push_event(Queue *queue, void *value); // which it takes over
void evecs__drop_until(Queue *queue, uint64_t number);
size_t evecs__most_kept(const Queue *queue);
void evecs__compact(Queue *queue);
void evecs__fit_queue(Queue *queue); // to its component's size, if it is empty
void evecs__refill_with(Queue *queue, const evecs_queue_state *events);

static inline void evecs__refill(Queue *queue, const void *items, size_t count) {
    evecs__refill_with(queue, &(evecs_queue_state){.items = items, .count = count});
}

// send.c
void evecs__deliver(Store *store, const char *outbox);

// read.c
uint64_t evecs__next_turn(evecs_world *world);
void evecs__end_loans(evecs_world *world);
void evecs__sweep_queues(evecs_world *world, uint64_t frame_turn);
uint64_t evecs__first_sent_from(const Queue *queue, uint64_t turn);
void evecs__empty_queues(evecs_world *world);

// saving.c. As evecs_queues_take, with an stb_ds array of the readers.
void evecs__show_queues(const Queues *queues, const Reader *readers, evecs_id component,
                        void (*use)(const evecs_queue_state *queue, void *user), void *user);

// positions.c
Reader *evecs__reader_of(const Rule *rule);      // NULL unless it is a system that repeats
void evecs__stow(Queues *queues, Stowed stowed); // copies the name
ReadPosition *evecs__positions_of(const Queues *queues, const Reader *reader); // to arrfree
void evecs__add_reader(evecs_world *world, const Rule *system, const char *name);
void evecs__count_unnamed_readers(const Mod *mod); // as its load ends
void evecs__stow_readers(evecs_world *world, const Mod *mod);
void evecs__resume_readers(evecs_world *world, const Mod *mod); // whose names are the same
void evecs__settle_readers(evecs_world *world, const Mod *mod); // the rest, once it is sure to stay
void evecs__drop_unasked(Reader *reader);
void evecs__forget_stowed(Queues *queues, const char *mod);
void evecs__clear_stowed(Queues *queues);
