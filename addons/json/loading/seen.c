// What simulation systems have seen of changes. A value that no longer fits counts as not seen.
#include "addons/json/loading/load.h"

static bool take_reader(Load *load, const json_t *json) {
    static const char *const keys[] = {"system", "match", "component"};
    Codec *job = &load->job;
    const char *texts[COUNT(keys)] = {0};
    if (!evecs__json_only_keys(job, json, "key", keys, COUNT(keys))) return false;
    for (size_t i = 0; i < COUNT(keys); i++)
        if (!evecs__json_to_string(job, json_object_get(json, keys[i]), &texts[i]))
            return evecs__json_within(job, ".%s", keys[i]);
    arrput(load->seen, ((Seen){texts[0], texts[1], evecs__kind(load, texts[2]), NULL, NULL}));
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
    evecs_value value = {0};
    if (old && seen->kind->direct &&
        !evecs__json_to_component(&load->values_job, old, &seen->kind->info, NULL, &value))
        value.data = NULL;
    load->values_job.status = EVECS_OK;
    arrput(seen->entities, entity);
    arrput(seen->values, value.data);
    return true;
}

void evecs__put_seen(const Load *load) {
    for (const Seen *seen = load->seen; seen < arrend(load->seen); seen++) {
        const evecs_component_info *info = &seen->kind->info;
        if (seen->kind->direct && (info->id < EVECS_PREFAB || !is_built_in(info->id)) &&
            !info->lifecycle)
            evecs_seen_put(load->job.world,
                           &(evecs_seen){seen->system, seen->match, info->id, seen->entities,
                                         seen->values, arrlenu(seen->entities)});
    }
}
