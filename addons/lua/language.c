// Lua as a language of the mods add-on: enabling it, and the life of a script.
#include "language.h"
#include <evecs/containers.h>

enum { DEFAULT_MEMORY = 64 << 20, DEFAULT_STEPS = 50 * 1000 * 1000, LEAST_MEMORY = 256 << 10 };

// The default fits a thread of 1 MiB. AddressSanitizer's frames are much larger.
enum { DEFAULT_STACK = (EVECS_ADDRESS_SANITIZER ? 4 : 1) * 640 << 10 };

static int start(lua_State *L) {
    evecs__lua_open_globals(L);
    evecs__lua_take_storage(L);
    evecs__lua_run_file(L, "init.lua");
    evecs__lua_order_storage(L);
    return 0;
}

static bool load(const evecs_mod *mod, void **state, void *user) {
    (void)user;
    script *self = *state = evecs__lua_script_new(mod);
    return evecs__lua_run_errand(self, &(errand){start, LUA_NOREF, &self->random.loading});
}

static void leave_runtime(void *state) {
    runtime *shared = state;
    if (--shared->users > 0) return;
    for (const evecs_lua_function *each = shared->desc.functions; each->name; each++)
        evecs_free((char *)each->name);
    evecs_free((evecs_lua_function *)shared->desc.functions);
    for (size_t i = 0; i < shlenu(shared->records); i++) {
        json_decref(shared->records[i].value->packed);
        evecs_free(shared->records[i].value);
    }
    shfree(shared->records);
    for (size_t i = 0; i < hmlenu(shared->ids); i++) evecs_free(shared->ids[i].name);
    hmfree(shared->ids);
    hmfree(shared->scripts);
    evecs__lua_free_views(&shared->views);
    evecs_free(shared);
}

void evecs__lua_script_move(script *self, evecs_world *world) {
    evecs__lua_runtime(world)->stack_floor = self->runtime->stack_floor;
    evecs__lua_runtime(world)->views.depth = self->views->depth;
    for (size_t i = 0; i < hmlenu(self->runtime->ids); i++)
        evecs__lua_stored_id(evecs__lua_runtime(world), world, self->runtime->ids[i].name);
    leave_runtime(self->runtime);
    self->world = world;
    self->runtime = evecs__lua_runtime(world);
    self->runtime->users++;
    self->views = &self->runtime->views;
    self->random.moment = 0;
    evecs__lua_forget_names(self);
}

void evecs__lua_script_free(void *state) {
    script *self = state;
    evecs__lua_leave_storage(self);
    evecs__lua_close_state(self);
    leave_runtime(self->runtime);
    evecs_free(self);
}

static evecs_status check_desc(evecs_world *world, const evecs_lua_desc *desc, size_t *functions) {
    if (desc->memory_limit < LEAST_MEMORY)
        return evecs_report(world, EVECS_INVALID,
                            "Lua's memory_limit is %zu bytes; the least is %d", desc->memory_limit,
                            LEAST_MEMORY);
    for (const evecs_lua_function *each = desc->functions; each && each->name; each++) {
        if (!each->call)
            return evecs_report(world, EVECS_INVALID, "host function '%s' has no `call`",
                                each->name);
        for (const evecs_lua_function *earlier = desc->functions; earlier < each; earlier++)
            if (strcmp(earlier->name, each->name) == 0)
                return evecs_report(world, EVECS_TAKEN, "two host functions are named '%s'",
                                    each->name);
        ++*functions;
    }
    return EVECS_OK;
}

evecs_status evecs_lua_enable(evecs_world *world, const evecs_lua_desc *desc) {
    evecs_lua_desc full = desc ? *desc : (evecs_lua_desc){0};
    if (!full.memory_limit) full.memory_limit = DEFAULT_MEMORY;
    if (!full.stack_limit) full.stack_limit = DEFAULT_STACK;
    if (!full.loop_limit) full.loop_limit = DEFAULT_STEPS;
    if (full.loop_limit > MOST_STEPS) full.loop_limit = MOST_STEPS;
    size_t count = 0;
    evecs_status status = check_desc(world, &full, &count);
    if (status != EVECS_OK) return status;

    evecs_lua_function *functions = evecs_zalloc((count + 1) * sizeof *functions);
    for (size_t i = 0; i < count; i++)
        functions[i] =
            (evecs_lua_function){evecs_strdup(full.functions[i].name), full.functions[i].call};
    full.functions = functions;
    runtime *shared = evecs_zalloc(sizeof *shared);
    *shared = (runtime){
        .desc = full, .plain_locale = evecs__plain_locale(), .users = 1, .seed = full.seed};

    evecs__lua_grow_views(&shared->views);
    evecs_actor outer = evecs_act_as(world, "host");
    status = evecs_mods_add_language(
        world, &(evecs_language){"init.lua", load, evecs__lua_script_free, .scripted = true});
    if (status == EVECS_OK) {
        evecs_addon_set(world, ADDON_KEY, shared, leave_runtime);
        status = evecs_add_save_section(world, &evecs__lua_random_section);
        if (status == EVECS_OK) status = evecs_add_save_section(world, &evecs__lua_storage_section);
    } else {
        leave_runtime(shared);
    }
    evecs_act_end(world, outer);
    return status;
}
