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
    case EVECS_STRING: return evecs__json_from_string(LOAD(const char *, value));
    case EVECS_ENUM: {
        uint32_t label = LOAD(uint32_t, value);
        if (label < type->count) return json_string(type->labels[label]);
        return evecs__json_from_integer(EVECS_I32, value);
    }
    case EVECS_ARRAY: return from_items(job, type->item, value, type->count);
    case EVECS_LIST_OF: {
        evecs_list list = LOAD(evecs_list, value);
        return from_items(job, type->item, list.items, list.count);
    }
    case EVECS_STRUCT: return from_members(job, type, value);
    default: return evecs__json_from_integer(type->kind, value);
    }
}

json_t *evecs__json_from_component(Codec *job, const evecs_component_info *info,
                                   const void *value) {
    json_t *json = json_null();
    if (!info->size) json = json_object();
    else if (info->type) json = from_value(job, info->type, value ? value : info->default_value);
    else if (job->for_save)
        evecs__json_fail(job, EVECS_LAYOUT,
                         "it has data but no members; declare them, or mark it transient");
    if (job->status) evecs__json_within(job, "%s", info->name);
    return evecs__json_made(json);
}

json_t *evecs__json_from_whole_entity(Codec *job, evecs_id entity) {
    enum { USUAL = 64 };
    evecs_id few[USUAL], *ids = few;
    size_t count = evecs_components_of(job->world, entity, few, USUAL);
    if (count > USUAL) {
        ids = evecs_zalloc(count * sizeof *ids);
        evecs_components_of(job->world, entity, ids, count);
    }
    json_t *json = json_object(), *components = json_object();
    for (size_t i = 0; i < count && !job->status; i++) {
        const evecs_component_info *info = evecs_component_of(job->world, ids[i]);
        if (job->for_save && info->transient) continue;
        const void *value = evecs_get(job->world, entity, ids[i]);
        evecs__json_put(components, info->name, evecs__json_from_component(job, info, value));
    }
    if (ids != few) free(ids);
    const char *name = evecs_name(job->world, entity);
    evecs__json_put(json, "id", evecs_json_id(entity));
    if (name) evecs__json_put(json, "name", json_string(name));
    evecs__json_put(json, "components", components);
    return json;
}

json_t *evecs_json_encode(evecs_world *world, evecs_id component, const void *value) {
    const evecs_component_info *info = evecs__json_component(world, component);
    return info ? evecs__json_from_component(&(Codec){.world = world}, info, value) : NULL;
}

json_t *evecs_json_entity(evecs_world *world, evecs_id entity) {
    if (evecs_alive(world, entity))
        return evecs__json_from_whole_entity(&(Codec){.world = world}, entity);
    evecs_report(world, EVECS_STALE, "entity #%" PRIu64 " is not alive", entity);
    return NULL;
}
