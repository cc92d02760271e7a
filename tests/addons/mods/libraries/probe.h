// How the probe reaches the test that loaded it: the world's add-on state "probe".
#pragma once

#include <evecs/mods.h>

typedef struct probe_host {
    void (*note)(const char *format, ...) EVECS_PRINTF(1, 2);
    int *mapped; // versions that are loaded and not yet released
} probe_host;
