// Giving rules their positions.
//
// The order is: take again and again the smallest rule whose predecessors are all taken. A rule
// that waits for none is taken exactly when its own rank comes up, so each connected part of the
// graph can be ordered by itself, and only those that have changed are.
#include "listeners/rules/graph.h"
#include "listeners/world.h"

static evecs_status report_cycle(evecs_world *world, const Rule *rule, const Node *last) {
    const Node **chain = NULL;
    for (; last != rule->node; last = last->via) arrput(chain, last);
    char *message = NULL;
    evecs_printf(&message, "%s", rule->name);
    for (size_t i = arrlenu(chain); i--;) evecs_printf(&message, " -> %s", chain[i]->first->name);
    evecs__error(&world->store.core, EVECS_CYCLE,
                 "cannot add %s: `before` and `after` would form the cycle %s -> %s", rule->name,
                 message, rule->name);
    arrfree(message);
    arrfree(chain);
    return EVECS_CYCLE;
}

// In a fresh start it would come after that load, and be the one that is refused.
static bool gives_way(const Node *node, const Mod *loading) {
    const Mod *mod = node->first->mod;
    return loading && mod->desc.restart && sits_before(loading->seat, mod->seat);
}

// Appends the nodes that can be reached on that side of those already in the array, and returns one
// that leads to `goal` if there is any. It stops at those that give way to `loading`.
static Node *reach(Graph *graph, Node ***nodes, Side side, const Node *goal, const Mod *loading) {
    uint64_t visit = ++graph->last_visit;
    Node **next = NULL, *found = NULL;
    for (size_t i = 0; i < arrlenu(*nodes); i++) (*nodes)[i]->visit = visit;
    for (size_t i = 0; !found && i < arrlenu(*nodes); i++) {
        Node *node = (*nodes)[i];
        arrclear(next);
        evecs__add_neighbours(node, side, &next);
        for (size_t k = 0; k < arrlenu(next); k++) {
            if (goal && next[k] == goal) found = node;
            if (next[k]->visit == visit || gives_way(next[k], loading)) continue;
            next[k]->visit = visit;
            next[k]->via = node;
            arrput(*nodes, next[k]);
        }
    }
    arrfree(next);
    return found;
}

// The last node of a cycle through the rule, or NULL.
static Node *find_cycle(Graph *graph, const Rule *rule, const Mod *loading) {
    Node **nodes = NULL;
    arrput(nodes, rule->node);
    Node *last = reach(graph, &nodes, LATER, rule->node, loading);
    arrfree(nodes);
    return last;
}

static void note_entangled(Graph *graph, const Rule *rule) {
    Node **later = NULL, **earlier = NULL;
    arrput(later, rule->node);
    arrput(earlier, rule->node);
    reach(graph, &later, LATER, NULL, NULL);
    reach(graph, &earlier, EARLIER, NULL, NULL);
    for (size_t i = 0; i < arrlenu(later); i++)
        if (later[i]->visit == graph->last_visit && gives_way(later[i], rule->mod))
            arrput(rule->mod->entangled, later[i]->first->mod);
    arrfree(later);
    arrfree(earlier);
}

evecs_status evecs__check_cycle(evecs_world *world, const Rule *rule) {
    if (rule->previous_twin) return EVECS_OK;
    Graph *graph = world->rules.graph;
    Node **earlier = NULL;
    evecs__add_neighbours(rule->node, EARLIER, &earlier);
    // With no predecessor it is on no cycle, however much comes after it.
    const Node *last = arrlenu(earlier) ? find_cycle(graph, rule, NULL) : NULL;
    arrfree(earlier);
    if (last && rule->mod == world->mods.loading) {
        last = find_cycle(graph, rule, rule->mod);
        if (!last) note_entangled(graph, rule);
    }
    return last ? report_cycle(world, rule, last) : EVECS_OK;
}

// A rule comes once its node is free, before the first node taken after that which is larger.
static Position position_of(const Rule *rule) {
    const Node *node = rule->node, *passed = node->freed_by;
    Position own = own_position(rule), position = node->position;
    if (!node->forced && (!passed || compare_positions(&passed->position, &own) < 0)) return own;
    if (!node->forced && compare_ranks(&position.own, &own.own)) {
        while (passed->next && compare_ranks(&passed->next->position.own, &own.own) < 0)
            passed = passed->next;
        position = passed->position;
        position.delay++;
    }
    position.own = own.own;
    return position;
}

void evecs__update_position(Rule *rule) {
    if (rule->on_demand && rule->node) rule->position = position_of(rule);
}

