// The state that add-ons keep with a world.
#include "listeners/world.h"

static ptrdiff_t find_addon(const evecs_world *world, const char *key) {
    ptrdiff_t i = arrlen(world->mods.addons) - 1;
    while (i >= 0 && strcmp(world->mods.addons[i].key, key) != 0) i--;
    return i;
}

void evecs_addon_set(evecs_world *world, const char *key, void *state,
                     void (*destroy)(void *state)) {
    ptrdiff_t found = find_addon(world, key);
    if (found >= 0) {
        free(world->mods.addons[found].key);
        arrdel(world->mods.addons, (size_t)found);
    }
    if (state) arrput(world->mods.addons, ((Addon){evecs_strdup(key), state, destroy}));
}

void *evecs_addon_get(const evecs_world *world, const char *key) {
    ptrdiff_t found = find_addon(world, key);
    return found < 0 ? NULL : world->mods.addons[found].state;
}

void evecs__destroy_addons(Mods *mods) {
    while (arrlenu(mods->addons)) {
        Addon addon = arrpop(mods->addons);
        if (addon.destroy) addon.destroy(addon.state);
        free(addon.key);
    }
}
