// Making a scheduled event, moving one, and its end.
#include "listeners/world.h"

static const char call[] = "schedule";

// Makes the entity, which has Scheduled, a scheduled event.
INLINE void add_timer(evecs_world *world, evecs_id entity, evecs_id target,
                      const evecs_scheduled *shown, uint64_t order, uint32_t hash) {
    Timers *timers = &world->timers;
    uint32_t index = timers->first_free;
    if (LIKELY(index)) {
        timers->first_free = timers->all[index].next;
    } else {
        index = (uint32_t)arrlenu(timers->all);
        if (index > timers->mask) evecs__grow_wheel(timers, world->systems.clock.tick);
        arrput(timers->all, (Timer){0});
    }
    Timer *timer = &timers->all[index];
    timer->shown = *shown;
    timer->order = order;
    timer->entity = entity;
    timer->target = target;
    wind(timers, timer, world->systems.clock.tick);
    if (*shown->key) evecs__index_key(timers, timer, hash);
    arrreach(timers->by_entity, (uint32_t)entity);
    timers->by_entity[(uint32_t)entity] = index;
    edit_details(&world->store, entity)->traits |= SCHEDULED;
    world->store.scheduled++;
}

void evecs__unschedule(Store *store, evecs_id entity) {
    Timers *timers = &world_of(store)->timers;
    release_timer(store, timers, timers->by_entity[(uint32_t)entity]);
}

// An event as the values of an entity, with Scheduled last.
typedef struct Draft {
    evecs_value *values;
    size_t count;
    evecs_id target;
    bool has_kind; // some component besides its source and target
} Draft;

INLINE bool add_value(Store *store, Draft *draft, evecs_value value) {
    const Component *component = component_at(&store->core, value.component);
    if (UNLIKELY(!component || component->reserved))
        return evecs__ordinary_component(&store->core, value.component, call), false;
    draft->values[draft->count++] = value;
    draft->has_kind |= value.component > EVECS_TARGET;
    if (!component->info.link) return true;
    evecs_id to = value.data ? *(const evecs_id *)value.data : 0;
    if (value.component == EVECS_TARGET) draft->target = to;
    return !evecs__check_link(store, 0, component, to);
}

INLINE bool read_event(Store *store, const evecs_event *event, Draft *draft) {
    if (event->source &&
        !add_value(store, draft, (evecs_value){EVECS_SOURCE, (void *)&event->source}))
        return false;
    if (event->target &&
        !add_value(store, draft, (evecs_value){EVECS_TARGET, (void *)&event->target}))
        return false;
    for (size_t i = 0, count = value_count(event); i < count; i++) {
        const evecs_value *value = event_value_at(event, i);
        // A first entry with data and no component is what a failed lookup of the kind leaves.
        if ((value->component || (!i && value->data)) && !add_value(store, draft, *value))
            return false;
    }
    return draft->has_kind ||
           !evecs__error(&store->core, EVECS_INVALID,
                         "cannot schedule an event with no component besides source and target");
}

// While the world is held, since the values may be the entity's own.
static bool replace_values(Store *store, evecs_id entity, const Archetype *table,
                           const Draft *draft) {
    for (size_t i = 0; table->parents && i < draft->count; i++)
        if (draft->values[i].component == EVECS_PARENT &&
            evecs__check_link(store, entity, store->core.components[EVECS_PARENT],
                              *(const evecs_id *)draft->values[i].data))
            return false;
    const Archetype *old = locate(store, entity).archetype;
    for (const evecs_value *value = draft->values; value->component != EVECS_SCHEDULED; value++)
        if (value->component != EVECS_TARGET)
            evecs__put(store, entity, store->core.components[value->component], value->data);
    for (uint32_t i = 0; old != table && i < old->component_count; i++)
        if (!archetype_has(table, old->components[i]))
            evecs__take(store, entity, store->core.components[old->components[i]]);
    return true;
}

static evecs_id move(evecs_world *world, Timer *timer, const Archetype *table, const Draft *draft,
                     const evecs_scheduled *shown) {
    Timers *timers = &world->timers;
    evecs_id entity = timer->entity;
    // It runs at each load, which must not put the event off.
    if (evecs__running_start(world) && timer->shown.every == shown->every) return entity;
    hold(&world->store);
    bool replaced = replace_values(&world->store, entity, table, draft);
    if (replaced) {
        unhang(timers, timer);
        timer->shown.due = shown->due;
        timer->shown.every = shown->every;
        timer->order = ++timers->last_order;
        wind(timers, timer, world->systems.clock.tick);
        *shown_by(&world->store, timer) = timer->shown;
    }
    let_go(&world->store);
    return replaced ? entity : 0;
}

INLINE evecs_scheduled read_timing(evecs_world *world, const evecs_timing *timing) {
    bool by_host = !world->store.core.depth && !world->mods.actor.mod;
    Mod *mod = by_host ? world->mods.loaded[0] : evecs__current_mod(world);
    if (UNLIKELY(!mod->timer_owner))
        mod->timer_owner = evecs__timer_owner(&world->timers, mod->name);
    uint64_t after = timing->after ? timing->after : MAX(timing->every, 1);
    return (evecs_scheduled){ticks_later(world->systems.clock.tick, after),
                             MIN(timing->every, INT64_MAX),
                             timing->key && *timing->key ? timing->key : "", mod->timer_owner};
}

