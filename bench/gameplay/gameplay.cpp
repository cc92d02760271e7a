// Suite `gameplay`: the dispatch shapes, with listeners that do what those of a game do.
#include "bench/gameplay/gameplay.h"

namespace bench {
namespace {

constexpr DispatchCase shapes[] = {small, modpack, wide};

struct Goal {
    Mix mix;
    double entt_ratio[std::size(shapes)];
};

constexpr Goal goals[] = {
    {{.name = "cancel", .cancel = 25}, {5, 10, 5}},   {{.name = "tag", .tag = 25}, {5, 10, 6}},
    {{.name = "status", .status = 25}, {5, 8, 4.5}},  {{.name = "nest", .nest = 25}, {5, 13, 7}},
    {{.name = "weapon", .weapon = 25}, {5, 11, 5.5}}, {mixed, {5, 9, 4.5}},
};

void run_case(Runner &runner, const Mix &mix, const DispatchCase &about, double entt_ratio = 0) {
    std::string name = std::string(mix.name) + "-" + about.name;
    if (!runner.wants(name)) return;
    Gameplay gameplay(about.shape, mix, runner.options.seed);
    Case job{.name = name,
             .operations = EVENTS,
             .contenders = {evecs_gameplay(gameplay)},
             .checksum = right_checksum(gameplay),
             .show_start = true};
    if constexpr (WITH_ENTT) job.contenders.push_back(entt_gameplay(gameplay));
    if (entt_ratio > 0) job.bounds = {{"entt", "evecs", entt_ratio}};
    runner.run(job);
}

void run(Runner &runner) {
    for (const Goal &goal : goals) {
        if (runner.options.shape) {
            run_case(runner, goal.mix, {"custom", *runner.options.shape});
            continue;
        }
        for (size_t i = 0; i < std::size(shapes); i++)
            run_case(runner, goal.mix, shapes[i], goal.entt_ratio[i]);
    }
}

const Suite suite{"gameplay", run};

} // namespace
} // namespace bench
