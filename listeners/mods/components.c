// Registering a component: whose it is, and whether two declarations agree.
#include "listeners/world.h"

Component *evecs__component_for(evecs_world *world, Entry *entry) {
    Core *core = &world->store.core;
    if (entry->component) return core->components[entry->component];
    // The built-in ones are the host's, but need no prefix to be told apart.
    bool built_in = arrlenu(core->components) <= EVECS_DESPAWNING;
    char *name = NULL;
    evecs_printf(&name, "%s", built_in ? bare_name(entry->full_name) : entry->full_name);
    Component *component = evecs__new_component(core, name);
    if (!component) return NULL;
    entry->component = component->info.id;
    world->mods.provenances[entry->component].entry = entry;
    return component;
}

void evecs__review_component(evecs_world *world, Entry *entry, evecs_id id) {
    Component *component = world->store.core.components[id];
    const Claim *first = NULL;
    for (size_t i = 0; i < arrlenu(entry->claims); i++) {
        const Claim *claim = entry->claims[i];
        if (claim->id != id) continue;
        component->final |= claim->mod == world->mods.loaded[0] && !component->info.stand_in;
        if (!first || first->mod->suspended > claim->mod->suspended ||
            (first->mod->suspended == claim->mod->suspended &&
             compare_births(&claim->birth, &first->birth) < 0))
            first = claim;
    }
    if (first) {
        component->birth = first->birth;
        component->info.mod = first->mod->name;
        for (size_t i = 0; i < CHANGE_COUNT; i++)
            if (component->events[i])
                world->store.core.components[component->events[i]]->info.mod = first->mod->name;
    }
    if (component->dormant == !first) return;
    evecs__set_dormant(world, component, !first);
    if (first || world->mods.provenances[id].unkept) return;
    world->mods.provenances[id].unkept = true;
    arrput(world->mods.unkept, id);
}

// Whether a layout is compiled into the claim's code, or into a type that no restart would renew.
static bool is_fixed(const Claim *claim) { return !claim->mod->desc.scripted || claim->nested; }

void evecs__nested(Core *core, const Component *component) {
    evecs_world *world = (evecs_world *)core;
    Mod *mod = evecs__current_mod(world);
    bool renewed = mod == world->mods.loading && mod->desc.scripted && mod->desc.restart;
    Entry *entry = world->mods.provenances[component->info.id].entry;
    if (renewed || component->final || !may_register(core)) return;
    for (size_t i = 0; i < arrlenu(entry->claims); i++)
        if (entry->claims[i]->mod == mod && is_fixed(entry->claims[i])) return;
    evecs__claim(world, mod, entry, component->info.id, true);
}

// A type of the host's keeps the stand-ins that it was made of, after they have got their hooks.
static bool same_members(const Component *known, const evecs_type *type) {
    return known->final && !known->info.has_hooks ? evecs__flat_alike(known->info.type, type)
                                                  : evecs__same_type(known->info.type, type);
}

static const char *layout_difference(const Component *known, const Component *draft) {
    const evecs_component_info *old = &known->info, *new = &draft->info;
    if (old->link != new->link) return old->link ? "it is a link" : "it is not a link";
    if (old->size != new->size) return "its size differs";
    if (new->has_hooks && !old->has_hooks) return "it has no hooks";
    if (old->type && new->type && !same_members(known, new->type)) return "its members differ";
    if (new->encoded && !(old->encoded && evecs__same_type(old->encoded, new->encoded)))
        return old->encoded ? "its codec's members differ" : "it has no codec";
    if (old->encoded && new->type) return "it has a codec";
    if (draft->info.hooks.move && !known->info.hooks.move) return "it has no move hook";
    return !old->type && new->type &&new->type->owns_memory ? "it has no strings or lists" : NULL;
}

static bool has_default(const Component *known, const void *value) {
    const evecs_component_info *info = &known->info;
    if (!value || !info->size || info->has_hooks) return true;
    return info->type ? evecs_equal(info->type, info->default_value, value)
                      : !memcmp(info->default_value, value, info->size);
}

static bool has_code(const evecs_component_info *info) { return info->has_hooks || info->encoded; }

// Whether the draft brings the hooks or the codec that a stand-in has been waiting for.
static bool completes(const Component *known, const Component *draft) {
    return known->info.stand_in && !has_code(&known->info) && has_code(&draft->info);
}

static const char *flat_difference(const evecs_component_info *old,
                                   const evecs_component_info *new) {
    if (old->size != new->size) return "its size differs";
    bool alike =
        old->type && new->type ? evecs__flat_alike(old->type, new->type) : !old->type && !new->type;
    return alike ? NULL : "its members differ";
}

