// Making component types from their descriptions. Who owns one is for the layer above to say.
#include "core/values.h"

#include <inttypes.h>

const char *const evecs__change_names[CHANGE_COUNT] = {"Added", "Set", "Removing"};

static evecs_status check_desc(const Core *core, const evecs_component_desc *desc) {
    if (!desc) return evecs__error(core, EVECS_INVALID, "a component needs a description");
    const char *name = desc->name;
    evecs_status status = evecs__check_name(core, name, "a component");
    if (status) return status;
    if (name[evecs__name_length(name)])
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
    if (desc->move && !desc->copy)
        return evecs__error(core, EVECS_INVALID, "%s needs copy and drop beside move", name);
    if (desc->stand_in && (desc->copy || desc->encode))
        return evecs__error(core, EVECS_INVALID, "%s cannot stand in for hooks that it has", name);
    if (desc->containers && !desc->stand_in &&
        !(desc->copy && desc->members && desc->default_value))
        return evecs__error(core, EVECS_INVALID,
                            "%s needs members, a default, copy and drop beside its containers",
                            name);
    if (!desc->encoded != !desc->encode || !desc->encode != !desc->decode)
        return evecs__error(core, EVECS_INVALID,
                            "%s needs all of encoded, encode and decode, or none", name);
    if (desc->encoded && (desc->members || desc->declaration || desc->plain || !desc->size))
        return evecs__error(core, EVECS_INVALID,
                            "%s cannot have a codec: that is for data that is not plain and has no "
                            "members",
                            name);
    if (desc->members && desc->declaration)
        return evecs__error(core, EVECS_INVALID, "%s has both members and a declaration", name);
    return EVECS_OK;
}

// Whether it has a string or a list in the C form.
static bool has_own_heap_parts(const evecs_type *type) {
    if (!type->flat || type->kind == EVECS_STRUCT) return !type->flat && type->owns_memory;
    if (type->kind == EVECS_LIST_OF && !type->container) return true;
    return type->item && has_own_heap_parts(type->item);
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
    if (desc->encoded) {
        evecs_component_desc codec = {.name = desc->name, .declaration = desc->encoded};
        info->encoded = evecs__describe(core, &draft->description, &codec);
        if (!info->encoded) return core->error.status;
    }
    bool has_heap_parts = false;
    for (uint32_t i = 0; info->type && i < info->type->count; i++) {
        has_heap_parts |= has_own_heap_parts(info->type->members[i].type);
        if (info->type->members[i].type->flat && !desc->default_value)
            return evecs__error(core, EVECS_INVALID, "%s needs a default, since its %s has hooks",
                                desc->name, info->type->members[i].name);
    }
    if (desc->copy && (has_heap_parts || !info->size))
        return evecs__error(core, EVECS_INVALID, "%s cannot have hooks: %s", desc->name,
                            has_heap_parts ? "the world copies and frees its strings and lists"
                                           : "it has no data");
    if (desc->plain && desc->copy)
        return evecs__error(core, EVECS_INVALID, "%s cannot be plain: it has hooks", desc->name);
    info->transient = desc->transient;
    info->request = desc->request;
    info->plain = desc->plain;
    info->stand_in = desc->stand_in;
    info->has_hooks = desc->copy != NULL;
    draft->managed = info->has_hooks || has_heap_parts;
    draft->info.hooks = (evecs_hooks){desc->copy,   desc->drop,   desc->move, desc->equal,
                                      desc->encode, desc->decode, desc->user};
    draft->containers = desc->copy ? desc->containers : NULL;
    draft->aligned = desc->alignment || info->type;
    return EVECS_OK;
}

// `type` is the description's own, which may not be a registered component's.
void evecs__set_default(const Core *core, Component *component, const evecs_type *type,
                        const void *value) {
    component->info.default_value = NULL;
    if (!component->info.size) return;
    void *made = memset(evecs_aligned_new(component->info.size), 0, component->info.size);
    if (value) evecs__value_copy(component, made, value, NULL);
    else if (type) evecs__make_default(core, type, made, NULL);
    component->info.default_value = made;
    component->hooked_default = component->info.has_hooks && value;
}

void evecs__drop_default(Component *component) {
    void *value = (void *)component->info.default_value;
    if (value && (component->hooked_default || !component->info.has_hooks))
        evecs__value_drop(component, value);
    evecs_aligned_free(value);
    component->info.default_value = NULL;
}

void evecs__set_cares(Component *component) {
    bool special =
        component->managed || component->reserved || component->dormant || component->info.link;
    component->cares = (uint8_t)((component->cares & ~SPECIAL) | (special ? SPECIAL : 0));
}

