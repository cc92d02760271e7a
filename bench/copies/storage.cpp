// The storage suite: capturing and restoring a Lua mod's storage, beside copying the same tables in
// stock Lua. Times are per entry.
#include "bench/mods/scripts.h"

#include <cstring>
#include <evecs/json.h>
#include <evecs/lua.h>

namespace bench {
namespace {

// A table for each player, with four entries and one that leads to it.
constexpr size_t players = 1000, entries = 5 * players;

std::string filling(const std::string &table) {
    return "for i = 1, " + std::to_string(players) + " do " + table +
           "['player ' .. i] = { coins = i, x = i / 7, home = 'town', alive = true } end ";
}

struct Stored {
    Stored() {
        std::ofstream(folder.add("store") / "init.lua") << filling("evecs.storage");
        evecs_lua_enable(world.get(), nullptr);
        evecs_mods_load(world.get(), folder.path.c_str(), nullptr);
        evecs_capture(world.get(), &copy);
    }
    Stored(const Stored &) = delete;
    ~Stored() { evecs_copy_free(copy); }

    uint64_t players_in_copy() const {
        char *text;
        evecs_save_copy_buffer(copy, &text, nullptr, nullptr);
        uint64_t count = 0;
        for (const char *at = text; (at = strstr(at, "coins")); at++) count++;
        evecs_free(text);
        return count;
    }

    Folder folder;
    World world = new_world();
    evecs_copy *copy = nullptr;
};

Round set_up_evecs(bool restoring) {
    return [restoring, stored = std::make_shared<Stored>()](Meter &meter) {
        if (restoring) meter.time([&] { evecs_restore(stored->world.get(), stored->copy); });
        auto capture = [&] { evecs_capture(stored->world.get(), &stored->copy); };
        if (restoring) capture();
        else meter.time(capture);
        return stored->players_in_copy();
    };
}

Round set_up_lua() {
    auto lua = plain_state();
    std::string source = "local storage = {} " + filling("storage") + R"(
        return function()
            local copy, count = {}, 0
            for name, player in pairs(storage) do
                local same = {}
                for key, value in pairs(player) do same[key] = value end
                copy[name], count = same, count + 1
            end
            return count
        end)";
    luaL_loadstring(lua.get(), source.c_str());
    call(lua.get(), 0, 1);
    return [lua](Meter &) {
        lua_settop(lua.get(), 1);
        lua_pushvalue(lua.get(), 1);
        call(lua.get(), 0, 1);
        return uint64_t(lua_tointeger(lua.get(), -1));
    };
}

void run(Runner &runner) {
    for (bool restoring : {false, true}) {
        Case job{restoring ? "restore" : "capture", entries};
        job.contenders = {{"lua", set_up_lua}, {"evecs", [=] { return set_up_evecs(restoring); }}};
        job.checksum = players;
        runner.run(job);
    }
}

const Suite suite{"storage", run};

} // namespace
} // namespace bench
