// The game's side of the inspector: its files, and how a browser gets in.
#pragma once

#include "exchange.h"

// page.c

typedef struct rpc_page_file {
    const char *name;
    const unsigned char *bytes;
    size_t size;
} rpc_page_file;

const rpc_page_file *evecs__rpc_page_file(const char *path); // or NULL
const char *evecs__rpc_media_type(const rpc_page_file *file);

typedef struct rpc_header {
    const char *name, *value;
} rpc_header;

extern const rpc_header evecs__rpc_page_guards[]; // up to one without a name

// passes.c

enum { RPC_RUNS = 16, RPC_CODES = 8 };

// A start of the game. From then on its name is public, and its key works as the token does.
typedef struct rpc_run {
    rpc_secret name, key;
} rpc_run;

typedef struct rpc_passes {
    char *file; // an stb_ds array, or NULL if later runs are not to know of this one
    uint16_t port;
    bool read_only;
    rpc_run runs[RPC_RUNS]; // this one, and those to come
    size_t known;           // of those, from the file

    struct {
        rpc_secret code;
        double until;
    } codes[RPC_CODES];
    size_t codes_made;
    double link_seconds;
    char link[sizeof RPC_URL_START "65535/#code=" + RPC_TOKEN_LENGTH];
    double open_at; // when to start a browser, or 0
} rpc_passes;

// Sets `port` to that of the last run, or 0. Then the endpoint says which one it has got.
void evecs__rpc_recall_passes(rpc_passes *passes, evecs_world *world,
                              const evecs_remote_desc *desc);
evecs_status evecs__rpc_begin_run(rpc_passes *passes, evecs_world *world, uint16_t port);
void evecs__rpc_free_passes(rpc_passes *passes);

const char *evecs__rpc_new_link(rpc_passes *passes);
bool evecs__rpc_spend_code(rpc_passes *passes, const char *given);

// Notes that a page has come in, and returns the runs as JSON, to be released with evecs_free().
char *evecs__rpc_enter(rpc_passes *passes);

// Prints a link, and has a pump open it unless a page comes in first.
void evecs__rpc_invite(rpc_passes *passes);
void evecs__rpc_open_browser_when_due(rpc_passes *passes);
