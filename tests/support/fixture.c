#include "fixture.h"

#include <evecs/containers.h>

evecs_world *world;

typedef struct recorded_error {
    evecs_status status;
    char *message, *culprit;
} recorded_error;

static recorded_error *errors;
static size_t errors_taken;
static char *run_log;
static char *buffers[64];
static size_t buffers_used;

static void record_error(const evecs_error *error, void *user) {
    (void)user;
    const char *culprit = error->culprit ? error->culprit : "";
    recorded_error copy = {error->status, evecs_strdup(error->message), evecs_strdup(culprit)};
    arrput(errors, copy);
}

size_t errors_waiting(void) { return arrlenu(errors) - errors_taken; }
void forget_errors(void) { errors_taken = arrlenu(errors); }
const char *error_message(void) { return errors[errors_taken - 1].message; }
const char *error_culprit(void) { return errors[errors_taken - 1].culprit; }

static const char *oldest_error(void) {
    return errors_waiting() ? errors[errors_taken].message : "none";
}

void open_world(const evecs_world_desc *desc) {
    close_world();
    evecs_world_desc recording = desc ? *desc : (evecs_world_desc){0};
    recording.on_error = record_error;
    world = evecs_world_new(&recording);
    expect(world);
}

void close_world(void) {
    if (world) evecs_world_free(world);
    world = NULL;
    expect_eq(errors_waiting(), 0);
    for (size_t i = 0; i < arrlenu(errors); i++) {
        evecs_free(errors[i].message);
        evecs_free(errors[i].culprit);
    }
    arrfree(errors);
    errors_taken = 0;
}

static char **next_buffer(void) {
    char **buffer = &buffers[buffers_used++ % COUNT(buffers)];
    arrclear(*buffer);
    evecs_printf(buffer, "%s", "");
    return buffer;
}

const char *text_of(const char *format, ...) {
    char **buffer = next_buffer();
    va_list arguments;
    va_start(arguments, format);
    evecs_vprintf(buffer, format, arguments);
    va_end(arguments);
    return *buffer;
}

const char *repeated(const char *piece, size_t times) {
    char **buffer = next_buffer();
    for (size_t i = 0; i < times; i++) evecs_printf(buffer, "%s", piece);
    return *buffer;
}

void note(const char *format, ...) {
    if (arrlenu(run_log)) evecs_printf(&run_log, " ");
    va_list arguments;
    va_start(arguments, format);
    evecs_vprintf(&run_log, format, arguments);
    va_end(arguments);
}

void forget_log(void) { arrclear(run_log); }

typedef struct noted_rule {
    char *name;
    evecs_callback *run;
    void *user;
    void (*free_user)(void *user);
} noted_rule;

static void note_and_run(evecs_ctx *ctx) {
    noted_rule *rule = ctx->user;
    note("%s", rule->name);
    ctx->user = rule->user;
    if (rule->run) rule->run(ctx);
    ctx->user = rule;
}

static void free_noted(void *user) {
    noted_rule *rule = user;
    if (rule->free_user) rule->free_user(rule->user);
    evecs_free(rule->name);
    evecs_free(rule);
}

static noted_rule *new_noted(const char *name, evecs_callback *run, void *user) {
    noted_rule *rule = evecs_zalloc(sizeof *rule);
    *rule = (noted_rule){evecs_strdup(name ? name : "unnamed"), run, user, NULL};
    return rule;
}

static evecs_rule keep_noted(evecs_rule made, noted_rule *rule, void (*free_user)(void *user)) {
    if (made) rule->free_user = free_user;
    else free_noted(rule);
    return made;
}

evecs_rule noted_listener(evecs_listener_desc desc) {
    noted_rule *rule = new_noted(desc.name, desc.run, desc.user);
    void (*free_user)(void *user) = desc.free_user;
    desc.run = note_and_run;
    desc.user = rule;
    desc.free_user = free_noted;
    return keep_noted(evecs_listen(world, &desc), rule, free_user);
}

evecs_rule noted_system(evecs_system_desc desc) {
    noted_rule *rule = new_noted(desc.name, desc.run, desc.user);
    void (*free_user)(void *user) = desc.free_user;
    desc.run = note_and_run;
    desc.user = rule;
    desc.free_user = free_noted;
    return keep_noted(evecs_system(world, &desc), rule, free_user);
}

// A Gray code over tags.
void wander(evecs_id entity, int archetypes) {
    static unsigned step;
    while (archetypes--) {
        evecs_id tag = evecs_tag(world, text_of("Step%d", __builtin_ctz(++step)));
        expect_ok((evecs_has(world, entity, tag) ? evecs_remove : evecs_add)(world, entity, tag));
    }
}

void fail_at(place at, const char *format, ...) {
    char **problem = next_buffer();
    va_list arguments;
    va_start(arguments, format);
    evecs_vprintf(problem, format, arguments);
    va_end(arguments);
    cr_assert_fail("%s:%d: %s %.2000s (error waiting: %.500s)", at.file, at.line, at.code, *problem,
                   oldest_error());
    abort();
}

void check_number(place at, int64_t got, int64_t want) {
    if (got != want) fail_at(at, "is %lld, not %lld", (long long)got, (long long)want);
}

void check_text(place at, const char *got, const char *want) {
    if (got && want ? strcmp(got, want) == 0 : got == want) return;
    fail_at(at, "is \"%s\", not \"%s\"", got ? got : "(NULL)", want ? want : "(NULL)");
}

void check_contains(place at, const char *got, const char *part) {
    if (got && strstr(got, part)) return;
    fail_at(at, "is \"%s\", which lacks \"%s\"", got ? got : "(NULL)", part);
}

void check_error(place at, evecs_status status, const char *const *parts) {
    const char *wanted = evecs_status_text(status);
    if (!errors_waiting()) fail_at(at, "(%s) was not reported", wanted);
    const recorded_error *error = &errors[errors_taken];
    check_text(at, evecs_status_text(error->status), wanted);
    for (; *parts; parts++) check_contains(at, error->message, *parts);
    errors_taken++;
}

void check_log(place at, const char *want) {
    check_text(at, arrlenu(run_log) ? run_log : "", want);
    forget_log();
}
