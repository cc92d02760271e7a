// JSON-RPC 2.0: runs the methods of a message or a batch.
#include "exchange.h"

#include "addons/system/sockets.h"

enum { MAX_ERRORS_SHOWN = 10 };

json_t *evecs__rpc_result(json_t *result) { return json_pack("{so}", "result", result); }

json_t *evecs__rpc_error(rpc_exchange *exchange, unsigned http_status, int code, const char *format,
                         ...) {
    char *message = NULL;
    va_list arguments;
    va_start(arguments, format);
    evecs_vprintf(&message, format, arguments);
    va_end(arguments);
    json_t *error = json_pack("{si}", "code", code);
    evecs__rpc_set_text(error, "message", message);
    arrfree(message);
    if (!exchange->batch) exchange->http_status = http_status;
    return json_pack("{so}", "error", error);
}

// The caller cannot see the host's log, so the errors that mods raise come back with the result.
static void add_error(const evecs_error *error, void *user) {
    rpc_call *call = user;
    if (!call->errors++) evecs__rpc_put(call, "errors", json_array());
    if (call->errors > MAX_ERRORS_SHOWN) {
        evecs__rpc_put_count(call, "errors_omitted", call->errors - MAX_ERRORS_SHOWN);
        return;
    }
    json_t *item = json_pack("{sI}", "tick", (json_int_t)evecs_clock_of(call->world).tick);
    evecs__rpc_set_text(item, "culprit", error->culprit);
    evecs__rpc_set_text(item, "message", error->message);
    json_array_append_new(json_object_get(call->result, "errors"), item);
}

static evecs_status run_handler(rpc_call *call) {
    bool writes = changes_world(call->method);
    if (writes && call->remote->read_only)
        return evecs_report(call->world, EVECS_READ_ONLY,
                            "This server is read-only, and %s could change the world.",
                            call->method->name);
    if (call->remote->attach) return evecs__rpc_forward(call);
    if (!writes) return call->method->handler(call);
    evecs_observer observer =
        evecs_observe(call->world, &(evecs_observer_desc){.error = add_error, .user = call});
    evecs_status status = call->method->handler(call);
    evecs_unobserve(call->world, observer);
    return status;
}

static void end_call(rpc_call *call) {
    if (call->forwarded) evecs__socket_close(call->socket);
    json_decref(call->result);
    evecs_json_release(&call->pool);
    *call = (rpc_call){0};
}

json_t *evecs__rpc_run(rpc_exchange *exchange, const rpc_method *method, const json_t *arguments) {
    rpc_call *call = &exchange->call;
    evecs_world *world = exchange->remote->world;
    if (!call->unfinished)
        *call = (rpc_call){.remote = exchange->remote,
                           .world = world,
                           .method = method,
                           .arguments = arguments,
                           .in_pump = exchange->over_http,
                           .result = json_object(),
                           .began = evecs_seconds()};
    call->unfinished = false;
    call->deadline = exchange->deadline;
    int code = RPC_INVALID_PARAMS;
    if (evecs__rpc_check_arguments(call) == EVECS_OK) {
        call->page.limit = (size_t)evecs__rpc_number(call, "limit");
        code = run_handler(call) == EVECS_OK ? 0 : RPC_REFUSED;
    }
    if (call->unfinished) return NULL;
    json_t *reply = code
                        ? evecs__rpc_error(exchange, 0, code, "%s", evecs_last_error(world).message)
                        : evecs__rpc_result(json_incref(call->result));
    end_call(call);
    return reply;
}

static json_t *run_named(rpc_exchange *exchange, const char *name, const json_t *params) {
    if (exchange->protocol == EVECS_MCP) return evecs__rpc_run_mcp(exchange, name, params);
    evecs_world *world = exchange->remote->world;
    const rpc_method *method = evecs__rpc_find_method(world, name);
    if (method) return evecs__rpc_run(exchange, method, params);
    return evecs__rpc_error(exchange, 0, RPC_NO_SUCH_METHOD, "%s", evecs_last_error(world).message);
}

// Returns false if the request needs another turn.
static bool answer(rpc_exchange *exchange, const json_t *request) {
    bool mcp = exchange->protocol == EVECS_MCP;
    json_t *id = json_object_get(request, "id");
    const char *version = json_string_value(json_object_get(request, "jsonrpc"));
    const char *method = json_string_value(json_object_get(request, "method"));
    bool sound_id = !id || json_is_string(id) || json_is_number(id) || (!mcp && json_is_null(id));
    // A client's own reply is never answered.
    if (mcp && !method && (json_object_get(request, "result") || json_object_get(request, "error")))
        return true;
    if (!method || !sound_id || !version || strcmp(version, "2.0") != 0) {
        evecs__rpc_reply(exchange, sound_id ? id : NULL,
                         evecs__rpc_error(exchange, 400, RPC_INVALID_REQUEST,
                                          "A request looks like {\"jsonrpc\": \"2.0\", \"id\": 1, "
                                          "\"method\": \"%s\", \"params\": {}}.",
                                          mcp ? "tools/list" : "describe_world"));
        return true;
    }
    if (mcp && !id) {
        const json_t *cancelled = evecs__rpc_cancelled_by(request);
        if (cancelled && exchange->over_http)
            evecs__rpc_endpoint_cancel(exchange->remote->endpoint, exchange, cancelled);
        return true;
    }
    json_t *body = run_named(exchange, method, json_object_get(request, "params"));
    if (!body) return false;
    if (id) evecs__rpc_reply(exchange, id, body);
    else json_decref(body);
    return true;
}

bool evecs__rpc_work(rpc_exchange *exchange, double deadline) {
    exchange->deadline = deadline;
    evecs__rpc_refill_feeds(exchange->remote);
    size_t count = json_array_size(exchange->requests);
    // The caller's mistakes are its own to hear of, and not the host's.
    uint32_t catching = evecs_catch_begin(exchange->remote->world);
    while (exchange->answered < count &&
           answer(exchange, json_array_get(exchange->requests, exchange->answered)))
        if (++exchange->answered < count && evecs_seconds() >= deadline) break;
    evecs_catch_end(exchange->remote->world, catching);
    return exchange->answered == count;
}

char *evecs__rpc_close(rpc_exchange *exchange) {
    end_call(&exchange->call);
    json_decref(exchange->requests);
    exchange->requests = NULL;
    return evecs__rpc_take_replies(exchange);
}

// Without its id it is a notification, which MCP neither runs nor answers.
void evecs__rpc_cancel(rpc_exchange *exchange, const json_t *id) {
    if (exchange->protocol != EVECS_MCP) return;
    for (size_t i = exchange->answered; i < json_array_size(exchange->requests); i++) {
        json_t *request = json_array_get(exchange->requests, i);
        if (!json_equal(json_object_get(request, "id"), id)) continue;
        json_object_del(request, "id");
        if (i == exchange->answered) end_call(&exchange->call);
    }
}
