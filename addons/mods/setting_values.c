// The settings as a mod reads them.
#include "settings.h"

#include "addons/common/words.h"
#include <evecs/containers.h>

static evecs_setting setting_from(const char *name, json_t *value) {
    evecs_setting *items = evecs__settings_from(value);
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
                   : json_is_array(value)            ? EVECS_SETTING_LIST
                                                     : EVECS_SETTING_TABLE;
    return setting;
}

evecs_setting *evecs__settings_from(json_t *values) {
    evecs_setting *settings = NULL;
    for (size_t i = 0; i < json_array_size(values); i++)
        arrput(settings, setting_from(NULL, json_array_get(values, i)));
    const char *name;
    json_t *value;
    json_object_foreach(values, name, value) { arrput(settings, setting_from(name, value)); }
    return settings;
}

void evecs__settings_free(evecs_setting *settings) {
    for (size_t i = 0; i < arrlenu(settings); i++)
        evecs__settings_free((evecs_setting *)settings[i].items);
    arrfree(settings);
}

// `rest` is the end of `name`. A key may hold dots itself. Returns NULL after reporting why.
static const evecs_setting *find(const evecs_mod *mod, const char *name, const char *rest,
                                 const evecs_setting *items, size_t count) {
    const evecs_setting *table = NULL;
    for (size_t i = 0; i < count; i++) {
        size_t length = strlen(items[i].name);
        if (strncmp(items[i].name, rest, length) != 0) continue;
        if (!rest[length]) return &items[i];
        if (rest[length] == '.' && items[i].kind == EVECS_SETTING_TABLE) table = &items[i];
    }
    if (table) return find(mod, name, rest + strlen(table->name) + 1, table->items, table->count);
    const char **names = NULL;
    for (size_t i = 0; i < count; i++) arrput(names, items[i].name);
    evecs_report(mod->world, EVECS_UNKNOWN, "mod %s has no setting \"%s\"%s", mod->name, name,
                 hint_for(rest, names, count).text);
    arrfree(names);
    return NULL;
}

static const evecs_setting *setting_of(const evecs_mod *mod, const char *name,
                                       evecs_setting_kind kind) {
    static const evecs_setting none = {.kind = EVECS_SETTING_LIST, .text = ""};
    static const char *const types[] = {"true or false", "a whole number", "a number",
                                        "text",          "a list",         "a table"};
    if (!name) name = "";
    const evecs_setting *setting = find(mod, name, name, mod->settings, mod->setting_count);
    if (!setting) return &none;
    if (setting->kind == kind) return setting;
    if (setting->kind == EVECS_SETTING_INTEGER && kind == EVECS_SETTING_NUMBER) return setting;
    evecs_report(mod->world, EVECS_INVALID, "setting \"%s\" of mod %s must be %s", name, mod->name,
                 types[kind]);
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

const evecs_setting *evecs_setting_table(const evecs_mod *mod, const char *name) {
    return setting_of(mod, name, EVECS_SETTING_TABLE);
}
