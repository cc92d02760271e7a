// Spreading a pass over threads.
#include "archetype/query/query.h"

// The same for any number of threads, so that callbacks see the same batches.
enum { MOST_TASKS = 128 };

typedef struct Share {
    size_t span; // in which the task starts
    size_t skip, rows;
} Share;

typedef struct Job {
    const Pass *model;
    Share shares[MOST_TASKS];
} Job;

static _Thread_local char **outbox;

char **evecs__outbox(void) { return outbox; }

Passes *evecs__passes_new(uint32_t threads, Scheduler *scheduler, void *user) {
    Passes *passes = evecs_zalloc(sizeof *passes);
    passes->workers = evecs__workers_new(threads, scheduler, user);
    return passes;
}

static void free_outboxes(Passes *passes) {
    for (size_t i = 0; i < arrlenu(passes->outboxes); i++) arrfree(passes->outboxes[i]);
    arrfree(passes->outboxes);
}

void evecs__passes_free(Passes *passes) {
    evecs__workers_free(passes->workers);
    free_outboxes(passes);
    evecs_free(passes);
}

static void run_task(size_t index, void *data) {
    const Job *job = data;
    const evecs_query *query = job->model->query;
    // A copy, since the outboxes of other threads share its cache line.
    char *own = query->store->passes->outboxes[index], **outer = outbox;
    outbox = &own;
    Pass pass;
    evecs__pass_begin(&pass, query, job->model->callback, job->model->ctx.user, job->model->ctx.dt);
    evecs_fetch fetches[EVECS_FETCHES]; // which evecs_field writes to
    pass.ctx.fetches = memcpy(fetches, query->fetches, sizeof fetches);
    for (Share left = job->shares[index]; left.rows; left.skip = 0) {
        Span span = query->spans[left.span++];
        span.begin += (uint32_t)left.skip;
        span.end = span.begin + (uint32_t)MIN(left.rows, span.end - span.begin);
        left.rows -= span.end - span.begin;
        while ((span.begin = evecs__visit(&pass, span)) < span.end) pass.ctx.stop = false;
    }
    evecs__pass_end(&pass);
    query->store->passes->outboxes[index] = own;
    outbox = outer;
}

static size_t rows_in(Span span) { return span.end - span.begin; }

void evecs__run_parallel(const Pass *model, size_t first) {
    const Span *spans = model->query->spans;
    Store *store = model->query->store;
    size_t rows = 0;
    for (size_t i = first; i < arrlenu(spans); i++) rows += rows_in(spans[i]);
    size_t tasks = MIN(rows, MOST_TASKS);
    if (!tasks) return;

    Job job = {.model = model};
    Share next = {.span = first};
    for (size_t i = 0; i < tasks; i++) {
        while (next.skip >= rows_in(spans[next.span])) next.skip -= rows_in(spans[next.span++]);
        next.rows = rows * (i + 1) / tasks - rows * i / tasks;
        job.shares[i] = next;
        next.skip += next.rows;
    }

    arrreach(store->passes->outboxes, tasks - 1);
    uint32_t mode = store->core.mode;
    evecs__set_mode(store, mode | MODE_PARALLEL);
    // In a dry run even a read makes a copy, which is for one thread at a time.
    for (size_t i = 0; mode & MODE_DRY && i < tasks; i++) run_task(i, &job);
    if (!(mode & MODE_DRY)) evecs__workers_run(store->passes->workers, run_task, tasks, &job);
    evecs__set_mode(store, mode);
    // Taken out of the store meanwhile, since an observer of these sends may run a pass of its own.
    char **outboxes = store->passes->outboxes;
    store->passes->outboxes = NULL;
    for (size_t i = 0; i < tasks; i++) {
        store->hooks->deliver(store, outboxes[i]);
        arrclear(outboxes[i]);
    }
    free_outboxes(store->passes);
    store->passes->outboxes = outboxes;
}
