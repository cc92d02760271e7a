// Replaces a file so that a crash at any moment leaves either the old contents or the new.
#pragma once

#include "addons/json/codec.h"

typedef struct Replacement {
    FILE *file; // write the new contents here
    char *path, *temporary;
    char *warning; // an stb_ds array, for the caller to free
} Replacement;

// Call both, whatever the first returns. The second gives the file up if the job has failed.
bool evecs__replace_begin(Replacement *out, Codec *job, const char *path);
void evecs__replace_end(Replacement *out, Codec *job);

// Fails the job with errno as the cause.
bool evecs__replace_fail(Codec *job);
