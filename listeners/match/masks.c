// The bit masks that say which candidates accept an archetype in a role.
#include "listeners/world.h"

// Beyond this, masks are worked out for each fire and not kept. After enough of those the world
// drops the ones that it has, in case they are no longer the ones in use.
enum { MASK_BUDGET = 128 << 20, DROP_INTERVAL = 1 << 20 };

void evecs__build_mask(const Candidates *candidates, size_t role, const Archetype *archetype,
                       uint64_t *mask) {
    memset(mask, 0xff, candidates->words * sizeof *mask);
    const Role *asked = &candidates->roles[role];

    for (size_t i = 0, count = arrlenu(asked->asks); i < count;) {
        size_t word = asked->asks[i].candidate / 64;
        uint64_t refusals = 0;
        for (; i < count && asked->asks[i].candidate / 64 == word; i++) {
            Ask ask = asked->asks[i];
            bool present = archetype_has(archetype, ask.component);
            refusals |= (uint64_t)(present != ask.wanted) << ask.candidate % 64;
        }
        mask[word] = ~refusals;
    }
    for (size_t i = 0; i < arrlenu(asked->choices); i++) {
        Choice choice = asked->choices[i];
        if (!term_holds(choice.term, archetype)) clear_bit(mask, choice.candidate);
    }
}

static bool has_newcomers(const evecs_world *world, const Archetype *event) {
    bool any = arrlenu(world->matching.keyed[0]->newcomers);
    for (uint32_t i = 0; world->matching.newcomers && i < event->component_count; i++)
        any |= arrlenu(world->matching.keyed[event->components[i]]->newcomers) > 0;
    return any;
}

void evecs__publish(const evecs_world *world, Route *route) {
    const Candidates *candidates = route->candidates;
    uint32_t roles = (uint32_t)arrlenu(candidates->roles);
    route->masks = candidates->masks;
    route->indexes =
        roles <= QUICK_ROLES && !has_newcomers(world, route->archetype) ? candidates->indexes : 0;
    uint64_t own = route->own = route->accepts[false][0];
    route->all = candidates->all;
    route->only = own && !(own & (own - 1)) ? &candidates->all[__builtin_ctzll(own)] : NULL;

    route->far_roles = candidates->roles;
    route->words = candidates->words;
    route->roles = roles;
    if (roles == FIRST_FAR_ROLE) route->form = candidates->words == 1 ? FORM_PLAIN : FORM_MANY;
    else if (roles > FIRST_FAR_ROLE + 1 || candidates->words > 1) route->form = FORM_ANY;
    else route->form = candidates->roles[FIRST_FAR_ROLE].path.from ? FORM_ONE_FAR : FORM_ANY;
}

static void resize_masks(evecs_world *world, Candidates *candidates, uint32_t indexes) {
    size_t had = mask_bytes(candidates, candidates->indexes),
           bytes = mask_bytes(candidates, indexes);
    if (bytes) {
        candidates->masks = evecs_realloc(candidates->masks, bytes);
    } else {
        free(candidates->masks);
        candidates->masks = NULL;
    }
    for (size_t at = had / sizeof(uint64_t); at < bytes / sizeof(uint64_t); at += candidates->words)
        candidates->masks[at] = UNKNOWN_MASK;
    candidates->indexes = indexes;
    world->matching.mask_bytes += bytes - had;
    for (size_t i = 0; i < arrlenu(candidates->routes); i++)
        evecs__publish(world, candidates->routes[i]);
    // A quick fire in flight may be reading the old ones.
    matches_may_have_changed(&world->store);
}

void evecs__drop_masks(evecs_world *world, Candidates *candidates) {
    resize_masks(world, candidates, 0);
}

NOINLINE bool make_room(evecs_world *world, Candidates *candidates, uint32_t match_index) {
    uint32_t indexes = match_index + match_index / 8 + 8;
    if (world->matching.mask_bytes + mask_bytes(candidates, indexes - candidates->indexes) <=
        MASK_BUDGET) {
        resize_masks(world, candidates, indexes);
        return true;
    }
    if (++world->matching.masks_not_kept % DROP_INTERVAL == 0)
        for (size_t i = 0; i < shlenu(world->matching.candidates); i++)
            evecs__drop_masks(world, world->matching.candidates[i].value);
    return false;
}

const uint64_t *evecs__mask(evecs_world *world, Candidates *candidates, size_t role,
                            Archetype *archetype) {
    if (UNLIKELY(!archetype->match_index)) evecs__give_match_index(world, archetype);
    uint64_t *mask = candidates->spare;
    if (archetype->match_index < candidates->indexes ||
        make_room(world, candidates, archetype->match_index)) {
        mask = kept_mask(candidates, role, archetype->match_index);
        if (LIKELY(*mask != UNKNOWN_MASK)) return mask;
    }
    evecs__build_mask(candidates, role, archetype, mask);
    return mask;
}
