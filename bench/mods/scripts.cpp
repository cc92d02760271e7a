#include "bench/mods/scripts.h"

#include <evecs/lua.h>

namespace bench {
namespace {

// Lives as long as its world.
struct Host {
    Input input;
    uint64_t result = 0;
};

Host &host_of(lua_State *lua) { return *static_cast<Host *>(evecs_lua_user(lua)); }

int give_input(lua_State *lua) {
    host_of(lua).input(lua);
    return 1;
}

int finish(lua_State *lua) {
    host_of(lua).result = uint64_t(luaL_checkinteger(lua, 1));
    return 0;
}

} // namespace

Round load_script(const World &world, const char *script, Input input, const std::string &more) {
    static const evecs_lua_function functions[] = {{"input", give_input}, {"finish", finish}, {}};
    auto *host = new Host{std::move(input)};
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

std::shared_ptr<lua_State> plain_state() {
    std::shared_ptr<lua_State> state(luaL_newstate(), lua_close);
    luaL_openlibs(state.get());
    return state;
}

void call(lua_State *lua, int arguments, int results) {
    if (lua_pcall(lua, arguments, results, 0) == LUA_OK) return;
    fprintf(stderr, "%s\n", lua_tostring(lua, -1));
    abort();
}

} // namespace bench
