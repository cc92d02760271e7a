// One table of where the columns that listeners read begin, by profile, so that a quick fire gets
// from an entity's record to its values without a look at its archetype.
#include "listeners/world.h"

// Listeners that read components beyond this many find their fields the long way.
enum { MOST_STARTS = 512, FIRST_STRIDE = 8 };

void evecs__note_starts(Store *store, const Archetype *table) {
    const evecs_world *world = world_of(store);
    void **row = world->starts + table->profile * world->start_stride;
    FOR_COLUMNS(column, table) row[world->kinds[column->component]->start] = column->data;
}

static void note_all(evecs_world *world, ComponentId holding) {
    Store *store = &world->store;
    Archetype **tables = archetypes_with(store, holding);
    for (size_t i = 0; i < arrlenu(tables); i++)
        if (tables[i]->profile) evecs__note_starts(store, tables[i]);
}

static void make_room(evecs_world *world) {
    if (world->last_profile < world->start_rows && world->last_start < world->start_stride) return;
    if (world->last_profile >= world->start_rows) world->start_rows += world->start_rows / 2 + 8;
    if (world->last_start >= world->start_stride)
        world->start_stride = MAX(world->start_stride + world->start_stride / 2, FIRST_STRIDE);
    // A listener that is running reads the old one.
    free_when_settled(&world->store, world->starts);
    world->starts = evecs_zalloc(world->start_rows * world->start_stride * sizeof(void *));
    note_all(world, 0);
}

void evecs__give_profile(evecs_world *world, Archetype *archetype) {
    archetype->profile =
        arrlenu(world->free_profiles) ? arrpop(world->free_profiles) : ++world->last_profile;
    make_room(world);
    evecs__note_starts(&world->store, archetype);
}

uint16_t evecs__start_for(evecs_world *world, ComponentId component) {
    Kind *kind = world->kinds[component];
    if (kind->start || world->last_start + 1 == MOST_STARTS) return kind->start;
    kind->start = ++world->last_start;
    make_room(world);
    note_all(world, component);
    return kind->start;
}
