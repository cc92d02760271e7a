// Finds the values that a change of mods concerns, live or shelved, and makes batches of them.
#include "addons/json/keeping/keeper.h"

typedef struct IdSet {
    uint64_t key;
} IdSet;

typedef struct Gathering {
    Keeper *keeper;
    const Migration *migrations; // of the mod that starts
    bool migrating;              // some are due by its version
    IdSet *outgoing, *migrated;  // components
    IdSet *declared;             // by a mod that is migrating, whoever owns them
    IdSet *lost;                 // ids that will mean nothing, or something else
    Codec job;
    Shapes shapes;

    // For the component at hand.
    const evecs_component_info *info;
    Batch batch;
    bool takes_all, takes_aside;
} Gathering;

static void add_id(IdSet **set, evecs_id id) { hmputs(*set, (IdSet){id}); }

// Whether a member, at any depth, is one of those components, or with no set is an id.
static bool holds(const evecs_type *type, const IdSet *components, IdSet **seen) {
    while (type->item) type = type->item;
    if (type->kind != EVECS_STRUCT) return !components && type->kind == EVECS_ENTITY;
    if (hmfind(components, type->component) >= 0) return true;
    if (type->depth > 1 && hmfind(*seen, type->component) >= 0) return false;
    if (type->depth > 1) add_id(seen, type->component);
    for (uint32_t i = 0; i < type->count; i++)
        if (holds(type->members[i].type, components, seen)) return true;
    return false;
}

static bool type_holds(const evecs_type *type, const IdSet *components) {
    IdSet *seen = NULL;
    bool found = type && holds(type, components, &seen);
    hmfree(seen);
    return found;
}

static bool refers_to(const evecs_type *type, const void *value, const IdSet *ids) {
    if (type->kind == EVECS_ENTITY) {
        evecs_id id = LOAD(evecs_id, value);
        return evecs_range_of(id) != EVECS_ENTITY_ID && hmfind(ids, id) >= 0;
    }
    for (uint32_t i = 0, count = evecs_part_count(type, value); i < count; i++) {
        evecs_part part = evecs_part_at(type, value, i);
        if (refers_to(part.type, part.value, ids)) return true;
    }
    return false;
}

static bool is_wanted(const Gathering *all, const void *value, const Kept *aside, uint64_t key) {
    return all->takes_all || (all->takes_aside && hmfind(aside, key) >= 0) ||
           (all->lost && all->info->encoded) ||
           (all->lost && all->info->type && value && refers_to(all->info->type, value, all->lost));
}

static char *text_of(Gathering *all, const void *value, Kept **aside, uint64_t key) {
    if (!is_described(all->info)) return evecs_strdup("{}");
    json_t *json = evecs__encode_with_aside(&all->job, all->info, value, aside, key);
    all->job.status = EVECS_OK;
    return evecs__tagged_text(&all->job, all->shapes, all->info->full_name, json);
}

static void take_value(evecs_id entity, const void *value, void *user) {
    Gathering *all = user;
    Shelf *shelf = all->batch.shelf;
    if (is_wanted(all, value, shelf->aside, entity))
        arrput(all->batch.values, ((Kept){entity, text_of(all, value, &shelf->aside, entity)}));
}

static void take_queue(const evecs_queue_state *queue, void *user) {
    Gathering *all = user;
    Batch *batch = &all->batch;
    const char *items = queue->items;
    size_t size = all->info->size;
    batch->has_queue = all->takes_all;
    for (size_t i = 0; i < queue->count && !batch->has_queue; i++)
        batch->has_queue = is_wanted(all, size ? items + i * size : NULL,
                                     batch->shelf->aside_in_queue, queue->first + i);
    for (size_t i = 0; batch->has_queue && i < queue->count; i++)
        arrput(batch->queue.events, text_of(all, size ? items + i * size : NULL,
                                            &batch->shelf->aside_in_queue, queue->first + i));
    for (size_t i = 0; batch->has_queue && i < queue->position_count; i++)
        evecs__keep_reader(&batch->queue, queue->positions[i]);
}

static void take_live(Gathering *all, const evecs_component_info *info, Batch batch) {
    Keeper *keeper = all->keeper;
    // With no members to go by, its values lie dormant with it.
    if (!is_described(info) && !info->transient) return;
    all->info = info;
    all->batch = batch;
    all->batch.live = info->id;
    all->batch.shelf = evecs__shelf(keeper, info->full_name);
    all->batch.transient = info->transient;
    evecs__add_shape(keeper, all->shapes.by_name, info);
    evecs_each_value(keeper->world, info->id, take_value, all);
    evecs_queues_take(keeper->world, info->id, take_queue, all);
    if (all->batch.values || all->batch.has_queue) arrput(keeper->batches, all->batch);
}

static bool is_own(const Gathering *all, const evecs_component_info *info) {
    return !strcmp(evecs__owner_of(all->keeper, info).text, all->keeper->starting);
}

