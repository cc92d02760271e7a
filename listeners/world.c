// Making and freeing a world, and the hooks by which the lower layers reach this one.
#include "listeners/world.h"

#include <math.h>

enum { DEFAULT_DEPTH = 64 };

const Rule *evecs__running_rule(const evecs_world *world) {
    for (const Fire *fire = world->fires.current; fire; fire = fire->outer)
        if (listener_in(fire)) return &listener_in(fire)->rule;
    return world->systems.running ? &world->systems.running->rule : NULL;
}

evecs_runner evecs_who_runs(const evecs_world *world) {
    const Mod *mod = world->mods.tidying ? world->mods.tidying : evecs__current_mod(world);
    const Rule *rule = evecs__running_rule(world);
    bool in_rule = rule && rule->mod == mod && !world->mods.tidying && !world->mods.watcher;
    return (evecs_runner){mod->name, in_rule ? rule->name : NULL, evecs_is_loading(world)};
}

static const char *culprit(const Core *core) {
    const evecs_world *world = (const evecs_world *)core;
    const Rule *rule = evecs__running_rule(world);
    return rule ? rule->name : world->mods.loading ? world->mods.loading->name : NULL;
}

static void add_component(Core *core, Component *component) {
    evecs_world *world = (evecs_world *)core;
    evecs__add_queue(world, component);
    arrput(world->matching.keyed, evecs_zalloc(sizeof(Keyed)));
    arrput(world->mods.provenances, (Provenance){0});
    evecs__widen_fires(world);
}

static void mode_changed(Store *store) {
    evecs__close_queues(world_of(store));
    evecs__review_shortcuts(world_of(store));
}

static void settled(Store *store) {
    evecs_world *world = world_of(store);
    if (!arrlenu(world->rules.removed) && !arrlenu(world->mods.released)) return;
    // Users' destructors run now, in the middle of whichever call settled the world.
    Watch outer = evecs__watch_begin(world, NULL);
    evecs__free_removed_rules(world);
    evecs__release_mods(world);
    evecs__watch_end(world, outer);
}

static evecs_query **query_list(const Store *store) {
    return &evecs__current_mod(world_of(store))->queries;
}

static const CoreHooks core_hooks = {
    .culprit = culprit,
    .added = add_component,
    .register_draft = evecs__register_draft,
    .nested = evecs__nested,
    .resolve = evecs__resolve,
    .declared = evecs__declared,
    .name_of = evecs__name_of,
    .tell_error = evecs__tell_error,
};

static void tell_of_loss(Store *store, evecs_id entity, const Component *component) {
    const evecs_keeper *keeper = &world_of(store)->mods.keeper;
    // What the keeper takes may be back by the end of the change, and is then not new.
    if (!store->quiet) evecs__note_loss(entity, component);
    else world_of(store)->mods.took_seen |= component->sights != NULL;
    if (component->followed && keeper->removing)
        keeper->removing(entity, component->info.id, keeper->user);
}

static const StoreHooks store_hooks = {
    .event_archetype = evecs__event_archetype,
    .event_value = evecs__event_value,
    .event_original = evecs__event_original,
    .event_access = evecs__event_access,
    .event_put = evecs__event_put,
    .event_remove = evecs__event_remove,
    .event_storage = evecs__event_storage,
    .may_announce = evecs__may_fire,
    .may_hear = evecs__may_hear,
    .announce = evecs__announce,
    .show = evecs__show,
    .losing = tell_of_loss,
    .unbind = evecs__unbind,
    .unschedule = evecs__unschedule,
    .retarget = evecs__retarget,
    .scratch_copy = evecs__scratch_copy,
    .columns_moved = evecs__note_starts,
    .mode_changed = mode_changed,
    .deliver = evecs__deliver,
    .settling = evecs__despawn_doomed,
    .settled = settled,
    .collecting = evecs__before_collecting,
    .named_in_pattern = evecs__named_in_pattern,
    .prefab_used = evecs__prefab_used,
    .prefab_birth = evecs__prefab_birth,
    .name_prefab = evecs__name_prefab,
    .discard_prefab = evecs__discard_prefab,
    .prefab_gone = evecs__prefab_gone,
    .query_list = query_list,
};

