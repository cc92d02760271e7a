// What the json tests share. In the JSON that these take, ' stands for ".
#pragma once

#include "sample.h"
#include "tests/support/game.h"

extern evecs_id SAMPLE;
extern evecs_json_pool pool;

// A GAME_TEST that also has Sample, and runs in a folder of its own.
#define JSON_TEST(suite, name)                                                                     \
    static void suite##_##name##_run(void);                                                        \
    GAME_TEST(suite, name) {                                                                       \
        begin_json_test();                                                                         \
        suite##_##name##_run();                                                                    \
        end_json_test();                                                                           \
    }                                                                                              \
    static void suite##_##name##_run(void)

void begin_json_test(void);
void end_json_test(void);

// Replaces the world with an empty one that has the same components.
void new_game(void);

evecs_id declare(const char *name, const char *members);

// Each result lasts until the test ends.
json_t *parsed(const char *json);
const char *file_text(const char *path);
const char *saved(void);                       // saves to world.json and gives its text
const char *saved_components(evecs_id entity); // the same, for one entity, with '
const char *text_from(json_t *stolen);         // with '

void write_bytes(const char *path, const char *bytes, size_t size);
void write_json(const char *path, const char *json);

// Writes world.json with these entities, from line 2 on, and loads it.
evecs_status load_entities(const char *json);

#define expect_json(stolen, want) expect_text(text_from(stolen), want)

// Loads corpus/format-1.json or a copy, in which a gem has a member that Sample lacks.
void load_format_1(const char *path);

evecs_status decode(evecs_id component, const char *json, evecs_value *value);

uint64_t next_random(uint64_t *state);

// The ids of a new world's first entities.
#define FIRST "4294967297"
#define SECOND "4294967298"
#define THIRD "4294967299"
