// Putting a snapshot in the place of the world, as a load does.
#include "listeners/world.h"

static void empty_world(evecs_world *world) {
    evecs__empty_queues(world);
    evecs__clear_entities(&world->store);
    arrfree(world->mods.order);
    evecs__rewind_starts(world);
    settle_if_due(&world->store);
}

// The names outlast the versions.
static const char **names_of_mods(const Mods *mods) {
    const char **names = NULL;
    for (size_t i = 0; i < arrlenu(mods->loaded); i++) arrput(names, mods->loaded[i]->name);
    return names;
}

static void restart_mods(evecs_world *world) {
    Mods *mods = &world->mods;
    mods->restoring = true;
    for (size_t i = arrlenu(mods->loaded); --i;) evecs__doubt(mods, mods->loaded[i], DIFFERS);
    evecs__catch_up_to(world, NULL, NULL);
    mods->restoring = false;
}

static void restore_clock(Systems *systems, const evecs_snapshot *snapshot) {
    evecs__set_setups_done(systems, snapshot->setups, snapshot->setup_count);
    systems->started = true;
    systems->clock.tick = snapshot->tick;
    systems->clock.alpha = 0;
    systems->clock.restores += !snapshot->again;
}

static void admit_mods(evecs_world *world) {
    const char **names = names_of_mods(&world->mods);
    for (size_t i = 0; i < arrlenu(names); i++) {
        Mod *mod = evecs__mod_named(world, names[i]);
        // It is not admitted before a dependency that failed has taken it along.
        if (mod && mod->doubt) evecs__catch_up_to(world, NULL, NULL);
        if (!mod || mod != evecs__mod_named(world, names[i])) continue;
        if (evecs__admit(world, mod) || !i) {
            if (i) evecs__note_arrival(world, mod, NULL);
        } else {
            const evecs_seat *seat = mod->seat;
            evecs__stop_mod(world, mod);
            evecs__catch_up_to(world, seat, NULL);
        }
    }
    arrfree(names);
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

    evecs__catch_up(world);
    evecs_mod_changes_begin(world);
    bool has_run = world->systems.started || evecs_latest_event(world);
    store->quiet = true;
    evecs__line_up_all(store, false);
    empty_world(world);
    bool must_restart = snapshot->accepted && snapshot->accepted(world, user);
    // Mods load as they do in a new process.
    world->systems.clock.tick = 0;
    if (has_run || must_restart) restart_mods(world);
    evecs__empty_queues(world);
    restore_clock(&world->systems, snapshot);
    evecs__restore_ids(store, snapshot->entities, snapshot->entity_count, snapshot->free_ids,
                       snapshot->free_count);
    evecs__restore_seen(world, NULL);
    world->mods.admitting = true;
    if (fill) fill(world, user);
    admit_mods(world);
    evecs__catch_up_to(world, NULL, NULL);
    world->mods.admitting = false;
    if (snapshot->filled) snapshot->filled(world, user);
    for (size_t i = 1; i < arrlenu(world->mods.loaded); i++)
        if (!world->mods.loaded[i]->arriving) evecs__settle_readers(world, world->mods.loaded[i]);
    evecs__restore_order(store, snapshot->entities, snapshot->entity_count, false);
    store->quiet = false;
    settle_if_due(store);
    evecs_mod_changes_end(world);
    evecs__restore_order(store, snapshot->entities, snapshot->entity_count, true);
    evecs__line_up_all(store, false);
    evecs__announce_restored(world);
    return EVECS_OK;
}
