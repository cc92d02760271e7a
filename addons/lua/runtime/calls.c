// Crossing between the engine and Lua: invocations, errors, the locale and the loop limit.
#include "addons/lua/runtime/runtime.h"
#include <evecs/containers.h>

#include <inttypes.h>
#include <stdio.h>

enum { TRACE_LINES = 8 };

#define RUNAWAY "ran past the loop limit of "

// The first function from `level` outwards that is written in Lua. Returns its level, or 0.
static int find_lua_call(lua_State *L, int level, lua_Debug *call) {
    for (; lua_getstack(L, level, call); level++)
        if (lua_getinfo(L, "Sl", call) && call->currentline > 0) return level;
    return 0;
}

void evecs__lua_raise(lua_State *L, const char *format, ...) {
    luaL_where(L, find_lua_call(L, 1, &(lua_Debug){0}));
    va_list arguments;
    va_start(arguments, format);
    lua_pushvfstring(L, format, arguments);
    va_end(arguments);
    lua_concat(L, 2);
    lua_error(L);
    abort();
}

void evecs__lua_past_limit(lua_State *L) {
    runtime *shared = script_of(L)->runtime;
    if (shared->steps >= 0 && STACK_POSITION >= shared->stack_floor)
        evecs__lua_raise(L, "stack overflow: calls nest past the end of the browser's stack");
    if (shared->steps >= 0)
        evecs__lua_raise(L, "stack overflow: calls nest past the limit of %I bytes of C stack",
                         (lua_Integer)shared->desc.stack_limit);
    shared->steps = -1;
    evecs__lua_raise(L, RUNAWAY "%I steps", (lua_Integer)shared->desc.loop_limit);
}

uint32_t evecs__lua_enter_engine(lua_State *L) {
    script *self = script_of(L);
    swap_actors(self);
    self->runtime->engine_calls++;
    evecs__use_locale(self->invocation->host_locale);
    return evecs_catch_begin(self->world);
}

void evecs__lua_leave_engine(lua_State *L, uint32_t begun, bool succeeded) {
    script *self = script_of(L);
    evecs_catch_end(self->world, begun);
    swap_actors(self);
    evecs__use_locale(self->runtime->plain_locale);
    if (!succeeded) evecs__lua_raise(L, "%s", evecs_last_error(self->world).message);
}

invocation *evecs__lua_invocation_of(lua_State *L, uint64_t handle) {
    for (invocation *each = script_of(L)->invocation; each; each = each->outer)
        if (handle - each->serial < SERIAL_STEP) return each;
    evecs__lua_raise(L, "this handle was kept past its callback; keep the entity's id, or "
                        "evecs.copy(handle), instead");
}

int evecs__lua_describe_error(lua_State *L) {
    const char *message = evecs__lua_to_text(L, 1, NULL);
    luaL_checkstack(L, 2 * TRACE_LINES + 1, NULL);
    lua_Debug call;
    int level = 0;
    for (int lines = 0; lines < TRACE_LINES && (level = find_lua_call(L, level + 1, &call));
         lines++) {
        const char *line = lua_pushfstring(L, "%s:%d:", call.short_src, call.currentline);
        if (strncmp(message, line, strlen(line)) == 0) continue;
        if (lines == 0 && !strstr(message, ".lua:"))
            message = lua_pushfstring(L, "%s %s", line, message);
        else
            message = lua_pushfstring(L, "%s\n  called from %s:%d", message, call.short_src,
                                      call.currentline);
    }
    lua_pushstring(L, message);
    return 1;
}

// Memory errors and a limit that pcall hid have no line of their own, so they get the function's.
char *evecs__lua_take_failure(script *self, int status, int function) {
    lua_State *L = self->L;
    const evecs_lua_desc *limits = &self->runtime->desc;
    bool runaway = self->runtime->steps < 0;
    const char *message = status == LUA_OK ? "" : lua_tostring(L, -1);
    char *text = NULL;
    if (status != LUA_ERRRUN || (runaway && !strstr(message, RUNAWAY))) {
        lua_Debug source;
        if (lua_rawgeti(L, LUA_REGISTRYINDEX, function) == LUA_TFUNCTION) {
            lua_getinfo(L, ">S", &source);
            evecs_printf(&text, "%s:%d: ", source.short_src, source.linedefined);
        } else {
            lua_pop(L, 1);
            evecs_printf(&text, self->test ? "%s: " : "%s/init.lua: ", self->name);
        }
        if (status == LUA_ERRMEM)
            evecs_printf(&text, "ran past the memory limit of %zu bytes", limits->memory_limit);
        else if (runaway) evecs_printf(&text, RUNAWAY "%" PRIu64 " steps", limits->loop_limit);
        else evecs_printf(&text, "%s", message);
    } else {
        evecs_printf(&text, "%s", message);
    }
    if (status != LUA_OK) lua_pop(L, 1);
    if (status == LUA_ERRMEM) lua_gc(L, LUA_GCCOLLECT);
    return text;
}

void evecs__lua_open_calls(lua_State *L) {
    lua_checkstack(L, CALL_SLOTS); // stays reserved; far below the least memory limit
    lua_pushcfunction(L, evecs__lua_describe_error);
}

char *evecs__lua_try_errand(script *self, errand *job) {
    lua_State *L = self->L;
    uint64_t *outer_draws = self->runtime->aside;
    evecs__lua_follow_seed(self);
    self->runtime->aside = job->draws;
    invocation run;
    open_invocation(self, &run, NULL, MAIN_STREAM);
    run.count = 0;
    renew_serial(self, &run);
    give_full_limit(self->runtime);
    lua_pushcfunction(L, job->body);
    lua_pushlightuserdata(L, job);
    int status = lua_pcall(L, 1, 0, HANDLER);
    bool done = status == LUA_OK && self->runtime->steps >= 0;
    char *failure = done ? NULL : evecs__lua_take_failure(self, status, job->function);
    close_invocation(self, &run);
    self->runtime->aside = outer_draws;
    // While a mod loads, the names of later mods are hidden.
    evecs__lua_forget_names(self);
    return failure;
}

bool evecs__lua_run_errand(script *self, errand *job) {
    char *failure = evecs__lua_try_errand(self, job);
    bool done = !failure;
    if (failure) evecs_report(self->world, EVECS_FAILED, "%s", failure);
    arrfree(failure);
    return done;
}
