// describe_world: what is registered.
#include "methods.h"

#include <evecs/mods.h>

typedef struct listing {
    rpc_call *call;
    const char *filter;
    struct {
        char *key;
        bool value;
    } * mods; // those seen so far
} listing;

static bool on_page(const listing *list, const char *name, const char *pattern) {
    return evecs__rpc_passes(list->filter, name, pattern) && evecs__rpc_page_next(list->call);
}

static void add_mod(const evecs_mod_listing *mod, void *user) {
    listing *list = user;
    shput(list->mods, mod->name, true);
    if (!on_page(list, mod->name, NULL)) return;
    json_t *item = json_object();
    evecs__rpc_set_text(item, "name", mod->name);
    evecs__rpc_set_text(item, "version", mod->version);
    evecs__rpc_set_text(item, "state", evecs_mod_state_text(mod->state));
    evecs__rpc_set_text(item, "reason", mod->reason);
    if (mod->loads > 1) json_object_set_new(item, "restarts", json_integer(mod->loads - 1));
    evecs__rpc_page_add(list->call, "mods", item);
}

// First the folder's mods, running or not, and then any that the host loaded by itself.
static void add_mods(listing *list) {
    evecs_world *world = list->call->world;
    sh_new_strdup(list->mods);
    evecs_mods_list(world, add_mod, list);
    evecs_mod_info mod;
    for (size_t i = 0; (mod = evecs_mod_at(world, i)).name; i++)
        if (shfind(list->mods, mod.name) < 0)
            add_mod(&(evecs_mod_listing){.name = mod.name, .version = mod.version}, list);
    shfree(list->mods);
}

static void add_components(listing *list) {
    evecs_world *world = list->call->world;
    for (evecs_id id = 1; id <= evecs_last_component(world); id++) {
        const evecs_component_info *info = evecs_component_of(world, id);
        if (!info || !on_page(list, info->name, NULL)) continue;
        const char *kind = info->lifecycle ? "lifecycle event"
                           : info->link    ? "link"
                           : info->size    ? "data"
                                           : "tag";
        json_t *item = json_object();
        evecs__rpc_set_text(item, "name", info->name);
        evecs__rpc_set_text(item, "mod", info->mod);
        evecs__rpc_set_text(item, "kind", kind);
        json_object_set_new(item, "schema", evecs_json_schema(world, id));
        evecs__rpc_page_add(list->call, "components", item);
    }
}

static void describe_system(json_t *item, const evecs_rule_info *rule) {
    evecs__rpc_set_text(item, "phase", PHASE_NAMES[rule->phase]);
    if (rule->every > 1) json_object_set_new(item, "every", json_integer(rule->every));
    if (rule->offset) json_object_set_new(item, "offset", json_integer(rule->offset));
}

static void describe_listener(json_t *item, const evecs_rule_info *rule, const evecs_world *world) {
    evecs__rpc_set_text(item, "stage", STAGE_NAMES[rule->stage]);
    evecs__rpc_set_text(item, "hears",
                        rule->hears == EVECS_HEARS_ALL         ? "all"
                        : rule->hears == EVECS_HEARS_CANCELLED ? "cancelled"
                                                               : "uncancelled");
    json_t *types = json_array();
    for (size_t i = 0; i < rule->kind_count; i++) {
        const evecs_component_info *type = evecs_component_of(world, rule->kinds[i]);
        if (type) json_array_append_new(types, evecs_json_text(type->name));
    }
    if (rule->kind_count) json_object_set(item, "types", types);
    json_decref(types);
    if (!rule->entity) return;
    const evecs_component_info *role = evecs_component_of(world, rule->role);
    json_object_set_new(item, "entity", evecs_json_id(rule->entity));
    evecs__rpc_set_text(item, "role", role ? role->name : NULL);
}

static void add_rule(const evecs_rule_info *rule, const listing *list) {
    if (!on_page(list, rule->name, rule->match)) return;
    json_t *item = json_object();
    evecs__rpc_set_text(item, "name", rule->name);
    evecs__rpc_set_text(item, "match", rule->match);
    if (rule->is_system) describe_system(item, rule);
    else describe_listener(item, rule, list->call->world);
    if (rule->order) json_object_set_new(item, "order", json_integer(rule->order));
    evecs__rpc_set_text(item, "disabled_by", rule->disabled_by);
    if (rule->halted) json_object_set_new(item, "halted", json_true());
    evecs__rpc_page_add(list->call, rule->is_system ? "systems" : "listeners", item);
}

static void add_system(const evecs_rule_info *rule, void *user) {
    if (rule->is_system) add_rule(rule, user);
}

static void add_listener(const evecs_rule_info *rule, void *user) {
    if (!rule->is_system) add_rule(rule, user);
}

static void add_systems(listing *list) { evecs_list_rules(list->call->world, add_system, list); }

static void add_listeners(listing *list) {
    evecs_list_rules(list->call->world, add_listener, list);
}

// Systems come before listeners, so that a great many of those do not bury them.
static const char *const list_names[] = {"mods", "components", "systems", "listeners"};
static void (*const list_adders[])(listing *) = {add_mods, add_components, add_systems,
                                                 add_listeners};
enum { LISTS = sizeof list_names / sizeof *list_names };

evecs_status evecs__rpc_describe_world(rpc_call *call) {
    evecs_status status = evecs__rpc_page_begin(call);
    if (status) return status;
    evecs__rpc_put_clock(call);
    evecs__rpc_put_count(call, "entity_count", evecs_stats_of(call->world).entities);
    evecs__rpc_put_count(call, "last_component", evecs_last_component(call->world));
    evecs__rpc_put_count(call, "error_count", call->remote->errors.count);
    evecs__rpc_put(call, "read_only", json_boolean(call->remote->read_only));
    listing list = {.call = call, .filter = evecs__rpc_string(call, "filter")};
    const char *only = evecs__rpc_string(call, "only");
    for (size_t i = 0; i < LISTS; i++) {
        if (only && strcmp(only, list_names[i]) != 0) continue;
        evecs__rpc_put(call, list_names[i], json_array());
        list_adders[i](&list);
    }
    if (only && !json_is_array(json_object_get(call->result, only)))
        return evecs_report(call->world, EVECS_INVALID, "only: there is no list \"%.100s\"%s", only,
                            hint_for(only, list_names, LISTS).text);
    evecs__rpc_page_end(call);
    return EVECS_OK;
}
