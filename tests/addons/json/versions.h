// A mod, "m", whose components and migrations each test chooses.
#pragma once

#include "support.h"

typedef struct Version {
    const char *number; // NULL is "1"
    const char *item;   // the members of Thing, which Data can have as a member, or NULL
    const char *data;   // the members of Data, or NULL
    void (*more)(void); // the rest of its load, or NULL
} Version;

// Both ways of coming to another version. They return the status of its load.
typedef evecs_status Update(Version version);
Update reload, restart_with;

// Runs the test with each.
#define UPDATE_TEST(suite, name)                                                                   \
    static void suite##_##name##_by(Update *update);                                               \
    JSON_TEST(suite, name##_live) { suite##_##name##_by(reload); }                                 \
    JSON_TEST(suite, name##_restarted) { suite##_##name##_by(restart_with); }                      \
    static void suite##_##name##_by(Update *update)

// Of the entity "it", which is spawned if need be.
void set_data(const char *json);
const char *data_now(void);

// Registers a migration of that component, or of none.
void migrate(const char *component, const char *below, json_t *(*run)(json_t *old));
