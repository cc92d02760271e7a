// What was on the disk when it was last surveyed, and a patrol that notices changes to that.
#pragma once

#include "addons/system/disk.h"

typedef struct watched {
    char *path;
    uint64_t stamp;
    uint64_t names; // a folder's, summed up
    bool is_folder;
    bool unsure; // whether its names could have changed under that stamp
} watched;

enum { CODE, ASSETS, URGENCIES };

// Of a mod's folder, or of the folders that lead to the mods.
typedef struct survey {
    watched *paths[URGENCIES];
    const char **sources; // within those paths, from the mod's folder on
    uint64_t stamp;       // of all its files
    bool outdated;
} survey;

// A walk through all paths of one urgency, a few at a time.
typedef struct patrol {
    size_t survey, path;
    double owed; // steps

    const watched *listed; // a folder whose names are being read
    folder_listing *listing;
    file_facts facts;
    uint64_t names;
    bool unsure;
} patrol;

typedef struct watch {
    struct {
        char *key; // a mod's folder, or "" for those around the mods
        survey *value;
    } * surveys;
    patrol patrols[URGENCIES];
    double patrolled_at;
    bool alarmed; // a look at the folder is due
} watch;
