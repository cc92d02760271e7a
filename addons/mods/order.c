// Load order: again and again, the first by name whose relations are all placed.
#include "loader.h"

#include "addons/common/versions.h"

enum { NAMES_IN_A_CYCLE = 16 }; // that a message spells out

static semantic_version version_of(const found_mod *mod) {
    return parse_version(manifest_text(mod->manifest, "version"));
}

// Of copies with one name, the first runs: the newest, and then the one with the shortest path.
static int by_name(const void *left, const void *right) {
    const found_mod *a = *(found_mod *const *)left, *b = *(found_mod *const *)right;
    int order = strcmp(a->name, b->name);
    if (!order) order = !a->manifest - !b->manifest;
    if (!order) order = compare_versions(version_of(b), version_of(a));
    if (!order) order = (int)strlen(a->folder) - (int)strlen(b->folder);
    return order ? order : strcmp(a->folder, b->folder);
}

// The manifest that decides its place: that of the code that runs, unless its files are about to be
// tried. One that cannot be read counts as at a fresh start, whatever it said before.
static json_t *placing(const mod_loader *loader, const found_mod *mod) {
    const mod_code *code = running_from(loader, mod);
    if (code && (!is_to_be_tried(mod) || mod->unreadable)) return code->manifest;
    return mod->unreadable ? NULL : mod->manifest;
}

static bool must_start_again(const mod_loader *loader, const found_mod *mod, const mod_code *code) {
    char *clash = evecs__mods_clash(loader, code->manifest);
    bool must = clash || code->seat != mod->seat || evecs__mods_has_old_loans(loader, code);
    arrfree(clash);
    return must;
}

void evecs__mods_review(mod_loader *loader, found_mod *mod) {
    const mod_code *code = running_from(loader, mod);
    bool due = is_to_be_tried(mod) || (code && must_start_again(loader, mod, code));
    loader->agenda[mod->index] = (char)(due                               ? DUE
                                        : mod->trouble.text && !mod->held ? WAITING
                                                                          : AT_REST);
    loader->unordered |= !evecs__manifest_same_relations(mod->placed_by, placing(loader, mod));
}

typedef struct edge {
    size_t to;
    bool required;
} edge;

// Nodes are numbered by name.
typedef struct node {
    found_mod *mod;
    edge *needs;
    size_t *needed_by;
    size_t waiting; // for this many needs
    size_t walk;    // the latest search for a cycle that came by
    bool placed, was_barred, moved;
} node;

static node *connect(const mod_loader *loader) {
    size_t count = arrlenu(loader->mods);
    node *nodes = evecs_zalloc(count * sizeof *nodes);
    struct {
        char *key;
        size_t value;
    } *numbers = NULL;
    for (size_t i = count; i-- > 0;) {
        found_mod *mod = loader->mods[i];
        json_decref(mod->placed_by);
        mod->placed_by = json_incref(placing(loader, mod));
        if (mod->placed_by) shput(numbers, mod->name, i);
    }
    for (size_t i = 0; i < count; i++) {
        nodes[i].mod = loader->mods[i];
        relation *needs = evecs__manifest_relations(nodes[i].mod->placed_by);
        for (size_t n = 0; n < arrlenu(needs); n++) {
            ptrdiff_t at = shfind(numbers, needs[n].name);
            if (at < 0) continue;
            arrput(nodes[i].needs, ((edge){numbers[at].value, needs[n].kind == REQUIRES}));
            arrput(nodes[numbers[at].value].needed_by, i);
            nodes[i].waiting++;
        }
        arrfree(needs);
    }
    shfree(numbers);
    return nodes;
}

// Required ones come first, and then the first by name, however mod.json lists them.
static edge *awaited_edge(const node *nodes, size_t at) {
    edge *best = NULL;
    for (edge *need = nodes[at].needs; need < arrend(nodes[at].needs); need++)
        if (!nodes[need->to].placed &&
            (!best || (need->required == best->required && need->to < best->to)))
            best = need;
    return best;
}

static size_t awaited_by(const node *nodes, size_t at) { return awaited_edge(nodes, at)->to; }

// The first member by name that can do without the next one stops waiting for it.
static bool loosen_cycle(node *nodes, char *ready, size_t start) {
    size_t chosen = SIZE_MAX, member = start;
    do {
        if (!awaited_edge(nodes, member)->required && member < chosen) chosen = member;
        member = awaited_by(nodes, member);
    } while (member != start);
    if (chosen == SIZE_MAX) return false;
    edge *need = awaited_edge(nodes, chosen);
    size_t *waiters = nodes[need->to].needed_by, at = 0,
           index = (size_t)(need - nodes[chosen].needs);
    while (waiters[at] != chosen) at++;
    arrdelswap(waiters, at);
    arrdel(nodes[chosen].needs, index);
    ready[chosen] = --nodes[chosen].waiting == 0;
    return true;
}

