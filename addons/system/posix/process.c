#define _GNU_SOURCE
#include "addons/system/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

char **evecs__process_begin(char **arguments) {
    // Keeps the mods' lines and ours in order, in a pipe too.
    setvbuf(stdout, NULL, _IOLBF, 0);
    setvbuf(stderr, NULL, _IOLBF, 0);
    return arguments;
}

bool evecs__process_shows_colour(void) { return isatty(STDERR_FILENO); }

FILE *evecs__process_take_output(void) {
    int descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (descriptor < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) return NULL;
    signal(SIGPIPE, SIG_IGN);
    return fdopen(descriptor, "w");
}

size_t evecs__process_read_input(char *bytes, size_t size) {
    ssize_t count;
    do count = read(STDIN_FILENO, bytes, size);
    while (count < 0 && errno == EINTR);
    return count > 0 ? (size_t)count : 0;
}

bool evecs__process_has_input(void) {
    return poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) > 0;
}

static volatile sig_atomic_t stopping;

static void on_stop(int signal) {
    (void)signal;
    stopping = true;
}

// A closed pipe counts too, since Ctrl-C also ends the program that reads ours.
void evecs__process_catch_stops(void) {
    struct sigaction once = {.sa_handler = on_stop, .sa_flags = (int)(SA_RESTART | SA_RESETHAND)};
    struct sigaction always = {.sa_handler = on_stop, .sa_flags = SA_RESTART}, hangup;
    sigaction(SIGINT, &once, NULL);
    sigaction(SIGTERM, &once, NULL);
    sigaction(SIGPIPE, &always, NULL);
    sigaction(SIGHUP, NULL, &hangup);
    if (hangup.sa_handler != SIG_IGN) sigaction(SIGHUP, &always, NULL); // not under nohup
}

bool evecs__process_should_stop(void) { return stopping; }

static struct {
    int number;
    const char *name;
    struct sigaction before; // a sanitizer's, perhaps
} crashes[] = {
    {.number = SIGSEGV, .name = "SIGSEGV"}, {.number = SIGBUS, .name = "SIGBUS"},
    {.number = SIGFPE, .name = "SIGFPE"},   {.number = SIGILL, .name = "SIGILL"},
    {.number = SIGABRT, .name = "SIGABRT"}, {.number = SIGTRAP, .name = "SIGTRAP"},
};

static void (*say_last_words)(const char *cause);

static void report_crash(int number, siginfo_t *info, void *context) {
    // A parallel system crashes on several threads at once. The first one ends the process.
    static atomic_flag crashed = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&crashed))
        for (;;) pause();

    size_t index = 0;
    while (crashes[index].number != number) index++;
    say_last_words(crashes[index].name);
    const struct sigaction *before = &crashes[index].before;
    if (before->sa_flags & SA_SIGINFO) before->sa_sigaction(number, info, context);
}

static void on_crash(int number, siginfo_t *info, void *context) {
    static _Thread_local volatile sig_atomic_t reporting; // which a sanitizer may end with an abort
    if (!reporting++) report_crash(number, info, context);
    signal(number, SIG_DFL);
    raise(number);
}

void evecs__process_catch_crashes(void (*last_words)(const char *cause)) {
    say_last_words = last_words;

    // For when the usual stack has overflowed.
    static char spare[1 << 16];
    stack_t stack;
    if (!sigaltstack(NULL, &stack) && stack.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, NULL);

    struct sigaction action = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigemptyset(&action.sa_mask);
    sigaddset(&action.sa_mask, SIGPIPE);
    for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++)
        sigaction(crashes[i].number, &action, &crashes[i].before);
}

void evecs__process_write_error(const char *text) {
    if (write(STDERR_FILENO, text, strlen(text)) < 0) return; // there is nobody to tell
}

void evecs__process_read_start(const char *path, char *bytes, size_t size) {
    memset(bytes, 0, size);
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0) return;
    if (read(file, bytes, size) < 0) bytes[0] = '\0';
    close(file);
}
