// Load order: again and again, the first by name whose dependencies are all placed.
#include "loader.h"

enum { NAMES_IN_A_CYCLE = 16 }; // that a message spells out

// Of two folders with one name, the one that has been loading it comes first, and keeps it.
static int by_name(const void *left, const void *right) {
    const found_mod *a = *(found_mod *const *)left, *b = *(found_mod *const *)right;
    int order = strcmp(a->name, b->name);
    if (!order) order = (b->loads > 0) - (a->loads > 0);
    if (!order) order = !a->manifest - !b->manifest;
    return order ? order : strcmp(a->folder, b->folder);
}

// The manifest that decides its place: that of the code that runs, unless its files are about to be
// tried. One that cannot be read counts as at a fresh start, whatever it said before.
static json_t *placing(const mod_loader *loader, const found_mod *mod) {
    const mod_code *code = running_from(loader, mod);
    if (code && (!is_to_be_tried(mod) || mod->unreadable)) return code->manifest;
    return mod->unreadable ? NULL : mod->manifest;
}

void evecs__mods_review(mod_loader *loader, found_mod *mod) {
    const mod_code *code = running_from(loader, mod);
    bool due = is_to_be_tried(mod) ||
               (code && (code->seat != mod->seat || evecs__mods_has_old_loans(loader, code)));
    loader->agenda[mod->index] = (char)(due                               ? DUE
                                        : mod->trouble.text && !mod->held ? WAITING
                                                                          : AT_REST);
    loader->unordered |= !evecs__manifest_same_relations(mod->placed_by, placing(loader, mod));
}

// Nodes are numbered by name.
typedef struct node {
    found_mod *mod;
    size_t *needs, *needed_by;
    size_t waiting; // for this many needs
    size_t walk;    // the latest search for a cycle that came by
    bool placed, was_barred;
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
        dependency *needs = evecs__manifest_dependencies(nodes[i].mod->placed_by);
        for (size_t n = 0; n < arrlenu(needs); n++) {
            ptrdiff_t at = shfind(numbers, needs[n].name);
            if (at < 0) continue;
            arrput(nodes[i].needs, numbers[at].value);
            arrput(nodes[numbers[at].value].needed_by, i);
            nodes[i].waiting++;
        }
        arrfree(needs);
    }
    shfree(numbers);
    return nodes;
}

static size_t awaited_by(const node *nodes, size_t at) {
    const size_t *need = nodes[at].needs;
    while (nodes[*need].placed) need++;
    return *need;
}

// When none is ready, each that is left waits for another, so any walk ends in a cycle. Its members
// will not load, which makes them ready.
static void break_cycle(node *nodes, char *ready, size_t walk) {
    size_t start = 0;
    while (nodes[start].placed) start++;
    for (; nodes[start].walk != walk; start = awaited_by(nodes, start)) nodes[start].walk = walk;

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

void evecs__mods_order(mod_loader *loader) {
    size_t count = arrlenu(loader->mods);
    if (count) qsort(loader->mods, count, sizeof *loader->mods, by_name);
    shfree(loader->by_name);
    sh_new_strdup(loader->by_name);
    for (size_t i = count; i-- > 0;) shput(loader->by_name, loader->mods[i]->name, loader->mods[i]);

    node *nodes = connect(loader);
    char *ready = evecs_zalloc(count);
    for (size_t i = 0; i < count; i++) {
        nodes[i].was_barred = nodes[i].mod->bar.text;
        arrfree(nodes[i].mod->bar.text);
        ready[i] = nodes[i].waiting == 0;
    }
    for (size_t placed = 0; placed < count; placed++) {
        if (!memchr(ready, true, count)) break_cycle(nodes, ready, placed + 1);
        size_t at = (size_t)((char *)memchr(ready, true, count) - ready);
        ready[at] = false;
        nodes[at].placed = true;
        loader->mods[placed] = nodes[at].mod;
        nodes[at].mod->index = placed;
        for (size_t i = 0; i < arrlenu(nodes[at].needed_by); i++) {
            size_t next = nodes[at].needed_by[i];
            if (--nodes[next].waiting == 0 && !nodes[next].placed) ready[next] = true;
        }
    }
    for (size_t i = 0; i < count; i++) bar_former_selves(loader, loader->mods[i]);
    arrsetlen(loader->agenda, count);
    for (size_t i = 0; i < count; i++) {
        found_mod *mod = nodes[i].mod;
        mod->woken |= nodes[i].was_barred && !mod->bar.text && mod->trouble.text &&
                      !running_from(loader, mod);
        evecs__mods_review(loader, mod);
        arrfree(nodes[i].needs);
        arrfree(nodes[i].needed_by);
    }
    free(nodes);
    free(ready);
}

void evecs__mods_order_anew(mod_loader *loader) {
    for (size_t i = 0; i < arrlenu(loader->mods); i++) {
        const obstacle *trouble = &loader->mods[i]->trouble;
        loader->mods[i]->woken |=
            trouble->text && (trouble->where == IN_FILES || trouble->where == IN_DEPENDENCIES);
    }
    evecs__mods_order(loader);
    loader->unordered = true; // as far as seats go
}
