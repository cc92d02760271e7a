// The reloads suite: evecs_mods_reload of one mod, among others that it does not concern.
#include "bench/harness/harness.h"

#include <evecs/mods.h>
#include <filesystem>
#include <fstream>

namespace bench {
namespace {

namespace fs = std::filesystem;

constexpr size_t reloads = 200;

struct Folder {
    Folder() {
        if (!mkdtemp(path.data())) abort();
    }
    Folder(const Folder &) = delete;
    ~Folder() {
        std::error_code ignored;
        fs::remove_all(path, ignored);
    }

    void add(const std::string &name, const std::string &depends) const {
        fs::path mod = fs::path(path) / name;
        fs::create_directory(mod);
        std::ofstream(mod / "mod.json")
            << R"({"name": ")" << name << R"(", "version": "1", "depends": {)" << depends << "}}";
        std::ofstream(mod / "rules.txt") << "";
    }

    std::string path = fs::temp_directory_path() / "evecs-bench-XXXXXX";
};

// A language of its own, so that the loader and the engine are timed, and no compiler. Each mod has
// a component, a prefab, a listener to the event that all share, and a system.
bool load(const evecs_mod *mod, void **, void *loads) {
    evecs_world *world = mod->world;
    std::string name = std::string("Of_") + mod->name;
    evecs_id component = declare(world, name, "count: i32");
    evecs_add(world, evecs_prefab(world, ("Thing_" + name).c_str()), component);
    auto nothing = [](evecs_ctx *) {};
    listen(world, {.match = ("Hit, target." + name).c_str(), .run = nothing});
    add_system(world, {.match = name.c_str(), .run = nothing});
    ++*static_cast<uint64_t *>(loads);
    return true;
}

Round reload_among(size_t others) {
    auto folder = std::make_shared<Folder>();
    folder->add("base", "");
    for (size_t i = 0; i < others; i++)
        folder->add((i % 2 ? "a" : "z") + std::to_string(i), R"("base": "1")");
    folder->add("middle", R"("base": "1")");

    auto loads = std::make_shared<uint64_t>();
    World world = new_world();
    evecs_tag(world.get(), "Hit");
    evecs_language language{.entry = "rules.txt", .load = load, .user = loads.get()};
    evecs_mods_add_language(world.get(), &language);
    evecs_mods_load(world.get(), folder->path.c_str(), nullptr);
    evecs_step(world.get(), 1);
    return [folder, loads, world](Meter &) {
        *loads = 0;
        for (size_t i = 0; i < reloads; i++) evecs_mods_reload(world.get(), "middle");
        return *loads;
    };
}

void run(Runner &runner) {
    Case job{.name = "one-mod", .operations = reloads, .checksum = reloads};
    for (size_t others : {10U, 100U, 1000U})
        job.contenders.push_back(
            {"among-" + std::to_string(others), [=] { return reload_among(others); }});
    job.bounds = {{"among-1000", "among-10", 0, 1.5}};
    runner.run(job);
}

const Suite suite{"reloads", run};

} // namespace
} // namespace bench
