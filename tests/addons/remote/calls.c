#include "calls.h"

#include <stdlib.h>

evecs_remote *remote;

static char *with_double_quotes(const char *text) {
    char *copy = strdup(text);
    for (char *at = copy; (at = strchr(at, '\''));) *at = '"';
    return copy;
}

json_t *reply_to(evecs_protocol protocol, const char *message) {
    static json_t *latest;
    char *request = with_double_quotes(message);
    char *reply = evecs_remote_answer(remote, protocol, request, strlen(request));
    json_decref(latest);
    latest = reply ? json_loads(reply, 0, NULL) : NULL;
    expect(!reply || (latest && !strchr(reply, '\n')));
    free(request);
    free(reply);
    return latest;
}

static json_t *ask(const char *method, const char *params, const char *wanted) {
    json_t *reply =
        reply_to(EVECS_JSON_RPC,
                 text_of("{'jsonrpc':'2.0','id':1,'method':'%s','params':%s}", method, params));
    json_t *found = part(reply, wanted);
    if (!found) fail_at(HERE(method), "of %.200s gave %.500s", params, evecs_json_dump(reply));
    return found;
}

json_t *call(const char *method, const char *params) { return ask(method, params, "result"); }

const char *refusal(const char *method, const char *params) {
    return json_string_value(ask(method, params, "error.message"));
}

json_t *part(json_t *json, const char *path) {
    while (*path) {
        size_t length = strcspn(path, ".");
        json = json_is_array(json) ? json_array_get(json, strtoul(path, NULL, 10))
                                   : json_object_getn(json, path, length);
        path += length + (path[length] == '.');
    }
    return json;
}

int64_t number_at(json_t *json, const char *path) {
    if (!json_is_integer(part(json, path))) fail_at(HERE(path), "is not a whole number");
    return json_integer_value(part(json, path));
}

const char *text_at(json_t *json, const char *path) { return json_string_value(part(json, path)); }

size_t size_at(json_t *json, const char *path) { return json_array_size(part(json, path)); }

const char *texts_in(json_t *list, const char *path) {
    const char *joined = "";
    for (size_t i = 0; i < json_array_size(list); i++)
        joined = text_of("%s%s%s", joined, i ? " " : "", text_at(json_array_get(list, i), path));
    return joined;
}

void check_json(place at, const json_t *got, const char *want) {
    char *text = with_double_quotes(want);
    json_t *wanted = json_loads(text, JSON_DECODE_ANY, NULL);
    if (!json_equal(got, wanted))
        fail_at(at, "is %.2000s, not %s", got ? evecs_json_dump(got) : "missing", text);
    json_decref(wanted);
    free(text);
}
