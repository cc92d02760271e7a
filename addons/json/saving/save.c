// The sections of a save, in order.
#include "addons/json/saving/saving.h"

static void write_mod(Saving *save, const char *name, const char *version) {
    const json_t *record = json_object_get(save->keeper->mods, name);
    evecs__write_entry(save,
                       PACK("{s:o, s:o, s:s*}", "name", evecs__json_from_string(name), "version",
                            evecs__json_from_string(version ? version : text_in(record, "version")),
                            "migrated", text_in(record, "migrated")));
}

static void write_mods(Saving *save) {
    evecs__begin_list(save, MODS);
    evecs_mod_info mod;
    for (size_t i = 0; (mod = evecs_mod_at(save->job.world, i)).name; i++)
        write_mod(save, mod.name, mod.version);
    const char **names = evecs__json_sorted_keys(save->keeper->mods);
    for (size_t i = 0; i < arrlenu(names); i++)
        if (!evecs_mod_named(save->job.world, names[i]).name) write_mod(save, names[i], NULL);
    arrfree(names);
    evecs__end_list(save);
}

// What was set aside for values that have gone goes too.
static void tidy_shelves(const Keeper *keeper) {
    for (size_t i = 0; i < shlenu(keeper->shelves); i++) {
        Shelf *shelf = keeper->shelves[i].value;
        for (size_t k = hmlenu(shelf->aside); k--;) {
            evecs_id entity = shelf->aside[k].key;
            if (evecs_component_of(keeper->world, shelf->live) &&
                evecs_has(keeper->world, entity, shelf->live))
                continue;
            evecs_free(shelf->aside[k].value);
            (void)hmdel(shelf->aside, entity);
        }
    }
}

static json_t *shapes_in_use(const Saving *save) {
    const Keeper *keeper = save->keeper;
    json_t *shapes = json_object(), *shape;
    for (evecs_id id = 1; id <= evecs_last_component(keeper->world); id++) {
        const evecs_component_info *info = evecs_component_of(keeper->world, id);
        if (!info || info->transient || info->lifecycle || is_built_in(id)) continue;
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
    if (evecs__needs_format_1(keeper)) {
        size_t size = json_dumpb(keeper->format_1, NULL, 0, JSON_SORT_KEYS);
        char *sorted = evecs_zalloc(size + 1);
        if (json_dumpb(keeper->format_1, sorted, size, JSON_SORT_KEYS))
            evecs__json_put(shapes, FORMAT_1_KEY, evecs__json_parse(sorted));
        evecs_free(sorted);
    }
    return evecs__sorted(shapes);
}

static void write_other_sections(Saving *save) {
    const Keeper *keeper = save->keeper;
    json_t *sections = json_object();
    json_object_update(sections, keeper->other_sections);
    for (const evecs_save_section *each = keeper->sections; each < arrend(keeper->sections); each++)
        json_object_set_new(sections, each->key, each->save(keeper->world, each->user));
    const char **keys = evecs__json_sorted_keys(sections);
    for (size_t i = 0; i < arrlenu(keys); i++)
        evecs__write_section(save, keys[i], json_incref(json_object_get(sections, keys[i])));
    arrfree(keys);
    json_decref(sections);
}

static void write_snapshot(const evecs_snapshot *snapshot, void *user) {
    Saving *save = user;
    if (!evecs__replace_begin(&save->out, &save->job, save->path)) return;
    evecs__find_queues(save);
    tidy_shelves(save->keeper);

    evecs__write_section(save, section_keys[FORMAT], json_integer(EVECS_SAVE_FORMAT));
    evecs__write_section(save, section_keys[TICK],
                         evecs__json_from_integer(EVECS_U64, &snapshot->tick));
    write_mods(save);

    evecs__begin_list(save, SETUPS);
    for (size_t i = 0; i < snapshot->setup_count; i++)
        evecs__write_entry(save, evecs__json_from_string(snapshot->setups[i]));
    evecs__end_list(save);

    evecs__write_section(save, section_keys[SHAPES], shapes_in_use(save));

    evecs__begin_list(save, ENTITIES);
    for (size_t i = 0; i < snapshot->entity_count && !save->job.status; i++)
        evecs__write_entity(save, snapshot->entities[i]);
    evecs__end_list(save);

    evecs__begin_list(save, FREE);
    for (size_t i = 0; i < snapshot->free_count && !save->job.status; i++)
        evecs__write_entry(save, evecs_json_id(snapshot->free_ids[i]));
    evecs__end_list(save);

    evecs__write_queues(save);
    write_other_sections(save);
    evecs__write_text(save, "\n}\n");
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
    for (size_t i = 0; i < arrlenu(save.keys); i++) evecs_free(save.keys[i]);
    arrfree(save.keys);
    json_decref(save.left_out);
    json_decref(save.queues);
    if (save.job.status) evecs__json_within(&save.job, "cannot save %s", save.path);
    return refusal ? refusal : evecs__json_finish(&save.job);
}
