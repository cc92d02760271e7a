// Which state a random draw uses. It starts again from the mod's seed and the tick whenever the
// clock has moved, so that one more draw shifts no later tick's.
#include "addons/lua/runtime/runtime.h"

// Saved games depend on these values.
typedef enum part { STARTING, LOADING, IN_TICK, BETWEEN_TICKS, MIGRATING } part;

static uint64_t first_state(uint64_t seed, uint64_t tick, part when, stream which) {
    return mix(mix(seed, tick), (uint64_t)when * STREAMS + which);
}

// A live world and a restarted one run these a different number of times, so no clock has a say.
static void start_from(randomness *random, uint64_t seed) {
    random->seed = seed;
    random->loading = first_state(seed, 0, LOADING, MAIN_STREAM);
    random->starting = first_state(seed, 0, STARTING, MAIN_STREAM);
    random->migrating = first_state(seed, 0, MIGRATING, MAIN_STREAM);
}

static uint64_t seed_by_name(const script *self) {
    return mix_text(self->runtime->seed, self->name);
}

// A save may bring another seed to mods that have drawn nothing, and so are not restarted.
void evecs__lua_follow_seed(script *self) {
    if (self->random.world_seed == self->runtime->seed || self->random.own_seed) return;
    self->random.world_seed = self->runtime->seed;
    start_from(&self->random, seed_by_name(self));
}

// Only a draw starts a stream, or takes over a former name's: live and restarted worlds draw alike.
static record *play_stream(const script *self) {
    record *own = evecs__lua_record(self->runtime, self->name), from = {.seed = seed_by_name(self)};
    if (own->draws) return own;
    const char *const *former = evecs_mod_named(self->world, self->name).formerly;
    for (; former && *former && !from.draws; former++) {
        record *old = evecs__lua_record(self->runtime, *former);
        if (!old->draws || evecs_mod_named(self->world, *former).name) continue;
        from = *old;
        old->draws = false;
    }
    *own = (record){true, from.seed, from.state, from.moment, own->holder, own->packed};
    return own;
}

// Whether this is a dry run's first draw. Those that the script fires meanwhile are part of it.
static bool is_new_question(script *self) {
    const invocation *run = self->invocation;
    while (run->outer && run->outer->stream == DRY_STREAM) run = run->outer;
    evecs_id last = self->random.question;
    self->random.question = run->ctx->event;
    return self->random.question != last;
}

uint64_t *evecs__lua_random_state(script *self) {
    self->runtime->has_drawn = true;
    evecs__lua_follow_seed(self);
    stream which = self->invocation->stream;
    if (self->runtime->aside && which == MAIN_STREAM) return self->runtime->aside;
    randomness *random = &self->random;
    evecs_clock now = evecs_clock_of(self->world);
    // Code in another language is starting, and has set this listener off.
    if (now.starting && which == MAIN_STREAM) return &random->starting;
    part when = now.ticking ? IN_TICK : BETWEEN_TICKS;
    uint64_t moment = 2 * now.tick + !now.ticking; // 0 is none, as ticks count from 1
    if (moment != random->moment || now.restores != random->restores) {
        random->moment = moment;
        random->restores = now.restores;
        random->frame = first_state(random->seed, now.tick, when, FRAME_STREAM);
        random->dry = first_state(random->seed, now.tick, when, DRY_STREAM);
        random->play = NULL;
    }
    // No save knows how many there have been between ticks.
    if (which == DRY_STREAM && !now.ticking && is_new_question(self))
        random->dry = first_state(random->seed, now.tick, when, DRY_STREAM);
    if (which != MAIN_STREAM) return which == FRAME_STREAM ? &random->frame : &random->dry;
    if (!random->play) random->play = play_stream(self);
    record *play = random->play;
    if (play->moment != moment) {
        play->moment = moment;
        play->state =
            first_state(random->own_seed ? random->seed : play->seed, now.tick, when, MAIN_STREAM);
    }
    return &play->state;
}

void evecs__lua_reseed(script *self, uint64_t seed) {
    if (is_loading(self)) {
        start_from(&self->random, seed);
        self->random.own_seed = true;
    }
    *evecs__lua_random_state(self) = seed;
}
