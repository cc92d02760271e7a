// What encoding and decoding share: failures, the pool, and building JSON.
#include "addons/json/codec.h"

#include "addons/common/plain_json.h"

#include <inttypes.h>

enum { BLOCK_SIZE = 16 << 10, QUOTED_BYTES = 60 };

bool evecs__json_fail(Codec *job, evecs_status status, const char *format, ...) {
    if (job->status) return false;
    job->status = status;
    if (job->quiet) return false;
    evecs_printf(&job->message, ": ");
    va_list arguments;
    va_start(arguments, format);
    evecs_vprintf(&job->message, format, arguments);
    va_end(arguments);
    return false;
}

bool evecs__json_within(Codec *job, const char *format, ...) {
    if (job->quiet) return false;
    char *longer = NULL;
    va_list arguments;
    va_start(arguments, format);
    evecs_vprintf(&longer, format, arguments);
    va_end(arguments);
    evecs_printf(&longer, "%s", job->message);
    arrfree(job->message);
    job->message = longer;
    return false;
}

bool evecs__json_within_entity(Codec *job, evecs_id id, const char *name) {
    if (name) evecs__json_within(job, " (%.*s)", EVECS_MAX_NAME, name);
    return evecs__json_within(job, ": entity %" PRIu64, id);
}

bool evecs__json_expected(Codec *job, const char *what, const json_t *found) {
    if (job->quiet) return evecs__json_fail(job, EVECS_INVALID, "%s", what);
    char *text = found ? evecs_json_dump(found) : evecs_strdup("nothing");
    evecs__json_fail(job, EVECS_INVALID, "expected %s, found %.*s%s", what, QUOTED_BYTES, text,
                     strlen(text) > QUOTED_BYTES ? "..." : "");
    evecs_free(text);
    return false;
}

bool evecs__json_unknown(Codec *job, const char *what, const char *name, const char *const *known,
                         size_t count) {
    return evecs__json_fail(job, EVECS_UNKNOWN, "unknown %s '%.*s'%s", what, EVECS_MAX_NAME, name,
                            job->quiet ? "" : hint_for(name, known, count).text);
}

size_t evecs__json_find(const char *name, const char *const *known, size_t count) {
    size_t i = 0;
    while (i < count && strcmp(name, known[i]) != 0) i++;
    return i;
}

bool evecs__json_only_keys(Codec *job, const json_t *object, const char *what,
                           const char *const *known, size_t count) {
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)object, key, value) {
        if (evecs__json_find(key, known, count) == count)
            return evecs__json_unknown(job, what, key, known, count);
    }
    return true;
}

evecs_status evecs__json_finish(Codec *job) {
    if (job->status && !job->quiet) evecs_report(job->world, job->status, "%s", job->message);
    arrfree(job->message);
    for (size_t i = 0; i < hmlenu(job->children); i++) arrfree(job->children[i].value);
    hmfree(job->children);
    return job->status;
}

const evecs_component_info *evecs__json_component(evecs_world *world, evecs_id id) {
    const evecs_component_info *info = evecs_component_of(world, id);
    if (!info) evecs_report(world, EVECS_INVALID, "#%" PRIu64 " is not a component", id);
    return info;
}

static void *add_pool_block(evecs_json_pool *pool, size_t size) {
    arrput(pool->blocks, evecs_aligned_new(size));
    return memset(arrlast(pool->blocks), 0, size);
}

void *evecs__json_allocate(evecs_json_pool *pool, size_t size, size_t alignment) {
    if (size > BLOCK_SIZE / 4) return add_pool_block(pool, size);
    size_t padding = -(uintptr_t)pool->next & (alignment - 1);
    if (!pool->next || padding + size > pool->left) {
        pool->next = add_pool_block(pool, BLOCK_SIZE);
        pool->left = BLOCK_SIZE;
        padding = 0;
    }
    char *memory = pool->next + padding;
    pool->next = memory + size;
    pool->left -= padding + size;
    return memory;
}

char *evecs__json_copy_text(evecs_json_pool *pool, const char *text) {
    size_t size = strlen(text) + 1;
    return memcpy(evecs__json_allocate(pool, size, 1), text, size);
}

void evecs_json_release(evecs_json_pool *pool) {
    for (size_t i = 0; i < arrlenu(pool->made); i++) evecs_value_free(pool->made[i]);
    arrfree(pool->made);
    for (size_t i = 0; i < arrlenu(pool->blocks); i++) evecs_aligned_free(pool->blocks[i]);
    arrfree(pool->blocks);
    *pool = (evecs_json_pool){0};
}

static _Noreturn void out_of_memory(void) {
    fputs("evecs: out of memory (building JSON)\n", stderr);
    abort();
}

json_t *evecs__json_made(json_t *json) {
    if (!json) out_of_memory();
    return json;
}

void evecs__json_put(json_t *object, const char *key, json_t *value) {
    if (json_object_set_new_nocheck(object, key, value)) out_of_memory();
}

void evecs__json_push(json_t *array, json_t *value) {
    if (json_array_append_new(array, value)) out_of_memory();
}

static int append_piece(const char *piece, size_t size, void *user) {
    char **text = user;
    if (size) memcpy(arraddnptr(*text, size), piece, size);
    return 0;
}

void evecs__json_append(char **text, const json_t *json) {
    size_t digits = (size_t)evecs__json_precision(json);
    size_t flags = JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(digits);
    if (plain_dump_to(json, append_piece, text, flags)) out_of_memory();
}

json_t *evecs__json_sorted(const json_t *json) {
    char *text = NULL;
    if (plain_dump_to(json, append_piece, &text, JSON_ENCODE_ANY | JSON_SORT_KEYS)) out_of_memory();
    arrput(text, '\0');
    json_t *sorted = evecs__json_parse(text);
    arrfree(text);
    return sorted;
}

char *evecs_json_dump(const json_t *json) {
    char *text = NULL;
    arrsetcap(text, 256);
    evecs__json_append(&text, json ? json : json_null());
    arrput(text, '\0');
    char *plain = evecs_strdup(text);
    arrfree(text);
    return plain;
}

json_t *evecs__json_parse(const char *text) {
    return evecs__json_made(plain_load(text, strlen(text), JSON_DECODE_ANY, NULL));
}

const evecs_type *evecs__json_type_of(const Codec *job, const evecs_component_info *info,
                                      StandIn *room) {
    if (evecs_flat_type_of(info)) return evecs_flat_type_of(info);
    *room = (StandIn){{.kind = EVECS_STRUCT,
                       .count = job->for_save && info->plain && info->size,
                       .members = &room->member,
                       .component = info->id},
                      {.kind = EVECS_ARRAY, .size = info->size},
                      {"bytes", &room->bytes, 0}};
    return &room->whole;
}

const char **evecs__json_sorted_keys(json_t *object) {
    const char **keys = NULL, *key;
    json_t *value;
    json_object_foreach(object, key, value) arrput(keys, key);
    evecs_sort((void *)keys, arrlenu(keys), sizeof *keys, evecs_by_text);
    return keys;
}
