// What listeners and systems have in common: a name, an owner and a position in the order.
#pragma once

#include "archetype/query/query.h"

#include <evecs.h>

// Rules are ordered within these. The first three are evecs_stage.
enum { STAGE_SETUP = EVECS_MONITOR + 1, STAGE_SIMULATION, STAGE_FRAME, STAGE_COUNT };

// Rules run in ascending order of this. A rule that has to wait for one that would come later takes
// that one's order and serial, and a `delay`; every other keeps its own.
typedef struct Position {
    int32_t stage, order;
    uint64_t serial;
    uint32_t delay;
} Position;

static inline int compare_positions(const Position *a, const Position *b) {
    if (a->stage != b->stage) return a->stage < b->stage ? -1 : 1;
    if (a->order != b->order) return a->order < b->order ? -1 : 1;
    if (a->serial != b->serial) return a->serial < b->serial ? -1 : 1;
    return (a->delay > b->delay) - (a->delay < b->delay);
}

// The lists that a rule is in: its kind's, entity's or phase's; its mod's; and that of the rules
// which `before` or `after` concern.
typedef enum Membership { IN_HOME, IN_MOD, IN_CONSTRAINED, MEMBERSHIPS } Membership;

typedef struct Rule Rule;
typedef struct Mod Mod;

// Removal leaves a NULL, so that it costs nothing and a walk by index is not disturbed.
typedef struct RuleList {
    Rule **rules;
    uint32_t gaps;
    bool unsorted;
    bool walking; // so it must not be tidied
} RuleList;

// A bare name makes two of these: the rule of that name in one's own mod, and then a fallback.
typedef struct Constraint {
    char *name;
    bool before;
    bool fallback; // names a mod, and counts only while the previous constraint names nothing
    uint32_t slot; // among the mentions of that name
} Constraint;

typedef struct Mention {
    Rule *rule;
    uint32_t constraint;
} Mention;

typedef struct NameSet {
    char *key;
    bool value;
} NameSet;

struct Rule {
    Pattern *pattern; // first, for evecs_ctx.origin
    evecs_callback *run;
    void *user;
    Position position, own_position;
    uint64_t born; // the id of the last event before it, none of which it hears
    uint32_t hint; // its index in the candidate list that was built last
    evecs_hears hears;
    uint32_t listings; // in candidate lists, which may outlast its removal
    bool discarded;    // and waiting for those to go
    bool newcomer;     // and so matched by itself, not by masks
    bool disabled;
    bool enrolled; // false once removed, and while its mod's next version loads
    bool cancel_on_failure;

    evecs_rule handle;
    char *name;
    Mod *mod;
    void (*free_user)(void *user);
    uint32_t slots[MEMBERSHIPS]; // 1 + its index in each list, or 0
    Constraint *constraints;
    uint64_t calls, nanoseconds;

    // Scratch for walks over the constraints.
    uint64_t visit;
    uint32_t node;
    Rule *via;

    // Listeners.
    ComponentId key;  // a component that it requires of the event, or 0
    ComponentId role; // with `entity`, if it is bound
    evecs_id entity;
};

static inline bool is_system(const Rule *rule) { return rule->position.stage >= STAGE_SETUP; }

static inline bool runs_before(const Rule *a, const Rule *b) {
    return compare_positions(&a->position, &b->position) < 0;
}

// Visits each rule of the list. The body may add and remove rules if the list is `walking`.
#define FOR_RULES(rule, list)                                                                      \
    for (size_t rule##_at = 0; rule##_at < arrlenu((list)->rules); rule##_at++)                    \
        for (Rule * (rule) = (list)->rules[rule##_at]; (rule); (rule) = NULL)

typedef struct Rules {
    struct {
        char *key;
        Rule *value;
    } * by_name;
    struct {
        evecs_rule key;
        Rule *value;
    } * by_handle;
    struct {
        char *key;
        Mention *value;
    } * mentions; // the constraints that give each name
    struct {
        char *key;
        const Mod **value;
    } * disabled; // by whom each full name is
    RuleList constrained;
    bool unordered; // constraints have changed since positions were worked out
    evecs_rule last_handle;
    uint64_t next_serial, last_visit;
    Rule **removed;
} Rules;

// lists.c
void evecs__list_add(RuleList *list, Membership membership, Rule *rule);
void evecs__list_remove(RuleList *list, Membership membership, Rule *rule);
void evecs__list_tidy(RuleList *list); // of an IN_HOME list: no gaps, and in run order
void evecs__sort_rules(Rule **rules);  // an stb_ds array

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

// Checks the description and makes a rule that is not in the world yet, or reports an error. It
// starts a zeroed block of `size` bytes.
void *evecs__rule_new(evecs_world *world, const RuleDesc *desc, size_t size);
void evecs__rule_discard(Rule *rule);

// Puts a new rule into the world, or discards it and returns 0 if it would close a cycle.
evecs_rule evecs__rule_add(evecs_world *world, Rule *rule);
void evecs__rule_remove(evecs_world *world, Rule *rule);
void evecs__free_removed_rules(evecs_world *world);

void evecs__enrol(evecs_world *world, Rule *rule);
void evecs__withdraw(evecs_world *world, Rule *rule);
void evecs__rule_switched(evecs_world *world, Rule *rule); // on or off
void evecs__move_rule(evecs_world *world, Rule *rule, Position position);
Rule *evecs__rule_named(const evecs_world *world, const char *full_name);
void evecs__qualify(char **full_name, const Mod *mod, const char *name);

// disable.c
const Mod *evecs__disabler(const evecs_world *world, const char *full_name);
void evecs__apply_disables(evecs_world *world, Mod *mod, bool on);

// order.c
void evecs__order_add(evecs_world *world, Rule *rule);
void evecs__order_remove(evecs_world *world, Rule *rule);
evecs_status evecs__check_cycle(evecs_world *world, Rule *rule);
void evecs__order_rules(evecs_world *world); // if the constraints have changed
