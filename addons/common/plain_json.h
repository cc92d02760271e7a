// jansson's reader and writer, in the "C" locale. Before 2.14.1 it asks localeconv() for the
// decimal point, and so may get that of another thread, such as one that is running Lua.
#pragma once

#include "addons/system/locale.h"

#include <jansson.h>

static inline json_t *plain_load(const char *text, size_t length, size_t flags,
                                 json_error_t *error) {
    thread_locale *own = evecs__use_locale(evecs__plain_locale());
    json_t *json = json_loadb(text, length, flags, error);
    evecs__use_locale(own);
    return json;
}

static inline json_t *plain_load_from(json_load_callback_t source, void *user, size_t flags,
                                      json_error_t *error) {
    thread_locale *own = evecs__use_locale(evecs__plain_locale());
    json_t *json = json_load_callback(source, user, flags, error);
    evecs__use_locale(own);
    return json;
}

static inline int plain_dump_to(const json_t *json, json_dump_callback_t sink, void *user,
                                size_t flags) {
    thread_locale *own = evecs__use_locale(evecs__plain_locale());
    int failure = json_dump_callback(json, sink, user, flags);
    evecs__use_locale(own);
    return failure;
}
