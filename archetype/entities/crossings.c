// Announcing Entered and Leaving.
#include "archetype/entities/entities.h"

static Crossings *crossings_of(const Store *store) { return &store->lifecycle->crossings; }

static uint64_t number_of_side(const Archetype *side) { return side ? side->index : NOWHERE; }

INLINE bool is_heard_across(Store *store, ComponentId kind, const Archetype *inside,
                            const Archetype *outside) {
    Crossings *crossings = crossings_of(store);
    if (crossings->audience_version != store->audience_version ||
        crossings->collections != store->collections) {
        evecs__memo_clear(&crossings->heard);
        crossings->audience_version = store->audience_version;
        crossings->collections = store->collections;
    }
    uint64_t key =
        (number_of_side(inside) << 32 | number_of_side(outside)) * 2 + (kind == EVECS_LEAVING);
    const MemoEntry *known = memo_entry(&crossings->heard, key);
    if (known->key) return known->answer.number;
    bool heard = store->hooks->may_hear(store, kind, inside, outside);
    evecs__memo_put(&crossings->heard, key, (Answer){.number = heard});
    return heard;
}

// Among other changes of the entity, the fire is left to find out.
static bool may_be_heard(Store *store, const Crossing *crossing) {
    Bounds inside = crossing->inside, outside = crossing->outside;
    if (inside.least != inside.most ||
        record_of(store, crossing->entity)->match_index & HAS_BOUND_LISTENERS)
        return true;
    return is_heard_across(store, crossing->kind, inside.least,
                           outside.least == inside.least ? outside.most : outside.least);
}

static void tell_of_crossing(Store *store, size_t index, size_t overtaker) {
    Crossings *crossings = crossings_of(store);
    const Crossing *crossing = &crossings->all[index];
    if (!crossing->inside.least || !record_of(store, crossing->entity)) return;
    Audience audience = audience_for(store, crossing->kind, crossing->entity);
    if (audience & LISTENERS && !may_be_heard(store, crossing)) audience &= OBSERVERS;
    if (!audience) return;
    size_t outer = crossings->telling, outer_overtaker = crossings->overtaker;
    crossings->telling = index + 1;
    crossings->overtaker = overtaker;
    announce_held(store, crossing->kind, crossing->entity, audience);
    crossings->telling = outer;
    crossings->overtaker = outer_overtaker;
}

INLINE Bounds widened(Store *store, Bounds bounds, ComponentId component) {
    if (!bounds.least || !component) return (Bounds){0};
    Archetype **side = archetype_has(bounds.least, component) ? &bounds.least : &bounds.most;
    *side = toggled(store, *side, component);
    return bounds;
}

static bool is_under_way(const Crossing *crossing, evecs_id entity) {
    return crossing->entity == entity && crossing->kind == EVECS_LEAVING;
}

INLINE Bounds bounds_of(Store *store, evecs_id entity) {
    const Crossings *crossings = crossings_of(store);
    const Record *record = record_of(store, entity);
    if (!record) return (Bounds){0};
    Bounds bounds = {archetype_of(store, record), archetype_of(store, record)};
    for (size_t i = 0; i < crossings->count; i++)
        if (is_under_way(&crossings->all[i], entity))
            bounds = widened(store, bounds, crossings->all[i].component);
    return bounds;
}

INLINE void renew_crossing(Crossing *slot, Crossing crossing) {
    crossing.told = slot->told;
    arrclear(crossing.told);
    *slot = crossing;
}

INLINE size_t push_crossing(Store *store, Crossing crossing) {
    Crossings *crossings = crossings_of(store);
    arrreach(crossings->all, crossings->count);
    renew_crossing(&crossings->all[crossings->count], crossing);
    return crossings->count++;
}

void evecs__await_entry(Store *store, evecs_id entity) {
    if (audience_for(store, EVECS_ENTERED, entity) && entity_audience(store, entity, COMING))
        edit_details(store, entity)->traits |= UNANNOUNCED;
}

