// Capturing and restoring a world, part by part.
#include "listeners/world.h"

void evecs__capture(evecs_world *world, evecs_copy *copy) {
    Store *store = &world->store;
    evecs__catch_up(world);
    evecs__key_the_rest(world);
    evecs__mend_links(store);
    evecs__mend_timers(world);
    settle_if_due(store);

    Catalog *previous = copy->catalog;
    copy->catalog = evecs__take_catalog(world);
    evecs__let_go_of_catalog(world, previous);
    Stash *stash = &copy->stash;
    stash->components = copy->catalog->components.items;
    evecs__capture_store(store, stash, &copy->store);
    evecs__capture_queues(world, stash, &copy->queues);
    evecs__capture_timers(&world->timers, stash, &copy->timers);
    evecs__capture_systems(world, stash, &copy->systems);
    evecs__capture_seen(world, stash, &copy->seen);
}

// It keeps its memory and its catalog.
void evecs__empty_copy(evecs_world *world, evecs_copy *copy) {
    evecs__arena_reset(&copy->stash.arena);
    evecs__let_go_of_listeners(world, copy->bound);
    if (copy->kept && copy->release_kept)
        copy->release_kept(world->copies.orphaned ? NULL : world, copy->kept);
    copy->kept = NULL;
}

static evecs_status may_use(evecs_world *world, const void *copy, const char *call) {
    const Core *core = &world->store.core;
    evecs_status status = evecs__outside_callbacks(core, call);
    if (status) return status;
    if (!copy) return evecs__error(core, EVECS_INVALID, "cannot %s: the copy is NULL", call);
    if (!world->mods.changing) return EVECS_OK;
    return evecs__error(core, EVECS_NOT_NOW, "cannot %s while mods change", call);
}

evecs_status evecs_capture(evecs_world *world, evecs_copy **place) {
    evecs_status status = may_use(world, (void *)place, "capture a world");
    if (status) return status;
    if (!*place || (*place)->world != world) {
        evecs_copy_free(*place);
        *place = evecs__new_copy(world);
    }
    evecs_copy *copy = *place;
    evecs__sweep_copies(world);
    evecs_mutex_lock(copy->busy);
    evecs__empty_copy(world, copy);
    evecs__capture(world, copy);
    evecs__hold_listeners(world, &copy->bound);
    copy->outdated = false;
    const evecs_keeper *keeper = &world->mods.keeper;
    if (keeper->capture) {
        Watch outer = evecs__watch_begin(world, NULL);
        copy->release_kept = keeper->release;
        copy->kept = keeper->capture(world, keeper->user);
        evecs__watch_end(world, outer);
    }
    evecs_mutex_unlock(copy->busy);
    settle_if_due(&world->store);
    return EVECS_OK;
}

bool evecs_copy_fits(const evecs_world *world, const evecs_copy *copy) {
    return copy && copy->world == world && !copy->outdated &&
           evecs__catalog_holds(world, copy->catalog);
}

uint64_t evecs_copy_tick(const evecs_copy *copy) { return copy ? copy->systems.tick : 0; }

static evecs_status load_misfit(evecs_world *world, const evecs_copy *copy) {
    const evecs_keeper *keeper = &world->mods.keeper;
    if (keeper->load) return keeper->load(world, copy, keeper->user);
    return evecs__error(&world->store.core, EVECS_STALE,
                        "cannot restore a copy %s: that takes the json add-on's evecs_keep_data",
                        copy->world == world ? "from before mods changed or start systems ran again"
                                             : "of another world");
}

// What its listeners draw at random must shift no later draw, so they count as starting.
void evecs__announce_restored(evecs_world *world) {
    Store *store = &world->store;
    world->systems.clock.starting = true;
    announce(store, EVECS_RESTORED, EVECS_WORLD_ENTITY, EVERYONE);
    world->systems.clock.starting = false;
    settle_if_due(store);
}

static void restore_parts(evecs_world *world, const evecs_copy *copy) {
    evecs__unbind_all_but(world, copy->bound);
    evecs__restore_timers(&world->timers, &copy->timers);
    evecs__line_up_all(&world->store, false);
    evecs__restore_store(&world->store, &copy->store);
    evecs__line_up_all(&world->store, true);
    evecs__show_timers_again(world);
    evecs__bind_again(world, copy->bound);
    evecs__restore_systems(world, &copy->systems);
    evecs__restore_queues(world, &copy->queues);
    evecs__restore_seen(world, &copy->seen);
    const evecs_keeper *keeper = &world->mods.keeper;
    if (!keeper->restore) return;
    Watch outer = evecs__watch_begin(world, NULL);
    keeper->restore(world, evecs_copy_kept(copy, keeper->release), keeper->user);
    evecs__watch_end(world, outer);
}

evecs_status evecs_restore(evecs_world *world, const evecs_copy *copy) {
    evecs_status status = may_use(world, copy, "restore a copy");
    if (status) return status;
    evecs__catch_up(world);
    settle_if_due(&world->store);
    if (!evecs_copy_fits(world, copy)) return load_misfit(world, copy);
    restore_parts(world, copy);
    settle_if_due(&world->store);
    // What has been registered since may have data waiting in the copy.
    if (copy->catalog->names_version != world->mods.names.version) {
        world->mods.behind = world->mods.new_claims = true;
        evecs__catch_up(world);
    }
    evecs__announce_restored(world);
    return EVECS_OK;
}
