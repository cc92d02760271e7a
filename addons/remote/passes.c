// How a browser gets in, and back in after a restart, without ever seeing the token.
//
// A link's one-time code buys the names and keys of this run and the next ones, which a private
// file keeps. A page sends a key only to a server that has said that key's name. Whatever else
// takes the port knows no names but those of runs that are over, whose keys open nothing.
#include "inspector.h"

#include "addons/system/browser.h"

#include <errno.h>

// How long a page that was open before the restart has to come back, before another is opened.
static const double COMEBACK_SECONDS = 3;

void evecs__rpc_recall_passes(rpc_passes *passes, evecs_world *world,
                              const evecs_remote_desc *desc) {
    passes->read_only = desc->read_only;
    passes->link_seconds = desc->link_seconds > 0 ? desc->link_seconds : 900;
    if (!desc->inspect) return;
    evecs_printf(&passes->file, "%s.inspector", desc->endpoint_file);
    json_t *json = evecs__rpc_read_private(world, passes->file);
    json_int_t port = json_integer_value(json_object_get(json, "port"));
    passes->port = port > 0 && port <= UINT16_MAX ? (uint16_t)port : 0;
    // Whoever was let in to look is not let in to change.
    bool widens = json_is_true(json_object_get(json, "read_only")) && !desc->read_only;
    for (; !widens && passes->known < RPC_RUNS; passes->known++) {
        rpc_run *run = &passes->runs[passes->known];
        const json_t *item = json_array_get(json_object_get(json, "runs"), passes->known);
        if (!evecs__rpc_read_secret(run->name, json_string_value(json_object_get(item, "name"))) ||
            !evecs__rpc_read_secret(run->key, json_string_value(json_object_get(item, "key"))))
            break;
    }
    json_decref(json);
}

static char *dump_runs(const rpc_passes *passes, size_t first) {
    json_t *runs = json_array();
    for (size_t i = first; i < RPC_RUNS; i++)
        json_array_append_new(
            runs, json_pack("{ss,ss}", "name", passes->runs[i].name, "key", passes->runs[i].key));
    json_t *json =
        json_pack("{si,sb,so}", "port", passes->port, "read_only", passes->read_only, "runs", runs);
    char *text = evecs_json_dump(json);
    json_decref(json);
    return text;
}

evecs_status evecs__rpc_begin_run(rpc_passes *passes, evecs_world *world, uint16_t port) {
    // What has the former port could pass this run's name on to a page, and so get its key.
    if (port != passes->port) passes->known = 0;
    passes->port = port;
    for (size_t i = passes->known; i < RPC_RUNS; i++)
        if (!evecs__rpc_make_secret(passes->runs[i].name) ||
            !evecs__rpc_make_secret(passes->runs[i].key))
            return evecs_report(world, EVECS_IO, "cannot get random bytes: %s", strerror(errno));
    if (!passes->file) return EVECS_OK;
    char *text = dump_runs(passes, 1);
    evecs_status status = evecs__rpc_write_private(world, passes->file, text);
    evecs_free(text);
    return status;
}

void evecs__rpc_free_passes(rpc_passes *passes) { arrfree(passes->file); }

// The code is in the fragment, which a browser sends to no server and puts in no Referer.
const char *evecs__rpc_new_link(rpc_passes *passes) {
    size_t slot = passes->codes_made++ % RPC_CODES;
    bool made = evecs__rpc_make_secret(passes->codes[slot].code);
    passes->codes[slot].until = made ? evecs_seconds() + passes->link_seconds : 0;
    snprintf(passes->link, sizeof passes->link, RPC_URL_START "%u/#code=%s", passes->port,
             passes->codes[slot].code);
    return passes->link;
}

bool evecs__rpc_spend_code(rpc_passes *passes, const char *given) {
    for (size_t i = 0; i < RPC_CODES; i++) {
        if (!evecs__rpc_is_secret(passes->codes[i].code, given)) continue;
        bool in_time = evecs_seconds() < passes->codes[i].until;
        passes->codes[i].until = 0;
        return in_time;
    }
    return false;
}

char *evecs__rpc_enter(rpc_passes *passes) {
    passes->open_at = 0;
    return dump_runs(passes, 0);
}

void evecs__rpc_invite(rpc_passes *passes) {
    fprintf(stderr, "evecs: the inspector is at %s\n", evecs__rpc_new_link(passes));
    passes->open_at = evecs_seconds() + (passes->known ? COMEBACK_SECONDS : 0);
}

// With a link of its own, so that the printed one still works in another browser.
void evecs__rpc_open_browser_when_due(rpc_passes *passes) {
    if (passes->open_at == 0 || evecs_seconds() < passes->open_at) return;
    passes->open_at = 0;
    evecs__browser_open(evecs__rpc_new_link(passes));
}
