// Reflected values as JSON, and saves. docs/json.md has the JSON form of each type.
//
// Every json_t returned is a new reference, and none that is passed in is stolen. A call that fails
// reports an error as the engine does.
#pragma once

#include <evecs.h>
#include <jansson.h>

#define EVECS_SAVE_FORMAT 2
#define EVECS_MAX_SAVE (UINT64_C(16) << 30)       // bytes in a save
#define EVECS_MAX_SAVE_ENTRY (UINT64_C(64) << 20) // bytes that one entity takes in a save
#define EVECS_MAX_DECODED (UINT64_C(256) << 20)   // bytes of memory in one decoded value

// Replaces the file atomically and durably, keeping its permissions and symbolic links. A read-only
// file is refused, as is a second save to it at once. Neither call is allowed inside callbacks.
EVECS_API evecs_status evecs_save(evecs_world *world, const char *path);

// Replaces all ordinary entities, the queues and the tick, and restarts the mods; or fails and
// changes nothing. Data that no running code can take is kept until some can. A kept member goes
// with its component, a kept link with its target, and a list item's kept members follow it.
EVECS_API evecs_status evecs_load(evecs_world *world, const char *path);

// The same with text in memory. `*text` ends with a NUL that `*size` does not count, and is NULL
// after a failure. Release it with evecs_free().
EVECS_API evecs_status evecs_save_buffer(evecs_world *world, char **text, size_t *size);
EVECS_API evecs_status evecs_load_buffer(evecs_world *world, const char *text, size_t size);

// Write what evecs_save would have at the capture: on any thread, whatever the world does
// meanwhile, and even once it is freed. So they report to no world. `*message` is the error, or the
// warnings one to a line, or NULL; release it with evecs_free(). With no `message`, that is
// printed.
EVECS_API evecs_status evecs_save_copy(const evecs_copy *copy, const char *path, char **message);
EVECS_API evecs_status evecs_save_copy_buffer(const evecs_copy *copy, char **text, size_t *size,
                                              char **message);

// From now on, the data of a mod that goes is kept, and a reload converts and migrates values. The
// calls that save, load or migrate do this too, and so does the mods add-on.
EVECS_API void evecs_keep_data(evecs_world *world);

typedef struct evecs_migration_desc {
    evecs_id component; // one that the mod has registered, or 0 to run once
    const char *below;  // it is for what versions older than this one left

    // For a component, it gets each such value, which it may edit, and may only read the world.
    // Without one, it gets null, and may change the world as a setup system would. Returns a new
    // reference to the new value (or to any), or NULL after reporting why it failed.
    json_t *(*run)(evecs_world *world, json_t *old, void *user);
    void *user;
} evecs_migration_desc;

// Only while a mod loads. Migrations run in order of version. If one fails, the mod does not start,
// and its data stays as it was; but the ids that it spawned are used up, and its writes count for
// Changed.
EVECS_API evecs_status evecs_migrate(evecs_world *world, const evecs_migration_desc *desc);

// The version of a mod that the last loaded save recorded, or NULL. Lasts until the next load.
EVECS_API const char *evecs_saved_version(const evecs_world *world, const char *mod);

// How many entities have a value of this component kept for them while it is not registered.
EVECS_API size_t evecs_kept_count(const evecs_world *world, const char *component);

// Destroys what is kept for one mod, or with NULL for all: the values and queued events that no
// running code has, members that were set aside, and what sections keep. Not inside callbacks.
EVECS_API evecs_status evecs_drop_kept(evecs_world *world, const char *mod);

// An optional part of every save, for an add-on's state. One that nobody reads is written back.
typedef struct evecs_save_section {
    const char *key;                                 // at the top of the save
    json_t *(*save)(evecs_world *world, void *user); // a new reference, or NULL to leave it out

    // Optional. Says what is wrong with the section, which then fails the load, or returns NULL.
    const char *(*check)(const json_t *section);

    // Gets the section, or NULL if the save has none, before any mod restarts. Returns whether mods
    // must restart even in a world that has not run yet.
    bool (*restore)(evecs_world *world, const json_t *section, void *user);
    void *user;

    // Optional. A version of that mod has loaded, or a save has, and its migrations have succeeded:
    // what it has stored from then on counts. It may only read the world.
    void (*started)(evecs_world *world, const char *mod, void *user);

    // Optional, for evecs_drop_kept. Destroys what is kept for that mod, or with NULL for all,
    // unless running code has it. Returns whether there was any.
    bool (*drop)(evecs_world *world, const char *mod, void *user);

    // Copies of the world hold the section too, by `save` and `restore`, which may then only read
    // the world. These optional three take their place. `copy` is a number that tells a copy from
    // all others, and the last says that it has gone. Other threads may use what `capture` returns,
    // so neither it nor `rewind` may keep or count a reference to any part of that.
    json_t *(*capture)(evecs_world *world, uint64_t copy, void *user);
    void (*rewind)(evecs_world *world, const json_t *section, uint64_t copy, void *user);
    void (*forget)(evecs_world *world, uint64_t copy, void *user);
} evecs_save_section;

// `section` is copied, and its callbacks must last as long as the world. If the last loaded save
// had that key, `restore` is called now.
EVECS_API evecs_status evecs_add_save_section(evecs_world *world,
                                              const evecs_save_section *section);

