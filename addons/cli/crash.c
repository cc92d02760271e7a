// The last words of a crash. What the handler calls must be async-signal-safe, and it saves
// nothing, since the world may be broken.
#include "cli.h"

#include "addons/system/disk.h"
#include "addons/system/process.h"

#include <evecs/containers.h>
#include <inttypes.h>
#include <string.h>

typedef struct file_start {
    char bytes[256];
} file_start;

static const evecs_world **worlds; // `evecs test` has two during a restart
static char latest_save[4096], autosave[64];
static const char *endpoint_file;
static file_start endpoint_start;

static file_start start_of(const char *path) {
    file_start start = {0};
    evecs__process_read_start(path, start.bytes, sizeof start.bytes - 1);
    return start;
}

static void say(const char *const *parts) {
    while (*parts) evecs__process_write_error(*parts++);
}

static void say_who_ran(void) {
    for (size_t i = arrlenu(worlds); i--;) {
        evecs_runner runner = evecs_who_runs(worlds[i]);
        if (!strcmp(runner.mod, "host") && !runner.rule) continue;
        const char *where = runner.rule      ? runner.rule
                            : runner.loading ? "its load"
                                             : "a migration, an observer or a destructor";
        say(EVECS_NAMES("evecs: the mod ", runner.mod, " was running, in ", where, "\n"));
        return;
    }
    say(EVECS_NAMES("evecs: no mod was running, but one in C may have done harm earlier\n"));
}

// The world is read last, as that may crash too.
static void last_words(const char *cause) {
    // Another game may have written its own address there since.
    if (endpoint_file && !strcmp(start_of(endpoint_file).bytes, endpoint_start.bytes))
        evecs__disk_remove(endpoint_file);
    say(EVECS_NAMES("evecs: crashed with ", cause, latest_save, autosave, "\n"));
    say_who_ran();
}

void evecs__cli_catch_crashes(void) { evecs__process_catch_crashes(last_words); }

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

void evecs__cli_note_save(const char *path, const uint64_t *saved) {
    char tick[32] = "";
    if (saved) snprintf(tick, sizeof tick, ", of tick %" PRIu64, *saved);
    if (path) snprintf(latest_save, sizeof latest_save, "; the latest save is %s%s", path, tick);
    else strcpy(latest_save, "; this world has not been saved");
}

void evecs__cli_note_autosave(const evecs_copy *under_way) {
    if (!under_way) *autosave = '\0';
    else
        snprintf(autosave, sizeof autosave, "; an autosave of tick %" PRIu64 " had begun",
                 evecs_copy_tick(under_way));
}
