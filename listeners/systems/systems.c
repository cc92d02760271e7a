// Registering systems, and running one phase of them.
#include "listeners/world.h"

enum { DEFAULT_TICK_RATE = 60 };

void evecs__systems_init(Systems *systems, double tick_rate) {
    systems->clock =
        (evecs_clock){.tick_rate = tick_rate > 0 ? tick_rate : DEFAULT_TICK_RATE, .speed = 1};
    sh_new_strdup(systems->setups_done);
}

void evecs__systems_free(Systems *systems) {
    for (size_t i = 0; i < PHASE_COUNT; i++) arrfree(systems->phases[i].rules);
    shfree(systems->setups_done);
    arrfree(systems->due_setups);
    arrfree(systems->due_starts);
    arrfree(systems->failed_setups);
}

static evecs_status check_desc(const Core *core, const evecs_system_desc *desc) {
    if (!desc) return evecs__error(core, EVECS_INVALID, "a system needs a description");
    if ((uint32_t)desc->phase > EVECS_START)
        return evecs__error(core, EVECS_INVALID, "a system's `phase` is out of range");
    if (desc->phase != EVECS_SIMULATION && (desc->every > 1 || desc->offset))
        return evecs__error(core, EVECS_INVALID,
                            "only a simulation system can have `every` or `offset`");
    if (desc->formerly && desc->phase != EVECS_SETUP)
        return evecs__error(core, EVECS_INVALID, "only a setup system can have `formerly`");
    if (desc->offset >= MAX(desc->every, 1))
        return evecs__error(core, EVECS_INVALID,
                            "a system's `offset` (%u) must be less than its `every` (%u)",
                            desc->offset, MAX(desc->every, 1));
    return EVECS_OK;
}

evecs_rule evecs_system(evecs_world *world, const evecs_system_desc *desc) {
    static const int32_t stages[] = {[EVECS_SIMULATION] = STAGE_SIMULATION,
                                     [EVECS_FRAME] = STAGE_FRAME,
                                     [EVECS_SETUP] = STAGE_SETUP,
                                     [EVECS_START] = STAGE_START};
    if (check_desc(&world->store.core, desc)) return 0;
    RuleDesc common = {desc->name,          desc->run,   desc->user,   desc->free_user,
                       stages[desc->phase], desc->order, desc->before, desc->after};
    System *system = evecs__rule_new(world, &common, sizeof *system);
    if (!system) return 0;
    system->query = evecs_query_new(
        world, &(evecs_query_desc){desc->match, desc->parents_first, desc->parallel});
    if (!system->query) return evecs__rule_discard(&system->rule), 0;

    system->rule.pattern = system->query->pattern;
    system->every = MAX(desc->every, 1);
    system->offset = desc->offset;
    system->disabled_in = UINT64_MAX;
    system->reader.began = system->reader.began_before = evecs__next_turn(world);
    if (desc->formerly) evecs__qualify(&system->former_name, system->rule.mod, desc->formerly);
    evecs_rule rule = evecs__rule_add(world, &system->rule);
    if (rule && system->rule.position.stage >= STAGE_SIMULATION)
        evecs__add_reader(world, &system->rule, desc->name);
    return rule;
}

void evecs__system_discarded(System *system) {
    hmfree(system->reader.positions);
    arrfree(system->reader.name);
    arrfree(system->former_name);
    evecs_query_free(system->query);
}

void evecs__system_switched(evecs_world *world, System *system) {
    const evecs_clock *clock = &world->systems.clock;
    system->query->switched_off = !system->rule.enrolled || system->rule.disabled;
    matches_may_have_changed(&world->store);
    if (system->rule.position.stage < STAGE_SIMULATION && !system->waits)
        evecs__make_due(&world->systems, system);
    // How much of earlier ticks is still kept depends on where frames ended, so it gets none of
    // that.
    if (!system->rule.disabled && system->disabled_in < clock->tick && clock->ticking)
        system->reader.resumed = world->queues.tick_turn;
    system->disabled_in = system->rule.disabled ? clock->tick : UINT64_MAX;
}

// A system that is removed or disabled during its own pass gets no further batch.
static void run_batch(evecs_ctx *ctx) {
    const System *system = ctx->world->systems.running;
    if (system->query->switched_off) ctx->stop = true;
    else system->rule.run(ctx);
}

void evecs__run_system(evecs_world *world, System *system, double dt) {
    system->reader.began_before = system->reader.began;
    system->reader.began = evecs__next_turn(world);
    world->systems.running = system;
    bool timed = world->inspection.profiling;
    Stopwatch watch = UNLIKELY(timed) ? start_timing(&world->inspection.profile) : (Stopwatch){0};
    if (system->rule.pattern->term_count) {
        evecs__query_run(system->query, run_batch, system->rule.user, dt);
    } else {
        Pass pass;
        evecs__pass_begin(&pass, system->query, system->rule.run, system->rule.user, dt);
        pass.ctx.entities = NULL;
        pass.ctx.count = 0;
        system->rule.run(&pass.ctx);
    }
    if (UNLIKELY(timed)) stop_timing(&world->inspection.profile, watch, &system->rule);
    if (UNLIKELY(system->reader.has_unasked)) evecs__drop_unasked(&system->reader);
    world->systems.running = NULL;
}

void evecs__run_stage(evecs_world *world, int stage, double dt) {
    RuleList *list = &world->systems.phases[stage - STAGE_SETUP];
    evecs__order_rules(world);
    evecs__list_tidy(list);
    list->walking = true;
    for (size_t i = 0, count = arrlenu(list->rules); i < count; i++) {
        System *system = as_system(list->rules[i]);
        if (!system || system->rule.disabled ||
            (system->every > 1 && world->systems.clock.tick % system->every != system->offset))
            continue;
        hold(&world->store);
        evecs__run_system(world, system, dt * system->every);
        let_go(&world->store);
        evecs__end_loans(world);
    }
    list->walking = false;
}
