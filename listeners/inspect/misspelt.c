// Finding the names in `before`, `after` and evecs_disable that can only be mistakes.
#include "listeners/world.h"

// A host without rules stands in for the game, as in `evecs check`.
static bool is_unknown(const evecs_world *world, const char *full_name) {
    const RuleList *hosts = &world->mods.loaded[0]->rules;
    if (!strncmp(full_name, "host:", strlen("host:")) && arrlenu(hosts->rules) == hosts->gaps)
        return false;
    return evecs__is_missing(world, NULL, full_name);
}

static bool is_among(char **names, const char *name) {
    while (*names && strcmp(*names, name) != 0) names++;
    return *names;
}

// A bare name may be an absent mod's, so it is wrong only if there is a likelier meaning.
static const char *likelier_meaning(const evecs_world *world, const Rule *rule, const char *bare) {
    if (evecs__mod_named(world, bare) || is_among(rule->mod->optional_depends, bare)) return NULL;
    const char **own = NULL;
    FOR_RULES(other, &rule->mod->rules) {
        if (other != rule) arrput(own, other->name + strlen(rule->mod->name) + 1);
    }
    const char *meant = evecs_nearest_name(bare, own, arrlenu(own));
    arrfree(own);
    char *full_name = NULL;
    for (size_t i = 0; !meant && i < arrlenu(world->mods.loaded); i++) {
        arrclear(full_name);
        evecs__qualify(&full_name, world->mods.loaded[i], bare);
        const Rule *theirs = evecs__rule_named(world, full_name);
        if (theirs) meant = theirs->name;
    }
    arrfree(full_name);
    return meant;
}

static void warn(const evecs_world *world, char *text) {
    evecs__error(&world->store.core, EVECS_WARNING, "%s", text);
    arrfree(text);
}

static void check_constraint(const evecs_world *world, const Rule *rule, Constraint given) {
    char *full_name = NULL, *text = NULL;
    evecs__qualify(&full_name, rule->mod, given.name);
    bool bare = !strchr(given.name, ':'), known = evecs__rule_named(world, full_name);
    const char *meant = bare && !known ? likelier_meaning(world, rule, given.name) : NULL;
    if (bare ? meant != NULL : is_unknown(world, full_name)) {
        evecs_printf(&text, "the `%s` of %s is ignored: ", given.before ? "before" : "after",
                     rule->name);
        if (bare)
            evecs_printf(&text, "'%.600s' is neither a rule of %s nor a mod; did you mean '%s'?",
                         given.name, rule->mod->name, meant);
        else evecs__explain_missing(world, &text, full_name);
        warn(world, text);
    }
    arrfree(full_name);
}

static void check_mod(const evecs_world *world, const Mod *mod) {
    FOR_RULES(rule, &mod->rules) {
        for (size_t i = 0; !rule->previous_twin && i < arrlenu(rule->constraints); i++)
            check_constraint(world, rule, rule->constraints[i]);
    }
    for (size_t i = 0; i < shlenu(mod->disables); i++) {
        if (!is_unknown(world, mod->disables[i].key)) continue;
        char *text = NULL;
        evecs_printf(&text, "%s disables nothing: ", mod->name);
        evecs__explain_missing(world, &text, mod->disables[i].key);
        warn(world, text);
    }
}

void evecs_check_rule_names(const evecs_world *world) {
    for (size_t i = 0; i < arrlenu(world->mods.loaded); i++)
        check_mod(world, world->mods.loaded[i]);
}
