// Saves that do not hold up the game: a thread writes a copy of the world.
#include "autosave.h"

#include <evecs/containers.h>
#include <evecs/json.h>
#include <inttypes.h>

static void write_autosave(void *data) {
    cli_autosave *job = data;
    job->status = evecs_save_copy(job->copy, job->path, &job->message);
    evecs_mutex_lock(job->lock);
    job->written = true;
    evecs_mutex_unlock(job->lock);
}

static void begin_autosave(cli_autosave *job) {
    if (evecs_capture(job->host->world, &job->copy) != EVECS_OK) return;
    if (!job->lock) job->lock = evecs_mutex_new();
    job->under_way = true;
    job->written = false;
    evecs__cli_note_autosave(job->copy);
    job->thread = evecs_thread_start(write_autosave, job);
    if (!job->thread) write_autosave(job);
}

static void end_autosave(cli_autosave *job) {
    if (job->thread) evecs_thread_join(job->thread);
    job->under_way = false;
    if (job->message)
        evecs_report(job->host->world, job->status ? job->status : EVECS_WARNING, "%s",
                     job->message);
    evecs_free(job->message);
    evecs__cli_note_autosave(NULL);
    evecs__cli_after_save(job->host, job->path, job->status, evecs_copy_tick(job->copy));
    // From its end, so that slow saves do not keep a processor busy.
    job->since = evecs_seconds();
}

static bool is_written(cli_autosave *job) {
    evecs_mutex_lock(job->lock);
    bool written = job->written;
    evecs_mutex_unlock(job->lock);
    return written;
}

void evecs__cli_autosave_poll(cli_autosave *job) {
    if (job->under_way && is_written(job)) end_autosave(job);
    if (!job->under_way && job->seconds > 0 && evecs_seconds() - job->since >= job->seconds)
        begin_autosave(job);
}

void evecs__cli_autosave_finish(cli_autosave *job) {
    if (job->under_way) end_autosave(job);
    if (job->lock) evecs_mutex_free(job->lock);
    evecs_copy_free(job->copy);
}

void evecs__cli_after_save(cli_host *host, const char *path, evecs_status status, uint64_t tick) {
    host->failed |= status != EVECS_OK;
    if (status != EVECS_OK) return;
    evecs__cli_note_save(path, &tick);
    evecs__cli_say("saved tick %" PRIu64 " to %s", tick, path);
}
