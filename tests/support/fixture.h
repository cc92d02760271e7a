// A world for each test, with its errors recorded and a log of what ran.
#pragma once

#include <criterion/criterion.h>
#include <evecs.h>
#include <string.h>

extern evecs_world *world;

// A test with a fresh world. It fails if an error is left that it did not expect.
#define TEST(suite, name)                                                                          \
    static void suite##_##name##_body(void);                                                       \
    Test(suite, name, .timeout = 120) {                                                            \
        open_world(NULL);                                                                          \
        suite##_##name##_body();                                                                   \
        close_world();                                                                             \
    }                                                                                              \
    static void suite##_##name##_body(void)

// Closes the open world, if any, and opens one whose errors are recorded. `desc` may be NULL.
void open_world(const evecs_world_desc *desc);
void close_world(void);

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

typedef struct place {
    const char *file;
    int line;
    const char *code;
} place;

#define HERE(code) ((place){__FILE__, __LINE__, code})

// Each ends the test if it does not hold. expect_eq takes integers, ids, statuses and pointers.
#define expect(truth) ((truth) ? (void)0 : fail_at(HERE(#truth), "does not hold"))
#define expect_eq(got, want) check_number(HERE(#got), (int64_t)(got), (int64_t)(want))
#define expect_ok(call) check_number(HERE(#call), call, EVECS_OK)
#define expect_text(got, want) check_text(HERE(#got), got, want)
#define expect_contains(got, part) check_contains(HERE(#got), got, part)

// Takes the oldest recorded error, which must have that status and hold each piece of text given.
#define expect_error(status, ...)                                                                  \
    check_error(HERE("the error"), status, EVECS_NAMES("", ##__VA_ARGS__))

// The call returns the status, or 0 or NULL, and reports it.
#define expect_refused(call, status, ...)                                                          \
    (check_number(HERE(#call), call, status), expect_error(status, ##__VA_ARGS__))
#define expect_none(call, status, ...) (expect_eq(call, 0), expect_error(status, ##__VA_ARGS__))

size_t errors_waiting(void);
void forget_errors(void);

// Of the error that was taken last. The culprit is "" if there was none.
const char *error_message(void);
const char *error_culprit(void);

// Appends a word to the log. expect_log compares the words, joined by spaces, and empties the log.
void note(const char *format, ...) EVECS_PRINTF(1, 2);
#define expect_log(want) check_log(HERE("the log"), want)
void forget_log(void);

// These register a rule that notes its name and then calls `.run`, if there is one.
#define LISTEN(title, ...)                                                                         \
    noted_listener((evecs_listener_desc){.name = (title), .match = __VA_ARGS__})
#define SYSTEM(title, ...) noted_system((evecs_system_desc){.name = (title), .match = __VA_ARGS__})
evecs_rule noted_listener(evecs_listener_desc desc);
evecs_rule noted_system(evecs_system_desc desc);

// Takes the entity through that many archetypes that it has not been in, and leaves them empty.
void wander(evecs_id entity, int archetypes);

// Formats into one of 64 buffers that are used in turn.
const char *text_of(const char *format, ...) EVECS_PRINTF(1, 2);

// `piece`, `times` over. Shares text_of's buffers.
const char *repeated(const char *piece, size_t times);

void fail_at(place at, const char *format, ...) EVECS_PRINTF(2, 3) __attribute__((noreturn));
void check_number(place at, int64_t got, int64_t want);
void check_text(place at, const char *got, const char *want);
void check_contains(place at, const char *got, const char *part);
void check_error(place at, evecs_status status, const char *const *parts);
void check_log(place at, const char *want);
