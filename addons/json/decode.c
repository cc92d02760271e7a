// JSON to values. A value starts as a copy of its base, and all that it points at is in the pool.
#include "addons/json/codec.h"

#include <inttypes.h>

static bool to_value(Codec *job, const json_t *json, const evecs_type *type, char *value);

// A few bytes of JSON can stand for a large item, so the text's size does not bound this.
static char *allocate(Codec *job, size_t size) {
    job->decoded += size;
    if (job->decoded <= EVECS_MAX_DECODED)
        return evecs__json_allocate(job->pool, size, evecs_alignment_for(size));
    evecs__json_fail(job, EVECS_LIMIT, "the value's lists take more than %" PRIu64 " bytes",
                     EVECS_MAX_DECODED);
    return NULL;
}

static void *duplicate(void *job, const evecs_type *type, const void *bytes, size_t size) {
    (void)type;
    char *copy = allocate(job, size);
    return copy ? memcpy(copy, bytes, size) : NULL;
}

// Listeners edit lent lists in place, and evecs_set frees the strings of the value it replaces.
static bool copy_flat(Codec *job, const evecs_type *type, char *to, const void *from) {
    evecs_copy_owned(type, from, memcpy(to, from, type->size), duplicate, job);
    return !job->status;
}

void *evecs__json_flatten(Codec *job, const evecs_component_info *info, const void *value) {
    void *flat = evecs_flatten(info, value, duplicate, job);
    if (!flat && !job->status) evecs__json_fail(job, EVECS_FAILED, "its encode hook has failed");
    return job->status ? NULL : flat;
}

static bool to_part(Codec *job, const json_t *json, const evecs_type *type, char *value) {
    if (!to_value(job, json, type, value) && job->lenient && job->status != EVECS_LIMIT)
        job->status = EVECS_OK;
    return !job->status;
}

// Not every language can tell an empty list from an empty object.
static bool has_form(const Codec *job, const json_t *json, json_type form) {
    if (json_typeof(json) == form) return !job->for_save || unwrapped(json) == json;
    return job->for_save && (json_is_array(json) || json_is_object(json)) &&
           !json_array_size(json) && !json_object_size(json);
}

static bool to_items(Codec *job, const json_t *json, const evecs_type *item, char *items) {
    for (size_t i = 0; i < json_array_size(json); i++)
        if (!to_part(job, json_array_get(json, i), item, items + i * item->size))
            return evecs__json_within(job, "[%zu]", i);
    return true;
}

static bool to_array(Codec *job, const json_t *json, const evecs_type *type, char *value) {
    if (!type->item) return evecs__json_to_bytes(job, json, value, type->size);
    // An array may have grown since a save was made.
    size_t count = json_array_size(json);
    if (has_form(job, json, JSON_ARRAY) &&
        (job->for_save ? count <= type->count : count == type->count))
        return to_items(job, json, type->item, value);
    char what[40];
    snprintf(what, sizeof what, "an array of %" PRIu32, type->count);
    return evecs__json_expected(job, what, json);
}

static bool to_list(Codec *job, const json_t *json, const evecs_type *item, char *value) {
    if (!has_form(job, json, JSON_ARRAY)) return evecs__json_expected(job, "an array", json);
    size_t count = json_array_size(json);
    char *items = allocate(job, count * item->size);
    if (!items) return false;
    for (size_t i = 0; i < count && item->kind == EVECS_STRUCT; i++) {
        const evecs_component_info *fresh = evecs_component_of(job->world, item->component);
        if (!copy_flat(job, fresh->type, items + i * item->size, fresh->default_value))
            return false;
    }
    memcpy(value, &(evecs_list){count ? items : NULL, (uint32_t)count, 0}, sizeof(evecs_list));
    return to_items(job, json, item, items);
}

static bool to_enum(Codec *job, const json_t *json, const evecs_type *type, char *value) {
    if (json_is_number(json)) return evecs__json_to_integer(job, json, EVECS_I32, value);
    const char *label = json_string_value(json);
    if (!label) return evecs__json_expected(job, "a label", json);
    size_t found = evecs__json_find(label, type->labels, type->count);
    if (found < type->count) return STORE(uint32_t, value, found);
    return evecs__json_unknown(job, "label", label, type->labels, type->count);
}

static bool refuse_other_keys(Codec *job, const json_t *json, const evecs_type *type) {
    const char **names = evecs_zalloc(type->count * sizeof *names);
    for (uint32_t i = 0; i < type->count; i++) names[i] = type->members[i].name;
    evecs__json_only_keys(job, json, "member", names, type->count);
    evecs_free((void *)names);
    return false;
}

