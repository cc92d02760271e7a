// A mod's code and settings as they were read once. Each load of them, restarts included, is a
// version that the engine owns.
#pragma once

#include "manifest.h"

typedef struct remembered {
    char *bytes; // and a zero after them; NULL for a file that is absent
    size_t size;
} remembered;

typedef struct mod_code {
    uint32_t holds; // by the loader, and by each version, which may outlive it
    evecs_mod mod;
    evecs_language language;
    json_t *manifest, *values; // of the settings
    evecs_setting *settings;
    char *folder, *entry;
    struct {
        char *key;
        remembered value;
    } * files;

    uint64_t stamp;                          // of the folder that it was read from
    struct mod_version *current;             // the latest that loaded, until it is released
    struct mod_seat *seat;                   // of that one
    evecs_status failure;                    // of its latest load
    char in_the_way[EVECS_MAX_MOD_NAME + 1]; // of that load, as the engine says
} mod_code;

// A dependency's file that a version has read.
typedef struct loan {
    mod_code *lender; // held
    char *path;       // NULL if it only led on to a dependency of its own
    remembered file;
} loan;

typedef struct mod_version {
    evecs_mod mod; // first, since languages lead back to the rest by it
    mod_code *code;
    struct mod_seat *seat;
    loan *loans;
    void *state;
    bool started;
    const char *token; // the engine's copy of its version, whose address tells it from any other
} mod_version;

// The caller holds the result.
mod_code *evecs__code_new(evecs_world *world, const evecs_language *language, const char *folder,
                          json_t *manifest, json_t *overrides);
void evecs__code_let_go(mod_code *code);

// On failure, evecs_last_error says why.
bool evecs__code_load(mod_code *code, struct mod_seat *seat);

// False once the engine has unloaded or replaced it, on whoever's word.
bool evecs__code_runs(const mod_code *code);
