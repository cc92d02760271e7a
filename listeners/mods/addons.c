// The state that add-ons keep with a world. It goes with the mod that set it.
#include "listeners/world.h"

// A new version of a mod does not see what is about to go with the old one.
static ptrdiff_t find_addon(const evecs_world *world, const char *key) {
    const Mod *current = evecs__current_mod(world);
    for (ptrdiff_t i = arrlen(world->mods.addons); i--;) {
        const Addon *addon = &world->mods.addons[i];
        if (!strcmp(addon->key, key) && (addon->mod == current || !addon->mod->suspended)) return i;
    }
    return -1;
}

void evecs_addon_set(evecs_world *world, const char *key, void *state,
                     void (*destroy)(void *state)) {
    ptrdiff_t found = find_addon(world, key);
    if (found >= 0) {
        evecs_free(world->mods.addons[found].key);
        arrdel(world->mods.addons, (size_t)found);
    }
    if (state)
        arrput(world->mods.addons,
               ((Addon){evecs_strdup(key), state, destroy, evecs__current_mod(world)}));
}

void *evecs_addon_get(const evecs_world *world, const char *key) {
    ptrdiff_t found = find_addon(world, key);
    return found < 0 ? NULL : world->mods.addons[found].state;
}

// Starts over after each, since `destroy` may set or forget others.
void evecs__destroy_addons(Mods *mods, const Mod *mod) {
    for (size_t i = arrlenu(mods->addons); i--;) {
        Addon addon = mods->addons[i];
        if (mod && addon.mod != mod) continue;
        arrdel(mods->addons, i);
        if (addon.destroy) addon.destroy(addon.state);
        evecs_free(addon.key);
        i = arrlenu(mods->addons);
    }
}
