// The methods as MCP tools, for clients of both eras: those that shake hands with `initialize`, and
// those that give their version in each request.
#include "exchange.h"

#define META "io.modelcontextprotocol/"

// Newest first. All but the first shake hands.
static const char *const versions[] = {"2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26",
                                       "2024-11-05"};
enum { VERSION_COUNT = sizeof versions / sizeof *versions, CACHE_MILLISECONDS = 3600 * 1000 };

static const char instructions[] =
    "A live evecs world: entities with components, systems that run each tick, and mods whose "
    "listeners edit and cancel events. Start with describe_world. To watch, call subscribe_events, "
    "run_ticks and take_events. To learn why an event turns out as it does, call fire_event with "
    "dry_run, or explain_event. Ids are strings, and an entity's name works wherever its id does.";

static bool same(const char *a, const char *b) { return a && b && strcmp(a, b) == 0; }

static bool is_given(const json_t *json) { return json && !json_is_null(json); }

// The index in `versions`, or -1.
static int find_version(const char *version) {
    for (int i = 0; i < VERSION_COUNT; i++)
        if (same(version, versions[i])) return i;
    return -1;
}

static json_t *list_versions(void) {
    json_t *list = json_array();
    for (int i = 0; i < VERSION_COUNT; i++) json_array_append_new(list, json_string(versions[i]));
    return list;
}

static json_t *server_info(void) {
    return json_pack("{ss,ss}", "name", "evecs", "version", EVECS_VERSION);
}

static json_t *introduction(const char *key, json_t *value) {
    return json_pack("{so,s{s{}},ss}", key, value, "capabilities", "tools", "instructions",
                     instructions);
}

static json_t *initialize(rpc_exchange *exchange, const json_t *params) {
    const char *asked = json_string_value(json_object_get(params, "protocolVersion"));
    if (!asked)
        return evecs__rpc_error(exchange, 0, RPC_INVALID_PARAMS,
                                "initialize needs a protocolVersion, such as \"%s\".", versions[1]);
    exchange->greeted = true;
    if (!exchange->over_http) exchange->remote->shook_hands = true;
    json_t *result =
        introduction("protocolVersion", json_string(find_version(asked) > 0 ? asked : versions[1]));
    json_object_set_new(result, "serverInfo", server_info());
    return evecs__rpc_result(result);
}

static json_t *list_tools(rpc_exchange *exchange, const json_t *params) {
    const evecs_remote *remote = exchange->remote;
    if (is_given(json_object_get(params, "cursor")))
        return evecs__rpc_error(exchange, 0, RPC_INVALID_PARAMS,
                                "This is no cursor of ours. The tools are all on one page.");
    json_t *tools = json_array();
    for (const rpc_method *method = evecs__rpc_methods; method->name; method++) {
        if (remote->read_only && changes_world(method)) continue;
        bool destroys = method->effect == RPC_CONSUMES || method->effect == RPC_DESTROYS;
        json_array_append_new(
            tools, json_pack("{ss,ss,so,s{sb,sb,sb}}", "name", method->name, "description",
                             method->description, "inputSchema", evecs__rpc_schema(method),
                             "annotations", "readOnlyHint", method->effect == RPC_READS,
                             "destructiveHint", destroys, "openWorldHint", false));
    }
    return evecs__rpc_result(json_pack("{so}", "tools", tools));
}

// A method's failure is a result, so that the model gets to read it.
static json_t *as_tool_result(json_t *reply) {
    json_t *value = json_object_get(reply, "result");
    char *dumped = value ? evecs_json_dump(value) : NULL;
    json_t *text = value ? json_string_nocheck(dumped)
                         : json_incref(json_object_get(json_object_get(reply, "error"), "message"));
    json_t *result = json_pack("{s[{ss,so}],sO*,sb}", "content", "type", "text", "text", text,
                               "structuredContent", value, "isError", !value);
    evecs_free(dumped);
    json_decref(reply);
    return evecs__rpc_result(result);
}

static json_t *call_tool(rpc_exchange *exchange, const json_t *params) {
    evecs_world *world = exchange->remote->world;
    const char *name = json_string_value(json_object_get(params, "name"));
    if (!name)
        return evecs__rpc_error(exchange, 0, RPC_INVALID_PARAMS,
                                "tools/call needs the \"name\" of a tool.");
    const rpc_method *method = evecs__rpc_find_method(world, name);
    if (!method)
        return evecs__rpc_error(exchange, 0, RPC_INVALID_PARAMS, "Unknown tool. %s",
                                evecs_last_error(world).message);
    const json_t *arguments = json_object_get(params, "arguments");
    if (is_given(arguments) && !json_is_object(arguments))
        return evecs__rpc_error(exchange, 0, RPC_INVALID_PARAMS,
                                "\"arguments\" must be an object, by name.");
    json_t *reply = evecs__rpc_run(exchange, method, arguments);
    return reply ? as_tool_result(reply) : NULL;
}

