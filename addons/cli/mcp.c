// evecs mcp
#include "cli.h"

#include "addons/system/process.h"

#include <evecs/containers.h>

#include <errno.h>

static void serve(cli_host *host, evecs_remote *remote, bool watch, FILE *output) {
    for (char *line; !ferror(output) && (line = evecs__cli_take_line());) {
        // Not evecs_mods_poll: an agent's next request comes right after its edit.
        if (watch) evecs__cli_watch(host, evecs_mods_refresh);
        char *reply = evecs_remote_answer(remote, EVECS_MCP, line, arrlenu(line));
        if (reply) fprintf(output, "%s\n", reply);
        fflush(output);
        evecs_free(reply);
        arrfree(line);
    }
}

static int open_world(cli_host *host, const cli_options *options) {
    if (options->attach) {
        *host = (cli_host){.world = evecs_world_new(NULL)};
        return CLI_OK;
    }
    int status = evecs__cli_open(host, options);
    if (status != CLI_OK) return status;
    evecs_pause(host->world, true);
    evecs_profile(host->world, true);
    evecs_step(host->world, 0); // the setup systems, so that there is something to look at
    return CLI_OK;
}

static int run(const cli_options *options, FILE *output) {
    cli_host host;
    int status = open_world(&host, options);
    if (status != CLI_OK) return status;
    evecs_remote *remote = evecs__cli_start_remote(&host, options, NULL);
    if (remote) serve(&host, remote, options->watch, output);
    status = evecs__cli_close(&host);
    return remote ? status : CLI_WRONG_CALL;
}

int evecs__cli_mcp(const cli_options *options) {
    FILE *output = evecs__process_take_output();
    if (!output) {
        evecs__cli_say("cannot use standard output: %s", strerror(errno));
        return CLI_WRONG_CALL;
    }
    int status = run(options, output);
    fclose(output);
    return status;
}
