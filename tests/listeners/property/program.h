// The random program. program.c takes its steps, and choices.c picks what they are about.
#pragma once

#include "machine.h"

#include "tests/support/random.h"

// Which steps are common.
typedef enum mix {
    EVERYTHING,
    GAMEPLAY, // listeners cancel, tag and change things, and stay, so that caches stay warm
    BINDING,  // listeners come and go, and events are turned toward the bound ones
    TEARDOWN, // entities and components go
    PRUNING,  // listeners go, and none come whose arrival would rebuild a cache
    MIXES,
} mix;

// What listeners ask of the event itself.
typedef enum kinds {
    ANY_KIND,
    ONE_KIND, // nearly all listeners are candidates for every fire
    REMOVALS,
    COMMANDS, // most ask for one value of a number, so that an engine may index them
    SETS,
} kinds;

// How far listeners look. An engine may have quicker ways for a few short paths.
typedef enum reach { ANYWHERE, PARTICIPANTS, ONE_PARENT, PARENTS, ONE_ROLE, ROLES } reach;

typedef struct shape {
    int listeners; // at the start
    int steps;     // taken outside callbacks
    int restraint; // a listener acts once in this many calls
    mix mix;
    kinds kinds;
    reach reach;
    int bound;  // listeners in ten
    bool mods;  // besides the host
    int values; // if not 0, there are value terms, and most numbers are below this
    bool originals, requests;
} shape;

// Release with free().
char *transcribe(const machine *on, shape of, uint64_t seed);

enum { DEEPEST = 5 };

typedef struct progress {
    const machine *on;
    shape shape;
    int entities, listeners; // so far
    int budget;              // steps left for callbacks
    const call *calls[DEEPEST + 1];
    int queries; // that are running
    int loading; // a mod, or HOST
    bool loaded[MODS];
    firing favourites[4]; // events to come back to
    bool ran[MOST_LISTENERS];
} progress;

extern progress run;
extern uint64_t dice;

#define PICK(...) ((const int[]){__VA_ARGS__}[roll((int)COUNT(((const int[]){__VA_ARGS__})))])

bool is_alive(int entity);
bool is_present(const listener *it);
bool links_hold(const thing *it); // it is alive, and so is all that it links to
int linked(int entity, int link); // the entity itself if it lacks the link

// A living entity, most often one that a running listener has to do with; or 0.
int pick_entity(void);
int32_t pick_number(void);
int pick_plain_component(void);
int pick_link(bool for_event);
int pick_component(bool for_event);

// With a random value. A link is left out if no entity is alive.
void give(thing *to, int component);

pattern pick_pattern(bool for_event);
listener pick_listener(int mod);
const listener *pick_bound_listener(void); // or NULL

// Often an earlier one again. Its link `role` names `entity`, unless that is 0.
firing pick_event(int role, int entity);
void toggle_role(firing *event); // gives it a link, or takes one away
