// The bit masks that say which candidates accept a part of an archetype in a role.
#include "listeners/world.h"

// Beyond this, masks are worked out for each fire and not kept. After enough of those the world
// drops the ones that it has, in case they are no longer the ones in use.
enum { MASK_BUDGET = 128 << 20, DROP_INTERVAL = 1 << 20 };

void evecs__build_mask(const Candidates *candidates, size_t role, const Archetype *archetype,
                       Part part, uint64_t *mask) {
    const Role *asked = &candidates->roles[role];
    size_t at = 0, count = arrlenu(asked->asks);
    for (uint32_t word = 0; word < candidates->words; word++) {
        uint64_t refusals = 0;
        for (; at < count && asked->asks[at].word == word; at++) {
            const Ask *ask = &asked->asks[at];
            if (part != WHOLE && ask->part != part) continue;
            uint64_t present = -(uint64_t)archetype_has(archetype, ask->component);
            refusals |= (ask->refuse & present) | (ask->need & ~present);
        }
        mask[word] = ~refusals;
    }
    for (size_t i = 0; i < arrlenu(asked->choices); i++) {
        Choice choice = asked->choices[i];
        if ((part == WHOLE || choice.part == part) && !term_holds(choice.term, archetype))
            clear_bit(mask, choice.candidate);
    }
}

static size_t offset_in(const Candidates *candidates, size_t role, size_t index) {
    return mask_offset(arrlenu(candidates->roles), candidates->words, role, index);
}

static size_t mask_bytes(const Candidates *candidates, size_t indexes) {
    return offset_in(candidates, ROLE_SOURCE, indexes) * sizeof(uint64_t);
}

static void resize_masks(evecs_world *world, Candidates *candidates, Masks *masks,
                         uint32_t indexes) {
    size_t had = mask_bytes(candidates, masks->indexes), bytes = mask_bytes(candidates, indexes);
    if (bytes) {
        masks->kept = evecs_realloc(masks->kept, bytes);
    } else {
        evecs_free(masks->kept);
        masks->kept = NULL;
    }
    for (size_t at = had / sizeof(uint64_t); at < bytes / sizeof(uint64_t); at += candidates->words)
        masks->kept[at] = UNKNOWN_MASK;
    world->matching.mask_bytes += bytes - had;
    masks->indexes = indexes;
    evecs__publish_all(world, candidates->routes);
    // A match under way may have found the old ones.
    matches_may_have_changed(&world->store);
}

void evecs__drop_masks(evecs_world *world, Candidates *candidates) {
    for (size_t sieve = 0; sieve < SIEVES; sieve++)
        resize_masks(world, candidates, &candidates->masks[sieve], 0);
}

NOINLINE bool make_room(evecs_world *world, Candidates *candidates, Masks *masks, uint32_t index) {
    Matching *matching = &world->matching;
    uint32_t indexes = index + index / 8 + 8;
    if (matching->mask_bytes + mask_bytes(candidates, indexes - masks->indexes) <= MASK_BUDGET) {
        resize_masks(world, candidates, masks, indexes);
        if (matching->mask_bytes > matching->review_at) collect_soon(&world->store);
        return true;
    }
    if (++matching->masks_not_kept % DROP_INTERVAL == 0)
        for (size_t i = 0; i < shlenu(matching->candidates); i++)
            evecs__drop_masks(world, matching->candidates[i].value);
    return false;
}

const uint64_t *evecs__mask(evecs_world *world, Candidates *candidates, size_t sieve, size_t role,
                            Archetype *archetype) {
    if (UNLIKELY(!archetype->match_index)) evecs__give_indexes(world, archetype);
    Masks *masks = &candidates->masks[sieve];
    uint32_t index = index_of(&world->matching, archetype, masks->part);
    uint64_t *mask;
    if (index < masks->indexes || make_room(world, candidates, masks, index)) {
        ASSUME(masks->kept); // it has room for that index
        mask = masks->kept + offset_in(candidates, role, index);
        if (LIKELY(*mask != UNKNOWN_MASK)) return mask;
    } else {
        arrreach(masks->spare, arrlenu(candidates->roles) * candidates->words);
        mask = masks->spare + role * candidates->words;
    }
    evecs__build_mask(candidates, role, archetype, masks->part, mask);
    return mask;
}
