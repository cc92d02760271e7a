// Making and freeing copies, which may outlive mods and their world, and go on any thread.
#include "listeners/world.h"

void evecs__copies_init(Copies *copies) { copies->lock = evecs_mutex_new(); }

void evecs__copies_free(evecs_world *world) {
    evecs__sweep_copies(world);
    arrfree(world->copies.all);
    evecs_mutex_free(world->copies.lock);
}

evecs_copy *evecs__new_copy(evecs_world *world) {
    Copies *copies = &world->copies;
    evecs_copy *copy = evecs_zalloc(sizeof *copy);
    copy->world = world;
    copy->busy = evecs_mutex_new();
    arrput(copies->all, copy);
    evecs_mutex_lock(copies->lock);
    copies->alive++;
    evecs_mutex_unlock(copies->lock);
    return copy;
}

void evecs_copy_free(evecs_copy *copy) {
    if (!copy) return;
    evecs_world *world = copy->world;
    Copies *copies = &world->copies;
    evecs_mutex_lock(copy->busy);
    evecs__arena_free(&copy->stash.arena);
    evecs_mutex_unlock(copy->busy);
    evecs_mutex_lock(copies->lock);
    copy->freed = true;
    bool last = !--copies->alive && copies->orphaned;
    evecs_mutex_unlock(copies->lock);
    if (last) evecs__free_remains(world);
}

// Takes them off the list.
static evecs_copy **take_freed(Copies *copies) {
    evecs_copy **freed = NULL;
    evecs_mutex_lock(copies->lock);
    for (size_t i = arrlenu(copies->all); copies->alive < arrlenu(copies->all) && i--;) {
        if (!copies->all[i]->freed) continue;
        arrput(freed, copies->all[i]);
        arrdelswap(copies->all, i);
    }
    evecs_mutex_unlock(copies->lock);
    return freed;
}

void evecs__sweep_copies(evecs_world *world) {
    evecs_copy **freed = take_freed(&world->copies);
    for (size_t i = 0; i < arrlenu(freed); i++) {
        evecs__empty_copy(world, freed[i]);
        evecs__let_go_of_catalog(world, freed[i]->catalog);
        arrfree(freed[i]->bound);
        evecs_mutex_free(freed[i]->busy);
        evecs_free(freed[i]);
    }
    arrfree(freed);
}

void evecs__outdate_copies(evecs_world *world) {
    Copies *copies = &world->copies;
    copies->catalog = NULL;
    for (size_t i = 0; i < arrlenu(copies->all); i++) {
        copies->all[i]->outdated = true;
        evecs__let_go_of_listeners(world, copies->all[i]->bound);
    }
}

bool evecs__leave_to_copies(evecs_world *world) {
    Copies *copies = &world->copies;
    if (arrlenu(copies->all)) {
        // Only the mods whose hooks a copy may call have to wait for it.
        evecs__release_mods(world);
        world->store.core.on_error = evecs__print_error;
    }
    evecs_mutex_lock(copies->lock);
    copies->orphaned = true;
    bool any = copies->alive;
    evecs_mutex_unlock(copies->lock);
    return any;
}
