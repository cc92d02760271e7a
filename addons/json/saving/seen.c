// What simulation systems have seen of changes.
#include "addons/json/saving/saving.h"

// Each entry is a system's component, and those after it are entities that it has yet to see.
void evecs__write_seen(Saving *save) {
    bool begun = false;
    for (size_t i = 0; i < save->snapshot->seen_count && !save->job.status; i++) {
        const evecs_seen *seen = &save->snapshot->seen[i];
        const evecs_component_info *info = evecs_copy_component_of(save->job.copy, seen->component);
        if (!info || info->transient || !is_described(info)) continue;
        if (!begun) evecs__begin_list(save, SEEN);
        begun = true;
        evecs__write_entry(save, PACK("{s:o, s:o, s:s, s:o}", "system",
                                      evecs__json_from_string(seen->system), "match",
                                      evecs__json_from_string(seen->match), "component",
                                      info->full_name, "members", evecs__members_digest(info)));
        for (size_t k = 0; k < seen->count && !save->job.status; k++) {
            json_t *id = evecs_json_id(seen->entities[k]);
            json_t *value = seen->values[k]
                                ? evecs__json_from_component(&save->job, info, seen->values[k])
                                : NULL;
            evecs__write_entry(save, value ? PACK("[o, o]", id, value) : id);
        }
    }
    if (begun) evecs__end_list(save);
}
