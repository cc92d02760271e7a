// Puts a save that has been read and checked in the place of the world.
#include "addons/json/loading/load.h"

typedef struct Restoring {
    Load *load;
    size_t mods;     // that were running
    uint32_t caught; // until the snapshot is accepted
    bool accepted;
} Restoring;

static size_t count_mods(const evecs_world *world) {
    size_t count = 0;
    while (evecs_mod_at(world, count).name) count++;
    return count;
}

static bool accept(evecs_world *world, void *user) {
    Restoring *restoring = user;
    Load *load = restoring->load;
    Keeper *keeper = load->keeper;
    evecs_catch_end(world, restoring->caught);
    restoring->accepted = true;
    evecs__keeper_empty(keeper);
    keeper->mods = json_deep_copy(load->mods);
    keeper->saved_mods = json_incref(load->mods);
    keeper->other_sections = json_incref(load->other_sections);
    // With no record of who has taken a copy, each load would hand out another.
    json_t *format_1 = json_object_get(load->shapes, FORMAT_1_KEY);
    keeper->format_1 = json_is_object(json_object_get(format_1, "taken"))
                           ? json_incref(format_1)
                           : evecs__begin_format_1(world, load->mods, load->format == 1);
    bool restart = false;
    for (size_t i = 0; i < arrlenu(keeper->sections); i++) {
        const evecs_save_section *section = &keeper->sections[i];
        restart |= section->restore(world, json_object_get(load->other_sections, section->key),
                                    section->user);
        json_object_del(keeper->other_sections, section->key);
    }
    return restart;
}

// Whether the restart has left all that the decoded values rely on.
static bool decoding_holds(const Restoring *restoring) {
    const Load *load = restoring->load;
    for (size_t i = 0; i < shlenu(load->stored); i++) {
        const Stored *stored = load->stored[i].value;
        const evecs_component_info *now = evecs_component_of(load->job.world, stored->info.id);
        if (stored->direct &&
            (!now || now->type != stored->info.type || now->size != stored->info.size))
            return false;
    }
    return count_mods(load->job.world) == restoring->mods;
}

static void shelve_decoded(Load *load) {
    Stored **by_id = NULL;
    for (size_t i = 0; i < shlenu(load->stored); i++) {
        Stored *stored = load->stored[i].value;
        arrreach(by_id, stored->info.id);
        if (stored->direct && !is_built_in(stored->info.id)) by_id[stored->info.id] = stored;
    }
    for (size_t i = 0, at = 0; by_id && i < arrlenu(load->records); i++) {
        for (; at < load->records[i].values_end; at++) {
            evecs_value *value = &load->values[at];
            Stored *stored = by_id[value->component];
            if (!stored) continue;
            json_t *json =
                evecs__json_from_component(&load->values_job, &stored->info, value->data);
            arrput(stored->shelved,
                   ((Kept){load->ids[i], evecs__text_to_shelve(load, stored, json)}));
            json_decref(json);
            value->component = 0;
        }
    }
    arrfree(by_id);
}

static void stock_shelf(Keeper *keeper, Stored *stored) {
    if (!stored->shelved && !stored->queue.events && !stored->queue.readers) return;
    Shelf *shelf = evecs__shelf(keeper, stored->name);
    for (size_t i = 0; i < arrlenu(stored->shelved); i++)
        evecs__shelve(keeper, shelf, stored->shelved[i].key, stored->shelved[i].value);
    shelf->queue = stored->queue;
    stored->queue = (KeptQueue){0};
    shelf->stocked = true;
    shelf->unreported = stored->unreported;
}

static void fill(evecs_world *world, void *user) {
    const Restoring *restoring = user;
    Load *load = restoring->load;
    if (!decoding_holds(restoring)) shelve_decoded(load);
    for (size_t i = 0, at = 0; i < arrlenu(load->records); i++) {
        if (load->records[i].name) evecs_set_name(world, load->ids[i], load->records[i].name);
        for (; at < load->records[i].values_end; at++) {
            evecs_value value = load->values[at];
            if (value.component == EVECS_SCHEDULED)
                evecs_scheduled_put(world, load->ids[i], value.data, load->records[i].order);
            else if (value.component) evecs_set(world, load->ids[i], value.component, value.data);
        }
    }
    for (size_t i = 0; i < shlenu(load->stored); i++)
        stock_shelf(load->keeper, load->stored[i].value);
    load->keeper->waiting = json_object();
    evecs_mod_info mod;
    for (size_t i = 0; (mod = evecs_mod_at(world, i)).name; i++)
        evecs__json_put(load->keeper->waiting, mod.name, json_true());
}

static void filled(evecs_world *world, void *restoring) {
    (void)world;
    evecs__put_seen(((const Restoring *)restoring)->load);
}

