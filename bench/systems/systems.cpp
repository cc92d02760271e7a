// Suite `systems`: a query spread over threads, and the cost of a tick itself.
#include "bench/harness/harness.h"

namespace bench {
namespace {

struct Noise {
    uint64_t seed, value;
};

constexpr size_t noisy_entities = 100'000, systems = 1000, ticks = 1000;

// A chain of multiplications, so that memory bandwidth has no say.
uint64_t stir(uint64_t value) {
    for (int i = 0; i < 100; i++) value = (value ^ (value >> 29)) * 0x9e3779b97f4a7c15U + 1;
    return value;
}

void stir_rows(evecs_ctx *ctx) {
    Noise *noise = evecs_field(ctx, Noise, 0);
    for (size_t i = 0; i < ctx->count; i++) noise[i].value = stir(noise[i].seed);
}

void take_rows(evecs_ctx *ctx) {
    Noise *noise = evecs_field(ctx, Noise, 0);
    for (size_t i = 0; i < ctx->count; i++) {
        *static_cast<uint64_t *>(ctx->user) += noise[i].value;
        noise[i].value = 0;
    }
}

Round set_up_parallel(uint32_t threads) {
    World world = new_world({.threads = threads});
    std::vector<Noise> noise(noisy_entities);
    for (size_t i = 0; i < noise.size(); i++) noise[i].seed = i;
    evecs_value value{EVECS_COMPONENT(world.get(), Noise), noise.data()};
    evecs_spawn_many(world.get(), noise.size(), &value, 1, nullptr);
    evecs_query *query = new_query(world.get(), {.match = "Noise", .parallel = threads > 1});
    return [=](Meter &meter) {
        meter.time([&] { evecs_query_each(query, stir_rows, nullptr); });
        uint64_t sum = 0;
        evecs_each(world.get(), "Noise", take_rows, &sum);
        return sum;
    };
}

void count_call(evecs_ctx *ctx) { ++*static_cast<uint64_t *>(ctx->user); }

Round set_up_systems(const char *pattern) {
    World world = new_world();
    evecs_tag(world.get(), "Absent");
    auto calls = std::make_shared<uint64_t>();
    for (size_t i = 0; i < systems; i++)
        add_system(world.get(), {.match = pattern, .run = count_call, .user = calls.get()});
    return [=](Meter &meter) {
        *calls = 0;
        meter.time([&] { evecs_step(world.get(), ticks); });
        return *calls;
    };
}

Round set_up_plain_calls() {
    return [callbacks = std::vector<evecs_callback *>(systems, count_call)](Meter &) {
        uint64_t calls = 0;
        evecs_ctx ctx{.user = &calls};
        for (size_t tick = 0; tick < ticks; tick++)
            for (evecs_callback *callback : callbacks) callback(&ctx);
        return calls;
    };
}

void run(Runner &runner) {
    uint64_t stirred = 0;
    for (size_t i = 0; i < noisy_entities; i++) stirred += stir(i);
    runner.run({.name = "parallel",
                .operations = noisy_entities,
                .contenders = {{"two-threads", [] { return set_up_parallel(2); }},
                               {"one-thread", [] { return set_up_parallel(1); }}},
                .bounds = {{"one-thread", "two-threads", 1.7}},
                .checksum = stirred});

    // The time is per system and tick.
    runner.run({.name = "empty-tick",
                .operations = systems * ticks,
                .contenders = {{"evecs", [] { return set_up_systems(""); }},
                               {"evecs-no-rows", [] { return set_up_systems("Absent"); }, 0, 0},
                               {"floor", set_up_plain_calls}},
                .checksum = systems * ticks});
}

const Suite suite{"systems", run};

} // namespace
} // namespace bench
