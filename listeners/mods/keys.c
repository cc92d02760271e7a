// What saves know prefabs by. A key is fixed when its prefab's load ends, whatever later mods do.
#include "listeners/world.h"

#include <inttypes.h>

// Text to arrfree.
static char *key_text(evecs_id parent, const char *owner, uint32_t place) {
    char *text = NULL;
    evecs_printf(&text, "%" PRIu64 " %" PRIu32 " %s", parent, place, owner);
    return text;
}

static void plan_key(const evecs_world *world, const Claim *claim) {
    Prefab *prefab = prefab_at(world->mods.prefabs, claim->id);
    if (claim->entry && !claim->entry->nameless) {
        prefab->next_key = (evecs_prefab_key){.name = claim->entry->full_name};
        return;
    }
    Mod *mod = claim->mod;
    evecs_id parent = evecs__follow_link(&world->store, claim->id, EVECS_PARENT);
    char *text = key_text(parent, "", 0);
    if (!mod->places) sh_new_strdup(mod->places);
    uint32_t place = shget(mod->places, text);
    shput(mod->places, text, place + 1);
    arrfree(text);
    prefab->next_key = (evecs_prefab_key){mod->name, true, parent, place};
}

static int by_birth(const void *a, const void *b) {
    return compare_births(&(*(Claim *const *)a)->birth, &(*(Claim *const *)b)->birth);
}

void evecs__plan_keys(evecs_world *world, Mod *mod) {
    evecs_sort(mod->claims, arrlenu(mod->claims), sizeof(Claim *), by_birth);
    for (size_t i = 0; i < arrlenu(mod->claims); i++) {
        mod->claims[i]->slot = (uint32_t)i;
        if (mod->claims[i]->id & PREFAB_BIT) plan_key(world, mod->claims[i]);
    }
}

bool evecs__key_changes(const Prefab *prefab) {
    const evecs_prefab_key *old = &prefab->key, *next = &prefab->next_key;
    return old->name != next->name || old->parent != next->parent || old->place != next->place;
}

void evecs__forget_key(Prefabs *all, Prefab *prefab) {
    if (prefab->key.nameless) {
        char *text = key_text(prefab->key.parent, prefab->key.name, prefab->key.place);
        if (shget(all->nameless, text) == prefab->id) (void)shdel(all->nameless, text);
        arrfree(text);
    }
    prefab->key = (evecs_prefab_key){0};
}

void evecs__forget_places(const Prefab *parent) {
    char *text = key_text(parent->id, "", 0);
    for (size_t i = 0; i < arrlenu(parent->claims); i++)
        if (parent->claims[i]->mod->places) (void)shdel(parent->claims[i]->mod->places, text);
    arrfree(text);
}

void evecs__set_key(Prefabs *all, Prefab *prefab) {
    evecs__forget_key(all, prefab);
    prefab->key = prefab->next_key;
    if (!prefab->key.nameless) return;
    char *text = key_text(prefab->key.parent, prefab->key.name, prefab->key.place);
    shput(all->nameless, text, prefab->id);
    arrfree(text);
}

// A prefab that is made in play gets its parent by a later call, so its key waits until it is
// needed.
void evecs__key_the_rest(evecs_world *world) {
    Prefabs *all = world->mods.prefabs;
    for (size_t i = 0; i < arrlenu(all->unkeyed); i++) {
        Prefab *prefab = prefab_at(all, all->unkeyed[i]);
        if (prefab->id != all->unkeyed[i] || !arrlenu(prefab->claims)) continue;
        plan_key(world, arrlast(prefab->claims));
        evecs__set_key(all, prefab);
    }
    arrclear(all->unkeyed);
}

evecs_prefab_key evecs_key_of(const evecs_world *world, evecs_id id) {
    const Prefabs *all = world->mods.prefabs;
    bool known = evecs_range_of(id) == EVECS_PREFAB_ID && (uint32_t)id < arrlenu(all->by_index) &&
                 prefab_at(all, id)->id == id;
    if (!known) return (evecs_prefab_key){0};
    const Prefab *prefab = prefab_at(all, id);
    // The keeper may ask about one that the load under way has made.
    return prefab->key.name || !world->mods.loading ? prefab->key : prefab->next_key;
}

static evecs_id find_nameless(const evecs_world *world, evecs_id parent, const char *owner,
                              uint32_t place) {
    const Prefabs *all = world->mods.prefabs;
    char *text = key_text(parent, owner, place);
    ptrdiff_t found = shfind(all->nameless, text);
    arrfree(text);
    evecs_id id = found < 0 ? 0 : all->nameless[found].value;
    return arrlenu(evecs__claims_on(world, id)) ? id : 0;
}

evecs_id evecs_nameless_prefab(const evecs_world *world, evecs_id parent, const char *owner,
                               uint32_t place) {
    const Mod *mod = evecs__mod_or_heir(world, owner);
    return mod ? find_nameless(world, parent, mod->name, place) : 0;
}
