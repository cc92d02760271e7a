// Removing components and entities, with the announcements and cascades that go with that.
#include "archetype/entities/entities.h"

// An entity that a cascade has reached. An explicit stack of these keeps deep hierarchies off C's.
typedef struct Doom {
    evecs_id entity;
    evecs_id owner; // that takes it along through `link`; 0 for the first
    ComponentId link;
    bool announced;
} Doom;

// Among the first `count`.
static const Removal *find_removal(const Store *store, size_t count, evecs_id id,
                                   ComponentId component) {
    const Removal *removals = store->lifecycle->removals;
    while (count--)
        if (removals[count].entity == id && removals[count].component == component)
            return &removals[count];
    return NULL;
}

static const Removal *removal_of(const Store *store, evecs_id id, ComponentId component) {
    return find_removal(store, arrlenu(store->lifecycle->removals), id, component);
}

// Leaves it among the removals, whether or not anyone heard.
static void announce_removal(Store *store, evecs_id id, ComponentId component, Audience among) {
    size_t index = arrlenu(store->lifecycle->removals);
    arrput(store->lifecycle->removals, ((Removal){id, component, true}));
    announce_held(store, store->core.components[component]->events[CHANGE_REMOVING], id, among);
    store->lifecycle->removals[index].under_way = false;
}

static void announce_once(Store *store, evecs_id id, ComponentId component) {
    if (!is_heard(store->core.components[component], CHANGE_REMOVING) ||
        removal_of(store, id, component))
        return;
    announce_removal(store, id, component, EVERYONE);
    (void)arrpop(store->lifecycle->removals);
}

void evecs__remove(Store *store, evecs_id id, const Component *component) {
    ComponentId removed = (ComponentId)component->info.id;
    const Removal *earlier = removal_of(store, id, removed);
    if ((earlier && earlier->under_way) || evecs__is_crossing(store, id, removed)) return;
    uint32_t depth = store->core.depth;
    size_t crossing = evecs__begin_crossing(store, id, removed);
    if (record_of(store, id)) announce_once(store, id, removed);
    if (evecs_has(world_of(store), id, removed)) evecs__take(store, id, component);
    evecs__end_crossing(store, crossing);
    end_call(store, depth);
}

static bool takes_holder(const Store *store, const Edge *edge) {
    const Component *link = store->core.components[edge->link];
    bool dependent = link->info.cleanup == EVECS_DESPAWN_HOLDER ||
                     (edge->link == EVECS_TARGET && is_scheduled(store, edge->holder));
    // A template outlives the entities that it mentions, and so does the world.
    return dependent && !link->dormant && edge->holder != EVECS_WORLD_ENTITY &&
           !(edge->holder & ~edge->target & PREFAB_BIT) &&
           !(details_of(store, edge->holder).traits & DYING);
}

// Returns whether any holder goes with the entity.
static bool doom_holders(Store *store, evecs_id id) {
    size_t start = arrlenu(store->lifecycle->found_edges),
           before = arrlenu(store->lifecycle->cascade);
    evecs__edges_into(store, id, 0, &store->lifecycle->found_edges);
    while (arrlenu(store->lifecycle->found_edges) > start) {
        Edge edge = arrpop(store->lifecycle->found_edges);
        if (takes_holder(store, &edge))
            arrput(store->lifecycle->cascade, ((Doom){edge.holder, id, edge.link, false}));
    }
    return arrlenu(store->lifecycle->cascade) > before;
}

static void release_holders(Store *store, evecs_id id) {
    size_t start = arrlenu(store->lifecycle->found_edges);
    evecs__edges_into(store, id, 0, &store->lifecycle->found_edges);
    for (size_t i = start; i < arrlenu(store->lifecycle->found_edges); i++) {
        Edge edge = store->lifecycle->found_edges[i];
        if (evecs__follow_link(store, edge.holder, edge.link) != id) continue;
        size_t crossing = evecs__force_crossing(store, edge.holder, edge.link);
        if (record_of(store, edge.holder)) announce_once(store, edge.holder, edge.link);
        // A listener may have despawned the holder, or found it another target.
        // Whoever heard it leave has forgotten it, so the link is new to Changed either way.
        const Component *link = store->core.components[edge.link];
        evecs_id target = evecs__follow_link(store, edge.holder, edge.link);
        if (target == id) evecs__take(store, edge.holder, link);
        else if (target && link->sights) store->hooks->losing(store, edge.holder, link);
        evecs__end_crossing(store, crossing);
    }
    arrtrim(store->lifecycle->found_edges, start);
}

// Starts over whenever listeners have added or removed components.
static void announce_removals(Store *store, evecs_id id, Audience audience) {
    size_t outer = arrlenu(store->lifecycle->removals), searched = outer;
    ComponentId **order = &store->lifecycle->components;
    size_t start = arrlenu(*order), next = start;
    for (const Archetype *archetype = NULL;;) {
        if (locate(store, id).archetype != archetype) {
            archetype = locate(store, id).archetype;
            searched = arrlenu(store->lifecycle->removals);
            arrtrim(*order, next = start);
            push_components(store, archetype);
        }
        if (next == arrlenu(*order)) break;
        ComponentId component = (*order)[next++];
        if (!find_removal(store, searched, id, component))
            announce_removal(store, id, component, audience);
    }
    arrtrim(*order, start);
    arrtrim(store->lifecycle->removals, outer);
}

