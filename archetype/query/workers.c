#include "archetype/query/workers.h"

#include "core/core.h"

struct Workers {
    Scheduler *scheduler;
    void *user;
    uint32_t wanted; // threads still to start
    pthread_t *threads;

    pthread_mutex_t lock;
    pthread_cond_t work_came, work_done;
    bool closing;
    Task *task;
    void *data;
    size_t count, started, finished;
};

Workers *evecs__workers_new(uint32_t threads, Scheduler *scheduler, void *user) {
    if (!threads) threads = MIN(evecs__processors(), EVECS_MAX_THREADS);
    Workers *workers = evecs_zalloc(sizeof *workers);
    *workers = (Workers){.scheduler = scheduler, .user = user, .wanted = threads - 1};
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->work_came, NULL);
    pthread_cond_init(&workers->work_done, NULL);
    return workers;
}

// Called with the lock held.
static void take_tasks(Workers *workers) {
    while (workers->started < workers->count) {
        size_t index = workers->started++;
        pthread_mutex_unlock(&workers->lock);
        workers->task(index, workers->data);
        pthread_mutex_lock(&workers->lock);
        if (++workers->finished == workers->count) pthread_cond_signal(&workers->work_done);
    }
}

static void work(void *argument) {
    Workers *workers = argument;
    pthread_mutex_lock(&workers->lock);
    for (take_tasks(workers); !workers->closing; take_tasks(workers))
        pthread_cond_wait(&workers->work_came, &workers->lock);
    pthread_mutex_unlock(&workers->lock);
}

static void *run_thread(void *workers) {
    evecs__with_signal_stack(work, workers);
    return NULL;
}

// The caller takes tasks too, so a thread that will not start only costs time.
static void start_threads(Workers *workers) {
    for (; workers->wanted; workers->wanted--) {
        pthread_t thread;
        if (!pthread_create(&thread, NULL, run_thread, workers)) arrput(workers->threads, thread);
    }
}

void evecs__workers_run(Workers *workers, Task *task, size_t count, void *data) {
    if (workers->scheduler) {
        workers->scheduler(task, count, data, workers->user);
        return;
    }
    start_threads(workers);
    pthread_mutex_lock(&workers->lock);
    workers->task = task;
    workers->data = data;
    workers->count = count;
    workers->started = workers->finished = 0;
    pthread_cond_broadcast(&workers->work_came);
    take_tasks(workers);
    while (workers->finished < count) pthread_cond_wait(&workers->work_done, &workers->lock);
    pthread_mutex_unlock(&workers->lock);
}

void evecs__workers_free(Workers *workers) {
    pthread_mutex_lock(&workers->lock);
    workers->closing = true;
    pthread_cond_broadcast(&workers->work_came);
    pthread_mutex_unlock(&workers->lock);
    for (size_t i = 0; i < arrlenu(workers->threads); i++) pthread_join(workers->threads[i], NULL);
    arrfree(workers->threads);
    pthread_cond_destroy(&workers->work_came);
    pthread_cond_destroy(&workers->work_done);
    pthread_mutex_destroy(&workers->lock);
    evecs_free(workers);
}