// The order of tables goes by the high bits, so it outlasts a mod's change of name.
static uint64_t hash_name(const char *full_name) {
    uint64_t hash = evecs__hash_text(bare_name(full_name));
    return strncmp(full_name, "host:", 5) != 0 && strchr(full_name, ':')
               ? hash + (evecs__hash_text(full_name) >> 36)
               : hash;
}

Component *evecs__new_component(Core *core, char *full_name) {
    evecs_id id = arrlenu(core->components);
    if (id > EVECS_MAX_COMPONENTS) {
        evecs__error(core, EVECS_LIMIT, "cannot register %s: a world holds at most %d components",
                     bare_name(full_name), EVECS_MAX_COMPONENTS);
        arrfree(full_name);
        return NULL;
    }
    Component *component = evecs_zalloc(sizeof *component);
    *component = (Component){
        .info = {.id = id, .name = bare_name(full_name), .full_name = full_name, .alignment = 1},
        .dormant = true,
        .cares = SPECIAL,
        .name_hash = hash_name(full_name)};
    arrput(core->components, component);
    core->hooks->added(core, component);
    return component;
}

static evecs_id register_draft(Core *core, const evecs_component_desc *desc, Component *draft) {
    return core->hooks->register_draft(core, desc, draft);
}

static evecs_id register_with_default(Core *core, evecs_component_desc desc, Component *draft) {
    const evecs_type *type = draft->info.type;
    if (!desc.make_default || !type) return register_draft(core, &desc, draft);
    void *value = memset(evecs_aligned_new(type->size), 0, type->size);
    Arena lender = {0};
    if (desc.default_value) memcpy(value, desc.default_value, type->size);
    else evecs__borrow_defaults(core, type, value, &lender);
    desc.default_value = value;
    evecs_id id =
        desc.make_default(type, value, desc.user) ? register_draft(core, &desc, draft) : 0;
    evecs__arena_free(&lender);
    evecs_aligned_free(value);
    return id;
}

evecs_id evecs_component(evecs_world *world, const evecs_component_desc *desc) {
    Core *core = core_of(world);
    if (check_desc(core, desc)) return 0;
    Component draft = {0};
    evecs_type *type = NULL;
    evecs_id id =
        draft_from(core, desc, &draft, &type) ? 0 : register_with_default(core, *desc, &draft);
    if (id && desc->members && !desc->transient) evecs__warn_of_omission(core, type, desc);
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
    if (component->events[change]) return component->events[change];
    if (!may_register(core)) return evecs__refuse(core, "register a component"), 0;
    char *name = NULL;
    evecs_printf(&name, "%s(%s)", evecs__change_names[change],
                 bare_name(component->info.full_name));
    Component *event = evecs__new_component(core, name);
    if (!event) return 0;
    event->info.mod = component->info.mod;
    event->info.lifecycle = event->reserved = true;
    event->dormant = false;
    event->change = change;
    event->subject = (ComponentId)component->info.id;
    event->name_hash += component->name_hash;
    event->birth = core->components[EVECS_DESPAWNING]->birth;
    return component->events[change] = (ComponentId)event->info.id;
}

bool evecs_comes_before(const evecs_world *world, evecs_id a, evecs_id b) {
    const Component *first = component_at(core_of(world), a),
                    *second = component_at(core_of(world), b);
    return first && second && !first->kept && !second->kept &&
           compare_births(&first->birth, &second->birth) < 0;
}

// They are seldom far from that order.
size_t evecs__list_by_birth(const Core *core, const ComponentId *ids, size_t count,
                            ComponentId *list) {
    size_t listed = 0;
    for (size_t i = 0; i < count; i++) {
        const Component *component = core->components[ids[i]];
        if (component->kept || component->dormant || ids[i] == EVECS_WORLD) continue;
        size_t at = listed++;
        for (; at && compare_births(&core->components[list[at - 1]]->birth, &component->birth) > 0;
             at--)
            list[at] = list[at - 1];
        list[at] = ids[i];
    }
    return listed;
}

Component *evecs__component(const Core *core, evecs_id id, const char *call) {
    Component *component = component_at(core, id);
    if (!component && id && id < arrlenu(core->components))
        evecs__error(core, EVECS_INVALID,
                     "cannot %s: %s is not a component while its mod is absent", call,
                     core->components[id]->info.full_name);
    else if (!component)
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
    bool shown = component && !component->kept &&
                 (!component->subject || component_at(core_of(world), component->subject));
    return shown ? &component->info : NULL;
}

evecs_id evecs_last_component(const evecs_world *world) {
    return arrlenu(core_of(world)->components) - 1;
}