// For a loader of mods, of which a world has one. `follow` comes after each load, and may load
// mods. If it returns true, the save is loaded `again`.
EVECS_API void evecs_follow_loads(evecs_world *world,
                                  bool (*follow)(evecs_world *world, bool again));

// A component's value (NULL: the default): an object of its members, {} for a tag, an id for a
// link, and null for data without members. Returns NULL if `component` is not one.
EVECS_API json_t *evecs_json_encode(evecs_world *world, evecs_id component, const void *value);

// The same for a value of any type, such as a layout that its component no longer has.
EVECS_API json_t *evecs_json_encode_as(evecs_world *world, const evecs_type *type,
                                       const void *value);

// {"id": ..., "name": ..., "components": {"Health": {...}, "parent": ...}}, where "name" may be
// absent. Also for prefabs and events in flight. Returns NULL if the entity is not alive.
EVECS_API json_t *evecs_json_entity(evecs_world *world, evecs_id entity);

// The JSON Schema (2020-12) of what evecs_json_encode gives and evecs_json_decode takes.
EVECS_API json_t *evecs_json_schema(evecs_world *world, evecs_id component);

// Holds decoded values. Start from a zeroed one; its members are private.
typedef struct evecs_json_pool {
    void **blocks;
    char *next;
    size_t left;
    void **made;
} evecs_json_pool;

// Frees all that was decoded into the pool, which can then be used again. Call it after failures
// too, and before a mod goes whose hooks have made any of it.
EVECS_API void evecs_json_release(evecs_json_pool *pool);

// Makes a value in the pool, to lend to evecs_set, evecs_fire or evecs_send. It is a copy of `base`
// (NULL: the default) with the members that `json` (NULL or null: none) gives. A list is replaced
// whole. An error gives the member's path, and the nearest name to a misspelt one.
EVECS_API evecs_status evecs_json_decode(evecs_world *world, evecs_id component, const json_t *json,
                                         const void *base, evecs_json_pool *pool,
                                         evecs_value *value);

// Decodes {"Damage": {"amount": 3}, "Critical": {}} onto defaults. `*values` is an array in the
// pool with json_object_size(components) entries, for evecs_spawn_with or an event's `more`.
EVECS_API evecs_status evecs_json_decode_all(evecs_world *world, const json_t *components,
                                             evecs_json_pool *pool, evecs_value **values);

// An id as a string of digits, or null for 0.
EVECS_API json_t *evecs_json_id(evecs_id id);

// Reads an id ("4294967297", "#4294967297" or a number), a name, or NULL or null for 0. A name must
// be in use, but an id may be stale. `what` ("target", say) starts the error message.
EVECS_API evecs_status evecs_json_to_id(evecs_world *world, const json_t *json, const char *what,
                                        evecs_id *id);

// A component or a prefab as saves give it, such as ["base:Tank", "radio:#0"], or null if the id
// names neither. The second gives what such a route leads to now, or 0 and no error.
EVECS_API json_t *evecs_json_route(evecs_world *world, evecs_id id);
EVECS_API evecs_id evecs_json_follow(evecs_world *world, const json_t *route);

// Any C string, for people to read: U+FFFD stands for each byte that is not UTF-8. NULL gives null.
EVECS_API json_t *evecs_json_text(const char *text);

// Compact text on one line, with 0.1 for 0.10000000000000001 where that is exact. Release with
// evecs_free().
EVECS_API char *evecs_json_dump(const json_t *json);

// Reads a UTF-8 file of at most `limit` bytes that holds one value. A byte order mark and CRLF are
// fine; a repeated key is not. Returns NULL with EVECS_IO, EVECS_LIMIT, or EVECS_SYNTAX and a
// message that starts "path:line:column: ".
EVECS_API json_t *evecs_json_read_file(evecs_world *world, const char *path, size_t limit);

// The same for a file that people type, which may have // and /* */ comments and last commas. An
// integer beyond 64 bits becomes a real, and \u0000 or half a surrogate pair becomes U+FFFD.
EVECS_API json_t *evecs_json_read_config(evecs_world *world, const char *path, size_t limit);

// Reads any valid JSON without a repeated key, up to 2,048 levels deep, or returns NULL. Strings
// are treated as above. An integer from 2^63 that fits a u64, and a number that no double holds,
// become strings of their text; other integers beyond 64 bits become reals. `error` may be NULL.
EVECS_API json_t *evecs_json_read_text(const char *text, size_t length, json_error_t *error);

// For errors about a file that has been read: the line of a key, or 0. `keys` leads
// to it through nested objects, as in EVECS_NAMES("settings", "speed").
EVECS_API size_t evecs_json_line_of(const char *path, const char *const *keys);

// Private: see <evecs/descriptors.h> and <evecs/fingerprint.h>.
#ifndef EVECS_BUILDING
EVECS_WITH_ROOM(evecs_status, evecs_migrate, evecs_migration_desc)
EVECS_WITH_ROOM(evecs_status, evecs_add_save_section, evecs_save_section)
#define evecs_migrate evecs_migrate_with_room
#define evecs_add_save_section evecs_add_save_section_with_room
#endif
#undef EVECS_IF_JSON
#define EVECS_IF_JSON(...) __VA_ARGS__
