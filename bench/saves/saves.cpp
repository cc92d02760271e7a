// The saves suite. Times are per entity, and include writing the file through to the disk.
#include "bench/harness/harness.h"

#include <evecs/json.h>
#include <filesystem>
#include <fstream>
#include <malloc.h>
#include <unistd.h>

namespace bench {
namespace {

constexpr size_t small_world = 100'000, family_size = 10;

struct SaveFile {
    SaveFile() { close(mkstemp(path.data())); }
    SaveFile(const SaveFile &) = delete;
    ~SaveFile() { unlink(path.c_str()); }

    std::string path = std::filesystem::temp_directory_path() / "evecs-bench-XXXXXX";
};

double status_mb(const std::string &key) {
    std::ifstream status("/proc/self/status");
    std::string word;
    while (status >> word && word != key) {
    }
    double kilobytes = 0;
    status >> kilobytes;
    return kilobytes / 1024;
}

double resident_mb() {
    malloc_trim(0);
    return status_mb("VmRSS:");
}

// peak_mb is what `work` took at its height, and kept_mb what it still held at its end.
void measure(Meter &meter, const std::function<void()> &work) {
    double before = resident_mb();
    std::ofstream("/proc/self/clear_refs") << "5"; // restarts VmHWM
    meter.time(work);
    meter.figures["peak_mb"] = status_mb("VmHWM:") - before;
    meter.figures["kept_mb"] = resident_mb() - before;
}

World empty_world() {
    World world = new_world();
    declare(world.get(), "Position", "x: f32, y: f32");
    declare(world.get(), "Health", "points: i32");
    return world;
}

// Each entity has both components, and nine in ten have a parent.
World full_world(size_t count) {
    World world = empty_world();
    evecs_id parent = 0;
    for (size_t i = 0; i < count; i++) {
        float position[] = {float(i) / 7, float(i % 1000) / 4};
        auto points = int32_t(i % 100);
        evecs_value values[] = {{evecs_lookup(world.get(), "Position"), position},
                                {evecs_lookup(world.get(), "Health"), &points},
                                {EVECS_PARENT, &parent}};
        if (i % family_size) evecs_spawn_with(world.get(), values, 3);
        else parent = evecs_spawn_with(world.get(), values, 2);
    }
    return world;
}

uint64_t count_entities_in(const std::string &path) {
    std::ifstream file(path);
    uint64_t count = 0;
    for (std::string line; std::getline(file, line);) count += line.find("Health") != line.npos;
    return count;
}

Round set_up_save(size_t count) {
    return [world = full_world(count), file = std::make_shared<SaveFile>()](Meter &meter) {
        measure(meter, [&] { evecs_save(world.get(), file->path.c_str()); });
        meter.figures["file_mb"] = double(std::filesystem::file_size(file->path)) / (1 << 20);
        return count_entities_in(file->path);
    };
}

Round set_up_load(size_t count) {
    auto file = std::make_shared<SaveFile>();
    evecs_save(full_world(count).get(), file->path.c_str());
    return [file](Meter &meter) {
        World world = empty_world();
        measure(meter, [&] { evecs_load(world.get(), file->path.c_str()); });
        return count_matches(world.get(), "Position, Health");
    };
}

void run(Runner &runner) {
    runner.run(growth_case("save", small_world, set_up_save));
    runner.run(growth_case("load", small_world, set_up_load));
}

const Suite suite{"saves", run};

} // namespace
} // namespace bench
