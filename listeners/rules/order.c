// `before` and `after`.
//
// The order is: take again and again the smallest rule whose predecessors are all placed. A rule
// that no constraint concerns is taken exactly when its own position comes up, so only the others
// need sorting, and each of those needs only the largest own position taken so far to find its
// place.
#include "listeners/world.h"

static Mention *mentions_of(const evecs_world *world, const char *name) {
    ptrdiff_t found = shfind(world->rules.mentions, name);
    return found < 0 ? NULL : world->rules.mentions[found].value;
}

static bool in_force(const evecs_world *world, const Constraint *constraint) {
    return !constraint->fallback || !evecs__rule_named(world, constraint[-1].name);
}

static void add_neighbour(const Rule *rule, Rule *other, Rule ***found) {
    if (other && other != rule && other->position.stage == rule->position.stage)
        arrput(*found, other);
}

// Appends the rules that `rule` itself asks to run before, or else after.
static void add_named(const evecs_world *world, const Rule *rule, bool before, Rule ***found) {
    for (size_t i = 0; i < arrlenu(rule->constraints); i++) {
        const Constraint *constraint = &rule->constraints[i];
        if (constraint->before != before || !in_force(world, constraint)) continue;
        const Mod *mod = constraint->fallback ? evecs__mod_named(world, constraint->name) : NULL;
        if (mod) FOR_RULES(other, &mod->rules) add_neighbour(rule, other, found);
        else add_neighbour(rule, evecs__rule_named(world, constraint->name), found);
    }
}

// Appends every rule that must run after `rule`, or else before it, whichever of the two asked.
static void add_neighbours(const evecs_world *world, const Rule *rule, bool after, Rule ***found) {
    add_named(world, rule, after, found);
    const char *names[] = {rule->name, rule->mod->name};
    for (size_t k = 0; k < 2; k++) {
        const Mention *mentions = mentions_of(world, names[k]);
        for (size_t i = 0; i < arrlenu(mentions); i++) {
            const Constraint *constraint = &mentions[i].rule->constraints[mentions[i].constraint];
            if (constraint->before != after && in_force(world, constraint))
                add_neighbour(rule, mentions[i].rule, found);
        }
    }
}

static void unorder(evecs_world *world) {
    world->rules.unordered = true;
    evecs__review_quick_path(world);
}

// Whether others may have to wait for the rule, or it for one that would otherwise come later.
static bool shifts_order(const evecs_world *world, const Rule *rule, bool adding) {
    if (mentions_of(world, rule->name)) return true;
    Rule **neighbours = NULL;
    add_neighbours(world, rule, true, &neighbours);
    bool shifts = arrlenu(neighbours);
    if (adding && !shifts) add_neighbours(world, rule, false, &neighbours);
    for (size_t i = 0; !shifts && i < arrlenu(neighbours); i++)
        shifts = !runs_before(neighbours[i], rule);
    arrfree(neighbours);
    return shifts;
}

void evecs__order_add(evecs_world *world, Rule *rule) {
    for (uint32_t i = 0; i < arrlenu(rule->constraints); i++) {
        Constraint *constraint = &rule->constraints[i];
        Mention *mentions = mentions_of(world, constraint->name);
        constraint->slot = (uint32_t)arrlenu(mentions);
        arrput(mentions, ((Mention){rule, i}));
        shput(world->rules.mentions, constraint->name, mentions);
    }
    if (rule->constraints || mentions_of(world, rule->name) ||
        mentions_of(world, rule->mod->name)) {
        evecs__list_add(&world->rules.constrained, IN_CONSTRAINED, rule);
        if (!world->rules.unordered && shifts_order(world, rule, true)) unorder(world);
    }
}

void evecs__order_remove(evecs_world *world, Rule *rule) {
    if (!world->rules.unordered && shifts_order(world, rule, false)) unorder(world);
    for (size_t i = 0; i < arrlenu(rule->constraints); i++) {
        const Constraint *constraint = &rule->constraints[i];
        Mention *mentions = mentions_of(world, constraint->name);
        Mention last = mentions[constraint->slot] = arrpop(mentions);
        last.rule->constraints[last.constraint].slot = constraint->slot;
        if (arrlenu(mentions)) continue;
        arrfree(mentions);
        (void)shdel(world->rules.mentions, constraint->name);
    }

    evecs__list_remove(&world->rules.constrained, IN_CONSTRAINED, rule);
}

static evecs_status report_cycle(evecs_world *world, const Rule *rule, const Rule *last) {
    const Rule **chain = NULL;
    for (; last != rule; last = last->via) arrput(chain, last);
    char *message = NULL;
    evecs_printf(&message, "%s", rule->name);
    for (size_t i = arrlenu(chain); i--;) evecs_printf(&message, " -> %s", chain[i]->name);
    evecs__error(&world->store.core, EVECS_CYCLE,
                 "cannot add %s: `before` and `after` would form the cycle %s -> %s", rule->name,
                 message, rule->name);
    arrfree(message);
    arrfree(chain);
    return EVECS_CYCLE;
}

