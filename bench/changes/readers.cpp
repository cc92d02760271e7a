// Suite `readers`: Changed beyond one plain column. The time is for each row and reader.
#include "bench/harness/harness.h"

namespace bench {
namespace {

constexpr size_t passes = 10, written_one_in = 100;

struct Reading {
    const char *name, *match;
    size_t rows_per_table = SIZE_MAX, readers = 1;
    bool moving = false; // the entities that are written change tables too
};

struct Scene {
    Scene(const Reading &about, size_t count) : ids(count) {
        evecs_world *in = world.get();
        evecs_id parent = 0, kind = 0;
        const char *text = "a name of usual length";
        for (size_t i = 0; i < count; i++) {
            if (i % about.rows_per_table == 0)
                kind = evecs_tag(in, ("Kind" + std::to_string(i)).c_str());
            if (i % 10 == 0) evecs_add(in, parent = evecs_spawn(in), team);
            const evecs_value values[] = {
                {place}, {turn}, {label, &text}, {kind}, {owner, &parent}};
            ids[i] = evecs_spawn_with(in, values, std::size(values));
        }
        for (size_t i = 0; i < about.readers; i++)
            queries.push_back(new_query(in, {.match = about.match}));
        read();
    }

    void write(bool moving) {
        evecs_world *in = world.get();
        std::string text = "a name of usual length " + std::to_string(++writes);
        for (size_t i = 0; i < ids.size(); i += written_one_in) {
            evecs_id id = ids[i + (writes * 37 + i / 7) % written_one_in];
            for (evecs_id component : {place, turn})
                ++*static_cast<uint32_t *>(evecs_get(in, id, component));
            evecs_set_string(in, id, label, "text", text.c_str());
            if (moving) (evecs_has(in, id, moved) ? evecs_remove : evecs_add)(in, id, moved);
        }
    }

    uint64_t read() const {
        uint64_t rows = 0;
        for (evecs_query *query : queries) evecs_query_each(query, count_rows, &rows);
        return rows;
    }

    World world = new_world();
    evecs_id place = declare(world.get(), "Place", "x: u32, y: u32");
    evecs_id turn = declare(world.get(), "Turn", "angle: u32, flipped: bool");
    evecs_id label = declare(world.get(), "Label", "text: string");
    evecs_id team = declare(world.get(), "Team", "number: u32");
    evecs_id owner = evecs_link(world.get(), "owner", EVECS_REMOVE_LINK);
    evecs_id moved = evecs_tag(world.get(), "Moved");
    std::vector<evecs_id> ids;
    std::vector<evecs_query *> queries;
    size_t writes = 0;
};

constexpr Reading readings[] = {
    {"one", "Changed(Place)"},
    {"padded", "Changed(Turn)"},
    {"both", "Changed(Place), Changed(Turn)"},
    {"either", "Changed(Place)|Changed(Turn)"},
    {"linked", "Changed(Place), owner.Team"},
    {"strings", "Changed(Label)"},
    {"small-tables", "Changed(Place)", 10},
    {"moving", "Changed(Place)", SIZE_MAX, 1, true},
    {"20-readers", "Changed(Place)", SIZE_MAX, 20},
};

void run(Runner &runner) {
    for (const Reading &about : readings) {
        Case job{.name = about.name};
        for (size_t count : {10'000U, 100'000U}) {
            auto set_up = [=]() -> Round {
                return [=, scene = std::make_shared<Scene>(about, count)](Meter &meter) {
                    uint64_t rows = 0;
                    for (size_t pass = 0; pass < passes; pass++) {
                        scene->write(about.moving);
                        meter.time([&] { rows += scene->read(); });
                    }
                    return rows;
                };
            };
            size_t looks = count * passes * about.readers;
            job.contenders.push_back(
                {"evecs-" + std::to_string(count), set_up, looks, looks / written_one_in});
        }
        job.bounds = {{job.contenders[1].name, job.contenders[0].name, 0, 3}};
        runner.run(job);
    }
}

const Suite suite{"readers", run};

} // namespace
} // namespace bench
