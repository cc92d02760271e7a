// What the commands of `evecs` share.
#pragma once

#include <evecs/mods.h>
#include <evecs/remote.h>

// Exit statuses.
enum { CLI_OK, CLI_FAILED, CLI_WRONG_CALL };

// main.c refuses an option that the command does not take.
typedef struct cli_options {
    const char *operand; // MODS or NAME; NULL only with `attach`
    const char *settings, *host, *load, *save, *attach, *endpoint;
    const char **drop_kept; // an stb_ds array
    uint64_t ticks, seed;
    double autosave; // in seconds; 0 for never
    bool has_ticks, has_seed, trace, profile, watch, serve, inspect, read_only, native;
} cli_options;

// The commands. Each returns the exit status.
int evecs__cli_run(const cli_options *options);
int evecs__cli_check(const cli_options *options);
int evecs__cli_test(const cli_options *options);
int evecs__cli_new(const cli_options *options);
int evecs__cli_mcp(const cli_options *options);

// A world that runs the folder of mods. Its errors go to standard error.
typedef struct cli_host {
    evecs_world *world;
    size_t found; // mods, at the start
    bool failed;  // a mod failed to load or raised an error

    bool following;  // edits, just now
    bool new_code;   // has loaded since the components were last looked over
    bool *unsavable; // by component id, if that has been said; an stb_ds array
} cli_host;

// Loads the mods, with `settings`, and then the save `load`. `host` must not move afterwards.
// A mod that fails only sets `failed`. Any status but CLI_OK has been explained, and leaves no
// world.
int evecs__cli_open(cli_host *host, const cli_options *options);

// With an endpoint, unless `endpoint_file` is NULL. Returns NULL, having said why, on failure.
evecs_remote *evecs__cli_start_remote(cli_host *host, const cli_options *options,
                                      const char *endpoint_file);

// Follows edits to the mods, by evecs_mods_poll or evecs_mods_refresh.
void evecs__cli_watch(cli_host *host, evecs_status (*follow)(evecs_world *world));

// Whether there is no save to start from.
bool evecs__cli_is_new_world(const cli_options *options);

// Loads the save `load` and drops what is asked. Returns false, having said why, if nothing may
// run.
bool evecs__cli_load_save(cli_host *host, const cli_options *options);

// Frees the world, and returns the exit status.
int evecs__cli_close(cli_host *host);

// Has a crash name the mod and the rule. The others tell it what to say and to clean up.
void evecs__cli_catch_crashes(void);
void evecs__cli_note_world(const evecs_world *world);
void evecs__cli_free_world(evecs_world *world); // and forget it, once its mods have been released
void evecs__cli_note_endpoint(const char *file);
// `path` is NULL while there is no save, and `saved`, its tick, is NULL if that is not known.
void evecs__cli_note_save(const char *path, const uint64_t *saved);
void evecs__cli_note_autosave(const evecs_copy *under_way); // or NULL

// Prints a line of the tool's own to standard error, with control characters escaped.
void evecs__cli_say(const char *format, ...) EVECS_PRINTF(1, 2);

// input.c. The first gives an stb_ds array, or NULL at the end, and skips blank lines.
char *evecs__cli_take_line(void);
const char *evecs__cli_look_ahead(size_t index, void *user); // see evecs_remote_desc
