// A save is written one entry at a time, each on its own line. Nothing in it may depend on the
// order in which mods came and went, so names are sorted.
#pragma once

#include "addons/json/format.h"
#include "addons/json/keeping/copies.h"
#include "addons/json/saving/replace.h"

// A column of kept values.
typedef struct Shelved {
    const Shelf *shelf;
    const char *const *texts;
    bool hidden; // by a live value of that name
} Shelved;

typedef struct Saving {
    Codec job;
    const char *path; // or NULL, for `buffer`
    Replacement out;
    char *buffer;
    size_t room;     // in that
    char **warnings; // each an stb_ds array

    // What is saved. Nothing here reads a world, so any thread may write it.
    const evecs_snapshot *snapshot;
    Keeper *keeper;
    json_t *sections; // the add-ons'
    bool needs_format_1;

    uint64_t written;
    size_t entries;   // in the list being written
    char *text;       // of one entry
    Shelved *shelved; // of the table being written
    char **keys;      // by component, its name as JSON
    json_t *left_out; // the names of components that have no form to be saved in
    json_t *queues;   // by name, each that has anything to save: 1 + its index, or 0 if shelved
} Saving;

// writer.c. These steal `json`. With NULL, an entry is what is in `text`.
void evecs__write_text(Saving *save, const char *text);
void evecs__write_section(Saving *save, const char *key, json_t *json);
void evecs__write_lent_section(Saving *save, const char *key, const json_t *json);
void evecs__begin_list(Saving *save, Section section);
void evecs__write_entry(Saving *save, json_t *json);
void evecs__end_list(Saving *save);
void evecs__append_value(Saving *save, json_t *json); // to `text`
json_t *evecs__sorted(json_t *object);

// save.c, entities.c, queues.c and seen.c
void evecs__write_save(Saving *save, const evecs_snapshot *snapshot);
void evecs__write_table(Saving *save, const evecs_shown_table *table);
void evecs__find_queues(Saving *save);
void evecs__write_queues(Saving *save);
void evecs__write_seen(Saving *save);
