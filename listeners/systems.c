// Systems and the clock.
#include "listeners/world.h"

#include <math.h>

enum { MOST_TICKS_PER_FRAME = 64 };
static const double longest_frame = 0.25;

// Frames of 1/144 s must add up to whole ticks despite rounding.
static const double tick_slack = 1e-6;

static evecs_status check_desc(const Core *core, const evecs_system_desc *desc) {
    if (!desc) return evecs__error(core, EVECS_INVALID, "a system needs a description");
    if ((uint32_t)desc->phase > EVECS_SETUP)
        return evecs__error(core, EVECS_INVALID, "a system's `phase` is out of range");
    if (desc->phase != EVECS_SIMULATION && (desc->every > 1 || desc->offset))
        return evecs__error(core, EVECS_INVALID,
                            "only a simulation system can have `every` or `offset`");
    if (desc->offset >= MAX(desc->every, 1))
        return evecs__error(core, EVECS_INVALID,
                            "a system's `offset` (%u) must be less than its `every` (%u)",
                            desc->offset, MAX(desc->every, 1));
    return EVECS_OK;
}

evecs_rule evecs_system(evecs_world *world, const evecs_system_desc *desc) {
    static const int32_t stages[] = {[EVECS_SIMULATION] = STAGE_SIMULATION,
                                     [EVECS_FRAME] = STAGE_FRAME,
                                     [EVECS_SETUP] = STAGE_SETUP};
    if (check_desc(&world->store.core, desc)) return 0;
    Rule *rule = evecs__rule_new(world, &(RuleDesc){desc->name, desc->run, desc->user,
                                                    desc->free_user, stages[desc->phase],
                                                    desc->order, desc->before, desc->after});
    if (!rule) return 0;
    rule->query = evecs_query_new(
        world, &(evecs_query_desc){desc->match, desc->parents_first, desc->parallel});
    if (!rule->query) return evecs__rule_discard(rule), 0;

    rule->pattern = rule->query->pattern;
    rule->every = MAX(desc->every, 1);
    rule->offset = desc->offset;
    rule->disabled_in = UINT64_MAX;
    rule->began = rule->began_before = evecs__next_turn(world);
    return evecs__rule_add(world, rule);
}

void evecs__system_switched(evecs_world *world, Rule *system) {
    world->setups_due |= system->position.stage == STAGE_SETUP;
    // How much of earlier ticks is still kept depends on where frames ended, so it gets none of
    // that.
    if (!system->disabled && system->disabled_in < world->clock.tick && world->clock.ticking)
        system->resumed = world->tick_turn;
    system->disabled_in = system->disabled ? world->clock.tick : UINT64_MAX;
}

// A system that is removed or disabled during its own pass gets no further batch.
static void run_batch(evecs_ctx *ctx) {
    const Rule *system = ctx->world->system;
    if (system->enrolled && !system->disabled) system->run(ctx);
    else ctx->stop = true;
}

static void run_system(evecs_world *world, Rule *system, double dt) {
    system->began_before = system->began;
    system->began = evecs__next_turn(world);
    world->system = system;
    bool timed = world->profiling;
    uint64_t start = UNLIKELY(timed) ? evecs_nanoseconds() : 0;
    hold(&world->store);
    if (system->pattern->term_count) {
        evecs__query_run(system->query, run_batch, system->user, dt);
    } else {
        Pass pass;
        evecs__pass_begin(&pass, system->query, system->run, system->user, dt);
        pass.ctx.entities = NULL;
        pass.ctx.count = 0;
        system->run(&pass.ctx);
    }
    if (UNLIKELY(timed)) {
        system->nanoseconds += evecs_nanoseconds() - start;
        system->calls++;
    }
    world->system = NULL;
    let_go(&world->store);
    evecs__end_loans(world);
}

static bool is_due(evecs_world *world, const Rule *system) {
    if (system->disabled) return false;
    if (system->position.stage != STAGE_SETUP)
        return system->every == 1 || world->clock.tick % system->every == system->offset;
    if (shfind(world->setups_done, system->name) >= 0) return false;
    shput(world->setups_done, system->name, true);
    return true;
}

static void run_stage(evecs_world *world, int stage, double dt) {
    RuleList *list = &world->systems[stage - STAGE_SETUP];
    evecs__place_rules(world);
    evecs__list_tidy(list);
    list->walking = true;
    for (size_t i = 0, count = arrlenu(list->rules); i < count; i++) {
        Rule *system = list->rules[i];
        if (system && is_due(world, system)) run_system(world, system, dt * system->every);
    }
    list->walking = false;
}

static void run_setups(evecs_world *world) {
    while (world->setups_due) {
        world->setups_due = false;
        run_stage(world, STAGE_SETUP, 0);
    }
}

static void run_frame(evecs_world *world, uint64_t ticks, double seconds) {
    evecs__end_loans(world);
    uint64_t turn = evecs__next_turn(world);
    run_setups(world);
    world->clock.ticking = true;
    while (ticks--) {
        world->clock.tick++;
        world->tick_turn = evecs__next_turn(world);
        run_stage(world, STAGE_SIMULATION, 1 / world->clock.tick_rate);
        // So that the tick at which a system pauses does not depend on the frame rate.
        if (world->clock.paused) break;
    }
    world->clock.ticking = false;
    run_stage(world, STAGE_FRAME, seconds);
    evecs__sweep_queues(world, turn);
}

evecs_status evecs_frame(evecs_world *world, double seconds) {
    const Core *core = &world->store.core;
    evecs_status status = evecs__outside_callbacks(core, "run a frame");
    if (status) return status;
    if (!(seconds >= 0))
        return evecs__error(core, EVECS_INVALID, "a frame cannot take %g seconds", seconds);
    seconds = MIN(seconds, longest_frame);

    evecs_clock *clock = &world->clock;
    double due =
        clock->paused ? clock->alpha : clock->alpha + seconds * clock->speed * clock->tick_rate;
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
    if (!ticks) run_setups(world);
    while (ticks--) run_frame(world, 1, 1 / world->clock.tick_rate);
    return EVECS_OK;
}

evecs_status evecs_pause(evecs_world *world, bool paused) {
    if (world->store.core.mode) return evecs__refuse(&world->store.core, "pause or resume");
    world->clock.paused = paused;
    return EVECS_OK;
}

evecs_status evecs_set_speed(evecs_world *world, double speed) {
    const Core *core = &world->store.core;
    if (core->mode) return evecs__refuse(core, "set the speed");
    if (!(speed >= 0) || isinf(speed))
        return evecs__error(core, EVECS_INVALID,
                            "the speed must be finite and not negative, not %g", speed);
    world->clock.speed = speed;
    return EVECS_OK;
}

evecs_clock evecs_clock_of(const evecs_world *world) {
    evecs_clock clock = world->clock;
    clock.alpha = MAX(clock.alpha, 0);
    return clock;
}
