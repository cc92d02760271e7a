// Registering listeners, and binding them to entities.
#include "listeners/world.h"

// A listener is filed under one component that it requires of the event: its lifecycle kind, or
// else the first, which by habit is the event's kind.
static ComponentId key_of(const Core *core, const Pattern *pattern) {
    ComponentId key = 0;
    for (const Term *term = pattern->terms; term < pattern->terms + pattern->term_count; term++) {
        ComponentId required = term->path ? 0 : required_by(term);
        if (required <= EVECS_TARGET) continue;
        if (!key || core->components[required]->info.lifecycle) key = required;
    }
    return key;
}

// Failing that, it is filed under a component that the event must have been fired with. Not a link,
// which an event also loses when its entity goes.
static ComponentId original_key_of(const Core *core, const Pattern *pattern) {
    ComponentId key = 0;
    for (const Term *term = pattern->terms; term < pattern->terms + pattern->term_count; term++) {
        for (size_t i = 0; i < term->components.count; i++)
            if (core->components[term->components.ids[i]]->info.lifecycle) return 0;
        if (term->original && term->wanted == MUST_HAVE && term->components.count == 1 &&
            !core->components[term->components.first]->info.link)
            key = term->components.first;
    }
    return key;
}

static evecs_status check_desc(evecs_world *world, const evecs_listener_desc *desc) {
    const Core *core = &world->store.core;
    if (!desc) return evecs__error(core, EVECS_INVALID, "a listener needs a description");
    if ((uint32_t)desc->stage > EVECS_MONITOR || (uint32_t)desc->hears > EVECS_HEARS_ALL)
        return evecs__error(core, EVECS_INVALID, "a listener's `stage` or `hears` is out of range");
    if (desc->cancel_on_failure && desc->stage != EVECS_EDIT)
        return evecs__error(core, EVECS_INVALID, "only an edit listener can cancel on failure");
    if (desc->handles && desc->stage == EVECS_MONITOR)
        return evecs__error(core, EVECS_INVALID, "a monitor cannot handle a request");
    if (!desc->entity && !desc->role) return EVECS_OK;
    if (!record_of(&world->store, desc->entity))
        return core->mode & MODE_DRY ? EVECS_OK
                                     : evecs__stale(&world->store, desc->entity, "bind a listener");
    const Component *role = component_at(core, desc->role ? desc->role : EVECS_TARGET);
    if (role && role->info.link) return EVECS_OK;
    return evecs__error(core, EVECS_INVALID,
                        "a bound listener's role must be a link, such as target, not %s",
                        role ? role->info.name : "an unknown id");
}

evecs_rule evecs_listen(evecs_world *world, const evecs_listener_desc *desc) {
    if (check_desc(world, desc)) return 0;
    RuleDesc common = {desc->name,           desc->run,   desc->user,   desc->free_user,
                       (int32_t)desc->stage, desc->order, desc->before, desc->after};
    Listener *listener = evecs__rule_new(world, &common, sizeof *listener);
    if (!listener) return 0;
    Rule *rule = &listener->rule;
    rule->pattern = evecs__compile(&world->store, desc->match, true);
    if (!rule->pattern) return evecs__rule_discard(rule), 0;
    evecs_hears usual = desc->stage == EVECS_MONITOR ? EVECS_HEARS_ALL : EVECS_HEARS_UNCANCELLED;
    listener->hears = desc->hears ? desc->hears : usual;
    listener->cancel_on_failure = desc->cancel_on_failure;
    listener->key = key_of(&world->store.core, rule->pattern);
    if (!listener->key) listener->key = original_key_of(&world->store.core, rule->pattern);
    listener->handles = desc->handles;
    listener->entity = desc->entity;
    if (desc->entity) listener->role = desc->role ? (ComponentId)desc->role : EVECS_TARGET;
    if (listener->role > EVECS_PARENT) evecs__follow_topic(&world->mods, rule->mod, listener->role);
    listener->since = world->matching.latest_change = world->fires.last_event;
    evecs__plan_call_alone(world, listener);
    return evecs__rule_add(world, rule);
}

bool evecs__names_kind(const Pattern *pattern, ComponentId kind) {
    for (const Term *term = pattern->terms; term < pattern->terms + pattern->term_count; term++)
        for (size_t i = 0; !term->path && term->wanted != MUST_LACK && i < term->components.count;
             i++)
            if (term->components.ids[i] == kind) return true;
    return false;
}

