// Keeping the graph true as rules come and go, and noting where it has to be ordered again.
#include "listeners/rules/graph.h"

#include "listeners/world.h"

// Removed nodes are freed by the next ordering, which a fire, a frame or this many of them start.
enum { MOST_REMOVED = 1024 };

Graph *evecs__graph_new(void) {
    Graph *graph = evecs_zalloc(sizeof *graph);
    sh_new_strdup(graph->names);
    sh_new_strdup(graph->shared);
    return graph;
}

void evecs__forget_changes(Graph *graph) {
    while (arrlenu(graph->changed)) {
        Node *node = arrpop(graph->changed);
        node->changed = false;
        if (!node->last) evecs_free(node);
    }
    graph->removed = 0;
}

void evecs__graph_free(Graph *graph) {
    evecs__forget_changes(graph);
    arrfree(graph->changed);
    shfree(graph->names);
    shfree(graph->shared);
    evecs_free(graph);
}

static bool leads_to(const Reference *reference, Side its_side, Side side) {
    if (side == EITHER) return true;
    return its_side == side && !(reference->fallback && arrlenu(reference[-1].name->nodes));
}

static void add_neighbour(const Node *node, Node *other, Node ***found) {
    if (other != node && other->stage == node->stage) arrput(*found, other);
}

void evecs__add_neighbours(const Node *node, Side side, Node ***found) {
    for (size_t i = 0; i < arrlenu(node->references); i++) {
        const Reference *own = &node->references[i];
        if (!leads_to(own, own->before ? LATER : EARLIER, side)) continue;
        for (size_t k = 0; k < arrlenu(own->name->nodes); k++)
            add_neighbour(node, own->name->nodes[k], found);
    }
    const Name *names[] = {node->mod, node->name};
    for (size_t i = 0; i < 2 && names[i]; i++) {
        for (size_t k = 0; k < arrlenu(names[i]->mentions); k++) {
            Mention mention = names[i]->mentions[k];
            const Reference *theirs = &mention.node->references[mention.reference];
            if (leads_to(theirs, theirs->before ? EARLIER : LATER, side))
                add_neighbour(node, mention.node, found);
        }
    }
}

static void note_change(evecs_world *world, Node *node) {
    if (!node->changed) arrput(world->rules.graph->changed, node);
    node->changed = world->rules.unordered = true;
    evecs__review_shortcuts(world);
}

// Whether `node` is the last that `later` waits for, or would be at that position.
static bool holds_up(const Node *node, const Position *position, const Node *later) {
    if (later->forced || later->freed_by == node) return true;
    Position freed = later->freed_by ? later->freed_by->position : own_position(later->first);
    return position && compare_positions(position, &freed) > 0;
}

// Whether it waits for a node that would otherwise come later, or holds another up. With no
// position, it is about to go.
static bool shifts_order(const Node *node, const Position *position) {
    if (node->changed || waits(node)) return true;
    Node **neighbours = NULL;
    evecs__add_neighbours(node, LATER, &neighbours);
    bool shifts = false;
    for (size_t i = 0; !shifts && i < arrlenu(neighbours); i++)
        shifts = holds_up(node, position, neighbours[i]);
    arrclear(neighbours);
    if (!shifts && position) evecs__add_neighbours(node, EARLIER, &neighbours);
    for (size_t i = 0; !shifts && i < arrlenu(neighbours); i++)
        shifts = compare_positions(&neighbours[i]->position, position) > 0;
    arrfree(neighbours);
    return shifts;
}

static void last_rule_changed(evecs_world *world, Node *node) {
    Position own = own_position(node->last);
    if (shifts_order(node, &own)) note_change(world, node);
    else node->position = own;
}

static Name *find_name(const Graph *graph, const char *text) {
    ptrdiff_t found = shfind(graph->names, text);
    return found < 0 ? NULL : graph->names[found].value;
}

static Name *intern(Graph *graph, const char *text) {
    Name *name = find_name(graph, text);
    if (name) return name;
    name = evecs_zalloc(sizeof *name);
    shput(graph->names, text, name);
    name->text = shgetp(graph->names, text)->key;
    return name;
}

// A rule's name is kept only while it is mentioned.
static void release_name(Graph *graph, Name *name) {
    if (arrlenu(name->mentions)) return;
    if (arrlenu(name->nodes) && name->nodes[0]->name != name) return;
    if (arrlenu(name->nodes)) name->nodes[0]->name = NULL;
    (void)shdel(graph->names, name->text);
    arrfree(name->nodes);
    arrfree(name->mentions);
    evecs_free(name);
}

static void add_reference(Graph *graph, Node *node, const char *text, bool before, bool fallback) {
    Name *name = intern(graph, text);
    Reference reference = {name, before, fallback, (uint32_t)arrlenu(name->mentions)};
    arrput(name->mentions, ((Mention){node, (uint32_t)arrlenu(node->references)}));
    arrput(node->references, reference);
}

