// A prefab is the sum of its layers. The first look that a load takes at one peels it back to the
// layers before that mod's seat, and the end of the load builds it up again.
#include "listeners/world.h"

static void remove_layer(const evecs_world *world, Prefab *prefab, size_t index) {
    Edit *edits = prefab->layers[index].edits;
    for (size_t i = 0; i < arrlenu(edits); i++) evecs__free_edit(world, &edits[i]);
    arrfree(edits);
    arrdel(prefab->layers, index);
}

void evecs__free_layers(const evecs_world *world, Prefab *prefab) {
    while (arrlenu(prefab->layers)) remove_layer(world, prefab, arrlenu(prefab->layers) - 1);
    arrfree(prefab->layers);
    prefab->pending = (Layer){0};
}

// What a loading mod sees, or with none the whole. The edits are the layers' own.
static Edit *sum_of(const evecs_world *world, const Prefab *prefab, const Mod *loading) {
    Edit *sum = NULL;
    for (const Layer *layer = prefab->layers; layer < arrend(prefab->layers); layer++) {
        if (loading && (!sits_before(layer->seat, loading->seat) || layer->in_play ||
                        (layer->mod && layer->mod->name == loading->name)))
            continue;
        for (const Edit *edit = layer->edits; edit < arrend(layer->edits); edit++) {
            if (edit->generation != generation_of(&world->mods, edit->component) ||
                (loading && !evecs__first_visible(world, evecs__claims_on(world, edit->component),
                                                  (Viewer){loading, loading->seat}, false)))
                continue;
            Edit *lower = find_edit(sum, edit->component);
            if (lower) *lower = *edit;
            else arrput(sum, *edit);
        }
    }
    return sum;
}

static void add_layer(Prefab *prefab, Layer layer) {
    size_t index = arrlenu(prefab->layers);
    while (index && sits_before(layer.seat, prefab->layers[index - 1].seat)) index--;
    if (layer.edits) arrinsert(prefab->layers, index, layer);
}

static Layer layer_for_now(evecs_world *world) {
    return (Layer){.seat = evecs__era(world), .in_play = world->systems.started};
}

// Makes a layer of what has been done to the prefab outside loads.
static void note_pending(evecs_world *world, Prefab *prefab) {
    Edit *edits = evecs__edits_over(world, prefab->id, sum_of(world, prefab, NULL));
    Layer layer = prefab->pending;
    prefab->pending = (Layer){0};
    if (!edits) return;
    const Layer *top = arrlenu(prefab->layers) ? &arrlast(prefab->layers) : NULL;
    if (!layer.seat || (top && sits_before(layer.seat, top->seat))) layer = layer_for_now(world);
    if (top && !top->mod && top->seat == layer.seat && top->in_play == layer.in_play) {
        for (size_t i = 0; i < arrlenu(edits); i++) evecs__free_edit(world, &edits[i]);
        arrfree(edits);
        remove_layer(world, prefab, arrlenu(prefab->layers) - 1);
        edits = evecs__edits_over(world, prefab->id, sum_of(world, prefab, NULL));
    }
    layer.edits = edits;
    add_layer(prefab, layer);
}

static bool begin_touch(evecs_world *world, evecs_id id) {
    Prefabs *all = world->mods.prefabs;
    if (!record_of(&world->store, id) || prefab_at(all, id)->touched) return false;
    prefab_at(all, id)->touched = true;
    arrput(all->touched, id);
    note_pending(world, prefab_at(all, id));
    return true;
}

static evecs_id parent_in(Edit *sum) {
    const Edit *edit = find_edit(sum, EVECS_PARENT);
    evecs_id parent = edit && edit->present ? *(const evecs_id *)edit->value : 0;
    arrfree(sum);
    return parent;
}

// Makes the touched prefabs from `first` on their sums. Parents go first, since two that are
// swapping places would be a cycle meanwhile.
static void build(evecs_world *world, size_t first, const Mod *loading) {
    Store *store = &world->store;
    const Prefabs *all = world->mods.prefabs;
    for (size_t i = first; i < arrlenu(all->touched); i++)
        if (evecs__follow_link(store, all->touched[i], EVECS_PARENT))
            evecs__take(store, all->touched[i], store->core.components[EVECS_PARENT]);
    for (size_t i = first; i < arrlenu(all->touched); i++)
        if (record_of(store, all->touched[i]))
            evecs__become(store, all->touched[i],
                          sum_of(world, prefab_at(all, all->touched[i]), loading));
}

// A load peels its ancestors too, since they decide which parents would be a cycle.
void evecs__touch(evecs_world *world, evecs_id id) {
    const Prefabs *all = world->mods.prefabs;
    const Mod *loading = world->mods.loading;
    size_t first = arrlenu(all->touched);
    while (begin_touch(world, id) && loading)
        id = parent_in(sum_of(world, prefab_at(all, id), loading));
    if (loading) build(world, first, loading);
}

// Whatever the load makes later is touched anyway.
static void look_at_all(evecs_world *world) {
    Prefabs *all = world->mods.prefabs;
    evecs__ask_about(world, ALL_PREFABS);
    for (size_t i = 1; !all->all_touched && i < arrlenu(all->by_index); i++)
        evecs__touch(world, all->by_index[i].id);
    all->all_touched = true;
}

