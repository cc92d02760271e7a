// Turning rules off: by name, or because they cannot go on.
#include "listeners/world.h"

const Mod *evecs__disabler(const evecs_world *world, const char *full_name) {
    ptrdiff_t found = shfind(world->rules.disabled, full_name);
    return found < 0 ? NULL : world->rules.disabled[found].value[0];
}

static void apply(evecs_world *world, const Mod *mod, const char *full_name, bool on) {
    const Mod **mods = shget(world->rules.disabled, full_name);
    if (on) arrput(mods, mod);
    for (size_t i = arrlenu(mods); !on && i--;)
        if (mods[i] == mod) arrdel(mods, i);
    bool disabled = arrlenu(mods);
    if (disabled) {
        shput(world->rules.disabled, full_name, mods);
    } else {
        arrfree(mods);
        (void)shdel(world->rules.disabled, full_name);
    }
    Rule *rule = evecs__rule_named(world, full_name);
    if (!rule || rule->halted || rule->disabled == disabled) return;
    rule->disabled = disabled;
    evecs__rule_switched(world, rule);
}

void evecs__apply_disables(evecs_world *world, Mod *mod, bool on) {
    for (size_t i = 0; i < shlenu(mod->disables); i++) apply(world, mod, mod->disables[i].key, on);
}

static const Mod *mod_of(const evecs_world *world, const evecs_seat *seat, const char *full_name) {
    char *name = NULL;
    evecs_printf(&name, "%.*s", (int)strcspn(full_name, ":"), full_name);
    const Mod *mod = evecs__mod_before(world, name, seat);
    arrfree(name);
    return mod;
}

// A name in a mod that is not loaded yet may be right later.
bool evecs__is_missing(const evecs_world *world, const evecs_seat *seat, const char *full_name) {
    return mod_of(world, seat, full_name) && !evecs__rule_named(world, full_name);
}

void evecs__explain_missing(const evecs_world *world, char **text, const char *full_name) {
    const Mod *mod = mod_of(world, NULL, full_name);
    const char **known = NULL;
    FOR_RULES(rule, &mod->rules) arrput(known, rule->name);
    evecs_printf(text, "there is no listener or system named '%.600s'", full_name);
    evecs__suggest(text, full_name, known, arrlenu(known));
    arrfree(known);
}

static evecs_status check_known(const evecs_world *world, const char *full_name) {
    bool missing = evecs__is_missing(world, evecs__viewer(world).seat, full_name);
    evecs__ask(world, ASK_RULE, full_name, missing);
    if (!missing) return EVECS_OK;
    char *message = NULL;
    evecs__explain_missing(world, &message, full_name);
    evecs__error(&world->store.core, EVECS_UNKNOWN, "%s", message);
    arrfree(message);
    return EVECS_UNKNOWN;
}

static evecs_status set_disabled(evecs_world *world, const char *name, bool on) {
    const Core *core = &world->store.core;
    const char *call = on ? "disable a rule" : "enable a rule";
    if (!may_register(core)) return evecs__refuse(core, call);
    if (!name) return evecs__error(core, EVECS_INVALID, "cannot %s without its name", call);
    Mod *mod = evecs__current_mod(world);
    if (mod->unloaded)
        return evecs__error(core, EVECS_NOT_NOW, "cannot %s: the mod is unloaded", call);

    char *full_name = NULL;
    evecs__qualify(&full_name, mod, name);
    bool was_on = shfind(mod->disables, full_name) >= 0;
    evecs_status status = was_on ? EVECS_OK : check_known(world, full_name);
    if (!status && on != was_on) {
        evecs__warn_in_setup(world, on ? "disables" : "enables", full_name);
        apply(world, mod, full_name, on);
        if (!mod->disables) sh_new_strdup(mod->disables);
        if (on) shput(mod->disables, full_name, true);
        else (void)shdel(mod->disables, full_name);
    }
    arrfree(full_name);
    return status;
}

evecs_status evecs_disable(evecs_world *world, const char *name) {
    return set_disabled(world, name, true);
}

evecs_status evecs_enable(evecs_world *world, const char *name) {
    return set_disabled(world, name, false);
}

evecs_status evecs_halt(evecs_world *world, evecs_rule handle) {
    const Core *core = &world->store.core;
    if (core->mode) return evecs__refuse(core, "halt a rule");
    Rule *rule = evecs__rule_at(world, handle);
    if (!rule) return evecs__error(core, EVECS_STALE, "cannot halt a rule that is not registered");
    rule->halted = true;
    if (rule->disabled) return EVECS_OK;
    rule->disabled = true;
    evecs__rule_switched(world, rule);
    return EVECS_OK;
}
