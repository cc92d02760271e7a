// What the endpoint's connections and its routes share.
#pragma once

#include "inspector.h"

#include "addons/system/sockets.h"

#include <microhttpd.h>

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

// routes.c

// Judges a new request by its headers. If it is refused, its exchange has an HTTP status.
request *evecs__rpc_receive(rpc_endpoint *endpoint, struct MHD_Connection *connection,
                            const char *path, const char *verb);
enum MHD_Result evecs__rpc_respond(request *asked); // with its exchange's reply

// What the inspector asks for besides methods takes no time, and so does not join the line.
enum MHD_Result evecs__rpc_serve_inspector(rpc_endpoint *endpoint, const request *asked,
                                           const char *path);
