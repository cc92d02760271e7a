// The rules' part of a copy. Rules are code and stay as they are, but for two things: which setup
// and start systems have run, and the listeners that are bound to entities.
#include "listeners/world.h"

#define FOR_STARTING_SYSTEMS(system, world)                                                        \
    for (size_t stage = STAGE_SETUP; stage < STAGE_SIMULATION; stage++)                            \
    FOR_RULES(system, &(world)->systems.phases[stage - STAGE_SETUP])

void evecs__capture_systems(evecs_world *world, Stash *stash, SystemsCopy *copy) {
    const Systems *systems = &world->systems;
    copy->tick = systems->clock.tick;
    copy->alpha = systems->clock.alpha;
    copy->started = systems->started;
    copy->last_rule = world->rules.last_handle;
    stash_room(stash, copy->setups_done, shlenu(systems->setups_done));
    for (size_t i = 0; i < shlenu(systems->setups_done); i++)
        copy->setups_done.items[copy->setups_done.count++] =
            evecs__stash_text(stash, systems->setups_done[i].key);
    size_t pending = 0;
    FOR_STARTING_SYSTEMS(system, world) pending += !as_system(system)->waits;
    stash_room(stash, copy->pending, pending);
    FOR_STARTING_SYSTEMS(system, world) {
        if (!as_system(system)->waits) copy->pending.items[copy->pending.count++] = system->handle;
    }
}

static void restore_setups(Systems *systems, const SystemsCopy *copy) {
    bool same = shlenu(systems->setups_done) == copy->setups_done.count;
    for (size_t i = 0; same && i < copy->setups_done.count; i++)
        same = !strcmp(systems->setups_done[i].key, copy->setups_done.items[i]);
    if (!same) evecs__set_setups_done(systems, copy->setups_done.items, copy->setups_done.count);
}

// A restore cannot bring it back, unless it is bound, so the copies that count on it no longer fit.
void evecs__remove_started_rule(evecs_world *world, Rule *rule) {
    bool bound = !is_system(rule) && as_listener(rule)->entity;
    for (size_t i = 0; !bound && i < arrlenu(world->copies.all); i++)
        world->copies.all[i]->outdated |= world->copies.all[i]->systems.last_rule >= rule->handle;
    evecs__rule_remove(world, rule);
}

// Just those that had yet to run at the capture are due, and they add their rules again.
static void undo_starts(evecs_world *world, const SystemsCopy *copy) {
    bool any = copy->pending.count;
    arrfree(world->systems.due_setups);
    arrfree(world->systems.due_starts);
    FOR_STARTING_SYSTEMS(system, world) {
        as_system(system)->waits = true;
        if (system->handle <= copy->last_rule) continue;
        evecs__make_due(&world->systems, as_system(system));
        any = true;
    }
    FOR_STASHED(const evecs_rule, handle, copy->pending) {
        const Rule *system = evecs__rule_at(world, *handle);
        if (system) evecs__make_due(&world->systems, as_system(system));
    }
    for (size_t i = 0; any && i < arrlenu(world->mods.loaded); i++) {
        if (!copy->started) world->mods.loaded[i]->started_systems = 0;
        FOR_RULES(rule, &world->mods.loaded[i]->rules) {
            if (rule->by_start && rule->handle > copy->last_rule)
                evecs__remove_started_rule(world, rule);
        }
    }
}

void evecs__restore_systems(evecs_world *world, const SystemsCopy *copy) {
    evecs_clock *clock = &world->systems.clock;
    clock->tick = copy->tick;
    clock->alpha = copy->alpha;
    clock->restores++;
    restore_setups(&world->systems, copy);
    undo_starts(world, copy);
}

// ---- Bound listeners.

static Rule **list_bound(const evecs_world *world, Rule **list) {
    const Singles *lists = world->matching.bound;
    for (const Singles *each = lists; each < arrend(lists); each++)
        for (size_t i = 0; i < arrlenu(each->rules); i++)
            if (each->rules[i]->enrolled && !(as_listener(each->rules[i])->entity & PREFAB_BIT))
                arrput(list, each->rules[i]);
    return list;
}

void evecs__hold_listeners(evecs_world *world, Rule ***bound) {
    *bound = list_bound(world, *bound);
    for (size_t i = 0; i < arrlenu(*bound); i++) {
        (*bound)[i]->copies++;
        (*bound)[i]->listings++;
    }
}

void evecs__let_go_of_listeners(evecs_world *world, Rule **bound) {
    while (arrlenu(bound)) {
        Rule *rule = arrpop(bound);
        if (!--rule->copies && rule->retired) {
            rule->retired = false;
            arrput(world->rules.removed, rule);
            unsettle(&world->store);
        }
        evecs__drop_listing(rule);
    }
}

void evecs__unbind_all_but(evecs_world *world, Rule **bound) {
    Rule **now = list_bound(world, NULL);
    for (size_t i = 0; i < arrlenu(bound); i++) bound[i]->wanted = true;
    for (size_t i = 0; i < arrlenu(now); i++)
        if (!now[i]->wanted) evecs__rule_remove(world, now[i]);
    for (size_t i = 0; i < arrlenu(bound); i++) bound[i]->wanted = false;
    arrfree(now);
}

// The copy's entities name the lists that their listeners were in at the capture.
void evecs__bind_again(evecs_world *world, Rule **bound) {
    Store *store = &world->store;
    for (size_t i = 0; i < arrlenu(bound); i++) set_bound(store, as_listener(bound[i])->entity, 0);
    for (size_t i = 0; i < arrlenu(bound); i++)
        if (bound[i]->enrolled)
            set_bound(store, as_listener(bound[i])->entity, as_listener(bound[i])->list);
    for (size_t i = 0; i < arrlenu(bound); i++) {
        Rule *rule = bound[i];
        if (!rule->retired || evecs__rule_named(world, rule->name)) continue;
        rule->retired = false;
        evecs__enrol(world, rule);
        evecs__list_add(&rule->mod->rules, IN_MOD, rule);
    }
}
