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
    json_t *absent = json_copy(save->keeper->mods);
    for (size_t i = 0; i < save->snapshot->mod_count; i++) {
        const evecs_mod_info *mod = &save->snapshot->mods[i];
        write_mod(save, mod->name, mod->version);
        json_object_del(absent, mod->name);
    }
    const char **names = evecs__json_sorted_keys(absent);
    for (size_t i = 0; i < arrlenu(names); i++) write_mod(save, names[i], NULL);
    arrfree(names);
    json_decref(absent);
    evecs__end_list(save);
}

// By id, those that have any values or queued events to save.
static const evecs_component_info **components_in_use(const Saving *save) {
    const evecs_snapshot *snapshot = save->snapshot;
    const evecs_component_info **used = NULL;
    for (size_t i = 0; i < snapshot->table_count; i++) {
        for (size_t k = 0; k < snapshot->tables[i].column_count; k++) {
            evecs_id id = snapshot->tables[i].columns[k].info->id;
            arrreach(used, id);
            used[id] = evecs_copy_component_of(snapshot->copy, id);
        }
    }
    for (size_t i = 0; i < snapshot->queue_count; i++) {
        const evecs_component_info *info =
            evecs_copy_component_of(snapshot->copy, snapshot->queues[i].component);
        if (!info || !is_described(info)) continue;
        arrreach(used, info->id);
        used[info->id] = info;
    }
    return used;
}

static json_t *shapes_in_use(const Saving *save) {
    const Keeper *keeper = save->keeper;
    json_t *shapes = json_object(), *shape;
    const evecs_component_info **used = components_in_use(save);
    for (size_t id = 1; id < arrlenu(used); id++) {
        if (!used[id] || used[id]->transient || is_built_in(id)) continue;
        json_t *own = json_object();
        evecs__add_shape(keeper, own, used[id]);
        if (json_object_size(json_object_get(own, used[id]->full_name)))
            json_object_update(shapes, own);
        json_decref(own);
    }
    arrfree(used);
    const char *name;
    void *next;
    json_object_foreach_safe(shapes, next, name, shape) {
        if (!json_object_size(shape)) json_object_del(shapes, name);
    }
    if (save->needs_format_1)
        evecs__json_put(shapes, FORMAT_1_KEY, evecs__json_sorted(keeper->format_1));
    return evecs__sorted(shapes);
}

static void write_other_sections(Saving *save) {
    const char **keys = evecs__json_sorted_keys(save->sections);
    for (size_t i = 0; i < arrlenu(keys); i++)
        evecs__write_lent_section(save, keys[i], json_object_get(save->sections, keys[i]));
    arrfree(keys);
}

void evecs__write_save(Saving *save, const evecs_snapshot *snapshot) {
    if (save->path && !evecs__replace_begin(&save->out, &save->job, save->path)) return;
    save->snapshot = snapshot;
    save->job.copy = snapshot->copy;
    evecs__find_queues(save);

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
    for (size_t i = 0; i < snapshot->table_count; i++)
        evecs__write_table(save, &snapshot->tables[i]);
    evecs__end_list(save);

    evecs__begin_list(save, FREE);
    for (size_t i = 0; i < snapshot->free_count && !save->job.status; i++)
        evecs__write_entry(save, evecs_json_id(snapshot->free_ids[i]));
    evecs__end_list(save);

    evecs__write_queues(save);
    evecs__write_seen(save);
    write_other_sections(save);
    evecs__write_text(save, "\n}\n");
}