// A client may send any name in MCP's Base64 form.
static bool names(const char *header, const char *name) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    static const char start[] = "=?base64?";
    if (!header || strncmp(header, start, strlen(start)) != 0) return same(header, name);
    const char *at = header + strlen(start);
    for (unsigned bits = 0, count = 0; *at && strchr(digits, *at); at++) {
        bits = (bits << 6 | (unsigned)(strchr(digits, *at) - digits)) & 0xffff;
        count += 6;
        if (count < 8) continue;
        count -= 8;
        if (!*name || (unsigned char)*name++ != (bits >> count & 0xff)) return false;
    }
    return !*name && same(at + strspn(at, "="), "?=");
}

// The first header that does not repeat the body, or NULL.
static const char *wrong_header(const rpc_headers *headers, const char *version, const char *method,
                                const json_t *params) {
    if (!same(headers->version, version)) return "MCP-Protocol-Version";
    if (!same(headers->method, method)) return "Mcp-Method";
    const char *tool = json_string_value(json_object_get(params, "name"));
    return same(method, "tools/call") && tool && !names(headers->name, tool) ? "Mcp-Name" : NULL;
}

// The error for a request that does not say properly which version it speaks, or else NULL.
static json_t *check_version(rpc_exchange *exchange, const char *method, const json_t *params) {
    const json_t *meta = json_object_get(params, "_meta");
    const char *version = json_string_value(json_object_get(meta, META "protocolVersion"));
    const char *header = exchange->over_http && version
                             ? wrong_header(&exchange->headers, version, method, params)
                             : NULL;
    if (header)
        return evecs__rpc_error(exchange, 400, RPC_HEADER_MISMATCH,
                                "The %s header is missing or differs from the body.", header);
    const char *asked = version ? version : exchange->headers.version;
    if (asked && find_version(asked) < 0) {
        json_t *reply = evecs__rpc_error(exchange, 400, RPC_UNSUPPORTED_VERSION,
                                         "Unsupported protocol version.");
        json_t *data = json_pack("{so}", "supported", list_versions());
        evecs__rpc_set_text(data, "requested", asked);
        json_object_set_new(json_object_get(reply, "error"), "data", data);
        return reply;
    }
    if (version && json_is_object(json_object_get(meta, META "clientCapabilities"))) return NULL;
    return evecs__rpc_error(exchange, 400, RPC_INVALID_PARAMS,
                            "params._meta needs \"" META "protocolVersion\" (\"%s\") and \"" META
                            "clientCapabilities\" ({}). Older clients call initialize first.",
                            versions[0]);
}

// Nothing is kept about a client over HTTP, where the header tells of the handshake instead.
static bool is_of_older_era(const rpc_exchange *exchange, const char *method,
                            const json_t *params) {
    if (same(method, "server/discover") ||
        json_object_get(json_object_get(params, "_meta"), META "protocolVersion"))
        return false;
    if (!exchange->over_http) return exchange->remote->shook_hands || same(method, "ping");
    return !exchange->headers.version || find_version(exchange->headers.version) > 0;
}

static json_t *dispatch(rpc_exchange *exchange, const char *method, const json_t *params,
                        bool older) {
    if (same(method, "tools/call")) return call_tool(exchange, params);
    if (same(method, "tools/list")) return list_tools(exchange, params);
    if (older && same(method, "ping")) return evecs__rpc_result(json_object());
    if (same(method, "server/discover"))
        return evecs__rpc_result(introduction("supportedVersions", list_versions()));
    // To an older client, 404 would say that its session has ended.
    return evecs__rpc_error(exchange, older ? 0 : 404, RPC_NO_SUCH_METHOD,
                            "There is no method \"%.100s\". This server has tools only: see "
                            "tools/list and tools/call.",
                            method);
}

const json_t *evecs__rpc_cancelled_by(const json_t *message) {
    if (!same(json_string_value(json_object_get(message, "method")), "notifications/cancelled"))
        return NULL;
    return json_object_get(json_object_get(message, "params"), "requestId");
}

json_t *evecs__rpc_run_mcp(rpc_exchange *exchange, const char *method, const json_t *params) {
    if (is_given(params) && !json_is_object(params))
        return evecs__rpc_error(exchange, 0, RPC_INVALID_PARAMS, "\"params\" must be an object.");
    if (same(method, "initialize")) return initialize(exchange, params);
    if (is_of_older_era(exchange, method, params)) return dispatch(exchange, method, params, true);
    json_t *reply = check_version(exchange, method, params);
    if (!reply) reply = dispatch(exchange, method, params, false);
    json_t *result = json_object_get(reply, "result");
    if (!result) return reply;
    json_object_update_new(result, json_pack("{ss,s{so}}", "resultType", "complete", "_meta",
                                             META "serverInfo", server_info()));
    if (!same(method, "tools/call"))
        json_object_update_new(
            result, json_pack("{si,ss}", "ttlMs", CACHE_MILLISECONDS, "cacheScope", "private"));
    return reply;
}
