// Ids. Those of components and prefabs move when mods change, so a save gives a route instead: a
// full name (or null), and then "mod:#place" for each nameless prefab on the way down.
#include "addons/json/keeping/keeper.h"

#include <inttypes.h>

json_t *evecs_json_id(evecs_id id) {
    if (!id) return json_null();
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, id);
    return evecs__json_made(json_string_nocheck(digits));
}

static bool is_registered(evecs_id id) {
    evecs_range range = evecs_range_of(id);
    return range == EVECS_COMPONENT_ID || range == EVECS_PREFAB_ID;
}

static evecs_prefab_key key_in(const Codec *job, evecs_id id) {
    return job->copy ? evecs_copy_key_of(job->copy, id) : evecs_key_of(job->world, id);
}

// An id that names nothing now could name something in another run, so it is saved as none.
static json_t *route_to(const Codec *job, evecs_id id) {
    enum { MOST_STEPS = 1 << 20 };
    const evecs_component_info *info =
        job->copy ? evecs_copy_component_of(job->copy, id) : evecs_component_of(job->world, id);
    if (info) return PACK("[s]", info->full_name);
    evecs_prefab_key *steps = NULL, key = key_in(job, id);
    for (; key.nameless && arrlenu(steps) < MOST_STEPS; key = key_in(job, key.parent))
        arrput(steps, key);
    json_t *route = json_null();
    if (key.name ? !key.nameless : steps && !arrlast(steps).parent) route = PACK("[s?]", key.name);
    while (json_is_array(route) && arrlenu(steps)) {
        key = arrpop(steps);
        evecs__json_push(route, json_sprintf("%s:#%" PRIu32, key.name, key.place));
    }
    arrfree(steps);
    return route;
}

json_t *evecs__json_from_entity(Codec *job, evecs_id id) {
    return job->for_save && is_registered(id) ? route_to(job, id) : evecs_json_id(id);
}

static evecs_id take_step(Codec *job, evecs_id parent, const json_t *step) {
    if (json_is_number(step)) {
        double position = json_number_value(step);
        bool sound =
            evecs_range_of(parent) == EVECS_PREFAB_ID && position >= 0 && position < UINT32_MAX;
        return sound ? evecs__child_at(job, parent, (size_t)position) : 0;
    }
    const char *text = json_string_value(step), *mark = text ? strstr(text, ":#") : NULL;
    uint64_t place;
    if (!mark || !read_digits(mark + 2, &place) || place > UINT32_MAX) return 0;
    char *owner = evecs_strdup(text);
    owner[mark - text] = '\0';
    evecs_id child = evecs_nameless_prefab(job->world, parent, owner, (uint32_t)place);
    evecs_free(owner);
    return child;
}

static bool follow_route(Codec *job, const json_t *route, evecs_id *id) {
    const char *name = json_string_value(json_array_get(route, 0));
    *id = name ? evecs_heir_of(job->world, name, 0).id : 0;
    for (size_t i = 1; i < json_array_size(route) && (*id || (i == 1 && !name)); i++)
        *id = take_step(job, *id, json_array_get(route, i));
    job->unresolved |= !*id;
    return *id || evecs__json_expected(job, "a prefab that is there", route);
}

json_t *evecs_json_route(evecs_world *world, evecs_id id) {
    return route_to(&(Codec){.world = world}, id);
}

evecs_id evecs_json_follow(evecs_world *world, const json_t *route) {
    Codec job = {.world = world, .quiet = true};
    evecs_id id;
    follow_route(&job, route, &id);
    evecs__json_finish(&job);
    return id;
}

bool evecs__json_to_entity(Codec *job, const json_t *json, evecs_id *id) {
    *id = 0;
    if (!json || json_is_null(json)) return true;
    if (job->for_save) json = unwrapped(json);
    const char *text = json_string_value(json);
    if (job->for_save) {
        if (json_is_array(json)) return follow_route(job, json, id);
        if (text && read_digits(text, id) && !is_registered(*id)) return true;
        return evecs__json_expected(job, "an entity's id as a string, or [\"PrefabName\"]", json);
    }
    if (json_is_number(json)) return evecs__json_to_integer(job, json, EVECS_U64, id);
    if (!text) return evecs__json_expected(job, "an id, a name or null", json);
    if (read_digits(text + (*text == '#'), id)) return true;
    uint32_t begun = evecs_catch_begin(job->world);
    evecs_status status = evecs_resolve(job->world, text, id);
    evecs_catch_end(job->world, begun);
    if (status) return evecs__json_fail(job, status, "%s", evecs_last_error(job->world).message);
    if (*id == EVECS_WORLD) *id = EVECS_WORLD_ENTITY;
    return *id ||
           evecs__json_fail(job, EVECS_UNKNOWN, "nothing is named '%.*s'", EVECS_MAX_NAME, text);
}

evecs_status evecs_json_to_id(evecs_world *world, const json_t *json, const char *what,
                              evecs_id *id) {
    Codec job = {.world = world};
    if (!evecs__json_to_entity(&job, json, id)) evecs__json_within(&job, "%s", what ? what : "id");
    return evecs__json_finish(&job);
}
