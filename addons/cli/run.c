// evecs run
#include "cli.h"

#include <evecs/containers.h>

#include <errno.h>
#include <evecs/json.h>
#include <evecs/remote.h>
#include <inttypes.h>
#include <libgen.h>
#include <signal.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t stopping;

static void stop(int signal) {
    (void)signal;
    stopping = true;
}

// The run ends after the frame, and saves. A second Ctrl-C ends one that is stuck. A closed pipe
// counts too, since Ctrl-C also ends the program that reads ours.
static void stop_on_signals(void) {
    struct sigaction once = {.sa_handler = stop, .sa_flags = (int)(SA_RESTART | SA_RESETHAND)};
    struct sigaction always = {.sa_handler = stop, .sa_flags = SA_RESTART}, hangup;
    sigaction(SIGINT, &once, NULL);
    sigaction(SIGTERM, &once, NULL);
    sigaction(SIGPIPE, &always, NULL);
    sigaction(SIGHUP, NULL, &hangup);
    if (hangup.sa_handler != SIG_IGN) sigaction(SIGHUP, &always, NULL); // not under nohup
}

// Better to learn it now than after hours of play.
static bool can_save_to(const char *path) {
    struct stat file;
    int fault = stat(path, &file) != 0 ? errno : S_ISDIR(file.st_mode) ? EISDIR : 0;
    if (!fault || (fault == ENOENT && path[0])) {
        char *copy = evecs_strdup(path);
        fault = access(dirname(copy), W_OK) == 0 ? 0 : errno;
        free(copy);
    }
    if (fault) evecs__cli_say("cannot save to %s: %s", path, strerror(fault));
    return !fault;
}

typedef struct game {
    cli_host host;
    evecs_remote *remote;
    bool watch;
} game;

static void between_frames(game *running) {
    if (running->watch) evecs__cli_watch(&running->host, evecs_mods_poll);
    evecs_remote_pump(running->remote);
}

static void run_ticks(game *running, uint64_t ticks) {
    evecs_step(running->host.world, 0);
    for (; ticks > 0 && !stopping; ticks--) {
        evecs_step(running->host.world, 1);
        between_frames(running);
    }
}

static void run_in_real_time(game *running) {
    double frame = 1 / evecs_clock_of(running->host.world).tick_rate;
    for (double before = evecs_seconds(); !stopping;) {
        double now = evecs_seconds();
        evecs_frame(running->host.world, now - before);
        before = now;
        between_frames(running);
        double spare = now + frame - evecs_seconds();
        if (spare > 0) nanosleep(&(struct timespec){.tv_nsec = (long)(spare * 1e9)}, NULL);
    }
}

static bool serve(game *running, const cli_options *options) {
    const char *file = options->endpoint ? options->endpoint : "evecs-endpoint.json";
    evecs_remote_desc desc = {
        .endpoint_file = file, .save_folder = "saves", .read_only = options->read_only};
    running->remote = evecs_remote_start(running->host.world, &desc);
    if (running->remote)
        evecs__cli_say("serving %s; the token is in %s", evecs_remote_url(running->remote), file);
    return running->remote;
}

int evecs__cli_run(const cli_options *options) {
    if (options->read_only && !options->serve) {
        evecs__cli_say("--read-only is about requests, so it needs --serve");
        return CLI_WRONG_CALL;
    }
    if (options->drop_kept && !options->load) {
        evecs__cli_say("--drop-kept is about what a save holds, so it needs --load");
        return CLI_WRONG_CALL;
    }
    if (options->save && !can_save_to(options->save)) return CLI_WRONG_CALL;
    game running = {.watch = options->watch};
    int status = evecs__cli_open(&running.host, options);
    if (status != CLI_OK) return status;
    evecs_world *world = running.host.world;
    stop_on_signals();
    if (options->serve && !serve(&running, options)) {
        evecs__cli_close(&running.host);
        return CLI_WRONG_CALL;
    }
    if (options->trace)
        evecs_observe(world, &(evecs_observer_desc){.trace = evecs_print_trace, .user = stderr});

    if (options->has_ticks) run_ticks(&running, options->ticks);
    else run_in_real_time(&running);

    if (options->save && evecs_save(world, options->save) == EVECS_OK)
        evecs__cli_say("saved tick %" PRIu64 " to %s", evecs_clock_of(world).tick, options->save);
    else if (options->save) running.host.failed = true;
    return evecs__cli_close(&running.host);
}
