// Counting what a world holds.
#include "listeners/world.h"

evecs_stats evecs_stats_of(const evecs_world *world) {
    const Store *store = &world->store;
    evecs_stats stats = {.entities = store->entities.count - 1 - arrlenu(store->entities.free_ids),
                         .archetypes = arrlenu(store->holding[0]),
                         .match_bytes = world->matching.mask_bytes +
                                        arrlenu(world->matching.indexes) * sizeof(Indexes) +
                                        world->matching.start_rows * world->matching.start_stride *
                                            sizeof(void *) +
                                        (world->matching.shortcuts.mask + 1) * sizeof(MemoEntry)};
    for (size_t i = 0; i < PHASE_COUNT; i++)
        stats.systems += arrlenu(world->systems.phases[i].rules) - world->systems.phases[i].gaps;
    stats.listeners = hmlenu(world->rules.by_handle) - stats.systems;
    for (size_t i = 0; i < shlenu(world->matching.candidates); i++) {
        const Candidates *candidates = world->matching.candidates[i].value;
        stats.match_bytes += evecs__candidate_bytes(candidates) +
                             arrlenu(candidates->routes) *
                                 (sizeof(Route) + 2 * (size_t)candidates->words * sizeof(uint64_t));
    }
    for (size_t id = 1; id < arrlenu(world->matching.keyed); id++) {
        const Queue *queue = world->queues.by_component[id];
        stats.queue_bytes += queue->capacity * queue->writer.size + queue->outside_bytes;
    }
    return stats;
}
