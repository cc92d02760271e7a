// Checks mod.json, and answers questions about it.
#include "manifest.h"

#include "addons/common/versions.h"
#include "addons/common/words.h"
#include "ranges.h"
#include "settings.h"
#include <evecs/containers.h>

enum { KEYS_WARNED_OF = 16 };

// By the kind of relation.
static const char *const relation_keys[] = {"depends", "optional_depends", "conflicts"};

bool evecs__report_at_key(evecs_world *world, evecs_status status, const char *path,
                          const char *const *keys, const char *format, ...) {
    char *text = NULL;
    size_t line = evecs_json_line_of(path, keys);
    if (line) evecs_printf(&text, "%s:%zu: ", path, line);
    else evecs_printf(&text, "%s: ", path);
    va_list arguments;
    va_start(arguments, format);
    evecs_vprintf(&text, format, arguments);
    va_end(arguments);
    evecs_report(world, status, "%s", text);
    arrfree(text);
    return false;
}

evecs_status evecs_mods_check_name(const char *name) {
    size_t length = name ? strlen(name) : 0;
    if (length > EVECS_MAX_MOD_NAME) return EVECS_LIMIT;
    if (length == 0 || strspn(name, ALPHANUMERIC "_-") != length) return EVECS_INVALID;
    return strcmp(name, "host") == 0 ? EVECS_TAKEN : EVECS_OK;
}

// The file that is being checked.
typedef struct source {
    evecs_world *world;
    const char *path;
} source;

static bool check_name(source file, const char *const *keys, const char *name) {
    evecs_status status = evecs_mods_check_name(name);
    return status == EVECS_OK ||
           evecs__report_at_key(file.world, status, file.path, keys,
                                "a mod's name is text of 1 to %d letters, digits, _ and -, other "
                                "than \"host\"",
                                EVECS_MAX_MOD_NAME);
}

static bool check_version(source file, const json_t *value) {
    const char *text = json_string_value(value);
    evecs_status status = text && strlen(text) > EVECS_MAX_MOD_NAME ? EVECS_LIMIT : EVECS_INVALID;
    return (status != EVECS_LIMIT && parse_version(text).valid) ||
           evecs__report_at_key(file.world, status, file.path, EVECS_NAMES("version"),
                                "\"version\" must be a version in quotes, such as \"1.2.0\" or "
                                "\"2.0.0-beta.1\", of at most %d bytes and eight numbers",
                                EVECS_MAX_MOD_NAME);
}

static bool check_relations(source file, const char *key, json_t *relations) {
    if (!json_is_object(relations))
        return evecs__report_at_key(file.world, EVECS_INVALID, file.path, EVECS_NAMES(key),
                                    "\"%s\" must give each mod's versions, as in "
                                    "{\"duel\": \"1.0.0\", \"arena\": \"*\"}",
                                    key);
    const char *name;
    json_t *range;
    json_object_foreach(relations, name, range) {
        const char *const *keys = EVECS_NAMES(key, name);
        if (!check_name(file, keys, name)) return false;
        if (!evecs__range_is_valid(json_string_value(range)))
            return evecs__report_at_key(file.world, EVECS_INVALID, file.path, keys,
                                        "\"%s\" must be a version or a range in quotes, such as "
                                        "\"1.2\", \">=1.0 <2\", \"^1.0\" or \"*\"",
                                        name);
    }
    return true;
}

// A list of names stands for all their versions.
static bool check_conflicts(source file, json_t *manifest, json_t *value) {
    if (!json_is_array(value)) return check_relations(file, "conflicts", value);
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!check_name(file, EVECS_NAMES("conflicts"),
                        json_string_value(json_array_get(value, i))))
            return false;
    json_t *ranges = json_object();
    for (size_t i = 0; i < json_array_size(value); i++)
        json_object_set_new(ranges, json_string_value(json_array_get(value, i)), json_string("*"));
    json_object_set_new(manifest, "conflicts", ranges);
    return true;
}

static bool check_former_name(source file, const json_t *manifest, const json_t *value) {
    const char *const *keys = EVECS_NAMES("formerly");
    const char *name = json_string_value(value), *own = manifest_text(manifest, "name");
    if (!name)
        return evecs__report_at_key(file.world, EVECS_INVALID, file.path, keys,
                                    "\"formerly\" must be a mod's name or a list of names, as in "
                                    "[\"armour\"]");
    if (!check_name(file, keys, name)) return false;
    const char *clash = own && !strcmp(own, name)                    ? "is its name now"
                        : evecs__manifest_depends_on(manifest, name) ? "it depends on"
                                                                     : NULL;
    return !clash || evecs__report_at_key(file.world, EVECS_INVALID, file.path, keys,
                                          "\"formerly\" cannot name \"%s\", which %s", name, clash);
}

