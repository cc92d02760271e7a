// Runs tasks on a small pool of threads, or on the host's own scheduler.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct Workers Workers;
typedef void Task(size_t index, void *data);
typedef void Scheduler(Task *task, size_t count, void *data, void *user);

// No thread starts until the first tasks come.
Workers *evecs__workers_new(uint32_t threads, Scheduler *scheduler, void *user);
void evecs__workers_free(Workers *workers);
void evecs__workers_run(Workers *workers, Task *task, size_t count, void *data);
