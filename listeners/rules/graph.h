// The graph of `before` and `after`.
//
// A node is not a rule but all the rules that no constraint can tell apart, such as one listener
// bound to each of a million entities. They wait for the same rules, and whoever waits for them
// waits for the last. So the graph stays small however many there are.
#pragma once

#include "listeners/rules/rules.h"

typedef struct Node Node;

typedef struct Mention {
    Node *node;
    uint32_t reference; // the index of its own
} Mention;

// A mod's name, or the full name of a rule that some constraint gives.
typedef struct Name {
    const char *text;
    Node **nodes; // that it names
    Mention *mentions;
} Name;

// A bare name makes two of these: the rule of that name in one's own mod, and then a fallback.
typedef struct Reference {
    Name *name;
    bool before;
    bool fallback; // names a mod, and counts only while the previous one names nothing
    uint32_t slot; // among the mentions of that name
} Reference;

struct Node {
    Rule *first, *last; // in order of registration; NULL once it has been removed
    const char *key;    // in Graph.shared, or NULL if it is for one rule alone
    uint8_t stage;
    Reference *references;
    Name *mod, *name; // the second if a constraint gives it
    uint32_t slot;    // in mod->nodes
    bool changed;     // it is among Graph.changed

    // As the graph was last ordered.
    Position position; // of its last rule
    Node *freed_by;    // the last that it waited for, or NULL if that held none of its rules up
    Node *next;        // to take the same rank
    bool forced;       // out of a cycle

    // Scratch.
    uint64_t visit;
    Node *via;
    uint32_t index, waiting;
    bool waited, taken;
};

typedef struct Graph {
    struct {
        char *key;
        Name *value;
    } * names;
    struct {
        char *key;
        Node *value;
    } * shared;
    Node **changed; // since it was last ordered
    size_t removed; // of those
    uint64_t last_visit;
} Graph;

// EITHER also takes in the fallbacks that do not count just now.
typedef enum Side { EARLIER, LATER, EITHER } Side;

static inline bool waits(const Node *node) { return node->freed_by || node->forced; }

// graph.c
Graph *evecs__graph_new(void);
void evecs__graph_free(Graph *graph);
void evecs__graph_add(evecs_world *world, Rule *rule);
void evecs__graph_remove(evecs_world *world, Rule *rule);
void evecs__forget_changes(Graph *graph);

// Appends the nodes that must run on that side of `node`, whichever of the two asked.
void evecs__add_neighbours(const Node *node, Side side, Node ***found);

// order.c
evecs_status evecs__check_cycle(evecs_world *world, const Rule *rule);
