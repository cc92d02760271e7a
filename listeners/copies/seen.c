// What simulation systems have seen of changes, as its differences from the values of the moment.
#include "listeners/world.h"

typedef struct Differences {
    evecs_id *entities;
    const void **values;
    size_t unseen;
} Differences;

static void add_differences(Differences *found, Stash *stash, Sight *sight,
                            const Archetype *table) {
    for (uint32_t first = 0; first < table->count; first += MOST_COMPARED_ROWS) {
        uint64_t bits[MOST_COMPARED_ROWS / 64] = {0};
        uint32_t count = MIN(table->count - first, MOST_COMPARED_ROWS);
        evecs__mark_changed(sight, table, first, count, bits);
        const Mirror *mirror = mirror_of(sight, table);
        for (size_t word = 0; word * 64 < count; word++) {
            for (uint64_t left = bits[word]; left; left &= left - 1) {
                size_t row = first + word * 64 + lowest_bit(left);
                const evecs_component_info *info = &sight->component->info;
                arrput(found->entities, table->ids[row]);
                arrput(found->values,
                       mirror->seen[row] ? evecs__stash_values(stash, info->id,
                                                               mirror->values + row * info->size, 1)
                                         : NULL);
                found->unseen += !mirror->seen[row];
            }
        }
    }
}

static void *keep_in(Stash *stash, const void *bytes, size_t size) {
    void *room = evecs__arena_take(&stash->arena, size);
    return size ? memcpy(room, bytes, size) : room;
}

static void capture_viewing(Stash *stash, const Viewing *viewing, SeenCopy *copy) {
    Sight *sight = viewing->sight;
    evecs__line_up(sight);
    Archetype **tables = evecs__tables_with(sight->store, sight->component->info.id);
    Differences found = {0};
    size_t rows = 0;
    for (size_t i = 0; i < arrlenu(tables); i++) {
        add_differences(&found, stash, sight, tables[i]);
        rows += tables[i]->count;
    }
    size_t count = arrlenu(found.entities);
    if (found.unseen < rows)
        copy->all.items[copy->all.count++] =
            (evecs_seen){evecs__stash_text(stash, viewing->system),
                         evecs__stash_text(stash, viewing->match),
                         sight->component->info.id,
                         keep_in(stash, found.entities, count * sizeof(evecs_id)),
                         keep_in(stash, (const void *)found.values, count * sizeof(void *)),
                         count};
    arrfree(tables);
    arrfree(found.entities);
    arrfree(found.values);
}

static int by_system_and_component(const void *a, const void *b) {
    const Viewing *first = a, *second = b;
    int order = strcmp(first->system, second->system);
    if (!order) order = strcmp(first->match, second->match);
    return order ? order
                 : strcmp(first->sight->component->info.full_name,
                          second->sight->component->info.full_name);
}

void evecs__capture_seen(evecs_world *world, Stash *stash, SeenCopy *copy) {
    Viewing *viewings = evecs__list_viewings(world);
    evecs_sort(viewings, arrlenu(viewings), sizeof *viewings, by_system_and_component);
    stash_room(stash, copy->all, arrlenu(viewings));
    for (size_t i = 0; i < arrlenu(viewings); i++) capture_viewing(stash, &viewings[i], copy);
    arrfree(viewings);
}

static void put_seen(evecs_world *world, const evecs_seen *seen) {
    Store *store = &world->store;
    Sight *sight =
        evecs__sight_for(world, seen->system, seen->match, store->core.components[seen->component]);
    evecs__line_up(sight);
    Archetype **tables = evecs__tables_with(store, seen->component);
    for (size_t i = 0; i < arrlenu(tables); i++)
        evecs__see_rows(sight, evecs__mirror_for(sight, tables[i]),
                        column_of(tables[i], seen->component), 0, tables[i]->count);
    arrfree(tables);
    for (size_t i = 0; i < seen->count; i++)
        if (record_of(store, seen->entities[i]) &&
            archetype_has(locate(store, seen->entities[i]).archetype, seen->component))
            evecs__see(sight, evecs__glimpse(sight, seen->entities[i]), seen->values[i]);
}

evecs_status evecs_seen_put(evecs_world *world, const evecs_seen *seen) {
    static const char call[] = "put back what a system has seen";
    const Core *core = &world->store.core;
    evecs_status status = evecs__outside_callbacks(core, call);
    if (status) return status;
    if (!seen || !seen->system || !seen->match ||
        (seen->count && (!seen->entities || !seen->values)))
        return evecs__error(core, EVECS_INVALID, "cannot %s: a part of it is NULL", call);
    if (!evecs__ordinary_component(core, seen->component, call)) return EVECS_INVALID;
    put_seen(world, seen);
    return EVECS_OK;
}

void evecs_seen_forget(evecs_world *world, evecs_id component) {
    if (world->store.passes->depth) {
        evecs__error(&world->store.core, EVECS_NOT_NOW,
                     "cannot forget what was seen during a pass");
        return;
    }
    Viewing *viewings = evecs__list_viewings(world);
    for (const Viewing *viewing = viewings; viewing < arrend(viewings); viewing++)
        if (viewing->sight->component->info.id == component)
            evecs__forget_seen(viewing->sight, viewing->sight->component);
    arrfree(viewings);
}

void evecs__restore_seen(evecs_world *world, const SeenCopy *copy) {
    Viewing *viewings = evecs__list_viewings(world);
    for (const Viewing *viewing = viewings; viewing < arrend(viewings); viewing++) {
        bool captured = false;
        for (size_t i = 0; copy && i < copy->all.count; i++) {
            const evecs_seen *seen = &copy->all.items[i];
            captured |= is_viewing(viewing, seen->system, seen->match, seen->component);
        }
        if (!captured) evecs__forget_seen(viewing->sight, viewing->sight->component);
    }
    arrfree(viewings);
    for (size_t i = 0; copy && i < copy->all.count; i++) put_seen(world, &copy->all.items[i]);
}