static evecs_status check_desc(const Core *core, const evecs_world_desc *desc) {
    if (desc->max_depth > EVECS_MAX_DEPTH)
        return evecs__error(core, EVECS_LIMIT, "max_depth can be at most %d", EVECS_MAX_DEPTH);
    if (desc->threads > EVECS_MAX_THREADS)
        return evecs__error(core, EVECS_LIMIT, "threads can be at most %d", EVECS_MAX_THREADS);
    if (!(desc->tick_rate >= 0) || isinf(desc->tick_rate))
        return evecs__error(core, EVECS_INVALID, "tick_rate must be finite and positive, not %g",
                            desc->tick_rate);
    return EVECS_OK;
}

evecs_world *evecs_world_new(const evecs_world_desc *desc) {
    static const evecs_world_desc defaults;
    if (!desc) desc = &defaults;
    evecs_world *world = evecs_zalloc(sizeof *world);
    Store *store = &world->store;
    store->links = evecs__links_new();
    evecs__lifecycle_init(store, desc->max_depth ? desc->max_depth : DEFAULT_DEPTH);
    store->passes = evecs__passes_new(desc->threads, desc->run_tasks, desc->user);
    evecs__rules_init(&world->rules);
    evecs__systems_init(&world->systems, desc->tick_rate);
    evecs__queues_init(&world->queues, desc->queue_limit);
    evecs__timers_init(&world->timers);
    evecs__fires_init(&world->fires);
    evecs__copies_init(&world->copies);
    add_component(&store->core, NULL);
    evecs__add_host(world);
    evecs__core_init(&store->core, &core_hooks, desc->on_error, desc->user);
    evecs__store_init(store, &store_hooks);
    evecs__matching_init(world);
    evecs__register_builtins(&store->core);
    evecs__describe_scheduled(world);
    evecs__make_own_entity(store);
    evecs__review_shortcuts(world);
    if (!check_desc(&world->store.core, desc)) return world;
    evecs_world_free(world);
    return NULL;
}

static void drop_values(evecs_world *world) {
    evecs__fires_free(&world->fires);
    evecs__empty_queues(world);
    evecs__unstow_sights(world);
    evecs__forget_all_seen(&world->store);
    evecs__store_drop_values(&world->store);
    evecs__prefabs_free(world);
}

static void free_containers(evecs_world *world) {
    evecs__links_free(world->store.links);
    evecs__lifecycle_free(world->store.lifecycle);
    evecs__passes_free(world->store.passes);
    evecs__rules_free(&world->rules);
    evecs__systems_free(&world->systems);
    evecs__timers_free(&world->timers);
    evecs__queues_free(&world->queues);
    evecs__inspection_free(&world->inspection);
    evecs__matching_free(&world->matching);
}

void evecs_world_free(evecs_world *world) {
    if (!world || evecs__outside_callbacks(&world->store.core, "free a world")) return;
    if (world->mods.changing) {
        evecs__error(&world->store.core, EVECS_NOT_NOW,
                     "cannot free a world while its mods change");
        return;
    }
    // Which also refuses this call to the add-ons that are being destroyed.
    evecs_mod_changes_begin(world);
    world->store.quiet = true;
    evecs__sweep_copies(world);
    evecs__destroy_addons(&world->mods, NULL);
    evecs__watch_begin(world, NULL);
    evecs__outdate_copies(world);
    evecs__unload_all(world);
    evecs__free_routes(world);
    drop_values(world);
    if (!evecs__leave_to_copies(world)) evecs__free_remains(world);
}

void evecs__free_remains(evecs_world *world) {
    evecs__copies_free(world);
    evecs__free_mods(world);
    evecs__store_free(&world->store);
    free_containers(world);
    evecs__core_free(&world->store.core);
    evecs_free(world);
}

bool evecs_in_callback(const evecs_world *world) { return world->store.core.depth; }

void evecs_watch(evecs_world *world, void (*run)(void *user), void *user) {
    if (world->store.core.mode & MODE_PARALLEL) {
        run(user);
        return;
    }
    Watch outer = evecs__watch_begin(world, NULL);
    run(user);
    evecs__watch_end(world, outer);
}
