// Suite `lua-values`: Lua listeners with value terms, beside one that looks in a table of handlers.
#include "bench/values/commands.h"

#include <evecs/lua.h>
#include <lua.hpp>

namespace bench {
namespace {

struct Host {
    Commands commands;
    bool by_hand, lua_fires;
};

Host &host_of(lua_State *lua) { return *static_cast<Host *>(evecs_lua_user(lua)); }

template <class Texts> void push_texts(lua_State *lua, const Texts &texts, size_t count) {
    lua_createtable(lua, int(count), 0);
    for (size_t i = 0; i < count; i++) {
        lua_pushstring(lua, &texts[i][0]);
        lua_rawseti(lua, -2, lua_Integer(i) + 1);
    }
}

int give_commands(lua_State *lua) {
    const Host &host = host_of(lua);
    push_texts(lua, host.commands.names, host.commands.names.size());
    push_texts(lua, host.commands.typed, host.lua_fires ? fires : 0);
    lua_pushboolean(lua, host.by_hand);
    return 3;
}

int finish(lua_State *lua) {
    host_of(lua).commands.handled = uint64_t(luaL_checkinteger(lua, 1));
    return 0;
}

Round set_up(size_t count, uint64_t seed, bool by_hand, bool lua_fires) {
    static const evecs_lua_function functions[] = {
        {"commands", give_commands}, {"finish", finish}, {}};
    World world = new_world();
    auto *host = new Host{{count, seed}, by_hand, lua_fires};
    evecs_addon_set(world.get(), "bench", host, [](void *old) { delete static_cast<Host *>(old); });
    evecs_id command = declare(world.get(), "Command", "name: string");
    evecs_lua_desc desc{.functions = functions, .user = host};
    evecs_lua_enable(world.get(), &desc);
    evecs_mods_load(world.get(), VALUES_MODS, nullptr);
    evecs_id player = evecs_spawn(world.get());
    evecs_set_name(world.get(), player, "player");
    return [=](Meter &) {
        for (size_t i = 0; !lua_fires && i < fires; i++) {
            Command typed{host->commands.typed[i]};
            fire(world.get(), {.source = player, .with = {{command, &typed}}});
        }
        evecs_step(world.get(), 1);
        return host->commands.handled;
    };
}

void run(Runner &runner) {
    for (bool lua_fires : {false, true}) {
        auto among = [&](size_t count, bool by_hand) {
            return
                [=, seed = runner.options.seed] { return set_up(count, seed, by_hand, lua_fires); };
        };
        runner.run({.name = lua_fires ? "fired-from-lua" : "fired-from-c",
                    .operations = fires,
                    .contenders = {{"among-10", among(10, false)},
                                   {"among-1000", among(1000, false)},
                                   {"table-10", among(10, true)},
                                   {"table-1000", among(1000, true)}},
                    .bounds = {{"among-1000", "among-10", 0, 1.3}},
                    .checksum = fires});
    }
}

const Suite suite{"lua-values", run};

} // namespace
} // namespace bench
