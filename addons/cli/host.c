// A world that runs a folder of mods, and the tool's messages.
#include "cli.h"

#include "core/containers.h"

#include <errno.h>
#include <evecs/json.h>
#include <evecs/lua.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_REPEATS_KEPT = 1000 };

struct cli_repeat {
    char *key; // an error's text
    uint64_t value;
};

void evecs__cli_say(const char *format, ...) {
    char *raw = NULL, *safe = NULL;
    va_list arguments;
    va_start(arguments, format);
    evecs__vprintf(&raw, format, arguments);
    va_end(arguments);
    evecs__print_safely(&safe, raw, true);
    fprintf(stderr, "evecs: %s\n", safe);
    arrfree(raw);
    arrfree(safe);
}

static uint64_t count_repeat(cli_host *host, const char *text) {
    ptrdiff_t at = shfind(host->repeats, text);
    if (at >= 0) return ++host->repeats[at].value;
    if (shlen(host->repeats) == MAX_REPEATS_KEPT) shfree(host->repeats);
    if (!host->repeats) sh_new_strdup(host->repeats);
    shput(host->repeats, text, 1);
    return 1;
}

static bool is_power_of_ten(uint64_t number) {
    while (number % 10 == 0) number /= 10;
    return number == 1;
}

static void on_error(const evecs_error *error, void *user) {
    cli_host *host = user;
    bool warning = error->status == EVECS_WARNING;
    host->failed |= error->culprit && !warning;

    char *text = NULL;
    if (error->culprit) evecs__printf(&text, "%s: ", error->culprit);
    evecs__printf(&text, "%s", error->message);

    // A rule that fails on every tick would bury everything else.
    bool in_rule = error->culprit && strchr(error->culprit, ':');
    uint64_t times = in_rule ? count_repeat(host, text) : 1;
    if (is_power_of_ten(times)) {
        if (times > 1) evecs__printf(&text, " (%" PRIu64 " times so far)", times);
        const char *unwanted = getenv("NO_COLOR");
        bool colour = isatty(STDERR_FILENO) && !(unwanted && unwanted[0]);
        const char *label = warning ? "warning" : "error";
        if (colour) fprintf(stderr, "evecs: \033[1;%dm%s\033[0m: ", warning ? 33 : 31, label);
        else fprintf(stderr, "evecs: %s: ", label);
        char *safe = NULL;
        evecs__print_safely(&safe, text, true);
        fprintf(stderr, "%s\n", safe);
        arrfree(safe);
    }
    arrfree(text);
}

static void announce(const char *name, const char *version, void *user) {
    cli_host *host = user;
    shfree(host->repeats);
    if (version) evecs__cli_say("loaded %s %s", name, version);
    else evecs__cli_say("unloaded %s", name);
}

static void count_mod(const evecs_mod_listing *mod, void *count) {
    (void)mod;
    ++*(size_t *)count;
}

// One command line serves for a server's first run and for all later ones.
static bool load_save(evecs_world *world, const cli_options *options) {
    const char *path = options->load;
    if (!path) return true;
    bool also_saved = options->save && strcmp(options->save, path) == 0;
    struct stat file;
    if (!also_saved || lstat(path, &file) == 0 || errno != ENOENT)
        return evecs_load(world, path) == EVECS_OK;
    evecs__cli_say("there is no %s yet, so this is a new world", path);
    return true;
}

int evecs__cli_open(cli_host *host, const cli_options *options) {
    *host = (cli_host){0};
    host->world = evecs_world_new(&(evecs_world_desc){.on_error = on_error, .user = host});
    evecs_lua_enable(host->world, NULL);
    evecs_status status = evecs_mods_load(host->world, options->operand, options->settings);
    host->failed |= status == EVECS_FAILED;
    if ((status != EVECS_OK && status != EVECS_FAILED) || !load_save(host->world, options)) {
        evecs__cli_close(host);
        return CLI_WRONG_CALL;
    }
    evecs_mods_list(host->world, count_mod, &host->found);
    if (!host->found) evecs__cli_say("%s holds no mods; `evecs new` writes one", options->operand);
    evecs_mods_on_change(host->world, announce, host);
    return CLI_OK;
}

static void note_old_version(const evecs_mod_listing *mod, void *user) {
    (void)user;
    if (mod->state == EVECS_MOD_LOADED && mod->reason)
        evecs__cli_say("the old version of %s runs on", mod->name);
}

void evecs__cli_watch(cli_host *host) {
    if (evecs_mods_poll(host->world) != EVECS_FAILED) return;
    host->failed = true;
    evecs_mods_list(host->world, note_old_version, NULL);
}

int evecs__cli_close(cli_host *host) {
    evecs_world_free(host->world);
    host->world = NULL;
    shfree(host->repeats);
    return host->failed ? CLI_FAILED : CLI_OK;
}
