// The table of methods, and what their handlers share.
#pragma once

#include "addons/common/words.h"
#include <evecs/containers.h>

#include <evecs/json.h>
#include <evecs/remote.h>

enum {
    RPC_PAGE_BYTES = 1 << 20,    // a page ends with the item that takes it past this
    RPC_VALUE_BYTES = 256 << 10, // of component data shown for one entity or event
    RPC_TEXT_BYTES = 1000,       // of a reason, a message or a value in a trace
    RPC_MAX_PARAMETERS = 8,
};

typedef struct rpc_subscription rpc_subscription;
typedef struct rpc_endpoint rpc_endpoint;

typedef struct rpc_error_log {
    evecs_observer observer;
    struct rpc_logged_error *entries; // an stb_ds array, oldest first
    uint64_t count;                   // of all that came, repeats included
} rpc_error_log;

enum { RPC_COPY_SLOTS = 8 };

struct evecs_remote {
    evecs_world *world;
    char *save_folder, *attach;
    void (*on_save)(const char *path, void *user);
    const char *(*look_ahead)(size_t index, void *user);
    void *user;
    evecs_copy *copies[RPC_COPY_SLOTS];
    bool read_only;
    bool shook_hands; // evecs_remote_answer has seen MCP's `initialize`
    double pump_seconds;
    rpc_endpoint *endpoint;
    rpc_error_log errors;
    rpc_subscription **subscriptions;
    uint64_t subscriptions_made;
    double measuring_timeout; // if it was get_timings that turned profiling on, or else 0
    double timings_asked;
};

typedef struct rpc_method rpc_method;

// One run of a method. A handler fills `result`, or reports an error and returns its status.
typedef struct rpc_call {
    evecs_remote *remote;
    evecs_world *world;
    const rpc_method *method;
    const json_t *arguments; // they fit the method's parameters
    json_t *result;
    evecs_json_pool pool;
    size_t errors; // that reached the host meanwhile
    struct {
        size_t first, limit, seen, shown, bytes;
    } page;

    // A handler that has more to do at the deadline sets `unfinished`, and is called again.
    double began, deadline;
    bool unfinished;
    bool in_pump; // a frame waits for it
    uint64_t ticks_run;
    bool forwarded; // to another program, through `socket`
    intptr_t socket;
} rpc_call;

typedef evecs_status rpc_handler(rpc_call *call);

typedef enum rpc_type {
    RPC_STRING,
    RPC_ENTITY,
    RPC_STRINGS,
    RPC_INTEGER,
    RPC_NUMBER,
    RPC_BOOLEAN,
    RPC_OBJECT,
    RPC_VALUE, // of a component: an object, or a string for a link
} rpc_type;

typedef struct rpc_parameter {
    const char *name;
    rpc_type type;
    const char *description;
    bool required;
    uint32_t least, most;       // of a number, or of the items in a list
    uint32_t usual;             // a number's default
    const char *const *choices; // of a string, up to a NULL; or NULL for any
} rpc_parameter;

// Those before RPC_ADDS leave the world as it is.
typedef enum rpc_effect {
    RPC_READS,
    RPC_WATCHES,  // adds to what the server keeps for its callers
    RPC_CONSUMES, // takes from that, or resets it
    RPC_ADDS,
    RPC_DESTROYS,
} rpc_effect;

struct rpc_method {
    const char *name;
    rpc_handler *handler;
    rpc_effect effect;
    const char *description;
    rpc_parameter parameters[RPC_MAX_PARAMETERS + 1]; // up to one without a name
};

static inline bool changes_world(const rpc_method *method) { return method->effect >= RPC_ADDS; }

// methods.c

extern const rpc_method evecs__rpc_methods[]; // up to one without a name

// A miss is an error that lists the methods.
const rpc_method *evecs__rpc_find_method(evecs_world *world, const char *name);

// arguments.c

json_t *evecs__rpc_schema(const rpc_method *method);
evecs_status evecs__rpc_check_arguments(const rpc_call *call);

// An argument that is absent or null reads as NULL, as its default, or as 0.
const json_t *evecs__rpc_argument(const rpc_call *call, const char *name);
const char *evecs__rpc_string(const rpc_call *call, const char *name);
double evecs__rpc_number(const rpc_call *call, const char *name);
size_t evecs__rpc_choice(const rpc_call *call, const char *name); // past the last if absent
evecs_status evecs__rpc_entity(const rpc_call *call, const char *name, evecs_id *entity);

