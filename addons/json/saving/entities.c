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
static void append_live(Saving *save, evecs_id entity, const evecs_shown_column *column,
                        size_t row) {
    const evecs_component_info *info = column->info;
    if (info->transient || column->kept || column->dormant) return;
    if (!is_described(info) && !is_host(info->mod)) {
        evecs__json_put(save->left_out, info->name, json_true());
        return;
    }
    Shelf *shelf = evecs__shelf_by_id(save->keeper, info->id);
    append_key(save, info->id, info->full_name);
    const char *value = info->size ? (const char *)column->values + row * info->size : NULL;
    evecs__append_value(save, evecs__encode_with_aside(&save->job, info, value,
                                                       shelf ? &shelf->aside : NULL, entity));
}

// A link goes with its target.
static bool is_broken_link(const evecs_copy *copy, const char *text) {
    static const char wrapper[] = "{\"" ID_KEY "\":";
    if (!strncmp(text, wrapper, strlen(wrapper))) text += strlen(wrapper);
    if (text[0] != '"' || text[1] < '0' || text[1] > '9') return false;
    evecs_id target = strtoull(text + 1, NULL, 10);
    return evecs_range_of(target) == EVECS_ENTITY_ID && !evecs_copy_alive(copy, target);
}

static int by_name_of_shelf(const void *a, const void *b) {
    return strcmp(((const Shelved *)a)->shelf->name, ((const Shelved *)b)->shelf->name);
}

static void list_shelved(Saving *save, const evecs_shown_table *table) {
    const evecs_shown_column *columns = table->columns, *end = columns + table->column_count;
    arrclear(save->shelved);
    for (const evecs_shown_column *column = columns; column < end; column++) {
        Shelved shelved = {evecs__shelf_by_id(save->keeper, column->info->id), column->values,
                           false};
        if (!column->kept || !shelved.shelf) continue;
        for (const evecs_shown_column *other = columns; other < end; other++)
            shelved.hidden |= other->info->id == shelved.shelf->live && !other->dormant;
        arrput(save->shelved, shelved);
    }
    evecs_sort(save->shelved, arrlenu(save->shelved), sizeof(Shelved), by_name_of_shelf);
}

// One whose name a live value has goes under "kept".
static void append_shelved(Saving *save, size_t row) {
    for (size_t hidden = 0, left = arrlenu(save->shelved); left; hidden++) {
        if (hidden) append(save, "},\"kept\":{");
        for (const Shelved *each = save->shelved; each < arrend(save->shelved); each++) {
            if (each->hidden != hidden) continue;
            const char *text = each->texts[row];
            append_key(save, each->shelf->holder, each->shelf->name);
            append(save, is_broken_link(save->job.copy, text) ? "null" : text);
            left--;
        }
    }
}

static void write_entity(Saving *save, const evecs_shown_table *table, size_t row) {
    Codec *job = &save->job;
    evecs_id entity = table->entities[row];
    const char *name = table->names ? table->names[row] : NULL;
    append(save, "{\"id\":");
    evecs__append_value(save, evecs_json_id(entity));
    if (name) append(save, ",\"name\":");
    if (name) evecs__append_value(save, json_string(name));
    if (table->orders) append(save, ",\"order\":");
    if (table->orders) evecs__append_value(save, json_integer((json_int_t)table->orders[row]));
    append(save, ",\"components\":{");
    for (size_t i = 0; i < table->column_count && !job->status; i++)
        append_live(save, entity, &table->columns[i], row);
    if (job->status) evecs__json_within(job, ": ");
    append_shelved(save, row);
    append(save, "}}");
    evecs__write_entry(save, NULL);
    if (job->status && job->status != EVECS_IO) evecs__json_within_entity(job, entity, name);
}

void evecs__write_table(Saving *save, const evecs_shown_table *table) {
    list_shelved(save, table);
    for (size_t row = 0; row < table->count && !save->job.status; row++)
        write_entity(save, table, row);
}
