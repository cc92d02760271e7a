// The parts of results, each of a bounded size, and their paging.
#include "methods.h"

void evecs__rpc_put(rpc_call *call, const char *key, json_t *value) {
    json_object_set_new_nocheck(call->result, key, value);
}

void evecs__rpc_put_count(rpc_call *call, const char *key, uint64_t count) {
    evecs__rpc_put(call, key, json_integer((json_int_t)count));
}

void evecs__rpc_set_text(json_t *object, const char *key, const char *text) {
    if (!text) return;
    char start[RPC_TEXT_BYTES + sizeof "..."];
    if (evecs_strnlen(text, RPC_TEXT_BYTES + 1) > RPC_TEXT_BYTES) {
        snprintf(start, sizeof start, "%.*s...", RPC_TEXT_BYTES, text);
        text = start;
    }
    json_object_set_new_nocheck(object, key, evecs_json_text(text));
}

rpc_value evecs__rpc_value(const evecs_world *world, evecs_id component, const void *data) {
    const evecs_component_info *info = evecs_component_of(world, component);
    return (rpc_value){info, info->type, data ? data : info->default_value, !info->size};
}

static json_t *encode(evecs_world *world, rpc_value value) {
    if (value.type) return evecs_json_encode_as(world, value.type, value.data);
    if (value.data && value.component->encoded)
        return evecs_json_encode(world, value.component->id, value.data);
    return value.tag ? json_object() : json_null();
}

json_t *evecs__rpc_values(evecs_world *world, const rpc_value *values, size_t count) {
    json_t *object = json_object();
    size_t room = RPC_VALUE_BYTES;
    for (size_t i = 0; i < count; i++) {
        rpc_packer size = {0};
        evecs__rpc_pack_value(&size, values[i]);
        bool fits = size.used <= room;
        if (fits) room -= size.used;
        json_object_set_new(object, values[i].component->name,
                            fits ? encode(world, values[i])
                                 : json_pack("{sI}", "omitted_bytes", (json_int_t)size.used));
    }
    return object;
}

json_t *evecs__rpc_show_entity(evecs_world *world, evecs_id entity, const evecs_id *wanted) {
    evecs_id *all = NULL;
    if (!wanted) {
        size_t count = evecs_components_of(world, entity, NULL, 0);
        arrsetlen(all, count);
        evecs_components_of(world, entity, all, count);
        wanted = all;
    }
    rpc_value *values = NULL;
    for (size_t i = 0; i < arrlenu(wanted); i++)
        if (evecs_has(world, entity, wanted[i]))
            arrput(values, evecs__rpc_value(world, wanted[i], evecs_get(world, entity, wanted[i])));
    json_t *shown = json_object();
    json_object_set_new_nocheck(shown, "id", evecs_json_id(entity));
    evecs__rpc_set_text(shown, "name", evecs_name(world, entity));
    json_object_set_new_nocheck(shown, "components",
                                evecs__rpc_values(world, values, arrlenu(values)));
    arrfree(values);
    arrfree(all);
    return shown;
}

// Roughly the length of its text.
static size_t weight(json_t *json) {
    size_t bytes = 8 + json_string_length(json);
    for (size_t i = 0; i < json_array_size(json); i++) bytes += weight(json_array_get(json, i));
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at))
        bytes += strlen(json_object_iter_key(at)) + weight(json_object_iter_value(at));
    return bytes;
}

bool evecs__rpc_page_full(const rpc_call *call) {
    return call->page.shown >= call->page.limit || call->page.bytes >= RPC_PAGE_BYTES;
}

void evecs__rpc_page_add(rpc_call *call, const char *list, json_t *item) {
    call->page.shown++;
    call->page.bytes += weight(item);
    json_array_append_new(json_object_get(call->result, list), item);
}

evecs_status evecs__rpc_read_cursor(const rpc_call *call, uint64_t *parts, size_t count,
                                    uint64_t most) {
    const char *text = evecs__rpc_string(call, "cursor");
    if (!text || !*text) return EVECS_OK;
    for (size_t i = 0; i < count; i++) {
        char *end;
        parts[i] = strtoull(text, &end, 10);
        if (i + 1 < count ? *end != ':' : *end || parts[i] > most)
            return evecs_report(call->world, EVECS_INVALID,
                                "\"cursor\" must be the next_cursor that %s gave. Leave it out for "
                                "the first page.",
                                call->method->name);
        text = end + 1;
    }
    return EVECS_OK;
}

evecs_status evecs__rpc_page_begin(rpc_call *call) {
    uint64_t first = 0;
    evecs_status status = evecs__rpc_read_cursor(call, &first, 1, UINT32_MAX);
    call->page.first = (size_t)first;
    return status;
}

bool evecs__rpc_page_next(rpc_call *call) {
    return call->page.seen++ >= call->page.first && !evecs__rpc_page_full(call);
}

void evecs__rpc_page_end(rpc_call *call) {
    size_t next = call->page.first + call->page.shown;
    evecs__rpc_put_count(call, "total", call->page.seen);
    if (next < call->page.seen) evecs__rpc_put(call, "next_cursor", json_sprintf("%zu", next));
}

bool evecs__rpc_passes(const char *filter, const char *name, const char *pattern) {
    return !filter || strstr(name, filter) || (pattern && strstr(pattern, filter));
}
