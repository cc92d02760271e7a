// A Lua state and a run of code in it: memory, limits, errors, names and random draws.
//
// Two rules keep Lua's errors, which longjmp, away from the engine and from C memory. Code that the
// engine calls back enters Lua through lua_pcall alone. Code that Lua calls keeps its temporary
// memory in a `scratch`, which Lua collects.
#pragma once

#include "addons/common/words.h"
#include "addons/lua/runtime/views.h"
#include "addons/system/locale.h"
#include "addons/system/stack.h"

#include <evecs/json.h>
#include <evecs/lua.h>
#include <lauxlib.h>
#include <lua.h>
#include <string.h>

#define NO_RETURN EVECS_NO_RETURN
#define INLINE EVECS_INLINE
#define NOINLINE EVECS_NOINLINE static
#define ADDON_KEY "lua"

// What outlasts a mod's versions, and is saved.
typedef struct record {
    bool draws;                   // it has in play, and so has a stream
    uint64_t seed, state, moment; // of that; the state belongs to the moment
    struct script *holder;        // of its storage, or else that is `packed`
    json_t *packed;               // NULL for none
} record;

// What a component's or a prefab's name stands for: see ids.c.
typedef struct named_id {
    evecs_id key; // its stand-in
    char *name;
    evecs_id real;  // or 0 if the world has never had it
    evecs_id shown; // to scripts
} named_id;

// What the Lua mods of one world share.
typedef struct runtime {
    evecs_lua_desc desc;
    int64_t steps;         // that the running callback has left
    int64_t nested_steps;  // that it has paid for the callbacks inside it
    uint64_t engine_calls; // so far
    uintptr_t stack_floor; // below which Lua code may not take the C stack; 0 while none runs
    thread_locale *plain_locale;
    size_t users;     // the world and each script
    view_table views; // shared, so that a handle follows what another mod moves

    uint64_t seed; // the host's, or that of the loaded save
    bool has_drawn;
    uint64_t *aside; // takes their draws while a load, a start system or a migration runs

    struct {
        char *key; // a mod's name
        record *value;
    } * records;
    struct {
        uint64_t key; // its token
        struct script *value;
    } * scripts;
    named_id *ids;    // of the components that scripts have seen, and the prefabs that they store
    bool ids_arrived; // some storage may hold a former id of one of them
} runtime;

// A callback's fields and its ctx are light userdata, so a call allocates nothing. Each is its
// invocation's serial plus a term's number or CONTEXT. Serials are never reused, which is how a
// kept handle is caught.
enum { CONTEXT = EVECS_MAX_TERMS, SERIAL_STEP = 2 * EVECS_MAX_TERMS };

// Random numbers come from separate streams, so that these cannot shift the simulation's.
typedef enum stream { MAIN_STREAM, FRAME_STREAM, DRY_STREAM, STREAMS } stream;

// One run of Lua code: a load, a migration, a listener's call, or one row of a system or a query.
typedef struct invocation {
    struct invocation *outer;
    uintptr_t outer_floor;
    uint64_t serial;
    evecs_ctx *ctx; // NULL for an errand
    thread_locale *host_locale;
    stream stream;
    bool unheld;         // a test's: it is inside no callback, so the world's values may move
    bool hosting;        // a host function is running, or has been left by an error or a yield
    evecs_actor waiting; // then the script's actor, or the host's during the script's engine calls
    view_chain views;
    size_t count;
    field fields[EVECS_MAX_TERMS];
    evecs_term_info asked[EVECS_MAX_TERMS]; // for the batch, where the callback has no plan
} invocation;

// Remembers what an interned string means, so that a lookup compares two pointers.
typedef struct known_name {
    const void *string;
    const void *scope;   // a struct's type, or for a component the options that it stands among
    const void *meaning; // an evecs_member, a component's info, or NULL for an option
    uint32_t offset;     // the member's, or the option's position
    evecs_kind kind;
} known_name;

