// A manifest is the JSON of a mod.json that has passed every check.
#pragma once

#include <evecs/json.h>
#include <evecs/mods.h>

// Warns of the keys that mean nothing.
void evecs__manifest_warn(evecs_world *world, const char *path, json_t *manifest);

// Reports the first fault, and returns whether there was none.
bool evecs__manifest_check(evecs_world *world, const char *path, json_t *manifest);

// "name" or "version".
static inline const char *manifest_text(const json_t *manifest, const char *key) {
    return json_string_value(json_object_get(manifest, key));
}

// What a mod says of another, which loads before it if it can.
typedef struct relation {
    const char *name, *range;
    enum { REQUIRES, MAY_USE, CONFLICTS } kind;
} relation;

// An array to arrfree, which points into the manifest. NULL has none.
relation *evecs__manifest_relations(json_t *manifest);

bool evecs__manifest_depends_on(const json_t *manifest, const char *name); // optionally or not
bool evecs__manifest_relates_to(const json_t *manifest, const char *name); // or conflicts with it

// Whether both have the same relations, ranges aside, and former names. NULL is the same as NULL
// only.
bool evecs__manifest_same_relations(json_t *a, json_t *b);

// Those under "depends", "optional_depends" or "formerly", and then NULL: an array like the above.
const char **evecs__manifest_names(json_t *manifest, const char *key);

// Reports a fault or a warning at the key of a JSON file that `keys` leads to, and returns false.
bool evecs__report_at_key(evecs_world *world, evecs_status status, const char *path,
                          const char *const *keys, const char *format, ...) EVECS_PRINTF(5, 6);