// A mod may register its own again for the id alone.
static const char *disagreement(const Component *known, const evecs_component_desc *desc,
                                const Component *draft, bool own) {
    if (known->reserved) return "it is built in";
    const char *difference = completes(known, draft) ? flat_difference(&known->info, &draft->info)
                                                     : layout_difference(known, draft);
    if (difference) return difference;
    if (known->info.cleanup != draft->info.cleanup) return "its clean-up policy differs";
    if (desc->alignment && known->info.size && known->aligned &&
        known->info.alignment != draft->info.alignment)
        return "its alignment differs";
    if (desc->request && !known->info.request) return "it is not a request";
    if (own) return NULL;
    if (known->info.transient != desc->transient)
        return known->info.transient ? "it is transient" : "it is not transient";
    return completes(known, draft) || has_default(known, desc->default_value)
               ? NULL
               : "its default differs";
}

static bool has_values(const evecs_world *world, evecs_id id) {
    Archetype **tables = archetypes_with(&world->store, id);
    for (size_t i = 0; i < arrlenu(tables); i++)
        if (tables[i]->first_staged ||
            (tables[i]->count && !(world->mods.loading && archetype_has(tables[i], EVECS_PREFAB))))
            return true;
    const Queue *queue = world->queues.by_component[id];
    return queue->first < queue_end(queue);
}

static evecs_status may_convert(evecs_world *world, const Component *known,
                                const char *difference) {
    const Core *core = &world->store.core;
    const evecs_component_info *info = &known->info;
    if (!has_values(world, info->id)) return EVECS_OK;
    const char *obstacle = NULL;
    if (evecs__current_mod(world) != world->mods.loading) obstacle = "entities still have it";
    else if (!world->mods.keeper.prepare) obstacle = "converting its values takes the json add-on";
    else if (info->size && !evecs_flat_type_of(info) && !info->plain && !info->transient)
        obstacle = "its values have no members to convert";
    if (!obstacle) return EVECS_OK;
    return evecs__error(core, EVECS_LAYOUT, "component %s cannot change (%s): %s", info->name,
                        difference, obstacle);
}

static evecs_id declare_again(evecs_world *world, const Claim *owner,
                              const evecs_component_desc *desc, Component *draft) {
    Core *core = &world->store.core;
    if (owner->id & PREFAB_BIT)
        return evecs__error(core, EVECS_TAKEN, "the name '%s' is taken by a prefab", desc->name), 0;
    Mod *mod = evecs__current_mod(world);
    Component *known = core->components[owner->id];
    const char *difference = disagreement(known, desc, draft, owner->mod == mod);
    if (difference && known->info.stand_in && !has_code(&known->info) &&
        known->info.size == draft->info.size && !evecs_flat_type_of(&draft->info))
        return evecs__error(core, EVECS_LAYOUT,
                            "component %s stands in for the game's, so give its members or its "
                            "codec as the game does",
                            desc->name),
               0;
    if (difference) {
        evecs__error(core, EVECS_LAYOUT,
                     "component %s is already registered (by %s, %u bytes) with another layout: %s",
                     desc->name, known->info.mod, known->info.size, difference);
        return 0;
    }
    if (completes(known, draft)) {
        if (mod != world->mods.loading || !may_register(core))
            return evecs__error(core, EVECS_NOT_NOW,
                                "only a mod's load can give the stand-in %s its hooks", desc->name),
                   0;
        if (may_convert(world, known, "it gets its hooks")) return 0;
        evecs__complete(world, known, desc, draft);
    }
    if (!may_register(core)) return owner->id;
    if (!known->info.type && draft->info.type) evecs__describe_later(world, known, draft);
    if (owner->mod != mod) evecs__claim(world, mod, owner->entry, owner->id, false);
    return owner->id;
}

static void note_in_the_way(evecs_world *world, const Mod *mod) {
    if (world->mods.loading) world->mods.in_the_way = mod->name;
}

static evecs_status may_relay(evecs_world *world, const Entry *entry, const Component *known,
                              const char *difference) {
    const Core *core = &world->store.core;
    const evecs_component_info *info = &known->info;
    for (size_t i = 0; i < arrlenu(entry->claims); i++) {
        const Claim *claim = entry->claims[i];
        bool stays =
            !claim->mod->suspended || (claim->in_play && claim->nested && !world->mods.restoring);
        if (claim->id != info->id || !stays || (!is_fixed(claim) && claim->mod->desc.restart))
            continue;
        note_in_the_way(world, claim->mod);
        return evecs__error(core, EVECS_LAYOUT,
                            "component %s cannot change (%s) while %s runs, whose code declared "
                            "the old layout",
                            info->name, difference, claim->mod->name);
    }
    return may_convert(world, known, difference);
}

static bool has_step(const Pattern *pattern, evecs_id link) {
    for (size_t i = 1; i < pattern->path_count; i++)
        if (pattern->paths[i].link == link) return true;
    return false;
}

static bool follows(const Mod *mod, evecs_id link) {
    for (const evecs_query *query = mod->queries; query; query = query->next)
        if (has_step(query->pattern, link)) return true;
    FOR_RULES(rule, &mod->rules) {
        if (has_step(rule->pattern, link)) return true;
        if (!is_system(rule) && as_listener(rule)->entity && as_listener(rule)->role == link)
            return true;
    }
    return false;
}

