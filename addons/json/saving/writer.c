// Sections, lists and entries, within the limits of a save.
#include "addons/json/saving/saving.h"

#include <inttypes.h>

// `written` counts them already.
static void write_to_buffer(Saving *save, const char *bytes, size_t size) {
    if (save->written >= SIZE_MAX / 2) {
        evecs__json_fail(&save->job, EVECS_LIMIT, "it would not fit in memory");
        return;
    }
    size_t end = (size_t)save->written;
    if (end >= save->room) save->buffer = evecs_realloc(save->buffer, save->room = 2 * end + 1);
    if (size) memcpy(save->buffer + end - size, bytes, size);
    save->buffer[end] = '\0';
}

static void write_bytes(Saving *save, const char *bytes, size_t size) {
    if (save->job.status) return;
    save->written += size;
    if (save->written > EVECS_MAX_SAVE)
        evecs__json_fail(&save->job, EVECS_LIMIT, "it would be larger than %" PRIu64 " bytes",
                         EVECS_MAX_SAVE);
    else if (!save->path) write_to_buffer(save, bytes, size);
    else if (fwrite(bytes, 1, size, save->out.file) != size) evecs__replace_fail(&save->job);
}

void evecs__write_text(Saving *save, const char *text) { write_bytes(save, text, strlen(text)); }

void evecs__append_value(Saving *save, json_t *json) {
    evecs__json_append(&save->text, evecs__json_made(json));
    json_decref(json);
}

static void write_value(Saving *save, json_t *json) {
    if (json) evecs__append_value(save, json);
    if (arrlenu(save->text) > EVECS_MAX_SAVE_ENTRY)
        evecs__json_fail(&save->job, EVECS_LIMIT, "it takes more than %" PRIu64 " bytes",
                         EVECS_MAX_SAVE_ENTRY);
    write_bytes(save, save->text, arrlenu(save->text));
    arrclear(save->text);
}

static void begin_section(Saving *save, const char *key) {
    evecs__write_text(save, save->written ? ",\n" : "{\n");
    write_value(save, json_string(key));
    evecs__write_text(save, ": ");
}

void evecs__write_lent_section(Saving *save, const char *key, const json_t *json) {
    begin_section(save, key);
    evecs__json_append(&save->text, json);
    write_bytes(save, save->text, arrlenu(save->text));
    arrclear(save->text);
}

void evecs__write_section(Saving *save, const char *key, json_t *json) {
    evecs__write_lent_section(save, key, evecs__json_made(json));
    json_decref(json);
}

void evecs__begin_list(Saving *save, Section section) {
    begin_section(save, section_keys[section]);
    evecs__write_text(save, "[");
    save->entries = 0;
}

void evecs__write_entry(Saving *save, json_t *json) {
    evecs__write_text(save, save->entries++ ? ",\n  " : "\n  ");
    write_value(save, json);
}

void evecs__end_list(Saving *save) { evecs__write_text(save, save->entries ? "\n]" : "]"); }

json_t *evecs__sorted(json_t *object) {
    json_t *sorted = json_object();
    const char **keys = evecs__json_sorted_keys(object);
    for (size_t i = 0; i < arrlenu(keys); i++)
        evecs__json_put(sorted, keys[i], json_incref(json_object_get(object, keys[i])));
    arrfree(keys);
    json_decref(object);
    return sorted;
}
