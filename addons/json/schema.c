// JSON Schemas. Nested components go in $defs, since writing them out could grow exponentially.
#include "addons/json/codec.h"

static json_t *schema_of(evecs_world *world, const evecs_type *type, json_t *definitions);

static json_t *integer_schema(evecs_kind kind) {
    IntegerRange range = evecs__json_range(kind);
    if (range.most > UINT32_MAX)
        return PACK("{s:[ss], s:s, s:o*}", "type", "integer", "string", "pattern",
                    range.least ? "^-?[0-9]+$" : "^[0-9]+$", "minimum",
                    range.least ? NULL : json_integer(0));
    return PACK("{s:s, s:I, s:I}", "type", "integer", "minimum", (json_int_t)range.least, "maximum",
                (json_int_t)range.most);
}

static json_t *object_schema(evecs_world *world, const evecs_type *type, json_t *definitions) {
    json_t *properties = json_object();
    for (uint32_t i = 0; type && i < type->count; i++)
        evecs__json_put(properties, type->members[i].name,
                        schema_of(world, type->members[i].type, definitions));
    return PACK("{s:s, s:o, s:b}", "type", "object", "properties", properties,
                "additionalProperties", false);
}

static json_t *schema_of(evecs_world *world, const evecs_type *type, json_t *definitions) {
    switch (type->kind) {
    case EVECS_BOOL: return PACK("{s:s}", "type", "boolean");
    case EVECS_F32:
    case EVECS_F64:
        return PACK("{s:[ss], s:s}", "type", "number", "string", "pattern",
                    "^-?(Infinity|NaN(:[0-9]+)?)$");
    case EVECS_ENTITY:
        return PACK("{s:[ss], s:s}", "type", "string", "null", "description",
                    "An entity's id or name");
    case EVECS_STRING:
        return PACK("{s:[ss], s:{s:{s:s}}, s:[s], s:b}", "type", "string", "object", "properties",
                    "hex", "type", "string", "required", "hex", "additionalProperties", false);
    case EVECS_ENUM: {
        json_t *labels = json_array();
        for (uint32_t i = 0; i < type->count; i++)
            evecs__json_push(labels, json_string(type->labels[i]));
        return PACK("{s:[{s:o}, o]}", "anyOf", "enum", labels, integer_schema(EVECS_I32));
    }
    case EVECS_ARRAY:
        return PACK("{s:s, s:o, s:I, s:I}", "type", "array", "items",
                    schema_of(world, type->item, definitions), "minItems", (json_int_t)type->count,
                    "maxItems", (json_int_t)type->count);
    case EVECS_LIST_OF:
        return PACK("{s:s, s:o}", "type", "array", "items",
                    schema_of(world, type->item, definitions));
    case EVECS_STRUCT: {
        const char *name = evecs_component_of(world, type->component)->name;
        if (!json_object_get(definitions, name))
            evecs__json_put(definitions, name, object_schema(world, type, definitions));
        return PACK("{s:s+}", "$ref", "#/$defs/", name);
    }
    default: return integer_schema(type->kind);
    }
}

json_t *evecs_json_schema(evecs_world *world, evecs_id component) {
    const evecs_component_info *info = evecs__json_component(world, component);
    if (!info) return NULL;
    const evecs_type *type = evecs_flat_type_of(info);
    if (info->size && !type)
        return PACK("{s:s, s:s}", "type", "null", "description", "Data without declared members");
    json_t *definitions = json_object();
    json_t *schema =
        info->link ? schema_of(world, type, definitions) : object_schema(world, type, definitions);
    if (info->size && !info->link)
        evecs__json_put(schema, "default", evecs_json_encode(world, component, NULL));
    if (json_object_size(definitions)) evecs__json_put(schema, "$defs", json_incref(definitions));
    json_decref(definitions);
    return schema;
}
