// The event as an entity: its components, and the storage of what listeners give it.
#include "listeners/world.h"

Fire *evecs__new_fire(evecs_world *world, bool announced) {
    Fire *fire = evecs_zalloc(sizeof *fire);
    fire->ctx.world = world;
    fire->ctx.entities = &fire->ctx.event;
    fire->ctx.count = 1;
    fire->announced = announced;
    fire->ctx.starts[ROLE_EVENT] = fire->values = evecs_zalloc(world->fires.width * sizeof(void *));
    init_bases(&fire->ctx);
    return fire;
}

Fire *evecs__fire_for(evecs_world *world, bool announced) {
    uint32_t depth = world->store.core.depth;
    while (UNLIKELY(arrlenu(world->fires.fired) <= depth)) {
        arrput(world->fires.fired, evecs__new_fire(world, false));
        arrput(world->fires.announced, evecs__new_fire(world, true));
        evecs__review_quick_path(world);
    }
    return (announced ? world->fires.announced : world->fires.fired)[depth];
}

void evecs__widen_fires(evecs_world *world) {
    if (arrlenu(world->matching.keyed) <= world->fires.width) return;
    world->fires.width = 2 * arrlenu(world->matching.keyed);
    for (size_t i = 0; i < 2 * arrlenu(world->fires.fired); i++) {
        Fire *fire = (i % 2 ? world->fires.fired : world->fires.announced)[i / 2];
        fire->ctx.starts[ROLE_EVENT] = fire->values =
            evecs_realloc(fire->values, world->fires.width * sizeof(void *));
    }
}

void evecs__free_fire(Fire *fire) {
    evecs__arena_free(&fire->storage);
    evecs__arena_free(&fire->last_storage);
    free(fire->values);
    arrfree(fire->attached);
    arrfree(fire->added);
    arrfree(fire->removed);
    arrfree(fire->remaining);
    arrfree(fire->roles);
    free(fire);
}

void evecs__recycle(evecs_world *world, Fire *fire, const evecs_event *next) {
    if (UNLIKELY(fire->last_storage.used)) evecs__arena_reset(&fire->last_storage);
    fire->dirty = fire->storage.used && evecs__carry_over(world, fire, next);
    if (!fire->dirty && fire->storage.used) evecs__arena_reset(&fire->storage);
    fire->cancelled = fire->failed = fire->frozen = fire->ctx.dry_run = false;
    fire->reason = fire->cancelled_by = NULL;
    arrclear(fire->attached);
    arrclear(fire->added);
    arrclear(fire->removed);
    arrclear(fire->remaining);
}

static Archetype *add_to_event(Store *store, Archetype *archetype, const evecs_value *value,
                               bool firing) {
    const Core *core = &store->core;
    const Component *component = component_at(core, value->component);
    if (UNLIKELY(!component || (component->reserved && (firing || !component->info.lifecycle))))
        return evecs__ordinary_component(core, value->component, "fire"), NULL;
    if (UNLIKELY(archetype_has(archetype, value->component)))
        return evecs__error(core, EVECS_INVALID, "cannot fire with %s twice", component->info.name),
               NULL;
    if (component->info.link &&
        evecs__check_link(store, EVENT_BIT, component, value->data ? *(evecs_id *)value->data : 0))
        return NULL;
    return toggled(store, archetype, (ComponentId)value->component);
}

INLINE Archetype *add_participant(Store *store, Archetype *archetype, evecs_id id, ComponentId link,
                                  const char *call) {
    if (!id || !archetype) return archetype;
    if (UNLIKELY(!record_of(store, id))) return evecs__stale(store, id, call), NULL;
    return toggled(store, archetype, link);
}

Archetype *evecs__check_event(evecs_world *world, const evecs_event *event, bool firing) {
    Store *store = &world->store;
    if (!event || (event->more_count && !event->more))
        return evecs__error(&store->core, EVECS_INVALID, "cannot fire: %s is NULL",
                            event ? "`more`" : "the event"),
               NULL;
    Archetype *archetype = store->archetypes[ROOT];
    archetype =
        add_participant(store, archetype, event->source, EVECS_SOURCE, "fire from that source");
    archetype =
        add_participant(store, archetype, event->target, EVECS_TARGET, "fire at that target");
    for (size_t i = 0; archetype && i < value_count(event); i++) {
        const evecs_value *value = event_value_at(event, i);
        // A first entry with data and no component is what a failed lookup of the kind leaves.
        if (value->component || (!i && value->data))
            archetype = add_to_event(store, archetype, value, firing);
    }
    return archetype;
}

static evecs_id *participant(Fire *fire, evecs_id link) {
    return link == EVECS_SOURCE ? &fire->ctx.source : &fire->ctx.target;
}

static void put_value(Fire *fire, ComponentId component, void *data) {
    if (component <= EVECS_TARGET) *participant(fire, component) = *(evecs_id *)data;
    else fire->values[component] = data;
}

