// What simulation systems have seen of changes, which outlasts them: across a reload, and from a
// load until they are registered. It goes to the system with the same name and pattern.
#include "listeners/world.h"

static bool is_blank(const Sight *sight) { return !sight->mirrors && !sight->strays; }

static void stow_sight(Systems *systems, Viewing viewing) {
    viewing.system = evecs_strdup(viewing.system);
    viewing.match = evecs_strdup(viewing.match);
    arrput(systems->stowed_sights, viewing);
}

void evecs__stow_sights(evecs_world *world, const Mod *mod) {
    FOR_RULES(rule, &mod->rules) {
        Sight **sights =
            rule->position.stage == STAGE_SIMULATION ? as_system(rule)->query->sights : NULL;
        for (size_t i = 0; i < arrlenu(sights); i++) {
            if (is_blank(sights[i])) continue;
            stow_sight(&world->systems,
                       (Viewing){as_system(rule)->reader.name, rule->pattern->text, sights[i]});
            sights[i] = evecs__sight_new(&world->store, sights[i]->component);
        }
    }
}

static const RuleList *simulation_of(const evecs_world *world) {
    return &world->systems.phases[STAGE_SIMULATION - STAGE_SETUP];
}

// Where a system that is registered has that sight, or NULL.
static Sight **slot_in_system(const evecs_world *world, const char *name, const char *match,
                              const Component *component) {
    FOR_RULES(rule, simulation_of(world)) {
        Sight **sights = as_system(rule)->query->sights;
        if (!sights || strcmp(as_system(rule)->reader.name, name) != 0 ||
            strcmp(rule->pattern->text, match) != 0)
            continue;
        for (size_t i = 0; i < arrlenu(sights); i++)
            if (sights[i]->component == component) return &sights[i];
    }
    return NULL;
}

void evecs__unstow_sights(evecs_world *world) {
    while (arrlenu(world->systems.stowed_sights)) {
        Viewing stowed = arrpop(world->systems.stowed_sights);
        Sight **slot = slot_in_system(world, stowed.system, stowed.match, stowed.sight->component);
        evecs__sight_free(slot ? *slot : stowed.sight);
        if (slot) *slot = stowed.sight;
        evecs_free((char *)stowed.system);
        evecs_free((char *)stowed.match);
    }
    arrfree(world->systems.stowed_sights);
}

Viewing *evecs__list_viewings(const evecs_world *world) {
    Viewing *all = NULL;
    for (size_t i = 0; i < arrlenu(world->systems.stowed_sights); i++)
        if (!is_blank(world->systems.stowed_sights[i].sight))
            arrput(all, world->systems.stowed_sights[i]);
    FOR_RULES(rule, simulation_of(world)) {
        Sight **sights = as_system(rule)->query->sights;
        for (size_t i = 0; i < arrlenu(sights); i++)
            if (!is_blank(sights[i]))
                arrput(all,
                       ((Viewing){as_system(rule)->reader.name, rule->pattern->text, sights[i]}));
    }
    return all;
}

Sight *evecs__sight_for(evecs_world *world, const char *system, const char *match,
                        Component *component) {
    Systems *systems = &world->systems;
    for (Viewing *each = systems->stowed_sights; each < arrend(systems->stowed_sights); each++)
        if (is_viewing(each, system, match, component->info.id)) return each->sight;
    Sight **slot = slot_in_system(world, system, match, component);
    if (slot) return *slot;
    stow_sight(systems, (Viewing){system, match, evecs__sight_new(&world->store, component)});
    return arrlast(systems->stowed_sights).sight;
}
