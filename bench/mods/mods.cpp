// Suite `mods`: listeners in native and Lua mods, loading many mods, and the Lua API.
#include "bench/dispatch/dispatch.h"
#include "bench/mods/scripts.h"

#include <evecs/lua.h>

namespace bench {
namespace {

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
    "loop",       "read",         "write",         "nested",     "string",      "append",
    "alive",      "has",          "get",           "set",        "get-by-id",   "copy",
    "components", "add-remove",   "link",          "names",      "spawn",       "prefab",
    "holders",    "entities",     "each",          "each-start", "system",      "fire",
    "cancel",     "explain",      "listen",        "disable",    "send-read",   "tick",
    "random",     "match",        "pairs",         "sort",       "members",     "items",
    "swap",       "list-sort",    "insert-remove", "context",    "count",       "despawn-later",
    "schedule",   "send",         "peek",          "outcome",    "each-change", "system-change",
    "next",       "format",       "gsub",          "world-get",  "world-term",  "value-term",
    "changed",    "each-changed", "entered"};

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
    run_beside_bus(runner);
    if (runner.options.shape) return;
    run_beside_bare(runner);
    runner.run(growth_case("load", 50, load_many));
    run_timers(runner);
    for (const char *operation : operations) run_operation(runner, operation);
}

const Suite suite{"mods", run};

} // namespace
} // namespace bench
