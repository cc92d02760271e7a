// The bit masks that say which candidates accept an archetype in a role.
#include "listeners/world.h"

// Beyond this, masks are worked out for each fire and not kept. After enough of those the world
// drops the ones that it has, in case they are no longer the ones in use.
enum { MASK_BUDGET = 128 << 20, PATIENCE = 1 << 20 };

void evecs__build_mask(const Candidates *candidates, size_t role, const Archetype *archetype,
                       uint64_t *mask) {
    memset(mask, 0xff, candidates->words * sizeof *mask);
    const Ask *ask = candidates->roles[role].asks, *end = ask ? ask + arrlenu(ask) : NULL;
    while (ask != end) {
        size_t word = ask->candidate / 64;
        uint64_t refusals = 0;
        for (; ask != end && ask->candidate / 64 == word; ask++)
            refusals |= (uint64_t)!term_holds(&ask->term, archetype) << ask->candidate % 64;
        mask[word] = ~refusals;
    }
}

void evecs__publish(const Candidates *candidates, Route *route) {
    size_t roles = arrlenu(candidates->roles);
    route->masks = candidates->masks;
    route->profiles = roles <= QUICK_ROLES ? candidates->profiles : 0;
    route->stride = route->profiles ? (uint32_t)(roles - 1) * candidates->words : 2;
    route->all = candidates->all;
    route->fetch_count = candidates->fetch_count;
    route->words = candidates->words;
    route->lead = candidates->lead;
}

static void resize_masks(evecs_world *world, Candidates *candidates, uint32_t profiles) {
    size_t had = mask_bytes(candidates, candidates->profiles),
           bytes = mask_bytes(candidates, profiles);
    if (bytes) {
        candidates->masks = evecs__realloc(candidates->masks, bytes);
    } else {
        free(candidates->masks);
        candidates->masks = NULL;
    }
    for (size_t at = had / sizeof(uint64_t); at < bytes / sizeof(uint64_t); at += candidates->words)
        candidates->masks[at] = UNKNOWN_MASK;
    candidates->profiles = profiles;
    world->mask_bytes += bytes - had;
    for (size_t i = 0; i < arrlenu(candidates->routes); i++)
        evecs__publish(candidates, candidates->routes[i]);
    // A quick fire in flight may be reading the old ones.
    world->store.version++;
}

void evecs__drop_masks(evecs_world *world, Candidates *candidates) {
    resize_masks(world, candidates, 0);
}

NOINLINE bool make_room(evecs_world *world, Candidates *candidates, uint32_t profile) {
    uint32_t profiles = profile + profile / 8 + 8;
    if (world->mask_bytes + mask_bytes(candidates, profiles - candidates->profiles) <=
        MASK_BUDGET) {
        resize_masks(world, candidates, profiles);
        return true;
    }
    if (++world->masks_not_kept % PATIENCE == 0)
        for (size_t i = 0; i < shlenu(world->candidates); i++)
            evecs__drop_masks(world, world->candidates[i].value);
    return false;
}

const uint64_t *evecs__mask(evecs_world *world, Candidates *candidates, size_t role,
                            Archetype *archetype) {
    if (UNLIKELY(!archetype->profile)) evecs__give_profile(world, archetype);
    uint64_t *mask = candidates->spare;
    if (archetype->profile < candidates->profiles ||
        make_room(world, candidates, archetype->profile)) {
        size_t others = arrlenu(candidates->roles) - 1;
        mask = candidates->masks + (archetype->profile * others + role - 1) * candidates->words;
        if (LIKELY(*mask != UNKNOWN_MASK)) return mask;
    }
    evecs__build_mask(candidates, role, archetype, mask);
    return mask;
}
