#include "archetype/query/workers.h"

#include "core/core.h"

struct Workers {
    Scheduler *scheduler;
    void *user;
    uint32_t wanted; // threads still to start
    evecs_thread **threads;

    evecs_mutex *lock;
    evecs_condition *work_came, *work_done;
    bool closing;
    Task *task;
    void *data;
    size_t count, started, finished;
};

Workers *evecs__workers_new(uint32_t threads, Scheduler *scheduler, void *user) {
    if (!threads) threads = MIN(evecs__processors(), EVECS_MAX_THREADS);
    Workers *workers = evecs_zalloc(sizeof *workers);
    *workers = (Workers){.scheduler = scheduler, .user = user, .wanted = threads - 1};
    workers->lock = evecs_mutex_new();
    workers->work_came = evecs_condition_new();
    workers->work_done = evecs_condition_new();
    return workers;
}

// Called with the lock held.
static void take_tasks(Workers *workers) {
    while (workers->started < workers->count) {
        size_t index = workers->started++;
        evecs_mutex_unlock(workers->lock);
        workers->task(index, workers->data);
        evecs_mutex_lock(workers->lock);
        if (++workers->finished == workers->count) evecs_condition_wake(workers->work_done);
    }
}

static void work(void *argument) {
    Workers *workers = argument;
    evecs_mutex_lock(workers->lock);
    for (take_tasks(workers); !workers->closing; take_tasks(workers))
        evecs_condition_wait(workers->work_came, workers->lock);
    evecs_mutex_unlock(workers->lock);
}

// The caller takes tasks too, so a thread that will not start only costs time.
static void start_threads(Workers *workers) {
    for (; workers->wanted; workers->wanted--) {
        evecs_thread *thread = evecs_thread_start(work, workers);
        if (thread) arrput(workers->threads, thread);
    }
}

void evecs__workers_run(Workers *workers, Task *task, size_t count, void *data) {
    if (workers->scheduler) {
        workers->scheduler(task, count, data, workers->user);
        return;
    }
    start_threads(workers);
    evecs_mutex_lock(workers->lock);
    workers->task = task;
    workers->data = data;
    workers->count = count;
    workers->started = workers->finished = 0;
    evecs_condition_wake(workers->work_came);
    take_tasks(workers);
    while (workers->finished < count) evecs_condition_wait(workers->work_done, workers->lock);
    evecs_mutex_unlock(workers->lock);
}

void evecs__workers_free(Workers *workers) {
    evecs_mutex_lock(workers->lock);
    workers->closing = true;
    evecs_condition_wake(workers->work_came);
    evecs_mutex_unlock(workers->lock);
    for (size_t i = 0; i < arrlenu(workers->threads); i++) evecs_thread_join(workers->threads[i]);
    arrfree(workers->threads);
    evecs_condition_free(workers->work_came);
    evecs_condition_free(workers->work_done);
    evecs_mutex_free(workers->lock);
    evecs_free(workers);
}
