// The edges, and the calls that follow links.
#include "archetype/links/links.h"

#include <inttypes.h>

Links *evecs__links_new(void) {
    Links *links = evecs_zalloc(sizeof *links);
    arrput(links->edges, (Edge){0});
    return links;
}

void evecs__links_free(Links *links) {
    arrfree(links->edges);
    arrfree(links->scratch);
    evecs_free(links);
}

static void note_parent(Store *store, evecs_id child, evecs_id parent) {
    Pool *pool = pool_of(store, child);
    arrreach(pool->parents, (uint32_t)child);
    pool->parents[(uint32_t)child] = (uint32_t)parent;
}

void evecs__add_edge(Store *store, evecs_id holder, ComponentId link, evecs_id target) {
    uint32_t index = store->links->free_edge;
    if (index) store->links->free_edge = store->links->edges[index].next_link;
    else index = (uint32_t)arrlenu(store->links->edges);
    arrreach(store->links->edges, index);
    Edge *edge = &store->links->edges[index];
    *edge = (Edge){.holder = holder, .target = target, .link = link};

    Details *details = edit_details(store, holder);
    edge->next_link = details->first_link;
    details->first_link = index;
    if (link == EVECS_PARENT) note_parent(store, holder, target);

    details = edit_details(store, target);
    edge->next_holder = details->first_holder;
    store->links->edges[details->first_holder].previous_holder = index;
    details->first_holder = index;
}

void evecs__remove_edge(Store *store, evecs_id holder, ComponentId link) {
    Details *details = edit_details(store, holder);
    if (link == EVECS_PARENT) note_parent(store, holder, 0);
    uint32_t *chain = &details->first_link;
    while (store->links->edges[*chain].link != link) chain = &store->links->edges[*chain].next_link;
    uint32_t index = *chain;
    Edge *edge = &store->links->edges[index];
    *chain = edge->next_link;

    store->links->edges[edge->next_holder].previous_holder = edge->previous_holder;
    if (edge->previous_holder)
        store->links->edges[edge->previous_holder].next_holder = edge->next_holder;
    else edit_details(store, edge->target)->first_holder = edge->next_holder;

    *edge = (Edge){.next_link = store->links->free_edge};
    store->links->free_edge = index;
}

void evecs__remove_edges_from(Store *store, evecs_id holder) {
    for (uint32_t first; (first = details_of(store, holder).first_link);)
        evecs__remove_edge(store, holder, store->links->edges[first].link);
}

// A scheduled event's key goes by its target.
INLINE void note_link(Store *store, evecs_id holder, evecs_id link, evecs_id to) {
    if (link == EVECS_TARGET && is_scheduled(store, holder))
        store->hooks->retarget(store, holder, to);
}

void evecs__take(Store *store, evecs_id id, const Component *component) {
    if (component->sights || component->followed) store->hooks->losing(store, id, component);
    if (component->info.link) {
        evecs__remove_edge(store, id, (ComponentId)component->info.id);
        note_link(store, id, component->info.id, 0);
    }
    evecs__toggle(store, id, component, NULL);
}

void evecs__put(Store *store, evecs_id id, const Component *component, const void *value) {
    ComponentId component_id = (ComponentId)component->info.id;
    Location location = locate(store, id);
    bool present = archetype_has(location.archetype, component_id);
    if (component->info.link) {
        if (present) evecs__remove_edge(store, id, component_id);
        evecs__add_edge(store, id, component_id, *(const evecs_id *)value);
        note_link(store, id, component_id, *(const evecs_id *)value);
        store->core.components[component_id]->changes++;
        matches_may_have_changed(store);
    }
    if (!present) {
        evecs__toggle(store, id, component, value);
        return;
    }
    void *live = value_at(store, &location, component_id);
    if (component_id == EVECS_PARENT)
        evecs__parent_changing(store, table_of(store, record_of(store, id)), live,
                               *(const evecs_id *)value);
    evecs__value_assign(component, live, value, NULL);
}

evecs_status evecs_set_link(evecs_world *world, evecs_id entity, evecs_id link, evecs_id to) {
    if (!is_link_for(world, link, "set a link")) return EVECS_INVALID;
    return to ? evecs_set(world, entity, link, &to) : evecs_remove(world, entity, link);
}

evecs_id evecs__follow_link(const Store *store, evecs_id from, ComponentId link) {
    Location location = locate(store, from);
    return link_at(store, &location, link);
}

evecs_id evecs_linked(const evecs_world *world, evecs_id entity, evecs_id link) {
    if (!is_link_for(world, link, "follow a link")) return 0;
    look_at(store_of(world), entity);
    return evecs__follow_link(store_of(world), entity, (ComponentId)link);
}

// A write through a pointer cannot be stopped, so the link is made to hold where it can, and else
// is put back.
void evecs__mend_links(Store *store) {
    for (size_t i = 1; i < arrlenu(store->links->edges); i++) {
        Edge edge = store->links->edges[i];
        if (!edge.holder) continue;
        Location location = locate(store, edge.holder);
        evecs_id *value = value_at(store, &location, edge.link), written = *value;
        if (LIKELY(written == edge.target)) continue;
        const Component *link = store->core.components[edge.link];
        *value = edge.target;
        evecs__error(&store->core, EVECS_WARNING,
                     "link %s of entity #%" PRIu64 " was written through a pointer: use "
                     "evecs_set_link",
                     link->info.name, edge.holder);
        uint32_t begun = evecs_catch_begin(world_of(store));
        if (!written || !record_of(store, written)) evecs__take(store, edge.holder, link);
        else if (!evecs__check_link(store, edge.holder, link, written))
            evecs__put(store, edge.holder, link, &written);
        evecs_catch_end(world_of(store), begun);
    }
}
