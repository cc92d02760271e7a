// Firing the events that are due, at the start of a tick.
#include "listeners/world.h"

// A mod that a listener has just unloaded still has its components.
INLINE bool is_absent(const evecs_world *world, const Component *component) {
    return component->kept || component->dormant ||
           (UNLIKELY(world->mods.behind) && !evecs__mod_named(world, component->info.mod));
}

// Listeners get copies, so that their edits do not build up in an event that repeats. Returns false
// if it has to wait for a mod.
INLINE bool copy_event(evecs_world *world, evecs_id entity, evecs_event *event) {
    const Store *store = &world->store;
    Timers *timers = &world->timers;
    // The world has settled, so the values are in its row.
    const Record *record = &store->entities.records[(uint32_t)entity];
    const Archetype *table = store->archetypes[record->table];
    const Column *column = table->columns + FIRST_COLUMN;
    const ComponentId *ids = table->components, *end = ids + table->component_count;
    uint32_t row = record->row;
    if (*ids == EVECS_SOURCE) memcpy(&event->source, cell(column++, row), sizeof(evecs_id)), ids++;
    if (*ids == EVECS_TARGET) memcpy(&event->target, cell(column++, row), sizeof(evecs_id)), ids++;
    if (*ids == EVECS_SCHEDULED) column++, ids++;
    for (size_t count = 0; ids < end; ids++) {
        ComponentId id = *ids;
        const char *value = column->component == id ? cell(column++, row) : NULL;
        // Only a parent can come before it.
        if (UNLIKELY(id == EVECS_SCHEDULED)) continue;
        const Component *component = store->core.components[id];
        if (UNLIKELY(is_absent(world, component))) return false;
        evecs_value copy = {id, NULL};
        if (value && component->managed) {
            copy.data = evecs__copy_into(&timers->copies, component, value, 1);
        } else if (value) {
            copy.data = evecs__arena_take(&timers->copies, component->info.size);
            copy_bytes(copy.data, value, component->info.size);
        }
        if (LIKELY(count < 3)) {
            event->with[count++] = copy;
            continue;
        }
        arrsetlen(timers->values, event->more_count + 1);
        timers->values[event->more_count++] = copy;
        event->more = timers->values;
    }
    return true;
}

INLINE void drop_copies(Arena *copies) {
    if (UNLIKELY(copies->full || copies->cleanups)) evecs__arena_reset(copies);
    copies->used = 0;
}

// Outside callbacks. Most have nothing that a despawn would have to see to.
INLINE void despawn(Store *store, Timers *timers, uint32_t timer) {
    evecs_id entity = timers->all[timer].entity;
    Details *details = &store->entities.details[(uint32_t)entity];
    const Record *record = &store->entities.records[(uint32_t)entity];
    Archetype *table = store->archetypes[record->table];
    if (UNLIKELY(details->first_holder | details->bound || details->traits != SCHEDULED ||
                 table->managed || table->parents)) {
        evecs__despawn(store, entity);
        return;
    }
    if (details->first_link) evecs__remove_edges_from(store, entity);
    details->traits = 0;
    release_timer(store, timers, timer);
    remove_entity(&store->entities, entity, table, record->row);
}

// Listeners may move or despawn any timer, which changes its order.
INLINE bool is_still(const Timers *timers, Due due) {
    return timers->all[due.timer].order == due.order;
}

INLINE void fire_one(evecs_world *world, Due due) {
    Store *store = &world->store;
    Timers *timers = &world->timers;
    Timer *timer = &timers->all[due.timer];
    evecs_id entity = timer->entity;
    evecs_event event = {0};
    if (UNLIKELY(!copy_event(world, entity, &event))) {
        drop_copies(&timers->copies);
        unhang(timers, timer);
        hang(timers, timer, &timers->spokes[PARKED]);
        return;
    }
    // With nothing left to say, as when a load has left out a transient kind, it just goes.
    bool has_kind = event.with[0].component, repeats = has_kind && timer->shown.every;
    if (repeats) {
        unhang(timers, timer);
        timer->shown.due = ticks_later(world->systems.clock.tick, timer->shown.every);
        wind(timers, timer, world->systems.clock.tick);
        *shown_by(store, timer) = timer->shown;
    }
    // One callback deeper, so that the outcome of the host's last fire stays as it is.
    hold(store);
    timers->firing = timer->shown.mod;
    if (LIKELY(has_kind)) evecs_fire(world, &event);
    timers->firing = NULL;
    drop_copies(&timers->copies);
    let_go(store);
    if (!repeats && is_still(timers, due)) despawn(store, timers, due.timer);
}

void evecs__fire_due(evecs_world *world) {
    Timers *timers = &world->timers;
    evecs__list_due(timers, world->systems.clock.tick);
    for (size_t i = 0, count = arrlenu(timers->due); i < count; i++)
        if (is_still(timers, timers->due[i])) fire_one(world, timers->due[i]);
    evecs__end_loans(world);
}
