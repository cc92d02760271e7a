#include "core/core.h"

#include <inttypes.h>
#include <stdio.h>

enum { MOST_REMEMBERED = 4096 };

const char *evecs_status_text(evecs_status status) {
#define STATUS_TEXT(name, text) text,
    static const char *const texts[] = {EVECS_STATUSES(STATUS_TEXT)};
    return (size_t)status < sizeof texts / sizeof *texts ? texts[status] : "unknown status";
}

void evecs__print_error(const evecs_error *error, void *user) {
    (void)user;
    if (error->echo) return;
    fprintf(stderr, "evecs: %s%s%s%s", error->status == EVECS_WARNING ? "warning: " : "",
            error->culprit ? error->culprit : "", error->culprit ? ": " : "", error->message);
    if (error->times > 1) fprintf(stderr, " (%" PRIu64 " times so far)", error->times);
    fputc('\n', stderr);
}

// The first line says what went wrong. The rest, such as the row, may differ each time.
static void count_repeat(Core *core, evecs_error *error) {
    uint64_t key = evecs__hash_text(error->culprit);
    for (const char *at = error->message; *at && *at != '\n'; at++)
        key = (key ^ (unsigned char)*at) * 0x100000001b3U;
    key = (key ^ key >> 32) | 1;
    if (!core->repeats.entries || core->repeats.count > MOST_REMEMBERED)
        evecs__memo_clear(&core->repeats);
    uint64_t rest = error->times = memo_entry(&core->repeats, key)->answer.number + 1;
    evecs__memo_put(&core->repeats, key, (Answer){.number = error->times});
    while (rest % 10 == 0) rest /= 10;
    error->echo = rest > 1;
}

static bool is_caught(const Core *core, evecs_status status) {
    if (status == EVECS_TOO_DEEP || status == EVECS_EVENTS_LOST || status == EVECS_WARNING)
        return false;
    return core->caught_depth == core->depth + 1;
}

EVECS_PRINTF(3, 0)
static void report(Core *core, evecs_status status, const char *format, va_list arguments) {
    char *message = NULL, *culprit = NULL;
    evecs_vprintf_safely(&message, true, format, arguments);

    evecs_mutex_lock(core->error_lock);
    const char *running = core->hooks->culprit(core);
    if (running) evecs_printf(&culprit, "%s", running);
    evecs_error error = {status, message, culprit, .times = 1};
    core->error = error;

    // The handler is away while it runs, so that its own bad calls cannot recur into it.
    evecs_error_fn *handler = core->on_error;
    if (handler && !is_caught(core, status)) {
        if (culprit && !(core->mode & MODE_LOADING)) count_repeat(core, &error);
        core->on_error = NULL;
        core->hooks->tell_error(core, handler, &error);
        core->on_error = handler;
        core->error = error;
    }
    arrfree(core->error_text);
    arrfree(core->culprit_text);
    core->error_text = message;
    core->culprit_text = culprit;
    evecs_mutex_unlock(core->error_lock);
}

evecs_status evecs__error(const Core *core, evecs_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report((Core *)core, status, format, arguments);
    va_end(arguments);
    return status;
}

evecs_status evecs__note_error(Core *core, evecs_status status, const char *message) {
    evecs_error_fn *handler = core->on_error;
    core->on_error = NULL;
    evecs__error(core, status, "%s", message);
    core->on_error = handler;
    return status;
}

evecs_status evecs_report(evecs_world *world, evecs_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(core_of(world), status, format, arguments);
    va_end(arguments);
    return status;
}

evecs_error evecs_last_error(const evecs_world *world) {
    Core *core = core_of(world);
    evecs_mutex_lock(core->error_lock);
    evecs_error error = core->error;
    evecs_mutex_unlock(core->error_lock);
    return error;
}

uint32_t evecs_catch_begin(evecs_world *world) {
    Core *core = core_of(world);
    uint32_t outer = core->caught_depth;
    if (!(core->mode & MODE_PARALLEL)) core->caught_depth = core->depth + 1;
    return outer;
}

void evecs_catch_end(evecs_world *world, uint32_t begun) {
    Core *core = core_of(world);
    if (!(core->mode & MODE_PARALLEL)) core->caught_depth = begun;
}

evecs_status evecs__refuse(const Core *core, const char *call) {
    const char *why = "while a mod loads, which is only for registering: use a setup system";
    if (core->mode & MODE_PARALLEL) why = "in a parallel callback, which may only read and send";
    else if (core->mode & MODE_WATCHING) why = "from a callback that only watches the world";
    else if (core->mode & MODE_DRY) return EVECS_OK;
    return evecs__error(core, EVECS_NOT_NOW, "cannot %s %s", call, why);
}

evecs_status evecs__outside_callbacks(const Core *core, const char *call) {
    if (!core->depth && !core->mode) return EVECS_OK;
    return evecs__error(core, EVECS_NOT_NOW, "cannot %s from inside a callback", call);
}
