// Suite `mods`: listeners in native and Lua mods, loading many mods, and the Lua API.
#include "bench/dispatch/dispatch.h"

#include <evecs/lua.h>
#include <filesystem>
#include <fstream>
#include <lua.hpp>

namespace bench {
namespace {

namespace fs = std::filesystem;

// Lua is slow enough that a part of the workload gives steady times.
constexpr size_t lua_events = EVENTS / 8;

// A temporary folder of mods.
struct Folder {
    Folder() {
        std::string name = fs::temp_directory_path() / "evecs-bench-XXXXXX";
        if (!mkdtemp(name.data())) abort();
        path = name;
    }
    Folder(const Folder &) = delete;
    ~Folder() { fs::remove_all(path); }

    // Returns the mod's folder. `more` is further keys of its mod.json, each after a comma.
    fs::path add(const std::string &name, const std::string &more = "") const {
        fs::create_directory(path / name);
        std::ofstream(path / name / "mod.json")
            << R"({"name": ")" << name << R"(", "version": "1.0.0")" << more << "}";
        return path / name;
    }

    fs::path path;
};

// What the host functions below work on. It lives as long as its world.
struct Host {
    SharedWorkload workload;
    std::vector<evecs_id> entities;
    uint64_t result = 0;
};

Host &host_of(lua_State *lua) { return *static_cast<Host *>(evecs_lua_user(lua)); }

// Sets a key of the table on top of the stack to "Trait3" or the like, unless `number` is NONE.
void set_name(lua_State *lua, const char *key, const char *prefix, int number) {
    if (number == NONE) return;
    lua_pushfstring(lua, "%s%d", prefix, number);
    lua_setfield(lua, -2, key);
}

template <class Push> void push_list(lua_State *lua, size_t count, Push push) {
    lua_createtable(lua, int(count), 0);
    for (size_t i = 0; i < count; i++) {
        push(i);
        lua_rawseti(lua, -2, lua_Integer(i) + 1);
    }
}

// `id_of` says what stands for an entity's number.
template <class IdOf> void push_shots(lua_State *lua, const Shot *shots, IdOf id_of) {
    lua_newtable(lua);
    push_list(lua, lua_events, [&](size_t i) { lua_pushfstring(lua, "Kind%d", shots[i].kind); });
    lua_setfield(lua, -2, "kinds");
    push_list(lua, lua_events, [&](size_t i) {
        if (shots[i].tag == NONE) lua_pushboolean(lua, false);
        else lua_pushfstring(lua, "Tag%d", shots[i].tag);
    });
    lua_setfield(lua, -2, "tags");
    push_list(lua, lua_events, [&](size_t i) { lua_pushinteger(lua, id_of(shots[i].source)); });
    lua_setfield(lua, -2, "sources");
    push_list(lua, lua_events, [&](size_t i) { lua_pushinteger(lua, id_of(shots[i].target)); });
    lua_setfield(lua, -2, "targets");
}

int give_patterns(lua_State *lua) {
    const Workload &w = *host_of(lua).workload;
    push_list(lua, size_t(w.shape.listeners),
              [&](size_t i) { lua_pushstring(lua, rule_pattern(&w.rules[i], "target").text); });
    return 1;
}

int give_shots(lua_State *lua) {
    const Host &host = host_of(lua);
    push_shots(lua, host.workload->shots,
               [&](int entity) { return lua_Integer(host.entities[size_t(entity)]); });
    return 1;
}

int finish(lua_State *lua) {
    host_of(lua).result = uint64_t(luaL_checkinteger(lua, 1));
    return 0;
}

// Loads one of our scripts as a mod, with the default limits. Each tick is one round of its work.
Round load_script(const World &world, const char *script, Host state,
                  const std::string &more = "") {
    static const evecs_lua_function functions[] = {
        {"patterns", give_patterns}, {"shots", give_shots}, {"finish", finish}, {}};
    auto *host = new Host(std::move(state));
    evecs_addon_set(world.get(), "bench", host, [](void *old) { delete static_cast<Host *>(old); });
    evecs_lua_desc desc{.functions = functions, .user = host};
    evecs_lua_enable(world.get(), &desc);
    Folder mods;
    fs::copy(fs::path(LUA_SOURCES) / script, mods.add("bench", more) / "init.lua");
    evecs_mods_load(world.get(), mods.path.c_str(), nullptr);
    return [world, host](Meter &) {
        evecs_step(world.get(), 1);
        return host->result;
    };
}

// ---- Dispatch.

void listen_in_native_mod(DispatchWorld &dispatch) {
    Folder mods;
    fs::copy(RULES_MOD, mods.add("rules") / "mod.so");
    void *workload = const_cast<Workload *>(dispatch.workload.get());
    evecs_addon_set(dispatch.world.get(), "workload", workload, nullptr);
    evecs_mods_load(dispatch.world.get(), mods.path.c_str(), nullptr);
}

void run_native(Runner &runner, const DispatchCase &about) {
    SharedWorkload workload = new_workload(about.shape, runner.options.seed);
    runner.run({.name = about.name,
                .operations = EVENTS,
                .contenders = {dispatch_contender("evecs-native", workload, listen_in_native_mod),
                               dispatch_contender("evecs-host", workload, listen_in_host)},
                .bounds = {{"evecs-native", "evecs-host", 0, 1.15}},
                .checksum = right_checksum(*workload)});
}

Round lua_listeners(const SharedWorkload &workload, bool lua_fires) {
    auto dispatch = std::make_shared<DispatchWorld>(workload);
    Round tick = load_script(dispatch->world, "listeners.lua", {workload, dispatch->entities});
    if (lua_fires) return tick;
    return [dispatch](Meter &) { return dispatch->fire(lua_events); };
}

void call(lua_State *lua, int arguments) {
    if (lua_pcall(lua, arguments, 1, 0) == LUA_OK) return;
    fprintf(stderr, "%s\n", lua_tostring(lua, -1));
    abort();
}

Round lua_bus(const Workload &w) {
    std::shared_ptr<lua_State> state(luaL_newstate(), lua_close);
    lua_State *lua = state.get();
    luaL_openlibs(lua);
    luaL_loadfile(lua, LUA_SOURCES "/bus.lua");
    push_list(lua, size_t(w.shape.listeners), [&](size_t i) {
        const Rule &rule = w.rules[i];
        lua_newtable(lua);
        set_name(lua, "kind", "Kind", rule.kind);
        set_name(lua, "source", "Trait", rule.source);
        set_name(lua, "target", "Trait", rule.target);
        set_name(lua, "with", "Trait", rule.with);
        set_name(lua, "without", "Trait", rule.without);
        set_name(lua, "tag", "Tag", rule.tag);
    });
    push_list(lua, size_t(w.shape.entities), [&](size_t entity) {
        lua_newtable(lua);
        for (int trait = 0; trait < TRAITS; trait++) {
            if (!has_trait(&w, int(entity), trait)) continue;
            lua_pushfstring(lua, "Trait%d", trait);
            lua_createtable(lua, 0, 1);
            lua_pushinteger(lua, trait_value(int(entity), trait));
            lua_setfield(lua, -2, "value");
            lua_rawset(lua, -3);
        }
    });
    push_shots(lua, w.shots, [](int entity) { return entity + 1; });
    call(lua, 3);
    return [state, lua](Meter &) {
        lua_pushvalue(lua, 1);
        call(lua, 0);
        auto sum = uint64_t(lua_tointeger(lua, -1));
        lua_pop(lua, 1);
        return sum;
    };
}

void run_lua(Runner &runner, const std::string &name, Shape shape, double bus_ratio = 0) {
    if (!runner.wants(name)) return;
    SharedWorkload workload = new_workload(shape, runner.options.seed);
    Case job{.name = name,
             .operations = lua_events,
             .contenders = {{"evecs", [=] { return lua_listeners(workload, false); }},
                            {"evecs-lua-fires", [=] { return lua_listeners(workload, true); }},
                            {"lua-bus", [=] { return lua_bus(*workload); }}},
             .checksum = right_checksum(*workload, lua_events),
             .seconds = 1};
    if (bus_ratio > 0) job.bounds = {{"lua-bus", "evecs", bus_ratio}};
    runner.run(job);
}

// ---- Loading. Each mod needs the one before it, and has a component and a listener.

Round load_many(size_t count) {
    auto mods = std::make_shared<Folder>();
    for (size_t i = 0; i < count; i++) {
        std::string name = std::to_string(i).insert(0, 1, 'm'), needs;
        if (i > 0) needs = R"(, "depends": {"m)" + std::to_string(i - 1) + R"(": "1"})";
        std::ofstream(mods->add(name, needs) / "init.lua")
            << "evecs.component('Own" << i << "', 'value: i32')\n"
            << "evecs.listen { name = 'count', match = 'Hit, !target.Own" << i << "',\n"
            << "  after = 'm" << i / 2 << "',\n"
            << "  run = function(_, hit) hit.amount = hit.amount + 1 end }\n";
    }
    return [mods](Meter &meter) {
        World world = new_world();
        uint32_t amount = 0;
        evecs_value hit{declare(world.get(), "Hit", "amount: u32"), &amount};
        meter.time([&] {
            evecs_lua_enable(world.get(), nullptr);
            evecs_mods_load(world.get(), mods->path.c_str(), nullptr);
            fire(world.get(), {.with = {hit}});
        });
        return uint64_t(amount);
    };
}

// ---- The Lua API. `loop` is the cost of the loop and the call that most of the others include.

constexpr const char *operations[] = {
    "loop",   "read",   "write",  "nested",  "string",     "append",     "alive",
    "has",    "get",    "set",    "copy",    "components", "add-remove", "link",
    "names",  "spawn",  "prefab", "holders", "entities",   "each",       "each-start",
    "system", "fire",   "cancel", "explain", "listen",     "disable",    "send-read",
    "tick",   "random", "match",  "pairs",   "sort"};

void run_operation(Runner &runner, const std::string &operation) {
    Case job = growth_case("lua-" + operation, 2000, [=](size_t size) {
        return load_script(new_world(), "operations.lua", {},
                           R"(, "settings": {"operation": ")" + operation + R"(", "size": )" +
                               std::to_string(size) + "}");
    });
    job.seconds = 0.15;
    runner.run(job);
}

// ---- Scheduled events, as in the suite `timers`.

Round script_timers(const World &world, const std::string &job) {
    return load_script(world, "timers.lua", {}, R"(, "settings": {"job": ")" + job + R"("})");
}

Round script_ticks(const char *job, size_t ticks) {
    World world = new_world();
    script_timers(world, job);
    evecs_step(world.get(), 1000);
    return [=](Meter &) { return uint64_t(evecs_step(world.get(), ticks)); };
}

void run_timers(Runner &runner) {
    constexpr size_t batch = 1000, ticks = 20000;
    runner.run({.name = "lua-timers-tick",
                .operations = ticks,
                .contenders = {{"none", [] { return script_ticks("idle", ticks); }},
                               {"1m-waiting", [] { return script_ticks("hoard", ticks); }}},
                .bounds = {{"1m-waiting", "none", 0, 1.1}},
                .checksum = 0});
    Case job{.name = "lua-timers",
             .operations = batch,
             .bounds = {{"evecs", "by-hand", 0, 2}, {"keyed", "by-hand", 0, 2}},
             .checksum = batch * (batch + 1) / 2};
    for (const char *name : {"by-hand", "evecs", "keyed"})
        job.contenders.push_back({name, [=] { return script_timers(new_world(), name); }});
    runner.run(job);
}

void run(Runner &runner) {
    for (const DispatchCase &about : dispatch_cases(runner)) run_native(runner, about);
    if (runner.options.shape) return run_lua(runner, "lua-custom", *runner.options.shape);
    run_lua(runner, "lua-one", {1, 1, 1, 1000, true});
    run_lua(runner, "lua-fan", {1, 16, 1, 1000, true});
    run_lua(runner, "lua-modpack", modpack.shape, 10);
    runner.run(growth_case("load", 50, load_many));
    run_timers(runner);
    for (const char *operation : operations) run_operation(runner, operation);
}

const Suite suite{"mods", run};

} // namespace
} // namespace bench
