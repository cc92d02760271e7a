// evecs run
#include "autosave.h"

#include "addons/system/disk.h"
#include "addons/system/process.h"

#include <evecs/containers.h>

#include <errno.h>
#include <evecs/json.h>
#include <evecs/threads.h>
#include <inttypes.h>

// Better to learn it now than after hours of play.
static bool can_save_to(const char *path) {
    file_facts facts = evecs__disk_facts(path);
    int fault = facts.kind == NO_FILE ? errno : facts.kind == FOLDER ? EISDIR : 0;
    if (!fault || (fault == ENOENT && path[0])) {
        char *folder = evecs__disk_parent(path);
        fault = evecs__disk_may_write(folder) ? 0 : errno;
        evecs_free(folder);
    }
    if (fault) evecs__cli_say("cannot save to %s: %s", path, strerror(fault));
    return !fault;
}

// A server that is started again without --load would put a new world in place of its old one.
// With --ticks, the file is the result of an experiment, and is replaced as any output is.
static bool would_lose_a_world(const cli_options *options) {
    if (!options->save || options->load || options->has_ticks) return false;
    file_facts facts = evecs__disk_facts(options->save);
    if (facts.kind != PLAIN_FILE || !facts.size) return false;
    evecs__cli_say("a new world would replace %s: add --load %s to play on, or remove that file",
                   options->save, options->save);
    return true;
}

typedef struct game {
    const cli_options *options;
    cli_host host;
    evecs_remote *remote;
    cli_autosave autosave;
} game;

static void between_frames(game *running) {
    const cli_options *options = running->options;
    if (options->watch) evecs__cli_watch(&running->host, evecs_mods_poll);
    evecs_remote_pump(running->remote);
    evecs__cli_autosave_poll(&running->autosave);
}

static void run_ticks(game *running, uint64_t ticks) {
    for (; ticks > 0 && !evecs__process_should_stop(); ticks--) {
        evecs_step(running->host.world, 1);
        between_frames(running);
    }
}

static void run_in_real_time(game *running) {
    double frame = 1 / evecs_clock_of(running->host.world).tick_rate;
    for (double before = evecs_seconds(); !evecs__process_should_stop();) {
        double now = evecs_seconds();
        evecs_frame(running->host.world, now - before);
        before = now;
        between_frames(running);
        evecs_sleep(now + frame - evecs_seconds());
    }
}

static bool serve(game *running) {
    const cli_options *options = running->options;
    const char *file = options->endpoint ? options->endpoint : "evecs-endpoint.json";
    running->remote = evecs__cli_start_remote(&running->host, options, file);
    if (running->remote)
        evecs__cli_say("serving %s; the token is in %s", evecs_remote_url(running->remote), file);
    return running->remote;
}

static void play(game *running) {
    const cli_options *options = running->options;
    evecs_world *world = running->host.world;
    if (options->trace)
        evecs_observe(world, &(evecs_observer_desc){.trace = evecs_print_trace, .user = stderr});
    evecs_step(world, 0); // setup and start systems, which are no part of any tick's time
    if (options->profile) evecs_profile(world, true);
    running->autosave =
        (cli_autosave){&running->host, options->save, options->autosave, .since = evecs_seconds()};

    if (options->has_ticks) run_ticks(running, options->ticks);
    else run_in_real_time(running);

    evecs__cli_autosave_finish(&running->autosave);
    if (options->save)
        evecs__cli_after_save(&running->host, options->save, evecs_save(world, options->save),
                              evecs_clock_of(world).tick);
    if (options->profile) evecs_print_profile(world, stderr);
}

static const char *lacking_option(const cli_options *options) {
    if (options->read_only && !options->serve)
        return "--read-only is about requests, so it needs --serve";
    if (options->drop_kept && !options->load)
        return "--drop-kept is about what a save holds, so it needs --load";
    if (options->autosave > 0 && !options->save)
        return "--autosave needs --save, which names the file";
    return NULL;
}

// Short enough to copy by hand.
static uint64_t fresh_seed(void) {
    uint32_t seed;
    return evecs__random_bytes(&seed, sizeof seed) ? seed : (uint32_t)evecs_nanoseconds();
}

int evecs__cli_run(const cli_options *options) {
    const char *lack = lacking_option(options);
    if (lack) evecs__cli_say("%s", lack);
    if (lack || (options->save && !can_save_to(options->save)) || would_lose_a_world(options))
        return CLI_WRONG_CALL;

    bool is_new = evecs__cli_is_new_world(options);
    evecs__cli_note_save(is_new ? NULL : options->load, NULL);
    cli_options seeded = *options;
    // A run of so many ticks is an experiment, and has to give the same result each time.
    if (is_new && !options->has_seed && !options->has_ticks) {
        seeded.seed = fresh_seed();
        evecs__cli_say("the new world has --seed %" PRIu64, seeded.seed);
    }
    game running = {.options = options};
    int status = evecs__cli_open(&running.host, &seeded);
    if (status != CLI_OK) return status;
    evecs__process_catch_stops(); // the run then ends after its frame, and saves
    if (options->serve && !serve(&running)) {
        evecs__cli_close(&running.host);
        return CLI_WRONG_CALL;
    }
    play(&running);
    return evecs__cli_close(&running.host);
}
