#pragma once

#include <stdbool.h>

// Shows a URL or a file in the user's browser. False, with errno, if none could be started.
bool evecs__browser_open(const char *address);
