// Runs methods in another program, through its endpoint. The file is read anew for each call, so
// that a client outlives a restart of the game.
#include "exchange.h"

#include <errno.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

// The wait is longer than any run_ticks, and shorter than that of MCP's usual clients.
enum { WAIT_SECONDS = 55, MAX_REPLY_BYTES = 256 << 20, READ_BYTES = 64 << 10 };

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

// Sends the request and reads to the end of the response. Returns 0 or an errno.
static int converse(int socket, uint16_t port, const char *request, char **response) {
    const struct timeval wait = {.tv_sec = WAIT_SECONDS};
    const struct sockaddr_in to = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    if (setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &wait, sizeof wait) ||
        setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &wait, sizeof wait) ||
        connect(socket, (const struct sockaddr *)&to, sizeof to))
        return errno;
    for (size_t sent = 0; sent < arrlenu(request);) {
        ssize_t count = send(socket, request + sent, arrlenu(request) - sent, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR) return errno;
        if (count > 0) sent += (size_t)count;
    }
    while (arrlenu(*response) < MAX_REPLY_BYTES) {
        char piece[READ_BYTES];
        ssize_t count = recv(socket, piece, sizeof piece, 0);
        if (count == 0) return 0;
        if (count < 0 && errno != EINTR) return errno == EAGAIN ? ETIMEDOUT : errno;
        if (count > 0) memcpy(arraddnptr(*response, (size_t)count), piece, (size_t)count);
    }
    return EMSGSIZE;
}

static evecs_status read_response(rpc_call *call, const char *response) {
    const char *body = strstr(response, "\r\n\r\n");
    json_t *reply = body ? json_loads(body, 0, NULL) : NULL;
    const char *refusal =
        json_string_value(json_object_get(json_object_get(reply, "error"), "message"));
    evecs_status status = EVECS_OK;
    if (json_object_update(call->result, json_object_get(reply, "result")) != 0)
        status = evecs_report(call->world, EVECS_FAILED, "%s",
                              refusal ? refusal : "The game hung up without an answer.");
    json_decref(reply);
    return status;
}

evecs_status evecs__rpc_forward(rpc_call *call) {
    rpc_address address;
    evecs_status status = evecs__rpc_read_address(call->world, call->remote->attach, &address);
    if (status) return status;
    char *request = make_request(call, &address), *response = NULL;
    int descriptor = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    int failure = descriptor < 0 ? errno : converse(descriptor, address.port, request, &response);
    if (descriptor >= 0) close(descriptor);
    arrput(response, '\0');
    status = failure ? evecs_report(call->world, EVECS_IO,
                                    "The game that wrote %s does not answer (%s). Is it running?",
                                    call->remote->attach, strerror(failure))
                     : read_response(call, response);
    arrfree(request);
    arrfree(response);
    return status;
}