typedef struct randomness {
    uint64_t seed, world_seed;
    bool own_seed;                         // the mod chose it while it loaded
    uint64_t loading, starting, migrating; // for runtime.aside
    evecs_id question;                     // the latest dry run that drew
    uint64_t frame, dry;
    record *play;
    uint64_t moment, restores; // that the last three belong to
} randomness;

enum { SPARE_CLASSES = 24 };

// One version of one mod, or one test.
typedef struct script {
    lua_State *L;
    evecs_world *world;
    runtime *runtime;
    invocation *invocation;
    uint64_t serial;
    view_table *views; // the runtime's
    known_name *names;
    size_t name_mask, name_count;
    uint64_t names_version; // that `names` and the cache of queries were made under
    const evecs_mod *mod;   // a test outlasts this: see evecs_lua_mod
    struct test *test;      // or NULL
    const char *name;       // the mod's
    void *spare[SPARE_CLASSES], **last_spare[SPARE_CLASSES]; // chains of freed blocks, by size
    size_t spare_bytes;
    size_t memory;        // in use
    uint64_t objects;     // tables, functions and coroutines made so far
    size_t query_room;    // left in the cache
    const char *drafting; // a component whose type is not registered yet
    randomness random;
    bool unlimited; // no allocation fails, and so none raises

    uint64_t token;              // by which the engine knows this version
    record *storage;             // its mod's
    record *inherited;           // where its data came from: the same, or that of a former name
    const char *const *formerly; // while it loads
    bool warned_of_storage;      // at a capture
    bool is_heir;                // it has former names
    bool uses_storage;           // it has asked for evecs.storage
    uint64_t dry_since;          // `objects` when the guarded dry run began, or 0
    size_t stored_entries;       // when a dry run last looked
} script;

static inline script *script_of(lua_State *L) { return *(script **)lua_getextraspace(L); }

static inline evecs_world *world_of(lua_State *L) { return script_of(L)->world; }

// These set a key of the table on top of the stack.
static inline void set_flag(lua_State *L, const char *key, bool value) {
    lua_pushboolean(L, value);
    lua_setfield(L, -2, key);
}

static inline void set_text(lua_State *L, const char *key, const char *text) {
    lua_pushstring(L, text);
    lua_setfield(L, -2, key);
}

// states.c

// NULL once the world has begun to be freed.
runtime *evecs__lua_runtime(const evecs_world *world);

record *evecs__lua_record(runtime *shared, const char *mod); // made if need be

script *evecs__lua_script_new(const evecs_mod *mod);
void evecs__lua_close_state(script *self);

// Counts up in the order of creation. 0 for what is not a table, a closure or a coroutine.
uint64_t evecs__lua_object_number(lua_State *L, int index);
void evecs__lua_renumber_table(lua_State *L, int index); // as if it had just been made

// calls.c

// What work done in C costs, in steps of the loop limit.
enum { BYTES_PER_STEP = 32, ITEMS_PER_STEP = 4, STEPS_PER_ENGINE_CALL = 4, STEPS_PER_RULE = 100 };

#define MOST_STEPS (UINT64_C(1) << 60)

NO_RETURN void evecs__lua_raise(lua_State *L, const char *format, ...); // as luaL_error
NO_RETURN void evecs__lua_past_limit(lua_State *L);

// Lua counts nested C calls for each coroutine of each state, which bounds no thread's stack. But
// all endless recursion spends steps, so that is where the depth is checked.
#define STACK_POSITION EVECS_STACK_POSITION

static inline size_t stack_taken(const runtime *shared) {
    uintptr_t start = shared->stack_floor + shared->desc.stack_limit;
    return shared->stack_floor && start > STACK_POSITION ? start - STACK_POSITION : 0;
}

static inline void spend(lua_State *L, uint64_t steps) {
    runtime *shared = script_of(L)->runtime;
    shared->steps -= (int64_t)(steps > MOST_STEPS ? MOST_STEPS + 1 : steps);
    if (shared->steps < 0 || STACK_POSITION < shared->stack_floor ||
        evecs__hidden_stack_is_short(stack_taken(shared)))
        evecs__lua_past_limit(L);
}

