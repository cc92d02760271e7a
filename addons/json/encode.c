// Values and entities to JSON.
#include "addons/json/codec.h"

#include <inttypes.h>

static json_t *from_value(Codec *job, const evecs_type *type, const char *value);

static json_t *from_items(Codec *job, const evecs_type *item, const char *items, uint32_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count && !job->status; i++) {
        evecs__json_push(array, from_value(job, item, items + i * item->size));
        if (job->status) evecs__json_within(job, "[%zu]", i);
    }
    return array;
}

static json_t *from_members(Codec *job, const evecs_type *type, const char *value) {
    json_t *object = json_object();
    for (uint32_t i = 0; i < type->count && !job->status; i++) {
        const evecs_member *member = &type->members[i];
        evecs__json_put(object, member->name,
                        from_value(job, member->type, value + member->offset));
        if (job->status) evecs__json_within(job, ".%s", member->name);
    }
    return object;
}

static json_t *from_value(Codec *job, const evecs_type *type, const char *value) {
    switch (type->kind) {
    case EVECS_BOOL: return json_boolean(*value);
    case EVECS_F32:
    case EVECS_F64: return evecs__json_from_float(type->kind, value);
    case EVECS_ENTITY: return evecs__json_from_entity(job, LOAD(evecs_id, value));
    case EVECS_STRING: return evecs__json_from_string_member(type, value);
    case EVECS_ENUM: {
        uint32_t label = LOAD(uint32_t, value);
        if (label < type->count) return json_string(type->labels[label]);
        return evecs__json_from_integer(EVECS_I32, value);
    }
    case EVECS_ARRAY:
        if (!type->item) return evecs__json_from_bytes(value, type->size);
        return from_items(job, type->item, value, type->count);
    case EVECS_LIST_OF: {
        evecs_list list = evecs_items_at(type, value);
        job->decoded += (uint64_t)list.count * type->item->size;
        if (job->for_save && job->decoded > EVECS_MAX_DECODED)
            evecs__json_fail(job, EVECS_LIMIT, "its lists take more than %" PRIu64 " bytes",
                             EVECS_MAX_DECODED);
        return from_items(job, type->item, list.items, list.count);
    }
    case EVECS_STRUCT: return from_members(job, type, value);
    default: return evecs__json_from_integer(type->kind, value);
    }
}

static json_t *from_codec(Codec *job, const evecs_component_info *info, const void *value) {
    evecs_json_pool pool = {0}, *outer = job->pool;
    job->pool = &pool;
    const void *encoded = evecs__json_flatten(job, info, value);
    job->pool = outer;
    job->decoded = 0;
    json_t *json = encoded ? from_value(job, info->encoded, encoded) : json_null();
    evecs_json_release(&pool);
    return json;
}

json_t *evecs__json_from_component(Codec *job, const evecs_component_info *info,
                                   const void *value) {
    json_t *json = json_null();
    job->decoded = 0;
    if (!value) value = info->default_value;
    StandIn room;
    if (info->encoded) json = from_codec(job, info, value);
    else if (info->type) json = from_value(job, info->type, value);
    else if (job->for_save ? is_described(info) : !info->size)
        json = from_value(job, evecs__json_type_of(job, info, &room), value);
    else if (job->for_save)
        evecs__json_fail(job, EVECS_LAYOUT,
                         "it has data but no members; declare them, or mark it plain or transient");
    if (job->status) evecs__json_within(job, "%s", info->name);
    return evecs__json_made(json);
}

json_t *evecs_json_encode(evecs_world *world, evecs_id component, const void *value) {
    const evecs_component_info *info = evecs__json_component(world, component);
    Codec job = {.world = world};
    json_t *json = info ? evecs__json_from_component(&job, info, value) : NULL;
    evecs__json_finish(&job);
    return json;
}

json_t *evecs_json_encode_as(evecs_world *world, const evecs_type *type, const void *value) {
    return evecs__json_made(from_value(&(Codec){.world = world}, type, value));
}

json_t *evecs_json_entity(evecs_world *world, evecs_id entity) {
    if (!evecs_alive(world, entity)) {
        evecs_report(world, EVECS_STALE, "entity #%" PRIu64 " is not alive", entity);
        return NULL;
    }
    evecs_id *ids = NULL;
    size_t count = evecs_components_of(world, entity, NULL, 0);
    arrsetlen(ids, count);
    evecs_components_of(world, entity, ids, count);
    json_t *components = json_object();
    for (size_t i = 0; i < arrlenu(ids); i++)
        evecs__json_put(components, evecs_component_of(world, ids[i])->name,
                        evecs_json_encode(world, ids[i], evecs_get(world, entity, ids[i])));
    arrfree(ids);
    return PACK("{s:o, s:s*, s:o}", "id", evecs_json_id(entity), "name", evecs_name(world, entity),
                "components", components);
}
