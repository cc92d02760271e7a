// Calls methods on the fixture's world. JSON is written with ' for ".
#pragma once

#include "tests/support/game.h"

#include <evecs/json.h>
#include <evecs/remote.h>

extern evecs_remote *remote;

// A GAME_TEST whose world has a remote.
#define REMOTE_TEST(suite, name)                                                                   \
    static void suite##_##name##_serve(void);                                                      \
    GAME_TEST(suite, name) {                                                                       \
        remote = evecs_remote_start(world, NULL);                                                  \
        suite##_##name##_serve();                                                                  \
    }                                                                                              \
    static void suite##_##name##_serve(void)

// What these return lasts until the next of them.

// The whole reply, or NULL for none.
json_t *reply_to(evecs_protocol protocol, const char *message);

// The result of a call that must succeed, and the message of one that must fail.
json_t *call(const char *method, const char *params);
const char *refusal(const char *method, const char *params);

// The part of `json` at a path such as "events.0.tick", or NULL.
json_t *part(json_t *json, const char *path);
int64_t number_at(json_t *json, const char *path);
const char *text_at(json_t *json, const char *path);
size_t size_at(json_t *json, const char *path);

// The strings at `path` in each item of `list`, joined by spaces.
const char *texts_in(json_t *list, const char *path);

#define expect_json(got, want) check_json(HERE(#got), got, want)
void check_json(place at, const json_t *got, const char *want);