// Makes engine calls, and raises the engine's error in Lua unless `succeeded` holds.
#define ENGINE(L, succeeded)                                                                       \
    do {                                                                                           \
        spend(L, STEPS_PER_ENGINE_CALL);                                                           \
        uint32_t begun = evecs__lua_enter_engine(L);                                               \
        evecs__lua_leave_engine(L, begun, succeeded);                                              \
    } while (0)
uint32_t evecs__lua_enter_engine(lua_State *L); // never raises
void evecs__lua_leave_engine(lua_State *L, uint32_t begun, bool succeeded);

// Lua code may run inside a host function, or go on after one has raised an error. Either way the
// host is still acting, so the script takes its place for each call of its own.
static inline void swap_actors(const script *self) {
    invocation *run = self->invocation;
    if (!run->hosting) return;
    evecs_actor next = run->waiting;
    run->waiting = evecs_act_as(self->world, "host");
    evecs_act_end(self->world, next);
}

static inline bool is_loading(const script *self) {
    return self->runtime->aside == &self->random.loading;
}

static inline bool in_dry_run(lua_State *L) {
    return script_of(L)->invocation->stream == DRY_STREAM;
}

enum {
    HANDLER = 1,                      // where the idle main thread keeps evecs__lua_describe_error
    CALL_SLOTS = EVECS_MAX_TERMS + 4, // that a callback needs on the main thread's stack
};

// Turns any error into text that starts with a file and a line, and ends with the callers.
int evecs__lua_describe_error(lua_State *L);

// Describes and pops the error of a call of that function, as an stb_ds array.
char *evecs__lua_take_failure(script *self, int status, int function);

static inline void give_full_limit(runtime *shared) {
    shared->steps = (int64_t)shared->desc.loop_limit;
    shared->nested_steps = 0;
}

static inline void open_invocation(script *self, invocation *run, evecs_ctx *ctx, stream draws) {
    runtime *shared = self->runtime;
    run->outer_floor = shared->stack_floor;
    if (!run->outer_floor && STACK_POSITION > shared->desc.stack_limit)
        shared->stack_floor = STACK_POSITION - shared->desc.stack_limit;
    run->outer = self->invocation;
    run->ctx = ctx;
    run->views = (view_chain){0, ++shared->views.depth};
    run->stream = draws;
    run->unheld = run->hosting = false;
    run->host_locale = evecs__use_locale(self->runtime->plain_locale);
    self->invocation = run;
}

// Ends the handles that it has had so far.
static inline void renew_serial(script *self, invocation *run) {
    if (run->views.first) evecs__lua_end_views(self->views, &run->views);
    run->serial = self->serial += SERIAL_STEP;
}

static inline void close_invocation(script *self, invocation *run) {
    if (run->views.first) evecs__lua_end_views(self->views, &run->views);
    if (run->hosting) evecs_act_end(self->world, run->waiting);
    self->invocation = run->outer;
    self->views->depth--;
    self->runtime->stack_floor = run->outer_floor;
    evecs__use_locale(run->host_locale);
}

// Lua code that is no rule's: a load, a migration or a test.
typedef struct errand {
    lua_CFunction body; // gets the errand as light userdata
    int function;       // in the registry, to blame for an error that has no line; or LUA_NOREF
    uint64_t *draws;
} errand;

void evecs__lua_open_calls(lua_State *L);

// No other invocation of the script may be running. The first returns its error, as an stb_ds
// array, or NULL. The second reports it.
char *evecs__lua_try_errand(script *self, errand *job);
bool evecs__lua_run_errand(script *self, errand *job);

// The running invocation that a handle belongs to. Raises if it has ended.
invocation *evecs__lua_invocation_of(lua_State *L, uint64_t handle);

// names.c
static inline known_name *name_slot(const script *self, const void *scope, const void *string) {
    size_t at = (((uintptr_t)string + (uintptr_t)scope) * 0x9e3779b97f4a7c15U) >> 40;
    for (;; at++) {
        known_name *slot = &self->names[at & self->name_mask];
        if ((slot->string == string && slot->scope == scope) || !slot->string) return slot;
    }
}

