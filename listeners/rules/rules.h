// What listeners and systems have in common: a name, an owner and a position in the order.
#pragma once

#include "archetype/query/query.h"

#include <evecs.h>

// Rules are ordered within these. The first three are evecs_stage.
enum { STAGE_SETUP = EVECS_MONITOR + 1, STAGE_START, STAGE_SIMULATION, STAGE_FRAME, STAGE_COUNT };

// Where a rule would come if there were no `before` and `after`.
typedef struct Rank {
    int32_t order;
    Birth birth;
} Rank;

// Rules run in ascending order of this. One that has to wait for a later one takes that one's rank,
// and a `delay`; every other has its own.
typedef struct Position {
    uint8_t stage;
    bool last; // it is on a cycle, or after one
    uint32_t delay;
    Rank rank, own;
} Position;

INLINE int compare_ranks(const Rank *a, const Rank *b) {
    if (a->order != b->order) return a->order < b->order ? -1 : 1;
    return compare_births(&a->birth, &b->birth);
}

INLINE int compare_positions(const Position *a, const Position *b) {
    if (a->stage != b->stage) return a->stage - b->stage;
    if (a->last != b->last) return a->last - b->last;
    int ranks = compare_ranks(&a->rank, &b->rank);
    if (ranks) return ranks;
    if (a->delay != b->delay) return a->delay < b->delay ? -1 : 1;
    return compare_ranks(&a->own, &b->own);
}

// The lists that a rule is in: its key's or its phase's, and its mod's.
typedef enum Membership { IN_HOME, IN_MOD, MEMBERSHIPS } Membership;

typedef struct Rule Rule;
typedef struct Mod Mod;

// Removal leaves a NULL, so that it costs nothing and a walk by index is not disturbed.
typedef struct RuleList {
    Rule **rules;
    uint32_t gaps;
    bool unsorted;
    bool walking; // so it must not be tidied
} RuleList;

// One entry of `before` or `after`, as it was given.
typedef struct Constraint {
    char *name;
    bool before;
} Constraint;

typedef struct NameSet {
    char *key;
    bool value;
} NameSet;

// In nanoseconds, while profiling was on. `own` leaves out the rules that ran inside.
typedef struct Timing {
    uint64_t calls, own, whole;
} Timing;

// The start of a Listener or a System.
struct Rule {
    Pattern *pattern;
    char *name;
    Position position;
    uint16_t name_length;
    bool enrolled; // false once removed, and while its mod's next version loads
    bool disabled; // by name, or halted
    bool halted;
    bool on_demand;    // `position` is out of date until evecs__update_position
    bool by_start;     // a start system registered it, and will again after a load
    bool discarded;    // and waiting for its listings to go
    uint32_t listings; // in lists that may outlast its removal

    // Of a bound listener, which a restore may bring back.
    uint32_t copies; // of the world that have it
    bool retired;    // it has been removed, and only they keep it
    bool given_up;   // its removal is for good
    bool wanted;     // scratch

    evecs_callback *run;
    void *user;
    void (*free_user)(void *user);
    evecs_rule handle;
    Mod *mod;
    uint32_t slots[MEMBERSHIPS]; // 1 + its index in each list, or 0
    Timing timing;

    Constraint *constraints;
    struct Node *node;               // while it is enrolled
    Rule *previous_twin, *next_twin; // in that node
};

_Static_assert(offsetof(Rule, pattern) == 0, "evecs_ctx.origin leads to a pattern");

typedef struct Rules {
    struct {
        char *key;
        Rule *value;
    } * by_name;
    struct {
        evecs_rule key;
        Rule *value;
    } * by_handle, *restorable; // the second: removed while a copy had them
    struct {
        char *key;
        const Mod **value;
    } * disabled; // by whom each full name is
    struct Graph *graph;
    bool unordered;     // the graph has changed since positions were worked out
    uint64_t orderings; // times that they have been
    evecs_rule last_handle;
    Rule **removed;
} Rules;

static inline bool is_system(const Rule *rule) { return rule->position.stage >= STAGE_SETUP; }

static inline Position own_position(const Rule *rule) {
    Rank own = rule->position.own;
    return (Position){.stage = rule->position.stage, .rank = own, .own = own};
}

INLINE bool runs_before(const Rule *a, const Rule *b) {
    return compare_positions(&a->position, &b->position) < 0;
}

// Visits each rule of the list. The body may add and remove rules if the list is `walking`.
#define FOR_RULES(rule, list)                                                                      \
    for (size_t rule##_at = 0; rule##_at < arrlenu((list)->rules); rule##_at++)                    \
        for (Rule * (rule) = (list)->rules[rule##_at]; (rule); (rule) = NULL)

// lists.c
void evecs__list_add(RuleList *list, Membership membership, Rule *rule);
void evecs__list_remove(RuleList *list, Membership membership, Rule *rule);
void evecs__list_tidy(RuleList *list); // of an IN_HOME list: no gaps, and in run order
void evecs__sort_rules(Rule **rules);  // an stb_ds array

// How many of some sorted items do not come after that position. Each starts with a Rule pointer.
size_t evecs__count_through(const void *items, size_t stride, size_t count,
                            const Position *position);

// rules.c
typedef struct RuleDesc {
    const char *name;
    evecs_callback *run;
    void *user;
    void (*free_user)(void *user);
    int32_t stage, order;
    const char *const *before;
    const char *const *after;
} RuleDesc;

void evecs__rules_init(Rules *rules);
void evecs__rules_free(Rules *rules);
void evecs__warn_in_setup(const evecs_world *world, const char *does, const char *name);

// Checks the description and makes a rule that is not in the world yet, or reports an error. It
// starts a zeroed block of `size` bytes.
void *evecs__rule_new(evecs_world *world, const RuleDesc *desc, size_t size);
void evecs__rule_discard(Rule *rule);
void evecs__drop_listing(Rule *rule);

// Puts a new rule into the world, or discards it and returns 0 if it would close a cycle.
evecs_rule evecs__rule_add(evecs_world *world, Rule *rule);
void evecs__rule_remove(evecs_world *world, Rule *rule);
void evecs__free_removed_rules(evecs_world *world);

void evecs__enrol(evecs_world *world, Rule *rule);
void evecs__withdraw(evecs_world *world, Rule *rule);
void evecs__rule_switched(evecs_world *world, Rule *rule); // on or off
void evecs__move_rule(evecs_world *world, Rule *rule, Position position);
Rule *evecs__rule_at(const evecs_world *world, evecs_rule handle); // NULL unless it is enrolled
Rule *evecs__rule_named(const evecs_world *world, const char *full_name);
void evecs__qualify(char **full_name, const Mod *mod, const char *name);

// disable.c
// Whether a load in that seat (NULL: play) would find the rule's mod there without it.
bool evecs__is_missing(const evecs_world *world, const evecs_seat *seat, const char *full_name);
void evecs__explain_missing(const evecs_world *world, char **text, const char *full_name);
const Mod *evecs__disabler(const evecs_world *world, const char *full_name);
void evecs__apply_disables(evecs_world *world, Mod *mod, bool on);

// order.c
void evecs__order_rules(evecs_world *world); // if the graph has changed
void evecs__update_position(Rule *rule);
