// Lua functions as the callbacks of listeners, systems and queries.
#include "addons/lua/api/api.h"

enum {
    // A callback has a full limit of its own, and each caller, at any depth, pays this fraction
    // of what it uses. So one runaway listener does not end its firer, and an endless loop or a
    // huge tree of fires still ends.
    CALLER_SHARE = 16,
    STEPS_PER_ROW = 2,
};

_Static_assert(EVECS_MAX_COMPONENTS <= UINT16_MAX, "callback.required holds components");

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
    free(done);
}

// Notes the terms whose fields need no question to the engine: one plain struct, always there.
static void prepare(callback *call, const evecs_ctx *ctx) {
    size_t terms = evecs_term_count(ctx);
    call->names_version = follow_names(call->script);
    call->required_count = 0;
    if (call->count > terms) call->count = (uint32_t)terms;
    for (size_t i = 0; i < terms; i++) {
        evecs_term_info info = evecs_term(ctx, i);
        if (info.fixed && info.on_subject)
            call->required[call->required_count++] = (uint16_t)info.component;
        if (i >= call->count) continue;
        const evecs_type *type =
            info.fixed ? evecs_component_of(ctx->world, info.component)->type : NULL;
        bool plain = type && type->kind == EVECS_STRUCT && (info.on_subject || !type->owns_memory);
        call->terms[i] = (term_plan){plain ? type : NULL, info.on_subject};
    }
}

static inline void renew_plan(callback *call, const evecs_ctx *ctx) {
    if (call->names_version != evecs_names_version(ctx->world)) prepare(call, ctx);
}

static inline field in_row(const invocation *run, char *column, const evecs_type *type) {
    return (field){column + run->row * type->size, type, run->ctx->entities[run->row]};
}

// For tags, links and terms whose component varies.
static void push_asked_field(lua_State *L, invocation *run, size_t i) {
    const evecs_ctx *ctx = run->ctx;
    evecs_term_info *info = &run->asked[i];
    if (run->row == 0) *info = evecs_term(ctx, i); // before a row's callback can change the answer
    const evecs_component_info *component = evecs_component_of(ctx->world, info->component);
    run->fields[i].type = NULL;
    if (!component) {
        lua_pushnil(L);
    } else if (!component->type) {
        lua_pushboolean(L, true);
    } else {
        field found = {evecs_field_checked(ctx, i, 0), component->type, info->entity};
        if (info->on_subject) found = in_row(run, found.data, found.type);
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
static inline __attribute__((always_inline)) int call_row(callback *call, invocation *run,
                                                          int handler) {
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
            push_asked_field(L, run, i);
            continue;
        }
        char *data = evecs_field_sized(ctx, i, type->size);
        __builtin_prefetch(data); // it arrives while Lua sets the call up
        run->fields[i] =
            call->terms[i].on_subject ? in_row(run, data, type) : (field){data, type, 0};
        push_handle(L, serial + i);
    }
    give_full_limit(self->runtime);
    return lua_pcall(L, (int)count + 1, 0, handler);
}

static bool row_remains(const invocation *run, const callback *call) {
    const evecs_ctx *ctx = run->ctx;
    evecs_id entity = ctx->entities[run->row];
    for (size_t i = 0; i < call->required_count; i++)
        if (!evecs_has(ctx->world, entity, call->required[i])) return false;
    return evecs_alive(ctx->world, entity);
}

// Skips rows that an earlier row's callback despawned or took a required component from.
static inline bool next_row(invocation *run, const callback *call, uint64_t engine_calls) {
    if (run->ctx->stop) return false;
    while (++run->row < run->ctx->count)
        if (call->script->runtime->engine_calls == engine_calls || row_remains(run, call))
            return true;
    return false;
}

// Goes back to the caller's `steps` and `nested_steps`, less its share of the call that has ended.
static inline void charge_caller(runtime *shared, int64_t steps, int64_t nested_steps) {
    int64_t used = (int64_t)shared->desc.loop_limit - (shared->steps > 0 ? shared->steps : 0);
    int64_t passed_on = shared->nested_steps < used ? shared->nested_steps : used;
    int64_t share = (used - passed_on) / CALLER_SHARE + passed_on;
    shared->steps = steps - share;
    shared->nested_steps = nested_steps + share;
}

// Runs a listener, or a system's rows until one fails.
static inline __attribute__((always_inline)) void run_rule(evecs_ctx *ctx, bool has_rows) {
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
    uint64_t engine_calls = shared->engine_calls;
    renew_plan(call, ctx);
    int status;
    do status = call_row(call, &run, handler);
    while (has_rows && status == LUA_OK && shared->steps >= 0 &&
           next_row(&run, call, engine_calls));
    char *failure = status == LUA_OK && shared->steps >= 0
                        ? NULL
                        : evecs__lua_take_failure(self, status, call->function);
    charge_caller(shared, steps, nested_steps);
    close_invocation(self, &run);
    if (run.outer) lua_pop(L, 1);
    if (!failure) return;
    if (has_rows) ctx->stop = true;
    evecs_fail(ctx, failure);
    arrfree(failure);
}

void evecs__lua_run_listener(evecs_ctx *ctx) { run_rule(ctx, false); }

void evecs__lua_run_system(evecs_ctx *ctx) { run_rule(ctx, true); }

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
    uint64_t engine_calls = shared->engine_calls;
    do {
        int64_t steps = shared->steps, nested_steps = shared->nested_steps;
        call->failed = call_row(call, &run, 0) != LUA_OK;
        if (shared->steps >= 0) charge_caller(shared, steps - STEPS_PER_ROW, nested_steps);
        if (call->failed || shared->steps < 0) ctx->stop = true;
    } while (next_row(&run, call, engine_calls));
    close_invocation(self, &run);
}