static Node *new_node(Graph *graph, const Rule *rule) {
    Node *node = evecs_zalloc(sizeof *node);
    node->stage = rule->position.stage;
    node->position = own_position(rule);
    node->mod = intern(graph, rule->mod->name);
    node->slot = (uint32_t)arrlenu(node->mod->nodes);
    arrput(node->mod->nodes, node);
    char *full_name = NULL;
    for (size_t i = 0; i < arrlenu(rule->constraints); i++) {
        Constraint given = rule->constraints[i];
        arrclear(full_name);
        evecs__qualify(&full_name, rule->mod, given.name);
        add_reference(graph, node, full_name, given.before, false);
        if (!strchr(given.name, ':')) add_reference(graph, node, given.name, given.before, true);
    }
    arrfree(full_name);
    return node;
}

static void unlink_node(Graph *graph, Node *node) {
    if (node->key) (void)shdel(graph->shared, node->key);
    if (node->name) arrclear(node->name->nodes);
    for (size_t i = 0; i < arrlenu(node->references); i++) {
        Reference reference = node->references[i];
        Mention last = reference.name->mentions[reference.slot] = arrpop(reference.name->mentions);
        last.node->references[last.reference].slot = reference.slot;
        release_name(graph, reference.name);
    }
    arrfree(node->references);
    Node *last = node->mod->nodes[node->slot] = arrpop(node->mod->nodes);
    last->slot = node->slot;
    release_name(graph, node->mod);
}

// Whether a bare name means a rule or a mod depends on whether there is such a rule.
static void note_mentions(evecs_world *world, const Name *name) {
    for (size_t i = 0; name && i < arrlenu(name->mentions); i++)
        note_change(world, name->mentions[i].node);
}

static void remove_node(evecs_world *world, Node *node) {
    Graph *graph = world->rules.graph;
    note_mentions(world, node->name);
    Node **neighbours = NULL;
    if (shifts_order(node, NULL)) evecs__add_neighbours(node, EITHER, &neighbours);
    for (size_t i = 0; i < arrlenu(neighbours); i++) note_change(world, neighbours[i]);
    arrfree(neighbours);
    unlink_node(graph, node);
    // Until the next ordering, others may still find their positions by it.
    if (world->rules.unordered) note_change(world, node), graph->removed++;
    else evecs_free(node);
}

static void join(Node *node, Rule *rule) {
    rule->node = node;
    rule->previous_twin = node->last;
    rule->next_twin = NULL;
    *(node->last ? &node->last->next_twin : &node->first) = rule;
    node->last = rule;
}

static void leave(evecs_world *world, Rule *rule) {
    Node *node = rule->node;
    *(rule->previous_twin ? &rule->previous_twin->next_twin : &node->first) = rule->next_twin;
    *(rule->next_twin ? &rule->next_twin->previous_twin : &node->last) = rule->previous_twin;
    rule->node = NULL;
    if (!node->last) remove_node(world, node);
    else if (!rule->next_twin) last_rule_changed(world, node);
}

// A rule that a constraint names needs a node of its own.
static void single_out(evecs_world *world, Rule *rule, Name *name) {
    if (rule->node->key) {
        Node *own = new_node(world->rules.graph, rule);
        evecs__update_position(rule);
        rule->on_demand = false;
        if (waits(rule->node)) note_change(world, own);
        leave(world, rule);
        join(own, rule);
        last_rule_changed(world, own);
    }
    rule->node->name = name;
    arrput(name->nodes, rule->node);
}

static bool may_share(const Rule *rule) {
    // Two that are each before all of their own mod are a cycle.
    for (size_t i = 0; i < arrlenu(rule->constraints); i++)
        if (!strcmp(rule->constraints[i].name, rule->mod->name)) return false;
    return true;
}

static Node *node_for(Graph *graph, const Rule *rule) {
    if (!may_share(rule)) return new_node(graph, rule);
    char *key = NULL;
    evecs_printf(&key, "%p %p %d %d %d", (void *)rule->mod,
                 (const void *)rule->position.own.birth.seat, rule->position.stage,
                 rule->position.own.order, rule->on_demand);
    for (size_t i = 0; i < arrlenu(rule->constraints); i++) {
        Constraint given = rule->constraints[i];
        evecs_printf(&key, " %zu%c%s", strlen(given.name), given.before ? '<' : '>', given.name);
    }
    Node *node = shget(graph->shared, key);
    if (!node) {
        node = new_node(graph, rule);
        shput(graph->shared, key, node);
        node->key = shgetp(graph->shared, key)->key;
    }
    arrfree(key);
    return node;
}

void evecs__graph_add(evecs_world *world, Rule *rule) {
    Graph *graph = world->rules.graph;
    Name *mentioned = find_name(graph, rule->name);
    Node *node = mentioned ? new_node(graph, rule) : node_for(graph, rule);
    rule->on_demand &= node->key != NULL;
    join(node, rule);
    if (mentioned) single_out(world, rule, mentioned);
    note_mentions(world, mentioned);
    for (size_t i = 0; node->first == rule && i < arrlenu(node->references); i++) {
        Name *name = node->references[i].name;
        Rule *named = arrlenu(name->nodes) ? NULL : evecs__rule_named(world, name->text);
        if (named && named != rule) single_out(world, named, name);
    }
    Name *own = mentioned ? NULL : find_name(graph, rule->name);
    if (own) single_out(world, rule, own);
    last_rule_changed(world, rule->node);
}

void evecs__graph_remove(evecs_world *world, Rule *rule) {
    leave(world, rule);
    if (world->rules.graph->removed > MOST_REMOVED) evecs__order_rules(world);
}
