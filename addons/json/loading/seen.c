// What simulation systems have seen of changes. A value that no longer fits counts as not seen.
#include "addons/json/loading/load.h"

static bool take_reader(Load *load, const json_t *json) {
    static const char *const keys[] = {"system", "match", "component", "members"};
    Codec *job = &load->job;
    const char *texts[COUNT(keys) - 1] = {0};
    if (!evecs__json_only_keys(job, json, "key", keys, COUNT(keys))) return false;
    for (size_t i = 0; i < COUNT(texts); i++)
        if (!evecs__json_to_string(job, json_object_get(json, keys[i]), &texts[i]))
            return evecs__json_within(job, ".%s", keys[i]);
    arrput(load->seen, ((Seen){texts[0], texts[1], evecs__stored(load, texts[2]),
                               json_integer_value(json_object_get(json, "members")), NULL, NULL}));
    return true;
}

bool evecs__take_seen(Load *load, json_t *json) {
    if (json_is_object(json)) return take_reader(load, json);
    if (!load->seen) return evecs__json_expected(&load->job, "an object that names a system", json);
    Seen *seen = &arrlast(load->seen);
    evecs_id entity;
    if (!evecs__json_to_entity(&load->job, json_is_array(json) ? json_array_get(json, 0) : json,
                               &entity))
        return false;
    const json_t *old = json_array_get(json, 1);
    arrput(seen->entities, entity);
    arrput(seen->texts, old && seen->stored->as_saved ? evecs_json_dump(old) : NULL);
    return true;
}

// The values are made only now, by the hooks and the layout that the restarted mods have given.
static void put_decoded(const Load *load, const Seen *seen, const evecs_component_info *info) {
    evecs_json_pool pool = {0};
    Codec job = value_codec(load->keeper, &pool);
    const void **values = NULL;
    for (size_t i = 0; i < arrlenu(seen->texts); i++) {
        json_t *old = seen->texts[i] ? evecs__json_parse(seen->texts[i]) : NULL;
        evecs_value value;
        bool fits = old && evecs__json_to_component(&job, old, info, NULL, &value);
        arrput(values, fits ? value.data : NULL);
        job.status = EVECS_OK;
        json_decref(old);
    }
    evecs_seen_put(job.world, &(evecs_seen){seen->system, seen->match, info->id, seen->entities,
                                            values, arrlenu(values)});
    arrfree(values);
    evecs__json_finish(&job);
    evecs_json_release(&pool);
}

void evecs__put_seen(const Load *load) {
    evecs_world *world = load->job.world;
    for (const Seen *seen = load->seen; seen < arrend(load->seen); seen++) {
        evecs_id id = evecs_heir_of(world, seen->stored->name, 0).id;
        const evecs_component_info *info = evecs_component_of(world, id);
        if (!info || strcmp(info->full_name, seen->stored->name) != 0 ||
            (id >= EVECS_PREFAB && is_built_in(id)))
            continue;
        json_t *members = evecs__members_digest(info);
        if (json_integer_value(members) == seen->members) put_decoded(load, seen, info);
        json_decref(members);
    }
}
