#include "watch.h"

#include "tests/support/random.h"

#include <evecs/json.h>
#include <evecs/threads.h>

typedef struct Watch {
    uint64_t dice;
    evecs_observer observers[3];
    const evecs_trace *kept;
    evecs_copy *copy;
    char *expected; // of that copy's save
    evecs_thread *saver;
} Watch;

static bool wants(const evecs_event *event, evecs_id type, void *user) {
    (void)event, (void)type;
    return !random_below(&((Watch *)user)->dice, 3);
}

static void read_trace(const evecs_trace *trace, void *user) {
    (void)user;
    require(trace->event[0] && trace->fired_by[0], "a trace has no words");
}

static void keep_trace(const evecs_trace *trace, void *user) {
    Watch *self = user;
    evecs_keep_trace(trace);
    evecs_release_trace(self->kept);
    self->kept = trace;
}

static void read_event(evecs_ctx *ctx) { json_decref(evecs_json_entity(ctx->world, ctx->event)); }

static void read_sent(evecs_id component, const void *value, void *user) {
    (void)user;
    require(component && value, "a send has no value");
}

static void toggle_observer(Game *game) {
    static const char *const matches[] = {"Hit, ?Original(Hit)", "Entered|Leaving, target.Drift",
                                          "Set(Bag), ?Original(Bag)", "Spawned|Despawning",
                                          "Leaving, target.Burning, !target.Wet"};
    Watch *self = game->watch;
    const evecs_observer_desc descs[] = {
        {.trace = read_trace, .sent = read_sent},
        {.trace = keep_trace, .wants = wants, .unworded = true, .most_fires = 3, .user = self},
        {.fired = read_event, .match = matches[random_below(&self->dice, COUNT(matches))]}};
    int which = random_below(&self->dice, COUNT(descs));
    evecs_observer *observer = &self->observers[which];
    if (*observer) evecs_unobserve(game->world, *observer);
    *observer = *observer ? 0 : evecs_observe(game->world, &descs[which]);
}

static void save_copy(void *data) {
    const Watch *self = data;
    char *text, *message;
    require(!evecs_save_copy_buffer(self->copy, &text, NULL, &message), "a copy: %s", message);
    require_same_text(text, self->expected, "a copy's save is that of its capture");
    evecs_free(text);
    evecs_free(message);
}

static void join_saver(Watch *self) {
    if (self->saver) evecs_thread_join(self->saver);
    evecs_free(self->expected);
}

static void save_on_a_thread(Game *game) {
    Watch *self = game->watch;
    join_saver(self);
    evecs_capture(game->world, &self->copy);
    evecs_save_buffer(game->world, &self->expected, NULL);
    self->saver = evecs_thread_start(save_copy, self);
    if (!self->saver) save_copy(self);
}

static void read_explanation(const evecs_explanation *about, void *user) {
    (void)user;
    require(about->text[0], "an explanation has no words");
}

void watch_in_callback(Game *game) {
    uint64_t dice = ++game->watch->dice;
    evecs_id target = fate_of(game->world)->roster[roll(ROSTER)];
    if (!evecs_alive(game->world, target)) return;
    evecs_event question = {
        .target = target, .with = {{one_in(3) ? PAY : HIT, &(int32_t){roll(8)}}}, .dry_run = true};
    evecs_explain(game->world, &question, read_explanation, NULL);
    evecs_fire(game->world, &question);
    json_decref(evecs_json_entity(game->world, target));
}

void watch(Game *game) {
    Watch *self = game->watch;
    for (int i = 0; i < 3; i++) watch_in_callback(game);
    switch (random_below(&self->dice, 8)) {
    case 0: save_on_a_thread(game); break;
    case 1: evecs_profile(game->world, !evecs_is_profiling(game->world)); break;
    case 2:
    case 3: toggle_observer(game); break;
    default:
        if (self->kept) evecs_word_trace(self->kept), read_trace(self->kept, NULL);
    }
}

void open_watch(Game *game, uint64_t dice) {
    game->watch = evecs_malloc(sizeof(Watch));
    *game->watch = (Watch){.dice = dice};
}

void close_watch(Game *game) {
    join_saver(game->watch);
    evecs_copy_free(game->watch->copy);
    evecs_release_trace(game->watch->kept);
    evecs_free(game->watch);
}
