// Ids. Those of components and prefabs move when mods change, so a save gives a route instead: a
// name, then the position of each nameless prefab among its parent's nameless children.
#include "addons/json/codec.h"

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

static evecs_id *nameless_children(Codec *job, evecs_id parent) {
    ptrdiff_t known = hmfind(job->children, parent);
    if (known >= 0) return job->children[known].value;
    size_t count = evecs_holders(job->world, parent, EVECS_PARENT, NULL, 0);
    evecs_id *all = evecs_zalloc(count * sizeof *all), *nameless = NULL;
    evecs_holders(job->world, parent, EVECS_PARENT, all, count);
    for (size_t i = 0; i < count; i++) {
        if (evecs_name(job->world, all[i])) continue;
        hmput(job->positions, all[i], arrlenu(nameless));
        arrput(nameless, all[i]);
    }
    free(all);
    hmput(job->children, parent, nameless);
    return nameless;
}

// An id that names nothing now could name something in another run, so it is saved as none.
static json_t *route_to(Codec *job, evecs_id id) {
    size_t *positions = NULL;
    for (evecs_id parent; !evecs_name(job->world, id); id = parent) {
        parent = evecs_linked(job->world, id, EVECS_PARENT);
        if (!parent) break;
        nameless_children(job, parent);
        arrput(positions, hmget(job->positions, id));
    }
    const char *name = evecs_name(job->world, id);
    json_t *route = name ? PACK("[s]", name) : json_null();
    while (name && arrlen(positions))
        evecs__json_push(route, json_integer((json_int_t)arrpop(positions)));
    arrfree(positions);
    if (!name && evecs_alive(job->world, id))
        evecs__json_fail(job, EVECS_INVALID, "prefab #%" PRIu64 " needs a name to be saved by", id);
    return route;
}

json_t *evecs__json_from_entity(Codec *job, evecs_id id) {
    return job->for_save && is_registered(id) ? route_to(job, id) : evecs_json_id(id);
}

static bool follow_route(Codec *job, const json_t *route, evecs_id *id) {
    const char *name = json_string_value(json_array_get(route, 0));
    if (!name) return evecs__json_expected(job, "a prefab's name first", route);
    *id = evecs_lookup(job->world, name);
    if (!is_registered(*id)) *id = 0;
    for (size_t i = 1; i < json_array_size(route); i++) {
        uint32_t position;
        if (!evecs__json_to_integer(job, json_array_get(route, i), EVECS_U32, &position))
            return false;
        const evecs_id *children = *id ? nameless_children(job, *id) : NULL;
        *id = position < arrlenu(children) ? children[position] : 0;
    }
    if (!*id) job->skipped = true;
    return true;
}

bool evecs__json_to_entity(Codec *job, const json_t *json, evecs_id *id) {
    *id = 0;
    if (!json || json_is_null(json)) return true;
    const char *text = json_string_value(json);
    if (job->for_save) {
        if (json_is_array(json)) return follow_route(job, json, id);
        if (text && read_digits(text, id) && !is_registered(*id)) return true;
        return evecs__json_expected(job, "an entity's id as a string, or [\"PrefabName\"]", json);
    }
    if (json_is_number(json)) return evecs__json_to_integer(job, json, EVECS_U64, id);
    if (!text) return evecs__json_expected(job, "an id, a name or null", json);
    if (read_digits(text + (*text == '#'), id)) return true;
    *id = evecs_lookup(job->world, text);
    return *id ||
           evecs__json_fail(job, EVECS_UNKNOWN, "nothing is named '%.*s'", EVECS_MAX_NAME, text);
}

evecs_status evecs_json_to_id(evecs_world *world, const json_t *json, const char *what,
                              evecs_id *id) {
    Codec job = {.world = world};
    if (!evecs__json_to_entity(&job, json, id)) evecs__json_within(&job, "%s", what ? what : "id");
    return evecs__json_finish(&job);
}
