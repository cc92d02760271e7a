// HTTP on libmicrohttpd, with no thread of its own. A request that has arrived in full is suspended
// and joins a line, which each pump works through for as long as its time lasts.
#include "inspector.h"

#include "addons/common/words.h"
#include "addons/system/sockets.h"

#include <errno.h>
#include <microhttpd.h>

enum { MAX_CONNECTIONS = 128, IDLE_SECONDS = 10, LINGER_SECONDS = 2 };

typedef enum route { METHODS, PAGE_FILE, RUN_NAME, ENTER, NEW_LINK, NOWHERE } route;

typedef struct request {
    struct MHD_Connection *connection;
    route route;
    rpc_exchange exchange;
    char *body;
    enum { ARRIVING, WAITING, RUNNING, ANSWERED, ABANDONED } state;
} request;

// The socket of a refused request. To close it with its body unread would reset the connection,
// and a client that is still sending would lose the refusal.
typedef struct lingerer {
    net_socket socket;
    double until;
} lingerer;

struct rpc_endpoint {
    evecs_remote *remote;
    struct MHD_Daemon *daemon;
    rpc_address address;
    char url[sizeof RPC_URL_START "65535"];
    char *file;
    rpc_passes passes;
    struct MHD_Connection **connections;
    request **line;
    lingerer *lingerers;
    bool stirred; // another run of the daemon may find more to do
};

