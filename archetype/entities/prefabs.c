// Making a prefab, and spawning from one.
#include "archetype/entities/entities.h"

// So that a reloaded mod's children are listed in the order that it makes them.
static evecs_id take_lowest_id(Pool *pool) {
    evecs_id *ids = pool->free_ids;
    for (size_t i = 1; i < arrlenu(ids); i++) {
        evecs_id earlier = ids[i - 1];
        if ((uint32_t)earlier > (uint32_t)ids[i]) continue;
        ids[i - 1] = ids[i];
        ids[i] = earlier;
    }
    return take_id(pool, PREFAB_BIT);
}

evecs_id evecs__new_prefab(Store *store, const char *name) {
    evecs_id id = take_lowest_id(&store->prefabs);
    evecs__stage_new(store, id, toggled(store, store->archetypes[ROOT], EVECS_PREFAB));
    evecs__name(&store->core, id, name);
    edit_details(store, id)->traits = NAMED;
    return id;
}

// One prefab of the tree being copied.
typedef struct Original {
    evecs_id prefab, copy;
    evecs_value *values; // the links last
    uint32_t count, links;
} Original;

static Original read_prefab(Store *store, evecs_id prefab) {
    Location location = locate(store, prefab);
    const Archetype *archetype = location.archetype;
    Original original = {.prefab = prefab, .count = archetype->component_count - 1};
    original.values = evecs__arena_take(&store->staging, original.count * sizeof(evecs_value));
    uint32_t plain = 0;
    for (uint32_t i = 0; i < archetype->component_count; i++) {
        ComponentId id = archetype->components[i];
        if (id == EVECS_PREFAB) continue;
        uint32_t at =
            store->core.components[id]->info.link ? original.count - ++original.links : plain++;
        original.values[at] = (evecs_value){id, value_at(store, &location, id)};
    }
    return original;
}

// Parents come before their children.
static Original *read_tree(Store *store, evecs_id root) {
    Original *tree = NULL;
    Edge *children = NULL;
    arrput(tree, read_prefab(store, root));
    for (size_t i = 0; i < arrlenu(tree); i++) {
        arrclear(children);
        evecs__edges_into(store, tree[i].prefab, EVECS_PARENT, &children);
        for (size_t k = 0; k < arrlenu(children); k++)
            arrput(tree, read_prefab(store, children[k].holder));
    }
    arrfree(children);
    return tree;
}

static void copy_links(Store *store, const Original *tree) {
    Memo copies = {0};
    evecs__memo_clear(&copies);
    for (size_t i = 0; i < arrlenu(tree); i++)
        evecs__memo_put(&copies, tree[i].prefab, (Answer){.number = tree[i].copy});
    for (const Original *original = tree; original < tree + arrlenu(tree); original++) {
        for (uint32_t i = original->count - original->links; i < original->count; i++) {
            evecs_value link = original->values[i];
            evecs_id target = *(const evecs_id *)link.data;
            evecs_id copy = memo_entry(&copies, target)->answer.number;
            // A part of a larger prefab is spawned without its parent.
            if (!copy &&
                (link.component == EVECS_PARENT || details_of(store, target).traits & CLOSED))
                continue;
            evecs__put(store, original->copy, store->core.components[link.component],
                       copy ? &copy : &target);
        }
    }
    free(copies.entries);
}

evecs_id evecs_spawn_from(evecs_world *world, evecs_id prefab) {
    static const char call[] = "spawn from a prefab";
    Store *store = store_of(world);
    if (store->core.mode) return evecs__refuse(&store->core, call), 0;
    if (!record_of(store, prefab)) return evecs__stale(store, prefab, call), 0;
    if (!(prefab & PREFAB_BIT))
        return evecs__error(&store->core, EVECS_INVALID, "cannot %s: that is an ordinary entity",
                            call),
               0;

    Original *tree = read_tree(store, prefab);
    size_t count = arrlenu(tree);
    unsettle(store);
    evecs_status status = EVECS_OK;
    bool linked = false;
    for (size_t i = 0; !status && i < count; i++) {
        status = evecs__may_spawn(store, locate(store, tree[i].prefab).archetype, count);
        linked |= tree[i].links > 0;
    }
    for (size_t i = 0; !status && i < count; i++) {
        size_t plain = tree[i].count - tree[i].links;
        Archetype *table = table_for(store, tree[i].values, plain);
        tree[i].copy = evecs__spawn_unannounced(store, table, tree[i].values, plain);
    }
    if (!status && linked) copy_links(store, tree);
    hold(store);
    for (size_t i = 0; !status && i < count; i++)
        evecs__announce_spawn(store, tree[i].copy, tree[i].values, tree[i].count);
    let_go(store);
    evecs_id root = tree[0].copy;
    arrfree(tree);
    return root;
}
