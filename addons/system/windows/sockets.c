#include "addons/system/sockets.h"

#include <winsock2.h>

#include <errno.h>
#include <limits.h>

enum { DRAIN_BYTES = 32 << 10, OPEN_FLAGS = WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT };

static void set_errno(void) {
    switch (WSAGetLastError()) {
    case WSAEADDRINUSE: errno = EADDRINUSE; break;
    case WSAEACCES: errno = EACCES; break;
    case WSAECONNREFUSED: errno = ECONNREFUSED; break;
    case WSAECONNRESET: errno = ECONNRESET; break;
    case WSAETIMEDOUT: errno = ETIMEDOUT; break;
    default: errno = EIO;
    }
}

// Each start is counted, and none is ended: the host may use sockets too.
static SOCKET new_socket(void) {
    WSAStartup(MAKEWORD(2, 2), &(WSADATA){0});
    return WSASocketW(AF_INET, SOCK_STREAM, 0, NULL, 0, OPEN_FLAGS);
}

static net_socket give_up_socket(SOCKET socket) {
    set_errno();
    if (socket != INVALID_SOCKET) closesocket(socket);
    return NO_SOCKET;
}

static struct sockaddr_in loopback(uint16_t port) {
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

static int set_option(SOCKET socket, int option, DWORD value) {
    return setsockopt(socket, SOL_SOCKET, option, (const char *)&value, sizeof value);
}

// Unless it is exclusive, another program could bind the same port and be sent the token.
net_socket evecs__socket_listen(uint16_t *port) {
    struct sockaddr_in at = loopback(*port);
    int size = sizeof at;
    SOCKET made = new_socket();
    if (made == INVALID_SOCKET || ioctlsocket(made, (long)FIONBIO, &(u_long){1}) ||
        set_option(made, SO_EXCLUSIVEADDRUSE, 1) || bind(made, (struct sockaddr *)&at, size) ||
        listen(made, SOMAXCONN) || getsockname(made, (struct sockaddr *)&at, &size))
        return give_up_socket(made);
    *port = ntohs(at.sin_port);
    return (net_socket)made;
}

net_socket evecs__socket_connect(uint16_t port, int seconds) {
    const struct sockaddr_in to = loopback(port);
    SOCKET made = new_socket();
    if (made == INVALID_SOCKET || set_option(made, SO_SNDTIMEO, (DWORD)seconds * 1000) ||
        set_option(made, SO_RCVTIMEO, (DWORD)seconds * 1000) ||
        connect(made, (const struct sockaddr *)&to, sizeof to))
        return give_up_socket(made);
    return (net_socket)made;
}

net_socket evecs__socket_copy(net_socket socket) {
    WSAPROTOCOL_INFOW about;
    if (WSADuplicateSocketW((SOCKET)socket, GetCurrentProcessId(), &about))
        return give_up_socket(INVALID_SOCKET);
    return (net_socket)WSASocketW(FROM_PROTOCOL_INFO, FROM_PROTOCOL_INFO, FROM_PROTOCOL_INFO,
                                  &about, 0, OPEN_FLAGS);
}

void evecs__socket_close(net_socket socket) { closesocket((SOCKET)socket); }

void evecs__socket_stop_reading(net_socket socket) { shutdown((SOCKET)socket, SD_RECEIVE); }

static int capped(size_t size) { return size < INT_MAX ? (int)size : INT_MAX; }

static ptrdiff_t checked_count(int count) {
    if (count < 0) set_errno();
    return count;
}

ptrdiff_t evecs__socket_send(net_socket socket, const char *bytes, size_t size) {
    return checked_count(send((SOCKET)socket, bytes, capped(size), 0));
}

ptrdiff_t evecs__socket_receive(net_socket socket, char *bytes, size_t size) {
    return checked_count(recv((SOCKET)socket, bytes, capped(size), 0));
}

bool evecs__socket_wait(net_socket socket, int milliseconds) {
    fd_set readable = {1, {(SOCKET)socket}};
    struct timeval wait = {milliseconds / 1000, milliseconds % 1000 * 1000L};
    return select(0, &readable, NULL, NULL, &wait) != 0;
}

static socket_state receive_at_once(net_socket socket, char *bytes, int size, int flags) {
    if (!evecs__socket_wait(socket, 0)) return SOCKET_IDLE;
    return recv((SOCKET)socket, bytes, size, flags) > 0 ? SOCKET_READY : SOCKET_ENDED;
}

socket_state evecs__socket_peek(net_socket socket) {
    return receive_at_once(socket, &(char){0}, 1, MSG_PEEK);
}

socket_state evecs__socket_drain(net_socket socket) {
    char unread[DRAIN_BYTES];
    return receive_at_once(socket, unread, sizeof unread, 0);
}
