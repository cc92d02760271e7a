// Writes a save one entry at a time, each on its own line.
#include "addons/json/format.h"
#include "addons/json/keeping/keeper.h"
#include "addons/json/replace.h"

#include <inttypes.h>

typedef struct Saving {
    Codec job;
    const char *path;
    Replacement out;
    Keeper *keeper;
    char *text;       // of one entry
    evecs_id *ids;    // of one entity's components
    json_t *left_out; // the names of components that have no form to be saved in
    json_t *queues;   // by name, the id of each that has anything to save, or 0 if it is shelved
    uint64_t written;
    size_t entries; // in the list being written
} Saving;

static void write_bytes(Saving *save, const char *bytes, size_t size) {
    if (save->job.status) return;
    save->written += size;
    if (save->written > EVECS_MAX_SAVE)
        evecs__json_fail(&save->job, EVECS_LIMIT, "it would be larger than %" PRIu64 " bytes",
                         EVECS_MAX_SAVE);
    else if (fwrite(bytes, 1, size, save->out.file) != size) evecs__replace_fail(&save->job);
}

static void write_text(Saving *save, const char *text) { write_bytes(save, text, strlen(text)); }

// Steals `json`.
static void write_value(Saving *save, json_t *json) {
    arrclear(save->text);
    evecs__json_append(&save->text, evecs__json_made(json));
    json_decref(json);
    if (arrlenu(save->text) > EVECS_MAX_SAVE_ENTRY)
        evecs__json_fail(&save->job, EVECS_LIMIT, "it takes more than %" PRIu64 " bytes",
                         EVECS_MAX_SAVE_ENTRY);
    write_bytes(save, save->text, arrlenu(save->text));
}

static void begin_section(Saving *save, const char *key) {
    write_text(save, save->written ? ",\n" : "{\n");
    write_value(save, json_string(key));
    write_text(save, ": ");
}

static void write_section(Saving *save, const char *key, json_t *json) {
    begin_section(save, key);
    write_value(save, json);
}

static void begin_list(Saving *save, Section section) {
    begin_section(save, section_keys[section]);
    write_text(save, "[");
    save->entries = 0;
}

static void write_entry(Saving *save, json_t *json) {
    write_text(save, save->entries++ ? ",\n  " : "\n  ");
    write_value(save, json);
}

static void end_list(Saving *save) { write_text(save, save->entries ? "\n]" : "]"); }

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

// An stb_ds array. Sorted, since the order in which things came about must not show.
static const char **sorted_keys(json_t *object) {
    const char **keys = NULL, *key;
    json_t *value;
    json_object_foreach(object, key, value) arrput(keys, key);
    if (keys) qsort((void *)keys, arrlenu(keys), sizeof *keys, by_text);
    return keys;
}

// Adds the members of `from`, which it steals, in that order.
static json_t *add_sorted(json_t *to, json_t *from) {
    const char **keys = sorted_keys(from);
    for (size_t i = 0; i < arrlenu(keys); i++)
        evecs__json_put(to, keys[i], json_incref(json_object_get(from, keys[i])));
    arrfree(keys);
    json_decref(from);
    return to;
}

static void write_mod(Saving *save, const char *name, const char *version) {
    const json_t *record = json_object_get(save->keeper->mods, name);
    write_entry(save, PACK("{s:o, s:o, s:s*}", "name", evecs__json_from_string(name), "version",
                           evecs__json_from_string(version ? version : text_in(record, "version")),
                           "migrated", text_in(record, "migrated")));
}

static void write_mods(Saving *save) {
    begin_list(save, MODS);
    evecs_mod_info mod;
    for (size_t i = 0; (mod = evecs_mod_at(save->job.world, i)).name; i++)
        write_mod(save, mod.name, mod.version);
    const char **names = sorted_keys(save->keeper->mods);
    for (size_t i = 0; i < arrlenu(names); i++)
        if (!evecs_mod_named(save->job.world, names[i]).name) write_mod(save, names[i], NULL);
    arrfree(names);
    end_list(save);
}

static void note_queue(const evecs_queue_state *queue, void *user) {
    Saving *save = user;
    const evecs_component_info *info = evecs_component_of(save->job.world, queue->component);
    if (!info || info->transient) return;
    if (is_described(info))
        evecs__json_put(save->queues, info->full_name, json_integer((json_int_t)info->id));
    else if (queue->count) evecs__json_put(save->left_out, info->name, json_true());
}

// What was set aside for values that have gone goes too.
static void tidy_shelves(Saving *save) {
    const Keeper *keeper = save->keeper;
    for (evecs_id id = 1; id < arrlenu(keeper->by_id); id++) {
        Shelf *shelf = keeper->by_id[id];
        for (size_t i = shelf && id != shelf->holder ? hmlenu(shelf->aside) : 0; i--;) {
            evecs_id entity = shelf->aside[i].key;
            if (evecs_component_of(keeper->world, id) && evecs_has(keeper->world, entity, id))
                continue;
            free(shelf->aside[i].value);
            (void)hmdel(shelf->aside, entity);
        }
    }
    for (size_t i = 0; i < shlenu(keeper->shelves); i++) {
        const Shelf *shelf = keeper->shelves[i].value;
        if ((shelf->queue.events || shelf->queue.readers) &&
            !json_object_get(save->queues, shelf->name))
            evecs__json_put(save->queues, shelf->name, json_integer(0));
    }
}

