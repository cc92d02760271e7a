// Listing an entity's holders.
#include "archetype/links/links.h"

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
    if (!is_link_for(world, link, "list holders") || !record_of(store, entity)) return 0;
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
