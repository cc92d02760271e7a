// One table of where the columns that listeners read begin, by match_index, so that a quick fire
// gets from an entity's record to its values without a look at its archetype.
#include "listeners/world.h"

// Listeners that read components beyond this many find their fields the long way.
enum { MOST_STARTS = 512, FIRST_STRIDE = 8 };

void evecs__note_starts(Store *store, const Archetype *table) {
    const evecs_world *world = world_of(store);
    void **row = world->matching.starts + table->match_index * world->matching.start_stride;
    FOR_COLUMNS(column, table) row[world->matching.keyed[column->component]->start] = column->data;
}

static void note_all(evecs_world *world, ComponentId holding) {
    Store *store = &world->store;
    Archetype **tables = archetypes_with(store, holding);
    for (size_t i = 0; i < arrlenu(tables); i++)
        if (tables[i]->match_index) evecs__note_starts(store, tables[i]);
}

static void make_room(evecs_world *world) {
    if (world->matching.last_index < world->matching.start_rows &&
        world->matching.last_start < world->matching.start_stride)
        return;
    if (world->matching.last_index >= world->matching.start_rows)
        world->matching.start_rows += world->matching.start_rows / 2 + 8;
    if (world->matching.last_start >= world->matching.start_stride)
        world->matching.start_stride =
            MAX(world->matching.start_stride + world->matching.start_stride / 2, FIRST_STRIDE);
    // A listener that is running reads the old one.
    free_when_settled(&world->store, world->matching.starts);
    world->matching.starts =
        evecs_zalloc(world->matching.start_rows * world->matching.start_stride * sizeof(void *));
    note_all(world, 0);
}

void evecs__give_match_index(evecs_world *world, Archetype *archetype) {
    archetype->match_index = arrlenu(world->matching.free_indexes)
                                 ? arrpop(world->matching.free_indexes)
                                 : ++world->matching.last_index;
    make_room(world);
    evecs__note_starts(&world->store, archetype);
}

uint16_t evecs__start_for(evecs_world *world, ComponentId component) {
    Keyed *keyed = world->matching.keyed[component];
    if (keyed->start || world->matching.last_start + 1 == MOST_STARTS) return keyed->start;
    keyed->start = ++world->matching.last_start;
    make_room(world);
    note_all(world, component);
    return keyed->start;
}
