// Checks that a save's ids are its entities' alone, and that its links and parents are sound.
#include "addons/json/loading/load.h"

#include <inttypes.h>

static bool blame_entity(Load *load, size_t index) {
    evecs__json_within_entity(&load->job, load->ids[index], load->records[index].name);
    return evecs__reader_blame(&load->in, load->records[index].origin);
}

typedef struct Position {
    evecs_id key;
    size_t value; // in `ids`
} Position;

// Fills in each entity's parent's position plus 1, or leaves 0.
static bool check_targets(Load *load, const Position *positions, size_t *parents) {
    for (size_t i = 0, at = 0; i < arrlenu(load->records); i++) {
        for (; at < load->records[i].values_end; at++) {
            evecs_value value = load->values[at];
            const evecs_component_info *info = evecs_component_of(load->job.world, value.component);
            if (!info->link) continue;
            evecs_id to = LOAD(evecs_id, value.data);
            if (evecs_range_of(to) == EVECS_PREFAB_ID || to == EVECS_WORLD_ENTITY) continue;
            ptrdiff_t found = hmfind(positions, to);
            if (found < 0) {
                evecs__json_fail(&load->job, EVECS_STALE, "%s: the save has no entity %" PRIu64,
                                 info->name, to);
                return blame_entity(load, i);
            }
            if (info->id == EVECS_PARENT) parents[i] = positions[found].value + 1;
        }
    }
    return true;
}

// Each climb marks its way and stops at an earlier mark, which is a cycle only if it is its own.
static bool check_cycles(Load *load, const size_t *parents) {
    size_t count = arrlenu(load->records), cycle = 0;
    size_t *climbers = evecs_zalloc(count * sizeof *climbers);
    for (size_t climber = 1; climber <= count && !cycle; climber++) {
        size_t at = climber;
        for (; at && !climbers[at - 1]; at = parents[at - 1]) climbers[at - 1] = climber;
        if (at && climbers[at - 1] == climber) cycle = at;
    }
    evecs_free(climbers);
    if (!cycle) return true;
    evecs__json_fail(&load->job, EVECS_CYCLE, "it is its own ancestor");
    return blame_entity(load, cycle - 1);
}

bool evecs__check_links(Load *load) {
    Position *positions = NULL;
    for (size_t i = 0; i < arrlenu(load->ids) && !load->job.status; i++) {
        hmput(positions, load->ids[i], i);
        if (hmlenu(positions) > i) continue;
        evecs__json_fail(&load->job, EVECS_TAKEN, "an earlier entity has the same id");
        blame_entity(load, i);
    }
    size_t *parents = evecs_zalloc(arrlenu(load->ids) * sizeof *parents);
    bool sound =
        !load->job.status && check_targets(load, positions, parents) && check_cycles(load, parents);
    evecs_free(parents);
    hmfree(positions);
    return sound;
}
