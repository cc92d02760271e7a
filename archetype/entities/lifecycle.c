// Who hears lifecycle events, so that a listener costs nothing to the entities that it cannot
// match.
#include "archetype/entities/entities.h"

void evecs__lifecycle_init(Store *store, uint32_t max_depth) {
    store->audience_version = VERSION_STEP;
    store->lifecycle = evecs_zalloc(sizeof(Lifecycle));
    store->lifecycle->max_depth = max_depth;
}

void evecs__lifecycle_free(Lifecycle *lifecycle) {
    evecs__crossings_free(&lifecycle->crossings);
    arrfree(lifecycle->doomed);
    arrfree(lifecycle->removals);
    arrfree(lifecycle->cascade);
    arrfree(lifecycle->found_edges);
    arrfree(lifecycle->components);
    evecs_free(lifecycle);
}

void evecs__review_cares(const Core *core, Component *component) {
    unsigned cares = component->cares & SPECIAL;
    for (Change change = 0; change < CHANGE_COUNT; change++) {
        const Component *event = core->components[component->events[change]];
        if (event && (event->listeners || event->observers)) cares |= 1U << change;
    }
    if (component->crossers) cares |= 1U << CHANGE_ADDED | 1U << CHANGE_REMOVING;
    if (component->sights || component->followed) cares |= 1U << CHANGE_REMOVING;
    component->cares = (uint8_t)cares;
}

void evecs__count_hearers(Store *store, ComponentId kind, Audience who, int change) {
    Component *event = store->core.components[kind];
    *(who == LISTENERS ? &event->listeners : &event->observers) += (uint32_t)change;
    if (who == LISTENERS && event->change == CHANGE_REMOVING)
        store->lifecycle->removal_listeners += (uint32_t)change;
    if (event->subject) evecs__review_cares(&store->core, store->core.components[event->subject]);
    store->audience_version += VERSION_STEP;
}

// With no target, all who name the kind.
static Audience audience_of_kind(const Store *store, ComponentId kind, const Archetype *target) {
    const Component *event = store->core.components[kind];
    if (!event) return 0;
    bool heard = event->listeners && (!target || store->hooks->may_hear(store, kind, target, NULL));
    return (heard ? LISTENERS : 0) | (event->observers ? OBSERVERS : 0);
}

NOINLINE Audience survey(const Store *store, const Archetype *archetype, Passage passage,
                         const Archetype *target) {
    if (archetype_has(archetype, EVECS_SCHEDULED)) return 0;
    Audience audience =
        audience_of_kind(store, passage == COMING ? EVECS_SPAWNED : EVECS_DESPAWNING, target) |
        audience_of_kind(store, passage == COMING ? EVECS_ENTERED : EVECS_LEAVING, target);
    for (uint32_t i = 0; i < archetype->component_count; i++) {
        const ComponentId *events = store->core.components[archetype->components[i]]->events;
        for (Change change = 0; change < CHANGE_COUNT; change++)
            if ((change == CHANGE_REMOVING) == (passage == GOING))
                audience |= audience_of_kind(store, events[change], target);
    }
    return audience;
}

bool evecs__raises_events(const Store *store, const Archetype *archetype, Passage passage) {
    return survey(store, archetype, passage, NULL) & LISTENERS;
}

Audience evecs__archetype_audience(const Store *store, Archetype *archetype, Passage passage) {
    uint64_t version = store->audience_version, *known = &archetype->audiences[passage];
    if (UNLIKELY(*known < version))
        *known = version | survey(store, archetype, passage, archetype) |
                 (archetype->plain ? 0 : NOT_PLAIN);
    return *known & EVERYONE;
}
