// Lua listeners on the dispatch and gameplay workloads, beside a plain Lua event bus.
#include "bench/gameplay/gameplay.h"
#include "bench/mods/scripts.h"

#include <evecs/lua.h>

namespace bench {
namespace {

// Lua is slow enough that a part of the workload gives steady times.
constexpr size_t lua_events = EVENTS / 8;

// Sets a key of the table on top of the stack to "Trait3" or the like, unless `number` is NONE.
void set_name(lua_State *lua, const char *key, const char *prefix, int number) {
    if (number == NONE) return;
    lua_pushfstring(lua, "%s%d", prefix, number);
    lua_setfield(lua, -2, key);
}

void push_rule(lua_State *lua, const Gameplay &gameplay, size_t number) {
    const Rule &rule = gameplay.workload->rules[number];
    const Deed &deed = gameplay.deeds[number];
    lua_newtable(lua);
    lua_pushstring(lua, pattern_of(rule, deed).c_str());
    lua_setfield(lua, -2, "pattern");
    set_name(lua, "kind", "Kind", rule.kind);
    set_name(lua, "source", "Trait", rule.source);
    set_name(lua, "target", "Trait", rule.target);
    set_name(lua, "with", "Trait", rule.with);
    set_name(lua, "without", "Trait", rule.without);
    set_name(lua, "tag", "Tag", rule.tag);
    set_name(lua, "status", "Status", deed.status);
    set_name(lua, "weapon", "Trait", deed.weapon);
    if (deed.act == Act::tag) set_name(lua, "adds", "Tag", deed.which);
    if (deed.act == Act::status) set_name(lua, "toggles", "Status", deed.which);
    if (deed.act == Act::nest) set_name(lua, "fires", "Kind", gameplay.kind_after(rule.kind));
    lua_pushboolean(lua, deed.act == Act::cancel);
    lua_setfield(lua, -2, "cancels");
}

// Pushes {rules, shots, events_per_tick}. `id_of` says what stands for an entity's number.
template <class IdOf> void push_input(lua_State *lua, const Gameplay &gameplay, IdOf id_of) {
    const Shot *shots = gameplay.workload->shots;
    auto set_column = [&](const char *key, auto push) {
        push_list(lua, lua_events, push);
        lua_setfield(lua, -2, key);
    };
    auto push_entity = [&](int entity) {
        if (entity == NONE) lua_pushnil(lua);
        else lua_pushinteger(lua, id_of(entity));
    };
    lua_newtable(lua);
    lua_pushinteger(lua, events_per_tick);
    lua_setfield(lua, -2, "events_per_tick");
    push_list(lua, gameplay.deeds.size(), [&](size_t i) { push_rule(lua, gameplay, i); });
    lua_setfield(lua, -2, "rules");
    lua_newtable(lua);
    set_column("kinds", [&](size_t i) { lua_pushfstring(lua, "Kind%d", shots[i].kind); });
    set_column("tags", [&](size_t i) {
        if (shots[i].tag == NONE) lua_pushboolean(lua, false);
        else lua_pushfstring(lua, "Tag%d", shots[i].tag);
    });
    set_column("sources", [&](size_t i) { push_entity(shots[i].source); });
    set_column("targets", [&](size_t i) { push_entity(shots[i].target); });
    set_column("weapons", [&](size_t i) { push_entity(gameplay.weapons[i]); });
    lua_setfield(lua, -2, "shots");
}

Round load_listeners(const DispatchWorld &dispatch, const char *script, const Gameplay &gameplay) {
    return load_script(dispatch.world, script, [&](lua_State *lua) {
        push_input(lua, gameplay,
                   [&](int entity) { return lua_Integer(dispatch.entities[size_t(entity)]); });
    });
}

Round lua_listeners(const Gameplay &gameplay, bool lua_fires) {
    auto dispatch = std::make_shared<DispatchWorld>(gameplay.workload);
    Round tick = load_listeners(*dispatch, "listeners.lua", gameplay);
    if (lua_fires) return tick;
    return [dispatch](Meter &) { return dispatch->fire(lua_events); };
}

Round lua_gameplay(const Gameplay &gameplay) {
    auto dispatch = std::make_shared<DispatchWorld>(gameplay.workload);
    evecs_world *world = dispatch->world.get();
    evecs_link(world, "weapon", EVECS_REMOVE_LINK);
    std::vector<evecs_id> tags(statuses);
    for (size_t i = 0; i < tags.size(); i++)
        tags[i] = evecs_tag(world, ("Status" + std::to_string(i)).c_str());
    return [=, tick = load_listeners(*dispatch, "gameplay.lua", gameplay)](Meter &meter) {
        for (evecs_id entity : dispatch->entities)
            for (evecs_id status : tags) evecs_remove(world, entity, status);
        uint64_t sum = 0;
        meter.time([&] { sum = tick(meter); });
        return sum;
    };
}

void push_entities(lua_State *lua, const Workload &w) {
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
}

// The script returns its pass, and may add a function that is called before each, untimed.
Round lua_bus(const char *script, const Gameplay &gameplay) {
    enum { PASS = 1, PREPARE };
    std::shared_ptr<lua_State> state = plain_state();
    lua_State *lua = state.get();
    luaL_loadfile(lua, (fs::path(LUA_SOURCES) / script).c_str());
    push_input(lua, gameplay, [](int entity) { return entity + 1; });
    push_entities(lua, *gameplay.workload);
    call(lua, 2, 2);
    return [state, lua](Meter &meter) {
        if (!lua_isnil(lua, PREPARE)) {
            lua_pushvalue(lua, PREPARE);
            call(lua, 0, 0);
        }
        lua_pushvalue(lua, PASS);
        meter.time([&] { call(lua, 0, 1); });
        auto sum = uint64_t(lua_tointeger(lua, -1));
        lua_pop(lua, 1);
        return sum;
    };
}

void run_dispatch(Runner &runner, const std::string &name, Shape shape,
                  const std::vector<Bound> &bounds = {}) {
    if (!runner.wants(name)) return;
    Gameplay plain(shape, {}, runner.options.seed);
    runner.run({.name = name,
                .operations = lua_events,
                .contenders = {{"evecs", [&] { return lua_listeners(plain, false); }},
                               {"evecs-lua-fires", [&] { return lua_listeners(plain, true); }},
                               {"lua-bus", [&] { return lua_bus("bus.lua", plain); }}},
                .bounds = bounds,
                .checksum = right_checksum(*plain.workload, lua_events),
                .seconds = 1});
}

void run_mixed(Runner &runner, const DispatchCase &about) {
    std::string name = std::string("lua-mixed-") + about.name;
    if (!runner.wants(name)) return;
    Gameplay gameplay(about.shape, mixed, runner.options.seed);
    runner.run({.name = name,
                .operations = lua_events,
                .contenders = {{"evecs", [&] { return lua_gameplay(gameplay); }},
                               {"lua-bus", [&] { return lua_bus("gameplay-bus.lua", gameplay); }}},
                .checksum = right_checksum(gameplay, lua_events),
                .seconds = 1});
}

} // namespace

void run_beside_bus(Runner &runner) {
    if (runner.options.shape) {
        run_dispatch(runner, "lua-custom", *runner.options.shape);
        return run_mixed(runner, {"custom", *runner.options.shape});
    }
    run_dispatch(runner, "lua-one", {1, 1, 1, 1000, true});
    run_dispatch(runner, "lua-fan", {1, 16, 1, 1000, true});
    run_dispatch(runner, "lua-modpack", modpack.shape,
                 {{"lua-bus", "evecs", 10}, {"lua-bus", "evecs-lua-fires", 4.5, 0, 6}});
    run_mixed(runner, small);
    run_mixed(runner, modpack);
}

} // namespace bench
