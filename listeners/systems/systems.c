// Registering systems, and running one phase of them.
#include "listeners/world.h"

#include <inttypes.h>

enum { DEFAULT_TICK_RATE = 60 };

void evecs__systems_init(Systems *systems, double tick_rate) {
    systems->clock =
        (evecs_clock){.tick_rate = tick_rate > 0 ? tick_rate : DEFAULT_TICK_RATE, .speed = 1};
    sh_new_strdup(systems->setups_done);
}

void evecs__systems_free(Systems *systems) {
    for (size_t i = 0; i < PHASE_COUNT; i++) arrfree(systems->phases[i].rules);
    shfree(systems->setups_done);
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
    Mod *mod = system->rule.mod;
    if (desc->formerly) evecs__qualify(&system->former_name, mod, desc->formerly);
    // Counted apart from listeners, so that it keeps its read positions when its mod gains one.
    if (desc->name) evecs_printf(&system->reader.name, "%s", system->rule.name);
    else if (desc->phase < EVECS_SETUP)
        evecs_printf(&system->reader.name, "%s:#system%" PRIu64, mod->name, ++mod->unnamed_systems);
    evecs_rule rule = evecs__rule_add(world, &system->rule);
    if (rule && mod == world->mods.loaded[0]) evecs__resume_readers(world, mod);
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
    world->systems.setups_due |= system->rule.position.stage == STAGE_SETUP;
    world->systems.starts_due |= system->rule.position.stage == STAGE_START && !system->waits;
    // How much of earlier ticks is still kept depends on where frames ended, so it gets none of
    // that.
    if (!system->rule.disabled && system->disabled_in < clock->tick && clock->ticking)
        system->reader.resumed = world->queues.tick_turn;
    system->disabled_in = system->rule.disabled ? clock->tick : UINT64_MAX;
}

// A system that is removed or disabled during its own pass gets no further batch.
static void run_batch(evecs_ctx *ctx) {
    const Rule *system = &ctx->world->systems.running->rule;
    if (system->enrolled && !system->disabled) system->run(ctx);
    else ctx->stop = true;
}

const System *evecs__running_start(const evecs_world *world) {
    const System *system = world->systems.running;
    return system && system->rule.position.stage == STAGE_START ? system : NULL;
}

// Links to them go first, so that nothing older is despawned along with them.
void evecs__take_back_spawns(Store *store, size_t first_staged) {
    evecs_id *spawned = NULL;
    Edge *edges = NULL;
    for (const Staged *staged = store->staged + first_staged;
         staged < store->staged + arrlen(store->staged); staged++)
        if (!staged->home && staged->archetype && !(staged->id & PREFAB_BIT))
            arrput(spawned, staged->id);
    for (size_t i = 0; i < arrlenu(spawned); i++) evecs__edges_into(store, spawned[i], 0, &edges);
    for (size_t i = 0; i < arrlenu(edges); i++) {
        const Record *holder = record_of(store, edges[i].holder);
        if (holder && table_of(store, holder))
            evecs__remove(store, edges[i].holder, store->core.components[edges[i].link]);
    }
    for (size_t i = arrlenu(spawned); i--;) evecs__despawn(store, spawned[i]);
    arrfree(spawned);
    arrfree(edges);
}

// While the world is still held, so that all it spawned is still staged.
static void end_setup(evecs_world *world, System *setup) {
    if (!setup->failed) {
        shput(world->systems.setups_done, setup->rule.name, true);
        return;
    }
    setup->failed = false;
    setup->waits = world->systems.any_failed = true;
    evecs__take_back_spawns(&world->store, 1);
}

void evecs__retry_setups(Systems *systems) {
    if (!systems->any_failed) return;
    FOR_RULES(setup, &systems->phases[0]) as_system(setup)->waits = false;
    systems->any_failed = false;
    systems->setups_due = true;
}

void evecs__rewind_starts(evecs_world *world) {
    for (size_t i = 0; i < arrlenu(world->mods.loaded); i++) {
        FOR_RULES(rule, &world->mods.loaded[i]->rules) {
            if (rule->by_start) evecs__rule_remove(world, rule);
            else if (rule->position.stage == STAGE_START) as_system(rule)->waits = false;
            world->systems.starts_due |= rule->position.stage == STAGE_START && rule->enrolled;
        }
    }
}

static void run_system(evecs_world *world, System *system, double dt) {
    system->reader.began_before = system->reader.began;
    system->reader.began = evecs__next_turn(world);
    world->systems.running = system;
    bool timed = world->inspection.profiling;
    uint64_t start = UNLIKELY(timed) ? evecs_nanoseconds() : 0;
    hold(&world->store);
    if (system->rule.pattern->term_count) {
        evecs__query_run(system->query, run_batch, system->rule.user, dt);
    } else {
        Pass pass;
        evecs__pass_begin(&pass, system->query, system->rule.run, system->rule.user, dt);
        pass.ctx.entities = NULL;
        pass.ctx.count = 0;
        system->rule.run(&pass.ctx);
    }
    if (UNLIKELY(timed)) {
        system->rule.nanoseconds += evecs_nanoseconds() - start;
        system->rule.calls++;
    }
    if (UNLIKELY(system->reader.has_unasked)) evecs__drop_unasked(&system->reader);
    world->systems.running = NULL;
    if (UNLIKELY(system->rule.position.stage == STAGE_SETUP)) end_setup(world, system);
    let_go(&world->store);
    evecs__end_loans(world);
}

// If a setup ran under that name, or under the same in a mod whose place this one has taken.
static bool has_run_as(const Systems *systems, const Mod *mod, const char *name) {
    bool done = shfind(systems->setups_done, name) >= 0;
    for (char **former = mod->formerly; !done && *former && has_prefix(name, mod->name); former++) {
        char *other = NULL;
        evecs_printf(&other, "%s:%s", *former, bare_name(name));
        done = shfind(systems->setups_done, other) >= 0;
        arrfree(other);
    }
    return done;
}

static bool setup_is_due(Systems *systems, const System *setup) {
    const Rule *rule = &setup->rule;
    if (!has_run_as(systems, rule->mod, rule->name) &&
        !(setup->former_name && has_run_as(systems, rule->mod, setup->former_name)))
        return !setup->waits;
    shput(systems->setups_done, rule->name, true);
    return false;
}

static bool is_due(evecs_world *world, System *system) {
    if (system->rule.disabled) return false;
    if (LIKELY(system->rule.position.stage >= STAGE_SIMULATION))
        return system->every == 1 || world->systems.clock.tick % system->every == system->offset;
    if (system->rule.position.stage == STAGE_SETUP) return setup_is_due(&world->systems, system);
    bool due = !system->waits;
    system->waits = true;
    return due;
}

void evecs__run_stage(evecs_world *world, int stage, double dt) {
    RuleList *list = &world->systems.phases[stage - STAGE_SETUP];
    evecs__order_rules(world);
    evecs__list_tidy(list);
    list->walking = true;
    for (size_t i = 0, count = arrlenu(list->rules); i < count; i++) {
        System *system = as_system(list->rules[i]);
        if (system && is_due(world, system)) run_system(world, system, dt * system->every);
    }
    list->walking = false;
}

void evecs__run_pending(evecs_world *world) {
    Systems *systems = &world->systems;
    systems->started = true;
    for (evecs__catch_up(world); systems->setups_due || systems->starts_due;
         evecs__catch_up(world)) {
        int stage = systems->setups_due ? STAGE_SETUP : STAGE_START;
        *(systems->setups_due ? &systems->setups_due : &systems->starts_due) = false;
        evecs__run_stage(world, stage, 0);
    }
}