static bool to_members(Codec *job, const json_t *json, const evecs_type *type, char *value) {
    if (!has_form(job, json, JSON_OBJECT))
        return evecs__json_expected(job, type->count ? "an object" : "{}, as it has no members",
                                    json);
    size_t used = 0;
    for (uint32_t i = 0; i < type->count; i++) {
        const evecs_member *member = &type->members[i];
        const json_t *given = json_object_get(json, member->name);
        if (!given) continue;
        used++;
        if (!to_part(job, given, member->type, value + member->offset))
            return evecs__json_within(job, ".%s", member->name);
    }
    if (used == json_object_size(json) || job->lenient) return true;
    if (job->for_save && used + 1 == json_object_size(json) && json_object_get(json, TAG_KEY))
        return true;
    return refuse_other_keys(job, json, type);
}

static bool to_value(Codec *job, const json_t *json, const evecs_type *type, char *value) {
    switch (type->kind) {
    case EVECS_BOOL:
        if (json_is_boolean(json)) *value = json_is_true(json);
        return json_is_boolean(json) || evecs__json_expected(job, "true or false", json);
    case EVECS_F32:
    case EVECS_F64: return evecs__json_to_float(job, json, type->kind, value);
    case EVECS_ENTITY: {
        evecs_id id;
        return evecs__json_to_entity(job, json, &id) && STORE(evecs_id, value, id);
    }
    case EVECS_STRING: return evecs__json_to_string_member(job, json, type, value);
    case EVECS_ENUM: return to_enum(job, json, type, value);
    case EVECS_ARRAY: return to_array(job, json, type, value);
    case EVECS_LIST_OF: return to_list(job, json, type->item, value);
    case EVECS_STRUCT: return to_members(job, json, type, value);
    default:
        return evecs__json_to_integer(job, job->for_save ? unwrapped(json) : json, type->kind,
                                      value);
    }
}

bool evecs__json_suits(Codec *job, const json_t *json, const evecs_type *type) {
    if (type->kind == EVECS_STRUCT) return has_form(job, json, JSON_OBJECT);
    if (!type->item) {
        bool suits = to_value(job, json, type, evecs__json_allocate(job->pool, type->size, 1));
        job->status = EVECS_OK;
        return suits;
    }
    size_t count = json_array_size(json);
    bool suits =
        has_form(job, json, JSON_ARRAY) && (type->kind != EVECS_ARRAY || count <= type->count);
    for (size_t i = 0; i < count; i++)
        suits &= evecs__json_suits(job, json_array_get(json, i), type->item);
    return suits;
}

static void *unflatten(Codec *job, const evecs_component_info *info, const void *flat,
                       const void *base) {
    void *value = evecs_unflatten(info, flat, base);
    if (value) arrput(job->pool->made, value);
    else evecs__json_fail(job, EVECS_FAILED, "its hooks have refused the value");
    return value;
}

bool evecs__json_to_component(Codec *job, const json_t *json, const evecs_component_info *info,
                              const void *base, evecs_value *value) {
    StandIn room;
    const evecs_type *type = evecs__json_type_of(job, info, &room);
    job->decoded = 0;
    if (!base) base = info->default_value;
    bool has_members = evecs_flat_type_of(info);
    char *data = has_members ? evecs__json_flatten(job, info, base)
                             : evecs__json_allocate(job->pool, info->size, info->alignment);
    if (info->size && !has_members) memcpy(data, base, info->size);
    job->decoded = 0;
    bool given = json && (info->link || job->for_save || !json_is_null(json));
    if (job->for_save ? !is_described(info) : info->size && !has_members && json_object_size(json))
        evecs__json_fail(job, EVECS_LAYOUT, "it is registered with data but no members");
    else if (data && given) to_value(job, json, type, data);
    if (!job->status && (info->has_hooks || info->encoded))
        data = unflatten(job, info, has_members ? data : NULL, base);
    *value = (evecs_value){info->id, info->size ? data : NULL};
    return !job->status || evecs__json_within(job, "%s", info->name);
}

evecs_status evecs_json_decode(evecs_world *world, evecs_id component, const json_t *json,
                               const void *base, evecs_json_pool *pool, evecs_value *value) {
    const evecs_component_info *info = evecs__json_component(world, component);
    if (!info) return EVECS_INVALID;
    Codec job = {.world = world, .pool = pool};
    evecs__json_to_component(&job, json, info, base, value);
    return evecs__json_finish(&job);
}

evecs_status evecs_json_decode_all(evecs_world *world, const json_t *components,
                                   evecs_json_pool *pool, evecs_value **values) {
    if (components && !json_is_object(components)) {
        Codec job = {.world = world};
        evecs__json_expected(&job, "an object with components' names as keys", components);
        evecs__json_within(&job, "components");
        return evecs__json_finish(&job);
    }
    evecs_value *next = evecs__json_allocate(pool, json_object_size(components) * sizeof *next,
                                             _Alignof(evecs_value));
    *values = next;
    const char *name;
    json_t *json;
    json_object_foreach((json_t *)components, name, json) {
        evecs_id component = evecs_find_component(world, name);
        if (!component) return evecs_last_error(world).status;
        evecs_status status = evecs_json_decode(world, component, json, NULL, pool, next++);
        if (status) return status;
    }
    return EVECS_OK;
}
