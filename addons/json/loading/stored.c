// Which of a save's values can be decoded as they are read. The others go by way of a shelf.
#include "addons/json/loading/load.h"

static bool is_ready(const Load *load, const char *mod) {
    const evecs_world *world = load->job.world;
    return !evecs__must_migrate(world, load->mods, mod) &&
           !evecs__is_too_old(world, load->mods, mod);
}

static bool has_shape(const Load *load, const char *name, json_t *shape) {
    json_t *saved = json_object_get(load->shapes, name), *type;
    const char *member;
    json_object_foreach(saved, member, type) {
        if (strcmp(member, TAG_KEY) != 0 && !json_equal(type, json_object_get(shape, member)))
            return false;
    }
    return true;
}

// The same goes for the components that are its members.
static bool is_as_saved(const Load *load, const evecs_component_info *info) {
    json_t *shapes = json_object(), *shape;
    evecs__add_shape(load->keeper, shapes, info);
    bool same = is_ready(load, info->mod);
    const char *name;
    json_object_foreach(shapes, name, shape) {
        const char *sharer = text_in(shape, "@mod");
        same &=
            has_shape(load, name, shape) && is_ready(load, prefix_of(sharer ? sharer : name).text);
    }
    json_decref(shapes);
    return same;
}

// Whether no other mod could have a claim to it.
static bool is_only_heir(const Load *load, const char *bare) {
    const evecs_world *world = load->job.world;
    if (json_object_get(load->shapes, FORMAT_1_KEY) || evecs_heir_of(world, bare, 1).id)
        return false;
    const char *mod;
    json_t *record;
    json_object_foreach(load->mods, mod, record) {
        if (!evecs_mod_named(world, mod).name) return false;
    }
    return true;
}

Stored *evecs__stored(Load *load, const char *name) {
    Stored *stored = shget(load->stored, name);
    if (stored) return stored;
    stored = evecs_zalloc(sizeof *stored);
    shput(load->stored, name, stored);
    stored->name = shgetp(load->stored, name)->key;
    const evecs_component_info *info =
        evecs_component_of(load->job.world, evecs_heir_of(load->job.world, name, 0).id);
    if (!info) return stored;
    stored->info = *info;
    // A value that a mod's hooks have made could not outlast the restart of that mod.
    bool fleeting = (info->has_hooks || info->encoded) && !is_host(info->mod);
    stored->as_saved =
        (!strcmp(name, info->full_name) || (!strchr(name, ':') && is_only_heir(load, name))) &&
        is_as_saved(load, info);
    stored->direct = stored->as_saved && !fleeting;
    return stored;
}

char *evecs__text_to_shelve(Load *load, Stored *stored, json_t *value) {
    stored->unreported |=
        !json_is_null(value) && !json_object_get(value, TAG_KEY) && unwrapped(value) == value;
    // Whose a bare name is, nobody knows yet.
    if (is_bare(load->job.world, stored->name)) return evecs_json_dump(value);
    return evecs__tagged_text(&load->values_job, (Shapes){load->shapes, load->mods}, stored->name,
                              json_incref(value));
}
