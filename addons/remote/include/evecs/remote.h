// Lets tools and agents look at a world and drive it, through JSON-RPC 2.0 and MCP.
#pragma once

#include <evecs.h>

#define EVECS_MAX_REQUEST (4 << 20) // bytes in one message

typedef struct evecs_remote evecs_remote;

// The zero value of each member is its default.
typedef struct evecs_remote_desc {
    // Turns on the HTTP endpoint, on loopback. Its address and a random token are written to this
    // file, which only its owner can read and which goes with the remote. NULL: no endpoint.
    const char *endpoint_file;
    uint16_t port;           // any free one
    const char *save_folder; // for save_world and load_world, which are refused without one
    bool read_only;          // refuse every method that changes the world or its clock
    double pump_seconds;     // after which a pump leaves the rest of its work to the next: 0.004

    // Another program's endpoint file. Methods then run in that program, and this world serves only
    // to report errors. Not together with `endpoint_file`.
    const char *attach;

    void (*on_save)(const char *path, void *user); // after each save_world that succeeds
    void *user;

    // Prints a link to the inspector on standard error, and opens it where there is a browser. It
    // needs `endpoint_file`, and leaves a private file with ".inspector" after that name, by which
    // an open page finds the game again after a restart.
    bool inspect;
    double link_seconds; // for which an unused link works: 900

    // Optional, and also gets `user`. While evecs_remote_answer is at a long call, it asks for the
    // messages that wait behind it, from 0 until it gets NULL. One may be MCP's cancellation.
    const char *(*look_ahead)(size_t index, void *user);
} evecs_remote_desc;

// Returns NULL on failure. A world has one remote at most, which lasts until it is stopped or the
// world is freed. Only evecs_remote_url and evecs_remote_link are allowed inside callbacks.
EVECS_API evecs_remote *evecs_remote_start(evecs_world *world, const evecs_remote_desc *desc);
EVECS_API void evecs_remote_stop(evecs_remote *remote);

// Answers the requests that have reached the endpoint, and ends the subscriptions of clients that
// have gone. It never waits for a client. Call it between frames. NULL does nothing.
EVECS_API void evecs_remote_pump(evecs_remote *remote);

// "http://127.0.0.1:PORT", or NULL without an endpoint.
EVECS_API const char *evecs_remote_url(const evecs_remote *remote);

// A new link to the inspector, which lets one browser in, or NULL without an endpoint. The text
// lasts until the next call.
EVECS_API const char *evecs_remote_link(evecs_remote *remote);

typedef enum evecs_protocol { EVECS_JSON_RPC, EVECS_MCP } evecs_protocol;

// Answers one message in full, for a transport of your own. Returns one line of JSON without its
// newline, to be released with evecs_free(), or NULL for a notification.
EVECS_API char *evecs_remote_answer(evecs_remote *remote, evecs_protocol protocol,
                                    const char *message, size_t length);

// Private: see <evecs/fingerprint.h>.
#undef EVECS_IF_REMOTE
#define EVECS_IF_REMOTE(...) __VA_ARGS__
