// Checking the settings' files, and merging them.
#include "settings.h"

#include "addons/common/words.h"
#include "manifest.h"
#include <evecs/containers.h>

enum { NAMES_WARNED_OF = 16 }; // for one mod

// Types are compared by the address of their description.
static const char a_bool[] = "true or false", a_number[] = "a number", a_text[] = "text",
                  a_list[] = "a list", a_table[] = "a table";

static const char *type_of(const json_t *value) {
    if (json_is_boolean(value)) return a_bool;
    if (json_is_number(value)) return a_number;
    if (json_is_string(value)) return a_text;
    if (json_is_array(value)) return a_list;
    return json_is_object(value) ? a_table : NULL;
}

// The way to a value in a file. Below the first key is a setting.
typedef struct trail {
    evecs_world *world;
    const char *path;
    size_t depth;                                  // of the value: 1 for a setting
    const char *keys[EVECS_MAX_SETTING_DEPTH + 4]; // NULL for a list's item, and after the last
    size_t items[EVECS_MAX_SETTING_DEPTH + 4];
    size_t warnings;
} trail;

static bool refuse(const trail *at, evecs_status status, const char *fault, const char *more) {
    char *name = NULL;
    size_t last = at->keys[at->depth] ? at->depth : at->depth - 1;
    if (last < at->depth) evecs_printf(&name, "item %zu of ", at->items[at->depth]);
    evecs_printf(&name, "setting \"%s", at->keys[1]);
    for (size_t i = 2; i <= last; i++) {
        if (at->keys[i]) evecs_printf(&name, ".%s", at->keys[i]);
        else evecs_printf(&name, "[%zu]", at->items[i]);
    }
    evecs__report_at_key(at->world, status, at->path, at->keys, "%s\" %s%s", name, fault, more);
    arrfree(name);
    return false;
}

static void enter(trail *at, const char *key, size_t item) {
    at->keys[++at->depth] = key;
    at->items[at->depth] = item;
}

static void leave(trail *at) { at->keys[at->depth--] = NULL; }

// The one type of a list's items, or NULL.
static const char *type_of_items(const json_t *list) {
    const char *type = type_of(json_array_get(list, 0));
    for (size_t i = 1; i < json_array_size(list); i++)
        if (type_of(json_array_get(list, i)) != type) return NULL;
    return type;
}

// `wanted` and `by_default` are NULL where anything goes.
static bool check_value(trail *at, json_t *value, const char *wanted, const json_t *by_default) {
    if (at->depth > EVECS_MAX_SETTING_DEPTH)
        return refuse(at, EVECS_LIMIT, "is nested too deep", "");
    if (!type_of(value) || (wanted && type_of(value) != wanted))
        return refuse(at, EVECS_INVALID, "must be ",
                      wanted ? wanted : "true, false, a number, text, a list or a table");
    wanted = type_of_items(by_default);
    if (!wanted && at->depth == 1) wanted = type_of(json_array_get(value, 0));
    for (size_t i = 0; i < json_array_size(value); i++) {
        enter(at, NULL, i + 1);
        if (!check_value(at, json_array_get(value, i), wanted, NULL)) return false;
        leave(at);
    }
    const char *key;
    json_t *item;
    json_object_foreach(value, key, item) {
        const json_t *usual = json_object_get(by_default, key);
        if (by_default && json_is_null(item)) continue; // takes the item out
        enter(at, key, 0);
        if (!check_value(at, item, type_of(usual), usual)) return false;
        leave(at);
    }
    return true;
}

bool evecs__check_defaults(evecs_world *world, const char *path, json_t *defaults) {
    if (!json_is_object(defaults))
        return evecs__report_at_key(world, EVECS_INVALID, path, EVECS_NAMES("settings"),
                                    "\"settings\" must give each default, as in {\"speed\": 2}");
    trail at = {.world = world, .path = path, .keys = {"settings"}};
    return check_value(&at, defaults, a_table, NULL);
}

bool evecs__check_overrides(evecs_world *world, const char *path, const json_t *manifest,
                            json_t *overrides) {
    const char *mod = manifest_text(manifest, "name"), *name;
    if (overrides && !json_is_object(overrides))
        return evecs__report_at_key(world, EVECS_INVALID, path, EVECS_NAMES(mod),
                                    "\"%s\" must give that mod's settings, as in {\"speed\": 2}",
                                    mod);
    json_t *value;
    json_object_foreach(overrides, name, value) {
        const json_t *by_default = json_object_get(json_object_get(manifest, "settings"), name);
        trail at = {.world = world, .path = path, .depth = 1, .keys = {mod, name}};
        if (by_default && !check_value(&at, value, type_of(by_default), by_default)) return false;
    }
    return true;
}

// An array to arrfree.
static const char **keys_of(json_t *table, const json_t *except) {
    const char **keys = NULL, *key;
    json_t *value;
    json_object_foreach(table, key, value) {
        if (!json_object_get(except, key)) arrput(keys, key);
    }
    return keys;
}

// A table may get new keys, so only one that looks like a slip is worth a word.
static void warn_of_key(trail *at, json_t *defaults, const json_t *overrides) {
    const char *key = at->keys[at->depth];
    const char **known = keys_of(defaults, at->depth > 1 ? overrides : NULL);
    const char *nearest = evecs_nearest_name(key, known, arrlenu(known));
    name_hint hint = hint_for(key, known, arrlenu(known));
    if (at->depth == 1)
        evecs__report_at_key(at->world, EVECS_WARNING, at->path, at->keys,
                             "mod %s has no setting \"%s\"%s", at->keys[0], key, hint.text);
    else if (nearest) refuse(at, EVECS_WARNING, "is new to its table", hint.text);
    at->warnings++;
    arrfree(known);
}

static void warn_of_keys(trail *at, json_t *defaults, json_t *overrides) {
    const char *key;
    json_t *value;
    json_object_foreach(overrides, key, value) {
        json_t *usual = json_object_get(defaults, key);
        enter(at, key, 0);
        if (usual) warn_of_keys(at, usual, value);
        else if (at->warnings < NAMES_WARNED_OF) warn_of_key(at, defaults, overrides);
        leave(at);
    }
}

void evecs__warn_of_overrides(evecs_world *world, const char *path, const json_t *manifest,
                              json_t *overrides) {
    trail at = {.world = world, .path = path, .keys = {manifest_text(manifest, "name")}};
    warn_of_keys(&at, json_object_get(manifest, "settings"), overrides);
}

static json_t *merge(json_t *defaults, json_t *overrides, bool takes_new_keys) {
    json_t *merged = defaults ? json_copy(defaults) : json_object(), *value;
    const char *key;
    json_object_foreach(overrides, key, value) {
        json_t *usual = json_object_get(defaults, key);
        if (json_is_null(value)) json_object_del(merged, key);
        else if (json_is_object(usual)) json_object_set_new(merged, key, merge(usual, value, true));
        else if (usual || takes_new_keys) json_object_set(merged, key, value);
    }
    return merged;
}

json_t *evecs__settings_merge(const json_t *manifest, json_t *overrides) {
    return merge(json_object_get(manifest, "settings"), overrides, false);
}
