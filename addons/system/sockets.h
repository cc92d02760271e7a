// TCP on the loopback address. A call that fails sets errno.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef intptr_t net_socket;
enum { NO_SOCKET = -1 };

// One that does not block. A port of 0 is set to a free one.
net_socket evecs__socket_listen(uint16_t *port);

// One that blocks, for up to that long each time; after it a call fails with ETIMEDOUT.
net_socket evecs__socket_connect(uint16_t port, int seconds);

net_socket evecs__socket_copy(net_socket socket);
void evecs__socket_close(net_socket socket); // keeps errno
void evecs__socket_stop_reading(net_socket socket);

// These return a count of bytes, or -1. Nothing more will be received after a 0.
ptrdiff_t evecs__socket_send(net_socket socket, const char *bytes, size_t size);
ptrdiff_t evecs__socket_receive(net_socket socket, char *bytes, size_t size);

// Whether receiving would not block, or comes not to within that time.
bool evecs__socket_wait(net_socket socket, int milliseconds);

// These never wait. The second throws away some of what has come.
typedef enum socket_state { SOCKET_IDLE, SOCKET_READY, SOCKET_ENDED } socket_state;
socket_state evecs__socket_peek(net_socket socket);
socket_state evecs__socket_drain(net_socket socket);
