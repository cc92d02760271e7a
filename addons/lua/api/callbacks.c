// Lua functions as the callbacks of listeners, systems and queries.
#include "addons/lua/api/api.h"
#include <evecs/containers.h>

#include <inttypes.h>

enum {
    // A callback has a full limit of its own, and each caller, at any depth, pays this fraction
    // of what it uses. So one runaway listener does not end its firer, and an endless loop or a
    // huge tree of fires still ends.
    CALLER_SHARE = 16,
    STEPS_PER_ROW = 2,
    SHOWN_ROWS = 3,       // of those that fail in one pass
    RUNAWAY_CALLS = 1000, // of the engine: a failed call that made more may be filling the world
};

callback *evecs__lua_callback_new(lua_State *L, int function) {
    lua_Debug shape;
    lua_pushvalue(L, function);
    lua_getinfo(L, ">u", &shape);
    uint32_t count = shape.nparams ? shape.nparams - 1U : 0;
    if (shape.isvararg || count > EVECS_MAX_TERMS) count = EVECS_MAX_TERMS;
    lua_pushvalue(L, function);
    int reference = luaL_ref(L, LUA_REGISTRYINDEX);
    callback *made = evecs_zalloc(sizeof *made + count * sizeof(term_plan));
    made->script = script_of(L);
    made->function = reference;
    made->count = count;
    made->names_version = UINT64_MAX;
    return made;
}

void evecs__lua_callback_free(void *user) {
    callback *done = user;
    lua_State *L = done->script->L;
    if (lua_checkstack(L, 2)) luaL_unref(L, LUA_REGISTRYINDEX, done->function);
    evecs_free(done);
}

// Notes the terms whose fields need no question to the engine: one plain struct, always there.
static void prepare(callback *call, const evecs_ctx *ctx) {
    size_t terms = evecs_term_count(ctx);
    call->names_version = follow_names(call->script);
    if (call->count > terms) call->count = (uint32_t)terms;
    for (size_t i = 0; i < call->count; i++) {
        evecs_term_info info = evecs_term(ctx, i);
        const evecs_type *type =
            info.fixed ? evecs_component_of(ctx->world, info.component)->type : NULL;
        bool plain = type && type->kind == EVECS_STRUCT && (info.on_subject || !type->owns_memory);
        call->terms[i] = (term_plan){plain ? type : NULL, info.on_subject};
    }
}

static inline void renew_plan(callback *call, const evecs_ctx *ctx) {
    if (call->names_version != evecs_names_version(ctx->world)) prepare(call, ctx);
}

// For tags, links and terms whose component varies.
static void push_asked_field(lua_State *L, invocation *run, size_t i, bool afresh) {
    const evecs_ctx *ctx = run->ctx;
    evecs_term_info *info = &run->asked[i];
    if (afresh) *info = evecs_term(ctx, i);
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): the first row is always afresh
    const evecs_component_info *component = evecs_component_of(ctx->world, info->component);
    run->fields[i].type = NULL;
    if (!component) {
        lua_pushnil(L);
    } else if (!component->type) {
        lua_pushboolean(L, true);
    } else {
        field found = {evecs_field_checked(ctx, i, 0), component->type, info->entity};
        if (info->on_subject) found.entity = ctx->entities[0];
        if (info->original) found.entity = ORIGINAL_VALUE;
        if (component->link) {
            evecs__lua_push_scalar(L, found.type, found.data);
        } else {
            run->fields[i] = found;
            push_handle(L, run->serial + i);
        }
    }
}

