// Making a prefab, and spawning from one or with a name.
#include "archetype/entities/entities.h"

evecs_id evecs__new_prefab(Store *store, evecs_id put_away) {
    evecs_id id = put_away ? put_away : take_id(&store->prefabs, PREFAB_BIT);
    evecs__stage_new(store, id, toggled(store, store->archetypes[ROOT], EVECS_PREFAB));
    return id;
}

void evecs__put_prefab_away(Store *store, evecs_id prefab) {
    for (uint32_t first; (first = details_of(store, prefab).first_holder);) {
        Edge edge = store->links->edges[first];
        // It would fire at nobody.
        if (edge.link == EVECS_TARGET && is_scheduled(store, edge.holder))
            evecs__despawn(store, edge.holder);
        else evecs__take(store, edge.holder, store->core.components[edge.link]);
    }
    evecs__remove_edges_from(store, prefab);
    size_t free_before = arrlenu(store->prefabs.free_ids);
    evecs__erase(store, prefab);
    arrtrim(store->prefabs.free_ids, free_before);
}

// One entity that is being spawned.
typedef struct Original {
    evecs_id prefab, copy;
    evecs_value *values; // the links last
    uint32_t count, links;
} Original;

static void add_value(const Store *store, Original *original, evecs_value value, uint32_t *plain) {
    bool link = store->core.components[value.component]->info.link;
    original->values[link ? original->count - ++original->links : (*plain)++] = value;
}

// `given` has the components of the description's values.
static Original read_prefab(Store *store, const evecs_spawn_desc *desc, const Archetype *given) {
    Location location = locate(store, desc->prefab);
    ComponentId **ids = &store->lifecycle->components;
    size_t start = arrlenu(*ids), end = start;
    push_components(store, location.archetype);
    for (size_t i = start; i < arrlenu(*ids); i++)
        if ((*ids)[i] != EVECS_PREFAB && !archetype_has(given, (*ids)[i]))
            (*ids)[end++] = (*ids)[i];
    Original original = {.prefab = desc->prefab, .count = (uint32_t)(end - start + desc->count)};
    original.values = evecs__arena_take(&store->staging, original.count * sizeof(evecs_value));
    uint32_t plain = 0;
    for (size_t i = start; i < end; i++)
        add_value(store, &original, (evecs_value){(*ids)[i], value_at(store, &location, (*ids)[i])},
                  &plain);
    for (size_t i = 0; i < desc->count; i++) add_value(store, &original, desc->values[i], &plain);
    arrtrim(*ids, start);
    return original;
}

// Parents come before their children.
static Original *read_tree(Store *store, const evecs_spawn_desc *root, const Archetype *given) {
    Original *tree = NULL;
    Edge *children = NULL;
    arrput(tree, read_prefab(store, root, given));
    for (size_t i = 0; i < arrlenu(tree); i++) {
        arrclear(children);
        evecs__edges_into(store, tree[i].prefab, EVECS_PARENT, &children);
        for (size_t k = 0; k < arrlenu(children); k++)
            arrput(tree, read_prefab(store, &(evecs_spawn_desc){.prefab = children[k].holder},
                                     store->archetypes[ROOT]));
    }
    arrfree(children);
    return tree;
}

static void copy_links(Store *store, const Original *tree, const Archetype *given) {
    Memo copies = {0};
    evecs__memo_clear(&copies);
    for (size_t i = 0; i < arrlenu(tree); i++)
        evecs__memo_put(&copies, tree[i].prefab, (Answer){.number = tree[i].copy});
    for (const Original *original = tree; original < arrend(tree); original++) {
        for (uint32_t i = original->count - original->links; i < original->count; i++) {
            evecs_value link = original->values[i];
            evecs_id target = *(const evecs_id *)link.data;
            bool own = original == tree && archetype_has(given, link.component);
            evecs_id copy = own ? target : memo_entry(&copies, target)->answer.number;
            // A part of a larger prefab is spawned without its parent.
            if (!copy &&
                (link.component == EVECS_PARENT || details_of(store, target).traits & CLOSED))
                continue;
            evecs__put(store, original->copy, store->core.components[link.component],
                       copy ? &copy : &target);
        }
    }
    evecs_free(copies.entries);
}

static evecs_id spawn_tree(Store *store, const evecs_spawn_desc *desc, const Archetype *given) {
    Original *tree = read_tree(store, desc, given);
    size_t count = arrlenu(tree);
    unsettle(store);
    evecs_status status = evecs__may_spawn(store, given, count);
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
    if (!status && linked) copy_links(store, tree, given);
    if (!status && desc->name) evecs__name_entity(store, tree[0].copy, desc->name);
    hold(store);
    for (size_t i = 0; !status && i < count; i++) evecs__await_entry(store, tree[i].copy);
    for (size_t i = 0; !status && i < count; i++)
        evecs__announce_spawn(store, tree[i].copy, tree[i].values, tree[i].count);
    let_go(store);
    evecs_id root = tree[0].copy;
    arrfree(tree);
    return root;
}

static evecs_id spawn_named(Store *store, const evecs_spawn_desc *desc, Archetype *table) {
    if (evecs__may_spawn(store, table, 1)) return 0;
    evecs_id id = evecs__spawn_unannounced(store, table, desc->values, desc->count);
    evecs__name_entity(store, id, desc->name);
    hold(store);
    evecs__await_entry(store, id);
    evecs__announce_spawn(store, id, desc->values, desc->count);
    let_go(store);
    return id;
}

static bool check_prefab(const Store *store, evecs_id prefab) {
    static const char call[] = "spawn from a prefab";
    if (!record_of(store, prefab)) return evecs__stale(store, prefab, call), false;
    return prefab & PREFAB_BIT || !evecs__error(&store->core, EVECS_INVALID,
                                                "cannot %s: that is an ordinary entity", call);
}

evecs_id evecs_spawn_as(evecs_world *world, const evecs_spawn_desc *desc) {
    Store *store = store_of(world);
    if (!desc) return evecs__error(&store->core, EVECS_INVALID, "a spawn needs a description"), 0;
    if (!desc->prefab && !desc->name) return evecs_spawn_with(world, desc->values, desc->count);
    if (store->core.mode) return evecs__refuse(&store->core, "spawn"), 0;
    if ((desc->prefab && !check_prefab(store, desc->prefab)) ||
        evecs__check_entity_name(store, desc->name))
        return 0;
    Archetype *given = evecs__check_values(store, 1, desc->values, desc->count);
    if (!given) return 0;
    return desc->prefab ? spawn_tree(store, desc, given) : spawn_named(store, desc, given);
}

evecs_id evecs_spawn_from(evecs_world *world, evecs_id prefab) {
    Store *store = store_of(world);
    if (store->core.mode) return evecs__refuse(&store->core, "spawn from a prefab"), 0;
    if (!check_prefab(store, prefab)) return 0;
    return spawn_tree(store, &(evecs_spawn_desc){.prefab = prefab}, store->archetypes[ROOT]);
}
