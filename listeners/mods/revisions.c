// What a mod's load does to components, so that it can be kept or undone.
#include "listeners/world.h"

static void measure_listener(evecs_world *world, Listener *listener) {
    evecs__measure_fields(&world->store.core, listener->rule.pattern);
    evecs__plan_call_alone(world, listener);
    if (!listener->entity) evecs__invalidate(world, listener->key);
}

static void measure_patterns(evecs_world *world, evecs_id id) {
    Mod **mods = hmget(world->mods.askers, id);
    for (size_t i = 0; i < arrlenu(mods); i++) {
        for (evecs_query *query = mods[i]->queries; query; query = query->next) {
            evecs__measure_fields(&world->store.core, query->pattern);
            evecs__plan_fetches(query);
        }
        FOR_RULES(rule, &mods[i]->rules)
        if (!is_system(rule) && evecs__names_component(rule->pattern, id))
            measure_listener(world, as_listener(rule));
    }
    for (size_t i = 0; i < arrlenu(world->inspection.observers); i++) {
        const Listener *listener = world->inspection.observers[i].listener;
        if (listener) evecs__measure_fields(&world->store.core, listener->rule.pattern);
    }
}

// Fires of it have to be checked again.
static void forget_fires(evecs_world *world, const Component *component) {
    const Keyed *keyed = world->matching.keyed[component->info.id];
    if (!keyed->fired) return;
    evecs__invalidate(world, (ComponentId)component->info.id);
    evecs__memo_clear(&world->matching.shortcuts);
    for (size_t i = 0; component->managed && i < arrlenu(keyed->routes); i++)
        keyed->routes[i]->minds |= LEFT_TEXT;
}

void evecs__set_dormant(evecs_world *world, Component *component, bool dormant) {
    component->dormant = dormant;
    evecs__set_cares(component);
    evecs__review_archetypes(&world->store, component);
    evecs__close_queues(world);
    forget_fires(world, component);
}

static void layout_changed(evecs_world *world, const Component *component) {
    measure_patterns(world, component->info.id);
    forget_fires(world, component);
    evecs__fit_queue(world->queues.by_component[component->info.id]);
    world->mods.names.version++;
}

// All that a description decides.
static void copy_definition(Component *to, const Component *from) {
    evecs_component_info info = from->info;
    info.id = to->info.id;
    info.name = to->info.name;
    info.full_name = to->info.full_name;
    info.mod = to->info.mod;
    to->info = info;
    to->managed = from->managed;
    to->aligned = from->aligned;
    to->hooked_default = from->hooked_default;
    to->containers = from->containers;
    to->description = from->description;
    evecs__set_cares(to);
    evecs__point_at_containers(to);
}

static void end_at_once(evecs_world *world) {
    if (evecs__current_mod(world) == world->mods.loading) return;
    Revision *others = world->mods.revisions;
    world->mods.revisions = NULL;
    arrput(world->mods.revisions, arrpop(others));
    evecs__keep_revisions(world);
    arrfree(world->mods.revisions);
    world->mods.revisions = others;
}

void evecs__describe_later(evecs_world *world, Component *component, Component *draft) {
    arrput(world->mods.revisions, ((Revision){component, *component, .described = true}));
    component->info.type = draft->info.type;
    component->description = draft->description;
    draft->description = (Arena){0};
    world->mods.names.version++;
    end_at_once(world);
}

static void touch_prefabs_with(Store *store, evecs_id component) {
    evecs_id *prefabs = NULL;
    Archetype **tables = archetypes_with(store, component);
    for (size_t i = 0; i < arrlenu(tables); i++)
        for (uint32_t row = 0; archetype_has(tables[i], EVECS_PREFAB) && row < tables[i]->count;
             row++)
            arrput(prefabs, tables[i]->ids[row]);
    for (size_t i = 0; i < arrlenu(prefabs); i++) evecs__prefab_used(store, prefabs[i]);
    arrfree(prefabs);
}