static json_t *shapes_in_use(const Saving *save) {
    const Keeper *keeper = save->keeper;
    json_t *shapes = json_object(), *shape;
    for (evecs_id id = 1; id <= evecs_last_component(keeper->world); id++) {
        const evecs_component_info *info = evecs_component_of(keeper->world, id);
        if (!info || info->transient || !strchr(info->full_name, ':')) continue;
        json_t *own = json_object();
        evecs__add_shape(keeper, own, info);
        if (json_object_size(json_object_get(own, info->full_name)) &&
            (json_integer_value(json_object_get(save->queues, info->full_name)) ||
             evecs__count_values(keeper->world, id)))
            json_object_update(shapes, own);
        json_decref(own);
    }
    const char *name;
    void *next;
    json_object_foreach_safe(shapes, next, name, shape) {
        if (!json_object_size(shape)) json_object_del(shapes, name);
    }
    if (evecs__has_bare_names(keeper)) {
        char *sorted = json_dumps(keeper->format_1, JSON_SORT_KEYS);
        if (sorted) evecs__json_put(shapes, FORMAT_1_KEY, evecs__json_parse(sorted));
        free(sorted);
    }
    return add_sorted(json_object(), shapes);
}

// The host's own stop the save, since the host can mend them. A mod's must not cost the rest.
static void add_live_values(Saving *save, evecs_id entity, json_t *components) {
    Codec *job = &save->job;
    evecs__json_list_ids(&save->ids, evecs_components_of, job->world, entity);
    for (size_t i = 0; i < arrlenu(save->ids) && !job->status; i++) {
        const evecs_component_info *info = evecs_component_of(job->world, save->ids[i]);
        Shelf *shelf = evecs__shelf_by_id(save->keeper, info->id);
        if (info->transient) continue;
        if (!is_described(info) && !is_host(info->mod))
            evecs__json_put(save->left_out, info->name, json_true());
        else
            evecs__json_put(components, info->full_name,
                            evecs__encode_with_aside(job, info,
                                                     evecs_get(job->world, entity, info->id),
                                                     shelf ? &shelf->aside : NULL, entity));
    }
}

// A link goes with its target, whose id a load could not tell from a damaged one.
static json_t *shelved_value(const evecs_world *world, const char *text) {
    json_t *value = evecs__json_parse(text);
    const char *id = json_string_value(unwrapped(value));
    evecs_id to;
    if (!id || !read_digits(id, &to) || evecs_alive(world, to)) return value;
    json_decref(value);
    return json_null();
}

// Returns those whose name a live value has, or NULL.
static json_t *add_shelved_values(Saving *save, evecs_id entity, json_t *components) {
    const evecs_world *world = save->job.world;
    evecs__json_list_ids(&save->ids, evecs_kept_components_of, world, entity);
    if (!arrlenu(save->ids)) return NULL;
    json_t *shelved = json_object(), *hidden = NULL;
    for (size_t i = 0; i < arrlenu(save->ids); i++) {
        const char *name = evecs__shelf_by_id(save->keeper, save->ids[i])->name;
        bool clashes = json_object_get(components, name);
        if (clashes && !hidden) hidden = json_object();
        evecs__json_put(
            clashes ? hidden : shelved, name,
            shelved_value(world, LOAD(const char *, evecs_get(world, entity, save->ids[i]))));
    }
    add_sorted(components, shelved);
    return hidden ? add_sorted(json_object(), hidden) : NULL;
}

static void write_entity(Saving *save, evecs_id entity) {
    Codec *job = &save->job;
    json_t *components = json_object();
    add_live_values(save, entity, components);
    if (job->status) evecs__json_within(job, ": ");
    json_t *hidden = save->keeper->by_id ? add_shelved_values(save, entity, components) : NULL;
    json_t *json = evecs__json_from_whole_entity(job->world, entity, components);
    if (hidden) evecs__json_put(json, "kept", hidden);
    write_entry(save, json);
    if (job->status && job->status != EVECS_IO)
        evecs__json_within_entity(job, entity, evecs_name(job->world, entity));
}

static void write_events(const evecs_queue_state *queue, void *user) {
    Saving *save = user;
    const evecs_component_info *info = evecs_component_of(save->job.world, queue->component);
    Shelf *shelf = evecs__shelf_by_id(save->keeper, info->id);
    for (size_t i = 0; i < queue->count && !save->job.status; i++) {
        const char *item = info->size ? (const char *)queue->items + i * info->size : NULL;
        json_t *value = evecs__encode_with_aside(
            &save->job, info, item, shelf ? &shelf->aside_in_queue : NULL, queue->first + i);
        if (save->job.status) evecs__json_within(&save->job, ": a queued ");
        write_entry(save, PACK("{s:o}", info->full_name, value));
    }
}