ComponentId evecs__lifecycle_kind(const Core *core, const Archetype *event) {
    for (uint32_t i = 0; i < event->component_count; i++)
        if (core->components[event->components[i]]->info.lifecycle) return event->components[i];
    return 0;
}

static void count_original(evecs_world *world, Component *component, int change) {
    component->originals += (uint32_t)change;
    world->matching.originals += (uint32_t)change;
    if (component->originals != (change > 0)) return;
    evecs__publish_all(world, world->matching.keyed[component->info.id]->routes);
    if (component->events[CHANGE_SET])
        evecs__publish_all(world, world->matching.keyed[component->events[CHANGE_SET]]->routes);
}

static void count_crossers(Core *core, const Term *term, int change) {
    for (size_t i = 0; i < term->components.count; i++) {
        Component *component = core->components[term->components.ids[i]];
        component->crossers += (uint32_t)change;
        evecs__review_cares(core, component);
    }
}

void evecs__count_terms(evecs_world *world, const Pattern *pattern, Audience who, int change) {
    for (const Term *term = pattern->terms; term < pattern->terms + pattern->term_count; term++) {
        if (pattern->crosses && term->path) count_crossers(&world->store.core, term, change);
        for (size_t i = 0; term->demand != MUST_LACK && i < term->components.count; i++) {
            Component *component = world->store.core.components[term->components.ids[i]];
            if (term->original) count_original(world, component, change);
            if (component->info.lifecycle)
                evecs__count_hearers(&world->store, term->components.ids[i], who, change);
        }
    }
}

// Leaves out bound listeners, which the entity itself knows of.
bool evecs__may_hear(const Store *store, ComponentId kind, const Archetype *target,
                     const Archetype *other) {
    Keyed *const *keyed = world_of(store)->matching.keyed;
    const RuleList *lists[] = {&keyed[kind]->listeners, &keyed[0]->listeners};
    for (size_t i = 0; i < 2; i++) {
        FOR_RULES(rule, lists[i]) {
            if (evecs__names_kind(rule->pattern, kind) &&
                evecs__holds_for_target(rule->pattern, target) &&
                !evecs__holds_for_target(rule->pattern, other))
                return true;
        }
    }
    return false;
}

static uint32_t list_for(evecs_world *world, evecs_id entity) {
    Matching *matching = &world->matching;
    uint32_t list = details_of(&world->store, entity).bound;
    if (list) return list;
    list = arrlenu(matching->free_lists) ? arrpop(matching->free_lists)
                                         : (uint32_t)MAX(arrlenu(matching->bound), 1);
    arrreach(matching->bound, list);
    set_bound(&world->store, entity, list);
    return list;
}

void evecs__listener_enrolled(evecs_world *world, Listener *listener) {
    Rule *rule = &listener->rule;
    evecs__count_terms(world, rule->pattern, LISTENERS, 1);
    rule->on_demand = listener->entity;
    if (!listener->entity) {
        evecs__list_add(&world->matching.keyed[listener->key]->listeners, IN_HOME, rule);
        return;
    }
    listener->list = list_for(world, listener->entity);
    evecs__singles_add(&world->matching.bound[listener->list], listener);
}

void evecs__listener_withdrawn(evecs_world *world, Listener *listener) {
    Rule *rule = &listener->rule;
    evecs__count_terms(world, rule->pattern, LISTENERS, -1);
    if (!listener->entity) {
        evecs__list_remove(&world->matching.keyed[listener->key]->listeners, IN_HOME, rule);
        return;
    }
    Singles *bound = &world->matching.bound[listener->list];
    evecs__singles_remove(bound);
    if (arrlenu(bound->rules)) return;
    evecs__singles_clear(bound);
    arrput(world->matching.free_lists, listener->list);
    if (record_of(&world->store, listener->entity)) set_bound(&world->store, listener->entity, 0);
}

void evecs__unbind(Store *store, uint32_t list) {
    evecs_world *world = world_of(store);
    // A copy, since the list changes as they go.
    Rule **rules = NULL, **bound = world->matching.bound[list].rules;
    for (size_t i = 0; i < arrlenu(bound); i++)
        if (bound[i]->enrolled) arrput(rules, bound[i]);
    while (arrlenu(rules)) evecs__rule_remove(world, arrpop(rules));
    arrfree(rules);
}
