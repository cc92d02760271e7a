// get_timings: what each rule and each mod costs.
#include "methods.h"

enum { MOST_MODS = 100 };

typedef struct listing {
    const char *filter;
    evecs_rule_info *timed;
} listing;

static void keep_timed(const evecs_rule_info *rule, void *user) {
    listing *list = user;
    if (!rule->calls || !evecs__rpc_passes(list->filter, rule->name, rule->match)) return;
    arrput(list->timed, *rule);
    arrlast(list->timed).name = evecs_strdup(rule->name);
}

static int slowest_first(const void *left, const void *right) {
    const evecs_rule_info *a = left, *b = right;
    if (a->own_nanoseconds != b->own_nanoseconds)
        return a->own_nanoseconds > b->own_nanoseconds ? -1 : 1;
    return (a->rule > b->rule) - (a->rule < b->rule);
}

static void add_mod(const evecs_mod_timing *mod, void *mods) {
    if (json_array_size(mods) == MOST_MODS) return;
    json_array_append_new(mods, json_pack("{so,sI,sI}", "name", evecs_json_text(mod->mod), "calls",
                                          (json_int_t)mod->calls, "own_nanoseconds",
                                          (json_int_t)mod->own_nanoseconds));
}

void evecs__rpc_expire_measuring(evecs_remote *remote, bool at_once) {
    if (remote->measuring_timeout <= 0) return;
    if (!at_once && evecs_seconds() <= remote->timings_asked + remote->measuring_timeout) return;
    remote->measuring_timeout = 0;
    evecs_profile(remote->world, false);
}

// Profiling that the host turned on has no timeout, even if a caller restarts it.
static evecs_status switch_measuring(rpc_call *call, bool on) {
    evecs_remote *remote = call->remote;
    bool hosts = evecs_is_profiling(call->world) && remote->measuring_timeout <= 0;
    remote->measuring_timeout = on && !hosts ? evecs__rpc_number(call, "timeout") : 0;
    return evecs_profile(call->world, on);
}

evecs_status evecs__rpc_get_timings(rpc_call *call) {
    evecs_status status = evecs__rpc_page_begin(call);
    if (status) return status;
    json_t *mods = json_array();
    evecs_list_mod_timings(call->world, add_mod, mods);
    bool measured = json_array_size(mods);
    evecs__rpc_put(call, "mods", mods);

    listing list = {.filter = evecs__rpc_string(call, "filter")};
    evecs_list_rules(call->world, keep_timed, &list);
    evecs_sort(list.timed, arrlenu(list.timed), sizeof *list.timed, slowest_first);
    evecs__rpc_put(call, "timings", json_array());
    for (size_t i = 0; i < arrlenu(list.timed); i++) {
        const evecs_rule_info *rule = &list.timed[i];
        if (evecs__rpc_page_next(call))
            evecs__rpc_page_add(call, "timings",
                                json_pack("{so,ss,sI,sI,sI}", "name", evecs_json_text(rule->name),
                                          "kind", rule->is_system ? "system" : "listener", "calls",
                                          (json_int_t)rule->calls, "own_nanoseconds",
                                          (json_int_t)rule->own_nanoseconds, "nanoseconds",
                                          (json_int_t)rule->nanoseconds));
        evecs_free((void *)rule->name);
    }
    arrfree(list.timed);
    evecs__rpc_page_end(call);

    const json_t *measure = evecs__rpc_argument(call, "measure");
    call->remote->timings_asked = evecs_seconds();
    if (measure) status = switch_measuring(call, json_is_true(measure));
    evecs__rpc_put(call, "measuring", json_boolean(evecs_is_profiling(call->world)));
    if (!measure && !measured)
        evecs__rpc_set_text(call->result, "hint",
                            "Pass \"measure\": true, let the world run, and ask again.");
    return status;
}
