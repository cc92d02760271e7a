// A load takes three steps: read all of the save aside, check its links, and only then restore.
#pragma once

#include "addons/json/format.h"
#include "addons/json/keeping/keeper.h"
#include "addons/json/reader.h"

typedef struct Record {
    const char *name;
    size_t values_end; // its values start where the previous record's end
    uint64_t order;    // of a scheduled event
    Origin origin;
} Record;

// What the save has under one component's name.
typedef struct Stored {
    const char *name;
    evecs_component_info info; // of its heir before the mods restart, or zeros
    bool as_saved;             // its heir has the save's shape, and no migration is due
    bool direct;               // values that fit need not go by way of the shelf
    bool unreported;
    Kept *shelved; // an array
    KeptQueue queue;
} Stored;

// What one system has seen of one component.
typedef struct Seen {
    const char *system, *match;
    const Stored *stored;
    json_int_t members; // a digest
    evecs_id *entities;
    char **texts; // or NULL for one that is new to it
} Seen;

typedef struct Load {
    Keeper *keeper;
    Codec job, values_job;
    Reader in;
    evecs_json_pool pool;

    uint32_t format; // 0 until it is known
    uint64_t tick;
    json_t *mods, *shapes, *other_sections;
    const char **setups;
    evecs_id *ids, *free_ids;
    Record *records; // one for each of `ids`
    evecs_value *values;
    Seen *seen;
    struct {
        const char *key;
    } * names;
    struct {
        char *key;
        Stored *value;
    } * stored;
} Load;

// entries.c. The values' sections need those before them to have been taken.
bool evecs__take_entry(Load *load, Section section, json_t *json, Origin origin);

// seen.c
bool evecs__take_seen(Load *load, json_t *json);
void evecs__put_seen(const Load *load);

// stored.c
Stored *evecs__stored(Load *load, const char *name);
char *evecs__text_to_shelve(Load *load, Stored *stored, json_t *value); // to free

// sections.c and links.c
bool evecs__read_save(Load *load);
bool evecs__check_links(Load *load);
