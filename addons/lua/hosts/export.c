// Writing down what the host has registered.
#include "addons/lua/hosts/hosts.h"

#include "addons/system/disk.h"

typedef struct exporter {
    evecs_world *world;
    evecs_id *prefabs; // as they were made, by which saves know the nameless ones
    struct {
        evecs_id key;
        size_t value;
    } * positions; // in `prefabs`
    json_t *listeners, *systems;
} exporter;

const evecs_component_info **evecs__lua_host_components(const evecs_world *world) {
    const evecs_component_info **all = NULL;
    for (evecs_id id = EVECS_LAST_BUILT_IN + 1; id <= evecs_last_component(world); id++) {
        const evecs_component_info *info = evecs_component_of(world, id);
        if (info && !info->lifecycle) arrput(all, info);
    }
    return all;
}

static void list_prefabs(evecs_ctx *ctx) {
    exporter *job = ctx->user;
    for (size_t i = 0; i < ctx->count; i++) arrput(job->prefabs, ctx->entities[i]);
}

static json_t *name_id(const json_t *json, void *user) {
    exporter *job = user;
    evecs_id id = 0;
    evecs_json_to_id(job->world, json, "an id", &id);
    const evecs_component_info *info = evecs_component_of(job->world, id);
    if (info) return json_string(without_host(info->full_name));
    ptrdiff_t found = hmfind(job->positions, id);
    if (found < 0) return json_null();
    evecs_prefab_key key = evecs_key_of(job->world, id);
    return key.nameless ? json_sprintf("#%zu", job->positions[found].value)
                        : json_string(without_host(key.name));
}

static json_t *describe_value(exporter *job, const evecs_component_info *info, const void *value) {
    if (info->encoded) return json_null(); // only the game has its codec
    if (!info->plain)
        return with_ids(evecs_json_encode(job->world, info->id, value), info->type, name_id, job);
    json_t *bytes = json_array();
    for (size_t i = 0; i < info->size; i++)
        json_array_append_new(bytes, json_integer(((const uint8_t *)value)[i]));
    return bytes;
}

static void print_type(char **text, const evecs_world *world, const evecs_type *type) {
    const evecs_type *base = type;
    while (base->item) base = base->item;
    if (base->kind == EVECS_STRUCT)
        evecs_printf(text, "%s",
                     without_host(evecs_component_of(world, base->component)->full_name));
    else if (base->kind != EVECS_ENUM) evecs_printf(text, "%s", evecs_scalar_name(base->kind));
    for (size_t i = 0; base->kind == EVECS_ENUM && i < base->count; i++)
        evecs_printf(text, "%s%s%s", i ? ", " : "enum(", base->labels[i],
                     i + 1 == base->count ? ")" : "");
    for (; type != base; type = type->item)
        if (type->kind == EVECS_ARRAY) evecs_printf(text, "[%u]", (unsigned)type->count);
        else evecs_printf(text, "[]");
}

static json_t *flag(bool set) { return set ? json_true() : NULL; }

// The sizes of its lists from the outermost in, and of its string.
static void describe_containers(json_t *member, const evecs_type *type) {
    json_t *sizes = json_array();
    for (; type; type = type->item) {
        if (type->kind == EVECS_LIST_OF || type->kind == EVECS_STRING)
            json_array_append_new(sizes, json_integer(type->size));
        if (type->counted) json_object_set_new(member, "counted", json_true());
    }
    if (json_array_size(sizes)) json_object_set(member, "containers", sizes);
    json_decref(sizes);
}

static json_t *describe_members(const evecs_world *world, const evecs_type *type, bool hooked) {
    json_t *members = json_array();
    for (const evecs_member *each = type->members; each < type->members + type->count; each++) {
        char *text = NULL;
        print_type(&text, world, each->type);
        json_t *member = json_pack("{ss,ss,si,si}", "name", each->name, "type", text, "offset",
                                   (int)each->offset, "size", (int)each->type->size);
        if (hooked) describe_containers(member, each->type);
        json_array_append_new(members, member);
        arrfree(text);
    }
    return members;
}

static json_t *describe_component(exporter *job, const evecs_component_info *info) {
    const char *name = without_host(info->full_name);
    if (info->link) return json_pack("{ss,ss}", "name", name, "link", CLEANUP_NAMES[info->cleanup]);
    bool known = info->type || info->plain;
    bool hooked = info->has_hooks || info->encoded || info->stand_in;
    bool plain = info->plain || info->encoded; // so that it can be saved without its codec
    return json_pack("{ss,si,si,so*,so*,so*,so*,so*,so*}", "name", name, "size", (int)info->size,
                     "alignment", (int)info->alignment, "members",
                     info->type ? describe_members(job->world, info->type, hooked) : NULL,
                     "default", known ? describe_value(job, info, info->default_value) : NULL,
                     "transient", flag(info->transient), "plain", flag(plain), "request",
                     flag(info->request), "hooks", flag(hooked));
}

