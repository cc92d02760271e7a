// The numbers by which masks and column starts are found: one for each set of components that has
// taken part in a fire.
//
// Each status that comes and goes doubles the archetypes, and so the masks. Once those outgrow a
// processor's cache, such components are set apart as *passing*, and have masks of their own. Any
// choice of them gives the right matches.
#include "listeners/world.h"

enum {
    FEW_MASK_BYTES = 256 << 10,
    SPARE_INDEXES = 1024, // beyond as many as are in use
    LEAST_SHARE = 64,     // a passing component accounts for at least one archetype in this many
};

static uint32_t number_part(Matching *matching, const Archetype *archetype, Part part) {
    char *text = NULL;
    for (uint32_t i = 0; i < archetype->component_count; i++)
        if (part == part_with(matching, archetype->components[i]))
            spell_id(&text, archetype->components[i]);
    arrput(text, '\0');
    ptrdiff_t at = shputi(matching->sets[part], text, true);
    arrfree(text);
    return (uint32_t)at + 1;
}

void evecs__give_indexes(evecs_world *world, Archetype *archetype) {
    Matching *matching = &world->matching;
    uint32_t whole = ++matching->last_whole;
    bool parted = matching->passing_count;
    archetype->match_index = parted ? number_part(matching, archetype, LASTING) : whole;
    arrreach(matching->indexes, archetype->index);
    matching->indexes[archetype->index] = (Indexes){
        {[WHOLE] = whole, [PASSING] = parted ? number_part(matching, archetype, PASSING) : 1}};
    evecs__make_room_for_starts(world);
    evecs__note_starts(&world->store, archetype);
}

void evecs__start_indexes(evecs_world *world) {
    for (size_t part = PASSING; part < PARTS; part++) {
        shfree(world->matching.sets[part]);
        sh_new_strdup(world->matching.sets[part]);
    }
    world->matching.last_whole = 0;
    world->matching.review_at = FEW_MASK_BYTES;
    // So that a role with nobody in it is looked up as any other is.
    Archetype *nowhere = world->store.archetypes[NOWHERE];
    evecs__give_indexes(world, nowhere);
    world->store.entities.records[0].match_index = nowhere->match_index;
}

static void start_afresh(evecs_world *world) {
    Store *store = &world->store;
    evecs__invalidate(world, 0);
    for (size_t i = 0; i < arrlenu(store->holding[0]); i++) store->holding[0][i]->match_index = 0;
    Pool *pools[] = {&store->entities, &store->prefabs, &store->own};
    for (size_t i = 0; i < sizeof pools / sizeof *pools; i++)
        for (size_t at = 0; at < pools[i]->count; at++)
            pools[i]->records[at].match_index &= HAS_BOUND_LISTENERS;
    evecs__start_indexes(world);
}

// By component: how many archetypes in fires differ from another in that one alone.
static uint32_t *count_pairs(const Store *store) {
    Component *const *components = store->core.components;
    uint32_t *pairs = evecs_zalloc(arrlenu(components) * sizeof *pairs);
    for (size_t i = 0; i < arrlenu(store->holding[0]); i++) {
        const Archetype *archetype = store->holding[0][i];
        const ComponentId *ids = archetype->components;
        uint32_t count = archetype->match_index ? archetype->component_count : 0;
        uint64_t key = 0;
        for (uint32_t k = 0; k < count; k++) key += components[ids[k]]->name_hash;
        for (uint32_t k = 0; k < count; k++) {
            const Archetype *without =
                memo_entry(&store->by_key, (key - components[ids[k]]->name_hash) | 1)
                    ->answer.pointer;
            pairs[ids[k]] += without && without->match_index;
        }
    }
    return pairs;
}

// Stops where the passing sets could outnumber the lasting ones. Returns whether any is new.
static bool choose_passing(evecs_world *world, size_t in_use) {
    Matching *matching = &world->matching;
    uint32_t *pairs = count_pairs(&world->store), before = matching->passing_count;
    while ((uint64_t)4 << 2 * matching->passing_count <= 2 * (uint64_t)in_use) {
        size_t best = 0;
        for (size_t id = 1; id < arrlenu(matching->keyed); id++)
            if (!matching->keyed[id]->passing && pairs[id] > pairs[best]) best = id;
        if ((size_t)pairs[best] * LEAST_SHARE < in_use) break;
        matching->keyed[best]->passing = true;
        matching->passing_count++;
    }
    evecs_free(pairs);
    return matching->passing_count > before;
}

void evecs__review_indexes(evecs_world *world) {
    Matching *matching = &world->matching;
    size_t in_use = 0;
    for (size_t i = 0; i < arrlenu(world->store.holding[0]); i++)
        in_use += world->store.holding[0][i]->match_index != 0;
    bool due = matching->mask_bytes > matching->review_at;
    if (due) matching->review_at = 2 * matching->mask_bytes;
    if ((due && choose_passing(world, in_use)) || matching->last_whole > 2 * in_use + SPARE_INDEXES)
        start_afresh(world);
}
