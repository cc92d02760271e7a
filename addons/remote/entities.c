// The methods that read and change entities.
#include "methods.h"

#include <inttypes.h>

// Rows that one page looks at. Terms on linked entities may reject them all.
enum { ROWS_PER_PAGE = 10000 };

static evecs_status last_status(const rpc_call *call) {
    return evecs_last_error(call->world).status;
}

static evecs_status read_wanted(const rpc_call *call, evecs_id **wanted) {
    const json_t *names = evecs__rpc_argument(call, "components");
    for (size_t i = 0; i < json_array_size(names); i++) {
        evecs_id component =
            evecs_find_component(call->world, json_string_value(json_array_get(names, i)));
        if (!component) return last_status(call);
        arrput(*wanted, component);
    }
    return EVECS_OK;
}

static void return_entity(rpc_call *call, evecs_id entity, const evecs_id *wanted) {
    // A listener may have despawned it in answer to the change.
    if (evecs_alive(call->world, entity))
        json_object_update_new(call->result, evecs__rpc_show_entity(call->world, entity, wanted));
    else
        json_object_update_new(
            call->result, json_pack("{so,sb}", "id", evecs_json_id(entity), "despawned", true));
}

static void note_entity(evecs_ctx *ctx) { *(evecs_id *)ctx->user = ctx->entities[0]; }

static bool is_in_name(const char *part, const char *name) {
    for (; name && *name; name++)
        if (starts_in_any_case(name, part)) return true;
    return false;
}

// Goes row by row, so that the cursor can stop just before the first entity that does not fit.
static evecs_status fill_page(rpc_call *call, evecs_query *query, evecs_cursor cursor,
                              const evecs_id *wanted) {
    evecs__rpc_put(call, "entities", json_array());
    const char *name = evecs__rpc_string(call, "name");
    for (size_t rows = 0; !cursor.done && rows < ROWS_PER_PAGE; rows++) {
        evecs_cursor next = cursor;
        evecs_id entity = 0;
        evecs_status status = evecs_query_page(query, &next, 1, note_entity, &entity);
        if (status) return status;
        if (entity && name && !is_in_name(name, evecs_name(call->world, entity))) entity = 0;
        if (entity && evecs__rpc_page_full(call)) break;
        if (entity)
            evecs__rpc_page_add(call, "entities",
                                evecs__rpc_show_entity(call->world, entity, wanted));
        cursor = next;
    }
    if (!cursor.done)
        evecs__rpc_put(call, "next_cursor",
                       json_sprintf("%" PRIu64 ":%" PRIu32, cursor.table, cursor.row));
    return EVECS_OK;
}

evecs_status evecs__rpc_query_entities(rpc_call *call) {
    const char *pattern = evecs__rpc_string(call, "pattern");
    evecs_query *query =
        evecs_query_new(call->world, &(evecs_query_desc){.match = pattern ? pattern : ""});
    if (!query) return last_status(call);
    uint64_t parts[2] = {0};
    evecs_id *wanted = NULL;
    evecs_status status = evecs__rpc_read_cursor(call, parts, 2, UINT32_MAX);
    evecs_cursor cursor = {.table = parts[0], .row = (uint32_t)parts[1]};
    if (!status) status = read_wanted(call, &wanted);
    if (!status) status = fill_page(call, query, cursor, wanted);
    arrfree(wanted);
    evecs_query_free(query);
    return status;
}

evecs_status evecs__rpc_get_entity(rpc_call *call) {
    evecs_id entity, *wanted = NULL;
    evecs_status status = evecs__rpc_entity(call, "entity", &entity);
    if (!status) status = read_wanted(call, &wanted);
    if (!status) return_entity(call, entity, wanted);
    arrfree(wanted);
    return status;
}

static bool is_link_component(const evecs_world *world, evecs_id id) {
    const evecs_component_info *info = evecs_component_of(world, id);
    return info && info->link;
}

static evecs_status read_link(const rpc_call *call, evecs_id *link) {
    const char *name = evecs__rpc_string(call, "link");
    if (!name) return EVECS_OK;
    *link = evecs_find_component(call->world, name);
    if (!*link) return last_status(call);
    return is_link_component(call->world, *link)
               ? EVECS_OK
               : evecs_report(call->world, EVECS_INVALID, "link: %s is not a link.", name);
}

// The cursor has the holder that a stretch of them starts at, and a position in that stretch.
static evecs_status read_stretch(rpc_call *call, evecs_holder *start) {
    uint64_t parts[3] = {0};
    evecs_status status = evecs__rpc_read_cursor(call, parts, 3, ROWS_PER_PAGE);
    *start = (evecs_holder){parts[0], parts[1]};
    call->page.first = (size_t)parts[2];
    return status;
}

static void put_stretch(rpc_call *call, evecs_holder start, size_t position) {
    evecs__rpc_put(call, "next_cursor",
                   json_sprintf("%" PRIu64 ":%" PRIu64 ":%zu", start.entity, start.link, position));
}

