// Looks after the data that no running code can take.
//
// A value whose component is absent lies on a *shelf*, as text on its entity. A member that no
// longer fits is set *aside*, in a list "@kept" of the object that had it. Whatever is kept is
// *tagged*, so that a migration can still make sense of it: each object has "@": [component,
// version], and ids and long integers are wrapped as {"@id": ...} and {"@integer": ...}.
//
// A reload and a load come to the same: the values concerned become tagged text, are migrated, and
// go to their component if it is there, and else to its shelf.
#pragma once

#include "addons/common/versions.h"
#include "addons/json/codec.h"

enum { DEEPEST_KEPT = 1000 }; // so that jansson can read it again, with its tags

typedef struct Kept {
    uint64_t key; // an entity, or the number of a queued event
    char *value;
} Kept;

typedef struct KeptQueue {
    char **events;
    evecs_read_position *readers; // with names of their own
} KeptQueue;

// All that is kept under one component's name.
typedef struct Shelf {
    const char *name;
    evecs_id holder; // the component that has the texts, once there are any
    evecs_id live;   // the one of that name, once it has been offered any
    KeptQueue queue;
    bool stocked;      // it may have texts or a queue
    evecs_id tried;    // for that component, so they stay until its mod starts again
    bool awaits_route; // or until some prefab is back
    bool unreported;

    // Of the live values that have members set aside, the last encodings, with those members.
    Kept *aside, *aside_in_queue;
} Shelf;

// Tagged values on their way from a component or from a shelf.
typedef struct Batch {
    Shelf *shelf;
    evecs_id live;               // the component that has them now, or 0
    bool outgoing;               // which goes, or has another layout
    bool copied;                 // so they are not taken off the shelf
    const char *copy_of, *taker; // for format 1: the bare name, and the mod that gets the copy
    bool shelved;                // they are for no component yet
    bool transient;              // so they are never shelved
    bool migrated;               // some migration has run on them
    bool has_queue;
    Kept *values; // an array
    KeptQueue queue;
} Batch;

// What a mod's data was before it started, until its last migration is done.
typedef struct Before {
    char *key;       // the mod
    uint64_t number; // in the order in which they were made
    json_t *records;
    Batch *batches;
    evecs_component_info *declared;
} Before;

typedef struct Keeper {
    evecs_world *world;
    const evecs_copy *copy; // in its place, while that is being saved
    struct {
        char *key;
        Shelf *value;
    } * shelves;
    Shelf **by_id; // by `holder` and by `live`

    // Records by mod: the "version" that its data is of, and the one that it is "migrated" for.
    json_t *mods;
    json_t *saved_mods;
    json_t *waiting;  // during a load, the names of the mods that have yet to get their data
    json_t *format_1; // see format_1.c

    evecs_save_section *sections;
    json_t *other_sections; // of the last load
    bool (*follow_load)(evecs_world *world, bool again);

    const char *starting; // the mod of the change under way
    Batch *batches;
    Before *befores;
    uint64_t befores_made, copies_made;
} Keeper;