// When none is ready, each that is left waits for another, so any walk ends in a cycle. If its
// members all require each other they will not load, which makes them ready.
static void break_cycle(node *nodes, char *ready, size_t walk) {
    size_t start = 0;
    while (nodes[start].placed) start++;
    for (; nodes[start].walk != walk; start = awaited_by(nodes, start)) nodes[start].walk = walk;
    if (loosen_cycle(nodes, ready, start)) return;

    size_t member = start;
    do {
        found_mod *mod = nodes[member].mod;
        mod->bar.status = EVECS_CYCLE;
        set_text(mod->bar.text, "its dependencies form a cycle: %s", mod->name);
        size_t at = member, named = 0;
        do {
            at = awaited_by(nodes, at);
            evecs_printf(&mod->bar.text, " -> %s", nodes[at].mod->name);
        } while (at != member && ++named < NAMES_IN_A_CYCLE);
        if (at != member) evecs_printf(&mod->bar.text, " -> ...");
        ready[member] = true;
        member = awaited_by(nodes, member);
    } while (member != start);
}

// Side by side, each would store what the other should have found.
static void bar_former_selves(const mod_loader *loader, const found_mod *heir) {
    if (mod_named(loader, heir->name) != heir) return;
    const char **names = evecs__manifest_names(heir->placed_by, "formerly");
    for (const char **name = names; *name; name++) {
        found_mod *mod = mod_named(loader, *name);
        if (!mod) continue;
        mod->bar.status = EVECS_TAKEN;
        set_text(mod->bar.text, "%s takes its place, as its \"formerly\" says; remove %s",
                 heir->name, mod->folder);
    }
    arrfree(names);
}

static void note_forerunner(const mod_loader *loader, found_mod *mod) {
    if (mod_named(loader, mod->name) != mod) return;
    relation *its = evecs__manifest_relations(mod->placed_by);
    for (size_t i = 0; i < arrlenu(its); i++) {
        found_mod *other = mod_named(loader, its[i].name);
        if (other && other->index > mod->index && its[i].kind != REQUIRES)
            arrput(other->forerunners, mod);
    }
    arrfree(its);
}

void evecs__mods_order(mod_loader *loader) {
    size_t count = arrlenu(loader->mods);
    evecs_sort(loader->mods, count, sizeof *loader->mods, by_name);
    shfree(loader->by_name);
    sh_new_strdup(loader->by_name);
    for (size_t i = count; i-- > 0;) shput(loader->by_name, loader->mods[i]->name, loader->mods[i]);

    node *nodes = connect(loader);
    char *ready = evecs_zalloc(count);
    for (size_t i = 0; i < count; i++) {
        nodes[i].was_barred = nodes[i].mod->bar.text;
        arrfree(nodes[i].mod->bar.text);
        arrfree(nodes[i].mod->forerunners);
        ready[i] = nodes[i].waiting == 0;
    }
    for (size_t placed = 0, walks = 0; placed < count; placed++) {
        while (!memchr(ready, true, count)) break_cycle(nodes, ready, ++walks);
        size_t at = (size_t)((char *)memchr(ready, true, count) - ready);
        ready[at] = false;
        nodes[at].placed = true;
        loader->mods[placed] = nodes[at].mod;
        nodes[at].moved = nodes[at].mod->index != placed;
        nodes[at].mod->index = placed;
        for (size_t i = 0; i < arrlenu(nodes[at].needed_by); i++) {
            size_t next = nodes[at].needed_by[i];
            if (--nodes[next].waiting == 0 && !nodes[next].placed) ready[next] = true;
        }
    }
    for (size_t i = 0; i < count; i++) {
        bar_former_selves(loader, loader->mods[i]);
        note_forerunner(loader, loader->mods[i]);
    }
    arrsetlen(loader->agenda, count);
    for (size_t i = 0; i < count; i++) {
        found_mod *mod = nodes[i].mod;
        // Which of its relations count depends on the order.
        bool may_be_free = nodes[i].was_barred || mod->trouble.where == IN_DEPENDENCIES;
        mod->woken |=
            may_be_free && !mod->bar.text && mod->trouble.text && !running_from(loader, mod);
        mod->woken |= !mod->unreadable &&
                      (mod_named(loader, mod->name) != mod) != (mod->trouble.where == IN_COPY);
        if (nodes[i].moved) evecs__mods_note_move(loader, mod);
        evecs__mods_review(loader, mod);
        arrfree(nodes[i].needs);
        arrfree(nodes[i].needed_by);
    }
    evecs_free(nodes);
    evecs_free(ready);
}

void evecs__mods_order_anew(mod_loader *loader) {
    for (size_t i = 0; i < arrlenu(loader->mods); i++) {
        const obstacle *trouble = &loader->mods[i]->trouble;
        loader->mods[i]->woken |= trouble->text && trouble->where < IN_CODE;
    }
    evecs__mods_order(loader);
    loader->unordered = true; // as far as seats go
}