// Calls the function for the invocation's row. Nothing before lua_pcall allocates, so nothing
// raises.
INLINE int call_row(callback *call, invocation *run, int handler, bool afresh) {
    script *self = call->script;
    lua_State *L = self->L;
    const evecs_ctx *ctx = run->ctx;
    size_t count = run->count = call->count;
    renew_serial(self, run);
    uint64_t serial = run->serial;
    lua_rawgeti(L, LUA_REGISTRYINDEX, call->function);
    push_handle(L, serial + CONTEXT);
    for (size_t i = 0; i < count; i++) {
        const evecs_type *type = call->terms[i].type;
        if (!type) {
            push_asked_field(L, run, i, afresh);
            continue;
        }
        char *data = evecs_field_sized(ctx, i, type->size);
        EVECS_PREFETCH(data, 0); // it arrives while Lua sets the call up
        run->fields[i] = (field){data, type, call->terms[i].on_subject ? ctx->entities[0] : 0};
        push_handle(L, serial + i);
    }
    give_full_limit(self->runtime);
    return lua_pcall(L, (int)count + 1, 0, handler);
}

// Goes back to the caller's `steps` and `nested_steps`, less its share of the call that has ended.
static inline void charge_caller(runtime *shared, int64_t steps, int64_t nested_steps) {
    int64_t used = (int64_t)shared->desc.loop_limit - (shared->steps > 0 ? shared->steps : 0);
    int64_t passed_on = shared->nested_steps < used ? shared->nested_steps : used;
    int64_t share = (used - passed_on) / CALLER_SHARE + passed_on;
    shared->steps = steps - share;
    shared->nested_steps = nested_steps + share;
}

static int refuse_call(lua_State *L) {
    return luaL_error(L, "this listener ran away, and cancels until its mod reloads");
}

// A guard must not begin to let events through, so it fails at once instead.
static const char *switch_off(const callback *call) {
    const script *self = call->script;
    if (call->guards) {
        lua_pushcfunction(self->L, refuse_call);
        lua_rawseti(self->L, LUA_REGISTRYINDEX, call->function);
        return "; it cancels all that it hears until its mod reloads";
    }
    uint32_t begun = evecs_catch_begin(self->world); // it may have unregistered itself
    evecs_halt(self->world, call->rule);
    evecs_catch_end(self->world, begun);
    return "; it is switched off until its mod reloads";
}

// It is easy to forget that a tag takes up a parameter.
static void point_at_tag(char **failure, const callback *call, const invocation *run) {
    if (!strstr(*failure, "attempt to index a boolean value (local")) return;
    for (size_t i = 0; i < run->count; i++) {
        const evecs_component_info *info =
            call->terms[i].type ? NULL
                                : evecs_component_of(run->ctx->world, run->asked[i].component);
        if (!info || info->type) continue;
        evecs_printf(failure, "\n  each term has a parameter: number %zu is true, for %s", i + 2,
                     info->name);
        return;
    }
}

// Reports a call that failed after that many calls of the engine, and pops its error.
static void fail_call(callback *call, const invocation *run, int status, uint64_t engine_calls) {
    script *self = call->script;
    evecs_ctx *ctx = run->ctx;
    bool has_row = !ctx->event && ctx->count, out_of_steps = self->runtime->steps < 0,
         out_of_memory = status == LUA_ERRMEM;
    // Running out of memory costs steps, for the collections that Lua tries first.
    bool ran_away = engine_calls > RUNAWAY_CALLS ? out_of_steps || out_of_memory
                                                 : out_of_steps && !out_of_memory && !ctx->event;
    bool shown = !has_row || ran_away || ++call->bad_rows <= SHOWN_ROWS;
    if (has_row && (ran_away || (out_of_memory && !shown))) ctx->stop = true;
    if (!shown && !out_of_memory && call->bad_rows > SHOWN_ROWS + 1) {
        lua_pop(self->L, 1);
        return;
    }
    const char *sequel = ran_away && call->rule && !ctx->dry_run ? NULL
                         : shown                                 ? ""
                         : out_of_memory                         ? "; the pass ends here"
                                         : "; further bad rows of this pass are not reported";
    char *cause = evecs__lua_take_failure(self, status, call->function), *failure = NULL;
    int line = (int)strcspn(cause, "\n");
    evecs_printf(&failure, "%.*s%s%s", line, cause, sequel ? sequel : switch_off(call),
                 cause + line);
    point_at_tag(&failure, call, run);
    const char *name = has_row ? evecs_name(ctx->world, ctx->entities[0]) : NULL;
    if (name) evecs_printf(&failure, "\n  in the row of %s", name);
    else if (has_row) evecs_printf(&failure, "\n  in the row of #%" PRIu64, ctx->entities[0]);
    // The handler is the host's code.
    swap_actors(self);
    evecs__use_locale(run->host_locale);
    evecs_fail(ctx, failure);
    evecs__use_locale(self->runtime->plain_locale);
    swap_actors(self);
    arrfree(cause);
    arrfree(failure);
}

