// Making and freeing a query.
#include "archetype/query/query.h"

// A component that a callback writes in one row must not be read through a link from another.
static const char *shared_component(const Core *core, const Pattern *pattern) {
    const Term *end = pattern->terms + pattern->term_count;
    for (const Term *own = pattern->terms; own < end; own++) {
        for (const Term *other = pattern->terms; !own->path && other < end; other++) {
            if (!other->path || own->demand == MUST_LACK || other->demand == MUST_LACK) continue;
            for (size_t i = 0; i < (size_t)own->components.count * other->components.count; i++) {
                ComponentId id = own->components.ids[i % own->components.count];
                const evecs_component_info *info = &core->components[id]->info;
                if (id == other->components.ids[i / own->components.count] && info->size &&
                    !info->link)
                    return info->name;
            }
        }
    }
    return NULL;
}

static evecs_status check_parallel(const Core *core, const evecs_query_desc *desc,
                                   const Pattern *pattern) {
    if (desc->parents_first)
        return evecs__error(core, EVECS_INVALID,
                            "a query cannot be both parallel and parents first");
    const char *shared = shared_component(core, pattern);
    if (!shared) return EVECS_OK;
    return evecs__error(core, EVECS_INVALID,
                        "pattern '%s' cannot be parallel: one thread would write %s while another "
                        "reads it through a link",
                        pattern->text, shared);
}

static bool asks_world_alone(const Pattern *pattern) {
    for (size_t i = 1; i < pattern->path_count; i++)
        if (!pattern->paths[i].from && pattern->paths[i].link != EVECS_WORLD) return false;
    for (size_t i = 0; i < pattern->term_count; i++)
        if (!pattern->terms[i].path) return false;
    return pattern->term_count;
}

void evecs__plan_fetches(evecs_query *query) {
    const Pattern *pattern = query->pattern;
    query->unfetched = 0;
    memset(query->fetches, 0, sizeof query->fetches);
    for (size_t i = 0; i < pattern->term_count; i++) {
        size_t path = pattern->terms[i].path;
        query->wants_prefabs |= !path && required_by(&pattern->terms[i]) == EVECS_PREFAB;
        if (i < EVECS_FETCHES && pattern->resolved[i] && path < RESOLVED &&
            has_plain_field(&pattern->terms[i]))
            query->fetches[i] = fetch_from(path, i, pattern->sizes[i]);
        else if (pattern->sizes[i]) query->unfetched |= 1U << i;
        query->tests_subject |= !path && is_judged(&pattern->terms[i]);
    }
    query->sifted = query->tests_subject && needs_every_test(pattern);
}

evecs_query *evecs_query_new(evecs_world *world, const evecs_query_desc *desc) {
    Store *store = store_of(world);
    const Core *core = &store->core;
    if (core->mode & MODE_PARALLEL) return evecs__refuse(core, "make a query"), NULL;
    if (!desc) return evecs__error(core, EVECS_INVALID, "a query needs a description"), NULL;
    Pattern *pattern = evecs__compile(store, desc->match, false);
    if (!pattern || (desc->parallel && check_parallel(core, desc, pattern))) {
        evecs_free(pattern);
        return NULL;
    }
    evecs_query *query = evecs_zalloc(sizeof *query);
    *query = (evecs_query){.store = store,
                           .pattern = pattern,
                           .parents_first = desc->parents_first,
                           .parallel = desc->parallel,
                           .world_alone = asks_world_alone(pattern),
                           .back = store->hooks->query_list(store)};
    evecs__plan_fetches(query);
    evecs__open_sights(query);
    query->next = *query->back;
    if (query->next) query->next->back = &query->next;
    return *query->back = query;
}

void evecs_query_free(evecs_query *query) {
    if (!query) return;
    if (query->store->core.mode & MODE_PARALLEL) {
        evecs__refuse(&query->store->core, "free a query");
        return;
    }
    query->freed = true;
    if (query->running) return;
    *query->back = query->next;
    if (query->next) query->next->back = query->back;
    while (arrlenu(query->sights)) evecs__sight_free(arrpop(query->sights));
    arrfree(query->sights);
    arrfree(query->tables);
    arrfree(query->spans);
    evecs_free(query->pattern);
    evecs_free(query);
}
