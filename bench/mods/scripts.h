// Running this folder's Lua files, as mods or in a plain Lua state.
#pragma once

#include "bench/harness/harness.h"

#include <filesystem>
#include <fstream>
#include <lua.hpp>

namespace bench {

namespace fs = std::filesystem;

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

// Pushes one value, which a script gets from host.input().
using Input = std::function<void(lua_State *)>;

// Loads a script as a mod, with the default limits. A round is one tick, and its checksum is what
// the script gives to host.finish.
Round load_script(const World &world, const char *script, Input input,
                  const std::string &more = "");

// The same through the bare binding.
Round load_bare(const World &world, const char *script, const Input &input);

// A state with the stock libraries and no limits.
std::shared_ptr<lua_State> plain_state();

// As lua_call, but an error ends the program with its text.
void call(lua_State *lua, int arguments, int results);

template <class Push> void push_list(lua_State *lua, size_t count, Push push) {
    lua_createtable(lua, int(count), 0);
    for (size_t i = 0; i < count; i++) {
        push(i);
        lua_rawseti(lua, -2, lua_Integer(i) + 1);
    }
}

void run_beside_bus(Runner &runner);
void run_beside_bare(Runner &runner);

} // namespace bench
