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

// An edge with what it is sorted by. Ordinary holders come first, and have no seat.
typedef struct Ranked {
    Edge edge;
    Birth holder, link;
} Ranked;

static Ranked ranked(const Store *store, Edge edge) {
    Birth holder = edge.holder & PREFAB_BIT ? *store->hooks->prefab_birth(store, edge.holder)
                                            : (Birth){NULL, (uint32_t)edge.holder};
    return (Ranked){edge, holder, store->core.components[edge.link]->birth};
}

static int by_holder(const void *a, const void *b) {
    const Ranked *x = a, *y = b;
    if (!x->holder.seat != !y->holder.seat) return x->holder.seat ? 1 : -1;
    int order = compare_births(&x->holder, &y->holder);
    return order ? order : compare_births(&x->link, &y->link);
}

static bool is_visible(const Store *store, const Edge *edge) {
    return !(edge->holder & PREFAB_BIT) || store->hooks->prefab_birth(store, edge->holder);
}

static void sort_edges(const Store *store, Edge *edges, size_t count) {
    Ranked *all = evecs_realloc(NULL, count * sizeof *all);
    for (size_t i = 0; i < count; i++) all[i] = ranked(store, edges[i]);
    evecs_sort(all, count, sizeof *all, by_holder);
    for (size_t i = 0; i < count; i++) edges[i] = all[i].edge;
    evecs_free(all);
}

// Sorted, because the chain's order is history, which a save does not hold.
void evecs__edges_into(const Store *store, evecs_id target, ComponentId link, Edge **edges) {
    size_t start = arrlenu(*edges);
    for (uint32_t i = details_of(store, target).first_holder; i;
         i = store->links->edges[i].next_holder)
        if ((!link || store->links->edges[i].link == link) &&
            is_visible(store, &store->links->edges[i]))
            arrput(*edges, store->links->edges[i]);
    size_t count = arrlenu(*edges) - start;
    if (count < 2) return;

    // The chain is newest first, so turning it round is usually enough.
    Edge *found = *edges + start;
    for (size_t i = 0; i < count / 2; i++) {
        Edge swapped = found[i];
        found[i] = found[count - 1 - i];
        found[count - 1 - i] = swapped;
    }
    size_t sorted = 1;
    while (sorted < count && (uint32_t)found[sorted - 1].holder < (uint32_t)found[sorted].holder &&
           !((found[sorted - 1].holder | found[sorted].holder) & PREFAB_BIT))
        sorted++;
    if (sorted < count) sort_edges(store, found, count);
}

static bool is_link(const evecs_world *world, evecs_id id, const char *call) {
    const Component *component = evecs__component(core_of(world), id, call);
    if (component && !component->info.link)
        evecs__error(core_of(world), EVECS_INVALID, "cannot %s: %s is not a link", call,
                     component->info.name);
    return component && component->info.link;
}

static uint32_t first_holder(const Store *store, evecs_id entity) {
    if (store->core.mode & MODE_LOADING && entity & PREFAB_BIT)
        store->hooks->prefab_used((Store *)store, 0);
    return details_of(store, entity).first_holder;
}

// As with queries, prefabs are seen only by those who ask about one. They sort last.
static bool is_listed(const Store *store, const Edge *edge) {
    return is_visible(store, edge) && !(edge->holder & ~edge->target & PREFAB_BIT);
}

size_t evecs_holders(const evecs_world *world, evecs_id entity, evecs_id link, evecs_id *out,
                     size_t capacity) {
    const Store *store = store_of(world);
    if (!is_link(world, link, "list holders") || !record_of(store, entity)) return 0;
    size_t count = 0;
    for (uint32_t i = first_holder(store, entity); i; i = store->links->edges[i].next_holder)
        count += store->links->edges[i].link == link && is_listed(store, &store->links->edges[i]);
    if (!out || !capacity || !count) return count;
    Edge *edges = NULL;
    arrsetcap(edges, count);
    evecs__edges_into(store, entity, (ComponentId)link, &edges);
    for (size_t i = 0; i < MIN(count, capacity); i++) out[i] = edges[i].holder;
    arrfree(edges);
    return count;
}

size_t evecs_holders_page(const evecs_world *world, evecs_id entity, evecs_holder *next,
                          evecs_holder *out, size_t capacity) {
    const Store *store = store_of(world);
    const Edge *edges = store->links->edges;
    uint32_t at = record_of(store, next->entity) ? details_of(store, next->entity).first_link : 0;
    while (at && (edges[at].link != next->link || edges[at].target != entity))
        at = edges[at].next_link;
    if (!at && record_of(store, entity)) at = first_holder(store, entity);
    size_t count = 0;
    for (; at && count < capacity; at = edges[at].next_holder)
        if (is_listed(store, &edges[at]))
            out[count++] = (evecs_holder){edges[at].holder, edges[at].link};
    *next = at ? (evecs_holder){edges[at].holder, edges[at].link} : (evecs_holder){0};
    return count;
}

evecs_status evecs_set_link(evecs_world *world, evecs_id entity, evecs_id link, evecs_id to) {
    if (!is_link(world, link, "set a link")) return EVECS_INVALID;
    return to ? evecs_set(world, entity, link, &to) : evecs_remove(world, entity, link);
}

evecs_id evecs__follow_link(const Store *store, evecs_id from, ComponentId link) {
    Location location = locate(store, from);
    return link_at(store, &location, link);
}

evecs_id evecs_linked(const evecs_world *world, evecs_id entity, evecs_id link) {
    if (!is_link(world, link, "follow a link")) return 0;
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