static void heap_push(uint32_t **heap, uint32_t value) {
    size_t at = arrlenu(*heap);
    arrput(*heap, value);
    for (; at && (*heap)[(at - 1) / 2] > value; at = (at - 1) / 2)
        (*heap)[at] = (*heap)[(at - 1) / 2];
    (*heap)[at] = value;
}

static uint32_t heap_pop(uint32_t *heap) {
    uint32_t least = heap[0], value = arrpop(heap);
    size_t at = 0, count = arrlenu(heap);
    for (size_t child = 1; child < count; at = child, child = 2 * at + 1) {
        if (child + 1 < count && heap[child + 1] < heap[child]) child++;
        if (heap[child] >= value) break;
        heap[at] = heap[child];
    }
    heap[at] = value;
    return least;
}

// Takes node `first`, and then each that this frees among the first `passed`.
static void take_from(Node **nodes, uint32_t first, uint32_t passed, Position position) {
    uint32_t *ready = NULL;
    Node **later = NULL, *previous = NULL;
    for (heap_push(&ready, first); arrlenu(ready); position.delay++) {
        Node *node = nodes[heap_pop(ready)];
        position.own = node->last->position.own;
        node->position = position;
        node->taken = true;
        if (previous) previous->next = node;
        previous = node;
        arrclear(later);
        evecs__add_neighbours(node, LATER, &later);
        for (size_t i = 0; i < arrlenu(later); i++) {
            if (--later[i]->waiting || later[i]->taken) continue;
            Position earliest = own_position(later[i]->first);
            if (compare_positions(&position, &earliest) > 0) later[i]->freed_by = node;
            if (later[i]->index < passed) heap_push(&ready, later[i]->index);
        }
    }
    arrfree(ready);
    arrfree(later);
}

static int by_own_position(const void *a, const void *b) {
    Position first = own_position((*(Node *const *)a)->last);
    Position second = own_position((*(Node *const *)b)->last);
    return compare_positions(&first, &second);
}

static void order_nodes(Node **nodes) {
    uint32_t count = (uint32_t)arrlenu(nodes);
    evecs_sort(nodes, count, sizeof(Node *), by_own_position);
    Node **earlier = NULL;
    for (uint32_t i = 0; i < count; i++) {
        arrclear(earlier);
        evecs__add_neighbours(nodes[i], EARLIER, &earlier);
        nodes[i]->index = i;
        nodes[i]->waiting = (uint32_t)arrlenu(earlier);
        nodes[i]->freed_by = nodes[i]->next = NULL;
        nodes[i]->forced = nodes[i]->taken = false;
    }
    arrfree(earlier);
    for (uint32_t i = 0; i < count; i++)
        if (!nodes[i]->waiting) take_from(nodes, i, i, own_position(nodes[i]->last));
    // Removing a rule can turn a bare name into a mod's, and close a cycle that nobody could
    // refuse.
    for (uint32_t i = 0; i < count; i++) {
        if (nodes[i]->taken) continue;
        Position position = own_position(nodes[i]->last);
        position.last = nodes[i]->forced = true;
        take_from(nodes, i, count, position);
    }
}

// Positions that are given on demand can wait, unless a fire in flight has to know the old ones.
static void move_rules(evecs_world *world, const Node *node) {
    bool on_demand = node->last->on_demand;
    if (node->key && !node->waited && !waits(node)) return;
    if (on_demand && !world->fires.current) return;
    for (Rule *rule = node->first; rule; rule = rule->next_twin) {
        if (on_demand && !node->waited) rule->position = own_position(rule);
        evecs__move_rule(world, rule, position_of(rule));
    }
}

void evecs__order_rules(evecs_world *world) {
    if (!world->rules.unordered) return;
    Graph *graph = world->rules.graph;
    Node **nodes = NULL;
    for (size_t i = 0; i < arrlenu(graph->changed); i++)
        if (graph->changed[i]->last) arrput(nodes, graph->changed[i]);
    reach(graph, &nodes, EITHER, NULL, NULL);
    for (size_t i = 0; i < arrlenu(nodes); i++) {
        nodes[i]->waited = waits(nodes[i]);
        if (!world->fires.current || !nodes[i]->waited) continue;
        for (Rule *rule = nodes[i]->first; rule; rule = rule->next_twin)
            evecs__update_position(rule);
    }
    order_nodes(nodes);
    for (size_t i = 0; i < arrlenu(nodes); i++) move_rules(world, nodes[i]);
    arrfree(nodes);
    evecs__forget_changes(graph);
    world->rules.unordered = false;
    world->rules.orderings++;
    evecs__check_candidates(world);
    evecs__review_shortcuts(world);
}
