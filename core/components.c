// Registering component types.
#include "core/values.h"

#include <inttypes.h>

const char *const evecs__change_names[CHANGE_COUNT] = {"Added", "Set", "Removing"};

static evecs_status check_desc(const Core *core, const evecs_component_desc *desc) {
    if (!desc) return evecs__error(core, EVECS_INVALID, "a component needs a description");
    const char *name = desc->name;
    evecs_status status = evecs__check_name(core, name, "a component");
    if (status) return status;
    if (name[evecs__identifier_length(name)])
        return evecs__error(core, EVECS_INVALID,
                            "component name '%s' must be letters, digits and underscores, and not "
                            "start with a digit",
                            name);
    if (desc->size > EVECS_MAX_SIZE)
        return evecs__error(core, EVECS_LIMIT, "%s has %zu bytes; the limit is %d", name,
                            desc->size, EVECS_MAX_SIZE);
    if (desc->alignment > EVECS_MAX_ALIGNMENT)
        return evecs__error(core, EVECS_LIMIT, "%s has alignment %zu; the limit is %d", name,
                            desc->alignment, EVECS_MAX_ALIGNMENT);
    if (desc->alignment & (desc->alignment - 1) || desc->size % MAX(desc->alignment, 1))
        return evecs__error(core, EVECS_LAYOUT,
                            "%s has alignment %zu, which must be a power of two that divides its "
                            "size of %zu",
                            name, desc->alignment, desc->size);
    if (!desc->copy != !desc->drop)
        return evecs__error(core, EVECS_INVALID, "%s needs both copy and drop, or neither", name);
    if (desc->members && desc->declaration)
        return evecs__error(core, EVECS_INVALID, "%s has both members and a declaration", name);
    return EVECS_OK;
}

// Fills in the layout of a component that is not registered yet.
static evecs_status draft_from(const Core *core, const evecs_component_desc *desc, Component *draft,
                               evecs_type **type) {
    evecs_component_info *info = &draft->info;
    info->size = (uint32_t)desc->size;
    info->alignment = (uint32_t)desc->alignment;
    if (!info->alignment) info->alignment = (uint32_t)evecs_alignment_for(info->size);
    if (desc->members || desc->declaration) {
        *type = evecs__describe(core, &draft->description, desc);
        if (!*type) return core->error.status;
        if ((*type)->size) info->type = *type;
        info->size = (*type)->size;
        info->alignment = (*type)->alignment;
    }
    bool has_heap_parts = info->type && info->type->owns_memory;
    if (desc->copy && (has_heap_parts || !info->size))
        return evecs__error(core, EVECS_INVALID, "%s cannot have hooks: %s", desc->name,
                            has_heap_parts ? "the world copies and frees its strings and lists"
                                           : "it has no data");
    info->transient = desc->transient;
    info->has_hooks = desc->copy != NULL;
    draft->managed = info->has_hooks || has_heap_parts;
    return EVECS_OK;
}

static const char *layout_difference(const Component *known, const Component *draft,
                                     bool alignment_given) {
    const evecs_component_info *old = &known->info, *new = &draft->info;
    if (known->reserved) return "it is built in";
    if (old->link != new->link) return old->link ? "it is a link" : "it is not a link";
    if (old->cleanup != new->cleanup) return "its clean-up policy differs";
    if (old->size != new->size) return "its size differs";
    if (new->has_hooks && !old->has_hooks) return "it has no hooks";
    if (old->type && new->type && !evecs__same_type(old->type, new->type))
        return "its members differ";
    if (!old->type && new->type &&new->type->owns_memory) return "it has no strings or lists";
    if (alignment_given && old->size && new->alignment != old->alignment && known->aligned)
        return "its alignment differs";
    return NULL;
}

// `type` is the description's own, which is not a registered component's yet.
static void set_behaviour(const Core *core, Component *component, const evecs_type *type,
                          const evecs_component_desc *desc) {
    if (desc->copy) {
        component->copy = desc->copy;
        component->drop = desc->drop;
        component->user = desc->user;
    }
    if (!component->info.size) return;
    void *value = evecs_zalloc(component->info.size);
    if (desc->default_value) evecs__value_copy(component, value, desc->default_value, NULL);
    else if (type) evecs__copy(type, value, evecs__borrow_defaults(core, type, value), NULL);
    component->info.default_value = value;
    component->hooked_default = component->info.has_hooks && desc->default_value;
}

void evecs__drop_default(Component *component) {
    void *value = (void *)component->info.default_value;
    if (value && (component->hooked_default || !component->info.has_hooks))
        evecs__value_drop(component, value);
    free(value);
    component->info.default_value = NULL;
}

// A later registration may describe a plain component's members, and a mod's new version may bring
// new hooks and a new default for its own.
static evecs_id register_again(Core *core, Component *known, const evecs_component_desc *desc,
                               Component *draft) {
    const char *difference = layout_difference(known, draft, desc->alignment != 0);
    if (difference) {
        evecs__error(
            core, EVECS_LAYOUT,
            "component %s is already registered (by %s, %u bytes) with another layout: %s%s",
            desc->name, known->info.mod, known->info.size, difference,
            core->hooks->may_revise(core, known)
                ? ". A reload cannot change that: save, and restart"
                : "");
        return 0;
    }
    if (!may_register(core)) return known->info.id;
    if (!known->info.type && draft->info.type) {
        known->info.type = draft->info.type;
        Arena withdrawn = known->description;
        known->description = draft->description;
        draft->description = withdrawn;
        core->hooks->described(core, known);
    }
    bool describes =
        desc->copy || (!known->info.has_hooks && (draft->info.type || desc->default_value));
    if (describes && core->hooks->may_revise(core, known)) {
        Component before = *known;
        known->info.transient = desc->transient;
        set_behaviour(core, known, draft->info.type, desc);
        core->hooks->registered(core, known, &before);
    }
    return known->info.id;
}

