// Edits: reading them off a prefab, comparing them, and applying them to one.
#include "listeners/world.h"

void evecs__free_edit(const evecs_world *world, const Edit *edit) {
    if (edit->value)
        evecs__value_drop(evecs__layout(world, edit->component, edit->generation), edit->value);
    evecs_aligned_free(edit->value);
}

// The word at `at`, with a pointer into the value itself as an offset, which outlasts a move.
static uintptr_t steady_word(const char *value, size_t size, size_t at) {
    uintptr_t word = 0;
    memcpy(&word, value + at, MIN(sizeof word, size - at));
    return word - (uintptr_t)value <= size ? word - (uintptr_t)value : word;
}

static size_t bytes_with_notes(size_t size) { return 2 * size + sizeof(uint64_t); }

static void note_bytes(const Store *store, evecs_id id, const Edit *edit, const void *live) {
    size_t size = store->core.components[edit->component]->info.size;
    uint64_t sets = prefab_sets(store, id, edit->component);
    memcpy((char *)edit->value + 2 * size, &sets, sizeof sets);
    for (size_t at = 0; at < size; at += sizeof(uintptr_t)) {
        uintptr_t word = steady_word(live, size, at);
        memcpy((char *)edit->value + size + at, &word, MIN(sizeof word, size - at));
    }
}

// `sets` is the prefab's count of them.
static bool is_same(const Component *component, const Edit *edit, const void *value,
                    uint64_t sets) {
    const evecs_component_info *info = &component->info;
    if (!info->has_hooks || component->info.hooks.equal || info->encoded ||
        (info->type && (info->hooks.move || info->type->owns_memory)))
        return evecs__values_equal(component, edit->value, value);
    // Only hooks know what is in such a value, so it counts as another once it is set or written
    // to.
    if (memcmp((char *)edit->value + 2 * info->size, &sets, sizeof sets) != 0) return false;
    for (size_t at = 0; at < info->size; at += sizeof(uintptr_t)) {
        uintptr_t word = steady_word(value, info->size, at);
        if (memcmp((char *)edit->value + info->size + at, &word,
                   MIN(sizeof word, info->size - at)) != 0)
            return false;
    }
    return true;
}

static bool holds(const Store *store, evecs_id id, const Edit *edit) {
    Location location = locate(store, id);
    if (archetype_has(location.archetype, edit->component) != edit->present) return false;
    return !edit->present || is_same(store->core.components[edit->component], edit,
                                     value_at(store, &location, edit->component),
                                     prefab_sets(store, id, edit->component));
}

static Edit read_edit(const evecs_world *world, evecs_id id, ComponentId component) {
    const Store *store = &world->store;
    Location location = locate(store, id);
    Edit edit = {component, archetype_has(location.archetype, component),
                 generation_of(&world->mods, component), NULL};
    const void *live = value_at(store, &location, component);
    if (!live) return edit;
    size_t size = store->core.components[component]->info.size;
    edit.value = evecs_aligned_new(bytes_with_notes(size));
    evecs__value_copy(store->core.components[component], edit.value, live, NULL);
    note_bytes(store, id, &edit, live);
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

void evecs__apply_edit(Store *store, evecs_id id, Edit edit) {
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
    count_prefab_set(store, id, component);
    Location location = locate(store, id);
    if (edit.value) note_bytes(store, id, &edit, value_at(store, &location, edit.component));
}

// Makes the prefab equal to `sum`, which this frees.
void evecs__become(Store *store, evecs_id id, Edit *sum) {
    const Archetype *archetype = locate(store, id).archetype;
    for (uint32_t i = 0; i < archetype->component_count; i++)
        if (archetype->components[i] != EVECS_PREFAB && !find_edit(sum, archetype->components[i]))
            evecs__take(store, id, store->core.components[archetype->components[i]]);
    for (size_t i = 0; i < arrlenu(sum); i++) evecs__apply_edit(store, id, sum[i]);
    arrfree(sum);
}

bool evecs__same_edits(const evecs_world *world, Edit *old, Edit *edits) {
    bool same = arrlenu(old) == arrlenu(edits);
    for (size_t i = 0; same && i < arrlenu(edits); i++) {
        const Component *component = world->store.core.components[edits[i].component];
        const Edit *was = find_edit(old, edits[i].component);
        same = was && was->present == edits[i].present && was->generation == edits[i].generation &&
               !component->info.has_hooks &&
               (!was->present || is_same(component, was, edits[i].value, 0));
    }
    return same;
}

static void *flat_copy(Arena *arena, const evecs_type *type, const void *value) {
    void *flat = evecs__arena_take(arena, type->size);
    evecs__copy(type, flat, value, arena);
    return flat;
}

// The members that have kept their names and their types keep their values.
static void *converted(const Component *from, const void *value, const Component *to) {
    const evecs_type *old = from->info.type, *type = to->info.type;
    if (!to->info.size) return NULL;
    size_t bytes = bytes_with_notes(to->info.size);
    char *result = memset(evecs_aligned_new(bytes), 0, bytes), *draft = NULL;
    Arena arena = {0};
    if (old && type && !from->info.link) {
        value = flat_copy(&arena, old, value);
        draft = flat_copy(&arena, type, to->info.default_value);
    }
    for (uint32_t i = 0; draft && i < type->count; i++)
        for (const evecs_member *was = old->members; was < old->members + old->count; was++)
            if (!strcmp(was->name, type->members[i].name) &&
                evecs__flat_alike(was->type, type->members[i].type))
                memcpy(draft + type->members[i].offset, (const char *)value + was->offset,
                       was->type->size);
    evecs__value_copy(to, result, to->info.has_hooks ? NULL : draft, NULL);
    if (draft && to->info.has_hooks) evecs__fill(type, result, draft);
    evecs__arena_free(&arena);
    return result;
}

void evecs__convert_edit(const evecs_world *world, Edit *edit, uint32_t generation) {
    Edit old = *edit;
    edit->generation = generation;
    if (old.generation == generation) return;
    const Component *from = evecs__layout(world, old.component, old.generation);
    const Component *to = evecs__layout(world, old.component, generation);
    edit->present &= !to->info.link;
    edit->value = edit->present ? converted(from, old.value, to) : NULL;
    evecs__free_edit(world, &old);
}
