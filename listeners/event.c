// The event as an entity: its components, and the storage of what listeners give it.
#include "listeners/world.h"

Frame *evecs__new_frame(evecs_world *world, bool announced) {
    Frame *frame = evecs_zalloc(sizeof *frame);
    frame->ctx.world = world;
    frame->ctx.entities = &frame->ctx.event;
    frame->ctx.count = 1;
    frame->announced = announced;
    frame->ctx.starts[ROLE_EVENT] = frame->values =
        evecs_zalloc(world->frame_width * sizeof(void *));
    init_places(&frame->ctx);
    return frame;
}

Frame *evecs__frame_for(evecs_world *world, bool announced) {
    uint32_t depth = world->store.core.depth;
    while (UNLIKELY(arrlenu(world->fired) <= depth)) {
        arrput(world->fired, evecs__new_frame(world, false));
        arrput(world->announced, evecs__new_frame(world, true));
        evecs__review_quick_path(world);
    }
    return (announced ? world->announced : world->fired)[depth];
}

void evecs__widen_frames(evecs_world *world) {
    if (arrlenu(world->kinds) <= world->frame_width) return;
    world->frame_width = 2 * arrlenu(world->kinds);
    for (size_t i = 0; i < 2 * arrlenu(world->fired); i++) {
        Frame *frame = (i % 2 ? world->fired : world->announced)[i / 2];
        frame->ctx.starts[ROLE_EVENT] = frame->values =
            evecs_realloc(frame->values, world->frame_width * sizeof(void *));
    }
}

void evecs__free_frame(Frame *frame) {
    evecs__arena_free(&frame->storage);
    evecs__arena_free(&frame->last_storage);
    free(frame->values);
    arrfree(frame->attached);
    arrfree(frame->added);
    arrfree(frame->removed);
    arrfree(frame->remaining);
    arrfree(frame->roles);
    free(frame);
}

void evecs__recycle(evecs_world *world, Frame *frame, const evecs_event *next) {
    if (UNLIKELY(frame->last_storage.used)) evecs__arena_reset(&frame->last_storage);
    frame->dirty = frame->storage.used && evecs__carry_over(world, frame, next);
    if (!frame->dirty && frame->storage.used) evecs__arena_reset(&frame->storage);
    frame->cancelled = frame->failed = frame->frozen = frame->ctx.dry_run = false;
    frame->reason = frame->cancelled_by = NULL;
    arrclear(frame->attached);
    arrclear(frame->added);
    arrclear(frame->removed);
    arrclear(frame->remaining);
}