static evecs_id register_new(Core *core, const evecs_component_desc *desc, Component *draft) {
    if (!may_register(core)) return evecs__refuse(core, "register a component"), 0;
    if (evecs__check_name_free(core, desc->name)) return 0;
    evecs_id id = arrlenu(core->components);
    if (id > EVECS_MAX_COMPONENTS) {
        evecs__error(core, EVECS_LIMIT, "cannot register %s: a world holds at most %d components",
                     desc->name, EVECS_MAX_COMPONENTS);
        return 0;
    }
    Component *component = evecs_zalloc(sizeof *component);
    *component = *draft;
    draft->description = (Arena){0};
    component->info.id = id;
    component->info.name = evecs_strdup(desc->name);
    component->info.mod = core->hooks->current_mod(core);
    component->cares = draft->managed || draft->reserved || draft->info.link ? SPECIAL : 0;
    component->aligned = desc->alignment || draft->info.type;
    component->name_hash = evecs__hash_text(desc->name);
    set_behaviour(core, component, draft->info.type, desc);
    arrput(core->components, component);
    evecs__name(core, id, desc->name);
    core->hooks->registered(core, component, NULL);
    return id;
}

static evecs_id register_draft(Core *core, const evecs_component_desc *desc, Component *draft) {
    Component *known = component_at(core, evecs_lookup((evecs_world *)core, desc->name));
    return known ? register_again(core, known, desc, draft) : register_new(core, desc, draft);
}

static evecs_id register_with_default(Core *core, evecs_component_desc desc, Component *draft) {
    const evecs_type *type = draft->info.type;
    if (!desc.make_default || !type) return register_draft(core, &desc, draft);
    void *value = evecs_zalloc(type->size);
    if (desc.default_value) memcpy(value, desc.default_value, type->size);
    else evecs__borrow_defaults(core, type, value);
    desc.default_value = value;
    evecs_id id =
        desc.make_default(type, value, desc.user) ? register_draft(core, &desc, draft) : 0;
    free(value);
    return id;
}

evecs_id evecs_component(evecs_world *world, const evecs_component_desc *desc) {
    Core *core = core_of(world);
    if (check_desc(core, desc)) return 0;
    Component draft = {0};
    evecs_type *type = NULL;
    evecs_id id =
        draft_from(core, desc, &draft, &type) ? 0 : register_with_default(core, *desc, &draft);
    if (type) type->component = id;
    evecs__arena_free(&draft.description);
    return id;
}

evecs_id evecs_struct(evecs_world *world, const char *name, size_t size, size_t alignment,
                      const evecs_member_desc *members) {
    evecs_component_desc desc = {
        .name = name, .size = size, .alignment = alignment, .members = members};
    return evecs_component(world, &desc);
}

evecs_id evecs_tag(evecs_world *world, const char *name) {
    return evecs_struct(world, name, 0, 0, NULL);
}

evecs_id evecs_link(evecs_world *world, const char *name, evecs_cleanup cleanup) {
    Core *core = core_of(world);
    evecs_component_desc desc = {.name = name};
    if (check_desc(core, &desc)) return 0;
    if (cleanup != EVECS_REMOVE_LINK && cleanup != EVECS_DESPAWN_HOLDER)
        return evecs__error(core, EVECS_INVALID, "link %s has an unknown clean-up policy", name), 0;
    const evecs_type *type = &evecs__scalars[EVECS_ENTITY];
    Component draft = {.info = {.size = type->size,
                                .alignment = type->alignment,
                                .type = type,
                                .link = true,
                                .cleanup = cleanup}};
    return register_draft(core, &desc, &draft);
}

ComponentId evecs__event_about(Core *core, Component *component, Change change) {
    if (component_at(core, component->events[change])) return component->events[change];
    char *name = NULL;
    evecs_printf(&name, "%s(%s)", evecs__change_names[change], component->info.name);
    Component draft = {.info = {.alignment = 1, .lifecycle = true},
                       .reserved = true,
                       .change = change,
                       .subject = (ComponentId)component->info.id};
    evecs_id id = register_new(core, &(evecs_component_desc){.name = name}, &draft);
    arrfree(name);
    return component->events[change] = (ComponentId)id;
}

Component *evecs__component(const Core *core, evecs_id id, const char *call) {
    Component *component = component_at(core, id);
    if (!component)
        evecs__error(core, EVECS_INVALID, "cannot %s: %" PRIu64 " is not a component's id%s", call,
                     id, id ? "" : " (did a registration or a lookup fail?)");
    return component;
}

Component *evecs__ordinary_component(const Core *core, evecs_id id, const char *call) {
    Component *component = evecs__component(core, id, call);
    if (!component || !component->reserved) return component;
    evecs__error(core, EVECS_INVALID, "cannot %s: %s is for the engine's own use", call,
                 component->info.name);
    return NULL;
}

const evecs_component_info *evecs_component_of(const evecs_world *world, evecs_id id) {
    const Component *component = component_at(core_of(world), id);
    return component ? &component->info : NULL;
}

evecs_id evecs_last_component(const evecs_world *world) {
    return arrlenu(core_of(world)->components) - 1;
}