void evecs__revise(evecs_world *world, Component *component, const evecs_component_desc *desc,
                   Component *draft, bool relaying) {
    Store *store = &world->store;
    // One that gives neither members nor hooks agrees with whatever has them.
    if (!relaying &&
        (component->info.has_hooks ? !desc->copy : component->info.type && !draft->info.type))
        return;
    if (relaying) touch_prefabs_with(store, component->info.id);
    Provenance *provenance = &world->mods.provenances[component->info.id];
    Revision revision = {component, *component, provenance->hooks, .relaid = relaying};
    Component next = *draft;
    if (relaying) {
        draft->description = (Arena){0};
    } else {
        next.info.type = component->info.type;
        next.info.encoded = component->info.encoded;
        next.description = component->description;
    }
    evecs__set_default(&store->core, &next, draft->info.type, desc->default_value);
    copy_definition(component, &next);
    if (component->info.request != revision.before.info.request) forget_fires(world, component);
    provenance->hooks = any_hook(&draft->info.hooks) ? evecs__current_mod(world) : NULL;
    if (provenance->hooks) provenance->hooks->holds++;
    if (relaying) {
        arrput(provenance->past, ((Past){revision.before, revision.hooks_before}));
        revision.columns = evecs__change_layout(store, component, &revision.before);
        layout_changed(world, component);
    }
    arrput(world->mods.revisions, revision);
    end_at_once(world);
}

// The layers before the load's own have values of it, which the load must find in the new form.
void evecs__complete(evecs_world *world, Component *stand_in, const evecs_component_desc *desc,
                     Component *draft) {
    ComponentId id = (ComponentId)stand_in->info.id;
    draft->info.stand_in = true;
    draft->info.request = stand_in->info.request;
    touch_prefabs_with(&world->store, id);
    evecs__flush(world);
    evecs__revise(world, stand_in, desc, draft, true);
    evecs__convert_layers_of(world, id, generation_of(&world->mods, id));
    evecs__reapply_to_touched(world, id);
}

static bool behaves_alike(const evecs_component_info *a, const evecs_component_info *b) {
    if (a->transient != b->transient || a->request != b->request || a->cleanup != b->cleanup ||
        a->alignment != b->alignment || a->has_hooks)
        return false;
    return !a->size || (a->type ? evecs_equal(a->type, a->default_value, b->default_value)
                                : !memcmp(a->default_value, b->default_value, a->size));
}

// No value of a link can stand for data, or the other way round.
static void take_from_all(Store *store, const Revision *revision) {
    evecs_id *ids = NULL;
    Archetype **tables = evecs__tables_with(store, revision->component->info.id);
    for (size_t i = 0; i < arrlenu(tables); i++)
        memcpy(arraddnptr(ids, tables[i]->count), tables[i]->ids, tables[i]->count * sizeof *ids);
    for (size_t i = 0; i < arrlenu(ids); i++) {
        if (revision->before.info.link)
            evecs__remove_edge(store, ids[i], (ComponentId)revision->component->info.id);
        evecs__toggle(store, ids[i], revision->component, NULL);
    }
    arrfree(tables);
    arrfree(ids);
}

static void keep_layout(evecs_world *world, const Revision *revision) {
    const Component *component = revision->component;
    evecs__keep_layout(&world->store, &revision->before, revision->columns);
    if (revision->before.info.link != component->info.link) take_from_all(&world->store, revision);
    Queue *queue = world->queues.by_component[component->info.id];
    queue->component = &revision->before;
    evecs__end_loans(world);
    evecs__drop_until(queue, queue_end(queue));
    queue->component = component;
    evecs__fit_queue(queue);
}

