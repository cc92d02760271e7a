// --autosave
#pragma once

#include "cli.h"

#include <evecs/threads.h>

// Give the first four, and zeros. It must not move afterwards.
typedef struct cli_autosave {
    cli_host *host;
    const char *path;
    double seconds; // between the end of one save and the next; 0 for never
    double since;

    bool under_way;
    evecs_copy *copy;
    evecs_thread *thread;
    evecs_mutex *lock;
    bool written; // under that, and then the next two hold
    evecs_status status;
    char *message;
} cli_autosave;

void evecs__cli_autosave_poll(cli_autosave *job);   // between frames
void evecs__cli_autosave_finish(cli_autosave *job); // waits for the one that is under way

// Says how any save has gone, whose errors have been reported.
void evecs__cli_after_save(cli_host *host, const char *path, evecs_status status, uint64_t tick);
