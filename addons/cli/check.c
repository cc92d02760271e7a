// evecs check
#include "cli.h"

int evecs__cli_check(const cli_options *options) {
    cli_host host;
    int status = evecs__cli_open(&host, options);
    if (status != CLI_OK) return status;
    // Checking the wrong folder must not pass.
    if (host.found) evecs_mods_print(host.world, stdout);
    status = evecs__cli_close(&host);
    return host.found ? status : CLI_WRONG_CALL;
}
