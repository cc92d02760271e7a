// Which links may be made: only to the living, and no cycle of parents.
#include "archetype/links/links.h"

// Climbs from `entity`, but no more steps than `ancestor` has descendants, so that neither a deep
// nor a large hierarchy makes building one slow.
bool evecs__descends_from(Store *store, evecs_id entity, evecs_id ancestor) {
    const Pool *pool = pool_of(store, entity);
    arrclear(store->links->scratch);
    arrput(store->links->scratch, details_of(store, ancestor).first_holder);
    for (uint32_t at = (uint32_t)entity; at && arrlenu(store->links->scratch);) {
        if (at == (uint32_t)ancestor) return true;
        at = parent_at(pool, at);
        uint32_t index = arrpop(store->links->scratch);
        if (!index) continue;
        const Edge *edge = &store->links->edges[index];
        arrput(store->links->scratch, edge->next_holder);
        if (edge->link == EVECS_PARENT)
            arrput(store->links->scratch, details_of(store, edge->holder).first_holder);
    }
    return false;
}

evecs_status evecs__check_link(Store *store, evecs_id holder, const Component *link, evecs_id to) {
    const Core *core = &store->core;
    const char *name = link->info.name;
    if (!to)
        return evecs__error(core, EVECS_INVALID,
                            "link %s needs an entity: set it to one, or remove it", name);
    if (!record_of(store, to) || is_hidden(store, to)) {
        char *call = NULL;
        evecs_printf(&call, "point link %s at that", name);
        evecs_status status = evecs__stale(store, to, call);
        arrfree(call);
        return status;
    }
    if (holder & EVENT_BIT) return EVECS_OK;
    if (details_of(store, to).traits & CLOSED)
        return evecs__error(core, EVECS_STALE,
                            "cannot point link %s at an entity that is being despawned", name);
    if (link->info.id != EVECS_PARENT) return EVECS_OK;
    if ((holder ^ to) & PREFAB_BIT)
        return evecs__error(core, EVECS_INVALID,
                            "a prefab and an ordinary entity cannot be parent and child");
    if (holder == EVECS_WORLD_ENTITY || to == EVECS_WORLD_ENTITY)
        return evecs__error(core, EVECS_INVALID,
                            "the world's own entity has no parent or children");
    look_at(store, to);
    if (!holder || !evecs__descends_from(store, to, holder)) return EVECS_OK;
    char *message = NULL;
    evecs__print_id(core, &message, to);
    evecs_printf(&message, " cannot be the parent of ");
    evecs__print_id(core, &message, holder);
    evecs__error(core, EVECS_CYCLE, "%s: that would be a cycle", message);
    arrfree(message);
    return EVECS_CYCLE;
}
