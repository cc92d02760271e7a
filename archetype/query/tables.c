// Keeping a query's list of tables up to date.
#include "archetype/query/query.h"

static bool names_on_subject(const Pattern *pattern, ComponentId component) {
    for (const Term *term = pattern->terms; term < pattern->terms + pattern->term_count; term++)
        for (size_t i = 0; !term->path && i < term->components.count; i++)
            if (term->components.ids[i] == component) return true;
    return false;
}

bool evecs__accepts(const evecs_query *query, const Archetype *archetype) {
    if (query->world_alone) return archetype_has(archetype, EVECS_WORLD);
    return archetype_has(archetype, EVECS_PREFAB) == query->wants_prefabs &&
           (!archetype_has(archetype, EVECS_SCHEDULED) ||
            names_on_subject(query->pattern, EVECS_SCHEDULED)) &&
           (!archetype_has(archetype, EVECS_WORLD) ||
            names_on_subject(query->pattern, EVECS_WORLD)) &&
           path_holds(query->pattern, 0, archetype);
}

// Sorts the new tables and merges them in from the back.
static void sort_tables(evecs_query *query) {
    size_t old = query->sorted, count = arrlenu(query->tables), added = count - old;
    Archetype **fresh = evecs_realloc(NULL, added * sizeof(Archetype *));
    memcpy(fresh, query->tables + old, added * sizeof(Archetype *));
    evecs_sort(fresh, added, sizeof(Archetype *), evecs__by_key);
    query->sorted = count;
    while (added)
        query->tables[--count] = old && query->tables[old - 1]->key > fresh[added - 1]->key
                                     ? query->tables[--old]
                                     : fresh[--added];
    evecs_free(fresh);
}

// The required component that the fewest archetypes have, or 0.
static ComponentId rarest(const evecs_query *query) {
    const Pattern *pattern = query->pattern;
    ComponentId key = query->world_alone ? EVECS_WORLD : 0;
    for (const Term *term = pattern->terms; term < pattern->terms + pattern->term_count; term++) {
        ComponentId required = term->path ? 0 : required_by(term);
        if (required &&
            archetypes_holding(query->store, required) <= archetypes_holding(query->store, key))
            key = required;
    }
    return key;
}

// Making an archetype tells no query: each looks at the new ones when it next runs. They are
// visited in order of key rather than of age, so that a loaded world iterates as the saved one did.
void evecs__update_tables(evecs_query *query) {
    const Store *store = query->store;
    size_t unseen = archetypes_holding(store, query->key) - query->seen;
    if (query->collections != store->collections ||
        (unseen && unseen > archetypes_holding(store, rarest(query)))) {
        query->key = rarest(query);
        arrclear(query->tables);
        query->sorted = query->seen = 0;
        query->collections = store->collections;
    }
    for (size_t count = archetypes_holding(store, query->key); query->seen < count; query->seen++) {
        Archetype *archetype = store->holding[query->key][query->seen];
        if (evecs__accepts(query, archetype)) arrput(query->tables, archetype);
    }
    if (query->sorted < arrlenu(query->tables)) sort_tables(query);
}
