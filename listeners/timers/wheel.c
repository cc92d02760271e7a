// Finding what is due. A timer hangs on the spoke of its tick, modulo the size of the wheel, and a
// tick looks at one spoke. With as many spokes as timers, a turn visits each timer at most once.
#include "listeners/timers/timers.h"

enum { FEWEST_SPOKES = 64 };

void evecs__grow_wheel(Timers *timers, uint64_t now) {
    size_t count = timers->spokes ? 2 * (timers->mask + 1) : FEWEST_SPOKES;
    timers->mask = count - 1;
    timers->spokes = evecs_realloc(timers->spokes, (1 + count) * sizeof(Spoke));
    for (size_t i = 0; i <= count; i++) timers->spokes[i] = (Spoke){.soonest = UINT64_MAX};
    for (Timer *timer = timers->all; timer < arrend(timers->all); timer++) {
        if (!timer->order) continue;
        wind(timers, timer, now);
        if (*timer->shown.key) evecs__index_key(timers, timer, timer->hash);
    }
}

static int by_turn(const void *a, const void *b) {
    const Due *x = a, *y = b;
    if (x->order != y->order) return x->order < y->order ? -1 : 1;
    return (x->timer > y->timer) - (x->timer < y->timer);
}

void evecs__sort_due(Due *due, size_t count) {
    size_t sorted = 1;
    while (sorted < count && due[sorted - 1].order < due[sorted].order) sorted++;
    if (sorted < count) evecs_sort(due, count, sizeof *due, by_turn);
}

// Those that have waited for a mod go by their own ticks first.
static void sort_by_tick(Timers *timers) {
    Due *due = timers->due;
    size_t count = arrlenu(due);
    for (size_t i = 0; i < count; i++) due[i].order = timers->all[due[i].timer].shown.due;
    evecs__sort_due(due, count);
    for (size_t start = 0, end = 0; start < count; start = end) {
        for (uint64_t tick = due[start].order; end < count && due[end].order == tick; end++)
            due[end].order = timers->all[due[end].timer].order;
        evecs__sort_due(due + start, end - start);
    }
}

void evecs__list_due(Timers *timers, uint64_t now) {
    Spoke *spoke = spoke_for(timers, now);
    uint64_t soonest = UINT64_MAX;
    bool any_late = false;
    arrclear(timers->due);
    for (uint32_t i = spoke->first; i; i = timers->all[i].next) {
        const Timer *timer = &timers->all[i];
        any_late |= timer->shown.due < now;
        if (timer->shown.due <= now) arrput(timers->due, ((Due){timer->order, i}));
        else soonest = MIN(soonest, timer->shown.due);
    }
    spoke->soonest = soonest;

    // The chain is newest first, so turning it round is usually enough.
    size_t count = arrlenu(timers->due);
    for (size_t i = 0; i < count / 2; i++) {
        Due swapped = timers->due[i];
        timers->due[i] = timers->due[count - 1 - i];
        timers->due[count - 1 - i] = swapped;
    }
    if (any_late) sort_by_tick(timers);
    else evecs__sort_due(timers->due, count);
}