INLINE void try_row(callback *call, invocation *run, int handler, bool afresh) {
    const runtime *shared = call->script->runtime;
    uint64_t engine_calls = shared->engine_calls;
    int status = call_row(call, run, handler, afresh);
    if (status != LUA_OK || shared->steps < 0)
        fail_call(call, run, status, shared->engine_calls - engine_calls);
}

// Runs a system's rows, or else calls the function once.
INLINE void run_rule(evecs_ctx *ctx, bool has_rows) {
    callback *call = ctx->user;
    script *self = call->script;
    runtime *shared = self->runtime;
    lua_State *L = self->L;
    int handler = HANDLER;
    if (self->invocation) {
        if (!lua_checkstack(L, CALL_SLOTS)) {
            evecs_fail(ctx, "the Lua stack cannot grow");
            return;
        }
        lua_pushcfunction(L, evecs__lua_describe_error);
        handler = lua_gettop(L);
    }
    int64_t steps = shared->steps, nested_steps = shared->nested_steps;
    invocation run;
    open_invocation(self, &run, ctx, ctx->dry_run ? DRY_STREAM : call->stream);
    renew_plan(call, ctx);
    if (!has_rows) try_row(call, &run, handler, true);
    for (evecs_rows rows = {0}; has_rows && evecs_next_row(ctx, &rows);) {
        if (rows.number == 0) call->bad_rows = 0;
        try_row(call, &run, handler, rows.afresh);
    }
    charge_caller(shared, steps, nested_steps);
    close_invocation(self, &run);
    if (run.outer) lua_pop(L, 1);
}

// Like its scratch copies, what a listener writes to storage in a dry run lasts until it returns.
NOINLINE void run_dry(evecs_ctx *ctx) {
    script *self = ((const callback *)ctx->user)->script;
    bool outermost = !self->invocation || self->invocation->stream != DRY_STREAM;
    evecs__lua_guard_storage(self->L);
    run_rule(ctx, false);
    if (outermost) evecs__lua_undo_dry_run(self);
}

void evecs__lua_run_listener(evecs_ctx *ctx) {
    if (ctx->dry_run) run_dry(ctx);
    else run_rule(ctx, false);
}

void evecs__lua_run_system(evecs_ctx *ctx) { run_rule(ctx, ctx->count); }

void evecs__lua_run_start(evecs_ctx *ctx) {
    script *self = ((const callback *)ctx->user)->script;
    evecs__lua_follow_seed(self);
    self->runtime->aside = &self->random.starting;
    evecs__lua_run_system(ctx);
    self->runtime->aside = NULL;
}

// A query is a loop inside its caller, which gets the errors and has checked the stack.
void evecs__lua_run_query(evecs_ctx *ctx) {
    callback *call = ctx->user;
    script *self = call->script;
    runtime *shared = self->runtime;
    invocation run;
    open_invocation(self, &run, ctx, self->invocation->stream);
    renew_plan(call, ctx);
    for (evecs_rows rows = {0}; evecs_next_row(ctx, &rows);) {
        int64_t steps = shared->steps, nested_steps = shared->nested_steps;
        call->failed = call_row(call, &run, 0, rows.afresh) != LUA_OK;
        if (shared->steps >= 0) charge_caller(shared, steps - STEPS_PER_ROW, nested_steps);
        if (call->failed || shared->steps < 0) ctx->stop = true;
    }
    close_invocation(self, &run);
}
