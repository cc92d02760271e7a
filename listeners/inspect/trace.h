// A trace is recorded as copies of values, and worded only when somebody reads it.
#pragma once

#include "listeners/inspect/inspect.h"

// Holds a fire's trace and those of the fires inside it.
typedef struct evecs_recording {
    const Core *core;
    Arena storage;
    size_t holders; // the fires that are writing to it, and those who keep a trace
    size_t room;    // for more fires
    bool timed;     // an observer samples, and has to know what that costs
    uint64_t nanoseconds;
} Recording;

// What a listener did to one component of one entity.
typedef struct evecs_trace_edit {
    const char *path;                      // "target.", or "" for the event
    const evecs_component_info *component; // NULL for the entity itself
    const evecs_type *type;
    const void *before, *after; // NULL is absent
} TraceEdit;

// A component as it was before the running listener.
typedef struct Fact {
    const evecs_component_info *component;
    const void *value; // for one with nothing to show, `component` again
    const void *live;  // where the entity had it
    uint32_t words;    // of four bytes, if comparing those is all it takes; or else 0
} Fact;

// An entity whose components are compared before and after a listener.
typedef struct Witness {
    evecs_id id;
    Path path;                  // that leads to it; `from` is one of the listener's
    const Archetype *archetype; // that `facts` are of, or NULL if they are out of date
    bool in_row;                // its values were all in its table
    Fact *facts;
    Arena values;
} Witness;

// A traced fire that is under way. These are used again, with their arrays.
typedef struct Tracing {
    Recording *recording;
    evecs_trace trace;
    evecs_trace_step *steps;

    // Of the running listener.
    evecs_trace_step step;
    evecs_trace *fires;
    TraceEdit *edits;
    const char *reason; // before it ran
    Witness *witnesses; // the first is the event
    size_t witness_count;
} Tracing;

static inline void *recorded_bytes(Recording *recording, const void *bytes, size_t size) {
    return size ? memcpy(evecs__arena_take(&recording->storage, size), bytes, size) : NULL;
}

// The copy has the flat type.
static inline const void *copy_of_value(Arena *arena, const evecs_type *type, const void *value) {
    void *copy = evecs__arena_take(arena, type->size);
    if (type->owns_memory) evecs__copy(type, copy, value, arena);
    else copy_bytes(copy, value, type->size);
    return copy;
}

// witnesses.c. The second fills Tracing.edits.
void evecs__call_witnesses(evecs_world *world, Fire *fire);
void evecs__question_witnesses(evecs_world *world, Fire *fire);
void evecs__free_witnesses(Witness *witnesses);

// wording.c. An entity's name may not last, so what holds an entity is worded at once.
bool evecs__holds_entities(const evecs_type *type);
void evecs__word_event(Recording *recording, evecs_trace *trace);
void evecs__word_step(Recording *recording, evecs_trace_step *step);