// Whoever follows it as a link, and no restart would stop, would take its data for an id.
static evecs_status may_be_data(evecs_world *world, const Component *known) {
    const Mods *mods = &world->mods;
    ptrdiff_t found = hmfind(mods->askers, known->info.id);
    Mod **askers = found < 0 ? NULL : mods->askers[found].value;
    for (size_t i = 0; (known->info.link || known->dormant) && i < arrlenu(askers); i++) {
        if (askers[i]->suspended || (mods->loading && askers[i]->desc.restart) ||
            !follows(askers[i], known->info.id))
            continue;
        note_in_the_way(world, askers[i]);
        return evecs__error(&world->store.core, EVECS_LAYOUT,
                            "component %s must be a link while %s runs, which follows it as one",
                            known->info.name, askers[i]->name);
    }
    return EVECS_OK;
}

// Nobody before this mod has the component, so its description holds.
static evecs_id define(evecs_world *world, Entry *entry, const evecs_component_desc *desc,
                       Component *draft) {
    Component *known = evecs__component_for(world, entry);
    if (!known || (!draft->info.link && may_be_data(world, known))) return 0;
    const char *difference = layout_difference(known, draft);
    if (!difference && known->info.size && !known->info.type != !draft->info.type &&
        (draft->info.type || owns_memory(known)))
        difference = "its members differ";
    if (!difference && known->info.has_hooks && !desc->copy && draft->info.type)
        difference = "it has hooks";
    if (!difference && desc->copy && known->info.hooks.move && !desc->move)
        difference = "it has a move hook";
    if (!difference && known->info.encoded &&
        (!desc->encode || known->info.has_hooks != !!desc->copy))
        difference = "its codec or its hooks have gone";
    bool only_members = !known->info.encoded && difference && !layout_difference(known, draft) &&
                        !known->info.type && !known->info.plain &&
                        !known->info.hooks.move == !desc->move;
    if (only_members) evecs__describe_later(world, known, draft);
    else if (difference && may_relay(world, entry, known, difference)) return 0;
    evecs__revise(world, known, desc, draft, difference && !only_members);
    evecs__claim(world, evecs__current_mod(world), entry, known->info.id, false);
    return known->info.id;
}

static evecs_id register_as(evecs_world *world, const char *full_name,
                            const evecs_component_desc *desc, Component *draft) {
    Core *core = &world->store.core;
    if (evecs__built_in_named(full_name, false))
        return evecs__error(core, EVECS_TAKEN, "the name '%s' is built in", full_name), 0;
    Viewer viewer = evecs__viewer(world);
    const Entry *entry = evecs__find_entry(&world->mods.names, full_name);
    const Claim *owner = entry ? evecs__claim_of(entry->claims, viewer.mod) : NULL;
    if (!owner) {
        owner = evecs__foreign_owner(world, viewer, desc->name);
        evecs__ask(world, ASK_OWNER, desc->name, owner ? owner->id : 0);
        if (!owner) owner = evecs__foreign_owner(world, viewer, full_name);
    }
    if (owner) {
        evecs__ask_about(world, owner->id);
        const Claim *own = evecs__claim_of(owner->entry->claims, viewer.mod);
        return declare_again(world, own ? own : owner, desc, draft);
    }
    if (!may_register(core)) return evecs__refuse(core, "register a component"), 0;
    if (viewer.mod->unloaded)
        return evecs__error(core, EVECS_NOT_NOW, "cannot register %s: its mod has been unloaded",
                            desc->name),
               0;
    evecs__warn_in_setup(world, "registers the component", desc->name);
    return define(world, evecs__entry(&world->mods.names, full_name), desc, draft);
}

evecs_id evecs__register_draft(Core *core, const evecs_component_desc *desc, Component *draft) {
    evecs_world *world = (evecs_world *)core;
    char *full_name = NULL;
    evecs__qualify(&full_name, evecs__current_mod(world), desc->name);
    const evecs_type *type = draft->info.type ? draft->info.type : draft->info.encoded;
    evecs_id id = register_as(world, full_name, desc, draft);
    arrfree(full_name);
    for (; type && type->kind == EVECS_STRUCT; type = type->flat)
        ((evecs_type *)type)->component = id;
    evecs__catch_up(world);
    return id;
}

evecs_id evecs_kept_component(evecs_world *world, const char *name) {
    Core *core = &world->store.core;
    char *copy = NULL;
    evecs_printf(&copy, "%s", name);
    Component *component = evecs__new_component(core, copy);
    if (!component) return 0;
    const evecs_type *type = component->info.type = &evecs__scalars[EVECS_STRING];
    component->info.size = type->size;
    component->info.alignment = type->alignment;
    component->info.mod = world->mods.loaded[0]->name;
    component->managed = component->kept = component->final = true;
    component->dormant = false;
    // Its tables keep their place in the order, but not their keys.
    component->name_hash += evecs__hash_text(name) >> 44 | 2;
    evecs__set_default(core, component, type, NULL);
    evecs__fit_queue(world->queues.by_component[component->info.id]);
    return component->info.id;
}