static bool is_spared(const Store *store, const Doom *doom) {
    return !record_of(store, doom->entity) || details_of(store, doom->entity).traits & DYING ||
           (doom->owner && evecs__follow_link(store, doom->entity, doom->link) != doom->owner);
}

void evecs__destroy(Store *store, evecs_id id) {
    Details details = details_of(store, id);
    if (details.first_link) evecs__remove_edges_from(store, id);
    if (id & PREFAB_BIT) store->hooks->prefab_gone(store, id);
    else if (details.traits & NAMED) evecs__name(&store->core, id, NULL);
    if (details.bound) store->hooks->unbind(store, details.bound);
    if (details.traits) {
        if (details.traits & SCHEDULED) store->hooks->unschedule(store, id);
        edit_details(store, id)->traits = 0;
    }
    evecs__erase(store, id);
}

static void advance_cascade(Store *store) {
    Doom *doom = &arrlast(store->lifecycle->cascade);
    evecs_id id = doom->entity;
    if (!doom->announced) {
        if (is_spared(store, doom)) {
            (void)arrpop(store->lifecycle->cascade);
            return;
        }
        doom->announced = true;
        Audience audience = entity_audience(store, id, GOING);
        if (!audience && !details_of(store, id).first_holder) {
            (void)arrpop(store->lifecycle->cascade);
            evecs__destroy(store, id);
            return;
        }
        edit_details(store, id)->traits |= DYING;
        announce_held(store, EVECS_DESPAWNING, id, audience);
        edit_details(store, id)->traits |= CLOSED;
        if (details_of(store, id).first_holder && doom_holders(store, id)) return;
    }
    (void)arrpop(store->lifecycle->cascade);
    if (details_of(store, id).first_holder) release_holders(store, id);
    Audience audience = entity_audience(store, id, GOING);
    size_t crossing = audience ? evecs__begin_crossing(store, id, 0) : NO_CROSSING;
    if (audience) announce_removals(store, id, audience);
    evecs__destroy(store, id);
    evecs__end_crossing(store, crossing);
}

void evecs__despawn(Store *store, evecs_id id) {
    uint32_t depth = store->core.depth;
    size_t outer = arrlenu(store->lifecycle->cascade);
    arrput(store->lifecycle->cascade, ((Doom){.entity = id}));
    while (arrlenu(store->lifecycle->cascade) > outer) advance_cascade(store);
    end_call(store, depth);
}

static bool despawn_is_heard(const Store *store, evecs_id id) {
    Details details = details_of(store, id);
    if (!store->lifecycle->removal_listeners || details.traits & DYING) return false;
    return details.first_holder ||
           (!(id & PREFAB_BIT) && evecs__raises_events(store, locate(store, id).archetype, GOING));
}

NOINLINE evecs_status despawn_checked(Store *store, evecs_id id, bool later) {
    static const char call[] = "despawn";
    evecs_status status;
    if (id & EVENT_BIT) return evecs__stale(store, id, call);
    if (id == EVECS_WORLD_ENTITY)
        return evecs__error(&store->core, EVECS_INVALID, "cannot despawn the world's own entity");
    if (!evecs__may_change(store, id, call, &status)) return status;
    if (store->core.mode) return store->hooks->discard_prefab(store, id);
    if (later && store->core.depth) {
        arrput(store->lifecycle->doomed, id);
        unsettle(store);
        return EVECS_OK;
    }
    if (may_be_too_deep(store) && despawn_is_heard(store, id))
        status = store->hooks->may_announce(store, call);
    if (!status) evecs__despawn(store, id);
    return status;
}

LINE_ALIGNED evecs_status evecs_despawn(evecs_world *world, evecs_id entity) {
    Store *store = store_of(world);
    Record *record = record_in(&store->entities, entity);
    if (UNLIKELY(!record || !is_idle(store))) return despawn_checked(store, entity, false);
    Archetype *table = store->archetypes[record->table];
    const Details *details = store->entities.details;
    size_t index = (uint32_t)entity;
    if (UNLIKELY(!passes_plainly(store, table, GOING) ||
                 (index < arrlenu(details) &&
                  details[index].first_holder | details[index].traits | details[index].bound)))
        return despawn_checked(store, entity, false);
    remove_entity(&store->entities, entity, table, record->row);
    return EVECS_OK;
}

evecs_status evecs_despawn_later(evecs_world *world, evecs_id entity) {
    return despawn_checked(store_of(world), entity, true);
}

// Each despawn may run listeners, which may doom more. Only new entities can keep that up for ever.
void evecs__despawn_doomed(Store *store) {
    size_t older = arrlenu(store->staged), wave_end = 0, waves = 0;
    bool counted = false;
    for (size_t i = 0; i < arrlenu(store->lifecycle->doomed); i++) {
        if (i == wave_end) wave_end = arrlenu(store->lifecycle->doomed), counted = false;
        const Record *record = record_of(store, store->lifecycle->doomed[i]);
        if (!record) continue;
        bool is_new =
            record->table == LIMBO && record->row >= older && !store->staged[record->row].home;
        waves += is_new && !counted;
        counted |= is_new;
        if (!is_new || waves <= store->lifecycle->max_depth)
            evecs__despawn(store, store->lifecycle->doomed[i]);
    }
    arrclear(store->lifecycle->doomed);
    if (waves > store->lifecycle->max_depth)
        evecs__error(&store->core, EVECS_TOO_DEEP,
                     "cannot despawn later: despawn listeners have spawned and doomed new entities "
                     "%u times over, which is the limit",
                     store->lifecycle->max_depth);
}
