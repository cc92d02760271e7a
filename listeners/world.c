// Making and freeing a world, and the hooks by which the lower layers reach this one.
#include "listeners/world.h"

#include "archetype/workers.h"

#include <math.h>

enum { DEFAULT_DEPTH = 64, DEFAULT_TICK_RATE = 60, DEFAULT_QUEUE_LIMIT = 64 << 20 };

void evecs__review_quick_path(evecs_world *world) {
    bool unusual = world->store.core.mode || world->tracing || world->profiling ||
                   world->unplaced || world->overflow || (world->frame && world->frame->tracing);
    world->quick_depth = unusual ? 0 : (uint32_t)MIN(arrlenu(world->fired), world->store.max_depth);
}

const Rule *evecs__running_rule(const evecs_world *world) {
    for (const Frame *frame = world->frame; frame; frame = frame->outer)
        if (rule_in(frame)) return rule_in(frame);
    return world->system;
}

static const char *culprit(const Core *core) {
    const evecs_world *world = (const evecs_world *)core;
    const Rule *rule = evecs__running_rule(world);
    return rule ? rule->name : world->loading ? world->loading->name : NULL;
}

static const char *current_mod(const Core *core) {
    return evecs_current_mod((const evecs_world *)core);
}

static void add_kind(evecs_world *world, const Component *component) {
    Kind *kind = evecs_zalloc(sizeof *kind);
    kind->queue = (Queue){.writer.size = component ? component->info.size : 0,
                          .world = world,
                          .component = component};
    arrput(world->kinds, kind);
    arrput(world->least_data, kind->queue.writer.size > 0);
    evecs__widen_frames(world);
}

static void registered(Core *core, Component *component, const Component *before) {
    if (!before) add_kind((evecs_world *)core, component);
    evecs__component_registered((evecs_world *)core, component, before);
}

static void unbind(Store *store, evecs_id entity) { evecs__unbind(world_of(store), entity); }

static void mode_changed(Store *store) {
    evecs__close_queues(world_of(store));
    evecs__review_quick_path(world_of(store));
}

static void settled(Store *store) {
    evecs_world *world = world_of(store);
    if (!arrlenu(world->removed) && !arrlenu(world->released)) return;
    // Users' destructors run now, in the middle of whichever call settled the world.
    Watch outer = evecs__watch_begin(world, NULL);
    evecs__free_removed_rules(world);
    evecs__release_mods(world);
    evecs__watch_end(world, outer);
}

static void release_archetypes(Store *store, bool (*goes)(const Archetype *archetype)) {
    evecs__release_archetypes(world_of(store), goes);
}

static evecs_query **query_list(const Store *store) {
    return &evecs__current_mod(world_of(store))->queries;
}

static const CoreHooks core_hooks = {culprit, current_mod, registered, evecs__tell_error};

static const StoreHooks store_hooks = {
    .event_archetype = evecs__event_archetype,
    .event_value = evecs__event_value,
    .event_access = evecs__event_access,
    .event_set = evecs__event_set,
    .event_remove = evecs__event_remove,
    .event_storage = evecs__event_storage,
    .may_announce = evecs__may_announce,
    .announce = evecs__announce,
    .unbind = unbind,
    .columns_moved = evecs__note_starts,
    .mode_changed = mode_changed,
    .deliver = evecs__deliver,
    .settled = settled,
    .release_archetypes = release_archetypes,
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
    world->store.max_depth = desc->max_depth ? desc->max_depth : DEFAULT_DEPTH;
    world->queue_limit =
        desc->queue_limit ? MIN(desc->queue_limit, SIZE_MAX / 2) : DEFAULT_QUEUE_LIMIT;
    world->clock = (evecs_clock){
        .tick_rate = desc->tick_rate > 0 ? desc->tick_rate : DEFAULT_TICK_RATE, .speed = 1};
    world->last_event = EVENT_BIT;
    world->runs = 1;
    sh_new_strdup(world->candidates);
    sh_new_strdup(world->mentions);
    sh_new_strdup(world->disabled);
    sh_new_strdup(world->mods);
    sh_new_strdup(world->setups_done);
    evecs__memo_clear(&world->shortcuts);
    add_kind(world, NULL);
    evecs__add_host(world);
    evecs__core_init(&world->store.core, &core_hooks, desc->on_error, desc->user);
    evecs__store_init(&world->store, &store_hooks);
    world->store.workers = evecs__workers_new(desc->threads, desc->run_tasks, desc->user);
    if (!check_desc(&world->store.core, desc)) return world;
    evecs_world_free(world);
    return NULL;
}

