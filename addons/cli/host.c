// A world that runs a folder of mods, and the tool's messages.
#include "cli.h"

#include "addons/system/process.h"

#include <evecs/containers.h>

#include <evecs/lua.h>
#include <inttypes.h>

void evecs__cli_say(const char *format, ...) {
    char *safe = NULL;
    va_list arguments;
    va_start(arguments, format);
    evecs_vprintf_safely(&safe, true, format, arguments);
    va_end(arguments);
    fprintf(stderr, "evecs: %s\n", safe);
    arrfree(safe);
}

static void on_error(const evecs_error *error, void *user) {
    cli_host *host = user;
    bool warning = error->status == EVECS_WARNING;
    // A reload that is refused for a layout may yet succeed, and its status tells.
    bool retried = host->following && error->status == EVECS_LAYOUT;
    host->failed |= error->culprit && !warning && !retried;
    if (error->echo) return;

    const char *unwanted = getenv("NO_COLOR");
    bool colour = evecs__process_shows_colour() && !(unwanted && unwanted[0]);
    const char *label = warning ? "warning" : "error";
    if (colour) fprintf(stderr, "evecs: \033[1;%dm%s\033[0m: ", warning ? 33 : 31, label);
    else fprintf(stderr, "evecs: %s: ", label);
    if (error->culprit) fprintf(stderr, "%s: ", error->culprit);
    fputs(error->message, stderr);
    if (error->times > 1) fprintf(stderr, " (%" PRIu64 " times so far)", error->times);
    fputc('\n', stderr);
}

static void announce(const char *name, const char *version, void *user) {
    cli_host *host = user;
    host->new_code = true;
    if (version) evecs__cli_say("loaded %s %s", name, version);
    else evecs__cli_say("unloaded %s", name);
}

static void count_mod(const evecs_mod_listing *mod, void *count) {
    (void)mod;
    ++*(size_t *)count;
}

// Better to learn it now than at the save, after hours of play.
static void warn_of_unsavable(cli_host *host) {
    host->new_code = false;
    for (evecs_id id = 0; id <= evecs_last_component(host->world); id++) {
        const evecs_component_info *info = evecs_component_of(host->world, id);
        bool unsavable =
            info && info->size && !evecs_flat_type_of(info) && !info->plain && !info->transient;
        if (id == arrlenu(host->unsavable)) arrput(host->unsavable, false);
        if (unsavable && !host->unsavable[id])
            evecs_report(
                host->world, EVECS_WARNING,
                "%s has data but no members, so saves leave it out: declare its members, or mark "
                "it `plain` to save its bytes or `transient` if that is meant",
                info->full_name);
        host->unsavable[id] = unsavable;
    }
}

int evecs__cli_open(cli_host *host, const cli_options *options) {
    *host = (cli_host){0};
    host->world = evecs_world_new(&(evecs_world_desc){.on_error = on_error, .user = host});
    evecs__cli_note_world(host->world);
    evecs_lua_enable(host->world, &(evecs_lua_desc){.seed = options->seed});
    evecs_status status =
        options->host ? evecs_lua_import_host(host->world, options->host) : EVECS_OK;
    if (status == EVECS_OK)
        status = evecs_mods_load(host->world, options->operand, options->settings);
    host->failed |= status == EVECS_FAILED;
    if ((status != EVECS_OK && status != EVECS_FAILED) || !evecs__cli_load_save(host, options)) {
        evecs__cli_close(host);
        return CLI_WRONG_CALL;
    }
    evecs_mods_list(host->world, count_mod, &host->found);
    if (!host->found) evecs__cli_say("%s holds no mods; `evecs new` writes one", options->operand);
    warn_of_unsavable(host);
    evecs_mods_on_change(host->world, announce, host);
    return CLI_OK;
}

static void note_save(const char *path, void *world) {
    evecs__cli_note_save(path, &(uint64_t){evecs_clock_of(world).tick});
}

evecs_remote *evecs__cli_start_remote(cli_host *host, const cli_options *options,
                                      const char *endpoint_file) {
    evecs_remote_desc desc = {.endpoint_file = endpoint_file,
                              .save_folder = "saves",
                              .read_only = options->read_only,
                              .inspect = options->inspect,
                              .attach = options->attach,
                              .on_save = note_save,
                              .look_ahead = evecs__cli_look_ahead,
                              .user = host->world};
    evecs_remote *remote = evecs_remote_start(host->world, &desc);
    if (remote && endpoint_file) evecs__cli_note_endpoint(endpoint_file);
    return remote;
}

static void note_old_version(const evecs_mod_listing *mod, void *user) {
    (void)user;
    if (mod->state == EVECS_MOD_LOADED && mod->reason)
        evecs__cli_say("the old version of %s runs on", mod->name);
}

void evecs__cli_watch(cli_host *host, evecs_status (*follow)(evecs_world *world)) {
    host->following = true;
    evecs_status status = follow(host->world);
    host->following = false;
    if (host->new_code) warn_of_unsavable(host);
    if (status != EVECS_FAILED) return;
    host->failed = true;
    evecs_mods_list(host->world, note_old_version, NULL);
}

int evecs__cli_close(cli_host *host) {
    evecs__cli_free_world(host->world);
    host->world = NULL;
    arrfree(host->unsavable);
    return host->failed ? CLI_FAILED : CLI_OK;
}