static json_t *describe_prefab(exporter *job, evecs_id id) {
    size_t count = evecs_components_of(job->world, id, NULL, 0);
    evecs_id *components = evecs_zalloc(count * sizeof *components);
    evecs_components_of(job->world, id, components, count);
    json_t *values = json_object();
    for (size_t i = 0; i < count; i++) {
        const evecs_component_info *info = evecs_component_of(job->world, components[i]);
        if (info->id != EVECS_PREFAB)
            json_object_set_new(values, without_host(info->full_name),
                                describe_value(job, info, evecs_get(job->world, id, info->id)));
    }
    evecs_free(components);
    evecs_prefab_key key = evecs_key_of(job->world, id);
    return json_pack("{ss*,so}", "name", key.nameless ? NULL : without_host(key.name), "components",
                     values);
}

static void describe_rule(const evecs_rule_info *rule, void *user) {
    const exporter *job = user;
    if (rule->entity) return;
    const char *name = without_host(rule->name);
    json_array_append_new(
        rule->is_system ? job->systems : job->listeners,
        json_pack("{ss*,ss,ss,si}", "name", *name == '#' ? NULL : name, "match", rule->match,
                  rule->is_system ? "phase" : "stage",
                  rule->is_system ? PHASE_NAMES[rule->phase] : STAGE_NAMES[rule->stage], "order",
                  (int)rule->order));
}

static json_t *describe_host(evecs_world *world) {
    exporter job = {world, .listeners = json_array(), .systems = json_array()};
    evecs_each(world, "Prefab", list_prefabs, &job);
    for (size_t i = 0; i < arrlenu(job.prefabs); i++) hmput(job.positions, job.prefabs[i], i);

    json_t *components = json_array(), *prefabs = json_array(), *functions = json_array();
    const evecs_component_info **infos = evecs__lua_host_components(world);
    for (size_t i = 0; i < arrlenu(infos); i++)
        json_array_append_new(components, describe_component(&job, infos[i]));
    for (size_t i = 0; i < arrlenu(job.prefabs); i++)
        json_array_append_new(prefabs, describe_prefab(&job, job.prefabs[i]));
    evecs_list_rules(world, describe_rule, &job);
    const runtime *shared = evecs__lua_runtime(world);
    for (size_t i = 0; shared && shared->desc.functions[i].name; i++)
        json_array_append_new(functions, evecs_json_text(shared->desc.functions[i].name));
    arrfree(infos);
    arrfree(job.prefabs);
    hmfree(job.positions);
    return json_pack("{so,so,so,so,so}", "components", components, "prefabs", prefabs, "listeners",
                     job.listeners, "systems", job.systems, "functions", functions);
}

// An entry on each line, so that two versions of a game can be compared.
static void print_lists(char **text, json_t *described) {
    evecs_printf(text, "{\n\"evecs_host\": %d", HOST_FORMAT);
    const char *key;
    json_t *list;
    json_object_foreach(described, key, list) {
        evecs_printf(text, ",\n\"%s\": [", key);
        for (size_t i = 0; i < json_array_size(list); i++) {
            char *entry = evecs_json_dump(json_array_get(list, i));
            evecs_printf(text, "%s\n  %s", i ? "," : "", entry);
            evecs_free(entry);
        }
        evecs_printf(text, "%s]", json_array_size(list) ? "\n" : "");
    }
    evecs_printf(text, "\n}\n");
}

static evecs_status write_file(evecs_world *world, const char *path, const char *text) {
    FILE *file = evecs__disk_open(path, TO_OVERWRITE);
    bool written = file && fputs(text, file) >= 0;
    if (file && fclose(file) == 0 && written) return EVECS_OK;
    return evecs_report(world, EVECS_IO, "cannot write %s: %s", path, strerror(errno));
}

// Taking the snapshot does that.
static void give_prefabs_keys(const evecs_snapshot *snapshot, void *user) {
    (void)snapshot, (void)user;
}

evecs_status evecs_lua_export_host(evecs_world *world, const char *path, const char *annotations) {
    if (evecs_in_callback(world) || evecs_mod_at(world, 0).name)
        return evecs_report(world, EVECS_NOT_NOW,
                            "export the host outside callbacks and before mods load, since they "
                            "may change its prefabs");
    evecs_snapshot_take(world, give_prefabs_keys, NULL);
    json_t *described = describe_host(world);
    char *text = NULL, *notes = NULL;
    print_lists(&text, described);
    evecs__lua_annotate_host(&notes, world, described);
    evecs_status status = write_file(world, path ? path : "", text);
    if (status == EVECS_OK && annotations) status = write_file(world, annotations, notes);
    arrfree(text);
    arrfree(notes);
    json_decref(described);
    return status;
}