evecs_status evecs__check_cycle(evecs_world *world, Rule *rule) {
    if (!rule->slots[IN_CONSTRAINED]) return EVECS_OK;
    Rule **reached = NULL, **next = NULL;
    add_neighbours(world, rule, false, &next);
    // With no predecessor it is on no cycle, however much comes after it.
    if (arrlenu(next)) arrput(reached, rule);
    uint64_t visit = ++world->rules.last_visit;
    evecs_status status = EVECS_OK;
    for (size_t i = 0; !status && i < arrlenu(reached); i++) {
        arrclear(next);
        add_neighbours(world, reached[i], true, &next);
        for (size_t k = 0; !status && k < arrlenu(next); k++) {
            if (next[k] == rule) status = report_cycle(world, rule, reached[i]);
            if (next[k]->visit == visit) continue;
            next[k]->visit = visit;
            next[k]->via = reached[i];
            arrput(reached, next[k]);
        }
    }
    arrfree(reached);
    arrfree(next);
    return status;
}

typedef struct Node {
    Rule *rule;
    Position position;
    uint32_t *later; // nodes
    uint32_t waiting;
    bool placed;
} Node;

static int by_own_position(const void *a, const void *b) {
    return compare_positions(&((const Node *)a)->rule->own_position,
                             &((const Node *)b)->rule->own_position);
}

// The constrained rules in their own order, with their edges.
static Node *build_graph(evecs_world *world) {
    Node *nodes = NULL;
    Rule **named = NULL;
    FOR_RULES(rule, &world->rules.constrained) arrput(nodes, ((Node){.rule = rule}));
    for (size_t i = 0; i < arrlenu(nodes); i++) {
        arrclear(named);
        add_named(world, nodes[i].rule, true, &named);
        add_named(world, nodes[i].rule, false, &named);
        for (size_t k = 0; k < arrlenu(named); k++) {
            if (named[k]->slots[IN_CONSTRAINED]) continue;
            evecs__list_add(&world->rules.constrained, IN_CONSTRAINED, named[k]);
            arrput(nodes, ((Node){.rule = named[k]}));
        }
    }
    if (nodes) qsort(nodes, arrlenu(nodes), sizeof *nodes, by_own_position);
    for (uint32_t i = 0; i < arrlenu(nodes); i++) nodes[i].rule->node = i;
    for (size_t i = 0; i < 2 * arrlenu(nodes); i++) {
        Rule *rule = nodes[i / 2].rule;
        bool before = i % 2;
        arrclear(named);
        add_named(world, rule, before, &named);
        for (size_t k = 0; k < arrlenu(named); k++) {
            uint32_t first = (before ? rule : named[k])->node,
                     second = (before ? named[k] : rule)->node;
            arrput(nodes[first].later, second);
            nodes[second].waiting++;
        }
    }
    arrfree(named);
    return nodes;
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

// Takes node `first`, and then each earlier one that this frees.
static void place_from(Node *nodes, uint32_t first, uint32_t passed, Position *position,
                       uint32_t **ready) {
    heap_push(ready, first);
    for (; arrlenu(*ready); position->delay++) {
        Node *node = &nodes[heap_pop(*ready)];
        node->position = *position;
        node->placed = true;
        for (size_t i = 0; i < arrlenu(node->later); i++) {
            uint32_t later = node->later[i];
            if (!--nodes[later].waiting && later < passed && !nodes[later].placed)
                heap_push(ready, later);
        }
    }
}

static void place_nodes(Node *nodes) {
    uint32_t *ready = NULL, count = (uint32_t)arrlenu(nodes);
    for (uint32_t i = 0; i < count; i++) {
        Position position = nodes[i].rule->own_position;
        if (!nodes[i].waiting) place_from(nodes, i, i, &position, &ready);
    }
    // Removing a rule can turn a bare name into a mod's, and close a cycle that nobody could
    // refuse.
    for (uint32_t i = 0; i < count; i++) {
        if (nodes[i].placed) continue;
        Position position = {nodes[i].rule->position.stage, INT32_MAX, UINT64_MAX - count + i, 0};
        place_from(nodes, i, count, &position, &ready);
    }
    arrfree(ready);
}

void evecs__order_rules(evecs_world *world) {
    if (!world->rules.unordered) return;
    Node *nodes = build_graph(world);
    place_nodes(nodes);
    // A fire in flight cares only about the listeners that are older than it.
    bool disturbs = false;
    for (size_t i = 0; world->fires.current && i < arrlenu(nodes); i++)
        disturbs |= !is_system(nodes[i].rule) &&
                    nodes[i].rule->born < world->fires.current->ctx.event &&
                    compare_positions(&nodes[i].position, &nodes[i].rule->position);
    if (disturbs) evecs__freeze_fires(world);
    for (size_t i = 0; i < arrlenu(nodes); i++) {
        evecs__move_rule(world, nodes[i].rule, nodes[i].position);
        arrfree(nodes[i].later);
    }
    arrfree(nodes);
    world->rules.unordered = false;
    evecs__review_quick_path(world);
}