static void look_at_one(evecs_world *world, evecs_id id) {
    evecs__touch(world, id);
    const Mod *asker = evecs__asker(world);
    for (; asker && id && hmfind(asker->topics, id) < 0;
         id = evecs__follow_link(&world->store, id, EVECS_PARENT))
        evecs__ask_about(world, id);
}

void evecs__prefab_used(Store *store, evecs_id id) {
    evecs_world *world = world_of(store);
    Prefabs *all = world->mods.prefabs;
    if (world->mods.loading) {
        if (id) look_at_one(world, id);
        else look_at_all(world);
        return;
    }
    Prefab *prefab = prefab_at(all, id);
    Layer now = layer_for_now(world);
    if (prefab->pending.seat &&
        (prefab->pending.seat != now.seat || prefab->pending.in_play != now.in_play))
        note_pending(world, prefab);
    prefab->pending = now;
}

void evecs__lift_layers(evecs_world *world, const Mod *old) {
    for (size_t i = 0; i < arrlenu(old->layered); i++) evecs__touch(world, old->layered[i]);
}

// A fresh start would have the mod's value, and not what became of it in play.
static void drop_edits_in_play(const evecs_world *world, const Prefab *prefab, Edit *overruled) {
    for (const Layer *layer = prefab->layers; layer < arrend(prefab->layers); layer++) {
        Edit *edits = layer->edits;
        for (size_t i = arrlenu(edits); layer->in_play && i--;) {
            if (!find_edit(overruled, edits[i].component)) continue;
            evecs__free_edit(world, &edits[i]);
            arrdel(edits, i);
        }
    }
}

static void replace_layer(evecs_world *world, Prefab *prefab, const Mod *old, Mod *mod) {
    Edit *edits = mod ? evecs__edits_over(world, prefab->id, sum_of(world, prefab, mod)) : NULL;
    size_t index = 0;
    while (index < arrlenu(prefab->layers) && (!old || prefab->layers[index].mod != old)) index++;
    Edit *before = index < arrlenu(prefab->layers) ? prefab->layers[index].edits : NULL;
    bool moved = old && mod && old->seat != mod->seat && (edits || before);
    if (moved || !evecs__same_edits(world, before, edits)) {
        const evecs_seat *first =
            !old || (mod && sits_before(mod->seat, old->seat)) ? mod->seat : old->seat;
        evecs__tell(&world->mods, prefab->id, first, DIFFERS);
        evecs__tell(&world->mods, ALL_PREFABS, first, DIFFERS);
    }
    drop_edits_in_play(world, prefab, before);
    drop_edits_in_play(world, prefab, edits);
    if (before) remove_layer(world, prefab, index);
    if (!edits) return;
    add_layer(prefab, (Layer){mod, mod->seat, false, edits});
    arrput(mod->layered, prefab->id);
}

// For the sake of the host's layers, and of mods that cannot be restarted.
static void convert_layers(const evecs_world *world, const Prefab *prefab) {
    for (const Layer *layer = prefab->layers; layer < arrend(prefab->layers); layer++) {
        for (size_t i = 0; i < arrlenu(layer->edits); i++)
            evecs__convert_edit(world, &layer->edits[i],
                                generation_of(&world->mods, layer->edits[i].component));
    }
}

void evecs__convert_layers_of(const evecs_world *world, evecs_id component, uint32_t generation) {
    const Prefabs *all = world->mods.prefabs;
    for (const Prefab *prefab = all->by_index; prefab < arrend(all->by_index); prefab++) {
        for (const Layer *layer = prefab->layers; layer < arrend(prefab->layers); layer++) {
            Edit *edit = find_edit(layer->edits, (ComponentId)component);
            if (edit) evecs__convert_edit(world, edit, generation);
        }
    }
}

void evecs__reapply_to_touched(evecs_world *world, evecs_id component) {
    const Prefabs *all = world->mods.prefabs;
    for (size_t i = 0; i < arrlenu(all->touched); i++) {
        Edit *sum = sum_of(world, prefab_at(all, all->touched[i]), world->mods.loading);
        const Edit *edit = find_edit(sum, (ComponentId)component);
        if (edit && record_of(&world->store, all->touched[i]))
            evecs__apply_edit(&world->store, all->touched[i], *edit);
        arrfree(sum);
    }
}

void evecs__replace_layers(evecs_world *world, Mod *old, Mod *mod) {
    const Prefabs *all = world->mods.prefabs;
    for (size_t i = 0; (old || mod) && i < arrlenu(all->touched); i++) {
        replace_layer(world, prefab_at(all, all->touched[i]), old, mod);
        convert_layers(world, prefab_at(all, all->touched[i]));
    }
}

void evecs__strip_touched(evecs_world *world) {
    const Prefabs *all = world->mods.prefabs;
    for (size_t i = 0; i < arrlenu(all->touched); i++)
        evecs__become(&world->store, all->touched[i], NULL);
}

void evecs__rebuild_touched(evecs_world *world) {
    Prefabs *all = world->mods.prefabs;
    build(world, 0, NULL);
    while (arrlenu(all->touched)) prefab_at(all, arrpop(all->touched))->touched = false;
    all->all_touched = false;
}
