// What a host has registered, for the Lua language server. It adds to the classes of evecs.d.lua.
#include "addons/lua/hosts/hosts.h"

static void print_class(char **text, const evecs_component_info *info) {
    size_t prefix = strcspn(info->full_name, ":");
    evecs_printf(text, "%.*s.%s", (int)prefix, info->full_name, info->full_name + prefix + 1);
}

static void print_type(char **text, const evecs_world *world, const evecs_type *type) {
    switch (type->kind) {
    case EVECS_BOOL: evecs_printf(text, "boolean"); break;
    case EVECS_F32:
    case EVECS_F64: evecs_printf(text, "number"); break;
    case EVECS_ENTITY: evecs_printf(text, "evecs.Entity"); break;
    case EVECS_STRING: evecs_printf(text, "string"); break;
    case EVECS_STRUCT: print_class(text, evecs_component_of(world, type->component)); break;
    case EVECS_ENUM:
        for (size_t i = 0; i < type->count; i++)
            evecs_printf(text, "%s\"%s\"%s", i ? "|" : "(", type->labels[i],
                         i + 1 == type->count ? ")" : "");
        break;
    case EVECS_ARRAY:
    case EVECS_LIST_OF:
        evecs_printf(text, "(");
        print_type(text, world, type->item);
        evecs_printf(text, "[]|evecs.List)");
        break;
    default: evecs_printf(text, "integer");
    }
}

static bool has_members(const evecs_component_info *info) { return info->type && !info->link; }

// Members are optional, since a value may leave any out.
static void print_members(char **text, const evecs_world *world, const evecs_type *type) {
    evecs_printf(text, "\n---@class ");
    print_class(text, evecs_component_of(world, type->component));
    for (size_t i = 0; i < type->count; i++) {
        evecs_printf(text, "\n---@field %s? ", type->members[i].name);
        print_type(text, world, type->members[i].type);
    }
    evecs_printf(text, "\n");
}

static void print_value(char **text, const evecs_world *world, const evecs_component_info *info) {
    if (info->type) print_type(text, world, info->type);
    else evecs_printf(text, "boolean");
}

static void print_components(char **text, const evecs_world *world) {
    const evecs_component_info **all = evecs__lua_host_components(world);
    for (size_t i = 0; i < arrlenu(all); i++)
        if (has_members(all[i])) print_members(text, world, all[i]->type);

    evecs_printf(text, "\n---@class evecs.Values\n");
    for (size_t i = 0; i < arrlenu(all); i++) {
        const char *name = without_host(all[i]->full_name);
        evecs_printf(text, strchr(name, ':') ? "---@field [\"%s\"]? " : "---@field %s? ", name);
        print_value(text, world, all[i]);
        evecs_printf(text, "%s\n", has_members(all[i]) ? "|boolean|evecs.Handle" : "");
    }
    for (size_t i = 0; i < arrlenu(all); i++) {
        evecs_printf(text,
                     "\n---@param entity evecs.Entity?\n---@param component \"%s\"\n---@return ",
                     without_host(all[i]->full_name));
        print_value(text, world, all[i]);
        evecs_printf(text, "\nfunction evecs.get(entity, component) end\n");
    }
    arrfree(all);
}

void evecs__lua_annotate_host(char **text, const evecs_world *world, const json_t *described) {
    evecs_printf(text, "---@meta\n-- The game's components, prefabs and functions. It goes beside "
                       "evecs.d.lua.\n-- luacheck: ignore\n");
    print_components(text, world);

    evecs_printf(text,
                 "\n---@class host.spawn: evecs.Spawn\n---@field prefab? string|evecs.Entity");
    size_t i;
    json_t *each;
    json_array_foreach(json_object_get(described, "prefabs"), i, each) {
        const char *name = json_string_value(json_object_get(each, "name"));
        if (name) evecs_printf(text, "|\"%s\"", name);
    }
    evecs_printf(text, "\n\n---@param values host.spawn\n---@return evecs.Entity\n"
                       "function evecs.spawn(values) end\n\n");
    json_array_foreach(json_object_get(described, "functions"), i, each) {
        char *quoted = evecs_json_dump(each);
        evecs_printf(text, "---@return any ...\nhost[%s] = function(...) end\n", quoted);
        evecs_free(quoted);
    }
}
