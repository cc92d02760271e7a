// The component Scheduled, and what saves and changes of mods ask of the timers.
#include "listeners/world.h"

#include <inttypes.h>

void evecs__describe_scheduled(evecs_world *world) {
    static const evecs_member_desc members[] = {EVECS_MEMBER(evecs_scheduled, due, "u64"),
                                                EVECS_MEMBER(evecs_scheduled, every, "u64"),
                                                EVECS_MEMBER(evecs_scheduled, key, "string"),
                                                EVECS_MEMBER(evecs_scheduled, mod, "string"),
                                                {0}};
    Core *core = &world->store.core;
    Component *component = core->components[EVECS_SCHEDULED];
    evecs_component_desc desc = {
        .name = component->info.name, .size = sizeof(evecs_scheduled), .members = members};
    evecs_type *type = evecs__describe(core, &component->description, &desc);
    type->component = EVECS_SCHEDULED;
    component->info.type = type;
    component->info.size = type->size;
    component->info.alignment = type->alignment;
    component->birth = evecs__birth(world, world->mods.loaded[0]);
    // It is not managed, since its strings are its timer's.
    evecs__set_default(core, component, type, &(evecs_scheduled){.key = "", .mod = ""});
    evecs__fit_queue(world->queues.by_component[EVECS_SCHEDULED]);
}

void evecs__timers_init(Timers *timers) {
    arrput(timers->all, (Timer){0});
    sh_new_strdup(timers->owners);
    evecs__grow_wheel(timers, 0);
}

#define FOR_TIMERS(timer, timers)                                                                  \
    for (Timer * (timer) = (timers)->all; (timer) < arrend((timers)->all); (timer)++)              \
        if ((timer)->order)

void evecs__timers_free(Timers *timers) {
    FOR_TIMERS(timer, timers) {
        if (*timer->shown.key) evecs_free((char *)timer->shown.key);
    }
    evecs_free(timers->spokes);
    arrfree(timers->all);
    arrfree(timers->by_entity);
    shfree(timers->owners);
    arrfree(timers->due);
    arrfree(timers->draft);
    arrfree(timers->values);
    evecs__arena_free(&timers->copies);
}

const char *evecs__timer_owner(Timers *timers, const char *mod) {
    shput(timers->owners, mod, true);
    return shgetp(timers->owners, mod)->key;
}

static void pass_to_heir(evecs_world *world, size_t owner) {
    Timers *timers = &world->timers;
    const char *former = timers->owners[owner].key;
    const Mod *heir = evecs__mod_or_heir(world, former);
    if (!heir || !strcmp(heir->name, former)) return;
    timers->owners[owner].value = false;
    const char *name = evecs__timer_owner(timers, heir->name);
    FOR_TIMERS(timer, timers) {
        if (timer->shown.mod != former) continue;
        evecs__rekey(timers, timer, name, timer->target);
        *shown_by(&world->store, timer) = timer->shown;
    }
}

void evecs__review_timers(evecs_world *world) {
    Timers *timers = &world->timers;
    for (size_t i = 0; i < shlenu(timers->owners); i++)
        if (timers->owners[i].value) pass_to_heir(world, i);
    while (timers->spokes[PARKED].first) {
        Timer *timer = &timers->all[timers->spokes[PARKED].first];
        unhang(timers, timer);
        wind(timers, timer, world->systems.clock.tick);
    }
}

static void mend(Store *store, const Timer *timer) {
    evecs_scheduled *shown = shown_by(store, timer);
    if (LIKELY(!memcmp(shown, &timer->shown, sizeof *shown))) return;
    *shown = timer->shown;
    evecs__error(&store->core, EVECS_WARNING,
                 "Scheduled of entity #%" PRIu64 " was written through a pointer, which moves "
                 "nothing: schedule it again with a key",
                 timer->entity);
}

void evecs__mend_timers(evecs_world *world) {
    FOR_TIMERS(timer, &world->timers) mend(&world->store, timer);
}
