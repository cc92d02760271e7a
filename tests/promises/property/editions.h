// What the authors of the mods release. Every mod runs the code in mod/, and an edition is the
// mod.json that tells that code what to be.
#pragma once

#include "text.h"

#include <jansson.h>

enum { AUTHORS = 5, MEMBERS = 3, KEEPSAKES = 3, MAX_MIGRATIONS = 6, MAX_EDITIONS = 256 };

// The names that a Coin's one number has had.
extern const char *const member_names[MEMBERS];

// A member that is written once, when a purse is opened. A form without a type leaves it out.
typedef struct Keepsake {
    const char *name;
    struct {
        const char *type, *value;
    } forms[3];
} Keepsake;

extern const Keepsake keepsakes[KEEPSAKES];

// Adds `factor` times one member of a Coin to another, and drops the first. With a factor of 0, it
// is a general migration.
typedef struct Migration {
    int below, from, to, factor;
} Migration;

typedef enum Fault {
    SOUND,
    BAD_MANIFEST,
    BAD_CODE,
    LOAD_FAILS,
    MIGRATION_FAILS, // its last
    SETUP_FAILS,
} Fault;

// Another author's mod, by the name and version that it had at the time. The name is "" for none.
typedef struct Other {
    const char *name;
    int author, version;
} Other;

typedef struct Edition {
    int number, author; // the first is its place in `editions`
    int former_names, version;
    unsigned renamed; // a bit for each of its names that can change
    Fault fault;
    bool native;
    bool starts;  // it has a start system
    bool borrows; // its dependency's Critter, rather than declaring it again
    bool gambles; // that just one mod before it has an Item, and declares none
    bool lenient; // about the version of the mod that it needs
    Other required, optional, after, disables;
    int member, number_type, forms[KEEPSAKES];
    int shape; // of Critter and Item, which strangers each have and dependents share
    int order, every, children, flavour;
    Migration migrations[MAX_MIGRATIONS];
    int migration_count;
} Edition;

extern Edition editions[MAX_EDITIONS];

// Each returns a new edition.
const Edition *release_update(int author, uint64_t *dice); // or the first
const Edition *release_broken(int author, uint64_t *dice);
const Edition *release_renamed(int author, uint64_t *dice);
const Edition *release_older(int author, uint64_t *dice);
const Edition *release_fixed(int author);
const Edition *release_independent(int author); // which nothing should keep from running

const Edition *latest_edition(int author); // NULL before the first
int edition_count(void);

const char *mod_name(const Edition *edition);

// The full name of its "Purse", its "Coin" and the like.
Text own_name(const Edition *edition, const char *stem);

// The `below` of its last migration, or 0.
int least_version(const Edition *edition);

json_t *manifest_of(const Edition *edition);
Text summary_of(const Edition *edition);
