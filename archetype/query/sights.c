// Keeping a sight's mirrors in step with the tables.
#include "archetype/query/sights.h"

#include "archetype/entities/entities.h"

Sight *evecs__sight_new(Store *store, Component *component) {
    Sight *sight = evecs_zalloc(sizeof *sight);
    *sight = (Sight){.store = store, .component = component};
    arrput(component->sights, sight);
    evecs__review_cares(&store->core, component);
    return sight;
}

void evecs__forget_seen(Sight *sight, const Component *layout) {
    for (Mirror *mirror = sight->mirrors; mirror < arrend(sight->mirrors); mirror++) {
        for (size_t row = 0; layout->managed && row < mirror->count; row++)
            if (mirror->seen[row])
                evecs__value_drop(layout, mirror->values + row * layout->info.size);
        evecs_free(mirror->ids);
        evecs_free(mirror->seen);
        if (mirror->values) evecs_aligned_free(mirror->values);
    }
    for (Stray *stray = sight->strays; stray < arrend(sight->strays); stray++)
        if (stray->seen) evecs__value_drop(layout, stray->value);
    arrfree(sight->mirrors);
    arrfree(sight->by_table);
    arrfree(sight->strays);
    evecs_free(sight->stray_numbers.entries);
    evecs_free(sight->losers.entries);
    evecs__arena_free(&sight->stray_values);
    *sight = (Sight){.store = sight->store, .component = sight->component};
}

void evecs__forget_all_seen(Store *store) {
    for (size_t id = 1; id < arrlenu(store->core.components); id++) {
        Component *component = store->core.components[id];
        for (size_t i = 0; i < arrlenu(component->sights); i++)
            evecs__forget_seen(component->sights[i], component);
    }
}

void evecs__sight_free(Sight *sight) {
    Component *component = sight->component;
    evecs__forget_seen(sight, component);
    size_t index = arrlenu(component->sights) - 1;
    while (component->sights[index] != sight) index--;
    arrdelswap(component->sights, index);
    if (!arrlenu(component->sights)) arrfree(component->sights);
    evecs__review_cares(&sight->store->core, component);
    evecs_free(sight);
}

// By its index, so that a reader that never runs again piles up no more than one for each.
void evecs__note_loss(evecs_id entity, const Component *component) {
    uint64_t key = (entity & PREFAB_BIT) | GENERATION_STEP | (uint32_t)entity;
    for (size_t i = 0; i < arrlenu(component->sights); i++)
        if (component->sights[i]->mirrors || component->sights[i]->strays)
            evecs__memo_put(&component->sights[i]->losers, key, (Answer){.number = entity});
}

static void widen_mirror(const Component *component, Mirror *mirror, uint32_t capacity) {
    size_t size = component->info.size;
    char *values = memset(evecs_aligned_new(capacity * size), 0, capacity * size);
    if (!component->managed && mirror->count) memcpy(values, mirror->values, mirror->count * size);
    for (size_t row = 0; component->managed && row < mirror->count; row++)
        if (mirror->seen[row])
            evecs__values_move(component, values + row * size, mirror->values + row * size, 1);
    if (mirror->values) evecs_aligned_free(mirror->values);
    mirror->values = values;
    mirror->ids = evecs_realloc(mirror->ids, capacity * sizeof *mirror->ids);
    mirror->seen = evecs_realloc(mirror->seen, capacity * sizeof *mirror->seen);
    mirror->capacity = capacity;
}

// Gives it the table's rows beyond its own, which have not been seen.
static void extend_mirror(const Component *component, Mirror *mirror, const Archetype *table) {
    size_t added = table->count - mirror->count;
    if (table->count > mirror->capacity) widen_mirror(component, mirror, table->capacity);
    if (added)
        memcpy(mirror->ids + mirror->count, table->ids + mirror->count, added * sizeof(evecs_id));
    if (added) memset(mirror->seen + mirror->count, 0, added * sizeof(bool));
    mirror->count = table->count;
    mirror->departures = table->departures;
}

Mirror *evecs__mirror_for(Sight *sight, const Archetype *table) {
    arrreach(sight->by_table, table->index);
    if (!sight->by_table[table->index]) {
        arrput(sight->mirrors, ((Mirror){.table = table->index}));
        sight->by_table[table->index] = (uint32_t)arrlenu(sight->mirrors);
        extend_mirror(sight->component, &arrlast(sight->mirrors), table);
    }
    return mirror_of(sight, table);
}

static bool has_component(const Sight *sight, evecs_id entity) {
    return archetype_has(locate(sight->store, entity).archetype, sight->component->info.id);
}

static Stray *add_stray(Sight *sight, evecs_id entity) {
    char *room = evecs__arena_take(&sight->stray_values, sight->component->info.size);
    arrput(sight->strays, ((Stray){entity, room, false}));
    return &arrlast(sight->strays);
}

