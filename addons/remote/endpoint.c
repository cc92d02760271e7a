// HTTP on libmicrohttpd, with no thread of its own. A request that has arrived in full is suspended
// and joins a line, which each pump works through for as long as its time lasts.
#include "endpoint.h"

#include <errno.h>

enum { MAX_CONNECTIONS = 128, IDLE_SECONDS = 10, LINGER_SECONDS = 2 };

static net_socket socket_of(struct MHD_Connection *connection) {
    return (net_socket)MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)
        ->connect_fd;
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

// The daemon calls this for the headers, for each piece of the body, at its end and on resuming.
static enum MHD_Result on_request(void *user, struct MHD_Connection *connection, const char *path,
                                  const char *verb, const char *version, const char *piece,
                                  size_t *piece_size, void **state) {
    (void)version;
    rpc_endpoint *endpoint = user;
    request *asked = *state;
    endpoint->stirred = true;
    if (!asked) {
        asked = *state = evecs__rpc_receive(endpoint, connection, path, verb);
        if (!asked->exchange.http_status) return MHD_YES;
        linger(endpoint, connection);
        return evecs__rpc_respond(asked);
    }
    if (*piece_size) {
        // A chunked body states no length. One piece past the limit is enough to have it refused.
        if (asked->route == METHODS && arrlenu(asked->body) <= EVECS_MAX_REQUEST)
            memcpy(arraddnptr(asked->body, *piece_size), piece, *piece_size);
        *piece_size = 0;
        return MHD_YES;
    }
    if (asked->route != METHODS) return evecs__rpc_serve_inspector(endpoint, asked, path);
    if (asked->state != ARRIVING)
        return asked->state == ANSWERED ? evecs__rpc_respond(asked) : MHD_NO;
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

// The daemon misses a hang-up that arrives together with part of a request, and would keep the
// connection until the timeout. Shutting the side that is shut already makes epoll tell it again.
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
