// Those who watch sends and fires.
#include "listeners/world.h"

#include <inttypes.h>

Watch evecs__watch_begin(evecs_world *world, Mod *watcher) {
    Watch outer = {world->store.core.mode, world->mods.watcher};
    if (watcher) world->mods.watcher = watcher;
    hold(&world->store);
    evecs__set_mode(&world->store, outer.mode | MODE_WATCHING);
    return outer;
}

void evecs__watch_end(evecs_world *world, Watch outer) {
    evecs__set_mode(&world->store, outer.mode);
    world->store.core.depth--;
    world->mods.watcher = outer.watcher;
}

static void observers_changed(evecs_world *world) {
    world->inspection.tracing = false;
    for (size_t i = 0; i < arrlenu(world->inspection.observers); i++)
        world->inspection.tracing |= world->inspection.observers[i].desc.trace != NULL;
    evecs__close_queues(world);
    evecs__review_shortcuts(world);
}

// Its fields are all resolved before the call, so it needs nothing of a route.
static Listener *new_listener(evecs_world *world, const evecs_observer_desc *desc, Mod *mod) {
    Pattern *pattern = evecs__compile(&world->store, desc->match, true);
    if (!pattern) return NULL;
    Listener *listener = evecs_zalloc(sizeof *listener);
    listener->hears = EVECS_HEARS_ALL;
    listener->rule =
        (Rule){.pattern = pattern, .position.stage = EVECS_MONITOR, .run = desc->fired, .mod = mod};
    evecs_printf(&listener->rule.name, "%s", mod->name);
    return listener;
}

static void count_fire_observer(evecs_world *world, const Listener *listener, int change) {
    evecs__count_terms(world, listener->rule.pattern, OBSERVERS, change);
    world->inspection.fire_observers += (uint32_t)change;
    evecs__publish_all(world, world->matching.keyed[0]->routes);
    matches_may_have_changed(&world->store);
}

static void remove_observer(evecs_world *world, size_t index) {
    Listener *listener = world->inspection.observers[index].listener;
    arrdel(world->inspection.observers, index);
    if (!listener) return;
    count_fire_observer(world, listener, -1);
    evecs__rule_discard(&listener->rule);
}

evecs_observer evecs_observe(evecs_world *world, const evecs_observer_desc *desc) {
    const Core *core = &world->store.core;
    if (!may_register(core)) return evecs__refuse(core, "add an observer"), 0;
    if (!desc || (!desc->trace && !desc->sent && !desc->error && !desc->fired))
        return evecs__error(core, EVECS_INVALID, "an observer needs a callback"), 0;
    if (desc->component && !evecs__component(core, desc->component, "observe")) return 0;
    Mod *mod = evecs__current_mod(world);
    if (mod->unloaded)
        return evecs__error(core, EVECS_NOT_NOW, "cannot observe: the mod is unloaded"), 0;
    Listener *listener = desc->fired ? new_listener(world, desc, mod) : NULL;
    if (desc->fired && !listener) return 0;
    Observer observer = {++world->inspection.last_observer, *desc, mod, listener, NULL};
    arrput(world->inspection.observers, observer);
    if (listener) count_fire_observer(world, listener, 1);
    observers_changed(world);
    return world->inspection.last_observer;
}

evecs_status evecs_unobserve(evecs_world *world, evecs_observer observer) {
    const Core *core = &world->store.core;
    if (!may_register(core)) return evecs__refuse(core, "remove an observer");
    for (size_t i = 0; i < arrlenu(world->inspection.observers); i++) {
        if (world->inspection.observers[i].handle != observer) continue;
        remove_observer(world, i);
        observers_changed(world);
        return EVECS_OK;
    }
    return evecs__error(core, EVECS_STALE, "there is no observer %" PRIu64, observer);
}

void evecs__remove_observers_of(evecs_world *world, const Mod *mod) {
    for (size_t i = arrlenu(world->inspection.observers); i--;)
        if (world->inspection.observers[i].mod == mod) remove_observer(world, i);
    observers_changed(world);
}

bool evecs__is_observed(const evecs_world *world, const Archetype *event) {
    for (size_t i = 0; i < arrlenu(world->inspection.observers); i++) {
        const Listener *listener = world->inspection.observers[i].listener;
        if (listener && path_holds(listener->rule.pattern, 0, event)) return true;
    }
    return false;
}

void evecs__tell_of_fire(evecs_world *world, Fire *fire) {
    const Route *route = locate_event(&world->store, fire).archetype->route;
    if (route && route->candidates && !route->observed) return;
    for (size_t i = 0; i < arrlenu(world->inspection.observers); i++) {
        const Observer *observer = &world->inspection.observers[i];
        Location locations[EVECS_MAX_PATHS + 1];
        size_t term;
        if (!observer->listener ||
            evecs__judge_fully(world, fire, observer->listener, locations, &term) != EVECS_RUNS)
            continue;
        fire->ctx.origin = observer->listener;
        fire->ctx.user = observer->desc.user;
        fire->ctx.fetches = observer->listener->rule.pattern->resolved;
        Watch outer = evecs__watch_begin(world, observer->mod);
        evecs__resolve_and_run(&fire->ctx);
        evecs__watch_end(world, outer);
    }
}

void evecs__tell_error(Core *core, evecs_error_fn *handler, const evecs_error *error) {
    evecs_world *world = (evecs_world *)core;
    evecs__note_load_error(&world->mods, error);
    System *setup = evecs__running_setup(world);
    if (setup && error->status != EVECS_WARNING && error->status != EVECS_EVENTS_LOST)
        setup->failed = true;
    // Parallel callbacks cannot change the world as it is, and share the mode.
    bool alone = !(core->mode & MODE_PARALLEL);
    Watch outer = alone ? evecs__watch_begin(world, world->mods.loaded[0]) : (Watch){0};
    handler(error, core->user);
    for (size_t i = 0; i < arrlenu(world->inspection.observers); i++) {
        const Observer *observer = &world->inspection.observers[i];
        if (alone) world->mods.watcher = observer->mod;
        if (observer->desc.error) observer->desc.error(error, observer->desc.user);
    }
    if (alone) evecs__watch_end(world, outer);
}

evecs_id evecs_latest_event(const evecs_world *world) {
    return world->fires.last_event == EVENT_BIT ? 0 : world->fires.last_event;
}

void evecs__inspection_free(Inspection *inspection) {
    arrfree(inspection->observers);
    shfree(inspection->profile.mods);
    evecs__free_tracings(inspection);
}
