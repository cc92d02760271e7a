// Registering and removing rules: what listeners and systems have in common.
#include "listeners/rules/graph.h"
#include "listeners/world.h"

#include <inttypes.h>

void evecs__rules_init(Rules *rules) {
    rules->graph = evecs__graph_new();
    sh_new_strdup(rules->disabled);
}

void evecs__rules_free(Rules *rules) {
    shfree(rules->by_name);
    hmfree(rules->by_handle);
    hmfree(rules->restorable);
    shfree(rules->disabled);
    evecs__graph_free(rules->graph);
    arrfree(rules->removed);
}

void evecs__qualify(char **full_name, const Mod *mod, const char *name) {
    if (!strchr(name, ':')) evecs_printf(full_name, "%s:", mod->name);
    evecs_printf(full_name, "%s", name);
}

Rule *evecs__rule_at(const evecs_world *world, evecs_rule handle) {
    ptrdiff_t found = hmfind(world->rules.by_handle, handle);
    return found < 0 ? NULL : world->rules.by_handle[found].value;
}

Rule *evecs__rule_named(const evecs_world *world, const char *full_name) {
    ptrdiff_t found = shfind(world->rules.by_name, full_name);
    return found < 0 ? NULL : world->rules.by_name[found].value;
}

evecs_rule evecs_find_rule(const evecs_world *world, const char *name) {
    char *full_name = NULL;
    evecs__qualify(&full_name, evecs__current_mod(world), name ? name : "");
    const Rule *rule = evecs__rule_named(world, full_name);
    arrfree(full_name);
    return rule ? rule->handle : 0;
}

// A setup runs once, so what it does that no save holds would last only until the first load.
void evecs__warn_in_setup(const evecs_world *world, const char *does, const char *name) {
    if (!evecs__running_setup(world)) return;
    evecs__error(&world->store.core, EVECS_WARNING,
                 "a setup system %s %s, which no save holds: do that where the setup is registered",
                 does, name);
}

static evecs_status check_desc(const evecs_world *world, const RuleDesc *desc, const char *what) {
    const Core *core = &world->store.core;
    if (!desc->run) return evecs__error(core, EVECS_INVALID, "%s needs a `run` callback", what);
    if (evecs__current_mod(world)->unloaded)
        return evecs__error(core, EVECS_NOT_NOW, "cannot add %s: its mod has been unloaded", what);
    if (evecs__running_setup(world))
        return evecs__error(core, EVECS_NOT_NOW,
                            "a setup system cannot add %s, since no load would bring it back: add "
                            "it in a start system, or have it match a tag that the setup gives",
                            what);
    const Mod *mod = evecs__current_mod(world);
    if (!desc->name && desc->stage == STAGE_SETUP && mod->unnamed_setups &&
        mod != world->mods.loaded[0])
        return evecs__error(core, EVECS_INVALID,
                            "a mod can have only one setup system without a name, since saves know "
                            "them by name: give the new one a name");
    if (!desc->name) return EVECS_OK;
    evecs_status status = evecs__check_name(core, desc->name, what);
    if (status || (!strchr(desc->name, ':') && *desc->name != '#')) return status;
    return evecs__error(core, EVECS_INVALID,
                        "the name of %s cannot hold ':' or start with '#': '%s'", what, desc->name);
}

static void add_constraints(Rule *rule, const char *const *names, bool before) {
    for (; names && *names; names++)
        arrput(rule->constraints, ((Constraint){evecs_strdup(*names), before}));
}

void *evecs__rule_new(evecs_world *world, const RuleDesc *desc, size_t size) {
    const Core *core = &world->store.core;
    bool system = desc->stage >= STAGE_SETUP;
    if (!may_register(core))
        return evecs__refuse(core, system ? "add a system" : "add a listener"), NULL;
    if (check_desc(world, desc, system ? "a system" : "a listener")) return NULL;

    Rule *rule = evecs_zalloc(size);
    Mod *mod = rule->mod = evecs__current_mod(world);
    // Setups are counted apart, so that a save knows one whatever else its mod has come to
    // register.
    uint64_t *unnamed = desc->stage == STAGE_SETUP ? &mod->unnamed_setups : &mod->unnamed_rules;
    if (desc->name) evecs__qualify(&rule->name, mod, desc->name);
    else
        evecs_printf(&rule->name, "%s:#%s%" PRIu64, mod->name,
                     desc->stage == STAGE_SETUP ? "setup" : "", ++*unnamed);
    rule->name_length = (uint16_t)arrlenu(rule->name);
    rule->run = desc->run;
    rule->user = desc->user;
    rule->free_user = desc->free_user;
    rule->position = (Position){.stage = (uint8_t)desc->stage, .own.order = desc->order};
    add_constraints(rule, desc->before, true);
    add_constraints(rule, desc->after, false);
    if (!evecs__rule_named(world, rule->name)) return rule;
    evecs__error(core, EVECS_TAKEN, "there is already a %s named %s",
                 is_system(evecs__rule_named(world, rule->name)) ? "system" : "listener",
                 rule->name);
    evecs__rule_discard(rule);
    return NULL;
}

void evecs__rule_discard(Rule *rule) {
    rule->discarded = true;
    if (rule->listings) return;
    for (size_t i = 0; i < arrlenu(rule->constraints); i++) evecs_free(rule->constraints[i].name);
    arrfree(rule->constraints);
    arrfree(rule->name);
    if (is_system(rule)) evecs__system_discarded(as_system(rule));
    else evecs_free(rule->pattern);
    evecs_free(rule);
}

void evecs__drop_listing(Rule *rule) {
    if (!--rule->listings && rule->discarded) evecs__rule_discard(rule);
}

