// The timers' part of a copy. The keys in a copy's column of Scheduled are the world's, so it is
// the timers that say what to show there.
#include "listeners/world.h"

static bool has_key(const Timer *timer) { return timer->order && *timer->shown.key; }

void evecs__capture_timers(const Timers *timers, Stash *stash, TimersCopy *copy) {
    stash_array(stash, copy->all, timers->all);
    stash_array(stash, copy->by_entity, timers->by_entity);
    copy->spokes.count = timers->mask + 2;
    copy->spokes.items = evecs__stash(stash, timers->spokes, copy->spokes.count * sizeof(Spoke));
    copy->first_free = timers->first_free;
    copy->last_order = timers->last_order;
    FOR_STASHED(Timer, timer, copy->all) {
        if (has_key(timer)) timer->shown.key = evecs__stash_text(stash, timer->shown.key);
    }
}

void evecs__restore_timers(Timers *timers, const TimersCopy *copy) {
    for (const Timer *timer = timers->all; timer < arrend(timers->all); timer++)
        if (has_key(timer)) evecs_free((char *)timer->shown.key);
    unstash_array(timers->all, copy->all);
    unstash_array(timers->by_entity, copy->by_entity);
    size_t bytes = copy->spokes.count * sizeof(Spoke);
    timers->spokes = memcpy(evecs_realloc(timers->spokes, bytes), copy->spokes.items, bytes);
    timers->mask = copy->spokes.count - 2;
    timers->first_free = copy->first_free;
    timers->last_order = copy->last_order;
    for (Timer *timer = timers->all; timer < arrend(timers->all); timer++)
        if (has_key(timer)) timer->shown.key = evecs_strdup(timer->shown.key);
}

void evecs__show_timers_again(evecs_world *world) {
    for (const Timer *timer = world->timers.all; timer < arrend(world->timers.all); timer++)
        if (has_key(timer)) *shown_by(&world->store, timer) = timer->shown;
}