static const char *header(struct MHD_Connection *connection, const char *name) {
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static net_socket socket_of(struct MHD_Connection *connection) {
    return (net_socket)MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)
        ->connect_fd;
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

// Judges a request by its headers, and returns whether it refused it.
static bool turn_away(rpc_endpoint *endpoint, request *asked, const char *verb) {
    struct MHD_Connection *connection = asked->connection;
    rpc_exchange *exchange = &asked->exchange;
    const char *length = header(connection, "Content-Length");
    if (!is_local(endpoint, header(connection, "Host"), header(connection, "Origin")))
        evecs__rpc_refuse(exchange, 403,
                          "The Host or Origin is foreign. This endpoint is for 127.0.0.1 alone.");
    else if (length && strtoull(length, NULL, 10) > EVECS_MAX_REQUEST)
        evecs__rpc_refuse(exchange, 413, RPC_TOO_LARGE);
    else if (asked->route == PAGE_FILE || asked->route == RUN_NAME) return false;
    else if (!is_admitted(endpoint, asked))
        evecs__rpc_refuse(exchange, 401,
                          "The token is missing or wrong. Send \"Authorization: Bearer TOKEN\" "
                          "with the one in the endpoint's file, which is new at each start.");
    else if (asked->route == NOWHERE)
        evecs__rpc_refuse(exchange, 404, "JSON-RPC is at /rpc and MCP at /mcp.");
    else if (strcmp(verb, "POST") != 0) evecs__rpc_refuse(exchange, 405, "Use POST.");
    return exchange->http_status;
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

static enum MHD_Result respond(request *asked) {
    unsigned status = asked->exchange.http_status;
    char *text = evecs__rpc_close(&asked->exchange);
    return text ? send_json(asked, status ? status : 200, text)
                : send_body(asked, 202, NULL, NULL, 0);
}

// What the inspector asks for besides methods takes no time, and so does not join the line.
static enum MHD_Result serve_inspector(rpc_endpoint *endpoint, const request *asked,
                                       const char *path) {
    if (asked->route == RUN_NAME) return send_text(asked, endpoint->passes.runs[0].name);
    if (asked->route == NEW_LINK) return send_text(asked, evecs__rpc_endpoint_link(endpoint));
    if (asked->route == ENTER) return send_json(asked, 200, evecs__rpc_enter(&endpoint->passes));
    const rpc_page_file *file = evecs__rpc_page_file(path);
    return send_body(asked, 200, evecs__rpc_media_type(file), file->bytes, file->size);
}

static void linger(rpc_endpoint *endpoint, struct MHD_Connection *connection) {
    if (arrlenu(endpoint->lingerers) == MAX_CONNECTIONS) return;
    net_socket copy = evecs__socket_copy(socket_of(connection));
    if (copy != NO_SOCKET)
        arrput(endpoint->lingerers, ((lingerer){copy, evecs_seconds() + LINGER_SECONDS}));
}

static void drain_lingerers(rpc_endpoint *endpoint) {
    for (size_t i = arrlenu(endpoint->lingerers); i-- > 0;) {
        socket_state state = evecs__socket_drain(endpoint->lingerers[i].socket);
        endpoint->stirred |= state == SOCKET_READY;
        if (state != SOCKET_ENDED && evecs_seconds() < endpoint->lingerers[i].until) continue;
        evecs__socket_close(endpoint->lingerers[i].socket);
        arrdelswap(endpoint->lingerers, i);
    }
}

static request *new_request(const rpc_endpoint *endpoint, struct MHD_Connection *connection,
                            const char *path) {
    request *asked = evecs_zalloc(sizeof *asked);
    asked->connection = connection;
    asked->exchange = (rpc_exchange){
        .remote = endpoint->remote,
        .protocol = strcmp(path, "/mcp") == 0 ? EVECS_MCP : EVECS_JSON_RPC,
        .over_http = true,
        .headers = {header(connection, "MCP-Protocol-Version"), header(connection, "Mcp-Method"),
                    header(connection, "Mcp-Name"), header(connection, "Mcp-Session-Id")}};
    return asked;
}

// The daemon calls this for the headers, for each piece of the body, at its end and on resuming.
static enum MHD_Result on_request(void *user, struct MHD_Connection *connection, const char *path,
                                  const char *verb, const char *version, const char *piece,
                                  size_t *piece_size, void **state) {
    (void)version;
    rpc_endpoint *endpoint = user;
    request *asked = *state;
    endpoint->stirred = true;
    if (!asked) {
        asked = *state = new_request(endpoint, connection, path);
        asked->route = route_of(path, verb);
        if (!turn_away(endpoint, asked, verb)) return MHD_YES;
        linger(endpoint, connection);
        return respond(asked);
    }
    if (*piece_size) {
        // A chunked body states no length. One piece past the limit is enough to have it refused.
        if (asked->route == METHODS && arrlenu(asked->body) <= EVECS_MAX_REQUEST)
            memcpy(arraddnptr(asked->body, *piece_size), piece, *piece_size);
        *piece_size = 0;
        return MHD_YES;
    }
    if (asked->route != METHODS) return serve_inspector(endpoint, asked, path);
    if (asked->state != ARRIVING) return asked->state == ANSWERED ? respond(asked) : MHD_NO;
    asked->state = WAITING;
    MHD_suspend_connection(connection);
    arrput(endpoint->line, asked);
    return MHD_YES;
}

static void on_request_end(void *user, struct MHD_Connection *connection, void **state,
                           enum MHD_RequestTerminationCode why) {
    (void)user, (void)connection, (void)why;
    request *asked = *state;
    if (!asked) return;
    evecs_free(evecs__rpc_close(&asked->exchange));
    arrfree(asked->body);
    evecs_free(asked);
    *state = NULL;
}

static void on_connection(void *user, struct MHD_Connection *connection, void **state,
                          enum MHD_ConnectionNotificationCode change) {
    (void)state;
    rpc_endpoint *endpoint = user;
    endpoint->stirred = true;
    for (size_t i = arrlenu(endpoint->connections); i-- > 0;)
        if (endpoint->connections[i] == connection) arrdelswap(endpoint->connections, i);
    if (change == MHD_CONNECTION_NOTIFY_STARTED) arrput(endpoint->connections, connection);
}

static bool has_hung_up(struct MHD_Connection *connection) {
    return evecs__socket_peek(socket_of(connection)) == SOCKET_ENDED;
}

// The daemon misses a hang-up that arrives together with part of a request, and would keep its
// place until the timeout. Shutting the side that is shut already makes epoll tell it again.
static void make_room(const rpc_endpoint *endpoint) {
    if (arrlenu(endpoint->connections) < MAX_CONNECTIONS) return;
    for (size_t i = 0; i < MAX_CONNECTIONS; i++)
        if (has_hung_up(endpoint->connections[i]))
            evecs__socket_stop_reading(socket_of(endpoint->connections[i]));
}

// Gives the first in line a turn. If that is not enough, it goes to the back.
static void serve_next(rpc_endpoint *endpoint, double deadline) {
    request *asked = endpoint->line[0];
    arrdel(endpoint->line, 0);
    if (asked->state == WAITING) {
        evecs__rpc_open(&asked->exchange, asked->body, arrlenu(asked->body));
        arrfree(asked->body);
        asked->state = RUNNING;
    } else if (has_hung_up(asked->connection)) {
        asked->state = ABANDONED; // the daemon does not watch a suspended connection
    }
    if (asked->state == RUNNING && evecs__rpc_work(&asked->exchange, deadline))
        asked->state = ANSWERED;
    if (asked->state == RUNNING) arrput(endpoint->line, asked);
    else MHD_resume_connection(asked->connection);
}

void evecs__rpc_endpoint_cancel(rpc_endpoint *endpoint, const rpc_exchange *asker,
                                const json_t *id) {
    const char *session = asker->headers.session ? asker->headers.session : "";
    for (size_t i = 0; i < arrlenu(endpoint->line); i++) {
        rpc_exchange *other = &endpoint->line[i]->exchange;
        if (strcmp(session, other->headers.session ? other->headers.session : "") == 0)
            evecs__rpc_cancel(other, id);
    }
}

// Moves bytes, and returns whether there may be more to move at once.
static bool run_daemon(rpc_endpoint *endpoint) {
    endpoint->stirred = false;
    MHD_run(endpoint->daemon);
    drain_lingerers(endpoint);
    MHD_UNSIGNED_LONG_LONG wait;
    return endpoint->stirred || (MHD_get_timeout(endpoint->daemon, &wait) == MHD_YES && wait == 0);
}

void evecs__rpc_endpoint_pump(rpc_endpoint *endpoint) {
    double deadline = evecs_seconds() + endpoint->remote->pump_seconds;
    make_room(endpoint);
    evecs__rpc_open_browser_when_due(&endpoint->passes);
    bool busy = run_daemon(endpoint);
    while (busy || arrlenu(endpoint->line)) {
        if (arrlenu(endpoint->line)) serve_next(endpoint, deadline);
        busy = run_daemon(endpoint);
        if (evecs_seconds() >= deadline) break;
    }
}

static evecs_status start_daemon(rpc_endpoint *endpoint, net_socket listener) {
    if (listener != NO_SOCKET)
        endpoint->daemon = MHD_start_daemon(
            MHD_USE_AUTO | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, on_request, endpoint,
            MHD_OPTION_NOTIFY_CONNECTION, on_connection, endpoint, MHD_OPTION_LISTEN_SOCKET,
            (MHD_socket)listener, MHD_OPTION_NOTIFY_COMPLETED, on_request_end, NULL,
            MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT,
            (unsigned)IDLE_SECONDS, MHD_OPTION_END);
    snprintf(endpoint->url, sizeof endpoint->url, RPC_URL_START "%u", endpoint->address.port);
    if (endpoint->daemon) return EVECS_OK;
    return evecs_report(endpoint->remote->world, EVECS_IO, "cannot serve at %s: %s", endpoint->url,
                        strerror(errno));
}

// Unless the host names a port, it is the one that an open page may be waiting at, or else any.
static net_socket listen_as_wished(uint16_t wished, uint16_t former, uint16_t *port) {
    *port = wished ? wished : former;
    net_socket listener = evecs__socket_listen(port);
    if (listener != NO_SOCKET || wished) return listener;
    *port = 0;
    return evecs__socket_listen(port);
}

rpc_endpoint *evecs__rpc_endpoint_open(evecs_remote *remote, const evecs_remote_desc *desc) {
    rpc_endpoint *endpoint = evecs_zalloc(sizeof *endpoint);
    endpoint->remote = remote;
    rpc_address *address = &endpoint->address;
    evecs__rpc_recall_passes(&endpoint->passes, remote->world, desc);
    net_socket listener = evecs__rpc_make_secret(address->token)
                              ? listen_as_wished(desc->port, endpoint->passes.port, &address->port)
                              : NO_SOCKET;
    if (start_daemon(endpoint, listener) ||
        evecs__rpc_begin_run(&endpoint->passes, remote->world, address->port) ||
        evecs__rpc_write_address(remote->world, desc->endpoint_file, address)) {
        evecs__rpc_endpoint_close(endpoint);
        return NULL;
    }
    endpoint->file = evecs_strdup(desc->endpoint_file);
    if (desc->inspect) evecs__rpc_invite(&endpoint->passes);
    return endpoint;
}

const char *evecs__rpc_endpoint_link(rpc_endpoint *endpoint) {
    return evecs__rpc_new_link(&endpoint->passes);
}

const char *evecs__rpc_endpoint_url(const rpc_endpoint *endpoint) { return endpoint->url; }

void evecs__rpc_endpoint_close(rpc_endpoint *endpoint) {
    if (endpoint->file)
        evecs__rpc_remove_address(endpoint->remote->world, endpoint->file, &endpoint->address);
    // The daemon cannot stop while connections are suspended.
    for (size_t i = 0; i < arrlenu(endpoint->line); i++) {
        endpoint->line[i]->state = ABANDONED;
        MHD_resume_connection(endpoint->line[i]->connection);
    }
    if (endpoint->daemon) MHD_stop_daemon(endpoint->daemon);
    for (size_t i = 0; i < arrlenu(endpoint->lingerers); i++)
        evecs__socket_close(endpoint->lingerers[i].socket);
    arrfree(endpoint->lingerers);
    arrfree(endpoint->connections);
    arrfree(endpoint->line);
    evecs__rpc_free_passes(&endpoint->passes);
    evecs_free(endpoint->file);
    evecs_free(endpoint);
}
