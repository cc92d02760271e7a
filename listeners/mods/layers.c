// A prefab is the sum of its layers. The first look that a load takes at one peels it back to the
// layers before that mod's seat, and the end of the load builds it up again.
#include "listeners/world.h"

static uint32_t generation_of(const evecs_world *world, ComponentId component) {
    return (uint32_t)arrlenu(world->mods.provenances[component].past);
}

static void free_edit(const evecs_world *world, const Edit *edit) {
    if (edit->value)
        evecs__value_drop(evecs__layout(world, edit->component, edit->generation), edit->value);
    free(edit->value);
}

static void remove_layer(const evecs_world *world, Prefab *prefab, size_t index) {
    Edit *edits = prefab->layers[index].edits;
    for (size_t i = 0; i < arrlenu(edits); i++) free_edit(world, &edits[i]);
    arrfree(edits);
    arrdel(prefab->layers, index);
}

void evecs__free_layers(const evecs_world *world, Prefab *prefab) {
    while (arrlenu(prefab->layers)) remove_layer(world, prefab, arrlenu(prefab->layers) - 1);
    arrfree(prefab->layers);
    prefab->pending = (Layer){0};
}

static Edit *find_edit(Edit *edits, ComponentId component) {
    for (size_t i = 0; i < arrlenu(edits); i++)
        if (edits[i].component == component) return &edits[i];
    return NULL;
}

