#include "core/core.h"

static const char *const prefixed_names[] = {"evecs:Scheduled", "evecs:world", "evecs:Entered",
                                             "evecs:Leaving", "evecs:Restored"};

ComponentId evecs__built_in_named(const char *name, bool bare) {
    for (size_t id = EVECS_SCHEDULED; id <= EVECS_LAST_BUILT_IN; id++) {
        const char *full_name = prefixed_names[id - EVECS_SCHEDULED];
        if (!strcmp(name, bare ? bare_name(full_name) : full_name)) return (ComponentId)id;
    }
    return 0;
}

// No mod claims it, so that its bare name gives way to anyone's.
static void register_unclaimed(Core *core, const char *full_name) {
    char *name = NULL;
    evecs_printf(&name, "%s", full_name);
    Component *component = evecs__new_component(core, name);
    component->info.mod = core->components[EVECS_DESPAWNING]->info.mod;
    component->birth = core->components[EVECS_DESPAWNING]->birth;
    component->final = true;
    component->dormant = false;
}

void evecs__register_builtins(Core *core) {
    evecs_world *world = (evecs_world *)core;
    evecs_link(world, "source", EVECS_REMOVE_LINK);
    evecs_link(world, "target", EVECS_REMOVE_LINK);
    evecs_link(world, "parent", EVECS_DESPAWN_HOLDER);
    evecs_tag(world, "Prefab");
    evecs_tag(world, "Spawned");
    evecs_tag(world, "Despawning");
    for (size_t id = EVECS_SCHEDULED; id <= EVECS_LAST_BUILT_IN; id++)
        register_unclaimed(core, prefixed_names[id - EVECS_SCHEDULED]);
    for (evecs_id id = EVECS_PREFAB; id <= EVECS_LAST_BUILT_IN; id++) {
        core->components[id]->reserved = true;
        core->components[id]->cares = SPECIAL;
        core->components[id]->change =
            id == EVECS_DESPAWNING || id == EVECS_LEAVING ? CHANGE_REMOVING : CHANGE_ADDED;
        core->components[id]->info.lifecycle =
            id != EVECS_PREFAB && id != EVECS_SCHEDULED && id != EVECS_WORLD;
    }
}

void evecs__core_init(Core *core, const CoreHooks *hooks, evecs_error_fn *on_error, void *user) {
    core->hooks = hooks;
    core->on_error = on_error ? on_error : evecs__print_error;
    core->user = user;
    core->error.message = "";

    core->error_lock = evecs_mutex_new();
    core->stored.lock = evecs_mutex_new();

    sh_new_strdup(core->ids);
    arrput(core->components, NULL);
}

void evecs__core_free(Core *core) {
    for (size_t id = 1; id < arrlenu(core->components); id++) {
        evecs__arena_free(&core->components[id]->description);
        char *name = (char *)core->components[id]->info.full_name;
        arrfree(name);
        evecs_free(core->components[id]);
    }
    arrfree(core->components);
    evecs_free(core->repeats.entries);
    shfree(core->ids);
    hmfree(core->names);
    arrfree(core->error_text);
    arrfree(core->culprit_text);
    hmfree(core->stored.by_cell);
    evecs_mutex_free(core->stored.lock);
    evecs_mutex_free(core->error_lock);
}
