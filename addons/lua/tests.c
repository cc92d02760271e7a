// evecs.test, and running a file of tests.
#include "language.h"
#include <evecs/containers.h>

enum { MOST_CAUSES = 5 };

// One run of the file, and of one of its tests.
typedef struct test {
    errand errand;
    const evecs_lua_test_desc *desc;
    size_t chosen, count; // of the file's tests
    bool listing;         // the file is running
    char *name;

    // Its handles last until a restart. Queued events belong to the errand's, which a step ends.
    invocation body;
    evecs_actor host;

    char *failure; // an stb_ds array
    size_t causes;
} test;

static void add_cause(test *job, const char *culprit, const char *message) {
    evecs_printf(&job->failure, "%s%s%s%s", job->causes++ ? "\n" : "", culprit ? culprit : "",
                 culprit ? ": " : "", message);
}

static void note_error(const evecs_error *error, void *user) {
    test *job = user;
    if (error->status != EVECS_WARNING && error->times <= 1 && job->causes < MOST_CAUSES)
        add_cause(job, error->culprit, error->message);
}

// A traced fire reports an effect or a monitor that writes to its event.
static void ignore_trace(const evecs_trace *trace, void *user) { (void)trace, (void)user; }

static evecs_world *open_world(test *job) {
    evecs_world *world = job->desc->open(job->desc->user);
    if (world && evecs__lua_runtime(world)) {
        evecs_observe(
            world, &(evecs_observer_desc){
                       .trace = ignore_trace, .unworded = true, .error = note_error, .user = job});
        return world;
    }
    add_cause(job, NULL, world ? "the world has no Lua" : "the mods did not load");
    if (world) job->desc->close(world, job->desc->user);
    return NULL;
}

static void act_as_mod(script *self) {
    self->test->host = evecs_act_as(self->world, self->name);
    self->test->body.hosting = false;
}

// Returns the steps that the test has left, since it pays nothing for what the mods do.
static int64_t hand_to_host(lua_State *L, const char *call) {
    script *self = script_of(L);
    if (!lua_istable(L, 1)) evecs__lua_raise(L, "write this call with a colon, as in t:%s", call);
    if (evecs_in_callback(self->world)) evecs__lua_raise(L, "t:%s cannot run in a callback", call);
    evecs__lua_check_shown_storage(L);
    spend(L, STEPS_PER_RULE);
    renew_serial(self, self->test->body.outer);
    evecs_act_end(self->world, self->test->host);
    self->runtime->engine_calls++;
    evecs__use_locale(self->invocation->host_locale);
    return self->runtime->steps;
}

static void take_from_host(script *self, int64_t steps) {
    if (evecs_mods_running(self->world, self->name)) act_as_mod(self);
    self->runtime->steps = steps;
    evecs__use_locale(self->runtime->plain_locale);
}

static int step(lua_State *L) {
    script *self = script_of(L);
    lua_Integer ticks = luaL_optinteger(L, 2, 1);
    if (ticks < 0) evecs__lua_raise(L, "t:step takes a number of ticks from 0 up, not %I", ticks);
    spend(L, (uint64_t)ticks);
    int64_t steps = hand_to_host(L, "step(1)");
    evecs_step(self->world, (uint64_t)ticks);
    take_from_host(self, steps);
    return 0;
}

static int restart(lua_State *L) {
    script *self = script_of(L);
    test *job = self->test;
    int64_t steps = hand_to_host(L, "restart()");
    evecs_world *old = self->world;
    evecs_world *world = evecs_save(old, job->desc->save) == EVECS_OK ? open_world(job) : NULL;
    bool loaded = world && evecs_load(world, job->desc->save) == EVECS_OK;
    if (world) job->desc->close(loaded ? old : world, job->desc->user);
    if (loaded) {
        renew_serial(self, &job->body);
        evecs__lua_script_move(self, world);
    }
    take_from_host(self, steps);
    if (!loaded) evecs__lua_raise(L, "the restart failed");
    return 0;
}

static int free_copy(lua_State *L) {
    evecs_copy **copy = lua_touserdata(L, 1);
    evecs_copy_free(*copy);
    *copy = NULL;
    return 0;
}

static const luaL_Reg copy_methods[] = {{"__gc", free_copy}, {0}};

