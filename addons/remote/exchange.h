// A message on its way to its reply, and the transports that carry them.
#pragma once

#include "methods.h"

// The error codes of JSON-RPC and MCP.
enum {
    RPC_PARSE_ERROR = -32700,
    RPC_INVALID_REQUEST = -32600,
    RPC_NO_SUCH_METHOD = -32601,
    RPC_INVALID_PARAMS = -32602,
    RPC_REFUSED = -32000,
    RPC_HEADER_MISMATCH = -32020,
    RPC_UNSUPPORTED_VERSION = -32022,
};

// MCP's HTTP headers. Each may be NULL.
typedef struct rpc_headers {
    const char *version, *method, *name, *session;
} rpc_headers;

// A transport sets the first four members, and zeroes the rest.
typedef struct rpc_exchange {
    evecs_remote *remote;
    evecs_protocol protocol;
    bool over_http;
    rpc_headers headers;

    bool batch;
    json_t *requests; // an array, even for one message
    char *replies;    // an stb_ds array of their text so far
    bool greeted;     // it held MCP's `initialize`
    size_t answered;
    double deadline;
    rpc_call call;        // while it is unfinished
    unsigned http_status; // 0 for the usual one
} rpc_exchange;

// messages.c

void evecs__rpc_open(rpc_exchange *exchange, const char *message, size_t length);

// Turns the whole message down, in place of evecs__rpc_open.
void evecs__rpc_refuse(rpc_exchange *exchange, unsigned http_status, const char *why);
#define RPC_TOO_LARGE "The message is over the limit of 4 MiB."

// Takes `body`. The id may be NULL.
void evecs__rpc_reply(rpc_exchange *exchange, json_t *id, json_t *body);
char *evecs__rpc_take_replies(rpc_exchange *exchange); // NULL if there are none

// exchange.c

// Does some work, and more until `deadline`. Returns whether all is answered.
bool evecs__rpc_work(rpc_exchange *exchange, double deadline);

// Ends the exchange, finished or not. Returns the reply's text, or NULL if there is none to give.
char *evecs__rpc_close(rpc_exchange *exchange);

// A reply, still without its id: {"result": ...} or {"error": ...}. `http_status` may be 0.
json_t *evecs__rpc_result(json_t *result);
json_t *evecs__rpc_error(rpc_exchange *exchange, unsigned http_status, int code, const char *format,
                         ...) EVECS_PRINTF(4, 5);

// Drops the MCP request with that id, if it has one that is not answered yet.
void evecs__rpc_cancel(rpc_exchange *exchange, const json_t *id);

// Runs a method and returns its reply, or NULL if it has to be run again to finish.
json_t *evecs__rpc_run(rpc_exchange *exchange, const rpc_method *method, const json_t *arguments);

// mcp.c

// The id of the request that a message cancels, or NULL if it is no such notification.
const json_t *evecs__rpc_cancelled_by(const json_t *message);

// As evecs__rpc_run, for one of MCP's methods.
json_t *evecs__rpc_run_mcp(rpc_exchange *exchange, const char *method, const json_t *params);

// endpoint.c

enum { RPC_TOKEN_LENGTH = 64 }; // hexadecimal digits
#define RPC_URL_START "http://127.0.0.1:"

// Returns NULL on failure.
rpc_endpoint *evecs__rpc_endpoint_open(evecs_remote *remote, const evecs_remote_desc *desc);
void evecs__rpc_endpoint_pump(rpc_endpoint *endpoint);
const char *evecs__rpc_endpoint_url(const rpc_endpoint *endpoint);
const char *evecs__rpc_endpoint_link(rpc_endpoint *endpoint);
// Cancels the request with that id of the client that `asker` came from.
void evecs__rpc_endpoint_cancel(rpc_endpoint *endpoint, const rpc_exchange *asker,
                                const json_t *id);
void evecs__rpc_endpoint_close(rpc_endpoint *endpoint);

// address.c

typedef char rpc_secret[RPC_TOKEN_LENGTH + 1];

bool evecs__rpc_make_secret(rpc_secret secret);                   // false with errno
bool evecs__rpc_read_secret(rpc_secret secret, const char *text); // false if it is not one
bool evecs__rpc_is_secret(const rpc_secret secret, const char *given);

// Replaces the file by one that only its owner can read.
evecs_status evecs__rpc_write_private(evecs_world *world, const char *file, const char *text);

// Its JSON, or NULL and no error if it is missing or is not this user's alone.
json_t *evecs__rpc_read_private(evecs_world *world, const char *file);

// What an endpoint's file holds.
typedef struct rpc_address {
    uint16_t port;
    rpc_secret token;
} rpc_address;

evecs_status evecs__rpc_write_address(evecs_world *world, const char *file,
                                      const rpc_address *address);
evecs_status evecs__rpc_read_address(evecs_world *world, const char *file, rpc_address *address);

// Removes the file, unless another endpoint has written over it.
void evecs__rpc_remove_address(evecs_world *world, const char *file, const rpc_address *address);

// attach.c: runs any method in the program that the remote is attached to.
rpc_handler evecs__rpc_forward;
