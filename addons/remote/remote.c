// The add-on's public calls.
#include "exchange.h"

#define ADDON "remote"
#define LOOK_AHEAD_SECONDS 0.01

static bool between_frames(evecs_world *world, const char *function) {
    if (!evecs_in_callback(world)) return true;
    evecs_report(world, EVECS_NOT_NOW, "%s is not allowed inside a callback", function);
    return false;
}

static void destroy(void *state) {
    evecs_remote *remote = state;
    if (remote->endpoint) evecs__rpc_endpoint_close(remote->endpoint);
    evecs__rpc_drop_subscriptions(remote);
    evecs__rpc_expire_measuring(remote, true);
    evecs__rpc_end_error_log(remote);
    for (size_t i = 0; i < RPC_COPY_SLOTS; i++) evecs_copy_free(remote->copies[i]);
    evecs_free(remote->save_folder);
    evecs_free(remote->attach);
    evecs_free(remote);
}

static evecs_status check_desc(evecs_world *world, const evecs_remote_desc *desc) {
    if (evecs_addon_get(world, ADDON))
        return evecs_report(world, EVECS_TAKEN, "this world has a remote already");
    if (!(desc->pump_seconds >= 0))
        return evecs_report(world, EVECS_INVALID, "pump_seconds must be 0 or more");
    if (!(desc->link_seconds >= 0))
        return evecs_report(world, EVECS_INVALID, "link_seconds must be 0 or more");
    if (desc->inspect && !desc->endpoint_file)
        return evecs_report(world, EVECS_INVALID, "inspect needs an endpoint_file");
    if (desc->save_folder && !*desc->save_folder)
        return evecs_report(world, EVECS_INVALID, "save_folder is empty");
    if (desc->attach && desc->endpoint_file)
        return evecs_report(world, EVECS_INVALID, "an attached remote cannot have an endpoint");
    return desc->attach ? evecs__rpc_read_address(world, desc->attach, &(rpc_address){0})
                        : EVECS_OK;
}

evecs_remote *evecs_remote_start(evecs_world *world, const evecs_remote_desc *desc) {
    const evecs_remote_desc defaults = {0};
    if (!desc) desc = &defaults;
    if (!between_frames(world, __func__) || check_desc(world, desc)) return NULL;
    evecs_remote *remote = evecs_zalloc(sizeof *remote);
    remote->world = world;
    remote->read_only = desc->read_only;
    remote->on_save = desc->on_save;
    remote->look_ahead = desc->look_ahead;
    remote->user = desc->user;
    remote->pump_seconds = desc->pump_seconds > 0 ? desc->pump_seconds : 0.004;
    if (desc->save_folder) remote->save_folder = evecs_strdup(desc->save_folder);
    if (desc->attach) remote->attach = evecs_strdup(desc->attach);
    evecs__rpc_begin_error_log(remote);
    if (desc->endpoint_file) {
        remote->endpoint = evecs__rpc_endpoint_open(remote, desc);
        if (!remote->endpoint) {
            destroy(remote);
            return NULL;
        }
    }
    evecs_addon_set(world, ADDON, remote, destroy);
    return remote;
}

void evecs_remote_stop(evecs_remote *remote) {
    if (!remote || !between_frames(remote->world, __func__)) return;
    evecs_addon_set(remote->world, ADDON, NULL, NULL);
    destroy(remote);
}

void evecs_remote_pump(evecs_remote *remote) {
    if (!remote || !between_frames(remote->world, __func__)) return;
    if (remote->endpoint) evecs__rpc_endpoint_pump(remote->endpoint);
    // Only now, since after a long frame a client's take may have been waiting.
    evecs__rpc_expire_subscriptions(remote);
    evecs__rpc_expire_measuring(remote, false);
    evecs__rpc_refill_feeds(remote);
}

const char *evecs_remote_url(const evecs_remote *remote) {
    return remote && remote->endpoint ? evecs__rpc_endpoint_url(remote->endpoint) : NULL;
}

const char *evecs_remote_link(evecs_remote *remote) {
    return remote && remote->endpoint ? evecs__rpc_endpoint_link(remote->endpoint) : NULL;
}

static void heed_cancellations(rpc_exchange *exchange) {
    const evecs_remote *remote = exchange->remote;
    const char *text;
    for (size_t i = 0; remote->look_ahead && (text = remote->look_ahead(i, remote->user)); i++) {
        if (!strstr(text, "cancelled")) continue;
        json_t *message = evecs_json_read_text(text, strlen(text), NULL);
        const json_t *id = evecs__rpc_cancelled_by(message);
        if (id) evecs__rpc_cancel(exchange, id);
        json_decref(message);
    }
}

char *evecs_remote_answer(evecs_remote *remote, evecs_protocol protocol, const char *message,
                          size_t length) {
    if (!between_frames(remote->world, __func__)) return NULL;
    rpc_exchange exchange = {.remote = remote, .protocol = protocol};
    evecs__rpc_open(&exchange, message, length);
    while (!evecs__rpc_work(&exchange, evecs_seconds() + LOOK_AHEAD_SECONDS))
        heed_cancellations(&exchange);
    return evecs__rpc_close(&exchange);
}
