// What a mod's load does to components, so that it can be kept or undone.
#include "listeners/world.h"

void evecs__component_registered(evecs_world *world, Component *component,
                                 const Component *before) {
    Mods *mods = &world->mods;
    arrreach(mods->provenances, component->info.id);
    Provenance *provenance = &mods->provenances[component->info.id];
    Revision revision = {.component = component, .hooks_before = provenance->hooks};
    provenance->load = mods->loads;
    if (component->info.has_hooks) {
        provenance->hooks = evecs__current_mod(world);
        provenance->hooks->holds++;
    }
    if (!mods->loading || component->info.lifecycle) return;
    if (before) revision.before = *before;
    arrput(mods->revisions, revision);
}

void evecs__component_described(Core *core, Component *component) {
    Mods *mods = &((evecs_world *)core)->mods;
    if (mods->loading) arrput(mods->described, component);
}

bool evecs__may_revise(const Core *core, const Component *component) {
    const evecs_world *world = (const evecs_world *)core;
    return world->mods.loading && component->info.mod == evecs_current_mod(world) &&
           world->mods.provenances[component->info.id].load != world->mods.loads;
}

static void revert(Component *component, const Component *before) {
    component->info.default_value = before->info.default_value;
    component->info.transient = before->info.transient;
    component->hooked_default = before->hooked_default;
    component->copy = before->copy;
    component->drop = before->drop;
    component->user = before->user;
}

static void retire(Core *core, Component *component) {
    evecs__drop_default(component);
    evecs__name(core, component->info.id, NULL);
    component->retired = true;
    component->cares |= SPECIAL;
    for (size_t i = 0; i < CHANGE_COUNT; i++)
        if (component->events[i]) retire(core, core->components[component->events[i]]);
}

// Either way one state of each component is dropped.
void evecs__end_revisions(evecs_world *world, bool keep) {
    Mods *mods = &world->mods;
    for (size_t i = 0; !keep && i < arrlenu(mods->described); i++)
        mods->described[i]->info.type = NULL;
    arrclear(mods->described);
    while (arrlenu(mods->revisions)) {
        Revision revision = arrpop(mods->revisions);
        Component *component = revision.component;
        Mod **hooks = &mods->provenances[component->info.id].hooks;
        evecs__drop_default(keep ? &revision.before : component);
        evecs__mod_let_go(world, keep ? revision.hooks_before : *hooks);
        if (keep) continue;
        *hooks = revision.hooks_before;
        if (revision.before.info.id) revert(component, &revision.before);
        else retire(&world->store.core, component);
    }
}
