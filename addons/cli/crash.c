// The last words of a crash. What the handler calls must be async-signal-safe, and it saves
// nothing, since the world may be broken.
#include "cli.h"

#include <evecs/containers.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

static struct {
    int number;
    const char *name;
    struct sigaction before; // a sanitizer's, perhaps
} crashes[] = {
    {.number = SIGSEGV, .name = "SIGSEGV"}, {.number = SIGBUS, .name = "SIGBUS"},
    {.number = SIGFPE, .name = "SIGFPE"},   {.number = SIGILL, .name = "SIGILL"},
    {.number = SIGABRT, .name = "SIGABRT"}, {.number = SIGTRAP, .name = "SIGTRAP"},
};

enum { CRASHES = sizeof crashes / sizeof *crashes };

typedef struct file_start {
    char bytes[256];
} file_start;

static const evecs_world **worlds; // `evecs test` has two during a restart
static char latest_save[PATH_MAX + 64];
static const char *endpoint_file;
static file_start endpoint_start;

static file_start start_of(const char *path) {
    file_start start = {0};
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0) return start;
    if (read(file, start.bytes, sizeof start.bytes - 1) < 0) start.bytes[0] = '\0';
    close(file);
    return start;
}

static void say(const char *const *parts) {
    while (*parts && write(STDERR_FILENO, *parts, strlen(*parts)) >= 0) parts++;
}

static void say_who_ran(void) {
    for (size_t i = arrlenu(worlds); i--;) {
        evecs_runner runner = evecs_who_runs(worlds[i]);
        if (!strcmp(runner.mod, "host") && !runner.rule) continue;
        const char *place = runner.rule      ? runner.rule
                            : runner.loading ? "its load"
                                             : "a migration, an observer or a destructor";
        say(EVECS_NAMES("evecs: the mod ", runner.mod, " was running, in ", place, "\n"));
        return;
    }
    say(EVECS_NAMES("evecs: no mod was running, but one in C may have done harm earlier\n"));
}

// The world is read last, as that may crash too.
static void last_words(const char *signal_name) {
    // Another game may have written its own address there since.
    if (endpoint_file && !strcmp(start_of(endpoint_file).bytes, endpoint_start.bytes))
        unlink(endpoint_file);
    say(EVECS_NAMES("evecs: crashed with ", signal_name, latest_save, "\n"));
    say_who_ran();
}

static void report(int number, siginfo_t *info, void *context) {
    // A parallel system crashes on several threads at once. The first one ends the process.
    static atomic_flag crashed = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&crashed))
        for (;;) pause();

    size_t index = 0;
    while (crashes[index].number != number) index++;
    last_words(crashes[index].name);
    const struct sigaction *before = &crashes[index].before;
    if (before->sa_flags & SA_SIGINFO) before->sa_sigaction(number, info, context);
}

static void on_crash(int number, siginfo_t *info, void *context) {
    static _Thread_local volatile sig_atomic_t reporting; // which a sanitizer may end with an abort
    if (!reporting++) report(number, info, context);
    signal(number, SIG_DFL);
    raise(number);
}

void evecs__cli_catch_crashes(void) {
    // For when the usual stack has overflowed.
    static char spare[1 << 16];
    stack_t stack;
    if (!sigaltstack(NULL, &stack) && stack.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, NULL);

    struct sigaction action = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigemptyset(&action.sa_mask);
    sigaddset(&action.sa_mask, SIGPIPE);
    for (size_t i = 0; i < CRASHES; i++) sigaction(crashes[i].number, &action, &crashes[i].before);
}

void evecs__cli_note_world(const evecs_world *world) { arrput(worlds, world); }

void evecs__cli_free_world(evecs_world *world) {
    size_t index = 0;
    while (index < arrlenu(worlds) && worlds[index] != world) index++;
    evecs_world_free(world);
    if (index < arrlenu(worlds)) arrdel(worlds, index);
    if (!arrlenu(worlds)) arrfree(worlds);
}

void evecs__cli_note_endpoint(const char *file) {
    endpoint_start = start_of(file);
    endpoint_file = file;
}

void evecs__cli_note_save(const char *path, const evecs_world *saved) {
    char tick[32] = "";
    if (saved) snprintf(tick, sizeof tick, ", of tick %" PRIu64, evecs_clock_of(saved).tick);
    if (path) snprintf(latest_save, sizeof latest_save, "; the latest save is %s%s", path, tick);
    else strcpy(latest_save, "; this world has not been saved");
}
