// Suite `stress`: each operation at a usual size and at ten times that, to find what does not
// scale.
#include "bench/stress/stress.h"

#include <climits>
#include <malloc.h>

namespace bench {
namespace {

void run(Runner &runner) {
    // Keep freed memory, or the larger size alone would pay for new pages in every round.
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    for (auto part : {stress_entities, stress_queries, stress_events, stress_rules, stress_bound})
        part({runner});
}

const Suite suite{"stress", run};

} // namespace

void Stress::operator()(const std::string &name, size_t size,
                        const std::function<uint64_t(Scene &)> &play) const {
    Case job = growth_case(name, size, [&](size_t n) -> Round {
        // The smaller size repeats, so that a busy machine interrupts both as often.
        return [&play, n, repeats = size * 10 / n](Meter &meter) {
            uint64_t right = 0;
            for (size_t i = 0; i < repeats; i++) {
                Scene scene(n, meter);
                right += play(scene);
            }
            meter.ns = meter.ns.value() / double(repeats);
            return right / repeats;
        };
    });
    job.seconds = 0.1;
    runner.run(job);
}

uint64_t Scene::sample(const std::function<bool()> &operation) {
    constexpr size_t count = 100;
    bool right = operation();
    Meter part;
    part.time([&] {
        for (size_t i = 0; i < count; i++) right &= operation();
    });
    meter.ns = meter.ns.value_or(0) + *part.ns * double(n) / count;
    return right ? n : 0;
}

uint64_t Scene::time_query(const evecs_query_desc &desc, const Callback &run) {
    evecs_query *query = new_query(world, desc);
    uint64_t rows = 0;
    Hook hook{this, [&](evecs_ctx *ctx) {
                  rows += ctx->count;
                  if (run) run(ctx);
              }};
    meter.time([&] { evecs_query_each(query, call_hook, &hook); });
    return rows;
}

uint64_t Scene::time_step(uint64_t ticks) {
    calls = 0;
    meter.time([&] { evecs_step(world, ticks); });
    return calls;
}

void Scene::call_hook(evecs_ctx *ctx) {
    auto *hook = static_cast<Hook *>(ctx->user);
    hook->scene->calls++;
    if (hook->run) hook->run(ctx);
}

evecs_rule Scene::listen(evecs_listener_desc desc, const Callback &run) {
    desc.run = call_hook;
    desc.user = &hooks.emplace_back(Hook{this, run});
    return evecs_listen(world, &desc);
}

evecs_rule Scene::system(evecs_system_desc desc, const Callback &run) {
    desc.run = call_hook;
    desc.user = &hooks.emplace_back(Hook{this, run});
    return evecs_system(world, &desc);
}

bool Scene::load_mod(const std::string &name, std::function<void()> load) const {
    auto call = [](evecs_world *, void *user) {
        (*static_cast<std::function<void()> *>(user))();
        return true;
    };
    evecs_mod_desc desc{.name = name.c_str(), .version = "1.0.0", .load = call, .user = &load};
    return !evecs_mod_load(world, &desc);
}

uint32_t Scene::hit(evecs_id target) {
    uint32_t amount = 1;
    return fire(world, {.target = target, .with = {{damage, &amount}}}).ran;
}

evecs_id Scene::spawn_with(evecs_id component) const {
    evecs_value value{component, nullptr};
    return evecs_spawn_with(world, &value, 1);
}

std::vector<evecs_id> Scene::spawn(size_t count) const {
    std::vector<evecs_id> ids(count);
    evecs_value value{health, nullptr};
    evecs_spawn_many(world, count, &value, 1, ids.data());
    return ids;
}

std::vector<evecs_id> Scene::spawn_chain(size_t count) const {
    std::vector<evecs_id> ids = spawn(count);
    for (size_t i = count - 1; i > 0; i--) evecs_set_link(world, ids[i], EVECS_PARENT, ids[i - 1]);
    return ids;
}

const std::vector<evecs_id> &Scene::add_types(size_t count) {
    for (size_t i = 0; i < count; i++)
        types.push_back(declare(world, numbered("Type", i), "value: u32"));
    return types;
}

evecs_id Scene::spawn_distinct(size_t number) const {
    size_t first = number % types.size(), gap = 1 + number / types.size();
    evecs_value values[] = {{health}, {types[first]}, {types[(first + gap) % types.size()]}};
    return evecs_spawn_with(world, values, 3);
}

std::vector<evecs_id> Scene::spawn_archetypes(size_t count) {
    add_types(count / 5);
    std::vector<evecs_id> ids(count);
    for (size_t i = 0; i < count; i++) ids[i] = spawn_distinct(i);
    return ids;
}

void Scene::report_caches() {
    evecs_stats stats = evecs_stats_of(world);
    meter.figures["archetypes"] = double(stats.archetypes);
    meter.figures["cache_bytes"] = double(stats.match_bytes);
}

} // namespace bench
