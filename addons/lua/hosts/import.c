// Standing in for a host, from what it has written down.
#include "addons/lua/hosts/hosts.h"

typedef struct importer {
    evecs_world *world;
    evecs_world *draft; // has the components without their defaults, to decode those
    evecs_id *prefabs;
    evecs_json_pool pool;
    evecs_container **containers; // of the component at hand: an array for each member
    size_t index;                 // of the entry in its list
} importer;

// Each step returns false after reporting why.
typedef bool import_step(importer *job, json_t *entry);

static bool unpack(const importer *job, json_t *json, const char *format, ...) {
    json_error_t error;
    va_list arguments;
    va_start(arguments, format);
    bool fits = json_vunpack_ex(json, &error, JSON_STRICT, format, arguments) == 0;
    va_end(arguments);
    return fits || !evecs_report(job->world, EVECS_INVALID, "%s", error.text);
}

static bool choose(const importer *job, const char *name, const char *const *names, size_t *found) {
    for (*found = 0; names[*found]; ++*found)
        if (strcmp(names[*found], name) == 0) return true;
    return !evecs_report(job->world, EVECS_UNKNOWN, "unknown word '%s'%s", name,
                         hint_for(name, names, *found).text);
}

static bool fail_as_draft(const importer *job) {
    evecs_error error = evecs_last_error(job->draft);
    return !evecs_report(job->world, error.status, "%s", error.message);
}

static json_t *find_id(const json_t *json, void *user) {
    const importer *job = user;
    const char *text = json_string_value(json);
    uint64_t position;
    evecs_id id;
    if (!text || *text != '#')
        return evecs_json_to_id(job->world, json, "a value", &id) ? NULL : evecs_json_id(id);
    if (read_digits(text + 1, &position) && position < arrlenu(job->prefabs))
        return evecs_json_id(job->prefabs[position]);
    evecs_report(job->world, EVECS_UNKNOWN, "there is no prefab %s", text);
    return NULL;
}

// Leaves `*data` NULL for the default. It lasts until the next call.
static bool read_value(importer *job, const char *component, json_t *json, void **data) {
    *data = NULL;
    evecs_json_release(&job->pool);
    const evecs_component_info *info =
        evecs_component_of(job->draft, evecs_find_component(job->draft, component));
    if (!info) return fail_as_draft(job);
    if (!json || json_is_null(json)) return true;
    // Plain data is drafted as one array of bytes.
    bool plain = json_is_array(json);
    json = with_ids(plain ? json_pack("{sO}", "bytes", json) : json_incref(json), info->type,
                    find_id, job);
    if (!json) return false;
    evecs_value value;
    evecs_status status = evecs_json_decode(job->draft, info->id, json, NULL, &job->pool, &value);
    json_decref(json);
    *data = status ? NULL : value.data;
    return !status || fail_as_draft(job);
}

static bool add_link(importer *job, json_t *entry) {
    const char *name, *word;
    size_t cleanup;
    return unpack(job, entry, "{ss,ss}", "name", &name, "link", &word) &&
           choose(job, word, CLEANUP_NAMES, &cleanup) &&
           evecs_link(job->world, name, (evecs_cleanup)cleanup) &&
           evecs_link(job->draft, name, (evecs_cleanup)cleanup);
}

// A stand-in's containers are never called.
static size_t any_length(const void *self) {
    (void)self;
    return 0;
}

static void add_containers(importer *job, const json_t *sizes, bool counted) {
    size_t count = json_array_size(sizes);
    evecs_container *all = count ? evecs_zalloc(count * sizeof *all) : NULL;
    for (size_t i = 0; i < count; i++)
        all[i] = (evecs_container){(size_t)json_integer_value(json_array_get(sizes, i)),
                                   .item = i + 1 < count ? &all[i + 1] : NULL,
                                   .length = counted ? any_length : NULL};
    arrput(job->containers, all);
}

static bool read_members(importer *job, json_t *list, evecs_member_desc **members) {
    if (list && !json_is_array(list))
        return !evecs_report(job->world, EVECS_INVALID, "\"members\" must be a list");
    for (size_t i = 0; i < json_array_size(list); i++) {
        evecs_member_desc member;
        json_int_t offset, size;
        json_t *sizes = NULL;
        int counted = false;
        if (!unpack(job, json_array_get(list, i), "{ss,ss,sI,sI,s?o,s?b}", "name", &member.name,
                    "type", &member.type, "offset", &offset, "size", &size, "containers", &sizes,
                    "counted", &counted))
            return false;
        add_containers(job, sizes, counted);
        member.offset = (size_t)offset;
        member.size = (size_t)size;
        arrput(*members, member);
    }
    if (!list) return true;
    // The game has been warned of any that it forgot.
    arrput(*members, ((evecs_member_desc){"", EVECS_UNSAVED_TYPE, 0, EVECS_MAX_SIZE}));
    arrput(*members, (evecs_member_desc){0});
    return true;
}

static bool add_draft(const importer *job, evecs_component_desc desc) {
    char declaration[sizeof "bytes: u8[]" + 20];
    snprintf(declaration, sizeof declaration, "bytes: u8[%zu]", desc.size);
    if (desc.plain) desc = (evecs_component_desc){.name = desc.name, .declaration = declaration};
    return evecs_component(job->draft, &desc) || fail_as_draft(job);
}

