// Turning values into JSON and back, for the public calls and for saves.
#pragma once

#include "addons/common/words.h"
#include <evecs/containers.h>

#include <evecs/json.h>

// Past this, a reader that holds numbers as doubles would change an integer.
#define EXACT_INTEGER (INT64_C(1) << 53)

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

// The keys that kept values have besides members. See keeper.h.
#define TAG_KEY "@"
#define ASIDE_KEY "@kept"
#define ID_KEY "@id"
#define INTEGER_KEY "@integer"

// What {"@id": ...} or {"@integer": ...} holds, or else `json` itself.
static inline json_t *unwrapped(const json_t *json) {
    if (json_object_size(json) != 1) return (json_t *)json;
    json_t *id = json_object_get(json, ID_KEY), *integer = json_object_get(json, INTEGER_KEY);
    return id ? id : integer ? integer : (json_t *)json;
}

// Read and write bytes as a T, whatever they were declared as.
#define LOAD(T, from) (*(EVECS_TYPEOF(T) *)memcpy(&(T){0}, from, sizeof(T)))
#define STORE(T, to, value) memcpy(to, &(T){(T)(value)}, sizeof(T))

// The state of one job. It keeps the first failure, to be reported once its place is known.
typedef struct Codec {
    evecs_world *world;
    const evecs_copy *copy; // for encoding a save, in place of the world
    evecs_json_pool *pool;  // for decoding
    uint64_t decoded;       // bytes taken for the value being decoded
    bool for_save;          // components and prefabs go by route
    bool quiet;             // a failure needs no message
    bool lenient;           // a part that does not fit is left as it was
    bool unresolved;        // a route has led to nothing
    struct {
        evecs_id key;
        evecs_id *value;
    } * children;               // each prefab's nameless ones, once asked for
    const json_t *counted_mods; // whose children those are
    evecs_status status;
    char *message;
} Codec;

// These return false. Places are added from the inside out, each in front of the message, which
// starts as ": " and the cause.
bool evecs__json_fail(Codec *job, evecs_status status, const char *format, ...) EVECS_PRINTF(3, 4);
bool evecs__json_within(Codec *job, const char *format, ...) EVECS_PRINTF(2, 3);
bool evecs__json_within_entity(Codec *job, evecs_id id, const char *name);
bool evecs__json_expected(Codec *job, const char *what, const json_t *found);
bool evecs__json_unknown(Codec *job, const char *what, const char *name, const char *const *known,
                         size_t count);

// Fails on the first key of `object` that is not known.
bool evecs__json_only_keys(Codec *job, const json_t *object, const char *what,
                           const char *const *known, size_t count);

// The position of `name`, or `count`.
size_t evecs__json_find(const char *name, const char *const *known, size_t count);

// Reports the failure if there was one, and frees the job but not its pool.
evecs_status evecs__json_finish(Codec *job);

void *evecs__json_allocate(evecs_json_pool *pool, size_t size, size_t alignment);
char *evecs__json_copy_text(evecs_json_pool *pool, const char *text);

// jansson gives NULL when memory runs out, and would then drop a key in silence. This aborts.
json_t *evecs__json_made(json_t *json) EVECS_NEVER_NULL;

// Both steal `value`. The key must be UTF-8.
void evecs__json_put(json_t *object, const char *key, json_t *value);
void evecs__json_push(json_t *array, json_t *value);

#define PACK(...) evecs__json_made(json_pack(__VA_ARGS__))

// Appends to an stb_ds array of char, without a NUL.
void evecs__json_append(char **text, const json_t *json);

// An stb_ds array.
const char **evecs__json_sorted_keys(json_t *object);

json_t *evecs__json_sorted(const json_t *json); // a copy, with its keys in order

// Reads text that evecs_json_dump wrote.
json_t *evecs__json_parse(const char *text);

// The forms of scalars. A string that is read lives in the job's pool.
json_t *evecs__json_from_integer(evecs_kind kind, const void *value);
json_t *evecs__json_from_float(evecs_kind kind, const void *value);
json_t *evecs__json_from_string(const char *text);
json_t *evecs__json_from_string_member(const evecs_type *type, const void *value);
json_t *evecs__json_from_bytes(const void *bytes, size_t size); // as hex
json_t *evecs__json_from_entity(Codec *job, evecs_id id);
bool evecs__json_to_integer(Codec *job, const json_t *json, evecs_kind kind, void *value);
bool evecs__json_to_float(Codec *job, const json_t *json, evecs_kind kind, void *value);
bool evecs__json_to_string(Codec *job, const json_t *json, const char **text);
bool evecs__json_to_string_member(Codec *job, const json_t *json, const evecs_type *type,
                                  void *value);
bool evecs__json_to_bytes(Codec *job, const json_t *json, void *bytes, size_t size);
bool evecs__json_to_entity(Codec *job, const json_t *json, evecs_id *id);

// The significant digits that the reals in `json` need.
int evecs__json_precision(const json_t *json);

typedef struct IntegerRange {
    int64_t least;
    uint64_t most;
} IntegerRange;

IntegerRange evecs__json_range(evecs_kind kind);

// NULL, and an error that is already reported, if `id` is no component.
const evecs_component_info *evecs__json_component(evecs_world *world, evecs_id id);

// Whether a save can hold its values.
static inline bool is_described(const evecs_component_info *info) {
    return !info->size || evecs_flat_type_of(info) || info->plain;
}

// Plain data is saved as if it had one member, "bytes": an array with no type of item.
typedef struct StandIn {
    evecs_type whole, bytes;
    evecs_member member;
} StandIn;

// The component's flat type, or else one that is made in `room`.
const evecs_type *evecs__json_type_of(const Codec *job, const evecs_component_info *info,
                                      StandIn *room);

// Encoding fails only for a save, and still returns a value: see job->status.
json_t *evecs__json_from_component(Codec *job, const evecs_component_info *info, const void *value);

bool evecs__json_to_component(Codec *job, const json_t *json, const evecs_component_info *info,
                              const void *base, evecs_value *value);

// A copy in the job's pool, or NULL after failing.
void *evecs__json_flatten(Codec *job, const evecs_component_info *info, const void *value);

// Whether a part of a saved value would decode as that type, leaving aside what is inside objects.
bool evecs__json_suits(Codec *job, const json_t *json, const evecs_type *type);
