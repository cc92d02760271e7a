// One random program runs on two machines, the engine and a naive model, and writes down all that
// it sees. The two transcripts must be the same.
#pragma once

#include "tests/support/fixture.h"

// In the order of their ids. A link's value is a handle, and a number's is an i32.
enum {
    SOURCE,
    TARGET,
    PARENT,
    OWNER,   // is removed when its entity goes
    PART_OF, // takes its holder along
    FIRST_NUMBER,
    FIRST_TAG = FIRST_NUMBER + 3,
    COMPONENTS = FIRST_TAG + 3,

    // The kinds of lifecycle event. A component is added to the last three.
    SPAWNED = COMPONENTS,
    DESPAWNING,
    ADDED,
    SET = ADDED + COMPONENTS,
    REMOVING = SET + COMPONENTS,

    ANCESTOR = -1, // the step parent*
};

// A handle is 0, an entity's number in order of spawning, or FIRST_EVENT plus the number of
// listeners that were running when the event was fired.
enum { FIRST_EVENT = 500, HANDLES = FIRST_EVENT + 16, MOST_LISTENERS = 1500, MOST_TERMS = 4 };

#define BIT(component) (UINT64_C(1) << (component))

typedef struct thing {
    bool alive;
    uint64_t has;
    int32_t values[FIRST_TAG];
} thing;

typedef struct term {
    char sign; // ' ', '!' or '?'
    int steps, path[3];
    int count, alternatives[2];
} term;

typedef struct pattern {
    int count;
    term terms[MOST_TERMS];
} pattern;

typedef struct listener {
    pattern match;
    evecs_stage stage;
    evecs_hears hears;
    int32_t order;
    int before, after; // other listeners' numbers, or -1
    int entity, role;
    bool registered, disabled; // kept by the program
} listener;

typedef struct call {
    int listener, event, source, target;
    bool lifecycle, dry_run, cancelled;
    int32_t *fields[MOST_TERMS]; // of numbers alone
} call;

typedef struct result {
    thing event;
    int ran, cancelled_by; // -1 if it was not cancelled
    bool participant_gone;
} result;

enum { RUNS = -1, LEFT_OUT = -2 }; // else an explanation is the first term that fails

typedef struct machine {
    thing (*look)(int entity);
    void (*spawn)(int entity, const thing *contents);
    void (*despawn)(int entity, bool later);
    bool (*set)(int entity, int component, const int32_t *value); // NULL adds
    bool (*remove)(int entity, int component);
    bool (*listen)(int number);
    void (*unregister)(int number);
    void (*toggle)(int number); // tells the machine of `disabled`
    result (*fire)(const thing *event, bool dry_run);
    void (*rule)(bool cancel); // for the running listener
    void (*explain)(const thing *event, bool dry_run, int *explanations);
    void (*query)(const pattern *match,
                  int32_t *sums);         // per entity: 1 plus its fields, if it matches
    void (*in_query)(void (*body)(void)); // runs it once if there is any entity
} machine;

extern const machine engine, model;
void open_engine(uint64_t seed);
void open_model(void);

// The engine runs first, and the model takes from it only the ids, to order holders by.
extern evecs_id ids[HANDLES];

extern listener listeners[MOST_LISTENERS];
extern int listeners_running;

// The body of every listener.
void hear(const call *heard);

const char *pattern_text(const pattern *match);