static inline const char *text_in(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

typedef struct Prefix {
    char text[EVECS_MAX_NAME + 1];
} Prefix;

static inline Prefix prefix_of(const char *full_name) {
    Prefix prefix;
    snprintf(prefix.text, sizeof prefix.text, "%.*s", (int)strcspn(full_name, ":"), full_name);
    return prefix;
}

static inline bool is_built_in(evecs_id component) {
    return component && component <= EVECS_LAST_BUILT_IN;
}

// As format 1 has them. A built-in link, which is kept while its prefab is away, has no prefix
// either.
static inline bool is_bare(const evecs_world *world, const char *name) {
    return !strchr(name, ':') && !is_built_in(evecs_heir_of(world, name, 0).id);
}

static inline bool is_host(const char *mod) { return !strcmp(mod, "host"); }

static inline Codec value_codec(const Keeper *keeper, evecs_json_pool *pool) {
    return (Codec){.world = keeper->world,
                   .pool = pool,
                   .for_save = true,
                   .quiet = true,
                   .counted_mods = json_object_get(keeper->format_1, "mods")};
}

// keeper.c
Keeper *evecs__keeper(evecs_world *world); // made if need be
Keeper *evecs__keeper_if_any(const evecs_world *world);
void evecs__keeper_empty(Keeper *keeper);    // of what is not on entities
void evecs__keeper_free(Keeper *keeper);     // all but the struct
void evecs__record_running_mods(void *user); // a Keeper
json_t *evecs__record_in(const evecs_world *world, const json_t *records, const char *mod);
bool evecs__has_started(const Keeper *keeper, const char *mod); // or is the one that is starting
Prefix evecs__owner_of(const Keeper *keeper, const evecs_component_info *info);

// shelves.c
Shelf *evecs__shelf(Keeper *keeper, const char *name); // made if need be
Shelf *evecs__shelf_by_id(const Keeper *keeper, evecs_id id);
void evecs__index_shelf(Keeper *keeper, Shelf *shelf, evecs_id id);
bool evecs__shelve(Keeper *keeper, Shelf *shelf, evecs_id entity, const char *text);
Kept *evecs__shelved_values(const Keeper *keeper, const Shelf *shelf); // copies
size_t evecs__count_values(const evecs_world *world, evecs_id component);
void evecs__remove_everywhere(evecs_world *world, evecs_id component);
void evecs__clear_shelf(Keeper *keeper, Shelf *shelf); // but for what is set aside
void evecs__clear_aside(Kept **aside);
void evecs__keep_reader(KeptQueue *queue, evecs_read_position reader);
void evecs__append_queue(KeptQueue *queue, const KeptQueue *later);
void evecs__free_queue(KeptQueue *queue);
void evecs__free_values(Kept *values);
void evecs__free_batches(Batch *batches);

// tags.c. A shape names the members of a component that are ids, long integers or components.
typedef struct Shapes {
    json_t *by_name;
    const json_t *records; // that give the versions; a mod with none has the one that is running
} Shapes;

json_t *evecs__members_digest(const evecs_component_info *info); // the same on every platform
void evecs__add_shape(const Keeper *keeper, json_t *shapes, const evecs_component_info *info);
void evecs__tag(Codec *job, Shapes shapes, const char *component, json_t *value);
// Steals a whole value, which may be a link's, and returns text to free.
char *evecs__tagged_text(Codec *job, Shapes shapes, const char *component, json_t *value);
json_t *evecs__untagged(const json_t *json);         // a copy to compare
json_t *evecs__plain_data(Codec *job, json_t *json); // a copy to migrate
bool evecs__alike(const json_t *a, const json_t *b);
bool evecs__nests_deeper(const json_t *json, size_t depth);

// aside.c
typedef struct Fitting {
    const Keeper *keeper;
    Codec *job;
    json_t *set_aside; // the names of the members, as keys; NULL for none
} Fitting;

// Decodes whatever fits. Returns false if the value as a whole does not; else sets `*aside` to NULL
// or to text for Shelf.aside.
bool evecs__fit(Fitting *fitting, json_t *json, const evecs_component_info *info,
                evecs_value *value, char **aside);
void evecs__set_aside(json_t *object, const char *member, json_t *value, const char *version);

// carry.c. Encodes a live value with the members that are set aside for it.
json_t *evecs__encode_with_aside(Codec *job, const evecs_component_info *info, const void *value,
                                 Kept **aside, uint64_t key);

// migrations.c
typedef struct Migration {
    evecs_migration_desc desc;
    char *below;
} Migration;

const Migration *evecs__migrations_of(const evecs_world *world, const char *mod); // by version
bool evecs__must_migrate(const evecs_world *world, const json_t *records, const char *mod);
bool evecs__is_too_old(const evecs_world *world, const json_t *records, const char *mod);

// migrate.c. The second runs those without a component.
bool evecs__migrate_batch(Keeper *keeper, Batch *batch);
bool evecs__migrate_rest(evecs_world *world, const char *mod, const char *from);

// gather.c: fills keeper->batches.
void evecs__gather(Keeper *keeper, const evecs_handover *change, bool migrating);

// place.c
void evecs__place(Keeper *keeper, Batch *batches);
void evecs__drop_aside(evecs_id entity, evecs_id component, void *keeper);

// handover.c
evecs_keeper evecs__keeper_hooks(Keeper *keeper);
void evecs__report_orphans(Keeper *keeper); // the data that running mods have just lost a place for
void evecs__forget_before(Keeper *keeper, const char *mod);

// format_1.c
json_t *evecs__begin_format_1(const evecs_world *world, json_t *records, bool has_routes);
void evecs__gather_copies(Keeper *keeper, Shelf *shelf);
void evecs__note_copies(Keeper *keeper, const char *mod);
bool evecs__needs_format_1(const Keeper *keeper);
evecs_id evecs__child_at(Codec *job, evecs_id parent, size_t position);