static RuleList *phase_of(evecs_world *world, const Rule *system) {
    return &world->systems.phases[system->position.stage - STAGE_SETUP];
}

void evecs__rule_switched(evecs_world *world, Rule *rule) {
    if (is_system(rule)) evecs__system_switched(world, as_system(rule));
    else evecs__listener_switched(world, as_listener(rule));
}

void evecs__move_rule(evecs_world *world, Rule *rule, Position position) {
    if (!compare_positions(&rule->position, &position)) return;
    if (is_system(rule)) phase_of(world, rule)->unsorted = true;
    else evecs__listener_moving(world, as_listener(rule));
    rule->position = position;
}

void evecs__enrol(evecs_world *world, Rule *rule) {
    rule->enrolled = true;
    rule->disabled = rule->halted || evecs__disabler(world, rule->name);
    shput(world->rules.by_name, rule->name, rule);
    hmput(world->rules.by_handle, rule->handle, rule);
    // It is back after a reload that failed.
    if (rule->listings) evecs__invalidate(world, as_listener(rule)->key);
    rule->position = own_position(rule);
    if (is_system(rule)) evecs__list_add(phase_of(world, rule), IN_HOME, rule);
    else evecs__listener_enrolled(world, as_listener(rule));
    evecs__graph_add(world, rule);
    evecs__rule_switched(world, rule);
}

void evecs__withdraw(evecs_world *world, Rule *rule) {
    rule->enrolled = false;
    (void)shdel(world->rules.by_name, rule->name);
    (void)hmdel(world->rules.by_handle, rule->handle);
    if (is_system(rule)) evecs__list_remove(phase_of(world, rule), IN_HOME, rule);
    else evecs__listener_withdrawn(world, as_listener(rule));
    evecs__rule_switched(world, rule);
    evecs__graph_remove(world, rule);
}

evecs_rule evecs__rule_add(evecs_world *world, Rule *rule) {
    // Bit 31 is skipped: in a key, it would hide the upper half from stb_ds's hash.
    if (++world->rules.last_handle >> 31 & 1) world->rules.last_handle += (uint64_t)1 << 31;
    rule->handle = world->rules.last_handle;
    Mod *mod = rule->mod;
    rule->position.own.birth = evecs__birth(world, mod);
    rule->by_start = evecs__running_start(world);
    evecs__enrol(world, rule);
    evecs__list_add(&mod->rules, IN_MOD, rule);
    if (!evecs__check_cycle(world, rule)) {
        mod->holds++;
        return rule->handle;
    }
    evecs__withdraw(world, rule);
    evecs__list_remove(&mod->rules, IN_MOD, rule);
    evecs__rule_discard(rule);
    return 0;
}

// It may be running, so it is freed when the world settles.
void evecs__rule_remove(evecs_world *world, Rule *rule) {
    if (rule->enrolled) evecs__withdraw(world, rule);
    evecs__list_remove(&rule->mod->rules, IN_MOD, rule);
    if (rule->copies) hmput(world->rules.restorable, rule->handle, rule);
    arrput(world->rules.removed, rule);
    unsettle(&world->store);
}

void evecs__free_removed_rules(evecs_world *world) {
    while (arrlenu(world->rules.removed)) {
        Rule *rule = arrpop(world->rules.removed);
        rule->retired = rule->copies && !rule->given_up;
        if (rule->retired) continue;
        if (world->rules.restorable) (void)hmdel(world->rules.restorable, rule->handle);
        Mod *mod = world->mods.tidying = rule->mod;
        if (rule->free_user) rule->free_user(rule->user);
        world->mods.tidying = NULL;
        evecs__rule_discard(rule);
        evecs__mod_let_go(world, mod);
    }
}

bool evecs_is_registered(const evecs_world *world, evecs_rule rule) {
    return evecs__rule_at(world, rule);
}

static evecs_status unregister_rule(evecs_world *world, evecs_rule handle, bool for_good) {
    static const char call[] = "remove a listener or a system";
    const Core *core = &world->store.core;
    // What its callback uses may be about to go, so that cannot wait for a dry run to end.
    if (for_good ? core->mode & MODE_PARALLEL : !may_register(core))
        return evecs__refuse(core, call);
    Rule *rule = evecs__rule_at(world, handle);
    if (!rule)
        return evecs__error(core, EVECS_STALE, "cannot %s: rule %" PRIu64 " is not registered",
                            call, handle);
    if (world->mods.loading && rule->mod != world->mods.loading)
        return evecs__error(core, EVECS_NOT_NOW,
                            "cannot remove %s while another mod loads: disable it", rule->name);
    // No rollback undoes what the host does between frames, and lent data may go after this call.
    rule->given_up = for_good || !core->depth || (rule->user && !rule->free_user);
    evecs__rule_remove(world, rule);
    settle_if_due(&world->store);
    return EVECS_OK;
}

evecs_status evecs_unregister(evecs_world *world, evecs_rule rule) {
    return unregister_rule(world, rule, false);
}

evecs_status evecs_unregister_for_good(evecs_world *world, evecs_rule handle) {
    if (evecs__rule_at(world, handle)) return unregister_rule(world, handle, true);
    ptrdiff_t found = hmfind(world->rules.restorable, handle);
    if (found < 0) return EVECS_OK;
    if (world->store.core.mode & MODE_PARALLEL)
        return evecs__refuse(&world->store.core, "remove a listener");
    Rule *rule = world->rules.restorable[found].value;
    rule->given_up = true;
    if (rule->retired) arrput(world->rules.removed, rule);
    rule->retired = false;
    unsettle(&world->store);
    settle_if_due(&world->store);
    return EVECS_OK;
}
