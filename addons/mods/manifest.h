// A manifest is the JSON of a mod.json that has passed every check.
#pragma once

#include <evecs/json.h>
#include <evecs/mods.h>

// Returns NULL after reporting why.
json_t *evecs__manifest_read(evecs_world *world, const char *path);

// "name" or "version".
static inline const char *manifest_text(const json_t *manifest, const char *key) {
    return json_string_value(json_object_get(manifest, key));
}

typedef struct dependency {
    const char *name, *least;
    bool optional;
} dependency;

// An array to arrfree, which points into the manifest. NULL has none.
dependency *evecs__manifest_dependencies(json_t *manifest);

bool evecs__manifest_depends_on(const json_t *manifest, const char *name); // optionally or not

// Whether both depend on, and formerly were, mods of the same names. Only NULL is the same as NULL.
bool evecs__manifest_same_relations(json_t *a, json_t *b);

// Those under "depends", "optional_depends" or "formerly", and then NULL: an array like the above.
const char **evecs__manifest_names(json_t *manifest, const char *key);

// Reports a fault or a warning at the key of a JSON file that `keys` leads to, and returns false.
bool evecs__report_at_key(evecs_world *world, evecs_status status, const char *path,
                          const char *const *keys, const char *format, ...) EVECS_PRINTF(5, 6);
