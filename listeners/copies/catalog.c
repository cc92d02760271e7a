// What was registered at a capture: all that it takes to read a copy without its world. Most types,
// and the names of components and mods, are not copied, since a world frees those last.
#include "listeners/world.h"

static int by_birth_of_component(const void *a, const void *b) {
    return compare_births(&(*(Component *const *)a)->birth, &(*(Component *const *)b)->birth);
}

// A reload points a type at the new version's containers, so a type that has any is copied.
static const evecs_type *fix_type(Stash *stash, Memo *fixed, const evecs_type *type) {
    if (!type || !type->flat) return type;
    const evecs_type *known = memo_entry(fixed, (uintptr_t)type)->answer.pointer;
    if (known) return known;
    evecs_type *copy =
        evecs__stash(stash, type, type->kind == EVECS_LIST_OF ? sizeof(ListType) : sizeof *type);
    evecs__memo_put(fixed, (uintptr_t)type, (Answer){.pointer = copy});
    copy->item = fix_type(stash, fixed, type->item);
    if (type->kind != EVECS_STRUCT) return copy;
    evecs_member *members = evecs__stash(stash, type->members, type->count * sizeof *members);
    for (uint32_t i = 0; i < type->count; i++)
        members[i].type = fix_type(stash, fixed, members[i].type);
    copy->members = members;
    return copy;
}

static void list_components_in(evecs_world *world, Catalog *catalog) {
    Component **live = world->store.core.components, **born = NULL;
    Arena *arena = &catalog->stash.arena;
    size_t count = arrlenu(live);
    stash_room(&catalog->stash, catalog->components, count);
    catalog->components.count = count;
    catalog->shown = evecs__arena_take(arena, count * sizeof(evecs_component_info *));
    catalog->ranks = evecs__arena_take(arena, count * sizeof *catalog->ranks);
    catalog->shown[0] = NULL;
    Memo fixed = {0};
    evecs__memo_clear(&fixed);
    for (size_t id = 1; id < count; id++) {
        Component *component = &catalog->components.items[id];
        *component = *live[id];
        component->info.default_value = NULL;
        component->info.type = fix_type(&catalog->stash, &fixed, component->info.type);
        catalog->shown[id] = evecs_component_of(world, id) ? &component->info : NULL;
        catalog->ranks[id] = UINT32_MAX;
        if (catalog->shown[id]) arrput(born, component);
        Mod *hooks = world->mods.provenances[id].hooks;
        if (!hooks) continue;
        hooks->holds++;
        arrput(catalog->held, hooks);
    }
    evecs_sort((void *)born, arrlenu(born), sizeof(Component *), by_birth_of_component);
    for (uint32_t i = 0; i < arrlenu(born); i++) catalog->ranks[born[i]->info.id] = i;
    arrfree(born);
    evecs_free(fixed.entries);
}

static Catalog *new_catalog(evecs_world *world) {
    Catalog *catalog = evecs_zalloc(sizeof *catalog);
    Stash *stash = &catalog->stash;
    catalog->names_version = world->mods.names.version;
    list_components_in(world, catalog);
    const Prefab *prefabs = world->mods.prefabs->by_index;
    stash_room(stash, catalog->prefabs, arrlenu(prefabs));
    for (const Prefab *each = prefabs; each < arrend(prefabs); each++) {
        KnownPrefab known = {each->id, each->key};
        known.key.name = evecs__stash_text(stash, known.key.name);
        catalog->prefabs.items[catalog->prefabs.count++] = known;
    }
    Mod **mods = world->mods.loaded;
    stash_room(stash, catalog->mods, arrlenu(mods));
    for (size_t i = 1; i < arrlenu(mods); i++)
        catalog->mods.items[catalog->mods.count++] =
            (evecs_mod_info){mods[i]->name, evecs__stash_text(stash, mods[i]->version), NULL};
    return catalog;
}

Catalog *evecs__take_catalog(evecs_world *world) {
    Catalog *catalog = world->copies.catalog;
    if (!catalog || catalog->names_version != world->mods.names.version ||
        catalog->components.count != arrlenu(world->store.core.components))
        catalog = world->copies.catalog = new_catalog(world);
    catalog->users++;
    return catalog;
}

void evecs__let_go_of_catalog(evecs_world *world, Catalog *catalog) {
    if (!catalog || --catalog->users) return;
    if (world->copies.catalog == catalog) world->copies.catalog = NULL;
    while (arrlenu(catalog->held)) evecs__mod_let_go(world, arrpop(catalog->held));
    arrfree(catalog->held);
    evecs__arena_free(&catalog->stash.arena);
    evecs_free(catalog);
}

// Code may register more in play, and may give a dormant component another layout.
bool evecs__catalog_holds(const evecs_world *world, const Catalog *catalog) {
    if (catalog->names_version == world->mods.names.version) return true;
    for (size_t id = 1; id < catalog->components.count; id++) {
        const Component *was = &catalog->components.items[id],
                        *now = world->store.core.components[id];
        const evecs_type *members = evecs_flat_type_of(&was->info);
        bool had_values = was->birth.seat;
        if (had_values && (was->info.size != now->info.size || was->managed != now->managed ||
                           was->dormant != now->dormant || was->info.link != now->info.link ||
                           (members && members != evecs_flat_type_of(&now->info))))
            return false;
    }
    return true;
}

const evecs_component_info *evecs_copy_component_of(const evecs_copy *copy, evecs_id id) {
    return id < copy->catalog->components.count ? copy->catalog->shown[id] : NULL;
}

evecs_prefab_key evecs_copy_key_of(const evecs_copy *copy, evecs_id id) {
    const Catalog *catalog = copy->catalog;
    bool known = id && (uint32_t)id < catalog->prefabs.count &&
                 catalog->prefabs.items[(uint32_t)id].id == id;
    return known ? catalog->prefabs.items[(uint32_t)id].key : (evecs_prefab_key){0};
}