size_t evecs__begin_entry(Store *store, evecs_id entity) {
    if (!record_of(store, entity) || !(details_of(store, entity).traits & UNANNOUNCED))
        return NO_CROSSING;
    edit_details(store, entity)->traits &= ~(uint32_t)UNANNOUNCED;
    return push_crossing(
        store,
        (Crossing){.entity = entity, .kind = EVECS_ENTERED, .inside = bounds_of(store, entity)});
}

// Whether the component will come or go at once, and with that the entity in or out of no pattern.
static bool crosses_nothing(Store *store, evecs_id entity, const Component *component) {
    const Record *record = record_of(store, entity);
    if (!record || crossings_of(store)->count || record->match_index & HAS_BOUND_LISTENERS ||
        details_of(store, entity).traits & UNANNOUNCED)
        return false;
    Archetype *now = archetype_of(store, record);
    Archetype *next = toggled(store, now, (ComponentId)component->info.id);
    bool losing = next->component_count < now->component_count;
    return !(losing && audience_for(store, component->events[CHANGE_REMOVING], entity)) &&
           !is_heard_across(store, EVECS_LEAVING, now, next) &&
           !is_heard_across(store, EVECS_ENTERED, next, now);
}

size_t evecs__begin_crossing(Store *store, evecs_id entity, ComponentId component) {
    const Component *changing = store->core.components[component];
    Audience audience = crossing_audience(store, changing, entity);
    if (!audience ||
        (audience == LISTENERS && changing && crosses_nothing(store, entity, changing)))
        return NO_CROSSING;
    Crossings *crossings = crossings_of(store);
    size_t begun = crossings->count;
    evecs__begin_entry(store, entity);
    Bounds before = bounds_of(store, entity);
    size_t own = push_crossing(store, (Crossing){.entity = entity,
                                                 .kind = EVECS_LEAVING,
                                                 .component = component,
                                                 .inside = before,
                                                 .outside = widened(store, before, component)});
    for (size_t i = 0; i < own; i++) {
        if (crossings->all[i].entity != entity) continue;
        crossings->all[i].overtaken = true;
        tell_of_crossing(store, i, own + 1);
    }
    tell_of_crossing(store, own, 0);
    return begun;
}

size_t evecs__force_crossing(Store *store, evecs_id entity, ComponentId component) {
    Crossings *crossings = crossings_of(store);
    for (size_t i = 0; i < crossings->count; i++) {
        Crossing *crossing = &crossings->all[i];
        if (!is_under_way(crossing, entity) || crossing->component != component) continue;
        crossing->overtaken = true;
        tell_of_crossing(store, i, 0);
        return NO_CROSSING;
    }
    return evecs__begin_crossing(store, entity, component);
}

void evecs__make_crossing(Store *store, size_t begun) {
    const Crossings *crossings = crossings_of(store);
    Crossing *last = begun == NO_CROSSING ? NULL : &crossings->all[crossings->count - 1];
    if (!last || last->kind == EVECS_ENTERED) return;
    renew_crossing(
        last,
        (Crossing){.entity = last->entity, .kind = EVECS_ENTERED, .component = last->component});
    last->inside = bounds_of(store, last->entity);
    last->outside = widened(store, last->inside, last->component);
}

void evecs__end_crossing(Store *store, size_t begun) {
    if (begun == NO_CROSSING) return;
    evecs__make_crossing(store, begun);
    Crossings *crossings = crossings_of(store);
    for (size_t i = begun; i < crossings->count; i++) {
        tell_of_crossing(store, i, 0);
        crossings->all[i].entity = 0;
    }
    crossings->count = begun;
}

bool evecs__is_crossing(const Store *store, evecs_id entity, ComponentId component) {
    const Crossings *crossings = crossings_of(store);
    for (size_t i = 0; i < crossings->count; i++)
        if (is_under_way(&crossings->all[i], entity) && crossings->all[i].component == component)
            return true;
    return false;
}

void evecs__crossings_free(Crossings *crossings) {
    for (size_t i = 0; i < arrlenu(crossings->all); i++) arrfree(crossings->all[i].told);
    arrfree(crossings->all);
    evecs_free(crossings->heard.entries);
}