// What a loading mod sees, or with none the whole. The edits are the layers' own.
static Edit *sum_of(const evecs_world *world, const Prefab *prefab, const Mod *loading) {
    Edit *sum = NULL;
    for (const Layer *layer = prefab->layers; layer < prefab->layers + arrlen(prefab->layers);
         layer++) {
        if (loading && (!sits_before(layer->seat, loading->seat) || layer->in_play ||
                        (layer->mod && layer->mod->name == loading->name)))
            continue;
        for (const Edit *edit = layer->edits; edit < layer->edits + arrlen(layer->edits); edit++) {
            if (edit->generation != generation_of(world, edit->component) ||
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

static bool is_same(const evecs_component_info *info, const Edit *edit, const void *value) {
    if (!info->size) return true;
    if (info->type && !info->has_hooks) return evecs__equal(info->type, edit->value, value);
    // Only hooks know what is in such a value, but setting one changes its bytes.
    return !memcmp((const char *)edit->value + info->size, value, info->size);
}

static bool holds(const Store *store, evecs_id id, const Edit *edit) {
    Location location = locate(store, id);
    if (archetype_has(location.archetype, edit->component) != edit->present) return false;
    return !edit->present || is_same(&store->core.components[edit->component]->info, edit,
                                     value_at(store, &location, edit->component));
}

static Edit read_edit(const evecs_world *world, evecs_id id, ComponentId component) {
    const Store *store = &world->store;
    Location location = locate(store, id);
    Edit edit = {component, archetype_has(location.archetype, component),
                 generation_of(world, component), NULL};
    const void *live = value_at(store, &location, component);
    if (!live) return edit;
    size_t size = store->core.components[component]->info.size;
    edit.value = evecs_realloc(NULL, 2 * size);
    evecs__value_copy(store->core.components[component], edit.value, live, NULL);
    memcpy((char *)edit.value + size, live, size);
    return edit;
}

static bool is_link_edit(const Store *store, const Edit *edit) {
    return edit->present && store->core.components[edit->component]->info.link;
}

// 0 if the link could not be made, which is then nobody's edit.
static evecs_id *last_target(const Edit *edit) { return (evecs_id *)edit->value + 1; }

// The edits that make the prefab as it is now from `sum`, which this frees.
static Edit *edits_over(const evecs_world *world, evecs_id id, Edit *sum) {
    Edit *edits = NULL;
    const Archetype *archetype = locate(&world->store, id).archetype;
    for (uint32_t i = 0; i < archetype->component_count; i++)
        if (archetype->components[i] != EVECS_PREFAB && !find_edit(sum, archetype->components[i]))
            arrput(edits, read_edit(world, id, archetype->components[i]));
    for (Edit *edit = sum; edit < sum + arrlen(sum); edit++) {
        if (is_link_edit(&world->store, edit) && !*last_target(edit)) edit->present = false;
        if (!holds(&world->store, id, edit)) arrput(edits, read_edit(world, id, edit->component));
    }
    arrfree(sum);
    return edits;
}

static void apply_edit(Store *store, evecs_id id, Edit edit) {
    const Component *component = store->core.components[edit.component];
    if (is_link_edit(store, &edit)) {
        evecs_id to = *(const evecs_id *)edit.value;
        edit.present = record_of(store, to) &&
                       (edit.component != EVECS_PARENT || !evecs__descends_from(store, to, id));
        *last_target(&edit) = edit.present ? to : 0;
    }
    if (holds(store, id, &edit)) return;
    if (!edit.present) {
        evecs__take(store, id, component);
        return;
    }
    evecs__put(store, id, component, edit.value);
    Location location = locate(store, id);
    if (edit.value)
        memcpy((char *)edit.value + component->info.size,
               value_at(store, &location, edit.component), component->info.size);
}

// Makes the prefab equal to `sum`, which this frees.
static void become(Store *store, evecs_id id, Edit *sum) {
    const Archetype *archetype = locate(store, id).archetype;
    for (uint32_t i = 0; i < archetype->component_count; i++)
        if (archetype->components[i] != EVECS_PREFAB && !find_edit(sum, archetype->components[i]))
            evecs__take(store, id, store->core.components[archetype->components[i]]);
    for (size_t i = 0; i < arrlenu(sum); i++) apply_edit(store, id, sum[i]);
    arrfree(sum);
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
    Edit *edits = edits_over(world, prefab->id, sum_of(world, prefab, NULL));
    Layer layer = prefab->pending;
    prefab->pending = (Layer){0};
    if (!edits) return;
    const Layer *top = arrlenu(prefab->layers) ? &arrlast(prefab->layers) : NULL;
    if (!layer.seat || (top && sits_before(layer.seat, top->seat))) layer = layer_for_now(world);
    if (top && !top->mod && top->seat == layer.seat && top->in_play == layer.in_play) {
        for (size_t i = 0; i < arrlenu(edits); i++) free_edit(world, &edits[i]);
        arrfree(edits);
        remove_layer(world, prefab, arrlenu(prefab->layers) - 1);
        edits = edits_over(world, prefab->id, sum_of(world, prefab, NULL));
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
        apply_edit(store, all->touched[i], (Edit){.component = EVECS_PARENT});
    for (size_t i = first; i < arrlenu(all->touched); i++)
        if (record_of(store, all->touched[i]))
            become(store, all->touched[i], sum_of(world, prefab_at(all, all->touched[i]), loading));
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

static bool same_edits(const evecs_world *world, Edit *old, Edit *edits) {
    bool same = arrlenu(old) == arrlenu(edits);
    for (size_t i = 0; same && i < arrlenu(edits); i++) {
        const evecs_component_info *info = &world->store.core.components[edits[i].component]->info;
        const Edit *was = find_edit(old, edits[i].component);
        same = was && was->present == edits[i].present && was->generation == edits[i].generation &&
               !info->has_hooks && (!was->present || is_same(info, was, edits[i].value));
    }
    return same;
}

// A fresh start would have the mod's value, and not what became of it in play.
static void drop_edits_in_play(const evecs_world *world, const Prefab *prefab, Edit *overruled) {
    for (const Layer *layer = prefab->layers; layer < prefab->layers + arrlen(prefab->layers);
         layer++) {
        Edit *edits = layer->edits;
        for (size_t i = arrlenu(edits); layer->in_play && i--;) {
            if (!find_edit(overruled, edits[i].component)) continue;
            free_edit(world, &edits[i]);
            arrdel(edits, i);
        }
    }
}

static void replace_layer(evecs_world *world, Prefab *prefab, const Mod *old, Mod *mod) {
    Edit *edits = mod ? edits_over(world, prefab->id, sum_of(world, prefab, mod)) : NULL;
    size_t index = 0;
    while (index < arrlenu(prefab->layers) && (!old || prefab->layers[index].mod != old)) index++;
    Edit *before = index < arrlenu(prefab->layers) ? prefab->layers[index].edits : NULL;
    bool moved = old && mod && old->seat != mod->seat && (edits || before);
    if (moved || !same_edits(world, before, edits)) {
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

// The members that have kept their names and their types keep their values.
static void *converted(const Component *from, const void *value, const Component *to) {
    const evecs_type *old = from->info.type, *type = to->info.type;
    size_t size = to->info.size;
    if (!size) return NULL;
    char *result = evecs_zalloc(2 * size), *draft = NULL;
    if (old && type && !from->info.link && !from->info.has_hooks && !to->info.has_hooks)
        draft = memcpy(result + size, to->info.default_value, size);
    for (uint32_t i = 0; draft && i < type->count; i++)
        for (const evecs_member *was = old->members; was < old->members + old->count; was++)
            if (!strcmp(was->name, type->members[i].name) &&
                evecs__same_type(was->type, type->members[i].type))
                memcpy(draft + type->members[i].offset, (const char *)value + was->offset,
                       was->type->size);
    evecs__value_copy(to, result, draft, NULL);
    return result;
}

// For the sake of the host's layers, and of mods that cannot be restarted.
static void convert_layers(const evecs_world *world, const Prefab *prefab) {
    for (const Layer *layer = prefab->layers; layer < prefab->layers + arrlen(prefab->layers);
         layer++) {
        for (Edit *edit = layer->edits; edit < layer->edits + arrlen(layer->edits); edit++) {
            Edit old = *edit;
            edit->generation = generation_of(world, old.component);
            if (old.generation == edit->generation) continue;
            const Component *to = world->store.core.components[old.component];
            edit->present &= !to->info.link;
            const Component *from = evecs__layout(world, old.component, old.generation);
            edit->value = edit->present ? converted(from, old.value, to) : NULL;
            free_edit(world, &old);
        }
    }
}

void evecs__replace_layers(evecs_world *world, Mod *old, Mod *mod) {
    const Prefabs *all = world->mods.prefabs;
    for (size_t i = 0; (old || mod) && i < arrlenu(all->touched); i++) {
        replace_layer(world, prefab_at(all, all->touched[i]), old, mod);
        convert_layers(world, prefab_at(all, all->touched[i]));
    }
}

void evecs__strip(Store *store, evecs_id id) { become(store, id, NULL); }

void evecs__strip_touched(evecs_world *world) {
    const Prefabs *all = world->mods.prefabs;
    for (size_t i = 0; i < arrlenu(all->touched); i++) evecs__strip(&world->store, all->touched[i]);
}

void evecs__rebuild_touched(evecs_world *world) {
    Prefabs *all = world->mods.prefabs;
    build(world, 0, NULL);
    while (arrlenu(all->touched)) prefab_at(all, arrpop(all->touched))->touched = false;
    all->all_touched = false;
}
