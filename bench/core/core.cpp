// Suite `core`: what every ECS does, on entities with two components of two floats.
#include "bench/core/evecs.h"

namespace bench {
namespace {

struct Goal {
    const char *name;
    Operation operation;
    double entt_ratio[2]; // at each size
};

constexpr Goal goals[] = {
    {"spawn", Operation::spawn, {2, 2}},
    {"spawn-bulk", Operation::spawn_bulk, {4, 4}},
    {"iterate", Operation::iterate, {6, 6}},
    {"get", Operation::get, {1.5, 0.5}},
    {"add-remove", Operation::add_remove, {0.7, 0.7}},
    {"despawn", Operation::despawn, {3, 3}},
};

void run(Runner &runner) {
    for (const Goal &goal : goals) {
        for (bool large : {false, true}) {
            CoreCase about{goal.operation, large ? 1'000'000U : 1000U, runner.options.seed};
            Case job{.name = std::string(goal.name) + (large ? "-1m" : "-1k"),
                     .operations = about.operations(),
                     .contenders = {core_contender<EvecsStore>("evecs", about)},
                     .bounds = {{"entt", "evecs", goal.entt_ratio[large]}}};
            if constexpr (WITH_ENTT)
                for (const Contender &peer : entt_core(about)) job.contenders.push_back(peer);
            if constexpr (WITH_FLECS) job.contenders.push_back(flecs_core(about));
            runner.run(job);
        }
    }
}

const Suite suite{"core", run};

} // namespace
} // namespace bench
