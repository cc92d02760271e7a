// evecs test
#include "cli.h"

int evecs__cli_test(const cli_options *options) {
    evecs__cli_say("%s holds no tests", options->operand);
    return CLI_FAILED;
}
