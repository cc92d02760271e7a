// Setup systems, which run once in a world's life, and start systems, which run whenever their code
// meets a world.
#include "listeners/world.h"

const System *evecs__running_start(const evecs_world *world) {
    const System *system = world->systems.running;
    return system && system->rule.position.stage == STAGE_START ? system : NULL;
}

System *evecs__running_setup(const evecs_world *world) {
    System *system = world->systems.running;
    bool own = system && !world->mods.watcher && evecs__running_rule(world) == &system->rule;
    return own && system->rule.position.stage == STAGE_SETUP ? system : NULL;
}

void evecs__make_due(Systems *systems, System *system) {
    const Rule *rule = &system->rule;
    evecs_rule **due =
        rule->position.stage == STAGE_SETUP ? &systems->due_setups : &systems->due_starts;
    system->waits = false;
    if (rule->enrolled && !rule->disabled) arrput(*due, rule->handle);
}

void evecs__retry_setups(evecs_world *world) {
    Systems *systems = &world->systems;
    while (arrlenu(systems->failed_setups)) {
        const Rule *setup = evecs__rule_at(world, arrpop(systems->failed_setups));
        if (setup) evecs__make_due(systems, as_system(setup));
    }
}

void evecs__set_setups_done(Systems *systems, const char *const *names, size_t count) {
    shfree(systems->setups_done);
    sh_new_strdup(systems->setups_done);
    for (size_t i = 0; i < count; i++) shput(systems->setups_done, names[i], true);
}

void evecs__rewind_starts(evecs_world *world) {
    for (size_t i = 0; i < arrlenu(world->mods.loaded); i++) {
        world->mods.loaded[i]->started_systems = 0;
        FOR_RULES(rule, &world->mods.loaded[i]->rules) {
            if (rule->by_start) evecs__remove_started_rule(world, rule);
            else if (is_system(rule) && rule->position.stage < STAGE_SIMULATION)
                evecs__make_due(&world->systems, as_system(rule));
        }
    }
}

// Links to them go first, so that nothing older is despawned along with them.
void evecs__take_back_spawns(Store *store, size_t first_staged) {
    evecs_id *spawned = NULL;
    Edge *edges = NULL;
    for (const Staged *staged = store->staged + first_staged; staged < arrend(store->staged);
         staged++)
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

// If a setup ran under that name, or under the same in a mod whose place this one has taken.
static bool has_run_as(const Systems *systems, const Mod *mod, const char *name) {
    bool done = shfind(systems->setups_done, name) >= 0;
    for (char **former = mod->formerly; !done && *former && evecs_has_prefix(name, mod->name);
         former++) {
        char *other = NULL;
        evecs_printf(&other, "%s:%s", *former, bare_name(name));
        done = shfind(systems->setups_done, other) >= 0;
        arrfree(other);
    }
    return done;
}

// While the world is still held, so that all it spawned is still staged.
static void end_setup(evecs_world *world, System *setup) {
    if (!setup->failed) {
        shput(world->systems.setups_done, setup->rule.name, true);
        return;
    }
    setup->failed = false;
    arrput(world->systems.failed_setups, setup->rule.handle);
    evecs__take_back_spawns(&world->store, 1);
}

static void run_once(evecs_world *world, System *system) {
    const Systems *systems = &world->systems;
    const Rule *rule = &system->rule;
    if (rule->disabled || system->waits) return;
    system->waits = true;
    bool setup = rule->position.stage == STAGE_SETUP;
    bool done =
        setup && (has_run_as(systems, rule->mod, rule->name) ||
                  (system->former_name && has_run_as(systems, rule->mod, system->former_name)));
    if (done) {
        shput(world->systems.setups_done, rule->name, true);
        return;
    }
    hold(&world->store);
    evecs__run_system(world, system, 0);
    if (setup) end_setup(world, system);
    let_go(&world->store);
    evecs__end_loans(world);
}

// By handle, since each may remove others or restart their mods.
static void run_in_order(evecs_world *world, evecs_rule **due) {
    evecs_rule *handles = *due;
    *due = NULL;
    Rule **rules = NULL;
    for (size_t i = 0; i < arrlenu(handles); i++)
        if (evecs__rule_at(world, handles[i])) arrput(rules, evecs__rule_at(world, handles[i]));
    evecs__order_rules(world);
    evecs__sort_rules(rules);
    for (size_t i = 0; i < arrlenu(rules); i++) handles[i] = rules[i]->handle;
    for (size_t i = 0; i < arrlenu(rules); i++) {
        const Rule *rule = evecs__rule_at(world, handles[i]);
        if (rule) run_once(world, as_system(rule));
        evecs__catch_up(world);
    }
    arrfree(rules);
    arrfree(handles);
}

void evecs__run_pending(evecs_world *world) {
    Systems *systems = &world->systems;
    systems->started = true;
    if (UNLIKELY(arrlenu(world->copies.all))) {
        evecs__sweep_copies(world);
        settle_if_due(&world->store);
    }
    evecs__catch_up(world);
    while (systems->due_setups || systems->due_starts)
        run_in_order(world, systems->due_setups ? &systems->due_setups : &systems->due_starts);
}
