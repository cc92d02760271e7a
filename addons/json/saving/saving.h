// A save is written one entry at a time, each on its own line. Nothing in it may depend on the
// order in which mods came and went, so names are sorted.
#pragma once

#include "addons/json/format.h"
#include "addons/json/keeping/keeper.h"
#include "addons/json/saving/replace.h"

typedef struct Saving {
    Codec job;
    const char *path;
    Replacement out;
    Keeper *keeper;
    uint64_t written;
    size_t entries;   // in the list being written
    char *text;       // of one entry
    evecs_id *ids;    // of one entity's components
    char **keys;      // by component, its name as JSON
    json_t *left_out; // the names of components that have no form to be saved in
    json_t *queues;   // by name, the id of each that has anything to save, or 0 if it is shelved
} Saving;

// writer.c. These steal `json`. With NULL, an entry is what is in `text`.
void evecs__write_text(Saving *save, const char *text);
void evecs__write_section(Saving *save, const char *key, json_t *json);
void evecs__begin_list(Saving *save, Section section);
void evecs__write_entry(Saving *save, json_t *json);
void evecs__end_list(Saving *save);
void evecs__append_value(Saving *save, json_t *json); // to `text`
json_t *evecs__sorted(json_t *object);

// entities.c and queues.c
void evecs__write_entity(Saving *save, evecs_id entity);
void evecs__find_queues(Saving *save);
void evecs__write_queues(Saving *save);
