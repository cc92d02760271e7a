// Finding a timer by its mod, key and target.
#include "listeners/world.h"

// No order depends on it, so the mod's address will do.
uint32_t evecs__hash_key(const char *mod, const char *key, evecs_id target) {
    return (uint32_t)(evecs__hash_text(key) + ((uintptr_t)mod * 0x9e3779b97f4a7c15U >> 32) +
                      target);
}

void evecs__index_key(Timers *timers, Timer *timer, uint32_t hash) {
    Spoke *spoke = spoke_for(timers, hash);
    timer->hash = hash;
    timer->next_keyed = spoke->first_keyed;
    spoke->first_keyed = index_of_timer(timers, timer);
}

void evecs__unindex_key(Timers *timers, const Timer *timer) {
    uint32_t *chain = &spoke_for(timers, timer->hash)->first_keyed;
    while (&timers->all[*chain] != timer) chain = &timers->all[*chain].next_keyed;
    *chain = timer->next_keyed;
}

// A new target or a renamed mod can make two alike. The one that was scheduled last has the key.
Timer *evecs__find_key(const evecs_world *world, uint32_t hash, const char *mod, const char *key,
                       evecs_id target) {
    const Timers *timers = &world->timers;
    Timer *found = NULL;
    for (uint32_t i = spoke_for(timers, hash)->first_keyed; i; i = timers->all[i].next_keyed) {
        Timer *timer = &timers->all[i];
        if (timer->hash == hash && timer->target == target && timer->shown.mod == mod &&
            !strcmp(timer->shown.key, key) && (!found || found->order < timer->order) &&
            !(details_of(&world->store, timer->entity).traits & DYING))
            found = timer;
    }
    return found;
}

void evecs__rekey(Timers *timers, Timer *timer, const char *mod, evecs_id target) {
    timer->shown.mod = mod;
    timer->target = target;
    if (!*timer->shown.key) return;
    evecs__unindex_key(timers, timer);
    evecs__index_key(timers, timer, evecs__hash_key(mod, timer->shown.key, target));
}

void evecs__retarget(Store *store, evecs_id entity, evecs_id target) {
    Timers *timers = &world_of(store)->timers;
    Timer *timer = timer_of(timers, entity);
    evecs__rekey(timers, timer, timer->shown.mod, target);
}

evecs_id evecs_find_scheduled(const evecs_world *world, const char *key, evecs_id target) {
    ptrdiff_t owner = shfind(world->timers.owners, evecs_current_mod(world));
    // A load would find none in a new process.
    if (!key || owner < 0 || evecs_is_loading(world)) return 0;
    const char *mod = world->timers.owners[owner].key;
    const Timer *timer =
        evecs__find_key(world, evecs__hash_key(mod, key, target), mod, key, target);
    return timer ? timer->entity : 0;
}