static bool may_schedule(const Core *core, const evecs_event *event) {
    if (core->mode) return evecs__refuse(core, call), false;
    const char *fault = !event                              ? "the event is NULL"
                        : event->more_count && !event->more ? "`more` is NULL"
                        : event->dry_run                    ? "a dry run cannot wait"
                                                            : NULL;
    return !fault || !evecs__error(core, EVECS_INVALID, "cannot schedule: %s", fault);
}

NOINLINE evecs_id schedule_checked(evecs_world *world, const evecs_event *event,
                                   const evecs_timing *timing) {
    Store *store = &world->store;
    Timers *timers = &world->timers;
    if (!may_schedule(&store->core, event)) return 0;
    // Also for its source, its target and Scheduled.
    size_t most = value_count(event) + 3;
    if (UNLIKELY(arrcap(timers->draft) < most)) arrsetcap(timers->draft, most);
    Draft draft = {.values = timers->draft};
    if (!read_event(store, event, &draft)) return 0;
    evecs_scheduled shown = read_timing(world, timing);
    draft.values[draft.count++] = (evecs_value){EVECS_SCHEDULED, &shown};
    Archetype *table = table_for(store, draft.values, draft.count);
    if (!table) return 0;

    uint32_t hash = *shown.key ? evecs__hash_key(shown.mod, shown.key, draft.target) : 0;
    Timer *known =
        *shown.key ? evecs__find_key(world, hash, shown.mod, shown.key, draft.target) : NULL;
    if (known) return move(world, known, table, &draft, &shown);
    if (UNLIKELY(store->entities.count > EVECS_MAX_ENTITIES) && evecs__may_spawn(store, NULL, 1))
        return 0;
    if (*shown.key) shown.key = evecs_strdup(shown.key);
    evecs_id entity = evecs__spawn_unannounced(store, table, draft.values, draft.count);
    add_timer(world, entity, draft.target, &shown, ++timers->last_order, hash);
    settle_if_due(store);
    return entity;
}

// The table of a sound event whose values take no more than moving bytes and come first in `with`,
// if there has been one like it. Else NULL.
INLINE Archetype *plain_table(Store *store, const evecs_event *event) {
    if (!event || !event->with[0].component || event->source || event->target ||
        event->more_count || event->dry_run)
        return NULL;
    Component *const *components = store->core.components;
    uint64_t key = components[EVECS_SCHEDULED]->name_hash;
    size_t count = 0;
    for (; count < 3 && event->with[count].component; count++) {
        evecs_id id = event->with[count].component;
        if (id >= stbds_header(components)->length || components[id]->cares & SPECIAL) return NULL;
        key += components[id]->name_hash;
    }
    if (count == 1 && event->with[2].component) return NULL;
    Archetype *table = table_by_key(store, key, count + 1);
    for (size_t i = 0; table && i < count; i++)
        if (slot_at(table, (size_t)event->with[i].component)->component != event->with[i].component)
            return NULL;
    return table;
}

evecs_id evecs_schedule(evecs_world *world, const evecs_event *event, const evecs_timing *timing) {
    static const evecs_timing next_tick;
    Store *store = &world->store;
    if (!timing) timing = &next_tick;
    bool simple = is_idle(store) && !timing->key && store->entities.count <= EVECS_MAX_ENTITIES;
    Archetype *table = simple ? plain_table(store, event) : NULL;
    if (!table) return schedule_checked(world, event, timing);

    evecs_scheduled shown = read_timing(world, timing);
    evecs_id entity = take_id(&store->entities, 0);
    uint32_t row = add_row(store, table, entity);
    point_at(&store->entities.records[(uint32_t)entity], entity, table, row);
    // No other component's id is lower.
    ((evecs_scheduled *)(void *)table->columns[FIRST_COLUMN].data)[row] = shown;
    for (const evecs_value *value = event->with; value < event->with + table->component_count - 1;
         value++) {
        const Column *column = column_of(table, value->component);
        if (!column->size) continue;
        const void *from = value->data;
        if (UNLIKELY(!from)) from = store->core.components[value->component]->info.default_value;
        copy_bytes(cell(column, row), from, column->size);
    }
    add_timer(world, entity, 0, &shown, ++world->timers.last_order, 0);
    settle_if_due(store);
    return entity;
}

evecs_status evecs_scheduled_put(evecs_world *world, evecs_id entity, const evecs_scheduled *value,
                                 uint64_t order) {
    Store *store = &world->store;
    Timers *timers = &world->timers;
    if (!world->mods.admitting || store->core.mode || !value || entity & PREFAB_BIT ||
        !record_of(store, entity) || is_scheduled(store, entity))
        return evecs__error(&store->core, EVECS_INVALID,
                            "only a snapshot's `fill` can put a Scheduled back, once on an entity");
    evecs_scheduled shown = {MIN(value->due, INT64_MAX), MIN(value->every, INT64_MAX),
                             value->key && *value->key ? evecs_strdup(value->key) : "",
                             evecs__timer_owner(timers, value->mod ? value->mod : "")};
    evecs_id target = evecs__follow_link(store, entity, EVECS_TARGET);
    evecs__put(store, entity, store->core.components[EVECS_SCHEDULED], &shown);
    order = order ? MIN(order, INT64_MAX) : timers->last_order + 1;
    timers->last_order = MAX(timers->last_order, order);
    add_timer(world, entity, target, &shown, order, evecs__hash_key(shown.mod, shown.key, target));
    // Its mod may have another name by now.
    world->mods.behind = true;
    return EVECS_OK;
}
