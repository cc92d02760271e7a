#include "settings.h"

#include "addons/common/words.h"
#include "manifest.h"
#include <evecs/containers.h>

// Types are compared by the address of their description.
static const char a_bool[] = "true or false", a_number[] = "a number", a_text[] = "text",
                  a_list[] = "a list";

static const char *type_of(const json_t *value) {
    if (json_is_boolean(value)) return a_bool;
    if (json_is_number(value)) return a_number;
    if (json_is_string(value)) return a_text;
    return json_is_array(value) ? a_list : NULL;
}

// Checks `value` against the default, which for a default is itself. `keys` is two deep.
static bool check_value(evecs_world *world, const char *path, const char *const *keys,
                        const json_t *value, const json_t *by_default) {
    const char *wanted = type_of(by_default);
    if (!wanted || type_of(value) != wanted)
        return evecs__refuse_key(world, EVECS_INVALID, path, keys, "setting \"%s\" must be %s",
                                 keys[1],
                                 wanted ? wanted : "true, false, a number, text or a list");
    wanted = type_of(json_array_get(json_array_size(by_default) ? by_default : value, 0));
    bool scalar = wanted && wanted != a_list;
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!scalar || type_of(json_array_get(value, i)) != wanted)
            return evecs__refuse_key(world, EVECS_INVALID, path, keys,
                                     "item %zu of setting \"%s\" must be %s", i + 1, keys[1],
                                     scalar ? wanted : "true, false, a number or text");
    return true;
}

bool evecs__check_defaults(evecs_world *world, const char *path, json_t *defaults) {
    if (!json_is_object(defaults))
        return evecs__refuse_key(world, EVECS_INVALID, path, EVECS_NAMES("settings"),
                                 "\"settings\" must give each default, as in {\"speed\": 2}");
    const char *name;
    json_t *value;
    json_object_foreach(defaults, name, value) {
        if (!check_value(world, path, EVECS_NAMES("settings", name), value, value)) return false;
    }
    return true;
}

// Text to arrfree.
static char *describe_unknown(const char *mod, const char *name, const evecs_setting *settings,
                              size_t count) {
    const char **names = NULL;
    for (size_t i = 0; i < count; i++) arrput(names, settings[i].name);
    char *text = NULL;
    evecs_printf(&text, "mod %s has no setting \"%s\"%s", mod, name,
                 hint_for(name, names, count).text);
    arrfree(names);
    return text;
}

bool evecs__check_overrides(evecs_world *world, const char *path, const json_t *manifest,
                            json_t *overrides) {
    const char *mod = manifest_text(manifest, "name"), *name;
    if (overrides && !json_is_object(overrides))
        return evecs__refuse_key(world, EVECS_INVALID, path, EVECS_NAMES(mod),
                                 "\"%s\" must give that mod's settings, as in {\"speed\": 2}", mod);
    json_t *value;
    json_object_foreach(overrides, name, value) {
        const char *const *keys = EVECS_NAMES(mod, name);
        const json_t *by_default = json_object_get(json_object_get(manifest, "settings"), name);
        if (by_default) {
            if (!check_value(world, path, keys, value, by_default)) return false;
            continue;
        }
        evecs_setting *known = evecs__settings_resolve(manifest, NULL);
        char *text = describe_unknown(mod, name, known, arrlenu(known));
        evecs__refuse_key(world, EVECS_UNKNOWN, path, keys, "%s", text);
        arrfree(text);
        evecs__settings_free(known);
        return false;
    }
    return true;
}

static evecs_setting setting_from(const char *name, const json_t *value) {
    evecs_setting *items = NULL;
    for (size_t i = 0; i < json_array_size(value); i++)
        arrput(items, setting_from(NULL, json_array_get(value, i)));
    evecs_setting setting = {.name = name,
                             .boolean = json_is_true(value),
                             .integer = json_integer_value(value),
                             .number = json_number_value(value),
                             .text = json_string_value(value),
                             .items = items,
                             .count = arrlenu(items)};
    // JSON has one type of number, and some programs write 3 as 3.0.
    bool whole = json_is_real(value) && setting.number > -0x1p53 && setting.number < 0x1p53 &&
                 setting.number == (double)(int64_t)setting.number;
    if (whole) setting.integer = (int64_t)setting.number;
    setting.kind = json_is_boolean(value)            ? EVECS_SETTING_BOOL
                   : json_is_integer(value) || whole ? EVECS_SETTING_INTEGER
                   : json_is_real(value)             ? EVECS_SETTING_NUMBER
                   : json_is_string(value)           ? EVECS_SETTING_TEXT
                                                     : EVECS_SETTING_LIST;
    return setting;
}

evecs_setting *evecs__settings_resolve(const json_t *manifest, const json_t *overrides) {
    evecs_setting *settings = NULL;
    json_t *defaults = json_object_get(manifest, "settings"), *by_default;
    const char *name;
    json_object_foreach(defaults, name, by_default) {
        const json_t *given = json_object_get(overrides, name);
        arrput(settings, setting_from(name, given ? given : by_default));
    }
    return settings;
}

void evecs__settings_free(evecs_setting *settings) {
    for (size_t i = 0; i < arrlenu(settings); i++) {
        evecs_setting *items = (evecs_setting *)settings[i].items;
        arrfree(items);
    }
    arrfree(settings);
}

static const evecs_setting *setting_of(const evecs_mod *mod, const char *name,
                                       evecs_setting_kind kind) {
    static const evecs_setting none = {.kind = EVECS_SETTING_LIST, .text = ""};
    static const char *const types[] = {a_bool, "a whole number", a_number, a_text, a_list};
    if (!name) name = "";
    for (size_t i = 0; i < mod->setting_count; i++) {
        const evecs_setting *setting = &mod->settings[i];
        if (strcmp(setting->name, name) != 0) continue;
        if (setting->kind == kind) return setting;
        if (setting->kind == EVECS_SETTING_INTEGER && kind == EVECS_SETTING_NUMBER) return setting;
        evecs_report(mod->world, EVECS_INVALID, "setting \"%s\" of mod %s must be %s", name,
                     mod->name, types[kind]);
        return &none;
    }
    char *text = describe_unknown(mod->name, name, mod->settings, mod->setting_count);
    evecs_report(mod->world, EVECS_UNKNOWN, "%s", text);
    arrfree(text);
    return &none;
}

bool evecs_setting_bool(const evecs_mod *mod, const char *name) {
    return setting_of(mod, name, EVECS_SETTING_BOOL)->boolean;
}

int64_t evecs_setting_integer(const evecs_mod *mod, const char *name) {
    return setting_of(mod, name, EVECS_SETTING_INTEGER)->integer;
}

double evecs_setting_number(const evecs_mod *mod, const char *name) {
    return setting_of(mod, name, EVECS_SETTING_NUMBER)->number;
}

const char *evecs_setting_text(const evecs_mod *mod, const char *name) {
    return setting_of(mod, name, EVECS_SETTING_TEXT)->text;
}

const evecs_setting *evecs_setting_list(const evecs_mod *mod, const char *name) {
    return setting_of(mod, name, EVECS_SETTING_LIST);
}
