// One table of where the columns that listeners read begin, so that a fire gets
// from an entity's record to its values without a look at its archetype.
#include "listeners/world.h"

// The fields of components beyond this many are resolved before each call.
enum { MOST_STARTS = 512, FIRST_STRIDE = 8 };

void evecs__note_starts(Store *store, const Archetype *table) {
    const Matching *matching = &world_of(store)->matching;
    void **row = matching->starts + index_of(matching, table, WHOLE) * matching->start_stride;
    memset(row, 0, matching->start_stride * sizeof *row);
    FOR_COLUMNS(column, table) row[matching->keyed[column->component]->start] = column->data;
}

static void note_all(Store *store, ComponentId holding) {
    Archetype **tables = archetypes_with(store, holding);
    for (size_t i = 0; i < arrlenu(tables); i++)
        if (tables[i]->match_index) evecs__note_starts(store, tables[i]);
}

void evecs__make_room_for_starts(evecs_world *world) {
    Matching *matching = &world->matching;
    bool too_short = matching->last_whole >= matching->start_rows;
    bool too_narrow = matching->last_start >= matching->start_stride;
    if (!too_short && !too_narrow) return;
    if (too_short) matching->start_rows += matching->start_rows / 2 + 8;
    if (too_narrow) matching->start_stride = MAX(matching->start_stride * 3 / 2, FIRST_STRIDE);
    // A listener that is running reads the old one.
    if (world->fires.current) free_when_settled(&world->store, matching->starts);
    else evecs_free(matching->starts);
    matching->starts = evecs_zalloc(matching->start_rows * matching->start_stride * sizeof(void *));
    note_all(&world->store, 0);
}

uint16_t evecs__start_for(evecs_world *world, ComponentId component) {
    Keyed *keyed = world->matching.keyed[component];
    if (keyed->start || world->matching.last_start + 1 == MOST_STARTS) return keyed->start;
    keyed->start = ++world->matching.last_start;
    evecs__make_room_for_starts(world);
    note_all(&world->store, component);
    return keyed->start;
}
