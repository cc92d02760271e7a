// Suite `crossings`: Entered and Leaving should cost about what Added and Removing do, however many
// other listeners wait for them.
#include "bench/harness/harness.h"

#include <utility>

namespace bench {
namespace {

constexpr size_t entities = 1000, passes = 20;

// Who listens, in pairs: one for the coming and one for the going.
struct Audience {
    const char *name;
    const char *coming, *going; // the patterns of the pair that hears, or NULL
    size_t others = 0;          // pairs for Entered and Leaving that never hear
    const char *other = "";     // their terms; a final `Rare` gets each one's number
};

struct Scene {
    explicit Scene(const Audience &audience) {
        if (audience.coming) listen_to(audience.coming, audience.going);
        for (size_t i = 0; i < audience.others; i++) {
            std::string rare = "Rare" + std::to_string(i), terms = audience.other;
            evecs_tag(world.get(), rare.c_str());
            if (terms.ends_with("Rare")) terms += std::to_string(i);
            listen_to("Entered, " + terms, "Leaving, " + terms);
        }
    }

    void listen_to(const std::string &coming, const std::string &going) {
        for (const std::string &match : {coming, going})
            listen(world.get(), {.match = match.c_str(), .run = count_rows, .user = &heard});
    }

    World world = new_world();
    evecs_id health = declare(world.get(), "Health", "points: u32");
    evecs_id burning = evecs_tag(world.get(), "Burning");
    std::vector<evecs_id> ids = std::vector<evecs_id>(entities);
    uint64_t heard = 0;
};

Round set_up_toggles(const Audience &audience) {
    auto scene = std::make_shared<Scene>(audience);
    evecs_value health{scene->health};
    evecs_spawn_many(scene->world.get(), entities, &health, 1, scene->ids.data());
    scene->heard = 0;
    return [scene](Meter &) {
        for (size_t pass = 0; pass < passes; pass++) {
            for (evecs_id id : scene->ids) evecs_add(scene->world.get(), id, scene->burning);
            for (evecs_id id : scene->ids) evecs_remove(scene->world.get(), id, scene->burning);
        }
        return std::exchange(scene->heard, 0);
    };
}

Round set_up_spawns(const Audience &audience) {
    return [scene = std::make_shared<Scene>(audience)](Meter &) {
        const evecs_value values[] = {{scene->health}, {scene->burning}};
        for (size_t pass = 0; pass < passes; pass++) {
            evecs_spawn_many(scene->world.get(), entities, values, 2, scene->ids.data());
            for (evecs_id id : scene->ids) evecs_despawn(scene->world.get(), id);
        }
        return std::exchange(scene->heard, 0);
    };
}

void run_case(Runner &runner, const char *name, Round (*set_up)(const Audience &),
              const std::vector<Audience> &audiences, const std::vector<Bound> &bounds) {
    Case job{.name = name, .operations = 2 * entities * passes, .bounds = bounds};
    job.checksum = audiences[0].coming ? job.operations : 0;
    for (const Audience &audience : audiences)
        job.contenders.push_back({audience.name, [=] { return set_up(audience); }});
    runner.run(job);
}

void run(Runner &runner) {
    const char *entered = "Entered, target.Burning", *leaving = "Leaving, target.Burning";
    const char *absent = "target.Rare", *inside = "target.Health, !target.Rare";
    const char *wanting = "target.Burning, target.Rare";
    const Audience added{"added", "Added(Burning)", "Removing(Burning)"};
    const Audience alone{"alone", entered, leaving}, nobody{"nobody"};
    const Audience crowd{"among-1000", entered, leaving, 500, absent};
    const Audience elsewhere{"elsewhere-1000", nullptr, nullptr, 500, absent};
    run_case(runner, "toggle", set_up_toggles,
             {added,
              alone,
              {"among-10", entered, leaving, 5, absent},
              crowd,
              {"inside-10", entered, leaving, 5, inside},
              {"inside-1000", entered, leaving, 500, inside}},
             {{"alone", "added", 0, 2}, {"inside-1000", "inside-10", 0, 2}});
    run_case(runner, "toggle-unheard", set_up_toggles,
             {nobody, elsewhere, {"wanting-1000", nullptr, nullptr, 500, wanting}},
             {{"elsewhere-1000", "nobody", 0, 1.15}, {"wanting-1000", "nobody", 0, 3}});
    run_case(runner, "spawn", set_up_spawns, {added, alone, crowd}, {{"alone", "added", 0, 2}});
    run_case(runner, "spawn-unheard", set_up_spawns, {nobody, elsewhere},
             {{"elsewhere-1000", "nobody", 0, 1.15}});
}

const Suite suite{"crossings", run};

} // namespace
} // namespace bench
