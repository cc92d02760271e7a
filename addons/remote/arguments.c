// A method's parameters as a JSON Schema, and the checking and reading of its arguments.
#include "methods.h"

#include <math.h>

static const struct {
    const char *schema, *words;
} types[] = {
    [RPC_STRING] = {"string", "a string"},
    [RPC_ENTITY] = {"string", "an id or a name, as a string"},
    [RPC_STRINGS] = {"array", "a list of strings"},
    [RPC_INTEGER] = {"integer", "a whole number"},
    [RPC_NUMBER] = {"number", "a number"},
    [RPC_BOOLEAN] = {"boolean", "true or false"},
    [RPC_OBJECT] = {"object", "an object"},
    [RPC_VALUE] = {"object", "an object, or a string for a link"},
};

static json_t *parameter_schema(const rpc_parameter *parameter) {
    json_t *schema = json_pack("{ss,ss}", "type", types[parameter->type].schema, "description",
                               parameter->description);
    bool list = parameter->type == RPC_STRINGS;
    if (list) json_object_set_new(schema, "items", json_pack("{ss}", "type", "string"));
    if (parameter->type == RPC_VALUE)
        json_object_set_new(schema, "type", json_pack("[ss]", "object", "string"));
    if (parameter->most) {
        json_object_set_new(schema, list ? "minItems" : "minimum", json_integer(parameter->least));
        json_object_set_new(schema, list ? "maxItems" : "maximum", json_integer(parameter->most));
    }
    if (parameter->choices) {
        json_t *choices = json_array();
        for (const char *const *choice = parameter->choices; *choice; choice++)
            json_array_append_new(choices, json_string(*choice));
        json_object_set_new(schema, "enum", choices);
    }
    if (parameter->usual) json_object_set_new(schema, "default", json_integer(parameter->usual));
    return schema;
}

json_t *evecs__rpc_schema(const rpc_method *method) {
    json_t *properties = json_object(), *required = json_array();
    for (const rpc_parameter *parameter = method->parameters; parameter->name; parameter++) {
        json_object_set_new(properties, parameter->name, parameter_schema(parameter));
        if (parameter->required) json_array_append_new(required, json_string(parameter->name));
    }
    return json_pack("{ss,so,so,sb}", "type", "object", "properties", properties, "required",
                     required, "additionalProperties", false);
}

static const rpc_parameter *find_parameter(const rpc_method *method, const char *name) {
    for (const rpc_parameter *parameter = method->parameters; parameter->name; parameter++)
        if (strcmp(parameter->name, name) == 0) return parameter;
    return NULL;
}

static bool in_range(const rpc_parameter *parameter, double number) {
    return number >= parameter->least && number <= parameter->most;
}

static size_t find_choice(const rpc_parameter *parameter, const char *given) {
    size_t index = 0;
    while (parameter->choices[index] && !(given && strcmp(parameter->choices[index], given) == 0))
        index++;
    return index;
}

static bool fits(const rpc_parameter *parameter, const json_t *value) {
    double number = json_number_value(value);
    if (parameter->choices)
        return parameter->choices[find_choice(parameter, json_string_value(value))];
    switch (parameter->type) {
    case RPC_STRING:
    case RPC_ENTITY: return json_is_string(value);
    case RPC_STRINGS:
        for (size_t i = 0; i < json_array_size(value); i++)
            if (!json_is_string(json_array_get(value, i))) return false;
        return json_is_array(value) && in_range(parameter, (double)json_array_size(value));
    case RPC_INTEGER:
        return json_is_number(value) && in_range(parameter, number) && number == floor(number);
    case RPC_NUMBER: return json_is_number(value) && in_range(parameter, number);
    case RPC_BOOLEAN: return json_is_boolean(value);
    case RPC_OBJECT: return json_is_object(value);
    case RPC_VALUE: return json_is_object(value) || json_is_string(value);
    }
    return false;
}

static void print_type(char **text, const rpc_parameter *parameter) {
    if (!parameter->choices) evecs_printf(text, "%s", types[parameter->type].words);
    for (const char *const *at = parameter->choices; at && *at; at++)
        evecs_printf(text, "%s\"%s\"", at == parameter->choices ? "" : at[1] ? ", " : " or ", *at);
    if (parameter->most)
        evecs_printf(text, ", from %u to %u%s", parameter->least, parameter->most,
                     parameter->type == RPC_STRINGS ? " of them" : "");
}

