// Frames, and the ticks that are due in them.
#include "listeners/world.h"

#include <math.h>

enum { MOST_TICKS_PER_FRAME = 64 };

// A stall counts for no more than this. A slow clock gets two ticks if that is more, so that frames
// of a tick each lose nothing by being late.
static const double longest_frame = 0.25, late_ticks = 2;

// Frames of 1/144 s must add up to whole ticks despite rounding.
static const double tick_slack = 1e-6;

// A system has unloaded a mod, or registered something that has data waiting.
static void catch_up_between_ticks(evecs_world *world) {
    world->systems.clock.ticking = false;
    evecs__run_pending(world);
    world->systems.clock.ticking = true;
}

static void run_frame(evecs_world *world, uint64_t ticks, double seconds) {
    evecs__end_loans(world);
    uint64_t turn = evecs__next_turn(world);
    evecs__run_pending(world);
    world->systems.clock.ticking = true;
    while (ticks--) {
        uint64_t tick = ++world->systems.clock.tick;
        world->inspection.profile.ticks += world->inspection.profiling;
        world->queues.tick_turn = evecs__next_turn(world);
        if (world->store.scheduled && UNLIKELY(spoke_for(&world->timers, tick)->soonest <= tick))
            evecs__fire_due(world);
        if (UNLIKELY(world->systems.stowed_sights)) evecs__unstow_sights(world);
        evecs__run_stage(world, STAGE_SIMULATION, 1 / world->systems.clock.tick_rate);
        if (UNLIKELY(world->mods.behind)) catch_up_between_ticks(world);
        // So that the tick at which a system pauses does not depend on the frame rate.
        if (world->systems.clock.paused) break;
    }
    world->systems.clock.ticking = false;
    evecs__run_stage(world, STAGE_FRAME, seconds);
    evecs__sweep_queues(world, turn);
}

evecs_status evecs_frame(evecs_world *world, double seconds) {
    const Core *core = &world->store.core;
    evecs_status status = evecs__outside_callbacks(core, "run a frame");
    if (status) return status;
    if (!(seconds >= 0))
        return evecs__error(core, EVECS_INVALID, "a frame cannot take %g seconds", seconds);

    evecs_clock *clock = &world->systems.clock;
    double pace = clock->paused ? 0 : clock->speed * clock->tick_rate, due = clock->alpha;
    if (pace > 0 && seconds > 0) due += MIN(seconds * pace, MAX(longest_frame * pace, late_ticks));
    seconds = MIN(seconds, MAX(longest_frame, late_ticks / clock->tick_rate));
    // What a frame cannot catch up on is dropped, or the next would be slower still.
    due = MIN(due, MOST_TICKS_PER_FRAME + clock->alpha);
    uint64_t ticks = clock->paused ? 0 : MIN((uint64_t)(due + tick_slack), MOST_TICKS_PER_FRAME);
    clock->alpha = due - (double)ticks;
    run_frame(world, ticks, seconds);
    return EVECS_OK;
}

evecs_status evecs_step(evecs_world *world, uint64_t ticks) {
    evecs_status status = evecs__outside_callbacks(&world->store.core, "step");
    if (status) return status;
    if (!ticks) evecs__run_pending(world);
    while (ticks--) run_frame(world, 1, 1 / world->systems.clock.tick_rate);
    return EVECS_OK;
}

evecs_status evecs_pause(evecs_world *world, bool paused) {
    if (world->store.core.mode) return evecs__refuse(&world->store.core, "pause or resume");
    world->systems.clock.paused = paused;
    return EVECS_OK;
}

evecs_status evecs_set_speed(evecs_world *world, double speed) {
    const Core *core = &world->store.core;
    if (core->mode) return evecs__refuse(core, "set the speed");
    if (!(speed >= 0) || isinf(speed))
        return evecs__error(core, EVECS_INVALID,
                            "the speed must be finite and not negative, not %g", speed);
    world->systems.clock.speed = speed;
    return EVECS_OK;
}

evecs_clock evecs_clock_of(const evecs_world *world) {
    evecs_clock clock = world->systems.clock;
    clock.starting |= evecs__running_start(world) != NULL;
    clock.alpha = MAX(clock.alpha, 0);
    return clock;
}