static Archetype *add_to_event(Store *store, Archetype *archetype, const evecs_value *value,
                               bool firing) {
    const Core *core = &store->core;
    const Component *component = component_at(core, value->component);
    if (UNLIKELY(!component || (component->reserved && (firing || !component->info.lifecycle))))
        return evecs__free_component(core, value->component, "fire"), NULL;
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

static evecs_id *participant(Frame *frame, evecs_id link) {
    return link == EVECS_SOURCE ? &frame->ctx.source : &frame->ctx.target;
}

static void put_value(Frame *frame, ComponentId component, void *data) {
    if (component <= EVECS_TARGET) *participant(frame, component) = *(evecs_id *)data;
    else frame->values[component] = data;
}

// A copy that lasts as long as the outcome.
static void *keep_value(Frame *frame, const Component *component, const void *value) {
    frame->dirty = true;
    return component->info.size ? evecs__copy_into(&frame->storage, component, value, 1) : NULL;
}

void evecs__fill_frame(evecs_world *world, Frame *frame, const evecs_event *event,
                       Archetype *archetype) {
    const Core *core = &world->store.core;
    enter_fire(world, frame, event, archetype);
    frame->ctx.origin = NULL;
    frame->ctx.dry_run = event->dry_run || core->mode & MODE_DRY;
    frame->dirty |= frame->ctx.dry_run;

    for (size_t i = 0; i < value_count(event); i++) {
        evecs_value value = *event_value_at(event, i);
        if (slot_of(archetype, value.component) < FIRST_COLUMN) continue;
        if (!value.data) value.data = keep_value(frame, core->components[value.component], NULL);
        put_value(frame, (ComponentId)value.component, value.data);
    }
}

INLINE Frame *frame_of(const Store *store, evecs_id event) {
    Frame *frame = world_of(store)->frame;
    while (frame && frame->ctx.event != event) frame = frame->outer;
    return frame;
}

INLINE void *value_in(Frame *frame, ComponentId component) {
    if (component <= EVECS_TARGET) return participant(frame, component);
    return frame->values[component];
}

Archetype *evecs__without_dead_links(Store *store, Frame *frame) {
    Archetype *archetype = frame->archetype;
    FOR_COLUMNS(column, frame->archetype) {
        ComponentId id = column->component;
        if (store->core.components[id]->info.link &&
            !record_of(store, *(evecs_id *)value_in(frame, id)))
            archetype = toggled(store, archetype, id);
    }
    return archetype;
}

Archetype *evecs__event_archetype(const Store *store, evecs_id event) {
    const Frame *frame = frame_of(store, event);
    return frame ? frame->archetype : NULL;
}

void *evecs__event_value(const Store *store, evecs_id event, ComponentId component) {
    return value_in(frame_of(store, event), component);
}

evecs_access evecs__event_access(const Store *store, evecs_id event) {
    const Frame *frame = frame_of(store, event);
    if (store->core.mode & MODE_DRY && !(frame && frame->ctx.dry_run)) return EVECS_SKIP_WRITE;
    bool editing = frame && !frame->announced && rule_in(frame) &&
                   rule_in(frame)->position.stage == EVECS_EDIT;
    return editing ? EVECS_MAY_WRITE : EVECS_REFUSE_WRITE;
}

Arena *evecs__event_storage(Store *store, evecs_id event, const Component *component) {
    return evecs__storage_for(world_of(store), frame_of(store, event), component);
}

static void forget_attached(Frame *frame, evecs_id component) {
    for (size_t i = arrlenu(frame->attached); i--;)
        if (frame->attached[i].component == component) arrdel(frame->attached, i);
}

static void record_attached(Frame *frame, evecs_id component, void *data) {
    forget_attached(frame, component);
    arrput(frame->attached, ((evecs_value){component, data}));
    frame->dirty = true;
}

static ptrdiff_t find_id(const evecs_id *ids, evecs_id id) {
    ptrdiff_t i = arrlen(ids) - 1;
    while (i >= 0 && ids[i] != id) i--;
    return i;
}

static void attach(Store *store, Frame *frame, const Component *component, const void *value) {
    ComponentId id = (ComponentId)component->info.id;
    void *data = keep_value(frame, component, value);
    frame->archetype = toggled(store, frame->archetype, id);
    put_value(frame, id, data);
    ptrdiff_t removed = find_id(frame->removed, id);
    if (removed >= 0) arrdel(frame->removed, (size_t)removed);
    else arrput(frame->added, id);
    record_attached(frame, id, data);
}

void evecs__event_set(Store *store, evecs_id event, const Component *component, const void *value) {
    Frame *frame = frame_of(store, event);
    ComponentId id = (ComponentId)component->info.id;
    if (!archetype_has(frame->archetype, id)) {
        attach(store, frame, component, value);
    } else if (component->info.link) {
        // Not in place: the firer may have lent an entity's own link.
        void *data = keep_value(frame, component, value);
        put_value(frame, id, data);
        record_attached(frame, id, data);
    } else {
        bool grows = component->managed && !component->info.has_hooks;
        Arena *arena = grows ? evecs__event_storage(store, event, component) : NULL;
        evecs__value_assign(component, value_in(frame, id), value, arena);
        return;
    }
    store->version++;
}

void evecs__event_remove(Store *store, evecs_id event, const Component *component) {
    Frame *frame = frame_of(store, event);
    ComponentId id = (ComponentId)component->info.id;
    if (id <= EVECS_TARGET) *participant(frame, id) = 0;
    frame->archetype = toggled(store, frame->archetype, id);
    forget_attached(frame, id);
    ptrdiff_t added = find_id(frame->added, id);
    if (added >= 0) arrdel(frame->added, (size_t)added);
    else arrput(frame->removed, id);
    frame->dirty = true;
    store->version++;
}
