// The file in which a host describes itself. docs/testing.md has its form.
#pragma once

#include "addons/lua/api/api.h"
#include <evecs/containers.h>

#define HOST_FORMAT 1

// Gives the id that stands in a value anew. Returns a new reference, or NULL after reporting why.
typedef json_t *translate_id(const json_t *id, void *user);

// Steals `value`, and returns it with all its ids translated, or NULL. It need not fit `type`.
static inline json_t *with_ids(json_t *value, const evecs_type *type, translate_id *translate,
                               void *user) {
    if (!type || !value) return value;
    if (type->kind == EVECS_ENTITY) {
        json_t *id = translate(value, user);
        json_decref(value);
        return id;
    }
    bool sound = true;
    for (size_t i = 0; sound && type->item && i < json_array_size(value); i++)
        sound = !json_array_set_new(
            value, i, with_ids(json_incref(json_array_get(value, i)), type->item, translate, user));
    for (size_t i = 0; sound && type->kind == EVECS_STRUCT && i < type->count; i++) {
        const evecs_member *member = &type->members[i];
        json_t *part = json_incref(json_object_get(value, member->name));
        sound = !part || !json_object_set_new(value, member->name,
                                              with_ids(part, member->type, translate, user));
    }
    if (sound) return value;
    json_decref(value);
    return NULL;
}

// As the host wrote it.
static inline const char *without_host(const char *full_name) {
    return full_name + (strncmp(full_name, "host:", strlen("host:")) == 0 ? strlen("host:") : 0);
}

// The host's own, in the order in which it registered them, as an stb_ds array.
const evecs_component_info **evecs__lua_host_components(const evecs_world *world);

// Appends LuaLS annotations to an stb_ds array. `described` is what the file holds.
void evecs__lua_annotate_host(char **text, const evecs_world *world, const json_t *described);
