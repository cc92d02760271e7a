// Suite `dispatch`: firing events at listeners that ask about the event, its source and its target.
#include "bench/dispatch/dispatch.h"

namespace bench {
namespace {

void run_shape(Runner &runner, const DispatchCase &about) {
    SharedWorkload workload = new_workload(about.shape, runner.options.seed);
    // There is one way to fire, so the fastest way and the plain way are the same code.
    Case job{.name = about.name,
             .operations = EVENTS,
             .contenders = {dispatch_contender("evecs", workload, listen_in_host),
                            dispatch_contender("evecs-plain", workload, listen_in_host)},
             .bounds = {{"evecs-plain", "evecs", 0, 1.5}},
             .checksum = right_checksum(*workload),
             .show_start = true};
    compare_with_entt(job, about, workload);
    job.contenders.push_back(lists_dispatch(workload));
    job.contenders.push_back(floor_dispatch(workload));
    if (about.cache_bytes > 0) job.caps.push_back({"cache_bytes", about.cache_bytes});
    runner.run(job);
}

void run(Runner &runner) {
    for (const DispatchCase &about : dispatch_cases(runner)) run_shape(runner, about);
}

const Suite suite{"dispatch", run};

} // namespace

std::vector<DispatchCase> dispatch_cases(const Runner &runner) {
    std::vector<DispatchCase> cases{
        {"one", {1, 1, 1, 1000, true}, 0.4},
        {"fan", {1, 16, 1, 1000, true}, 0.9},
        small,
        modpack,
        wide,
        {"dense", {4, 4096, 256, 10000, false}, 18},
    };
    if (runner.options.shape) cases = {{"custom", *runner.options.shape}};
    std::erase_if(cases, [&](const DispatchCase &about) { return !runner.wants(about.name); });
    return cases;
}

void compare_with_entt(Case &job, const DispatchCase &about, const SharedWorkload &workload) {
    if constexpr (WITH_ENTT)
        for (const Contender &form : entt_dispatch(workload)) job.contenders.push_back(form);
    if (about.entt_ratio > 0) job.bounds.push_back({"entt", "evecs", about.entt_ratio});
}

SharedWorkload new_workload(Shape shape, uint64_t seed) {
    return {new Workload(workload_new(shape, seed)), [](Workload *workload) {
                workload_free(workload);
                delete workload;
            }};
}

uint32_t right_amount(const Workload &w, size_t shot) {
    const Shot &fired = w.shots[shot];
    uint32_t amount = 0;
    for_matching_rules(w, fired,
                       [&](int i) { amount += rule_amount(w, i, fired.source, fired.target); });
    return amount;
}

uint64_t right_checksum(const Workload &w, size_t events, Amount *amount) {
    uint64_t sum = 0;
    for (size_t shot = 0; shot < events; shot++) sum += amount(w, shot);
    return sum;
}

DispatchWorld::DispatchWorld(SharedWorkload from) : workload(std::move(from)), tags{0} {
    for (int kind = 0; kind < workload->shape.kinds; kind++)
        kinds.push_back(declare(world.get(), "Kind" + std::to_string(kind), "amount: u32"));
    for (int tag = 0; tag < TAGS; tag++)
        tags.push_back(evecs_tag(world.get(), ("Tag" + std::to_string(tag)).c_str()));
    for (int trait = 0; trait < TRAITS; trait++)
        traits.push_back(declare(world.get(), "Trait" + std::to_string(trait), "value: u32"));
    for (int entity = 0; entity < workload->shape.entities; entity++)
        entities.push_back(spawn(entity));
}

evecs_id DispatchWorld::spawn(int entity) const {
    uint32_t data[TRAITS];
    evecs_value values[TRAITS];
    size_t count = 0;
    for (int trait = 0; trait < TRAITS; trait++) {
        data[trait] = trait_value(entity, trait);
        if (has_trait(workload.get(), entity, trait))
            values[count++] = {traits[size_t(trait)], &data[trait]};
    }
    return evecs_spawn_with(world.get(), values, count);
}

uint64_t DispatchWorld::fire(size_t events) const {
    return fire(0, events, [](evecs_event &, size_t) {});
}

Contender dispatch_contender(const std::string &name, const SharedWorkload &workload,
                             const std::function<void(DispatchWorld &)> &prepare) {
    return {name, [=]() -> Round {
                auto dispatch = std::make_shared<DispatchWorld>(workload);
                prepare(*dispatch);
                return [=](Meter &meter) {
                    uint64_t sum = 0;
                    meter.time([&] { sum = dispatch->fire(); });
                    evecs_stats stats = evecs_stats_of(dispatch->world.get());
                    meter.figures["cache_bytes"] = double(stats.match_bytes);
                    return sum;
                };
            }};
}

void listen_in_host(DispatchWorld &dispatch) {
    listen_to_rules(dispatch.world.get(), dispatch.workload.get(), "target");
}

void run_beside_plain(Runner &runner, const char *name, const DispatchCase &plain, double at_most,
                      const std::function<Contender(const SharedWorkload &)> &vary) {
    if (!runner.wants(name)) return;
    SharedWorkload workload = new_workload(plain.shape, runner.options.seed);
    Contender varied = vary(workload);
    runner.run({.name = name,
                .operations = EVENTS,
                .contenders = {varied, dispatch_contender(plain.name, workload, listen_in_host)},
                .bounds = {{varied.name, plain.name, 0, at_most}},
                .checksum = right_checksum(*workload),
                .show_start = true});
}

} // namespace bench
