// Runs methods in another program, through its endpoint. The file is read anew for each call, so
// that a client outlives a restart of the game.
#include "exchange.h"

#include "addons/common/plain_json.h"
#include "addons/system/sockets.h"

#include <errno.h>

// The wait is longer than any run_ticks, and shorter than that of MCP's usual clients.
enum { WAIT_SECONDS = 55, MAX_REPLY_BYTES = 256 << 20, READ_BYTES = 64 << 10 };
enum { TURN_MILLISECONDS = 20 };

static char *make_request(const rpc_call *call, const rpc_address *address) {
    json_t *message = json_pack("{ss,si,ss,sO*}", "jsonrpc", "2.0", "id", 1, "method",
                                call->method->name, "params", call->arguments);
    char *body = evecs_json_dump(message), *request = NULL;
    evecs_printf(&request,
                 "POST /rpc HTTP/1.1\r\nHost: 127.0.0.1:%u\r\nAuthorization: Bearer %s\r\n"
                 "Content-Type: application/json\r\nContent-Length: %zu\r\n"
                 "Connection: close\r\n\r\n%s",
                 address->port, address->token, strlen(body), body);
    evecs_free(body);
    json_decref(message);
    return request;
}

// These two return 0 or an errno.
static int send_request(rpc_call *call, const rpc_address *address) {
    call->socket = evecs__socket_connect(address->port, WAIT_SECONDS);
    call->forwarded = call->socket != NO_SOCKET;
    if (!call->forwarded) return errno;
    char *request = make_request(call, address);
    int failure = 0;
    for (size_t sent = 0; sent < arrlenu(request) && !failure;) {
        ptrdiff_t count = evecs__socket_send(call->socket, request + sent, arrlenu(request) - sent);
        if (count < 0) failure = errno;
        else sent += (size_t)count;
    }
    arrfree(request);
    return failure;
}

static int receive_response(net_socket socket, char **response) {
    while (arrlenu(*response) < MAX_REPLY_BYTES) {
        char piece[READ_BYTES];
        ptrdiff_t count = evecs__socket_receive(socket, piece, sizeof piece);
        if (count <= 0) return count ? errno : 0;
        memcpy(arraddnptr(*response, (size_t)count), piece, (size_t)count);
    }
    return EMSGSIZE;
}

static evecs_status read_response(rpc_call *call, const char *response) {
    const char *body = strstr(response, "\r\n\r\n");
    json_t *reply = body ? plain_load(body, strlen(body), 0, NULL) : NULL;
    const char *refusal =
        json_string_value(json_object_get(json_object_get(reply, "error"), "message"));
    evecs_status status = EVECS_OK;
    if (json_object_update(call->result, json_object_get(reply, "result")) != 0)
        status = evecs_report(call->world, EVECS_FAILED, "%s",
                              refusal ? refusal : "The game hung up without an answer.");
    json_decref(reply);
    return status;
}

// It waits in short turns, so that a cancellation can hang up, which ends the call in the game.
evecs_status evecs__rpc_forward(rpc_call *call) {
    int failure = 0;
    if (!call->forwarded) {
        rpc_address address;
        evecs_status status = evecs__rpc_read_address(call->world, call->remote->attach, &address);
        if (status) return status;
        failure = send_request(call, &address);
    }
    if (!failure && !evecs__socket_wait(call->socket, TURN_MILLISECONDS)) {
        call->unfinished = evecs_seconds() < call->began + WAIT_SECONDS;
        if (call->unfinished) return EVECS_OK;
        failure = ETIMEDOUT;
    }
    char *response = NULL;
    if (!failure) failure = receive_response(call->socket, &response);
    arrput(response, '\0');
    evecs_status status =
        failure ? evecs_report(call->world, EVECS_IO,
                               "The game that wrote %s does not answer (%s). Is it running?",
                               call->remote->attach, strerror(failure))
                : read_response(call, response);
    arrfree(response);
    return status;
}