// Each shelf takes a component's id, so room for them all has to be certain beforehand.
static bool check_room(Load *load) {
    size_t needed = (size_t)evecs_last_component(load->job.world);
    for (size_t i = 0; i < shlenu(load->stored); i++) {
        const Shelf *shelf = shget(load->keeper->shelves, load->stored[i].key);
        needed += load->stored[i].value->shelved && !(shelf && shelf->holder);
    }
    if (needed <= EVECS_MAX_COMPONENTS) return true;
    evecs__json_fail(&load->job, EVECS_LIMIT,
                     "a world holds at most %d components, kept ones included",
                     EVECS_MAX_COMPONENTS);
    return evecs__json_within(&load->job, "%s", load->in.path);
}

static void restore(Load *load, bool again) {
    evecs_world *world = load->job.world;
    evecs_snapshot snapshot = {.tick = load->tick,
                               .entities = load->ids,
                               .entity_count = arrlenu(load->ids),
                               .free_ids = load->free_ids,
                               .free_count = arrlenu(load->free_ids),
                               .setups = load->setups,
                               .setup_count = arrlenu(load->setups),
                               .accepted = accept,
                               .filled = filled,
                               .again = again};
    Restoring restoring = {load, count_mods(world), evecs_catch_begin(world), false};
    evecs_status status = evecs_snapshot_restore(world, &snapshot, fill, &restoring);
    if (!restoring.accepted) {
        evecs_catch_end(world, restoring.caught);
        evecs__json_fail(&load->job, status, "%s", evecs_last_error(world).message);
        evecs__json_within(&load->job, "%s", load->in.path);
        return;
    }
    json_decref(load->keeper->waiting);
    load->keeper->waiting = NULL;
    evecs__report_orphans(load->keeper);
}

static void free_load(Load *load) {
    evecs__reader_close(&load->in);
    for (size_t i = 0; i < shlenu(load->stored); i++) {
        evecs__free_values(load->stored[i].value->shelved);
        evecs__free_queue(&load->stored[i].value->queue);
        evecs_free(load->stored[i].value);
    }
    shfree(load->stored);
    json_decref(load->mods);
    json_decref(load->shapes);
    json_decref(load->other_sections);
    arrfree(load->setups);
    arrfree(load->ids);
    arrfree(load->free_ids);
    arrfree(load->records);
    arrfree(load->values);
    for (size_t i = 0; i < arrlenu(load->seen); i++) {
        arrfree(load->seen[i].entities);
        for (size_t k = 0; k < arrlenu(load->seen[i].texts); k++)
            evecs_free(load->seen[i].texts[k]);
        arrfree(load->seen[i].texts);
    }
    arrfree(load->seen);
    shfree(load->names);
    evecs__json_finish(&load->values_job);
    evecs_json_release(&load->pool);
}

// A file, or else text in memory.
typedef struct Source {
    bool in_memory;
    const char *path_or_text;
    size_t size;
} Source;

static bool open_source(Load *load, Source from) {
    return from.in_memory ? evecs__reader_open_text(&load->in, &load->job, from.path_or_text,
                                                    from.size, EVECS_MAX_SAVE, EVECS_MAX_SAVE_ENTRY)
                          : evecs__reader_open(&load->in, &load->job, from.path_or_text,
                                               EVECS_MAX_SAVE, EVECS_MAX_SAVE_ENTRY);
}

static evecs_status load_once(evecs_world *world, Source from, bool again, bool *is_file) {
    Load load = {.keeper = evecs__keeper(world),
                 .job = {.world = world, .pool = &load.pool, .for_save = true},
                 .mods = json_object(),
                 .shapes = json_object(),
                 .other_sections = json_object()};
    load.values_job = value_codec(load.keeper, &load.pool);
    load.values_job.counted_mods = load.mods;
    sh_new_strdup(load.stored);
    if (open_source(&load, from) && evecs__read_save(&load) && evecs__check_links(&load) &&
        check_room(&load))
        restore(&load, again);
    *is_file = load.in.is_file;
    free_load(&load);
    return evecs__json_finish(&load.job);
}

void evecs_follow_loads(evecs_world *world, bool (*follow)(evecs_world *world, bool again)) {
    evecs__keeper(world)->follow_load = follow;
}

// A mod that fails on its data has by then left its mark on others', so the load is done again
// without it.
static evecs_status load_from(evecs_world *world, Source from) {
    if (evecs_in_callback(world))
        return evecs_report(world, EVECS_NOT_NOW, "cannot load inside a callback");
    enum { MOST_PASSES = 8 };
    for (int pass = 1;; pass++) {
        size_t mods = count_mods(world);
        bool is_file;
        evecs_status status = load_once(world, from, pass > 1, &is_file);
        if (status) return status;
        bool changed = count_mods(world) < mods;
        const Keeper *keeper = evecs__keeper(world);
        changed |= keeper->follow_load && keeper->follow_load(world, pass > 1);
        if (!changed || !is_file || pass == MOST_PASSES) return EVECS_OK;
    }
}

evecs_status evecs_load(evecs_world *world, const char *path) {
    return load_from(world, (Source){false, path, 0});
}

evecs_status evecs_load_buffer(evecs_world *world, const char *text, size_t size) {
    return load_from(world, (Source){true, text, size});
}
