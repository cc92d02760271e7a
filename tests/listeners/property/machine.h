// One random program runs on two machines, the engine and a naive model, and writes down all that
// it sees. The two transcripts must be the same, and so must the engine's with observers on.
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

enum { HOST, MODS = 3 };

#define BIT(component) (UINT64_C(1) << (component))

static inline bool is_number(int component) {
    return component >= FIRST_NUMBER && component < FIRST_TAG;
}

// Not 0, so that fresh memory cannot pass for it.
static inline int32_t default_of(int component) { return -10 * component; }

typedef struct thing {
    bool alive;
    uint64_t has;
    int32_t values[FIRST_TAG];
} thing;

// Where a shape has requests, the host declares these two as such.
#define REQUESTS (BIT(FIRST_NUMBER) | BIT(FIRST_TAG))

typedef enum relation { IS, IS_NOT, BELOW, AT_MOST, ABOVE, AT_LEAST, RELATIONS } relation;

// What a number must be, in every one of these ways.
typedef struct condition {
    int count;
    relation relations[2];
    int32_t literals[2];
} condition;

typedef struct term {
    char sign; // ' ', '!' or '?'
    int steps, path[3];
    int count, alternatives[2];
    condition conditions[2]; // one for each of those
    bool original;
} term;

typedef struct pattern {
    int count;
    term terms[MOST_TERMS];
} pattern;

// A name in `before` or `after`.
enum { NOBODY = -1, WHOLE_MOD = -2 };

typedef struct mention {
    int mod, listener; // a listener's number, or one of those two
} mention;

typedef struct listener {
    pattern match;
    int mod;
    bool named, cancel_on_failure, handles;
    evecs_stage stage;
    evecs_hears hears;
    int32_t order;
    mention before, after;
    int entity, role;

    // Kept by the program.
    bool registered;
    uint64_t disabled_by; // a bit for each mod
} listener;

enum { WITH = 3, UNUSED = -1 };

// An event, and how the firer hands it over.
typedef struct firing {
    thing contents;
    int entries, layout[WITH + COMPONENTS]; // the component in each entry of `with`, then of `more`
    uint64_t defaults;                      // the numbers that are given as NULL
    bool dry_run;
} firing;

typedef struct call {
    int listener, event, source, target;
    bool lifecycle, dry_run, cancelled;
    int32_t *fields[MOST_TERMS]; // of numbers alone
} call;

// As a canceller, plus the request that nobody handles.
enum { ARBITER = MOST_LISTENERS };

typedef struct result {
    thing event;           // a default that the firer cannot read back is 0
    int ran, cancelled_by; // -1 if it was not cancelled
    bool failed, participant_gone;
} result;

typedef enum ruling { CANCEL, UNCANCEL, FAIL } ruling;

enum { RUNS = -1, LEFT_OUT = -2 }; // else an explanation is the first term that fails

typedef struct machine {
    thing (*look)(int entity); // in a dry run, its numbers may be scratch copies
    void (*spawn)(int entity, const thing *contents);
    void (*despawn)(int entity, bool later);
    bool (*set)(int entity, int component, const int32_t *value); // NULL adds
    bool (*remove)(int entity, int component);
    void (*poke)(int entity, int component); // adds 1000 to a number, through evecs_get
    bool (*listen)(int number);
    void (*unregister)(int number);
    void (*disable)(int number, bool off);
    void (*load)(int mod, void (*body)(void));
    void (*unload)(int mod);
    result (*fire)(const firing *event);
    void (*rule)(ruling what); // for the running listener
    void (*explain)(const firing *event, int *explanations);
    void (*query)(const pattern *match, int32_t *sums); // per match: 1 plus its fields
    void (*in_query)(void (*body)(void));               // runs it once if there is any entity
} machine;

typedef enum watching { UNWATCHED, WATCHED, ON_AND_OFF } watching;

extern const machine engine, model;
void open_engine(watching how, uint64_t seed, uint64_t requests);
void open_model(uint64_t requests);

void open_observers(watching how, uint64_t seed);
void stir_observers(void); // may switch them on or off; not in a dry run
extern int observer_calls;

// The engine adds lines that start with UNPREDICTED, which only its other run has to match.
extern FILE *transcript;
enum { UNPREDICTED = '~' };

// The engine runs first, and the model takes from it only the ids, to order holders by.
extern evecs_id ids[HANDLES];

extern listener listeners[MOST_LISTENERS];
extern int listeners_running;

// The body of every listener.
void hear(const call *heard);

const char *pattern_text(const pattern *match);
