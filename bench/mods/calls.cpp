// The commonest Lua calls, through our binding and through the bare one.
#include "bench/mods/scripts.h"

#include <evecs/lua.h>

namespace bench {
namespace {

constexpr size_t few = 100, many = 100'000, count = 100'000;

struct Call {
    const char *name;
    const char *function; // of calls.lua; without one, the host fires a Probe at each entity
    size_t entities;
    uint64_t checksum;
};

// Of 1 + ... + few, over all passes.
constexpr uint64_t sum_of_few = count * (few + 1) / 2;

constexpr Call calls[] = {
    {"get", "get", few, sum_of_few},
    {"get-100k", "get", many, (many + 1) * count / 2},
    {"set", "set", few, count},
    {"set-100k", "set", many, count},
    {"fire", "fire", few, sum_of_few + count},
    {"cancel", "cancel", few, count},
    {"nested", "nested", few, uint64_t{count} * few},
    {"nested-listener", nullptr, few, sum_of_few},
};

Round set_up(const Call &about, bool bare) {
    World world = new_world();
    evecs_id point = declare(world.get(), "Point", "x: i32, y: i32");
    evecs_id body = declare(world.get(), "Body", "mass: i32, at: Point");
    evecs_id probe = declare(world.get(), "Probe", "amount: i32");
    for (const char *name : {"Hit", "Heal"}) declare(world.get(), name, "amount: i32");
    std::vector<evecs_id> ids(about.entities);
    for (size_t i = 0; i < ids.size(); i++) {
        int32_t numbers[] = {0, int32_t(i + 1), 0};
        evecs_value values[] = {{point, numbers + 1}, {body, numbers}};
        ids[i] = evecs_spawn_with(world.get(), values, std::size(values));
    }
    Input input = [&](lua_State *lua) {
        lua_newtable(lua);
        push_list(lua, ids.size(), [&](size_t i) { lua_pushinteger(lua, lua_Integer(ids[i])); });
        lua_setfield(lua, -2, "ids");
        lua_pushinteger(lua, count);
        lua_setfield(lua, -2, "count");
        lua_pushstring(lua, about.function);
        lua_setfield(lua, -2, "call");
    };
    Round tick =
        bare ? load_bare(world, "calls.lua", input) : load_script(world, "calls.lua", input);
    if (about.function) return tick;
    return [world, tick, ids, probe](Meter &) { // `tick` owns the bare state
        uint64_t sum = 0;
        for (size_t pass = 0; pass < count / ids.size(); pass++) {
            for (evecs_id target : ids) {
                uint32_t amount = 0;
                fire(world.get(), {.target = target, .with = {{probe, &amount}}});
                sum += amount;
            }
        }
        return sum;
    };
}

} // namespace

void run_beside_bare(Runner &runner) {
    for (const Call &about : calls)
        runner.run({.name = std::string("bare-") + about.name,
                    .operations = count,
                    .contenders = {{"evecs", [&] { return set_up(about, false); }},
                                   {"bare", [&] { return set_up(about, true); }}},
                    .bounds = {{"evecs", "bare", 0, 1.6, 1.2}},
                    .checksum = about.checksum});
}

} // namespace bench