static void drop_values(evecs_world *world) {
    for (size_t i = 0; i < arrlenu(world->fired); i++) {
        evecs__free_frame(world->fired[i]);
        evecs__free_frame(world->announced[i]);
    }
    arrfree(world->fired);
    arrfree(world->announced);
    evecs__empty_queues(world);
    evecs__store_drop_values(&world->store);
}

static void free_containers(evecs_world *world) {
    for (size_t id = 0; id < arrlenu(world->kinds); id++) {
        free(world->kinds[id]->queue.items);
        arrfree(world->kinds[id]->queue.marks);
        arrfree(world->kinds[id]->listeners.rules);
        arrfree(world->kinds[id]->newcomers);
        free(world->kinds[id]);
    }
    for (size_t i = 0; i < STAGE_COUNT - STAGE_SETUP; i++) arrfree(world->systems[i].rules);
    free(world->shortcuts.entries);
    arrfree(world->refusal);
    arrfree(world->kinds);
    shfree(world->candidates);
    arrfree(world->spots);
    arrfree(world->least_data);
    free(world->starts);
    arrfree(world->free_profiles);
    shfree(world->rules_by_name);
    hmfree(world->rules);
    hmfree(world->bound);
    shfree(world->mentions);
    shfree(world->disabled);
    arrfree(world->constrained.rules);
    arrfree(world->removed);
    shfree(world->setups_done);
    arrfree(world->busy_queues);
    arrfree(world->open_queues);
    arrfree(world->outbox);
    evecs__arena_free(&world->loans);
    arrfree(world->observers);
    evecs__arena_free(&world->trace_storage);
    arrfree(world->addons);
}

void evecs_world_free(evecs_world *world) {
    if (!world || evecs__outside_callbacks(&world->store.core, "free a world")) return;
    world->store.quiet = true;
    while (arrlenu(world->addons)) {
        Addon addon = arrpop(world->addons);
        if (addon.destroy) addon.destroy(addon.state);
        free(addon.key);
    }
    evecs__watch_begin(world, NULL);
    evecs__unload_all(world);
    evecs__free_routes(world);
    drop_values(world);
    evecs__free_mods(world);
    evecs__store_free(&world->store);
    free_containers(world);
    evecs__core_free(&world->store.core);
    free(world);
}

bool evecs_in_callback(const evecs_world *world) { return world->store.core.depth; }

static ptrdiff_t find_addon(const evecs_world *world, const char *key) {
    ptrdiff_t i = arrlen(world->addons) - 1;
    while (i >= 0 && strcmp(world->addons[i].key, key) != 0) i--;
    return i;
}

void evecs_addon_set(evecs_world *world, const char *key, void *state,
                     void (*destroy)(void *state)) {
    ptrdiff_t found = find_addon(world, key);
    if (found >= 0) {
        free(world->addons[found].key);
        arrdel(world->addons, (size_t)found);
    }
    if (state) arrput(world->addons, ((Addon){evecs_strdup(key), state, destroy}));
}

void *evecs_addon_get(const evecs_world *world, const char *key) {
    ptrdiff_t found = find_addon(world, key);
    return found < 0 ? NULL : world->addons[found].state;
}

evecs_stats evecs_stats_of(const evecs_world *world) {
    const Store *store = &world->store;
    evecs_stats stats = {.entities = store->entities.count - 1 - arrlenu(store->entities.free_ids),
                         .archetypes = arrlenu(store->holding[0]),
                         .match_bytes = world->mask_bytes +
                                        world->start_rows * world->start_stride * sizeof(void *) +
                                        (world->shortcuts.mask + 1) * sizeof(MemoEntry)};
    for (size_t i = 0; i < STAGE_COUNT - STAGE_SETUP; i++)
        stats.systems += arrlenu(world->systems[i].rules) - world->systems[i].gaps;
    stats.listeners = hmlenu(world->rules) - stats.systems;
    for (size_t i = 0; i < shlenu(world->candidates); i++) {
        const Candidates *candidates = world->candidates[i].value;
        stats.match_bytes += candidates->bytes +
                             arrlenu(candidates->routes) *
                                 (sizeof(Route) + 2 * (size_t)candidates->words * sizeof(uint64_t));
    }
    for (size_t id = 1; id < arrlenu(world->kinds); id++) {
        const Queue *queue = &world->kinds[id]->queue;
        stats.queue_bytes += queue->capacity * queue->writer.size + queue->outside_bytes;
    }
    return stats;
}