// Of a list that ends with NULL, or is NULL.
static inline size_t count_of(const char *const *names) {
    size_t count = 0;
    while (names && names[count]) count++;
    return count;
}

// Drops the known names and the cached queries. Allocates nothing, so never raises.
void evecs__lua_forget_names(script *self);

// Does that if a name may have changed its meaning or its layout. Returns evecs_names_version.
static inline uint64_t follow_names(script *self) {
    if (evecs_names_version(self->world) != self->names_version) evecs__lua_forget_names(self);
    return self->names_version;
}

// evecs_name and evecs_resolve, by what names mean to the script.
const char *evecs__lua_name(lua_State *L, evecs_id id);
evecs_id evecs__lua_resolve(lua_State *L, const char *name);

// These raise an error that suggests the nearest name. Lists of names end with NULL.
known_name evecs__lua_learn_member(lua_State *L, const evecs_type *type, int key);
known_name evecs__lua_learn_component(lua_State *L, int key, const char *const *options);

static inline const evecs_member *member_at(lua_State *L, const evecs_type *type, int key) {
    const known_name *known = name_slot(script_of(L), type, lua_topointer(L, key));
    return known->string ? known->meaning : evecs__lua_learn_member(L, type, key).meaning;
}

// `options` is static, as its address is remembered.
static inline known_name component_or_option(lua_State *L, int key, const char *const *options) {
    follow_names(script_of(L));
    const known_name *known = name_slot(script_of(L), options, lua_topointer(L, key));
    return known->string ? *known : evecs__lua_learn_component(L, key, options);
}

extern const char *const evecs__lua_no_options[];

static inline const evecs_component_info *component_at(lua_State *L, int key) {
    return component_or_option(L, key, evecs__lua_no_options).meaning;
}

size_t evecs__lua_choice(lua_State *L, int index, const char *what, const char *const *names);
NO_RETURN void evecs__lua_unknown(lua_State *L, const char *what, const char *name,
                                  const char *const *names, size_t count);

// The position in `names` of the value at `index`, or else that of the final NULL.
size_t evecs__lua_key_among(lua_State *L, int index, const char *const *names);

// Makes reading an absent key of the table on top of the stack such an error. The second is for an
// __index, and also knows the key `hidden`.
void evecs__lua_make_strict(lua_State *L, const char *what);
NO_RETURN void evecs__lua_refuse_key(lua_State *L, const char *what, const char *hidden);

// A string that C can take whole. `what` names it in the error.
const char *evecs__lua_text(lua_State *L, int index, const char *what);

// ids.c. A name here is a full one, or the text of a nameless prefab's route.

evecs_id evecs__lua_stand_in(const script *self, evecs_id id); // a prefab's; else `id` itself
const char *evecs__lua_name_to_store(const script *self, evecs_id id); // or NULL
evecs_id evecs__lua_stored_id(runtime *shared, evecs_world *world, const char *name);

// Whether any name has got another id by the start of that mod: it had none, or has been renamed.
bool evecs__lua_have_ids_arrived(runtime *shared, evecs_world *world, const evecs_mod_info *mod);

// text.c

// Gives the top value a metatable that scripts cannot reach. `methods` is static.
void evecs__lua_set_methods(lua_State *L, const char *name, const luaL_Reg *methods);

// As luaL_tolstring, with no address in the text.
const char *evecs__lua_to_text(lua_State *L, int index, size_t *length);

bool evecs__lua_shows_address(lua_State *L, int index); // in luaL_tolstring

// draws.c

// splitmix64
static inline uint64_t draw(uint64_t *state) {
    uint64_t bits = *state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

static inline uint64_t mix(uint64_t seed, uint64_t more) {
    uint64_t state = draw(&seed) ^ more;
    return draw(&state);
}

static inline uint64_t mix_text(uint64_t seed, const char *text) {
    for (; *text; text++) seed = mix(seed, (unsigned char)*text);
    return seed;
}

void evecs__lua_follow_seed(script *self); // the world's, unless the mod has its own
void evecs__lua_reseed(script *self, uint64_t seed);
uint64_t *evecs__lua_random_state(script *self); // for the next draw
