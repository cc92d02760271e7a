// get_errors: the host's log, for callers who cannot see it.
#include "methods.h"

enum { MOST_LOGGED = 100 };

typedef struct rpc_logged_error {
    char *culprit, *message; // the first is "" for the host
    bool warning;
    uint64_t tick, times;
} rpc_logged_error;

static void forget_error(rpc_error_log *log, size_t index) {
    evecs_free(log->entries[index].culprit);
    evecs_free(log->entries[index].message);
    arrdel(log->entries, index);
}

// As the engine counts repeats: by the first line, since the rest may name a row.
static bool is_repeat(const rpc_logged_error *entry, const char *culprit, const char *message) {
    size_t length = strcspn(message, "\n");
    return strcmp(entry->culprit, culprit) == 0 && strncmp(entry->message, message, length) == 0 &&
           (!entry->message[length] || entry->message[length] == '\n');
}

// The engine reports one error at a time, whichever thread it is on.
static void log_error(const evecs_error *error, void *user) {
    evecs_remote *remote = user;
    rpc_error_log *log = &remote->errors;
    const char *culprit = error->culprit ? error->culprit : "";
    uint64_t times = 1;
    for (size_t i = arrlenu(log->entries); i-- > 0 && times == 1;) {
        if (!is_repeat(&log->entries[i], culprit, error->message)) continue;
        times += log->entries[i].times;
        forget_error(log, i);
    }
    if (arrlenu(log->entries) == MOST_LOGGED) forget_error(log, 0);
    rpc_logged_error entry = {evecs_strdup(culprit), evecs_strdup(error->message),
                              error->status == EVECS_WARNING, evecs_clock_of(remote->world).tick,
                              times};
    arrput(log->entries, entry);
    log->count++;
}

void evecs__rpc_begin_error_log(evecs_remote *remote) {
    remote->errors.observer =
        evecs_observe(remote->world, &(evecs_observer_desc){.error = log_error, .user = remote});
}

void evecs__rpc_end_error_log(evecs_remote *remote) {
    rpc_error_log *log = &remote->errors;
    evecs_unobserve(remote->world, log->observer);
    while (arrlenu(log->entries)) forget_error(log, 0);
    arrfree(log->entries);
}

evecs_status evecs__rpc_get_errors(rpc_call *call) {
    const rpc_error_log *log = &call->remote->errors;
    json_t *errors = json_array();
    for (size_t i = arrlenu(log->entries); i-- > 0;) {
        const rpc_logged_error *entry = &log->entries[i];
        json_t *item = json_pack("{sI,sI}", "tick", (json_int_t)entry->tick, "times",
                                 (json_int_t)entry->times);
        evecs__rpc_set_text(item, "culprit", *entry->culprit ? entry->culprit : NULL);
        evecs__rpc_set_text(item, "message", entry->message);
        if (entry->warning) json_object_set_new(item, "warning", json_true());
        json_array_append_new(errors, item);
    }
    evecs__rpc_put(call, "errors", errors);
    return EVECS_OK;
}