static void print_unknown(char **text, const rpc_method *method, const char *name) {
    const char *names[RPC_MAX_PARAMETERS];
    size_t count = 0;
    for (; method->parameters[count].name; count++) names[count] = method->parameters[count].name;
    evecs_printf(text, "There is no argument \"%.100s\".", name);
    const char *nearest = evecs_nearest_name(name, names, count);
    if (nearest) evecs_printf(text, " Did you mean \"%s\"?", nearest);
}

// The first thing that is wrong with the arguments, as an stb_ds array, or NULL.
static char *find_fault(const rpc_call *call) {
    char *fault = NULL;
    if (call->arguments && !json_is_object(call->arguments) && !json_is_null(call->arguments)) {
        evecs_printf(&fault, "The arguments must be an object, by name.");
        return fault;
    }
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)call->arguments, name, value) {
        if (find_parameter(call->method, name)) continue;
        print_unknown(&fault, call->method, name);
        return fault;
    }
    for (const rpc_parameter *parameter = call->method->parameters; parameter->name; parameter++) {
        const json_t *given = evecs__rpc_argument(call, parameter->name);
        if (given ? fits(parameter, given) : !parameter->required) continue;
        evecs_printf(&fault, "\"%s\" %s ", parameter->name,
                     given ? "must be" : "is missing. It is");
        print_type(&fault, parameter);
        evecs_printf(&fault, ". %s", parameter->description);
        return fault;
    }
    return NULL;
}

evecs_status evecs__rpc_check_arguments(const rpc_call *call) {
    char *text = find_fault(call);
    if (!text) return EVECS_OK;
    const rpc_parameter *first = call->method->parameters;
    evecs_printf(&text, "\n%s takes%s", call->method->name, first->name ? ":" : " no arguments");
    for (const rpc_parameter *parameter = first; parameter->name; parameter++) {
        evecs_printf(&text, "%s %s (%s", parameter == first ? "" : ",", parameter->name,
                     parameter->required ? "required: " : "");
        print_type(&text, parameter);
        evecs_printf(&text, ")");
    }
    evecs_report(call->world, EVECS_INVALID, "%s.", text);
    arrfree(text);
    return EVECS_INVALID;
}

const json_t *evecs__rpc_argument(const rpc_call *call, const char *name) {
    const json_t *value = json_object_get(call->arguments, name);
    return json_is_null(value) ? NULL : value;
}

const char *evecs__rpc_string(const rpc_call *call, const char *name) {
    return json_string_value(evecs__rpc_argument(call, name));
}

double evecs__rpc_number(const rpc_call *call, const char *name) {
    const json_t *value = evecs__rpc_argument(call, name);
    if (value) return json_number_value(value);
    const rpc_parameter *parameter = find_parameter(call->method, name);
    return parameter ? parameter->usual : 0;
}

size_t evecs__rpc_choice(const rpc_call *call, const char *name) {
    return find_choice(find_parameter(call->method, name), evecs__rpc_string(call, name));
}

static evecs_status read_id(const rpc_call *call, const char *name, bool entity_first,
                            evecs_id *id) {
    const char *given = evecs__rpc_string(call, name);
    *id = 0;
    if (!given) return EVECS_OK;
    bool by_name = !read_digits(given + (*given == '#'), id);
    if (by_name) *id = entity_first ? evecs_find_entity(call->world, given) : 0;
    if (by_name && !*id && evecs_resolve(call->world, given, id))
        return evecs_report(call->world, EVECS_UNKNOWN, "%s: %s", name,
                            evecs_last_error(call->world).message);
    if (by_name && *id == EVECS_WORLD) *id = EVECS_WORLD_ENTITY;
    bool component = evecs_range_of(*id) == EVECS_COMPONENT_ID;
    if (!component && evecs_alive(call->world, *id)) return EVECS_OK;
    return evecs_report(call->world, EVECS_STALE,
                        "%s: \"%.100s\" is %s. query_entities lists the entities.", name, given,
                        component ? "a component"
                        : by_name ? "not an id or a name that is in use"
                                  : "not alive");
}

evecs_status evecs__rpc_entity(const rpc_call *call, const char *name, evecs_id *entity) {
    return read_id(call, name, true, entity);
}

evecs_status evecs__rpc_prefab(const rpc_call *call, const char *name, evecs_id *prefab) {
    return read_id(call, name, false, prefab);
}
