// Showing a copy to a save format, on any thread. A snapshot of the world itself is a copy that
// borrows the world's values.
#include "listeners/world.h"

typedef struct Show {
    const evecs_copy *copy;
    Arena arena;
    const char **names; // by an entity's index, or NULL if none has one
    uint64_t *orders;   // by a timer's index
} Show;

static void *take_zeros(Show *show, size_t count, size_t size) {
    return memset(evecs__arena_take(&show->arena, count * size), 0, count * size);
}

static void index_names(Show *show) {
    const StoreCopy *store = &show->copy->store;
    if (store->names.count)
        show->names = take_zeros(show, store->entities.records.count, sizeof(char *));
    FOR_STASHED(const NameCopy, name, store->names) {
        show->names[(uint32_t)name->entity] = name->text;
    }
}

// From 1, so that a save holds nothing of the events that have gone.
static void number_timers(Show *show) {
    const TimersCopy *timers = &show->copy->timers;
    Due *due = NULL;
    for (uint32_t i = 0; i < timers->all.count; i++)
        if (timers->all.items[i].order) arrput(due, ((Due){timers->all.items[i].order, i}));
    evecs__sort_due(due, arrlenu(due));
    show->orders = take_zeros(show, timers->all.count, sizeof *show->orders);
    for (size_t i = 0; i < arrlenu(due); i++) show->orders[due[i].timer] = i + 1;
    arrfree(due);
}

static const void *show_scheduled(Show *show, evecs_shown_table *table) {
    const TimersCopy *timers = &show->copy->timers;
    evecs_scheduled *values = take_zeros(show, table->count, sizeof *values);
    uint64_t *orders = take_zeros(show, table->count, sizeof *orders);
    for (size_t row = 0; row < table->count; row++) {
        uint32_t index = timers->by_entity.items[(uint32_t)table->entities[row]];
        values[row] = timers->all.items[index].shown;
        orders[row] = show->orders[index];
    }
    table->orders = orders;
    return values;
}

static evecs_shown_table show_table(Show *show, const TableCopy *copy) {
    const Catalog *catalog = show->copy->catalog;
    evecs_shown_column *columns = take_zeros(show, copy->component_count, sizeof *columns);
    evecs_shown_table table = {copy->ids, copy->count, columns, 0, NULL, NULL};
    for (uint32_t i = 0; i < copy->component_count; i++) {
        ComponentId id = copy->components[i];
        const Component *component = &catalog->components.items[id];
        if (id == EVECS_WORLD) continue;
        size_t at = table.column_count++;
        for (; at && catalog->ranks[columns[at - 1].info->id] > catalog->ranks[id]; at--)
            columns[at] = columns[at - 1];
        columns[at] = (evecs_shown_column){&component->info,
                                           id == EVECS_SCHEDULED ? show_scheduled(show, &table)
                                                                 : copy->values[i],
                                           component->kept, component->dormant};
    }
    const char **names = show->names ? take_zeros(show, table.count, sizeof(char *)) : NULL;
    for (size_t row = 0; names && row < table.count; row++)
        names[row] = show->names[(uint32_t)table.entities[row]];
    table.names = names;
    return table;
}

static int by_key_of_copy(const void *a, const void *b) {
    uint64_t first = ((const TableCopy *)a)->key, second = ((const TableCopy *)b)->key;
    return (first > second) - (first < second);
}

static void show_tables(Show *show, evecs_snapshot *snapshot) {
    TableCopy *sorted = NULL;
    unstash_array(sorted, show->copy->store.tables);
    evecs_sort(sorted, arrlenu(sorted), sizeof *sorted, by_key_of_copy);
    evecs_shown_table *tables = take_zeros(show, arrlenu(sorted), sizeof *tables);
    evecs_id *entities =
        take_zeros(show, show->copy->store.entities.records.count, sizeof *entities);
    for (size_t i = 0; i < arrlenu(sorted); i++) {
        tables[snapshot->table_count] = show_table(show, &sorted[i]);
        if (sorted[i].ids[0] == EVECS_WORLD_ENTITY && !tables[snapshot->table_count].column_count)
            continue;
        snapshot->table_count++;
        memcpy(entities + snapshot->entity_count, sorted[i].ids,
               sorted[i].count * sizeof *entities);
        snapshot->entity_count += sorted[i].count;
    }
    snapshot->entities = entities;
    snapshot->tables = tables;
    arrfree(sorted);
}

static void show_copy(const evecs_copy *copy, evecs_snapshot_fn *use, void *user) {
    const char **setups = NULL;
    unstash_array(setups, copy->systems.setups_done);
    evecs_sort((void *)setups, arrlenu(setups), sizeof *setups, evecs_by_text);
    evecs_snapshot snapshot = {.tick = copy->systems.tick,
                               .free_ids = copy->store.entities.free_ids.items,
                               .free_count = copy->store.entities.free_ids.count,
                               .setups = setups,
                               .setup_count = arrlenu(setups),
                               .copy = copy,
                               .seen = copy->seen.all.items,
                               .seen_count = copy->seen.all.count,
                               .mods = copy->catalog->mods.items,
                               .mod_count = copy->catalog->mods.count};
    Show show = {.copy = copy};
    index_names(&show);
    number_timers(&show);
    show_tables(&show, &snapshot);
    evecs__show_queues_of(copy, &show.arena, &snapshot);
    use(&snapshot, user);
    evecs__arena_free(&show.arena);
    arrfree(setups);
}

void evecs_copy_show(const evecs_copy *copy, evecs_snapshot_fn *use, void *user) {
    evecs_mutex_lock(copy->busy);
    show_copy(copy, use, user);
    evecs_mutex_unlock(copy->busy);
}

const void *evecs_copy_kept(const evecs_copy *copy,
                            void (*release)(evecs_world *world, void *kept)) {
    return copy->release_kept == release ? copy->kept : NULL;
}

bool evecs_copy_alive(const evecs_copy *copy, evecs_id entity) {
    const Pool pool = {.records = copy->store.entities.records.items,
                       .count = copy->store.entities.records.count};
    const Record *record = record_in(&pool, entity);
    return entity == EVECS_WORLD_ENTITY || (record && record->table != NOWHERE);
}

evecs_status evecs_snapshot_take(evecs_world *world, evecs_snapshot_fn *use, void *user) {
    Store *store = &world->store;
    evecs_status status = evecs__outside_callbacks(&store->core, "save");
    if (status) return status;
    if (!use) return evecs__error(&store->core, EVECS_INVALID, "a snapshot needs a callback");
    evecs_copy copy = {.stash.borrows = true, .world = world};
    evecs__capture(world, &copy);
    Watch outer = evecs__watch_begin(world, NULL);
    show_copy(&copy, use, user);
    evecs__watch_end(world, outer);
    evecs__let_go_of_catalog(world, copy.catalog);
    evecs__arena_free(&copy.stash.arena);
    return EVECS_OK;
}
