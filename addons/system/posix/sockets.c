#define _GNU_SOURCE
#include "addons/system/sockets.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

enum { DRAIN_BYTES = 32 << 10 };

static int new_socket(void) {
#ifdef SOCK_CLOEXEC
    return socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
#else
    int made = socket(AF_INET, SOCK_STREAM, 0);
    if (made >= 0) fcntl(made, F_SETFD, FD_CLOEXEC);
    return made;
#endif
}

static struct sockaddr_in loopback(uint16_t port) {
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

net_socket evecs__socket_listen(uint16_t *port) {
    struct sockaddr_in at = loopback(*port);
    socklen_t size = sizeof at;
    int made = new_socket();
    if (made < 0) return NO_SOCKET;
    if (fcntl(made, F_SETFL, O_NONBLOCK) ||
        setsockopt(made, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) ||
        bind(made, (struct sockaddr *)&at, size) || listen(made, SOMAXCONN) ||
        getsockname(made, (struct sockaddr *)&at, &size)) {
        evecs__socket_close(made);
        return NO_SOCKET;
    }
    *port = ntohs(at.sin_port);
    return made;
}

net_socket evecs__socket_connect(uint16_t port, int seconds) {
    const struct timeval wait = {.tv_sec = seconds};
    const struct sockaddr_in to = loopback(port);
    int made = new_socket();
    if (made < 0) return NO_SOCKET;
    if (setsockopt(made, SOL_SOCKET, SO_SNDTIMEO, &wait, sizeof wait) ||
        setsockopt(made, SOL_SOCKET, SO_RCVTIMEO, &wait, sizeof wait) ||
        connect(made, (const struct sockaddr *)&to, sizeof to)) {
        evecs__socket_close(made);
        return NO_SOCKET;
    }
    return made;
}

net_socket evecs__socket_copy(net_socket socket) { return fcntl((int)socket, F_DUPFD_CLOEXEC, 0); }

void evecs__socket_close(net_socket socket) {
    int cause = errno;
    close((int)socket);
    errno = cause;
}

void evecs__socket_stop_reading(net_socket socket) { shutdown((int)socket, SHUT_RD); }

static bool is_interrupted(ssize_t count) {
    if (count < 0 && errno == EAGAIN) errno = ETIMEDOUT;
    return count < 0 && errno == EINTR;
}

ptrdiff_t evecs__socket_send(net_socket socket, const char *bytes, size_t size) {
    ssize_t count;
    do count = send((int)socket, bytes, size, MSG_NOSIGNAL);
    while (is_interrupted(count));
    return count;
}

ptrdiff_t evecs__socket_receive(net_socket socket, char *bytes, size_t size) {
    ssize_t count;
    do count = recv((int)socket, bytes, size, 0);
    while (is_interrupted(count));
    return count;
}

bool evecs__socket_wait(net_socket socket, int milliseconds) {
    return poll(&(struct pollfd){.fd = (int)socket, .events = POLLIN}, 1, milliseconds) > 0;
}

static socket_state state_after(ssize_t count) {
    return count > 0 ? SOCKET_READY : count < 0 && errno == EAGAIN ? SOCKET_IDLE : SOCKET_ENDED;
}

socket_state evecs__socket_peek(net_socket socket) {
    return state_after(recv((int)socket, &(char){0}, 1, MSG_PEEK | MSG_DONTWAIT));
}

socket_state evecs__socket_drain(net_socket socket) {
    char unread[DRAIN_BYTES];
    return state_after(recv((int)socket, unread, sizeof unread, MSG_DONTWAIT));
}
