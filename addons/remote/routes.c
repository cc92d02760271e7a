// What an HTTP request asks for, whether it may, and its response.
#include "endpoint.h"

static const char *header(struct MHD_Connection *connection, const char *name) {
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

// If `host` is a name of this machine, what follows it; else NULL.
static const char *past_loopback(const char *host) {
    size_t length = strcspn(host, ":");
    bool local = length == strlen("localhost") &&
                 (starts_in_any_case(host, "localhost") || strncmp(host, "127.0.0.1", length) == 0);
    return local ? host + length : NULL;
}

// Any port will do in Host, for the sake of tunnels. A page from another port is foreign.
static bool is_local(const rpc_endpoint *endpoint, const char *host, const char *origin) {
    const char *port = host ? past_loopback(host) : NULL;
    if (!port || port[strspn(port, ":0123456789")]) return false;
    if (!origin) return true;
    port = strncmp(origin, "http://", 7) == 0 ? past_loopback(origin + 7) : NULL;
    return port && strcmp(port, strrchr(endpoint->url, ':')) == 0;
}

static route route_of(const char *path, const char *verb) {
    if (strcmp(path, "/rpc") == 0 || strcmp(path, "/mcp") == 0) return METHODS;
    if (strcmp(path, "/enter") == 0) return ENTER;
    if (strcmp(path, "/link") == 0) return NEW_LINK;
    if (strcmp(verb, "GET") != 0 && strcmp(verb, "HEAD") != 0) return NOWHERE;
    return strcmp(path, "/run") == 0 ? RUN_NAME : evecs__rpc_page_file(path) ? PAGE_FILE : NOWHERE;
}

static bool is_admitted(rpc_endpoint *endpoint, const request *asked) {
    const char *given = header(asked->connection, "Authorization");
    if (!given || !starts_in_any_case(given, "bearer ")) return false;
    given += 7 + strspn(given + 7, " ");
    return evecs__rpc_is_secret(endpoint->address.token, given) ||
           evecs__rpc_is_secret(endpoint->passes.runs[0].key, given) ||
           (asked->route == ENTER && evecs__rpc_spend_code(&endpoint->passes, given));
}

static void judge_headers(rpc_endpoint *endpoint, request *asked, const char *verb) {
    struct MHD_Connection *connection = asked->connection;
    rpc_exchange *exchange = &asked->exchange;
    const char *length = header(connection, "Content-Length");
    if (!is_local(endpoint, header(connection, "Host"), header(connection, "Origin")))
        evecs__rpc_refuse(exchange, 403,
                          "The Host or Origin is foreign. This endpoint is for 127.0.0.1 alone.");
    else if (length && strtoull(length, NULL, 10) > EVECS_MAX_REQUEST)
        evecs__rpc_refuse(exchange, 413, RPC_TOO_LARGE);
    else if (asked->route == PAGE_FILE || asked->route == RUN_NAME) return;
    else if (!is_admitted(endpoint, asked))
        evecs__rpc_refuse(exchange, 401,
                          "The token is missing or wrong. Send \"Authorization: Bearer TOKEN\" "
                          "with the one in the endpoint's file, which is new at each start.");
    else if (asked->route == NOWHERE)
        evecs__rpc_refuse(exchange, 404, "JSON-RPC is at /rpc and MCP at /mcp.");
    else if (strcmp(verb, "POST") != 0) evecs__rpc_refuse(exchange, 405, "Use POST.");
}

request *evecs__rpc_receive(rpc_endpoint *endpoint, struct MHD_Connection *connection,
                            const char *path, const char *verb) {
    request *asked = evecs_zalloc(sizeof *asked);
    asked->connection = connection;
    asked->route = route_of(path, verb);
    asked->exchange = (rpc_exchange){
        .remote = endpoint->remote,
        .protocol = strcmp(path, "/mcp") == 0 ? EVECS_MCP : EVECS_JSON_RPC,
        .over_http = true,
        .headers = {header(connection, "MCP-Protocol-Version"), header(connection, "Mcp-Method"),
                    header(connection, "Mcp-Name"), header(connection, "Mcp-Session-Id")}};
    judge_headers(endpoint, asked, verb);
    return asked;
}

// `type` is NULL for an empty body.
static enum MHD_Result send_body(const request *asked, unsigned status, const char *type,
                                 const void *body, size_t size) {
    struct MHD_Response *response =
        MHD_create_response_from_buffer(size, (void *)body, MHD_RESPMEM_MUST_COPY);
    if (type) MHD_add_response_header(response, "Content-Type", type);
    // Clients count their ids alike, and this is what tells their cancellations apart.
    rpc_secret session;
    if (asked->exchange.greeted && evecs__rpc_make_secret(session))
        MHD_add_response_header(response, "Mcp-Session-Id", session);
    if (status == 401) MHD_add_response_header(response, "WWW-Authenticate", "Bearer");
    if (status == 405) MHD_add_response_header(response, "Allow", "POST");
    if (asked->route != METHODS)
        for (const rpc_header *guard = evecs__rpc_page_guards; guard->name; guard++)
            MHD_add_response_header(response, guard->name, guard->value);
    enum MHD_Result queued = MHD_queue_response(asked->connection, status, response);
    MHD_destroy_response(response);
    return queued;
}

static enum MHD_Result send_text(const request *asked, const char *text) {
    return send_body(asked, 200, "text/plain; charset=utf-8", text, strlen(text));
}

// Frees `text`.
static enum MHD_Result send_json(const request *asked, unsigned status, char *text) {
    enum MHD_Result queued = send_body(asked, status, "application/json", text, strlen(text));
    evecs_free(text);
    return queued;
}

enum MHD_Result evecs__rpc_respond(request *asked) {
    unsigned status = asked->exchange.http_status;
    char *text = evecs__rpc_close(&asked->exchange);
    return text ? send_json(asked, status ? status : 200, text)
                : send_body(asked, 202, NULL, NULL, 0);
}

enum MHD_Result evecs__rpc_serve_inspector(rpc_endpoint *endpoint, const request *asked,
                                           const char *path) {
    if (asked->route == RUN_NAME) return send_text(asked, endpoint->passes.runs[0].name);
    if (asked->route == NEW_LINK) return send_text(asked, evecs__rpc_endpoint_link(endpoint));
    if (asked->route == ENTER) return send_json(asked, 200, evecs__rpc_enter(&endpoint->passes));
    const rpc_page_file *file = evecs__rpc_page_file(path);
    return send_body(asked, 200, evecs__rpc_media_type(file), file->bytes, file->size);
}
