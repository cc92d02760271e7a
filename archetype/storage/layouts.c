// Giving a component another layout while entities have it.
//
// That happens in the middle of a mod's load, which may hold pointers to other values and may yet
// fail. So only the one column is swapped, and the old one stays in its table's block.
#include "archetype/storage/storage.h"

// `data` becomes that component's column, and the others keep theirs.
static void lay_out_again(Store *store, Archetype *table, evecs_id component, char *data) {
    Column *old = NULL;
    FOR_COLUMNS(column, table)
    if (column->component != component) arrput(old, *column);
    evecs__lay_out(store, table);
    for (size_t i = 0; i < arrlenu(old); i++)
        table->columns[slot_of(table, old[i].component)].data = old[i].data;
    if (slot_of(table, component) != TAG) table->columns[slot_of(table, component)].data = data;
    arrfree(old);
    if (table->match_index) store->hooks->columns_moved(store, table);
}

void evecs__review_archetypes(Store *store, const Component *component) {
    evecs_id id = component->info.id;
    Archetype **tables = archetypes_with(store, id);
    for (size_t i = 0; i < arrlenu(tables); i++)
        lay_out_again(store, tables[i], id, column_of(tables[i], id)->data);
}

static void drop_column(const Component *component, char *data, size_t count) {
    for (size_t row = 0; component->managed && row < count; row++)
        evecs__value_drop(component, data + row * component->info.size);
}

OldColumn *evecs__change_layout(Store *store, const Component *component, const Component *before) {
    OldColumn *columns = NULL;
    evecs_id id = component->info.id;
    size_t size = component->info.size;
    Archetype **tables = archetypes_with(store, id);
    for (size_t i = 0; i < arrlenu(tables); i++) {
        Archetype *table = tables[i];
        OldColumn old = {table, column_of(table, id)->data,
                         evecs_aligned_new(table->capacity * size)};
        for (size_t row = 0; row < table->count; row++)
            evecs__value_copy(component, old.stand_in + row * size, NULL, NULL);
        // Prefabs get their values from the mods' loads.
        if (archetype_has(table, EVECS_PREFAB)) drop_column(before, old.data, table->count);
        lay_out_again(store, table, id, old.stand_in);
        arrput(columns, old);
    }
    return columns;
}

static void pack_again(Store *store, OldColumn old) {
    if (old.table->capacity) evecs__repack(store, old.table, old.table->capacity);
    free_when_settled(store, evecs_aligned_block(old.stand_in));
}

void evecs__keep_layout(Store *store, const Component *before, OldColumn *columns) {
    for (size_t i = 0; i < arrlenu(columns); i++) {
        if (!archetype_has(columns[i].table, EVECS_PREFAB))
            drop_column(before, columns[i].data, columns[i].table->count);
        pack_again(store, columns[i]);
    }
    arrfree(columns);
}

// No prefab has the component any more, and it has its old layout again.
void evecs__undo_layout(Store *store, const Component *component, const Component *abandoned,
                        OldColumn *columns) {
    evecs_id id = component->info.id;
    for (size_t i = 0; i < arrlenu(columns); i++) {
        Archetype *table = columns[i].table;
        if (!archetype_has(table, EVECS_PREFAB)) {
            drop_column(abandoned, columns[i].stand_in, table->count);
            lay_out_again(store, table, id, columns[i].data);
        }
        evecs_aligned_free(columns[i].stand_in);
    }
    arrfree(columns);
    Archetype **tables = archetypes_with(store, id);
    for (size_t i = 0; i < arrlenu(tables); i++) {
        if (tables[i]->count) continue;
        lay_out_again(store, tables[i], id, NULL);
        pack_again(store, (OldColumn){.table = tables[i]});
    }
}

Archetype **evecs__tables_with(const Store *store, evecs_id component) {
    Archetype **tables = NULL, **all = archetypes_with(store, component);
    for (size_t i = 0; i < arrlenu(all); i++)
        if (all[i]->count && !archetype_has(all[i], EVECS_PREFAB)) arrput(tables, all[i]);
    evecs_sort(tables, arrlenu(tables), sizeof(Archetype *), evecs__by_key);
    return tables;
}