void evecs__keep_revisions(evecs_world *world) {
    Mods *mods = &world->mods;
    for (size_t i = 0; i < arrlenu(mods->revisions); i++) {
        Revision *revision = &mods->revisions[i];
        const Component *component = revision->component;
        if (revision->before.birth.seat &&
            (revision->described || revision->relaid ||
             !behaves_alike(&revision->before.info, &component->info)))
            evecs__tell(mods, component->info.id, component->birth.seat, DIFFERS);
        if (revision->described) continue;
        for (size_t k = 0; revision->relaid && k < arrlenu(component->sights); k++)
            evecs__forget_seen(component->sights[k], &revision->before);
        if (revision->relaid && revision->before.birth.seat) keep_layout(world, revision);
        else if (revision->relaid)
            evecs__keep_layout(&world->store, &revision->before, revision->columns);
        if (!revision->relaid) evecs__mod_let_go(world, revision->hooks_before);
        evecs__drop_default(&revision->before);
    }
    arrclear(mods->revisions);
}

void evecs__undo_revisions(evecs_world *world) {
    Mods *mods = &world->mods;
    while (arrlenu(mods->revisions)) {
        Revision revision = arrpop(mods->revisions);
        Component *component = revision.component, abandoned = *component;
        Provenance *provenance = &mods->provenances[component->info.id];
        if (revision.relaid && component->info.stand_in)
            evecs__convert_layers_of(world, component->info.id,
                                     (uint32_t)arrlenu(provenance->past) - 1);
        copy_definition(component, &revision.before);
        if (component->info.request != abandoned.info.request) forget_fires(world, component);
        if (revision.relaid) {
            (void)arrpop(provenance->past);
            evecs__undo_layout(&world->store, component, &abandoned, revision.columns);
            layout_changed(world, component);
        }
        if (!revision.described) {
            evecs__drop_default(&abandoned);
            evecs__mod_let_go(world, provenance->hooks);
            provenance->hooks = revision.hooks_before;
        }
        if (revision.relaid || revision.described) evecs__arena_free(&abandoned.description);
    }
}

const Component *evecs__layout(const evecs_world *world, evecs_id component, size_t generation) {
    const Past *past = world->mods.provenances[component].past;
    return generation < arrlenu(past) ? &past[generation].component
                                      : world->store.core.components[component];
}

void evecs_each_value(const evecs_world *world, evecs_id component,
                      void (*each)(evecs_id entity, const void *value, void *user), void *user) {
    const Store *store = &world->store;
    const Revision *relaid = NULL;
    for (size_t i = 0; i < arrlenu(world->mods.revisions); i++)
        if (world->mods.revisions[i].relaid &&
            world->mods.revisions[i].component->info.id == component)
            relaid = &world->mods.revisions[i];
    Memo old = {0};
    evecs__memo_clear(&old);
    for (size_t i = 0; relaid && i < arrlenu(relaid->columns); i++)
        evecs__memo_put(&old, relaid->columns[i].table->key,
                        (Answer){.pointer = relaid->columns[i].data});
    Archetype **tables = component ? evecs__tables_with(store, component) : NULL;
    for (size_t i = 0; i < arrlenu(tables); i++) {
        Column column = *column_of(tables[i], component);
        if (relaid)
            column = (Column){memo_entry(&old, tables[i]->key)->answer.pointer,
                              relaid->before.info.size, 0};
        for (uint32_t row = 0; row < tables[i]->count; row++)
            each(tables[i]->ids[row], column.size ? cell(&column, row) : NULL, user);
    }
    arrfree(tables);
    evecs_free(old.entries);
}

void evecs__free_provenances(evecs_world *world) {
    Provenance *all = world->mods.provenances;
    for (size_t id = 1; id < arrlenu(all); id++)
        evecs__drop_default(world->store.core.components[id]);
    for (size_t id = 1; id < arrlenu(all); id++) {
        evecs__mod_let_go(world, all[id].hooks);
        for (size_t i = 0; i < arrlenu(all[id].past); i++) {
            evecs__mod_let_go(world, all[id].past[i].hooks);
            evecs__arena_free(&all[id].past[i].component.description);
        }
        arrfree(all[id].past);
    }
    arrfree(world->mods.provenances);
}
