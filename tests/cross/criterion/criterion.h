// As much of Criterion as the tests use, for the platforms that it is not built for.
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct stand_in_test {
    const char *name, *full_name;
    void (*run)(void);
    void (*init)(void);
    double timeout; // each-test.sh has one for all
    struct stand_in_test *next;
} stand_in_test;

#ifdef __cplusplus
extern "C" {
#endif
extern const stand_in_test *criterion_current_test;
void stand_in_add(stand_in_test *test);
void cr_redirect_stderr(void);
FILE *cr_get_redirected_stderr(void);
#ifdef __cplusplus
}
#endif

#define Test(suite, title, ...)                                                                    \
    static void stand_in_##suite##_##title(void);                                                  \
    __attribute__((constructor)) static void add_##suite##_##title(void) {                         \
        static stand_in_test test = {.name = #title,                                               \
                                     .full_name = #suite "/" #title,                               \
                                     .run = stand_in_##suite##_##title,                            \
                                     __VA_ARGS__};                                                 \
        stand_in_add(&test);                                                                       \
    }                                                                                              \
    static void stand_in_##suite##_##title(void)

#define cr_skip_test(reason) (printf("\nskipped: %s\n", reason), exit(EXIT_SUCCESS))
#define cr_assert_fail(...) (printf(__VA_ARGS__), puts(""), exit(EXIT_FAILURE))
#define cr_assert(truth, ...) ((truth) ? (void)0 : cr_assert_fail(__VA_ARGS__))
