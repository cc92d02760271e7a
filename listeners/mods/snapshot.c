// Taking and restoring the state that a save holds besides names and components.
#include "listeners/world.h"

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

evecs_status evecs_snapshot_take(evecs_world *world,
                                 void (*use)(const evecs_snapshot *snapshot, void *user),
                                 void *user) {
    const Store *store = &world->store;
    evecs_status status = evecs__outside_callbacks(&store->core, "save");
    if (status) return status;
    if (!use) return evecs__error(&store->core, EVECS_INVALID, "a snapshot needs a callback");

    evecs_id *entities = NULL;
    evecs__list_entities(store, &entities);
    const char **setups = NULL;
    for (size_t i = 0; i < shlenu(world->systems.setups_done); i++)
        arrput(setups, world->systems.setups_done[i].key);
    if (setups) qsort(setups, arrlenu(setups), sizeof *setups, by_text);
    evecs_snapshot snapshot = {.tick = world->systems.clock.tick,
                               .entities = entities,
                               .entity_count = arrlenu(entities),
                               .free_ids = store->entities.free_ids,
                               .free_count = arrlenu(store->entities.free_ids),
                               .setups = setups,
                               .setup_count = arrlenu(setups)};
    Watch outer = evecs__watch_begin(world, NULL);
    use(&snapshot, user);
    evecs__watch_end(world, outer);
    arrfree(entities);
    arrfree(setups);
    return EVECS_OK;
}

evecs_status evecs_snapshot_restore(evecs_world *world, const evecs_snapshot *snapshot,
                                    void (*fill)(evecs_world *world, void *user), void *user) {
    Store *store = &world->store;
    evecs_status status = evecs__outside_callbacks(&store->core, "load");
    if (status) return status;
    if (!snapshot || (snapshot->setup_count && !snapshot->setups))
        return evecs__error(&store->core, EVECS_INVALID, "the snapshot or its setups are NULL");
    status = evecs__check_ids(store, snapshot->entities, snapshot->entity_count, snapshot->free_ids,
                              snapshot->free_count);
    if (status) return status;

    shfree(world->systems.setups_done);
    sh_new_strdup(world->systems.setups_done);
    for (size_t i = 0; i < snapshot->setup_count; i++)
        shput(world->systems.setups_done, snapshot->setups[i], true);
    world->systems.setups_due = true;
    world->systems.clock.tick = snapshot->tick;
    world->systems.clock.alpha = 0;
    world->systems.clock.restores++;
    evecs__empty_queues(world);

    store->quiet = true;
    evecs__restore_ids(store, snapshot->entities, snapshot->entity_count, snapshot->free_ids,
                       snapshot->free_count);
    if (fill) fill(world, user);
    evecs__restore_order(store, snapshot->entities, snapshot->entity_count);
    store->quiet = false;
    settle_if_due(store);
    return EVECS_OK;
}
