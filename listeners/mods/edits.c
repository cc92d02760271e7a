// Edits: reading them off a prefab, comparing them, and applying them to one.
#include "listeners/world.h"

void evecs__free_edit(const evecs_world *world, const Edit *edit) {
    if (edit->value)
        evecs__value_drop(evecs__layout(world, edit->component, edit->generation), edit->value);
    evecs_free(edit->value);
}

static bool is_same(const evecs_component_info *info, const Edit *edit, const void *value) {
    if (!info->size) return true;
    if (info->type && !info->has_hooks) return evecs_equal(info->type, edit->value, value);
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
                 generation_of(&world->mods, component), NULL};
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
Edit *evecs__edits_over(const evecs_world *world, evecs_id id, Edit *sum) {
    Edit *edits = NULL;
    const Archetype *archetype = locate(&world->store, id).archetype;
    for (uint32_t i = 0; i < archetype->component_count; i++)
        if (archetype->components[i] != EVECS_PREFAB && !find_edit(sum, archetype->components[i]))
            arrput(edits, read_edit(world, id, archetype->components[i]));
    for (Edit *edit = sum; edit < arrend(sum); edit++) {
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
void evecs__become(Store *store, evecs_id id, Edit *sum) {
    const Archetype *archetype = locate(store, id).archetype;
    for (uint32_t i = 0; i < archetype->component_count; i++)
        if (archetype->components[i] != EVECS_PREFAB && !find_edit(sum, archetype->components[i]))
            evecs__take(store, id, store->core.components[archetype->components[i]]);
    for (size_t i = 0; i < arrlenu(sum); i++) apply_edit(store, id, sum[i]);
    arrfree(sum);
}

bool evecs__same_edits(const evecs_world *world, Edit *old, Edit *edits) {
    bool same = arrlenu(old) == arrlenu(edits);
    for (size_t i = 0; same && i < arrlenu(edits); i++) {
        const evecs_component_info *info = &world->store.core.components[edits[i].component]->info;
        const Edit *was = find_edit(old, edits[i].component);
        same = was && was->present == edits[i].present && was->generation == edits[i].generation &&
               !info->has_hooks && (!was->present || is_same(info, was, edits[i].value));
    }
    return same;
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

void evecs__convert_edit(const evecs_world *world, Edit *edit) {
    Edit old = *edit;
    edit->generation = generation_of(&world->mods, old.component);
    if (old.generation == edit->generation) return;
    const Component *from = evecs__layout(world, old.component, old.generation);
    const Component *to = world->store.core.components[old.component];
    edit->present &= !to->info.link;
    edit->value = edit->present ? converted(from, old.value, to) : NULL;
    evecs__free_edit(world, &old);
}
