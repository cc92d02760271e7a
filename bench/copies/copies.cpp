// The copies suite: capturing and restoring a world, beside memcpy of as many bytes. Times are per
// entity.
#include "bench/harness/harness.h"

#include <array>
#include <cstring>

namespace bench {
namespace {

// What the engine has for each entity besides its values: an id in its table, and a record.
constexpr size_t bookkeeping = 8 + 16, plain_bytes = 8 + 8 + 4;
constexpr size_t entities_a_round = 1'000'000, archetypes = 8, changed_one_in = 100;

struct Layout {
    std::string name;
    size_t count;
    bool strings;

    size_t repeats() const { return 2 * std::max<size_t>(entities_a_round / count / 2, 1); }
};

std::string label_of(size_t index, size_t edition) {
    return "unit " + std::to_string(1'000'000 * (edition + 1) + index);
}

// A world in two states, of which one entity in a hundred differs, and a copy of each.
struct Scene {
    explicit Scene(const Layout &layout) {
        evecs_world *w = world.get();
        evecs_id position = declare(w, "Position", "x: f32, y: f32");
        evecs_id velocity = declare(w, "Velocity", "x: f32, y: f32");
        evecs_id label = declare(w, "Label", "text: string");
        health = declare(w, "Health", "points: i32");
        std::vector<evecs_id> ids;
        for (size_t i = 0; i < layout.count; i++) {
            std::string text = label_of(i, 0);
            const char *lent = text.c_str();
            evecs_id kind = evecs_tag(w, ("Kind" + std::to_string(i % archetypes)).c_str());
            evecs_value values[] = {{position}, {velocity}, {health}, {kind}, {label, &lent}};
            ids.push_back(evecs_spawn_with(w, values, layout.strings ? 5 : 4));
        }
        witness = ids[0];
        evecs_capture(w, &copies[0]);
        for (size_t i = 0; i < layout.count; i += changed_one_in) {
            int32_t points = 1;
            evecs_set(w, ids[i], health, &points);
            if (layout.strings) evecs_set_string(w, ids[i], label, "text", label_of(i, 1).c_str());
        }
        evecs_capture(w, &copies[1]);
    }
    Scene(const Scene &) = delete;
    ~Scene() {
        for (evecs_copy *copy : copies) evecs_copy_free(copy);
    }

    // Which of the two states the world is in.
    uint64_t state() const {
        return uint64_t(*static_cast<const int32_t *>(evecs_get(world.get(), witness, health)));
    }

    World world = new_world();
    evecs_id health, witness;
    std::array<evecs_copy *, 2> copies{};
};

// Each round's checksum is the number of its copies that were of the second state.
Round set_up_capture(const Layout &layout) {
    return [layout, scene = std::make_shared<Scene>(layout)](Meter &meter) {
        evecs_world *world = scene->world.get();
        meter.time([&] {
            for (size_t i = 0; i < layout.repeats(); i++)
                evecs_capture(world, &scene->copies[i % 2]);
        });
        evecs_set(world, scene->witness, scene->health, nullptr);
        evecs_restore(world, scene->copies[0]);
        return scene->state() * layout.repeats() / 2;
    };
}

Round set_up_restore(const Layout &layout) {
    return [layout, scene = std::make_shared<Scene>(layout)](Meter &) {
        uint64_t sum = 0;
        for (size_t i = 0; i < layout.repeats(); i++) {
            evecs_restore(scene->world.get(), scene->copies[i % 2]);
            sum += scene->state();
        }
        return sum;
    };
}

Round set_up_memcpy(const Layout &layout, bool restoring) {
    size_t text = layout.strings ? sizeof(char *) + label_of(0, 0).size() + 1 : 0;
    size_t each = bookkeeping + plain_bytes + text, bytes = layout.count * each;
    using Block = std::vector<char>;
    auto blocks = std::make_shared<std::array<Block, 3>>(
        std::array{Block(bytes, 0), Block(bytes, 1), Block(bytes, 1)});
    return [=](Meter &meter) {
        uint64_t sum = 0;
        char *world = (*blocks)[2].data();
        for (size_t i = 0; i < layout.repeats(); i++) {
            char *copy = (*blocks)[i % 2].data();
            std::memcpy(restoring ? world : copy, restoring ? copy : world, bytes);
            sum += uint64_t(restoring ? world[bytes - 1] : i % 2 && copy[bytes - 1]);
        }
        meter.figures["bytes_each"] = double(each);
        return sum;
    };
}

void run(Runner &runner) {
    const Layout layouts[] = {{"plain-100", 100, false},      {"plain-10k", 10'000, false},
                              {"plain-1m", 1'000'000, false}, {"strings-100", 100, true},
                              {"strings-10k", 10'000, true},  {"strings-1m", 1'000'000, true}};
    for (bool restoring : {false, true}) {
        for (const Layout &layout : layouts) {
            Case job{(restoring ? "restore-" : "capture-") + layout.name,
                     layout.count * layout.repeats()};
            job.contenders = {
                {"memcpy", [=] { return set_up_memcpy(layout, restoring); }},
                {"evecs", [=] { return (restoring ? set_up_restore : set_up_capture)(layout); }}};
            job.checksum = layout.repeats() / 2;
            if (layout.name == "plain-1m")
                job.bounds = {{.top = "evecs", .bottom = "memcpy", .at_most = 3, .hoped_for = 1.5}};
            runner.run(job);
        }
    }
}

const Suite suite{"copies", run};

} // namespace
} // namespace bench