static bool add_component(importer *job, json_t *entry) {
    if (json_object_get(entry, "link")) return add_link(job, entry);
    evecs_component_desc desc = {0};
    json_int_t size = 0, alignment = 0;
    json_t *list = NULL, *initial = NULL;
    int transient = false, plain = false, request = false, hooks = false;
    evecs_member_desc *members = NULL;
    bool added =
        unpack(job, entry, "{ss,s?I,s?I,s?o,s?o,s?b,s?b,s?b,s?b}", "name", &desc.name, "size",
               &size, "alignment", &alignment, "members", &list, "default", &initial, "transient",
               &transient, "plain", &plain, "request", &request, "hooks", &hooks) &&
        read_members(job, list, &members);
    desc.size = (size_t)size;
    desc.alignment = (size_t)alignment;
    desc.members = members;
    desc.transient = transient;
    desc.plain = plain;
    desc.request = request;
    desc.stand_in = hooks;
    if (hooks) desc.containers = (const evecs_container *const *)job->containers;
    void *data = NULL;
    added = added && add_draft(job, desc) && read_value(job, desc.name, initial, &data);
    desc.default_value = data;
    added = added && evecs_component(job->world, &desc);
    arrfree(members);
    while (arrlenu(job->containers)) evecs_free(arrpop(job->containers));
    return added;
}

static bool add_prefab(importer *job, json_t *entry) {
    const char *name = NULL;
    if (!unpack(job, entry, "{s?s,s{*}}", "name", &name, "components")) return false;
    arrput(job->prefabs, evecs_prefab(job->world, name));
    return arrlast(job->prefabs);
}

static bool fill_prefab(importer *job, json_t *entry) {
    const char *name;
    json_t *value;
    json_object_foreach(json_object_get(entry, "components"), name, value) {
        void *data;
        if (!read_value(job, name, value, &data) ||
            evecs_set(job->world, job->prefabs[job->index], evecs_lookup(job->world, name), data))
            return false;
    }
    return true;
}

static void ignore(evecs_ctx *ctx) { (void)ctx; }

static bool add_rule(importer *job, json_t *entry) {
    bool listens = json_object_get(entry, "stage");
    const char *name = NULL, *match, *word;
    int order;
    size_t when;
    if (!unpack(job, entry, "{s?s,ss,ss,si}", "name", &name, "match", &match,
                listens ? "stage" : "phase", &word, "order", &order) ||
        !choose(job, word, listens ? STAGE_NAMES : PHASE_NAMES, &when))
        return false;
    evecs_listener_desc listener = {name, match, ignore, .stage = (evecs_stage)when,
                                    .order = order};
    evecs_system_desc system = {name, match, ignore, .phase = (evecs_phase)when, .order = order};
    return listens ? evecs_listen(job->world, &listener) : evecs_system(job->world, &system);
}

static int return_nothing(lua_State *L) {
    (void)L;
    return 0;
}

// One that the program has itself stands.
static bool add_function(importer *job, json_t *entry) {
    const char *name;
    if (!unpack(job, entry, "s", &name)) return false;
    evecs_lua_desc *desc = &evecs__lua_runtime(job->world)->desc;
    size_t count = 0;
    for (; desc->functions[count].name; count++)
        if (strcmp(desc->functions[count].name, name) == 0) return true;
    evecs_lua_function *functions =
        evecs_realloc((evecs_lua_function *)desc->functions, (count + 2) * sizeof *functions);
    functions[count] = (evecs_lua_function){evecs_strdup(name), return_nothing};
    functions[count + 1] = (evecs_lua_function){0};
    desc->functions = functions;
    return true;
}

// Prefabs come first and bare, since any value may name one.
static const struct {
    const char *key;
    import_step *run;
} steps[] = {{"prefabs", add_prefab}, {"components", add_component}, {"prefabs", fill_prefab},
             {"listeners", add_rule}, {"systems", add_rule},         {"functions", add_function}};

// Says which entry failed in `place`.
static bool import(importer *job, json_t *file, char **place) {
    if (json_integer_value(json_object_get(file, "evecs_host")) != HOST_FORMAT)
        return !evecs_report(job->world, EVECS_INVALID,
                             "this is not what evecs_lua_export_host writes: \"evecs_host\" is "
                             "not %d",
                             HOST_FORMAT);
    if (!unpack(job, file, "{si,s?[*],s?[*],s?[*],s?[*],s?[*]}", "evecs_host", &(int){0},
                "components", "prefabs", "listeners", "systems", "functions"))
        return false;
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        json_t *entry;
        json_array_foreach(json_object_get(file, steps[i].key), job->index, entry) {
            if (steps[i].run(job, entry)) continue;
            const char *name = json_string_value(json_object_get(entry, "name"));
            evecs_printf(place, ": %s[%zu]%s%s", steps[i].key, job->index, name ? ", " : "",
                         name ? name : "");
            return false;
        }
    }
    return true;
}

evecs_status evecs_lua_import_host(evecs_world *world, const char *path) {
    if (!evecs__lua_runtime(world) || evecs_in_callback(world) || evecs_mod_at(world, 0).name)
        return evecs_report(world, EVECS_NOT_NOW,
                            "import a host after evecs_lua_enable and before mods load");
    json_t *file = evecs_json_read_config(world, path, EVECS_MAX_DECODED);
    if (!file) return evecs_last_error(world).status;
    importer job = {.world = world, .draft = evecs_world_new(NULL)};
    char *place = NULL;
    uint32_t in_draft = evecs_catch_begin(job.draft), begun = evecs_catch_begin(world);
    bool imported = import(&job, file, &place);
    evecs_catch_end(world, begun);
    evecs_catch_end(job.draft, in_draft);
    evecs_error error = evecs_last_error(world);
    if (!imported)
        evecs_report(world, error.status, "%s%s: %s", path, place ? place : "", error.message);
    arrfree(place);
    arrfree(job.prefabs);
    arrfree(job.containers);
    evecs_json_release(&job.pool);
    evecs_world_free(job.draft);
    json_decref(file);
    return imported ? EVECS_OK : error.status;
}