static void consider(Gathering *all, const evecs_component_info *info) {
    if (!info || info->lifecycle || hmfind(all->outgoing, info->id) >= 0) return;
    // Its own mod is about to restart or to stop, and has no layout for them until then.
    bool stale = all->outgoing && type_holds(evecs_flat_type_of(info), all->outgoing);
    bool migrated = all->migrated && (hmfind(all->migrated, info->id) >= 0 ||
                                      type_holds(evecs_flat_type_of(info), all->migrated));
    const Shelf *shelf = evecs__shelf_by_id(all->keeper, info->id);
    all->takes_all = stale || (all->migrating && migrated) || hmfind(all->declared, info->id) >= 0;
    all->takes_aside = shelf && (hmlenu(shelf->aside) || hmlenu(shelf->aside_in_queue)) &&
                       (migrated || shelf->awaits_route || is_own(all, info));
    if (all->takes_all || all->takes_aside ||
        (all->lost && type_holds(evecs_flat_type_of(info), NULL)))
        take_live(all, info, (Batch){.shelved = stale});
}

// Two values on their way under one name could need one place, so the game's newer one wins.
static Kept *without_overruled(const Keeper *keeper, const Shelf *shelf, Kept *values) {
    evecs_id live = 0;
    for (size_t i = 0; i < arrlenu(keeper->batches); i++)
        if (keeper->batches[i].shelf == shelf) live = keeper->batches[i].live;
    size_t count = 0;
    for (size_t i = 0; i < arrlenu(values); i++) {
        if (live && evecs_has(keeper->world, values[i].key, live)) evecs_free(values[i].value);
        else values[count++] = values[i];
    }
    arrtrim(values, count);
    return values;
}

static void take_shelved(Gathering *all, Shelf *shelf) {
    Keeper *keeper = all->keeper;
    evecs_heir heir = evecs_heir_of(keeper->world, shelf->name, 0);
    bool due =
        heir.id && evecs__has_started(keeper, heir.mod) &&
        (shelf->tried != heir.id || shelf->awaits_route || !strcmp(heir.mod, keeper->starting));
    // The mod's components may be members of whatever is kept.
    if (!due && !(all->migrating && all->migrated)) return;
    Batch batch = {.shelf = shelf,
                   .shelved = !due,
                   .has_queue = shelf->queue.events || shelf->queue.readers,
                   .values =
                       without_overruled(keeper, shelf, evecs__shelved_values(keeper, shelf))};
    evecs__append_queue(&batch.queue, &shelf->queue);
    arrput(keeper->batches, batch);
}

static void list_ids(Gathering *all, const evecs_handover *change) {
    for (size_t i = 0; i < change->outgoing_count; i++) {
        add_id(&all->outgoing, change->outgoing[i].id);
        add_id(&all->lost, change->outgoing[i].id);
    }
    for (size_t i = 0; all->lost && i < change->component_count; i++)
        (void)hmdel(all->lost, change->components[i]);
    for (size_t i = 0; i < change->lost_prefab_count; i++)
        add_id(&all->lost, change->lost_prefabs[i]);
    for (size_t i = 0; all->migrating && i < change->component_count; i++)
        add_id(&all->declared, change->components[i]);
    if (!hmlenu(all->lost)) hmfree(all->lost);
    for (size_t i = 0; i < arrlenu(all->migrations); i++)
        if (all->migrations[i].desc.component)
            add_id(&all->migrated, all->migrations[i].desc.component);
}

void evecs__gather(Keeper *keeper, const evecs_handover *change, bool migrating) {
    evecs_world *world = keeper->world;
    Gathering all = {.keeper = keeper,
                     .migrations = evecs__migrations_of(world, change->mod),
                     .migrating = migrating,
                     .job = value_codec(keeper, NULL),
                     .shapes = {json_object(), keeper->mods},
                     .takes_all = true};
    list_ids(&all, change);
    for (size_t i = 0; i < change->outgoing_count; i++)
        take_live(&all, &change->outgoing[i], (Batch){.outgoing = true});
    bool anywhere = all.outgoing || all.lost || migrating;
    evecs_id last = anywhere ? evecs_last_component(world) : arrlenu(keeper->by_id);
    for (evecs_id id = 1; id <= last; id++)
        if (anywhere || evecs__shelf_by_id(keeper, id))
            consider(&all, evecs_component_of(world, id));
    for (size_t i = 0, count = shlenu(keeper->shelves); i < count; i++) {
        Shelf *shelf = keeper->shelves[i].value;
        if (shelf->stocked && !is_bare(world, shelf->name)) take_shelved(&all, shelf);
        else if (shelf->stocked) evecs__gather_copies(keeper, shelf);
    }
    hmfree(all.outgoing);
    hmfree(all.migrated);
    hmfree(all.declared);
    hmfree(all.lost);
    json_decref(all.shapes.by_name);
    evecs__json_finish(&all.job);
}
