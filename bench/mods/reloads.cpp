// The reloads suite: evecs_mods_reload of one mod, among others that it does not concern, and the
// longest frame of watching a folder in which nothing changes.
#include "bench/harness/harness.h"

#include <algorithm>
#include <chrono>
#include <evecs/mods.h>
#include <filesystem>
#include <fstream>
#include <thread>

namespace bench {
namespace {

namespace fs = std::filesystem;

constexpr size_t reloads = 200, assets = 5000;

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

World world_with(const Folder &folder, void *loads) {
    World world = new_world();
    evecs_tag(world.get(), "Hit");
    evecs_language language{.entry = "rules.txt", .load = load, .user = loads};
    evecs_mods_add_language(world.get(), &language);
    evecs_mods_load(world.get(), folder.path.c_str(), nullptr);
    evecs_step(world.get(), 1);
    return world;
}

// Ten mods, and 60 frames a second. The round's time is that of its longest frame.
Round watch_with(evecs_status (*follow)(evecs_world *), size_t frames) {
    auto folder = std::make_shared<Folder>();
    for (size_t i = 0; i < 10; i++) folder->add(std::to_string(i), "");
    fs::path textures = fs::path(folder->path) / "5" / "textures";
    fs::create_directory(textures);
    for (size_t i = 0; i < assets; i++)
        std::ofstream(textures / (std::to_string(i) + ".png")) << "";
    auto loads = std::make_shared<uint64_t>();
    World world = world_with(*folder, loads.get());
    return [folder, loads, world, follow, frames](Meter &meter) {
        for (size_t i = 0; i < frames; i++) {
            std::this_thread::sleep_for(std::chrono::microseconds(16667));
            Meter frame;
            frame.time([&] { follow(world.get()); });
            meter.ns = std::max(meter.ns, frame.ns);
        }
        return *loads;
    };
}

Round reload_among(size_t others) {
    auto folder = std::make_shared<Folder>();
    folder->add("base", "");
    for (size_t i = 0; i < others; i++)
        folder->add(std::string(i % 2 ? "a" : "z").append(std::to_string(i)), R"("base": "1")");
    folder->add("middle", R"("base": "1")");

    auto loads = std::make_shared<uint64_t>();
    World world = world_with(*folder, loads.get());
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

    // Polling takes 250 frames to come by every asset.
    runner.run({.name = "watching",
                .operations = 1,
                .contenders = {{"poll", [] { return watch_with(evecs_mods_poll, 260); }},
                               {"refresh", [] { return watch_with(evecs_mods_refresh, 1); }}},
                .bounds = {{"poll", "refresh", 0, 0.05}},
                .checksum = 10,
                .seconds = 0});
}

const Suite suite{"reloads", run};

} // namespace
} // namespace bench