// Children come last, so that they do not bury the rest.
static int by_link(const void *a, const void *b) {
    const evecs_holder *x = a, *y = b;
    if (x->link != y->link)
        return y->link == EVECS_PARENT || (x->link != EVECS_PARENT && x->link < y->link) ? -1 : 1;
    return ((uint32_t)x->entity > (uint32_t)y->entity) -
           ((uint32_t)x->entity < (uint32_t)y->entity);
}

static void add_holders(rpc_call *call, const evecs_holder *holders, size_t count, evecs_id only,
                        const evecs_id *wanted) {
    json_object_update_new(call->result, json_pack("{s[],s{}}", "holders", "counts"));
    for (size_t i = 0, first = 0; i < count; i++) {
        evecs_id link = holders[i].link;
        const evecs_component_info *info = evecs_component_of(call->world, link);
        if (link != holders[first].link) first = i;
        if (!info || (only && link != only)) continue;
        if (i + 1 == count || holders[i + 1].link != link)
            json_object_set_new(json_object_get(call->result, "counts"), info->name,
                                json_integer((json_int_t)(i + 1 - first)));
        if (!evecs__rpc_page_next(call)) continue;
        json_t *holder = evecs__rpc_show_entity(call->world, holders[i].entity, wanted);
        evecs__rpc_set_text(holder, "link", info->name);
        evecs__rpc_page_add(call, "holders", holder);
    }
}

evecs_status evecs__rpc_get_holders(rpc_call *call) {
    evecs_id entity, only = 0, *wanted = NULL;
    evecs_holder start = {0};
    evecs_status status = evecs__rpc_entity(call, "entity", &entity);
    if (!status) status = read_link(call, &only);
    if (!status) status = read_stretch(call, &start);
    if (!status) status = read_wanted(call, &wanted);
    if (!status) {
        evecs_holder next = start, *holders = evecs_realloc(NULL, ROWS_PER_PAGE * sizeof *holders);
        size_t count = evecs_holders_page(call->world, entity, &next, holders, ROWS_PER_PAGE);
        evecs_sort(holders, count, sizeof *holders, by_link);
        add_holders(call, holders, count, only, wanted);
        evecs_free(holders);
        size_t position = call->page.first + call->page.shown;
        if (position < call->page.seen) put_stretch(call, start, position);
        else if (next.entity) put_stretch(call, next, 0);
        if (start.entity || next.entity) evecs__rpc_put(call, "partial", json_true());
        else evecs__rpc_put_count(call, "total", call->page.seen);
    }
    arrfree(wanted);
    return status;
}

// Decodes `json` over the value that `entity` (which may be 0) has, or else over the default.
static evecs_status decode_over(rpc_call *call, evecs_id entity, const char *name,
                                const json_t *json, evecs_value *value) {
    evecs_id component = evecs_find_component(call->world, name);
    if (!component) return last_status(call);
    return evecs_json_decode(call->world, component, json,
                             evecs_get(call->world, entity, component), &call->pool, value);
}

evecs_status evecs__rpc_spawn_entity(rpc_call *call) {
    evecs_id prefab;
    evecs_status status = evecs__rpc_prefab(call, "prefab", &prefab);
    evecs_value *values = NULL;
    const char *name;
    json_t *json;
    json_object_foreach((json_t *)evecs__rpc_argument(call, "components"), name, json) {
        if (!status) status = decode_over(call, prefab, name, json, arraddnptr(values, 1));
    }
    if (!status) {
        evecs_id entity =
            evecs_spawn_as(call->world, &(evecs_spawn_desc){prefab, evecs__rpc_string(call, "name"),
                                                            values, arrlenu(values)});
        if (entity) return_entity(call, entity, NULL);
        else status = last_status(call);
    }
    arrfree(values);
    return status;
}

evecs_status evecs__rpc_despawn_entity(rpc_call *call) {
    evecs_id entity;
    evecs_status status = evecs__rpc_entity(call, "entity", &entity);
    if (!status) status = evecs_despawn(call->world, entity);
    if (!status) return_entity(call, entity, NULL);
    return status;
}

evecs_status evecs__rpc_set_component(rpc_call *call) {
    evecs_id entity;
    evecs_value value = {0};
    evecs_status status = evecs__rpc_entity(call, "entity", &entity);
    if (!status)
        status = decode_over(call, entity, evecs__rpc_string(call, "component"),
                             evecs__rpc_argument(call, "value"), &value);
    if (!status) status = evecs_set(call->world, entity, value.component, value.data);
    if (status) return status;
    evecs_id *wanted = NULL;
    arrput(wanted, value.component);
    return_entity(call, entity, wanted);
    arrfree(wanted);
    return EVECS_OK;
}

evecs_status evecs__rpc_remove_component(rpc_call *call) {
    evecs_id entity;
    evecs_status status = evecs__rpc_entity(call, "entity", &entity);
    if (status) return status;
    evecs_id component = evecs_find_component(call->world, evecs__rpc_string(call, "component"));
    if (!component) return last_status(call);
    evecs__rpc_put(call, "id", evecs_json_id(entity));
    evecs__rpc_put(call, "removed", json_boolean(evecs_has(call->world, entity, component)));
    return evecs_remove(call->world, entity, component);
}