static int capture(lua_State *L) {
    script *self = script_of(L);
    evecs_copy **copy = lua_newuserdatauv(L, sizeof(evecs_copy *), 0);
    *copy = NULL;
    evecs__lua_set_methods(L, "copy", copy_methods);
    int64_t steps = hand_to_host(L, "capture()");
    evecs_capture(self->world, copy);
    take_from_host(self, steps);
    return 1;
}

static bool is_copy(lua_State *L, int index) {
    lua_rawgetp(L, LUA_REGISTRYINDEX, copy_methods);
    return lua_getmetatable(L, index) && lua_rawequal(L, -1, -2);
}

static int restore(lua_State *L) {
    script *self = script_of(L);
    lua_settop(L, 2);
    if (!is_copy(L, 2)) evecs__lua_raise(L, "t:restore takes what t:capture returned");
    int64_t steps = hand_to_host(L, "restore(copy)");
    evecs_status status = evecs_restore(self->world, *(evecs_copy **)lua_touserdata(L, 2));
    take_from_host(self, steps);
    if (status) evecs__lua_raise(L, "the restore failed");
    return 0;
}

static int add_test(lua_State *L) {
    enum { NAME = 1, RUN, NAMES = lua_upvalueindex(1) };
    test *job = script_of(L)->test;
    const char *name = evecs__lua_text(L, NAME, "a test's name");
    luaL_checktype(L, RUN, LUA_TFUNCTION);
    if (!job->listing) evecs__lua_raise(L, "a test cannot add another");
    if (lua_getfield(L, NAMES, name) != LUA_TNIL)
        evecs__lua_raise(L, "this file has two tests named '%s'", name);
    lua_pushboolean(L, true);
    lua_setfield(L, NAMES, name);
    if (job->count++ != job->chosen) return 0;
    job->name = evecs_strdup(name);
    lua_pushvalue(L, RUN);
    job->errand.function = luaL_ref(L, LUA_REGISTRYINDEX);
    return 0;
}

static int run_body(lua_State *L) {
    static const luaL_Reg methods[] = {
        {"step", step}, {"restart", restart}, {"capture", capture}, {"restore", restore}, {0}};
    script *self = script_of(L);
    test *job = self->test;
    // Its draws are from a stream that the simulation does not use.
    job->body = (invocation){.outer = self->invocation,
                             .host_locale = self->invocation->host_locale,
                             .stream = FRAME_STREAM,
                             .unheld = true,
                             .views = self->invocation->views};
    self->invocation = &job->body;
    renew_serial(self, &job->body);
    evecs__lua_open_globals(L);
    lua_getglobal(L, "evecs");
    lua_newtable(L);
    lua_pushcclosure(L, add_test, 1);
    lua_setfield(L, -2, "test");
    evecs__lua_run_file(L, job->desc->file);
    job->listing = false;
    if (!job->name) return 0;
    lua_rawgeti(L, LUA_REGISTRYINDEX, job->errand.function);
    lua_newtable(L);
    luaL_setfuncs(L, methods, 0);
    evecs__lua_make_strict(L, "method of t");
    lua_call(L, 1, 0);
    evecs__lua_check_shown_storage(L);
    return 0;
}

static void run_test(test *job) {
    const evecs_lua_test_desc *desc = job->desc;
    evecs_world *world = open_world(job);
    if (!world) return;
    evecs_step(world, 0);
    const evecs_mod *mod = evecs_mods_running(world, desc->mod);
    if (!mod) {
        add_cause(job, desc->mod, "this mod is not running");
        desc->close(world, desc->user);
        return;
    }
    script *self = evecs__lua_script_new(mod);
    self->test = job;
    self->name = desc->mod;
    act_as_mod(self);
    char *failure = evecs__lua_try_errand(self, &job->errand);
    if (failure) add_cause(job, NULL, failure);
    arrfree(failure);
    evecs_act_end(self->world, job->host);
    desc->close(self->world, desc->user); // first, since it holds the test's listeners
    evecs__lua_script_free(self);
}

bool evecs_lua_test(const evecs_lua_test_desc *desc) {
    bool passed = true, more = true;
    for (size_t i = 0; more; i++) {
        test job = {{run_body, LUA_NOREF, NULL}, desc, .chosen = i, .listing = true};
        run_test(&job);
        if (job.failure || job.name)
            desc->done(job.listing ? NULL : job.name, job.failure, desc->user);
        passed &= !job.failure;
        more = !job.listing && i + 1 < job.count;
        evecs_free(job.name);
        arrfree(job.failure);
    }
    return passed;
}