// Prefers a prefab to an entity of that name, where the last prefers the entity.
evecs_status evecs__rpc_prefab(const rpc_call *call, const char *name, evecs_id *prefab);

// replies.c

// A value with its layout, which a reload may take from its component.
typedef struct rpc_value {
    const evecs_component_info *component;
    const evecs_type *type;
    const void *data;
    bool tag;
} rpc_value;

rpc_value evecs__rpc_value(const evecs_world *world, evecs_id component, const void *data);

void evecs__rpc_put(rpc_call *call, const char *key, json_t *value);
void evecs__rpc_put_count(rpc_call *call, const char *key, uint64_t count);

// Sets `key` to the start of `text`, unless that is NULL.
void evecs__rpc_set_text(json_t *object, const char *key, const char *text);

// An object of the values by component name. Those that do not fit are {"omitted_bytes": N}.
json_t *evecs__rpc_values(evecs_world *world, const rpc_value *values, size_t count);

// {"id", "name", "components"}, with only the components in `wanted`, an stb_ds array, if any.
json_t *evecs__rpc_show_entity(evecs_world *world, evecs_id entity, const evecs_id *wanted);

// A page holds up to the argument `limit` items and about RPC_PAGE_BYTES, in any number of lists.
bool evecs__rpc_page_full(const rpc_call *call);
void evecs__rpc_page_add(rpc_call *call, const char *list, json_t *item);

// For items that are all gone through for each page. `next` counts one, and says whether to add it.
evecs_status evecs__rpc_page_begin(rpc_call *call);
bool evecs__rpc_page_next(rpc_call *call);
void evecs__rpc_page_end(rpc_call *call);

// The argument `cursor`, if given, is `count` numbers joined by colons, the last up to `most`.
evecs_status evecs__rpc_read_cursor(const rpc_call *call, uint64_t *parts, size_t count,
                                    uint64_t most);

// Whether the argument `filter`, which may be NULL, lets through what has this name and pattern.
bool evecs__rpc_passes(const char *filter, const char *name, const char *pattern);

// pack.c

// Copies things one after another into `block`. Without a block, it only measures them.
typedef struct rpc_packer {
    char *block;
    size_t used;
} rpc_packer;

// Each returns the copy, or NULL when measuring. A value takes its strings and lists with it.
void *evecs__rpc_pack(rpc_packer *packer, const void *bytes, size_t size);
const char *evecs__rpc_pack_text(rpc_packer *packer, const char *text);
rpc_value evecs__rpc_pack_value(rpc_packer *packer, rpc_value value);

// traces.c

// With `again`, each fire has the arguments that repeat it.
json_t *evecs__rpc_show_trace(evecs_world *world, const evecs_trace *trace, bool again);

// The values of a trace's event as an stb_ds array, which starts with that of `first`.
rpc_value *evecs__rpc_traced_values(const evecs_trace *trace, evecs_id first);

// errors.c

void evecs__rpc_begin_error_log(evecs_remote *remote);
void evecs__rpc_end_error_log(evecs_remote *remote);
rpc_handler evecs__rpc_get_errors;

// describe.c, entities.c, control.c, subscriptions.c, feed.c, timings.c and provoke.c

rpc_handler evecs__rpc_describe_world, evecs__rpc_get_timings;
rpc_handler evecs__rpc_query_entities, evecs__rpc_get_entity, evecs__rpc_get_holders,
    evecs__rpc_spawn_entity, evecs__rpc_despawn_entity, evecs__rpc_set_component,
    evecs__rpc_remove_component;
rpc_handler evecs__rpc_run_ticks, evecs__rpc_pause, evecs__rpc_resume, evecs__rpc_set_speed,
    evecs__rpc_list_saves, evecs__rpc_save_world, evecs__rpc_load_world, evecs__rpc_capture_world,
    evecs__rpc_restore_world, evecs__rpc_reload_mod;
rpc_handler evecs__rpc_subscribe_events, evecs__rpc_subscribe_traces, evecs__rpc_take_events,
    evecs__rpc_unsubscribe_events;
rpc_handler evecs__rpc_fire_event, evecs__rpc_send_event, evecs__rpc_explain_event;

void evecs__rpc_put_clock(rpc_call *call);
void evecs__rpc_drop_subscriptions(evecs_remote *remote);
void evecs__rpc_refill_feeds(evecs_remote *remote);

// These end what a client that has gone left running. The second does so now if `at_once`.
void evecs__rpc_expire_subscriptions(evecs_remote *remote);
void evecs__rpc_expire_measuring(evecs_remote *remote, bool at_once);
