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

static evecs_status check_desc(evecs_world *world, const evecs_listener_desc *desc) {
    const Core *core = &world->store.core;
    if (!desc) return evecs__error(core, EVECS_INVALID, "a listener needs a description");
    if ((uint32_t)desc->stage > EVECS_MONITOR || (uint32_t)desc->hears > EVECS_HEARS_ALL)
        return evecs__error(core, EVECS_INVALID, "a listener's `stage` or `hears` is out of range");
    if (desc->cancel_on_failure && desc->stage != EVECS_EDIT)
        return evecs__error(core, EVECS_INVALID, "only an edit listener can cancel on failure");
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
    Rule *rule =
        evecs__rule_new(world,
                        &(RuleDesc){desc->name, desc->run, desc->user, desc->free_user,
                                    (int32_t)desc->stage, desc->order, desc->before, desc->after},
                        sizeof *rule);
    if (!rule) return 0;
    rule->pattern = evecs__compile(&world->store, desc->match, true);
    if (!rule->pattern) return evecs__rule_discard(rule), 0;
    evecs_hears usual = desc->stage == EVECS_MONITOR ? EVECS_HEARS_ALL : EVECS_HEARS_UNCANCELLED;
    rule->hears = desc->hears ? desc->hears : usual;
    rule->cancel_on_failure = desc->cancel_on_failure;
    rule->key = key_of(&world->store.core, rule->pattern);
    rule->entity = desc->entity;
    if (desc->entity) rule->role = desc->role ? (ComponentId)desc->role : EVECS_TARGET;
    return evecs__rule_add(world, rule);
}

RuleList *evecs__bound_to(evecs_world *world, evecs_id entity) {
    if (hmfind(world->matching.bound, entity) < 0)
        hmput(world->matching.bound, entity, (RuleList){0});
    return &world->matching.bound[hmfind(world->matching.bound, entity)].value;
}

// The engine raises a lifecycle event only while some pattern names it.
static void count_lifecycle_terms(Store *store, const Pattern *pattern, uint32_t change) {
    for (const Term *term = pattern->terms; term < pattern->terms + pattern->term_count; term++) {
        for (size_t i = 0; term->demand != MUST_LACK && i < term->components.count; i++) {
            Component *event = store->core.components[term->components.ids[i]];
            if (!event->info.lifecycle) continue;
            event->listeners += change;
            store->lifecycle->listeners += change;
            if (event->about_removal) store->lifecycle->removal_listeners += change;
        }
    }
}

void evecs__listener_enrolled(evecs_world *world, const Rule *listener) {
    Store *store = &world->store;
    count_lifecycle_terms(store, listener->pattern, 1);
    if (listener->entity) set_bound(store, listener->entity, true);
}

void evecs__listener_withdrawn(evecs_world *world, const Rule *listener) {
    Store *store = &world->store;
    count_lifecycle_terms(store, listener->pattern, (uint32_t)-1);

    if (!listener->entity) return;
    RuleList *list = evecs__bound_to(world, listener->entity);
    if (list->gaps < arrlenu(list->rules)) return;
    arrfree(list->rules);
    (void)hmdel(world->matching.bound, listener->entity);
    if (record_of(store, listener->entity)) set_bound(store, listener->entity, false);
}

void evecs__unbind(evecs_world *world, evecs_id entity) {
    // The list goes with its last listener.
    for (size_t i = arrlenu(evecs__bound_to(world, entity)->rules);
         hmfind(world->matching.bound, entity) >= 0;) {
        Rule *listener = evecs__bound_to(world, entity)->rules[--i];
        if (listener) evecs__rule_remove(world, listener);
    }
}