// A copy that lasts as long as the outcome.
static void *keep_value(Fire *fire, const Component *component, const void *value) {
    fire->dirty = true;
    return component->info.size ? evecs__copy_into(&fire->storage, component, value, 1) : NULL;
}

void evecs__fill_fire(evecs_world *world, Fire *fire, const evecs_event *event,
                      Archetype *archetype) {
    const Core *core = &world->store.core;
    enter_fire(world, fire, event, archetype);
    fire->ctx.origin = NULL;
    fire->ctx.dry_run = event->dry_run || core->mode & MODE_DRY;
    fire->dirty |= fire->ctx.dry_run;

    for (size_t i = 0; i < value_count(event); i++) {
        evecs_value value = *event_value_at(event, i);
        if (slot_of(archetype, value.component) < FIRST_COLUMN) continue;
        if (!value.data) value.data = keep_value(fire, core->components[value.component], NULL);
        put_value(fire, (ComponentId)value.component, value.data);
    }
}

INLINE Fire *fire_of(const Store *store, evecs_id event) {
    Fire *fire = world_of(store)->fires.current;
    while (fire && fire->ctx.event != event) fire = fire->outer;
    return fire;
}

INLINE void *value_in(Fire *fire, ComponentId component) {
    if (component <= EVECS_TARGET) return participant(fire, component);
    return fire->values[component];
}

Archetype *evecs__without_dead_links(Store *store, Fire *fire) {
    Archetype *archetype = fire->archetype;
    FOR_COLUMNS(column, fire->archetype) {
        ComponentId id = column->component;
        if (store->core.components[id]->info.link &&
            !record_of(store, *(evecs_id *)value_in(fire, id)))
            archetype = toggled(store, archetype, id);
    }
    return archetype;
}

Archetype *evecs__event_archetype(const Store *store, evecs_id event) {
    const Fire *fire = fire_of(store, event);
    return fire ? fire->archetype : NULL;
}

void *evecs__event_value(const Store *store, evecs_id event, ComponentId component) {
    return value_in(fire_of(store, event), component);
}

evecs_access evecs__event_access(const Store *store, evecs_id event) {
    const Fire *fire = fire_of(store, event);
    if (store->core.mode & MODE_DRY && !(fire && fire->ctx.dry_run)) return EVECS_SKIP_WRITE;
    bool editing =
        fire && !fire->announced && rule_in(fire) && rule_in(fire)->position.stage == EVECS_EDIT;
    return editing ? EVECS_MAY_WRITE : EVECS_REFUSE_WRITE;
}

Arena *evecs__event_storage(Store *store, evecs_id event, const Component *component) {
    return evecs__storage_for(world_of(store), fire_of(store, event), component);
}

static void forget_attached(Fire *fire, evecs_id component) {
    for (size_t i = arrlenu(fire->attached); i--;)
        if (fire->attached[i].component == component) arrdel(fire->attached, i);
}

static void record_attached(Fire *fire, evecs_id component, void *data) {
    forget_attached(fire, component);
    arrput(fire->attached, ((evecs_value){component, data}));
    fire->dirty = true;
}

static ptrdiff_t find_id(const evecs_id *ids, evecs_id id) {
    ptrdiff_t i = arrlen(ids) - 1;
    while (i >= 0 && ids[i] != id) i--;
    return i;
}

static void attach(Store *store, Fire *fire, const Component *component, const void *value) {
    ComponentId id = (ComponentId)component->info.id;
    void *data = keep_value(fire, component, value);
    fire->archetype = toggled(store, fire->archetype, id);
    put_value(fire, id, data);
    ptrdiff_t removed = find_id(fire->removed, id);
    if (removed >= 0) arrdel(fire->removed, (size_t)removed);
    else arrput(fire->added, id);
    record_attached(fire, id, data);
}

void evecs__event_set(Store *store, evecs_id event, const Component *component, const void *value) {
    Fire *fire = fire_of(store, event);
    ComponentId id = (ComponentId)component->info.id;
    if (!archetype_has(fire->archetype, id)) {
        attach(store, fire, component, value);
    } else if (component->info.link) {
        // Not in place: the firer may have lent an entity's own link.
        void *data = keep_value(fire, component, value);
        put_value(fire, id, data);
        record_attached(fire, id, data);
    } else {
        bool grows = component->managed && !component->info.has_hooks;
        Arena *arena = grows ? evecs__event_storage(store, event, component) : NULL;
        evecs__value_assign(component, value_in(fire, id), value, arena);
        return;
    }
    matches_may_have_changed(store);
}

void evecs__event_remove(Store *store, evecs_id event, const Component *component) {
    Fire *fire = fire_of(store, event);
    ComponentId id = (ComponentId)component->info.id;
    if (id <= EVECS_TARGET) *participant(fire, id) = 0;
    fire->archetype = toggled(store, fire->archetype, id);
    forget_attached(fire, id);
    ptrdiff_t added = find_id(fire->added, id);
    if (added >= 0) arrdel(fire->added, (size_t)added);
    else arrput(fire->removed, id);
    fire->dirty = true;
    matches_may_have_changed(store);
}