static void add_readers(json_t *readers, const evecs_read_position *positions, size_t count) {
    for (size_t i = 0; i < count; i++) {
        json_t *unread = evecs__json_from_integer(EVECS_U64, &positions[i].unread);
        evecs__json_put(readers, positions[i].system,
                        positions[i].unasked ? PACK("[o]", unread) : unread);
    }
}

static void collect_readers(const evecs_queue_state *queue, void *readers) {
    add_readers(readers, queue->positions, queue->position_count);
}

static void write_queue(Saving *save, Section section, const char *name) {
    evecs_id live = (evecs_id)json_integer_value(json_object_get(save->queues, name));
    const KeptQueue *kept = &evecs__shelf(save->keeper, name)->queue;
    if (section == EVENTS) {
        for (size_t i = 0; i < arrlenu(kept->events); i++)
            write_entry(save, PACK("{s:o}", name, evecs__json_parse(kept->events[i])));
        if (live) evecs_queues_take(save->job.world, live, write_events, save);
        return;
    }
    json_t *readers = json_object();
    add_readers(readers, kept->readers, arrlenu(kept->readers));
    if (live) evecs_queues_take(save->job.world, live, collect_readers, readers);
    if (json_object_size(readers))
        write_entry(save, PACK("{s:o}", name, add_sorted(json_object(), readers)));
    else json_decref(readers);
}

static void write_queues(Saving *save) {
    const char **names = sorted_keys(save->queues);
    for (Section section = EVENTS; names && section <= READERS; section++) {
        begin_list(save, section);
        for (size_t i = 0; i < arrlenu(names); i++) write_queue(save, section, names[i]);
        end_list(save);
    }
    arrfree(names);
}

static void write_other_sections(Saving *save) {
    const Keeper *keeper = save->keeper;
    json_t *sections = json_object();
    json_object_update(sections, keeper->other_sections);
    for (const evecs_save_section *each = keeper->sections;
         each < keeper->sections + arrlen(keeper->sections); each++)
        json_object_set_new(sections, each->key, each->save(keeper->world, each->user));
    const char **keys = sorted_keys(sections);
    for (size_t i = 0; i < arrlenu(keys); i++)
        write_section(save, keys[i], json_incref(json_object_get(sections, keys[i])));
    arrfree(keys);
    json_decref(sections);
}

static void write_snapshot(const evecs_snapshot *snapshot, void *user) {
    Saving *save = user;
    if (!evecs__replace_begin(&save->out, &save->job, save->path)) return;
    evecs_queues_take(save->job.world, 0, note_queue, save);
    tidy_shelves(save);

    write_section(save, section_keys[FORMAT], json_integer(EVECS_SAVE_FORMAT));
    write_section(save, section_keys[TICK], evecs__json_from_integer(EVECS_U64, &snapshot->tick));
    write_mods(save);

    begin_list(save, SETUPS);
    for (size_t i = 0; i < snapshot->setup_count; i++)
        write_entry(save, evecs__json_from_string(snapshot->setups[i]));
    end_list(save);

    write_section(save, section_keys[SHAPES], shapes_in_use(save));

    begin_list(save, ENTITIES);
    for (size_t i = 0; i < snapshot->entity_count && !save->job.status; i++)
        write_entity(save, snapshot->entities[i]);
    end_list(save);

    begin_list(save, FREE);
    for (size_t i = 0; i < snapshot->free_count && !save->job.status; i++)
        write_entry(save, evecs_json_id(snapshot->free_ids[i]));
    end_list(save);

    write_queues(save);
    write_other_sections(save);
    write_text(save, "\n}\n");
}

evecs_status evecs_save(evecs_world *world, const char *path) {
    Saving save = {.job = {.world = world, .for_save = true},
                   .path = path ? path : "",
                   .keeper = evecs_in_callback(world) ? NULL : evecs__keeper(world),
                   .left_out = json_object(),
                   .queues = json_object()};
    evecs_status refusal = evecs_snapshot_take(world, write_snapshot, &save);
    if (!refusal) evecs__replace_end(&save.out, &save.job);
    const char *name;
    json_t *unused;
    json_object_foreach(save.job.status ? NULL : save.left_out, name, unused)
        evecs_report(world, EVECS_WARNING,
                     "%s is not saved, since it has data but no members; declare them, or mark it "
                     "plain or transient",
                     name);
    arrfree(save.text);
    arrfree(save.ids);
    json_decref(save.left_out);
    json_decref(save.queues);
    if (save.job.status) evecs__json_within(&save.job, "cannot save %s", save.path);
    return refusal ? refusal : evecs__json_finish(&save.job);
}