Glimpse evecs__glimpse(Sight *sight, evecs_id entity) {
    const Store *store = sight->store;
    const Record *record = record_of(store, entity);
    const Archetype *table = table_of(store, record);
    if (table && archetype_has(table, sight->component->info.id)) {
        size_t row = record->table == LIMBO ? store->staged[record->row].row : record->row;
        Mirror *mirror = evecs__mirror_for(sight, table);
        return (Glimpse){mirror->values + row * sight->component->info.size, &mirror->seen[row],
                         mirror};
    }
    size_t number = sight->strays && sight->stray_numbers.count
                        ? (size_t)memo_entry(&sight->stray_numbers, entity)->answer.number
                        : 0;
    Stray *stray = number ? &sight->strays[number - 1] : add_stray(sight, entity);
    if (!number)
        evecs__memo_put(&sight->stray_numbers, entity, (Answer){.number = arrlenu(sight->strays)});
    return (Glimpse){stray->value, &stray->seen, NULL};
}

void evecs__see(const Sight *sight, Glimpse glimpse, const void *value) {
    if (*glimpse.seen) evecs__value_drop(sight->component, glimpse.value);
    if (value) evecs__value_copy(sight->component, glimpse.value, value, NULL);
    *glimpse.seen = value;
    if (!value && glimpse.mirror)
        glimpse.mirror->seen_below =
            MIN(glimpse.mirror->seen_below, (uint32_t)(glimpse.seen - glimpse.mirror->seen));
}

void evecs__see_rows(const Sight *sight, Mirror *mirror, const Column *column, uint32_t row,
                     uint32_t count) {
    size_t size = column->size;
    if (sight->component->managed) {
        for (uint32_t end = row + count; row < end; row++)
            evecs__see(sight, (Glimpse){mirror->values + row * size, &mirror->seen[row], mirror},
                       cell(column, row));
        return;
    }
    if (size) memcpy(mirror->values + row * size, cell(column, row), count * size);
    memset(mirror->seen + row, true, count);
}

// The row's entity has gone, or is in another row.
static void vacate(Sight *sight, Mirror *mirror, uint32_t row) {
    char *value = mirror->values + (size_t)row * sight->component->info.size;
    if (mirror->seen[row] && has_component(sight, mirror->ids[row])) {
        Stray *stray = add_stray(sight, mirror->ids[row]);
        evecs__values_move(sight->component, stray->value, value, 1);
        stray->seen = true;
    } else if (mirror->seen[row]) {
        evecs__value_drop(sight->component, value);
    }
    mirror->seen[row] = false;
    mirror->seen_below = MIN(mirror->seen_below, row);
}

static void follow_table(Sight *sight, Mirror *mirror, bool doubted) {
    enum { STRIDE = 64 };
    const Archetype *table = sight->store->archetypes[mirror->table];
    // Its number may have gone to another.
    if (!table || !archetype_has(table, sight->component->info.id))
        table = sight->store->archetypes[NOWHERE];
    if (doubted || mirror->departures != table->departures) {
        while (mirror->count > table->count) vacate(sight, mirror, --mirror->count);
        for (uint32_t start = 0; start < mirror->count; start += STRIDE) {
            uint32_t end = MIN(start + STRIDE, mirror->count);
            if (!memcmp(mirror->ids + start, table->ids + start, (end - start) * sizeof(evecs_id)))
                continue;
            for (uint32_t row = start; row < end; row++) {
                if (mirror->ids[row] != table->ids[row]) vacate(sight, mirror, row);
                mirror->ids[row] = table->ids[row];
            }
        }
    }
    extend_mirror(sight->component, mirror, table);
}

// Those that still have no row are made strays anew.
static void house_strays(Sight *sight) {
    Stray *strays = sight->strays;
    Arena values = sight->stray_values;
    sight->strays = NULL;
    sight->stray_values = (Arena){0};
    if (sight->stray_numbers.count) evecs__memo_clear(&sight->stray_numbers);
    for (Stray *stray = strays; stray < arrend(strays); stray++) {
        if (stray->seen && has_component(sight, stray->entity)) {
            Glimpse glimpse = evecs__glimpse(sight, stray->entity);
            evecs__values_move(sight->component, glimpse.value, stray->value, 1);
            *glimpse.seen = true;
        } else if (stray->seen) {
            evecs__value_drop(sight->component, stray->value);
        }
    }
    arrfree(strays);
    evecs__arena_free(&values);
}

// One that is given the component again is new. Until the world settles, it keeps its old row.
static void forget_losers(Sight *sight) {
    for (size_t i = 0; i <= sight->losers.mask; i++) {
        evecs_id entity = sight->losers.entries[i].answer.number;
        const Record *record = record_of(sight->store, entity);
        if (record && (record->table == LIMBO || has_component(sight, entity)))
            evecs__see(sight, evecs__glimpse(sight, entity), NULL);
    }
    evecs__memo_clear(&sight->losers);
}

static void line_up(Sight *sight, bool doubted) {
    doubted |= sight->collections != sight->store->collections;
    sight->collections = sight->store->collections;
    for (size_t i = 0; i < arrlenu(sight->mirrors); i++)
        follow_table(sight, &sight->mirrors[i], doubted);
    if (sight->strays) house_strays(sight);
    if (sight->losers.count) forget_losers(sight);
}

void evecs__line_up(Sight *sight) { line_up(sight, false); }

void evecs__line_up_all(Store *store, bool doubted) {
    for (size_t id = 1; id < arrlenu(store->core.components); id++) {
        Sight **sights = store->core.components[id]->sights;
        for (size_t i = 0; i < arrlenu(sights); i++) line_up(sights[i], doubted);
    }
}
