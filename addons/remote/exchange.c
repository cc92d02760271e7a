// JSON-RPC 2.0: reads a message or a batch, runs its methods and writes the replies.
#include "exchange.h"

enum { MAX_BATCH = 32, MAX_ERRORS_SHOWN = 10 };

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

// Where the id is unknown, JSON-RPC asks for null and MCP for none.
static void add_reply(rpc_exchange *exchange, json_t *id, json_t *body) {
    if (!id && exchange->protocol == EVECS_JSON_RPC) id = json_null();
    json_t *reply = json_pack("{ss,sO*}", "jsonrpc", "2.0", "id", id);
    json_object_update_new(reply, body);
    if (!exchange->replies) exchange->replies = json_array();
    json_array_append_new(exchange->replies, reply);
}

void evecs__rpc_refuse(rpc_exchange *exchange, unsigned http_status, const char *why) {
    add_reply(exchange, NULL,
              evecs__rpc_error(exchange, http_status, RPC_INVALID_REQUEST, "%s", why));
}

void evecs__rpc_open(rpc_exchange *exchange, const char *message, size_t length) {
    if (length > EVECS_MAX_REQUEST) {
        evecs__rpc_refuse(exchange, 413, RPC_TOO_LARGE);
        return;
    }
    size_t mark = length >= 3 && memcmp(message, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    json_error_t error;
    json_t *json = json_loadb(length ? message + mark : "", length - mark,
                              JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &error);
    if (!json) {
        add_reply(exchange, NULL,
                  evecs__rpc_error(exchange, 400, RPC_PARSE_ERROR,
                                   "The message is not JSON: %s (line %d, column %d).", error.text,
                                   error.line, error.column));
    } else if (!json_is_array(json)) {
        exchange->requests = json_pack("[o]", json);
    } else if (json_array_size(json) && json_array_size(json) <= MAX_BATCH) {
        exchange->requests = json;
        exchange->batch = true;
    } else {
        evecs__rpc_refuse(exchange, 400, "A batch holds 1 to 32 requests.");
        json_decref(json);
    }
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
        add_reply(exchange, sound_id ? id : NULL,
                  evecs__rpc_error(exchange, 400, RPC_INVALID_REQUEST,
                                   "A request looks like {\"jsonrpc\": \"2.0\", \"id\": 1, "
                                   "\"method\": \"%s\", \"params\": {}}.",
                                   mcp ? "tools/list" : "describe_world"));
        return true;
    }
    if (mcp && !id) return true; // none of MCP's notifications calls for an action
    json_t *body = run_named(exchange, method, json_object_get(request, "params"));
    if (!body) return false;
    if (id) add_reply(exchange, id, body);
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
    json_t *replies = exchange->replies;
    char *text =
        replies ? evecs_json_dump(exchange->batch ? replies : json_array_get(replies, 0)) : NULL;
    end_call(&exchange->call);
    json_decref(exchange->requests);
    json_decref(replies);
    exchange->requests = exchange->replies = NULL;
    return text;
}