static bool check_formerly(source file, const json_t *manifest, const json_t *value) {
    if (!json_is_array(value)) return check_former_name(file, manifest, value);
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!check_former_name(file, manifest, json_array_get(value, i))) return false;
    return true;
}

static bool check_key(source file, json_t *manifest, const char *key, json_t *value) {
    const char *const *keys = EVECS_NAMES(key);
    if (!strcmp(key, "name")) return check_name(file, keys, json_string_value(value));
    if (!strcmp(key, "version")) return check_version(file, value);
    if (!strcmp(key, "depends") || !strcmp(key, "optional_depends"))
        return check_relations(file, key, value);
    if (!strcmp(key, "conflicts")) return check_conflicts(file, manifest, value);
    if (!strcmp(key, "formerly")) return check_formerly(file, manifest, value);
    if (!strcmp(key, "settings")) return evecs__check_defaults(file.world, file.path, value);
    if (!strcmp(key, "description") || !strcmp(key, "author") || !strcmp(key, "license"))
        return json_is_string(value) || evecs__report_at_key(file.world, EVECS_INVALID, file.path,
                                                             keys, "\"%s\" must be text", key);
    return true;
}

bool evecs__manifest_check(evecs_world *world, const char *path, json_t *manifest) {
    source file = {world, path};
    const char *key;
    json_t *value;
    json_object_foreach(manifest, key, value) {
        if (!check_key(file, manifest, key, value)) return false;
    }
    if (manifest_text(manifest, "name") && manifest_text(manifest, "version")) return true;
    evecs_report(
        file.world, EVECS_INVALID,
        "%s: \"%s\" is missing; the least is {\"name\": \"armor\", \"version\": \"1.0.0\"}",
        file.path, manifest_text(manifest, "name") ? "version" : "name");
    return false;
}

void evecs__manifest_warn(evecs_world *world, const char *path, json_t *manifest) {
    static const char *const known[] = {"name",      "version",  "depends",  "optional_depends",
                                        "conflicts", "formerly", "settings", "description",
                                        "author",    "license",  "$schema"};
    enum { KNOWN = sizeof known / sizeof *known };
    size_t warnings = 0;
    const char *key;
    json_t *value;
    json_object_foreach(manifest, key, value) {
        size_t at = 0;
        while (at < KNOWN && strcmp(key, known[at]) != 0) at++;
        if (at == KNOWN && warnings++ < KEYS_WARNED_OF)
            evecs__report_at_key(world, EVECS_WARNING, path, EVECS_NAMES(key),
                                 "unknown key \"%s\"%s", key, hint_for(key, known, KNOWN).text);
    }
}

relation *evecs__manifest_relations(json_t *manifest) {
    relation *all = NULL;
    for (unsigned kind = REQUIRES; kind <= CONFLICTS; kind++) {
        json_t *group = json_object_get(manifest, relation_keys[kind]), *range;
        const char *name;
        json_object_foreach(group, name, range) {
            arrput(all, ((relation){name, json_string_value(range), kind}));
        }
    }
    return all;
}

static bool has_relation(const json_t *manifest, size_t kind, const char *name) {
    return json_object_get(json_object_get(manifest, relation_keys[kind]), name);
}

bool evecs__manifest_depends_on(const json_t *manifest, const char *name) {
    return has_relation(manifest, REQUIRES, name) || has_relation(manifest, MAY_USE, name);
}

bool evecs__manifest_relates_to(const json_t *manifest, const char *name) {
    return evecs__manifest_depends_on(manifest, name) || has_relation(manifest, CONFLICTS, name);
}

static bool has_all_relations_of(const json_t *manifest, json_t *other) {
    relation *its = evecs__manifest_relations(other);
    bool all = true;
    for (size_t i = 0; i < arrlenu(its); i++)
        all &= has_relation(manifest, its[i].kind, its[i].name);
    arrfree(its);
    return all;
}

bool evecs__manifest_same_relations(json_t *a, json_t *b) {
    if (a == b || !a || !b) return a == b;
    const json_t *former_a = json_object_get(a, "formerly"),
                 *former_b = json_object_get(b, "formerly");
    return (former_a == former_b || json_equal(former_a, former_b)) && has_all_relations_of(a, b) &&
           has_all_relations_of(b, a);
}

const char **evecs__manifest_names(json_t *manifest, const char *key) {
    json_t *group = json_object_get(manifest, key), *value;
    const char **names = NULL, *name;
    if (json_is_string(group)) arrput(names, json_string_value(group));
    for (size_t i = 0; i < json_array_size(group); i++)
        arrput(names, json_string_value(json_array_get(group, i)));
    json_object_foreach(group, name, value) { arrput(names, name); }
    arrput(names, NULL);
    return names;
}
