// Runs the test that is named, or else lists them all. Each needs a process of its own.
#include <criterion/criterion.h>

#include <string.h>
#include <unistd.h>

const stand_in_test *criterion_current_test;
static stand_in_test *all_tests;
static FILE *caught_errors;

void stand_in_add(stand_in_test *test) {
    test->next = all_tests;
    all_tests = test;
}

void cr_redirect_stderr(void) {
    caught_errors = tmpfile();
    cr_assert(caught_errors && dup2(fileno(caught_errors), STDERR_FILENO) >= 0, "cannot redirect");
}

FILE *cr_get_redirected_stderr(void) {
    fflush(stderr);
    rewind(caught_errors);
    return caught_errors;
}

int main(int count, char **arguments) {
    for (const stand_in_test *test = all_tests; test; test = test->next) {
        if (count < 2) puts(test->full_name);
        if (count < 2 || strcmp(test->full_name, arguments[1]) != 0) continue;
        criterion_current_test = test;
        if (test->init) test->init();
        test->run();
        // A crash does not reach the exit status under every emulator. A test may have
        // redirected either stream.
        printf("\npassed %s\n", test->full_name);
        fprintf(stderr, "\npassed %s\n", test->full_name);
        return EXIT_SUCCESS;
    }
    return count < 2 ? EXIT_SUCCESS : EXIT_FAILURE;
}
