// Links. The value is a column like any other; an edge beside it lets a target find its holders.
#pragma once

#include "archetype/storage/storage.h"

// One link of one holder.
typedef struct Edge {
    evecs_id holder, target;
    ComponentId link;
    uint32_t next_link;                    // of the same holder
    uint32_t previous_holder, next_holder; // of the same target
} Edge;

typedef struct Links {
    Edge *edges; // index 0 ends a chain
    uint32_t free_edge;
    uint32_t *scratch;
} Links;

Links *evecs__links_new(void);
void evecs__links_free(Links *links);

// These two change any component, and keep the edges true. They check and announce nothing.
void evecs__put(Store *store, evecs_id id, const Component *component, const void *value);
void evecs__take(Store *store, evecs_id id, const Component *component);

void evecs__add_edge(Store *store, evecs_id holder, ComponentId link, evecs_id target);
void evecs__remove_edge(Store *store, evecs_id holder, ComponentId link);
void evecs__mend_links(Store *store);
void evecs__remove_edges_from(Store *store, evecs_id holder);

// 0 if the entity has no such link, or is none.
evecs_id evecs__follow_link(const Store *store, evecs_id from, ComponentId link);

// Reports it if not.
static inline bool is_link_for(const evecs_world *world, evecs_id id, const char *call) {
    const Component *component = evecs__component(core_of(world), id, call);
    if (component && !component->info.link)
        evecs__error(core_of(world), EVECS_INVALID, "cannot %s: %s is not a link", call,
                     component->info.name);
    return component && component->info.link;
}

// holders.c
// Appends to an stb_ds array the edges into `target`, of one link or (0) all, in order of holder.
void evecs__edges_into(const Store *store, evecs_id target, ComponentId link, Edge **edges);

// hierarchies.c
bool evecs__descends_from(Store *store, evecs_id entity, evecs_id ancestor); // or is it

// `holder` is 0 for an entity that is about to be spawned.
evecs_status evecs__check_link(Store *store, evecs_id holder, const Component *link, evecs_id to);
