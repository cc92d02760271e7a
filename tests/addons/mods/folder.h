// A scratch folder of mods for each test. Paths are relative to it.
#pragma once

#include "tests/support/fixture.h"

#include <evecs/mods.h>

#ifdef _WIN32
#define LIBRARY_ENDING ".dll"
#else
#define LIBRARY_ENDING ".so"
#endif
#define MOD_LIBRARY "mod" LIBRARY_ENDING

// A TEST in an empty working folder. It also checks that each version of each mod was released.
#define MODS_TEST(suite, name)                                                                     \
    static void suite##_##name##_play(void);                                                       \
    TEST(suite, name) {                                                                            \
        enter_scratch();                                                                           \
        suite##_##name##_play();                                                                   \
        leave_scratch();                                                                           \
    }                                                                                              \
    static void suite##_##name##_play(void)

void enter_scratch(void);
void leave_scratch(void);

// Replaces the world with one that has the tag Hit, and the language of "init.txt", whose mods
// note their name when they load and fail if their file says "fail". If it says "read base", they
// note that mod's lib/part.txt too, and fail if that says so.
void reopen(void);

extern int mapped;              // versions not yet released
extern const evecs_mod *latest; // the latest mod of that language

// These make any folders on the way. In text, ' stands for ".
void put(const char *path, const char *text);
void put_bytes(const char *path, const void *bytes, size_t size);
void remove_all(const char *path);

// The bytes of one of the tests' libraries, in an stb_ds array.
char *library_bytes(const char *library);
void put_library(const char *mod, const char *library);

// Version 1.0.0 of a mod in mods/NAME, or any in mods/FOLDER. `more` is further keys for its
// mod.json, or "".
void put_plain(const char *name, const char *more);
void put_plain_in(const char *folder, const char *name, const char *version, const char *more);
void put_probe(const char *name, const char *act, const char *other);

// A mod of the library bank.c, which does what `settings` say.
void put_bank(const char *name, const char *version, const char *more, const char *settings);

#define load_mods() evecs_mods_load(world, "mods", NULL)

// "name:state" for each mod, joined by spaces.
const char *states(void);
evecs_mod_listing listing(const char *name); // its text is in text_of's buffers
const char *running(void);                   // the engine's mods in its order, joined by spaces

// For evecs_mods_on_change: notes "[name version]" or "[name gone]".
void note_change(const char *name, const char *version, void *user);

evecs_outcome fire_hit(void);
