// Both promises, on random histories of a server: live equals restart, and nothing is lost.
//
//   test_promises [FIRST_SEED [COUNT]]
//
// The first history that fails is shrunk and told, and its files are left.
#include "files.h"
#include "history.h"
#include "story.h"
#include "tests/support/random.h"

#include <inttypes.h>
#include <sys/wait.h>
#include <unistd.h>

enum { USUAL_SEEDS = 30, SECONDS_FOR_A_HISTORY = 60 };

static const char *scratch;

typedef enum Voice { SILENT, FAILURE_ONLY, WHOLE_STORY } Voice;

// In a process of its own, so that a crash or a leak is told like any other failure.
static bool holds(const History *history, Voice voice) {
    make_empty_folder(scratch);
    pid_t child = fork();
    if (child == 0) {
        alarm(SECONDS_FOR_A_HISTORY);
        telling = voice == WHOLE_STORY;
        require(chdir(scratch) == 0, "cannot enter %s", scratch);
        require(voice != SILENT || freopen("/dev/null", "w", stderr), "cannot be silent");
        play_history(history);
        exit(EXIT_SUCCESS);
    }
    int status;
    require(child > 0 && waitpid(child, &status, 0) == child, "cannot run a history");
    return status == 0;
}

// Leaves out runs of steps, ever shorter, as long as it still fails.
static void shrink(History *history) {
    for (int length = STEPS / 4; length; length /= 2) {
        for (int end = STEPS; end > 0; end -= length) {
            History shorter = *history;
            for (int step = end; step-- && step >= end - length;) shorter.skipped[step] = true;
            if (memcmp(shorter.skipped, history->skipped, sizeof shorter.skipped) != 0 &&
                !holds(&shorter, SILENT))
                *history = shorter;
        }
    }
}

int main(int count, char **arguments) {
    uint64_t first = count > 1 ? strtoull(arguments[1], NULL, 10) : 1;
    uint64_t seeds = count > 2   ? strtoull(arguments[2], NULL, 10)
                     : count > 1 ? 1
                                 : seed_count(USUAL_SEEDS);
    scratch =
        mkdtemp(TEXT("%s/evecs-promises-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp"));
    require(scratch, "cannot make a scratch folder");
    History failed = {0};
    int failures = 0;
    for (History history = {.seed = first}; history.seed < first + seeds; history.seed++) {
        if (holds(&history, FAILURE_ONLY)) continue;
        fprintf(stderr, "Seed %" PRIu64 " fails.\n\n", history.seed);
        if (!failures++) failed = history;
    }
    if (!failures) return remove_tree(scratch), EXIT_SUCCESS;
    fprintf(stderr, "%d of %" PRIu64 " fail. The history of seed %" PRIu64 ", shrunk:\n", failures,
            seeds, failed.seed);
    shrink(&failed);
    holds(&failed, WHOLE_STORY);
    fprintf(stderr, "Its files are in %s\n", scratch);
    return EXIT_FAILURE;
}
