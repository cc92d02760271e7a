// One entity's entry: its live values, and then those that are shelved for it.
#include "addons/json/saving/saving.h"

static void append(Saving *save, const char *text) {
    size_t length = strlen(text);
    memcpy(arraddnptr(save->text, length), text, length);
}

static void append_key(Saving *save, evecs_id component, const char *name) {
    arrreach(save->keys, component);
    if (!save->keys[component]) {
        json_t *key = evecs_json_text(name);
        save->keys[component] = evecs_json_dump(key);
        json_decref(key);
    }
    if (arrlast(save->text) != '{') arrput(save->text, ',');
    append(save, save->keys[component]);
    arrput(save->text, ':');
}

// The host's own stop the save, since the host can mend them. A mod's must not cost the rest.
static void append_live(Saving *save, evecs_id entity, const evecs_component_info *info) {
    if (info->transient) return;
    if (!is_described(info) && !is_host(info->mod)) {
        evecs__json_put(save->left_out, info->name, json_true());
        return;
    }
    Shelf *shelf = evecs__shelf_by_id(save->keeper, info->id);
    append_key(save, info->id, info->full_name);
    evecs__append_value(save, evecs__encode_with_aside(&save->job, info,
                                                       evecs_get(save->job.world, entity, info->id),
                                                       shelf ? &shelf->aside : NULL, entity));
}

// A link goes with its target.
static bool is_broken_link(const evecs_world *world, const char *text) {
    static const char wrapper[] = "{\"" ID_KEY "\":";
    if (!strncmp(text, wrapper, strlen(wrapper))) text += strlen(wrapper);
    return text[0] == '"' && !evecs_alive(world, strtoull(text + 1, NULL, 10)) && text[1] >= '0' &&
           text[1] <= '9';
}

static bool is_hidden(const Saving *save, evecs_id entity, const Shelf *shelf) {
    const evecs_component_info *info = evecs_component_of(save->job.world, shelf->live);
    return info && evecs_has(save->job.world, entity, info->id);
}

static int by_name(const void *a, const void *b) {
    return strcmp((*(const Shelf *const *)a)->name, (*(const Shelf *const *)b)->name);
}

// One whose name a live value has goes under "kept".
static void append_shelved(Saving *save, evecs_id entity) {
    const evecs_world *world = save->job.world;
    evecs__json_list_ids(&save->ids, evecs_kept_components_of, world, entity);
    const Shelf **shelves = NULL;
    for (size_t i = 0; i < arrlenu(save->ids); i++)
        arrput(shelves, evecs__shelf_by_id(save->keeper, save->ids[i]));
    evecs_sort((void *)shelves, arrlenu(shelves), sizeof(Shelf *), by_name);
    for (size_t hidden = 0, left = arrlenu(shelves); left; hidden++) {
        if (hidden) append(save, "},\"kept\":{");
        for (size_t i = 0; i < arrlenu(shelves); i++) {
            if (is_hidden(save, entity, shelves[i]) != hidden) continue;
            const char *text = LOAD(const char *, evecs_get(world, entity, shelves[i]->holder));
            append_key(save, shelves[i]->holder, shelves[i]->name);
            append(save, is_broken_link(world, text) ? "null" : text);
            left--;
        }
    }
    arrfree(shelves);
}

void evecs__write_entity(Saving *save, evecs_id entity) {
    Codec *job = &save->job;
    const char *name = evecs_name(job->world, entity);
    append(save, "{\"id\":");
    evecs__append_value(save, evecs_json_id(entity));
    if (name) append(save, ",\"name\":");
    if (name) evecs__append_value(save, json_string(name));
    uint64_t order = evecs_scheduled_order(job->world, entity);
    if (order) append(save, ",\"order\":");
    if (order) evecs__append_value(save, json_integer((json_int_t)order));
    append(save, ",\"components\":{");
    evecs__json_list_ids(&save->ids, evecs_components_of, job->world, entity);
    for (size_t i = 0; i < arrlenu(save->ids) && !job->status; i++)
        append_live(save, entity, evecs_component_of(job->world, save->ids[i]));
    if (job->status) evecs__json_within(job, ": ");
    if (save->keeper->by_id) append_shelved(save, entity);
    append(save, "}}");
    evecs__write_entry(save, NULL);
    if (job->status && job->status != EVECS_IO) evecs__json_within_entity(job, entity, name);
}
